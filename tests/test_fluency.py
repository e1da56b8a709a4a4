"""The signing space, rhythm, fingerspelling, human transitions and the checks."""

import random
import shutil

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from support.playing import degrees_between, distance, play_armature, sign
from support.recordings import arm, recording, write_clip

ASL = "demo-asl"
BOTH = ("right", "left")


def lengths(signed, *kinds):
    return np.array([s["end"] - s["start"] for s in signed.segments(*kinds)])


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


def test_tempo_pace_repetition_and_mood(tmp_path):
    text = "RAIN SCHOOL. RAIN++"
    plain, quick, fluent, angry = (
        sign(text, ASL, tmp_path, fps=120, **s)
        for s in ({}, {"speed": 2}, {"pace": "fluent"}, {"mood": "angry"})
    )
    assert len(plain.segments("sign")) == 5
    assert len(quick.played) / len(plain.played) == pytest.approx(0.5, abs=0.01)
    assert np.allclose(
        lengths(fluent, "sign")[:2] / lengths(plain, "sign")[:2], [0.6, 0.84], atol=0.02
    )
    heights = [
        np.ptp(signed.palm()[signed.frames(signed.segments("sign")[0]), 2])
        for signed in (plain, angry)
    ]
    assert heights[1] / heights[0] == pytest.approx(1.25, abs=0.02)


def test_a_sentence_is_fitted_to_a_duration_within_readable_limits(tmp_path):
    for seconds in (2.5, 6):
        assert (
            sign("HELLO MY NAME fs-AL", ASL, tmp_path, duration=seconds).segments()[-1]["end"]
            == seconds
        )
    with pytest.raises(SignLangError, match="cannot be read at 1 s"):
        sign("HELLO MY NAME fs-AL", ASL, tmp_path, duration=1)


@pytest.mark.parametrize("real", [False, True])
def test_spelling_holds_each_letter_in_one_place_and_shows_a_double_twice(real, request, tmp_path):
    signed = sign(
        "fs-ANNAGP fs-JZ",
        request.getfixturevalue("asl") if real else ASL,
        tmp_path,
        fps=60,
        spelling_rate=4,
    )
    *still, j, z = signed.segments("letter")
    assert np.allclose(np.diff([letter["start"] for letter in still]), 0.25, atol=0.02)
    spots = distance([signed.centroid(letter) for letter in still], signed.centroid(still[0]))
    assert 0.025 < spots[2] < 0.045
    assert np.delete(spots, 2).max() < 0.005
    for letter in still:
        assert distance(np.ptp(signed.palm()[signed.frames(letter)], axis=0)) < 0.04
    for letter, finger in ((j, "Little"), (z, "Index")):
        assert (
            distance(
                np.diff(signed[f"right{finger}Distal:end"][signed.frames(letter)], axis=0)
            ).sum()
            > 0.15
        )


def test_a_letter_of_several_characters_matches_first_and_numbers_are_spelled(own_signs, tmp_path):
    for letter in ("SCH", "S", "C", "H", "U", "4", "2"):
        shutil.copy(own_signs / "STILL.bvh", own_signs / f"{letter}.bvh")
    assert [s["gloss"] for s in sign("fs-SCHUSH 42", own_signs, tmp_path).segments("letter")] == [
        "SCH",
        "U",
        "S",
        "H",
        "4",
        "2",
    ]


@pytest.mark.parametrize(
    ("prefix", "topic", "row", "is_word"),
    [
        ("", "alphabet", "me,", True),
        ("", "alphabet", ",people", True),
        ("fs-", "", ",", True),
        ("", "alphabet", ",", False),
        ("", "ABC", "i,ABC", False),
        ("fs-", "", "me,alphabet", False),
    ],
)
def test_a_word_of_one_letter_does_not_stand_in_for_that_letter(
    prefix, topic, row, is_word, own_signs, tmp_path
):
    for gloss in (f"{prefix}K", f"{prefix}M", "I"):
        shutil.copy(own_signs / "STILL.bvh", own_signs / f"{gloss}.bvh")
    table = f"gloss,words,topic\n{prefix}K,,{topic}\n{prefix}M,,{topic}\nI,{row}\n"
    (own_signs / "lexicon.csv").write_text(table)
    if is_word:
        with pytest.raises(SignLangError, match=r"no letter 'I'.*taken for a word"):
            sign("fs-KIM", own_signs, tmp_path)
    else:
        assert sign("fs-KIM", own_signs, tmp_path).segments("letter")[1]["gloss"] == "I"


