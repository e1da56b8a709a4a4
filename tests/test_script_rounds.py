"""A script or a subtitle file that comes into a scene more than once."""

import shutil

import pytest

import signlang
from support.editing import reopened
from support.programmes import signed_frames, subrip, translated


@pytest.fixture
def bench(bpy, tmp_path):
    bench = signlang.workbench(signlang.add_signer())
    cues = (1, 3, "HOUSE"), (4, 6, "YES"), (7, 9, "GOOD")
    bench.import_subtitles(subrip(tmp_path / "a.srt", *cues), "demo-asl")
    bench.export_script(tmp_path / "script.csv")
    return bench


def returned(bench, script, **changes):
    """Import the script with changed cells, which are named as in `glosses_0`."""

    def change(rows):
        for name, value in changes.items():
            column, _, index = name.partition("_")
            rows[int(index)][column] = value

    translated(script, change)
    return bench.import_script(script)


def signed(bench):
    """The glosses that play in each sentence, and the second at which they start."""
    lines, frames = bench.stored.document.lines, signed_frames(bench)
    return [
        (" ".join(item.gloss for item in line.items.values()), (start - 1) / 30)
        for line, (start, _) in zip(lines, frames, strict=True)
    ]


def test_a_later_round_changes_again_and_takes_back_and_keeps_the_animator_s_work(
    bench, bpy, tmp_path
):
    script = tmp_path / "script.csv"
    returned(bench, script, glosses_0="BOOK", glosses_1="NO", start_1="4.5s", glosses_2="NICE")
    bench.choose_sentence(2)
    bench.build("NICE SCHOOL")
    bench = reopened(bpy, tmp_path / "a.blend")
    for _ in range(2):
        report = returned(bench, script, glosses_0="HOUSE", glosses_1="MY NAME", start_1="5s")
        assert signed(bench) == [("HOUSE", 1), ("MY NAME", 5), ("NICE SCHOOL", 7)]
        assert not report.failures and not report.warnings


def test_two_translators_copies_do_not_undo_each_other(bench, tmp_path):
    one, other = tmp_path / "script.csv", shutil.copy(tmp_path / "script.csv", tmp_path / "b.csv")
    returned(bench, one, glosses_0="BOOK", glosses_2="NICE")
    report = returned(bench, other, glosses_1="NO")
    assert signed(bench) == [("BOOK", 1), ("NO", 4), ("NICE", 7)]
    assert "Cue 1 is as it was sent, and keeps" in report.warnings[0]
    assert not returned(bench, one, glosses_2="GOOD").failures
    assert signed(bench) == [("BOOK", 1), ("NO", 4), ("GOOD", 7)]
    assert "both in the scene" in returned(bench, other, glosses_0="SCHOOL").failures[0]
    assert signed(bench)[0] == ("BOOK", 1)


@pytest.mark.parametrize("mended", ["NO", "YES"])
def test_glosses_that_could_not_be_signed_are_mended_or_taken_back(mended, bench, tmp_path):
    script = tmp_path / "script.csv"
    for _ in range(2):
        assert len(returned(bench, script, glosses_0="BOOK", glosses_1="NOO").failures) == 1
    assert signlang.export(bench.armature, tmp_path / "a.vtt") == [
        "These are still signed with earlier glosses: Cue 2."
    ]
    assert not returned(bench, script, glosses_1=mended).failures
    assert signed(bench)[1] == (mended, 4) and bench.cues()[1].state == "ok"


def test_subtitles_that_come_again_bring_only_times_that_are_new(bench, bpy, tmp_path):
    returned(bench, tmp_path / "script.csv", start_1="4.5s", start_2="7.5s")
    bench = reopened(bpy, tmp_path / "a.blend")
    cues = (1, 3, "HOUSE"), (4, 6, "YES"), (8, 10, "GOOD")
    bench.import_subtitles(subrip(tmp_path / "a.srt", *cues))
    assert signed(bench) == [("HOUSE", 1), ("YES", 4.5), ("GOOD", 8)]


def with_row(bench, script, start, glosses="BOOK", copy_of=None, **cells):
    """Import the script with a fourth row at its top, which is new or a copy of another."""

    def change(rows):
        new = dict(rows[copy_of]) if copy_of else dict.fromkeys(rows[0], "")
        rows[:-3] = [
            new | cells | {"start": f"{start}s", "end": f"{start + 1}s", "glosses": glosses}
        ]

    translated(script, change)
    return bench.import_script(script)


@pytest.mark.parametrize("copy_of", [None, -1], ids=["typed", "copied"])
def test_an_added_row_is_one_sentence_through_later_rounds(copy_of, bench, tmp_path):
    script, uids = tmp_path / "script.csv", [line.uid for line in bench.stored.document.lines]
    for start, glosses in (10, "BOOK"), (12, "BOOK"), (12, "NICE"), (11, "NICE"):
        assert not with_row(bench, script, start, glosses, copy_of).failures
        assert signed(bench) == [("HOUSE", 1), ("YES", 4), ("GOOD", 7), (glosses, start)]
        assert [line.uid for line in bench.stored.document.lines[:3]] == uids
    bench.choose_sentence(3)
    bench.pin("13s", "14s")
    assert not with_row(bench, script, 11, "NO", copy_of).failures
    assert signed(bench)[3:] == [("NO", 13)]


