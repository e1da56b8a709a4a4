"""Which bone plays which body role, and which shape keys make each expression."""

import bpy

from ..operators.base import bench
from ..signlang_addon.api.terms import ROLES, SignLangError
from .base import SignerPanel, paragraph


class SIGNLANG_PT_bones(SignerPanel, bpy.types.Panel):
    bl_label = "Bones"
    bl_parent_id = "SIGNLANG_PT_signer"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        for name in ("load_bones", "save_bones", "reset_bones"):
            row.operator(f"signlang.{name}")
        try:
            bones = bench(context).bone_map()
        except SignLangError as error:
            paragraph(context, self.layout, str(error), "ERROR")
            return
        for title, side in (("Trunk", ""), ("Right", "right"), ("Left", "left")):
            header, body = self.layout.panel(f"signlang_bones_{title}", default_closed=bool(side))
            header.label(text=title)
            column = body and body.column(align=True)
            for role in ROLES if body else ():
                if role.startswith(side) if side else not role.startswith(("left", "right")):
                    row = column.split(factor=0.5, align=True)
                    row.label(text=role.removeprefix(side), translate=False)
                    button = row.operator(
                        "signlang.set_bone", text=bones.get(role, "-"), translate=False
                    )
                    button.role, button.bone = role, bones.get(role, "")


class SIGNLANG_PT_shape_keys(SignerPanel, bpy.types.Panel):
    bl_label = "Shape Keys"
    bl_parent_id = "SIGNLANG_PT_signer"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        for expression, keys in bench(context).face_map().items():
            row = column.split(factor=0.35, align=True)
            row.label(text=expression, icon="NONE" if keys else "ERROR", translate=False)
            row.operator(
                "signlang.set_expression", text=", ".join(keys) or "-", translate=False
            ).expression = expression
