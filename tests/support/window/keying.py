"""Habits of keying: the I key, auto-key, the Dope Sheet and the Graph Editor."""

import bpy
import numpy as np

from . import buttons, screen, shot
from .screen import DOPE, GRAPH, VIEW
from .shot import bench, correct, degrees, key_frames, middle, played, plays_as, turn_at


def _confined(strokes):
    frames, sign = [middle(index) for index in range(3)], bench().extent_of(1)
    plain = [turn_at(frame) for frame in frames]
    yield from correct(frames[1], strokes=strokes)
    assert key_frames() == [sign.start, frames[1], sign.end], key_frames()
    turned = [degrees(turn_at(frame), was) for frame, was in zip(frames, plain, strict=True)]
    assert np.allclose(turned, [0, 20, 0], atol=0.1), turned
    shot.checks_agree()


def a_key_is_confined_to_its_sign():
    yield from _confined("R X X 20 RET I")


def auto_key_keys_a_bone_without_a_correction():
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    yield from _confined("R X X 20 RET")


def a_noise_modifier_stays_a_modifier():
    yield from correct(middle(1))
    frames = key_frames()
    for curve in shot.keyed_curves(bench()):
        curve.select = curve in shot.turn_curves()[1:2]
    yield from screen.keys_in(GRAPH, "ctrl+shift+M N")
    before = played(1)
    for _ in range(3):
        yield from buttons.click("refresh")
    assert [own.type for curve in shot.turn_curves() for own in curve.modifiers] == ["NOISE"]
    assert key_frames() == frames
    plays_as(before, 1)
    shot.checks_agree()


def eased_keys_stay_eased():
    yield from correct(middle(1))
    for editor, strokes, kind in ((DOPE, "A T B", "BEZIER"), (GRAPH, "A T C", "CONSTANT")):
        yield from screen.keys_in(editor, strokes)
        before = played(1)
        shot.checks_agree()
        shot.choose(0)
        yield from buttons.fill("speed", 2 if editor == DOPE else 0.5)
        found = {k.interpolation for curve in shot.turn_curves() for k in curve.keyframe_points}
        assert found == {kind}, found
        plays_as(before, 1)


def moving_all_keys_adds_none():
    for by in (-3, 3):
        yield from correct(middle(1) + by)
    frames = key_frames()
    for editor, strokes, by in ((DOPE, "A G 3 RET", 3), (GRAPH, "A G X -2 RET", 1)):
        yield from screen.keys_in(editor, strokes)
        before = played(1)
        yield from buttons.click("refresh")
        # The last key is now in the transition, and keeps its share of it when that is refitted.
        assert np.allclose(key_frames(), np.add(frames, by), atol=[0, 0, 0, 1]), key_frames()
        plays_as(before, 1)


def deleted_stops_stay_deleted():
    for index in (0, 1):
        yield from correct(middle(index), "head")
    shot.select_keys(lambda frame: middle(0) < frame < middle(1))
    yield from screen.keys_in(DOPE, "X D")
    assert len(key_frames()) == 4, key_frames()
    yield from shot.retype("HOUSE", "MY HOUSE")
    assert key_frames()[1:-1] == [middle(0), middle(2)], key_frames()
    tilted = turn_at(middle(1), "head")
    assert abs(degrees(tilted, turn_at(middle(3), "head")) - 20) < 1
    shot.select_keys()
    yield from screen.keys_in(GRAPH, "X D")
    assert not bench().stored.document.edits and not key_frames()
    assert abs(degrees(tilted, turn_at(middle(1), "head")) - 20) < 0.1


def _goes_with_its_sign(read, keyed, standing):
    yield from shot.retype("HELLO", "MY HELLO")
    values = [(shot.go_to(middle(index)), read())[1] for index in (1, 2, 3)]
    assert np.allclose(values, [standing, keyed, standing], atol=1e-3), values


def a_shape_key_goes_with_its_sign():
    skin = bpy.context.scene.objects["Skin"]
    blocks = skin.data.shape_keys.key_blocks
    skin.active_shape_key_index = blocks.find("cheekPuff")
    yield from screen.keys_in(VIEW, "ctrl+TAB")
    bpy.context.view_layer.objects.active = skin
    shot.go_to(middle(1))
    editor = screen.area(VIEW)
    editor.type = "PROPERTIES"
    yield 0.2
    editor.spaces[0].context, editor.spaces[0].search_filter = "DATA", "Shape Keys"
    yield 0.5
    yield from buttons.fill('["cheekPuff"].value', 0.8, ("PROPERTIES", "WINDOW"))
    yield from screen.move_by(0, 30)
    yield from buttons.hover('["cheekPuff"].value', ("PROPERTIES", "WINDOW"))
    yield from screen.keys("I")
    editor.type = VIEW
    assert bench().stored.document.edits
    yield from _goes_with_its_sign(lambda: blocks["cheekPuff"].value, 0.8, 0)


def a_property_goes_with_its_sign():
    """On Rigify it is the arm's IK_FK. The I key in the viewport keys a bone's properties too."""
    owner = bench().armature.pose.bones.get("upper_arm_parent.R") or shot.bone("head")
    name = "IK_FK" if "IK_FK" in owner else "squash"
    shot.go_to(middle(1))
    standing, owner[name] = owner[name], 0.5
    shot.select_bone(owner)
    yield from screen.keys_in(VIEW, "I")
    yield from _goes_with_its_sign(lambda: owner[name], 0.5, standing)
