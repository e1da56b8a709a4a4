"""Each verb acts on the character and the sign in view, also on a linked character."""

import pytest

import signlang
from support.editing import (
    checks_agree,
    correct,
    corrections,
    middle,
    poses,
    raise_elbow_in_strip,
    reopened,
)
from support.playing import distance, worst_gap


def test_the_sidebar_is_about_the_armature_that_carries_the_active_object(bpy, bench):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.parent = bench.armature
    assert bpy.context.scene.signlang_editor.text == bench.text


def test_clear_acts_on_the_sign_in_view(bpy, bench):
    for index in (0, 1):
        correct(bpy, bench, middle(bench, index), 20)
    bpy.context.scene.signlang_editor.row = 0
    bpy.context.scene.frame_set(middle(bench, 1))
    bpy.ops.signlang.clear_edits()
    assert corrections(bpy, bench, [middle(bench, 0), middle(bench, 1)]) == pytest.approx(
        [20, 0], abs=0.01
    )


def test_a_place_is_set_in_the_sidebar_and_by_script(bpy, bench):
    before, sidebar = poses(bench, 0).at["hand.R"], bpy.context.scene.signlang_editor
    sidebar.row, sidebar.place = 0, "left"
    assert (poses(bench, 0).at["hand.R"] - before)[:, 0].min() > 0.1
    bench.change(0, place="")
    assert distance(poses(bench, 0).at["hand.R"], before).max() < 1e-5
    with pytest.raises(signlang.SignLangError, match="Did you mean place"):
        bench.change(0, plaec="left")


def linked(bpy, signer, tmp_path):
    group = bpy.data.collections.new("Character")
    for thing in (signer, *signer.children):
        group.objects.link(thing)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {group})
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    return signlang.workbench(next(o for o in bpy.context.scene.objects if o.type == "ARMATURE"))


def test_a_linked_character_takes_over_sentences_and_places(bpy, signer, signs, tmp_path):
    other = linked(bpy, signer, tmp_path)
    bench = signlang.workbench(signlang.add_signer())
    bench.build("NAHA@left", signlang.open_lexicon(signs))
    bench.show_places()
    correct(bpy, bench, middle(bench, 0), 20)
    before = poses(bench)
    bench.move_to(other.armature)
    bpy.data.objects.remove(bench.armature)
    other = reopened(bpy, tmp_path / "shot.blend")
    assert worst_gap(poses(other), before) < 1e-3
    assert bpy.context.scene.objects["left"].parent == other.armature


def test_a_linked_character_keeps_its_sentences_edits_and_maps(bpy, signer, signs, tmp_path):
    bench = linked(bpy, signer, tmp_path)
    bench.correct_bone_map({"leftShoulder": ""})
    bench.build("[q: NAHA RAIN]", signlang.open_lexicon(signs))
    correct(bpy, bench, middle(bench, 1), 20)
    raise_elbow_in_strip(bench, 0, slice(3, 9))
    bench.refresh()
    before = [poses(bench, index) for index in (0, 1)]
    bench = reopened(bpy, tmp_path / "shot.blend")
    bench.insert(2, "DREAM")
    bench = reopened(bpy, tmp_path / "shot.blend")
    assert max(worst_gap(poses(bench, index), before[index]) for index in (0, 1)) < 1e-5
    assert bench.text == "[q: NAHA RAIN] DREAM" and "leftShoulder" not in bench.bone_map()
    bpy.context.scene.frame_set(middle(bench, 0))
    assert bpy.context.scene.objects["Body"].data.shape_keys.key_blocks["browInnerUp"].value > 0.5


def test_two_signers_with_one_sentence_each_have_their_own_timeline(bpy, bench, signs):
    twin = signlang.add_signer()
    twin.location.x = 2
    bpy.context.view_layer.update()
    signlang.build_sentence(twin, bench.text, signs)
    assert checks_agree(bench) and checks_agree(signlang.workbench(twin))
