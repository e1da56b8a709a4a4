"""The mark by which a .blend file that SignLang wrote is told from one that somebody saved.

It is a part of the compressed file that readers skip, so Blender never carries it into a save.
"""

import os
import struct
from pathlib import Path

_TEXT = b"Written by SignLang, and not saved since."
_MARK = struct.pack("<II", 0x184D2A50, len(_TEXT)) + _TEXT  # a skippable frame of Zstandard
# The file ends with a table of its frames, which has a head, a row for each, and a foot.
_HEAD = _ROW = struct.Struct("<II")
_FOOT = struct.Struct("<IBI")


def add(path: Path) -> None:
    """Mark a whole, compressed file."""
    with path.open("r+b") as file:
        file.seek(-_FOOT.size, os.SEEK_END)
        count, flags, ending = _FOOT.unpack(file.read())
        start = file.seek(-_table_size(count), os.SEEK_END)
        kind, length = _HEAD.unpack(file.read(_HEAD.size))
        rows = file.read(count * _ROW.size) + _ROW.pack(len(_MARK), 0)
        file.seek(start)
        file.write(_MARK + _HEAD.pack(kind, length + _ROW.size) + rows)
        file.write(_FOOT.pack(count + 1, flags, ending))


def is_marked(path: Path) -> bool:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _FOOT.size, 0))
        count = int.from_bytes(file.read(4), "little")
        file.seek(max(size - _table_size(count) - len(_MARK), 0))
        return file.read(len(_MARK)) == _MARK


def _table_size(count: int) -> int:
    return _HEAD.size + count * _ROW.size + _FOOT.size
