"""A take is signed with the dominant hand, whichever hand its performer used."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.retarget import mirrored
from signlang.signlang_addon.motion.vector import Z
from support import mishaps
from support.playing import distance
from support.recordings import (
    BASE,
    FIST,
    FLAT,
    HIGH,
    OUT,
    arm,
    recording,
    write_clip,
)
from support.takes import change, gap, notes, signed, table


def test_a_left_handed_clip_is_signed_with_the_dominant_hand(own_signs, tmp_path):
    change(own_signs, "DREAM", mirrored, "LEFTY")
    for hand in ("right", "left"):
        wanted = signed("DREAM", own_signs, tmp_path, hand=hand)
        assert gap(signed("LEFTY", own_signs, tmp_path, hand=hand), wanted) < 0.002
    (warning,) = signlang.make("LEFTY", tmp_path / "s.json", own_signs).warnings
    assert "LEFTY: Mirrored" in warning
    table(own_signs, "gloss,dominant", "LEFTY,Right")
    assert gap(signed("LEFTY", own_signs, tmp_path), wanted) < 0.002
    table(own_signs, "gloss,dominant", "DREAM,left")
    assert gap(signed("DREAM", own_signs, tmp_path), wanted) < 0.002
    assert not signlang.make("DREAM", tmp_path / "s.json", own_signs).warnings


@pytest.mark.parametrize(("gloss", "words"), [("TURN-LEFT", ""), ("LINKS2", ""), ("S41", "west")])
def test_a_sign_that_means_a_side_is_not_mirrored_unasked(gloss, words, own_signs, tmp_path):
    change(own_signs, "NAHA", mirrored, gloss)
    table(own_signs, "gloss,words", f"{gloss},{words}")
    assert (
        gap(signed(gloss, own_signs, tmp_path), signed("NAHA", own_signs, tmp_path, hand="left"))
        < 0.002
    )
    assert "Not mirrored" in notes(own_signs, gloss)


def test_two_handed_signs_are_mirrored_by_their_base_hand_or_with_their_lexicon(
    own_signs, tmp_path
):
    write_clip(own_signs / "BASED.bvh", recording(HIGH | BASE, OUT | BASE))
    write_clip(
        own_signs / "UNEVEN.bvh", recording(HIGH | BASE, OUT | arm("Left", swing=45, elbow=110))
    )
    glosses = [entry.gloss for entry in signlang.open_lexicon(own_signs)]
    lefts = shutil.copytree(own_signs, tmp_path / "lefts")
    for gloss in glosses:
        change(lefts, gloss, mirrored)
    for gloss in ("BASED", "UNEVEN", "NAHA"):
        assert gap(signed(gloss, lefts, tmp_path), signed(gloss, own_signs, tmp_path)) < 0.002
    # Among right-handed signs, only a still base hand is evidence enough.
    for gloss, as_if in (("BASED", "right"), ("UNEVEN", "left")):
        shutil.copy(lefts / f"{gloss}.bvh", own_signs / f"{gloss}2.bvh")
        wanted = signed(gloss, own_signs, tmp_path, hand=as_if)
        assert gap(signed(f"{gloss}2", own_signs, tmp_path), wanted) < 0.002


def test_a_dominant_hand_that_signs_with_its_fingers_is_no_base(tmp_path):
    shut, opened = (arm("Right", swing=45, elbow=110, curl=curl) for curl in (FIST, FLAT))
    write_clip(
        tmp_path / "SIGN.bvh", recording(shut | BASE, opened | arm("Left", swing=45, elbow=110))
    )
    assert not notes(tmp_path, "SIGN")


def test_hands_that_rise_together_are_not_mirrored_for_one_that_a_camera_lost(own_signs):
    demo = signlang.open_lexicon().take("HELP")
    turns, chance = demo.clip.rotations.copy(), np.random.default_rng(1)
    wrist, angles = demo.body.roles["leftHand"], chance.normal(0, 0.5, (len(turns), 1))
    turns[:, wrist] = quat.mul(
        turns[:, wrist], np.hstack([np.cos(angles / 2), np.sin(angles / 2) * Z])
    )
    mishaps.write(own_signs / "HELP.bvh", replace(demo.clip, rotations=turns))
    table(own_signs, "gloss,mend", "HELP,no")
    assert not signlang.open_lexicon(own_signs).take("HELP").left_handed


def test_a_written_sign_keeps_the_hand_that_it_names(tmp_path):
    (tmp_path / "B.sign").write_text("0 left shape B, fingers up, palm out, at chest 25 out")
    right, left = signed("B", tmp_path, tmp_path)[0, :2, 2]
    assert left > right + 0.2


def test_corrections_of_a_left_handed_clip_are_saved_for_the_hand_that_signs(
    signer, bpy, own_signs, tmp_path
):
    change(own_signs, "DREAM", mirrored)
    before = signed("DREAM", own_signs, tmp_path)
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="DREAM")
    bench = signlang.workbench(signer)
    bpy.context.scene.frame_set(round(bench.extent_of(0).start) + 10)
    bench.move_hand("right", (0, 0, 0.05))
    bench.save_corrections(0)
    right, left = distance(signed("DREAM", own_signs, tmp_path), before).max(axis=0)[:2]
    assert right == pytest.approx(0.05, abs=0.005) and left < 1e-3
    roles = json.loads((own_signs / "DREAM.bvh.corrections.json").read_text())["corrections"]
    assert all(entry["role"].startswith("left") for entry in roles)


def test_the_lexicon_panel_is_told_what_was_done(bpy, own_signs):
    from signlang.operators import browser

    change(own_signs, "DREAM", mirrored)
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    browser.read_notes(bpy.context)
    assert browser.Shown.notes == ("Mirrored, since only the left hand signs.",)
