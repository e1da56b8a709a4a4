"""Pointing at where a sign was made."""

from string import ascii_uppercase

import numpy as np
import pytest

from signlang import SignLangError
from support.playing import degrees_between, distance, sign
from support.recordings import arm, recording, write_clip


def assert_aimed(signed, point, target, side="right"):
    miss, off_bearing, tip_gap = signed.aim(point, target, side)
    assert miss < 0.001
    assert off_bearing < 15
    assert tip_gap < 0.1


@pytest.mark.parametrize("rig", [None, "A.bvh"], ids=["signer", "own skeleton"])
@pytest.mark.parametrize("style", ["aim", "place"])
def test_every_real_letter_is_pointed_at(asl, rig, style, tmp_path):
    signed = sign(
        " ".join(f"{letter} IX" for letter in ascii_uppercase),
        asl,
        tmp_path,
        rig and asl / rig,
        point=style,
    )
    for letter, point in zip(signed.segments("sign"), signed.segments("point"), strict=True):
        centroid, end = signed.centroid(letter), signed.last(point)
        assert distance(point["target"], centroid) < 1e-4
        if style == "aim":
            assert_aimed(signed, point, centroid)
        else:
            assert distance(signed.palm()[end], centroid) < 0.001
        assert signed["rightLowerArm"][end, 2] < signed["rightUpperArm"][end, 2] - 0.05


@pytest.mark.parametrize("text", ["NAGOYA NAHA IX:NAGOYA IX:NAHA", "NAGOYA IX:NAGOYA NAHA IX"])
def test_grouped_and_interleaved_points_each_find_their_place(text, signs, tmp_path):
    signed = sign(text, signs, tmp_path)
    for place, point in zip(signed.segments("sign"), signed.segments("point"), strict=True):
        assert point["gloss"] == place["gloss"]
        assert_aimed(signed, point, signed.centroid(place))
    assert not signed.warnings


@pytest.mark.parametrize("hand", ["right", "left"])
def test_names_are_spelled_at_their_places_and_pointed_at_there(hand, tmp_path):
    text = "fs-BOB@left fs-ANNA@right B@left A@right IX:fs-BOB IX:fs-ANNA"
    signed = sign(text, "demo-asl", tmp_path, hand=hand)
    letters, points = signed.segments("letter"), signed.segments("point")
    left, right = (signed.palm(hand)[signed.last(own)] for own in signed.segments("sign"))
    bob, anna = (
        np.array([signed.palm(hand)[signed.last(own)] for own in word])
        for word in (letters[:3], letters[3:])
    )
    assert distance(bob[:, :2], left[:2]).max() < 0.02
    assert distance(anna[:, :2], right[:2]).max() < 0.06
    assert distance(anna[1], anna[2]) > 0.02  # The doubled N slides.
    for point, place in zip(points, (left, right), strict=True):
        assert distance(point["target"], place) < 0.02
        assert_aimed(signed, point, np.array(point["target"]), hand)
    assert not signed.warnings


def test_a_sign_keeps_its_place_until_it_is_given_another(tmp_path):
    signed = sign("HOUSE@left HOUSE IX:HOUSE HOUSE@right HOUSE IX:HOUSE", "demo-asl", tmp_path)
    for point, placed in zip(signed.segments("point"), signed.segments("sign")[::2], strict=True):
        centroid = signed.centroid(placed, ("left", "right"))
        assert abs(centroid[0]) > 0.1
        assert_aimed(signed, point, centroid)


def test_the_pointing_hand_has_a_straight_index_and_closed_fingers_and_makes_a_stroke(
    signs, tmp_path
):
    signed = sign("NAHA IX", signs, tmp_path)
    (point,) = signed.segments("point")
    end = signed.last(point)
    reach = {
        f: distance(signed[f"right{f}Distal:end"][end], signed["rightHand"][end])
        for f in ("Index", "Middle", "Ring", "Little")
    }
    assert reach.pop("Index") > 0.15
    assert max(reach.values()) < 0.09
    tip = signed["rightIndexDistal:end"][signed.frames(point)]
    assert 0.015 < distance(tip[0], tip[-1]) < 0.06
    assert distance(tip[-1], point["target"]) < distance(tip[0], point["target"])


