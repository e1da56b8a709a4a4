"""Mouthing, grammar, emotions and blinks, on evaluated shape keys."""

import json
import re

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.blender.nla.actions import curves_of
from support.playing import play_armature, sign, worst_gap

ASL = "demo-asl"


def played(bpy, timeline, mesh="Body", start=1):
    """Each shape key's value in each frame, as Blender evaluates it."""
    blocks, rows = bpy.data.objects[mesh].data.shape_keys.key_blocks, []
    for frame in range(start, start + timeline.frames):
        bpy.context.scene.frame_set(frame)
        rows.append([block.value for block in blocks])
    return dict(zip(blocks.keys(), np.array(rows).T, strict=True))


def mouth(values):
    return np.max([own for name, own in values.items() if name.startswith("viseme")], axis=0)


def rename_keys(bpy, rename):
    for key in bpy.data.shape_keys:
        for index, block in enumerate(key.key_blocks[1:]):
            block.name = rename(block.name) or f"unused {index}"


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1), (30, 1.001)])
def test_mouthing_begins_and_ends_with_its_sign_at_any_rate(fps, base, bpy, armature):
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = fps, base
    timeline = signlang.build_sentence(armature, "MOTHER(transition=2) IX")
    values, mother = played(bpy, timeline), timeline.segments[1]
    moving = np.flatnonzero(mouth(values) > 0.001)
    assert (moving[0], moving[-1]) == (mother.start + 1, mother.end - 1)
    assert mother.start * base / fps == pytest.approx(2, abs=0.02)
    peaks = [values[f"viseme_{name}"].argmax() for name in ("PP", "aa", "TH")]
    assert peaks == sorted(peaks)
    assert min(values[f"viseme_{name}"].max() for name in ("PP", "aa", "TH")) > 0.8
    assert played(bpy, timeline, "Teeth")["viseme_aa"].max() > 0.8


def test_mouthing_is_set_or_silenced(bpy, armature):
    timeline = signlang.build_sentence(armature, "MOTHER(mouth=off) MOTHER(mouth=う)")
    values = played(bpy, timeline)
    assert not mouth(values)[: timeline.segments[3].start].any()
    assert (values["viseme_U"].max(), values["viseme_PP"].max()) == (1, 0)
    assert not mouth(
        played(
            bpy,
            signlang.build_sentence(armature, "MOTHER", settings=signlang.Settings(mouthing=False)),
        )
    ).any()


def test_the_viseme_u_a_question_and_both_at_once_mix_independently(bpy, armature):
    texts = ("YOU(mouth=う)", "[q: YOU(mouth=off)]", "[q: YOU(mouth=う)]")
    viseme, question, both = (
        played(bpy, signlang.build_sentence(armature, text)) for text in texts
    )
    assert (viseme["browInnerUp"].max(), question["viseme_U"].max()) == (0, 0)
    assert np.allclose(
        [both["viseme_U"], both["browInnerUp"]], [viseme["viseme_U"], question["browInnerUp"]]
    )
    tracks = bpy.data.objects["Body"].data.shape_keys.animation_data.nla_tracks
    assert {track.name for track in tracks} == {
        "SignLang mouth",
        "SignLang grammar",
        "SignLang eyes",
    }


@pytest.mark.parametrize(
    ("face", "key", "peak"),
    [
        ("q", "browOuterUpLeft", 1),
        ("whq", "browDownRight", 1),
        ("happy=0.6", "mouthSmileLeft", 0.54),
    ],
)
def test_a_face_starts_just_before_its_signs_and_lasts_over_them(face, key, peak, bpy, armature):
    timeline = signlang.build_sentence(armature, f"HELLO [{face}: YOU DEAF] YES")
    values, first, last = played(bpy, timeline)[key], timeline.segments[3], timeline.segments[5]
    assert np.allclose(values[first.start : last.end + 1], peak, atol=1e-3)
    assert values[first.start - 3] > 0.2 * peak
    assert values[first.start - 7] == values[last.end + 7] == 0


