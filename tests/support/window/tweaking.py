"""Habits of the NLA editor: tweaking a strip's keys, and moving and scaling strips."""

import bpy
import numpy as np

from signlang.signlang_addon.blender.nla.actions import curves_of
from support.editing import strips
from support.playing import distance, worst_gap

from . import buttons, screen, shot
from .screen import DOPE, GRAPH, NLA
from .shot import bench, correct, degrees, middle, played, plays_as, strip_of, turn_at, tweak


def tab_twice_changes_nothing():
    yield from correct(middle(1))
    before, plain = played(), turn_at(middle(2))
    yield from tweak(strip_of(0))
    yield from screen.keys("TAB")
    plays_as(before)
    yield from shot.reopen()
    plays_as(before)
    yield from correct(middle(2))
    assert abs(degrees(turn_at(middle(2)), plain) - 20) < 0.1
    yield from screen.keys_in(DOPE, "HOME")
    yield from screen.keys_in(GRAPH, "HOME")
    yield from screen.picture("editors")


def _key_in_strip(chosen, frame, *how):
    yield from tweak(chosen)
    yield from correct(frame, *how)
    yield from screen.keys_in(NLA, "TAB")


def a_shift_of_the_hips_is_saved_to_the_lexicon():
    plain = played(1)
    yield from _key_in_strip(strip_of(1), middle(1), "hips", "G X 0.04 RET I")
    shifted = played(1)
    assert worst_gap(shifted, plain) > 0.03
    yield from buttons.click("save_corrections")
    assert all(edit.channel.name != "location" for edit in bench().stored.document.edits)
    yield from shot.retype("ANNA", "ANNA HOUSE")
    plays_as(shifted, 1)
    plays_as(shifted, 5)


def an_edited_sign_takes_a_headshake_and_a_place():
    plain = played(1)
    yield from _key_in_strip(strip_of(1), middle(1))
    edited, frames = played(1), range(*bench().extent_of(1)[2:4])
    assert worst_gap(edited, plain) > 0.03
    yield from shot.retype("HOUSE", "[neg: HOUSE]")
    assert max(degrees(turn_at(frames[0], "head"), turn_at(f, "head")) for f in frames) > 3
    assert distance(played(1).at["rightHand"], edited.at["rightHand"]).max() < 0.005
    yield from shot.retype("HOUSE", "HOUSE@left")
    assert (played(1).at["leftHand"] - edited.at["leftHand"])[:, 0].min() > 0.05


def keys_of_a_transition_a_hold_and_a_point_stay():
    yield from shot.retype("HOUSE", "HOUSE(hold=0.4)")
    parts = ((1, "to main"), (1, "hold"), (3, "main"))

    def frame(part):
        return round(strip_of(*part).frame_start) + 2

    plain = [turn_at(frame(part), "leftHand") for part in parts]
    for part in parts:
        yield from _key_in_strip(strip_of(*part), frame(part), "leftHand")
    shot.checks_agree()
    shot.choose(1)
    yield from buttons.fill("size", 1.1)
    assert bench().items[1].size == 1.1
    kept = [
        degrees(turn_at(frame(p), "leftHand"), was) for p, was in zip(parts, plain, strict=True)
    ]
    assert np.allclose(kept, 20, atol=5), kept
    shot.checks_agree()


def keys_of_a_face_strip_stay():
    yield from shot.retype("HOUSE", "[q: HOUSE]")
    skin = bpy.context.scene.objects["Skin"]
    keys = skin.data.shape_keys

    def brow(index):
        shot.go_to(middle(index))
        return keys.key_blocks["browInnerUp"].value

    raised = brow(1)
    chosen, curve = next(
        (strip, curve)
        for strip in strips(keys)
        for curve in curves_of(strip.action)
        if "browInnerUp" in curve.data_path
    )
    for editor in (NLA, GRAPH):
        screen.area(editor).spaces[0].dopesheet.show_only_selected = False
    yield from tweak(chosen)
    for own in curves_of(chosen.action):
        for key in own.keyframe_points:
            key.select_control_point = key.select_left_handle = key.select_right_handle = (
                own == curve and key.co.y > raised / 2
            )
    yield from screen.keys_in(GRAPH, "G Y -0.25 RET")
    yield from screen.keys_in(NLA, "TAB")
    assert abs(brow(1) - raised + 0.25) < 0.01, (brow(1), raised)
    shot.choose(0)
    yield from buttons.fill("speed", 0.5)
    assert abs(brow(1) - raised + 0.25) < 0.01, (brow(1), raised)


def keys_that_a_script_edits_stay_in_a_long_passage():
    yield from shot.retype("fs-ANNA", " ".join(["MY NAME"] * 8))
    plain = turn_at(bench().extent_of(1).end)
    path = shot.bone("rightLowerArm").path_from_id()
    for curve in curves_of(strip_of(1).action):
        for key in curve.keyframe_points if path in curve.data_path else ():
            key.co.y += 0.15 * (curve.array_index == 1)
    edited = turn_at(bench().extent_of(1).end)
    assert degrees(edited, plain) > 5
    shot.choose(1)
    yield from buttons.fill("speed", 2)
    assert bench().items[1].speed == 2 and degrees(turn_at(bench().extent_of(1).end), edited) < 0.1


def a_scaled_letter_keeps_its_length():
    for number, factor in ((0, 0.6), (2, 1.4)):
        letter = bench().letters_of(4)[number]
        part = letter.owner.partition("/")[2]
        if factor > 1:  # Blender lets no strip grow into its neighbour.
            shot.select_strip(strip_of(4, f"to letter {number + 1}"))
            yield from screen.keys_in(NLA, "X")
        shot.select_strip(strip_of(4, part))
        shot.go_to(letter.start)
        editor = screen.region(NLA)
        playhead = editor.x + editor.view2d.view_to_region(letter.start, 0, clip=False)[0]
        yield from screen.move_to(playhead - 60, editor.y + 30)
        yield from screen.keys("S")
        yield from screen.move_by(60 * (1 - factor), 0)
        yield from screen.keys("LEFTMOUSE")
        frames = strip_of(4, part).frame_end - strip_of(4, part).frame_start
        assert abs(frames - letter.frames) > 1.5, (frames, letter)
        yield from buttons.click("refresh")
        assert abs(bench().letters_of(4)[number].frames - frames) <= 0.5
        assert bench().text == shot.SENTENCE, bench().text
        shot.checks_agree()


def a_dragged_sign_takes_its_correction_along():
    yield from correct(middle(0))
    before = played(0)
    shot.select_strip(strip_of(0))
    yield from screen.keys_in(NLA, f"G X {bench().line.end + 5} RET")
    yield from buttons.click("refresh")
    assert bench().text.startswith("HOUSE SCHOOL IX:HOUSE fs-ANNA HELLO"), bench().text
    plays_as(before, 4)
