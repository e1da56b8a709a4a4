"""Subtitles, ELAN and MMS."""

import json
import random
import shutil

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.api import making
from signlang.signlang_addon.jobs.exports import SentenceFile
from signlang.signlang_addon.language import notation
from support.damage import damaged
from support.playing import degrees_between, distance, sign
from support.processes import run
from support.sentence_files import HEADER, annotated, table, timed_glosses

RICH = (
    "[happy=0.6: HELLO [neg: KNOW]] , IX:me NAME(speed=1.3) fs-ANNA . [whq: HOUSE@left(hold=0.3) "
    "RAIN+ IX:HOUSE(headrot=0/0.1/0) WHAT(hand=left,ndomarm=<hold>,transition=2,domhandreloc=0/10/-2.5)]"
)


@pytest.mark.parametrize("suffix", [".eaf", ".mms.csv"])
def test_a_sentence_comes_back_the_same(suffix, command, tmp_path):
    path = tmp_path / f"s{suffix}"
    assert command("make", RICH, "-o", path, "-o", tmp_path / "a.bvh")[0] == 0
    assert command("read", path) == (0, RICH + "\n")
    assert command("make", path, "-o", tmp_path / "b.bvh")[0] == 0
    assert (tmp_path / "a.bvh").read_bytes() == (tmp_path / "b.bvh").read_bytes()
    status, printed = command("make", path, "-o", path)
    assert status == 2 and "overwrite" in printed


@pytest.mark.parametrize("suffix", [".eaf", ".mms.csv"])
def test_any_sentence_keeps_its_times_under_other_settings(suffix, tmp_path):
    chance, path = random.Random(3), tmp_path / f"s{suffix}"
    words = ["HELLO", "BOOK(hold=0.2)", "fs-AB", "IX:left", "YES+", "RAIN@right", "GO ,", "NO ."]
    for _ in range(3):
        hurried = signlang.Settings(fps=25, speed=chance.uniform(0.6, 1.6), pace="fluent")
        written = signlang.make(" ".join(chance.sample(words, 5)), path, settings=hurried)
        read = signlang.make(path, tmp_path / "s.json", settings=signlang.Settings(fps=60))
        signs = ([u for u in own.utterances() if notation.label(u.item)] for own in (written, read))
        for old, new in zip(*signs, strict=True):
            assert new.start / 60 == pytest.approx(old.start / 25, abs=0.04)


def test_pympi_reads_the_tiers_and_we_read_its_changes(tmp_path):
    pympi = pytest.importorskip("pympi")
    path, left_handed = tmp_path / "s.eaf", signlang.Settings(hand="left")
    timeline = signlang.make("[q: HELLO BOOK] fs-AB IX:me", path, settings=left_handed)
    document = pympi.Eaf(str(path), suppress_version_warning=True)
    tiers = {name: sorted(document.get_annotation_data_for_tier(name)) for name in document.tiers}
    times = [(round(1000 * start), round(1000 * end)) for _, start, end in timed_glosses(timeline)]
    glosses = ["HELLO", "BOOK", "A", "B", "IX:me"]
    assert tiers["Left hand"] == [(*own, gloss) for own, gloss in zip(times, glosses, strict=True)]
    assert tiers["Right hand"] == [(*times[1], "BOOK")]
    assert tiers["Face"] == [(times[0][0], times[1][1], "q")]
    assert [text for *_, text in tiers["Mouth"]] == ["hello", "book", "AB"]

    document.add_annotation("Gloss", 5000, 6000, "thank you")
    document.add_annotation("Face", 4900, 6100, "happy")
    document.to_file(str(tmp_path / "changed.eaf"))
    again = signlang.make(tmp_path / "changed.eaf", tmp_path / "s.json", settings=left_handed)
    assert timed_glosses(again) == [*timed_glosses(timeline), ("THANK-YOU", 5, 6)]
    assert again.sentence.faces[-1] == ("happy",)


def test_a_corpus_s_tiers_leave_time_for_transitions_and_wait_in_silences(tmp_path):
    path = annotated(
        tmp_path,
        RH=[(70, 70.6, "hello"), (70.6, 71.5, "BOOK"), (75, 75.5, "YES")],
        LH=[(70.6, 71.5, "BOOK"), (72, 72.5, "NO"), (75.1, 75.4, "RAIN")],
    )
    with pytest.raises(signlang.SignLangError, match=r"choose a tier.*RH, LH"):
        making.read_sentence(path)
    timeline = signlang.make(SentenceFile(path, ["rh", "lh"]), tmp_path / "s.json")
    signs = timed_glosses(timeline)
    times = np.array([own[1:] for own in signs]) - signs[0][1]
    assert np.allclose(times, [[0, 0.6], [0.84, 1.5], [2, 2.5], [5, 5.5]], atol=0.04)
    assert [item.hand for item in timeline.sentence.items] == ["right", "right", "left", "right"]
    assert max(s.end - s.start for s in timeline.segments if s.kind == "transition") < 30
    assert timeline.sentence.items[-1].ndomarm == "RAIN"
    assert "wait of 70.0 s" in timeline.warnings[0]
    assert making.read_sentence(SentenceFile(path, ["RH"], timed=False)) == ("HELLO BOOK YES", [])