def test_a_wrist_turns_from_palm_up_to_palm_down_the_way_that_it_can(tmp_path):
    (tmp_path / "signs").mkdir()
    for gloss, turn in (("UP", -100), ("DOWN", 100)):
        write_clip(
            tmp_path / f"signs/{gloss}.bvh", recording(arm("Right", swing=20, elbow=75, turn=turn))
        )
    for rig in (None, tmp_path / "signs/UP.bvh"):
        signed = sign("UP DOWN", tmp_path / "signs", tmp_path, rig)
        thumb = signed["rightIndexProximal"] - signed["rightLittleProximal"]
        assert thumb[signed.frames(signed.segments("transition")[1]), 2].min() > -0.03


def test_the_handshape_is_ready_before_the_hand_arrives(tmp_path):
    signed = sign("S HELLO", ASL, tmp_path, fps=120)
    frames = signed.frames(signed.segments("transition")[1])
    opening = distance(signed["rightRingDistal:end"], signed["rightHand"])[frames]
    late = round(0.8 * len(opening))
    assert (
        abs(opening[late] - opening[-1])
        < 0.001
        < distance(*signed["rightHand"][frames][[late, -1]]) / 5
    )


def test_a_hand_goes_round_the_trunk_from_the_hip_to_the_other_shoulder(bpy, tmp_path):
    from support.meshes import Meshes

    (tmp_path / "HIP.sign").write_text(
        "0 right shape flat, fingers down, palm left, at waist 10.5 right 16 down 28 in"
    )
    (tmp_path / "FAR.sign").write_text(
        "0 right shape flat, fingers left-up, palm in, with palm, touch other-shoulder"
    )
    armature, meshes, deepest = signlang.add_signer(), Meshes(), {}
    for style, liveliness in (("linear", 0), ("natural", 1)):
        settings = signlang.Settings(transition=style, liveliness=liveliness)
        timeline = signlang.build_sentence(armature, "HIP FAR(transition=0.5)", tmp_path, settings)
        gaps = []
        for frame in range(timeline.segments[2].start + 1, timeline.segments[2].end + 1):
            meshes.at_frame(frame)
            gaps += [
                meshes.gap(part, meshes.body) for part in (meshes.hand(".R"), meshes.forearm(".R"))
            ]
        deepest[style] = (
            min(gaps),
            [p.message for p in signlang.check(timeline) if p.message.startswith("A transition")],
        )
    assert deepest["natural"][0] > -0.005
    assert "inside the body" in deepest["linear"][1][0]


def test_on_the_mesh_no_transition_in_a_sample_of_pairs_goes_through_anything(bpy):
    from support.meshes import Meshes

    words = [entry.gloss for entry in signlang.open_lexicon() if len(entry.gloss) > 1]
    armature, meshes, faults = signlang.add_signer(), Meshes(), []
    timeline = signlang.build_sentence(armature, " ".join(random.Random(6).choices(words, k=25)))
    arms = [np.concatenate([meshes.hand(side), meshes.forearm(side)]) for side in (".R", ".L")]
    for segment in timeline.segments[::2]:
        for frame in range(segment.start + 2, segment.end + 1, 2):
            meshes.at_frame(frame)
            gap = min(
                meshes.gap(arms[0], meshes.body, 0.015),
                meshes.gap(arms[1], meshes.body, 0.015),
                meshes.gap(*arms, 0.015),
            )
            faults += [(frame, gap)] * (gap < -0.005)
    assert faults == []


def test_the_checks_name_jerks_and_forced_wrists_by_frame(own_signs, tmp_path):
    write_clip(own_signs / "BENT.bvh", recording(arm("Right", swing=30, elbow=70, wrist=125)))
    signed = sign("NAHA BENT DREAM(transition=0.03)", own_signs, tmp_path)
    bent, checks = signed.frames(signed.segments("sign")[1]), signed.timeline["checks"]
    assert any(
        c["kind"] == "range"
        and c["message"].startswith("BENT")
        and bent.start <= c["frame"] < bent.stop
        for c in checks
    )
    assert any(c["kind"] == "speed" and c["frame"] == bent.stop for c in checks)
