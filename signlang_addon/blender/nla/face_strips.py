"""A sentence's face as NLA strips on whatever holds it: a track for each layer, adding up."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import product
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...editing.document import Line
from ...editing.edits import Basis, Channel, Edit
from ...motion.vector import Array
from ..rig.face import Face
from ..rig.targets import Target, has, numbers_of
from . import generated, resting
from .actions import curves_of
from .generated import OWNER, SOURCE, Change

Curves = dict[str, Array]  # by data path, as (frames, curves)


class FaceStrip(NamedTuple):
    holder: bpy.types.ID
    track: bpy.types.NlaTrack
    strip: bpy.types.NlaStrip
    layer: str


def is_face(strip: bpy.types.NlaStrip, action: bpy.types.Action) -> bool:
    return OWNER in action and strip.blend_type != "REPLACE"


def read(face: Face) -> dict[int, list[FaceStrip]]:
    """The face's strips, by the id of their sentence."""
    found: dict[int, list[FaceStrip]] = {}
    for holder in (holder for holder in face.holders if holder.animation_data):
        for track in holder.animation_data.nla_tracks:
            for strip in track.strips:
                action = strip.action
                if (
                    action
                    and OWNER in action
                    and (holder.id_type == "KEY" or is_face(strip, action))
                ):
                    uid, _, layer = action[OWNER].partition("/")
                    found.setdefault(int(uid), []).append(FaceStrip(holder, track, strip, layer))
    return found


def actions_of(strips: Iterable[FaceStrip]) -> list[tuple[str, bpy.types.Action]]:
    return list(dict.fromkeys((found.layer, found.strip.action) for found in strips))


def edits(changes: Iterable[Change], layer: str, line: Line) -> Iterator[Edit]:
    """Changed keys of a layer's Action, shared out among the segments that they lie over."""
    for change, extent in product(changes, line.extents):
        path, before, now, _ = change.within(extent, line.extents[0].start)
        if len(now) == extent.frames + 1 and np.abs(now - before).max() > 2e-4:
            basis = Basis((0.0,) * now.shape[1])
            yield Edit.dense(extent, Channel(layer, "", path), basis, "face", now - before)


def with_edits(
    targets: dict[str, dict[Target, Array]],
    face: Face,
    line: Line,
    owned: Mapping[str, Sequence[Edit]],
) -> None:
    """Add the animator's edits to the generated curves."""
    added: dict[Channel, Array] = {}
    for extent in line.extents if owned else ():
        own: dict[Channel, Array] = {}
        for edit in (edit for edit in owned.get(extent.owner, ()) if edit.kind == "face"):
            own[edit.channel] = own.get(edit.channel, 0) + edit.at(extent.times)
        for channel, values in own.items():
            if channel not in added:
                added[channel] = np.zeros((line.end - line.start + 1, values.shape[1]))
            added[channel][round(extent.start - line.start) :][: len(values)] = values
    for (layer, _, path), values in added.items():
        for holder in (holder for holder in face.holders if has(holder, path)):
            for index, column in enumerate(values.T):
                curves, target = targets.setdefault(layer, {}), Target(holder, path, index)
                curves[target] = curves.get(target, 0) + column


def by_holder_type(amounts: Mapping[Target, Array]) -> dict[Any, Curves]:
    """Group curves by the type of their holder, since holders of one type share an Action."""
    found: dict[Any, Curves] = {}
    for (holder, path, index), own in amounts.items():
        curves = found.setdefault(holder.id_type, {})
        had = curves.get(path, np.zeros((len(own), 0)))
        if had.shape[1] <= index:
            curves[path] = np.c_[had, np.full((len(own), index + 1 - had.shape[1]), np.nan)]
        curves[path][:, index] = own
    return found


