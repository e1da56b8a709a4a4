"""The face of the chosen row and of the sentence, and the character's shape keys."""

import bpy

from ..operators.base import bench
from ..signlang_addon.api.terms import Sign, Spelled
from .base import SignerPanel


class SIGNLANG_PT_face(SignerPanel, bpy.types.Panel):
    bl_label = "Face"
    bl_parent_id = "SIGNLANG_PT_sentence"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, editor = self.layout, context.scene.signlang_editor
        if editor.item:
            layout.prop(editor, "face", placeholder="q happy=0.5")
        if isinstance(editor.item, Sign | Spelled):
            layout.prop(editor, "mouth", placeholder="The lexicon's word")
        row = layout.row()
        row.prop(editor, "mouthing")
        row.prop(editor, "blinks")
        header, body = layout.panel("signlang_shape_keys", default_closed=True)
        header.label(text="Shape Keys")
        column = body and body.column(align=True)
        for expression, keys in bench(context).face_map().items() if body else ():
            row = column.split(factor=0.35, align=True)
            row.label(text=expression, icon="NONE" if keys else "ERROR", translate=False)
            row.operator(
                "signlang.set_expression", text=", ".join(keys) or "-", translate=False
            ).expression = expression
