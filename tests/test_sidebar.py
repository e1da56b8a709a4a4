"""What the sidebar's lists and fields show. `make test-window` looks at how they are drawn."""

import pytest

import signlang
from support import movies
from support.editing import reopened
from support.programmes import subrip


def review_of(bench):
    from signlang.signlang_addon.api.review import Review

    return Review(bench)


def checked(bench):
    while review_of(bench).check_more():
        pass
    return review_of(bench)


def messages(bench, index):
    review = review_of(bench)
    return [problem.message for problem in review.problems(review.document.lines[index])]


def push_into_the_body(bpy, bench, index):
    extent = bench.extent_of(index)
    bpy.context.scene.frame_set((extent.start + extent.end) // 2)
    bench.move_hand("right", tuple([0, 0, 1.2] - bench.wrist("right")))


def test_rows_have_their_frames_and_say_which_is_edited_and_which_has_a_problem(bpy, bench):
    push_into_the_body(bpy, bench, 1)
    rows = checked(bench).rows(bench.line)
    assert [row.frames for row in rows] == [bench.extent_of(index)[2:4] for index in range(4)]
    assert [row.edited for row in rows] == [False, True, False, False]
    assert rows[1].troubled and not rows[0].troubled
    bench.clear_edits(1)
    assert not checked(bench).is_edited(bench.line)
    assert not any("inside the body" in message for message in messages(bench, 0))


def test_a_warning_marks_the_row_that_it_names(bpy, signer):
    bench = signlang.workbench(signer)
    bench.build("HELLO MOTHER(size=2) HOUSE", signlang.open_lexicon())
    assert [row.troubled for row in review_of(bench).rows(bench.line)] == [False, True, False]


def test_every_sentences_findings_are_there_after_reopening(bpy, bench, tmp_path):
    push_into_the_body(bpy, bench, 1)
    bench.new_sentence()
    bench.build("NAHA")
    assert 0 in checked(bench).troubled()
    before = messages(bench, 0)
    assert any("inside the body" in message for message in before)
    bench = reopened(bpy, tmp_path / "shot.blend")
    assert messages(bench, 0) == before and not review_of(bench).unchecked()


def test_findings_are_not_taken_for_those_of_a_change_that_was_undone(bpy, bench):
    name = bench.armature.name
    bpy.ops.ed.undo_push()
    push_into_the_body(bpy, bench, 1)
    bpy.ops.ed.undo_push()
    checked(bench)
    bpy.ops.ed.undo()
    bench = signlang.workbench(bpy.data.objects[name])
    bench.change(0, hold=0.2)
    checked(bench)
    assert not any("inside the body" in message for message in messages(bench, 0))


def test_a_missing_face_is_dismissed_once_for_all_sentences_and_for_good(bpy, signer, tmp_path):
    bpy.data.batch_remove(signer.children)
    bench = signlang.workbench(signer)
    bench.build("[q: NAHA]")
    bench.new_sentence()
    bench.build("[happy: DREAM]")
    first, second = (
        next(own for own in messages(bench, index) if "shape keys" in own) for index in (0, 1)
    )
    assert first != second
    bpy.ops.signlang.dismiss(message=second)
    bench = reopened(bpy, tmp_path / "shot.blend")
    bench.refresh()
    assert first not in messages(bench, 0) and second not in messages(bench, 1)
    bpy.ops.signlang.show_dismissed()
    assert first in messages(bench, 0)


def test_a_dismissed_fault_comes_back_when_it_changes(bpy, bench):
    def faults():
        checked(bench)
        return [own for own in messages(bench, 0) if "RAIN: the right arm" in own]

    push_into_the_body(bpy, bench, 1)
    bpy.ops.signlang.dismiss(message=faults()[0])
    assert not faults()
    bench.move_hand("right", (0, -0.06, 0))
    assert faults()


def test_the_choice_follows_the_playhead_and_next_problem_crosses_sentences(bpy, bench):
    from signlang.operators import playhead

    scene, dream = bpy.context.scene, bench.extent_of(2)
    bench.new_sentence()
    bench.build("HELLO MOTHER(size=2)", signlang.open_lexicon())
    scene.frame_set(dream.start + 1)
    playhead.follow()
    assert (scene.signlang_editor.sentence, scene.signlang_editor.item.gloss) == (0, "DREAM")
    assert scene.signlang.source == bench.line.source
    bpy.ops.signlang.new_sentence()
    playhead.follow()
    assert scene.signlang_editor.sentence == 2
    scene.signlang_editor.sentence = 1
    bpy.ops.signlang.next_problem()
    playhead.follow()
    assert scene.signlang_editor.item.gloss == "MOTHER"


def test_an_automatic_transition_shows_its_length_and_can_be_fixed_at_it(bpy, bench):
    editor = bpy.context.scene.signlang_editor
    editor.row = 2
    frames = bench.extent_of(2).start - bench.extent_of(1).end
    assert editor.automatic and editor.transition == pytest.approx(frames / 30)
    editor.automatic = False
    assert bench.items[2].transition == pytest.approx(frames / 30, abs=1e-3)
    editor.transition = 1
    assert bench.extent_of(2).start - bench.extent_of(1).end == 30
    editor.automatic = True
    assert bench.extent_of(2).start - bench.extent_of(1).end == frames


def test_settings_take_zero_and_a_tall_field_takes_several_lines(bpy, bench):
    editor = bpy.context.scene.signlang_editor
    editor.liveliness, editor.duration, editor.blinks = 0, 0, False
    settings = bench.line.settings
    assert (settings.liveliness, settings.duration, settings.blinks) == (0, None, False)
    editor.text_4 = "NAHA\nDREAM"
    assert editor.text == "NAHA DREAM"


def test_a_copied_demo_becomes_the_sentences_lexicon_so_that_a_new_take_reaches_them(bpy, tmp_path):
    bench = signlang.workbench(signlang.add_signer())
    bench.build("HELLO")
    frames = bench.extent_of(0).frames
    signlang.make("HELLO(speed=0.5)", tmp_path / "take.bvh")
    bpy.ops.signlang.copy_lexicon(directory=str(tmp_path / "own"))
    bpy.ops.signlang.replace_take(gloss="HELLO", filepath=str(tmp_path / "take.bvh"))
    assert bench.extent_of(0).frames > 1.5 * frames


def test_a_cue_is_typed_and_one_that_cannot_be_signed_is_a_problem_at_its_time(
    bpy, signer, tmp_path
):
    from signlang.operators import playhead

    cues = subrip(tmp_path / "cues.srt", (1, 4, "NAHA"), (6, 8, "NAAH"))
    bpy.ops.signlang.import_subtitles(filepath=str(cues), text=False)
    bench, editor = signlang.workbench(signer), bpy.context.scene.signlang_editor
    editor.cue_start = "2s"
    assert (bench.extent_of(0).start, editor.cue_end) == (61, "00:00:04:00")
    editor.cue_end = "soon"
    assert "'soon' is not a time" in bench.stored.refusal and editor.cue_end == "00:00:04:00"
    assert "NAAH" in messages(bench, 1)[0]
    assert [own[:3] for own in review_of(bench).stretches(170, 300, True)] == [
        ("2: NAAH", 181, 241)
    ]
    bpy.context.scene.frame_set(200)
    playhead.follow()
    assert editor.text == "NAAH"
    editor.text = "DREAM"
    assert bench.extent_of(0).start == 181 and not any("NAAH" in own for own in messages(bench, 1))


def test_a_loaded_video_gives_the_scene_its_rate_length_and_sound_once(bpy, bench, tmp_path):
    bench.pin("1s")
    for name, rate in (("first.mp4", 50), ("second.mp4", 25)):
        bpy.ops.signlang.load_video(filepath=str(movies.programme(tmp_path / name, rate)))
    scene = bpy.context.scene
    assert (scene.render.fps, scene.render.resolution_x, bench.extent_of(0).start) == (25, 96, 26)
    assert sorted(strip.type for strip in scene.sequence_editor.strips) == ["MOVIE", "SOUND"]
    screens = [thing.data for thing in scene.objects if thing.type == "EMPTY"]
    assert [image.name for image in screens] == ["second.mp4"]
    (tmp_path / "notes.mp4").write_text("no video")
    with pytest.raises(signlang.SignLangError, match=r"notes\.mp4"):
        bench.load_video(tmp_path / "notes.mp4")
    assert len(scene.sequence_editor.strips) == 2
