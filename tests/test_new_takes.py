"""A sign is given another take, with or without its points and corrections."""

import os
import shutil

import pytest

import signlang
from support.editing import correct, corrections, local_turn, middle, poses
from support.playing import worst_gap
from support.recordings import LEXICON, write_clip


@pytest.fixture
def later(tmp_path):
    """NAHA again, a second later in its clip."""
    write_clip(
        path := tmp_path / "take 2.bvh",
        {0: {}} | {at + 1: pose for at, pose in LEXICON["NAHA"].items()},
    )
    return path


@pytest.fixture
def bench(bpy, own_signs):
    bench = signlang.workbench(signlang.add_signer())
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="NAHA DREAM NAHA(in=1.1,out=1.5)")
    return bench


@pytest.mark.parametrize("keep", [True, False])
def test_corrections_follow_the_sign_into_its_new_take_or_go(keep, bpy, bench, later, own_signs):
    twin = signlang.workbench(signlang.add_signer())
    twin.build("NAHA", bench.lexicon)
    plain = local_turn(bpy, bench.armature, middle(bench, 0), "head")
    correct(bpy, bench, middle(bench, 0), 20, "head")
    bench.save_corrections(0)
    for own, index in ((bench, 0), (bench, 1), (twin, 0)):
        correct(bpy, own, middle(own, index), 25)
    old, first = (own_signs / "NAHA.bvh").read_bytes(), bench.extent_of(0).first
    bpy.ops.signlang.replace_take(gloss="NAHA", filepath=str(later), keep_corrections=keep)

    assert bench.text == "NAHA DREAM NAHA"
    for own in (bench, twin):
        assert own.extent_of(0).first == pytest.approx(first + 1, abs=0.05)
        assert corrections(bpy, own, [middle(own, 0)]) == pytest.approx(25 * keep, abs=3)
    assert corrections(bpy, bench, [middle(bench, 1)]) == pytest.approx(25, abs=0.1)
    nod = plain.rotation_difference(local_turn(bpy, bench.armature, middle(bench, 2), "head"))
    assert nod.angle == pytest.approx(0.35 * keep, abs=0.06)
    assert (own_signs / "_replaced/1/NAHA.bvh").read_bytes() == old
    assert (own_signs / "_replaced/1/NAHA.bvh.corrections.json").is_file()
    assert len(bench.lexicon) == 5 and not bench.lexicon.warnings


def test_points_are_kept_if_asked_and_a_review_is_not(bench, later, own_signs):
    signlang.set_in_out(own_signs, "NAHA", 0.9, 2.6)
    signlang.set_details(own_signs, "NAHA", words="naha", reviewed="yes")
    bench.replace_take("NAHA", later, keep_points=True)
    assert bench.text.endswith("NAHA(in=1.1,out=1.5)")
    entry = bench.lexicon["NAHA"]
    assert (entry.clip_in, entry.clip_out, entry.flag("reviewed")) == (0.9, 2.6, None)
    assert entry.details["words"] == "naha" and entry.path.read_bytes() == later.read_bytes()


def test_a_take_that_is_damaged_or_too_short_for_the_points_changes_nothing(
    bench, own_signs, tmp_path
):
    (tmp_path / "damaged.bvh").write_text("HIERARCHY\n")
    write_clip(tmp_path / "short.bvh", {at / 3: pose for at, pose in LEXICON["NAHA"].items()})
    before = sorted(own_signs.iterdir())
    for name, cause in (("damaged", "damaged.bvh"), ("short", "past the end of its clip")):
        with pytest.raises(signlang.SignLangError, match=cause):
            bench.replace_take("NAHA", tmp_path / f"{name}.bvh", keep_points=True)
    assert sorted(own_signs.iterdir()) == before


def test_a_damaged_take_is_replaced_and_an_old_one_comes_back_as_it_was(
    bpy, bench, later, own_signs
):
    (own_signs / "DREAM.bvh").write_text("HIERARCHY\n")
    bench.replace_take("DREAM", later)
    correct(bpy, bench, middle(bench, 0), 20)
    bench.save_corrections(0)
    before = poses(bench, 0)
    bench.replace_take("NAHA", later)
    bench.replace_take("NAHA", own_signs / "_replaced/2/NAHA.bvh")
    assert worst_gap(poses(bench, 0), before) < 1e-3


def test_a_long_take_stays_for_its_other_signs(own_signs, later):
    (own_signs / "lexicon.csv").write_text(
        "gloss,file,in,out\nA,STILL.bvh,1,1.5\nB,STILL.bvh,2,2.5\n"
    )
    signlang.replace_take(own_signs, "A", later)
    lexicon = signlang.open_lexicon(own_signs)
    assert (lexicon["A"].path.name, lexicon["A"].clip_in) == ("A.bvh", None)
    assert signlang.in_out_points(lexicon, "B") == (2, 2.5)


def test_a_newer_clip_of_another_format_is_named_until_it_is_taken(bench, own_signs):
    new = own_signs / "NAHA.sign"
    shutil.copyfile(signlang.open_lexicon()["HELLO"].path, new)
    os.utime(new, (later := new.stat().st_mtime + 5, later))
    assert "NAHA is signed from NAHA.bvh, but NAHA.sign is newer" in " ".join(
        bench.refresh().warnings
    )
    bench.replace_take("NAHA", new)
    assert bench.lexicon["NAHA"].path == new and not (own_signs / "NAHA.bvh").exists()
    assert "newer" not in " ".join(bench.refresh().warnings)
