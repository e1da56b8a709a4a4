"""Where a scene's or a sentence's lexicon is, also after the project has been moved."""

import os
from pathlib import Path

import bpy
from bpy.props import FloatProperty, StringProperty

from ...editing.document import Source
from ...language.sentence import FPS_RANGE
from ...lexicon.entries import Lexicon
from ...support.lexicon_names import is_public, lexicon_name, zip_of
from ...support.resources import DEMOS


def source_of(lexicon: Lexicon) -> Source:
    return Source(lexicon_name(lexicon.folder), "", lexicon.reader.fps, lexicon.reader.encoding)


def arguments(source: Source) -> tuple[str, float | None, str | None]:
    """What to open the lexicon with. Its path from the saved file counts first."""
    folder = source.folder
    if source.relative and bpy.data.filepath:
        moved = os.path.normpath(Path(bpy.data.filepath).parent / source.relative)
        folder = moved if os.path.exists(moved) else folder
    return folder, source.clip_fps, source.encoding


def related(source: Source, saved: str) -> Source:
    folder = arguments(source)[0]
    named = folder in DEMOS or is_public(folder)
    try:
        relative = "" if named else os.path.relpath(folder, Path(saved).parent)
    except ValueError:  # It is on another drive.
        relative = ""
    return source._replace(folder=folder, relative=relative.replace(os.sep, "/"))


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
        description="Text encoding of the lexicon's files, such as cp932; empty is Unicode",
    )

    @property
    def source(self) -> Source:
        rate = round(self.clip_fps, 4) or None
        return Source(self.folder, self.relative, rate, self.encoding or None)

    @source.setter
    def source(self, source: Source) -> None:
        self.folder, self.relative = source[:2]
        self.clip_fps, self.encoding = source.clip_fps or 0, source.encoding or ""

    @property
    def is_fixed(self) -> bool:
        """Whether it is a demo or a zip, which cannot be changed."""
        return self.folder in DEMOS or bool(zip_of(Path(self.arguments()[0])))

    def arguments(self) -> tuple[str, float | None, str | None]:
        return arguments(self.source)

    def point_at(self, lexicon: Lexicon) -> None:
        self.source = source_of(lexicon)
