"""Check that a video, a picture or a scene was written whole. Blender ignores a full disk."""

import errno
from collections.abc import Iterable
from pathlib import Path

from . import matroska, mp4


def check_whole(paths: Iterable[Path]) -> None:
    if not all(map(is_whole, paths)):
        raise OSError(errno.ENOSPC, "it was cut short, so the disk may be full")


def is_whole(path: Path) -> bool:
    """Whether the file has its proper ending. Files of other formats are assumed to."""
    size = path.stat().st_size
    with path.open("rb") as file:
        match path.suffix.lower():
            case ".mp4" | ".mov":
                return mp4.has_index(file, size)
            case ".webm":
                return matroska.has_length(file, size)
            case ".blend":  # when it is compressed, it ends with a table of its parts
                file.seek(max(size - 4, 0))
                return file.read() == b"\xb1\xea\x92\x8f"
            case ".png":
                file.seek(max(size - 8, 0))
                return file.read(4) == b"IEND"
    return True
