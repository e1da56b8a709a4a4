"""Control points: corrections that follow their sign."""

import numpy as np
import pytest

import signlang
from support.editing import (
    ELBOW,
    correct,
    corrections,
    keyed_curves,
    local_turn,
    poses,
    press_i,
    smooth,
    turn,
)
from support.playing import distance, play_armature, sign, worst_gap


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
@pytest.mark.parametrize("speed", [1, 2, 0.7])
def test_control_points_are_joined_linearly_also_when_shifted_and_retimed(speed, mode, bpy, bench):
    bench.armature.pose.bones[ELBOW].rotation_mode = mode
    bench.refresh()
    start = bench.extent_of(1).start
    correct(bpy, bench, start + 6, 20)
    correct(bpy, bench, start + 18, -110 - 10)  # 10 degrees of the first are still there
    bench.change(1, speed=speed)
    bench.insert(0, "STILL")
    bench.move_sentence(101)
    span = bench.extent_of(2)
    frames = np.arange(span.start - 3, span.end + 4)
    expected = np.interp(
        (frames - span.start) / (span.end - span.start), [0, 0.2, 0.6, 1], [0, 20, -110, 0]
    )
    assert np.abs(corrections(bpy, bench, frames) - expected).max() < 0.5


def test_a_control_point_changes_only_its_bones_and_gives_the_pose_that_was_made(bpy, bench):
    before, frame = poses(bench), bench.extent_of(1).start + 10
    bpy.context.scene.frame_set(frame)
    bpy.ops.signlang.apply_handshape(shape="V", side="left")
    wanted = bench.armature.pose.bones["ring_02.L"].matrix_basis.to_quaternion()
    assert bpy.ops.signlang.add_control_point() == {"FINISHED"}
    after = poses(bench)
    assert (
        local_turn(bpy, bench.armature, frame, "ring_02.L").rotation_difference(wanted).angle < 1e-3
    )
    assert all(
        distance(before.at[n], after.at[n]).max() < 1e-5
        for n in before.at
        if n.endswith(".R") or n == "hand.L"
    )


def test_a_correction_at_the_end_leads_into_the_transition_once_and_moves_the_point(bpy, bench):
    ((_, target),) = bench.timeline().segments[7].targets
    span = bench.extent_of(1)
    for frame in (span.start, span.end):
        correct(bpy, bench, frame, 25 - corrections(bpy, bench, [frame])[0])
    timeline, played = bench.timeline(), poses(bench)
    assert distance(timeline.segments[7].targets[0][1], target) > 0.03
    wrist = timeline.body.positions(timeline.clip(), ["rightHand"])[:, 0]
    assert distance(played.at["hand.R"], wrist).max() < 1e-4
    assert smooth(played)


def test_a_hand_is_moved_by_ik_and_keeps_facing_the_same_way(bpy, bench):
    frame = bench.extent_of(1).start + 12
    before = play_armature(bench.armature, [frame])
    bpy.ops.signlang.move_hand(side="left", offset=(0.03, 0.02, 0.05))
    after = play_armature(bench.armature, [frame + 1, frame])
    assert np.allclose(after.at["hand.L"][1] - before.at["hand.L"], (0.03, 0.02, 0.05), atol=1e-4)
    assert np.allclose(after.turns["hand.L"][1], before.turns["hand.L"], atol=1e-3)


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_a_handshape_is_held_across_signs_whatever_they_do_and_eases_in_and_out(mode, bpy, bench):
    finger = bench.bone_map()["rightRingIntermediate"]
    bench.armature.pose.bones[finger].rotation_mode = mode
    bench.change(1, transition=0.3)
    first, last = bench.extent_of(0).start + 8, bench.extent_of(1).start + 12
    correct(bpy, bench, first + 2, 15, finger)
    frames = range(first - 7, last + 8)
    plain = [local_turn(bpy, bench.armature, frame, finger) for frame in frames]
    bpy.context.scene.frame_set(first)
    bpy.ops.signlang.apply_handshape(shape="S", side="right")
    wanted = bench.armature.pose.bones[finger].matrix_basis.to_quaternion()
    bpy.ops.signlang.hold_pose(part="right", last=last, ease=0.2)
    bench.move_sentence(bench.line.start + 10)
    shown = [local_turn(bpy, bench.armature, frame + 10, finger) for frame in frames]
    off = np.degrees([turn.rotation_difference(wanted).angle for turn in shown])
    assert off[7:-7].max() < 0.5 and off[0] > 30
    assert (np.diff(off[1:8]) < 0).all() and (np.diff(off[-8:-1]) > 0).all()
    assert all(shown[end].rotation_difference(plain[end]).angle < 1e-3 for end in (0, -1))
    bench.insert(1, "DREAM")
    inside = range(bench.extent_of(0).end, bench.extent_of(2).start)
    assert (
        max(
            local_turn(bpy, bench.armature, f, finger).rotation_difference(wanted).angle
            for f in inside
        )
        < 0.02
    )


