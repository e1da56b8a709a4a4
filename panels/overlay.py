"""Each sign's hand path and centroid, and each point's ray, drawn over the viewport."""

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ..operators.base import active_armature
from ..signlang_addon import api
from ..signlang_addon.api.strokes import strokes

_handles: list[object] = []


def _draw() -> None:
    context = bpy.context
    armature = active_armature(context)
    if not (
        armature
        and context.window_manager.signlang.overlays
        and context.space_data.overlay.show_overlays
    ):
        return
    workbench = api.workbench(armature)
    built = workbench.stored.readable and not workbench.previewed[0] and workbench.last_timeline()
    if not built:
        return
    timeline, placement = built
    frame = context.scene.frame_current - workbench.line.start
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
