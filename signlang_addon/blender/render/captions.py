"""Glosses and timecodes burnt into the picture, in the fonts that come with Blender."""

import tempfile
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import blf
import bpy
import imbuf
import numpy as np

from ...language.notation import label
from ...language.sentence import Pause
from ..nla.properties import Stored
from .layout import Arrangement
from .pictures import Picture, read_picture
from .visual_order import needs_shaping, visual

Caption = tuple[float, str]  # the frame from which a text is shown; an empty one shows nothing

_FONT = 0  # the interface's, which falls back on the others
_HEIGHT = 0.05  # of the letters, as a share of the picture's
_BOX = 0.72  # how opaque the black behind them is


def stored_captions(armature: bpy.types.Object, only_active: bool = False) -> list[Caption]:
    """The glosses of an armature's sentences.

    Each stays until the next sign or pause begins, so that a short sign's gloss can be read.
    """
    stored, captions = Stored(armature), []
    for line in filter(None, [stored.line]) if only_active else stored.document.lines:
        for extent in line.extents:
            text = label(line.items.get(extent.uid, Pause()))
            if extent.leads or not text:
                captions.append((extent.start, text))
    return sorted(captions, key=lambda caption: caption[0])


class Lettering:
    """Burns captions into pictures of one size. With a `layout` it keeps them clear of the signer."""

    def __init__(
        self, captions: Sequence[Caption], size: tuple[int, int], layout: Arrangement | None = None
    ) -> None:
        self.captions, self.size, self.layout = captions, size, layout
        self.gap = size[1] // 40
        self.ink = lru_cache(16)(self._ink)  # the digits, and the gloss of the moment
        odd = dict.fromkeys(text for _, text in captions if needs_shaping(text))
        self.warnings = [
            f"Blender cannot join the letters of {', '.join(list(odd)[:3])}, so the burnt-in "
            "glosses may be misspelt. Subtitles (.srt or .vtt) show them properly."
        ] * bool(odd)

    def over(self, picture: Picture, frame: float, timecode: str = "") -> Picture:
        """The picture with the frame's gloss at the signer's foot, and a timecode at its top."""
        index = bisect_right(self.captions, frame, key=lambda caption: caption[0])
        text = self.captions[index - 1][1] if index else ""
        picture = picture.copy() if text or timecode else picture
        if text:
            ink = self.ink(visual(text))
            _stamp(picture, ink, *self._gloss_corner(ink))
        if timecode:
            edge = np.zeros_like(self.ink("0", 0))
            ink = np.hstack([edge, *(self.ink(digit, 0) for digit in timecode), edge])
            far = self.size[0] - ink.shape[1] - self.gap
            on_left = (
                self.layout
                and 2 * self.layout.signer.left + self.layout.signer.width < self.size[0] - 4
            )
            _stamp(picture, ink, far if on_left else self.gap, self.gap)
        return picture

    def _gloss_corner(self, ink: Picture) -> tuple[int, int]:
        height, width, _ = ink.shape
        foot = self.size[1] - height - self.gap
        if not self.layout:
            return (self.size[0] - width) // 2, foot
        box = self.layout.signer
        below, above = box.top + box.height, box.top - height
        top = below if below <= foot + self.gap else above if above >= 0 else foot
        return min(box.left + (box.width - width) // 2, self.size[0] - width), top

    def _ink(self, text: str, margin: float = 1) -> Picture:
        """How much of each pixel of the box the letters cover. A long text is made smaller."""
        points = max(_HEIGHT * min(self.size), 8)
        blf.size(_FONT, points)
        points *= min(1, 0.94 * self.size[0] / (blf.dimensions(_FONT, text)[0] + points))
        blf.size(_FONT, points)
        width = min(int(blf.dimensions(_FONT, text)[0] + margin * points) + 1, self.size[0])
        sheet = imbuf.new((width, int(1.6 * points) + 1))
        with blf.bind_imbuf(_FONT, sheet):
            blf.color(_FONT, 1, 1, 1, 1)
            blf.position(_FONT, margin * points / 2, 0.45 * points, 0)
            blf.draw_buffer(_FONT, text)
        with tempfile.TemporaryDirectory() as folder:  # Blender 4.5 has no other way to its pixels
            path = Path(folder) / "gloss.png"
            imbuf.write(sheet, filepath=str(path))
            return read_picture(path)[..., 3:]


def _stamp(picture: Picture, letters: Picture, left: int, top: int) -> None:
    """White on a dark box, as far as the picture has room."""
    patch = picture[max(top, 0) :, max(left, 0) :][: letters.shape[0], : letters.shape[1]]
    ink = letters[: patch.shape[0], : patch.shape[1]] / np.float32(255)
    through = (1 - _BOX) * (1 - ink)
    behind = through * patch[..., 3:] / 255
    alpha = 1 - through + behind
    patch[..., :3] = (255 * ink + behind * patch[..., :3]) / alpha + 0.5
    patch[..., 3:] = 255 * alpha + 0.5
