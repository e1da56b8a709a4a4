"""Each sign's hand path and centroid, and each point's ray, drawn over the viewport."""

from typing import NamedTuple

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..operators.base import active_armature
from ..signlang_addon.blender.nla.built import last_timeline
from ..signlang_addon.motion.body import Body
from ..signlang_addon.motion.skeleton import Clip
from ..signlang_addon.motion.vector import Array
from ..signlang_addon.signing.timeline import Timeline
from ..signlang_addon.support.caches import remembered

_PATH, _CENTROID, _RAY = (0.3, 0.85, 1.0), (1.0, 0.85, 0.2), (1.0, 0.4, 0.75)
_NEARBY = 90  # frames either side of the playhead within which signs are drawn, faintly
_handles: list[object] = []


class Stroke(NamedTuple):
    start: int
    end: int
    colour: tuple[float, float, float]
    lines: Array  # pairs of points


@remembered(2048)
def _places(body: Body, clip: Clip, name: str) -> Array:
    return body.places(clip, [name])[:, 0]


def strokes(timeline: Timeline, frame: float) -> list[Stroke]:
    body, found = timeline.body, []
    cross = np.stack([np.eye(3), -np.eye(3)], axis=1).reshape(-1, 3) * 0.015 * body.size
    for segment in timeline.segments:
        if segment.start - _NEARBY <= frame <= segment.end + _NEARBY:
            lines = []
            if sign := segment.performance:
                paths = (_places(body, sign.clip, f"{side}Hand:middle") for side in sign.hands)
                lines += [(_PATH, np.repeat(path, 2, axis=0)[1:-1]) for path in paths]
                lines.append((_CENTROID, sign.centroid + cross))
            for side, target in segment.targets:
                knuckle, tip = (
                    _places(body, segment.clip, side + part)[-1]
                    for part in ("IndexProximal", "IndexDistal:end")
                )
                lines.append(
                    (_RAY, np.array([knuckle, knuckle + 4 * (tip - knuckle), *(target + cross)]))
                )
            found += [
                Stroke(segment.start, segment.end, colour, points) for colour, points in lines
            ]
    return found


def _draw() -> None:
    context = bpy.context
    armature = active_armature(context)
    if not (
        armature
        and context.window_manager.signlang.overlays
        and context.space_data.overlay.show_overlays
    ):
        return
    sentence = armature.signlang.sentence
    built = sentence and not armature.signlang.previewed and last_timeline(armature)
    if not built:
        return
    timeline, placement = built
    frame = context.scene.frame_current - sentence.start
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    gpu.state.blend_set("ALPHA")
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(armature.matrix_world @ placement.inverted())
        for stroke in strokes(timeline, frame):
            playing = stroke.start <= frame <= stroke.end
            shader.uniform_float(
                "lineWidth", (3.0 if playing else 1.5) * context.preferences.system.ui_scale
            )
            shader.uniform_float("color", (*stroke.colour, 1.0 if playing else 0.35))
            batch_for_shader(shader, "LINES", {"pos": stroke.lines.tolist()}).draw(shader)
    gpu.state.blend_set("NONE")


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
