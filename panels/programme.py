"""The list of the active armature's sentences, with their times and their state."""

from typing import Any

import bpy

from ..operators.base import bench
from ..operators.playhead import check_soon
from ..signlang_addon.api.review import Review, frames_of, gist
from ..signlang_addon.api.terms import CueState, state_of
from .base import IndexedList, SignerPanel, marks, rows


def _timing(state: CueState) -> str:
    """By how much a sentence misses its cue, or how much faster it was made in order to meet it."""
    if missed := max(state.late, state.overrun):
        return f"+{missed:.2f} s"
    return f"\N{MULTIPLICATION SIGN}{state.haste:.1f}" if state.haste > 1 else ""


class SIGNLANG_UL_sentences(IndexedList, bpy.types.UIList):
    review: Review  # of the list that is being drawn
    origin: int

    def draw_row(self, context: bpy.types.Context, layout: bpy.types.UILayout, index: int) -> None:
        review = type(self).review
        line, fps = review.document.lines[index], context.scene.render.fps
        frames = max(frames_of(line)[0] - type(self).origin, 0)
        minutes, seconds = divmod(int(frames * context.scene.render.fps_base / fps), 60)
        time, gloss, note = layout.row(), layout.row(), layout.row()
        time.ui_units_x, time.active = 1.9, False
        time.label(text=f"{minutes}:{seconds:02}", translate=False)
        gloss.active = bool(line.extents) and not line.draft
        gloss.label(text=gist(line) or "...", translate=False)
        state = state_of(line, index)
        if text := _timing(state):
            note.alignment, note.alert = "RIGHT", bool(state.late or state.overrun)
            note.active = note.alert
            note.label(text=text, translate=False)
        marks(layout, review.is_edited(line), bool(review.problems(line)))

    def filter_items(self, context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        if not self.filter_name:
            return [], []
        wanted, lines = self.filter_name.casefold(), type(self).review.document.lines
        found = (wanted in f"{gist(line)} {line.text}".casefold() for line in lines)
        return [self.bitflag_filter_item * fits for fits in found], []

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")


class SIGNLANG_MT_programme(bpy.types.Menu):
    bl_label = "Programme"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("signlang.load_video", icon="FILE_MOVIE")
        layout.operator("signlang.import_subtitles", icon="IMPORT")
        layout.separator()
        layout.operator("signlang.export_script", icon="EXPORT")
        layout.operator("signlang.import_script", icon="SPREADSHEET")
        layout.separator()
        layout.operator("signlang.move_to_character", icon="ARMATURE_DATA")
        layout.operator("signlang.pin_to_markers", icon="MARKER_HLT").selected = False
        layout.operator("signlang.pin_to_markers", text="Pin to Selected Markers").selected = True
        layout.prop(context.scene.signlang_editor, "start")
        layout.separator()
        layout.operator("signlang.next_problem", icon="ERROR")
        layout.operator("signlang.show_dismissed", icon="HIDE_OFF")


class SIGNLANG_PT_programme(SignerPanel, bpy.types.Panel):
    bl_label = "Programme"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator("signlang.new_sentence", text="", icon="ADD")
        row.operator("signlang.remove_sentence", text="", icon="REMOVE")
        row.menu("SIGNLANG_MT_programme", text="", icon="DOWNARROW_HLT")

    def draw(self, context: bpy.types.Context) -> None:
        layout, editor = self.layout, context.scene.signlang_editor
        review = SIGNLANG_UL_sentences.review = Review(bench(context))
        check_soon(review)
        SIGNLANG_UL_sentences.origin, count = bench(context).origin, len(review.document.lines)
        if count <= 1:
            row = layout.row(align=True)
            row.operator("signlang.load_video")
            row.operator("signlang.import_subtitles")
        layout.template_list(
            "SIGNLANG_UL_sentences",
            "",
            *rows(context, "signlang_sentences", count),
            editor,
            "sentence",
            rows=2,
            maxrows=5,
        )
        self._draw_cue(context)

    def _draw_cue(self, context: bpy.types.Context) -> None:
        """A time that is not pinned shows, in grey, where the sentence lies."""
        row, workbench = self.layout.row(align=True), bench(context)
        ends = zip(("START", "END"), frames_of(workbench.line), workbench.pins(), strict=True)
        for end, frame, pinned in ends:
            name, hint = f"cue_{end.lower()}", workbench.timecode(frame)
            row.prop(context.scene.signlang_editor, name, text="", placeholder=hint)
            icon = "PINNED" if pinned else "UNPINNED"
            row.operator("signlang.pin", text="", icon=icon).playhead = end
