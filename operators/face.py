"""Operators on text and on the face."""

import bpy
from bpy.props import FloatProperty, StringProperty

from ..signlang_addon import api
from ..signlang_addon.api.terms import Timeline
from .base import SignerVerb, bench, scene_lexicon


class SIGNLANG_OT_draft(SignerVerb, bpy.types.Operator):
    """Draft glosses from the text, by the lexicon's rules. Read and edit them, and then Build"""

    bl_idname = "signlang.draft"
    bl_label = "Draft Glosses"

    text: StringProperty(
        name="Text", description="Empty takes the sidebar's", options={"SKIP_SAVE"}
    )

    def run(self, context: bpy.types.Context) -> None:
        text = self.text or context.scene.signlang_editor.source
        draft, warnings = api.gloss(text, scene_lexicon(context))
        bench(context).propose(text, draft)
        self.warn(warnings)


def _shape_keys(_operator: bpy.types.Operator, context: bpy.types.Context, _text: str) -> list[str]:
    return bench(context).shape_keys()


class SIGNLANG_OT_set_expression(SignerVerb, bpy.types.Operator):
    """Choose the shape keys that make this expression"""

    bl_idname = "signlang.set_expression"
    bl_label = "Set Expression"

    expression: StringProperty(name="Expression", options={"HIDDEN"})
    key: StringProperty(
        name="Shape Key",
        description="Empty finds the keys by their names",
        search=_shape_keys,
        options={"SKIP_SAVE"},
    )
    second: StringProperty(
        name="And",
        description="Another, such as the other side's",
        search=_shape_keys,
        options={"SKIP_SAVE"},
    )
    weight: FloatProperty(name="Weight", default=1, min=0, max=1)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, title=self.expression)

    def run(self, context: bpy.types.Context) -> Timeline | None:
        keys = {key: round(self.weight, 3) for key in (self.key, self.second) if key}
        return bench(context).correct_face_map(self.expression, keys or None)
