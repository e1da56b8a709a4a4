"""Faults that users of similar tools report, on the smallest input that shows each."""

import math
import shutil

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.blender.nla.actions import curves_of
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.vector import X
from support.playing import degrees_between, distance, play_armature, play_bvh, sign, worst_gap
from support.recordings import FLAT, arm, recording, skeleton, write_clip


def test_a_clip_keeps_its_seconds_and_a_wrong_rate_is_shown_and_overridden(command, tmp_path):
    write_clip(tmp_path / "WAVE.bvh", {0: {}, 2.5: arm("Right", -30)}, calibration=False, fps=24)
    header, row = map(str.split, command("lexicon", tmp_path)[1].splitlines())
    assert row[header.index("fps")] == "24"
    for options, seconds in (((), 2.5), (("--clip-fps", 60), 1.0)):
        text, path = f"WAVE(in=0,out={seconds})", tmp_path / "_out/s.bvh"
        assert command("convert", tmp_path / "WAVE.bvh", "-o", path, *options)[0] == 0
        played, lexicon = play_bvh(path), signlang.open_lexicon(tmp_path, *options[1:])
        assert (len(played) - 1) / played.fps == pytest.approx(seconds)
        (segment,) = sign(text, lexicon, path.parent).segments("sign")
        assert segment["end"] - segment["start"] == pytest.approx(seconds)


def test_mixamo_hips_move_as_recorded_under_a_numbered_prefix(bpy, tmp_path):
    from mathutils import Matrix

    joints = [
        (name if name == "End" else f"mixamorig1:{name}", parent and f"mixamorig1:{parent}", offset)
        for name, parent, offset in skeleton()
    ]
    armature, _ = signlang.import_clip(write_clip(tmp_path / "rig.bvh", {0: {}, 0.1: {}}, joints))
    bpy.data.actions.remove(armature.animation_data.action)
    placement = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    armature.data.transform(placement.inverted())
    armature.matrix_world = placement
    clip = write_clip(tmp_path / "step.bvh", {0: {}, 0.5: {"at": (6, 95, 8)}}, calibration=False)
    signlang.import_clip(clip, armature)
    hips = play_armature(armature, [1, 16]).at["mixamorig1:Hips"]
    assert np.allclose(hips[1] - hips[0], (0.06, -0.08, 0), atol=1e-4)


def test_half_way_from_20_to_40_degrees_is_30_however_40_is_stored(bpy, tmp_path):
    first, second = (quat.about(X, math.radians(degrees)) for degrees in (20, 40))
    assert math.degrees(quat.angle(quat.slerp(first, -second, np.array(0.5)))) == pytest.approx(30)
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


def test_an_unknown_name_is_spelled_or_refused_by_name(tmp_path):
    with pytest.raises(SignLangError, match="'ZOE'"):
        sign("HELLO ZOE", "demo-asl", tmp_path)
    signed = sign(signlang.gloss("Hello Zoe")[0].notation, "demo-asl", tmp_path)
    assert [segment["gloss"] for segment in signed.segments("letter")] == list("ZOE")


def test_a_full_stop_is_a_pause_of_half_a_second(tmp_path):
    signed = sign("HELLO. YOU", "demo-asl", tmp_path)
    (pause,) = signed.segments("hold")
    assert [segment["gloss"] for segment in signed.segments("sign", "letter")] == ["HELLO", "YOU"]
    assert pause["end"] - pause["start"] == pytest.approx(0.5, abs=0.04)
    assert distance(np.ptp(signed.palm()[signed.frames(pause)], axis=0)) < 0.025


def test_schule_begins_with_one_letter_and_each_letter_is_held(tmp_path):
    signlang.copy_lexicon("demo-asl", tmp_path / "signs")
    shutil.copy(tmp_path / "signs/B.sign", tmp_path / "signs/SCH.sign")
    signed = sign("fs-SCHULE", tmp_path / "signs", tmp_path)
    assert [letter["gloss"] for letter in signed.segments("letter")] == ["SCH", "U", "L", "E"]
    for letter in signed.segments("letter"):
        tip = signed["rightIndexDistal:end"][signed.frames(letter)]
        assert letter["end"] - letter["start"] > 0.09
        assert distance(np.ptp(tip, axis=0)) < 0.01
