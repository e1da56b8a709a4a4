"""Finding the bones of a skeleton, and correcting what was found."""

import json
import shutil

import pytest

import signlang
from signlang import SignLangError
from support.converting import STILL, converted
from support.playing import sign
from support.recordings import (
    FIST,
    arm,
    recording,
    skeleton,
    write_clip,
)

# The generated skeleton's parts: collar, upper arm, forearm, hand, thigh, shin, foot, and then a
# finger's bone from its name (five, from the thumb) and its number.
SCHEMES = {
    "VRM": (
        "J_Bip_{L}_{}",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot",
        "Thumb{n} Index{n} Middle{n} Ring{n} Little{n}",
    ),
    "Unreal": (
        "{}_{l}",
        "clavicle upperarm lowerarm hand thigh calf foot",
        "thumb_0{n} index_0{n} middle_0{n} ring_0{n} pinky_0{n}",
    ),
    "Rigify": (
        "{}.{L}",
        "shoulder upper_arm forearm hand thigh shin foot",
        "thumb.0{n} f_index.0{n} f_middle.0{n} f_ring.0{n} f_pinky.0{n}",
    ),
    "MakeHuman": (
        "{}.{L}",
        "clavicle upperarm01 lowerarm01 wrist upperleg01 lowerleg01 foot",
        "finger1-{n} finger2-{n} finger3-{n} finger4-{n} finger5-{n}",
    ),
    "Daz": (
        "{l}{}",
        "Collar ShldrBend ForearmBend Hand ThighBend Shin Foot",
        "Thumb{n} Index{n} Mid{n} Ring{n} Pinky{n}",
    ),
    "Character Creator": (
        "CC_Base_{L}_{}",
        "Clavicle Upperarm Forearm Hand Thigh Calf Foot",
        "Thumb{n} Index{n} Mid{n} Ring{n} Pinky{n}",
    ),
    "Biped": (
        "Bip01 {L} {}",
        "Clavicle UpperArm Forearm Hand Thigh Calf Foot",
        "Finger0{n} Finger1{n} Finger2{n} Finger3{n} Finger4{n}",
    ),
    "H-Anim": (
        "{l}_{}",
        "sternoclavicular shoulder elbow wrist hip knee ankle",
        "thumb{n} index{n} middle{n} ring{n} pinky{n}",
    ),
    "SMPL-X": (
        "{left}_{}",
        "collar shoulder elbow wrist hip knee ankle",
        "thumb{n} index{n} middle{n} ring{n} pinky{n}",
    ),
    "Xsens": (
        "{Left}{}",
        "Collar Shoulder Elbow Wrist Hip Knee Ankle",
        "First{n} Second{n} Third{n} Fourth{n} Fifth{n}",
    ),
    "Japanese": (
        "{左}{}",
        "肩 腕 ひじ 手首 足 ひざ 足首",
        "親指{n} 人指{n} 中指{n} 薬指{n} 小指{n}",
    ),
    "Chinese": (
        "{左}{}",
        "锁骨 上臂 前臂 手 大腿 小腿 脚",
        "拇指{n} 食指{n} 中指{n} 无名指{n} 小指{n}",
    ),
    "nothing": None,
}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_bones_are_found_under_each_naming_scheme_and_under_none(scheme, tmp_path):
    joints = skeleton()
    names = {
        name: name if SCHEMES[scheme] or name == "End" else f"node{i}"
        for i, (name, _, _) in enumerate(joints)
    }
    for side, kanji in (("Left", "左"), ("Right", "右")) if SCHEMES[scheme] else ():
        pattern, limbs, fingers = SCHEMES[scheme]
        own = dict(
            zip(
                ["Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"],
                limbs.split(),
                strict=True,
            )
        )
        for finger, name in zip(
            ("Thumb", "Index", "Middle", "Ring", "Pinky"), fingers.split(), strict=True
        ):
            own |= {f"Hand{finger}{n}": name.format(n=n) for n in (1, 2, 3)}
        words = {
            "L": side[0],
            "l": side[0].lower(),
            "Left": side,
            "left": side.lower(),
            "左": kanji,
        }
        names |= {side + part: pattern.format(name, **words) for part, name in own.items()}
    renamed = [(names[name], names.get(parent), offset) for name, parent, offset in joints]
    plain, found = (
        signlang.bone_map(write_clip(tmp_path / "rig.bvh", STILL, j)) for j in (joints, renamed)
    )
    assert len(plain) == 50
    assert found == {role: names[bone] for role, bone in plain.items()}


def test_a_bone_map_is_saved_corrected_and_used(signs, command, tmp_path):
    rig = shutil.copy(signs / "RAIN.bvh", tmp_path / "rig.bvh")
    assert command("bones", rig, "-o", tmp_path / "rig.bvh.bones.json")[0] == 0
    data = json.loads((tmp_path / "rig.bvh.bones.json").read_text())
    for changes, message in (
        ({"neck": None}, None),
        ({"rightHand": "LeftFoot"}, "does not hang from"),
        ({"head": "Haed"}, "Did you mean Head"),
    ):
        (tmp_path / "rig.bvh.bones.json").write_text(json.dumps({"bones": data["bones"] | changes}))
        if message:
            with pytest.raises(SignLangError, match=message):
                sign("RAIN", signs, tmp_path, rig)
        else:
            assert "neck" not in sign("RAIN", signs, tmp_path, rig).timeline["bones"]


def test_a_bone_map_is_corrected_in_blender_and_stays_with_the_armature(bpy, signer, tmp_path):
    bpy.ops.signlang.set_bone(role="neck", bone="")
    bpy.ops.signlang.save_bones(filepath=str(tmp_path / "map.json"))
    bpy.ops.signlang.reset_bones()
    assert "neck" in signlang.workbench(signer).bone_map()
    assert json.loads((tmp_path / "map.json").read_text())["bones"]["rightHand"] == "hand.R"
    bpy.ops.signlang.load_bones(filepath=str(tmp_path / "map.json"))
    assert "neck" not in signlang.workbench(signer).bone_map()


def test_what_is_no_human_is_refused(tmp_path):
    snake = [("b0", None, (0, 0, 0)), *((f"b{i + 1}", f"b{i}", (0, 0, 9)) for i in range(9))]
    with pytest.raises(SignLangError, match=r"snake\.bvh: this is no human skeleton"):
        converted(write_clip(tmp_path / "snake.bvh", STILL, snake), tmp_path)


@pytest.mark.parametrize("named", [True, False], ids=["named", "numbered"])
def test_a_hand_alone_is_refused_as_what_it_is(named, tmp_path):
    hand = [("RightHand", None, (0, 0, 0))]
    hand += [joint for joint in skeleton() if (joint[1] or "").startswith("RightHand")]
    path = write_clip(tmp_path / "B.bvh", recording(arm("Right", curl=FIST)), hand)
    for number, (name, _, _) in enumerate([] if named else hand[::-1]):
        path.write_text(path.read_text().replace(f" {name}\n{{", f" j{number}\n{{"))
    with pytest.raises(SignLangError, match=r"B\.bvh: this is a hand alone"):
        signlang.make("B", tmp_path / "s.json", tmp_path)


def test_a_bone_map_that_takes_an_arm_away_is_refused(tmp_path):
    clip = write_clip(tmp_path / "A.bvh", STILL)
    signlang.save_bone_map(signlang.bone_map(clip) | {"leftLowerArm": ""}, tmp_path / "bones.json")
    with pytest.raises(signlang.SignLangError, match="leaves leftLowerArm with no bone"):
        signlang.bone_map(clip)
