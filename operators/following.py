"""Let the sentences follow the keys, places, markers and strips that Blender's own tools change.

Blender's undo restores only the data that differs between two steps, so whatever is written after
the last step would be left behind. Following therefore makes a step of its own, and undo and redo
pass over the step before it, in which the keys had not been followed yet.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress

import bpy
from bpy.app.handlers import persistent

from ..signlang_addon import api
from .base import active_armature, redraw

Handlers = Iterable[tuple[str, Callable[..., None]]]  # by the name of Blender's event
_DELAY = 0.2  # seconds
_followed: set[tuple[int, int]] = set()  # the armatures and revisions that were followed from
_passing: list[str] = []  # "undo" or "redo", while it has to go one step further
_active = [0]  # the session id of the armature that was last looked at


@persistent
def soon(*_: object) -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_follow):
        bpy.app.timers.register(_follow, first_interval=_DELAY)


@persistent
def _changed(_scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    if bpy.app.background or not (armature := active_armature(bpy.context)):
        return
    changed = (update.id.original for update in graph.updates)
    edited = any(map(graph.id_type_updated, ("ACTION", "OBJECT"))) and api.workbench(
        armature
    ).was_edited(changed)
    # A signer that has just become active needs its checks and overlays.
    if edited or armature.session_uid != _active[0]:
        soon()


def _state(armature: bpy.types.Object) -> tuple[int, int]:
    return armature.session_uid, api.workbench(armature).stored.document.revision


def _stepped(direction: str) -> None:
    _passing.clear()
    armature = active_armature(bpy.context)
    if armature and not api.workbench(armature).is_tweaked():
        with suppress(api.SignLangError):
            if _state(armature) in _followed and api.workbench(armature).lags():
                _passing.append(direction)
                bpy.app.timers.register(_pass_on)
    soon()


def _pass_on() -> None:
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        if _passing and (step := getattr(bpy.ops.ed, _passing.pop())).poll():
            step()


@persistent
def _undone(*_: object) -> None:
    _stepped("undo")


@persistent
def _redone(*_: object) -> None:
    _stepped("redo")


def is_playing() -> bool:
    """Whether the animation is being played or scrubbed."""
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def is_busy() -> bool:
    """Whether something is still being dragged, or a render is reading the scene."""
    windows = bpy.context.window_manager.windows
    running = (operator.bl_idname for window in windows for operator in window.modal_operators)
    return bpy.app.is_job_running("RENDER") or any(
        name.startswith(("TRANSFORM", "GRAPH", "ACTION", "NLA", "POSE", "MARKER", "SIGNLANG"))
        for name in running
    )


def _follow() -> float | None:
    armature, windows = active_armature(bpy.context), bpy.context.window_manager.windows
    _active[0] = armature.session_uid if armature else 0
    if armature is None or armature.animation_data is None:
        return None
    if is_busy() or api.workbench(armature).is_tweaked():
        return _DELAY
    workbench = api.workbench(armature)
    with suppress(api.SignLangError):  # Nothing has changed, and Refresh will say why.
        state = _state(armature)
        if workbench.follow():
            _followed.add(state)
            with bpy.context.temp_override(window=windows[0]):
                bpy.ops.ed.undo_push(message="Follow Keys")
    redraw()
    if workbench.previewed[0] and not bpy.app.timers.is_registered(_watch_markers):
        bpy.app.timers.register(_watch_markers)
    return None


def _watch_markers() -> float | None:
    """Look for dragged markers during a preview, since Blender does not report them."""
    armature = active_armature(bpy.context)
    if armature is None or not api.workbench(armature).previewed[0]:
        return None
    if api.workbench(armature).lags():
        soon()
    return _DELAY


_HANDLERS = (
    ("depsgraph_update_post", _changed),
    ("undo_post", _undone),
    ("redo_post", _redone),
    ("load_post", soon),  # for the checks and the overlays
)


def listen(handlers: Handlers) -> None:
    for event, handler in handlers:
        getattr(bpy.app.handlers, event).append(handler)


def stop_listening(handlers: Handlers, timers: Iterable[Callable[[], float | None]]) -> None:
    for event, handler in handlers:
        if handler in getattr(bpy.app.handlers, event):
            getattr(bpy.app.handlers, event).remove(handler)
    for timer in filter(bpy.app.timers.is_registered, timers):
        bpy.app.timers.unregister(timer)


def register() -> None:
    listen(_HANDLERS)


def unregister() -> None:
    stop_listening(_HANDLERS, (_follow, _pass_on, _watch_markers))
