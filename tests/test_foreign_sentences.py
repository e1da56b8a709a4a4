"""MMS and ELAN files as other programs write them and read them."""

import csv
import shutil
from itertools import combinations

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.jobs.exports import SentenceFile
from signlang.signlang_addon.support.resources import DEMOS
from support.playing import distance, sign
from support.sentence_files import HEADER, annotated, table, timed_glosses


def untimed(path, *tiers, lexicon="demo-asl"):
    return signlang.read_sentence(SentenceFile(path, tiers, timed=False), lexicon)[0]


def written_rows(sentence, folder):
    signlang.make(sentence, folder / "s.mms.csv")
    with (folder / "s.mms.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_written_row_has_a_number_in_every_inflection_s_column(tmp_path):
    rows = written_rows("HELLO RAIN(domhandreloc=0/9/0,hold=0.2) , IX:me fs-A", tmp_path)
    columns = [name for name in rows[0] if name.startswith("domhand")]
    values = [[float(row[name]) for name in columns] for row in rows]
    assert values.pop(1) == [0, 9, 0, 0, 0, 0, 1, 1, 1]
    assert values == [[0, 0, 0, 0, 0, 0, 1, 1, 1]] * 5


def test_digits_are_written_as_numbers_and_letters_as_letters(tmp_path):
    rows = written_rows("1 42 fs-A2", tmp_path)
    assert [row["maingloss"] for row in rows] == ["num:1", "num:4", "num:2", "fa:A", "num:2"]
    path = tmp_path / "s.mms.csv"
    assert signlang.read_sentence(path) == ("1 fs-42 fs-A2", [])
    path.write_text(path.read_text().replace("num:", "fa:"))
    assert signlang.read_sentence(path) == ("1 fs-42 fs-A2", [])


def test_the_class_picks_the_sign_or_the_row_is_refused(tmp_path):
    folder = tmp_path / "signs"
    folder.mkdir()
    shutil.copy(signlang.open_lexicon(DEMOS[0])["YES"].path, folder)
    topics = {"1": "", "0": "", "num-ord-1": "", "NO": "", "N": "", "O": "", "Ä": "", "WEG": "gest"}
    lines = ["gloss,file,topic", *(f"{gloss},YES.sign,{topic}" for gloss, topic in topics.items())]
    (folder / "lexicon.csv").write_text("\n".join(lines), encoding="utf-8")

    def read(*glosses):
        return untimed(table(tmp_path, *(f"{g},0,0,100%,0.5" for g in glosses)), lexicon=folder)

    glosses = "num:1", "num-ord:1", "num:1k", "fa:NO", "fa:AUM", "gest:WEG", "signs:NO"
    rest = "gest:PAUSENPOSITION"
    assert read(rest, *glosses, rest) == "1 num-ord-1 fs-1000 fs-NO fs-Ä WEG NO"
    with pytest.raises(signlang.SignLangError, match=r"(?s)row 2.*'num-ord:0'.*row 3.*'gest:NO'"):
        read("num-ord:0", "gest:NO")


@pytest.mark.parametrize("hand", ["right", "left"])
def test_nine_relocated_points_are_nine_points(hand, tmp_path):
    grid = [(up, left) for up in (10, 0, -10) for left in (-8, 0, 8)]
    rows = [f"INDEX,0,0,0.2,0.5,{up},{left}" for up, left in grid]
    path = table(tmp_path, *rows, header=HEADER + ",domhandrelocy,domhandrelocz")
    signed = sign(path, "demo-asl", tmp_path, hand=hand)
    tips = np.array(
        [signed[f"{hand}IndexDistal"][signed.last(s)] for s in signed.segments("point")]
    )
    across = 1 if hand == "right" else -1
    expected = [(across * left / 100, 0, up / 100) for up, left in grid]
    assert np.allclose(tips - tips[4], expected, atol=0.005)
    timeline = signlang.make(path, tmp_path / "s.json")
    aims = [segment.targets[0][1] for segment in timeline.segments if segment.targets]
    assert min(distance(*pair) for pair in combinations(aims, 2)) > 0.07
    assert not timeline.warnings


def test_index_is_signed_beside_a_hold_or_another_sign(tmp_path):
    rows = (
        "HOUSE,0,0,100%,0.5,,",
        "<HOLD>,0,0,0.5,1,INDEX,",
        "INDEX,0,0,100%,1,,",
        "HOUSE,0,0,100%,0.5,,",
        "INDEX,0,0,100%,1,<HOLD>,",
        "HOUSE,0,0,100%,0.5,INDEX,",
    )
    path = table(tmp_path, *rows, header=HEADER + ",domarm,ndomarm")
    signed = sign(path, "demo-asl", tmp_path, overlap=False)
    house, _, pointing_house = map(signed.last, signed.segments("sign"))
    beside_hold, plain, held = map(signed.last, signed.segments("point"))
    left, tip = signed["leftHand"], signed["rightIndexDistal"]
    assert distance(left[[beside_hold, pointing_house]], left[house]).max() < 0.01
    assert distance(tip[[beside_hold, pointing_house]], tip[plain]).max() < 0.05
    assert distance(tip[plain], tip[house]) > 0.05 and distance(tip[held], tip[house]) < 0.01
    assert left[[plain, held], 2].max() < left[house, 2] - 0.2


def test_the_player_s_own_examples_are_signed(shared, tmp_path):
    files = shared / "faults/files"
    points = signlang.make(files / "HandReloc-INDEX-X9.mms.csv", tmp_path / "s.json")
    assert len(set(points.sentence.items)) == 9 and not points.warnings
    assert untimed(files / "Numbers-0-19.mms.csv").startswith("0 1 2 3")
    with pytest.raises(signlang.SignLangError, match="class 'num-ord'"):
        untimed(files / "NumbersOrdinal.mms.csv")


def test_of_overlapping_annotations_the_earlier_gives_way(tmp_path):
    for later in ("YES", "YES(transition=0.3)", "."):
        path = annotated(tmp_path, Gloss=[(0.5, 4, "HOUSE"), (1.5, 2.5, later)])
        first, *_ = timed_glosses(signlang.make(path, tmp_path / "s.json"))
        assert first == ("HOUSE", 0.5, 1.5)
    path = annotated(tmp_path, Gloss=[(1, 3, "HOUSE"), (1, 2, "YES")])
    with pytest.raises(signlang.SignLangError, match="at 1 s: YES and HOUSE begin together"):
        signlang.read_sentence(path)


def test_the_other_hand_s_tier_is_signed_along_and_held(tmp_path):
    path = annotated(
        tmp_path,
        RH=[(1, 2, "HOUSE"), (2.3, 3, "YES"), (4, 5, "NO"), (5.3, 6, "KNOW"), (7.9, 9, "GO")],
        LH=[(1, 3, "HOUSE"), (4.1, 6, "L"), (7, 8, "A")],
    )
    assert untimed(path, "RH", "LH") == (
        "HOUSE YES(ndomarm=<hold>) NO(ndomarm=L) KNOW(ndomarm=<hold>) A(hand=left) GO"
    )
    signed = sign(SentenceFile(path, ["RH", "LH"]), "demo-asl", tmp_path)
    alone = sign("L(hand=left)", "demo-asl", tmp_path)
    wanted = alone["leftThumbDistal"][alone.last(alone.segments("sign")[0])]
    for segment in signed.segments("sign")[2:4]:
        assert distance(signed["leftThumbDistal"][signed.last(segment)], wanted) < 0.03


def subdivided(folder):
    def aligned(name, first, last, text):
        ends = f'TIME_SLOT_REF1="t{first}" TIME_SLOT_REF2="t{last}"'
        return entry("ALIGNABLE", name, ends, text)

    def referring(name, parent, previous, text):
        before = f' PREVIOUS_ANNOTATION="{previous}"' * bool(previous)
        return entry("REF", name, f'ANNOTATION_REF="{parent}"{before}', text)

    def entry(kind, name, more, text):
        value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        own = f'<{kind}_ANNOTATION ANNOTATION_ID="{name}" {more}>{value}</{kind}_ANNOTATION>'
        return f"<ANNOTATION>{own}</ANNOTATION>"

    values = [' TIME_VALUE="1000"', "", "", "", ' TIME_VALUE="4000"']
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}"{value}/>' for n, value in enumerate(values))
    tiers = {
        ("Words", ""): [aligned("p", 0, 4, "YES NO GO")],
        ("Time", "Words"): [
            aligned("a", 0, 2, "YES"),
            aligned("c", 3, 4, "GO"),
            aligned("b", 2, 3, "NO"),
        ],
        ("Halves", "Time"): [aligned("d", 0, 1, "A"), aligned("e", 1, 2, "B")],
        ("Symbolic", "Words"): [
            referring("z", "p", "y", "GO"),
            referring("x", "p", "", "YES"),
            referring("y", "p", "x", "NO"),
        ],
        ("Associated", "Symbolic"): [referring("n", "y", "", "NO")],
    }
    body = "".join(
        f'<TIER TIER_ID="{name}" PARENT_REF="{parent}">{"".join(entries)}</TIER>'
        for (name, parent), entries in tiers.items()
    )
    text = f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"
    (folder / "t.eaf").write_text(text, encoding="utf-8")
    return folder / "t.eaf"


