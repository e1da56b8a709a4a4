"""Nothing that is remembered of Blender's data outlives the file that it came from."""

import bpy
from bpy.app.handlers import persistent

from ..support.caches import Scope, forget


@persistent
def _file_goes(*_: object) -> None:
    forget(Scope.BLEND)


def watch() -> None:
    if _file_goes not in bpy.app.handlers.load_pre:
        bpy.app.handlers.load_pre.append(_file_goes)


def stop_watching() -> None:
    if _file_goes in bpy.app.handlers.load_pre:
        bpy.app.handlers.load_pre.remove(_file_goes)
