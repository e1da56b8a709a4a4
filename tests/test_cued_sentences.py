"""Cues in an armature's document: pins, revised subtitles and the script."""

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.blender.rig.far_tracks import FarTracks
from support.editing import correct, corrections, middle, reopened, strips
from support.playing import distance, play_armature, play_bvh
from support.programmes import fastest, signed_frames, signs_in, subrip, translated

CUES = (1, 3, "HOUSE@left"), (3, 5, "YES GOOD"), (9, 11, "IX:HOUSE")


@pytest.fixture
def empty(bpy):
    bench = signlang.workbench(signlang.add_signer())
    bpy.context.scene.signlang.point_at(signlang.open_lexicon("demo-asl"))
    return bench


@pytest.fixture
def cued(empty, bpy, tmp_path):
    file = subrip(tmp_path / "a.srt", *CUES)
    assert bpy.ops.signlang.import_subtitles(filepath=str(file), text=False) == {"FINISHED"}
    return empty


def starts(bench):
    return [own and own[0] for own in signed_frames(bench)]


def glosses(bench):
    return [own.glosses for own in bench.cues()]


def plays_as_planned(bench):
    timeline = bench.whole_timeline(1)
    played = play_armature(bench.armature, range(1, timeline.frames + 1))
    planned = timeline.clip().world().positions[:, timeline.body.roles["rightHand"]]
    return distance(planned, played.at["hand.R"]).max() < 0.002 and fastest(played) < 4.5


def test_a_longer_sentence_does_not_move_the_next_and_a_new_rate_keeps_the_times(
    cued, bpy, tmp_path
):
    cued.insert(1, "NICE BOOK")
    assert starts(cued) == [31, 91, 271] and cued.cues()[0].state == "fitted"
    assert plays_as_planned(cued)
    bpy.context.scene.render.fps, bpy.context.scene.frame_start = 25, 40
    cued.refresh()
    assert starts(cued) == [26, 76, 226]
    signlang.export(cued.armature, tmp_path / "a.json")
    assert signs_in(tmp_path / "a.json")[0]["start"] == 1


def test_a_sentence_that_is_held_up_says_so_and_comes_back(cued):
    cued.insert(1, "fs-ALEXANDRA NICE BOOK MEET")
    late = cued.cues()[1].late
    assert starts(cued)[1] == 91 + round(late * 30) > 91
    assert f"Cue 2 starts {late:.2f} s late" in cued.stored.document.lines[1].problems[0].message
    cued.build("HOUSE@left")
    assert starts(cued) == [31, 91, 271]
    assert not any(line.problems for line in cued.stored.document.lines)


def test_an_unpinned_sentence_that_was_pushed_comes_back(empty, bpy, tmp_path):
    empty.build("YES")
    empty.new_sentence()
    empty.build("NO")
    empty.move_sentence(empty.line.start + 5)
    before, empty.stored.active = starts(empty), 0
    empty.build("YES HOUSE")
    assert starts(empty)[1] > before[1]
    bench = reopened(bpy, tmp_path / "a.blend")
    bench.build("YES")
    assert starts(bench) == before


def test_a_change_in_one_sentence_reaches_the_points_and_the_join_after_reopening(
    cued, bpy, tmp_path
):
    bench = reopened(bpy, tmp_path / "a.blend")
    bench.build("HOUSE@right")
    signlang.export(bench.armature, tmp_path / "a.json")
    house, *_, point = signs_in(tmp_path / "a.json")
    assert point["target"] == pytest.approx(house["centroid"], abs=1e-3) and point["start"] == 9
    bench.stored.active = 1
    bench.build("MOTHER")
    assert plays_as_planned(bench)
    bench.stored.active = 0
    with pytest.raises(SignLangError, match=r"Cue 3: .*HOUSE must be signed"):
        bench.build("BOOK")
    assert glosses(bench) == ["HOUSE@right", "MOTHER", "IX:HOUSE"]


def test_a_first_cue_that_is_mended_later_plays_under_the_others(empty, tmp_path):
    report = empty.import_subtitles(subrip(tmp_path / "a.srt", (1, 3, "HELO"), (3, 5, "NO")))
    assert len(report.failures) == 1 and [own.state for own in empty.cues()] == ["failed", "ok"]
    empty.build("HELLO")
    assert [own.state for own in empty.cues()] == ["ok", "ok"] and plays_as_planned(empty)


