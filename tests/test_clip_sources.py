"""Clips from other formats, long takes and other tools' indexes."""

import json
import shutil

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.library.opening import clip_reader
from support.converting import converted
from support.exports import export
from support.playing import distance, sign


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_other_formats_are_read_with_their_face(suffix, bpy, signs, tmp_path):
    clip = tmp_path / f"DREAM{suffix}"
    expected, blocks = export(bpy, signs, clip), len(bpy.data.objects)
    played, _ = converted(clip, tmp_path)
    assert (len(played), played.fps, len(bpy.data.objects), bpy.context.scene.render.fps) == (
        85,
        30,
        blocks,
        30,
    )
    assert distance(played.at["index_03.R"], expected.at["index_03.R"]).max() < 0.002
    assert clip_reader().take(clip).face["jawOpen"][39] == pytest.approx(1, abs=0.01)
    clip.write_bytes(clip.read_bytes()[:3000])
    with pytest.raises(SignLangError, match=f"DREAM{suffix}: .*cut short"):
        clip_reader().take(clip)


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


def test_real_originals_give_what_their_conversions_do(shared, tmp_path):
    for original, copy in (
        ("Z.fbx", "asl/Z.bvh"),
        ("ANTIGRAVITY.vrma", "asl-other-rigs/ANTIGRAVITY.bvh"),
    ):
        first, second = (
            converted(shared / "clips" / path, tmp_path)[0]
            for path in (f"asl-fbx/{original}", copy)
        )
        assert (len(first), first.fps) == (len(second), second.fps)
        assert np.percentile(distance(first.at["index_03.R"], second.at["index_03.R"]), 90) < 0.02


EAF = """<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT><TIME_ORDER>{}</TIME_ORDER>
<TIER TIER_ID="RH-IDgloss">{}</TIER><TIER TIER_ID="Notes">{}</TIER></ANNOTATION_DOCUMENT>"""


def test_a_long_take_is_split_by_an_elan_tier(signs, command, tmp_path):
    signed = sign("NAHA RAIN NAHA", signs, tmp_path)
    marks = signed.segments("sign")
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{end}{i}" TIME_VALUE="{round(m[end] * 1000)}"/>'
        for i, m in enumerate(marks)
        for end in ("start", "end")
    )
    entry = '<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{0}" '
    entry += 'TIME_SLOT_REF1="start{0}" TIME_SLOT_REF2="end{0}">'
    entry += "<ANNOTATION_VALUE>{1}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
    (tmp_path / "take.eaf").write_text(
        EAF.format(
            slots,
            "".join(entry.format(i, m["gloss"]) for i, m in enumerate(marks)),
            entry.format(0, "x"),
        )
    )
    arguments = ["split", tmp_path / "s.bvh", tmp_path / "take.eaf", "-o", tmp_path / "new"]
    assert "The tiers are: RH-IDgloss, Notes" in command(*arguments)[1]
    for _ in range(2):
        assert command(*arguments, "--tier", "rh-idgloss")[0] == 0
    assert [entry.gloss for entry in signlang.open_lexicon(tmp_path / "new")] == [
        "NAHA",
        "NAHA-2",
        "RAIN",
    ]
    again = sign("RAIN", tmp_path / "new", tmp_path)
    assert (
        distance(
            again["leftHand"][again.frames(again.segments("sign")[0])],
            signed["leftHand"][signed.frames(marks[1])],
        ).max()
        < 1e-4
    )


def test_a_spoken_to_signed_index_is_a_lexicon(signs, tmp_path):
    shutil.copytree(signs, tmp_path / "ase")
    rows = [
        "path,spoken_language,signed_language,start,end,words,glosses,priority",
        "ase/NAHA.bvh,en,ase,0,0,rain,Rain,1",
        "ase/RAIN.bvh,en,ase,1000,1500,rain,Rain,0",
    ]
    (tmp_path / "index.csv").write_text("\n".join(rows))
    (entry,) = signlang.open_lexicon(tmp_path)
    assert (entry.path.name, entry.clip_in, entry.clip_out, entry.details["words"]) == (
        "RAIN.bvh",
        1,
        1.5,
        "rain",
    )
