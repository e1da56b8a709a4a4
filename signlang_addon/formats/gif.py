"""Write an animated GIF, which Blender cannot."""

import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

_UNCHANGED = 255  # the transparent index, through which the frame before shows
_FIRST_COLOURS = 208  # The other colours are kept for what comes into view later, such as teeth.
_CLEAR, _END, _MOST_CODES = 256, 257, 4096
_SHORTEST = 2  # hundredths of a second; browsers slow a frame down that is any shorter


class _Palette:
    """A palette that only grows, in which a colour keeps its index, so that nothing flickers."""

    def __init__(self) -> None:
        self.colours = np.zeros((0, 3), np.float32)
        self.index = np.full(1 << 21, _UNCHANGED, np.uint8)  # by seven bits of each channel

    def indices(self, pixels: Bytes) -> Bytes:
        red, green, blue = (pixels[..., channel].astype(np.int32) >> 1 for channel in range(3))
        cells = red << 14 | green << 7 | blue
        unknown = self.index.take(cells) == _UNCHANGED
        new, first, counts = np.unique(cells[unknown], return_index=True, return_counts=True)
        if len(new):
            self.index[new] = self._learn(pixels[unknown][first, :3].astype(np.float32), counts)
        return self.index.take(cells)

    def _learn(self, seen: NDArray[np.float32], counts: NDArray[np.intp]) -> NDArray[np.intp]:
        """Add the colours that are most missed, and return the nearest to each that was seen."""
        most, enough = (_UNCHANGED, 14**2) if len(self.colours) else (_FIRST_COLOURS, 0)
        errors, nearest = np.full(len(seen), 1e6), np.zeros(len(seen), np.intp)
        weights = np.sqrt(counts)
        for index in range(most):
            if index == len(self.colours):
                if errors.max() <= enough:
                    break
                wanted = np.argmax(errors * weights * (errors > enough))
                self.colours = np.vstack([self.colours, seen[wanted]])
            distances = np.square(seen - self.colours[index]).sum(axis=1)
            nearest[distances < errors] = index
            errors = np.minimum(errors, distances)
        return nearest

    def table(self) -> bytes:
        return self.colours.astype(np.uint8).tobytes().ljust(3 * 256, b"\0")


def _compressed(indices: bytes) -> bytes:
    """LZW, in the blocks that GIF wants."""
    codes, prefix = [_CLEAR], indices[0]
    table: dict[int, int] = {}
    for index in indices[1:]:
        key = prefix << 8 | index
        if key in table:
            prefix = table[key]
            continue
        codes.append(prefix)
        prefix, table[key] = index, _END + 1 + len(table)
        if table[key] == _MOST_CODES - 1:
            codes.append(_CLEAR)
            table = {}
    values = np.array([*codes, prefix, _END], "<u2")
    # A code is as wide as the largest that the reader has learnt since the last clearing.
    numbers = np.arange(len(values))
    cleared = np.maximum.accumulate(np.where(np.roll(values, 1) == _CLEAR, numbers, 0))
    widths = np.log2(_END + numbers - cleared).astype(int) + 1
    bits = np.unpackbits(values.view(np.uint8), bitorder="little").reshape(-1, 16)
    data = np.packbits(bits[np.arange(16) < widths[:, None]], bitorder="little").tobytes()
    blocks = (data[start : start + 255] for start in range(0, len(data), 255))
    return b"\x08" + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def _image(picture: Bytes, before: Bytes | None, palette: _Palette) -> bytes:
    """The box in which a picture differs from the one before."""
    changed = np.ones(picture.shape[:2], bool)
    if before is not None:
        changed = picture.view(np.uint32)[..., 0] != before.view(np.uint32)[..., 0]
        changed[0, 0] |= not changed.any()  # a frame cannot be empty
    (top, bottom), (left, right) = (
        np.flatnonzero(changed.any(axis=axis))[[0, -1]] + (0, 1) for axis in (1, 0)
    )
    box = np.s_[top:bottom, left:right]
    indices = np.full(changed[box].shape, _UNCHANGED, np.uint8)
    indices[changed[box]] = palette.indices(picture[box][changed[box]])
    head = struct.pack("<cHHHHB", b",", left, top, right - left, bottom - top, 0x87)
    return head + palette.table() + _compressed(indices.tobytes())


def write(path: Path, pictures: Iterable[Bytes], fps: float) -> None:
    """Write RGBA pictures, top row first, as a loop. Above 50 a second some are left out."""
    palette, before, clock = _Palette(), None, 0
    with path.open("wb") as file:
        for frame, picture in enumerate(pictures):
            if frame == 0:
                file.write(struct.pack("<6sHH3x", b"GIF89a", picture.shape[1], picture.shape[0]))
                file.write(b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0")
            end = round(100 * (frame + 1) / fps)
            if end - clock >= _SHORTEST or frame == 0:
                delay = max(end - clock, _SHORTEST)
                file.write(struct.pack("<3sBHBx", b"!\xf9\x04", 0b101, delay, _UNCHANGED))
                file.write(_image(picture, before, palette))
                before, clock = picture.copy(), clock + delay
        file.write(b";")
