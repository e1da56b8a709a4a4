"""Keys that are changed inside strips are kept, in tweak mode and by script."""

import shutil

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of
from support.editing import (
    ELBOW,
    checks_agree,
    correct,
    corrections,
    in_editor,
    local_turn,
    middle,
    poses,
    press_i,
    raise_elbow_in_strip,
    reopened,
    smooth,
    strip,
    strips,
    tab,
    turn,
)
from support.playing import distance, worst_gap


def test_tab_twice_changes_nothing_and_later_keys_are_right(bpy, bench, tmp_path):
    correct(bpy, bench, middle(bench, 1), 20)
    before = poses(bench)
    tab(bpy, bench.armature, strip(bench, 0))
    tab(bpy, bench.armature)
    bench = reopened(bpy, tmp_path / "scene.blend")
    assert worst_gap(poses(bench), before) < 1e-5
    bpy.context.scene.frame_set(middle(bench, 2))
    press_i(turn(bench.armature, ELBOW, 15))
    bench.follow()
    assert corrections(bpy, bench, [middle(bench, 2)]) == pytest.approx([15], abs=0.01)


def test_the_sidebar_works_while_a_strip_is_tweaked(bpy, bench):
    tab(bpy, bench.armature, strip(bench, 1))
    bpy.context.scene.frame_set(middle(bench, 1))
    bone = turn(bench.armature, ELBOW, 15)
    wanted = bone.matrix_basis.to_quaternion()
    press_i(bone)
    bench.insert(0, "STILL")
    assert (
        local_turn(bpy, bench.armature, middle(bench, 2)).rotation_difference(wanted).angle < 1e-3
    )


def test_the_sidebar_works_while_a_face_strip_is_tweaked(bpy, bench):
    bench.build("[q: NAHA] DREAM")
    keys = bpy.data.objects["Body"].data.shape_keys
    with in_editor(bpy, "NLA_EDITOR"):
        bpy.context.space_data.dopesheet.show_only_selected = False
        track = keys.animation_data.nla_tracks.active = keys.animation_data.nla_tracks[0]
        track.strips[0].select = True
        bpy.ops.nla.tweakmode_enter(use_upper_stack_evaluation=True)
    assert keys.animation_data.use_tweak_mode and bench.is_tweaked()
    bench.build("NAHA [q: DREAM]")
    bpy.context.scene.frame_set(middle(bench, 1))
    assert keys.key_blocks["browInnerUp"].value > 0.5 and not bench.is_tweaked()


def test_a_shift_of_the_hips_in_a_strip_is_saved_to_the_lexicon(bpy, bench, own_signs):
    bench.build(bench.text, signlang.open_lexicon(own_signs))
    hips, plain = bench.armature.pose.bones[bench.bone_map()["hips"]], poses(bench, 1)
    tab(bpy, bench.armature, strip(bench, 1))
    bpy.context.scene.frame_set(middle(bench, 1))
    hips.location.x += 0.04
    hips.keyframe_insert("location")
    tab(bpy, bench.armature)
    bench.refresh()
    shifted = poses(bench, 1)
    bench.save_corrections(1)
    bench.insert(4, "RAIN(in=1,out=2)")
    assert worst_gap(shifted, plain) > 0.03 and not bench.stored.document.edits
    assert max(worst_gap(poses(bench, index), shifted) for index in (1, 4)) < 1e-3


@pytest.mark.parametrize(
    ("gloss", "role"),
    [("THANK-YOU", "head"), ("THANK-YOU", "rightLowerArm"), ("MOTHER", "rightUpperArm")],
)
def test_a_lively_sign_looks_the_same_once_its_correction_is_saved(gloss, role, bpy, tmp_path):
    signs = shutil.copytree(signlang.open_lexicon("demo-asl").folder, tmp_path / "signs")
    bench = signlang.workbench(signlang.add_signer())
    bench.build(f"{gloss} HOUSE", signlang.open_lexicon(signs))
    plain = poses(bench, 0)
    correct(bpy, bench, middle(bench, 0), 15, bench.bone_map()[role])
    corrected = poses(bench, 0)
    bench.save_corrections(0)
    assert not bench.stored.document.edits and worst_gap(corrected, plain) > 0.01
    assert worst_gap(poses(bench, 0), corrected) < 0.001


@pytest.mark.parametrize("text", ["[neg: RAIN(in=1,out=2)]", "RAIN(in=1,out=2)@left"])
def test_a_sign_with_an_edited_key_still_takes_a_headshake_and_a_place(text, bpy, bench, signs):
    bench.build("RAIN(in=1,out=2)")
    raise_elbow_in_strip(bench, 0, slice(5, 6))
    bench.build(text)
    fresh = signlang.workbench(signlang.add_signer())
    fresh.build(text, signlang.open_lexicon(signs))
    ours, theirs = poses(bench, 0), poses(fresh, 0)
    gaps = np.max([distance(ours.at[name], theirs.at[name]) for name in ours.at], axis=0)
    assert np.flatnonzero(gaps > 1e-4).tolist() == [5]


