"""All of a video but the signer's pictures: its size, its frames, its programme and its sound."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np

from ...formats import movie_header
from ...support.errors import SignLangError
from ...support.timecodes import timecode
from ..nla.actions import scene_fps
from . import sound
from .layout import Arrangement, Size, lay_out
from .pictures import Picture
from .programme import MOST_FRAMES, Programme, read_programme, scene_movie
from .sequencer import content
from .sound import Sound
from .video import Video

_TOO_SHORT = "{}: the signing goes on for {:.2f} s after this programme, and is cut off."
_SILENT = "GIF and PNG files hold no sound, so {} is left out."


@dataclass(frozen=True)
class Reel:
    size: Size
    fps: float
    frames: int
    alpha: bool
    start: float  # the scene's frame in the video's first
    step: float = 1.0  # the scene's frames to one of the video's
    first_code: int = 0  # the frames that the first timecode counts
    sound: Sound | None = None
    programme: Programme | None = None
    layout: Arrangement | None = None
    warnings: tuple[str, ...] = ()

    def scene_frames(self) -> Iterator[float]:
        return (round(self.start + number * self.step, 4) for number in range(self.frames))

    def timecodes(self) -> Iterator[str]:
        return (timecode(self.first_code + number, self.fps) for number in range(self.frames))

    def laid_out(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        """The signer's pictures at the video's size, clear where the programme shows."""
        if not self.layout:
            yield from pictures
            return
        left, top, width, height = self.layout.signer
        sheet = np.zeros((*self.size[::-1], 4), np.uint8)
        for picture in pictures:
            sheet[top : top + height, left : left + width] = picture
            yield sheet


def reel_of(
    scene: bpy.types.Scene, video: Video, folder: Path, audible: bool, signing: tuple[int, float]
) -> Reel:
    """For a dressed scene, whose sound is mixed in `folder`.

    `signing` is the frame of time 0, and the frame at which the last sign ends.
    """
    output, fps = scene.render, scene_fps(scene)
    size, frames = (
        (output.resolution_x, output.resolution_y),
        scene.frame_end - scene.frame_start + 1,
    )
    reel = Reel(size, fps, frames, output.film_transparent, scene.frame_start)
    reel = replace(reel, first_code=scene.frame_start - signing[0])
    if video.over:
        reel = _over(reel, read_programme(Path(video.over)), scene, video, signing)
    if not audible:
        return replace(
            reel, warnings=(*reel.warnings, *[_SILENT.format(video.sound)] * bool(video.sound))
        )
    if video.sound:
        heard = _of_file(Path(video.sound))
        length = reel.frames if video.over else max(frames, math.ceil(heard.end * fps - 0.1))
        if length > max(MOST_FRAMES, frames):
            raise SignLangError(f"{video.sound}: it outlasts the limit of {MOST_FRAMES:,} frames.")
        return replace(reel, sound=heard, frames=length)
    if not reel.sound and sound.is_in(scene):
        for path in sound.missing(scene):
            raise SignLangError(f"The scene's sound {path} is missing. Mend or mute its strip.")
        heard = sound.mixed(scene, folder)
        return replace(reel, sound=replace(heard, start=(scene.frame_start - reel.start) / fps))
    return reel


def _of_file(path: Path) -> Sound:
    """A movie's sound begins as it does in that movie."""
    if path.suffix.lower() not in movie_header.SUFFIXES:
        return sound.read(path)
    return sound.read(path, max(movie_header.read(path).sound_delay, 0))


def _over(
    plain: Reel,
    programme: Programme,
    scene: bpy.types.Scene,
    video: Video,
    signing: tuple[int, float],
) -> Reel:
    """The reel of a signer over a programme, which begins where the sequencer has it, or at time 0."""
    origin, end = signing
    strip = scene_movie(scene, programme.path)
    step = plain.fps / programme.fps
    step = 1.0 if abs(step - 1) < 1e-5 else step  # 29.97 stands for 30000/1001
    start = content(strip)[0] - programme.first * step if strip else origin
    warnings = list(programme.warnings)
    if (late := end - start - programme.frames * step) >= 1:
        warnings.append(_TOO_SHORT.format(video.over, late / plain.fps))
    return Reel(
        programme.size,
        programme.fps,
        programme.frames,
        False,
        start,
        step,
        round((start - origin) / step),
        programme.sound,
        programme,
        lay_out(programme.size, plain.size, video),
        tuple(warnings),
    )
