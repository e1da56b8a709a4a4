"""Signs in HamNoSys and SiGML are made as they are written."""

import numpy as np
import pytest

import signlang
from support.playing import degrees_between, distance, sign
from support.recordings import skeleton, write_clip
from support.transcribing import FLAT, Alone, gestural, h_sigml, write_sigml

LEFT, IN, UP = np.eye(3)
TWO = "flathand extfingero palml"


@pytest.mark.parametrize(
    ("written", "fingers", "palm"),
    [
        ("extfingero palmd", -IN, -UP),
        ("extfingero palmu", -IN, UP),
        ("extfingeru palmd", UP, -IN),
        ("extfingeru palmu", UP, IN),
        ("extfingeru palml", UP, LEFT),
        ("extfingerl palml", LEFT, IN),
        ("extfingero between extfingeru palml", UP - IN, LEFT),
    ],
)
def test_the_palm_is_read_relative_to_the_fingers(written, fingers, palm, tmp_path):
    made = Alone(f"symmlr flathand {written} shoulders lrat", tmp_path)
    for side, mirror in (("right", 1), ("left", (-1, 1, 1))):
        assert degrees_between(made.fingers(side)[0], fingers * mirror) < 25
        assert degrees_between(made.palm(side)[0], palm * mirror) < 25


@pytest.mark.parametrize(
    ("written", "straight"),
    [
        ("fist", ""),
        ("finger2 thumbacrossmod", "Index"),
        ("finger23spread", "Index Middle"),
        ("finger2 thumboutmod pinky", "Little"),
        ("finger2345 thumbacrossmod pinky", "Index Middle Ring"),
        ("finger2345 ringfinger doublehooked", "Index Middle Little"),
        ("pinch12open", "Middle Ring Little"),
        ("flathand fingerhookmod", ""),
    ],
)
def test_the_right_fingers_are_straight(written, straight, tmp_path):
    made = Alone(f"{written} extfingeru palmd", tmp_path)
    for finger in ("Index", "Middle", "Ring", "Little"):
        first = made[f"right{finger}Intermediate"] - made[f"right{finger}Proximal"]
        last = made[f"right{finger}Distal:end"] - made[f"right{finger}Distal"]
        assert (degrees_between(first, last)[0] < 25) == (finger in straight)


@pytest.mark.parametrize(
    ("movement", "strokes"),
    [
        ("moved", [-11]),
        ("moved smallmod", [-5]),
        ("moved largemod", [-20]),
        ("moved repeatfromstart", [-11, 11, -11]),
        ("moved smallmod repeatfromstartseveral", [-5, 5, -5, 5, -5]),
        ("moved repeatreverse", [-11, 11]),
        ("moved repeatreverse repeatfromstart", [-11, 11, -11]),
        ("moved repeatfromstart repeatfromstart", [-11, 11, -11, 11, -11]),
        ("moved smallmod repeatcontinueseveral", [-16]),
        ("moved repeatfromstart decreasing", [-11, 11, -7]),
        ("moved smallmod seqbegin repeatfromstart moved smallmod seqend", [-5, 2, -5]),
        ("mover arcu", [3, -3]),
        ("mover zigzag", [2, -4, 4, -4, 4, -2]),
        ("circleo", [-10, 10]),
        ("circleo clockd clocku", [10]),
        ("circleo ellipseh repeatfromstart", [-6, 6, -6, 6]),
        ("parbegin moved mover parend", [-11]),
        ("parbegin moveu halt replace fist parend", [11]),
    ],
)
def test_movements_have_their_strokes_and_sizes(movement, strokes, tmp_path):
    made = Alone(f"flathand extfingero palmd shoulders lrat {movement}", tmp_path)
    assert made.strokes(2) == pytest.approx(strokes, abs=1)


def test_a_circle_is_clockwise_along_its_axis(tmp_path):
    wrist = Alone(f"{FLAT} circleo", tmp_path)["rightHand"]
    wrist = wrist - wrist.mean(axis=0)
    assert degrees_between(np.cross(wrist[:-1], wrist[1:]).sum(axis=0), -IN) < 5


