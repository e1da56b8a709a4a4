"""Bring a character into the scene: the bundled signer, or one from a user's file."""

from pathlib import Path

import bpy

from ...motion.bone_map import BoneMap
from ...motion.naming import find_roles
from ...support.errors import SignLangError, blenders_cause
from ...support.resources import DATA
from .armature import Rig, activate, store_bone_map
from .scripts import appending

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
    shown = (thing for thing in added if thing.users_collection)
    armatures = [thing for thing in shown if thing.type == "ARMATURE" and thing.data.bones]
    if not armatures:
        raise SignLangError(f"{path}: the file has no armature.")
    for armature in armatures:
        if animation := armature.animation_data:
            animation.action = None
            for track in list(animation.nla_tracks):
                animation.nla_tracks.remove(track)
    bpy.context.view_layer.update()
    rig = max(
        map(Rig.of, armatures),
        key=lambda rig: (
            len(find_roles(rig.skeleton)) + 100 * bool(rig.switches),
            len(rig.object.children),
        ),
    )
    if bones:
        store_bone_map(rig.object, dict(bones))
        rig = Rig.of(rig.object)
    for bone in rig.object.pose.bones:
        bone.matrix_basis.identity()
    rig.object.data.pose_position = "POSE"
    activate(rig.object)
    return rig


def import_file(path: Path, animated: bool = False) -> list[bpy.types.Object]:
    """Add a file's objects to the scene."""
    if not path.is_file():
        raise SignLangError(f"{path}: there is no such file.")
    before = set(bpy.data.objects)
    try:
        _import(path, animated)
    except (OSError, RuntimeError) as error:
        raise SignLangError(f"{path}: Blender cannot read it: {blenders_cause(error)}") from error
    return [thing for thing in bpy.data.objects if thing not in before]


def _import(path: Path, animated: bool) -> None:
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
        bpy.ops.import_scene.fbx(filepath=str(path), use_anim=animated)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, loglevel=40)
