"""The performance is found in a take, whatever else was recorded and whoever signed it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.retarget import mirrored
from signlang.signlang_addon.motion.vector import X, Z
from support import mishaps
from support.playing import distance, sign
from support.recordings import FIST, FLAT, INDEX, arm, recording, skeleton, write_clip

HIGH, OUT = arm("Right", swing=45, elbow=110), arm("Right", swing=60, elbow=60)
BASE = arm("Left", swing=35, elbow=80, curl=FLAT)
T_POSE = arm("Right", lift=0, elbow=0) | arm("Left", lift=0, elbow=0)
A_POSE = arm("Right", lift=-45, elbow=0) | arm("Left", lift=-45, elbow=0)


def table(folder, *rows):
    (folder / "lexicon.csv").write_text("\n".join(rows))


def change(folder, gloss, how, to=None):
    """Rewrite a clip as `how(body, clip)` makes it."""
    take = signlang.open_lexicon(folder).take(gloss)
    mishaps.write(
        folder / f"{to or gloss}.bvh", how(take.body, take.clip[np.arange(len(take.clip))])
    )


def signed(sentence, folder, tmp_path, **settings):
    """The first sign's wrists and fingertips, as (frames, 4, 3)."""
    (tmp_path / ".out").mkdir(exist_ok=True)
    played = sign(sentence, folder, tmp_path / ".out", **settings)
    frames = played.frames(played.segments("sign")[0])
    roles = ("rightHand", "leftHand", "rightIndexDistal", "leftIndexDistal")
    return np.stack([played[role][frames] for role in roles], axis=1)


def gap(first, second):
    assert first.shape == second.shape
    return distance(first, second).max()


def notes(folder, gloss):
    return " ".join(signlang.open_lexicon(folder).take(gloss).notes)


def test_clean_takes_are_left_as_they_are(signs):
    lexicon = signlang.open_lexicon(signs)
    for entry in lexicon:
        take = lexicon.take(entry.gloss)
        assert take.clip is lexicon.reader.take(entry.path).clip and not take.notes


@pytest.mark.parametrize("fault", ["zeroed", "frozen", "flipped", "twice"])
def test_glitches_are_bridged(fault, own_signs, tmp_path):
    def spoil(body, clip):
        if fault == "flipped":
            hand = body.roles["rightHand"]
            clip.rotations[75:78, hand] = quat.mul(clip.rotations[75:78, hand], quat.about(X, 3.0))
        else:
            clip.rotations[75:79] = clip.rotations[74 if fault == "frozen" else 0]
        if fault == "twice":
            clip.rotations[[8, 9, 84]] = clip.rotations[0]
        return clip

    change(own_signs, "DREAM", spoil, "SPOILT")
    clean = signed("DREAM", own_signs, tmp_path)
    assert gap(signed("SPOILT", own_signs, tmp_path), clean) < 0.003
    assert "Bridged glitches" in notes(own_signs, "SPOILT")
    table(own_signs, "gloss,mend,in,out", "SPOILT,no,1,1.6", "DREAM,,1,1.6")
    assert gap(signed("SPOILT", own_signs, tmp_path), signed("DREAM", own_signs, tmp_path)) > 0.02


@pytest.mark.parametrize("fps", [15, 24, 60])
def test_a_quick_flick_is_no_glitch_and_no_noise(fps, tmp_path):
    shut, opened = (arm("Right", swing=45, elbow=110, curl=curl) for curl in (FIST, INDEX))
    flicks = {1 + n / 7.5: (shut, opened)[n % 2] for n in range(6)}
    write_clip(tmp_path / "FLICK.bvh", {0: {}, 0.3: {}, 0.9: shut, **flicks, 2.4: {}}, fps=fps)
    assert not notes(tmp_path, "FLICK")
    first, last = signlang.in_out_points(tmp_path, "FLICK")
    assert first <= 1.01 and last >= 1.6


def test_noise_is_taken_out_of_a_hold(own_signs, tmp_path):
    change(own_signs, "STILL", lambda _, clip: mishaps.noisy(clip, 1, np.random.default_rng(1)))
    places = signed("STILL", own_signs, tmp_path)
    assert gap(places[1:], places[:-1]) < 0.01
    assert "noise of 1°" in notes(own_signs, "STILL")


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


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("attempt", "4", "has only 1"),
        ("attempt", "0", "a number from 1"),
        ("dominant", "both", "left or right"),
        ("mend", "maybe", "yes or no"),
    ],
)
def test_a_bad_choice_spoils_its_own_sign(column, cell, cause, own_signs):
    table(own_signs, f"gloss,{column}", f"DREAM,{cell}")
    with pytest.raises(SignLangError, match=f"DREAM.*{cause}"):
        signlang.in_out_points(own_signs, "DREAM")
    assert signlang.in_out_points(own_signs, "NAHA")


