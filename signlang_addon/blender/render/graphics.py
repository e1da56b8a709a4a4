"""Start Blender's graphics with no window, if there is a driver."""

import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import bpy
import gpu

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


def blender_command(program: str, *options: str) -> list[str]:
    """Run Python in another Blender like this one: the program, or else the module."""
    if bpy.app.binary_path:
        return [bpy.app.binary_path, "--background", *options, "--python-expr", program]
    return [sys.executable, "-P", "-c", program]


def _succeeds(command: list[str]) -> bool:
    try:
        child = subprocess.run(
            command, capture_output=True, timeout=120, stdin=subprocess.DEVNULL, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"graphics work" in child.stdout


@cache
def probe() -> "Future[bool]":
    """Without a driver Blender kills the process, so a child tries first, while we do other work."""
    pool = ThreadPoolExecutor(1)
    command = blender_command(_PROBE, "--factory-startup")
    answer = pool.submit(_succeeds, command) if bpy.app.background else pool.submit(lambda: True)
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
