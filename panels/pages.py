"""The pages beneath a sentence's rows. One is shown at a time, so that the sidebar needs no scrolling."""

from typing import Any

import bpy

from ..operators.base import active_armature, bench
from ..signlang_addon.api.terms import KEEP, Point, Sign, Spelled, write_item
from .base import ICONS, in_out_buttons

Layout = bpy.types.UILayout


def draw(context: bpy.types.Context, layout: Layout) -> None:
    fields = context.window_manager.signlang
    layout.row().prop(fields, "page", expand=True)
    _PAGES[fields.page](context, layout, context.scene.signlang_editor)


def _side_by_side(layout: Layout, editor: Any, *names: str) -> None:
    row = layout.row(align=True)
    for name in names:
        row.prop(editor, name)


def _target(layout: Layout, editor: Any, item: Point) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.prop(editor, "target", text="", icon=ICONS[Point], placeholder="The previous sign")
    row.prop(editor, "shake", text="", icon="FORCE_HARMONIC")
    row.prop(editor, "drop", text="", icon="SORT_ASC")
    if item.finger or KEEP in editor.face.split():
        column.prop(
            editor, "finger", text="", icon=ICONS[Sign], placeholder="The kept hand's finger"
        )


def _time(context: bpy.types.Context, layout: Layout, editor: Any) -> None:
    item = editor.item
    if not isinstance(item, Sign | Spelled | Point):
        return
    if isinstance(item, Point):
        _target(layout, editor, item)
    column = layout.column(align=True)
    column.row(align=True).prop(editor, "hands" if isinstance(item, Point) else "hand", expand=True)
    _side_by_side(column, editor, "speed", "hold")
    row = column.split(factor=0.6, align=True)
    row.prop(editor, "transition")
    row = row.row(align=True)
    row.prop(editor, "automatic", text="Auto", toggle=True)
    row.operator("signlang.slide_item", text="", icon="TRIA_LEFT").frames = -1
    row.operator("signlang.slide_item", text="", icon="TRIA_RIGHT").frames = 1
    if isinstance(item, Spelled) and editor.letter:
        column.prop(editor, "letter")
    if isinstance(item, Sign):
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(editor, "clip_in")
        row.prop(editor, "clip_out")
        row.operator("signlang.preview_sign", text="", icon="PLAY").use = True
        gloss, index = bench(context).previewed
        if not gloss or index >= 0:
            in_out_buttons(context, column)


def _space(context: bpy.types.Context, layout: Layout, editor: Any) -> None:
    item = editor.item
    if isinstance(item, Point):
        _target(layout, editor, item)
    if isinstance(item, Spelled):
        layout.prop(editor, "place")
    if isinstance(item, Sign):
        column = layout.column(align=True)
        column.prop(editor, "place")
        column.prop(editor, "origin")
        column = layout.column(align=True)
        _side_by_side(column, editor, "size", "turn")
        column.prop(editor, "repeat")
    row = layout.row(align=True)
    row.operator("signlang.show_places", icon="EMPTY_AXIS")
    row.operator("signlang.show_places", text="", icon="ADD").new = "place"


def _face(context: bpy.types.Context, layout: Layout, editor: Any) -> None:
    item = editor.item
    if item:
        layout.prop(editor, "face", placeholder="q happy=0.5")
    if isinstance(item, Sign | Spelled):
        layout.prop(editor, "mouth", placeholder="The lexicon's word")
    _side_by_side(layout, editor, "mouthing", "blinks")
    layout.prop(editor, "gaze")


def _correct(context: bpy.types.Context, layout: Layout, editor: Any) -> None:
    workbench, column = bench(context), layout.column(align=True)
    for operator, text in (("signlang.move_hand", "Drag"), ("signlang.apply_handshape", "Shape")):
        row = column.row(align=True)
        row.label(text=text)
        row.operator(operator, text="Right").side = "right"
        row.operator(operator, text="Left").side = "left"
    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("signlang.add_control_point", icon="KEYFRAME_HLT")
    row.prop(active_armature(context), "show_in_front", text="", icon="BONE_DATA")
    row = column.row(align=True)
    for name in ("hold_pose", "run_on", "clear_edits"):
        row.operator(f"signlang.{name}")
    row = column.row(align=True)
    row.operator("signlang.save_corrections")
    row.operator("signlang.save_action")
    found = workbench.item_at(context.scene.frame_current_final)
    item = found and workbench.stored.document.lines[found[0]].sentence.items[found[1]]
    if item:  # what the buttons act on
        row = layout.row()
        row.label(text=write_item(item), icon="TIME", translate=False)
        for target in range(max(len(item.targets), 1)) if isinstance(item, Point) else ():
            row.operator("signlang.move_point", text="Drag").target = target


def _style(context: bpy.types.Context, layout: Layout, editor: Any) -> None:
    column = layout.column(align=True)
    for name in ("dominant", "pace", "pointing", "transitions"):
        row = column.split(factor=0.36, align=True)
        row.label(text="Hand" if name == "dominant" else editor.bl_rna.properties[name].name)
        row.row(align=True).prop(editor, name, expand=True)
    column = layout.column(align=True)
    _side_by_side(column, editor, "tempo", "duration")
    _side_by_side(column, editor, "transition_time", "spelling_rate")
    _side_by_side(column, editor, "liveliness", "group")
    row = column.row(align=True)
    row.prop(editor, "mood", text="")
    row.prop(editor, "overlap", toggle=True)


_PAGES = {"time": _time, "space": _space, "face": _face, "correct": _correct, "style": _style}
