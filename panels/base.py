"""What all of our panels share."""

import textwrap
from typing import Any

import bpy

from ..operators.base import active_armature, bench


class SignPanel:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sign"


class SignerPanel(SignPanel):
    """A panel about the active armature."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = active_armature(context)
        return armature is not None and bench(context).stored.readable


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


def paragraph(
    context: bpy.types.Context, layout: bpy.types.UILayout, text: str, icon: Any = "NONE"
) -> None:
    """Text wrapped to the sidebar's width, which a label would cut short."""
    width = context.region.width / context.preferences.system.ui_scale - (
        60 if icon == "NONE" else 85
    )
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(12, int(width / 6.2)))):
        column.label(
            text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False
        )
