"""A reviewer's ten notes on a programme: what the animator does about each, and how that shows."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bpy
import numpy as np

import signlang
from signlang.operators.base import active_armature

from . import buttons, screen
from .screen import DOPE, VIEW
from .shot import degrees


def bench():
    return signlang.workbench(active_armature(bpy.context))


def signs_of(cue):
    """The extents of a sentence's signs, letters and points."""
    return [extent for extent in bench().stored.document.lines[cue].extents if extent.leads]


def _bone(role):
    return bench().armature.pose.bones[bench().bone_map()[role]]


def _position(role):
    """To the signer's left, back and up, on a body of usual size."""
    body = bench().rig.body
    return body.to_own(np.array(bench().armature.matrix_world @ _bone(role).head)) / body.size


def _without_keys(read):
    scene, animation = bpy.context.scene, bench().armature.animation_data
    animation.action_influence = 0
    scene.frame_set(scene.frame_current)
    found, animation.action_influence = read(), 1
    scene.frame_set(scene.frame_current)
    return found


def _lift(_sign):
    return _position("rightHand")[2] - _without_keys(lambda: _position("rightHand")[2])


def _tilt(_sign):
    def turn():
        return _bone("head").matrix_basis.to_quaternion()

    return degrees(turn(), _without_keys(turn))


def _curl(_sign):
    return np.linalg.norm(_position("rightRingDistal") - _position("rightHand"))


def _brows(_sign):
    graph = bpy.context.evaluated_depsgraph_get()
    keys = (own.data.shape_keys for own in bench().armature.children if own.type == "MESH")
    blocks = (key.evaluated_get(graph).key_blocks.get("browInnerUp") for key in keys if key)
    return max(block.value for block in blocks if block)


def _drag(button, right, up):
    yield from buttons.click(button)
    yield from screen.move_by(right, up)
    yield from screen.settled()
    yield from screen.keys("LEFTMOUSE")


def _hold_a_handshape():
    yield from buttons.click("apply_handshape(side='right')")
    yield from screen.write("V")
    yield from screen.keys("RET")
    yield from buttons.click("hold_pose", "RET")


def _key_the_head():
    yield from screen.keys_in(VIEW, "ctrl+TAB alt+A")
    _bone("head").select = True
    yield from screen.keys("R X X 12 RET I ctrl+TAB")


def _raise_a_place():
    yield from buttons.click("show_places")
    place = next(own for own in bench().armature.children if own.get("signlang_place") == "right")
    yield from screen.click_on(place.matrix_world.translation)
    assert bpy.context.view_layer.objects.active == place
    yield from screen.keys("G Z 0.08 RET")
    yield from buttons.hover("signlang_editor.text")  # The panels are still there.
    yield from screen.picture("places")
    bpy.context.view_layer.objects.active = bench().armature
    for own in bench().armature.children:
        own.select_set(False)
    bench().armature.select_set(True)


class Note(NamedTuple):
    text: str
    cue: int  # from 0, as is the row
    row: int
    mend: Callable
    measure: Callable  # of the sign's extent, with the playhead in its middle
    least: float  # by which mending must change that


_raise_the_hand = partial(_drag, "move_hand(side='right')", 0, 35)
NOTES = (
    Note("Wave higher.", 0, 0, _raise_the_hand, _lift, 0.03),
    Note("Another handshape.", 2, 0, _hold_a_handshape, _curl, 0.03),
    Note("The roof is too low.", 4, 1, _raise_the_hand, _lift, 0.03),
    Note(
        "The school lies higher.", 5, 0, _raise_a_place, lambda _: _position("rightHand")[2], 0.05
    ),
    Note("Tilt the head.", 6, 1, _key_the_head, _tilt, 10),
    Note("This is a question.", 9, 1, partial(buttons.fill, "face", "q"), _brows, 0.3),
    Note(
        "The book is on the left.",
        15,
        0,
        partial(buttons.fill, "place", "left"),
        lambda _: _position("leftHand")[0],
        0.05,
    ),
    Note("Slower.", 17, 0, partial(buttons.fill, "speed", 0.6), lambda sign: sign.frames, 5),
    Note(
        "Point further up.",
        23,
        0,
        partial(_drag, "move_point", 0, 70),
        lambda _: _position("rightIndexDistal")[2],
        0.03,
    ),
    Note(
        "Say 'please'.",
        25,
        0,
        partial(buttons.fill, "text", "PLEASE MY HOUSE GO"),
        lambda _: len(signs_of(25)),
        1,
    ),
)


def _middle(note):
    return sum(signs_of(note.cue)[note.row][2:4]) // 2


def measured(note):
    scene, frame = bpy.context.scene, bpy.context.scene.frame_current
    scene.frame_set(_middle(note))
    value = note.measure(signs_of(note.cue)[note.row])
    scene.frame_set(frame)
    return value


def take(note):
    """Click on the note's time in the Timeline, and mend it. Return the measure before and after."""
    before, ruler = measured(note), screen.region(DOPE)
    x = ruler.view2d.view_to_region(_middle(note), 0, clip=False)[0]
    yield from screen.move_to(ruler.x + x, ruler.y + ruler.height - 10)
    yield from screen.keys("LEFTMOUSE")
    assert (bench().stored.active, bench().stored.row) == (note.cue, note.row), note.text
    yield from note.mend()
    after = measured(note)
    assert abs(after - before) >= note.least, (note.text, before, after, bench().stored.refusal)
    return before, after
