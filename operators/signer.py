"""Operators that bring characters and clips into the scene."""

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from ..signlang_addon import api
from ..signlang_addon.api.terms import CLIP_SUFFIXES, SignLangError
from .base import Verb, active_armature, glob_of

DEMO_SENTENCE = "[happy=0.6: HELLO], IX:me NAME fs-ANNA. [whq: IX:you NAME WHAT]"


class SIGNLANG_OT_add_signer(Verb, bpy.types.Operator):
    """Add the bundled signer and make its armature active"""

    bl_idname = "signlang.add_signer"
    bl_label = "Add Signer"

    def run(self, context: bpy.types.Context) -> None:
        api.add_signer()


class SIGNLANG_OT_choose_signer(Verb, bpy.types.Operator):
    """Make this armature the active object"""

    bl_idname = "signlang.choose_signer"
    bl_label = "Choose Signer"
    bl_options = {"UNDO", "INTERNAL"}

    name: StringProperty(name="Armature")

    def run(self, context: bpy.types.Context) -> None:
        if self.name not in context.view_layer.objects:
            raise SignLangError(f"There is no armature '{self.name}'.")
        for thing in context.selected_objects:
            thing.select_set(False)
        context.view_layer.objects.active = context.view_layer.objects[self.name]
        context.view_layer.objects.active.select_set(True)


class SIGNLANG_OT_demo(Verb, bpy.types.Operator):
    """Add the bundled signer with a short ASL sentence, and play it"""

    bl_idname = "signlang.demo"
    bl_label = "Try a Sentence"

    def run(self, context: bpy.types.Context) -> None:
        animated = bool(bpy.data.actions)
        armature, lexicon = api.add_signer(), api.open_lexicon()
        timeline = api.build_sentence(armature, DEMO_SENTENCE, lexicon)
        context.scene.signlang.point_at(lexicon)
        if not animated:
            context.scene.frame_end = context.scene.frame_start + timeline.frames - 1
        if context.area and context.area.type == "VIEW_3D":
            api.workbench(armature).look_at(context.space_data)
            if not context.screen.is_animation_playing:
                bpy.ops.screen.animation_play()


class SIGNLANG_OT_import_clip(Verb, bpy.types.Operator, ImportHelper):
    """Import every frame of a clip as an Action"""

    bl_idname = "signlang.import_clip"
    bl_label = "Import Clip"

    filter_glob: StringProperty(default=glob_of(CLIP_SUFFIXES), options={"HIDDEN"})
    onto_active: BoolProperty(
        name="Onto the Active Armature",
        description="Otherwise the clip gets its own armature",
        default=True,
    )
    clip_fps: FloatProperty(
        name="Clip Rate", description="Frames a second; 0 reads it from the file", min=0
    )
    encoding: StringProperty(name="Encoding", description="Such as cp932; empty guesses it")

    def run(self, context: bpy.types.Context) -> None:
        armature = active_armature(context) if self.onto_active else None
        path = bpy.path.abspath(self.filepath)
        fps, encoding = round(self.clip_fps, 4) or None, self.encoding or None
        self.warn(api.import_clip(path, armature, fps, encoding)[1])
