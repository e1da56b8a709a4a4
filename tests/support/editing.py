"""What an animator does to a sentence in Blender, and what then plays."""

import math

import numpy as np

from signlang.signlang_addon.blender.nla.actions import curves_of
from support.playing import distance, play_armature

ELBOW = "forearm.R"


def strips(armature):
    return sorted(
        (s for track in armature.animation_data.nla_tracks for s in track.strips),
        key=lambda s: s.frame_start,
    )


def strip(bench, place):
    return next(s for s in strips(bench.armature) if s.frame_start == bench.span_of(place).start)


def poses(bench, place=None):
    first, last = (
        (bench.state.spans[0], bench.state.spans[-1])
        if place is None
        else [bench.span_of(place)] * 2
    )
    return play_armature(bench.armature, range(first.start, last.end + 1))


def local_turn(bpy, armature, frame, bone=ELBOW):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return armature.pose.bones[bone].matrix_basis.to_quaternion()


def correct(bpy, bench, frame, degrees, bone=ELBOW, axis="X"):
    """Turn a bone and add a control point, as an animator would."""
    from mathutils import Matrix

    bpy.context.scene.frame_set(int(frame))
    posed = bench.armature.pose.bones[bone]
    posed.matrix_basis = posed.matrix_basis @ Matrix.Rotation(math.radians(degrees), 4, axis)
    bench.add_control_point([bone])


def corrections(bpy, bench, frames):
    """In degrees: how far the control points turn the elbow from the strips below."""
    animation, found = bench.armature.animation_data, []
    for frame in frames:
        animation.action_influence = 0
        under = local_turn(bpy, bench.armature, frame)
        animation.action_influence = 1
        turn = under.rotation_difference(local_turn(bpy, bench.armature, frame))
        found.append(math.degrees(2 * math.atan2(turn.x, turn.w)))
    return (np.array(found) + 180) % 360 - 180


def smooth(played):
    return distance(np.diff(played.at["hand.R"], 2, axis=0)).max() < 0.04


def raise_elbow_in_strip(bench, place, frames=slice(None)):
    curve = next(
        c
        for c in curves_of(strip(bench, place).action)
        if ELBOW in c.data_path and c.array_index == 1
    )
    for key in list(curve.keyframe_points)[frames]:
        key.co.y += 0.15
    bench.armature.users_scene[0].view_layers[0].update()  # as the window does after every edit