def test_a_stretched_pause_is_no_slow_transition(tmp_path):
    path = annotated(tmp_path, Gloss=[(0.5, 1, "YES"), (1, 3, "."), (5, 5.5, "NO")])
    timeline = signlang.make(path, tmp_path / "s.json")
    assert timed_glosses(timeline) == [("YES", 0.5, 1), ("NO", 5, 5.5)]
    assert max(s.end - s.start for s in timeline.segments if s.kind == "transition") < 30


def test_every_unknown_gloss_is_named_with_its_place(tmp_path):
    path = annotated(tmp_path, Gloss=[(1, 2, "HELO"), (2, 3, "YES"), (3.5, 4, "PT:PRO1")])
    with pytest.raises(signlang.SignLangError, match=r"(?s)at 1 s.*mean HELLO.*at 3\.5 s.*PT:PRO1"):
        making.read_sentence(path)
    with pytest.raises(signlang.SignLangError, match=r"(?s)row 2.*mean HELLO.*row 3.*'soon'"):
        making.read_sentence(table(tmp_path, "HELO,0,0,1,1", "YES,0,0,1,soon"))


def test_mms_times_relative_and_absolute(tmp_path):
    own = np.ptp(timed_glosses(signlang.make("RAIN", tmp_path / "s.json"))[0][1:])
    rows = "signs:HELLO,0,0,0.5,0.4", "<HOLD>,0,0,0.3,0.1", "RAIN,0,0,300%,0.2", "fa:A,0,0,0.4,0.5"
    timeline = signlang.make(table(tmp_path, *rows), tmp_path / "s.json")
    end = 1.5 + 3 * own
    expected = [[0.4, 0.9], [1.5, end], [end + 0.5, end + 0.9]]
    assert np.allclose([times for _, *times in timed_glosses(timeline)], expected, atol=0.04)
    assert [s.kind for s in timeline.segments if s.leads] == ["sign", "sign", "letter"]

    rows = [f"YES,{0.31 + 0.73 * n:.2f},{0.8 + 0.73 * n:.2f},," for n in range(40)]
    timeline = signlang.make(table(tmp_path, *rows), tmp_path / "s.json")
    assert timed_glosses(timeline)[-1][1:] == pytest.approx(
        (0.31 + 0.73 * 39, 0.8 + 0.73 * 39), abs=0.034
    )


def test_a_table_from_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    clean = making.read_sentence(table(tmp_path, "HELLO,0,0,0.5,0.4", "RAIN,0,0,50%,0.2"))
    header = "My story;;\n\nMain Gloss;FrameStart;FrameEnd;Duration;Transition"
    rows = "hello;0;0;0,5;0,4", ";;;;", "Rain;0;0;50,00 %;0,2"
    assert making.read_sentence(table(tmp_path, *rows, header=header)) == clean


def test_mms_columns_that_are_not_honoured_are_reported(command, tmp_path):
    header = HEADER + ",torsorelocy,eyegazex,headrotz"
    path = table(
        tmp_path, "YES,0,0,1,1,5,2,", "NO,0,0,1,1,0,3,", "<HOLD>,0,0,1,1,,,0.2", header=header
    )
    status, printed = command("make", path, "-o", tmp_path / "s.json")
    warnings = json.loads((tmp_path / "s.json").read_text())["warnings"]
    assert (status, len(warnings)) == (0, 3)
    for part in (
        "row 2: the column 'torsorelocy'",
        "rows 2, 3: the column 'eyegazex'",
        "row 4: headrot",
    ):
        assert part in printed


def test_a_changed_maingloss_wins_over_our_column(tmp_path):
    path = tmp_path / "s.mms.csv"
    (warning,) = signlang.make("[q: HOUSE@left]", path).warnings
    assert "HOUSE@left" in warning
    path.write_text(path.read_text().replace("\nHOUSE", "\nSCHOOL"))
    text, (warning,) = making.read_sentence(path)
    assert text.startswith("SCHOOL") and "does not agree" in warning