def test_a_left_handed_clip_is_signed_with_the_dominant_hand(own_signs, tmp_path):
    change(own_signs, "DREAM", mirrored, "LEFTY")
    for hand in ("right", "left"):
        wanted = signed("DREAM", own_signs, tmp_path, hand=hand)
        assert gap(signed("LEFTY", own_signs, tmp_path, hand=hand), wanted) < 0.002
    (warning,) = signlang.make("LEFTY", tmp_path / "s.json", own_signs).warnings
    assert "LEFTY: Mirrored" in warning
    table(own_signs, "gloss,dominant", "LEFTY,Right")
    assert gap(signed("LEFTY", own_signs, tmp_path), wanted) < 0.002
    table(own_signs, "gloss,dominant", "DREAM,left")
    assert gap(signed("DREAM", own_signs, tmp_path), wanted) < 0.002
    assert not signlang.make("DREAM", tmp_path / "s.json", own_signs).warnings


@pytest.mark.parametrize(("gloss", "words"), [("TURN-LEFT", ""), ("LINKS2", ""), ("S41", "west")])
def test_a_sign_that_means_a_side_is_not_mirrored_unasked(gloss, words, own_signs, tmp_path):
    change(own_signs, "NAHA", mirrored, gloss)
    table(own_signs, "gloss,words", f"{gloss},{words}")
    assert (
        gap(signed(gloss, own_signs, tmp_path), signed("NAHA", own_signs, tmp_path, hand="left"))
        < 0.002
    )
    assert "Not mirrored" in notes(own_signs, gloss)


def test_two_handed_signs_are_mirrored_by_their_base_hand_or_with_their_lexicon(
    own_signs, tmp_path
):
    write_clip(own_signs / "BASED.bvh", recording(HIGH | BASE, OUT | BASE))
    write_clip(
        own_signs / "UNEVEN.bvh", recording(HIGH | BASE, OUT | arm("Left", swing=45, elbow=110))
    )
    glosses = [entry.gloss for entry in signlang.open_lexicon(own_signs)]
    lefts = shutil.copytree(own_signs, tmp_path / "lefts")
    for gloss in glosses:
        change(lefts, gloss, mirrored)
    for gloss in ("BASED", "UNEVEN", "NAHA"):
        assert gap(signed(gloss, lefts, tmp_path), signed(gloss, own_signs, tmp_path)) < 0.002
    # Among right-handed signs, only a still base hand is evidence enough.
    for gloss, as_if in (("BASED", "right"), ("UNEVEN", "left")):
        shutil.copy(lefts / f"{gloss}.bvh", own_signs / f"{gloss}2.bvh")
        wanted = signed(gloss, own_signs, tmp_path, hand=as_if)
        assert gap(signed(f"{gloss}2", own_signs, tmp_path), wanted) < 0.002


def test_a_dominant_hand_that_signs_with_its_fingers_is_no_base(tmp_path):
    shut, opened = (arm("Right", swing=45, elbow=110, curl=curl) for curl in (FIST, FLAT))
    write_clip(
        tmp_path / "SIGN.bvh", recording(shut | BASE, opened | arm("Left", swing=45, elbow=110))
    )
    assert not notes(tmp_path, "SIGN")


def test_hands_that_rest_in_the_lap_are_at_rest(tmp_path):
    lap = arm("Right", swing=15, elbow=45) | arm("Left", swing=15, elbow=45)
    keys = {at + later: lap | pose for later in (0, 4) for at, pose in recording(HIGH, OUT).items()}
    write_clip(tmp_path / "SIGN.bvh", keys)
    timeline = signlang.make("SIGN", tmp_path / "s.json", tmp_path)
    made = next(s.performance for s in timeline.segments if s.kind == "sign")
    assert made.hands == ("right",)
    assert (made.clip_in, made.clip_out) == pytest.approx((0.95, 1.75), abs=0.1)


FOLDED = arm("Right", swing=10, roll=20, elbow=100) | arm("Left", swing=10, roll=20, elbow=100)


def performed(folder):
    timeline = signlang.make("SIGN", folder / "s.json", folder)
    made = next(s.performance for s in timeline.segments if s.kind == "sign")
    return made.hands, (made.clip_in, made.clip_out)