def test_rows_with_the_same_glosses_that_two_translators_add_are_two_sentences(bench, tmp_path):
    one, other = tmp_path / "script.csv", shutil.copy(tmp_path / "script.csv", tmp_path / "b.csv")
    translated(one, lambda rows: rows[0].update(glosses="NICE"))
    with_row(bench, one, 10)
    with_row(bench, other, 12)
    assert signed(bench) == [("NICE", 1), ("YES", 4), ("GOOD", 7), ("BOOK", 10), ("BOOK", 12)]


def test_an_added_row_is_known_when_its_start_and_its_glosses_both_change(bench, tmp_path):
    rounds = (10, "BOOK", "A book."), (10.5, "NICE", "Nice."), (14, "NO", "Nice.")
    for start, glosses, text in rounds:
        assert not with_row(bench, tmp_path / "script.csv", start, glosses, text=text).failures
        assert signed(bench)[3:] == [(glosses, start)]


@pytest.mark.parametrize("shift", [0, 4])
def test_subtitles_that_gain_an_added_row_s_cue_do_not_sign_it_twice(shift, bench, tmp_path):
    with_row(bench, tmp_path / "script.csv", 10, "MY BOOK", text="Book")
    cues = (1, 3, "HOUSE"), (4, 6, "YES"), (7, 9, "GOOD"), (10, 12, "Book"), (13, 14, "NO")
    cues = [(start + shift, end + shift, text) for start, end, text in cues]
    assert not bench.import_subtitles(subrip(tmp_path / "a.srt", *cues)).failures
    assert signed(bench)[2:] == [("GOOD", 7 + shift), ("MY BOOK", 10 + shift), ("NO", 13 + shift)]


def test_an_added_row_moves_only_when_the_cues_around_it_move_together(bench, tmp_path):
    with_row(bench, tmp_path / "script.csv", 10)
    for times, expected in ((1, 4, 8), 10), ((5, 8, 12), 14):
        cues = [
            (at, at + 2, text) for at, text in zip(times, ("HOUSE", "YES", "GOOD"), strict=True)
        ]
        assert not bench.import_subtitles(subrip(tmp_path / "a.srt", *cues)).failures
        assert [start for _, start in signed(bench)] == [*times, expected]
    assert not with_row(bench, tmp_path / "script.csv", 10, "NICE").failures
    assert signed(bench)[3:] == [("NICE", 14)]


def revised(bench, folder, *cues):
    return bench.import_subtitles(subrip(folder / "a.srt", *cues))


@pytest.mark.parametrize("words", ["HOUSE", "HOUSE NICE"])
def test_a_part_of_the_subtitles_revises_the_cues_of_its_own_time(words, bench, tmp_path):
    revised(bench, tmp_path, (1, 3, "HOUSE"), (4, 6, "YES"), (7, 9, "GOOD"), (12, 14, "HOUSE"))
    uids = [line.uid for line in bench.stored.document.lines]
    assert not revised(bench, tmp_path, (12, 14, words)).failures
    assert signed(bench) == [("HOUSE", 1), ("YES", 4), ("GOOD", 7), (words, 12)]
    assert [line.uid for line in bench.stored.document.lines] == uids


def test_an_added_row_stays_when_only_distant_cues_move(bench, tmp_path):
    revised(bench, tmp_path, (1, 3, "HOUSE"), (14, 16, "YES"), (17, 19, "GOOD"), (21, 23, "NO"))
    bench.export_script(script := tmp_path / "b.csv")
    new = {"start": "6s", "end": "7s", "glosses": "BOOK"}
    translated(script, lambda rows: rows.append(dict.fromkeys(rows[0], "") | new))
    bench.import_script(script)
    revised(bench, tmp_path, (18, 20, "GOOD"), (22, 24, "NO"))
    assert signed(bench) == [("HOUSE", 1), ("BOOK", 6), ("YES", 14), ("GOOD", 18), ("NO", 22)]


def test_a_row_that_is_added_among_cues_that_have_moved_since_moves_too(bench, tmp_path):
    revised(bench, tmp_path, (6, 8, "HOUSE"), (9, 11, "YES"), (12, 14, "GOOD"))
    for glosses in "BOOK", "NICE":
        assert not with_row(bench, tmp_path / "script.csv", 10, glosses).failures
        assert signed(bench) == [("HOUSE", 6), ("YES", 9), ("GOOD", 12), (glosses, 15)]


@pytest.mark.parametrize("start", [12, 12.2])
def test_a_row_with_the_words_of_a_cue_that_came_meanwhile_is_that_cue(start, bench, tmp_path):
    revised(bench, tmp_path, (1, 3, "HOUSE"), (4, 6, "YES"), (7, 9, "GOOD"), (12, 14, "BOOK"))
    assert not with_row(bench, tmp_path / "script.csv", start, "NICE", text="Book.").failures
    assert signed(bench)[3:] == [("NICE", start)] and bench.cues()[3].title == "Cue 4"


def test_a_row_with_other_words_leaves_a_cue_that_came_meanwhile(bench, tmp_path):
    revised(bench, tmp_path, (1, 3, "HOUSE"), (4, 6, "YES"), (7, 9, "GOOD"), (12, 14, "BOOK"))
    for glosses in "NICE", "NO":
        with_row(bench, tmp_path / "script.csv", 12, glosses, text="Nice.")
        assert [own for own, _ in signed(bench)[3:]] == ["BOOK", glosses]


def test_a_new_row_that_barely_overlaps_a_deleted_one_does_not_replace_it(bench, tmp_path):
    with_row(bench, tmp_path / "script.csv", 10, "BOOK", text="A book.")
    with_row(bench, tmp_path / "script.csv", 10.9, "NICE", text="Nice.")
    assert [own for own, _ in signed(bench)[3:]] == ["BOOK", "NICE"]
