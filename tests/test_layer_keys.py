"""What animators do to keys in the Dope Sheet and the Graph Editor is kept."""

import numpy as np
import pytest

from signlang.signlang_addon.blender.nla.actions import curves_of
from signlang.signlang_addon.editing.keys import showing, stop_for
from support.editing import (
    ELBOW,
    checks_agree,
    correct,
    corrections,
    keyed_curves,
    local_turn,
    middle,
    poses,
    press_i,
    raise_elbow_in_strip,
    reopened,
    strip,
    turn,
)
from support.playing import distance, play_armature, worst_gap


def test_a_modifier_on_a_correction_stays_a_modifier_and_moves_with_its_sign(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 20)
    noise = keyed_curves(bench)[1].modifiers.new("NOISE")
    noise.strength, noise.use_restricted_range = 0.2, True
    noise.frame_end, noise.frame_start = bench.extent_of(1).end - 1, bench.extent_of(1).start + 1
    before = poses(bench, 1)
    for _ in range(3):
        bench.refresh()
    bench.insert(0, "STILL")
    assert [len(curve.keyframe_points) for curve in keyed_curves(bench)] == [3] * 4
    assert worst_gap(poses(bench, 2), before) < 1e-4 and checks_agree(bench)
    bench.change(2, hand="left")
    assert distance(poses(bench, 2).at["hand.L"] * (-1, 1, 1), before.at["hand.R"]).max() < 1e-3
    bench.build("STILL NAHA")
    assert not any(curve.modifiers for curve in curves_of(bench.stored.layer))


@pytest.mark.parametrize("where", ["middle", "seam"])
def test_a_modifier_of_one_frame_stays_so_and_goes_with_its_sign(where, bpy, bench):
    for index in (1, 2):
        correct(bpy, bench, middle(bench, index), 20)
    frame = middle(bench, 1) if where == "middle" else bench.extent_of(1).start
    offset, noise = frame - bench.extent_of(1).start, keyed_curves(bench)[1].modifiers.new("NOISE")
    noise.use_restricted_range, noise.frame_end, noise.frame_start = True, frame, frame
    bench.insert(0, "STILL")
    (noise,) = (own for curve in keyed_curves(bench) for own in curve.modifiers)
    assert noise.frame_start == noise.frame_end == bench.extent_of(2).start + offset
    bench.build("STILL NAHA DREAM")
    assert keyed_curves(bench) and not any(curve.modifiers for curve in keyed_curves(bench))


def test_a_modifier_that_outlives_its_keys_changes_hands_with_its_sign(bpy, bench):
    plain = poses(bench, 1)
    correct(bpy, bench, middle(bench, 1), 20)
    noise = keyed_curves(bench)[1].modifiers.new("NOISE")
    noise.use_restricted_range = True
    noise.frame_end, noise.frame_start = bench.extent_of(1).end - 1, bench.extent_of(1).start + 1
    for curve in keyed_curves(bench):
        curve.keyframe_points.remove(curve.keyframe_points[1])
    bench.refresh()
    before = poses(bench, 1)
    bench.change(1, hand="left")
    assert worst_gap(before, plain) > 0.01
    assert distance(poses(bench, 1).at["hand.L"] * (-1, 1, 1), before.at["hand.R"]).max() < 1e-3


def test_eased_keys_and_their_handles_stay_as_they_were_set(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 30)
    for curve in keyed_curves(bench):
        for key in curve.keyframe_points:
            key.interpolation = "BEZIER"
        key = curve.keyframe_points[1]
        key.handle_left_type = key.handle_right_type = "FREE"
        key.handle_left = key.co.x - 12, key.co.y
    before = poses(bench, 1)
    bench.insert(0, "STILL")
    assert worst_gap(poses(bench, 2), before) < 1e-5 and checks_agree(bench)
    bench.change(2, speed=2)
    key = keyed_curves(bench)[1].keyframe_points[1]
    assert (key.interpolation, key.co.x - key.handle_left.x) == ("BEZIER", pytest.approx(6))


def test_a_stepped_correction_is_over_when_the_transition_sets_off(bpy, bench):
    bench.change(1, clip_out=1 + 26 / 30, speed=1.25)
    correct(bpy, bench, middle(bench, 1), 30)
    for key in (key for curve in keyed_curves(bench) for key in curve.keyframe_points):
        key.interpolation = "CONSTANT"
    bench.follow()
    assert checks_agree(bench)


