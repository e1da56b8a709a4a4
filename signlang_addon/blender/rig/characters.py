"""Bring a character into the scene: the bundled signer, or one from a user's file."""

import re
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from ...formats import vrm
from ...motion.bone_map import BoneMap
from ...motion.naming import find_roles
from ...motion.vector import length
from ...support.errors import SignLangError, blenders_cause
from ...support.resources import DATA
from ..render.render import quiet
from .armature import Rig, activate, is_evenly_scaled, store_bone_map
from .drivers import controls_behind, drivers_of
from .parts import all_meshes, holders_in, shown
from .rest_pose import unevenness
from .scripts import appending, make_local
from .shape_keys import ShapeKeys, store_binds
from .targets import Target, parts_of, resting, shape_key

SIGNER = DATA / "signer.blend"


def add_signer() -> Rig:
    return load_character(SIGNER)


def load_character(path: Path, bones: BoneMap = ()) -> Rig:
    """Add a file's character, without its animation, and make its armature active."""
    render = bpy.context.scene.render
    rate = render.fps, render.fps_base  # which the FBX importer sets to the file's
    added = import_file(path)
    render.fps, render.fps_base = rate
    # What a library override refers to comes along too, but is in no collection.
    linked = (thing for thing in added if thing.users_collection)
    armatures = [thing for thing in linked if thing.type == "ARMATURE" and thing.data.bones]
    if not armatures:
        raise SignLangError(f"{path}: the file has no armature.")
    bpy.context.view_layer.update()
    armature = max(armatures, key=lambda each: _likeness(each, bones))
    for thing in (armature, *all_meshes(armature)):
        _make_ours(thing)
    _bind_expressions(added, path)
    for each in holders_in([*armatures, *all_meshes(armature)]):
        _stop_animation(each)
    if bones:
        store_bone_map(armature, dict(bones))
    activate(armature)
    bpy.context.view_layer.update()
    return _made_obedient(armature)


def _likeness(armature: bpy.types.Object, bones: BoneMap) -> tuple[int, ...]:
    """Greater for the character than for a prop, a spare skeleton or Rigify's metarig."""
    rig = Rig.as_edited(armature)
    roles, mapped = find_roles(rig.skeleton), sum(bone in rig.skeleton.names for _, bone in bones)
    bends = any(thing.find_armature() == armature for thing in shown(all_meshes(armature)))
    return mapped, bool(roles), bends, bool(rig.switches), len(roles), len(armature.children)


def _make_ours(thing: bpy.types.Object) -> None:
    """Make our copy of a library override editable, down to its bones and its shape keys."""
    make_local(block for block in (thing, thing.data) if not block.library)
    if thing.data.library and not thing.library:
        thing.data = thing.data.copy()  # The open file may link the same data, and must keep it.


def _bind_expressions(things: list[bpy.types.Object], path: Path) -> None:
    """Give each mesh of a VRM the expressions that the file binds to it."""
    waiting = [thing for thing in things if thing.type == "MESH" and thing.data.shape_keys]
    for mesh in vrm.bound_meshes(path):
        # Blender shortens a long name, and numbers one that is taken.
        alike = [
            thing
            for thing in waiting
            if len(thing.data.shape_keys.key_blocks) == mesh.morphs + 1
            and mesh.name.startswith(re.sub(r"\.\d{3,}$", "", thing.data.name))
        ]
        alike.sort(key=lambda t: (t.name not in mesh.nodes, t.data.name != mesh.name, t.data.name))
        for thing in alike[:1]:
            names = thing.data.shape_keys.key_blocks.keys()[1:]
            binds = {
                expression: {names[morph]: weight for morph, weight in weights.items()}
                for expression, weights in mesh.binds.items()
            }
            store_binds(thing, binds)
            waiting.remove(thing)


def _stop_animation(holder: Any) -> None:
    """Leave bones' scales and shape keys at their resting values. A mesh keeps its own movement."""
    animation = holder.animation_data
    if not animation or holder.library:
        return
    if isinstance(holder, bpy.types.Key):
        targets = [shape_key(holder, name) for name in holder.key_blocks.keys()[1:]]
    elif getattr(holder, "pose", None):
        targets = [part for bone in holder.pose.bones for part in parts_of(bone, "scale")]
    else:
        return
    values = resting({target: target.read() for target in targets})
    animation.use_tweak_mode = False
    animation.action = None
    for track in list(animation.nla_tracks):
        animation.nla_tracks.remove(track)
    for target, value in values.items():
        target.write(value)


def _made_obedient(armature: bpy.types.Object) -> Rig:
    """Put our own copy of a character at rest, and undo whatever would keep keys from posing it."""
    armature.data.pose_position = "POSE"
    upright = armature.matrix_world.determinant() > 0
    if upright and not is_evenly_scaled(armature) and not armature.data.library:
        with suppress(RuntimeError):  # The rig's refusal says what to do.
            bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)
    rig = Rig.as_edited(armature)
    sliders = {
        control.bone_channel[0]
        for key in ShapeKeys(armature).keys
        for curve in drivers_of(key)
        for control in controls_behind(Target(key, curve.data_path, curve.array_index))
        if control.holder == armature
    }
    for bone in armature.pose.bones:
        if bone.name not in sliders or bone.name in rig.signing_bones:
            bone.matrix_basis = Matrix.LocRotScale(None, None, bone.scale)
    for target, value in rig.held.items():
        target.write(value)
    overruled = rig.overruled()
    for curve in drivers_of(armature):
        curve.mute |= Target(armature, curve.data_path, 0).bone_channel in overruled
    bpy.context.view_layer.update()
    rig = Rig.of(armature)
    if rig.rest is None or armature.data.library:
        return rig
    # A bone that would stretch as it turns keeps, as its own, the scale that it had at rest.
    shares = [unevenness(bone, rig.rest.matrices) for bone in armature.data.bones]
    for bone, matrix, share in zip(armature.data.bones, rig.rest.matrices, shares, strict=True):
        if share > 1e-3 and bone.name in rig.signing_bones:
            bone.inherit_scale = "NONE"
            armature.pose.bones[bone.name].scale = length(matrix[:3, :3].T)
    return Rig.of(armature)


def import_file(path: Path) -> list[bpy.types.Object]:
    """Add a file's objects to the scene."""
    if not path.is_file():
        raise SignLangError(f"{path}: there is no such file.")
    before = set(bpy.data.objects)
    compression = vrm.compression(path)
    try:
        # Where its decoder is missing, the importer prints a traceback before it fails.
        with quiet(2) if compression else nullcontext():
            _import(path)
    except (OSError, RuntimeError) as error:
        if compression:
            raise vrm.compressed(path, compression) from error
        raise SignLangError(f"{path}: Blender cannot read it: {blenders_cause(error)}") from error
    return [thing for thing in bpy.data.objects if thing not in before]


def _import(path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".blend":
        with appending(path) as (available, wanted):
            wanted.objects = available.objects
        shapes = {
            bone.custom_shape for thing in wanted.objects if thing.pose for bone in thing.pose.bones
        }
        for thing in wanted.objects:
            if (
                thing.type not in ("CAMERA", "LIGHT")
                and thing not in shapes
                and not thing.name.startswith("WGT-")
            ):
                bpy.context.collection.objects.link(thing)
    elif suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), use_anim=False)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, loglevel=40)
