"""Saved scenes."""

import numpy as np
import pytest

import signlang
from support.playing import play_armature, play_bvh, worst_gap
from support.processes import ROOT, run_script


@pytest.mark.parametrize("rig", [None, "NAHA.bvh"], ids=["signer", "own skeleton"])
def test_a_saved_scene_plays_without_the_add_on_and_agrees_with_the_bvh(rig, bpy, signs, tmp_path):
    outputs = [tmp_path / "s.blend", tmp_path / "s.bvh"]
    signlang.make("NAHA IX RAIN", outputs, signs, rig and signs / rig, signlang.Settings(fps=25))
    assert not bpy.data.objects
    signlang.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(outputs[0]))
    scene, expected = bpy.context.scene, play_bvh(outputs[1])
    (armature,) = (thing for thing in scene.objects if thing.type == "ARMATURE")
    played = play_armature(armature)
    assert (len(played), played.fps) == (len(expected), 25)
    assert worst_gap(played, expected) < 1e-4

    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    hand = played.at["RightHandMiddle3" if rig else "middle_03.R"][14:-14]
    seen = np.array(
        [world_to_camera_view(scene, scene.camera, Vector(point))[:2] for point in hand]
    )
    assert 0.02 < seen.min() < seen.max() < 0.98


def test_a_refusal_under_headless_exits_2(signs, tmp_path):
    result = run_script(
        ROOT / "headless.py", "make", "SNOW", "--lexicon", signs, "-o", tmp_path / "s.bvh"
    )
    assert result.returncode == 2
    assert "SNOW" in result.stderr
