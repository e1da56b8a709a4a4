"""Someone else's rig or lexicon runs none of their code, and cannot make us wait for ever."""

import json
import os
import pickle
import re
import struct
import subprocess
import sys

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.library import disk_cache
from signlang.signlang_addon.support import children
from support.processes import ROOT, run_script

needs_pipes = pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")


@pytest.mark.parametrize("auto_run", ["on", "off"])
def test_a_rig_s_python_runs_neither_here_nor_in_what_we_save(auto_run, tmp_path):
    result = run_script(ROOT / "tests/support/scripted_rig.py", tmp_path, auto_run)
    printed = result.stdout + result.stderr
    *ours, blenders = (names.split() for names in re.findall(r"^ran .*:(.*)", printed, re.M))
    assert ours == [[]] * 4, printed
    everything = ["bone", "key", "linked", "material", "scene", "text", "world"]
    assert blenders == everything * (auto_run == "on")
    assert printed.count("kept 2 Linked") == 2
    assert "switched off, in Key, Linked, Signer" in printed
    assert f"\ntrusted {auto_run == 'on'}" in printed
    assert "distrusted True" in printed


def test_a_pickle_in_the_cache_is_not_loaded(tmp_path):
    class Marking:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "mark"),)

    (tmp_path / "bare.npz").write_bytes(pickle.dumps(Marking()))
    np.savez(tmp_path / "inside.npz", names=np.array([Marking()], dtype=object))
    for name in ("bare.npz", "inside.npz"):
        assert disk_cache.recalled(tmp_path / name, lambda data: data["names"]) is None
    assert not (tmp_path / "mark").exists()


@needs_pipes
@pytest.mark.parametrize(
    "name", ["RAIN.bvh.corrections.json", "RAIN.bvh.weights.json", "rules.toml", "X.bvh", "s.eaf"]
)
def test_a_pipe_in_a_lexicon_is_refused(name, own_signs):
    os.mkfifo(own_signs / name)
    (own_signs / "lexicon.csv").write_text("gloss,file\nX,X.bvh\n")
    sentence = {"X.bvh": "X", "s.eaf": own_signs / name}.get(name, "RAIN")
    with pytest.raises(SignLangError, match=re.escape(name)):
        signlang.gloss("rain", own_signs)
        signlang.make(sentence, own_signs / "s.json", own_signs)


@needs_pipes
@pytest.mark.parametrize("kind", ["buffers", "images"])
def test_a_clip_or_a_rig_that_refers_to_a_pipe_is_refused(kind, bpy, tmp_path):
    os.mkfifo(tmp_path / "a pipe")
    text = json.dumps({"asset": {"version": "2.0"}, kind: [{"uri": "a%20pipe"}]}).encode()
    (tmp_path / "A.gltf").write_bytes(text)
    head = struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text), len(text), b"JSON")
    (tmp_path / "B.glb").write_bytes(head + text)
    (tmp_path / "C.fbx").write_bytes(b"\x10RelativeFilenameS\x06\0\0\0a pipe")
    for gloss in "AB":
        with pytest.raises(SignLangError, match="a pipe, which is a pipe or a device"):
            signlang.make(gloss, tmp_path / "s.json", tmp_path)
    for rig in ("A.gltf", "B.glb", "C.fbx"):
        with pytest.raises(SignLangError, match="a pipe, which is a pipe or a device"):
            signlang.make("A", tmp_path / "s.json", rig=tmp_path / rig)


def test_a_child_blender_imports_nothing_from_the_current_folder(bpy, tmp_path, monkeypatch):
    (tmp_path / "bpy.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    child = children.start("import bpy; print(bpy.app.version_string)", stdout=subprocess.PIPE)
    printed = child.communicate()[0].decode()
    assert bpy.app.version_string in printed and not (tmp_path / "ran").exists()
