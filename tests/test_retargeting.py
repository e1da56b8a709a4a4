"""Any clip on any character, with the sign intact."""

import math
import re
import shutil
from string import ascii_uppercase

import numpy as np
import pytest

import signlang
from support.converting import STILL, converted
from support.editing import poses, press_i, turn
from support.playing import axis_matrix, degrees_between, distance, play_armature, play_bvh, sign
from support.processes import ROOT, run_script
from support.recordings import LEXICON, arm, skeleton, write_clip

BUILDS = [(1.3, 0.7, 0.7), (0.7, 1.3, 1.3), (1.3, 1.3, 0.7), (0.7, 0.7, 1.3), (1.2, 1, 1)]


def keyed_clip(gloss, folder, joints=None):
    """A demo sign with its rise and return, as a recording on a generated skeleton."""
    rig = write_clip(folder / "performer.bvh", STILL, joints)
    signlang.make(gloss, folder / f"{gloss}.bvh", rig=rig, settings=signlang.Settings(fps=60))
    return folder / f"{gloss}.bvh"


def hand_joints(played, side):
    return np.stack(
        [at for name, at in played.at.items() if name.startswith(f"{side}Hand")], axis=1
    )


@pytest.mark.parametrize("gloss", ["SCHOOL", "HOUSE", "NAME", "HELP"])
@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_hands_that_touch_do_so_on_another_build_without_a_pop(gloss, build, tmp_path):
    clip = keyed_clip(gloss, tmp_path)
    source = play_bvh(clip)
    target, warnings = converted(
        clip, tmp_path, write_clip(tmp_path / "rig.bvh", STILL, skeleton(*build))
    )
    before, after = (
        distance(hand_joints(p, "Right")[:, :, None], hand_joints(p, "Left")[:, None]).reshape(
            len(p), -1
        )
        for p in (source, target)
    )
    touching = np.flatnonzero(before.min(axis=1) < 0.035)
    nearest = before.argmin(axis=1)[touching]
    assert len(touching) > 5
    assert np.abs(after[touching, nearest] - before[touching, nearest]).max() < 0.01
    for name in ("RightHand", "LeftHand"):
        jolts = [distance(np.diff(p.at[name], 2, axis=0)).max() for p in (source, target)]
        assert jolts[1] < 2 * jolts[0] + 0.002
    assert not warnings


def test_a_contact_that_short_arms_cannot_make_is_reported(tmp_path):
    rig = write_clip(tmp_path / "rig.bvh", STILL, skeleton(2.6, 0.65, 0.65))
    assert (
        "out of this rig's reach" in converted(keyed_clip("SCHOOL", tmp_path), tmp_path, rig)[1][0]
    )


@pytest.mark.parametrize("gloss", ["MOTHER", "FATHER", "MY", "DEAF"])
def test_a_hand_on_the_face_or_the_chest_is_there_on_the_signers_mesh(gloss, bpy, tmp_path):
    from support.meshes import Meshes

    keyed_clip(gloss, tmp_path, skeleton(1.15, 1.2, 0.85))
    armature, meshes = signlang.add_signer(), Meshes()
    ends = []
    for lexicon in (tmp_path, "demo-asl"):
        segment = signlang.build_sentence(armature, gloss, lexicon).segments[1]
        meshes.at_frame(1 + segment.end - 2)
        assert abs(meshes.gap(meshes.hand(".R"), meshes.body)) < 0.012
        ends.append(np.array(armature.pose.bones["hand.R"].tail))
    assert distance(*ends) < 0.035


@pytest.mark.parametrize("rig", [None, "unreal_quaternius_male.glb", "mixamo_named_mpfb_male.fbx"])
def test_real_letters_are_told_apart_on_each_rig(rig, asl, shared, tmp_path):
    rig = rig and shared / "rigs" / rig
    text = " ".join(ascii_uppercase)
    signed = sign(text, asl, tmp_path, rig)
    rows = [f"{s['gloss']},../s.bvh,{s['start']},{s['end']}" for s in signed.segments("sign")]
    (tmp_path / "moved").mkdir()
    (tmp_path / "moved/lexicon.csv").write_text("\n".join(["gloss,file,in,out", *rows]))
    assert (
        "".join(
            signlang.lookup(asl / f"{x}.bvh", tmp_path / "moved")[0][0].entry.gloss
            for x in ascii_uppercase
        )
        == ascii_uppercase
    )


def test_f_and_o_close_their_ring_on_the_mesh(asl, bpy):
    from support.meshes import Meshes

    armature, meshes = signlang.add_signer(), Meshes()
    for segment in signlang.build_sentence(armature, "F O", asl).segments[1::2]:
        meshes.at_frame(segment.end)
        gaps = [
            meshes.gap(meshes.finger("thumb", ".R"), meshes.finger(f, ".R"))
            for f in ("index", "middle")
        ]
        assert -0.006 < min(gaps) < 0.002


