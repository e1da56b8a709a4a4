"""Signs joined into sentences."""

from itertools import pairwise

import numpy as np
import pytest

from support.playing import degrees_between, distance, play_bvh, sign


@pytest.mark.parametrize("fps", [24, 29.97, 60])
def test_segments_follow_one_another_on_whole_frames(fps, signs, tmp_path):
    signed = sign("NAHA IX, RAIN(hold=0.3) DREAM.", signs, tmp_path, fps=fps)
    segments = signed.segments()
    assert " ".join(s["kind"] for s in segments) == (
        "transition sign transition point hold transition sign hold transition sign hold transition"
    )
    assert segments[0]["start"] == 0
    assert all(a["end"] == b["start"] < b["end"] for a, b in pairwise(segments))
    assert all(abs(s["start"] * fps - round(s["start"] * fps)) < 1e-5 for s in segments)
    assert len(signed.played) == round(segments[-1]["end"] * fps) + 1
    assert segments[-2]["end"] - segments[-2]["start"] == pytest.approx(0.5, abs=0.02)


def test_a_full_stop_is_a_pause_of_half_a_second(tmp_path):
    signed = sign("HELLO. YOU", "demo-asl", tmp_path)
    (pause,) = signed.segments("hold")
    assert [segment["gloss"] for segment in signed.segments("sign", "letter")] == ["HELLO", "YOU"]
    assert pause["end"] - pause["start"] == pytest.approx(0.5, abs=0.04)
    assert distance(np.ptp(signed.palm()[signed.frames(pause)], axis=0)) < 0.025


@pytest.mark.parametrize("style", ["natural", "linear"])
def test_a_sign_is_as_recorded_between_its_in_and_out_points(style, signs, tmp_path):
    signed = sign(
        "NAHA RAIN(in=1.1,out=1.5) DREAM(speed=2)",
        signs,
        tmp_path,
        signs / "NAHA.bvh",
        transition=style,
        overlap=False,
    )
    for segment, step in zip(signed.segments("sign"), (2, 2, 4), strict=True):
        source = play_bvh(signs / f"{segment['gloss']}.bvh")
        frames = slice(round(segment["clip_in"] * 60), round(segment["clip_out"] * 60) + 1, step)
        for name, positions in source.at.items():
            assert (
                distance(signed.played.at[name][signed.frames(segment)], positions[frames]).max()
                < 1e-5
            )


def test_the_sentence_rises_from_rest_stays_up_and_returns(signs, tmp_path):
    signed = sign("NAHA NAGOYA IX DREAM", signs, tmp_path)
    height, (first, *_, last) = signed["rightHand"][:, 2], signed.segments("sign")
    assert (
        height[signed.frames(first).start : signed.last(last)].min()
        > max(height[0], height[-1]) + 0.15
    )


def steps_at_seams(signed):
    """How much the wrist's velocity changes, in metres a second, either side of the middle transition."""
    velocity = np.diff(signed["rightHand"], axis=0) * signed.played.fps
    frames = signed.frames(signed.segments("transition")[1])
    return max(
        distance(velocity[seam], velocity[seam - 1]) for seam in (frames.start, frames.stop - 1)
    )


def test_a_natural_transition_matches_velocity_where_a_linear_one_jerks(signs, tmp_path):
    text = "NAHA(in=1,out=1.3) DREAM(in=1.3,out=1.6)"
    natural, linear = (
        steps_at_seams(sign(text, signs, tmp_path, fps=240, transition=t))
        for t in ("natural", "linear")
    )
    assert natural < 0.1
    assert linear > 1


def test_a_natural_transition_takes_longer_for_a_longer_way(signs, tmp_path):
    near, far = sign("STILL STILL NAHA", signs, tmp_path, fps=60).segments("transition")[1:3]
    assert 0.15 < near["end"] - near["start"] < far["end"] - far["start"] - 0.08 < 0.4


def test_a_linear_transition_turns_evenly_for_ten_frames_at_sixty(signs, tmp_path):
    signed = sign("NAHA NAGOYA", signs, tmp_path, fps=60, transition="linear")
    turns = signed.played.turns["upper_arm.R"][signed.frames(signed.segments("transition")[1])]
    steps = np.arccos((np.einsum("fij,fij->f", turns[1:], turns[:-1]) - 1) / 2)
    assert len(steps) == 10
    assert np.ptp(steps) < 1e-4 < steps.min()


def test_transition_times_that_are_set_are_exact(signs, tmp_path):
    signed = sign(
        "NAHA RAIN(transition=0.5) DREAM NAHA(transition=0)", signs, tmp_path, transition_time=0.1
    )
    assert [round(s["end"] - s["start"], 6) for s in signed.segments("transition")[1:-1]] == [
        0.5,
        0.1,
    ]


@pytest.mark.parametrize("style", ["aim", "place"])
def test_a_left_handed_sentence_is_the_mirror_image(style, signs, tmp_path):
    text = "NAHA IX RAIN NAGOYA IX(hand=left) IX:NAHA&NAGOYA"
    right, left = (
        sign(text, signs, tmp_path, hand=hand, point=style) for hand in ("right", "left")
    )
    for role in ("LowerArm", "Hand", "ThumbDistal:end", "IndexDistal:end"):
        for one, other in (("right", "left"), ("left", "right")):
            assert distance(right[one + role] * (-1, 1, 1), left[other + role]).max() < 1e-4


def test_limbs_and_fingers_point_as_recorded_on_a_body_with_another_rest_pose(asl, tmp_path):
    own, moved = (sign("A L W Y", asl, tmp_path, rig) for rig in (asl / "A.bvh", None))
    chains = [("UpperArm", "LowerArm", "Hand", "MiddleProximal")]
    chains += [
        (f"{f}Proximal", f"{f}Intermediate", f"{f}Distal")
        for f in ("Index", "Middle", "Ring", "Little")
    ]
    for before, after in zip(own.segments("sign"), moved.segments("sign"), strict=True):
        for a, b in (pair for chain in chains for pair in pairwise(chain)):
            recorded = (own[f"right{b}"] - own[f"right{a}"])[own.frames(before)]
            assert (
                degrees_between(
                    recorded, (moved[f"right{b}"] - moved[f"right{a}"])[moved.frames(after)]
                ).max()
                < 1
            )


def test_an_unknown_gloss_is_refused_by_name_and_nothing_is_written(signs, command, tmp_path):
    status, printed = command("make", "NAHA RIAN", "--lexicon", signs, "-o", tmp_path / "s.bvh")
    assert status == 2
    assert "'RIAN'" in printed
    assert "Did you mean RAIN?" in printed
    assert not list(tmp_path.iterdir())


def test_if_one_output_cannot_be_written_none_is(signs, command, tmp_path):
    (tmp_path / "s.json").mkdir()
    (tmp_path / "s.bvh").write_text("earlier")
    assert (
        command(
            "make", "NAHA", "--lexicon", signs, "-o", tmp_path / "s.bvh", "-o", tmp_path / "s.json"
        )[0]
        == 2
    )
    assert (tmp_path / "s.bvh").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_mirrored_sign_that_names_a_side_is_warned_of(own_signs, tmp_path):
    (own_signs / "NAHA.bvh").rename(own_signs / "EAST.bvh")
    assert not sign("EAST RAIN", own_signs, tmp_path).warnings
    (warning,) = sign("EAST RAIN", own_signs, tmp_path, hand="left").warnings
    assert warning.startswith("EAST is mirrored")
