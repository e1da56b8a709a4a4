"""The in and out points that are found in a clip."""

import numpy as np
import pytest

import signlang
from support.playing import distance, play_bvh
from support.recordings import HIGH, OUT, arm, write_clip

LOW = arm("Right", swing=35, elbow=0)


@pytest.mark.parametrize("gloss", ["NAHA", "NAGOYA", "RAIN", "DREAM"])
def test_found_points_keep_the_movement_and_drop_the_rise_and_the_return(gloss, signs):
    clip_in, clip_out = signlang.in_out_points(signs, gloss)
    assert 0.85 <= clip_in <= 1.02
    assert 1.58 <= clip_out <= 1.95


def test_a_sign_of_the_head_alone_is_kept_whole(tmp_path):
    write_clip(tmp_path / "NOD.bvh", {0: {}, 0.3: {}, 0.9: {"Head": (0, 0, 25)}, 1.5: {}})
    assert signlang.in_out_points(tmp_path, "NOD") == (1 / 60, 1.5)


def test_a_long_still_hold_is_shortened(signs):
    clip_in, clip_out = signlang.in_out_points(signs, "STILL")
    assert 0.9 <= clip_in < clip_out <= 3.1
    assert clip_out - clip_in == pytest.approx(0.4, abs=0.05)


def test_a_clip_that_is_already_trimmed_is_kept_whole(tmp_path):
    keys = {0: arm("Right", swing=20, elbow=75), 0.8: arm("Right", swing=60, elbow=110)}
    write_clip(tmp_path / "GROW.bvh", keys, calibration=False, ease=False)
    assert signlang.in_out_points(tmp_path, "GROW") == (0, 0.8)


def test_a_movement_of_the_fingers_alone_is_kept(tmp_path):
    shut, opened = (arm("Right", swing=30, elbow=105, curl=(c,) * 4) for c in (80, 0))
    write_clip(
        tmp_path / "OPEN.bvh",
        {0: {}, 0.2: {}, 0.8: shut, 1.8: shut, 2.1: opened, 3.1: opened, 3.7: {}},
    )
    clip_in, clip_out = signlang.in_out_points(tmp_path, "OPEN")
    assert 1.6 <= clip_in <= 1.8
    assert 2.1 <= clip_out <= 2.4


def test_real_letters_are_trimmed_to_the_raised_hand_and_j_and_z_keep_their_strokes(asl):
    travel = {}
    for entry in signlang.open_lexicon(asl):
        first, last = (round(seconds * 60) for seconds in signlang.in_out_points(asl, entry.gloss))
        wrist = play_bvh(entry.path).at["mixamorig:RightHand"]
        assert wrist[first : last + 1, 2].min() > wrist[1, 2] + 0.2, entry.gloss
        travel[entry.gloss] = distance(np.diff(wrist[first : last + 1], axis=0)).sum()
    assert min(travel.pop(gloss) for gloss in ("J", "Z", "HELLO")) > 0.2
    assert max(travel.values()) < 0.1


def in_point(folder, first, wait=0.0):
    """Of a stroke from 0.3 s to 1.1 s, and a second movement after a wait at rest."""
    rest = {1.11: {}, 1.7: HIGH, 2.3: OUT, 2.6: OUT, 3.2: {}, 3.5: {}}
    keys = {0: {}, 0.3: {}, 0.7: first, 1.1: {}} | {at + wait: pose for at, pose in rest.items()}
    write_clip(folder / "SIGN.bvh", keys)
    return signlang.in_out_points(folder, "SIGN")[0]


@pytest.mark.parametrize("first", [HIGH, LOW], ids=["high", "low"])
def test_a_first_stroke_that_returns_to_rest_is_kept_whole(first, tmp_path):
    assert 0.25 <= in_point(tmp_path, first) <= 0.4


def test_a_swing_of_the_arm_long_before_the_sign_is_left_out(tmp_path):
    assert in_point(tmp_path, LOW, wait=1.5) > 3


def test_a_hand_that_goes_down_before_the_other_does_not_bring_in_the_rise(tmp_path):
    both = HIGH | arm("Left", swing=45, elbow=110)
    keys = {0: {}, 0.3: {}, 0.9: both, 1.0: both, 1.6: OUT, 2.2: HIGH, 2.8: {}, 3.1: {}}
    write_clip(tmp_path / "SIGN.bvh", keys)
    assert signlang.in_out_points(tmp_path, "SIGN")[0] > 0.8


def points(folder, keys):
    write_clip(folder / "SIGN.bvh", keys)
    return signlang.in_out_points(folder, "SIGN")


def strokes(first, second, pause):
    """From 0.3 s to 1.1 s, and for as long again after the pause."""
    later = {1.1: {}, 1.5: second, 1.9: {}, 2.2: {}}
    return {0: {}, 0.3: {}, 0.7: first, 1.1: {}} | {at + pause: pose for at, pose in later.items()}


def test_a_last_stroke_that_ends_at_rest_is_kept_whole(tmp_path):
    assert points(tmp_path, strokes(HIGH, HIGH, 0.01)) == pytest.approx((0.3, 1.9), abs=0.1)


def test_two_different_strokes_a_second_apart_are_one_sign(tmp_path):
    aside = arm("Right", -30, 10, -60, 100)
    assert points(tmp_path, strokes(HIGH, aside, 1)) == pytest.approx((0.3, 2.9), abs=0.1)


def test_the_same_stroke_a_second_later_is_another_attempt(tmp_path):
    alone = points(tmp_path, {0: {}, 0.3: {}, 0.7: HIGH, 1.1: {}, 1.5: {}})
    assert points(tmp_path, strokes(HIGH, HIGH, 1)) == pytest.approx(alone, abs=0.02)
