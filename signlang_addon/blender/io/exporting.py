"""Record a character as the scene plays it, and hand it to Blender's exporters."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...motion.recording import Recording
from ...support.errors import SignLangError, blenders_cause
from ..nla import properties
from ..nla.actions import scene_fps
from ..render.render import quiet
from ..rig.armature import Rig
from ..rig.parts import all_meshes, carrying_bone, held_by_constraint, shown
from ..rig.posing import restore_transforms, transforms
from ..rig.stand_ins import played, spare_scene
from ..rig.targets import matrices_of
from . import bendy
from .applied import shaping_modifiers, with_modifiers_applied

Armature = bpy.types.Object  # for modules that must not import Blender


def meshes_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """All that a render shows of a character: its skin, and what hangs on its bones."""
    return shown(all_meshes(armature))


def frames_of(rig: Rig) -> range:
    """From the cues' time 0 or the scene's start, to the end of the last sentence or of the scene."""
    scene, document = rig.scene, properties.Stored(rig.object).document
    if not (frames := document.frames):
        return range(scene.frame_start, scene.frame_end + 1)
    return range(min(document.origin(scene.frame_start), frames.start), frames.stop)


def record(rig: Rig, frames: range) -> Recording:
    """Play these frames, with constraints, drivers and control points."""
    armature, bones = rig.object, rig.object.data.bones
    names, placement = armature.pose.bones.keys(), np.array(armature.matrix_world)
    rest = placement @ matrices_of(bones, "matrix_local")[list(map(bones.find, names))]
    from_rest = np.linalg.inv(rest)
    moves = np.empty((len(frames), len(names), 4, 4), np.float32)
    bends = bendy.bends_of(armature, meshes_of(armature))
    shapes = np.empty((len(frames), len(bends), 4, 4), np.float32)
    faces = {mesh: mesh.data.shape_keys for mesh in meshes_of(armature) if mesh.data.shape_keys}
    weights = {
        key: np.empty((len(frames), len(key.key_blocks)), np.float32) for key in faces.values()
    }
    with ExitStack() as stack:
        scene = stack.enter_context(spare_scene(rig.scene))
        for mesh in faces:
            unbent = bpy.data.objects.new(mesh.name, mesh.data)
            stack.callback(bpy.data.objects.remove, unbent)
            scene.collection.objects.link(unbent)
        for row, now in enumerate(stack.enter_context(closing(played(armature, scene, frames)))):
            moves[row] = (
                np.array(now.matrix_world) @ matrices_of(now.pose.bones, "matrix") @ from_rest
            )
            if bends:
                shapes[row] = bendy.shapes(now, bends)
            graph = scene.view_layers[0].depsgraph
            for key, own in weights.items():
                key.evaluated_get(graph).key_blocks.foreach_get("value", own[row])
    face = {
        mesh.name: {
            block.name: weights[key][:, i] * (not block.mute)
            for i, block in enumerate(key.key_blocks)
            if i
        }
        for mesh, key in faces.items()
    }
    parents = tuple(names.index(b.parent.name) if b.parent else -1 for b in armature.pose.bones)
    recording = Recording(
        armature.name, placement, tuple(names), parents, rest, moves, face, scene_fps(rig.scene)
    )
    return bendy.with_bends(recording, armature, bends, shapes) if bends else recording


def change(stack: ExitStack, owner: Any, name: str, value: Any) -> None:
    """Set a property until the stack closes."""
    if getattr(owner, name) != value:
        stack.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)


def warnings(rig: Rig) -> list[str]:
    """The warnings for a character that is exported without its motion, so that `bent` cannot be used."""
    straight = bool(bendy.bends_of(rig.object, meshes_of(rig.object)))
    return ["bendy bones are exported straight, so the skin bends a little differently."] * straight


def _replace_mesh(rig: Rig, stack: ExitStack, thing: bpy.types.Object) -> None:
    """Give an object a copy of its mesh, with its modifiers applied."""
    modifiers = shaping_modifiers(thing)
    mesh: Any = with_modifiers_applied(rig.object, thing) if modifiers else thing.data.copy()
    stack.callback(bpy.data.meshes.remove, mesh)
    change(stack, thing, "data", mesh)
    for modifier in modifiers:
        change(stack, modifier, "show_viewport", False)
        change(stack, modifier, "show_render", False)


@contextmanager
def undisturbed(rig: Rig) -> Iterator[ExitStack]:
    """Afterwards the playhead and the mode are back, and so is a pose that has no key yet."""
    scene, active = rig.scene, bpy.context.view_layer.objects.active
    with ExitStack() as stack:
        if active and active.mode != "OBJECT":
            stack.callback(bpy.ops.object.mode_set, mode=active.mode)
            bpy.ops.object.mode_set(mode="OBJECT")
        stack.callback(restore_transforms, rig, transforms(rig))
        stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for thing in meshes_of(rig.object):
            # Blender exports a mesh with its modifiers or with its shape keys, so it gets one with both.
            if thing.data.shape_keys and shaping_modifiers(thing):
                _replace_mesh(rig, stack, thing)
        for thing in (rig.object, *meshes_of(rig.object)):
            change(stack, thing, "hide_viewport", False)
        _hang_on_bones(rig.object, stack)
        yield stack


def _hang_on_bones(armature: bpy.types.Object, stack: ExitStack) -> None:
    """No format has constraints, so what one holds on a bone becomes that bone's child."""
    held = [thing for thing in meshes_of(armature) if held_by_constraint(armature, thing)]
    if not held:
        return
    bpy.context.view_layer.update()
    places = [(t, carrying_bone(armature, t) or "", t.matrix_world.copy()) for t in held]
    for thing, name, world in places:
        bone = armature.pose.bones[name]
        tail = armature.matrix_world @ bone.matrix @ Matrix.Translation((0, bone.bone.length, 0))
        # Setting a parent resets how the child hangs on it, so that is put back last.
        stack.callback(setattr, thing, "matrix_parent_inverse", thing.matrix_parent_inverse.copy())
        stack.callback(setattr, thing, "parent_type", thing.parent_type)
        change(stack, thing, "parent", armature)
        change(stack, thing, "parent_bone", name)
        thing.parent_type = "BONE"
        own = world @ thing.matrix_basis.inverted_safe()
        thing.matrix_parent_inverse = tail.inverted_safe() @ own
        for constraint in thing.constraints:
            change(stack, constraint, "mute", True)
    bpy.context.view_layer.update()


