"""Operators on the lexicon and its signs."""

from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty

from ..signlang_addon import api
from ..signlang_addon.api.revisions import sign_from_copy
from ..signlang_addon.api.terms import (
    CLIP_SUFFIXES,
    DEMOS,
    Sign,
    SignLangError,
    Timeline,
    is_name,
)
from . import browser, following
from .base import SignerVerb, Verb, bench, glob_of, scene_lexicon
from .browser import chosen_gloss

_DETAILS = ("words", "reading", "mouthing", "topic", "language", "licence")
_FLAGS = ("anchored", "reviewed")
FIXED = "A demo lexicon or a zip cannot be changed. Use Copy Lexicon in the lexicon's menu"


def use_lexicon(operator: Verb, context: bpy.types.Context, folder: str) -> None:
    lexicon = api.open_lexicon(bpy.path.abspath(folder), *context.scene.signlang.arguments()[1:])
    context.scene.signlang.point_at(lexicon)
    browser.refresh(context, lexicon)
    operator.warn(lexicon.warnings)


def play(context: bpy.types.Context) -> None:
    if context.screen and not bpy.app.background and not context.screen.is_animation_playing:
        bpy.ops.screen.animation_play()


def relayed(
    chooser: bpy.types.Operator, operator: Callable[..., object], **options: str
) -> set[str]:
    """Start long work with the file that was chosen, since a file browser's operator cannot go on."""
    try:
        operator("INVOKE_DEFAULT", **options)
    except RuntimeError as error:  # its refusal
        chooser.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
    return {"FINISHED"}


