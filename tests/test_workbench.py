"""Editing sentences in Blender: rows, text, several sentences, and saving them."""

import math
import shutil

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from support.editing import (
    ELBOW,
    correct,
    corrections,
    local_turn,
    poses,
    raise_elbow_in_strip,
)
from support.playing import degrees_between, distance, play_armature, worst_gap


def test_rows_and_text_stay_in_step(bpy, bench):
    editor = bpy.context.scene.signlang_editor
    editor.row = 2
    assert bench.extent_of(2).start < bpy.context.scene.frame_current < bench.extent_of(2).end
    editor.speed, editor.hold, editor.hand = 2, 0.3, "left"
    bpy.ops.signlang.insert_pause(length=".")
    bpy.ops.signlang.move_item(by=-2)
    editor.row = 4
    editor.target = "naha"
    editor.row = 2
    bpy.ops.signlang.remove_item()
    assert editor.text == "NAHA . DREAM(hand=left,speed=2,hold=0.3) IX:NAHA"
    assert len(bench.items) == 4


def test_text_with_a_mistake_is_kept_with_its_reason_and_changes_nothing(bpy, bench):
    editor, before = bpy.context.scene.signlang_editor, poses(bench)
    editor.text = "NAHA RIAN"
    assert (editor.text, "Did you mean RAIN" in bench.stored.refusal) == (
        "NAHA RIAN",
        True,
    )
    assert worst_gap(poses(bench), before) == 0


def test_several_sentences_each_play_and_no_gap_shows_the_rest_pose(bpy, bench):
    first = poses(bench)
    bpy.ops.signlang.new_sentence()
    bench.build("HELLO", signlang.open_lexicon("demo-asl"))
    bench.move_sentence(bench.line.start + 10)
    correct(bpy, bench, bench.extent_of(0).start + 5, 20)
    second, gap = poses(bench), bench.line.start - 5
    bench.stored.active = 0
    assert worst_gap(poses(bench), first) < 1e-5
    assert (
        distance(play_armature(bench.armature, [gap]).at["hand.R"], first.at["hand.R"][-1]) < 1e-6
    )
    bench.insert(0, "STILL STILL")
    bench.stored.active = 1
    assert worst_gap(poses(bench), second) < 1e-6
    bpy.ops.signlang.remove_sentence()
    assert len(bench.armature.animation_data.nla_tracks) == 1


def test_a_script_that_names_no_lexicon_keeps_the_armature_s(bpy, signs):
    armature = signlang.add_signer()
    bench = signlang.workbench(armature)
    bench.build("NAHA", str(signs))
    signlang.build_sentence(armature, "RAIN")
    bench.new_sentence()
    bench.build("DREAM")
    bench.new_sentence()
    bench.insert(0, "NAHA")
    assert [cue.glosses for cue in bench.cues()] == ["RAIN", "DREAM", "NAHA"]
    assert {line.source.folder for line in bench.stored.document.lines} == {str(signs)}


def test_a_duplicated_signer_is_edited_apart_from_the_first(bpy, bench):
    correct(bpy, bench, bench.extent_of(0).start + 5, 20)
    before, twin = poses(bench), bench.armature.copy()
    bpy.context.collection.objects.link(twin)
    other = signlang.workbench(twin)
    other.change(0, speed=0.5)
    other.change(1, hand="left")
    assert worst_gap(poses(bench), before) == 0
    assert corrections(bpy, other, [other.extent_of(0).start + 10])[0] == pytest.approx(20, abs=1)


def test_a_pose_is_the_same_whichever_way_its_frame_is_reached(bpy, bench):
    lexicon = signlang.open_lexicon("demo-asl")
    fresh = signlang.workbench(signlang.add_signer())
    fresh.build("B L", lexicon)
    bench.build("O", lexicon)  # cups the palm, as B does not
    bpy.context.scene.frame_set(20)
    bench.build("B L", lexicon)
    frames = list(range(1, bench.line.extents[-1].end + 1))
    backwards = play_armature(bench.armature, frames[::-1])
    assert all(
        distance(backwards.at[n][::-1], at).max() < 1e-6
        for n, at in play_armature(fresh.armature, frames).at.items()
    )


