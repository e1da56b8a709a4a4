"""Signs, verbs, points and the gaze go to places in the signing space."""

import shutil

import numpy as np
import pytest

import signlang
from support.playing import degrees_between, distance, play_armature, sign

ASL = "demo-asl"
BOTH = ("right", "left")


def test_signs_are_moved_to_places_whole_and_pointed_at_there(tmp_path):
    signed = sign("SCHOOL HOUSE@left SCHOOL@right IX:HOUSE IX:SCHOOL", ASL, tmp_path)
    (plain, house, school), points = signed.segments("sign"), signed.segments("point")
    shift = signed.centroid(school, BOTH) - signed.centroid(plain, BOTH)
    assert signed.centroid(school, BOTH)[0] < -0.15 < 0.12 < signed.centroid(house, BOTH)[0]
    for role in ("rightIndexDistal:end", "rightThumbDistal", "leftHand", "leftLittleDistal:end"):
        assert (
            distance(
                signed[role][signed.frames(school)], signed[role][signed.frames(plain)] + shift
            ).max()
            < 0.003
        )
    for place, point in zip((house, school), points, strict=True):
        assert signed.aim(point, signed.centroid(place, BOTH))[0] < 0.001
    assert signed["leftHand"][signed.last(points[0]), 2] < 0.95  # it lay across the way
    assert (signed.warnings, signed.timeline["checks"]) == ([], [])


@pytest.mark.parametrize("style", ["aim", "place"])
@pytest.mark.parametrize("hand", ["right", "left"])
def test_a_point_across_the_body_does_not_go_through_it(style, hand, tmp_path):
    timeline = signlang.make(
        "HOUSE@left SCHOOL@right IX:HOUSE IX:SCHOOL",
        tmp_path / "s.json",
        settings=signlang.Settings(point=style, hand=hand),
    )
    assert not signlang.check(timeline)


def test_a_sign_is_scaled_and_turned_and_its_hands_still_touch(tmp_path):
    signed = sign("HOUSE HOUSE(size=0.7) Z Z(turn=25)", ASL, tmp_path)
    large, small, straight, turned = map(signed.frames, signed.segments("sign"))
    tips = distance(signed["rightMiddleDistal:end"], signed["leftMiddleDistal:end"])
    assert tips[small][0] == pytest.approx(tips[large][0], abs=0.002)
    assert np.ptp(signed.palm()[small, 2]) == pytest.approx(
        0.7 * np.ptp(signed.palm()[large, 2]), rel=0.02
    )
    strokes = [
        (signed.palm()[frames][8] - signed.palm()[frames][0]) * (1, 1, 0)
        for frames in (straight, turned)
    ]
    assert degrees_between(*strokes) == pytest.approx(25, abs=1)


def test_a_verb_travels_from_one_place_to_another(tmp_path):
    signed = sign("me-GIVE-left IX:left HOUSE@right left-GIVE-HOUSE", ASL, tmp_path)
    (there, house, back), (point,) = signed.segments("sign"), signed.segments("point")
    first, second = signed.palm()[signed.frames(there)], signed.palm()[signed.frames(back)]
    assert abs(first[0, 0]) < 0.05
    assert distance(first[-1], point["target"]) < 0.04
    assert distance(second[0], point["target"]) < 0.04
    assert distance(second[-1], signed.centroid(house, BOTH)) < 0.04


@pytest.mark.parametrize("flagged", [True, False])
def test_a_sign_on_the_body_stays_there_and_its_point_goes_to_a_place(flagged, tmp_path):
    lexicon = signlang.open_lexicon().folder
    if not flagged:
        lexicon = shutil.copytree(
            lexicon, tmp_path / "bare", ignore=shutil.ignore_patterns("*.csv")
        )
    signed = sign("MOTHER IX FATHER IX MOTHER@left IX:MOTHER IX:left", lexicon, tmp_path)
    mother, _, again = map(signed.frames, signed.segments("sign"))
    assert distance(signed.palm()[mother], signed.palm()[again]).max() < 0.02  # with the head
    first, second, third, left = (np.array(point["target"]) for point in signed.segments("point"))
    assert min(abs(first[0]), abs(second[0])) > 0.12
    assert distance(first, second) > 0.15
    assert np.array_equal(third, left)


def test_head_and_eyes_reach_a_place_before_the_hand_and_come_back(tmp_path):
    signed = sign("YOU IX:far-right", ASL, tmp_path, fps=60)
    frames = signed.frames(signed.segments("transition")[1])
    gaze = np.degrees(np.arcsin(signed.played.turns["eye.R"][:, 0, 2]))
    way = distance(signed["rightHand"][frames], signed["rightHand"][frames.start])
    middle = frames.start + len(way) // 2
    assert gaze[frames.stop] < -25
    assert gaze[middle] / gaze[frames.stop] > way[len(way) // 2] / way[-1] + 0.25
    assert abs(gaze[-1]) < 0.1
    assert (
        np.ptp(
            sign("YOU IX:far-right", ASL, tmp_path, gaze=False, liveliness=0).played.turns["eye.R"],
            axis=0,
        ).max()
        < 1e-5
    )


def test_signs_that_wait_too_long_for_their_points_go_in_groups(tmp_path):
    signed = sign("YES A B C IX:A IX:B IX:C", ASL, tmp_path, group=2)
    assert [
        s["gloss"] + "*" * (s["kind"] == "point") for s in signed.segments("sign", "point")
    ] == ["YES", "A", "B", "A*", "B*", "C", "C*"]


def test_a_place_is_dragged_or_given_and_lasts(bpy, command, tmp_path):
    armature = signlang.add_signer()
    signlang.build_sentence(armature, "YES@right")
    bpy.ops.signlang.show_places(new="school")
    for name, location in (("right", (-0.25, -0.25, 1.2)), ("school", (0.05, -0.3, 1.05))):
        bpy.data.objects[name].location = location
    timeline = signlang.build_sentence(armature, "YES@right NO@school")
    for segment, name in zip(timeline.segments[1::2], ("right", "school"), strict=True):
        at = play_armature(armature, range(1 + segment.start, 2 + segment.end)).at
        assert (
            distance(
                (at["hand.R"] + at["middle_01.R"]).mean(axis=0) / 2, bpy.data.objects[name].location
            )
            < 0.003
        )
    assert (
        command("make", "YES@home", "--place", "home=-20,30,0", "-o", tmp_path / "s.json")[0] == 0
    )
    assert "no place 'home'" in command("make", "YES@home", "-o", tmp_path / "s.json")[1]
