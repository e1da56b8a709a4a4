"""What SignLang stores in a .blend file. `docs/architecture.md` describes the format."""

import atexit
import os
from pathlib import Path

import bpy
from bpy.app.handlers import persistent
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...language.sentence import FPS_RANGE
from ...lexicon.entries import Lexicon
from ...support.errors import SignLangError
from ...support.resources import DEMOS, lexicon_name
from . import watch

FORMAT = 1


class SIGNLANG_PG_lexicon(bpy.types.PropertyGroup):
    folder: StringProperty(name="Lexicon", default=DEMOS[0])
    relative: StringProperty(description="The folder from the saved file, for when both are moved")
    clip_fps: FloatProperty(
        name="Clip Rate",
        description="Frames a second of clips whose own rate is missing or wrong; 0 takes each file's",
        min=0,
        max=FPS_RANGE[1],
        options=set(),
    )
    encoding: StringProperty(
        name="Encoding",
        description="Text encoding of the lexicon's files, such as cp932; empty guesses it",
    )

    def location(self) -> str:
        if self.relative and bpy.data.filepath:
            moved = os.path.normpath(Path(bpy.data.filepath).parent / self.relative)
            if os.path.isdir(moved):
                return moved
        return self.folder

    def arguments(self) -> tuple[str, float | None, str | None]:
        """What to open it with."""
        return self.location(), round(self.clip_fps, 4) or None, self.encoding or None

    def point_at(self, lexicon: Lexicon) -> None:
        self.folder, self.relative = lexicon_name(lexicon.folder), ""
        self.clip_fps, self.encoding = lexicon.reader.fps or 0, lexicon.reader.encoding or ""

    def relate_to(self, saved: str) -> None:
        self.folder = self.location()
        try:
            relative = (
                "" if self.folder in DEMOS else os.path.relpath(self.folder, Path(saved).parent)
            )
        except ValueError:  # on another drive
            relative = ""
        self.relative = relative.replace(os.sep, "/")


class SIGNLANG_PG_source(bpy.types.PropertyGroup):
    """An animator's own Action that a sign is taken from. Holding it here keeps it in the file."""

    action: PointerProperty(type=bpy.types.Action)
    # For a sign whose strip was edited: the stretch of the recording that the Action stands for.
    clip_in: FloatProperty()
    clip_out: FloatProperty()
    frames: IntProperty()
    mirror: BoolProperty()


class SIGNLANG_PG_problem(bpy.types.PropertyGroup):
    frame: IntProperty()


class SIGNLANG_PG_sentence(bpy.types.PropertyGroup):
    uid: IntProperty()
    state: StringProperty(description="See state.py")
    start: IntProperty()
    lexicon: PointerProperty(type=SIGNLANG_PG_lexicon)
    reworks: CollectionProperty(type=SIGNLANG_PG_source)  # named after their segments
    actions: CollectionProperty(type=SIGNLANG_PG_source)  # named after their glosses
    problems: CollectionProperty(type=SIGNLANG_PG_problem)
    rows: CollectionProperty(type=bpy.types.PropertyGroup)  # one for each item, for the sidebar
    row: IntProperty()
    draft: StringProperty(description="Text that has been typed but not built")
    text: StringProperty(name="Text", description="Ordinary text, to draft glosses from")
    account: CollectionProperty(type=bpy.types.PropertyGroup)  # a line for each word of the text
    refusal: StringProperty(description="Why the last change in the sidebar was not made")


class SIGNLANG_PG_signer(bpy.types.PropertyGroup):
    format: IntProperty()
    last_uid: IntProperty()
    sentences: CollectionProperty(type=SIGNLANG_PG_sentence)
    active: IntProperty()
    layer: PointerProperty(type=bpy.types.Action)  # that holds the control points as keys
    combining: BoolProperty(description="Whether the active Action combines because of the layer")
    control_points: StringProperty(description="See control_points.py")
    previewed: StringProperty(description="The gloss whose whole clip is being shown")
    previewed_use: IntProperty(description="Its place in the sentence; -1 for the lexicon's sign")

    @property
    def sentence(self) -> SIGNLANG_PG_sentence | None:
        return self.sentences[self.active] if 0 <= self.active < len(self.sentences) else None


def stored(armature: bpy.types.Object) -> SIGNLANG_PG_signer:
    ensure_registered()
    signer = armature.signlang
    if signer.format > FORMAT:
        raise SignLangError(
            f"The sentences of '{armature.name}' were made by a newer SignLang. Update it."
        )
    return signer


def relate_lexicons(scenes: list[bpy.types.Scene], saved: str) -> None:
    for scene in scenes:
        armatures = (
            thing for thing in scene.objects if thing.type == "ARMATURE" and not thing.library
        )
        sentences = [sentence for armature in armatures for sentence in armature.signlang.sentences]
        for lexicon in (scene.signlang, *(sentence.lexicon for sentence in sentences)):
            if lexicon.folder not in DEMOS:
                lexicon.relate_to(saved)


@persistent
def _before_saving(path: str = "") -> None:
    if path and not Path(path).parent.name.startswith(".signlang-"):  # a draft has been seen to
        relate_lexicons([scene for scene in bpy.data.scenes if not scene.library], path)


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        SIGNLANG_PG_lexicon,
        SIGNLANG_PG_source,
        SIGNLANG_PG_problem,
        SIGNLANG_PG_sentence,
        SIGNLANG_PG_signer,
    )
)


def ensure_registered() -> None:
    """Register the properties, unless this or another copy of SignLang has done so."""
    if hasattr(bpy.types.Object, "signlang"):
        return
    _register_classes()
    bpy.types.Scene.signlang = PointerProperty(type=SIGNLANG_PG_lexicon)
    bpy.types.Object.signlang = PointerProperty(type=SIGNLANG_PG_signer)
    bpy.app.handlers.save_pre.append(_before_saving)
    watch.register()
    atexit.register(unregister)  # the bpy module of 4.5 hangs at exit while classes are registered


def unregister() -> None:
    atexit.unregister(unregister)
    if SIGNLANG_PG_signer.is_registered:
        watch.unregister()
        if _before_saving in bpy.app.handlers.save_pre:
            bpy.app.handlers.save_pre.remove(_before_saving)
        del bpy.types.Scene.signlang, bpy.types.Object.signlang
        _unregister_classes()


def scene_lexicon() -> SIGNLANG_PG_lexicon:
    return bpy.context.scene.signlang


def first_frame() -> int:
    return bpy.context.scene.frame_start
