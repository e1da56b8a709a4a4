"""Let the sentences follow keys that are inserted or changed with Blender's own tools."""

from contextlib import suppress

import bpy
from bpy.app.handlers import persistent

from ..signlang_addon import api
from .base import active_armature

_DELAY = 0.2  # seconds


@persistent
def soon(*_: object) -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_follow):
        bpy.app.timers.register(_follow, first_interval=_DELAY)


@persistent
def _changed(_scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    if not bpy.app.background and graph.id_type_updated("ACTION"):
        armature = active_armature(bpy.context)
        if armature and api.workbench(armature).was_keyed(
            update.id.original for update in graph.updates
        ):
            soon()


def _follow() -> float | None:
    armature, windows = active_armature(bpy.context), bpy.context.window_manager.windows
    if armature is None or armature.animation_data is None:
        return None
    # A key is still being dragged, a strip is being tweaked, or a render is reading the scene.
    running = (operator.bl_idname for window in windows for operator in window.modal_operators)
    dragging = any(
        name.startswith(("TRANSFORM", "GRAPH", "ACTION", "NLA", "POSE", "SIGNLANG"))
        for name in running
    )
    if dragging or armature.animation_data.use_tweak_mode or bpy.app.is_job_running("RENDER"):
        return _DELAY
    with suppress(api.SignLangError):  # Nothing has changed, and Refresh will say why.
        api.workbench(armature).follow()
    for area in (area for window in windows for area in window.screen.areas):
        area.tag_redraw()
    return None


# Undo can go back to a moment before a key was followed, and a file that is opened needs its checks.
_HANDLERS = (
    ("depsgraph_update_post", _changed),
    ("undo_post", soon),
    ("redo_post", soon),
    ("load_post", soon),
)


def register() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS:
        if handler in getattr(bpy.app.handlers, event):
            getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(_follow):
        bpy.app.timers.unregister(_follow)
