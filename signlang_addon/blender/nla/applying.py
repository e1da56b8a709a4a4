"""Write a plan into the file: the strips, the face, the layer and the document."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress, count, takewhile

import bpy

from ...editing.document import Line
from ...editing.edits import SLIDE, Channel
from ...editing.keys import alike, in_frames
from ...editing.plan import Plan
from ...signing.timeline import Problem, Timeline
from . import face_strips, format_1, layer, modifiers, own_actions, preview, resting, watch
from .curves import path_of
from .playing import as_played
from .reading import Reading
from .strips import TrackWriter, move_strips

Writers = Mapping[int, TrackWriter]  # by the id of their sentence


def apply(reading: Reading, plan: Plan) -> dict[int, Timeline] | None:
    """Return the timelines that were written, by the id of their sentence.

    If that would overwrite keys whose change the reading passed over, write nothing and return None.
    """
    rig, armature, document = reading.rig, reading.rig.object, plan.document
    lines, survey, writers = dict(document.by_uid), reading.survey, {}
    for uid, staged in plan.staged.items():
        old, extents = survey.strips.get(uid, []), lines[uid].extents
        writers[uid] = TrackWriter(rig, reading.bones, old, staged, extents, survey.changed)
    if writers:
        rig.check_obedient()
    if _overlooked(reading, plan, writers):
        return None
    notes = [*reading.warnings, *plan.warnings, *_make_ready(reading)]
    warnings = _write_strips(reading, plan, writers)
    _write_layer(reading, plan)
    rig.scene.frame_end = max(rig.scene.frame_end, document.frames.stop - 1)
    timelines = {}
    for uid in plan.anew:
        line, problems = lines[uid], tuple(map(Problem, dict.fromkeys([*notes, *warnings[uid]])))
        if uid in writers:
            timeline = as_played(reading, plan, line)
            problems = (*timeline.problems, *problems)
            timelines[uid] = replace(timeline, problems=problems)
            line = replace(line, actions=tuple(reading.lexicons[uid].used))
        lines[uid] = replace(line, problems=problems, revision=document.revision, format_1=False)
    own_actions.hold(armature.signlang_layer, reading.actions, lines.values())
    reading.stored.document = replace(document, lines=tuple(lines.values()))
    reading.stored.refusal = ""
    format_1.retire(armature)
    bpy.context.view_layer.update()
    # A curve's shape can have changed what plays in any sentence, so only the new timelines are sure.
    known, placement = watch.known(armature), armature.matrix_world.copy()
    known.timelines = {(uid, document.revision): (own, placement) for uid, own in timelines.items()}
    # After an undo, a revision's number is used again, and its old findings no longer hold.
    for key in known.timelines if known.findings else ():
        known.findings.pop(key, None)
    known.plan = replace(plan, document=reading.stored.document), reading.bones
    watch.untouched.update(survey.seen, *(writer.written for writer in writers.values()))
    watch.untouched.difference_update(survey.shaped)
    return timelines


def _overlooked(reading: Reading, plan: Plan, writers: Writers) -> bool:
    """Whether an Action that is about to be overwritten or removed has changes that were not read."""
    survey, doomed = reading.survey, []
    for uid, line in reading.built.by_uid.items():
        if uid in plan.anew or uid not in plan.document.by_uid:
            strips = writers[uid].outdated if uid in writers else survey.strips.get(uid, [])
            doomed += [(s.action, round(s.action.frame_range[1])) for s in strips if s.owner]
            faces = face_strips.actions_of(survey.faces.get(uid, ()))
            doomed += [(action, line.end - line.start) for _, action in faces]
    return any(survey.differs(*own) for own in doomed if own[0].session_uid not in survey.seen)


def _make_ready(reading: Reading) -> list[str]:
    """Put the armature into a state in which strips play and are kept. Return warnings."""
    armature = reading.rig.object
    if armature.override_library and armature.override_library.is_system_override:
        armature.override_library.is_system_override = False  # Blender would else drop our changes.
    preview.end(reading.rig.scene, armature)
    reading.face = reading.face.made_editable(armature)
    if reading.layer is None and reading.stored.layer:
        layer.give_up(reading.stored.layer)
    if layer.own_layer(armature, reading.layer) != reading.layer:
        reading.curves = layer.channels(armature.signlang_layer)
    used = dict(pair for lexicon in reading.lexicons.values() for pair in lexicon.used.items())
    reading.actions |= used
    first = not any(line.extents for line in reading.built.lines)
    return layer.step_aside(armature, used.values(), first, set(reading.bones.named.values()))


def _write_strips(reading: Reading, plan: Plan, writers: Writers) -> dict[int, list[str]]:
    """Return each sentence's warnings."""
    survey, lines, written = reading.survey, plan.document.by_uid, reading.built.by_uid
    ours = list({id(s.track): s.track for own in survey.strips.values() for s in own}.values())
    for found in survey.pushed_down:  # Blender puts the layer on any track that has room.
        if found.track in ours:
            found.track.strips.remove(found.strip)
    released, warnings, last = list[bpy.types.Action](), {}, list[int]()
    # New sentences at the end get their tracks first and in order, so that each is added on top.
    for uid in takewhile(lambda uid: uid not in survey.tracks, reversed(lines)):
        last = [uid] * (uid in writers) + last
    for uid in last:
        survey.tracks[uid] = _new_track(reading, plan, uid)
    # Later sentences move out of the way first, since their faces share tracks with the earlier ones.
    for uid, line in reversed((lines | written | lines).items()):
        if uid in plan.anew or uid not in lines:
            had, warnings[uid] = _write_line(reading, plan, line, writers.get(uid))
            released += had
        elif uid in written and (frames := line.start - written[uid].start):
            own, track = survey.strips.get(uid, []), survey.tracks.get(uid)
            if own and len(track.strips) == len(own) == sum(s.track is track for s in own):
                track.strips.foreach_set("frame_start_raw", [s.start + frames for s in own])
                track.strips.foreach_set("frame_end_raw", [s.end + frames for s in own])
                reading.rig.object.update_tag(refresh={"TIME"})
                own = []
            for found in (*own, *survey.faces.get(uid, ())):
                start, end = found.strip.frame_start + frames, found.strip.frame_end + frames
                found.strip.frame_start_raw, found.strip.frame_end_raw = start, end
    tracks = (survey.tracks[uid] for uid in lines if lines[uid].extents and uid in survey.tracks)
    for position, track in enumerate(tracks):
        # Before the first sentence its first pose shows. A later one must not hide those below.
        for index, strip in enumerate(track.strips[:3]):
            if (strip.extrapolation == "HOLD") != (position == index == 0):
                strip.extrapolation = "HOLD" if position == index == 0 else "HOLD_FORWARD"
    for track in (track for track in ours if not track.strips):
        reading.rig.object.animation_data.nla_tracks.remove(track)
    if unused := {action for action in released if not action.users}:
        bpy.data.batch_remove(unused)
    return warnings


