"""Open clips and lexicons."""

from ..lexicon.entries import Lexicon
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.lexicon_names import is_public, lexicon_folder, zip_of
from ..support.resources import DEMOS
from .clips import ClipReader
from .folder import open_folder
from .zipped import unpacked


def clip_reader(clip_fps: float | None = None, encoding: str | None = None) -> ClipReader:
    return ClipReader(clip_fps, encoding)


def open_lexicon(
    folder: FilePath = DEMOS[0],
    clip_fps: float | None = None,
    encoding: str | None = None,
) -> Lexicon:
    """List the signs in a folder or a zip, or in a demo or a fetched lexicon by its name.

    No clip is read until it is used.
    """
    path = lexicon_folder(folder)
    if is_public(folder) and not path.exists():
        raise SignLangError(
            f"{folder}: this lexicon is not on this computer yet. "
            f"Run 'signlang get {str(folder).casefold()}', or click Get Signs in the sidebar."
        )
    archive = zip_of(path)
    return open_folder(
        unpacked(archive, encoding) if archive else path, clip_reader(clip_fps, encoding)
    )


def opened(lexicon: Lexicon | FilePath) -> Lexicon:
    return lexicon if isinstance(lexicon, Lexicon) else open_lexicon(lexicon)