def test_moving_all_of_a_correction_s_keys_adds_none(bpy, bench):
    bench.configure(overlap=False)
    for frame in (middle(bench, 1) - 5, middle(bench, 1) + 5):
        correct(bpy, bench, frame, 20)
    for curve in keyed_curves(bench):
        for key in curve.keyframe_points:
            key.co.x += 3
    before = poses(bench, 1)
    bench.refresh()
    assert {len(curve.keyframe_points) for curve in keyed_curves(bench)} == {4}
    # The last stop lies in the transition to the sign that now moves on.
    bench.insert(2, "STILL")
    assert worst_gap(poses(bench, 1), before) < 1e-5
    assert np.abs(corrections(bpy, bench, range(*bench.extent_of(2)[2:4]))).max() < 0.01


@pytest.mark.parametrize("into_the_transition", [2, None])
def test_a_new_sign_takes_nothing_from_the_keys_on_either_side(into_the_transition, bpy, bench):
    end, start = bench.extent_of(1).end, bench.extent_of(2).start
    correct(bpy, bench, end + into_the_transition if into_the_transition else start, -35)
    correct(bpy, bench, end, 20)
    before = [poses(bench, index) for index in (1, 2)]
    bench.insert(2, "STILL")
    new = bench.extent_of(2)
    assert np.abs(corrections(bpy, bench, range(new.start, new.end + 1))).max() < 0.01
    for index, was in zip((1, 3), before, strict=True):
        assert distance(poses(bench, index).at["hand.R"], was.at["hand.R"]).max() < 1e-4


def test_a_correction_that_shares_its_neighbour_s_stop_still_ends_with_its_sign(bpy, bench):
    correct(bpy, bench, bench.extent_of(1).end + 2, -35)
    correct(bpy, bench, middle(bench, 1), 20)
    before = poses(bench, 1)
    bench.insert(2, ",")
    assert distance(poses(bench, 1).at["hand.R"], before.at["hand.R"]).max() < 1e-4


@pytest.mark.parametrize("point", ["clip_in", "clip_out"])
def test_a_sign_that_is_trimmed_to_its_key_keeps_the_correction_to_itself(point, bpy, bench):
    frame = middle(bench, 1)
    correct(bpy, bench, frame, 20)
    before, seconds = poses(bench, 1), bench.extent_of(1).time_at(frame)
    bench.change(1, **{point: seconds})
    own = bench.extent_of(1)
    edge = own.start if point == "clip_in" else own.end
    frames = [middle(bench, 0), edge, middle(bench, 2)]
    assert corrections(bpy, bench, frames) == pytest.approx([0, 20, 0], abs=0.01)
    assert checks_agree(bench)
    bench.change(1, clip_in=1, clip_out=2)
    assert worst_gap(poses(bench, 1), before) < 1e-4


def test_deleted_stops_stay_deleted_and_the_correction_runs_on(bpy, bench):
    frames = middle(bench, 0), middle(bench, 1)
    for frame in frames:
        correct(bpy, bench, frame, 12, "head")
    for curve in keyed_curves(bench):
        for key in [key for key in curve.keyframe_points if frames[0] < key.co.x < frames[1]][::-1]:
            curve.keyframe_points.remove(key)
    bench.refresh()
    bench.insert(1, "STILL IX:me")
    between = range(middle(bench, 0), middle(bench, 3) + 1)
    assert {len(curve.keyframe_points) for curve in keyed_curves(bench)} == {4}
    assert corrections(bpy, bench, between, "head") == pytest.approx(12, abs=0.01)
    tilts = [local_turn(bpy, bench.armature, frame, "head").angle for frame in between]
    assert np.degrees(np.ptp(tilts)) < 3  # Neither a transition nor a point has it twice.
    before = [poses(bench, index) for index in (0, 1)]
    for index in (5, 3):  # Each sign keeps its part when one end goes.
        bench.remove(index)
    assert max(worst_gap(poses(bench, index), before[index]) for index in (0, 1)) < 1e-4
    assert np.abs(corrections(bpy, bench, [middle(bench, 3)], "head")) < 0.01


@pytest.mark.parametrize("what", ["shape key", "property"])
def test_keys_on_shape_keys_and_properties_go_with_their_sign(what, bpy, bench):
    owner, name = bpy.data.objects["Body"].data.shape_keys.key_blocks["cheekPuff"], "value"
    if what == "property":
        owner, name = bench.armature.pose.bones["head"], '["squash"]'
        owner["squash"] = 0.25
        bench.refresh()
    standing, values = owner.path_resolve(name), []
    bpy.context.scene.frame_set(middle(bench, 1))
    owner.__setitem__("squash", 0.8) if what == "property" else setattr(owner, name, 0.8)
    owner.keyframe_insert(name)
    bench.insert(0, "STILL")
    play_armature(
        bench.armature,
        [middle(bench, i) for i in range(4)],
        lambda: values.append(owner.path_resolve(name)),
    )
    assert values == pytest.approx([standing, standing, 0.8, standing])


