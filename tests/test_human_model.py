"""The arm and the hand. Each fault that SLHuman reports in its tables 3 to 5 has a test here."""

import numpy as np
import pytest

from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.arm import (
    WRIST_LIMITS,
    Arm,
    arm_bones,
    within_range,
    wrist_angles,
)
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.motion.vector import X, Z, unit
from support.playing import distance, sign

ARM = Arm.of(signer_body(), "left")
SENTENCES = ["I MOTHER RED FLOWER GIVE", "HE TOMORROW NEW CAR BUY"]


def goals(seed):
    """Wrists in the signing space of a left arm, with any hand rotation."""
    chance = np.random.default_rng(seed)
    wrists = chance.uniform((-0.2, -0.33, -0.25), (0.2, -0.18, 0.15), (500, 3))
    hands, reached = unit(chance.normal(size=(500, 4))), distance(wrists) < 0.98 * ARM.span
    return wrists[reached], hands[reached]


def test_the_solved_arm_reaches_its_goal_with_bones_of_their_own_length():
    wrists, hands = goals(1)
    reach = ARM.solve(wrists, hands)
    upper, lower, _ = arm_bones(reach.elbow, reach.wrist, hands).swapaxes(0, 1)
    assert (
        distance(
            quat.rotate(upper, X * ARM.upper) + quat.rotate(lower, X * ARM.lower), wrists
        ).max()
        < 1e-9
    )


@pytest.mark.parametrize(
    "wrist", [(0, 0, 0), (0, -5, 0), (0, 0, -5), (0, 0, 5), (0, 5, 0), (ARM.span, 0, 0)]
)
def test_hard_goals_give_a_whole_arm(wrist):
    reach = ARM.solve(np.array(wrist, float), quat.IDENTITY)
    assert np.allclose(
        [distance(reach.elbow), distance(reach.wrist, reach.elbow)], [ARM.upper, ARM.lower]
    )
    assert np.isfinite(arm_bones(reach.elbow, reach.wrist, quat.IDENTITY)).all()


def test_the_elbow_stays_out_of_the_trunk_and_below_the_shoulder():
    wrists, hands = goals(2)
    elbows = ARM.solve(wrists, hands).elbow
    assert ARM.clearance(elbows).min() > 0.015
    assert elbows[wrists[:, 2] < 0.1, 2].max() < 0.01


def test_the_elbow_moves_smoothly_as_the_hand_sweeps_and_turns():
    t = np.linspace(0, 1, 400)
    wrists = np.linspace((0.2, -0.2, -0.25), (-0.15, -0.25, 0.15), 400)
    hands = quat.from_euler(np.stack([-1.2 - t, -t, 2.2 * t - 2.2], axis=-1), "ZYX")
    assert distance(np.diff(ARM.solve(wrists, hands).elbow, axis=0)).max() < 0.005


def test_a_hand_is_turned_back_into_the_range_of_the_wrist_and_no_further():
    wrists, hands = goals(3)
    elbows = ARM.solve(wrists, hands).elbow
    limited = within_range(elbows, wrists, hands)
    before, after = (wrist_angles(elbows, wrists, h) for h in (hands, limited))
    assert np.allclose(after, np.clip(before, *WRIST_LIMITS), atol=1e-5)
    possible = (before == np.clip(before, *WRIST_LIMITS)).all(axis=1)
    assert quat.angle(quat.relative(hands, limited))[possible].max() < 1e-6


@pytest.mark.parametrize("text", SENTENCES)
def test_no_elbow_turns_inward_or_rises_above_the_shoulder_in_a_sentence(text, tmp_path):
    signed = sign(text, "demo-jsl", tmp_path, fps=60)
    for side, outward in (("right", -X), ("left", X)):
        shoulder, elbow, wrist = (signed[side + role] for role in ("UpperArm", "LowerArm", "Hand"))
        assert (elbow - shoulder)[:, 2].max() < 0
        # Inward is on the body's side of the upright plane through the shoulder and the wrist.
        ahead = distance((wrist - shoulder)[:, :2]) > 0.12
        across = unit(np.cross(Z, wrist - shoulder)) * outward[0]
        assert np.sum((elbow - shoulder) * across, axis=1)[ahead].min() > -0.005


@pytest.mark.parametrize("gloss", ["FLOWER", "GIVE", "NEW"])
def test_mirrored_input_gives_mirrored_arms_whatever_came_before(gloss, tmp_path):
    signed = sign(f"RED {gloss}", "demo-jsl", tmp_path, liveliness=0)
    frames = signed.frames(signed.segments("sign")[1])
    for role in ("UpperArm", "LowerArm", "Hand", "ThumbDistal:end", "LittleDistal:end"):
        assert (
            distance(
                signed["left" + role][frames] * (-1, 1, 1), signed["right" + role][frames]
            ).max()
            < 1e-4
        )


def test_a_pose_does_not_depend_on_the_poses_before_it(tmp_path):
    alone, late = (
        sign(text, "demo-jsl", tmp_path, liveliness=0, overlap=False)
        for text in ("TOMORROW", "CAR FLOWER HE TOMORROW")
    )
    for name, positions in alone.played.at.items():
        first = positions[alone.frames(alone.segments("sign")[0])]
        assert (
            distance(first, late.played.at[name][late.frames(late.segments("sign")[-1])]).max()
            < 1e-6
        )


def test_the_clavicle_follows_a_high_reach(tmp_path):
    signed = sign("DREAM", "demo-jsl", tmp_path)
    assert 0.015 < np.ptp(signed["rightUpperArm"][:, 2]) < 0.05


def test_the_palm_cups_for_flower(tmp_path):
    signed = sign("GIVE FLOWER", "demo-jsl", tmp_path)

    def arch(segment):
        """How far the little finger's knuckle lies in front of the plane of the hand."""
        wrist, index, middle, little = (
            signed[f"right{role}"][signed.frames(segment).start]
            for role in ("Hand", "IndexProximal", "MiddleProximal", "LittleProximal")
        )
        return abs((little - wrist) @ unit(np.cross(index - wrist, middle - wrist)))

    flat, cupped = map(arch, signed.segments("sign"))
    assert cupped > flat + 0.01


def test_thumb_and_index_close_a_ring_for_buy(tmp_path):
    signed = sign("BUY", "demo-jsl", tmp_path)
    frames = signed.frames(signed.segments("sign")[0])
    assert (
        distance(signed["rightThumbDistal:end"], signed["rightIndexDistal:end"])[frames].max()
        < 0.016
    )
    assert (
        distance(signed["rightThumbDistal"], signed["rightIndexIntermediate"])[frames].min() > 0.03
    )
