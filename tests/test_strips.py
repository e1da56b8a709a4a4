"""An animator's changes to strips and their keys are taken in, and never lost."""

import math

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of
from support.editing import (
    ELBOW,
    correct,
    local_turn,
    poses,
    raise_elbow_in_strip,
    smooth,
    strip,
    strips,
)
from support.playing import distance, play_armature, sign, worst_gap


def test_moved_trimmed_and_scaled_strips_are_adopted_and_the_transitions_refitted(bpy, bench):
    track = bench.armature.animation_data.nla_tracks[0]
    for transition in [s for s in track.strips if s.name.startswith("transition")][1:3]:
        track.strips.remove(transition)
    rain = strip(bench, 1)
    rain.action_frame_start, rain.action_frame_end, rain.scale = 6, 24, 1.5
    rain.frame_start_ui += 2
    frames = rain.frame_start, rain.frame_end
    others = [bench.extent_of(place)[2:4] for place in (0, 2, 3)]
    bpy.ops.signlang.refresh()
    item = bench.items[1]
    assert (item.clip_in, item.clip_out, item.speed) == pytest.approx((1.2, 1.8, 1 / 1.5), abs=1e-3)
    assert [bench.extent_of(place)[2:4] for place in (1, 0, 2, 3)] == [frames, *others]
    assert [s.frame_start for s in strips(bench.armature)[1:]] == [
        s.frame_end for s in strips(bench.armature)[:-1]
    ]
    assert smooth(poses(bench))


def test_a_strip_dragged_past_another_onto_a_new_track_reorders_the_sentence(bpy, bench):
    animation, naha = bench.armature.animation_data, strip(bench, 0)
    action = naha.action
    animation.nla_tracks[0].strips.remove(naha)
    animation.nla_tracks.new().strips.new("NAHA", int(bench.line.extents[-1].end) + 5, action)
    bench.refresh()
    assert [getattr(item, "gloss", "IX") for item in bench.items] == [
        "RAIN",
        "DREAM",
        "IX",
        "NAHA",
    ]
    assert len(animation.nla_tracks) == 1


@pytest.mark.parametrize("others", ["", "STILL " * 20], ids=["short", "long"])
def test_keys_edited_in_a_strip_survive_and_move_the_centroid(others, bpy, bench):
    bpy.ops.signlang.build_sentence(sentence=f"NAHA RAIN(in=1,out=2) IX {others}")
    ((_, target),) = bench.timeline().segments[5].targets
    raise_elbow_in_strip(bench, 1)
    edited, action = poses(bench, 1).at["hand.R"][1:], strip(bench, 1).action
    timeline = bench.insert(0, "DREAM")
    assert strip(bench, 2).action == action
    assert distance(timeline.segments[7].targets[0][1], target) > 0.02
    assert smooth(poses(bench))
    bench.change(2, speed=2)
    assert distance(poses(bench, 2).at["hand.R"][1:], edited[1::2]).max() < 5e-3
    bench.clear_edits(2)
    assert distance(bench.timeline().segments[7].targets[0][1], target) < 0.003


def test_an_edit_in_a_shifted_and_retimed_strip_changes_only_its_time_and_bones(bpy, bench):
    bench.build("RAIN(in=1,out=2,speed=2)")
    bench.move_sentence(101 - (bench.extent_of(0).start - 1))
    before = poses(bench, 0)
    raise_elbow_in_strip(bench, 0, slice(5, 6))
    bench.refresh()
    after = poses(bench, 0)
    assert np.flatnonzero(distance(before.at["hand.R"], after.at["hand.R"]) > 1e-5).tolist() == [
        106 - 101
    ]
    assert distance(before.at["hand.L"], after.at["hand.L"]).max() < 1e-6


def test_deleting_a_strip_takes_its_sign_out_and_a_transition_comes_back(bench):
    track, kept = bench.armature.animation_data.nla_tracks[0], poses(bench, 1)
    for gone in (strip(bench, 2), track.strips[2]):
        track.strips.remove(gone)
    bench.refresh()
    assert [getattr(item, "gloss", "IX") for item in bench.items] == ["NAHA", "RAIN", "IX"]
    assert worst_gap(poses(bench, 1), kept) < 1e-5 and smooth(poses(bench))


def test_a_sentence_whose_whole_track_was_deleted_is_made_again_with_its_edits(bpy, bench):
    raise_elbow_in_strip(bench, 0, slice(3, 9))
    correct(bpy, bench, bench.extent_of(1).start + 10, 30)
    before = poses(bench)
    bench.armature.animation_data_clear()
    bpy.data.actions.remove(bench.stored.layer)
    bench.refresh()
    assert worst_gap(poses(bench), before) < 1e-4


