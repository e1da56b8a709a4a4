"""Start Blender's graphics with no window, if there is a driver."""

import bpy
import gpu

from . import driver
from .render import quiet


def work() -> bool:
    return driver.is_there()


def start() -> None:
    """Make the gpu module usable. Only to be called if the graphics `work`."""
    try:
        gpu.platform.renderer_get()
    except SystemError:
        with quiet(2), quiet():  # Blender logs each version of OpenGL that it tries in vain
            getattr(gpu, "init", _render_nothing)()


def _render_nothing() -> None:
    """Blender 4.5 has no gpu.init, but leaves the module working once Workbench has rendered."""
    scene, camera = bpy.data.scenes.new("Start"), bpy.data.cameras.new("Start")
    scene.camera = holder = bpy.data.objects.new("Start", camera)
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "OFF"
    scene.render.resolution_x = scene.render.resolution_y = 4
    bpy.ops.render.render(scene=scene.name)
    bpy.data.batch_remove([scene, holder, camera])
