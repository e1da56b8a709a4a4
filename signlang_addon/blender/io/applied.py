"""Apply a mesh's modifiers and keep its shape keys, which Blender cannot do by itself."""

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...motion.vector import Array
from ..rig.mannequin import mannequin
from ..rig.parts import with_helpers
from ..rig.targets import numbers_of


def shaping_modifiers(thing: bpy.types.Object) -> list[bpy.types.Modifier]:
    """An object's modifiers that are switched on, except its Armature modifiers."""
    return [
        modifier
        for modifier in thing.modifiers
        if modifier.type != "ARMATURE" and (modifier.show_viewport or modifier.show_render)
    ]


def with_modifiers_applied(armature: bpy.types.Object, thing: bpy.types.Object) -> bpy.types.Mesh:
    """A new mesh like that of one of a character's objects at rest, with each of its shape keys."""
    with mannequin(with_helpers([armature, thing]), with_meshes=True) as copy:
        own = copy.copies[thing]
        own.show_only_shape_key = False
        if keys := own.data.shape_keys:
            keys.animation_data_clear()
        for modifier in (each for each in own.modifiers if each.type == "ARMATURE"):
            modifier.show_viewport = False
        basis, *blocks = keys.key_blocks if keys else [None]
        for block in blocks:
            block.slider_min, block.slider_max, block.value, block.mute = 0, 1, 0, False
        mesh = bpy.data.meshes.new_from_object(
            copy.evaluated(thing),
            preserve_all_data_layers=True,
            depsgraph=copy.scene.view_layers[0].depsgraph,
        )
        if not keys:
            return mesh
        points, corners = _geometry(mesh)
        shapes = []
        for block in blocks:
            block.value = 1
            moved, joined = _geometry(copy.evaluated(thing).data)
            block.value = 0
            if moved.shape != points.shape or not np.array_equal(joined, corners):
                # The modifiers made other faces of this shape, so each point follows the nearest.
                offsets = numbers_of(block.points, "co", 3) - numbers_of(
                    block.relative_key.points, "co", 3
                )
                moved = points + offsets[_nearest(points, numbers_of(basis.points, "co", 3))]
            shapes.append(moved)
        own.modifiers.clear()
        own.data = mesh  # Only an object can add shape keys.
        own.shape_key_clear()
        for original, shape in zip(
            thing.data.shape_keys.key_blocks, [points, *shapes], strict=True
        ):
            block = own.shape_key_add(name=original.name, from_mix=False)
            block.points.foreach_set("co", shape.ravel())
            for name in ("slider_min", "slider_max", "value", "mute"):
                setattr(block, name, getattr(original, name))
    return mesh


def _geometry(mesh: bpy.types.Mesh) -> tuple[Array, Array]:
    return numbers_of(mesh.vertices, "co", 3), numbers_of(mesh.loops, "vertex_index", 1, np.int32)


def _nearest(points: Array, among: Array) -> list[int]:
    tree = KDTree(len(among))
    for index, point in enumerate(among.tolist()):
        tree.insert(point, index)
    tree.balance()
    return [tree.find(point)[1] for point in points.tolist()]
