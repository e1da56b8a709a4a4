"""Each sign's hand path and centroid, each point's ray, and the places' names, drawn over the viewport."""

import blf
import bpy
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from ..operators.base import active_armature
from ..signlang_addon import api
from ..signlang_addon.api.strokes import place_labels, strokes

_PLACE, _USED = (0.85, 0.85, 0.85, 1.0), (1.0, 0.85, 0.2, 1.0)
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


def _name_places() -> None:
    context = bpy.context
    armature = active_armature(context)
    if not (armature and context.space_data.overlay.show_overlays):
        return
    scale = context.preferences.system.ui_scale
    blf.size(0, 12 * scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)  # an outline, which shows on any ground
    blf.shadow_offset(0, 0, 0)
    for position, name, referents in place_labels(armature):
        if spot := location_3d_to_region_2d(context.region, context.region_data, position):
            blf.color(0, *(_USED if referents else _PLACE))
            for below, text in enumerate((name, *referents)):
                left = spot.x - blf.dimensions(0, text)[0] / 2
                blf.position(0, left, spot.y - (24 + 14 * below) * scale, 0)
                blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


def register() -> None:
    for draw, stage in ((_draw, "POST_VIEW"), (_name_places, "POST_PIXEL")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
