"""The lexicon's signs."""

from pathlib import Path

import bpy
from bpy.app.translations import pgettext_iface

from ..operators.base import active_armature, bench
from ..operators.browser import Shown, refresh_soon
from ..operators.preferences import kept_folders
from ..signlang_addon.api.getting import public_lexicons
from ..signlang_addon.api.pasting import PASTED
from ..signlang_addon.api.terms import DEMOS
from .base import IndexedList, LexiconPanel, in_out_buttons, paragraph

_ORIGINS = {
    "model-made": "Model-made. ",
    "synthesised from a transcription": "Synthesised from a transcription. ",
}


class SIGNLANG_UL_signs(IndexedList, bpy.types.UIList):
    def draw_row(self, context: bpy.types.Context, layout: bpy.types.UILayout, index: int) -> None:
        if index < len(Shown.entries):
            entry, split = Shown.entries[index], layout.split(factor=0.55)
            split.label(
                text=entry.gloss, icon="ERROR" if entry.problem else "NONE", translate=False
            )
            words = split.row()
            words.active = False
            words.label(text=entry.details.get("words", ""), translate=False)

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        layout.prop(context.scene.signlang, "clip_fps")
        layout.prop(context.scene.signlang, "encoding")


class SIGNLANG_MT_lexicons(bpy.types.Menu):
    bl_label = "Lexicon"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        fetched = (str(own.folder) for own in public_lexicons() if own.is_here)
        for folder in (*DEMOS, *fetched, *kept_folders(context)):
            layout.operator(
                "signlang.import_signs", text=Path(folder).name, translate=False
            ).directory = folder
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("signlang.import_signs", icon="FILE_FOLDER")
        layout.operator("signlang.import_zip", icon="FILE_ARCHIVE")
        layout.operator("signlang.add_clips", text="Add Clips", icon="ADD")
        layout.operator("signlang.copy_lexicon", icon="DUPLICATE")
        layout.operator("signlang.import_clip", text="Import a Clip as an Action", icon="ACTION")


class SIGNLANG_PT_lexicon(LexiconPanel, bpy.types.Panel):
    bl_label = "Lexicon"

    def draw(self, context: bpy.types.Context) -> None:
        refresh_soon(context)
        layout, browser, armature = (
            self.layout,
            context.window_manager.signlang,
            active_armature(context),
        )
        row = layout.row(align=True)
        row.menu(
            "SIGNLANG_MT_lexicons", text=Path(context.scene.signlang.folder).name, translate=False
        )
        row.operator("signlang.import_signs", text="", icon="FILE_FOLDER")
        if Shown.problem:
            paragraph(context, layout, Shown.problem, "ERROR")
        row = layout.split(factor=0.55, align=True)
        row.prop(browser, "search", text="", icon="VIEWZOOM")
        row.prop(browser, "topic", text="")
        layout.template_list("SIGNLANG_UL_signs", "", browser, "rows", browser, "index", rows=10)
        if entry := browser.entry:
            if entry.problem:
                paragraph(context, layout, entry.problem, "ERROR")
            elif entry.flag("reviewed") is False:
                made = _ORIGINS.get(entry.details.get("origin", ""), "")
                paragraph(
                    context,
                    layout,
                    pgettext_iface(made + "Not reviewed by a fluent signer."),
                    "INFO",
                )
            for note in Shown.notes if Shown.noted is entry else ():
                paragraph(context, layout, note, "INFO")
        row = layout.row(align=True)
        row.operator("signlang.insert_sign", text="Add", icon="ADD")
        row.operator("signlang.preview_sign", icon="PLAY")
        row.operator("signlang.edit_sign", text="", icon="GREASEPENCIL")
        layout.operator("signlang.replace_take", icon="FILE_REFRESH")
        if armature and (shown := bench(context).previewed)[0] not in ("", PASTED) and shown[1] < 0:
            in_out_buttons(context, layout)
        if armature and bench(context).stored.readable and bench(context).items:
            paragraph(context, layout.box(), bench(context).text, margin=10)  # Add changes this.
