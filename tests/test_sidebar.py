"""What the sidebar's lists and fields show. `make test-window` looks at how they are drawn."""

import pytest

import signlang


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


def reopened(bpy, bench, path):
    name = bench.armature.name
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return signlang.workbench(bpy.data.objects[name])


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
    bench = reopened(bpy, bench, tmp_path / "shot.blend")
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
    bench = reopened(bpy, bench, tmp_path / "shot.blend")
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
