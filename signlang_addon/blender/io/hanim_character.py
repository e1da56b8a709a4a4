"""Add an H-Anim character to the scene, as an armature and a skinned mesh."""

import bpy
import numpy as np

from ...motion.character import Character, SkinnedMesh
from ..render.pictures import linear
from ..rig.armature import Rig, create_armature, store_bone_map
from ..rig.figure import add_figure

_COLOURS = "Colour"


def add_character(character: Character, name: str) -> Rig:
    """Add an H-Anim character to the scene. One that has no mesh gets a jointed figure."""
    armature = create_armature(character.skeleton, name).object
    store_bone_map(armature, dict(character.bones))
    if character.skin.patches:
        _add_skin(armature, character.skin, name)
    else:
        bare = Rig.of(armature)
        add_figure(bare, bare.body)
    return Rig.of(armature)


def _add_skin(armature: bpy.types.Object, skin: SkinnedMesh, name: str) -> None:
    mesh = bpy.data.meshes.new(f"{name} skin")
    triangles = np.concatenate([patch.triangles for patch in skin.patches])
    mesh.from_pydata(skin.points.tolist(), [], triangles.tolist(), shade_flat=False)
    # A patch whose corners have colours has none as a whole.
    worn = [
        (patch.colour if patch.colours is None else (), patch.picture) for patch in skin.patches
    ]
    looks = list(dict.fromkeys(worn))
    images = {picture: _image(name, picture) for picture in {p for _, p in looks} if picture}
    for colour, picture in looks:
        mesh.materials.append(_material(name, colour, images.get(picture)))
    slots = {look: slot for slot, look in enumerate(looks)}
    mesh.polygons.foreach_set(
        "material_index",
        np.concatenate(
            [
                np.full(len(s.triangles), slots[look])
                for s, look in zip(skin.patches, worn, strict=True)
            ]
        ),
    )
    if images:
        uvs = [np.zeros((len(s.triangles), 3, 2)) if s.uvs is None else s.uvs for s in skin.patches]
        mesh.uv_layers.new().uv.foreach_set("vector", np.concatenate(uvs).ravel())
    if any(patch.colours is not None for patch in skin.patches):
        colours = [
            np.ones((len(s.triangles), 3, 3)) if s.colours is None else s.colours
            for s in skin.patches
        ]
        opaque = np.insert(linear(np.concatenate(colours)), 3, 1, axis=-1)
        layer = mesh.color_attributes.new(_COLOURS, "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", opaque.ravel())
        mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0
    mesh.validate()
    thing = bpy.data.objects.new(mesh.name, mesh)
    for bone, (indices, weights) in skin.weights.items():
        group = thing.vertex_groups.new(name=bone)
        for index, weight in zip(indices.tolist(), weights.tolist(), strict=True):
            group.add([index], weight, "ADD")
    if skin.morphs:
        thing.shape_key_add(name="Basis")
    for key in dict.fromkeys(morph.name for morph in skin.morphs):
        points = skin.points.astype(np.float32)
        for morph in (morph for morph in skin.morphs if morph.name == key):
            points[morph.indices] += morph.offsets
        block = thing.shape_key_add(name=key, from_mix=False)
        block.value = 0
        block.data.foreach_set("co", points.ravel())
    thing.parent = thing.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.collection.objects.link(thing)


def _image(name: str, picture: bytes) -> bpy.types.Image:
    image = bpy.data.images.new(name, 1, 1)
    image.pack(data=picture, data_len=len(picture))
    image.source = "FILE"
    return image


def _material(
    name: str, colour: tuple[float, ...], image: bpy.types.Image | None
) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if not material.node_tree:  # Blender 5 gives it one
        material.use_nodes = True
    tree, material.diffuse_color = material.node_tree, (*linear(np.array(colour or (1, 1, 1))), 1)
    base = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
    base.default_value = material.diffuse_color
    if image:
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = image
        tree.links.new(texture.outputs["Color"], base)
    elif not colour:
        corners = tree.nodes.new("ShaderNodeVertexColor")
        corners.layer_name = _COLOURS
        tree.links.new(corners.outputs["Color"], base)
    return material
