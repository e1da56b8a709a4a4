"""Ordinary text, and what became of each of its words."""

from typing import Any

import bpy

from ..operators.base import bench
from .base import SignerPanel, paragraph, rows

_ICONS = {
    "signed": "CHECKMARK",
    "replaced": "ARROW_LEFTRIGHT",
    "spelled": "SORTALPHA",
    "left out": "X",
}


class SIGNLANG_UL_account(bpy.types.UIList):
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
        text, how, result = bench(context).line.account[index]
        split = layout.split(factor=0.45)
        split.label(text=text, icon=_ICONS[how], translate=False)
        split.label(text=result, translate=False)


class SIGNLANG_PT_text(SignerPanel, bpy.types.Panel):
    bl_label = "From Text"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        row, sentence = layout.row(align=True), bench(context).line
        row.prop(context.scene.signlang_editor, "source", text="", placeholder="What is your name?")
        row.operator("signlang.draft", text="", icon="FILE_REFRESH")
        if sentence.account:
            layout.template_list(
                "SIGNLANG_UL_account",
                "",
                *rows(context, "signlang_words", len(sentence.account)),
                context.window_manager.signlang,
                "word",
                rows=4,
            )
            paragraph(
                context,
                layout,
                bpy.app.translations.pgettext_iface(
                    "A draft, not a translation. Check it, then Build."
                ),
                "INFO",
            )
