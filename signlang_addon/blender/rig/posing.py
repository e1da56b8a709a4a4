"""The pose that an armature has now, read and set without keys."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from ...motion import quat
from ...motion.hand import hand_roles, measure_hand, with_shape
from ...motion.handshapes import handshape
from ...motion.roles import Side
from ...motion.skeleton import Clip
from ...motion.vector import Array
from ...support.errors import SignLangError, near_matches
from .armature import Rig
from .control_rigs import Switches
from .stand_ins import played, spare_scene
from .targets import matrices_of


def present_pose(rig: Rig) -> Clip:
    """The pose bones' own transforms, with any change that has not been keyed yet."""
    return _as_clip(rig, transforms(rig)[None])


def played_poses(rig: Rig, frames: range) -> Clip:
    """The pose bones' own transforms in each of these frames. The scene stays at its frame."""
    with spare_scene(rig.scene) as scene:
        return _as_clip(rig, np.array(list(map(_bases, played(rig.object, scene, frames)))))


def _as_clip(rig: Rig, bases: Array) -> Clip:
    matrices = bases[:, list(map(rig.object.pose.bones.find, rig.skeleton.names))]
    axes = matrices[..., :3, :3]
    turns = axes / np.maximum(np.linalg.norm(axes, axis=-2, keepdims=True), 1e-9)
    return rig.clip_from_bones(quat.positive(quat.from_matrix(turns)), matrices[..., :3, 3])


def transforms(rig: Rig) -> Array:
    return _bases(rig.object)


def _bases(armature: bpy.types.Object) -> Array:
    return matrices_of(armature.pose.bones, "matrix_basis").astype(float)


def restore_transforms(rig: Rig, shown: Array) -> None:
    for bone, before, now in zip(rig.object.pose.bones, shown, transforms(rig), strict=True):
        if np.abs(before - now).max() > 1e-4:
            bone.matrix_basis = Matrix(before)


def set_pose(rig: Rig, pose: Clip, joints: list[int]) -> None:
    joints = sorted(rig.with_followers(joints))
    rotations, locations = rig.bone_rotations(pose, joints)[0], rig.bone_locations(pose, joints)[0]
    for joint, rotation, location in zip(joints, rotations, locations, strict=True):
        bone = rig.object.pose.bones[rig.skeleton.names[joint]]
        bone.matrix_basis = Matrix.LocRotScale(location, Quaternion(rotation), bone.scale)


def show_pose(rig: Rig, pose: Clip) -> None:
    """Set the whole body."""
    turns, slides = pose.moved()
    set_pose(
        rig, pose, sorted({*rig.body.roles.values(), *np.flatnonzero(turns | slides).tolist()})
    )


def switch_of(rig: Rig, bone: str, name: str) -> float:
    return rig.object.pose.bones[bone][name]


def switched(rig: Rig, switches: Switches) -> Switches:
    """Set a control rig's switches, and return what they were."""
    bones = rig.object.pose.bones
    before = tuple((bone, name, bones[bone][name]) for bone, name, _ in switches)
    for bone, name, value in switches:
        bones[bone][name] = value
    return before


def _selectable(bone: bpy.types.PoseBone) -> Any:
    return bone if hasattr(bone, "select") else bone.bone  # Blender 5 moved it to the pose bone


def bone_values(
    armature: bpy.types.Object, names: Sequence[str] | None
) -> dict[str, tuple[Array, Array, Array]]:
    """The location, quaternion and scale that these bones have now, or else the selected ones."""
    bones = armature.pose.bones
    for name in (name for name in names or () if name not in bones):
        raise SignLangError(
            f"'{armature.name}' has no bone '{name}'.{near_matches(name, bones.keys())}"
        )
    chosen = (
        [b for b in bones if _selectable(b).select]
        if names is None
        else [bones[name] for name in names]
    )
    return {
        bone.name: (
            np.array(bone.location),
            np.array(bone.matrix_basis.to_quaternion()),
            np.array(bone.scale),
        )
        for bone in chosen
    }


def select_joints(rig: Rig, joints: list[int]) -> None:
    for joint, name in enumerate(rig.skeleton.names):
        _selectable(rig.object.pose.bones[name]).select = joint in joints


def apply_handshape(rig: Rig, name: str, side: Side) -> None:
    body = rig.body
    if not body.has_fingers(side):
        raise SignLangError(f"The {side} hand of '{rig.object.name}' has no fingers.")
    joints = body.joints(hand_roles(side))
    set_pose(
        rig,
        with_shape(body, present_pose(rig), side, handshape(name, measure_hand(body, side))),
        joints,
    )
    select_joints(rig, joints)
