"""Files that users saved in format 1 go on working. Never write these fixtures anew."""

import json
import shutil

import numpy as np
import pytest

import signlang
from support.playing import distance, play_armature, sign, worst_gap
from support.processes import ROOT

FIXTURES = ROOT / "tests/fixtures/format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(FIXTURES, tmp_path / "project")


@pytest.fixture
def bench(bpy, project):
    bpy.ops.wm.open_mainfile(filepath=str(project / "scene.blend"))
    return signlang.workbench(bpy.data.objects["Signer"])


def assert_as_saved(bpy, bench, metres):
    at = play_armature(bench.armature, EXPECTED["frames"]).at
    for bone, places in EXPECTED["bones"].items():
        assert distance(at[bone], places).max() < metres, bone
    for name, weights in EXPECTED["keys"].items():
        for frame, weight in zip(EXPECTED["frames"], weights, strict=True):
            bpy.context.scene.frame_set(frame)
            key = bpy.data.objects["Face"].data.shape_keys.key_blocks[name]
            assert key.value == pytest.approx(weight, abs=0.01)


def test_a_saved_scene_plays_and_is_rebuilt_as_it_was(bpy, bench, project):
    assert_as_saved(bpy, bench, 2e-4)
    assert bench.lexicon.folder.samefile(project / "signs")
    assert "leftShoulder" not in bench.bone_map()
    assert bench.face_map()["q"] == {"Ask": 0.8}
    bench.refresh()
    assert_as_saved(bpy, bench, 1e-3)
    for bench.stored.active, text in enumerate(EXPECTED["sentences"]):
        assert bench.text == text


def test_a_saved_scene_keeps_its_edits_while_it_is_edited_further(bpy, bench, project):
    def poses(place):
        span = bench.extent_of(place)
        return play_armature(bench.armature, range(span.start, span.end + 1))

    before = [poses(place) for place in range(3)]
    bench.insert(0, "YAWN")
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(project / "again.blend"))
    bench = signlang.workbench(bpy.data.objects["Signer"])
    assert max(worst_gap(poses(1 + place), before[place]) for place in range(3)) < 2e-3
    for place in (0, 2):  # a control point, and edited keys
        bench.clear_edits(1 + place)
        assert worst_gap(poses(1 + place), before[place]) > 0.02


def test_every_kind_of_edit_plays_the_same_after_a_refresh_and_after_reopening(bpy, project):
    """The scene has control points on signs, seams, a letter, a point, a hold and a transition, on Euler
    angles, on a location, trimmed away and outside the sentences. It has edited keys that were retimed
    and mirrored, a modifier, an edited point, transition and face, a slid face and an Action as a sign.
    """

    def played():
        face, values = bpy.data.objects["Face"].data.shape_keys.key_blocks, []
        frames = range(1, bpy.context.scene.frame_end + 1)
        bones = play_armature(
            bpy.data.objects["Signer"], frames, lambda: values.append([k.value for k in face])
        )
        return bones, np.array(values)

    bpy.ops.wm.open_mainfile(filepath=str(project / "edits.blend"))
    bones, face = played()
    for _ in range(2):
        signlang.workbench(bpy.data.objects["Signer"]).refresh()
        bpy.ops.wm.save_as_mainfile(filepath=str(project / "again.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(project / "again.blend"))
        now = played()
        assert worst_gap(now[0], bones) < 1e-3 and np.abs(now[1] - face).max() < 1e-3


def test_a_saved_lexicon_signs_as_it_did_and_can_be_changed(bpy, project, tmp_path):
    signs = project / "signs"

    def wrist():
        signed = sign("WAVE", signs, tmp_path, fps=10)
        return signed["rightHand"][signed.frames(signed.segments("sign")[0])]

    assert distance(wrist(), EXPECTED["wave"]).max() < 1e-3
    assert signlang.gloss("Hi. You greet the houses.", signs)[0].notation == EXPECTED["draft"]
    lexicon = signlang.open_lexicon(signs)
    assert "leftShoulder" not in lexicon.take("WAVE").body.roles
    assert np.argmax(lexicon.take("YAWN").face["jawOpen"]) == 4
    signlang.set_details(signs, "WAVE", topic="greetings")
    assert signlang.open_lexicon(signs)["WAVE"].details["shelf"] == "3"
    (signs / "wave.bvh.corrections.json").unlink()
    assert distance(wrist(), EXPECTED["wave"]).max() > 0.02
