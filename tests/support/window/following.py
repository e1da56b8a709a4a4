"""The timer that follows keys: it is idle otherwise, and spoils neither poses nor undo."""

from unittest import mock

import bpy

from signlang.signlang_addon.api.editor import Editor
from support.playing import worst_gap

from . import buttons, screen, shot
from .screen import DOPE, VIEW
from .shot import bench, correct, degrees, middle, played, plays_as


def only_a_key_is_followed_and_only_once():
    with mock.patch.object(Editor, "follow", autospec=True, side_effect=Editor.follow) as follow:
        yield from correct(middle(1))
        yield 1
        assert follow.call_count == 1, follow.call_count
        revision = bench().line.revision
        yield from screen.keys("RIGHT_ARROW R X 10 RET SPACE")
        yield 1
        yield from screen.keys("SPACE")
        assert follow.call_count == 1, follow.call_count
        yield from screen.keys_in(DOPE, "A alt+A")
        assert bench().line.revision == revision
        calls = follow.call_count
        yield from buttons.click("refresh")
        yield 1
        assert follow.call_count == calls, follow.call_count


def bones_that_wait_for_keys_stay_posed():
    roles = ("head", "leftLowerArm", "rightLowerArm")
    shot.go_to(bench().extent_of(1).end)
    for role in roles:
        shot.select_bone(shot.bone(role))
        yield from screen.keys_in(VIEW, "R X X 20 RET")
    posed = [shot.bone(role).matrix.to_quaternion() for role in roles]

    def off():
        now = (shot.bone(role).matrix.to_quaternion() for role in roles)
        return [degrees(*pair) for pair in zip(now, posed, strict=True)]

    for role in roles:
        shot.select_bone(shot.bone(role))
        yield from screen.keys("I")
        assert max(off()) < 0.1, (role, off())
    shot.go_to(bench().extent_of(1).end)
    assert max(off()) < 0.1, off()


def undo_and_redo_go_step_by_step():
    """Keys at a sign's ends change the transitions, which the timer writes between undo steps."""
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    shot.go_to(bench().extent_of(1).end)
    shot.select_bone(shot.bone("rightLowerArm"))
    with screen.inside(VIEW):
        bpy.ops.ed.undo_push()
    states = [played()]
    for step in (
        screen.keys_in(VIEW, "R X X 20 RET"),
        screen.keys_in(VIEW, "R Z Z 20 RET"),
        buttons.fill("speed", 0.5),
        screen.keys_in(DOPE, "X D"),
    ):
        shot.select_keys()
        yield from step
        states.append(played())
        assert len(states[-1]) != len(states[-2]) or worst_gap(*states[-2:]) > 0.01
    for strokes, wanted in (("ctrl+Z", states[-2::-1]), ("ctrl+shift+Z", states[1:])):
        for state in wanted:
            yield from screen.keys_in(VIEW, strokes)
            plays_as(state)
            shot.checks_agree()


def a_key_is_undone_at_once():
    plain = played()
    yield from correct(bench().extent_of(1).end)
    corrected = played()
    for strokes, state in (("ctrl+Z", plain), ("ctrl+shift+Z", corrected), ("ctrl+Z", plain)):
        yield from screen.keys_in(VIEW, strokes)
        plays_as(state)
        shot.checks_agree()


def checks_are_there_after_reopening():
    yield from correct(middle(1), "rightHand", "R X X 120 RET I")
    problems, before = bench().problems(), played()
    assert problems
    yield from shot.reopen()
    assert bench().problems() == problems and not bpy.data.is_dirty
    plays_as(before)
    shot.checks_agree()
    yield from screen.picture("reopened")
