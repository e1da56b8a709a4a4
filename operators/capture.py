"""Operators that capture a new sign, from a file or live."""

from pathlib import Path

import bpy
from bpy.props import StringProperty

from ..signlang_addon.api.capturing import filed, looked_up
from ..signlang_addon.api.recordings import RECORDINGS, LiveTake, read_recording
from ..signlang_addon.api.terms import (
    SENSOR_SUFFIXES,
    SignLangError,
    Steps,
    check_new_gloss,
    lexicon_folder,
)
from . import browser, takes
from .base import LongVerb, SignerVerb, Verb, active_armature, bench, glob_of, scene_lexicon
from .lexicon import relayed, use_lexicon
from .takes import Studio


def destination(context: bpy.types.Context, gloss: str) -> Path:
    settings = context.window_manager.signlang_capture
    if not context.scene.signlang.is_fixed:
        folder = lexicon_folder(context.scene.signlang.arguments()[0])
    elif settings.folder:
        folder = Path(bpy.path.abspath(settings.folder))
    else:
        raise SignLangError(
            "A demo lexicon or a zip cannot be changed. Choose a folder to save in."
        )
    check_new_gloss(folder, gloss)
    return folder


def _show_result(operator: Verb, context: bpy.types.Context, folder: Path) -> None:
    """Choose the new sign in the list, and play it with its in and out points."""
    gloss = Studio.last.gloss
    operator.warn(Studio.last.warnings)
    use_lexicon(operator, context, str(folder))
    browser.choose(context, gloss)
    if not Studio.live and bpy.ops.signlang.preview_sign.poll():
        bench(context).preview(gloss, scene_lexicon(context))
    operator.report({"INFO"}, bpy.app.translations.pgettext_rpt("Added the sign {}.").format(gloss))


class _ChoosesFile:
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})

    def choose(self, context: bpy.types.Context) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class SIGNLANG_OT_choose_recording(_ChoosesFile, bpy.types.Operator):
    """Add a video, a .pose file or sensor records to the lexicon as a sign"""

    bl_idname = "signlang.choose_recording"
    bl_label = "Capture from a File"
    bl_options = {"INTERNAL"}

    filter_glob: StringProperty(default=glob_of(RECORDINGS), options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.choose(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        return relayed(self, bpy.ops.signlang.capture, filepath=self.filepath)


class SIGNLANG_OT_capture(LongVerb, bpy.types.Operator):
    """Add a video, a .pose file or sensor records to the lexicon as a sign"""

    bl_idname = "signlang.capture"
    bl_label = "Capture"
    bl_options = {"UNDO"}  # redoing it with other settings would add the sign again

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    gloss: StringProperty(
        description="Empty takes the panel's, or else the file's name", options={"SKIP_SAVE"}
    )

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        settings, path = (
            context.window_manager.signlang_capture,
            Path(bpy.path.abspath(self.filepath)),
        )
        gloss = self.gloss or settings.gloss or path.stem
        folder = destination(context, gloss)
        recording = yield from read_recording(path, settings.setup(context))
        take, Studio.last = filed(recording, folder, gloss)
        Studio.last = yield from looked_up(take, Studio.last, folder, recording.setup.encoding)
        _show_result(self, bpy.context, folder)


class SIGNLANG_OT_follow(_ChoosesFile, SignerVerb, bpy.types.Operator):
    """Move the signer live, by a file of sensor records that is still being written"""

    bl_idname = "signlang.follow"
    bl_label = "Follow a File"
    bl_options = set()

    filter_glob: StringProperty(default=glob_of(SENSOR_SUFFIXES), options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return "A file is being followed" if Studio.live else None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.execute(context) if self.filepath else self.choose(context)

    def run(self, context: bpy.types.Context) -> None:
        setup = context.window_manager.signlang_capture.setup(context)
        takes.follow(LiveTake(bpy.path.abspath(self.filepath), setup), active_armature(context))


class _LiveVerb(Verb):
    bl_options = set()
    while_recording = False

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(
            "Record first" if cls.while_recording else "Follow a file, and stop recording"
        )
        return Studio.live is not None and (Studio.live.start is not None) == cls.while_recording


class SIGNLANG_OT_take_stance(_LiveVerb, bpy.types.Operator):
    """Calibrate now, while the performer's arms hang straight with the palms to the thighs"""

    bl_idname = "signlang.take_stance"
    bl_label = "Stance"

    def run(self, context: bpy.types.Context) -> None:
        takes.catch_up()
        Studio.live.take_stance()
        takes.show()


class SIGNLANG_OT_record(_LiveVerb, bpy.types.Operator):
    """Begin a take"""

    bl_idname = "signlang.record"
    bl_label = "Record"

    def run(self, context: bpy.types.Context) -> None:
        gloss = context.window_manager.signlang_capture.gloss
        Studio.destination = destination(context, gloss), gloss
        Studio.broken = False  # what broke the last take need not break this one
        takes.catch_up()
        if Studio.broken:
            raise SignLangError(Studio.problem)
        Studio.live.record()


class SIGNLANG_OT_stop_recording(_LiveVerb, LongVerb, bpy.types.Operator):
    """End the take, and add it to the lexicon"""

    bl_idname = "signlang.stop_recording"
    bl_label = "Stop"
    while_recording = True

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        gloss, live = context.window_manager.signlang_capture.gloss, Studio.live
        takes.catch_up()
        if not live.recorded:
            live.start = None
            raise SignLangError(Studio.problem or "No record has come since Record.")
        # Until it is saved the take goes on, so that a refusal can be put right.
        folder = destination(context, gloss)
        take, saved = filed(takes.recording(), folder, gloss)
        live.start, Studio.last = None, saved
        Studio.last = yield from looked_up(take, saved, folder, live.setup.encoding)
        _show_result(self, bpy.context, folder)


class SIGNLANG_OT_end_following(_LiveVerb, bpy.types.Operator):
    """Stop following the file, and give the signer its pose back"""

    bl_idname = "signlang.end_following"
    bl_label = "End"

    def run(self, context: bpy.types.Context) -> None:
        takes.leave()
