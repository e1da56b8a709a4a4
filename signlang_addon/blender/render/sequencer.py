"""Blender's sequencer, through which Python reaches the FFmpeg that is inside Blender."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..nla.actions import set_scene_fps
from .stage import working_in


@contextmanager
def sequencing(fps: float) -> Iterator[bpy.types.Scene]:
    """A spare scene with a sequencer that keeps no frames. Its sounds go with it."""
    scene, sounds = bpy.data.scenes.new("SignLang encoder"), set(bpy.data.sounds)
    try:
        set_scene_fps(scene, fps)
        if abs(scene.render.fps_base - 1.001) < 1e-4:  # editors expect 30000/1001 exactly
            scene.render.fps_base = 1.001
        editor = scene.sequence_editor_create()
        with working_in(scene, scene.view_layers[0]):  # 5.2.2 crashes if another is current
            editor.use_cache_raw = editor.use_cache_final = False
        yield scene
    finally:
        bpy.data.scenes.remove(scene)
        for sound in set(bpy.data.sounds) - sounds:
            bpy.data.sounds.remove(sound)


def strips_of(scene: bpy.types.Scene, kind: str) -> list[Any]:
    strips = scene.sequence_editor.strips_all if scene.sequence_editor else ()
    return [strip for strip in strips if strip.type == kind]


def content(strip: Any) -> tuple[float, int]:
    """The frame at which a strip's file begins, and how many frames it lasts."""
    if hasattr(strip, "content_start"):  # Blender 5.1
        return strip.content_start - strip.content_trim_start, strip.content_duration
    return strip.frame_start - strip.animation_offset_start, strip.frame_duration


def fill(strip: Any, scene: bpy.types.Scene) -> None:
    """Make a strip last through a spare scene, with its first and last pictures, or silence."""
    new = hasattr(strip, "left_handle")
    setattr(strip, "right_handle" if new else "frame_final_end", scene.frame_end + 2)
    setattr(strip, "left_handle" if new else "frame_final_start", scene.frame_start)