def test_manner_sets_the_pace_and_a_fused_corner_has_no_stop(tmp_path):
    def speeds(movement):
        return distance(np.diff(Alone(f"{FLAT} {movement}", tmp_path)["rightHand"], axis=0)) * 30

    slow, usual, fast = (speeds(f"moveo {manner}").max() for manner in ("slow", "", "fast"))
    assert 1.3 * slow < usual < fast / 1.3
    assert 0.27 < usual < 1.37  # as real signs peak
    halted = speeds("moveo halt")
    assert halted[halted > 0.01][-1] > 0.8 * halted.max()
    assert speeds("fusionbegin moveo mover fusionend")[8:18].min() > 0.15
    assert speeds("seqbegin moveo mover seqend")[8:18].min() < 0.1


@pytest.mark.parametrize(
    ("symmetry", "factors"),
    [
        ("symmlr", (-1, 1, 1)),
        ("symmpar", (1, 1, 1)),
        ("symmlr largemod", (-1, 1, -1)),
        ("symmpar alternatingmotion", (-1, -1, -1)),
    ],
)
def test_the_left_hand_follows_the_symmetry(symmetry, factors, tmp_path):
    made = Alone(f"{symmetry} {TWO} chest lrat moveur smallmod", tmp_path)
    right, left = (made[hand][-1] - made[hand][0] for hand in ("rightHand", "leftHand"))
    assert degrees_between(right, UP - LEFT) < 5
    assert np.allclose(left, right * factors, atol=0.004)


def test_wrists_and_fingers_move_in_place(tmp_path):
    nodding, twisting, playing = (
        Alone(f"{FLAT} {movement}", tmp_path) for movement in ("nodding", "twisting", "fingerplay")
    )
    for made in (nodding, twisting, playing):
        assert np.ptp(made["rightHand"], axis=0).max() < 0.005
    assert 15 < degrees_between(nodding.fingers(), nodding.fingers()[0]).max() < 30
    assert degrees_between(twisting.fingers(), twisting.fingers()[0]).max() < 3
    assert degrees_between(twisting.palm(), twisting.palm()[0]).max() > 25
    tips = [playing[f"right{finger}Distal:end"][:, 2] for finger in ("Index", "Middle")]
    assert np.ptp(tips[0] - tips[1]) > 0.03


def test_a_half_turn_goes_the_way_that_a_forearm_can(tmp_path):
    for start, end in ("du", "ud"):
        palms = Alone(f"flathand extfingero palm{start} replace palm{end}", tmp_path).palm()
        assert degrees_between(palms, LEFT).min() < 25


def test_in_a_compound_a_hand_comes_up_only_for_its_own_part(tmp_path):
    made = Alone(f"finger2 extfingeru palmu chin touch plus symmlr {TWO} shoulders", tmp_path)
    assert made["leftHand"][-1, 2] - made["leftHand"][0, 2] > 0.12
    assert abs(made["leftHand"][-1, 2] - made["rightHand"][-1, 2]) < 0.005


def test_the_three_notations_give_one_sign(tmp_path):
    names = "symmlr finger2 fingerhookmod extfingeru palmd cheek touch moveo smallmod repeatreverse"
    tree = gestural(
        '<handconfig handshape="finger2" mainbend="hooked" extfidir="u" palmor="d"/>'
        '<location_bodyarm location="cheek" contact="touch"/><rpt_motion repetition="reverse">'
        '<directedmotion direction="o" size="small"/></rpt_motion>',
        'both_hands="true" lr_symm="true"',
    )
    write_sigml(tmp_path / "signs/TREE.sigml", tree)
    write_sigml(tmp_path / "signs/FLAT.sigml", h_sigml(names))
    characters = "\ue0e9\ue002\ue012\ue020\ue03c\ue049\ue0d1\ue089\ue0c6\ue0dc"
    listed = ", ".join(f"ham{name}" for name in names.split())
    (tmp_path / "signs/lexicon.csv").write_text(
        f'gloss,hamnosys\nTEXT,{characters}\nNAMES,"{listed}"\n', encoding="utf-8"
    )
    lexicon = signlang.open_lexicon(tmp_path / "signs")
    first, *others = (lexicon.take(entry.gloss).clip.rotations for entry in lexicon)
    assert len(others) == 3
    assert all(np.allclose(first, other, atol=1e-9) for other in others)


def test_mirrored_hands_that_would_overlap_part_as_mirror_images(tmp_path):
    made = Alone("symmlr pinch12open extfingerul palml shoulders touch movedo", tmp_path)
    assert np.allclose(made["rightHand"] * (-1, 1, 1), made["leftHand"], atol=0.002)
    assert made["rightHand"][:, 0].max() < -0.05


