"""The elements of a WebM or a Matroska file."""

from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO, NamedTuple

MARK = b"\x1a\x45\xdf\xa3"
# Segment, Info, Tracks, Video, Colour, Cluster and BlockGroup, which only hold other elements.
_HOLDERS = {0x18538067, 0x1549A966, 0x1654AE6B, 0xE0, 0x55B0, 0x1F43B675, 0xA0}
_TRACK, _CHECKSUM, _BLOCKS = 0xAE, 0xBF, (0xA1, 0xA3)
_NUMBERS = {
    0x2AD7B1: "TimestampScale",
    0xD7: "TrackNumber",
    0x83: "TrackType",
    0xB0: "PixelWidth",
    0xBA: "PixelHeight",
    0x54B0: "DisplayWidth",
    0x54BA: "DisplayHeight",
    0x55BA: "TransferCharacteristics",
    0xE7: "Timestamp",
}


class Element(NamedTuple):
    kind: int
    start: int
    content: int  # where its header ends
    end: int


def _varying(file: BinaryIO) -> int:
    """Read a variable-length number, with its marker bit. Its leading zeros count the bytes after."""
    first = file.read(1)
    return int.from_bytes(first + file.read(8 - int.from_bytes(first).bit_length()))


def _number(file: BinaryIO) -> int:
    marked = _varying(file)
    return marked ^ 1 << marked.bit_length() >> 1


def children(file: BinaryIO, start: int, end: int) -> Iterator[Element]:
    """The elements in a stretch of the file. Each is given with the file at its content."""
    while file.seek(start) < end and (kind := _varying(file)):
        stop = min(_number(file) + file.tell(), end)
        yield Element(kind, start, file.tell(), stop)
        start = stop


def unpacked(data: bytes) -> list[tuple[int, bytes]]:
    """The kind and the content of each of a row of elements, but for checksums."""
    parts = children(BytesIO(data), 0, len(data))
    return [(part.kind, data[part.content : part.end]) for part in parts if part.kind != _CHECKSUM]


def packed(parts: dict[int, bytes]) -> bytes:
    return b"".join(
        kind.to_bytes(4).lstrip(b"\0") + _length(len(data)) + data for kind, data in parts.items()
    )


def void(size: int) -> bytes:
    """An element of this size that readers skip. A ValueError if none is so small."""
    return b"\xec" + (len(filling := bytes(size - 5)) | 1 << 28).to_bytes(4) + filling


def _length(length: int) -> bytes:
    return (length | 1 << 7).to_bytes(1) if length < 127 else (length | 1 << 28).to_bytes(4)


def elements(file: BinaryIO, size: int) -> Iterator[tuple[str, int]]:
    """The known numbers by name, and where each "TrackEntry" and each "Block" begins."""
    start = 0
    while file.seek(min(start, size)) < size and (kind := _varying(file)):
        length, start = _number(file), file.tell()
        if kind == _TRACK:
            yield "TrackEntry", start
        elif kind not in _HOLDERS:
            if kind in _BLOCKS:
                yield "Block", start
            elif kind in _NUMBERS:
                yield _NUMBERS[kind], int.from_bytes(file.read(min(length, 8)))
            start += length


def block_at(file: BinaryIO, start: int) -> tuple[int, int]:
    """A block's track, and its time after its cluster's."""
    file.seek(start)
    return _number(file), int.from_bytes(file.read(2), signed=True)


def has_length(file: BinaryIO, size: int) -> bool:
    """Whether a header and a segment fill the file. The segment's length is written last."""
    end = 0
    for _ in range(2):
        file.seek(min(end, size) + len(MARK))
        end = (length := _number(file)) + file.tell()
    return end == size and length > 0  # A length that is itself cut short can read as 0.
