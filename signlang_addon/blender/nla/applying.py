"""Write a plan into the file: the strips, the face, the layer and the document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

import bpy
import numpy as np

from ...editing.bones import as_turns
from ...editing.document import Line
from ...editing.edits import SLIDE, Channel
from ...editing.keys import alike, in_frames
from ...editing.plan import Plan
from ...editing.shaping import Keyed, layered, seamed, times_of
from ...motion.vector import Array
from ...signing.timeline import Problem, Timeline
from ..rig.face import Target
from . import face_strips, format_1, layer, modifiers, own_actions, preview, resting, watch
from .actions import curves_of
from .curves import by_path, has_effects, is_straight, path_of, played
from .generated import unkeyed
from .reading import Reading
from .strips import TrackWriter


def apply(reading: Reading, plan: Plan) -> dict[int, Timeline] | None:
    """Return the timelines that were written, by the id of their sentence.

    If that would overwrite keys whose change the reading passed over, write nothing and return None.
    """
    rig, armature, lines = reading.rig, reading.rig.object, plan.document.lines
    writers = {
        line.uid: TrackWriter(
            rig,
            reading.bones,
            reading.strips.get(line.uid, []),
            staged,
            line.extents,
            reading.changed,
        )
        for line in lines
        if (staged := plan.staged.get(line.uid))
    }
    if _overlooked(reading, plan, writers):
        return None
    if armature.override_library and armature.override_library.is_system_override:
        armature.override_library.is_system_override = False  # Blender would else drop our changes.
    preview.end(rig.scene, armature)
    reading.face = reading.face.made_editable(armature)
    if armature.signlang_layer != reading.stored.layer:  # It is still where format 1 had it.
        armature.signlang_layer = reading.stored.layer
    used = {
        gloss: action
        for lexicon in reading.lexicons.values()
        for gloss, action in lexicon.used.items()
    }
    first, keyed = (
        not any(line.extents for line in reading.built.lines),
        set(reading.bones.named.values()),
    )
    notes = [
        *reading.warnings,
        *plan.warnings,
        *layer.step_aside(armature, used.values(), first, keyed),
    ]
    warnings = _write_strips(reading, plan, writers)
    _write_layer(reading, plan)
    lines = tuple(
        replace(line, actions=tuple(reading.lexicons[line.uid].used))
        if line.uid in writers
        else line
        for line in lines
    )
    held = reading.actions | used
    for action in (action for action in held.values() if not action.use_fake_user):
        action.use_fake_user = True  # It stays in the file, also when no sentence has it any more.
    own_actions.hold(
        armature.signlang_layer,
        {gloss: held[gloss] for line in lines for gloss in line.actions if gloss in held},
    )
    rig.scene.frame_end = max(rig.scene.frame_end, plan.document.frames.stop - 1)

    timelines, known, revision = {}, watch.known(armature), plan.document.revision
    document = replace(plan.document, lines=lines)
    for line in (line for line in lines if line.uid in plan.anew):
        problems = tuple(map(Problem, dict.fromkeys([*notes, *warnings.get(line.uid, ())])))
        if line.uid in writers:
            timeline = as_played(reading, plan, line, writers[line.uid].actions)
            timelines[line.uid] = timeline = replace(
                timeline, problems=(*timeline.problems, *problems)
            )
            problems = timeline.problems
        document = document.with_line(
            replace(line, problems=problems, revision=revision, format_1=False)
        )
    # A curve's shape can have changed what plays in any sentence, so only the new timelines are sure.
    known.timelines = {
        (uid, revision): (own, armature.matrix_world.copy()) for uid, own in timelines.items()
    }
    reading.stored.document, reading.stored.refusal = document, ""
    format_1.retire(armature)
    bpy.context.view_layer.update()
    watch.untouched.update(
        reading.seen, (a.session_uid for writer in writers.values() for a in writer.actions)
    )
    watch.untouched.difference_update(reading.shaped)
    return timelines


def _overlooked(reading: Reading, plan: Plan, writers: Mapping[int, TrackWriter]) -> bool:
    kept, doomed = {line.uid for line in plan.document.lines} - set(plan.anew), []
    for line in (line for line in reading.built.lines if line.uid not in kept):
        strips = (
            writers[line.uid].doomed()
            if line.uid in writers
            else iter(reading.strips.get(line.uid, ()))
        )
        doomed += [
            (found.action, round(found.action.frame_range[1])) for found in strips if found.owner
        ]
        doomed += [
            (action, line.end - line.start)
            for _, action in face_strips.actions_of(reading.face_strips.get(line.uid, ()))
        ]
    unread = (
        (action, frames) for action, frames in doomed if action.session_uid not in reading.seen
    )
    return any(reading.differs(action, frames) for action, frames in unread)


def _write_strips(
    reading: Reading, plan: Plan, writers: Mapping[int, TrackWriter]
) -> dict[int, list[str]]:
    """Return each sentence's warnings."""
    tracks, released, warnings = (
        reading.rig.object.animation_data.nla_tracks,
        [],
        dict[int, list[str]](),
    )
    lines, written = (
        {line.uid: line for line in plan.document.lines},
        {line.uid: line for line in reading.built.lines},
    )
    emptied = {found.track for own in reading.strips.values() for found in own}
    for found in reading.pushed_down:  # Blender puts the layer on any track that has room.
        if found.track in emptied:
            found.track.strips.remove(found.strip)
    # Later sentences move out of the way first, since their faces share tracks with the earlier ones.
    for uid in reversed({**written, **lines}):
        strips, faces, line = (
            reading.strips.get(uid, []),
            reading.face_strips.get(uid, []),
            lines.get(uid),
        )
        if line and uid not in plan.anew:
            frames = line.start - written[uid].start if uid in written else 0
            for strip in [found.strip for found in (*strips, *faces)] if frames else ():
                strip.frame_start_raw, strip.frame_end_raw = (
                    strip.frame_start + frames,
                    strip.frame_end + frames,
                )
            continue
        released += [found.action for found in strips if found.owner]
        targets: dict[str, dict[Target, Array]] = {}
        warnings[uid] = []
        if uid in writers:
            for found in (found for found in strips if found.owner and found.strip.use_reverse):
                found.strip.use_reverse = False  # Its keys are reversed in its place.
            reading.tracks[uid] = reading.tracks.get(uid) or _new_track(reading, plan, uid)
            writers[uid].write(reading.tracks[uid])
            targets, warnings[uid] = reading.face.curves(writers[uid].staged.timeline.face)
            face_strips.with_edits(targets, reading.face, line, plan.owned)
        for found in strips if uid not in writers else ():
            found.track.strips.remove(found.strip)
        had, notes = face_strips.write(
            uid,
            line.start if line else 0,
            targets,
            faces,
            line.slid if line else {},
            reading.changed,
        )
        released, warnings[uid] = released + had, warnings[uid] + notes
    for position, track in enumerate(
        reading.tracks[uid] for uid, line in lines.items() if line.extents and uid in reading.tracks
    ):
        # Before the first sentence its first pose shows. A later one must not hide those below.
        for index, strip in enumerate(track.strips[:3]):
            if (strip.extrapolation == "HOLD") != (position == index == 0):
                strip.extrapolation = "HOLD" if position == index == 0 else "HOLD_FORWARD"
    for track in (track for track in emptied if not track.strips):
        tracks.remove(track)
    if unused := [action for action in dict.fromkeys(released) if not action.users]:
        bpy.data.batch_remove(unused)
    return warnings


