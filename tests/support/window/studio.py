"""A studio's job, as docs/tutorial.md tells it. The client's files are in the walk's folder."""

import time

import bpy

import signlang
from signlang.operators import playhead
from signlang.signlang_addon.api.review import Review
from signlang.signlang_addon.support.resources import library
from support.editing import strips
from support.studio import FPS, MOVED, SCRIPT, SECONDS, TOO_SHORT, times_of

from . import buttons, notes, screen, shot
from .notes import NOTES, bench, signs_of
from .screen import VIEW

_TYPED = 1  # the index of the cue that the animator glosses, and not the translator


def _cast(name, scale=1.0, mode="QUATERNION"):
    """Link a character from a library of its own, and override it."""
    active, armature = bpy.context.view_layer.objects.active, signlang.add_signer()
    armature.name, armature.scale = name, [scale] * 3
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    shot.link_instead([armature, *armature.children], f"{name}.blend")
    bpy.context.view_layer.objects.active = active


def _checked():
    while Review(bench()).unchecked() or bpy.app.timers.is_registered(playhead._check):
        yield 0.2


def cues_are_met(times):
    """By the strips that play: a first sign starts at its cue's frame, and a last ends by its end."""
    lying = {own.action.get("signlang_owner"): own for own in strips(bench().armature)}
    assert len(bench().stored.document.lines) == len(times)
    for cue, (start, end) in enumerate(times):
        first, last = (lying[signs_of(cue)[index].owner] for index in (0, -1))
        assert abs(first.frame_start - 1 - start * FPS) <= 0.5, (cue, first.frame_start)
        assert last.frame_end - 1 <= end * FPS + 0.01, (cue, last.frame_end)


def notes_are_kept(results):
    for note, (before, after) in zip(NOTES, results, strict=True):
        now = notes.measured(note)
        assert abs(now - after) < 0.1 * abs(after - before), (note.text, before, after, now)


def draft():
    yield from buttons.click("choose_signer")
    yield from buttons.click("view(part='body')")
    yield from buttons.click("load_video")
    yield from buttons.choose_file("programme.mp4")
    scene = bpy.context.scene
    assert (scene.render.fps, scene.frame_start, scene.frame_end) == (FPS, 1, FPS * SECONDS)
    yield from buttons.click("import_subtitles")
    yield from buttons.choose_file("programme.srt")
    states = bench().cues()
    assert [state.text.split() for state in states] == [text.split() for text, _ in SCRIPT]
    assert all(state.start is not None for state in states)


def gloss():
    yield from buttons.programme_menu("export_script")
    yield from buttons.choose_file("script.xlsx")
    book = library("openpyxl").load_workbook("script.xlsx")
    column = [cell.value for cell in book.active[1]].index("glosses") + 1
    for index, (_, glosses) in enumerate(SCRIPT):
        book.active.cell(index + 2, column, "MY NAEM" if index == _TYPED else glosses)
    book.save("glossed.xlsx")
    yield from buttons.programme_menu("import_script")
    yield from buttons.choose_file("glossed.xlsx")
    assert [i for i, state in enumerate(bench().cues()) if state.fault] == [_TYPED]
    yield from _go_to_problem(_TYPED)
    yield from buttons.fill("text", SCRIPT[_TYPED][1])
    assert [state.glosses for state in bench().cues()] == [glosses for _, glosses in SCRIPT]


def _go_to_problem(cue):
    yield from _checked()
    for _ in range(40):
        yield from buttons.click("next_problem")
        if bench().stored.active == cue:
            return
    raise AssertionError(f"Cue {cue + 1} shows no problem.")


def set_times(times):
    assert [i for i, state in enumerate(bench().cues()) if state.overrun] == [TOO_SHORT]
    yield from _go_to_problem(TOO_SHORT)
    yield from screen.picture("programme")
    yield from buttons.fill("cue_end", "00:01:26:10")
    times[TOO_SHORT] = times[TOO_SHORT][0], 86.4
    bpy.context.scene.signlang_editor.sentence = MOVED
    yield from screen.keys_in(VIEW, "RIGHT_ARROW " * 12)
    times[MOVED] = (bpy.context.scene.frame_current - 1) / FPS, times[MOVED][1]
    yield from buttons.click("pin(playhead='START')")


def recast():
    old = bench().armature
    with screen.inside(VIEW):
        _cast("Taller", 1.1, "XYZ")
    yield from buttons.programme_menu("move_to_character")
    yield from screen.move_by(0, 30)  # Over the field, Enter would open its list.
    yield from screen.keys("RET")
    yield from screen.finished()
    assert bench().armature.name == "Taller" and bench().armature.override_library
    old.users_collection[0].hide_viewport = old.users_collection[0].hide_render = True


def retake():
    def span():
        bpy.context.scene.frame_set(signs_of(25)[2].end)
        return notes._position("leftHand")[0] - notes._position("rightHand")[0]

    before = span()
    signlang.make("HOUSE(size=1.3)", "take.bvh")
    yield from buttons.show_tab("Lexicon")
    yield from buttons.hover("signlang.search")
    yield from screen.move_by(0, 26)  # to the menu above it
    yield from screen.keys("LEFTMOUSE UP_ARROW UP_ARROW RET")
    yield from buttons.choose_file("signs/")
    assert bench().lexicon.folder.name == "signs"
    yield from buttons.fill("signlang.search", "HOUSE")
    yield from buttons.click("replace_take")
    yield from buttons.choose_file("take.bvh")
    yield from buttons.show_tab("Sign")
    assert span() > 1.1 * before, (before, span())


def reopen():
    yield from _checked()
    review = Review(bench())
    problems = [review.problems(line) for line in review.document.lines]
    yield from shot.reopen()
    review = Review(bench())
    assert [review.problems(line) for line in review.document.lines] == problems
    assert bench().last_timeline() and not review.unchecked()


def deliver():
    yield from buttons.click("render_video")
    yield from buttons.choose_file("signed.mp4")


def walk():
    bpy.data.batch_remove(bpy.data.objects)
    preferences = bpy.context.preferences
    preferences.view.smooth_view, preferences.system.viewport_aa = 0, "FXAA"
    with screen.inside(VIEW):
        _cast("Anna")
    screen.area(VIEW).spaces[0].show_object_viewport_mesh = False  # They are slow to draw.
    screen.area(VIEW).spaces[0].overlay.show_floor = False
    yield from buttons.show_tab("Sign")
    times, results = [times_of(index) for index in range(len(SCRIPT))], []

    def correct():
        for note in NOTES:
            results.append((yield from notes.take(note)))

    for step in (draft(), gloss(), set_times(times), correct(), recast(), retake(), reopen()):
        began = time.monotonic()
        yield from step
        yield from buttons.hover("render_video")  # The last panel is in view, without scrolling.
        if step.__name__ not in ("draft", "gloss"):
            cues_are_met(times)
        if results:
            notes_are_kept(results)
        print("passed", step.__name__, f"{time.monotonic() - began:.0f} s", flush=True)
    yield from deliver()
