"""Strokes that begin or end where the hand rests."""

import pytest

import signlang
from support.recordings import HIGH, OUT, arm, write_clip

LOW = arm("Right", swing=35, elbow=0)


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
