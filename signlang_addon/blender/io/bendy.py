"""Bendy bones for formats that have none: plain bones along each, which share out its skin."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...motion.recording import Recording
from ...motion.vector import Array
from ..render.stage import working_in
from ..rig.stand_ins import spare_scene

_STRETCHES = 4  # the most pieces into which a bendy bone is divided
_STRAIGHT = 3e-4  # a bone whose bending moves the skin by fewer metres is left straight
_REACH = 0.08  # metres from a bone to its skin, generously


class Bend(NamedTuple):
    """A plain bone at one joint between a bendy bone's segments."""

    bone: str
    joint: int  # from 0 at the head
    share: float  # of the way from the head to the tail

    @property
    def name(self) -> str:
        return f"bend{self.joint}-{self.bone}".encode()[:63].decode(errors="ignore")


def bends_of(armature: bpy.types.Object, meshes: Sequence[bpy.types.Object]) -> list[Bend]:
    groups = {group.name for thing in meshes for group in thing.vertex_groups}
    return [
        Bend(bone.name, joint, joint / bone.bbone_segments)
        for bone in armature.data.bones
        if bone.use_deform and bone.bbone_segments > 1 and bone.name in groups
        for joint in sorted(
            set(np.linspace(0, bone.bbone_segments, _STRETCHES + 1).round().astype(int).tolist())
        )
    ]


def shapes(evaluated: bpy.types.Object, bends: Sequence[Bend]) -> Array:
    """What each bend does to the skin now, in its bone's own space."""
    bones = evaluated.pose.bones
    posed, rest = (
        np.array([bones[bend.bone].bbone_segment_matrix(bend.joint, rest=rest) for bend in bends])
        for rest in (False, True)
    )
    return posed @ np.linalg.inv(rest)


def with_bends(
    recording: Recording, armature: bpy.types.Object, bends: Sequence[Bend], local: Array
) -> Recording:
    """The recording with a bone for each bend of the bones that really bend.

    `local` holds the bends' `shapes` in each frame.
    """
    lengths = np.array([armature.data.bones[bend.bone].length for bend in bends])
    heads = np.tile(np.eye(4), (len(bends), 1, 1))
    heads[:, 1, 3] = lengths * [bend.share for bend in bends]
    change = np.abs((local - np.eye(4)) @ heads).max(axis=0)
    metres = np.abs(np.linalg.det(recording.placement)) ** (1 / 3)
    moved = change[:, :3, 3].max(axis=1) * metres + change[:, :3, :3].max(axis=(1, 2)) * _REACH
    bending = {bend.bone for bend, by in zip(bends, moved, strict=True) if by > _STRAIGHT}
    kept = [index for index, bend in enumerate(bends) if bend.bone in bending]
    parents = [recording.bones.index(bends[index].bone) for index in kept]
    rest = recording.rest[parents]
    moves = recording.moves[:, parents] @ rest @ local[:, kept] @ np.linalg.inv(rest)
    return replace(
        recording,
        bones=(*recording.bones, *(bends[index].name for index in kept)),
        parents=(*recording.parents, *parents),
        rest=np.concatenate([recording.rest, rest @ heads[kept]]),
        moves=np.concatenate([recording.moves, moves.astype(np.float32)], axis=1),
    )


def with_bones(armature: bpy.types.Object, bends: Sequence[Bend]) -> bpy.types.Armature:
    """A copy of an armature's bones, with these added."""
    copy: Any = armature.data.copy()
    holder = bpy.data.objects.new("SignLang bends", copy)
    try:
        with spare_scene(bpy.context.scene) as scene, working_in(scene, scene.view_layers[0]):
            scene.collection.objects.link(holder)
            scene.view_layers[0].objects.active = holder
            with bpy.context.temp_override(active_object=holder, object=holder):
                bpy.ops.object.mode_set(mode="EDIT")
                copy.use_mirror_x = False
                for bend in bends:
                    parent, bone = copy.edit_bones[bend.bone], copy.edit_bones.new(bend.name)
                    bone.head = parent.head.lerp(parent.tail, bend.share)
                    bone.tail = bone.head + parent.vector / _STRETCHES
                    bone.parent, bone.roll = parent, parent.roll
                bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.objects.remove(holder)
    return copy


def share_out(thing: bpy.types.Object, evaluated: bpy.types.Object, bends: Sequence[Bend]) -> None:
    """Move a mesh's weights from each bendy bone to the two bends that each vertex lies between."""
    groups, along = thing.vertex_groups, dict[int, list[Bend]]()
    for bend in bends:
        if bend.bone in groups:
            along.setdefault(groups[bend.bone].index, []).append(bend)
    to_armature = evaluated.matrix_world.inverted() @ thing.matrix_world
    found: dict[int, list[tuple[int, float, float]]] = {index: [] for index in along}
    for vertex in thing.data.vertices:
        for own in vertex.groups:
            if own.group in along:
                bone = evaluated.pose.bones[along[own.group][0].bone]
                joint = sum(bone.bbone_segment_index(to_armature @ vertex.co))
                found[own.group].append((vertex.index, own.weight, joint))
    for index, rows in found.items():
        vertices, weights, joints = np.array(rows).reshape(-1, 3).T
        groups[index].remove(vertices.astype(int).tolist())
        for bend, peak in zip(along[index], np.eye(len(along[index])), strict=True):
            shares = weights * np.interp(joints, [own.joint for own in along[index]], peak)
            group = groups.new(name=bend.name)
            for vertex, share in zip(vertices[shares > 0], shares[shares > 0], strict=True):
                group.add([int(vertex)], share, "REPLACE")