def test_pins_are_typed_or_taken_from_markers(empty, bpy):
    empty.build("YES")
    bpy.ops.signlang.pin(start="00:00:02:05")
    bpy.ops.signlang.pin(end="120")
    assert starts(empty) == [66] and empty.pins() == ("00:00:02:05", "00:00:03:29")
    empty.move_sentence(empty.line.start + 10)
    assert starts(empty) == [76] and empty.pins() == ("00:00:02:15", "00:00:04:09")
    for name, frame in (("F_200", 200), ("one", 40), ("End", 90), ("Thanks", 300)):
        bpy.context.scene.timeline_markers.new(name, frame=frame)
    bpy.ops.signlang.pin_to_markers()
    assert starts(empty) == [40, None, None] and empty.pins()[1] == "00:00:02:29"
    empty.stored.active = 2
    empty.build("NO")
    assert starts(empty)[2] == 300 and empty.line.text == "Thanks"
    with pytest.raises(SignLangError, match="would start before sentence 2"):
        empty.pin(100)
    with pytest.raises(SignLangError, match="not after its start"):
        empty.pin(400, 350)


def test_dragged_strips_go_back_to_their_pin_and_say_so(cued):
    cued.stored.active = 2
    for strip in reversed(
        [own for own in strips(cued.armature) if own.frame_start >= cued.line.start]
    ):
        strip.frame_end_raw, strip.frame_start_raw = strip.frame_end + 20, strip.frame_start + 20
    assert "Cue 3 is pinned" in cued.refresh().warnings[0] and starts(cued)[2] == 271


def test_the_script_comes_back_without_losing_the_animator_s_work(cued, bpy, tmp_path):
    cued.stored.active, script = 1, tmp_path / "script.csv"
    cued.change(1, hold=0.2)
    cued.note(text="=Yes, good")
    bpy.ops.signlang.export_script(filepath=str(script))
    cued.change(0, speed=1.2)  # The work goes on while the script is away.
    correct(bpy, cued, middle(cued, 1), 25)
    cued.stored.active = 0
    cued.build("HOUSE@right")
    cued.pin("1.2s", "3s")

    def change(rows):
        assert (rows[1]["text"], rows[1]["glosses"]) == ("'=Yes, good", "YES GOOD")
        rows[1] |= {"glosses": "[nod: YES] BOOK GOOD", "end": "00:00:06:00"}
        rows[2]["glosses"] = "IX:HOSE"
        rows += [{"start": "7s", "glosses": "NO"}, {"start": "soon", "glosses": "NO"}]
        rows.reverse()

    translated(script, change)
    for _ in range(2):
        report = cued.import_script(script)
        assert [failure[:6] for failure in report.failures] == ["Row 2:", "Cue 3:"]
        assert glosses(cued) == [
            "HOUSE@right",
            "[nod: YES(speed=1.2)] BOOK GOOD(hold=0.2)",
            "NO",
            "IX:HOSE",
        ]
        assert starts(cued) == [37, 91, 211, 271]
    cued.stored.active = 1
    assert cued.line.text == "=Yes, good" and cued.line.cue.end == 6
    frames = range(cued.extent_of(2).start, cued.extent_of(2).end)
    assert corrections(bpy, cued, frames).max() == pytest.approx(25, abs=2)


def test_revised_subtitles_keep_glosses_and_corrections(empty, bpy, tmp_path):
    cues = (1, 3, "Hello."), (4, 6, "Yes."), (7, 9, "Good."), (10, 11, "No."), (12, 14, "Book.")
    empty.import_subtitles(subrip(tmp_path / "a.srt", *cues), text=True)
    correct(bpy, empty, middle(empty, 0), 25)
    empty.stored.active = 2
    empty.build("NICE")
    cues = (
        (0, 1, "Sorry."),
        (2, 4, "Hello."),
        (4, 6, "Please."),
        (7, 9, "Very good."),
        (13, 15, "Book."),
    )
    report = empty.import_subtitles(subrip(tmp_path / "a.srt", *cues), text=True)
    assert glosses(empty) == ["SORRY", "HELLO", "PLEASE", "NICE", "BOOK"]
    assert starts(empty) == [1, 61, 121, 211, 391] and plays_as_planned(empty)
    assert [failure[:6] for failure in report.failures] == ["Cue 4:"]
    assert "no longer has the cues 4" in report.warnings[0]
    empty.stored.active = 1
    assert corrections(bpy, empty, [middle(empty, 0)]) == pytest.approx([25], abs=1)