def test_a_ring_closes_though_the_thumbs_rest_45_degrees_apart(tmp_path):
    turn = axis_matrix(0, np.radians(45))
    joints = skeleton()
    thumb = [
        name.endswith(("Thumb2", "Thumb3")) or parent.endswith("Thumb3")
        for name, parent, _ in joints[1:]
    ]
    joints[1:] = [
        (n, p, tuple(turn @ o * 1.15) if is_thumb else o)
        for (n, p, o), is_thumb in zip(joints[1:], thumb, strict=True)
    ]
    played, _ = converted(
        keyed_clip("F", tmp_path), tmp_path, write_clip(tmp_path / "rig.bvh", STILL, joints)
    )
    assert (
        distance(played.at["RightHandThumb3:end"], played.at["RightHandIndex3:end"])[
            len(played) // 2
        ]
        < 0.015
    )


def test_a_level_arm_is_level_on_a_rig_that_rests_in_an_a_pose(bpy, tmp_path):
    clip = write_clip(
        tmp_path / "level.bvh",
        {0: arm("Right", 0, elbow=0), 0.2: arm("Right", 0, elbow=0)},
        calibration=False,
    )
    armature = signlang.add_signer()
    rest = [bone.matrix_local.copy() for bone in armature.data.bones]
    signlang.import_clip(clip, armature)
    at = play_armature(armature, [3]).at
    assert degrees_between(at["hand.R"] - at["upper_arm.R"], (-1, 0, 0)) < 0.1
    assert [bone.matrix_local for bone in armature.data.bones] == rest


def test_a_collapsed_rest_pose_gives_what_a_t_pose_does(signs, tmp_path):
    from signlang.signlang_addon.formats import bvh
    from signlang.signlang_addon.motion import quat
    from signlang.signlang_addon.motion.skeleton import Clip, Skeleton
    from signlang.signlang_addon.motion.vector import X

    # Every joint gets the axes that put its first child along +X, and its other children stay put.
    clip = bvh.read(signs / "RAIN.bvh").clip
    old, parents = clip.skeleton, list(clip.skeleton.parents)
    axes = quat.between(
        X, np.array([old.offsets[c[0]] if c else old.tails[j] for j, c in enumerate(old.children)])
    )
    above = np.where(np.array(parents)[:, None] < 0, quat.IDENTITY, axes[parents])
    offsets, tails = (
        quat.rotate(quat.inverse(above), old.offsets),
        quat.rotate(quat.inverse(axes), old.tails),
    )
    collapsed = Skeleton(old.names, old.parents, offsets, tails, old.movable)
    rotations = quat.mul(quat.relative(above, clip.rotations), axes)
    bvh.write(
        tmp_path / "collapsed.bvh",
        Clip(collapsed, rotations, quat.rotate(quat.inverse(above), clip.translations), 60),
    )
    expected, found = (
        converted(path, tmp_path)[0] for path in (signs / "RAIN.bvh", tmp_path / "collapsed.bvh")
    )
    assert max(distance(expected.at[name], found.at[name]).max() for name in expected.at) < 0.002


def mixamo_armature(bpy, folder):
    """With the numbered prefix that Mixamo gives to some characters' bones."""
    joints = [
        (name if name == "End" else f"mixamorig1:{name}", parent and f"mixamorig1:{parent}", offset)
        for name, parent, offset in skeleton()
    ]
    armature, _ = signlang.import_clip(write_clip(folder / "rig.bvh", STILL, joints))
    bpy.data.actions.remove(armature.animation_data.action)
    return armature


@pytest.mark.parametrize("bone", ["hips", "mixamorig1:Hips"], ids=["signer", "Mixamo"])
def test_the_hips_of_a_scaled_and_turned_armature_move_as_recorded(bone, bpy, tmp_path):
    from mathutils import Matrix

    armature = signlang.add_signer() if bone == "hips" else mixamo_armature(bpy, tmp_path)
    placement = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    armature.data.transform(placement.inverted())
    armature.matrix_world = placement
    clip = write_clip(tmp_path / "step.bvh", {0: {}, 0.5: {"at": (6, 95, 8)}}, calibration=False)
    signlang.import_clip(clip, armature)
    hips = play_armature(armature, [1, 16]).at[bone]
    assert np.allclose(hips[1] - hips[0], (0.06, -0.08, 0), atol=1e-4)


