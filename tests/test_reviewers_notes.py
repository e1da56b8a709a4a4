"""The corrections that a reviewer's notes ask for."""

import math

import numpy as np
import pytest

import signlang
from support.editing import correct, corrections, local_turn, poses, smooth
from support.playing import distance, worst_gap


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_a_handshape_is_held_across_signs_whatever_they_do_and_eases_in_and_out(mode, bpy, bench):
    finger = bench.bone_map()["rightRingIntermediate"]
    bench.armature.pose.bones[finger].rotation_mode = mode
    bench.change(1, transition=0.3)
    first, last = bench.extent_of(0).start + 8, bench.extent_of(1).start + 12
    correct(bpy, bench, first + 2, 15, finger)
    frames = range(first - 7, last + 8)
    plain = [local_turn(bpy, bench.armature, frame, finger) for frame in frames]
    bpy.context.scene.frame_set(first)
    bpy.ops.signlang.apply_handshape(shape="S", side="right")
    wanted = bench.armature.pose.bones[finger].matrix_basis.to_quaternion()
    bpy.ops.signlang.hold_pose(part="right", last=last, ease=0.2)
    bench.move_sentence(bench.line.start + 10)
    shown = [local_turn(bpy, bench.armature, frame + 10, finger) for frame in frames]
    off = np.degrees([turn.rotation_difference(wanted).angle for turn in shown])
    assert off[7:-7].max() < 0.5 and off[0] > 30
    assert (np.diff(off[1:8]) < 0).all() and (np.diff(off[-8:-1]) > 0).all()
    assert all(shown[end].rotation_difference(plain[end]).angle < 1e-3 for end in (0, -1))
    bench.insert(1, "DREAM")
    inside = range(bench.extent_of(0).end, bench.extent_of(2).start)
    assert (
        max(
            local_turn(bpy, bench.armature, f, finger).rotation_difference(wanted).angle
            for f in inside
        )
        < 0.02
    )


@pytest.mark.parametrize("hand", ["right", "left"])
def test_one_point_is_dragged_to_land_elsewhere_and_its_place_stays(hand, bpy, bench):
    bench.build("NAHA@left IX:NAHA DREAM IX:NAHA", settings=signlang.Settings(hand=hand))

    def targets():
        return [s.targets[0][1] for s in bench.timeline().segments if s.kind == "point"]

    before, sign = targets(), poses(bench, 0)
    bpy.context.scene.frame_set(bench.extent_of(1).end)
    for offset in ((0.05, 0, 0), (0, 0, 0.04)):
        bpy.ops.signlang.move_point(offset=offset)
    assert np.allclose(np.subtract(targets(), before), [(0.05, 0, 0.04), (0, 0, 0)], atol=1e-4)
    played, bones = poses(bench, 1), bench.bone_map()
    knuckle, tip = (played.at[bones[f"{hand}Index{part}"]][-1] for part in ("Proximal", "Distal"))
    assert (
        distance(np.cross(targets()[0] - knuckle, tip - knuckle)) / distance(tip, knuckle) < 0.005
    )
    assert worst_gap(poses(bench, 0), sign) < 1e-6
    bench.clear_edits(1)
    assert np.allclose(targets(), before)


def test_a_correction_runs_on_across_several_signs(bpy, bench):
    correct(bpy, bench, bench.extent_of(0).start + 5, 15)
    bpy.ops.signlang.run_on(last=bench.extent_of(2).start + 5)
    bench.change(1, speed=1.5)
    frames = range(bench.extent_of(0).start + 5, bench.extent_of(2).start + 6)
    assert corrections(bpy, bench, frames) == pytest.approx(15, abs=0.01)
    assert corrections(bpy, bench, bench.extent_of(2)[3:4]) == pytest.approx(0, abs=0.01)
    assert smooth(poses(bench))


def test_a_keyed_action_is_saved_as_a_sign_that_plays_as_it_was_keyed(bpy, signer, own_signs):
    bone = signer.pose.bones["forearm.R"]
    for frame, angle in ((10, 0.5), (25, 0.8)):
        bone.rotation_quaternion = (math.cos(angle), math.sin(angle), 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    signer.animation_data.action.name = "my wave"
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="my-wave")
    keyed = poses(signlang.workbench(signer), 0)
    bpy.ops.signlang.save_action(action="my wave", gloss="WAVE")
    other = signlang.workbench(signlang.add_signer())
    other.build("WAVE", signlang.open_lexicon(own_signs))
    assert worst_gap(poses(other, 0), keyed) < 1e-3
