"""Record a character as the scene plays it, and hand it to Blender's exporters."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..errors import SignLangError
from ..motion.recording import Recording
from ..motion.vector import Array
from .actions import scene_fps
from .armature import Rig
from .posing import restore_transforms, transforms
from .render import quiet


def meshes_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """All that a render shows of a character: its skin, and what hangs on its bones."""
    carried = set(armature.children_recursive)
    return [
        thing
        for thing in bpy.context.scene.objects
        if thing.type == "MESH"
        and not thing.hide_render
        and (thing in carried or thing.find_armature() == armature)
    ]


def _change(stack: ExitStack, owner: Any, name: str, value: Any) -> None:
    """Set a property until the stack closes."""
    if getattr(owner, name) != value:
        stack.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)


@contextmanager
def _undisturbed(rig: Rig) -> Iterator[ExitStack]:
    """Afterwards the playhead is back, and so is a pose that has not been keyed yet."""
    scene = rig.scene
    with ExitStack() as stack:
        stack.callback(restore_transforms, rig, transforms(rig))
        stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        yield stack


def _matrices(collection: Any, name: str) -> Array:
    flat = np.empty(16 * len(collection), np.float32)
    collection.foreach_get(name, flat)
    return flat.reshape(-1, 4, 4).swapaxes(1, 2)


def record(rig: Rig, frames: range) -> Recording:
    """Play these frames, with constraints, drivers and control points."""
    armature, meshes = rig.object, meshes_of(rig.object)
    names = armature.pose.bones.keys()
    rest = _matrices(armature.data.bones, "matrix_local")[
        list(map(armature.data.bones.find, names))
    ]
    from_rest = np.linalg.inv(np.array(armature.matrix_world) @ rest)
    moves = np.empty((len(frames), len(names), 4, 4), np.float32)
    blocks = {m.name: m.data.shape_keys.key_blocks for m in meshes if m.data.shape_keys}
    weights = {name: np.empty((len(frames), len(own)), np.float32) for name, own in blocks.items()}
    with _undisturbed(rig) as stack:
        _change(stack, armature.data, "pose_position", "POSE")
        for modifier in (modifier for mesh in meshes for modifier in mesh.modifiers):
            _change(stack, modifier, "show_viewport", False)  # bending the skin is most of the work
        for row, frame in enumerate(frames):
            rig.scene.frame_set(frame)
            posed = np.array(armature.matrix_world) @ _matrices(armature.pose.bones, "matrix")
            moves[row] = posed @ from_rest
            for name, own in blocks.items():
                own.foreach_get("value", weights[name][row])
    face = {
        name: {key.name: weights[name][:, i] * (not key.mute) for i, key in enumerate(own) if i}
        for name, own in blocks.items()
    }
    return Recording(armature.name, tuple(names), moves, face, scene_fps(rig.scene))


@contextmanager
def _exporting(rig: Rig, stack: ExitStack) -> Iterator[str]:
    """Yield the name of a collection of the character alone."""
    collection = bpy.data.collections.new("SignLang export")
    stack.callback(bpy.data.collections.remove, collection)
    for thing in (rig.object, *meshes_of(rig.object)):
        collection.objects.link(thing)
    try:
        with quiet():
            yield collection.name
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise SignLangError(f"Blender cannot export '{rig.object.name}': {cause}") from error


def write_character(rig: Rig, path: Path) -> None:
    """Write the character at rest as binary glTF, for `formats.gltf.animated`."""
    with _undisturbed(rig) as stack, _exporting(rig, stack) as collection:
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            collection=collection,
            use_active_scene=True,
            export_format="GLB",
            export_animations=False,
            export_current_frame=True,
            export_rest_position_armature=True,
        )


def write_fbx(rig: Rig, frames: range, path: Path) -> None:
    with _undisturbed(rig) as stack, _exporting(rig, stack) as collection:
        _change(stack, rig.scene, "frame_end", frames[-1])
        _change(stack, rig.scene, "frame_start", frames[0])
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            collection=collection,
            add_leaf_bones=False,
            bake_anim_use_nla_strips=False,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )
