"""Clips as Actions, written in bulk."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate, pairwise

import bpy
import numpy as np

from ...editing.bones import UNKEYED, as_angles, rotation_in
from ...editing.edits import ANGLES, LINEAR, SLIDE
from ...motion import quat
from ...motion.naming import is_twist_bone
from ...motion.skeleton import Clip
from ...motion.vector import Array, X, length, unit
from ...support.caches import remembered
from ..rig.armature import Rig
from ..rig.targets import numbers_of


def curves_of(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def channelbag_of(
    action: bpy.types.Action, slot: bpy.types.ActionSlot | None = None
) -> bpy.types.ActionChannelbag:
    """Where the curves of a slot are, or of the first one."""
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot or action.slots[0], ensure=True)


def keys_of(curve: bpy.types.FCurve) -> Array:
    """A curve's keys as (keys, 2) frames and values."""
    return numbers_of(curve.keyframe_points, "co", 2)


def linear_keys(curves: Iterable[bpy.types.FCurve]) -> Array | None:
    """All keys of these curves in one flat array, or None if any of them is not linear."""
    lists = [curve.keyframe_points for curve in curves]
    ends = list(accumulate(map(len, lists), initial=0))
    keys, kinds = np.empty(2 * ends[-1], np.float32), np.full(ends[-1], LINEAR, np.uint8)
    for points, (start, end) in zip(lists, pairwise(ends), strict=True):
        points.foreach_get("co", keys[2 * start : 2 * end])
        if end - start > 1:
            points.foreach_get("interpolation", kinds[start:end])
    return keys if (kinds == LINEAR).all() else None


def bone_path(name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(name)}"]'


@remembered(4096)
def _moved(clip: Clip) -> tuple[frozenset[int], frozenset[int]]:
    """The joints that turn, and those that slide, away from rest."""
    turns, slides = clip.moved()
    return frozenset(np.flatnonzero(turns).tolist()), frozenset(np.flatnonzero(slides).tolist())


@dataclass(frozen=True)
class Channels:
    """The curves that a set of Actions on one rig all have, so that they can be written in bulk."""

    rig: Rig
    turning: tuple[int, ...]
    sliding: tuple[int, ...]

    @classmethod
    def for_clips(cls, rig: Rig, clips: Iterable[Clip], always: Iterable[int] = ()) -> "Channels":
        moved = {_moved(clip) for clip in clips}
        turning = set(always).union(*(turns for turns, _ in moved))
        sliding = set().union(*(slides for _, slides in moved))
        turning, sliding = rig.joints_to_key(turning, sliding)
        # A twist bone that has a constraint turns by itself.
        bones, names = rig.object.pose.bones, rig.skeleton.names
        turning -= {
            joint
            for joint in turning
            if bones[names[joint]].constraints and is_twist_bone(names[joint])
        }
        return cls(rig, tuple(sorted(turning)), tuple(sorted(sliding)))

    @cached_property
    def by_mode(self) -> dict[str, list[int]]:
        """Each bone is keyed in the rotation mode that it has, which its other Actions rely on."""
        bones = self.rig.object.pose.bones
        groups: dict[str, list[int]] = {}
        for joint in self.turning:
            mode = bones[self.rig.skeleton.names[joint]].rotation_mode
            groups.setdefault(mode, []).append(joint)
        return groups

    @cached_property
    def paths(self) -> list[tuple[str, str, int]]:
        """The bone, the property and the number of curves, in the order of `values`."""
        names = self.rig.skeleton.names
        kinds = [(rotation_in(mode), joints) for mode, joints in self.by_mode.items()]
        every = [*kinds, (SLIDE, self.sliding)]
        return [(names[joint], name, len(UNKEYED[name])) for name, own in every for joint in own]

    @cached_property
    def digest(self) -> str:
        content = repr((self.paths, list(self.by_mode), self.rig.digest)).encode()
        return blake2b(content, digest_size=6).hexdigest()

    def values(self, clip: Clip) -> Array:
        """What each curve holds in each frame, as (frames, curves)."""
        columns = [
            _in_mode(self.rig.bone_rotations(clip, joints), mode)
            for mode, joints in self.by_mode.items()
        ]
        columns.append(self.rig.bone_locations(clip, list(self.sliding)))
        return np.concatenate([column.reshape(len(clip), -1) for column in columns], axis=1)


def _in_mode(rotations: Array, mode: str) -> Array:
    if rotation_in(mode) == ANGLES:
        return as_angles(rotations, mode)
    rotations = quat.continuous(rotations)
    if mode == "QUATERNION":
        return rotations
    vectors = quat.to_vector(rotations)
    angles = length(vectors)[..., None]
    return np.concatenate([angles, np.where(angles > 1e-9, unit(vectors), X)], axis=-1)


