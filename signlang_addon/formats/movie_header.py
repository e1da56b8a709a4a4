"""What a movie's container says that Blender does not read, or does not tell Python."""

import os
import struct
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from ..support.errors import SignLangError
from . import matroska, mp4
from .codec_headers import UNSTATED

SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv")
PQ, HLG = 16, 18  # codes of ITU-T H.273


@dataclass
class Header:
    pixel_aspect: float = 1.0  # a pixel's width over its height, as it is shown
    picture_start: float | None = None  # seconds
    sound_start: float | None = None
    transfer: int = UNSTATED
    turned: bool = False  # whether it is shown a quarter turn round, as phones ask
    seconds: float = 0.0  # of the pictures, if that is stated

    @property
    def sound_delay(self) -> float:
        """The seconds from the first picture to the start of the sound."""
        if self.picture_start is None or self.sound_start is None:
            return 0.0
        return self.sound_start - self.picture_start


def read(path: Path) -> Header:
    """Read what the header says of the first picture track and the first sound track."""
    if not os.path.isfile(path):
        raise SignLangError(f"{path}: there is no such file.")
    try:
        with path.open("rb") as file:
            reader = _of_matroska if file.read(4) == matroska.MARK else _of_mp4
            header = reader(file, path.stat().st_size)
    except OSError as error:
        raise SignLangError(f"{path}: cannot be read: {error.strerror}.") from error
    except (KeyError, ValueError, OverflowError, ZeroDivisionError, struct.error):
        header = None
    if not header or not 0.1 < header.pixel_aspect < 10:
        raise SignLangError(
            f"{path}: this is no MP4, QuickTime, WebM or Matroska file, or it is cut short."
        )
    return header


def _of_matroska(file: BinaryIO, size: int) -> Header:
    tracks: list[dict[str, int]] = []
    starts: dict[int, float] = {}
    tick, cluster = 1e-3, 0
    for name, value in matroska.elements(file, size):
        if name == "TimestampScale":
            tick = value * 1e-9
        elif name == "TrackEntry":
            tracks.append({})
        elif name == "Timestamp":
            cluster = value
        elif name == "Block":
            track, time = matroska.block_at(file, value)
            starts.setdefault(track, (cluster + time) * tick)
            if all(t["TrackNumber"] in starts for t in tracks if t["TrackType"] in (1, 2)):
                break
        elif tracks:
            tracks[-1][name] = value
    picture, sound = (next((t for t in tracks if t["TrackType"] == kind), {}) for kind in (1, 2))
    wide, high = (
        picture[f"Display{side}"] / picture[f"Pixel{side}"] if f"Display{side}" in picture else 1
        for side in ("Width", "Height")
    )
    seen, heard = (starts.get(track.get("TrackNumber", -1)) for track in (picture, sound))
    return Header(wide / high, seen, heard, picture.get("TransferCharacteristics", UNSTATED))


def _of_mp4(file: BinaryIO, size: int) -> Header:
    header, index = Header(), mp4.inside(file, mp4.Box(b"", 0, 0, size), b"moov")
    for track in (box for box in mp4.children(file, index) if box.kind == b"trak"):
        kind = mp4.content(file, track, b"mdia", b"hdlr")[8:12]
        if kind == b"soun" and header.sound_start is None:
            header.sound_start = _times(file, index, track)[0]
        elif kind == b"vide" and header.picture_start is None:
            header.picture_start, header.seconds = _times(file, index, track)
            header.turned = not any(mp4.content(file, track, b"tkhd")[-44:-40])  # its matrix
            table = mp4.inside(file, track, b"mdia", b"minf", b"stbl", b"stsd")
            for entry in list(mp4.children(file, table, skip=8))[:1]:
                entry = entry._replace(content=entry.content + mp4.PICTURE_ENTRY)
                if shape := mp4.content(file, entry, b"pasp"):
                    wide, high = struct.unpack_from(">II", shape)
                    header.pixel_aspect = wide / high if wide and high else 1.0
                if (colours := mp4.content(file, entry, b"colr"))[:3] == b"ncl":
                    header.transfer = int.from_bytes(colours[6:8])
    return header


def _times(file: BinaryIO, index: mp4.Box, track: mp4.Box) -> tuple[float, float]:
    """When a track begins, which is after its empty edits, and how long its others last."""
    edits, head = mp4.content(file, track, b"edts", b"elst"), mp4.content(file, index, b"mvhd")
    rows = list(struct.iter_unpack(">Qqi" if edits[:1] == b"\1" else ">Iii", edits[8:]))
    waited = sum(row[0] for row in takewhile(lambda row: row[1] == -1, rows))
    ticks = int.from_bytes(head[20:24] if head[:1] == b"\1" else head[12:16])
    return waited / ticks, (sum(row[0] for row in rows) - waited) / ticks