@pytest.mark.parametrize("owner", ["to main", "hold", "point"])
def test_keys_edited_in_any_strip_stay_when_a_neighbour_changes(owner, bpy, bench):
    bench.change(1, hold=0.4, transition=0.4)
    owner = f"{bench.uid(3)}/main" if owner == "point" else f"{bench.uid(1)}/{owner}"

    def bump():
        frame = bench.stored.document.layout[owner].start + 4
        around = [local_turn(bpy, bench.armature, frame + by, "hand.L") for by in (-1, 0, 1)]
        return np.degrees(around[0].slerp(around[2], 0.5).rotation_difference(around[1]).angle)

    action = next(s.action for s in strips(bench.armature) if s.action["signlang_owner"] == owner)
    curve = next(c for c in curves_of(action) if '"hand.L"' in c.data_path and c.array_index == 1)
    for frame, value in [(at, curve.evaluate(at) + 0.2 * (at == 4)) for at in (3, 4, 5)]:
        curve.keyframe_points.insert(frame, value).interpolation = "LINEAR"
    bench.follow()
    before = bump()
    assert before > 15 and checks_agree(bench)
    bench.change(1, size=1.2)
    assert bump() == pytest.approx(before, abs=1.5) and checks_agree(bench)


@pytest.mark.parametrize("how", ["then another frame", "in bulk"])
@pytest.mark.parametrize("others", ["", "STILL " * 20], ids=["short", "long"])
def test_keys_that_a_script_edits_are_kept_in_a_passage_of_any_length(how, others, bpy, bench):
    bench.build(f"NAHA RAIN(in=1,out=2) {others}")
    plain, action = poses(bench, 1), strip(bench, 1).action
    curve = next(c for c in curves_of(action) if ELBOW in c.data_path and c.array_index == 1)
    if how == "in bulk":  # Blender tells nobody of this.
        keys = np.array([key.co for key in curve.keyframe_points]) + np.array([0, 0.15])
        curve.keyframe_points.foreach_set("co", keys.ravel())
    else:
        for key in curve.keyframe_points:
            key.co.y += 0.15
        bpy.context.scene.frame_set(7)
        bench.change(0, hold=0.1)
        assert smooth(poses(bench))
    bench.change(1, speed=2)
    assert distance(poses(bench, 1).at["hand.R"], plain.at["hand.R"][::2]).min() > 0.03


def test_a_strip_s_keys_that_were_thinned_and_eased_are_retimed_as_they_are(bpy, bench):
    action = strip(bench, 1).action
    for curve in (curve for curve in curves_of(action) if ELBOW in curve.data_path):
        for key in list(curve.keyframe_points)[-2:0:-1]:
            curve.keyframe_points.remove(key)
        curve.keyframe_points[0].interpolation = "BEZIER"
        curve.update()
    bench.change(1, speed=2)
    curve = next(c for c in curves_of(strip(bench, 1).action) if ELBOW in c.data_path)
    assert [(key.co.x, key.interpolation) for key in curve.keyframe_points] == [
        (0, "BEZIER"),
        (15, "LINEAR"),
    ]


def test_clearing_a_property_s_key_in_a_strip_leaves_it_at_its_default(bpy, bench):
    head = bench.armature.pose.bones["head"]
    head["follow"] = 1
    head.id_properties_ui("follow").update(default=1)
    tab(bpy, bench.armature, strip(bench, 1))
    bpy.context.scene.frame_set(middle(bench, 1))
    head.keyframe_insert('["follow"]')
    tab(bpy, bench.armature)
    bench.refresh()
    bench.clear_edits(1)
    assert head["follow"] == 1


def test_a_letter_s_strip_can_be_scaled_and_a_letter_given_a_length(bpy, bench):
    bench.build("fs-ANNA", signlang.open_lexicon("demo-asl"))
    second, *later = bench.letters_of(0)[1:]
    next(s for s in strips(bench.armature) if s.frame_start == second.start).scale = (
        3 / second.frames
    )
    bench.refresh()
    assert [letter[2:4] for letter in bench.letters_of(0)[1:]] == [
        (second.start, second.start + 3),
        *(e[2:4] for e in later),
    ]
    bench.retime_letter(0, 1, 0.6)
    bench.change(0, speed=2)
    assert bench.letters_of(0)[1].frames == 9


def test_a_tweaked_sentence_whose_lexicon_is_missing_holds_up_no_other(bpy, bench, own_signs):
    bench.build(bench.text, signlang.open_lexicon(own_signs))
    raise_elbow_in_strip(bench, 1, slice(3, 9))
    before, away = poses(bench, 1), own_signs.rename(own_signs.with_name("away"))
    bench.new_sentence()
    bench.build("HELLO", signlang.open_lexicon())
    away.rename(own_signs)
    bench.choose(2)
    bench.insert(0, "STILL")
    assert worst_gap(poses(bench, 2), before) < 1e-4
