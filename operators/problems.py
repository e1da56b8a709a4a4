"""Operators on the problems that the sidebar lists."""

import bpy
from bpy.props import IntProperty, StringProperty

from ..signlang_addon.api.review import Review
from ..signlang_addon.api.terms import SignLangError
from . import playhead
from .base import SignerVerb, bench


class SIGNLANG_OT_jump(bpy.types.Operator):
    """Move the playhead to where the problem is"""

    bl_idname = "signlang.jump"
    bl_label = "Jump to Frame"
    bl_options = {"INTERNAL"}

    frame: IntProperty(name="Frame")

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.frame_set(self.frame)
        return {"FINISHED"}


class SIGNLANG_OT_next_problem(SignerVerb, bpy.types.Operator):
    """Go to the next problem, in this sentence or a later one"""

    bl_idname = "signlang.next_problem"
    bl_label = "Next Problem"
    bl_options = set()

    def run(self, context: bpy.types.Context) -> None:
        workbench, review = bench(context), Review(bench(context))
        every = [
            (index, problem.frame)
            for index, line in enumerate(review.document.lines)
            for problem in review.problems(line)
        ]
        if not every:
            raise SignLangError("No problems are left.")
        here = workbench.stored.active, context.scene.frame_current
        index, frame = next((own for own in every if own > here), every[0])
        playhead.take_up(workbench, index)
        if (found := workbench.item_at(frame)) and found[0] == index:
            workbench.stored.row = found[1]
        playhead.go_to(frame)


class SIGNLANG_OT_dismiss(SignerVerb, bpy.types.Operator):
    """Stop showing this problem. One of a sign or of the character goes in every sentence"""

    bl_idname = "signlang.dismiss"
    bl_label = "Dismiss"
    bl_options = {"UNDO"}

    message: StringProperty(name="Message")

    def run(self, context: bpy.types.Context) -> None:
        Review(bench(context)).dismiss(bench(context).line, self.message)


class SIGNLANG_OT_show_dismissed(SignerVerb, bpy.types.Operator):
    """Show the problems that were dismissed again"""

    bl_idname = "signlang.show_dismissed"
    bl_label = "Show Dismissed Problems"

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return None if Review(bench(context)).has_dismissed() else "None has been dismissed"

    def run(self, context: bpy.types.Context) -> None:
        Review(bench(context)).recall()
