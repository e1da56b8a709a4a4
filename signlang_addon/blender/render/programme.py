"""The video that a signer is laid over, as a player shows it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ...formats import movie_colours, movie_header
from ...support.errors import SignLangError
from . import sound
from .layout import Rectangle, Size, even
from .render import quiet
from .sequencer import content, fill, sequencing, strips_of
from .sound import Sound

_PADDING = 0.08  # seconds by which encoders may lengthen a sound
_MOST_PIXELS, MOST_FRAMES = 8192, 500_000
_HIGH_RANGE = "{}: its colours are HDR, and come out darker. For true ones, export it as Rec. 709."
_UNREAD = (
    "{}: Blender cannot read the pictures of its last {:.1f} s, so the one before is held. "
    "Export it at a constant frame rate."
)


@dataclass(frozen=True)
class Programme:
    path: Path
    stored: Size  # its pictures' pixels, turned upright
    size: Size  # in square pixels, and even
    fps: float
    frames: int  # to the end of its pictures or its sound
    first: int  # the frames before its first picture
    sound: Sound | None
    high_range: bool  # whether it is HDR
    warnings: tuple[str, ...]

    def add_to(self, scene: bpy.types.Scene, box: Rectangle, folder: Path) -> None:
        """Show it in a box of a scene of its rate. Its first and last pictures fill any gaps.

        If it does not state its colours, it is shown from a copy in `folder` that does.
        """
        path = movie_colours.stated(self.path, folder)
        strip = scene.sequence_editor.strips.new_movie("Programme", str(path), 2, 1 + self.first)
        fill(strip, scene)
        strip.blend_type = "REPLACE"
        # sRGB is the scene's own colour space, and so leaves the values as they are. HDR of the
        # HLG kind is designed to look right when it is read as Rec. 2020.
        spaces = strip.colorspace_settings.bl_rna.properties["name"].enum_items.keys()
        wide = next((name for name in spaces if name == "Rec.2020"), None)
        strip.colorspace_settings.name = wide if self.high_range and wide else "sRGB"
        place, (width, height) = strip.transform, self.stored
        place.offset_x = box.left + (box.width - self.size[0]) / 2
        place.offset_y = (self.size[1] - box.height) / 2 - box.top
        if (box.width, box.height) == (width - width % 2, height - height % 2):
            # An odd row and column are cut off, so that no pixel need be blended with the next.
            place.offset_x, place.offset_y = width % 2 / 2, -(height % 2) / 2
            place.filter = "NEAREST"
        else:
            place.scale_x, place.scale_y = box.width / width, box.height / height


def read_programme(path: Path) -> Programme:
    header = movie_header.read(path)
    if header.picture_start is None:
        raise SignLangError(f"{path}: the file has no pictures.")
    if header.transfer == movie_header.PQ:
        raise SignLangError(f"{path}: its colours are HDR10. Export it as Rec. 709 first.")
    (width, height), fps, pictures = _measure(path)
    # Time begins with whichever comes first. The sound goes with the pictures, to a whole frame.
    first = max(round(-header.sound_delay * fps), 0)
    delay = header.sound_delay + first / fps
    heard = None if header.sound_start is None else sound.read(path, delay)
    frames = first + max(pictures, round(header.seconds * fps))
    if heard and heard.end > frames / fps + _PADDING:
        frames = round(heard.end * fps)
    size = _shown((width, height), header)
    if not 16 <= min(size) <= max(size) <= _MOST_PIXELS or frames > MOST_FRAMES or fps > 1000:
        raise SignLangError(
            f"{path}: a programme may have 16 to {_MOST_PIXELS:,} pixels a side and "
            f"{MOST_FRAMES:,} frames, at up to 1,000 a second. This has {size[0]}x{size[1]} and "
            f"{frames:,}, at {fps:g}."
        )
    high_range, unread = header.transfer == movie_header.HLG, header.seconds - pictures / fps
    warnings = [_HIGH_RANGE.format(path)] * high_range
    warnings += [_UNREAD.format(path, unread)] * (unread > 0.25)
    return Programme(
        path.absolute(), (width, height), size, fps, frames, first, heard, high_range, (*warnings,)
    )


def _shown(stored: Size, header: movie_header.Header) -> Size:
    width, height = (side - side % 2 for side in stored)
    if header.turned:
        return width, even(height * header.pixel_aspect)
    return even(width * header.pixel_aspect), height


def _measure(path: Path) -> tuple[Size, float, int]:
    """The size, the rate and the number of the pictures. An uneven rate is made even."""
    with sequencing(25) as scene, quiet(2), quiet():
        try:
            strip = scene.sequence_editor.strips.new_movie("Programme", str(path.absolute()), 1, 1)
        except RuntimeError:
            strip = None
        if not strip or not strip.fps or not strip.elements[0].orig_width:
            raise SignLangError(
                f"{path}: Blender cannot read its pictures. Export it as an MP4 file."
            )
        size = strip.elements[0].orig_width, strip.elements[0].orig_height
        return size, round(strip.fps, 5), content(strip)[1]


def scene_movie(scene: bpy.types.Scene, path: Path | None = None) -> Any:
    """The first movie in a scene's sequencer, or the first of this file."""
    for strip in strips_of(scene, "MOVIE"):
        if not path or Path(bpy.path.abspath(strip.filepath)).resolve() == path.resolve():
            return strip
    return None