def test_signs_recorded_at_other_spots_and_facings_line_up(own_signs, tmp_path):
    keys = LEXICON["DREAM"]
    write_clip(
        own_signs / "AWAY.bvh",
        {t: pose | {"Hips": (0, 130, 0), "at": (150, 95, -80)} for t, pose in keys.items()},
    )
    for rig in (None, own_signs / "RAIN.bvh"):
        signed = sign("DREAM(in=1,out=1.6) AWAY(in=1,out=1.6)", own_signs, tmp_path, rig)
        here, there = (
            signed["rightHand"][signed.frames(segment)] for segment in signed.segments("sign")
        )
        assert distance(here, there).max() < 0.002


def test_a_forearm_without_twist_bones_takes_half_of_the_twist(signs, tmp_path):
    signed = sign("B", "demo-asl", tmp_path, signs / "RAIN.bvh")
    upper, lower, hand = (
        signed.played.turns[name][20] for name in ("RightArm", "RightForeArm", "RightHand")
    )
    hinge = np.cross(upper[:, 0], lower[:, 0])
    assert degrees_between(lower[:, 1], hinge * np.sign(hinge @ upper[:, 1])) == pytest.approx(
        42, abs=10
    )
    assert degrees_between(lower[:, 2], hand[:, 2]) < 55


def test_on_rigify_the_fk_controls_are_keyed_and_the_deforming_bones_follow(bpy, signs, tmp_path):
    result = run_script(ROOT / "tests/support/rigify_rig.py", tmp_path / "rig.blend")
    assert result.returncode == 0, result.stdout + result.stderr
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "rig.blend"))
    armature = bpy.data.objects["rig"]
    armature.pose.bones["root"].location.x = 0.5
    for name, size in (("root", 0.9), ("upper_arm_fk.R", 1.1), ("head", 1.2)):
        armature.pose.bones[name].scale = [size] * 3
    timeline = signlang.build_sentence(armature, "NAHA IX RAIN", signs)
    played, clip = play_armature(armature, range(1, 1 + timeline.frames)), timeline.clip()
    pairs = {
        "DEF-hand.R": "rightHand",
        "DEF-f_index.03.R": "rightIndexDistal",
        "DEF-thumb.03.L": "leftThumbDistal",
        "DEF-spine.006": "head",
    }
    for bone, role in pairs.items():
        assert distance(played.at[bone], timeline.body.positions(clip, [role])[:, 0]).max() < 0.001
    action = armature.animation_data.nla_tracks[0].strips[1].action
    paths = {curve.data_path for curve in action.layers[0].strips[0].channelbags[0].fcurves}
    assert 'pose.bones["upper_arm_parent.R"]["IK_FK"]' in paths
    assert not [path for path in paths if re.search("DEF-|ORG-|MCH-", path)]

    # An Action that is saved as a sign plays on its rig as it was keyed.
    bench, own = signlang.workbench(armature), shutil.copytree(signs, tmp_path / "signs")
    armature.animation_data.action = None
    bpy.context.view_layer.update()
    for frame, degrees in ((1, 130), (13, 90)):
        armature.pose.bones["forearm_fk.R"].matrix_basis.identity()
        press_i(turn(armature, "forearm_fk.R", degrees), frame=frame)
    armature.animation_data.action.name = "wave"
    bench.save_action(armature.animation_data.action, "GREET", own)
    bench.build("wave , GREET", signlang.open_lexicon(own))
    assert distance(*(poses(bench, index).at["DEF-hand.R"] for index in (0, 2))).max() < 0.001


def test_every_real_clip_stands_upright_and_faces_as_its_source(shared):
    from signlang.signlang_addon.library.opening import clip_reader
    from signlang.signlang_addon.motion.body import signer_body
    from signlang.signlang_addon.motion.retarget import retarget

    paths = [
        *shared.glob("bvh-zoo/*.bvh"),
        *shared.glob("clips/asl-*/*"),
        *shared.glob("clips/thanks/*.bvh"),
    ]
    roles = ["leftUpperArm", "rightUpperArm", "leftUpperLeg", "rightUpperLeg", "head"]
    for path in (path for path in paths if "zero_frames" not in path.name):
        take, found = clip_reader().take(path), []
        part = take.clip[take.performed.start :: 20]
        for body, clip in (
            (take.body, part),
            (signer_body(), retarget(take, part, signer_body()).clip),
        ):
            left, right, left_leg, right_leg, head = body.positions(clip, roles).swapaxes(0, 1)
            found.append(
                [
                    degrees_between(head - (left_leg + right_leg) / 2, (0, 0, 1)),
                    degrees_between(left - right, left_leg - right_leg),
                ]
            )
        assert np.median(np.abs(np.subtract(*found)), axis=1).max() < 15, path.name
