"""Copy a movie so that it states its colour matrix where Blender looks for it.

Players take a large picture that states none for Rec. 709. Blender takes it for Rec. 601, has no
setting for that, and clips the colours that it then gets wrong, so they cannot be mended later.
The copy has the same coded pictures, and is meant for Blender alone.
"""

import shutil
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from . import codec_headers, matroska, mp4
from .codec_headers import REC_709, REC_2020, UNSTATED

_CODECS = {
    **dict.fromkeys((b"avc1", b"avc3", b"V_MPEG4/ISO/AVC"), "h264"),
    **dict.fromkeys((b"hvc1", b"hev1", b"V_MPEGH/ISO/HEVC"), "hevc"),
    **dict.fromkeys((b"av01", b"V_AV1"), "av1"),
    **dict.fromkeys((b"vp09", b"V_VP9"), "vp9"),
    **dict.fromkeys((b"vp08", b"V_VP8"), "vp8"),
}
_SETUPS = (b"avcC", b"hvcC", b"av1C")
_FIRST_FRAMES = 1 << 22  # bytes in which the first picture is looked for
_SEGMENT, _INFO, _TRACKS, _CLUSTER = 0x18538067, 0x1549A966, 0x1654AE6B, 0x1F43B675
_ENTRY, _TYPE, _CODEC, _SETUP, _VIDEO = 0xAE, 0x83, 0x86, 0x63A2, 0xE0
_WIDTH, _HEIGHT, _COLOUR, _MATRIX = 0xB0, 0xBA, 0x55B0, 0x55B1


@dataclass(frozen=True)
class _PictureTrack:
    codec: str
    size: tuple[int, int]
    matrix: int  # that the container states
    setup: bytes
    frames_at: int  # where the file's coded pictures and sound begin
    header_at: int
    stating: Callable[[int, bytes], bytes]  # a header as long, with another matrix and setup


def stated(path: Path, folder: Path) -> Path:
    """The movie itself if Blender reads its colours as players do, or else a copy in `folder`."""
    with path.open("rb") as file:
        try:
            reader = _of_matroska if file.read(4) == matroska.MARK else _of_mp4
            track = reader(file, path.stat().st_size)
            file.seek(track.frames_at)
            frames = file.read(_FIRST_FRAMES)
            if not (matrix := _missing_matrix(track, frames)):
                return path
            setup = track.setup
            if track.codec == "hevc":
                setup = codec_headers.hevc_stating(setup, matrix)
            elif track.codec == "vp9":
                frames = codec_headers.vp9_stating(frames, matrix)
            header = track.stating(matrix, setup)
        except (LookupError, StopIteration, ValueError, OverflowError, struct.error):
            return path  # What it states is not known, and so is not overruled.
    copy = shutil.copyfile(path, folder / f"programme{path.suffix}")
    with copy.open("r+b") as file:
        for start, data in ((track.frames_at, frames), (track.header_at, header)):
            file.seek(start)
            file.write(data)
    return copy


def _missing_matrix(track: _PictureTrack, frames: bytes) -> int | None:
    """The matrix that players use, if Blender would miss it."""
    if track.matrix == UNSTATED:
        wanted = REC_709 if track.size[0] >= 1280 or track.size[1] > 576 else None
    else:  # The decoders of these two overrule the container, also when they find no matrix.
        overruled = track.codec in ("hevc", "vp9") and track.matrix in (REC_709, REC_2020)
        wanted = track.matrix if overruled else None
    if wanted and codec_headers.matrix_of(track.codec, track.setup, frames) == UNSTATED:
        return wanted
    return None


def _of_mp4(file: BinaryIO, size: int) -> _PictureTrack:
    whole = mp4.Box(b"", 0, 0, size)
    tracks = mp4.children(file, mp4.inside(file, whole, b"moov"))
    track = next(box for box in tracks if mp4.content(file, box, b"mdia", b"hdlr")[8:12] == b"vide")
    media = mp4.inside(file, track, b"mdia", b"minf")
    file.seek(media.content)
    parts = mp4.unpacked(file.read(media.end - media.content))
    tables = mp4.unpacked(parts[b"stbl"])
    length, kind = struct.unpack_from(">I4s", tables[b"stsd"], 8)
    entry, later = tables[b"stsd"][16 : 8 + length], tables[b"stsd"][8 + length :]
    extras = mp4.unpacked(entry[mp4.PICTURE_ENTRY :])
    colours = extras.get(b"colr", b"")
    colours = colours if colours[:3] == b"ncl" else b"nclc\0\2\0\2\0\2"
    setups = [name for name in _SETUPS if name in extras]

    def stating(matrix: int, setup: bytes) -> bytes:
        new = extras | dict.fromkeys(setups, setup)
        new[b"colr"] = colours[:8] + matrix.to_bytes(2) + colours[10:]
        first = mp4.packed({kind: entry[: mp4.PICTURE_ENTRY] + mp4.packed(new)})
        table = mp4.packed(tables | {b"stsd": tables[b"stsd"][:8] + first + later})
        # Two boxes that FFmpeg does without make the room, so that no picture moves in the file.
        kept = {name: data for name, data in parts.items() if name not in (b"vmhd", b"dinf")}
        data = mp4.packed(kept | {b"stbl": table})
        return data + mp4.packed({b"free": bytes(media.end - media.content - len(data) - 8)})

    return _PictureTrack(
        _CODECS.get(kind, ""),
        struct.unpack_from(">HH", entry, 24),
        int.from_bytes(colours[8:10]),
        extras[setups[0]] if setups else b"",
        mp4.inside(file, whole, b"mdat").content,
        media.content,
        stating,
    )


def _of_matroska(file: BinaryIO, size: int) -> _PictureTrack:
    segment = next(part for part in matroska.children(file, 0, size) if part.kind == _SEGMENT)
    head = {}
    for part in matroska.children(file, segment.content, size):
        if part.kind == _CLUSTER:
            break
        if part.kind in (_INFO, _TRACKS):
            head[part.kind] = file.read(part.end - part.content)
    else:
        raise ValueError("there are no pictures")
    tracks = matroska.unpacked(head[_TRACKS])
    entries = [dict(matroska.unpacked(data)) for kind, data in tracks if kind == _ENTRY]
    entry = next(entry for entry in entries if entry.get(_TYPE) == b"\1")
    video = dict(matroska.unpacked(entry[_VIDEO]))
    colour = dict(matroska.unpacked(video.get(_COLOUR, b"")))

    def stating(matrix: int, setup: bytes) -> bytes:
        colours = matroska.packed(colour | {_MATRIX: bytes([matrix])})
        entry[_VIDEO] = matroska.packed(video | {_COLOUR: colours})
        entry.update({_SETUP: setup} if setup else {})
        listed = (matroska.packed({_ENTRY: matroska.packed(each)}) for each in entries)
        data = matroska.packed(head | {_TRACKS: b"".join(listed)})
        # The table of contents is left out to make the room, so that no picture moves in the file.
        return data + matroska.void(part.start - segment.content - len(data))

    return _PictureTrack(
        _CODECS.get(entry[_CODEC].rstrip(b"\0"), ""),
        (int.from_bytes(video[_WIDTH]), int.from_bytes(video[_HEIGHT])),
        int.from_bytes(colour.get(_MATRIX, bytes([UNSTATED]))),
        entry.get(_SETUP, b""),
        part.start,
        segment.content,
        stating,
    )
