"""Let the chosen sentence and row follow the playhead, and check sentences while nothing else goes on.

Both wait for a timer, since a handler would also run for each frame that a verb or a render visits.
"""

from contextlib import suppress

import bpy
from bpy.app.handlers import persistent

from ..signlang_addon import api
from ..signlang_addon.api.corrections import Workbench
from ..signlang_addon.api.review import Review
from . import following
from .base import active_armature, redraw

_PAUSE = 0.25  # seconds between two rounds of checking
_followed: list[float] = []  # the frame that was last followed


def go_to(frame: int) -> None:
    """Move the playhead, and leave the choice as it is."""
    bpy.context.scene.frame_set(frame)
    _followed[:] = [frame]


@persistent
def _moved(*_: object) -> None:
    idle = not (bpy.app.background or bpy.app.is_job_running("RENDER"))
    if idle and not bpy.app.timers.is_registered(follow):
        bpy.app.timers.register(follow)


@persistent
def _restored(*_: object) -> None:
    """Keep the sentence and row that a loaded file or an undo step has chosen."""
    _followed[:] = [bpy.context.scene.frame_current_final]


def _on_a_field() -> bool:
    """Whether one of our fields is in use. What is typed must reach the sentence it was begun for."""
    for window in bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
            sidebar = next(region for region in area.regions if region.type == "UI")
            with bpy.context.temp_override(window=window, area=area, region=sidebar):
                if (field := bpy.context.property) and field[1].startswith("signlang_editor."):
                    return True
    return False


def follow() -> float | None:
    armature, frame = active_armature(bpy.context), bpy.context.scene.frame_current_final
    if armature is None or armature.library or [frame] == _followed:
        return None
    workbench = api.workbench(armature)
    if not workbench.stored.readable or workbench.previewed[0]:
        return None
    found, stored = workbench.item_at(frame), workbench.stored
    if (unsigned := Review(workbench).unsigned_at(frame)) is not None:
        found = unsigned, 0
    if found and found != (stored.active, stored.row):
        if following.is_busy() or (following.is_playing() and _on_a_field()):
            return _PAUSE
        if found[0] != stored.active:
            take_up(workbench, found[0])
        stored.row = found[1]
        redraw("VIEW_3D")
    _followed[:] = [frame]
    return None


def take_up(workbench: Workbench, index: int) -> None:
    """Make another sentence the active one."""
    before = workbench.line
    workbench.stored.active, workbench.stored.refusal = index, ""
    show_soon()
    # What is typed next is then in the sentence's own language. Within one language, a lexicon
    # that the animator has just chosen stays chosen.
    if workbench.items and (workbench.line.source != before.source or not before.items):
        with suppress(api.SignLangError):
            bpy.context.scene.signlang.point_at(workbench.lexicon)


def show_soon() -> None:
    """Work out the timeline for the overlays, but not while that would hold up playback."""
    if not bpy.app.background and not bpy.app.timers.is_registered(_show):
        bpy.app.timers.register(_show)


def _show() -> float | None:
    return _PAUSE if following.is_playing() else following.soon()


def check_soon(review: Review) -> None:
    """Start the checks by a timer, since a panel may do no such work while it draws."""
    if not bpy.app.timers.is_registered(_check) and review.unchecked():
        bpy.app.timers.register(_check, first_interval=_PAUSE)


def _check() -> float | None:
    armature = active_armature(bpy.context)
    if armature is None or not (workbench := api.workbench(armature)).stored.readable:
        return None
    if following.is_busy() or following.is_playing() or workbench.is_tweaked():
        return _PAUSE
    if workbench.previewed[0] or not Review(workbench).check_more():
        return None
    redraw("VIEW_3D")
    return _PAUSE


_HANDLERS = (
    ("frame_change_post", _moved),
    ("load_post", _restored),
    ("undo_post", _restored),
    ("redo_post", _restored),
)


def register() -> None:
    following.listen(_HANDLERS)


def unregister() -> None:
    following.stop_listening(_HANDLERS, (follow, _show, _check))
