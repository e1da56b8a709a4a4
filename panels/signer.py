"""Who signs, and how the viewport looks at them."""

import bpy

from ..operators.base import active_armature
from .base import SignPanel

_OFFERED = 8  # armatures


class SIGNLANG_PT_start(SignPanel, bpy.types.Panel):
    bl_label = "Start"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_armature(context) is None

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        armatures = [thing for thing in context.view_layer.objects if thing.type == "ARMATURE"]
        armatures.sort(key=lambda thing: not thing.signlang_layer)  # Those that sign come first.
        column = layout.column(align=True)
        for thing in armatures[:_OFFERED]:
            column.operator(
                "signlang.choose_signer", text=thing.name, icon="ARMATURE_DATA", translate=False
            ).name = thing.name
        column = layout.column()
        column.scale_y = 1.5
        column.operator("signlang.demo", icon="PLAY")
        layout.operator("signlang.add_signer", icon="ADD")


class SIGNLANG_PT_signer(SignPanel, bpy.types.Panel):
    bl_label = "Signer"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_armature(context) is not None

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        for part, text in (("body", "Front"), ("right", "R"), ("left", "L")):
            button = row.row(align=True)
            button.ui_units_x = 2.2 if part == "body" else 1.2
            button.operator("signlang.view", text=text).part = part
        row.prop(context.window_manager.signlang, "overlays", text="", icon="OVERLAY")

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.label(text=active_armature(context).name, icon="ARMATURE_DATA", translate=False)
        row.operator("signlang.add_signer", text="", icon="ADD")
        self.layout.operator("signlang.move_to_character", icon="FORWARD")
