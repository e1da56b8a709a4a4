"""Whether a video or a picture was written to its end. On a full disk, Blender does not say."""

from pathlib import Path
from typing import BinaryIO


def is_whole(path: Path) -> bool:
    """Files of other formats are taken to be."""
    size = path.stat().st_size
    with path.open("rb") as file:
        match path.suffix.lower():
            case ".mp4" | ".mov":
                return _has_index(file, size)
            case ".webm":  # a header, and a segment whose length is filled in last
                return _element_end(file, min(_element_end(file, 0), size)) == size
            case ".png":
                file.seek(max(size - 8, 0))
                return file.read(4) == b"IEND"
    return True


def _has_index(file: BinaryIO, size: int) -> bool:
    """The boxes must fill the file, and the index, which is written last, must be among them."""
    end, kinds = 0, set()
    while end < size:
        file.seek(end)
        length, kind = int.from_bytes(file.read(4)), file.read(4)
        length = int.from_bytes(file.read(8)) if length == 1 else length
        if length < 8:
            return False
        end += length
        kinds.add(kind)
    return end == size and b"moov" in kinds


def _element_end(file: BinaryIO, start: int) -> int:
    """Of EBML, with an id of four bytes. The leading zeros of its length say how long that is."""
    file.seek(start + 4)
    first = int.from_bytes(file.read(1))
    more = 8 - first.bit_length()
    length = (first & 0x7F >> more) << 8 * more | int.from_bytes(file.read(more))
    return start + 5 + more + length
