"""Pictures to a video file, through the FFmpeg that is inside Blender.

Python can reach it only by rendering a sequencer strip. So the strip shows one scratch file again
and again, and the next picture is put there before each frame. No frames pile up on disk, and the
encoder's threads work while the next one is drawn.
"""

import ctypes
import os
import shutil
import struct
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import bpy

from .pictures import Picture
from .reel import Reel
from .render import render_animation, template
from .sequencer import sequencing
from .stage import set_size

# Container, codec and quality.
_MOVIES = {
    ".mp4": ("MPEG4", "H264", "HIGH"),
    ".webm": ("WEBM", "WEBM", "HIGH"),
    ".mov": ("QUICKTIME", "PRORES", "NONE"),
}
# The options M_MMAP_MAX, M_MMAP_THRESHOLD and M_TRIM_THRESHOLD of glibc's allocator. Each has its
# value while encoding, and then the value that glibc would itself have reached afterwards.
_MALLOC = {-4: (0, 65536), -3: (32 << 20, 32 << 20), -1: (256 << 20, 64 << 20)}
_SOUNDS = {".mp4": "AAC", ".webm": "OPUS", ".mov": "PCM"}


def set_format(scene: bpy.types.Scene, suffix: str, alpha: bool = False) -> None:
    image, movie = scene.render.image_settings, scene.render.ffmpeg
    if hasattr(image, "media_type"):  # Blender 5
        image.media_type = "VIDEO" if suffix in _MOVIES else "IMAGE"
    if suffix in _MOVIES:
        image.file_format = "FFMPEG"
        movie.format, movie.codec, movie.constant_rate_factor = _MOVIES[suffix]
        movie.ffmpeg_prores_profile, movie.audio_codec = "4444", "NONE"
    else:
        image.file_format, image.color_depth, image.compression = "PNG", "8", 15
    image.color_mode = "RGBA" if alpha else "RGB"


def _tiff_header(width: int, height: int) -> bytes:
    """The header of a TIFF file of bare RGBA rows, which Blender reads twice as fast as other files."""
    start = 128
    tags = {256: width, 257: height, 258: 8, 262: 2, 273: start, 277: 4, 278: height}
    tags |= {279: 4 * width * height, 338: 1}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries).ljust(start, b"\0")


@contextmanager
def _keeping_memory() -> Iterator[None]:
    """Keep freed memory in the process.

    Blender borrows 64 MB to read each picture, which glibc would otherwise fetch from the system
    each time.
    """
    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    tune: Any = getattr(library, "mallopt", None)
    for option, (meanwhile, _) in _MALLOC.items() if tune else ():
        tune(option, meanwhile)
    try:
        yield
    finally:
        for option, (_, afterwards) in _MALLOC.items() if tune else ():
            tune(option, afterwards)


def encode(reel: Reel, pictures: Iterator[Picture], path: Path, quick: bool) -> None:
    """Write the reel with these pictures on top. The suffix is the format."""
    header = _tiff_header(*reel.size)
    with (
        _keeping_memory(),
        # A programme's copy may be too large for the temporary folder, and outlives its strip.
        tempfile.TemporaryDirectory(dir=path.parent) as roomy,
        sequencing(reel.fps) as scene,
        tempfile.TemporaryDirectory(prefix="signlang-") as folder,
    ):
        output = scene.render
        set_size(scene, reel.size)
        scene.frame_end, scene.view_settings.view_transform = reel.frames, "Standard"
        output.dither_intensity, output.use_file_extension = 0, False
        output.use_stamp_filename = False  # Otherwise each file would hold the scene's path.
        set_format(scene, path.suffix, reel.alpha)
        output.ffmpeg.ffmpeg_preset = "REALTIME" if quick else "GOOD"
        output.ffmpeg.gopsize = output.fps
        output.filepath = template(path.parent / "####.png" if path.suffix == ".png" else path)
        if reel.programme and reel.layout:
            reel.programme.add_to(scene, reel.layout.programme, Path(roomy))
        if reel.sound and path.suffix in _SOUNDS:
            reel.sound.add_to(scene, _SOUNDS[path.suffix])

        scratch = Path(folder) / "frame.tif"
        scratch.write_bytes(header + bytes(4 * output.resolution_x * output.resolution_y))
        strip = scene.sequence_editor.strips.new_image("Frames", str(scratch), 3, 1)
        strip.blend_type = "ALPHA_OVER" if reel.programme else "REPLACE"
        strip.alpha_mode = "STRAIGHT"
        for _ in range(reel.frames - 1):
            strip.elements.append(scratch.name)

        def put_next() -> None:
            with scratch.open("r+b") as file:
                file.writelines([header, next(pictures).data])

        render_animation(scene, put_next, bpy.app.handlers.render_pre)
    if path.suffix == ".png":  # the file that was asked for is a still, from the middle
        shutil.copy(path.parent / f"{reel.frames // 2 + 1:04}.png", path)


def place_frames(draft: Path, path: Path) -> None:
    """Move the frames of a PNG draft to NAME.0001.png and on, in place of an earlier sequence."""
    if draft.suffix != ".png":
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        frame, target = draft.with_stem(f"{number:04}"), path.with_stem(f"{path.stem}.{number:04}")
        if frame.exists():
            os.replace(frame, target)
        elif target.exists():
            target.unlink()
        else:
            break
