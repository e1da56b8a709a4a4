"""Nothing that is remembered of Blender's data outlives its file, or holds Blender at exit."""

import atexit
import ctypes
import sys

import bpy
from bpy.app.handlers import persistent

from ..support.caches import Scope, forget


@persistent
def _file_goes(*_: object) -> None:
    forget(Scope.BLEND)


def _let_go_of_blender() -> None:
    """Have Python empty our modules as it ends, which it does only to those that are still held.

    The bpy module of 4.5 hangs at exit if anything refers to it. Our modules do, and any of our
    classes in a caller's type hint would keep them, since `typing` caches such hints.
    """
    ours = f"{__name__.partition('.signlang_addon.')[0]}."
    modules = [module for name, module in list(sys.modules.items()) if f"{name}.".startswith(ours)]
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(modules))


if bpy.app.module and bpy.app.version < (5, 0):
    atexit.register(_let_go_of_blender)


def watch() -> None:
    if _file_goes not in bpy.app.handlers.load_pre:
        bpy.app.handlers.load_pre.append(_file_goes)


def stop_watching() -> None:
    if _file_goes in bpy.app.handlers.load_pre:
        bpy.app.handlers.load_pre.remove(_file_goes)