def test_a_correction_runs_on_across_several_signs(bpy, bench):
    correct(bpy, bench, bench.extent_of(0).start + 5, 15)
    bpy.ops.signlang.run_on(last=bench.extent_of(2).start + 5)
    bench.change(1, speed=1.5)
    frames = range(bench.extent_of(0).start + 5, bench.extent_of(2).start + 6)
    assert corrections(bpy, bench, frames) == pytest.approx(15, abs=0.01)
    assert corrections(bpy, bench, bench.extent_of(2)[3:4]) == pytest.approx(0, abs=0.01)
    assert smooth(poses(bench))


@pytest.mark.parametrize("hand", ["right", "left"])
def test_one_point_is_dragged_to_land_elsewhere_and_its_place_stays(hand, bpy, bench):
    bench.build("NAHA@left IX:NAHA DREAM IX:NAHA", settings=signlang.Settings(hand=hand))

    def targets():
        return [s.targets[0][1] for s in bench.timeline().segments if s.kind == "point"]

    before, placed = targets(), poses(bench, 0)
    bpy.context.scene.frame_set(bench.extent_of(1).end)
    for offset in ((0.05, 0, 0), (0, 0, 0.04)):
        bpy.ops.signlang.move_point(offset=offset)
    assert np.allclose(np.subtract(targets(), before), [(0.05, 0, 0.04), (0, 0, 0)], atol=1e-4)
    played, bones = poses(bench, 1), bench.bone_map()
    knuckle, tip = (played.at[bones[f"{hand}Index{part}"]][-1] for part in ("Proximal", "Distal"))
    assert (
        distance(np.cross(targets()[0] - knuckle, tip - knuckle)) / distance(tip, knuckle) < 0.005
    )
    assert worst_gap(poses(bench, 0), placed) < 1e-6
    bench.clear_edits(1)
    assert np.allclose(targets(), before)


def test_keys_that_are_inserted_moved_and_deleted_in_blender_are_control_points(bpy, bench):
    start = bench.extent_of(1).start
    correct(bpy, bench, start + 6, 20)
    correct(bpy, bench, start + 24, 10)
    for curve in keyed_curves(bench):
        own = [key for key in curve.keyframe_points if key.type == "KEYFRAME"]
        own[0].co.x += 4
        curve.keyframe_points.remove(own[1])
    bpy.context.scene.frame_set(bench.extent_of(2).start + 5)
    press_i(turn(bench.armature, ELBOW, -15))
    bench.move(2, 0)
    dream, naha, rain = (bench.extent_of(place) for place in range(3))
    frames = [dream.start + 5, dream.end, naha.start + 5, rain.start + 10, rain.start + 20]
    assert np.allclose(corrections(bpy, bench, frames), [-15, 0, 0, 20, 10], atol=0.1)


