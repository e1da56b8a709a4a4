"""A sentence's face as NLA strips on whatever holds it: a track for each layer, adding up."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any

import bpy
import numpy as np

from ...motion.vector import Array
from ..rig.face import Face
from .actions import LINEAR, channelbag_of, curves_of, key_digest
from .strips import KEYS, OWNER, SOURCE, is_pristine

_Curves = dict[tuple[str, int], Array]  # by data path and index


class FaceStrips:
    """The strips of one character's face."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.face = Face(armature)

    def _strips(
        self, uid: int
    ) -> Iterator[tuple[bpy.types.ID, bpy.types.NlaTrack, bpy.types.NlaStrip]]:
        for holder in self.face.holders:
            for track in holder.animation_data.nla_tracks if holder.animation_data else ():
                for strip in track.strips:
                    if strip.action and strip.action.get(OWNER, "").startswith(f"{uid}/"):
                        yield holder, track, strip

    def shift(self, uid: int, frames: int) -> None:
        for _, _, strip in self._strips(uid):
            strip.frame_start_raw, strip.frame_end_raw = (
                strip.frame_start + frames,
                strip.frame_end + frames,
            )

    def write(
        self, uid: int, start: int, earlier_start: int, layers: Mapping[str, Mapping[str, Array]]
    ) -> tuple[list[bpy.types.Action], list[str]]:
        """Make a sentence's strips. Return the Actions that it no longer uses, and warnings."""
        old = {
            (holder, strip.action[OWNER]): (track, strip)
            for holder, track, strip in self._strips(uid)
        }
        before = {
            (holder.id_type, owner): strip.action for (holder, owner), (_, strip) in old.items()
        }
        targets, warnings = self.face.curves(layers)
        for layer, amounts in targets.items():
            owner = f"{uid}/{layer}"
            for kind in dict.fromkeys(target.holder.id_type for target in amounts):
                own = {t: amount for t, amount in amounts.items() if t.holder.id_type == kind}
                curves = {(t.data_path, t.index): amount for t, amount in own.items()}
                users = sum((holder.id_type, had) == (kind, owner) for holder, had in old)
                action = _action(
                    f"Face {layer}", owner, kind, curves, before.get((kind, owner)), users
                )
                for holder in dict.fromkeys(target.holder for target in own):
                    found, at = old.pop((holder, owner), None), start
                    if found and found[1].frame_start != start:  # The animator has slid it.
                        at += round(found[1].frame_start) - earlier_start
                    _place(holder, f"SignLang {layer}", action, at, found)
                    warnings += _masked(holder, action)
        for (holder, _), (track, strip) in old.items():
            _relax(strip.action, holder)
            track.strips.remove(strip)
            if not track.strips:
                holder.animation_data.nla_tracks.remove(track)
        return list(before.values()), list(dict.fromkeys(warnings))


def _relax(action: bpy.types.Action, holder: bpy.types.ID) -> None:
    """A shape key that is no longer keyed would stay as it was last shown."""
    paths = {curve.data_path for curve in curves_of(action)}
    for block in getattr(holder, "key_blocks", ()):
        if block.value and block.path_from_id("value") in paths:
            block.value = 0


def _action(
    name: str, owner: str, kind: Any, curves: _Curves, old: bpy.types.Action | None, users: int
) -> bpy.types.Action:
    keys = {key: _corners(weights) for key, weights in curves.items()}
    source = blake2b(
        repr(list(keys)).encode() + b"".join(k.tobytes() for k in keys.values()), digest_size=12
    ).hexdigest()
    if old and old.get(SOURCE) == source:
        return old
    # Keeping the curves that an Action has spares Blender from working out its dependencies anew.
    action = old if old and old.users <= users and is_pristine(old) else bpy.data.actions.new(name)
    if not action.slots:
        action.slots.new(kind, "Face")
    bag, last = channelbag_of(action), len(next(iter(curves.values()))) - 1
    present = {(curve.data_path, curve.array_index): curve for curve in bag.fcurves}
    written = []
    for path in {**present, **keys}:
        curve, own = (
            present.get(path) or bag.fcurves.new(path[0], index=path[1]),
            keys.get(path, np.zeros((1, 2), np.float32)),
        )
        points = curve.keyframe_points
        if len(points) != len(own):
            points.clear()
            points.add(len(own))
            points.foreach_set("interpolation", np.full(len(own), LINEAR, np.int32))
        points.foreach_set("co", own.ravel())
        written.append(own)
    action.use_frame_range, action.frame_range = True, (0, last)
    action[OWNER], action[SOURCE], action[KEYS] = owner, source, key_digest(written)
    action.update_tag()
    return action


def _corners(weights: Array) -> Array:
    """The keys that draw a curve: where it changes its slope, and its ends."""
    frames = np.flatnonzero(np.concatenate([[1], np.abs(np.diff(weights, 2)) > 1e-4, [1]]))
    return np.stack([frames, weights[frames]], axis=1).astype(np.float32)


def _place(
    holder: bpy.types.ID,
    name: str,
    action: bpy.types.Action,
    start: int,
    old: tuple[bpy.types.NlaTrack, bpy.types.NlaStrip] | None,
) -> None:
    last = action.frame_range[1]
    if old:
        strip = old[1]
    else:
        tracks = (holder.animation_data or holder.animation_data_create()).nla_tracks
        free = (
            t
            for t in tracks
            if t.name == name
            and all(s.frame_end <= start or s.frame_start >= start + last for s in t.strips)
        )
        track = next(free, None) or tracks.new()
        track.name = name
        strip = track.strips.new(action.name, start, action)
        strip.action_slot, strip.blend_type, strip.use_sync_length = action.slots[0], "ADD", False
        strip.extrapolation = "NOTHING"
    if strip.action != action:
        _relax(strip.action, holder)
        strip.action = action
        strip.action_slot = action.slots[0]
    if (strip.frame_start, strip.frame_end, strip.action_frame_end) != (start, start + last, last):
        strip.action_frame_start, strip.action_frame_end, strip.scale = 0, last, 1
        strip.frame_start_raw, strip.frame_end_raw = start, start + last


def _masked(holder: bpy.types.ID, ours: bpy.types.Action) -> list[str]:
    animation = holder.animation_data
    if animation.action and animation.action_blend_type == "REPLACE":
        paths = {curve.data_path for curve in curves_of(ours)}
        if not paths.isdisjoint(curve.data_path for curve in curves_of(animation.action)):
            name = animation.action.name
            return [
                f"The active Action '{name}' hides part of the face. Push it down in the NLA editor."
            ]
    return []
