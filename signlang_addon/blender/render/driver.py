"""Whether Blender would find an OpenGL driver. With none it kills the process, so we ask first.

This module does not load Blender, so that the answer can be sought while that is loading.
"""

import ctypes
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from ...support import children

_TRIAL = """
from signlang.signlang_addon.blender.render import graphics
graphics.start()
os.write(1, b"graphics work")
os._exit(0)
"""
# From EGL's headers: the platform with no window, OpenGL, and the wish for its core of version 4.5.
_SURFACELESS, _OPENGL = 0x31DD, 0x30A2
_VERSION = 0x3098, 4, 0x30FB, 5, 0x30FD, 1, 0x3038


def _on_server() -> bool:
    return sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _has_window() -> bool:
    return bool(children.blender_program()) and not sys.modules["bpy"].app.background


def _egl_has_one() -> bool:
    """On a server Blender asks EGL, and so can we, far sooner than another Blender starts."""
    pointer = ctypes.c_void_p
    try:
        egl = ctypes.CDLL("libEGL.so.1")
        ctypes.CDLL("libGL.so.1")
        egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = pointer
    except (OSError, AttributeError):
        return False
    display = pointer(egl.eglGetPlatformDisplay(_SURFACELESS, None, None))
    if not (display and egl.eglInitialize(display, None, None) and egl.eglBindAPI(_OPENGL)):
        return False
    context = pointer(egl.eglCreateContext(display, None, None, (ctypes.c_int * 7)(*_VERSION)))
    return bool(context and egl.eglDestroyContext(display, context))


def _another_blender_finds_one() -> bool:
    try:
        with children.start(_TRIAL, stdout=subprocess.PIPE) as child:
            try:
                return b"graphics work" in child.communicate(timeout=120)[0]
            finally:
                children.kill(child)
    except (OSError, subprocess.TimeoutExpired):
        return False


@cache
def _trial() -> "Future[bool]":
    pool = ThreadPoolExecutor(1)
    answer = pool.submit(_another_blender_finds_one)
    pool.shutdown(wait=False)
    return answer


def probe() -> None:
    """If another Blender will have to try, let it begin now."""
    if not _has_window() and not _on_server():
        _trial()


@cache
def is_there() -> bool:
    """Call it once Blender has loaded: loading a driver at the same time can hang the process."""
    return _has_window() or (_on_server() and _egl_has_one()) or _trial().result()
