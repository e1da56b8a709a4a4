"""The sentences of the active armature."""

from typing import Any

import bpy

from ..operators.base import bench
from ..signlang_addon.api.terms import KEEP, Pause, Point, Sign, Spelled, write_item
from .base import SignerPanel, in_out_buttons, paragraph, rows

_ICONS = {Sign: "VIEW_PAN", Spelled: "SORTALPHA", Point: "RESTRICT_SELECT_OFF", Pause: "PAUSE"}


class SIGNLANG_UL_items(bpy.types.UIList):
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
        sentence = bench(context).line.sentence
        item = sentence.items[index]
        if isinstance(item, Pause):
            layout.label(text="Long pause" if item.long else "Short pause", icon=_ICONS[Pause])
        else:
            faces = "".join(f"  [{face}]" for face in sentence.faces[index])
            layout.label(
                text=write_item(item) + faces, icon=_ICONS.get(type(item), "DOT"), translate=False
            )


class SIGNLANG_UL_sentences(bpy.types.UIList):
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
        layout.label(
            text=" ".join(
                map(write_item, bench(context).stored.document.lines[index].sentence.items[:8])
            )
            or "...",
            translate=False,
        )


class SIGNLANG_MT_insert(bpy.types.Menu):
    bl_label = "Insert"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("signlang.insert_sign", text="The Lexicon's Chosen Sign", icon=_ICONS[Sign])
        layout.operator("signlang.insert_point", icon=_ICONS[Point])
        layout.operator(
            "signlang.insert_pause", text="Short pause", icon=_ICONS[Pause]
        ).length = ","
        layout.operator("signlang.insert_pause", text="Long pause", icon=_ICONS[Pause]).length = "."
        layout.operator("signlang.insert_action", icon="ACTION")


class SIGNLANG_PT_sentence(SignerPanel, bpy.types.Panel):
    bl_label = "Sentence"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        editor, stored = context.scene.signlang_editor, bench(context).stored
        sentence = stored.line
        field = layout.row()
        field.alert = bool(sentence and sentence.draft and stored.refusal)
        field.prop(editor, "text", text="", placeholder="HELLO IX:me NAME fs-ANNA")
        if stored.refusal:
            paragraph(context, layout, stored.refusal, "ERROR")
        row = layout.row(align=True)
        row.operator("signlang.build_sentence", icon="NLA")
        row.operator("signlang.refresh", icon="FILE_REFRESH")
        if not sentence:
            return
        row = layout.row()
        row.template_list(
            "SIGNLANG_UL_items",
            "",
            *rows(context, "signlang_items", len(sentence.items)),
            editor,
            "row",
            rows=5,
        )
        column = row.column(align=True)
        column.menu("SIGNLANG_MT_insert", text="", icon="ADD")
        column.operator("signlang.remove_item", text="", icon="REMOVE")
        column.separator()
        column.operator("signlang.move_item", text="", icon="TRIA_UP").by = -1
        column.operator("signlang.move_item", text="", icon="TRIA_DOWN").by = 1
        self._draw_item(context, editor)

    def _draw_item(self, context: bpy.types.Context, editor: Any) -> None:
        layout, item = self.layout, editor.item
        if not isinstance(item, Sign | Spelled | Point):
            return
        if isinstance(item, Point):
            row = layout.row(align=True)
            row.prop(editor, "target", text="", icon=_ICONS[Point], placeholder="The previous sign")
            row.prop(editor, "shake", text="", icon="FORCE_HARMONIC")
            row.prop(editor, "drop", text="", icon="SORT_ASC")
            if item.finger or KEEP in editor.face.split():
                layout.prop(editor, "finger")
        layout.row().prop(editor, "hands" if isinstance(item, Point) else "hand", expand=True)
        column = layout.column(align=True)
        for name in ("speed", "hold", "transition"):
            column.prop(editor, name)
        if isinstance(item, Spelled) and editor.letter:
            column.prop(editor, "letter")
        if isinstance(item, Sign):
            column = layout.column(align=True)
            row = column.row(align=True)
            row.prop(editor, "clip_in")
            row.prop(editor, "clip_out")
            row.operator("signlang.preview_sign", text="", icon="PLAY").use = True
            gloss, index = bench(context).previewed
            if not gloss or index >= 0:
                in_out_buttons(context, column)


class SIGNLANG_PT_space(SignerPanel, bpy.types.Panel):
    bl_label = "Signing Space"
    bl_parent_id = "SIGNLANG_PT_sentence"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, editor = self.layout, context.scene.signlang_editor
        if isinstance(editor.item, Sign):
            column = layout.column(align=True)
            for name in ("place", "origin", "size", "turn", "repeat"):
                column.prop(editor, name)
        row = layout.row(align=True)
        row.operator("signlang.show_places", icon="EMPTY_AXIS")
        row.operator("signlang.show_places", text="", icon="ADD").new = "place"


class SIGNLANG_PT_problems(SignerPanel, bpy.types.Panel):
    bl_label = "Problems"
    bl_parent_id = "SIGNLANG_PT_sentence"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(bench(context).problems())

    def draw(self, context: bpy.types.Context) -> None:
        problems = bench(context).problems()
        # Those from the playhead on are shown, so that clicking the last leads to more.
        first = next(
            (i for i, p in enumerate(problems) if p.frame >= context.scene.frame_current),
            len(problems),
        )
        first = max(0, min(first, len(problems) - 6))
        for problem in problems[first : first + 6]:
            box = self.layout.box()
            text = bpy.app.translations.pgettext_iface("Frame {}").format(problem.frame)
            box.operator(
                "signlang.jump", text=text, icon="ERROR", translate=False
            ).frame = problem.frame
            paragraph(context, box, problem.message)


class SIGNLANG_PT_style(SignerPanel, bpy.types.Panel):
    bl_label = "Style"
    bl_parent_id = "SIGNLANG_PT_sentence"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, editor = self.layout, context.scene.signlang_editor
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.row().prop(editor, "dominant", expand=True, text="Hand")
        layout.row().prop(editor, "pointing", expand=True)
        layout.row().prop(editor, "transitions", expand=True)
        layout.prop(editor, "transition_time")
        layout.row().prop(editor, "pace", expand=True)
        for name in ("tempo", "mood", "duration", "spelling_rate", "group", "gaze"):
            layout.prop(editor, name)


class SIGNLANG_PT_sentences(SignerPanel, bpy.types.Panel):
    bl_label = "All Sentences"
    bl_parent_id = "SIGNLANG_PT_sentence"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        editor = context.scene.signlang_editor
        row.template_list(
            "SIGNLANG_UL_sentences",
            "",
            *rows(context, "signlang_sentences", len(bench(context).stored.document.lines)),
            editor,
            "sentence",
            rows=2,
        )
        column = row.column(align=True)
        column.operator("signlang.new_sentence", text="", icon="ADD")
        column.operator("signlang.remove_sentence", text="", icon="REMOVE")
        self.layout.prop(editor, "start")