def test_reworded_cues_that_moved_keep_their_corrections_and_their_rows(empty, bpy, tmp_path):
    cues = (1, 3, "Hello, mother."), (4, 6, "My good house."), (7, 9, "Yes."), (20, 21, "No.")
    empty.import_subtitles(subrip(tmp_path / "a.srt", *cues), text=True)
    correct(bpy, empty, middle(empty, 0), 25)
    empty.export_script(script := tmp_path / "script.csv")
    cues = (1, 3, "Sorry."), (4, 6, "Hello mother!"), (7, 9, "My good book."), (10, 12, "Yes.")
    report = empty.import_subtitles(subrip(tmp_path / "a.srt", *cues), text=True)
    assert "stay: 'No.'" in report.warnings[0]
    empty.stored.active = 1
    assert corrections(bpy, empty, [middle(empty, 0)]) == pytest.approx([25], abs=1)

    def change(rows):
        rows[1]["glosses"], rows[2]["start"] = "NICE HOUSE", "7.5s"

    translated(script, change)
    changed, retimed, *_ = empty.import_script(script).warnings
    assert glosses(empty)[2] == "NICE HOUSE" and "Cue 3 has another text" in changed
    assert starts(empty)[3] == 301 and "Cue 4 was retimed both" in retimed


def test_a_long_programme_is_filmed_and_exported_from_the_sentences_nearby(empty, tmp_path):
    texts = "HOUSE@left", "IX:HOUSE", "YES", "NO", "GOOD", "YES", "NO"
    cues = ((2 * n, 2 * n + 1, text) for n, text in enumerate(texts))
    empty.import_subtitles(subrip(tmp_path / "a.srt", *cues))
    armature, frames = empty.armature, range(1, empty.stored.document.frames.stop)
    whole, tracks = play_armature(armature, frames), armature.animation_data.nla_tracks
    muted = []
    near = play_armature(
        armature,
        FarTracks(armature).muted_for(frames),
        lambda: muted.append(sum(track.mute for track in tracks)),
    )
    assert min(muted) >= 3 and not any(track.mute for track in tracks)
    assert all(np.allclose(near.turns[bone], whole.turns[bone]) for bone in whole.turns)
    signlang.export(armature, tmp_path / "a.bvh")
    assert distance(play_bvh(tmp_path / "a.bvh").at["hand.R"], whole.at["hand.R"]).max() < 0.002


def test_a_row_that_would_undo_other_work_waits_and_the_rest_is_taken(cued, tmp_path):
    cued.export_script(script := tmp_path / "script.csv")
    cued.stored.active = 1
    cued.build("YES NICE")

    def change(rows):
        rows[0]["glosses"], rows[1]["glosses"] = "BOOK", "NO GOOD"
        rows[2] |= {"start": "00:00:10:00"}

    translated(script, change)
    first, second = cued.import_script(script).failures
    assert "Cue 3 refers to a sign" in first and "both in the scene and in the file" in second
    assert glosses(cued) == ["BOOK", "NO GOOD", "IX:HOUSE"] and cued.text == "YES NICE"
    assert starts(cued) == [31, 91, 301]
    cued.build("NO GOOD")
    assert [own.state for own in cued.cues()] == ["failed", "ok", "ok"]


def test_a_glossed_cue_is_listed_when_its_words_change_but_not_its_quotes(empty, tmp_path):
    def failures(text):
        return empty.import_subtitles(subrip(tmp_path / "a.srt", (1, 3, text)), text=True).failures

    assert failures("It's $5")
    empty.build("GOOD")
    assert not failures("It’s $5")
    assert "changed since it was glossed" in failures("It’s $6")[0] and glosses(empty) == ["GOOD"]


def test_a_second_hour_follows_the_first_and_a_revision_from_01_00_00_replaces_it(empty, tmp_path):
    for cue in ((3500, 3502, "YES"), (3605, 3607, "NO")):
        empty.import_subtitles(subrip(tmp_path / "a.srt", cue))
    assert [own.cue.start for own in empty.cues()] == [3500, 3605]
    cues = (3601, 3602, "GOOD"), (7101, 7103, "YES"), (7206, 7208, "NO")
    empty.import_subtitles(subrip(tmp_path / "a.srt", *cues))
    assert [own.cue.start for own in empty.cues()] == [1, 3501, 3606]


def test_a_new_sentence_is_signed_with_the_last_one_s_hand_and_any_can_be_chosen(empty):
    empty.build("HELLO", settings=signlang.Settings(hand="left", duration=3))
    empty.new_sentence()
    empty.build("HELLO")
    played = play_armature(empty.armature, [round(np.mean(signed_frames(empty)[1]))])
    assert played.at["hand.L"][0, 2] > played.at["hand.R"][0, 2] + 0.3
    assert empty.line.settings.duration is None
    empty.choose_sentence(0)
    empty.build("YES")
    assert glosses(empty) == ["YES", "HELLO"]
    with pytest.raises(SignLangError, match="no sentence at the index 2"):
        empty.choose_sentence(2)
