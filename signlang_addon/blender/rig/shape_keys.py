"""A sentence's face as NLA strips on a character's shape keys: a track for each layer, adding up."""

import json
from collections.abc import Iterator, Mapping
from hashlib import blake2b

import bpy
import numpy as np

from ...language.expressions import FaceMap, Weights, all_names
from ...motion.vector import Array
from ...signing.face import RECORDED
from ...support.caches import remembered
from ...support.errors import SignLangError, near_matches
from ..nla.actions import LINEAR, channelbag_of, curves_of, key_digest
from ..nla.strips import KEYS, OWNER, SOURCE, is_pristine

_FACE_MAP = "signlang_face"


def _path(key: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(key)}"].value'


def store_face_map(armature: bpy.types.Object, corrections: Mapping[str, Weights]) -> None:
    """Keep other shape keys for some expressions on the armature."""
    face = Face(armature)
    for expression, weights in corrections.items():
        if expression not in all_names():
            raise SignLangError(
                f"The face map has no expression '{expression}'.{near_matches(expression, all_names())}"
            )
        for key, weight in weights.items():
            if not 0 <= weight <= 1:
                raise SignLangError(f"The weight of '{key}' in '{expression}' must be from 0 to 1.")
            if not face.map.named(key):
                raise SignLangError(
                    f"'{armature.name}' has no shape key '{key}'.{near_matches(key, face.names)}"
                )
    armature[_FACE_MAP] = json.dumps(corrections)


class Face:
    """The shape keys on all of a character's meshes."""

    def __init__(self, armature: bpy.types.Object) -> None:
        meshes = (
            t
            for t in bpy.context.scene.objects
            if t.type == "MESH" and armature in (t.parent, t.find_armature())
        )
        self.armature = armature
        self.keys = {
            key: key.key_blocks.keys()[1:]
            for key in (mesh.data.shape_keys for mesh in meshes)
            if key and not key.library
        }
        self.names = [name for names in self.keys.values() for name in names]
        self.corrections: dict[str, Weights] = json.loads(armature.get(_FACE_MAP, "{}"))
        self.map = _face_map(tuple(self.names), armature.get(_FACE_MAP, "{}"))

    def _strips(
        self, uid: int
    ) -> Iterator[tuple[bpy.types.Key, bpy.types.NlaTrack, bpy.types.NlaStrip]]:
        for key in self.keys:
            for track in key.animation_data.nla_tracks if key.animation_data else ():
                for strip in track.strips:
                    if strip.action and strip.action.get(OWNER, "").startswith(f"{uid}/"):
                        yield key, track, strip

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
            (key, strip.action[OWNER]): (track, strip) for key, track, strip in self._strips(uid)
        }
        before = {owner: strip.action for (_, owner), (_, strip) in old.items()}
        missing, warnings = [], []
        for layer, expressions in layers.items():
            curves: dict[str, Array] = {}
            for expression, weights in expressions.items():
                found = (
                    self.map.recorded(expression)
                    if layer == RECORDED
                    else self.map.keys_for(expression)
                )
                if not found and layer != "eyes":
                    missing.append(
                        "mouthing"
                        if layer == "mouth" and not self.map.keys_for("aa")
                        else expression
                    )
                for name, share in found.items():
                    curves[name] = curves.get(name, 0) + share * weights
            if curves:
                owner = f"{uid}/{layer}"
                users = sum(own == owner for _, own in old)
                action = _action(f"Face {layer}", owner, curves, before.get(owner), users)
                for key in (
                    key for key, names in self.keys.items() if not curves.keys().isdisjoint(names)
                ):
                    found_strip, at = old.pop((key, owner), None), start
                    if found_strip and found_strip[1].frame_start != start:
                        at += (
                            round(found_strip[1].frame_start) - earlier_start
                        )  # slid by the animator
                    _place(key, f"SignLang {layer}", action, at, found_strip)
                    warnings += _masked(key, action)
        for (key, _), (track, strip) in old.items():
            _relax(strip.action, key)
            track.strips.remove(strip)
            if not track.strips:
                key.animation_data.nla_tracks.remove(track)
        if missing:
            names = ", ".join(list(dict.fromkeys(missing))[:12])
            warnings.append(
                f"'{self.armature.name}' has no shape keys for: {names}. It signs without them."
            )
        return list(before.values()), list(dict.fromkeys(warnings))


@remembered(16)
def _face_map(names: tuple[str, ...], corrections: str) -> FaceMap:
    return FaceMap(names, json.loads(corrections))


def _relax(action: bpy.types.Action, key: bpy.types.Key) -> None:
    """A shape key that is no longer keyed would stay as it was last shown."""
    paths = {curve.data_path for curve in curves_of(action)}
    for block in key.key_blocks:
        if block.value and _path(block.name) in paths:
            block.value = 0


def _action(
    name: str, owner: str, curves: dict[str, Array], old: bpy.types.Action | None, users: int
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
        action.slots.new("KEY", "Face")
    bag, last = channelbag_of(action), len(next(iter(curves.values()))) - 1
    wanted = {_path(key): own for key, own in keys.items()}
    present = {curve.data_path: curve for curve in bag.fcurves}
    written = []
    for path in {**present, **wanted}:
        curve, own = (
            present.get(path) or bag.fcurves.new(path),
            wanted.get(path, np.zeros((1, 2), np.float32)),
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
    key: bpy.types.Key,
    name: str,
    action: bpy.types.Action,
    start: int,
    old: tuple[bpy.types.NlaTrack, bpy.types.NlaStrip] | None,
) -> None:
    last = action.frame_range[1]
    if old:
        strip = old[1]
    else:
        tracks = (key.animation_data or key.animation_data_create()).nla_tracks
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
        _relax(strip.action, key)
        strip.action = action
        strip.action_slot = action.slots[0]
    if (strip.frame_start, strip.frame_end, strip.action_frame_end) != (start, start + last, last):
        strip.action_frame_start, strip.action_frame_end, strip.scale = 0, last, 1
        strip.frame_start_raw, strip.frame_end_raw = start, start + last


def _masked(key: bpy.types.Key, ours: bpy.types.Action) -> list[str]:
    animation = key.animation_data
    if animation.action and animation.action_blend_type == "REPLACE":
        paths = {curve.data_path for curve in curves_of(ours)}
        if not paths.isdisjoint(curve.data_path for curve in curves_of(animation.action)):
            name = animation.action.name
            return [
                f"The active Action '{name}' hides part of the face. Push it down in the NLA editor."
            ]
    return []
