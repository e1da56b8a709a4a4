"""Let the sentence follow control points that are keyed or moved with Blender's own tools."""

from contextlib import suppress

import bpy
from bpy.app.handlers import persistent

from ..signlang_addon.support.errors import SignLangError
from .base import active_armature, bench

_DELAY = 0.2  # seconds


@persistent
def _changed(_scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    if (
        not bpy.app.background
        and graph.id_type_updated("ACTION")
        and not bpy.app.timers.is_registered(_follow)
    ):
        armature = active_armature(bpy.context)
        if armature and any(
            update.id.original == armature.signlang.layer for update in graph.updates
        ):
            bpy.app.timers.register(_follow, first_interval=_DELAY)


def _follow() -> float | None:
    if any(window.modal_operators for window in bpy.context.window_manager.windows):
        return _DELAY  # a key is still being dragged
    armature = active_armature(bpy.context)
    if armature and armature.signlang.combining and not armature.signlang.previewed:
        with suppress(SignLangError):  # nothing has changed, and Refresh will say why
            bench(bpy.context).follow_keys()
    return None


def register() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_changed)


def unregister() -> None:
    if _changed in bpy.app.handlers.depsgraph_update_post:
        bpy.app.handlers.depsgraph_update_post.remove(_changed)
    if bpy.app.timers.is_registered(_follow):
        bpy.app.timers.unregister(_follow)