def test_a_hand_that_is_pressed_goes_along(tmp_path):
    hands = PAIR.format("flathand extfingerol palmd", "flathand extfingeror palmu")
    made = Alone(f"{hands} {PAIR.format('palm', 'palm')} touch shoulders moved", tmp_path)
    assert made.strokes(2, "left") == pytest.approx(made.strokes(2), abs=1)
    assert made.strokes(2) == pytest.approx([-11], abs=1)


def test_named_parts_meet_on_a_body_of_another_build(tmp_path):
    (tmp_path / "rigs").mkdir()
    rig = write_clip(tmp_path / "rigs/tall.bvh", {0: {}, 0.1: {}}, skeleton(1.25, 1.1, 1.2))
    tips = "parbegin indexfinger fingertip plus indexfinger fingertip parend touch"
    made = Alone(f"symmlr finger2 extfingerol palmd movel {tips}", tmp_path, rig=rig)
    apart = distance(made["rightIndexDistal:end"], made["leftIndexDistal:end"])
    assert apart[0] > 0.15
    assert apart[-1] < 0.015


PAIR = "parbegin {} plus {} parend"
ON_PALM = PAIR.format("finger2 extfingerdl palmd", "flathand extfingeror palmu")
TOUCHES = {
    "CHIN": ("finger2 thumbacrossmod extfingeru palmu chin touch", "body"),
    "BROW": ("flathand extfingerul palmd forehead lrat touch", "body"),
    "RUB": ("flathand extfingerl palml chest touch circleo repeatfromstart", "body"),
    "STOPPED": ("fist extfingerl palml chest close movei largemod", "end"),
    "PALM": (f"{ON_PALM} {PAIR.format('palm', 'indexfinger fingertip')} touch", "hands"),
    "EDGES": (
        f"symmlr flathand extfingero palmu {PAIR.format('pinkyside', 'pinkyside')} touch",
        "hands",
    ),
    "CLAP": (f"symmlr {TWO} touch moveo", "hands"),
    "BOAT": (
        "symmlr flathand extfingerol palml touch parbegin moveo replace extfingeruo parend",
        "hands",
    ),
    "TAPS": ("finger2 extfingeru palmu cheek touch repeatfromstart", "end"),
    "CROSSED": ("symmlr fist extfingerul palml cross", "hands"),
    "HOOKED": (
        "symmlr finger2 fingerhookmod "
        + PAIR.format("extfingerl palmd", "extfingerr palmu")
        + " interlock",
        "hands",
    ),
    "ARM": ("flathand extfingerol palmd lowerarm touch", "hands"),
    "NODDING": ("finger2 extfingeru palmu nose touch", "body"),
}


