"""Lights and a plain background for a signer, in a scene of its own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import bpy
import numpy as np

from ...motion import quat
from ...motion.body import Body
from ...motion.vector import Array, Z
from ...support.errors import SignLangError
from ..nla.actions import set_scene_fps
from .backdrop import show_colour
from .nodes import nodes_of

BACKGROUND = (0.16, 0.25, 0.37)  # a mid blue, against which light and dark hands both stand out
OURS = "signlang_stage"  # marks the camera and the lights, which a new stage replaces
_SKY = (0.26, 0.26, 0.28)  # the light from all sides
# Where each sun stands as seen from the camera (right, beyond, up), and its strength.
_LIGHTS = {
    "Key": ((0.5, -1.0, 0.6), 2.3),
    "Fill": ((-0.9, -1.0, 0.1), 1.0),
    "Rim": ((-0.4, 1.0, 0.8), 1.5),
}


def _all_data() -> set[bpy.types.ID]:
    groups = (
        getattr(bpy.data, p.identifier)
        for p in bpy.data.bl_rna.properties
        if p.type == "COLLECTION"
    )
    return {block for group in groups for block in group}


@contextmanager
def discarding() -> Iterator[None]:
    """Afterwards, remove all that was added to the file."""
    before = _all_data()
    try:
        yield
    finally:
        added = _all_data() - before
        bpy.data.batch_remove([block for block in added if not isinstance(block, bpy.types.Key)])


@contextmanager
def fresh_file(fps: float) -> Iterator[bpy.types.Scene]:
    """Work in an empty file, in place of the open one."""
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    set_scene_fps(bpy.context.scene, fps)
    yield bpy.context.scene


@contextmanager
def scratch_scene(fps: float) -> Iterator[bpy.types.Scene]:
    """Work in a new scene, and afterwards remove all that was added. The open file is untouched."""
    with discarding():
        scene = bpy.data.scenes.new("SignLang")
        set_scene_fps(scene, fps)
        window = bpy.context.window
        shown = window.scene if window else None
        try:
            if window:  # importers ask the window for their scene
                window.scene = scene
            with working_in(scene, scene.view_layers[0]):
                yield scene
        finally:
            if window:
                window.scene = shown


def working_in(
    scene: bpy.types.Scene, layer: bpy.types.ViewLayer
) -> AbstractContextManager[object]:
    return bpy.context.temp_override(scene=scene, view_layer=layer, collection=scene.collection)


def save_scene(scene: bpy.types.Scene, path: Path, destination: Path) -> None:
    """Write a .blend file, which will be moved to `destination`, of this scene and what it uses."""
    scene.view_layers[0].update()
    scene.render.filepath = f"//{destination.stem}"
    try:
        if len(bpy.data.scenes) > 1:  # the rest of the open file must not get into it
            bpy.data.libraries.write(str(path), {scene}, path_remap="NONE", compress=True)
            return
        for area in bpy.data.screens["Layout"].areas:
            if area.type == "VIEW_3D":
                area.spaces[0].region_3d.view_perspective = "CAMERA"
                area.spaces[0].region_3d.view_camera_zoom = 20
                area.spaces[0].shading.color_type = "TEXTURE"
        bpy.ops.wm.save_as_mainfile(
            filepath=str(path), copy=True, compress=True, relative_remap=False
        )
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().rpartition(": ")[2]
        raise SignLangError(f"{destination}: cannot be written: {cause}.") from error


def looking(direction: Array) -> Array:
    """The rotation of an upright camera or lamp that looks along `direction`."""
    return quat.from_axes(np.cross(direction, Z), -direction)


def set_size(scene: bpy.types.Scene, size: tuple[int, int]) -> None:
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100
    scene.render.pixel_aspect_x = scene.render.pixel_aspect_y = 1


def add_lights(scene: bpy.types.Scene, body: Body, bearing: Array) -> None:
    """For a camera that looks along the Y axis of the rotation `bearing`."""
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0
    for name, (spot, strength) in _LIGHTS.items():
        light = bpy.data.lights.new(name, "SUN")
        light.energy, light.angle = strength, np.radians(35)
        direction = quat.rotate(bearing, np.array(spot))
        place(scene, name, light, body.heart + 1.5 * body.size * direction, -direction)


def add_world(scene: bpy.types.Scene) -> None:
    if scene.world and OURS not in scene.world:
        scene.world.use_fake_user = True
    scene.world = bpy.data.worlds.new("Plain")
    scene.world[OURS] = "World"
    nodes_of(scene.world)["Background"].inputs["Color"].default_value = (*_SKY, 1)
    show_colour(scene, BACKGROUND)


def place(
    scene: bpy.types.Scene, name: str, data: bpy.types.ID, location: Array, direction: Array
) -> bpy.types.Object:
    for earlier in [thing for thing in scene.objects if thing.get(OURS) == name]:
        bpy.data.objects.remove(earlier)
    thing = bpy.data.objects.new(name, data)
    thing[OURS] = name
    thing.location = location
    thing.rotation_euler = quat.to_euler(looking(direction), "ZYX")[::-1]
    scene.collection.objects.link(thing)
    return thing
