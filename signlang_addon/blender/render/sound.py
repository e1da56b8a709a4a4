"""A video's sound: a file's, or all that a scene plays."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...support.errors import SignLangError
from ..nla.actions import scene_fps
from .render import quiet
from .sequencer import content, fill, sequencing, strips_of

_CLOCK = 100  # frames a second of the scene that measures a sound
_BITRATE = 96  # kilobits a second for each channel
# What Blender calls a file's channels, what it calls those of a mix, and how many the mix has.
_CHANNELS = {
    "MONO": ("MONO", 1),
    "STEREO": ("STEREO", 2),
    "CHANNELS_4": ("SURROUND4", 4),
    "SURROUND_61": ("SURROUND71", 8),
    "SURROUND_71": ("SURROUND71", 8),
}
_SURROUND = "SURROUND51", 6


@dataclass(frozen=True)
class Sound:
    path: Path
    start: float  # seconds into the video
    end: float
    channels: str

    def add_to(self, scene: bpy.types.Scene, codec: str) -> None:
        frames, fps = self.start * scene_fps(scene), scene_fps(scene)
        first = 1 + math.floor(frames)
        strip = scene.sequence_editor.strips.new_sound("Sound", str(self.path), 1, first)
        strip.sound_offset = frames % 1 / fps
        fill(strip, scene)
        mix = scene.render.ffmpeg
        mix.audio_codec, mix.audio_mixrate = codec, 48000
        mix.audio_channels, count = _CHANNELS.get(self.channels, _SURROUND)
        mix.audio_bitrate = _BITRATE * count + 32


def read(path: Path, start: float = 0.0) -> Sound:
    """The first sound in a file."""
    with sequencing(_CLOCK) as scene, quiet(2), quiet(), suppress(RuntimeError):
        strip = scene.sequence_editor.strips.new_sound("Sound", str(path.absolute()), 1, 1)
        if strip.sound.samplerate:
            end = start + content(strip)[1] / _CLOCK
            return Sound(path.absolute(), start, end, strip.sound.channels)
    raise SignLangError(f"{path}: Blender finds no sound in it that it can read.")


def is_in(scene: bpy.types.Scene) -> bool:
    speakers = (thing.data for thing in scene.objects if thing.type == "SPEAKER")
    return any(not strip.mute for strip in strips_of(scene, "SOUND")) or any(
        speaker.sound and not speaker.muted for speaker in speakers
    )


def mixed(scene: bpy.types.Scene, folder: Path) -> Sound:
    """The current scene's strips and speakers over its range, as Blender plays them."""
    path = folder / "scene.flac"
    with quiet():
        bpy.ops.sound.mixdown(filepath=str(path), container="FLAC", codec="FLAC", format="S16")
    return read(path)


def missing(scene: bpy.types.Scene) -> list[str]:
    """The files of a scene's sound strips that are not there. Blender plays them as silence."""
    sounds = {s.sound for s in strips_of(scene, "SOUND") if s.sound and not s.mute}
    paths = (bpy.path.abspath(s.filepath, library=s.library) for s in sounds if not s.packed_file)
    return sorted(path for path in paths if not Path(path).is_file())