def test_on_the_mesh_touches_are_on_the_skin_all_through_the_sign(bpy, tmp_path):
    from support.meshes import Meshes

    nod = '<hnm_head tag="NO"/>'
    signs = (h_sigml(text, name, nod * (name == "NODDING")) for name, (text, _) in TOUCHES.items())
    write_sigml(tmp_path / "signs/all.sigml", *signs)
    armature, meshes, faults = signlang.add_signer(), Meshes(), []
    timeline = signlang.build_sentence(armature, " ".join(TOUCHES), tmp_path / "signs")
    right, left = (np.concatenate([meshes.hand(s), meshes.forearm(s)]) for s in (".R", ".L"))
    for segment in (segment for segment in timeline.segments if segment.kind == "sign"):
        touched = TOUCHES[segment.gloss][1]
        for frame in ((2 * segment.start + segment.end) // 3, segment.end)[touched == "end" :]:
            meshes.at_frame(1 + frame)
            gap = meshes.gap(right, left if touched == "hands" else meshes.body)
            faults += [(segment.gloss, frame, gap)] * (abs(gap) > 0.006)
    assert not faults, str(faults)


def test_the_head_the_trunk_and_the_shoulders_move(tmp_path):
    def moved(element, landmark):
        plain = Alone(FLAT, tmp_path)[landmark]
        return (Alone(h_sigml(FLAT, nonmanual=element), tmp_path)[landmark] - plain)[-1]

    assert moved('<hnm_body tag="TF"/>', "head")[1] < -0.03
    assert moved('<hnm_body tag="TL"/>', "head")[0] > 0.03
    assert moved('<hnm_head tag="SR"/>', "leftEye")[0] < -0.01
    assert moved('<hnm_head tag="NF"/>', "leftEye")[2] < -0.008
    for side in ("right", "left"):
        assert moved('<hnm_shoulder tag="UB"/>', f"{side}UpperArm")[2] > 0.02
    assert distance(moved('<hnm_shoulder tag="UB"/>', "rightHand")) < 0.002


def test_the_face_mouths_sampa_unless_mouthing_is_off_or_given(bpy, tmp_path):
    face = '<hnm_mouthpicture picture="mo:f"/><hnm_eyebrows tag="RB"/>'
    write_sigml(tmp_path / "signs/TEST.sigml", h_sigml(f"{FLAT} moveo", nonmanual=face))
    armature = signlang.add_signer()
    keys = bpy.data.objects["Body"].data.shape_keys.key_blocks

    def peaks(text, **settings):
        timeline = signlang.build_sentence(
            armature, text, tmp_path / "signs", signlang.Settings(**settings)
        )
        names, values = ("viseme_PP", "viseme_O", "viseme_FF", "browInnerUp"), []
        for frame in range(timeline.segments[1].start, timeline.segments[1].end + 1):
            bpy.context.scene.frame_set(1 + frame)
            values.append([keys[name].value for name in names])
        return np.max(values, axis=0), np.argmax(values, axis=0)

    most, when = peaks("TEST")
    assert most.min() > 0.85
    assert when[0] < when[1] < when[2]
    for most, _ in (peaks("TEST", mouthing=False), peaks("TEST(mouth=off)")):
        assert most[:3].max() == 0 < most[3]


def test_a_written_sign_is_placed_mirrored_and_pointed_at(tmp_path):
    written = f"{FLAT} moved smallmod"
    plain, placed = Alone(written, tmp_path), Alone(written, tmp_path, "TEST@left IX:TEST")
    assert placed["rightHand"][0, 0] > plain["rightHand"][0, 0] + 0.15
    point = placed.signed.segments("point")[0]
    assert distance(point["target"], placed["rightMiddleProximal"].mean(axis=0)) < 0.1
    mirrored = Alone(written, tmp_path, hand="left")
    assert np.allclose(mirrored["leftHand"] * (-1, 1, 1), plain["rightHand"], atol=1e-3)


def test_keyed_signs_have_the_same_powers(tmp_path):
    (tmp_path / "KEYED.sign").write_text(
        "loose\n"
        "0 right shape hamfinger2 hamfingerhookmod, fingers out, palm down, at chest 20 out\n"
        "0.6 right move 14 right, zigzag 2 up 2 times\n"
        "1.2 right wrist twisting 20\n"
        "1.8 right circle up then 10 left 4 wide 0.5 times\n"
        "2.2 right fingers up, palm in, with index tip, near chin and mouth\n"
        "0 to 1 pose Brows-Up\n1 to 2 mouth pA\n"
    )
    signed = sign("KEYED", tmp_path, tmp_path, liveliness=0)
    frames = signed.frames(signed.segments("sign")[0])
    palm, tip = signed.palm()[frames], signed["rightIndexDistal:end"][frames]
    assert np.ptp(palm[:19, 2]) == pytest.approx(0.036, abs=0.006)
    assert np.ptp(tip[19:36], axis=0).max() > 0.02 > 4 * np.ptp(palm[19:36], axis=0).max()
    assert np.ptp(palm[36:55], axis=0) == pytest.approx([0.09, 0, 0.018], abs=0.004)
    assert distance(tip[-1], signed["head"][frames][-1]) < 0.17
    face = signlang.open_lexicon(tmp_path).take("KEYED").face
    assert face["browInnerUp"][30] > 0.8 > face["browInnerUp"][90]
    assert 60 < face["viseme_PP"].argmax() < face["viseme_aa"].argmax()


def test_crossed_forearms_lie_one_before_the_other_at_their_places(tmp_path):
    made = Alone("symmlr flathand extfingerul palml lrat chest close", tmp_path)
    right, left = made["rightHand"][0], made["leftHand"][0]
    assert 0.1 < right[0] - left[0] < 0.25
    assert left[1] - right[1] > 0.05