def _new_track(reading: Reading, plan: Plan, uid: int) -> bpy.types.NlaTrack:
    tracks, uids = (
        reading.rig.object.animation_data.nla_tracks,
        [line.uid for line in plan.document.lines],
    )
    # A later sentence lies on a higher track, or the last pose of the earlier would hide it.
    later = [reading.tracks[other] for other in uids[uids.index(uid) :] if other in reading.tracks]
    above = list(tracks).index(later[0]) if later else len(tracks)
    track = tracks.new(prev=tracks[above - 1]) if above else tracks.new()
    names = (f"SignLang {number}" if number > 1 else "SignLang" for number in count(1))
    track.name = next(name for name in names if name not in tracks)
    return track


def _write_layer(reading: Reading, plan: Plan) -> None:
    armature, bones, layout = reading.rig.object, reading.bones, plan.document.layout
    earlier, action = reading.stored.layer, layer.own_layer(armature)
    holders = [armature, *(holder for holder in reading.face.holders if holder.id_type == "KEY")]
    for holder in holders:
        layer.activate(holder, action, {earlier, action} - {None}, plan.document.frames)
    layer.keep_blending(armature)
    present = reading.curves if action == earlier else layer.channels(action)
    rests = {
        edit.channel: edit.basis.rest
        for own in (reading.built, reading.document, plan.document)
        for edit in own.edits
        if edit.kind == "points"
    }
    for channel, rest in rests.items():
        keys, found = in_frames(plan.keys.get(channel, ()), layout), reading.keys.get(channel, ())
        if not alike(keys, found):
            layer.write(action, channel, present.get(channel, {}), keys, rest)
        if not keys:
            resting.relax(layer.holder_of(action, armature, channel), path_of(channel), rest)
    for edit in (
        edit
        for edit in reading.document.edits
        if edit.kind == "strip" and edit.keys and not bones.poses(edit.channel)
    ):
        if all(edit.channel != other.channel for other in plan.document.edits):
            resting.relax(armature, path_of(edit.channel), edit.basis.rest)
    modifiers.follow(
        action,
        bones,
        replace(reading.built, edits=reading.document.edits),
        plan.document,
        reading.cleared,
    )
    reading.curves = layer.channels(action)
    layer.offer(action, _posable(reading), reading.curves)
    watch.known(armature).standing = {
        holder.name: resting.standing_values(holder) for holder in holders
    }


