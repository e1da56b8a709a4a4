"""Rhythm, transitions that a body can make, and the checks of the motion."""

import random

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from support.playing import distance, sign
from support.recordings import arm, recording, write_clip

ASL = "demo-asl"


def lengths(signed, *kinds):
    return np.array([s["end"] - s["start"] for s in signed.segments(*kinds)])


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
