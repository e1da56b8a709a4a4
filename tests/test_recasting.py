"""A document moves to another character in one step, with its places and edits."""

import shutil

import pytest

import signlang
from signlang.signlang_addon.blender.rig.armature import editing
from support.characters import remove_bones
from support.editing import (
    correct,
    keyed_curves,
    middle,
    poses,
    press_i,
    raise_elbow_in_strip,
    reopened,
    turn,
)
from support.playing import worst_gap
from support.programmes import signed_frames, subrip


def other_character(bpy, mode="QUATERNION"):
    """The signer with other names and rolls of its bones, and with its arms raised at rest."""
    from mathutils import Matrix

    armature = signlang.add_signer()
    armature.name = "Other"
    roles = signlang.workbench(armature).bone_map()
    with editing(armature) as bones:
        for side, angle in (("right", 0.5), ("left", -0.5)):
            arm = bones[roles[f"{side}UpperArm"]]
            pivot = Matrix.Translation(arm.head)
            lift = pivot @ Matrix.Rotation(angle, 4, "Y") @ pivot.inverted()
            ends = [(b, b.head.copy(), b.tail.copy()) for b in (arm, *arm.children_recursive)]
            for bone, head, tail in ends:
                bone.head, bone.tail = lift @ head, lift @ tail
        for number, bone in enumerate(bones):
            bone.roll += number
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    armature.data.bones["forearm.R"].name = "lower_arm.R"
    return armature


def joints(bench, index=None):
    played = poses(bench, index)
    played.at = {role: played.at[bone] for role, bone in bench.bone_map().items()}
    return played


@pytest.mark.parametrize("modes", [("QUATERNION", "XYZ"), ("ZXY", "QUATERNION")])
def test_every_kind_of_edit_plays_the_same_on_other_bones(modes, bpy, bench, tmp_path):
    for bone in bench.armature.pose.bones:
        bone.rotation_mode = modes[0]
    bench.refresh()
    plain = joints(bench, 0)
    correct(bpy, bench, middle(bench, 0), 25)
    if modes[0] == "QUATERNION":
        raise_elbow_in_strip(bench, 1)
    bpy.context.scene.frame_set(middle(bench, 2))
    turn(bench.armature, "upper_arm.R", 20)
    bench.hold_pose(bench.extent_of(2).start, bench.extent_of(2).end, ["upper_arm.R"])
    bench.move_point(3, (0.05, 0, 0))
    bench.new_sentence()
    bench.build("DREAM")
    bench.stored.active = 0
    before = [joints(bench, index) for index in range(4)]
    assert worst_gap(before[0], plain) > 0.05

    other = other_character(bpy, modes[1])
    assert bench.move_to(other) == []
    assert bpy.context.object == other and not bench.stored.document.lines
    assert not bench.armature.animation_data.nla_tracks
    bpy.data.objects.remove(bench.armature)
    moved = reopened(bpy, tmp_path / "moved.blend")
    moved.refresh()
    assert len(moved.stored.document.lines) == 2
    for index, was in enumerate(before):
        # Between two keys, Euler angles take another way than quaternions.
        assert worst_gap(joints(moved, index), was) < 0.012, index


def test_shape_keys_modifiers_places_and_own_actions_go_along(bpy, bench):
    def face(armature):
        return next(m.data.shape_keys for m in armature.children if m.data and m.data.shape_keys)

    action = bpy.data.actions.new("WAVE")
    animation, layer = bench.armature.animation_data, bench.stored.layer
    animation.action = action
    bpy.context.view_layer.update()
    for frame in (1, 12):
        press_i(turn(bench.armature, "forearm.R", 20), frame=frame)
    animation.action = layer
    bench.build("NAHA@left WAVE DREAM")
    bench.show_places()
    bpy.data.objects["left"].location.z += 0.1
    correct(bpy, bench, middle(bench, 2), 10, "head")
    nod = next(c for c in keyed_curves(bench) if "head" in c.data_path and c.array_index == 1)
    nod.modifiers.new("NOISE").strength = 0.2
    bpy.context.scene.frame_set(middle(bench, 2))
    face(bench.armature).key_blocks["jawOpen"].value = 0.7
    face(bench.armature).key_blocks["jawOpen"].keyframe_insert("value")
    bench.refresh()
    before = [joints(bench, index) for index in range(3)]

    other = signlang.add_signer()
    other.data.bones["forearm.R"].name = "lower_arm.R"
    bpy.context.view_layer.objects.active = bench.armature
    bpy.ops.signlang.move_to_character(armature=other.name)
    moved = signlang.workbench(other)
    moved.refresh()
    assert bpy.data.objects["left"].parent == other
    assert all(worst_gap(joints(moved, index), was) < 2e-3 for index, was in enumerate(before))
    assert sum(len(curve.modifiers) for curve in keyed_curves(moved)) == 1
    bpy.context.scene.frame_set(middle(moved, 2))
    assert face(other).key_blocks["jawOpen"].value == pytest.approx(0.7, abs=1e-3)


def test_an_edit_that_cannot_show_is_named_and_comes_back(bpy, bench):
    correct(bpy, bench, middle(bench, 0), 40, finger := bench.bone_map()["rightLittleDistal"])
    before, other = poses(bench, 0), signlang.add_signer()
    remove_bones(other, finger)
    assert "rightLittleDistal are kept" in bench.move_to(other)[0]
    signlang.workbench(other).refresh()
    assert signlang.workbench(other).move_to(bench.armature) == []
    assert worst_gap(poses(bench, 0), before) < 1e-3


def test_a_character_with_sentences_of_its_own_is_refused(bpy, bench, signs):
    signlang.build_sentence(other := signlang.add_signer(), "DREAM", signs)
    before = bench.stored.document
    with pytest.raises(signlang.SignLangError, match="has sentences of its own"):
        bench.move_to(other)
    assert bench.stored.document is before and signlang.workbench(other).text == "DREAM"


def test_cues_are_still_met_after_a_slide_a_move_and_a_new_take(bpy, own_signs, tmp_path):
    bench = signlang.workbench(signlang.add_signer())
    cues = subrip(tmp_path / "film.srt", (1, 2.9, "NAHA DREAM RAIN"), (4, 8, "DREAM NAHA"))
    bench.import_subtitles(cues, own_signs)
    bench.stored.active = 1
    start = bench.extent_of(1).start
    assert "is pinned" in " ".join(bench.slide(0, 2).warnings)
    bench.slide(1, 4)
    assert bench.extent_of(1).start == start + 4
    correct(bpy, bench, middle(bench, 1), 25)
    before = [line.cue for line in bench.stored.document.lines]
    bench.move_to(other := other_character(bpy))
    moved = signlang.workbench(other)
    moved.replace_take("NAHA", shutil.copy(own_signs / "NAGOYA.bvh", tmp_path))
    assert [line.cue for line in moved.stored.document.lines] == before
    (first, last), (second, end) = signed_frames(moved)
    assert (first, second) == (31, 121) and last <= 88 and end <= 241
    assert any(edit.channel.bone == "lower_arm.R" for edit in moved.stored.document.edits)