def test_a_new_action_is_keyed_as_usual_beside_a_sentence(bpy, bench):
    bench.armature.animation_data.action = bpy.data.actions.new("Wave")
    bpy.context.scene.frame_set(30)
    bpy.context.object.update_tag()
    bpy.context.view_layer.update()
    bone = bench.armature.pose.bones[ELBOW]
    bone.rotation_quaternion = (math.cos(0.5), math.sin(0.5), 0, 0)
    bone.keyframe_insert("rotation_quaternion")
    bench.insert(0, "Wave")
    assert local_turn(bpy, bench.armature, bench.extent_of(0).end).angle == pytest.approx(
        1, abs=1e-4
    )


def test_refresh_refits_every_sentence_to_a_new_frame_rate(bpy, bench):
    bench.new_sentence()
    bench.build("RAIN(in=1,out=2)")
    bpy.context.scene.render.fps = 60
    bpy.ops.signlang.refresh()
    for bench.stored.active, place in ((0, 1), (1, 0)):
        assert bench.extent_of(place).end - bench.extent_of(place).start == 60


def test_saving_renaming_moving_the_project_and_losing_the_lexicon_lose_nothing(
    bpy, bench, signs, tmp_path
):
    shutil.copytree(signs, tmp_path / "project/signs")
    bpy.ops.signlang.import_signs(directory=str(tmp_path / "project/signs"))
    bpy.ops.signlang.build_sentence()
    correct(bpy, bench, bench.extent_of(1).start + 6, 20)
    raise_elbow_in_strip(bench, 0, slice(3, 9))
    bench.refresh()
    before, bench.armature.name = poses(bench), "Aoi"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "project/talk.blend"))
    (tmp_path / "project").rename(tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved/talk.blend"))
    bench = signlang.workbench(bpy.data.objects["Aoi"])
    (tmp_path / "moved/signs").rename(tmp_path / "elsewhere")
    with pytest.raises(SignLangError, match="lexicon cannot be opened"):
        bench.refresh()
    assert worst_gap(poses(bench), before) == 0
    (tmp_path / "elsewhere").rename(tmp_path / "moved/signs")
    assert not bench.refresh().warnings
    assert worst_gap(poses(bench), before) < 1e-5


def test_a_scene_from_the_command_line_can_be_edited_further(bpy, command, signs, tmp_path):
    assert (
        command(
            "make",
            "NAHA IX",
            "--lexicon",
            signs,
            "--rig",
            signs / "RAIN.bvh",
            "--hand",
            "left",
            "--no-overlap",
            "-o",
            tmp_path / "s.blend",
        )[0]
        == 0
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "s.blend"))
    bench = signlang.workbench(bpy.context.object)
    before = poses(bench, 0)
    bpy.ops.signlang.build_sentence(sentence="RAIN NAHA")
    assert worst_gap(poses(bench, 1), before) < 1e-4


def test_one_use_is_trimmed_at_the_playhead(bpy, bench):
    bpy.context.scene.frame_set(bench.extent_of(1).start + 6)
    bpy.ops.signlang.set_in_out(point="IN")
    assert bench.text.split()[1] == "RAIN(in=1.2,out=2)"


def test_the_overlay_ray_runs_through_the_centroid(bpy, bench):
    from signlang.signlang_addon.api.strokes import strokes

    path, _, centroid, *_, ray = strokes(bench.timeline(), 50)[2:]
    assert len(path.lines) == 2 * 30
    assert (
        degrees_between(ray.lines[1] - ray.lines[0], centroid.lines.mean(axis=0) - ray.lines[0])
        < 0.1
    )


def test_one_click_gives_a_signer_that_is_signing(bpy):
    bpy.ops.signlang.demo()
    assert np.ptp(play_armature(bpy.context.object).at["hand.R"][:, 2]) > 0.5