def test_control_points_stay_through_retyping_trimming_and_a_change_of_hand(bpy, bench):
    correct(bpy, bench, bench.extent_of(1).start + 6, 20, axis="Z")
    before = poses(bench, 1)
    for text in ("DREAM RAIN(in=1.5,out=2) NAHA", "RAIN(in=1,out=2,hand=left) DREAM"):
        bpy.ops.signlang.build_sentence(sentence=text)
    assert distance(poses(bench, 0).at["hand.L"] * (-1, 1, 1), before.at["hand.R"]).max() < 1e-4
    bpy.ops.signlang.build_sentence(sentence="STILL RAIN(in=1,out=2)")
    assert worst_gap(poses(bench, 1), before) < 1e-5


def test_the_edits_of_a_removed_sign_go_with_it_and_undo_brings_both_back(bpy, bench):
    correct(bpy, bench, bench.extent_of(0).start + 6, 20)
    before = poses(bench)
    bpy.ops.ed.undo_push()
    (warning,) = bench.remove(0).warnings
    assert "NAHA" in warning and not keyed_curves(bench)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    bench = signlang.workbench(bpy.data.objects["Signer"])
    bench.refresh()
    assert worst_gap(poses(bench), before) < 1e-5


def test_saved_corrections_serve_every_later_use_and_leave_the_recording(
    bpy, bench, own_signs, tmp_path
):
    bench.build(bench.text, signlang.open_lexicon(own_signs))
    recording = (own_signs / "RAIN.bvh").read_bytes()
    correct(bpy, bench, bench.extent_of(1).start + 10, 30)
    before = poses(bench, 1)
    bench.save_corrections(1)
    assert not keyed_curves(bench)
    assert worst_gap(poses(bench, 1), before) < 5e-4
    signed = sign("RAIN(in=1,out=2)", own_signs, tmp_path)
    assert (
        distance(
            signed["rightHand"][signed.frames(signed.segments("sign")[0])], before.at["hand.R"]
        ).max()
        < 5e-4
    )
    assert (own_signs / "RAIN.bvh").read_bytes() == recording


def test_undoing_a_save_to_the_lexicon_does_not_double_the_correction(bpy, bench, own_signs):
    bench.build(bench.text, signlang.open_lexicon(own_signs))
    correct(bpy, bench, bench.extent_of(1).start + 10, 30)
    before = poses(bench, 1)
    bpy.ops.ed.undo_push()
    bpy.context.scene.signlang_editor.row = 1
    bpy.ops.signlang.save_corrections("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    bench = signlang.workbench(bpy.data.objects["Signer"])
    bench.refresh()
    assert worst_gap(poses(bench, 1), before) < 5e-4


def test_undo_and_redo_bring_back_control_points(bpy, bench):
    bpy.context.scene.frame_set(bench.extent_of(1).start + 8)
    bpy.ops.ed.undo_push()
    plain = poses(bench)
    bpy.context.scene.frame_set(bench.extent_of(1).start + 8)
    bpy.ops.signlang.move_hand("EXEC_DEFAULT", True, offset=(0, 0, 0.06))
    moved = poses(bench)
    assert worst_gap(plain, moved) > 0.05
    for step, expected in ((bpy.ops.ed.undo, plain), (bpy.ops.ed.redo, moved)):
        step()
        bench = signlang.workbench(bpy.data.objects["Signer"])
        bench.refresh()
        assert worst_gap(poses(bench), expected) < 1e-5


def test_baking_gives_one_action_with_the_corrections(bpy, bench):
    correct(bpy, bench, bench.extent_of(1).start + 6, 20)
    before, animation = poses(bench), bench.armature.animation_data
    baked = bench.bake()
    animation.use_nla = False
    assert (animation.action, worst_gap(poses(bench), before) < 1e-5) == (baked, True)
    animation.use_nla = True
    assert not bench.refresh().warnings
    assert worst_gap(poses(bench), before) < 1e-5
