"""The sign is found among a take's animations, attempts, calibration poses and rests."""

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.motion.retarget import mirrored
from support.recordings import (
    BASE,
    FLAT,
    HIGH,
    OUT,
    arm,
    recording,
    skeleton,
    write_clip,
)
from support.takes import change, gap, notes, performance, table

T_POSE = arm("Right", lift=0, elbow=0) | arm("Left", lift=0, elbow=0)
A_POSE = arm("Right", lift=-45, elbow=0) | arm("Left", lift=-45, elbow=0)
FOLDED = arm("Right", swing=10, roll=20, elbow=100) | arm("Left", swing=10, roll=20, elbow=100)


def performed(folder):
    timeline = signlang.make("SIGN", folder / "s.json", folder)
    made = performance(timeline)
    return made.hands, (made.clip_in, made.clip_out)


def twice_from(rest, *poses):
    keys = {0: rest}
    for later in (0.5, 4.5):
        keys |= {at + later: rest | pose for at, pose in recording(*poses).items()}
    return keys | {8: rest}


@pytest.mark.parametrize("pose", [T_POSE, A_POSE], ids=["T", "A"])
@pytest.mark.parametrize("shape", ["opening", "from rest", "closing"])
def test_a_performed_calibration_pose_is_left_out(pose, shape, tmp_path):
    keys = recording(HIGH, OUT)
    write_clip(tmp_path / "CLEAN.bvh", keys)
    lead = {
        "opening": {0: pose, 0.5: pose, 1.5: {}},
        "from rest": {0: {}, 0.6: pose, 1.2: pose, 1.9: {}},
        "closing": {0: {}},
    }[shape]
    tail = {5.5: pose, 6: pose} if shape == "closing" else {}
    keys = lead | {at + 2: own for at, own in keys.items()} | tail
    write_clip(tmp_path / "POSED.bvh", keys, calibration=False)
    posed, clean = (
        np.array(signlang.in_out_points(tmp_path, gloss)) for gloss in ("POSED", "CLEAN")
    )
    assert posed - 2 == pytest.approx(clean, abs=0.04)
    assert "calibration pose" in notes(tmp_path, "POSED")


def test_a_t_pose_that_leads_straight_to_the_sign_is_left_out(tmp_path):
    keys = {0: T_POSE, 0.5: T_POSE, 1.2: HIGH, 1.4: HIGH, 2: OUT, 2.3: OUT, 2.9: {}, 3.2: {}}
    write_clip(tmp_path / "SIGN.bvh", keys, calibration=False)
    assert signlang.in_out_points(tmp_path, "SIGN") == pytest.approx((1.3, 2.1), abs=0.15)


def test_a_sign_that_spreads_the_arms_is_no_calibration_pose(tmp_path):
    write_clip(tmp_path / "BIG.bvh", recording(HIGH | arm("Left", swing=45, elbow=110), T_POSE))
    assert signlang.in_out_points(tmp_path, "BIG")[1] > 1.55 and not notes(tmp_path, "BIG")


def test_of_several_attempts_the_first_whole_one_is_taken_unless_the_table_says(command, tmp_path):
    def attempt(at):
        return {at + seconds: pose for seconds, pose in recording(HIGH, OUT).items()}

    write_clip(
        tmp_path / "SIGN.bvh", {0: {}, 0.3: {}, 0.8: HIGH, 1.3: {}} | attempt(2) | attempt(6)
    )
    assert signlang.in_out_points(tmp_path, "SIGN") == pytest.approx((2.95, 3.75), abs=0.1)
    assert "Took attempt 2 of 3, and left out 0.0 to " in command("lexicon", tmp_path)[1]
    for columns, cells, points in (
        ("attempt", "3", (6.95, 7.75)),
        ("attempt", "all", (0.3, 7.75)),
        ("in", "7.1", (7.1, 7.75)),
        ("in,out", "0.5,4", (0.5, 4)),
    ):
        table(tmp_path, f"gloss,{columns}", f"SIGN,{cells}")
        assert signlang.in_out_points(tmp_path, "SIGN") == pytest.approx(points, abs=0.1)


def test_a_take_number_that_may_mean_an_attempt_is_named(tmp_path):
    write_clip(tmp_path / "SIGN.bvh", twice_from({}, HIGH, OUT))
    for cells, named in (("2,", True), ("1,", False), ("2,2", False)):
        table(tmp_path, "gloss,take,attempt", f"SIGN,{cells}")
        warnings = signlang.open_lexicon(tmp_path).take("SIGN").warnings
        assert any("column 'attempt'" in warning for warning in warnings) == named


def test_hands_that_rest_in_the_lap_are_at_rest(tmp_path):
    lap = arm("Right", swing=15, elbow=45) | arm("Left", swing=15, elbow=45)
    keys = {at + later: lap | pose for later in (0, 4) for at, pose in recording(HIGH, OUT).items()}
    write_clip(tmp_path / "SIGN.bvh", keys)
    assert performed(tmp_path) == (("right",), pytest.approx((0.95, 1.75), abs=0.1))


@pytest.mark.parametrize("left_handed", [False, True])
def test_hands_that_wait_folded_before_the_body_are_at_rest(left_handed, tmp_path):
    write_clip(tmp_path / "SIGN.bvh", twice_from(FOLDED, HIGH, OUT))
    if left_handed:
        change(tmp_path, "SIGN", mirrored)
    assert performed(tmp_path) == (("right",), pytest.approx((1.45, 2.25), abs=0.12))
    assert "attempt 1 of 2" in notes(tmp_path, "SIGN")