def test_negation_shakes_the_head_and_a_topic_tilts_it_in_every_output(bpy, armature, tmp_path):
    text = "[topic: HOUSE] [neg: IX:me WANT]"
    signed = sign(text, ASL, tmp_path)
    head = signed.played.turns["head"]
    (house, want), me = map(signed.frames, signed.segments("sign")), signed.segments("point")[0]
    assert np.degrees(np.abs(np.arcsin(head[house, 0, 1]))).min() > 6
    yaw = np.degrees(np.arcsin(head[signed.frames(me).start : want.stop, 0, 2]))
    assert np.count_nonzero(np.diff(yaw > 0)) >= 4
    assert np.ptp(yaw) > 20
    timeline = signlang.build_sentence(armature, text)
    assert worst_gap(play_armature(armature, range(1, 1 + timeline.frames)), signed.played) < 1e-4
    assert me["face"] == ["neg"]


def test_eyes_blink_at_a_pause_and_the_lids_follow_a_gaze_down(bpy, armature):
    timeline = signlang.build_sentence(armature, "HELLO. YES IX:right")
    lids, pause, point = (
        played(bpy, timeline)["eyeBlinkLeft"],
        timeline.segments[2],
        timeline.segments[-2],
    )
    assert lids[pause.start : pause.end].max() == 1
    assert not lids[: pause.start].any()
    assert 0.1 < lids[point.start + 5] < 0.5


@pytest.mark.parametrize(
    ("rename", "expected"),
    [
        (
            lambda name: "" if "viseme" in name else name[0].upper() + name[1:],
            ["JawOpen", "BrowInnerUp"],
        ),
        (
            lambda name: ""
            if "viseme" in name
            else "blendShape1." + re.sub("(L)eft$|(R)ight$", r"_\1\2", name),
            ["blendShape1.jawOpen", "blendShape1.browOuterUp_L"],
        ),
        (
            {"viseme_aa": "Fcl_MTH_A", "browInnerUp": "Fcl_BRW_Surprised"}.get,
            ["Fcl_MTH_A", "Fcl_BRW_Surprised"],
        ),
    ],
    ids=["ARKit in another case", "ARKit with prefixes", "VRoid"],
)
def test_other_schemes_of_shape_keys_are_found(rename, expected, bpy, armature):
    rename_keys(bpy, rename)
    values = played(bpy, signlang.build_sentence(armature, "[q: FATHER]"))
    assert min(values[name].max() for name in expected) >= 0.5


def test_missing_keys_are_named_and_the_map_can_be_corrected(bpy, armature):
    rename_keys(bpy, {"browInnerUp": "Ask"}.get)
    (warning,) = signlang.build_sentence(armature, "[q: FATHER]").warnings
    assert "no shape keys for: mouthing, q." in warning
    bpy.ops.signlang.set_expression(expression="q", key="Ask", weight=0.8)
    assert played(bpy, signlang.workbench(armature).timeline())["Ask"].max() == pytest.approx(0.8)


def test_a_character_without_shape_keys_signs_and_says_so(bpy, signs, command, tmp_path):
    status, printed = command(
        "make", "[whq: WHO]", "--rig", signs / "RAIN.bvh", "-o", tmp_path / "s.blend"
    )
    assert (status, "no shape keys for: mouthing, whq" in printed) == (0, True)


def test_an_active_action_that_hides_the_face_is_named(bpy, armature):
    key = bpy.data.objects["Body"].data.shape_keys
    key.key_blocks["viseme_aa"].keyframe_insert("value")
    assert key.animation_data.action.name in signlang.build_sentence(armature, "FATHER").warnings[0]


def test_edited_face_keys_survive_and_follow_their_sentence(bpy, armature):
    bench = signlang.workbench(armature)
    bench.build("YES")
    bench.new_sentence()
    bench.build("[q: YOU]")
    for key in curves_of(bpy.data.actions["Face grammar"])[0].keyframe_points:
        key.co.y /= 2
    bench.stored.active = 0
    bench.build("YES NO")
    bench.stored.active = 1
    timeline = bench.refresh()
    brows = played(bpy, timeline, start=bench.line.start)["browInnerUp"]
    assert brows[timeline.segments[1].start] == pytest.approx(0.45)
    timeline = bench.build("[q: DEAF YOU]")
    brows = played(bpy, timeline, start=bench.line.start)["browInnerUp"]
    assert brows[[timeline.segments[i].start + 1 for i in (1, 3)]] == pytest.approx(
        [0.9, 0.45], abs=1e-3
    )


