"""The layer lives on when it is pushed down, copied or baked."""

import pytest

import signlang
from support.editing import (
    ELBOW,
    correct,
    in_editor,
    middle,
    poses,
    press_i,
    turn,
)
from support.playing import worst_gap


def test_only_the_animator_s_actions_are_offered_as_signs(bpy, bench):
    bench.build("[q: NAHA]")
    bpy.data.actions.new("wave")
    assert bench.own_actions() == ["wave"]


def test_the_layer_can_be_pushed_down_and_another_action_keyed_over_it(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 20)
    with in_editor(bpy, "DOPESHEET_EDITOR"):
        bpy.context.space_data.mode = "ACTION"
        bpy.ops.action.push_down()
    press_i(turn(bench.armature, "head", 20))
    own, before = bench.armature.animation_data.action, poses(bench, 1)
    assert own.name in bench.insert(0, "STILL").warnings[0]
    assert bench.armature.animation_data.action == own
    assert worst_gap(poses(bench, 2), before) < 1e-5


@pytest.mark.parametrize("how", ["object", "scene", "action"])
def test_a_copy_of_the_character_or_of_its_edits_goes_on_as_the_original(how, bpy, bench):
    correct(bpy, bench, middle(bench, 1), 20)
    before, original = poses(bench, 1), bench.armature
    bpy.ops.object.select_all(action="SELECT")
    if how == "action":
        original.animation_data.action = original.animation_data.action.copy()
        original.animation_data.action_blend_type = "REPLACE"
    else:
        bpy.ops.object.duplicate() if how == "object" else bpy.ops.scene.new(type="FULL_COPY")
    copy = signlang.workbench(bpy.context.view_layer.objects.active)
    copy.follow()
    assert worst_gap(poses(copy, 1), before) < 1e-5
    copy.insert(0, "STILL")
    assert worst_gap(poses(copy, 2), before) < 1e-5
    assert how != "object" or worst_gap(poses(bench, 1), before) < 1e-5


def test_blender_s_own_bake_over_the_edits_plays_and_loses_none(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 20)
    before = poses(bench)
    bpy.ops.object.mode_set(mode="POSE")
    with in_editor(bpy, "VIEW_3D"):
        bpy.ops.nla.bake(
            frame_end=bench.line.end,
            only_selected=False,
            use_current_action=True,
            bake_types={"POSE"},
        )
    bench.follow()
    assert worst_gap(poses(bench), before) < 1e-4
    assert "baked" in bench.refresh().warnings[0]
    assert worst_gap(poses(bench), before) < 1e-5


def test_a_key_that_is_changed_in_a_bake_becomes_an_edit(bpy, bench):
    bench.bake()
    bpy.context.scene.frame_set(middle(bench, 1))
    press_i(turn(bench.armature, ELBOW, 15))
    before = poses(bench, 1)
    for _ in range(2):
        bench.insert(0, "STILL")
    assert worst_gap(poses(bench, 3), before) < 1e-4
