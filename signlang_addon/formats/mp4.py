"""The boxes of an MP4 or a QuickTime file."""

import os
import re
import struct
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

SUFFIXES = (".mp4", ".mov")
PICTURE_ENTRY = 78  # bytes of a description of pictures, before the boxes in it
_ON_THE_WAY = (b"moov", b"trak", b"mdia", b"minf", b"stbl")  # from the index to its offsets
_OFFSETS = {b"stco": ">u4", b"co64": ">u8"}
_BLOCK = 1 << 22  # bytes that are moved at a time


class Box(NamedTuple):
    kind: bytes
    start: int
    content: int  # where its header ends
    end: int


def _boxes(file: BinaryIO, start: int, end: int) -> Iterator[Box]:
    """Those in a stretch of the file, up to the first whose length was never filled in."""
    while start < end:
        file.seek(start)
        length, kind = int.from_bytes(file.read(4)), file.read(4)
        length = int.from_bytes(file.read(8)) if length == 1 else length
        if length < 8:
            return
        yield Box(kind, start, file.tell(), start + length)
        start += length


def children(file: BinaryIO, box: Box, skip: int = 0) -> Iterator[Box]:
    """The boxes in a box, after `skip` bytes of its own."""
    return _boxes(file, box.content + skip, box.end)


def inside(file: BinaryIO, box: Box, *kinds: bytes) -> Box:
    """The first box of each kind in the one before. A KeyError if there is none."""
    for kind in kinds:
        found = next((child for child in children(file, box) if child.kind == kind), None)
        if not found or found.end > box.end:
            raise KeyError(kind)
        box = found
    return box


def content(file: BinaryIO, box: Box, *kinds: bytes) -> bytes:
    """What the box that is `inside` holds, or nothing."""
    try:
        found = inside(file, box, *kinds)
    except KeyError:
        return b""
    file.seek(found.content)
    return file.read(min(found.end - found.content, _BLOCK))


def unpacked(data: bytes) -> dict[bytes, bytes]:
    """What each of a row of boxes holds, by its kind."""
    return {box.kind: data[box.content : box.end] for box in _boxes(BytesIO(data), 0, len(data))}


def packed(boxes: dict[bytes, bytes]) -> bytes:
    return b"".join((len(data) + 8).to_bytes(4) + kind + data for kind, data in boxes.items())


def has_index(file: BinaryIO, size: int) -> bool:
    """The boxes must fill the file, and the pictures and their index must be among them."""
    boxes = list(_boxes(file, 0, size))
    return {b"moov", b"mdat"} <= {box.kind for box in boxes} and boxes[-1].end == size


def put_index_first(path: Path) -> None:
    """Move a whole file's index before its pictures, so that it plays while it downloads."""
    with path.open("r+b") as file:
        boxes = {box.kind: box for box in _boxes(file, 0, file.seek(0, os.SEEK_END))}
        index, pictures = boxes[b"moov"], boxes[b"mdat"]
        if index.start < pictures.start:
            return
        file.seek(index.start)
        data = bytearray(file.read(index.end - index.start))
        for offsets in _offsets(data, 0, len(data)):
            if int(offsets.max(initial=0)) + len(data) > np.iinfo(offsets.dtype).max:
                return  # Offsets of 32 bits would overflow in a file of just under 4 GB.
            offsets += len(data)
        for end in range(index.start, pictures.start, -_BLOCK):
            start = file.seek(max(end - _BLOCK, pictures.start))
            block = file.read(end - start)
            file.seek(start + len(data))
            file.write(block)
        file.seek(pictures.start)
        file.write(data)


def state_prores_colours(path: Path, size: tuple[int, int]) -> None:
    """Say Rec. 709 in each ProRes frame, as the index does. Some players believe only the frames."""
    # The mark, eight bytes, the size, two bytes, and three codes that say "not stated".
    shape = re.escape(struct.pack(">HH", *size))
    unstated = re.compile(b"icpf.{8}" + shape + b"..\2\2\2", re.DOTALL)
    with path.open("r+b") as file:
        for start in range(0, path.stat().st_size, _BLOCK):
            file.seek(start)
            for found in unstated.finditer(file.read(_BLOCK + 32)):
                file.seek(start + found.end() - 3)
                file.write(b"\1\1\1")


def _offsets(index: bytearray, start: int, end: int) -> Iterator[np.ndarray]:
    """Where each track's pictures lie in the file, as arrays through which the index is changed."""
    for box in _boxes(BytesIO(index), start, end):
        if box.kind in _ON_THE_WAY:
            yield from _offsets(index, box.content, box.end)
        elif box.kind in _OFFSETS:  # after a version and a count
            yield np.frombuffer(memoryview(index)[box.content + 8 : box.end], _OFFSETS[box.kind])
