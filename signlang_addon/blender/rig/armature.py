"""Blender armatures as skeletons, and skeletons as armatures."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import bpy
import numpy as np

from ...motion import quat
from ...motion.body import Body
from ...motion.bone_map import BoneMap, mapped_roles
from ...motion.signer import is_signer
from ...motion.skeleton import Clip, Skeleton
from ...motion.vector import Array, Z, length
from ...support.caches import remembered
from ...support.errors import SignLangError, near_matches
from .control_rigs import Controls, controls_of
from .skin import measure_surface, skinned_meshes

_BONE_MAP = "signlang_bones"


@dataclass(frozen=True, eq=False)
class Rig:
    """An armature object's rest pose, in world space, with what it takes to key it."""

    object: bpy.types.Object
    skeleton: Skeleton
    axes: Array  # (joints, 4): each bone's own axes at rest, in the world
    scale: float  # of the object
    bones: BoneMap = ()  # roles that are given, not found
    switches: tuple[tuple[str, str, float], ...] = ()  # of a control rig
    known_body: Body | None = None  # if the armature was made for it

    @classmethod
    def of(cls, armature: bpy.types.Object) -> "Rig":
        if armature.type != "ARMATURE" or not armature.data.bones:
            raise SignLangError(f"'{armature.name}' is no armature with bones.")
        placement = np.array(armature.matrix_world)
        scales = length(placement[:3, :3].T)
        if np.linalg.det(placement) <= 0 or np.ptp(scales) > 0.01 * scales.max():
            raise SignLangError(
                f"The armature '{armature.name}' is mirrored or scaled unevenly. "
                "Use Object > Apply > Scale on it."
            )
        # Blender lists parents first.
        controls = controls_of(armature) or Controls(
            {b.name: b.parent.name if b.parent else "" for b in armature.data.bones}, (), ()
        )
        index = {"": -1} | {name: joint for joint, name in enumerate(controls.parents)}
        bones = [armature.data.bones[name] for name in controls.parents]
        matrices = placement @ np.array([bone.matrix_local for bone in bones])
        parents = tuple(index[parent] for parent in controls.parents.values())
        heads = matrices[:, :3, 3]
        skeleton = Skeleton(
            names=tuple(controls.parents),
            parents=parents,
            offsets=heads - np.where(np.array(parents)[:, None] < 0, 0.0, heads[list(parents)]),
            tails=matrices[:, :3, 1] * np.array([[bone.length] for bone in bones]),
            movable=tuple(not bone.use_connect for bone in bones),
        )
        axes = quat.from_matrix(matrices[:, :3, :3] / scales.mean())
        given = dict(controls.roles) | stored_bone_map(armature)
        return cls(
            armature, skeleton, axes, float(scales.mean()), tuple(given.items()), controls.switches
        )

    @property
    def scene(self) -> bpy.types.Scene:
        return bpy.context.scene

    @cached_property
    def body(self) -> Body:
        if self.known_body:
            return self.known_body
        meshes = tuple((mesh.name, len(mesh.data.vertices)) for mesh in skinned_meshes(self.object))
        return _body_at_rest(self.skeleton, self.bones, self.object.name, meshes)

    def joints_named(self, names: list[str]) -> list[int]:
        for name in names:
            if name not in self.skeleton.names:
                hint = near_matches(name, self.skeleton.names)
                raise SignLangError(f"'{self.object.name}' has no bone '{name}'.{hint}")
        return [self.skeleton.names.index(name) for name in names]

    def bone_rotations(self, clip: Clip, joints: list[int]) -> Array:
        """The rotations of these pose bones, each in its own axes."""
        axes = self.axes[joints]
        return quat.mul(quat.relative(axes, clip.rotations[:, joints]), axes)

    def clip_from_bones(self, rotations: Array, locations: Array, fps: float = 30.0) -> Clip:
        """The inverse of `bone_rotations` and `bone_locations`, for all joints."""
        turns = quat.mul(quat.mul(self.axes, rotations), quat.inverse(self.axes))
        shifts = (
            quat.rotate(self.axes, locations)
            * self.scale
            * np.array(self.skeleton.movable)[:, None]
        )
        return Clip(self.skeleton, turns, self.skeleton.offsets + shifts, fps)

    def bone_locations(self, clip: Clip, joints: list[int]) -> Array:
        shifts = (clip.translations[:, joints] - self.skeleton.offsets[joints]) / self.scale
        return quat.rotate(quat.inverse(self.axes[joints]), shifts)


def stored_bone_map(armature: bpy.types.Object) -> dict[str, str]:
    return json.loads(armature.get(_BONE_MAP, "{}"))


def store_bone_map(armature: bpy.types.Object, corrections: Mapping[str, str]) -> None:
    """Keep corrections to the bone map on the armature, if they can be right."""
    rig = Rig.of(armature)
    given = {
        role: bone for role, bone in rig.bones if role not in stored_bone_map(armature)
    } | dict(corrections)
    mapped_roles(rig.skeleton, tuple(given.items()), f"The armature '{armature.name}'")
    armature[_BONE_MAP] = json.dumps(dict(corrections))


@remembered(16)
def _body_at_rest(
    skeleton: Skeleton, bones: BoneMap, name: str, meshes: tuple[tuple[str, int], ...]
) -> Body:
    body = Body.of(skeleton.rest(), f"The armature '{name}'", bones)
    if is_signer(skeleton, sum(count for _, count in meshes)):
        return body
    return replace(body, measured=measure_surface(bpy.data.objects[name], body))


@contextmanager
def editing(armature: bpy.types.Object) -> Iterator[bpy.types.ArmatureEditBones]:
    """Put a new armature in Edit mode, and leave it active in Object mode."""
    assert isinstance(armature.data, bpy.types.Armature)
    activate(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield armature.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def activate(chosen: bpy.types.Object) -> None:
    """Make an object the active and only selected one."""
    layer = bpy.context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for selected in list(layer.objects.selected):
        selected.select_set(False)
    chosen.select_set(True)
    layer.objects.active = chosen


def create_armature(skeleton: Skeleton, name: str) -> Rig:
    """Add an armature with this rest pose. The rig's skeleton is the given one."""
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.collection.objects.link(armature)
    heads, tails = skeleton.rest().world().positions[0], _tails(skeleton)
    with editing(armature) as edit_bones:
        bones = [edit_bones.new(bone_name) for bone_name in skeleton.names]
        for bone, head, tail, parent in zip(
            bones, heads.tolist(), (heads + tails).tolist(), skeleton.parents, strict=True
        ):
            bone.head, bone.tail = head, tail
            bone.parent = bones[parent] if parent >= 0 else None
        names = [bone.name for bone in bones]  # Blender shortens long names
    made = Rig.of(armature)
    order = [made.skeleton.names.index(bone_name) for bone_name in names]
    kept = Skeleton(
        tuple(names), skeleton.parents, skeleton.offsets, skeleton.tails, skeleton.movable
    )
    return Rig(armature, kept, made.axes[order], made.scale)


def _tails(skeleton: Skeleton) -> Array:
    """A visible bone for every joint: to its children, or on from its parent."""
    tails = skeleton.tails.copy()
    for joint, parent in enumerate(skeleton.parents):
        if children := list(skeleton.children[joint]):
            tails[joint] = skeleton.offsets[children].mean(axis=0)
        if length(tails[joint]) < 1e-4:  # Blender deletes a bone of no length
            tails[joint] = 0.4 * tails[parent] if parent >= 0 else 0.1 * Z
        if length(tails[joint]) < 1e-4:
            tails[joint] = 0.01 * Z
    return tails