def twice_from(rest, *poses):
    keys = {0: rest}
    for later in (0.5, 4.5):
        keys |= {at + later: rest | pose for at, pose in recording(*poses).items()}
    return keys | {8: rest}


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


def test_a_take_number_that_may_mean_an_attempt_is_named(tmp_path):
    write_clip(tmp_path / "SIGN.bvh", twice_from({}, HIGH, OUT))
    for cells, named in (("2,", True), ("1,", False), ("2,2", False)):
        table(tmp_path, "gloss,take,attempt", f"SIGN,{cells}")
        warnings = signlang.open_lexicon(tmp_path).take("SIGN").warnings
        assert any("column 'attempt'" in warning for warning in warnings) == named


@pytest.mark.parametrize("name", ["Thank_You_take2", "rig|ASL_ThankYou.001", "03 thank you final"])
def test_an_animation_with_the_gloss_in_its_name_comes_before_others(name, signs):
    from signlang.signlang_addon.lexicon.choosing import chosen_animation

    lexicon = signlang.open_lexicon(signs)
    other, wanted = lexicon.take("RAIN"), lexicon.take("DREAM")
    takes = {"You": other, "Thank_Your_Host": other, "no thank you very much": other, name: wanted}
    assert chosen_animation(takes, "a.glb", "", "THANK-YOU").clip is wanted.clip


@pytest.mark.parametrize("cells", [{"dominant": "lefty"}, {"attempt": "2nd"}, {"in": "soon"}])
def test_a_detail_that_would_spoil_its_sign_is_not_saved(cells, own_signs):
    with pytest.raises(SignLangError, match=f"'{next(iter(cells))}'"):
        signlang.set_details(own_signs, "DREAM", **cells)
    assert not (own_signs / "lexicon.csv").exists()


def test_a_written_sign_keeps_the_hand_that_it_names(tmp_path):
    (tmp_path / "B.sign").write_text("0 left shape B, fingers up, palm out, at chest 25 out")
    right, left = signed("B", tmp_path, tmp_path)[0, :2, 2]
    assert left > right + 0.2


def test_corrections_of_a_left_handed_clip_are_saved_for_the_hand_that_signs(
    signer, bpy, own_signs, tmp_path
):
    change(own_signs, "DREAM", mirrored)
    before = signed("DREAM", own_signs, tmp_path)
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="DREAM")
    bench = signlang.workbench(signer)
    bpy.context.scene.frame_set(round(bench.extent_of(0).start) + 10)
    bench.move_hand("right", (0, 0, 0.05))
    bench.save_corrections(0)
    right, left = distance(signed("DREAM", own_signs, tmp_path), before).max(axis=0)[:2]
    assert right == pytest.approx(0.05, abs=0.005) and left < 1e-3
    roles = json.loads((own_signs / "DREAM.bvh.corrections.json").read_text())["corrections"]
    assert all(entry["role"].startswith("left") for entry in roles)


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
        made = next(s.performance for s in timeline.segments if s.kind == "sign")
        heights = made.body.positions(made.clip, ["rightHand"])[:, 0, 2]
        return heights.max() - heights[0]

    assert lift(bench.refresh()) == pytest.approx(0.05, abs=0.005)


def stepping(body, clip):
    sway = np.sin(np.arange(len(clip)) / 20)
    hips = quat.mul(quat.about(Z, 0.3 * sway)[:, None], body.bones(clip, ["hips"]))
    moved = body.with_bones(clip, ["hips"], hips)
    return body.with_hips_at(moved, body.home + 0.2 * sway[:, None] * X)


@pytest.mark.parametrize("how", [mishaps.seated, stepping], ids=["sat", "stepped"])
def test_the_feet_stay_planted_however_the_performer_stood(how, own_signs, tmp_path):
    def feet():
        played = sign("NAHA OTHER DREAM", own_signs, tmp_path)
        return max(np.ptp(played[role], axis=0).max() for role in ("leftFoot", "rightFoot", "hips"))

    change(own_signs, "DREAM", how, "OTHER")
    assert feet() < 1e-4
    if how is mishaps.seated:
        assert (
            gap(signed("OTHER", own_signs, tmp_path), signed("DREAM", own_signs, tmp_path)) < 0.005
        )
    table(own_signs, "gloss,planted", "OTHER,no")
    assert feet() > 0.05


