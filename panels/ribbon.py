"""The glosses along the foot of the editors that show time, where strips are too small to read."""

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ..operators.base import active_armature, bench
from ..signlang_addon.api.review import Review, Stretch

_EDITORS = (bpy.types.SpaceDopeSheetEditor, bpy.types.SpaceNLA, bpy.types.SpaceGraphEditor)
_PLAIN, _EDITED, _TROUBLED = (0.2, 0.36, 0.52, 0.9), (0.5, 0.42, 0.12, 0.9), (0.62, 0.2, 0.17, 0.9)
_HEIGHT, _FOOT, _MARKERS, _RULER = 16, 14, 30, 23  # pixels
_LEAST = 2.2  # pixels a frame at which single signs are named, and not whole sentences
_handles: list[object] = []


def _draw() -> None:
    context = bpy.context
    if not (active_armature(context) and context.window_manager.signlang.overlays):
        return
    workbench, region = bench(context), context.region
    if not workbench.stored.readable or workbench.previewed[0]:
        return
    scale = context.preferences.system.ui_scale
    first, last = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    each = region.width / max(last - first, 1e-3)
    foot = _FOOT + _MARKERS * bool(
        context.scene.timeline_markers and context.space_data.show_markers
    )
    bottom = max(min(foot * scale, region.height - (_RULER + _HEIGHT) * scale), 0)
    blf.size(0, 11 * scale)
    blf.color(0, 1, 1, 1, 1)
    stretches = list(Review(workbench).stretches(first, last, each >= _LEAST * scale))
    starts = [*(stretch.start for stretch in stretches), last]
    for stretch, following in zip(stretches, starts[1:], strict=True):
        left, right, until = (
            max(frame - first, 0) * each for frame in (stretch.start, stretch.end, following)
        )
        _box(stretch, left, max(right - 1, left + 1), bottom, scale)
        _name(stretch.text, left + 2 * scale, until - left - 6 * scale, bottom + 4 * scale)


def _box(stretch: Stretch, left: float, right: float, bottom: float, scale: float) -> None:
    shader, top = gpu.shader.from_builtin("UNIFORM_COLOR"), bottom + _HEIGHT * scale
    gpu.state.blend_set("ALPHA")
    shader.uniform_float(
        "color", _TROUBLED if stretch.troubled else _EDITED if stretch.edited else _PLAIN
    )
    corners = [(x, y) for x in (left, right) for y in (bottom, top)]
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")


def _name(whole: str, left: float, room: float, bottom: float) -> None:
    """As much of a text as there is room for, but never a part of a sentence's number."""
    text, number = whole, whole.partition(":")[0]
    while text and (width := blf.dimensions(0, text)[0]) > max(room, 0):
        text = text[: int(len(text) * max(room, 0) / width)]
    if len(text) >= (len(number) if number.isdecimal() else min(len(whole), 2)):
        blf.position(0, left, bottom, 0)
        blf.draw(0, text)


def register() -> None:
    _handles.extend(own.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL") for own in _EDITORS)


def unregister() -> None:
    for editor, handle in zip(_EDITORS, _handles, strict=True):
        editor.draw_handler_remove(handle, "WINDOW")
    _handles.clear()
