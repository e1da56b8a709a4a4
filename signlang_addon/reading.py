"""Open clips and lexicons, with Blender behind the formats that need it. Part of the API's layer."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TypeVar

from .formats import vrm
from .formats.clip_cache import Converted
from .formats.clips import ClipReader
from .formats.lexicon_folder import open_folder
from .resources import DEMOS, lexicon_folder
from .signing.lexicon import Lexicon

FilePath = str | PathLike[str]
Progress = Callable[[int, int], None]  # steps done, and steps in all
T = TypeVar("T")


def _convert(path: Path) -> Converted:
    from .scene.converting import read_clip

    bones, expressions = vrm.humanoid(path)
    clip, face = read_clip(path, expressions)
    return Converted(clip, face, tuple(pair for pair in bones if pair[1] in clip.skeleton.names))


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


def paths_of(paths: FilePath | Iterable[FilePath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def finished(steps: Generator[tuple[int, int], None, T], progress: Progress | None) -> T:
    """The result of work that is done in steps."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as end:
                return end.value
            if progress:
                progress(*step)
