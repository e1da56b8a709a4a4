"""What an animator does to a sentence in Blender, and what then plays."""

import math

import numpy as np

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of
from support.playing import distance, play_armature

ELBOW = "forearm.R"


def strips(armature):
    return sorted(
        (s for track in armature.animation_data.nla_tracks for s in track.strips),
        key=lambda s: s.frame_start,
    )


def strip(bench, index):
    return next(s for s in strips(bench.armature) if s.frame_start == bench.extent_of(index).start)


def poses(bench, index=None):
    first, last = (
        (bench.line.extents[0], bench.line.extents[-1])
        if index is None
        else [bench.extent_of(index)] * 2
    )
    return play_armature(bench.armature, range(first.start, last.end + 1))


def local_turn(bpy, armature, frame, bone=ELBOW):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return armature.pose.bones[bone].matrix_basis.to_quaternion()


def correct(bpy, bench, frame, degrees, bone=ELBOW, axis="X"):
    """Turn a bone and add a control point, as an animator would."""
    bpy.context.scene.frame_set(int(frame))
    turn(bench.armature, bone, degrees, axis)
    bench.add_control_point([bone])


def corrections(bpy, bench, frames, bone=ELBOW):
    """In degrees: how far the control points turn the elbow from the strips below."""
    animation, found = bench.armature.animation_data, []
    for frame in frames:
        animation.action_influence = 0
        under = local_turn(bpy, bench.armature, frame, bone)
        animation.action_influence = 1
        change = under.rotation_difference(local_turn(bpy, bench.armature, frame, bone))
        found.append(math.degrees(2 * math.atan2(change.x, change.w)))
    return (np.array(found) + 180) % 360 - 180


def smooth(played):
    return distance(np.diff(played.at["hand.R"], 2, axis=0)).max() < 0.04


def keyed_curves(bench):
    return [curve for curve in curves_of(bench.stored.layer) if len(curve.keyframe_points)]


def in_editor(bpy, kind):
    """A context in which an editor's operators run, also without a window."""
    window = bpy.context.window_manager.windows[0]
    area = max(window.screen.areas, key=lambda area: area.width * area.height)
    area.type = kind
    region = next(region for region in area.regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=window, area=area, region=region)


def tab(bpy, armature, chosen=None):
    """Press Tab in the NLA editor: start tweaking the chosen strip, or stop tweaking."""
    with in_editor(bpy, "NLA_EDITOR"):
        if chosen is None:
            bpy.ops.nla.tweakmode_exit()
        else:
            for track in armature.animation_data.nla_tracks:
                for own in track.strips:
                    own.select = own == chosen
                    if own.select:
                        armature.animation_data.nla_tracks.active = track
            bpy.ops.nla.tweakmode_enter(use_upper_stack_evaluation=True)
    assert armature.animation_data.use_tweak_mode == (chosen is not None)
    bpy.context.view_layer.update()


def turn(armature, bone, degrees, axis="X"):
    from mathutils import Matrix

    posed = armature.pose.bones[bone]
    posed.matrix_basis = posed.matrix_basis @ Matrix.Rotation(math.radians(degrees), 4, axis)
    return posed


def press_i(posed, **options):
    name = "rotation_quaternion" if posed.rotation_mode == "QUATERNION" else "rotation_euler"
    return posed.keyframe_insert(name, **options)


def raise_elbow_in_strip(bench, index, frames=slice(None)):
    curve = next(
        c
        for c in curves_of(strip(bench, index).action)
        if ELBOW in c.data_path and c.array_index == 1
    )
    for key in list(curve.keyframe_points)[frames]:
        key.co.y += 0.15
    bench.armature.users_scene[0].view_layers[0].update()  # as the window does after every edit


def middle(bench, index):
    return round((bench.extent_of(index).start + bench.extent_of(index).end) / 2)


def reopened(bpy, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return signlang.workbench(next(o for o in bpy.context.scene.objects if o.type == "ARMATURE"))


def checks_agree(bench):
    timeline = bench.last_timeline()[0]
    joint = timeline.body.roles["rightHand"]
    return (
        distance(timeline.clip().world().positions[:, joint], poses(bench).at["hand.R"]).max()
        < 1e-3
    )