def test_a_property_that_is_first_keyed_after_reopening_stands_as_before(bpy, bench, tmp_path):
    bench.armature.pose.bones["head"]["squash"] = 0.25
    bench = reopened(bpy, tmp_path / "scene.blend")
    head = bench.armature.pose.bones["head"]
    bpy.context.scene.frame_set(middle(bench, 1))
    head["squash"] = 0.8
    head.keyframe_insert('["squash"]')
    assert bench.lags() and bench.follow() and not bench.lags()
    bpy.context.scene.frame_set(middle(bench, 0))
    assert head["squash"] == pytest.approx(0.25)


def test_auto_key_keys_a_bone_that_has_no_correction_yet(bpy, bench):
    bpy.context.scene.frame_set(middle(bench, 1))
    assert press_i(turn(bench.armature, ELBOW, 15), options={"INSERTKEY_AVAILABLE"})
    bench.follow()
    assert corrections(bpy, bench, [middle(bench, i) for i in range(3)]) == pytest.approx(
        [0, 15, 0], abs=0.01
    )


def test_keys_that_were_turned_into_samples_still_follow_their_sign(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 20)
    raise_elbow_in_strip(bench, 1, slice(3, 9))
    before = poses(bench, 1)
    for curve in keyed_curves(bench):
        curve.convert_to_samples(1, bench.line.end)
    for curve in curves_of(strip(bench, 1).action)[-30:]:
        curve.convert_to_samples(0, 30)
    bench.insert(0, "STILL")
    assert worst_gap(poses(bench, 2), before) < 1e-4


def test_keys_on_the_root_bone_travel_across_signs_and_take_the_points_along(bpy, bench):
    root, before = bench.armature.pose.bones[0], poses(bench)
    for frame, x in ((1, 0), (bench.line.end, 1)):
        root.location.x = x
        root.keyframe_insert("location", frame=frame)
    bench.refresh()
    now = poses(bench)
    walked = now.at[root.name] - before.at[root.name]
    assert (np.diff(distance(walked)) > 0).all()
    assert distance(now.at["hand.R"] - walked, before.at["hand.R"]).max() < 1e-4


def test_a_key_in_a_transition_leaves_the_eased_correction_before_it(bpy, bench):
    bpy.context.scene.frame_set(middle(bench, 1))
    press_i(turn(bench.armature, ELBOW, 30))
    bench.follow()
    before = poses(bench, 1)
    bpy.context.scene.frame_set(int(bench.extent_of(1).end) + 2)
    press_i(turn(bench.armature, ELBOW, -30))
    bench.follow()
    assert worst_gap(poses(bench, 1), before) < 1e-4
    bench.change(2, transition=0.8)
    assert worst_gap(poses(bench, 1), before) < 1e-4


@pytest.mark.parametrize("removed_by", ["the sentence", "hand"])
def test_a_modifier_that_has_gone_lets_no_later_key_run_on(removed_by, bpy, bench):
    bench.build("NAHA RAIN DREAM")
    bench.move_sentence(bench.line.start - bench.extent_of(0).end + 2)  # The sign holds frame 0.
    correct(bpy, bench, middle(bench, 1), 20)
    curves = keyed_curves(bench)
    noise = curves[3].modifiers.new("NOISE")
    noise.use_restricted_range = True
    noise.frame_end, noise.frame_start = bench.extent_of(1).end - 1, bench.extent_of(1).start + 1
    for curve in curves:
        curve.keyframe_points.remove(curve.keyframe_points[1])
    bench.refresh()
    if removed_by == "hand":
        curves[3].modifiers.remove(noise)
    bench.remove(1)
    before = poses(bench, 1)
    bpy.context.scene.frame_set(middle(bench, 0))
    press_i(turn(bench.armature, ELBOW, 40))
    bench.refresh()
    assert worst_gap(poses(bench, 1), before) < 1e-4


def test_a_key_that_was_added_in_a_wide_turn_can_be_given_a_stop(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 150)
    document = bench.stored.document
    (edit,) = (edit for edit in document.edits if edit.channel.name == "rotation_quaternion")
    arc = next(one for one in showing([edit], document.layout) if one.key.kind == "arc")
    arc = arc._replace(frame=np.float64(arc.frame))  # as it is before the document is stored
    frames = [stop_for(arc, side, edit.basis, document.layout).frame for side in (-1, 1)]
    assert frames == [bench.extent_of(1).start, bench.extent_of(1).end]
