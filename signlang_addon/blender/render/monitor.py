"""A programme's video in the open scene, to be seen and heard while its signing is made."""

from pathlib import Path

import bpy
import numpy as np

from ...motion import quat
from ...motion.vector import Y
from ..nla.actions import set_scene_fps
from ..rig.armature import Rig
from .programme import Programme, read_programme
from .sequencer import strips_of
from .stage import looking

_OURS = "signlang_monitor"  # on the strips and on the screen
_BESIDE, _WIDTH = np.array([-0.62, 0.3, 0.34]), 0.62  # of the screen, for a body of usual size


def show(rig: Rig, path: Path, origin: int) -> list[str]:
    """Give the scene the video's rate, size and length from a frame on, in place of an earlier one's."""
    programme, scene = read_programme(path), rig.scene
    set_scene_fps(scene, programme.fps)
    scene.render.resolution_x, scene.render.resolution_y = programme.size
    scene.frame_start, scene.frame_end = origin, origin + programme.frames - 1
    _add_strips(scene, programme)
    _add_screen(rig, programme)
    return list(programme.warnings)


def _add_strips(scene: bpy.types.Scene, programme: Programme) -> None:
    strips = scene.sequence_editor_create().strips
    for old in (*strips_of(scene, "MOVIE"), *strips_of(scene, "SOUND")):
        if _OURS in old and old.name in strips:
            strips.remove(old)
    name, file = programme.path.stem, str(programme.path)
    free = max((strip.channel for strip in strips), default=0) + 1
    strips.new_movie(name, file, free + 1, scene.frame_start + programme.first)[_OURS] = True
    if programme.sound:
        strip = strips.new_sound(name, file, free, scene.frame_start)
        strip.sound_offset, strip[_OURS] = programme.sound.start, True
        scene.sync_mode = "AUDIO_SYNC"
    scene.render.use_sequencer = False  # Blender's own render would else show only the video.


def _add_screen(rig: Rig, programme: Programme) -> None:
    """An image object, which no render shows."""
    scene, body = rig.scene, rig.body
    screen = next((thing for thing in scene.objects if _OURS in thing), None)
    if screen is None:
        screen = bpy.data.objects.new("Programme", None)
        screen.empty_display_type, screen.empty_display_size = "IMAGE", _WIDTH * body.size
        screen.location, screen[_OURS] = body.from_own(_BESIDE * body.size), True
        screen.rotation_mode = "QUATERNION"
        screen.rotation_quaternion = looking(quat.rotate(body.facing, Y))
        scene.collection.objects.link(screen)
    screen.data, user = bpy.data.images.load(str(programme.path)), screen.image_user
    user.frame_start, user.frame_duration = scene.frame_start + programme.first, programme.frames
    user.use_auto_refresh = True
