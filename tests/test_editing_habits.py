"""What animators do with Blender's own tools is kept, on local and on linked characters."""

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of
from support.editing import (
    ELBOW,
    correct,
    corrections,
    in_editor,
    keyed_curves,
    local_turn,
    poses,
    press_i,
    raise_elbow_in_strip,
    smooth,
    strip,
    strips,
    tab,
    turn,
)
from support.playing import distance, play_armature, worst_gap


def middle(bench, index):
    return round((bench.extent_of(index).start + bench.extent_of(index).end) / 2)


def reopened(bpy, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return signlang.workbench(next(o for o in bpy.context.scene.objects if o.type == "ARMATURE"))


def checks_agree(bench):
    timeline = bench.last_timeline()[0]
    joint = timeline.body.roles["rightHand"]
    return (
        distance(timeline.clip().world().positions[:, joint], poses(bench).at["hand.R"]).max()
        < 1e-3
    )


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


def test_a_modifier_on_a_correction_stays_a_modifier_and_moves_with_its_sign(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 20)
    noise = keyed_curves(bench)[1].modifiers.new("NOISE")
    noise.strength, noise.use_restricted_range = 0.2, True
    noise.frame_end, noise.frame_start = bench.extent_of(1).end - 1, bench.extent_of(1).start + 1
    before = poses(bench, 1)
    for _ in range(3):
        bench.refresh()
    bench.insert(0, "STILL")
    assert [len(curve.keyframe_points) for curve in keyed_curves(bench)] == [3] * 4
    assert worst_gap(poses(bench, 2), before) < 1e-4 and checks_agree(bench)
    bench.change(2, hand="left")
    assert distance(poses(bench, 2).at["hand.L"] * (-1, 1, 1), before.at["hand.R"]).max() < 1e-3
    bench.build("STILL NAHA")
    assert not any(curve.modifiers for curve in curves_of(bench.stored.layer))


def test_a_modifier_that_outlives_its_keys_changes_hands_with_its_sign(bpy, bench):
    plain = poses(bench, 1)
    correct(bpy, bench, middle(bench, 1), 20)
    noise = keyed_curves(bench)[1].modifiers.new("NOISE")
    noise.use_restricted_range = True
    noise.frame_end, noise.frame_start = bench.extent_of(1).end - 1, bench.extent_of(1).start + 1
    for curve in keyed_curves(bench):
        curve.keyframe_points.remove(curve.keyframe_points[1])
    bench.refresh()
    before = poses(bench, 1)
    bench.change(1, hand="left")
    assert worst_gap(before, plain) > 0.01
    assert distance(poses(bench, 1).at["hand.L"] * (-1, 1, 1), before.at["hand.R"]).max() < 1e-3


def test_eased_keys_and_their_handles_stay_as_they_were_set(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 30)
    for curve in keyed_curves(bench):
        for key in curve.keyframe_points:
            key.interpolation = "BEZIER"
        key = curve.keyframe_points[1]
        key.handle_left_type = key.handle_right_type = "FREE"
        key.handle_left = key.co.x - 12, key.co.y
    before = poses(bench, 1)
    bench.insert(0, "STILL")
    assert worst_gap(poses(bench, 2), before) < 1e-5 and checks_agree(bench)
    bench.change(2, speed=2)
    key = keyed_curves(bench)[1].keyframe_points[1]
    assert (key.interpolation, key.co.x - key.handle_left.x) == ("BEZIER", pytest.approx(6))


def test_a_stepped_correction_is_over_when_the_transition_sets_off(bpy, bench):
    bench.change(1, clip_out=1 + 26 / 30, speed=1.25)
    correct(bpy, bench, middle(bench, 1), 30)
    for key in (key for curve in keyed_curves(bench) for key in curve.keyframe_points):
        key.interpolation = "CONSTANT"
    bench.follow()
    assert checks_agree(bench)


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


def test_moving_all_of_a_correction_s_keys_adds_none(bpy, bench):
    for frame in (middle(bench, 1) - 5, middle(bench, 1) + 5):
        correct(bpy, bench, frame, 20)
    for curve in keyed_curves(bench):
        for key in curve.keyframe_points:
            key.co.x += 3
    before = poses(bench, 1)
    bench.refresh()
    assert {len(curve.keyframe_points) for curve in keyed_curves(bench)} == {4}
    bench.insert(
        2, "STILL"
    )  # The last stop lay in the transition to the sign that has now moved on.
    assert worst_gap(poses(bench, 1), before) < 1e-5
    assert np.abs(corrections(bpy, bench, range(*bench.extent_of(2)[2:4]))).max() < 0.01


def test_deleted_stops_stay_deleted_and_the_correction_runs_on(bpy, bench):
    frames = middle(bench, 0), middle(bench, 1)
    for frame in frames:
        correct(bpy, bench, frame, 12, "head")
    for curve in keyed_curves(bench):
        for key in [key for key in curve.keyframe_points if frames[0] < key.co.x < frames[1]][::-1]:
            curve.keyframe_points.remove(key)
    bench.refresh()
    bench.insert(1, "STILL IX:me")
    between = range(middle(bench, 0), middle(bench, 3) + 1)
    assert {len(curve.keyframe_points) for curve in keyed_curves(bench)} == {4}
    assert corrections(bpy, bench, between, "head") == pytest.approx(12, abs=0.01)
    tilts = [local_turn(bpy, bench.armature, frame, "head").angle for frame in between]
    assert np.degrees(np.ptp(tilts)) < 3  # Neither a transition nor a point has it twice.
    before = [poses(bench, index) for index in (0, 1)]
    bench.remove(3 + 2), bench.remove(3)  # Each sign keeps its part when one end goes.
    assert max(worst_gap(poses(bench, index), before[index]) for index in (0, 1)) < 1e-4
    assert np.abs(corrections(bpy, bench, [middle(bench, 3)], "head")) < 0.01


@pytest.mark.parametrize("what", ["shape key", "property"])
def test_keys_on_shape_keys_and_properties_go_with_their_sign(what, bpy, bench):
    owner, name = bpy.data.objects["Body"].data.shape_keys.key_blocks["cheekPuff"], "value"
    if what == "property":
        owner, name = bench.armature.pose.bones["head"], '["squash"]'
        owner["squash"] = 0.25
        bench.refresh()
    standing, values = owner.path_resolve(name), []
    bpy.context.scene.frame_set(middle(bench, 1))
    owner.__setitem__("squash", 0.8) if what == "property" else setattr(owner, name, 0.8)
    owner.keyframe_insert(name)
    bench.insert(0, "STILL")
    play_armature(
        bench.armature,
        [middle(bench, i) for i in range(4)],
        lambda: values.append(owner.path_resolve(name)),
    )
    assert values == pytest.approx([standing, standing, 0.8, standing])


def test_a_property_that_is_first_keyed_after_reopening_stands_as_before(bpy, bench, tmp_path):
    bench.armature.pose.bones["head"]["squash"] = 0.25
    bench = reopened(bpy, tmp_path / "scene.blend")
    head = bench.armature.pose.bones["head"]
    bpy.context.scene.frame_set(middle(bench, 1))
    head["squash"] = 0.8
    head.keyframe_insert('["squash"]')
    assert bench.has_new_keys() and bench.follow() and not bench.has_new_keys()
    bpy.context.scene.frame_set(middle(bench, 0))
    assert head["squash"] == pytest.approx(0.25)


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


def test_the_sidebar_is_about_the_armature_that_carries_the_active_object(bpy, bench):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.parent = bench.armature
    assert bpy.context.scene.signlang_editor.text == bench.text


def test_only_the_animator_s_actions_are_offered_as_signs(bpy, bench):
    bench.build("[q: NAHA]")
    bpy.data.actions.new("wave")
    assert bench.own_actions() == ["wave"]


def test_auto_key_keys_a_bone_that_has_no_correction_yet(bpy, bench):
    bpy.context.scene.frame_set(middle(bench, 1))
    assert press_i(turn(bench.armature, ELBOW, 15), options={"INSERTKEY_AVAILABLE"})
    bench.follow()
    assert corrections(bpy, bench, [middle(bench, i) for i in range(3)]) == pytest.approx(
        [0, 15, 0], abs=0.01
    )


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


def test_a_linked_character_keeps_its_sentences_edits_and_maps(bpy, signer, signs, tmp_path):
    group = bpy.data.collections.new("Character")
    for thing in (signer, *signer.children):
        group.objects.link(thing)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {group})
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    bench = signlang.workbench(next(o for o in bpy.context.scene.objects if o.type == "ARMATURE"))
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


