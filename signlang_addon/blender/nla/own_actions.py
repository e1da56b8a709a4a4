"""An animator's own Actions, read as clips and used as signs."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import bpy
import numpy as np

from ...lexicon.entries import Entry, Lexicon, gloss_key
from ...lexicon.perform import MAX_FRAMES
from ...motion import quat
from ...motion.body import Body
from ...motion.rest import standing
from ...motion.skeleton import Clip
from ...motion.take import Take
from ...motion.vector import Array, unit
from ...support.caches import remembered
from ...support.errors import SignLangError
from ..rig.armature import Rig
from .actions import Channels, bone_path, curves_of, rotation_path
from .strips import OWNER


class _ByContent:
    def __init__(self, clip: Clip) -> None:
        self.clip = clip

    def __hash__(self) -> int:
        return hash(self.clip.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByContent) and (self.clip.digest, self.clip.fps) == (
            other.clip.digest,
            other.clip.fps,
        )


@remembered(512)
def _first_alike(wrapped: _ByContent) -> Clip:
    """The same object for the same poses, so that all that was computed from them is found again."""
    return wrapped.clip


def sample(rig: Rig, action: bpy.types.Action, frames: Array, under: Clip) -> Clip:
    """The Action's poses at these frames. What it does not key is as in the pose `under`."""
    every = tuple(range(len(rig.skeleton)))
    curves = curves_of(action)
    channels = Channels(rig, every, every, _keyed_modes(rig, curves))
    values = np.repeat(channels.values(under), len(frames), axis=0)
    columns = [
        (f"{bone_path(bone)}.{name}", i)
        for bone, name, count in channels.paths
        for i in range(count)
    ]
    column = {channel: place for place, channel in enumerate(columns)}
    times = frames.tolist()
    for curve in curves:
        if (channel := (curve.data_path, curve.array_index)) in column and not curve.mute:
            values[:, column[channel]] = list(map(curve.evaluate, times))
    rotations, first = np.empty((len(frames), len(every), 4)), 0
    for mode, joints in channels.by_mode.items():
        width = len(joints) * (3 if len(mode) == 3 else 4)
        rotations[:, joints] = _from_mode(
            values[:, first : first + width].reshape(len(frames), len(joints), -1), mode
        )
        first += width
    clip = rig.clip_from_bones(rotations, values[:, first:].reshape(len(frames), -1, 3), under.fps)
    return _first_alike(_ByContent(clip))


def _keyed_modes(rig: Rig, curves: list[bpy.types.FCurve]) -> tuple[tuple[int, str], ...]:
    """For bones whose rotation mode has changed since they were keyed, the mode that they had."""
    paths, found = {curve.data_path for curve in curves}, []
    for joint, name in enumerate(rig.skeleton.names):
        keyed = [
            mode
            for mode in ("QUATERNION", "XYZ")
            if f"{bone_path(name)}.{rotation_path(mode)[0]}" in paths
        ]
        if (
            keyed
            and f"{bone_path(name)}.{rotation_path(rig.object.pose.bones[name].rotation_mode)[0]}"
            not in paths
        ):
            found.append((joint, keyed[0]))
    return tuple(found)


def _from_mode(values: Array, mode: str) -> Array:
    if mode == "QUATERNION":
        return unit(values + 1e-9 * quat.IDENTITY)
    if mode == "AXIS_ANGLE":
        return quat.about(unit(values[..., 1:]), values[..., 0])
    return quat.from_euler(values[..., ["XYZ".index(a) for a in mode[::-1]]], mode[::-1])


@remembered(512)
def _take(clip: Clip, body: Body) -> Take:
    return Take(clip, body, trimmed=True)


class WithActions(Lexicon):
    """A lexicon, and for any gloss that it lacks, the Action of that name."""

    def __init__(
        self, lexicon: Lexicon, rig: Rig, fps: float, known: Mapping[str, bpy.types.Action]
    ) -> None:
        self.__dict__.update(lexicon.__dict__)
        self._lexicon, self._rig, self._fps = lexicon, rig, fps
        self._known = {
            gloss_key(gloss): (gloss, action) for gloss, action in known.items() if action
        }
        self.used: dict[str, bpy.types.Action] = {}

    @cached_property
    def _actions(self) -> dict[str, tuple[str, bpy.types.Action]]:
        layers = {thing.signlang.layer for thing in bpy.data.objects if thing.type == "ARMATURE"}
        return {
            gloss_key(a.name): (a.name, a)
            for a in bpy.data.actions
            if OWNER not in a and a not in layers
        }

    def _action(self, gloss: str) -> tuple[str, bpy.types.Action] | None:
        key = gloss_key(gloss)
        return self._known.get(key) or (None if gloss in self._lexicon else self._actions.get(key))

    def __contains__(self, gloss: str) -> bool:
        return gloss in self._lexicon or self._action(gloss) is not None

    def __getitem__(self, gloss: str) -> Entry:
        found = self._action(gloss)
        return Entry(found[0], Path()) if found else self._lexicon[gloss]

    def take(self, gloss: str, body: Body | None = None) -> Take:
        found = self._action(gloss)
        if not found:
            return self._lexicon.take(gloss, body)
        name, action = found
        bones = {bone_path(bone) for bone in self._rig.skeleton.names}
        if bones.isdisjoint(curve.data_path.rpartition(".")[0] for curve in curves_of(action)):
            raise SignLangError(
                f"the Action '{action.name}' moves no bone of '{self._rig.object.name}'."
            )
        animation = self._rig.object.animation_data
        if animation and animation.action == action and animation.action_blend_type == "COMBINE":
            raise SignLangError(
                f"the Action '{action.name}' was keyed to combine with the strips. Key it with Replace."
            )
        first, last = action.frame_range[0], action.frame_range[1]
        if last - first > MAX_FRAMES:
            raise SignLangError(
                f"the Action '{action.name}' is longer than the limit of {MAX_FRAMES:,} frames."
            )
        self.used[name] = action
        frames = np.linspace(first, last, round(last - first) + 1)
        return _take(
            sample(self._rig, action, frames, standing(self._rig.body, self._fps)), self._rig.body
        )
