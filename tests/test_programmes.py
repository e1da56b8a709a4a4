"""A subtitle file, signed by the command and from Python."""

import json

import numpy as np
import openpyxl
import pytest
from openpyxl.comments import Comment

import signlang
from signlang import SentenceFile, Settings
from support.playing import distance, play_armature, play_bvh
from support.programmes import fastest, signed_frames, signs_in, subrip

LONG = "HELLO MY NAME GOOD NICE MEET YOU"


@pytest.fixture
def sign(tmp_path):
    def run(*cues, output="a.json", **settings):
        file = subrip(tmp_path / "a.srt", *cues)
        return signlang.make(file, tmp_path / output, "demo-asl", settings=Settings(**settings))

    return run


@pytest.mark.parametrize("fps", [25, 29.97])
def test_every_cue_of_ten_minutes_is_met_to_a_frame(sign, fps):
    cues = [
        (0.777 + 24.93 * n + late, 3.9 + 24.93 * n + late, "YES NO")
        for n in range(25)
        for late in (0, 3.2)
    ]
    timeline = sign(*cues, output="a.srt.vtt", fps=fps)
    signs = [segment for segment in timeline.segments if segment.leads]
    for (start, end, _), first, last in zip(cues, signs[::2], signs[1::2], strict=True):
        assert abs(first.start - start * fps) <= 0.5 and last.end <= end * fps
    assert timeline.frames - 1 == int(cues[-1][1] * fps) and not timeline.warnings


def test_time_0_is_the_file_s_even_for_a_cue_that_starts_there(sign, tmp_path):
    for start in (0, 0.1, 0.4, 7):
        sign((start, 9, ", HELLO"))
        assert signs_in(tmp_path / "a.json")[0]["start"] == pytest.approx(start)


def test_a_sentence_is_made_fluent_then_faster_and_only_then_overruns(sign):
    free = sign((1, 30, LONG)).cues[0]
    length = free.end - free.start
    states = [sign((1, 1 + length * share, LONG)).cues[0] for share in (1.01, 0.92, 0.55, 0.2)]
    assert [(own.state, own.fluent) for own in states] == [
        ("ok", False),
        *[("fitted", True)] * 2,
        ("overrun", True),
    ]
    assert states[1].haste == 1 < states[2].haste < states[3].haste == 2
    assert states[2].cue.end - 0.3 < states[2].end <= states[2].cue.end
    assert states[3].overrun == pytest.approx(states[3].end - states[3].cue.end, abs=1 / 30)


def test_a_start_that_cannot_be_kept_is_reported_and_the_next_catches_up(sign):
    timeline = sign((1, 1.5, LONG), (1.5, 6, "YES"), (6, 8, "NO"))
    first, second, third = timeline.cues
    assert timeline.warnings == (
        f"Cue 1 runs {first.overrun:.2f} s past its end.",
        f"Cue 2 starts {second.start - 1.5:.2f} s late, since the sentence before it is not over.",
    )
    assert second.late > 0.5 and third.start == 6


def test_hands_stay_up_over_a_short_gap_and_rest_over_a_long_one(sign, tmp_path):
    cues = (1, 2.5, "[q: YOU DEAF]"), (3.2, 5, "HOUSE"), (9, 10, "[as=left: BOOK]"), (10, 12, "NO")
    states = sign(*cues, output="a.bvh").cues
    played = play_bvh(tmp_path / "a.bvh")
    height = played.at["hand.R"][:, 2]
    frames = [(round(own.start * 30), round(own.end * 30)) for own in states]
    assert height[frames[0][1] : frames[1][0]].min() > height[0] + 0.2
    assert height[7 * 30] == pytest.approx(height[0], abs=0.01)
    assert fastest(played) < 4 and fastest(played, "head") < 0.5


def test_a_referent_stays_where_an_earlier_cue_put_it(sign, tmp_path):
    texts = [
        "HOUSE@left MOTHER",
        "FATHER IX",
        "HOUSE GOOD",
        "IX:HOUSE IX:MOTHER IX:FATHER",
        "MOTHER IX",
    ]
    sign(*((1 + 5 * n, 5 + 5 * n, text) for n, text in enumerate(texts)))
    signs = signs_in(tmp_path / "a.json")
    father, house, mother, father_again, mother_again = (
        np.array(own["target"]) for own in signs if own["kind"] == "point"
    )
    assert distance(house, np.array(signs[0]["centroid"])) < 0.001
    assert distance(father, father_again) == distance(mother, mother_again) == 0
    assert min(distance(mother, father), distance(mother, house), distance(father, house)) > 0.1


def test_the_seventh_referent_takes_the_place_that_is_longest_unused(sign):
    texts = [f"{gloss} IX" for gloss in ("MOTHER", "FATHER", "DEAF", "KNOW", "SORRY", "PLEASE")]
    texts += ["IX:MOTHER", "MY IX"]
    timeline = sign(*((4 * n, 4 * n + 3, text) for n, text in enumerate(texts)), fps=10)
    targets = [tuple(own.targets[0][1].round(3)) for own in timeline.segments if own.targets]
    assert len(set(targets)) == 6 and targets[6:] == targets[:2]
    assert len(timeline.warnings) == 1 and "'left' is given out again" in timeline.warnings[0]


