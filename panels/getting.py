"""Ways to more signs: the public lexicons, and HamNoSys that is pasted."""

import bpy
from bpy.app.translations import pgettext_iface

from ..operators.base import active_armature, bench
from ..signlang_addon.api.getting import public_lexicon
from ..signlang_addon.api.pasting import PASTED, reading
from .base import LexiconPanel, paragraph


class _UnderLexicon(LexiconPanel):
    bl_parent_id = "SIGNLANG_PT_lexicon"
    bl_options = {"DEFAULT_CLOSED"}


class SIGNLANG_PT_get_signs(_UnderLexicon, bpy.types.Panel):
    bl_label = "Get Signs"

    def draw(self, context: bpy.types.Context) -> None:
        layout, fields = self.layout, context.window_manager.signlang
        layout.prop(fields, "public", text="")
        own = public_lexicon(fields.public)
        facts = pgettext_iface("{:,} signs from {}. The download is {}.")
        paragraph(
            context, layout, facts.format(own.signs, own.source, pgettext_iface(own.download))
        )
        paragraph(context, layout, pgettext_iface("Licence: {}").format(own.licence))
        paragraph(context, layout, own.about, "INFO")
        row = layout.row(align=True)
        if own.is_here:
            use = row.operator("signlang.import_signs", text="Use These Signs", icon="CHECKMARK")
            use.directory = str(own.folder)
        else:
            row.operator("signlang.get_signs", icon="IMPORT")
            row.operator("signlang.get_signs_from_file", text="", icon="FILE_FOLDER")


class SIGNLANG_PT_hamnosys(_UnderLexicon, bpy.types.Panel):
    bl_label = "HamNoSys"

    def draw(self, context: bpy.types.Context) -> None:
        layout, fields = self.layout, context.window_manager.signlang
        layout.prop(fields, "hamnosys", text="", placeholder="Paste symbols, or type their names")
        if fields.hamnosys.strip():
            names, refusal, left_out = reading(fields.hamnosys)
            paragraph(context, layout, names)
            if refusal:
                paragraph(context, layout, refusal, "ERROR")
            if left_out:
                without = pgettext_iface("Signed without {}.").format("; ".join(left_out))
                paragraph(context, layout, without, "INFO")
        layout.prop(fields, "gloss")
        if context.scene.signlang.is_fixed:
            layout.prop(context.window_manager.signlang_capture, "folder")
        row = layout.row(align=True)
        row.operator("signlang.preview_hamnosys", icon="PLAY")
        row.operator("signlang.save_hamnosys", icon="ADD")
        if active_armature(context) and bench(context).previewed[0] == PASTED:
            row.operator("signlang.end_preview", text="", icon="X")
