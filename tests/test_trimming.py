"""Strokes that begin or end where the hand rests."""

import pytest

import signlang
from support.recordings import arm, write_clip

HIGH, OUT = arm("Right", swing=45, elbow=110), arm("Right", swing=60, elbow=60)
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