def test_keys_that_were_turned_into_samples_still_follow_their_sign(bpy, bench):
    correct(bpy, bench, middle(bench, 1), 20)
    raise_elbow_in_strip(bench, 1, slice(3, 9))
    before = poses(bench, 1)
    for curve in keyed_curves(bench):
        curve.convert_to_samples(1, bench.line.end)
    for curve in curves_of(strip(bench, 1).action)[-30:]:
        curve.convert_to_samples(0, 30)
    bench.insert(0, "STILL")
    assert worst_gap(poses(bench, 2), before) < 1e-4


def test_keys_on_the_root_bone_travel_across_signs_and_take_the_points_along(bpy, bench):
    root, before = bench.armature.pose.bones[0], poses(bench)
    for frame, x in ((1, 0), (bench.line.end, 1)):
        root.location.x = x
        root.keyframe_insert("location", frame=frame)
    bench.refresh()
    now = poses(bench)
    walked = now.at[root.name] - before.at[root.name]
    assert (np.diff(distance(walked)) > 0).all()
    assert distance(now.at["hand.R"] - walked, before.at["hand.R"]).max() < 1e-4


def test_a_key_in_a_transition_leaves_the_eased_correction_before_it(bpy, bench):
    bpy.context.scene.frame_set(middle(bench, 1))
    press_i(turn(bench.armature, ELBOW, 30))
    bench.follow()
    before = poses(bench, 1)
    bpy.context.scene.frame_set(int(bench.extent_of(1).end) + 2)
    press_i(turn(bench.armature, ELBOW, -30))
    bench.follow()
    assert worst_gap(poses(bench, 1), before) < 1e-4
    bench.change(2, transition=0.8)
    assert worst_gap(poses(bench, 1), before) < 1e-4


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