class ActionWriter:
    """Makes Actions by copying an empty one, which is quicker than adding each one's curves."""

    def __init__(self, channels: Channels) -> None:
        self.channels = channels
        self._by_length: dict[int, bpy.types.Action] = {}
        self.template: bpy.types.Action | None = None

    def set_apart(self, action: bpy.types.Action) -> None:
        """Stop using an Action as a model for new ones, because its curves have been changed."""
        self._by_length = {frames: own for frames, own in self._by_length.items() if own != action}

    def _new_template(self) -> bpy.types.Action:
        action = bpy.data.actions.new("SignLang template")
        action.slots.new("OBJECT", self.channels.rig.object.name)
        bag = channelbag_of(action)
        # Grouping a curve moves it behind the group's others, so a bone's curves are made together.
        for bone, name, count in (self.channels.paths[i] for i in self._path_order):
            group = bag.groups.get(bone) or bag.groups.new(bone)
            for index in range(count):
                curve = bag.fcurves.new(f"{bone_path(bone)}.{name}", index=index)
                curve.group = group
                curve.keyframe_points.add(1)
                curve.keyframe_points[0].interpolation = "LINEAR"
        for target, value in self.channels.rig.held.items():
            bag.fcurves.new(target.data_path, index=target.index).keyframe_points.insert(0, value)
        action.use_frame_range = True
        return action

    @cached_property
    def _path_order(self) -> list[int]:
        joint = {name: joint for joint, name in enumerate(self.channels.rig.skeleton.names)}
        paths = self.channels.paths
        return sorted(range(len(paths)), key=lambda i: joint[paths[i][0]])

    @cached_property
    def _curve_order(self) -> list[int]:
        ends = np.cumsum([0, *(count for _, _, count in self.channels.paths)])
        return [column for i in self._path_order for column in range(ends[i], ends[i + 1])]

    def write(
        self, name: str, clip: Clip, frames: Array, into: bpy.types.Action | None = None
    ) -> tuple[bpy.types.Action, list[Array]]:
        """Key each pose of the clip at these frames. Return the Action and each curve's keys.

        An Action to write `into` must have been made for the same channels.
        """
        # A copy of one that is as long has its keys already, and they only need their values.
        model = into or self._by_length.get(len(clip))
        if model is None:
            self.template = self.template or self._new_template()
        action = into or (model or self.template).copy()
        self._by_length[len(clip)] = action
        if into is None or name not in (action.name, action.name.rpartition(".")[0]):
            action.name = name
        action.frame_range = frames[0], max(frames[-1], frames[0] + 1)
        values = self.channels.values(clip)[:, self._curve_order]
        keys = np.empty((values.shape[1], len(clip), 2), np.float32)
        keys[..., 0], keys[..., 1] = frames, values.T
        varying = (np.ptp(values, axis=0) > 1e-6).tolist()
        linear = np.full(len(clip), LINEAR, np.uint8)
        written, curves, frame_count = [], curves_of(action), len(clip)
        for curve, own, varies in zip(curves, keys.reshape(len(keys), -1), varying, strict=False):
            points = curve.keyframe_points
            own, count = (own, frame_count) if varies else (own[:2], 1)
            present = len(points) if model else 1
            if present != count:
                if present > count:
                    points.clear()
                points.add(count - present * (present < count))
                points.foreach_set("interpolation", linear if varies else linear[:1])
            points.foreach_set("co", own)
            written.append(own)
        action.update_tag()
        return action, [*written, *map(keys_of, curves[len(written) :])]


@contextmanager
def action_writer(channels: Channels) -> Iterator[ActionWriter]:
    writer = ActionWriter(channels)
    try:
        yield writer
    finally:
        if writer.template:
            bpy.data.actions.remove(writer.template)


def scene_fps(scene: bpy.types.Scene) -> float:
    return round(scene.render.fps / scene.render.fps_base, 5)


def set_scene_fps(scene: bpy.types.Scene, fps: float) -> None:
    scene.render.fps = whole = max(1, round(fps))
    scene.render.fps_base = whole / fps


def action_of(rig: Rig, clip: Clip, name: str, frames: Array) -> bpy.types.Action:
    """A new Action that plays a clip, with keys on every bone that has a body role."""
    with action_writer(Channels.for_clips(rig, [clip], rig.body.roles.values())) as writer:
        return writer.write(name, clip, frames)[0]


def play_clip(rig: Rig, clip: Clip, name: str) -> bpy.types.Action:
    """Make every frame of a clip the rig's active Action, at its own speed from the scene's start."""
    frames = rig.scene.frame_start + np.arange(len(clip)) * (scene_fps(rig.scene) / clip.fps)
    with action_writer(Channels.for_clips(rig, [clip], always=[0])) as writer:
        action, _ = writer.write(name, clip, frames)
    animation = rig.object.animation_data_create()
    animation.action = action
    animation.action_slot, animation.action_blend_type = action.slots[0], "REPLACE"
    return action