@contextmanager
def bent(rig: Rig, recording: Recording) -> Iterator[None]:
    """Within the block, the skin is weighted to the plain bones that stand in for bendy ones."""
    armature = rig.object
    skins = [thing for thing in meshes_of(armature) if thing.find_armature() == armature]
    bends = [bend for bend in bendy.bends_of(armature, skins) if bend.name in recording.bones]
    with undisturbed(rig) if bends else ExitStack() as stack:
        if bends:
            for thing in skins:
                _replace_mesh(rig, stack, thing)
            evaluated = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
            for thing in skins:
                bendy.share_out(thing, evaluated, bends)
            stack.callback(bpy.data.armatures.remove, data := bendy.with_bones(armature, bends))
            change(stack, armature, "data", data)
        yield


def _export(rig: Rig, stack: ExitStack, exporter: Any, path: Path, **options: Any) -> None:
    collection = bpy.data.collections.new("SignLang export")
    stack.callback(bpy.data.collections.remove, collection)
    for thing in (rig.object, *meshes_of(rig.object)):
        collection.objects.link(thing)
    try:
        # An exporter that fails would print its traceback as well as raise it.
        with quiet(), redirect_stderr(StringIO()):
            exporter(filepath=str(path), collection=collection.name, **options)
    except AttributeError as error:
        raise SignLangError(f"Enable Blender's add-on for {path.suffix} files.") from error
    except RuntimeError as error:
        cause = blenders_cause(error)
        if number := re.search(r"\[Errno (\d+)\]", cause):  # such as a full disk
            raise OSError(int(number[1]), os.strerror(int(number[1]))) from error
        raise SignLangError(f"Blender cannot export '{rig.object.name}': {cause}") from error


def write_character(rig: Rig, path: Path) -> None:
    """Write the character alone as .glb or .fbx, for the format's module to animate."""
    with undisturbed(rig) as stack:
        if path.suffix.lower() == ".fbx":
            for name in ("frame_start", "frame_end"):
                change(stack, rig.scene, name, 1)
            _export(
                rig,
                stack,
                bpy.ops.export_scene.fbx,
                path,
                apply_scale_options="FBX_SCALE_ALL",
                add_leaf_bones=False,
                bake_anim_use_nla_strips=False,
                bake_anim_use_all_actions=False,
                bake_anim_simplify_factor=0,
                path_mode="COPY",
                embed_textures=True,
            )
        else:
            _export(
                rig,
                stack,
                bpy.ops.export_scene.gltf,
                path,
                use_active_scene=True,
                export_format="GLB",
                export_apply=True,
                export_all_influences=True,
                export_animations=False,
                export_current_frame=True,
                export_rest_position_armature=True,
            )