@pytest.mark.parametrize("hand", ["right", "left"])
def test_inflections_move_what_they_name_along_the_chest_s_axes(hand, tmp_path):
    def signed(columns="", cells=""):
        path = table(tmp_path, f"HOUSE,0,0,100%,0.5,{cells}", header=f"{HEADER},{columns}")
        result = sign(path, "demo-asl", tmp_path, hand=hand, liveliness=0)
        frames = result.frames(result.segments("sign")[0])
        return lambda role: result[role][frames]

    plain, other, left = (
        signed(),
        {"right": "left", "left": "right"}[hand],
        1 - 2 * (hand == "left"),
    )
    wrist, knuckle = f"{hand}Hand", f"{hand}MiddleProximal"
    moved = signed("domhandrelocx,domhandrelocy,domhandrelocz", "-4,6,-5")
    assert np.allclose(moved(wrist) - plain(wrist), (-0.05 * left, -0.04, 0.06), atol=0.002)
    assert degrees_between(moved(knuckle) - moved(wrist), plain(knuckle) - plain(wrist)).max() < 0.5
    assert np.allclose(moved(f"{other}Hand"), plain(f"{other}Hand"), atol=1e-5)

    scaled = signed("ndomhandrelocsy", "0.5")(f"{other}Hand")
    assert np.allclose(
        np.ptp(scaled, axis=0), np.ptp(plain(f"{other}Hand"), axis=0) * (1, 1, 0.5), atol=0.002
    )

    bowed = signed("torsorelocaz,headrotz", "0.3,-0.3")
    assert bowed("head")[0, 1] < plain("head")[0, 1] - 0.03
    assert np.allclose(
        bowed("leftEye") - bowed("head"), plain("leftEye") - plain("head"), atol=0.002
    )

    shrugged = signed("domshoulderrelocy", "3")
    assert shrugged(f"{hand}UpperArm")[0, 2] > plain(f"{hand}UpperArm")[0, 2] + 0.02
    assert distance(shrugged(wrist), plain(wrist)).max() < 0.002


def test_an_arm_keeps_still_while_the_other_signs(tmp_path):
    path = table(
        tmp_path,
        "HOUSE,0,0,100%,0.5,,",
        "<HOLD>,0,0,100%,0.3,YES,",
        header=HEADER + ",domarm,ndomgloss",
    )
    assert "YES(ndomarm=<hold>" in making.read_sentence(path)[0]
    signed = sign(path, "demo-asl", tmp_path)
    house, yes = signed.segments("sign")
    assert (
        distance(
            signed["leftHand"][signed.frames(yes)], signed["leftHand"][signed.last(house)]
        ).max()
        < 0.01
    )
    assert (
        distance(signed["rightHand"][signed.last(yes)], signed["rightHand"][signed.last(house)])
        > 0.05
    )


def test_an_import_follows_the_sentence_that_is_there(bpy, signer, tmp_path):
    bpy.ops.signlang.build_sentence(sentence="NAHA")
    bench = signlang.workbench(signer)
    with pytest.raises(RuntimeError, match="SNOW"):
        bpy.ops.signlang.import_sentence(filepath=str(table(tmp_path, "SNOW,0,0,1,0.5")))
    assert (len(bench.stored.document.lines), bench.text) == (1, "NAHA")
    path = table(tmp_path, "RAIN,0,0,1,0.5,0.2", header=HEADER + ",headroty")
    bpy.ops.signlang.import_sentence(filepath=str(path))
    span = bench.extent_of(0)
    assert (len(bench.stored.document.lines), span.end - span.start) == (2, 30)
    assert bench.text.endswith("headrot=0/0.2/0)")


@pytest.mark.parametrize("suffix", [".srt", ".vtt"])
def test_ffmpeg_reads_the_subtitles_and_a_gloss_stays_text(suffix, own_signs, tmp_path):
    if not shutil.which("ffprobe"):
        pytest.skip("needs ffprobe")
    (own_signs / "lexicon.csv").write_text("gloss,file\n<b>雨&,RAIN.bvh\n", encoding="utf-8")
    path = tmp_path / f"s{suffix}"
    naha, point, rain = timed_glosses(signlang.make("NAHA IX . <b>雨&", path, own_signs))
    probe = run("ffprobe", "-v", "error", "-show_packets", "-of", "json", path)
    cues = [
        (float(p["pts_time"]), float(p["duration_time"]))
        for p in json.loads(probe.stdout)["packets"]
    ]
    assert np.allclose(
        np.cumsum(cues, axis=1), [(naha[1], point[1]), point[1:], rain[1:]], atol=0.001
    )
    shown = run("ffmpeg", "-v", "error", "-i", path, "-f", "ass", "-", encoding="utf-8").stdout
    assert shown.replace("\u2060", "").strip().endswith(",<b>雨&")


@pytest.mark.parametrize("suffix", [".eaf", ".mms.csv"])
def test_damaged_files_give_a_sentence_or_our_own_error(suffix, tmp_path):
    chance, outcomes, path = random.Random(11), set(), tmp_path / f"s{suffix}"
    lexicon = signlang.open_lexicon()
    signlang.make("[q: YES(headrot=0/0.1/0,hold=0.2)] , fs-AB", path, lexicon)
    whole = path.read_bytes()
    for _ in range(150):
        path.write_bytes(damaged(whole, chance))
        try:
            outcomes.add(
                bool(notation.parse(making.read_sentence(path, lexicon)[0], lexicon).items)
            )
        except signlang.SignLangError as error:
            outcomes.add("refused" if path.name in str(error) else str(error))
    assert outcomes == {True, "refused"}
