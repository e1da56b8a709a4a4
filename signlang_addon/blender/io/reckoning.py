"""Work out what a plain character does without having Blender play it, which is far quicker.

A character is plain if nothing moves it but its keys, and constraints that share out a twist.
"""

from math import isclose, pi
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...motion import quat
from ...motion.naming import is_twist_bone
from ...motion.recording import Recording
from ...motion.vector import Array, Y
from ...signing.timeline import Timeline
from ..nla.actions import scene_fps
from ..rig.armature import Rig
from ..rig.face import Face
from ..rig.posing import transforms
from ..rig.targets import matrices_of, shape_key
from . import bendy
from .exporting import meshes_of

# A Transformation constraint with these settings turns a bone by a share of another's twist.
_SHARING = {
    "type": "TRANSFORM",
    "enabled": True,
    "influence": 1,
    "owner_space": "LOCAL",
    "target_space": "LOCAL",
    "map_from": "ROTATION",
    "map_to": "ROTATION",
    "map_to_y_from": "Y",
    "from_rotation_mode": "SWING_TWIST_Y",
    "mix_mode_rot": "ADD",
    **{f"to_{end}_{axis}_rot": 0 for end in ("min", "max") for axis in "xz"},
}


class _Twist(NamedTuple):
    joint: int
    source: int
    share: float


class Reckoner:
    @classmethod
    def of(cls, rig: Rig, face: Face) -> "Reckoner | None":
        """A reckoner for the character, or None if it is not plain."""
        armature, meshes = rig.object, meshes_of(rig.object)
        twists = [_twist(rig, bone) for bone in armature.pose.bones if bone.constraints]
        holders = [armature, armature.data, *(mesh.data.shape_keys for mesh in meshes)]
        plain = (
            all(twists)
            and not (rig.rest or rig.switches or armature.parent or armature.constraints)
            and armature.data.pose_position == "POSE"
            and len(rig.skeleton) == len(armature.pose.bones)
            and np.allclose(transforms(rig), np.eye(4), atol=1e-6)
            and not any(map(_is_animated, filter(None, holders)))
            and not bendy.bends_of(armature, meshes)
        )
        return cls(rig, face, list(filter(None, twists))) if plain else None

    def __init__(self, rig: Rig, face: Face, twists: list[_Twist]) -> None:
        rig.check_obedient()
        self.rig, self.face, self.twists = rig, face, twists
        bones = rig.object.data.bones
        self.placement = np.array(rig.object.matrix_world)
        order = list(map(bones.find, rig.skeleton.names))
        self.rest = self.placement @ matrices_of(bones, "matrix_local")[order]
        self.keys = {
            mesh.name: [
                (block.name, shape_key(keys, block.name), block.value, block.mute)
                for block in keys.key_blocks[1:]
            ]
            for mesh in meshes_of(rig.object)
            if (keys := mesh.data.shape_keys)
        }

    def record(self, timeline: Timeline) -> tuple[Recording, list[str]]:
        rig, (face, warnings) = self.rig, self.shape_keys(timeline)
        bones = rig.skeleton.names, rig.skeleton.parents, self.rest, self._moves(timeline)
        fps = scene_fps(rig.scene)
        return Recording(rig.object.name, self.placement, *bones, face, fps), warnings

    def _moves(self, timeline: Timeline) -> Array:
        clip, frames = timeline.clip(), self.rig.frames
        if self.twists:
            joints, sources, shares = map(list, zip(*self.twists, strict=True))
            turns = quat.about(Y, quat.twist(self.rig.bone_rotations(clip, sources), Y) * shares)
            clip.rotations[:, joints] = quat.mul(
                quat.mul(frames.unturned[joints], turns), quat.inverse(frames.axes[joints])
            )
        world = clip.world()
        moves = np.zeros((*world.positions.shape[:2], 4, 4))
        moves[..., :3, :3], moves[..., 3, 3] = quat.to_matrix(world.rotations), 1
        moves[..., :3, 3] = world.positions - quat.rotate(world.rotations, self.rest[:, :3, 3])
        return moves

    def shape_keys(self, timeline: Timeline) -> tuple[dict[str, dict[str, Array]], list[str]]:
        """The layers add up, as their strips do."""
        layers, warnings = self.face.curves(timeline.face)
        totals: dict[Any, Array] = {}
        for amounts in layers.values():
            for target, weights in amounts.items():
                totals[target] = totals.get(target, 0) + weights
        still = np.ones(timeline.frames)
        return {
            mesh: {
                name: totals[target].clip(*target.limits)
                if target in totals and not mute
                else still * (0 if mute else value)
                for name, target, value, mute in keys
            }
            for mesh, keys in self.keys.items()
        }, warnings


def _is_animated(holder: Any) -> bool:
    animation = holder.animation_data
    return bool(animation and (animation.action or animation.drivers or animation.nla_tracks))


def _twist(rig: Rig, bone: bpy.types.PoseBone) -> _Twist | None:
    """What a bone's constraint does, if that is no more than to share out a twist."""
    constraint: Any = bone.constraints[0]
    names = rig.skeleton.names
    if (
        len(bone.constraints) == 1
        and is_twist_bone(bone.name)
        and all(getattr(constraint, name, None) == value for name, value in _SHARING.items())
        and constraint.target == rig.object
        and {bone.name, constraint.subtarget} <= set(names)
        and not rig.object.pose.bones[constraint.subtarget].constraints
        and not rig.frames.hinged.any()
        and isclose(constraint.from_max_y_rot, pi, abs_tol=1e-4)
        and constraint.from_min_y_rot == -constraint.from_max_y_rot
        and constraint.to_min_y_rot == -constraint.to_max_y_rot
    ):
        share = constraint.to_max_y_rot / pi
        return _Twist(names.index(bone.name), names.index(constraint.subtarget), share)
    return None
