"""A user's own camera, lights, world and render settings: in a rig's file, or in the open one."""

import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..nla.properties import Stored
from ..rig import scripts
from ..rig.parts import all_meshes, rendered_in
from .nodes import surface_nodes
from .render import quiet
from .stage import OURS, discarding, working_in

# What Blender's start-up file has. Left as they are, they are nobody's choice.
_START_UP = {"CAMERA": (7.3589, -6.9258, 4.9583), "LIGHT": (4.0762, 1.0055, 5.9039)}
_START_UP_GREY = 0.0509
_BODY_WIDTH = 0.5  # metres
_RENDER_SETTINGS = ("engine", "film_transparent", "filter_size", "use_motion_blur")


def _fittings(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [thing for thing in scene.objects if thing.type in _START_UP]


def _is_leftover(thing: bpy.types.Object) -> bool:
    return np.allclose(thing.location[:], _START_UP[thing.type], atol=1e-3)


def _is_start_up_cube(thing: bpy.types.Object) -> bool:
    in_place = np.allclose(np.array(thing.matrix_basis), np.eye(4)) and not thing.parent
    if thing.type != "MESH" or not in_place or thing.modifiers or len(thing.data.vertices) != 8:
        return False
    return np.allclose(np.abs([vertex.co[:] for vertex in thing.data.vertices]), 1)


def _is_plain(world: bpy.types.World) -> bool:
    return all(node.type == "BACKGROUND" for node in surface_nodes(world))


def clear_leftovers(scene: bpy.types.Scene) -> None:
    """Take out the start-up file's things, unless the user has set up a camera or a lamp."""
    theirs = [thing for thing in _fittings(scene) if OURS not in thing]
    if all(map(_is_leftover, theirs)):
        bpy.data.batch_remove([*theirs, *filter(_is_start_up_cube, scene.objects)])
        if scene.world and _is_plain(scene.world):
            colours = [node.inputs["Color"].default_value for node in surface_nodes(scene.world)]
            if np.allclose([*colours, scene.world.color][0][:3], _START_UP_GREY, atol=2e-3):
                scene.world = None


def hide_predecessors(armature: bpy.types.Object) -> None:
    """Hide characters whose sentences have been moved away, if they stand where the signer does."""
    place = armature.matrix_world.translation
    for other in bpy.context.scene.objects:
        if other.type != "ARMATURE" or other == armature or not (stored := Stored(other)).readable:
            continue
        emptied = stored.document.last_uid and not stored.document.lines
        if emptied and (other.matrix_world.translation - place).xy.length < _BODY_WIDTH:
            for mesh in all_meshes(other):
                mesh.hide_render = True


def find_camera(scene: bpy.types.Scene) -> bpy.types.Object | None:
    """The scene's camera. If it has not chosen one, the first that somebody placed becomes it."""
    placed = (t for t in _fittings(scene) if t.type == "CAMERA" and not _is_leftover(t))
    if not scene.camera or scene.camera.type != "CAMERA" or _is_leftover(scene.camera):
        scene.camera = next(placed, None)
    return scene.camera


def is_lit(scene: bpy.types.Scene) -> bool:
    """By a lamp, or by a world that is a picture or a sky."""
    kinds = {node.type for node in surface_nodes(scene.world)} if scene.world else set()
    return bool(kinds & {"TEX_ENVIRONMENT", "TEX_SKY"}) or any(
        thing.type == "LIGHT" and not thing.hide_render for thing in scene.objects
    )


@contextmanager
def adopting(path: Path) -> Iterator[None]:
    """Load a file's character within the block.

    The scene then gets that file's camera, lights, world and render settings.
    """
    scene, before = bpy.context.scene, set(bpy.data.objects)
    yield
    if path.suffix.lower() != ".blend":  # other formats do not agree on how bright a lamp is
        bpy.data.batch_remove(_fittings(scene))
        return
    added = {_identity(thing): thing for thing in bpy.data.objects if thing not in before}
    if not any(thing.type in _START_UP for thing in added.values()) and not _has_world(path):
        return
    with discarding():
        with scripts.appending(path) as (available, wanted):
            wanted.scenes, worlds = available.scenes, list(available.worlds)
            wanted.worlds = available.worlds
        if not wanted.scenes:
            return
        theirs = max(wanted.scenes, key=lambda each: len(each.objects))
        rendered = set(map(_identity, rendered_in(theirs.view_layers[0].layer_collection)))
        for identity, thing in added.items():
            thing.hide_render |= identity not in rendered
            if thing.type in _START_UP and not thing.users_collection:
                scene.collection.objects.link(thing)
        scene.camera = added.get(_identity(theirs.camera)) if theirs.camera else None
        for name in _RENDER_SETTINGS:
            with suppress(TypeError):  # an engine that is not installed
                setattr(scene.render, name, getattr(theirs.render, name))
        for group in ("view_settings", "cycles", "eevee"):
            _copy_settings(getattr(theirs, group), getattr(scene, group))
        world = dict(zip(wanted.worlds, worlds, strict=True)).get(theirs.world)
    if world:
        with scripts.appending(path) as (_, wanted):
            wanted.worlds = [world]
        scene.world = wanted.worlds[0]


def _has_world(path: Path) -> bool:
    with bpy.data.libraries.load(str(path)) as (available, _):
        return bool(available.worlds)


def _identity(thing: bpy.types.Object) -> Hashable:
    """The same for two loadings of one object, though Blender may have numbered one's name."""
    return re.sub(r"\.\d{3,}$", "", thing.name), thing.type, thing.location[:]


def _copy_settings(source: Any, target: Any) -> None:
    for field in sorted(source.bl_rna.properties, key=lambda f: f.identifier != "view_transform"):
        name = field.identifier
        # The shading system would run the file's own shader programs.
        settable = not field.is_readonly and field.type != "POINTER" and name != "shading_system"
        if settable and getattr(source, name) != getattr(target, name):
            with suppress(TypeError):  # a choice that this Blender does not offer
                setattr(target, name, getattr(source, name))


def save_copy(armature: bpy.types.Object, path: Path) -> tuple[str, str, str, str, bool]:
    """Save the open file as it is now, and return what `opened_copy` needs."""
    with quiet():
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    context = bpy.context
    # Scripts that were not allowed to run here must not run in the copy either.
    trusted = scripts.are_running()
    return str(path), context.scene.name, context.view_layer.name, armature.name, trusted


@contextmanager
def opened_copy(
    path: str, scene_name: str, layer: str, armature: str, trusted: bool
) -> Iterator[bpy.types.Object]:
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=trusted)
    scene = bpy.data.scenes[scene_name]
    with working_in(scene, scene.view_layers[layer]):
        yield scene.objects[armature]
