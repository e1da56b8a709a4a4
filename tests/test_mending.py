"""Glitches, noise and a performer's stance are taken out of a take."""

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.vector import X, Z
from support import mishaps
from support.playing import sign
from support.recordings import (
    FIST,
    INDEX,
    arm,
    write_clip,
)
from support.takes import change, gap, notes, performance, signed, table


def test_clean_takes_are_left_as_they_are(signs):
    lexicon = signlang.open_lexicon(signs)
    for entry in lexicon:
        take = lexicon.take(entry.gloss)
        assert take.clip is lexicon.reader.take(entry.path).clip and not take.notes


@pytest.mark.parametrize("fault", ["zeroed", "frozen", "flipped", "twice"])
def test_glitches_are_bridged(fault, own_signs, tmp_path):
    def spoil(body, clip):
        if fault == "flipped":
            hand = body.roles["rightHand"]
            clip.rotations[75:78, hand] = quat.mul(clip.rotations[75:78, hand], quat.about(X, 3.0))
        else:
            clip.rotations[75:79] = clip.rotations[74 if fault == "frozen" else 0]
        if fault == "twice":
            clip.rotations[[8, 9, 84]] = clip.rotations[0]
        return clip

    change(own_signs, "DREAM", spoil, "SPOILT")
    clean = signed("DREAM", own_signs, tmp_path)
    assert gap(signed("SPOILT", own_signs, tmp_path), clean) < 0.003
    assert "Bridged glitches" in notes(own_signs, "SPOILT")
    table(own_signs, "gloss,mend,in,out", "SPOILT,no,1,1.6", "DREAM,,1,1.6")
    assert gap(signed("SPOILT", own_signs, tmp_path), signed("DREAM", own_signs, tmp_path)) > 0.02


@pytest.mark.parametrize("fps", [15, 24, 60])
def test_a_quick_flick_is_no_glitch_and_no_noise(fps, tmp_path):
    shut, opened = (arm("Right", swing=45, elbow=110, curl=curl) for curl in (FIST, INDEX))
    flicks = {1 + n / 7.5: (shut, opened)[n % 2] for n in range(6)}
    write_clip(tmp_path / "FLICK.bvh", {0: {}, 0.3: {}, 0.9: shut, **flicks, 2.4: {}}, fps=fps)
    assert not notes(tmp_path, "FLICK")
    first, last = signlang.in_out_points(tmp_path, "FLICK")
    assert first <= 1.01 and last >= 1.6


def test_noise_is_taken_out_of_a_hold(own_signs, tmp_path):
    change(own_signs, "STILL", lambda _, clip: mishaps.noisy(clip, 1, np.random.default_rng(1)))
    places = signed("STILL", own_signs, tmp_path)
    assert gap(places[1:], places[:-1]) < 0.01
    assert "noise of 1°" in notes(own_signs, "STILL")


def stepping(body, clip):
    sway = np.sin(np.arange(len(clip)) / 20)
    hips = quat.mul(quat.about(Z, 0.3 * sway)[:, None], body.bones(clip, ["hips"]))
    moved = body.with_bones(clip, ["hips"], hips)
    return body.with_hips_at(moved, body.home + 0.2 * sway[:, None] * X)


@pytest.mark.parametrize("how", [mishaps.seated, stepping], ids=["sat", "stepped"])
def test_the_feet_stay_planted_however_the_performer_stood(how, own_signs, tmp_path):
    def feet():
        played = sign("NAHA OTHER DREAM", own_signs, tmp_path)
        return max(np.ptp(played[role], axis=0).max() for role in ("leftFoot", "rightFoot", "hips"))

    change(own_signs, "DREAM", how, "OTHER")
    assert feet() < 1e-4
    if how is mishaps.seated:
        assert (
            gap(signed("OTHER", own_signs, tmp_path), signed("DREAM", own_signs, tmp_path)) < 0.005
        )
    table(own_signs, "gloss,planted", "OTHER,no")
    assert feet() > 0.05


def survives(take, seed, folder):
    """Whether a take keeps its hands and its points through some mishaps, read from a file."""
    chance, clean = np.random.default_rng(seed), mishaps.as_recorded(take)
    kinds = [kind for kind in mishaps.KINDS if chance.random() < 0.6]
    spoilt, delay = mishaps.spoilt(take.body, clean, kinds, chance)
    found = []
    for name, clip in (("clean", clean), ("spoilt", spoilt)):
        lexicon = mishaps.write(folder / f"{name}{seed}/SIGN.bvh", clip).parent
        timeline = signlang.make("SIGN", folder / "s.json", lexicon)
        found.append(performance(timeline))
    first, second = found
    apart = np.subtract((second.clip_in, second.clip_out), (first.clip_in, first.clip_out)) - delay
    return first.hands == second.hands and np.abs(apart).max() <= 0.15


@pytest.mark.parametrize(
    ("seed", "gloss"),
    list(enumerate(["HELLO", "NAME", "YES", "BOOK", "Z", "A", "HOUSE", "MOTHER"])),
)
def test_demo_signs_survive_mishaps(seed, gloss, tmp_path):
    assert survives(signlang.open_lexicon().take(gloss), seed, tmp_path)


REAL = "asl/HELLO asl/B asl/J asl/R asl-other-rigs/ANTIGRAVITY thanks/ISL_Thanks"


@pytest.mark.parametrize(("seed", "file"), list(enumerate(REAL.split())))
def test_real_signs_survive_mishaps(seed, file, shared, tmp_path):
    assert survives(
        signlang.open_lexicon().reader.take(shared / f"clips/{file}.bvh"), seed, tmp_path
    )
