"""The .sign format, the demo lexicons that are written in it, and look-up."""

import random
import re
from itertools import combinations
from string import ascii_uppercase

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.formats import keyed_sign
from signlang.signlang_addon.support.resources import DEMOS
from support.playing import degrees_between, distance, play_armature, sign
from support.recordings import skeleton, write_clip

POSE = "shape flat, fingers up, palm out, at chest 22 out 12 right 10 up"


def keyed(text, folder, rig=None):
    (folder / "signs").mkdir(exist_ok=True)
    (folder / "signs/TEST.sign").write_text(text, encoding="utf-8")
    signed = sign("TEST", folder / "signs", folder, rig, fps=60, liveliness=0)
    return signed, signed.frames(signed.segments("sign")[0])


def test_keys_give_direction_distance_and_timing_on_any_rig(tmp_path):
    (tmp_path / "rigs").mkdir()
    rig = write_clip(tmp_path / "rigs/tall.bvh", {0: {}, 0.1: {}}, skeleton(1.2, 1.2, 1.2))
    signed, frames = keyed(f"0 right {POSE}\n0.5 right move 10 right, arc 5 up", tmp_path, rig)
    palm, size = signed.palm()[frames], 0.52 * 1.2 / 0.5
    assert len(palm) == 31
    assert np.allclose(
        palm[[15, 30]] - palm[0], np.array([[-0.05, 0, 0.05], [-0.1, 0, 0]]) * size, atol=1e-3
    )
    assert (
        degrees_between(
            (signed["rightMiddleDistal:end"] - signed["rightHand"])[frames], (0, 0, 1)
        ).max()
        < 1
    )


def test_a_circle_goes_round_and_through_does_not_stop(tmp_path):
    text = f"0 right {POSE}\n1 right circle left then 10 down"
    text += "\n1.3 right move 8 down, through\n1.6 right move 8 right"
    signed, frames = keyed(text, tmp_path)
    palm = signed.palm()[frames]
    assert np.ptp(distance(palm[:61], (palm[0] + palm[30]) / 2)) < 1e-3
    assert palm[15, 0] > palm[0, 0] + 0.03
    assert distance(palm[79], palm[77]) * 30 > 0.1


def test_a_file_as_people_type_it_gives_the_same_sign(tmp_path):
    clean, _ = keyed(f"0 right {POSE}\n0.5 right move 2.5 up", tmp_path)
    untidy, _ = keyed(
        f"\ufeff# Wave\r\nFormat 1\r\n\r\n0\tRIGHT: {POSE.upper()},\r\n 0,5 Right  Move 2,5cm up # end",
        tmp_path,
    )
    assert np.array_equal(clean.palm(), untidy.palm())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "0 right shape flat",
            "line 1: the right hand's first key needs: fingers, palm, at or touch",
        ),
        (
            f"0 right {POSE}\n\n0.2 right shape falt",
            "line 3: there is no handshape 'falt'. Did you mean flat",
        ),
        (
            f"0 right {POSE}\n0.2 right touch chinn",
            "line 2: there is no place 'chinn'. Did you mean chin",
        ),
        (f"0.2 right {POSE}\n0.1 right", "line 2: the right hand's keys must follow one another"),
        (
            f"0 right {POSE}\n1 right palm up",
            "line 2: the fingers and the palm cannot face along one line",
        ),
        (f"0 right {POSE}\n1 right touch left palm", "placed on the left, which has no keys"),
        (f"0 right {POSE}\n1 right move 5", "line 2: centimetres and directions come in pairs"),
        ("format 2", "needs a newer SignLang"),
        ("# nothing", "has no keys"),
    ],
)
def test_a_mistake_is_refused_by_line_and_cause(text, message, tmp_path):
    with pytest.raises(SignLangError, match=re.escape(message)):
        keyed(text, tmp_path)


def test_a_place_out_of_reach_is_reported(tmp_path):
    signed, _ = keyed(f"0 right {POSE}, move 60 out", tmp_path)
    assert "out of this rig's reach" in signed.warnings[0]


def test_mangled_files_give_a_sign_or_our_own_error(tmp_path):
    chance, lexicon = random.Random(4), signlang.open_lexicon()
    texts = [entry.path.read_text().split(" ") for entry in lexicon]
    compiled = 0
    for number in range(400):
        words = list(chance.choice(texts))
        words[chance.randrange(-12, 0)] = chance.choice(
            [*chance.choice(texts), "", "0", "meet,", "through,"]
        )
        (path := tmp_path / f"{number}.sign").write_text(" ".join(words))
        try:
            clip = lexicon.reader.take(path).clip
        except SignLangError:
            continue
        compiled += 1
        assert np.isfinite(clip.rotations).all()
    assert compiled > 10


