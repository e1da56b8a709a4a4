"""What all of our panels share."""

import textwrap
from functools import lru_cache
from typing import Any

import blf
import bpy

from ..operators.base import active_armature, bench
from ..operators.editor import HEIGHTS
from ..signlang_addon.api.terms import Pause, Point, Sign, Spelled

ICONS = {Sign: "VIEW_PAN", Spelled: "SORTALPHA", Point: "RESTRICT_SELECT_OFF", Pause: "PAUSE"}
_BORDERS = 58  # pixels of the sidebar's width that its tabs and a panel's margins take


class SignPanel:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sign"


class LexiconPanel(SignPanel):
    bl_category = "Lexicon"


class SignerPanel(SignPanel):
    """A panel about the active armature."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = active_armature(context)
        return armature is not None and bench(context).stored.readable


class IndexedList:
    """A list whose rows only stand for something else, which is drawn by its index."""

    def draw_row(self, context: bpy.types.Context, layout: bpy.types.UILayout, index: int) -> None:
        raise NotImplementedError

    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        row: Any,
        icon: Any,
        active: Any,
        name: Any,
        index: int,
    ) -> None:
        self.draw_row(context, layout.row(align=True), index)

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        """Blender's own filter goes by names, which these rows do not have."""


def rows(context: bpy.types.Context, name: str, count: int) -> tuple[Any, str]:
    """The owner and the name of a collection of this length, for a list to draw."""
    collection = getattr(context.window_manager, name)
    while len(collection) != count:
        collection.add() if len(collection) < count else collection.remove(len(collection) - 1)
    return context.window_manager, name


def in_out_buttons(context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
    row = layout.row(align=True)
    for point, text in (("IN", "Set In"), ("OUT", "Set Out"), ("AUTO", "Auto")):
        row.operator("signlang.set_in_out", text=text).point = point
    if bench(context).previewed[0]:
        row.operator("signlang.end_preview", text="", icon="X")


def marks(layout: bpy.types.UILayout, edited: bool, troubled: bool = False) -> None:
    """The state of a sentence or of an item, at the end of its row."""
    for icon in ("KEYFRAME_HLT",) * edited + ("ERROR",) * troubled:
        layout.label(icon=icon)


def wrapped(context: bpy.types.Context, text: str, margin: int = 0) -> list[str]:
    """The lines of a text in the sidebar, beside something that is `margin` pixels wide."""
    scale = context.preferences.system.ui_scale
    width = context.region.width - (_BORDERS + margin) * scale
    return _wrapped(text, width, context.preferences.ui_styles[0].widget.points * scale)


@lru_cache(maxsize=64)
def _wrapped(text: str, width: float, points: float) -> list[str]:
    blf.size(0, points)
    each = blf.dimensions(0, text)[0] / len(text) if text else 1  # Capitals and kanji are wider.
    return textwrap.wrap(text, max(8, int(0.96 * width / max(each, 1))))


def whole_field(
    context: bpy.types.Context, layout: bpy.types.UILayout, name: str, hint: str, margin: int = 0
) -> None:
    """A text of the active sentence, in a field that is tall enough to show all of it."""
    editor = context.scene.signlang_editor
    text = getattr(editor, name)
    lines = len(wrapped(context, text, margin + 10))
    if lines > 1 and hasattr(layout, "textbox"):  # from Blender 5.2 on
        height = next((own for own in HEIGHTS if own >= lines), HEIGHTS[-1])
        layout.textbox(editor, f"{name}_{height}", initial_visible_lines=height)
    else:
        layout.prop(editor, name, text="", placeholder=hint)
        if lines > 1:
            paragraph(context, layout, text, margin=margin)


def paragraph(
    context: bpy.types.Context,
    layout: bpy.types.UILayout,
    text: str,
    icon: Any = "NONE",
    margin: int = 0,
) -> None:
    """Text wrapped to the sidebar's width, which a label would cut short."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(wrapped(context, text, margin + 25 * (icon != "NONE"))):
        column.label(
            text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False
        )