def test_a_duplicated_strip_is_another_use_with_the_same_edits(bpy, bench):
    raise_elbow_in_strip(bench, 1, slice(3, 9))
    correct(bpy, bench, bench.extent_of(1).start + 20, 30)
    tracks = bench.armature.animation_data.nla_tracks
    tracks.new().strips.new("RAIN", bench.line.end + 3, strip(bench, 1).action)
    bench.refresh()
    bench.refresh()
    assert [item.gloss for item in bench.items[4:]] == ["RAIN"]
    assert worst_gap(poses(bench, 4), poses(bench, 1)) < 1e-4


def test_a_reversed_strip_plays_backwards_and_its_transitions_follow(bench):
    strip(bench, 2).use_reverse = True
    forwards = poses(bench, 2).at["hand.R"][1:-1]
    bench.refresh()
    assert distance(poses(bench, 2).at["hand.R"][1:-1], forwards).max() < 1e-4
    assert smooth(poses(bench))


def test_an_action_keyed_on_the_rig_is_a_sign_and_follows_its_keys(bpy, signer):
    bone = signer.pose.bones["upper_arm.R"]
    for frame, turn in ((10, 0.3), (25, 0.6)):
        bone.rotation_quaternion = (math.cos(turn), math.sin(turn), 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    action = signer.animation_data.action
    action.name = "My wave"
    bpy.ops.signlang.build_sentence(sentence="NAHA my-wave IX")
    bench = signlang.workbench(signer)
    assert bench.extent_of(1).end - bench.extent_of(1).start == 15
    assert local_turn(bpy, signer, bench.extent_of(1).end, bone.name).angle == pytest.approx(
        1.2, abs=1e-4
    )
    action.name = "Renamed"
    curves_of(action)[1].keyframe_points[1].co.y = 0
    bench.refresh()
    assert local_turn(bpy, signer, bench.extent_of(1).end, bone.name).angle < 1e-3


def test_a_keyed_action_is_saved_as_a_sign_that_plays_as_it_was_keyed(bpy, signer, own_signs):
    bone = signer.pose.bones["forearm.R"]
    for frame, angle in ((10, 0.5), (25, 0.8)):
        bone.rotation_quaternion = (math.cos(angle), math.sin(angle), 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    signer.animation_data.action.name = "my wave"
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="my-wave")
    keyed = poses(signlang.workbench(signer), 0)
    bpy.ops.signlang.save_action(action="my wave", gloss="WAVE")
    other = signlang.workbench(signlang.add_signer())
    other.build("WAVE", signlang.open_lexicon(own_signs))
    assert worst_gap(poses(other, 0), keyed) < 1e-3


def test_a_retyped_sign_does_not_inherit_the_settings_of_the_strip(bench, signs, tmp_path):
    strip(bench, 0).use_reverse = strip(bench, 0).mute = True
    bench.build(text := bench.text.replace("NAHA", "NAGOYA"))
    assert worst_gap(poses(bench), sign(text, signs, tmp_path).played) < 1e-4


def test_edits_survive_a_change_of_rotation_mode(bpy, bench):
    raise_elbow_in_strip(bench, 0, slice(3, 9))
    correct(bpy, bench, bench.extent_of(1).start + 10, 30)
    raise_elbow_in_strip(bench, 2, slice(3, 9))
    before = [poses(bench, place) for place in range(3)]
    bench.armature.pose.bones[ELBOW].rotation_mode = "ZYX"
    bench.refresh()
    assert max(worst_gap(poses(bench, place), before[place]) for place in range(3)) < 0.002


@pytest.mark.parametrize("others", ["", "STILL " * 20], ids=["short", "long"])
def test_a_change_of_interpolation_alone_is_an_edit_and_is_kept(others, bpy, bench):
    bench.build(f"NAHA RAIN(in=1,out=2) {others}")
    action, frame = strip(bench, 1).action, bench.extent_of(1).start + 6
    for curve in curves_of(action):
        for key in curve.keyframe_points:
            key.interpolation = "CONSTANT"
    action.update_tag()
    bench.refresh()
    assert worst_gap(*(play_armature(bench.armature, [frame + by]) for by in (0, 0.9))) < 1e-6
    bench.change(1, speed=2)
    assert {key.interpolation for key in curves_of(action)[0].keyframe_points} == {"CONSTANT"}
    assert action.frame_range[1] == 15


def test_faces_stay_with_sentences_that_an_earlier_one_pushes_and_lets_back(bpy, signer, signs):
    bench = signlang.workbench(signer)
    bench.build("[q: NAHA]", signlang.open_lexicon(signs))
    bench.new_sentence()
    bench.build("[q: DREAM]", signlang.open_lexicon(signs))
    bench.stored.active = 0
    for speed in (0.5, 2):
        bench.change(0, speed=speed)
    faces = (key.animation_data for key in bpy.data.shape_keys if key.animation_data)
    starts = {s.frame_start for own in faces for track in own.nla_tracks for s in track.strips}
    assert starts == {line.start for line in bench.stored.document.lines}