@pytest.mark.parametrize("named", [True, False], ids=["named", "numbered"])
def test_a_hand_alone_is_refused_as_what_it_is(named, tmp_path):
    hand = [("RightHand", None, (0, 0, 0))]
    hand += [joint for joint in skeleton() if (joint[1] or "").startswith("RightHand")]
    path = write_clip(tmp_path / "B.bvh", recording(arm("Right", curl=FIST)), hand)
    for number, (name, _, _) in enumerate([] if named else hand[::-1]):
        path.write_text(path.read_text().replace(f" {name}\n{{", f" j{number}\n{{"))
    with pytest.raises(SignLangError, match=r"B\.bvh: this is a hand alone"):
        signlang.make("B", tmp_path / "s.json", tmp_path)


def test_a_lexicons_face_map_names_recorded_keys(own_signs, tmp_path):
    frames = len(signlang.open_lexicon(own_signs).take("DREAM").clip)
    weights = {"mesh_0_25_MorphTarget": [0.8] * frames, "browInnerUp": [0.3] * frames}
    (own_signs / "DREAM.bvh.weights.json").write_text(json.dumps({"format": 1, "weights": weights}))

    def face(file, keys):
        (own_signs / file).write_text(json.dumps({"format": 1, "face": keys}))
        layer = signlang.make("DREAM", tmp_path / "s.json", own_signs).face["recorded"]
        return {name: round(curve.max(), 3) for name, curve in layer.items()}

    keys = {"jawOpen": {"mesh_0_25_MorphTarget": 0.5}, "mouthPucker": {"of another clip": 1}}
    assert face("face.json", keys) == {"jawOpen": 0.4, "browInnerUp": 0.3}
    assert face("DREAM.bvh.face.json", {"aa": {"mesh_0_25_MorphTarget": 1}})["aa"] == 0.8
    with pytest.raises(SignLangError, match=r"DREAM\.bvh\.face\.json: the weight"):
        face("DREAM.bvh.face.json", {"aa": {"mesh_0_25_MorphTarget": 70}})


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


def test_hands_that_rise_together_are_not_mirrored_for_one_that_a_camera_lost(own_signs):
    demo = signlang.open_lexicon().take("HELP")
    turns, chance = demo.clip.rotations.copy(), np.random.default_rng(1)
    wrist, angles = demo.body.roles["leftHand"], chance.normal(0, 0.5, (len(turns), 1))
    turns[:, wrist] = quat.mul(
        turns[:, wrist], np.hstack([np.cos(angles / 2), np.sin(angles / 2) * Z])
    )
    mishaps.write(own_signs / "HELP.bvh", replace(demo.clip, rotations=turns))
    table(own_signs, "gloss,mend", "HELP,no")
    assert not signlang.open_lexicon(own_signs).take("HELP").left_handed


def test_the_lexicon_panel_is_told_what_was_done(bpy, own_signs):
    from signlang.operators import browser

    change(own_signs, "DREAM", mirrored)
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    browser.read_notes(bpy.context)
    assert browser.Shown.notes == ("Mirrored, since only the left hand signs.",)


def survives(take, seed, folder):
    """Whether a take keeps its hands and its points through some mishaps, read from a file."""
    chance, clean = np.random.default_rng(seed), mishaps.as_recorded(take)
    kinds = [kind for kind in mishaps.KINDS if chance.random() < 0.6]
    spoilt, delay = mishaps.spoilt(take.body, clean, kinds, chance)
    found = []
    for name, clip in (("clean", clean), ("spoilt", spoilt)):
        lexicon = mishaps.write(folder / f"{name}{seed}/SIGN.bvh", clip).parent
        timeline = signlang.make("SIGN", folder / "s.json", lexicon)
        found.append(next(s.performance for s in timeline.segments if s.kind == "sign"))
    first, second = found
    apart = np.subtract((second.clip_in, second.clip_out), (first.clip_in, first.clip_out)) - delay
    return first.hands == second.hands and np.abs(apart).max() <= 0.15


@pytest.mark.parametrize(
    ("seed", "gloss"),
    list(enumerate(["HELLO", "NAME", "YES", "BOOK", "Z", "A", "HOUSE", "MOTHER"])),
)
def test_demo_signs_survive_mishaps(seed, gloss, tmp_path):
    assert survives(signlang.open_lexicon().take(gloss), seed, tmp_path)


REAL = "asl/HELLO asl/B asl/J asl/R asl-other-rigs/ANTIGRAVITY thanks/ISL_Thanks"


@pytest.mark.parametrize(("seed", "file"), list(enumerate(REAL.split())))
def test_real_signs_survive_mishaps(seed, file, shared, tmp_path):
    assert survives(
        signlang.open_lexicon().reader.take(shared / f"clips/{file}.bvh"), seed, tmp_path
    )