class _ChoosesFolder(Verb):
    directory: StringProperty(name="Folder", subtype="DIR_PATH", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.directory:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class SIGNLANG_OT_import_signs(_ChoosesFolder, bpy.types.Operator):
    """Make a folder of clips the lexicon"""

    bl_idname = "signlang.import_signs"
    bl_label = "Import Signs"

    def run(self, context: bpy.types.Context) -> None:
        name = self.directory.rstrip("/\\")
        use_lexicon(self, context, name if is_name(name) else self.directory)


class SIGNLANG_OT_import_zip(Verb, bpy.types.Operator):
    """Make a zip of clips the lexicon, as it was downloaded"""

    bl_idname = "signlang.import_zip"
    bl_label = "Import a Zip"

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.zip", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        use_lexicon(self, context, self.filepath)


class SIGNLANG_OT_copy_lexicon(_ChoosesFolder, bpy.types.Operator):
    """Copy the lexicon to a folder of your own, and use the copy, also for the sentences so far"""

    bl_idname = "signlang.copy_lexicon"
    bl_label = "Copy Lexicon"

    def run(self, context: bpy.types.Context) -> None:
        original = scene_lexicon(context)
        api.copy_lexicon(original, bpy.path.abspath(self.directory))
        use_lexicon(self, context, self.directory)
        sign_from_copy(original, scene_lexicon(context))


class SIGNLANG_OT_add_clips(Verb, bpy.types.Operator):
    """Copy clips into the lexicon. While a demo lexicon is in use, their folder becomes the lexicon"""

    bl_idname = "signlang.add_clips"
    bl_label = "Add Clips to the Sign Lexicon"

    directory: StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN"})
    files: CollectionProperty(
        type=bpy.types.OperatorFileListElement, options={"SKIP_SAVE", "HIDDEN"}
    )
    filter_glob: StringProperty(default=glob_of(CLIP_SUFFIXES), options={"HIDDEN"})

    invoke = _ChoosesFolder.invoke

    def run(self, context: bpy.types.Context) -> None:
        if context.scene.signlang.folder in DEMOS:
            use_lexicon(self, context, self.directory)
        else:
            api.add_clips(
                scene_lexicon(context), [Path(self.directory, file.name) for file in self.files]
            )
            browser.refresh(context)


class SIGNLANG_FH_clips(bpy.types.FileHandler):
    bl_label = "Sign clips"
    bl_import_operator = "signlang.add_clips"
    bl_file_extensions = ";".join(CLIP_SUFFIXES)

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


class SIGNLANG_OT_edit_sign(Verb, bpy.types.Operator):
    """Edit the sign's details, and its in and out points, in lexicon.csv"""

    bl_idname = "signlang.edit_sign"
    bl_label = "Edit Sign"
    bl_options = {"REGISTER"}  # undo cannot take back a change to a file

    gloss: StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    words: StringProperty(
        name="Words", description="What it means, with semicolons between", options={"SKIP_SAVE"}
    )
    reading: StringProperty(name="Reading", options={"SKIP_SAVE"})
    mouthing: StringProperty(name="Mouthing", options={"SKIP_SAVE"})
    topic: StringProperty(name="Topic", options={"SKIP_SAVE"})
    language: StringProperty(name="Language", options={"SKIP_SAVE"})
    licence: StringProperty(name="Licence", options={"SKIP_SAVE"})
    anchored: BoolProperty(name="Made on the Body", options={"SKIP_SAVE"})
    reviewed: BoolProperty(name="Reviewed by a Fluent Signer", options={"SKIP_SAVE"})
    clip_in: FloatProperty(
        name="In", description="Seconds", min=0, precision=3, options={"SKIP_SAVE"}
    )
    clip_out: FloatProperty(
        name="Out", description="Seconds", min=0, precision=3, options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(FIXED)
        return not context.scene.signlang.is_fixed

    def _present(self, context: bpy.types.Context) -> dict[str, object]:
        lexicon = scene_lexicon(context)
        entry = lexicon[self.gloss or chosen_gloss(context)]
        self.gloss = entry.gloss
        points = dict(
            zip(("clip_in", "clip_out"), api.in_out_points(lexicon, entry.gloss), strict=True)
        )
        return (
            points
            | {name: entry.details.get(name, "") for name in _DETAILS}
            | {name: bool(entry.flag(name)) for name in _FLAGS}
        )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            for name, value in self._present(context).items():
                setattr(self, name, value)
        except SignLangError as error:
            return self.refuse(error)
        return context.window_manager.invoke_props_dialog(self, title=self.gloss)

    def run(self, context: bpy.types.Context) -> None:
        present, lexicon = self._present(context), scene_lexicon(context)
        given = {
            name: getattr(self, name) for name in present if self.properties.is_property_set(name)
        }
        points = {n: given.pop(n) for n in ("clip_in", "clip_out") if n in given}
        if points := {
            name: value for name, value in points.items() if abs(value - present[name]) > 1e-4
        }:
            entry = lexicon[self.gloss]
            api.set_in_out(
                lexicon,
                self.gloss,
                **{"clip_in": entry.clip_in, "clip_out": entry.clip_out} | points,
            )
        changed = {
            n: ("yes" if v else "no") if n in _FLAGS else v
            for n, v in given.items()
            if v != present[n]
        }
        if changed:
            api.set_details(lexicon, self.gloss, **changed)
        browser.refresh(context)


class SIGNLANG_OT_preview_sign(SignerVerb, bpy.types.Operator):
    """Show the sign's whole clip on the signer, with its in and out points as markers"""

    bl_idname = "signlang.preview_sign"
    bl_label = "Preview"

    gloss: StringProperty(
        name="Gloss", description="Empty takes the sign chosen in the list", options={"SKIP_SAVE"}
    )
    use: BoolProperty(
        name="This Use",
        description="Show the sentence's chosen sign, to trim that use alone",
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> None:
        workbench, editor = bench(context), context.scene.signlang_editor
        if not self.use:
            workbench.preview(self.gloss or chosen_gloss(context), scene_lexicon(context))
        elif isinstance(editor.item, Sign):
            workbench.preview(editor.item.gloss, workbench.lexicon, editor.row)
        else:
            raise SignLangError("Choose a sign in the sentence.")
        following.soon()  # It watches the markers for as long as the preview lasts.
        play(context)


class SIGNLANG_OT_end_preview(SignerVerb, bpy.types.Operator):
    """Show the sentence again"""

    bl_idname = "signlang.end_preview"
    bl_label = "End Preview"

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return None if bench(context).previewed[0] else "No sign is being previewed"

    def run(self, context: bpy.types.Context) -> None:
        bench(context).end_preview()


class SIGNLANG_OT_set_in_out(SignerVerb, bpy.types.Operator):
    """Set the in or out point at the playhead: of the sign being previewed, or of the one that is playing"""

    bl_idname = "signlang.set_in_out"
    bl_label = "Set In or Out"

    point: EnumProperty(
        name="Point",
        items=[("IN", "In", ""), ("OUT", "Out", ""), ("AUTO", "Automatic", "Unset both")],
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        gloss, index = bench(context).previewed
        if not gloss:
            playing = bench(context).clip_time(context.scene.frame_current_final) is not None
            return None if playing else "Preview a sign, or move the playhead into one"
        fixed = index < 0 and context.scene.signlang.is_fixed
        return FIXED if fixed else None

    def run(self, context: bpy.types.Context) -> Timeline | None:
        workbench, frame = bench(context), context.scene.frame_current_final
        (gloss, index), seconds = workbench.previewed, round(workbench.clip_time(frame), 4)
        index = index if gloss else workbench.choose(frame)
        points = {
            "IN": {"clip_in": seconds},
            "OUT": {"clip_out": seconds},
            "AUTO": {"clip_in": None, "clip_out": None},
        }[self.point]
        return workbench.trim(index, **points)