def test_a_base_hand_that_is_no_higher_than_its_rest_still_signs(tmp_path):
    base = arm("Left", swing=30, roll=-25, elbow=65, turn=90, curl=FLAT)
    write_clip(tmp_path / "SIGN.bvh", twice_from(FOLDED, HIGH | base, OUT | base))
    assert performed(tmp_path) == (("right", "left"), pytest.approx((1.45, 2.25), abs=0.12))


def test_a_trimmed_sign_that_ends_where_it_began_has_no_rest(tmp_path):
    keys = {0: FOLDED, 0.2: FOLDED, 0.6: FOLDED | HIGH, 1: FOLDED, 1.2: FOLDED}
    write_clip(tmp_path / "SIGN.bvh", keys, calibration=False)
    hands, (first, last) = performed(tmp_path)
    assert hands == ("right", "left") and first <= 0.2 and last >= 1


def test_a_base_hand_that_is_up_throughout_does_not_bring_in_the_rest(tmp_path):
    write_clip(tmp_path / "SIGN.bvh", twice_from(BASE, HIGH, OUT))
    assert performed(tmp_path) == (("right", "left"), pytest.approx((1.45, 2.25), abs=0.12))


def test_a_saved_correction_stays_in_its_sign_when_the_found_points_move(
    signer, bpy, signs, own_signs
):
    table(own_signs, "gloss,in,out", "STILL,2.4,2.8")
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="STILL")
    bench = signlang.workbench(signer)
    bpy.context.scene.frame_set(round(bench.extent_of(0).start) + 6)
    bench.move_hand("right", (0, 0, 0.05))
    bench.save_corrections(0)
    signlang.set_in_out(own_signs, "STILL", None, None)
    assert signlang.in_out_points(signs, "STILL")[1] < 2.4

    def lift(timeline):
        made = performance(timeline)
        heights = made.body.positions(made.clip, ["rightHand"])[:, 0, 2]
        return heights.max() - heights[0]

    assert lift(bench.refresh()) == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("name", ["Thank_You_take2", "rig|ASL_ThankYou.001", "03 thank you final"])
def test_an_animation_with_the_gloss_in_its_name_comes_before_others(name, signs):
    from signlang.signlang_addon.lexicon.choosing import chosen_animation

    lexicon = signlang.open_lexicon(signs)
    other, wanted = lexicon.take("RAIN"), lexicon.take("DREAM")
    takes = {"You": other, "Thank_Your_Host": other, "no thank you very much": other, name: wanted}
    assert chosen_animation(takes, "a.glb", "", "THANK-YOU").clip is wanted.clip


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_the_animation_of_a_file_is_the_named_one_or_the_one_that_signs(suffix, bpy, tmp_path):
    folder = tmp_path / "signs"
    folder.mkdir()
    bpy.ops.preferences.addon_enable(module="io_anim_bvh")
    arms = [joint for joint in skeleton() if "Hand" not in (joint[1] or "")]
    takes = {"0_T-Pose": {0: T_POSE, 0.2: T_POSE}, "Idle": {0: {}, 1: arm("Left", swing=20)}}
    takes |= {"Take_1": recording(HIGH), "Thank_You": recording(OUT, hold=0.8)}
    for name, keys in takes.items():
        path = write_clip(tmp_path / f"{name}.bvh", keys, arms, calibration=False, fps=15)
        bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01, update_scene_fps=True)
        bpy.context.object.animation_data.action.use_fake_user = True
    first, *others = sorted(bpy.data.objects, key=lambda thing: thing.name)
    for thing in others:
        action = thing.animation_data.action
        action.slots[0].name_display = first.animation_data.action_slot.name_display
        first.animation_data.nla_tracks.new().strips.new(action.name, 1, action)
        bpy.data.objects.remove(thing)
    if suffix == ".fbx":
        bpy.ops.export_scene.fbx(filepath=str(folder / "HELLO.fbx"), bake_anim_use_nla_strips=False)
    else:
        bpy.ops.export_scene.gltf(filepath=str(folder / "HELLO.glb"))
    rows = [
        f"{gloss},HELLO{suffix},{wanted}"
        for gloss, wanted in (("HELLO", ""), ("THANK-YOU", ""), ("BYE", "idle"), ("LOST", "Run"))
    ]
    table(folder, "gloss,file,take", *rows)
    lexicon = signlang.open_lexicon(folder)
    first = "Take_1" if "Take_1' of" in notes(folder, "HELLO") else "Thank_You"  # by the exporter
    for gloss, name in (("HELLO", first), ("THANK-YOU", "Thank_You"), ("BYE", "Idle")):
        take, source = lexicon.take(gloss), lexicon.reader.take(tmp_path / f"{name}.bvh")
        assert take.clip.duration == pytest.approx(source.clip.duration, abs=0.01)
        ours, theirs = (
            own.body.to_own(
                own.body.positions(own.clip.sampled(np.ones(1), 15), ["rightHand", "leftHand"])
            )
            for own in (take, source)
        )
        assert gap(ours, theirs) < 0.01
    assert "Others sign too" in lexicon.take("HELLO").warnings[0]
    assert not lexicon.take("THANK-YOU").warnings and "Thank_You" in notes(folder, "THANK-YOU")
    with pytest.raises(SignLangError, match=r"no animation 'Run'\. It has: .*Idle"):
        lexicon.take("LOST")
