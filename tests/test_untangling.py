"""Written signs keep their arms out of each other and out of the body, and do not jerk for it."""

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.lexicon.written import chained
from signlang.signlang_addon.motion.roles import SIDES
from signlang.signlang_addon.motion.vector import distances, length
from support.transcribing import h_sigml, write_sigml


def compiled(symbols, folder):
    write_sigml(folder / "TEST.sigml", h_sigml(symbols))
    return signlang.open_lexicon(folder).take("TEST")


def along(take, first, last):
    """Points on the line between two joints, from the collar."""
    ends = take.body.to_own(take.body.positions(take.clip, [first, last]))
    return ends[:, :1] + np.linspace(0, 1, 12)[:, None] * (ends[:, 1:] - ends[:, :1])


def forearms(take):
    return [along(take, f"{side}LowerArm", f"{side}Hand") for side in SIDES]


@pytest.mark.parametrize(
    "symbols",
    [
        "parbegin finger2 extfingerul between extfingerl palmd plus flathand extfingerr palmd parend "
        "parbegin lowerarm plus wristback parend "
        "parbegin moveu replace extfingeru palmd parend neck lrat",
        "symmlr finger2345 extfingerul palmul lrat chest touch",
    ],
)
def test_forearms_that_cross_do_not_pass_through_each_other(symbols, tmp_path):
    assert distances(*forearms(compiled(symbols, tmp_path))).min() > 0.08


@pytest.mark.parametrize("hand", ["flathand extfingerl palmu", "fist extfingerl palml"])
def test_an_elbow_is_offered_before_the_body(hand, tmp_path):
    take = compiled(f"{hand} elbow touch mover smallmod repeatfromstart", tmp_path)
    right, left = forearms(take)
    palm = along(take, "rightHand", "rightMiddleDistal:end")
    assert distances(palm[0], left[0, :1]).min() < 0.1
    assert max(right[..., 1].max(), left[..., 1].max()) < 0
    assert take.body.surface.trunk.clearance(np.hstack([right, left]))[0].min() > 0.02
    assert not take.warnings


@pytest.mark.parametrize(
    "symbols",
    [
        # The hand leaves a contact at which its wrist is at the end of its range.
        "parbegin finger23 plus flathand parend parbegin extfingerd palmd plus extfingero palmu "
        "parend parbegin palm plus fingertip parend touch "
        "parbegin replace extfingero palmd moveo largemod parend",
        # One hand is sent through the other.
        "parbegin fist extfingero palml plus flathand extfingeror palmd parend "
        "parbegin shoulders plus chest parend parbegin moved largemod plus nomotion parend",
    ],
)
def test_hands_that_meet_do_not_jerk(symbols, tmp_path):
    take = compiled(symbols, tmp_path)
    palms = take.body.positions(take.clip, [f"{side}Hand:middle" for side in SIDES])
    assert length(np.diff(palms, 2, axis=0)).max() * take.clip.fps**2 < 25
    assert length(palms[:, 0] - palms[:, 1]).min() > 0.02


@pytest.mark.parametrize("frames", [1, 2, 3, 6, 7, 22])
def test_chained_equations_are_solved_as_dense_ones_are(frames):
    chance = np.random.default_rng(frames)
    own = chance.normal(size=(frames, 3, 3))
    own = own @ own.swapaxes(1, 2) + 5 * np.eye(3)
    bands = [chance.uniform(-1, 1, max(frames - apart, 0)) for apart in (1, 2)]
    right, dense = chance.normal(size=(frames, 3)), np.zeros((frames, 3, frames, 3))
    dense[np.arange(frames), :, np.arange(frames)] = own
    for apart, band in enumerate(bands, start=1):
        for frame, factor in enumerate(band):
            dense[frame, :, frame + apart] = dense[frame + apart, :, frame] = factor * np.eye(3)
    expected = np.linalg.solve(dense.reshape(3 * frames, -1), right.ravel())
    assert chained.solved(own, *bands, right).ravel() == pytest.approx(expected)
