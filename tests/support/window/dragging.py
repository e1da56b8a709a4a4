"""Dragging strips, markers and places by mouse, which the signing follows by itself."""

import bpy

from . import screen, shot
from .screen import DOPE, NLA, VIEW
from .shot import bench, played, plays_as, strip_of


def _starts():
    return [bench().extent_of(index).start for index in range(5)]


def _drag(kind, frame, y, frames):
    editor = screen.region(kind)
    x, to = (editor.view2d.view_to_region(at, 0, clip=False)[0] for at in (frame, frame + frames))
    yield from screen.move_to(editor.x + x, y)
    for value, by in (("PRESS", to - x), ("RELEASE", 0)):
        screen.window().event_simulate("LEFTMOUSE", value, **screen.mouse)
        yield
        for _ in range(4):
            yield from screen.move_by(by / 4, 0)
    yield 0.5
    yield from screen.settled()


def a_sign_slides_between_its_transitions():
    before, starts = played(), _starts()
    shot.select_strip(strip_of(1))
    yield from screen.keys_in(NLA, "G X 3 RET")
    assert _starts() == [starts[0], starts[1] + 3, *starts[2:]], (_starts(), starts)
    yield from screen.keys_in(NLA, "ctrl+Z")
    plays_as(before)
    shot.select_strip(strip_of(1))
    yield from screen.keys_in(NLA, "G X 3 ESC")
    plays_as(before)


def a_sign_is_dragged_by_mouse():
    starts, editor = _starts(), screen.region(NLA)
    for y in range(editor.y + editor.height - 30, editor.y, -12):  # until the sentence's row is hit
        shot.select_strip(None)
        yield from screen.move_to(
            editor.x + editor.view2d.view_to_region(shot.middle(1), 0, clip=False)[0], y
        )
        yield from screen.keys("LEFTMOUSE")
        if strip_of(1).select:
            break
    yield 0.5
    yield from _drag(NLA, shot.middle(1), y, 7)
    assert 0 < _starts()[1] - starts[1] <= 8 and _starts()[2:] == starts[2:], (_starts(), starts)


def a_dragged_marker_trims():
    bench().stored.row = 1
    with screen.inside(VIEW):
        bpy.ops.signlang.preview_sign("EXEC_DEFAULT", True, use=True)
        bpy.ops.screen.animation_cancel()
    yield from screen.settled()
    marker = bpy.context.scene.timeline_markers["Sign out"]
    yield from _drag(DOPE, marker.frame, screen.region(DOPE).y + 22, -8)
    assert "HOUSE(out=" in bench().text, bench().text
    yield from screen.keys_in(DOPE, "ctrl+Z")
    yield 0.6
    assert bench().text == shot.SENTENCE, bench().text


def a_dragged_place_moves_its_sign():
    bench().build("HOUSE@left")
    bench().show_places()
    before, place = played(0), bpy.data.objects["left"]
    with screen.inside(VIEW):
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.object.select_all(action="DESELECT")
    place.select_set(True)
    bpy.context.view_layer.objects.active = place
    bpy.ops.ed.undo_push()
    yield from screen.settled()
    yield from screen.keys_in(VIEW, "G Z 0.1 RET")
    assert (played(0).at["rightHand"] - before.at["rightHand"])[:, 2].mean() > 0.05
    yield from screen.keys_in(VIEW, "ctrl+Z")
    plays_as(before, 0)
