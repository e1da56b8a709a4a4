"""Whether a video, a picture or a scene was written to its end. On a full disk, Blender does not say."""

import errno
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from . import mp4


def check_whole(paths: Iterable[Path]) -> None:
    if not all(map(is_whole, paths)):
        raise OSError(errno.ENOSPC, "it was cut short, so the disk may be full")


def is_whole(path: Path) -> bool:
    """Files of other formats are taken to be."""
    size = path.stat().st_size
    with path.open("rb") as file:
        match path.suffix.lower():
            case ".mp4" | ".mov":
                return mp4.has_index(file, size)
            case ".webm":  # a header, and a segment whose length is filled in last
                return _element_end(file, min(_element_end(file, 0), size)) == size
            case ".blend":  # when it is compressed, it ends with a table of its parts
                file.seek(max(size - 4, 0))
                return file.read() == b"\xb1\xea\x92\x8f"
            case ".png":
                file.seek(max(size - 8, 0))
                return file.read(4) == b"IEND"
    return True


def _element_end(file: BinaryIO, start: int) -> int:
    """Of EBML, with an id of four bytes. The leading zeros of its length say how long that is."""
    file.seek(start + 4)
    first = int.from_bytes(file.read(1))
    more = 8 - first.bit_length()
    length = (first & 0x7F >> more) << 8 * more | int.from_bytes(file.read(more))
    return start + 5 + more + length