@pytest.mark.parametrize("name", DEMOS)
def test_demo_signs_are_marked_as_model_made_and_not_reviewed(name):
    marks = {
        (entry.details["origin"], entry.details["reviewed"])
        for entry in signlang.open_lexicon(name)
    }
    assert marks == {("model-made", "no")}
    with pytest.raises(SignLangError, match="cannot be changed"):
        signlang.set_in_out(name, next(iter(signlang.open_lexicon(name))).gloss, 0, 0.2)


@pytest.mark.parametrize("name", DEMOS)
def test_on_the_mesh_demo_signs_touch_where_they_should_and_go_through_nothing(name, bpy):
    from support.meshes import DIGITS, Meshes

    armature, meshes, faults = signlang.add_signer(), Meshes(), []
    right, left = meshes.hand(".R"), meshes.hand(".L")
    for entry in signlang.open_lexicon(name):
        timeline = signlang.build_sentence(armature, entry.gloss, name)
        faults += timeline.warnings
        for key in keyed_sign.read(entry.path).right:
            meshes.at_frame(1 + timeline.segments[1].start + round(key.seconds * 30))
            gaps = {"hands": meshes.gap(right, left), "body": meshes.gap(right, meshes.body)}
            gaps |= {side: meshes.gap(meshes.forearm(side), meshes.body) for side in (".L", ".R")}
            for a, b in combinations(DIGITS, 2):
                gaps[a, b] = meshes.gap(meshes.finger(a, ".R"), meshes.finger(b, ".R"), within=0.01)
            faults += [
                (entry.gloss, key.seconds, where, gap)
                for where, gap in gaps.items()
                if gap < -0.006
            ]
            touched = "hands" if key.pose.on_other_hand or key.pose.meets else "body"
            if (key.pose.touches or key.pose.meets) and gaps[touched] > 0.008:
                faults.append((entry.gloss, key.seconds, "apart", gaps[touched]))
    assert faults == []


def test_a_weather_report_points_at_two_different_places(tmp_path):
    signed = sign("NAGOYA NAHA IX:NAGOYA IX:NAHA RAIN DREAM", "demo-jsl", tmp_path)
    nagoya, naha = (
        signed["rightIndexDistal:end"][signed.last(point)] for point in signed.segments("point")
    )
    assert naha[0] - nagoya[0] > 0.2
    assert nagoya[2] - naha[2] > 0.15
    assert not signed.warnings


def test_me_points_at_the_chest_and_you_at_the_viewer(tmp_path):
    signed = sign("IX:me IX:you", "demo-asl", tmp_path)
    me, you = signed.segments("point")
    finger = signed["rightIndexDistal:end"] - signed["rightIndexProximal"]
    assert degrees_between(finger[signed.last(me)], (0, 1, 0)) < 46
    assert signed.aim(me, me["target"])[2] < 0.01
    assert abs(me["target"][0]) < 0.02  # The chest has turned a little.
    assert degrees_between(finger[signed.last(you)], (0, -1, 0)) < 12


def test_a_handshape_is_applied_to_a_hand(bpy, signer):
    bpy.ops.signlang.apply_handshape(shape="Y", side="left")
    at = play_armature(signer, [1]).at
    reach = {
        finger: distance(at[f"{finger}_03.L:end"], at[f"{finger}_01.L"])[0]
        for finger in ("index", "pinky")
    }
    assert reach["index"] < 0.04 < 0.055 < reach["pinky"]


def test_look_up_finds_a_sign_whatever_its_skeleton_hand_and_tempo(signs, command, tmp_path):
    for gloss in ("J", "W", "MOTHER", "HOUSE", "WHERE"):
        made = sign(f"{gloss}(speed=0.6)", "demo-asl", tmp_path, signs / "NAHA.bvh", hand="left")
        assert made.segments("sign")
        status, printed = command("lookup", tmp_path / "s.bvh", "--top", 3)
        assert (status, printed.split()[0]) == (0, gloss)


def test_look_up_finds_most_real_letters_among_the_demo_letters(asl):
    def nearest_letter(letter):
        matches, _ = signlang.lookup(asl / f"{letter}.bvh")
        return next(
            match.entry.gloss for match in matches if match.entry.details["topic"] == "alphabet"
        )

    assert sum(nearest_letter(letter) == letter for letter in ascii_uppercase) >= 22
