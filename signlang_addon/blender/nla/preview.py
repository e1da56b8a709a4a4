"""Show one sign's whole clip on a rig, in a track that plays alone, with its in and out points."""

import bpy
import numpy as np

from ...motion.retarget import performed
from ...motion.take import Take
from ..rig.armature import Rig
from .actions import action_of, scene_fps

TRACK = "SignLang preview"
_MARK = "signlang_preview"  # on the Action: the gloss, and the index of its use or else -1
MARKERS = ("Sign in", "Sign out")


def show(rig: Rig, gloss: str, take: Take, points: tuple[float, float], index: int | None) -> None:
    scene = rig.scene
    clip = performed(take, np.arange(len(take.clip)) / take.clip.fps, take.clip.fps, rig.body).clip
    end(scene, rig.object)
    frames = np.arange(len(clip)) * (scene_fps(scene) / clip.fps)
    action = action_of(rig, clip, f"{gloss} preview", frames)
    marked = [scene.frame_start + round(seconds * scene_fps(scene)) for seconds in points]
    action[_MARK] = {"gloss": gloss, "use": -1 if index is None else index, "markers": marked}
    track = rig.object.animation_data_create().nla_tracks.new()
    track.name, track.is_solo = TRACK, True
    track.strips.new(gloss, scene.frame_start, action).action_slot = action.slots[0]
    scene.use_preview_range = True
    scene.frame_preview_start = scene.frame_start
    scene.frame_preview_end = scene.frame_start + int(np.ceil(frames[-1]))
    for name, frame in zip(MARKERS, marked, strict=True):
        # If both markers were selected, dragging one would move the other too.
        scene.timeline_markers.new(name, frame=frame).select = False


def _tracks(armature: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    tracks = list(armature.animation_data.nla_tracks) if armature.animation_data else []
    return [t for t in tracks if len(t.strips) == 1 and _MARK in (t.strips[0].action or ())]


def shown(armature: bpy.types.Object) -> tuple[str, int]:
    """The gloss that is being previewed, if any, and its index in the sentence, or -1 for the lexicon's."""
    for track in _tracks(armature):
        mark = track.strips[0].action[_MARK]
        return (mark["gloss"], mark["use"]) if hasattr(mark, "keys") else (track.strips[0].name, -1)
    return "", -1


def seconds_at(scene: bpy.types.Scene, armature: bpy.types.Object, frame: float) -> float | None:
    """The time in the previewed clip, if there is one."""
    for track in _tracks(armature):
        strip = track.strips[0]
        frame = min(max(frame, strip.frame_start), strip.frame_end)
        return (frame - strip.frame_start) / scene_fps(scene)
    return None


def _markers(
    scene: bpy.types.Scene, armature: bpy.types.Object
) -> list[tuple[str, bpy.types.TimelineMarker, int]]:
    """The in and out markers, each with the option that it sets and the frame at which we put it."""
    marks = (track.strips[0].action[_MARK] for track in _tracks(armature))
    put = next((mark.get("markers", ()) for mark in marks if hasattr(mark, "get")), ())
    markers: list[bpy.types.TimelineMarker] = [scene.timeline_markers.get(name) for name in MARKERS]
    return [own for own in zip(("clip_in", "clip_out"), markers, put, strict=False) if own[1]]


def dragged(scene: bpy.types.Scene, armature: bpy.types.Object) -> dict[str, int]:
    """By option, the frames of the markers that have been moved."""
    return {option: own.frame for option, own, put in _markers(scene, armature) if own.frame != put}


def put_markers_back(scene: bpy.types.Scene, armature: bpy.types.Object) -> None:
    for _, marker, frame in _markers(scene, armature):
        marker.frame = frame


def end(scene: bpy.types.Scene, armature: bpy.types.Object) -> None:
    for track in _tracks(armature):
        action, track.is_solo = track.strips[0].action, False
        armature.animation_data.nla_tracks.remove(track)
        if not action.users:
            bpy.data.actions.remove(action)
        scene.use_preview_range = False
        for marker in [marker for marker in scene.timeline_markers if marker.name in MARKERS]:
            scene.timeline_markers.remove(marker)
