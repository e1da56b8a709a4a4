"""Capturing a new sign."""

import bpy
from bpy.app.translations import pgettext_iface

from ..operators.preferences import video_python
from ..operators.takes import Studio
from ..signlang_addon.api.getting import can_read_video, video_tools
from .base import LexiconPanel, paragraph

_LISTED = 5


class SIGNLANG_PT_capture(LexiconPanel, bpy.types.Panel):
    bl_label = "Capture"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, live = self.layout, context.window_manager.signlang_capture, Studio.live
        layout.prop(settings, "gloss")
        if context.scene.signlang.is_fixed:
            layout.prop(settings, "folder")
        if live is None:
            layout.operator("signlang.choose_recording", icon="FILE_MOVIE")
            layout.operator("signlang.follow", icon="TRACKER")
            if not can_read_video(video_python(context)):
                self._offer_video_tools(context)
            header, body = layout.panel("signlang_capture_setup", default_closed=True)
            header.label(text="Set-up")
            for name in ("stance", "arm", "rate", "mirrored") if body else ():
                body.prop(settings, name)
        else:
            records = pgettext_iface("{}: {} records").format(live.path.name, live.recorded)
            layout.label(text=live.path.name if live.start is None else records, translate=False)
            row = layout.row(align=True)
            row.operator("signlang.take_stance")
            if live.start is None:
                row.operator("signlang.record", icon="REC")
            else:
                row.operator("signlang.stop_recording", icon="SNAP_FACE", depress=True)
            row.operator("signlang.end_following", text="", icon="X")
            if Studio.problem:
                paragraph(context, layout, Studio.problem, "ERROR")
        if Studio.last:
            self._draw_result(context)

    def _offer_video_tools(self, context: bpy.types.Context) -> None:
        box, pins = self.layout.box(), video_tools.pins()
        if pins:
            text = pgettext_iface(
                "To read videos, download {:.0f} MB once, by pip and from jsDelivr: {}."
            )
            size, titles = sum(pin.bytes for pin in pins) / 1e6, {pin.title: None for pin in pins}
            paragraph(context, box, text.format(size, ", ".join(titles)))
        box.operator("signlang.get_video_tools", icon="IMPORT")

    def _draw_result(self, context: bpy.types.Context) -> None:
        box, last = self.layout.box(), Studio.last
        title = "Nearest to {}" if last.nearest else "Added the sign {}."
        box.label(text=pgettext_iface(title).format(last.gloss), translate=False)
        column = box.column(align=True)
        for match in last.nearest[:_LISTED]:
            row = column.split(factor=0.45)
            row.operator(
                "signlang.preview_sign", text=match.entry.gloss, translate=False
            ).gloss = match.entry.gloss
            row.label(
                text=f"{match.distance:.2f}  {match.entry.details.get('words', '')}",
                translate=False,
            )
        for warning in last.warnings[:3]:
            paragraph(context, box, warning, "ERROR")
