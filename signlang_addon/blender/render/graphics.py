"""Start Blender's graphics with no window, if there is a driver."""

import subprocess
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import bpy
import gpu

from ...support import children
from .render import quiet

# Blender 4.5 has no gpu.init, but leaves the module working once Workbench has rendered.
_START = """
import bpy, gpu
if hasattr(gpu, "init"):
    gpu.init()
else:
    scene, camera = bpy.data.scenes.new("Start"), bpy.data.cameras.new("Start")
    scene.camera = holder = bpy.data.objects.new("Start", camera)
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "OFF"
    scene.render.resolution_x = scene.render.resolution_y = 4
    bpy.ops.render.render(scene=scene.name)
    bpy.data.batch_remove([scene, holder, camera])
"""
_PROBE = f"""{_START}
import os
print("graphics work", flush=True)
os._exit(0)
"""


def _succeeds() -> bool:
    try:
        with children.start(_PROBE, stdout=subprocess.PIPE) as child:
            try:
                return b"graphics work" in child.communicate(timeout=120)[0]
            finally:
                children.kill(child)
    except (OSError, subprocess.TimeoutExpired):
        return False


@cache
def probe() -> "Future[bool]":
    """Without a driver Blender kills the process, so a child tries first, while we do other work."""
    pool = ThreadPoolExecutor(1)
    answer = pool.submit(_succeeds if bpy.app.background else lambda: True)
    pool.shutdown(wait=False)
    return answer


def work() -> bool:
    return probe().result()


def start() -> None:
    """Make the gpu module usable. Only to be called if the graphics `work`."""
    try:
        gpu.platform.renderer_get()
    except SystemError:
        with quiet(2), quiet():  # Blender logs each version of OpenGL that it tries in vain
            exec(_START, {})
