"""The records of a binary FBX file, each read only when it is asked for.

Blender's own parser decodes the whole file, including its meshes, which takes longer than everything
else that is done with a sign.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...motion.vector import Array
from .tree import Unreadable

_MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
_MAX_VALUES = 20_000_000  # in one array, which is packed and may be a thousand times its size
_NUMBERS = {
    ord(kind): struct.Struct(f"<{form}") for kind, form in zip("ZYBCIFDL", "bh??ifdq", strict=True)
}
_ARRAYS = {ord("i"): "<i4", ord("l"): "<i8", ord("f"): "<f4", ord("d"): "<f8"}
_SIZE, _ARRAY_HEAD = struct.Struct("<I"), struct.Struct("<BIII")

Record = tuple[int, int, int]  # where its values begin, where its children do, and where it ends


class Records:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(_MAGIC):
            raise Unreadable(
                "this FBX is text, and only binary FBX is read. Export it again as binary"
                if b"FBX" in data[:1000]
                else "this is not an FBX file"
            )
        self.data, self.version = data, _SIZE.unpack_from(data, len(_MAGIC))[0]
        if self.version < 7100:
            raise Unreadable("this FBX is older than version 7.1 of 2011. Export it again")
        self._head = struct.Struct("<QQQB" if self.version >= 7500 else "<IIIB")
        self.root: Record = (27, 27, len(data))

    def children(self, record: Record | None) -> Iterator[tuple[bytes, Record]]:
        """Each child record, with its name."""
        _, at, stop = record or (0, 0, 0)
        data, unpack, size = self.data, self._head.unpack_from, self._head.size
        while at < stop:
            end, _, values, letters = unpack(data, at)
            if not end:
                return
            start = at + size + letters
            if not start + values <= end <= stop:
                raise Unreadable("the file is damaged, or cut short")
            yield data[at + size : start], (start, start + values, end)
            at = end

    def named(self, record: Record | None) -> dict[bytes, Record]:
        return dict(self.children(record))

    def values(self, record: Record) -> list[Any]:
        """Its numbers, and its texts as bytes."""
        (at, stop, _), data, found = record, self.data, []
        while at < stop:
            if number := _NUMBERS.get(data[at]):
                found.append(number.unpack_from(data, at + 1)[0])
                at += 1 + number.size
            else:
                start = at + 5
                at = start + _SIZE.unpack_from(data, at + 1)[0]
                found.append(data[start:at])
        return found

    def bytes_of(self, record: Record) -> bytes:
        return self.data[record[0] : record[1]]

    def array(self, record: Record) -> Array:
        """Its one value, which is a list of numbers."""
        kind, count, packed, _ = _ARRAY_HEAD.unpack_from(self.data, record[0])
        if count > _MAX_VALUES:
            raise Unreadable(f"a curve has more than the limit of {_MAX_VALUES:,} keys")
        data = self.data[record[0] + _ARRAY_HEAD.size : record[1]]
        if packed:
            data = zlib.decompressobj().decompress(data, 8 * count + 1)
        return np.frombuffer(data, _ARRAYS[kind], count)

    def properties(self, record: Record | None) -> dict[bytes, list[Any]]:
        """What the entries of its Properties70 are set to, by their names."""
        entries = self.children(self.named(record).get(b"Properties70"))
        return {own[0]: own[4:] for own in (self.values(entry) for _, entry in entries)}
