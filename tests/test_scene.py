"""Sentences as strips in Blender, checked on evaluated bones."""

import math
from itertools import pairwise

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of
from signlang.signlang_addon.blender.rig.armature import Rig
from signlang.signlang_addon.motion.body import signer_body
from support.playing import degrees_between, distance, play_armature, play_bvh, sign, worst_gap
from support.recordings import FLAT, arm, recording, skeleton, write_clip

TEXT = "NAHA IX RAIN"


def build(bpy, text=TEXT):
    assert bpy.ops.signlang.build_sentence(sentence=text) == {"FINISHED"}


def strips(armature):
    return [strip for track in armature.animation_data.nla_tracks for strip in track.strips]


def agrees_with_bvh(armature, expected, start=1):
    return (
        worst_gap(
            play_armature(armature, range(start, start + len(expected.played))), expected.played
        )
        < 1e-4
    )


def test_the_skeleton_file_is_that_of_the_bundled_signer(signer):
    stored, live = signer_body().skeleton, Rig.of(signer).skeleton
    assert (stored.names, stored.parents, stored.movable) == (
        live.names,
        live.parents,
        live.movable,
    )
    assert np.allclose([stored.offsets, stored.tails], [live.offsets, live.tails], atol=1e-6)


def test_each_segment_is_a_strip_from_the_start_frame(bpy, signer, signs, tmp_path):
    bpy.context.scene.frame_start = 101
    build(bpy)
    names = [strip.name.split(".")[0] for strip in strips(signer)]
    assert names == [
        "transition",
        "NAHA",
        "transition",
        "IX:NAHA",
        "transition",
        "RAIN",
        "transition",
    ]
    assert all(a.frame_end == b.frame_start for a, b in pairwise(strips(signer)))
    assert agrees_with_bvh(signer, sign(TEXT, signs, tmp_path), start=101)


def test_the_scene_rate_counts_its_base(bpy, signer):
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 300, 10
    build(bpy, "RAIN(in=0.5,out=1.5)")
    assert strips(signer)[1].frame_end - strips(signer)[1].frame_start == 30


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "AXIS_ANGLE"])
def test_bones_keep_their_rotation_mode_and_play_the_same(mode, bpy, signer, signs, tmp_path):
    for bone in list(signer.pose.bones)[::2]:
        bone.rotation_mode = mode
    build(bpy)
    assert signer.pose.bones[0].rotation_mode == mode
    assert agrees_with_bvh(signer, sign(TEXT, signs, tmp_path))


def test_half_way_from_20_to_40_degrees_is_30_however_40_is_stored(bpy, tmp_path):
    for gloss, degrees in (("LOW", 20), ("HIGH", 40 - 360)):  # a turn more negates a quaternion
        pose = arm("Right", -60, 40, elbow=90, wrist=degrees, curl=FLAT)
        write_clip(tmp_path / f"{gloss}.bvh", {0: pose, 0.2: pose}, calibration=False)
    armature, _ = signlang.import_clip(tmp_path / "LOW.bvh")
    bpy.data.actions.remove(armature.animation_data.action)
    settings = signlang.Settings(transition="linear")
    timeline = signlang.build_sentence(armature, "LOW HIGH(transition=0.1)", tmp_path, settings)
    at = play_armature(armature, 1 + timeline.segments[2].start + np.arange(7) / 2).at
    forearm, hand = at["RightHand"] - at["RightForeArm"], at["RightHandMiddle1"] - at["RightHand"]
    assert np.allclose(degrees_between(forearm, hand), np.linspace(20, 40, 7), atol=0.5)


def test_fingers_that_one_sign_lacks_do_not_keep_a_stale_pose(bpy, signer, own_signs):
    bare = [joint for joint in skeleton() if "Hand" not in (joint[1] or "")]
    bare += [("End", f"{side}Hand", (9 * x, 0, 0)) for side, x in (("Left", 1), ("Right", -1))]
    write_clip(own_signs / "BARE.bvh", recording(arm("Right", -60, 30, 0, 90)), bare)
    timeline = signlang.build_sentence(signer, "NAGOYA BARE", own_signs)
    fist, frame = (3 + segment.start for segment in timeline.segments[1:4:2])
    from_fist, from_end = (play_armature(signer, [at, frame]).at for at in (fist, timeline.frames))
    assert all(distance(from_fist[name][1], from_end[name][1]) < 1e-6 for name in from_fist)
    strips = signer.animation_data.nla_tracks[0].strips
    assert len({frozenset(c.data_path for c in curves_of(s.action)) for s in strips}) == 1


