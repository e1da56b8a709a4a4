"""Ways in which people's characters differ from the bundled signer, and what Blender makes of them."""

import json

import bpy
import numpy as np

from signlang.signlang_addon.blender.rig.armature import editing
from support.playing import distance, play_armature

HEAD = ("head", "eye.L", "eye.R")
TRUNK = ("spine", "chest", "upper_chest")


def meshes():
    return [thing for thing in bpy.context.scene.objects if thing.type == "MESH"]


def points_of(items):
    points = np.empty((len(items), 3), np.float32)
    items.foreach_get("co", points.ravel())
    return points


def add_morph(armature, name, bones, factors):
    """Give the meshes a shape key that scales what these bones move, about the first. It is at 0."""
    pivot, blocks = np.array(armature.data.bones[bones[0]].head_local), []
    for mesh in meshes():
        groups = {group.index for group in mesh.vertex_groups if group.name in bones}
        shares = [
            [sum(g.weight for g in v.groups if g.group in groups)] for v in mesh.data.vertices
        ]
        if not mesh.data.shape_keys:
            mesh.shape_key_add(name="Basis")
        block = mesh.shape_key_add(name=name, from_mix=False)
        points = points_of(block.data)
        points += np.minimum(shares, 1) * (points - pivot) * np.subtract(factors, 1)
        block.data.foreach_set("co", points.ravel())
        block.value = 0
        blocks.append(block)
    return blocks


def set_all(blocks, value):
    for block in blocks:
        block.value = value


def drive(owner, name, source, path="", expression="x", index=-1, **transform):
    """Drive a property by another's path or, given `bone_target`, by a bone's own transform."""
    driver = owner.driver_add(name, index).driver
    driver.expression = expression
    variable = driver.variables.new()
    variable.name, variable.type = "x", "TRANSFORMS" if transform else "SINGLE_PROP"
    target = variable.targets[0]
    if not transform:
        target.id_type, target.data_path = source.id_type, path
    target.id, target.transform_space = source, "LOCAL_SPACE"
    for field, value in transform.items():
        setattr(target, field, value)
    source.update_tag()  # Blender does not notice a new custom property by itself.


def add_bone(armature, name):
    with editing(armature) as bones:
        bone = bones.new(name)
        bone.head, bone.tail, bone.use_deform = (0.3, 0, 1.5), (0.3, 0, 1.55), False
        bone.parent = bones["head"]
    return armature.pose.bones[name]


def remove_bones(armature, *prefixes):
    with editing(armature) as bones:
        for bone in [bone for bone in bones if bone.name.startswith(prefixes)]:
            bones.remove(bone)


def worst_miss(armature, timeline):
    """The farthest that Blender puts any joint of the body, or a fingertip, from where it was meant."""
    body, frames = timeline.body, range(0, timeline.frames, 4)
    played, clip = play_armature(armature, [1 + f for f in frames]), timeline.clip()[list(frames)]
    names = body.bone_names()
    names |= {f"{role}:end": f"{bone}:end" for role, bone in names.items() if "Distal" in role}
    meant = body.positions(clip, list(names))
    return max(
        distance(played.at[bone], meant[:, i]).max() for i, bone in enumerate(names.values())
    )


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def export_gltf(path, change):
    """Write the scene as one .glb or .vrm file, whose JSON `change` may alter."""
    plain = path.with_suffix(".glb")
    bpy.ops.export_scene.gltf(
        filepath=str(plain), export_materials="NONE", export_morph_normal=False
    )
    data = plain.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    document = json.loads(data[20:end])
    change(document)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = len(text).to_bytes(4, "little") + b"JSON" + text + data[end:]
    path.write_bytes(data[:8] + (12 + len(chunks)).to_bytes(4, "little") + chunks)
    return path
