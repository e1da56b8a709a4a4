"""Correcting a sign, and handing the result on."""

import bpy

from ..operators.base import active_armature, bench
from ..signlang_addon.api.terms import Point, write_item
from .base import SignerPanel


class SIGNLANG_PT_correct(SignerPanel, bpy.types.Panel):
    bl_label = "Correct"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        column = layout.column(align=True)
        for operator, text in (
            ("signlang.move_hand", "Drag"),
            ("signlang.apply_handshape", "Shape"),
        ):
            row = column.row(align=True)
            row.label(text=text)
            row.operator(operator, text="Right").side = "right"
            row.operator(operator, text="Left").side = "left"
        layout.prop(active_armature(context), "show_in_front", text="Bones in Front")
        layout.operator("signlang.add_control_point", icon="KEYFRAME_HLT")
        row = layout.row(align=True)
        row.operator("signlang.hold_pose")
        row.operator("signlang.run_on")
        workbench = bench(context)
        found = workbench.item_at(context.scene.frame_current_final)
        item = found and workbench.stored.document.lines[found[0]].sentence.items[found[1]]
        if item:  # what the buttons below act on
            row = layout.row()
            row.label(text=write_item(item), icon="TIME", translate=False)
            if isinstance(item, Point):
                for target in range(max(len(item.targets), 1)):
                    row.operator("signlang.move_point", text="Drag").target = target
        row = layout.split(factor=0.68, align=True)
        row.operator("signlang.save_corrections", icon="FILE_TICK")
        row.operator("signlang.clear_edits")
        layout.operator("signlang.save_action", icon="ACTION")


class SIGNLANG_PT_output(SignerPanel, bpy.types.Panel):
    bl_label = "Output"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator("signlang.set_stage", icon="CAMERA_DATA")
        row = layout.row(align=True)
        row.prop(context.scene.render, "resolution_x", text="")
        row.prop(context.scene.render, "resolution_y", text="")
        layout.operator("signlang.render_video", icon="RENDER_ANIMATION")
        layout.operator("signlang.bake", icon="ACTION")
