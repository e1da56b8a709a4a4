"""Write a computed revision into the file: strips, face, control points and the stored sentence."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING

import bpy

from ...language.sentence import Sign
from ...signing.timeline import Problem, Timeline
from ...support.errors import SignLangError
from ...support.resources import lexicon_name
from . import built, layer, preview, properties, strips, watch
from .actions import Channels, bone_path, curves_of
from .face_strips import FaceStrips
from .state import State, decode, encode

if TYPE_CHECKING:
    from .sentences import Revision


class SentenceWriter:
    def __init__(self, revision: "Revision") -> None:
        self.revision, self.rig, self.signer = revision, revision.rig, revision.signer
        self.written: list[bpy.types.Action] = []

    def write(self) -> Timeline | None:
        revision = self.revision
        timeline, armature, signer = revision.timeline, self.rig.object, self.signer
        state = State(
            tuple(revision.items),
            tuple(revision.items.values()),
            revision.settings,
            revision.spans(),
        )
        end = state.spans[-1].end if state.spans else revision.start
        if not -strips.MAX_FRAME < revision.start <= end < strips.MAX_FRAME // 2:
            raise SignLangError(f"The sentence would lie beyond frame {strips.MAX_FRAME // 2:,}.")

        preview.end(self.rig.scene, armature)
        stored = revision.stored or signer.sentences.add()
        signer.format, signer.last_uid = properties.FORMAT, revision.new_uid()
        released = self._store_sources(stored, state)
        for action in (
            *revision.forgotten,
            *(rework.action for rework in revision.reworks.values()),
        ):
            action.pop(strips.SOURCE, None)  # it no longer shows what it was computed from
        warnings = layer.step_aside(
            armature, revision.lexicon.used.values(), not revision.all_strips
        )
        released += self._write_strips(state)
        warnings += [*revision.adopted.warnings, *self._notes_on_sentence(stored)]
        earlier_start = stored.start
        stored.uid, stored.start, stored.state = revision.uid, revision.start, encode(state)
        stored.lexicon.point_at(revision.lexicon)
        face = FaceStrips(armature)
        self._make_room_after(end, face)
        unused, notes = face.write(
            revision.uid, revision.start, earlier_start, timeline.face if timeline else {}
        )
        released, warnings = released + unused, warnings + notes
        if forgotten := [action for action in revision.forgotten if not action.users]:
            released = [action for action in released if action not in forgotten]
            bpy.data.batch_remove(forgotten)
        warnings += self._write_points(state) + strips.discard(released)

        timeline = timeline.warned(*warnings) if timeline else None
        self._show(stored, timeline.problems if timeline else tuple(map(Problem, warnings)))
        bpy.context.view_layer.update()
        watch.untouched.update(action.session_uid for action in self.written)
        built.remember(armature, stored.state, timeline)
        return timeline

    def _notes_on_sentence(self, stored: properties.SIGNLANG_PG_sentence) -> Iterator[str]:
        revision = self.revision
        before, now = stored.lexicon.location(), lexicon_name(revision.lexicon.folder)
        if before != now and any(
            isinstance(revision.state.by_uid.get(uid), Sign) for uid in revision.items
        ):
            yield f"The signs that were from the lexicon {before} are now from {now}."
        if not revision.thorough and any(
            other.spans and other.settings.fps != revision.settings.fps for other in revision.others
        ):
            yield "The scene's frame rate has changed. Refresh, for the other sentences to follow."

    def _store_sources(
        self, stored: properties.SIGNLANG_PG_sentence, state: State
    ) -> list[bpy.types.Action]:
        """Keep hold of the animator's Actions that the sentence uses. Return those that it did."""
        owners = {span.owner for span in state.spans}
        before = [source.action for source in (*stored.reworks, *stored.actions) if source.action]
        stored.reworks.clear()
        stored.actions.clear()
        for owner, rework in self.revision.reworks.items():
            if owner in owners:
                source = stored.reworks.add()
                source.name = owner
                for name, value in rework._asdict().items():
                    setattr(source, name, value)
        for gloss, action in self.revision.lexicon.used.items():
            source = stored.actions.add()
            source.name, source.action = gloss, action
        return before

    def _write_strips(self, state: State) -> list[bpy.types.Action]:
        revision = self.revision
        rig, body, old = self.rig, self.rig.body, revision.adopted.strips
        segments = revision.timeline.segments if revision.timeline else ()
        always = [joint for role, joint in body.roles.items() if not role.endswith(("Eye", "Palm"))]
        channels = Channels.for_clips(rig, (segment.base for segment in segments), always)
        ours = next(
            (found.action for found in old if found.action and strips.SOURCE in found.action), None
        )
        if ours and not ours[strips.SOURCE].startswith(channels.digest):
            channels = self._with_channels_of(ours, channels)
        own = {
            span.owner: revision.reworks[span.owner].action
            for span, segment in zip(state.spans, segments, strict=True)
            if span.owner in revision.reworks
            and segment.base is revision.edits[segment.item, segment.part].rework.clip
        }
        needed = {f"{bone_path(bone)}.{name}" for bone, name, _ in channels.paths}
        for owner, (action, *_) in revision.reworks.items():
            keyed = {curve.data_path for curve in curves_of(action)}
            if not keyed >= needed:
                own.pop(owner, None)
            if owner not in own and any(
                path.endswith(".scale") or not path.startswith("pose.") for path in keyed
            ):
                revision.adopted.warnings.append(
                    f"Of the edited Action '{action.name}', only rotations and locations play once retimed."
                )
        writer = strips.TrackWriter(rig, revision.adopted.track or self._new_track(), channels, own)
        others = {found.track for found in old if found.track is not writer.track}
        writer.write(old, segments, state.spans)
        for track in others:  # that Blender made for a dragged strip
            if track != writer.track and not track.strips:
                rig.object.animation_data.nla_tracks.remove(track)
        self.written = writer.actions
        # Before the first sentence its first pose shows. A later one must not hide those below.
        earliest = not any(other.spans for other in revision.others[: self.signer.active])
        for strip, holds in zip(writer.track.strips[:3], (earliest, False, False), strict=False):
            if (strip.extrapolation == "HOLD") != holds:
                strip.extrapolation = "HOLD" if holds else "HOLD_FORWARD"
        if not segments:
            rig.object.animation_data.nla_tracks.remove(writer.track)
        return writer.released

    def _with_channels_of(self, action: bpy.types.Action, channels: Channels) -> Channels:
        """Go on keying what has been keyed. It would else stay as it was last shown."""
        keyed = {curve.data_path.rpartition(".")[::2] for curve in curves_of(action)}
        joints = {bone_path(name): joint for joint, name in enumerate(self.rig.skeleton.names)}
        sliding = {joints[bone] for bone, name in keyed if bone in joints and name == "location"}
        turning = {
            joints[bone] for bone, name in keyed if bone in joints and name.startswith("rotation")
        }
        return Channels(
            self.rig,
            tuple(sorted({*channels.turning, *turning})),
            tuple(sorted({*channels.sliding, *sliding})),
        )

    def _new_track(self) -> bpy.types.NlaTrack:
        tracks = self.rig.object.animation_data.nla_tracks
        taken = {track.name for track in tracks}
        # A later sentence lies on a higher track, or the last pose of the earlier would hide it.
        later = {
            span.owner
            for other in self.revision.others[self.signer.active :]
            for span in other.spans
        }
        above = next(
            (
                tracks.find(found.track.name)
                for found in self.revision.all_strips
                if found.owner in later
            ),
            0,
        )
        track = tracks.new(prev=tracks[above - 1]) if above else tracks.new()
        track.name = next(
            name
            for n in count(1)
            if (name := f"SignLang {n}" if n > 1 else "SignLang") not in taken
        )
        return track

    def _make_room_after(self, end: float, face: FaceStrips) -> None:
        for stored in self.signer.sentences[self.signer.active + 1 :]:
            state = decode(stored.state)
            if (frames := int(end + 1 - stored.start)) > 0:
                owners = {span.owner for span in state.spans}
                strips.shift(
                    [found for found in self.revision.all_strips if found.owner in owners], frames
                )
                face.shift(stored.uid, frames)
                state = state.shifted(frames)
                stored.start, stored.state = stored.start + frames, encode(state)
                for problem in stored.problems:
                    problem.frame += frames
            end = state.spans[-1].end if state.spans else stored.start
        self.rig.scene.frame_end = max(self.rig.scene.frame_end, int(end))

    def _write_points(self, state: State) -> list[str]:
        revision = self.revision
        armature, points, warnings = self.rig.object, revision.final_points, []
        gone = {
            span.owner
            for span in revision.state.spans
            if span.uid not in state.by_uid and span.uid != revision.uid
        }
        if (orphans := points.take_out(gone)).owners():
            kept = layer.new_layer(armature, f"{armature.name} removed control points")
            kept.use_fake_user = True
            orphans.write(kept, revision.state.spans)
            warnings.append(
                f"The control points of what was removed are kept in the Action '{kept.name}'."
            )
        points.write(layer.activate_layer(armature), built.stored_spans(self.signer))
        self.signer.control_points = points.encode()
        return warnings

    def _show(self, stored: properties.SIGNLANG_PG_sentence, problems: tuple[Problem, ...]) -> None:
        revision = self.revision
        stored.draft = stored.refusal = ""
        stored.problems.clear()
        for message, frame, _ in problems:
            problem = stored.problems.add()
            problem.name, problem.frame = message, revision.start + frame
        while len(stored.rows) > len(revision.items):
            stored.rows.remove(len(stored.rows) - 1)
        for _ in range(len(stored.rows), len(revision.items)):
            stored.rows.add()
        stored.row = min(stored.row, max(len(revision.items) - 1, 0))
