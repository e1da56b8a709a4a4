"""Operators that fetch a public lexicon, or the tools that read video."""

import bpy
from bpy.app.translations import pgettext_rpt
from bpy.props import StringProperty

from ..signlang_addon.api.getting import getting, video_tools
from ..signlang_addon.api.terms import Steps
from . import browser
from .base import LongVerb
from .lexicon import relayed


class SIGNLANG_OT_get_signs(LongVerb, bpy.types.Operator):
    """Download the public lexicon from its source, if it is not here yet, and make it the lexicon"""

    bl_idname = "signlang.get_signs"
    bl_label = "Get Signs"
    bl_options = {"UNDO"}

    name: StringProperty(description="Empty takes the panel's", options={"SKIP_SAVE"})
    filepath: StringProperty(
        description="The file as it was downloaded. Empty downloads it",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        name, notes = self.name or context.window_manager.signlang.public, list[str]()
        lexicon = yield from getting(name, bpy.path.abspath(self.filepath), notes.append)
        bpy.context.scene.signlang.point_at(lexicon)
        bpy.context.window_manager.signlang.search = ""
        browser.refresh(bpy.context, lexicon)
        self.warn(notes)
        self.report({"INFO"}, pgettext_rpt("{} has {:,} signs.").format(name, len(lexicon)))


class SIGNLANG_OT_get_signs_from_file(bpy.types.Operator):
    """Take the public lexicon from a file that you have downloaded from its source"""

    bl_idname = "signlang.get_signs_from_file"
    bl_label = "From a File"
    bl_options = {"INTERNAL", "UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.zip;*.sigml", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if not self.filepath:  # With no file, the other operator would download the lexicon.
            return {"CANCELLED"}
        return relayed(self, bpy.ops.signlang.get_signs, filepath=self.filepath)


class SIGNLANG_OT_get_video_tools(LongVerb, bpy.types.Operator):
    """Download what reads a video. Videos stay on this computer"""

    bl_idname = "signlang.get_video_tools"
    bl_label = "Get Video Tools"
    bl_options = set()

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        folder = yield from video_tools.fetch()
        self.report({"INFO"}, pgettext_rpt("The video tools are in {}.").format(folder))
