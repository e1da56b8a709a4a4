"""The list of the active armature's sentences, with their times and their state."""

from typing import Any

import bpy

from ..operators.base import bench
from ..operators.playhead import check_soon
from ..signlang_addon.api.review import Review, gist
from .base import Listing, SignerPanel, marks, rows


class SIGNLANG_UL_sentences(Listing, bpy.types.UIList):
    review: Review  # of the list that is being drawn

    def draw_row(self, context: bpy.types.Context, layout: bpy.types.UILayout, index: int) -> None:
        review = type(self).review
        line, render = review.document.lines[index], context.scene.render
        minutes, seconds = divmod(
            max(line.start - context.scene.frame_start, 0) * render.fps_base / render.fps, 60
        )
        time, row = layout.row(), layout.row(align=True)
        time.ui_units_x, time.active = 2.1, False
        time.label(text=f"{minutes:.0f}:{int(seconds):02}", translate=False)
        row.active = bool(line.extents) and not line.draft
        row.label(text=gist(line) or "...", translate=False)
        marks(layout, review.is_edited(line), bool(review.problems(line)))

    def filter_items(self, context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        if not self.filter_name:
            return [], []
        wanted, lines = self.filter_name.casefold(), type(self).review.document.lines
        found = (wanted in f"{gist(line)} {line.text}".casefold() for line in lines)
        return [self.bitflag_filter_item * fits for fits in found], []

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")


class SIGNLANG_MT_programme(bpy.types.Menu):
    bl_label = "Programme"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("signlang.next_problem", icon="ERROR")
        layout.operator("signlang.show_dismissed", icon="HIDE_OFF")


class SIGNLANG_PT_programme(SignerPanel, bpy.types.Panel):
    bl_label = "Programme"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator("signlang.new_sentence", text="", icon="ADD")
        row.operator("signlang.remove_sentence", text="", icon="REMOVE")
        row.menu("SIGNLANG_MT_programme", text="", icon="DOWNARROW_HLT")

    def draw(self, context: bpy.types.Context) -> None:
        layout, editor = self.layout, context.scene.signlang_editor
        review = SIGNLANG_UL_sentences.review = Review(bench(context))
        check_soon(review)
        count = len(review.document.lines)
        layout.template_list(
            "SIGNLANG_UL_sentences",
            "",
            *rows(context, "signlang_sentences", count),
            editor,
            "sentence",
            rows=2,
            maxrows=4,
        )
        layout.prop(editor, "start")
