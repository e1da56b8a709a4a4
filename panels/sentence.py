"""The active sentence: its text, its glosses, its rows, and one page of fields."""

from typing import Any

import bpy
from bpy.app.translations import pgettext_iface

from ..operators.base import bench
from ..signlang_addon.api.review import PlayedItem, Review, number_of
from ..signlang_addon.api.terms import Line, Pause, Point, Sign, write_item
from . import pages
from .base import (
    ICONS,
    IndexedList,
    SignerPanel,
    SignPanel,
    marks,
    paragraph,
    rows,
    whole_field,
    wrapped,
)

_USES = {
    "signed": "CHECKMARK",
    "replaced": "ARROW_LEFTRIGHT",
    "spelled": "SORTALPHA",
    "left out": "X",
}


class SIGNLANG_UL_items(IndexedList, bpy.types.UIList):
    line: Line  # of the list that is being drawn
    states: list[PlayedItem]

    def draw_row(self, context: bpy.types.Context, layout: bpy.types.UILayout, index: int) -> None:
        sentence, state = type(self).line.sentence, type(self).states[index]
        item = sentence.items[index]
        if isinstance(item, Pause):
            layout.label(text="Long pause" if item.long else "Short pause", icon=ICONS[Pause])
        else:
            faces = "".join(f" [{face}]" for face in sentence.faces[index])
            icon = "ERROR" if state.troubled else ICONS.get(type(item), "DOT")
            layout.label(text=write_item(item) + faces, icon=icon, translate=False)
        marks(layout, state.edited)
        if state.frames:
            frames = layout.row()
            frames.alignment, frames.active = "RIGHT", False
            frames.label(text="{}-{}".format(*state.frames), translate=False)


class SIGNLANG_UL_account(IndexedList, bpy.types.UIList):
    def draw_row(self, context: bpy.types.Context, layout: bpy.types.UILayout, index: int) -> None:
        text, how, result = bench(context).line.account[index]
        split = layout.split(factor=0.45)
        split.label(text=text, icon=_USES[how], translate=False)
        split.label(text=result, translate=False)


def _draw_account(context: bpy.types.Context, layout: bpy.types.UILayout, line: Line) -> None:
    layout.template_list(
        "SIGNLANG_UL_account",
        "",
        *rows(context, "signlang_words", len(line.account)),
        context.window_manager.signlang,
        "word",
        rows=4,
        maxrows=6,
    )


class SIGNLANG_PT_words(SignPanel, bpy.types.Panel):
    bl_label = "Words"
    bl_description = "What the draft made of each word of the text"
    bl_options = {"INSTANCED"}  # It is shown only as a popover.

    def draw(self, context: bpy.types.Context) -> None:
        _draw_account(context, self.layout, bench(context).line)


class SIGNLANG_MT_insert(bpy.types.Menu):
    bl_label = "Insert"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("signlang.find_sign", icon=ICONS[Sign])
        layout.operator("signlang.insert_point", icon=ICONS[Point])
        layout.operator("signlang.insert_pause", text="Short pause", icon=ICONS[Pause]).length = ","
        layout.operator("signlang.insert_pause", text="Long pause", icon=ICONS[Pause]).length = "."
        layout.operator("signlang.insert_action", icon="ACTION")


class SIGNLANG_PT_sentence(SignerPanel, bpy.types.Panel):
    bl_label = "Sentence"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row, workbench = self.layout.row(), bench(context)
        if len(workbench.stored.document.lines) > 1:
            row.label(text=number_of(workbench.line, workbench.stored.active), translate=False)
        row.operator("signlang.retype", text="", icon="FULLSCREEN_ENTER", emboss=False)

    def draw(self, context: bpy.types.Context) -> None:
        layout, editor, workbench = self.layout, context.scene.signlang_editor, bench(context)
        line, refusal = workbench.line, workbench.stored.refusal
        row = layout.row(align=True)
        whole_field(context, row.column(), "source", "Ordinary text to draft from", 22)
        buttons = row.column(align=True) if len(wrapped(context, line.text, 32)) > 1 else row
        buttons.operator("signlang.draft", text="", icon="TRIA_DOWN_BAR")
        if line.account:
            words = buttons.operator("wm.call_panel", text="", icon="ALIGN_LEFT")
            words.name = "SIGNLANG_PT_words"
        field = layout.column()
        field.alert = bool(line.draft and (refusal or line.fault))
        whole_field(context, field, "text", "HELLO IX:me NAME fs-ANNA")
        if refusal:
            paragraph(context, layout, refusal, "ERROR")
        self._draw_buttons()
        if line.draft and line.account and not line.items:
            _draw_account(context, layout, line)
        else:
            self._draw_rows(context, editor, line)
        if line.draft and line.account and not (refusal or line.fault):
            note = pgettext_iface("A draft, not a translation. Check it, then Build.")
            paragraph(context, layout, note, "INFO")
        pages.draw(context, layout)

    def _draw_buttons(self) -> None:
        row = self.layout.row(align=True)
        row.operator("signlang.build_sentence")
        row.operator("signlang.refresh")
        row.separator()
        row.menu("SIGNLANG_MT_insert", text="", icon="ADD")
        row.operator("signlang.remove_item", text="", icon="REMOVE")
        row.operator("signlang.move_item", text="", icon="TRIA_UP").by = -1
        row.operator("signlang.move_item", text="", icon="TRIA_DOWN").by = 1

    def _draw_rows(self, context: bpy.types.Context, editor: Any, line: Line) -> None:
        SIGNLANG_UL_items.line, SIGNLANG_UL_items.states = line, Review(bench(context)).rows(line)
        self.layout.template_list(
            "SIGNLANG_UL_items",
            "",
            *rows(context, "signlang_items", len(line.items)),
            editor,
            "row",
            rows=5,
        )


class SIGNLANG_PT_problems(SignerPanel, bpy.types.Panel):
    bl_label = "Problems"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(Review(bench(context)).troubled())

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        review = Review(bench(context))
        count = sum(len(review.problems(line)) for line in review.document.lines)
        text = pgettext_iface("Next ({})").format(count)
        self.layout.operator("signlang.next_problem", text=text, translate=False)

    def draw(self, context: bpy.types.Context) -> None:
        """The active sentence's first problem from the playhead on."""
        problems = Review(bench(context)).problems(bench(context).line)
        ahead = [own for own in problems if own.frame >= context.scene.frame_current]
        for problem in ahead[:1] or problems[-1:]:
            row = self.layout.row(align=True)
            paragraph(context, row, problem.message, margin=40)
            row.operator("signlang.jump", text="", icon="TIME").frame = problem.frame
            row.operator("signlang.dismiss", text="", icon="X").message = problem.message
