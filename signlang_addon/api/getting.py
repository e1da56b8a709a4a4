"""The verbs that fetch what SignLang does not ship: public lexicons, and the tools that read video."""

from collections.abc import Callable
from pathlib import Path

from ..lexicon.entries import Lexicon
from ..library import public, video_tools
from ..library.footage import can_read_video
from ..library.opening import open_lexicon
from ..library.public import PublicLexicon, public_lexicon, public_lexicons
from ..support.files import FilePath
from ..support.progress import Progress, Steps, finished

__all__ = ["PublicLexicon", "can_read_video", "public_lexicon", "public_lexicons", "video_tools"]


def getting(
    name: str, downloaded: FilePath | None, notify: Callable[[str], None]
) -> Steps[Lexicon]:
    own = public_lexicon(name)
    yield from public.fetch(own, Path(downloaded).expanduser() if downloaded else None, notify)
    return open_lexicon(own.folder)


def get(
    name: str,
    downloaded: FilePath | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] | None = None,
) -> Lexicon:
    """Fetch a public lexicon, or take it from the file as it was downloaded. Its name then opens it.

    One that is there already is left as it is. `notify` is told of that, and of what is left out.
    """
    return finished(getting(name, downloaded, notify or (lambda _: None)), progress)


def get_video_tools(downloaded: FilePath | None = None, progress: Progress | None = None) -> Path:
    """Fetch what capture needs to read a video, or take it from a folder of the downloaded files."""
    folder = Path(downloaded).expanduser() if downloaded else None
    return finished(video_tools.fetch(folder), progress)
