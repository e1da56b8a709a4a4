"""A character's meshes as the one skin that H-Anim has."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...motion.character import Morph, Patch, SkinnedMesh
from ...motion.recording import Recording, moved
from ...motion.vector import length
from ..render.draft.materials import paint_of
from ..render.pictures import image_pixels, srgb
from ..rig.armature import Rig
from ..rig.targets import numbers_of
from .exporting import change, meshes_of, undisturbed

_STILL = 2e-5  # metres, below which a shape key leaves a point alone


def skin_of(rig: Rig, recording: Recording) -> SkinnedMesh:
    """The character's meshes at rest as one skin.

    Shape keys that move in the recording become morphs, and the others are added to the points.
    """
    points, patches, morphs = [np.zeros((0, 3))], [], []
    weights: dict[str, list[tuple[int, float]]] = {}
    with undisturbed(rig) as stack:
        change(stack, rig.object.data, "pose_position", "REST")
        graph = bpy.context.evaluated_depsgraph_get()
        for thing in meshes_of(rig.object):
            mesh: Any = thing.data if thing.data.shape_keys else thing.evaluated_get(graph).data
            matrix, start = np.array(thing.evaluated_get(graph).matrix_world), sum(map(len, points))
            own, keys = numbers_of(mesh.vertices, "co", 3), recording.face.get(thing.name, {})
            for name, curve in keys.items():
                key = mesh.shape_keys.key_blocks[name]
                offsets = numbers_of(key.data, "co", 3) - numbers_of(key.relative_key.data, "co", 3)
                if np.ptp(curve):
                    offsets = offsets @ matrix[:3, :3].T
                    indices = np.flatnonzero(length(offsets) > _STILL)
                    morphs += [Morph(thing.name, name, indices + start, offsets[indices])] * bool(
                        len(indices)
                    )
                else:
                    own += curve[0] * offsets
            points.append(moved(matrix, own))
            patches += _patches(thing, mesh, start, np.linalg.det(matrix) < 0)
            for index, shares in enumerate(_shares(rig, thing, mesh), start):
                for bone, share in shares:
                    weights.setdefault(bone, []).append((index, share))
    by_bone = {bone: tuple(map(np.array, zip(*own, strict=True))) for bone, own in weights.items()}
    return SkinnedMesh(np.concatenate(points), patches, by_bone, morphs)


def _shares(
    rig: Rig, thing: bpy.types.Object, mesh: bpy.types.Mesh
) -> list[list[tuple[str, float]]]:
    """The bones that move each vertex."""
    holder, bones = thing, rig.object.data.bones
    while holder.parent not in (None, rig.object):
        holder = holder.parent
    hung = holder.parent_type == "BONE" and holder.parent_bone in bones
    rigid = [(holder.parent_bone if hung else rig.body.bone_names()["hips"], 1.0)]
    groups = {
        group.index: group.name
        for group in (thing.vertex_groups if thing.find_armature() == rig.object else ())
        if group.name in bones and bones[group.name].use_deform
    }
    shares = []
    for vertex in mesh.vertices:
        own = [(groups[g.group], g.weight) for g in vertex.groups if g.group in groups and g.weight]
        total = sum(weight for _, weight in own)
        shares.append([(bone, weight / total) for bone, weight in own] or rigid)
    return shares


def _patches(
    thing: bpy.types.Object, mesh: bpy.types.Mesh, start: int, mirrored: bool
) -> list[Patch]:
    paints = [paint_of(slot.material) for slot in thing.material_slots] or [paint_of(None)]
    triangles, loops = (
        numbers_of(mesh.loop_triangles, name, 3, np.int32)[:, :: -1 if mirrored else 1]
        for name in ("vertices", "loops")
    )
    slots = numbers_of(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0].clip(
        0, len(paints) - 1
    )
    layer = next((layer for layer in mesh.uv_layers if layer.active_render), None)
    patches = []
    for slot, paint in enumerate(paints):
        if paint.opacity >= 0.5 and (own := slots == slot).any():  # a cornea must not hide its eye
            patch = Patch(triangles[own] + start, tuple(srgb(np.clip(paint.colour, 0, 1))))
            if paint.image and layer:
                uvs = numbers_of(layer.uv, "vector", 2)[loops[own]]
                patch = patch._replace(picture=_picture(paint.image), uvs=uvs)
            elif paint.attribute is not None and (tints := _tints(mesh, paint.attribute)):
                at = (triangles if tints.domain == "POINT" else loops)[own]
                colours = numbers_of(tints.data, "color", 4)[at, :3] * paint.colour
                patch = patch._replace(colours=srgb(colours.clip(0, 1)))
            patches.append(patch)
    return patches


def _tints(mesh: bpy.types.Mesh, name: str) -> Any:
    layers = mesh.color_attributes
    return layers.get(name or layers.default_color_name)


def _picture(image: bpy.types.Image) -> bytes:
    if image.packed_file and image.file_format in ("PNG", "JPEG"):
        return bytes(image.packed_file.data)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "picture.png"
        copy = bpy.data.images.new("SignLang export", *image.size, alpha=image.depth in (32, 128))
        try:
            pixels = image_pixels(image)
            if image.is_float:
                pixels[..., :3] = srgb(pixels[..., :3].clip(0, 1))
            copy.pixels.foreach_set(pixels.ravel())
            copy.save(filepath=str(path))
        finally:
            bpy.data.images.remove(copy)
        return path.read_bytes()
