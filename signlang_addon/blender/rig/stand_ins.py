"""Play an armature's frames on copies of it, in a scene of their own.

The user's scene is neither changed nor evaluated, and a long passage costs no more for each frame.
"""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

import bpy

from ..nla import preview
from ..nla.generated import OWNER
from .far_tracks import FarTracks

_STRETCH = 120  # frames that one stand-in plays


def stretches(frames: range) -> list[range]:
    return [frames[first : first + _STRETCH] for first in range(0, len(frames), _STRETCH)]


@contextmanager
def spare_scene(like: bpy.types.Scene) -> Iterator[bpy.types.Scene]:
    scene = bpy.data.scenes.new("SignLang recording")
    try:
        scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


def played(
    armature: bpy.types.Object, scene: bpy.types.Scene, frames: range
) -> Generator[bpy.types.Object, None, None]:
    """A stand-in as it is evaluated in each frame of a spare scene. Each lasts until the next."""
    tracks = FarTracks(armature)
    for stretch in stretches(frames):
        with _stand_in(armature, scene, stretch, tracks.at(stretch[0], stretch[-1])) as stand_in:
            for frame in stretch:
                scene.frame_set(frame)
                yield stand_in.evaluated_get(scene.view_layers[0].depsgraph)


@contextmanager
def _stand_in(
    armature: bpy.types.Object, scene: bpy.types.Scene, frames: range, far: set[int]
) -> Iterator[bpy.types.Object]:
    """A copy without our strips of other times, since Blender visits every strip in each frame."""
    copy = armature.copy()
    try:
        copy.hide_viewport = False
        tracks = list(copy.animation_data.nla_tracks) if copy.animation_data else []
        for index, track in enumerate(tracks):
            if index in far:
                copy.animation_data.nla_tracks.remove(track)
                continue
            strips = list(track.strips)
            if track.name == preview.TRACK:
                track.is_solo, track.mute = False, True
            elif all(strip.action and OWNER in strip.action for strip in strips):
                earlier = [strip for strip in strips if strip.frame_end < frames[0]]
                later = [strip for strip in strips if strip.frame_start > frames[-1]]
                for strip in earlier[:-1] + later[1:]:  # the nearest may hold their poses
                    track.strips.remove(strip)
        scene.collection.objects.link(copy)
        yield copy
    finally:
        bpy.data.objects.remove(copy)
