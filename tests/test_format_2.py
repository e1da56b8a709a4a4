"""Files that users saved in format 2 go on working. Never write these fixtures anew.

The scene has three sentences, two of them pinned, with control points, a correction that runs on, a
held pose, a dragged point, a retimed letter, keys edited in a strip, and a keyed shape key.
"""

import json
import shutil

import numpy as np
import pytest

import signlang
from support.playing import distance, play_armature, sign
from support.processes import ROOT

FIXTURES = ROOT / "tests/fixtures/format-2"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(FIXTURES, tmp_path / "project")


def test_a_saved_scene_opens_whole_and_is_rebuilt_as_it_was(bpy, project):
    bpy.ops.wm.open_mainfile(filepath=str(project / "scene.blend"))
    bench = signlang.workbench(bpy.data.objects["Signer"])
    face = bpy.data.objects["Face"].data.shape_keys.key_blocks
    assert bench.lexicon.folder.samefile(project / "signs")
    for _ in range(2):
        shown = []
        played = play_armature(
            bench.armature,
            EXPECTED["frames"],
            lambda own=shown: own.append([k.value for k in face]),
        )
        for bone, positions in EXPECTED["bones"].items():
            assert distance(played.at[bone], positions).max() < 1e-3, bone
        assert np.abs(np.transpose(shown) - list(EXPECTED["keys"].values())).max() < 0.01
        assert sorted({edit.kind for edit in bench.stored.document.edits}) == EXPECTED["edits"]
        for bench.stored.active, sentence in enumerate(EXPECTED["sentences"]):
            assert [bench.text, *bench.pins()] == sentence
        bench.refresh()


def test_a_saved_lexicon_keeps_its_correction(project, tmp_path):
    def wrist():
        signed = sign("YAWN", project / "signs", tmp_path, fps=10)
        return signed["rightHand"][signed.frames(signed.segments("sign")[0])]

    corrected = wrist()
    (project / "signs/YAWN.bvh.corrections.json").unlink()
    plain = wrist()
    assert max(distance(plain, position).min() for position in corrected) > 0.02
