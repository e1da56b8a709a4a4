"""Glosses burnt into the picture, in the fonts that come with Blender."""

import tempfile
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

import blf
import bpy
import imbuf
import numpy as np

from ...language.notation import label
from ...language.sentence import Pause
from ..nla.properties import Stored
from .pictures import Picture, read_picture
from .visual_order import needs_shaping, visual

Caption = tuple[float, str]  # the frame from which a text is shown; an empty one shows nothing

_FONT = 0  # the interface's, which falls back on the others
_HEIGHT = 0.05  # of the letters, as a share of the picture's
_BOX = 0.72  # how opaque the black behind them is


def stored_captions(armature: bpy.types.Object, only_active: bool = False) -> list[Caption]:
    """Each gloss stays until the next sign or pause begins, so that a short sign's can be read."""
    stored, captions = Stored(armature), []
    for line in filter(None, [stored.line]) if only_active else stored.document.lines:
        for extent in line.extents:
            text = label(line.items.get(extent.uid, Pause()))
            if extent.leads or not text:
                captions.append((extent.start, text))
    return sorted(captions, key=lambda caption: caption[0])


class Lettering:
    def __init__(self, captions: Sequence[Caption], size: tuple[int, int]) -> None:
        self.captions, self.size = captions, size
        self.shown: tuple[str, Picture] | None = None
        odd = dict.fromkeys(text for _, text in captions if needs_shaping(text))
        self.warnings = [
            f"Blender cannot join the letters of {', '.join(list(odd)[:3])}, so the burnt-in "
            "glosses may be misspelt. Subtitles (.srt or .vtt) show them properly."
        ] * bool(odd)

    def over(self, picture: Picture, frame: float) -> Picture:
        """The picture with the frame's gloss at its foot."""
        index = bisect_right(self.captions, frame, key=lambda caption: caption[0])
        text = self.captions[index - 1][1] if index else ""
        if not text:
            return picture
        if not self.shown or self.shown[0] != text:
            self.shown = text, self._ink(visual(text))
        ink, picture = self.shown[1] / np.float32(255), picture.copy()
        height, width, _ = ink.shape
        top, left = self.size[1] - height - self.size[1] // 40, (self.size[0] - width) // 2
        patch = picture[top : top + height, left : left + width]
        through = (1 - _BOX) * (1 - ink)
        behind = through * patch[..., 3:] / 255
        alpha = 1 - through + behind
        patch[..., :3] = (255 * ink + behind * patch[..., :3]) / alpha + 0.5
        patch[..., 3:] = 255 * alpha + 0.5
        return picture

    def _ink(self, text: str) -> Picture:
        """How much of each pixel of the box the letters cover. A long text is made smaller."""
        points = max(_HEIGHT * self.size[1], 8)
        blf.size(_FONT, points)
        points *= min(1, 0.94 * self.size[0] / (blf.dimensions(_FONT, text)[0] + points))
        blf.size(_FONT, points)
        width = min(int(blf.dimensions(_FONT, text)[0] + points) + 1, self.size[0])
        sheet = imbuf.new((width, int(1.6 * points) + 1))
        with blf.bind_imbuf(_FONT, sheet):
            blf.color(_FONT, 1, 1, 1, 1)
            blf.position(_FONT, points / 2, 0.45 * points, 0)
            blf.draw_buffer(_FONT, text)
        with tempfile.TemporaryDirectory() as folder:  # Blender 4.5 has no other way to its pixels
            path = Path(folder) / "gloss.png"
            imbuf.write(sheet, filepath=str(path))
            return read_picture(path)[..., 3:]
