"""Operators on HamNoSys that is pasted into the sidebar."""

import bpy
from bpy.app.translations import pgettext_rpt

from ..signlang_addon import api
from ..signlang_addon.api.pasting import PASTED, pasted
from . import browser
from .base import SignerVerb, Verb, bench, scene_lexicon
from .capture import destination
from .lexicon import play, use_lexicon

_EMPTY = "Paste HamNoSys first"


class SIGNLANG_OT_preview_hamnosys(SignerVerb, bpy.types.Operator):
    """Show the pasted HamNoSys on the signer. Nothing is saved"""

    bl_idname = "signlang.preview_hamnosys"
    bl_label = "Preview"

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return None if context.window_manager.signlang.hamnosys.strip() else _EMPTY

    def run(self, context: bpy.types.Context) -> None:
        lexicon, workbench = pasted(context.window_manager.signlang.hamnosys), bench(context)
        workbench.preview(PASTED, lexicon)
        self.warn(lexicon.take(PASTED, workbench.rig.body).warnings)
        play(context)


class SIGNLANG_OT_save_hamnosys(Verb, bpy.types.Operator):
    """Add the pasted HamNoSys to the lexicon as a sign"""

    bl_idname = "signlang.save_hamnosys"
    bl_label = "Save as Sign"
    bl_options = {"UNDO"}  # redoing it would add the sign again

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(bpy.app.translations.pgettext_tip(_EMPTY))
        return bool(context.window_manager.signlang.hamnosys.strip())

    def run(self, context: bpy.types.Context) -> None:
        fields = context.window_manager.signlang
        folder = destination(context, fields.gloss)
        own = folder if context.scene.signlang.is_fixed else scene_lexicon(context)
        gloss = api.add_hamnosys(own, fields.gloss, fields.hamnosys)
        use_lexicon(self, context, str(folder))
        browser.choose(context, gloss)
        if bpy.ops.signlang.end_preview.poll() and bench(context).previewed[0] == PASTED:
            bench(context).preview(gloss, scene_lexicon(context))
        self.report({"INFO"}, pgettext_rpt("Added the sign {}.").format(gloss))
