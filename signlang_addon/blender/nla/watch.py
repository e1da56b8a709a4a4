"""Know which Actions nobody has touched, since reading all keys of a long passage is slow.

This only saves time. Before an Action is overwritten or removed, its keys are always read.
"""

import bpy
from bpy.app.handlers import persistent

from .layer import stop_combining

untouched: set[int] = set()  # session ids


@persistent
def _changed(_scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    active = graph.view_layer.objects.active
    if active and active.type == "ARMATURE":
        stop_combining(active.original)
    if untouched and graph.id_type_updated("ACTION"):
        untouched.difference_update(update.id.original.session_uid for update in graph.updates)


@persistent
def _replaced(*_: object) -> None:
    untouched.clear()


_HANDLERS = (
    ("depsgraph_update_post", _changed),
    ("load_post", _replaced),
    ("undo_post", _replaced),
    ("redo_post", _replaced),
)


def watching() -> bool:
    return _changed in bpy.app.handlers.depsgraph_update_post


def register() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    untouched.clear()
    for event, handler in _HANDLERS:
        if handler in getattr(bpy.app.handlers, event):
            getattr(bpy.app.handlers, event).remove(handler)