def _posable(reading: Reading) -> Iterator[Channel]:
    for bone, joint in reading.bones.joints.items():
        yield reading.bones.rotation(bone)
        if reading.rig.skeleton.movable[joint]:
            yield Channel("", bone, SLIDE)


def as_played(
    reading: Reading,
    plan: Plan,
    line: Line,
    written: Sequence[bpy.types.Action] = (),
    effects: bool = True,
) -> Timeline:
    """A planned timeline with what only Blender can work out: eased keys, and modifiers."""
    staged, bones = plan.staged[line.uid], reading.bones
    posing = {
        c: own
        for c, own in reading.curves.items()
        if bones.poses(c) and c.name in (SLIDE, bones.rotation(c.bone).name)
    }
    loose = {
        c
        for c, own in posing.items()
        if effects and any(not one.is_empty and has_effects(one) for one in own.values())
    }
    bent = loose | {
        c for c in posing.keys() & plan.keys.keys() if not all(map(is_straight, posing[c].values()))
    }
    actions = dict(zip((e.owner for e in line.extents), written, strict=False)) or {
        s.owner: s.action for s in reading.strips.get(line.uid, ())
    }
    clips = [segment.clip for segment in staged.timeline.segments]
    for index, (extent, keyed) in (
        enumerate(zip(line.extents, staged.strips, strict=True)) if bent or plan.owned else ()
    ):
        own, frames = plan.owned.get(extent.owner, ()), np.arange(extent.frames + 1.0)
        points = {edit.channel: edit for edit in own if edit.kind == "points"}
        shaped = {
            edit.channel
            for edit in own
            if edit.kind == "strip" and not edit.keys and bones.poses(edit.channel)
        }
        if not (shaped or loose or bent & points.keys()):
            continue
        if shaped and extent.owner in actions:
            found, values = by_path(curves_of(actions[extent.owner])), {}
            for channel in shaped:
                keyed_as = channel if channel.name == SLIDE else bones.rotation(channel.bone)
                curves, path = found.get(path_of(keyed_as), {}), path_of(keyed_as)
                own_values = played(curves, frames, unkeyed(path, curves), effects)
                values[channel] = (
                    own_values
                    if channel.name == SLIDE
                    else as_turns(own_values, keyed_as.name, bones.modes[channel.bone])
                )
            keyed = Keyed(bones.posed(keyed.clip, values), keyed.extras)
        above = {
            channel: edit.at(times_of(extent))
            for channel, edit in points.items()
            if channel not in bent
        }
        for channel in loose | (bent & points.keys()):
            above[channel] = played(
                posing[channel], extent.start + frames, np.array(bones.basis(channel).rest), effects
            )
        clips[index] = layered(
            bones, keyed, above, {channel: bones.basis(channel).order for channel in above}
        )
    return staged.timeline.with_clips(seamed(staged.strips, clips))