def test_a_recorded_face_is_played_in_place_of_mouthing(bpy, signs, tmp_path):
    from support.exports import export

    export(bpy, signs, tmp_path / "DREAM.glb")
    (tmp_path / "lexicon.csv").write_text("gloss,words,in,out\nDREAM,dream,1,1.6\n")
    bpy.ops.wm.read_homefile(use_empty=True)
    timeline = signlang.build_sentence(signlang.add_signer(), "DREAM", tmp_path)
    values = played(bpy, timeline)
    assert values["jawOpen"][timeline.segments[1].start + round(0.3 * 24)] == pytest.approx(
        1, abs=0.02
    )
    assert not mouth(values).any()


def test_text_is_drafted_accounted_for_and_built(bpy, armature, command, tmp_path):
    text = "Hello, my name is Anna. What is your name?"
    status, printed = command("make", "--text", text, "-o", tmp_path / "s.json")
    segments = json.loads((tmp_path / "s.json").read_text())["segments"]
    assert (status, "".join(s["gloss"] for s in segments if s["kind"] == "letter")) == (0, "ANNA")
    assert segments[-2]["face"] == ["whq"]
    bpy.context.scene.signlang_editor.source = text
    assert bpy.context.scene.signlang_editor.text == printed.splitlines()[0]
    assert len(signlang.workbench(armature).line.account) == printed.count("\n  ")
    bpy.ops.signlang.build_sentence()
    assert played(bpy, signlang.workbench(armature).timeline())["browDownLeft"].max() == 1


def face_strips(bpy, layer):
    tracks = (
        t for k in bpy.data.shape_keys if k.animation_data for t in k.animation_data.nla_tracks
    )
    return [strip for track in tracks if track.name.endswith(layer) for strip in track.strips]


def test_building_on_a_duplicate_leaves_the_originals_face(bpy, armature):
    timeline = signlang.build_sentence(armature, "[q: HELLO]")
    before = played(bpy, timeline)
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.preferences.edit.use_duplicate_action = False
    bpy.ops.object.duplicate()
    signlang.build_sentence(bpy.data.objects[f"{armature.name}.001"], "NAME")
    assert all((own == before[name]).all() for name, own in played(bpy, timeline).items())


def test_a_face_and_its_edits_stay_inside_their_sentence(bpy, armature):
    bench = signlang.workbench(armature)
    first = bench.build("HELLO")
    bench.new_sentence()
    bench.build("[happy: NAME]")
    for curve in curves_of(bpy.data.actions["Face emotion"]):
        curve.keyframe_points[0].co.y = 0.8
    bpy.context.scene.frame_set(first.frames + 15)
    assert not played(bpy, first)["mouthSmileLeft"][:-1].any()


def test_a_slid_face_strip_and_eased_keys_are_not_lost(bpy, armature):
    bench = signlang.workbench(armature)
    bench.build("[q: HELLO]")
    for strip in face_strips(bpy, "grammar"):
        strip.frame_start_ui += 10
    curves_of(bpy.data.actions["Face grammar"])[0].keyframe_points[1].interpolation = "BEZIER"
    bench.refresh()
    hello = slice(10, 10 + bench.extent_of(0).end - 1)
    before = played(bpy, bench.timeline())["browInnerUp"][hello]
    assert played(bpy, bench.build("[q: HELLO YOU]"))["browInnerUp"][hello][
        : len(before)
    ] == pytest.approx(before, abs=1e-3)
    assert {strip.frame_start for strip in face_strips(bpy, "grammar")} == {11}


def test_numbered_copies_of_keys_are_told_apart(bpy, armature):
    names = {"browInnerUp": "Smile.001", "jawOpen": "Frown.001", "viseme_PP": "viseme_PP.001"}
    rename_keys(bpy, names.get)
    bench = signlang.workbench(armature)
    bench.build("[happy: MOTHER]")
    values = played(bpy, bench.correct_face_map("happy", {"Smile.001": 1}))
    assert [values[name].max() for name in names.values()] == [1, 0, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"jawOpen": np.nan}, "0 to 1"),
        ({"jawOpen": -5}, "0 to 1"),
        ({"aa": 1}, "no shape key 'aa'"),
    ],
)
def test_a_face_map_that_would_do_nothing_is_refused(keys, message, armature):
    with pytest.raises(SignLangError, match=message):
        signlang.workbench(armature).correct_face_map("q", keys)


def test_a_word_that_cannot_be_mouthed_is_named(armature):
    assert "cannot be mouthed" in signlang.build_sentence(armature, "HELLO(mouth=雨)").warnings[0]
