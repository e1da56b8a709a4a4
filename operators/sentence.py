"""Operators on the active armature's sentences."""

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ..signlang_addon.api.terms import SignLangError, Steps, Timeline
from .base import LongVerb, SentenceVerb, SignerVerb, bench, own_actions, scene_lexicon
from .browser import chosen_gloss

_offered: list[tuple[str, str, str]] = []  # Blender needs the strings of a menu to stay alive.


def chosen_row(context: bpy.types.Context) -> int:
    return bench(context).stored.row


class SIGNLANG_OT_build_sentence(SignerVerb, LongVerb, bpy.types.Operator):
    """Sign the typed sentence with the scene's lexicon. Signs that are still there keep their edits"""

    bl_idname = "signlang.build_sentence"
    bl_label = "Build"

    sentence: StringProperty(
        name="Sentence", description="Glosses; empty takes the sidebar's", options={"SKIP_SAVE"}
    )

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        text = self.sentence or context.scene.signlang_editor.text
        if not text.strip():
            raise SignLangError("Type a sentence first, or add a sign from the lexicon.")
        timeline = yield from bench(context).building(text, scene_lexicon(context))
        self.warn(timeline.warnings if timeline else ())


class SIGNLANG_OT_retype(SignerVerb, bpy.types.Operator):
    """Edit the sentence in a field as wide as the window"""

    bl_idname = "signlang.retype"
    bl_label = "Edit Sentence"
    bl_property = "sentence"

    sentence: StringProperty(name="Sentence", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.sentence = context.scene.signlang_editor.text
        width = int(0.9 * context.window.width / context.preferences.system.ui_scale)
        return context.window_manager.invoke_props_dialog(self, width=width)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "sentence", text="")

    def run(self, context: bpy.types.Context) -> None:
        context.scene.signlang_editor.text = self.sentence


class SIGNLANG_OT_refresh(SentenceVerb, LongVerb, bpy.types.Operator):
    """Take in moved, trimmed and edited strips and changed clips, and refit the transitions"""

    bl_idname = "signlang.refresh"
    bl_label = "Refresh"

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        timeline = yield from bench(context).refreshing()
        self.warn(timeline.warnings if timeline else ())


class _Inserting(SignerVerb):
    def insert(
        self, context: bpy.types.Context, text: str, from_scene: bool = False
    ) -> Timeline | None:
        """Put something after the chosen row, and choose it."""
        workbench = bench(context)
        index = chosen_row(context) + 1 if workbench.items else 0
        timeline = workbench.insert(index, text, scene_lexicon(context) if from_scene else None)
        context.scene.signlang_editor.row = index
        return timeline


class SIGNLANG_OT_insert_sign(_Inserting, bpy.types.Operator):
    """Add the sign to the sentence, after the chosen row"""

    bl_idname = "signlang.insert_sign"
    bl_label = "Add to Sentence"

    gloss: StringProperty(
        name="Gloss", description="Empty takes the sign chosen in the list", options={"SKIP_SAVE"}
    )

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return self.insert(
            context, "-".join((self.gloss or chosen_gloss(context)).split()), from_scene=True
        )


class SIGNLANG_OT_find_sign(_Inserting, bpy.types.Operator):
    """Search the lexicon by gloss or word, and add the sign after the chosen row"""

    bl_idname = "signlang.find_sign"
    bl_label = "Sign"
    bl_options = {"UNDO"}
    bl_property = "gloss"

    gloss: EnumProperty(name="Gloss", items=lambda _self, _context: _offered)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            entries = scene_lexicon(context).search("", "")
        except SignLangError as error:
            return self.refuse(error)
        _offered[:] = [(e.gloss, f"{e.gloss}  {e.details.get('words', '')}", "") for e in entries]
        context.window_manager.invoke_search_popup(self)
        return {"CANCELLED"}

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return self.insert(context, "-".join(self.gloss.split()), from_scene=True)


class SIGNLANG_OT_insert_point(_Inserting, bpy.types.Operator):
    """Add a point after the chosen row"""

    bl_idname = "signlang.insert_point"
    bl_label = "Point"

    target: StringProperty(
        name="Target",
        description="A gloss or a place; empty is the previous sign",
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return self.insert(context, f"IX:{self.target}" if self.target else "IX")


class SIGNLANG_OT_insert_pause(_Inserting, SentenceVerb, bpy.types.Operator):
    """Add a pause after the chosen row"""

    bl_idname = "signlang.insert_pause"
    bl_label = "Pause"

    length: EnumProperty(
        name="Length",
        items=[(",", "Short", "A quarter of a second"), (".", "Long", "Half a second")],
    )

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return self.insert(context, self.length)


class SIGNLANG_OT_insert_action(_Inserting, bpy.types.Operator):
    """Use an Action that was keyed on this armature as a sign"""

    bl_idname = "signlang.insert_action"
    bl_label = "Action"

    action: StringProperty(name="Action", search=own_actions)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return self.insert(context, "-".join(self.action.split()))


class SIGNLANG_OT_remove_item(SentenceVerb, bpy.types.Operator):
    """Take the chosen row out of the sentence"""

    bl_idname = "signlang.remove_item"
    bl_label = "Remove"

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).remove(chosen_row(context))


class SIGNLANG_OT_move_item(SentenceVerb, bpy.types.Operator):
    """Move the chosen row earlier or later, with its edits"""

    bl_idname = "signlang.move_item"
    bl_label = "Move"

    by: IntProperty(name="Rows", default=1)

    def run(self, context: bpy.types.Context) -> Timeline | None:
        row, workbench = chosen_row(context), bench(context)
        to = min(max(row + self.by, 0), len(workbench.items) - 1)
        timeline = workbench.move(row, to)
        context.scene.signlang_editor.row = to
        return timeline


class SIGNLANG_OT_new_sentence(SignerVerb, bpy.types.Operator):
    """Add an empty sentence after the last one"""

    bl_idname = "signlang.new_sentence"
    bl_label = "New Sentence"

    def run(self, context: bpy.types.Context) -> None:
        bench(context).new_sentence()


class SIGNLANG_OT_remove_sentence(SignerVerb, bpy.types.Operator):
    """Remove the sentence and its strips"""

    bl_idname = "signlang.remove_sentence"
    bl_label = "Remove Sentence"

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return None if bench(context).stored.line else "There is no sentence"

    def run(self, context: bpy.types.Context) -> None:
        self.warn(bench(context).remove_sentence())
