"""Open clips and lexicons, with Blender behind the formats that need it. Part of the API's layer."""

from pathlib import Path

from ..formats import vrm
from ..lexicon.entries import Lexicon
from ..support.files import FilePath
from ..support.resources import DEMOS, lexicon_folder
from .clip_cache import Animations, Converted
from .clips import ClipReader
from .folder import open_folder


def _convert(path: Path) -> Animations:
    from ..blender.io.converting import read_clips

    bones, expressions = vrm.humanoid(path)
    return {
        name: Converted(clip, face, tuple(pair for pair in bones if pair[1] in clip.skeleton.names))
        for name, (clip, face) in read_clips(path, expressions).items()
    }


def clip_reader(clip_fps: float | None = None, encoding: str | None = None) -> ClipReader:
    return ClipReader(_convert, clip_fps, encoding)


def open_lexicon(
    folder: FilePath = DEMOS[0],
    clip_fps: float | None = None,
    encoding: str | None = None,
) -> Lexicon:
    """List the signs in a folder, or in a demo lexicon by its name. No clip is read until it is used."""
    return open_folder(lexicon_folder(folder), clip_reader(clip_fps, encoding))


def opened(lexicon: Lexicon | FilePath) -> Lexicon:
    return lexicon if isinstance(lexicon, Lexicon) else open_lexicon(lexicon)
