"""Pictures to a video file, through the FFmpeg that is inside Blender.

Python can reach it only by rendering a sequencer strip. So the strip shows one scratch file again
and again, and the next picture is put there before each frame. No frames pile up on disk, and the
encoder's threads work while the next one is drawn.
"""

import os
import shutil
import struct
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import bpy

from .pictures import Picture
from .render import render_animation, template
from .stage import working_in

# Container, codec and quality.
_MOVIES = {
    ".mp4": ("MPEG4", "H264", "HIGH"),
    ".webm": ("WEBM", "WEBM", "HIGH"),
    ".mov": ("QUICKTIME", "PRORES", "NONE"),
}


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
    """Of bare RGBA rows. Blender reads these twice as fast as any other kind of file."""
    start = 128
    tags = {256: width, 257: height, 258: 8, 262: 2, 273: start, 277: 4, 278: height}
    tags |= {279: 4 * width * height, 338: 1}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries).ljust(start, b"\0")


def encode(like: bpy.types.Scene, pictures: Iterator[Picture], path: Path, quick: bool) -> None:
    """Write pictures of a scene's number, size, rate and transparency. The suffix is the format."""
    scene = bpy.data.scenes.new("SignLang encoder")
    output, frames = scene.render, like.frame_end - like.frame_start + 1
    for name in ("resolution_x", "resolution_y", "fps", "fps_base"):
        setattr(output, name, getattr(like.render, name))
    if abs(output.fps_base - 1.001) < 1e-4:  # 29.97 means 30000/1001, and editors expect it exactly
        output.fps_base = 1.001
    scene.frame_end, scene.view_settings.view_transform = frames, "Standard"
    output.dither_intensity, output.use_file_extension = 0, False
    output.use_stamp_filename = False  # or each file's metadata would hold the scene's path
    set_format(scene, path.suffix, like.render.film_transparent)
    output.ffmpeg.ffmpeg_preset = "REALTIME" if quick else "GOOD"
    output.ffmpeg.gopsize = output.fps
    output.filepath = template(path.parent / "####.png" if path.suffix == ".png" else path)
    header = _tiff_header(output.resolution_x, output.resolution_y)
    try:
        with tempfile.TemporaryDirectory(prefix="signlang-") as folder:
            scratch = Path(folder) / "frame.tif"
            scratch.write_bytes(header + bytes(4 * output.resolution_x * output.resolution_y))
            editor = scene.sequence_editor_create()
            with working_in(scene, scene.view_layers[0]):  # 5.2.2 crashes if another is current
                editor.use_cache_raw = editor.use_cache_final = False
            strip = editor.strips.new_image("Frames", str(scratch), 1, 1)
            strip.blend_type, strip.alpha_mode = "REPLACE", "STRAIGHT"
            for _ in range(frames - 1):
                strip.elements.append(scratch.name)

            def put_next() -> None:
                with scratch.open("r+b") as file:
                    file.writelines([header, next(pictures).data])

            render_animation(scene, put_next, bpy.app.handlers.render_pre)
    finally:
        bpy.data.scenes.remove(scene)
    if path.suffix == ".png":  # the file that was asked for is a still, from the middle
        shutil.copy(path.parent / f"{frames // 2 + 1:04}.png", path)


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