def test_bad_cues_cost_only_themselves_and_are_listed_together(command, tmp_path):
    cues = (1, 3, "HELO BOOK@left"), (3, 5, "YES"), (5, 7, "IX:BOOK"), (8, 7, "NO"), (9, 11, "NO")
    file, output = subrip(tmp_path / "a.srt", *cues), tmp_path / "a.json"
    status, printed = command("make", file, "--lexicon", "demo-asl", "-o", output)
    listed = printed.partition("3 cues are left out.")[2]
    assert status == 2 and all(f"\nCue {n}" in listed for n in (1, 3, 4)) and "mean HELLO" in listed
    assert "Cue 1 has it, but is left out." in listed
    assert [(own["gloss"], own["start"]) for own in signs_in(output)] == [("YES", 3), ("NO", 9)]
    states = [own["state"] for own in json.loads(output.read_text())["cues"]]
    assert states == ["failed", "ok", "failed", "ok"]


def test_with_no_good_cue_nothing_is_written_and_the_file_is_never_overwritten(command, tmp_path):
    file = subrip(tmp_path / "a.srt", (1, 3, "Zebras graze."))
    status, printed = command("make", file, "-o", tmp_path / "a.json")
    assert status == 2 and "nothing was written" in printed and "--text" in printed
    assert "overwrite" in command("make", file, "-o", file)[1]
    assert list(tmp_path.iterdir()) == [file]


def test_text_goes_to_a_translator_and_the_script_is_signed(command, tmp_path):
    file = subrip(tmp_path / "a.srt", (1.013, 3, "Hello."), (4, 6, "=Zebras & 東京"))
    script, output = tmp_path / "script.xlsx", tmp_path / "a.json"
    assert command("make", file, "--text", "--lexicon", "demo-asl", "-o", script)[0] == 2
    book = openpyxl.load_workbook(script)
    assert [cell.value for cell in book.active[2][:6]] == [
        "1",
        "00:00:01:00",
        "00:00:03:00",
        None,
        "Hello.",
        "HELLO",
    ]
    assert (book.active["E3"].value, book.active["E3"].data_type) == ("=Zebras & 東京", "s")
    book.active["F3"] = "YES"
    book.save(script)
    assert command("make", script, "--lexicon", "demo-asl", "-o", output)[0] == 0
    assert [(own["gloss"], own["start"]) for own in signs_in(output)] == [("HELLO", 1), ("YES", 4)]


def test_a_script_s_timecodes_keep_their_rate_and_a_remark_is_no_cue(sign, command, tmp_path):
    script, output = tmp_path / "script.xlsx", tmp_path / "a.json"
    sign((1, 3, "HELLO"), output=script.name, fps=50)
    book = openpyxl.load_workbook(script)
    book.active["B2"] = "00:00:00:40"
    book.active.append([None, "00:00:04:30", None, None, None, "YES"])
    book.active.append([None, None, None, None, "Ask the client about this."])
    book.save(script)
    status, printed = command("make", script, "--lexicon", "demo-asl", "--fps", 25, "-o", output)
    assert status == 0 and "taken for a remark" in printed
    assert [own["start"] for own in signs_in(output)] == pytest.approx([0.8, 4.6])


@pytest.mark.parametrize(
    "work",
    [
        lambda book: book.active.cell(2, 6, "YES"),
        lambda book: book.active.cell(2, 7, "Too fast?"),
        lambda book: book.active.cell(2, 9, "A note"),
        lambda book: book.active.cell(3, 5, "A remark"),
        lambda book: book.create_sheet("Queries").cell(1, 1, "Who is Anna?"),
        lambda book: setattr(book.active["F2"], "comment", Comment("Check this.", "")),
    ],
)
def test_a_script_that_was_worked_on_is_never_overwritten(work, sign, tmp_path):
    for name in ("a.script.csv", "script.xlsx") * 2:  # One that is as it was written is renewed.
        sign((1, 3, "HELLO"), (4, 5, "=NO SUCH SIGN"), output=name)
    book = openpyxl.load_workbook(tmp_path / name)
    work(book)
    book.save(tmp_path / name)
    returned = (tmp_path / name).read_bytes()
    with pytest.raises(signlang.SignLangError, match="somebody has worked on"):
        sign((1, 3, "HELLO"), output=name)
    assert (tmp_path / name).read_bytes() == returned


def test_a_scene_plays_what_the_files_hold(bpy, tmp_path):
    file = subrip(tmp_path / "a.srt", (0.6, 2, "Hello."), (2, 3, "Yes"), (5, 6, "No"))
    for name in ("a.bvh", "a.blend"):
        signlang.make(
            SentenceFile(file, text=True), tmp_path / name, "demo-asl", None, Settings(fps=25)
        )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    armature = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert [start for start, _ in signed_frames(signlang.workbench(armature))] == [16, 51, 126]
    scene, written = play_armature(armature), play_bvh(tmp_path / "a.bvh")
    assert distance(scene.at["hand.R"], written.at["hand.R"]).max() < 0.002


def test_a_file_of_another_kind_is_not_signed_by_its_name(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news.stl").write_bytes(b"850STL25.01")
    status, said = command("make", "news.stl", "--text", "-o", "a.json")
    assert status == 2 and "Save the file as .srt" in said and not (tmp_path / "a.json").exists()


def test_a_script_for_a_translator_names_no_folder(own_signs, tmp_path, command):
    (own_signs / "BAD.bvh").write_text("HIERARCHY\n")
    subrip(tmp_path / "a.srt", (1, 2, "BAD"))
    command("make", tmp_path / "a.srt", "--lexicon", own_signs, "-o", tmp_path / "s.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "s.xlsx").active
    assert "BAD.bvh" in sheet["G2"].value
    assert str(tmp_path) not in sheet["G2"].value