def write(
    uid: int,
    start: int,
    targets: Mapping[str, Mapping[Target, Array]],
    strips: Sequence[FaceStrip] = (),
    slid: Mapping[str, int] | None = None,
    changed: Collection[bpy.types.Action] = (),
) -> tuple[list[bpy.types.Action], list[str]]:
    """Turn a sentence's strips into those that it should have. Return the Actions they had, and warnings."""
    old, warnings = {(found.holder, found.layer): found for found in strips}, []
    had = [(found.holder.id_type, found.layer, found.strip.action) for found in strips]
    for layer, amounts in targets.items():
        for kind, curves in by_holder_type(amounts).items():
            own = [action for *name, action in had if name == [kind, layer]]
            numbers = (curve.astype(np.float32).tobytes() for curve in curves.values())
            content = b"".join([repr(list(curves)).encode(), *numbers])
            source, action = blake2b(content, digest_size=12).hexdigest(), own[0] if own else None
            if action is None or action.get(SOURCE) != source or action in changed:
                if action is None:
                    action = bpy.data.actions.new(f"Face {layer}")
                    action.slots.new(kind, "Face")
                elif action.users > len(own) or action.library:
                    # A duplicate of the character shares it.
                    action = action.copy()
                generated.rewrite(action, curves, {}, sparse=True)
                action[OWNER], action[SOURCE] = f"{uid}/{layer}", source
            for holder in dict.fromkeys(t.holder for t in amounts if t.holder.id_type == kind):
                at, found = start + (slid or {}).get(layer, 0), old.pop((holder, layer), None)
                if found:
                    _place(found, action, at)
                else:
                    _new_strip(holder, layer, action, at)
                warnings += _masked(holder, action)
    for holder, track, strip, _ in old.values():
        for curve in curves_of(strip.action) if holder.id_type == "KEY" else ():
            resting.relax(holder, curve.data_path, (0.0,))
        track.strips.remove(strip)
        if not track.strips:
            holder.animation_data.nla_tracks.remove(track)
    return [action for _, _, action in had], list(dict.fromkeys(warnings))


def play(face: Face, layers: Mapping[str, Mapping[str, Array]], start: int) -> list[str]:
    """Show a face that belongs to no sentence, in place of an earlier such one. Return warnings."""
    targets, warnings = face.curves(layers)
    had, notes = write(0, start, targets, read(face).get(0, ()))
    bpy.data.batch_remove({action for action in had if not action.users})
    return warnings + notes


def _new_strip(holder: bpy.types.ID, layer: str, action: bpy.types.Action, start: int) -> None:
    name, end = f"SignLang {layer}", start + action.frame_range[1]
    tracks = (holder.animation_data or holder.animation_data_create()).nla_tracks
    ours = (track for track in tracks if track.name == name)
    free = (t for t in ours if all(s.frame_end <= start or s.frame_start >= end for s in t.strips))
    track = next(free, None) or tracks.new()
    track.name = name
    strip = track.strips.new(action.name, start, action)
    strip.action_slot, strip.blend_type, strip.use_sync_length = action.slots[0], "ADD", False
    strip.extrapolation, strip.select = "NOTHING", False


def _place(found: FaceStrip, action: bpy.types.Action, start: int) -> None:
    strip, row, last = found.strip, found.track.strips, action.frame_range[1]
    if strip.action != action:
        strip.action = action
        strip.action_slot = action.slots[0]
    if (strip.frame_start, strip.frame_end, strip.action_frame_end) != (start, start + last, last):
        # A strip whose range is set pushes its neighbours aside, so those are put back.
        ends = {
            name: numbers_of(row, name).ravel() for name in ("frame_start_raw", "frame_end_raw")
        }
        strip.action_frame_start, strip.action_frame_end, strip.scale = 0, last, 1
        for name, frames in ends.items():
            row.foreach_set(name, frames)
        strip.frame_start_raw, strip.frame_end_raw = start, start + last


def _masked(holder: bpy.types.ID, ours: bpy.types.Action) -> list[str]:
    """A warning, if the holder's active Action replaces curves that our Action has."""
    active = holder.animation_data.action
    if active and holder.animation_data.action_blend_type == "REPLACE":
        paths = {curve.data_path for curve in curves_of(ours)}
        if not paths.isdisjoint(curve.data_path for curve in curves_of(active)):
            return [
                f"The active Action '{active.name}' hides part of the face. Push it down in the NLA editor."
            ]
    return []
