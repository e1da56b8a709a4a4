"""Habits of the sidebar: its buttons, its fields and its dialogs."""

import bpy
import numpy as np

import signlang
from support.playing import distance

from . import buttons, screen, shot
from .screen import VIEW
from .shot import MILLIMETRE, bench, correct, degrees, middle, played, plays_as, turn_at


def clear_acts_on_the_sign_in_view():
    plain = played(1)
    for index in (0, 1):
        yield from correct(middle(index))
    corrected = played(0)
    shot.choose(0)
    shot.go_to(middle(1))
    yield from buttons.click("clear_edits")
    plays_as(corrected, 0)
    plays_as(plain, 1)


def a_place_is_typed():
    plain = played(1)
    shot.choose(1)
    yield from buttons.fill("place", "left")
    assert bench().items[1].place == "left", bench().stored.refusal
    assert (played(1).at["rightHand"] - plain.at["rightHand"])[:, 0].min() > 0.05


def two_signers_have_their_own_timelines():
    yield from screen.keys_in(VIEW, "ctrl+TAB")
    twin = signlang.add_signer()
    twin.location.x = 2
    for mesh in twin.children:
        mesh.hide_viewport = True
    yield from buttons.fill("text", shot.SENTENCE)
    timeline = signlang.workbench(twin).last_timeline()[0]
    assert timeline.clip().world().positions[:, timeline.body.roles["hips"], 0].min() > 1.9
    shot.checks_agree()
    yield from shot.reopen()
    bpy.context.view_layer.objects.active = bench().armature
    yield from screen.settled()
    shot.checks_agree()


def a_handshape_is_held():
    sign, finger = bench().extent_of(1), "rightRingProximal"
    plain = [played(index) for index in (0, 2)]
    shot.go_to(sign.start + 2)
    open_hand = turn_at(sign.start + 2, finger)
    yield from buttons.hover("apply_handshape(side='right')")
    yield from screen.keys("LEFTMOUSE")
    yield from screen.write("V")
    yield from screen.keys("RET")
    shape = shot.bone(finger).matrix_basis.to_quaternion()
    assert degrees(shape, open_hand) > 30
    yield from buttons.click("hold_pose")
    yield from screen.picture("hold")
    yield from screen.keys("RET")
    off = [degrees(turn_at(f, finger), shape) for f in range(sign.start + 2, sign.end + 1)]
    assert max(off) < 0.1, off
    plays_as(plain[0], 0)
    plays_as(plain[1], 2)


def a_correction_runs_on():
    frames = [middle(0), bench().extent_of(0).end, middle(1), middle(3)]
    plain = [turn_at(frame, "head") for frame in frames]
    yield from correct(frames[0], "head")
    yield from buttons.click("run_on", "RET")
    turned = [degrees(turn_at(f, "head"), was) for f, was in zip(frames, plain, strict=True)]
    assert np.allclose(turned, [20, 20, 20, 0], atol=0.1), turned


def a_point_is_dragged():
    plain, house = played(3), played(1)
    shot.go_to(bench().extent_of(3).end)
    for answer in ("ESC", "LEFTMOUSE"):
        yield from buttons.click("move_point")
        yield from screen.move_by(-40, 20)
        yield from screen.settled()
        shown = bench().armature.matrix_world @ shot.bone("rightIndexDistal").head
        assert distance(shown, plain.at["rightIndexDistal"][-1]) > 0.02
        yield from screen.keys(answer)
        landed = bench().armature.matrix_world @ shot.bone("rightIndexDistal").head
        wanted = plain.at["rightIndexDistal"][-1] if answer == "ESC" else shown
        assert distance(landed, np.array(wanted)) < MILLIMETRE, (answer, landed, wanted)
    assert distance(played(3).at["rightIndexDistal"][-1], np.array(shown)) < MILLIMETRE
    plays_as(house, 1)


def a_letter_is_retimed():
    lengths = [letter.frames for letter in bench().letters_of(4)]
    shot.choose(4)
    shot.go_to(bench().letters_of(4)[1].start + 1)
    yield from buttons.fill("letter", 0.5)
    lengths[1] = bpy.context.scene.render.fps / 2
    assert [letter.frames for letter in bench().letters_of(4)] == lengths


def a_keyed_action_becomes_a_sign():
    before, animation = played(1), bench().armature.animation_data
    animation.action = None
    yield from correct(middle(0))
    wanted = turn_at(middle(0))
    yield from correct(middle(0) + 12, strokes="R X X -30 RET I")
    bend = degrees(turn_at(middle(0) + 12), wanted)
    animation.action.name = "wave"
    yield from buttons.click("save_action")
    yield from screen.write("GREET")
    yield from screen.picture("action")
    yield from screen.keys("RET")
    yield from screen.move_by(0, 20)  # Over the field, Enter would open its list.
    yield from screen.keys("RET")
    assert "GREET" in bench().lexicon
    animation.action = None
    yield from shot.retype("ANNA", "ANNA GREET")
    plays_as(before, 1)
    made = degrees(*(turn_at(frame) for frame in bench().extent_of(5)[2:4]))
    assert abs(made - bend) < 1 and bend > 25, (made, bend)
