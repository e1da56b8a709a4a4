"""Operators for a client's revisions, and for sliding signs in the NLA editor."""

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..signlang_addon.api.revisions import replace_in_scene
from ..signlang_addon.api.terms import CLIP_SUFFIXES, SignLangError, Steps, Timeline
from . import browser, following
from .base import (
    LongVerb,
    SentenceVerb,
    SignerVerb,
    Verb,
    active_armature,
    bench,
    glob_of,
    scene_lexicon,
)
from .lexicon import FIXED

_keys: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


def _others(_operator: object, context: bpy.types.Context, _text: str = "") -> list[str]:
    own = active_armature(context)
    return [o.name for o in context.view_layer.objects if o.type == "ARMATURE" and o != own]


class SIGNLANG_OT_move_to_character(SignerVerb, LongVerb, bpy.types.Operator):
    """Move all sentences, with their cues, places and edits, to another character in the scene"""

    bl_idname = "signlang.move_to_character"
    bl_label = "Move to Character"

    armature: StringProperty(name="Character", search=_others, options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        if not bench(context).stored.document.frames:
            return "Build a sentence first"
        return None if _others(None, context) else "Bring another character into the scene first"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.armature:
            return super().invoke(context, event)
        self.armature = _others(self, context)[0]
        return context.window_manager.invoke_props_dialog(self)

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        other = context.view_layer.objects.get(self.armature)
        if other is None:
            raise SignLangError(f"The scene has no character '{self.armature}'.")
        self.warn((yield from bench(context).moving_to(other)))


class SIGNLANG_OT_replace_take(Verb, bpy.types.Operator):
    """Give the sign another recording, in the lexicon and wherever it is signed. The old one is set aside"""

    bl_idname = "signlang.replace_take"
    bl_label = "Replace Take"
    bl_options = {"UNDO"}  # It changes files, so it cannot be run again with other options.

    gloss: StringProperty(
        name="Sign", description="Empty takes the sign chosen in the list", options={"SKIP_SAVE"}
    )
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default=glob_of(CLIP_SUFFIXES), options={"HIDDEN"})
    keep_points: BoolProperty(
        name="Keep In and Out Points",
        description="For a take with the same timing. Otherwise they are found anew",
    )
    keep_corrections: BoolProperty(
        name="Keep Corrections",
        description="Those in the lexicon and in the sentences, stretched to the new take's sign",
        default=True,
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(FIXED)
        return not context.scene.signlang.is_fixed

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.filepath:
            return self.execute(context)
        try:
            self.gloss = self.gloss or browser.chosen_gloss(context)
        except SignLangError as error:
            return self.refuse(error)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        gloss, clip = self.gloss or browser.chosen_gloss(context), bpy.path.abspath(self.filepath)
        keep = self.keep_points, self.keep_corrections
        self.warn(replace_in_scene(scene_lexicon(context), gloss, clip, *keep))
        browser.refresh(context)


class SIGNLANG_OT_slide_item(SentenceVerb, bpy.types.Operator):
    """Move the chosen row in time. The transitions around it give way"""

    bl_idname = "signlang.slide_item"
    bl_label = "Slide"

    frames: IntProperty(name="Frames", default=1)

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).slide(bench(context).stored.row, self.frames)


class SIGNLANG_OT_make_room(SentenceVerb, bpy.types.Operator):
    """Draw the transitions back from the selected signs while those are moved or scaled"""

    bl_idname = "signlang.make_room"
    bl_label = "Make Room"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if bench(context).make_room():
            following.soon()
        return {"PASS_THROUGH"}  # The same key or drag goes on to Blender's own tool.


def register() -> None:
    if keys := bpy.context.window_manager.keyconfigs.addon:
        keymap = keys.keymaps.new("NLA Editor", space_type="NLA_EDITOR")
        for key, how in (
            ("G", "PRESS"),
            ("S", "PRESS"),
            ("LEFTMOUSE", "CLICK_DRAG"),
            ("RIGHTMOUSE", "CLICK_DRAG"),
        ):
            _keys.append((keymap, keymap.keymap_items.new("signlang.make_room", key, how)))


def unregister() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
