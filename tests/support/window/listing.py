"""Habits of the sidebar's lists: following the playhead, long sentences, drafts and problems."""

import bpy

from signlang.signlang_addon.api.review import Review

from . import buttons, screen, shot
from .screen import VIEW
from .shot import bench, middle


def _chosen():
    return bench().stored.active, bench().stored.row


def _play_until(frame):
    while bpy.context.scene.frame_current < frame:
        yield
    yield from [0.15] * 3


def the_choice_follows_the_playhead_but_not_from_under_the_typing():
    shot.go_to(middle(2))
    yield from screen.settled()
    assert _chosen() == (0, 2)
    end = bench().line.end
    bench().new_sentence()
    bench().build("RAIN " * 12)
    bpy.context.scene.signlang_editor.sentence = 0
    shot.go_to(end - 20)
    yield from buttons.hover("signlang_editor.text")
    yield from screen.keys("LEFTMOUSE ctrl+A")
    with screen.inside(VIEW):
        bpy.ops.screen.animation_play()
    yield from _play_until(end + 5)
    yield from screen.write("BOOK")
    yield from screen.keys("RET")
    assert [state.glosses[:4] for state in bench().cues()] == ["BOOK", "RAIN"]
    yield from screen.keys_in(VIEW, "")
    yield from [0.15] * 4
    assert _chosen()[0] == 1
    yield from screen.keys("SPACE")


def a_long_sentence_is_edited_whole():
    long = " ".join(["HELLO HOUSE SCHOOL"] * 5)
    yield from buttons.fill("text", long)
    yield from buttons.hover("signlang_editor.text")
    yield from screen.keys("LEFTMOUSE ctrl+A RIGHT_ARROW")
    yield from screen.write(" RAIN")
    yield from screen.keys("RET")
    assert bench().text == f"{long} RAIN"
    yield from buttons.click("retype", "END")
    yield from screen.write(" BOOK")
    yield from screen.keys("RET RET")
    assert bench().text == f"{long} RAIN BOOK"


def a_sign_is_found_and_a_kept_finger_is_touched():
    yield from buttons.fill("text", "[keep: 3(hand=left) IX]")
    shot.choose(1)
    before = shot.played(1).at["rightIndexDistal"][-1]
    yield from buttons.fill("finger", "thumb")
    assert bench().items[1].finger == "thumb", bench().stored.refusal
    assert abs(shot.played(1).at["rightIndexDistal"][-1] - before).max() > 0.01
    yield from buttons.hover("refresh")
    yield from screen.move_by(46 * bpy.context.preferences.system.ui_scale, 0)
    yield from screen.keys("LEFTMOUSE 1")
    yield from screen.write("mum")
    yield from screen.keys("RET")
    assert bench().items[2].gloss == "MOTHER"


def a_draft_is_read_built_and_its_problem_dismissed():
    yield from buttons.fill("source", "Hello, my mother.")
    yield from buttons.click("call_panel", "ESC")
    yield from buttons.click("build_sentence")
    assert "MY MOTHER" in bench().text
    yield from shot.retype("MOTHER", "MOTHER(size=2)")
    yield 1
    problems = Review(bench()).problems(bench().line)
    yield from buttons.click("dismiss")
    yield from shot.reopen()
    assert len(Review(bench()).problems(bench().line)) == len(problems) - 1
