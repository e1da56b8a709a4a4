"""F-curves by channel, and the values that they play."""

import re
from collections.abc import Iterable, Mapping

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...editing.edits import LINEAR, Channel
from ...motion.vector import Array
from ...support.caches import remembered
from ..rig.targets import numbers_of
from .actions import bone_path, keys_of

Curves = Mapping[int, bpy.types.FCurve]  # of one channel, by index
_OF_A_BONE = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)')


@remembered(8192)
def channel_at(path: str, holder: str = "") -> Channel:
    found = _OF_A_BONE.fullmatch(path)
    if found is None:
        return Channel(holder, "", path)
    return Channel(holder, bpy.utils.unescape_identifier(found[1]), found[2])


def path_of(channel: Channel) -> str:
    if not channel.bone:
        return channel.name
    return bone_path(channel.bone) + "." * (channel.name[:1] != "[") + channel.name


def by_path(curves: Iterable[bpy.types.FCurve]) -> dict[str, dict[int, bpy.types.FCurve]]:
    found: dict[str, dict[int, bpy.types.FCurve]] = {}
    for curve in curves:
        found.setdefault(curve.data_path, {})[curve.array_index] = curve
    return found


def unsampled(curves: dict[int, bpy.types.FCurve]) -> dict[int, bpy.types.FCurve]:
    """Turn curves that were baked to samples in the Graph Editor back into keys that play the same."""
    for curve in curves.values():
        if not curve.is_empty and (samples := curve.sampled_points):
            curve.convert_to_keyframes(round(samples[0].co.x), round(samples[-1].co.x) + 1)
    return curves


def new_curve(bag: bpy.types.ActionChannelbag, path: str, index: int) -> bpy.types.FCurve:
    curve, bone = bag.fcurves.new(path, index=index), channel_at(path).bone
    if bone:
        curve.group = bag.groups.get(bone) or bag.groups.new(bone)
    return curve


def numbers(curve: bpy.types.FCurve, name: str, width: int = 1, kind: type = np.float32) -> Array:
    return numbers_of(curve.keyframe_points, name, width, kind)


def is_muted(curve: bpy.types.FCurve) -> bool:
    return curve.mute or bool(curve.group and curve.group.mute)


def has_effects(curve: bpy.types.FCurve) -> bool:
    """Whether a curve is muted, has modifiers or extrapolates, so that its keys do not say what plays."""
    return bool(curve.modifiers) or curve.extrapolation != "CONSTANT" or is_muted(curve)


def is_straight(curve: bpy.types.FCurve) -> bool:
    return bool((numbers(curve, "interpolation", kind=np.int32)[:-1] == LINEAR).all())


def played(curves: Curves, frames: Array, rest: ArrayLike, effects: bool = True) -> Array:
    """A channel's values as (frames, curves), which are `rest` where it has no curve."""
    values = np.array(np.broadcast_to(rest, (len(frames), np.shape(rest)[-1])), float)
    for index, curve in curves.items():
        if index >= values.shape[1] or curve.is_empty or (effects and is_muted(curve)):
            continue
        if is_straight(curve) and not (effects and has_effects(curve)):
            if len(curve.keyframe_points):
                values[:, index] = np.interp(frames, *keys_of(curve).T)
            continue
        silenced = [modifier for modifier in curve.modifiers if not (effects or modifier.mute)]
        for modifier in silenced:
            modifier.mute = True
        values[:, index] = list(map(curve.evaluate, frames.tolist()))
        for modifier in silenced:
            modifier.mute = False
    return values
