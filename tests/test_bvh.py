"""Reading and writing BVH files."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.formats import bvh
from signlang.signlang_addon.formats.bvh.numbers import read_rows, write_rows
from support.playing import (
    Y_UP,
    distance,
    play_bvh,
    sign,
    worst_gap,
)
from support.recordings import arm, write_clip

VARIANTS = Path(__file__).parent / "bvh-variants"
CASES = json.loads((VARIANTS / "cases.json").read_text(encoding="utf-8"))
SAME = [case for case in CASES if not case["file"].startswith("broken")]
TRUTH = (
    np.array(json.loads((VARIANTS / "expected.json").read_text())["world_positions_cm"])
    @ Y_UP.T
    / 100
)
REFUSALS = {
    "empty": "line 1: the file is empty",
    "html_page": "line 1: this is not a BVH file; it looks like a web page",
    "lfs_pointer": "line 1: this is a Git LFS pointer",
    "cut_in_hierarchy": "line 21: the file ends inside RightArm",
    "no_motion_section": "line 53: there is no MOTION section",
    "no_frames": "line 55: the file has no frames",
    "rows_missing": "line 59: 5 frames are announced and 3 found",
    "cut_mid_row": "line 61: 14 values where 27 are needed",
    "row_short": "line 59: 26 values where 27 are needed",
    "value_nan": "line 59: RightArm Xrotation is not a number",
    "frame_time_zero": "line 56: Frame Time must be above 0",
    "frame_time_missing": "line 56: 'Frame Time:' and a number are expected",
    "frame_time_is_fps": "line 56: Frame Time is 50 s a frame; is 50 fps meant?",
    "channel_count_wrong": "line 9: Chest announces 6 channels but names 3",
    "channel_misspelt": "line 9: unknown channel Xrotaton on Chest",
    "offset_short": "line 8: Chest OFFSET needs 3 numbers",
    "brace_missing": "line 53: braces do not balance before MOTION",
}


def names_in(case):
    return [name + ".001" * (name in case["names"][:i]) for i, name in enumerate(case["names"])]


@pytest.mark.parametrize("case", SAME, ids=lambda case: Path(case["file"]).stem)
def test_every_ordinary_way_of_saving_gives_the_clean_motion(case, command, tmp_path):
    source, truth = VARIANTS / case["file"], TRUTH[case.get("frames", slice(None))]
    clip = bvh.read(source).clip
    joints = [clip.skeleton.names.index(name) for name in names_in(case)]
    assert distance(clip.world().positions[:, joints], truth).max() < 1e-5
    assert clip.duration == pytest.approx(0.08)

    status, printed = command("convert", source, "-o", tmp_path / "copy.bvh")
    assert status == 0
    assert ("warning" in printed) == ("a warning" in case["expected"])
    copy = play_bvh(
        tmp_path / "copy.bvh", 0.01 / case.get("scale", 1), np.eye(3) if case.get("z_up") else Y_UP
    )
    assert (
        distance(np.stack([copy.at[name] for name in names_in(case)], axis=1), truth).max() < 1e-5
    )


@pytest.mark.parametrize("case", SAME, ids=lambda case: Path(case["file"]).stem)
def test_every_ordinary_way_of_saving_moves_the_signer_alike(case, command, tmp_path):
    rig = ["--rig", VARIANTS / "clean.bvh"]
    assert command("convert", VARIANTS / case["file"], "-o", tmp_path / "on.bvh", *rig)[0] == 0
    wrist = play_bvh(tmp_path / "on.bvh").at["RightHand"]
    assert distance(wrist, TRUTH[case.get("frames", slice(None)), 5]).max() < 1e-4


@pytest.mark.parametrize(
    "path", sorted((VARIANTS / "broken").iterdir()), ids=lambda path: path.stem
)
def test_a_damaged_file_is_refused_by_line_and_cause_and_leaves_nothing(path, command, tmp_path):
    status, printed = command("convert", path, "-o", tmp_path / "new" / "copy.bvh")
    assert status == 2
    assert f"{path}, {REFUSALS[path.stem]}" in printed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["zero", "missing", "is_fps"])
def test_a_given_rate_stands_in_for_a_bad_one(name):
    assert bvh.read(
        VARIANTS / f"broken/frame_time_{name}.bvh", fps=50
    ).clip.duration == pytest.approx(0.08)


def test_a_clip_keeps_its_seconds_and_a_wrong_rate_is_shown_and_overridden(command, tmp_path):
    write_clip(tmp_path / "WAVE.bvh", {0: {}, 2.5: arm("Right", -30)}, calibration=False, fps=24)
    header, row = map(str.split, command("lexicon", tmp_path)[1].splitlines())
    assert row[header.index("fps")] == "24"
    for options, seconds in (((), 2.5), (("--clip-fps", 60), 1.0)):
        text, path = f"WAVE(in=0,out={seconds})", tmp_path / "_out/s.bvh"
        assert command("convert", tmp_path / "WAVE.bvh", "-o", path, *options)[0] == 0
        played, lexicon = play_bvh(path), signlang.open_lexicon(tmp_path, *options[1:])
        assert (len(played) - 1) / played.fps == pytest.approx(seconds)
        (segment,) = sign(text, lexicon, path.parent).segments("sign")
        assert segment["end"] - segment["start"] == pytest.approx(seconds)


def test_a_given_encoding_is_no_guess():
    read = bvh.read(VARIANTS / "same/names_shift_jis.bvh", encoding="cp932")
    assert (read.clip.skeleton.names[0], read.warnings) == ("腰", ())


@pytest.mark.parametrize(
    ("written", "fps"),
    [("0.016667", 60), ("0.033367", 30000 / 1001), ("0.03333", 30), ("0.03", 1 / 0.03)],
)
def test_a_rounded_frame_time_means_the_usual_rate(written, fps, tmp_path):
    path = tmp_path / "clip.bvh"
    path.write_text((VARIANTS / "clean.bvh").read_text().replace("Time: 0.02", f"Time: {written}"))
    assert bvh.read(path).clip.fps == pytest.approx(fps, rel=1e-9)


def test_mangled_files_give_a_clip_or_our_own_error(tmp_path):
    clean, chance, path = (
        (VARIANTS / "clean.bvh").read_bytes(),
        random.Random(1),
        tmp_path / "clip.bvh",
    )
    scraps = [
        b"",
        b"{",
        b"}",
        b"\n",
        b" ",
        b"-",
        b".",
        b"1e999",
        b"\xff",
        b"JOINT x",
        b"End Site",
        b"0",
        b"MOTION\n",
    ]
    outcomes = []
    for _ in range(600):
        data = bytearray(clean)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.choice([0, 1, 1, 9, 60])] = chance.choice(scraps)
        path.write_bytes(data)
        try:
            outcomes.append(np.isfinite(bvh.read(path).clip.world().positions).all())
        except SignLangError as error:
            outcomes.append(str(path) in str(error))
    assert all(outcomes)


def test_numbers_are_written_and_read_as_python_would():
    chance = np.random.default_rng(2)
    values = chance.normal(size=(40, 30)) * 10.0 ** chance.integers(-8, 9, (40, 30))
    values[0, :4] = 0, 1000, -1000000.5, 999.9999999
    rows = write_rows(values).decode().splitlines()
    assert rows[0].startswith("0.000000 1000.000000 -1000000.500000 1000.000000 ")
    plain = np.array([[float(word) for word in row.split()] for row in rows])
    assert np.abs(plain - values).max() < 6e-7
    assert np.array_equal(read_rows(rows), plain)


def test_numbers_with_unlike_decimals_keep_their_size():
    assert read_rows(["1.50 2 3.125", "-.25 1e2 4.00"]).tolist() == [
        [1.5, 2, 3.125],
        [-0.25, 100, 4],
    ]


def test_real_files_come_back_as_they_were(shared, command, tmp_path):
    for name in ("cmu_daz_pirouette", "fair_dab", "rokoko_jesse_dance", "blender_metarig_export"):
        source = shared / f"bvh-zoo/{name}.bvh"
        assert command("convert", source, "-o", tmp_path / "copy.bvh")[0] == 0
        assert worst_gap(play_bvh(source), play_bvh(tmp_path / "copy.bvh")) < 1e-5


def test_an_output_never_replaces_its_input(own_signs, command):
    clip = own_signs / "RAIN.bvh"
    before = clip.read_bytes()
    assert command("convert", clip, "-o", clip)[0] == 2
    assert command("make", "NAHA", "--lexicon", own_signs, "-o", clip)[0] == 2
    assert clip.read_bytes() == before