@pytest.mark.parametrize(
    ("tier", "ends"),
    [
        *((tier, {"YES": 2, "NO": 3, "GO": 4}) for tier in ("Words", "Time", "Symbolic")),
        ("Halves", {"A": 1.5, "B": 2}),
        ("Associated", {"NO": 3}),
    ],
)
def test_subdivisions_share_out_their_parent_s_time(tier, ends, tmp_path):
    timeline = signlang.make(SentenceFile(subdivided(tmp_path), [tier]), tmp_path / "s.json")
    assert {gloss: end for gloss, _, end in timed_glosses(timeline)} == pytest.approx(
        ends, abs=0.04
    )


@pytest.mark.parametrize("suffix", [".eaf", ".mms.csv"])
def test_odd_glosses_come_back_from_a_file(suffix, tmp_path):
    shutil.copy(signlang.open_lexicon(DEMOS[0])["YES"].path, tmp_path)
    glosses = "HOUSE(1)", "A,B", "num-ord:1", "[cough]", "R&D", "SAD:(", "I LOVE YOU", "INDEX"
    rows = "".join(f'"{gloss}",YES.sign\n' for gloss in glosses)
    (tmp_path / "lexicon.csv").write_text("gloss,file\n" + rows, encoding="utf-8")
    text = (
        "[q: HOUSE(1)@left [cough]] IX:HOUSE(1) R&D(ndomarm=A,B) SAD:(+ "
        "num-ord:1(domarm=I-LOVE-YOU) INDEX"
    )
    signlang.make(text, tmp_path / f"s{suffix}", tmp_path)
    assert signlang.read_sentence(tmp_path / f"s{suffix}", tmp_path) == (text, [])