def test_bone_rolls_do_not_change_the_deformed_mesh(bpy, signer):
    def body_vertices():
        build(bpy)
        bpy.context.scene.frame_set(30)
        body = bpy.data.objects["Body"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array([vertex.co for vertex in body.data.vertices])

    before = body_vertices()
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in signer.data.edit_bones:
        bone.roll += math.pi / 2
    bpy.ops.object.mode_set(mode="OBJECT")
    assert distance(body_vertices(), before).max() < 1e-4


def test_a_moved_turned_and_scaled_rig_signs_the_same(bpy, signer, signs, tmp_path):
    signer.location, signer.rotation_euler.z, signer.scale = (2, 1, 0), 1.5, (0.5, 0.5, 0.5)
    bpy.context.view_layer.update()
    build(bpy, "NAHA RAIN")
    expected = sign("NAHA RAIN", signs, tmp_path).played
    placement = np.array(signer.matrix_world)
    wrist = play_armature(signer, range(1, 1 + len(expected))).at["hand.R"]
    misses = distance(wrist, expected.at["hand.R"] @ placement[:3, :3].T + placement[:3, 3])
    # Gaps to the body keep their size on a person of another height, and shrink with a miniature.
    assert np.median(misses) < 0.0005 and misses.max() < 0.008


def test_building_again_replaces_the_sentence_and_leaves_nothing_over(bpy, signer, signs, tmp_path):
    build(bpy, "DREAM NAGOYA IX STILL")
    build(bpy)
    assert all(action.users for action in bpy.data.actions)
    assert len(bpy.data.actions) == len(strips(signer)) + 2  # the control points, and the blinks
    assert agrees_with_bvh(signer, sign(TEXT, signs, tmp_path))


def test_a_refusal_leaves_the_scene_as_it_was(bpy, signer):
    build(bpy)
    before = [(strip.action, strip.frame_start) for strip in strips(signer)], len(bpy.data.actions)
    with pytest.raises(RuntimeError, match="no sign 'SNOW'"):
        build(bpy, "DREAM SNOW")
    assert (
        [(strip.action, strip.frame_start) for strip in strips(signer)],
        len(bpy.data.actions),
    ) == before


def test_an_action_that_would_hide_the_sentence_is_pushed_down_whole(bpy, signer, signs, tmp_path):
    bone = signer.pose.bones["forearm.R"]
    bone.rotation_quaternion = (0.7, 0.7, 0, 0)
    bone.keyframe_insert("rotation_quaternion", frame=5)
    own = signer.animation_data.action
    timeline = signlang.build_sentence(signer, TEXT, signs)
    assert own.name in timeline.warnings[0]
    assert strips(signer)[0].action == own
    assert agrees_with_bvh(signer, sign(TEXT, signs, tmp_path))


def test_a_sentence_over_a_strip_at_a_fractional_frame_finds_room(bpy, signer, signs, tmp_path):
    bone, scene = signer.pose.bones["forearm.R"], bpy.context.scene
    for frame in (1, 30):
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    animation = signer.animation_data
    action, animation.action = animation.action, None
    own = animation.nla_tracks.new().strips.new("Own", 100, action)
    own.frame_start_ui, scene.frame_start = 100.5, 100
    scene.frame_set(100, subframe=0.5)
    signlang.build_sentence(signer, "NAHA RAIN", signs)
    bench = signlang.workbench(signer)
    bench.insert(1, "DREAM")
    expected = sign("NAHA DREAM RAIN", signs, tmp_path).played
    assert worst_gap(play_armature(signer, range(100, 100 + len(expected))), expected) < 1e-4
    assert (own.frame_start, own.action) == (100.5, action)
    bench.move_sentence(100.5)
    start = bench.line.extents[0].start
    assert start in (100, 101)
    assert worst_gap(play_armature(signer, range(start, start + len(expected))), expected) < 1e-4


def test_a_build_is_one_undo_step(bpy, signer):
    bpy.ops.ed.undo_push()
    bpy.ops.signlang.build_sentence("EXEC_DEFAULT", True, sentence="RAIN")
    bpy.ops.signlang.build_sentence("EXEC_DEFAULT", True, sentence=TEXT)
    bpy.ops.ed.undo()
    assert len(strips(bpy.data.objects["Signer"])) == 3


def test_in_and_out_are_set_at_the_playhead(bpy, signer, own_signs):
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.preview_sign(gloss="RAIN")
    for frame, point in ((16, "IN"), (46, "OUT")):
        bpy.context.scene.frame_set(frame)
        bpy.ops.signlang.set_in_out(point=point)
    assert signlang.in_out_points(own_signs, "RAIN") == (0.5, 1.5)
    assert sorted(marker.frame for marker in bpy.context.scene.timeline_markers) == [16, 46]


def test_a_point_is_inserted(bpy, signer, signs, tmp_path):
    build(bpy, "NAHA")
    bpy.ops.signlang.insert_point()
    assert agrees_with_bvh(signer, sign("NAHA IX", signs, tmp_path))


def test_an_imported_clip_plays_as_its_file(bpy, signs):
    bpy.ops.signlang.import_clip(filepath=str(signs / "RAIN.bvh"))
    source = play_bvh(signs / "RAIN.bvh")
    assert (
        worst_gap(play_armature(bpy.context.object, 1 + np.arange(len(source)) / 2), source) < 1e-4
    )


@pytest.mark.parametrize("name", ["unreal_quaternius_male.glb", "mixamo_named_mpfb_male.fbx"])
def test_other_characters_point_too(name, bpy, shared, signs, tmp_path):
    signed = sign("NAHA IX", signs, tmp_path, shared / "rigs" / name)
    (place,), (point,) = signed.segments("sign"), signed.segments("point")
    end, centroid = signed.last(point), signed.centroid(place)
    knuckle, joint = signed["rightIndexProximal"][end], signed["rightIndexDistal"][end]
    assert (
        distance(np.cross(centroid - knuckle, joint - knuckle)) / distance(joint, knuckle) < 0.002
    )
    assert not bpy.data.objects