def _write_line(
    reading: Reading, plan: Plan, line: Line, writer: TrackWriter | None
) -> tuple[list[bpy.types.Action], list[str]]:
    """Write a sentence's strips and its face, or remove them if there is no `writer`.

    Return the Actions that the sentence may no longer use, and warnings.
    """
    survey = reading.survey
    strips, faces = survey.strips.get(line.uid, []), survey.faces.get(line.uid, [])
    targets, warnings = reading.face.curves(writer.staged.timeline.face if writer else {})
    if writer:
        strips = writer.outdated
        if line.uid not in survey.tracks:
            survey.tracks[line.uid] = _new_track(reading, plan, line.uid)
        survey.actions |= writer.write(survey.tracks[line.uid])
        face_strips.with_edits(targets, reading.face, line, plan.owned)
    for found in () if writer else strips:
        found.track.strips.remove(found.strip)
    had, notes = face_strips.write(line.uid, line.start, targets, faces, line.slid, survey.changed)
    return had + [found.action for found in strips if found.owner], warnings + notes


def _new_track(reading: Reading, plan: Plan, uid: int) -> bpy.types.NlaTrack:
    tracks = reading.rig.object.animation_data.nla_tracks
    uids, ours = list(plan.document.by_uid), reading.survey.tracks
    # A later sentence lies on a higher track, or the last pose of the earlier would hide it.
    later = [other for other in uids[uids.index(uid) :] if other in ours]
    above = list(tracks).index(ours[later[0]]) if later else len(tracks)
    track = tracks.new(prev=tracks[max(above - 1, 0)]) if tracks else tracks.new()
    names = (f"SignLang {number}" if number > 1 else "SignLang" for number in count(1))
    track.name = next(name for name in names if name not in tracks)
    if later and not above:  # Blender adds no track below the lowest, so that one is cleared.
        move_strips(tracks[0], track)
        ours[later[0]], track = track, tracks[0]
    return track


def _write_layer(reading: Reading, plan: Plan) -> None:
    armature, bones, layout = reading.rig.object, reading.bones, plan.document.layout
    action, curves = armature.signlang_layer, reading.curves
    holders = [armature, *(holder for holder in reading.face.holders if holder.id_type == "KEY")]
    for holder in holders:
        layer.activate(holder, action, plan.document.frames)
    layer.keep_blending(armature)
    posable = [bones.rotation(bone) for bone in bones.joints]
    movable = compress(bones.joints, bones.body.skeleton.movable)
    posable += [Channel("", bone, SLIDE) for bone in movable]
    layer.offer(action, posable, curves)
    documents = reading.built, reading.document, plan.document
    edits = [edit for document in documents for edit in document.edits if edit.keys]
    for channel, rest in {e.channel: e.basis.rest for e in edits if e.kind == "points"}.items():
        keys = in_frames(plan.keys.get(channel, ()), layout)
        if not alike(keys, reading.keys.get(channel, ())):
            layer.write(action, channel, curves.setdefault(channel, {}), keys, rest)
        if not keys:
            resting.relax(layer.holder_of(action, armature, channel), path_of(channel), rest)
    extras = {
        e.channel: e.basis.rest for e in edits if e.kind == "strip" and not bones.poses(e.channel)
    }
    for channel in extras.keys() - {edit.channel for edit in plan.document.edits}:
        rest = resting.rest_of(armature, channel, len(extras[channel]), {})
        resting.relax(
            armature, path_of(channel), rest if channel.name[0] == "[" else extras[channel]
        )
    modifiers.follow(
        curves, bones, reading.built.layout, reading.document.edits, plan.document, reading.cleared
    )
    watch.known(armature).standing = {own.name: resting.standing_values(own) for own in holders}