@pytest.mark.parametrize("style", ["aim", "place"])
def test_the_rest_of_the_body_holds_the_last_pose_of_a_two_handed_sign(style, signs, tmp_path):
    signed = sign("RAIN IX", signs, tmp_path, point=style, liveliness=0)
    (rain,), (point,) = signed.segments("sign"), signed.segments("point")
    assert distance(point["target"], signed.centroid(rain, ("right", "left"))) < 1e-4
    for role in ("head", "leftHand", "leftIndexDistal:end", "rightUpperArm"):
        assert (
            distance(signed[role][signed.frames(point)], signed[role][signed.last(rain)]).max()
            < 1e-5
        )


def test_the_left_hand_can_point(signs, tmp_path):
    signed = sign("NAGOYA IX(hand=left)", signs, tmp_path)
    (place,), (point,) = signed.segments("sign"), signed.segments("point")
    assert point["hand"] == "left"
    assert_aimed(signed, point, signed.centroid(place), "left")


def test_both_hands_point_at_one_place_without_meeting(signs, tmp_path):
    signed = sign("RAIN IX(hand=both)", signs, tmp_path)
    (point,) = signed.segments("point")
    for side in ("right", "left"):
        assert_aimed(signed, point, point["target"], side)
    assert distance(signed.palm("left"), signed.palm("right"))[signed.last(point)] > 0.07


@pytest.mark.parametrize("targets", ["NAHA&DREAM", "DREAM&NAHA"])
def test_two_places_are_each_taken_by_the_hand_on_their_side(targets, signs, tmp_path):
    signed = sign(f"NAHA DREAM(hand=left) IX:{targets}", signs, tmp_path)
    (naha, dream), (point,) = signed.segments("sign"), signed.segments("point")
    assert_aimed(signed, point, signed.centroid(naha), "right")
    assert_aimed(signed, point, signed.centroid(dream, ["left"]), "left")


def test_places_too_close_together_are_warned_of(own_signs, tmp_path):
    write_clip(own_signs / "NEAR.bvh", recording(arm("Right", -63, 25, -38, 88)))
    (warning,) = sign("NAHA NEAR IX:NAHA IX:NEAR", own_signs, tmp_path).warnings
    assert "NAHA and NEAR" in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [("IX", "no sign before it"), ("RAIN IX:NAHA NAHA", "NAHA must be signed before")],
)
def test_a_point_needs_a_sign_before_it(text, message, signs, tmp_path):
    with pytest.raises(SignLangError, match=message):
        sign(text, signs, tmp_path)


@pytest.mark.parametrize("style", ["aim", "place"])
@pytest.mark.parametrize("recorded_side", ["Right", "Left"])
def test_a_pointing_clip_gives_the_handshape_and_the_shake(
    style, recorded_side, own_signs, tmp_path
):
    up, down = (
        arm(recorded_side, swing=30, elbow=80, wrist=w, curl=(0, 0, 80, 80)) for w in (-15, 25)
    )
    write_clip(
        own_signs / "IX.bvh", {0: down, 0.2: up, 0.4: down, 0.6: up, 0.8: down}, calibration=False
    )
    signed = sign("NAHA IX IX(shake)", own_signs, tmp_path, point=style)
    wrist, knuckle = signed["rightHand"], signed["rightMiddleProximal"]
    for point, swing in zip(signed.segments("point"), (0, 40), strict=True):
        hand = (knuckle - wrist)[signed.frames(point)]
        assert degrees_between(hand, hand[-1]).max() == pytest.approx(swing, abs=1.5)
        end = signed.last(point)
        # The clip has two fingers out.
        assert distance(signed["rightMiddleDistal:end"][end], wrist[end]) > 0.16
        if style == "aim":
            assert_aimed(signed, point, point["target"])
        else:
            assert distance(signed.palm()[end], point["target"]) < 0.001


def test_without_a_pointing_clip_a_shake_is_built_in(signs, tmp_path):
    signed = sign("NAHA IX(shake)", signs, tmp_path)
    (point,) = signed.segments("point")
    hand = (signed["rightMiddleProximal"] - signed["rightHand"])[signed.frames(point)]
    assert np.count_nonzero(np.diff(degrees_between(hand, hand[-1]) > 10)) == 4
    assert_aimed(signed, point, point["target"])
