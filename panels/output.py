"""Handing the result on."""

import bpy

from ..signlang_addon.api.filming import scene_movie
from .base import SignerPanel


class SIGNLANG_PT_output(SignerPanel, bpy.types.Panel):
    bl_label = "Output"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        button = self.layout.operator("signlang.render_video", icon="RENDER_ANIMATION")
        button.review = False  # Blender would else remember it for the final video.
        button.over_strip = bool(scene_movie(context.scene))

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        row.prop(context.scene.render, "resolution_x", text="")
        row.prop(context.scene.render, "resolution_y", text="")
        column = layout.column(align=True)
        column.operator("signlang.set_stage", icon="CAMERA_DATA")
        column.operator("signlang.bake", icon="ACTION")
