"""Grammar that needs two hands or the body: role shift, a kept hand, nods, and the point at oneself."""

import re
from pathlib import Path

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.formats import elan
from signlang.signlang_addon.language.notation import write
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.avoidance import Arms
from signlang.signlang_addon.motion.vector import X, Y, angle_between, length, reject, unit
from signlang.signlang_addon.signing.checks import check
from signlang.signlang_addon.support.errors import SignLangError
from support.composing import BODY, at, composed, leading

HANDS = pytest.mark.parametrize(("hand", "far"), [("right", "left"), ("left", "right")])


def facing(clip, role):
    """Degrees to the signer's left."""
    ahead = quat.rotate(BODY.bones(clip, [role])[:, 0], -Y)
    return np.degrees(np.arctan2(ahead[:, 0], -ahead[:, 1]))


def finger(segment, side):
    """The index fingertip and the finger's direction, when a point ends."""
    tip = at(segment.clip, f"{side}IndexDistal:end")[-1]
    return tip, unit(tip - at(segment.clip, f"{side}IndexProximal")[-1])


def miss(segment, side, target):
    tip, line = finger(segment, side)
    return length(reject(target - tip, line))


def seen_from(clip, role, landmark):
    turn = BODY.bones(clip, [role])[:, 0]
    return quat.rotate(quat.inverse(turn), at(clip, landmark) - at(clip, role))


def faults(timeline):
    return [problem.message for problem in check(timeline) if problem.kind != "warning"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[as: YES]", "as needs a place or a sign"),
        ("[as=lefd: YES]", "Did you mean left"),
        ("[as=MOTHER: YES]", "a sign that was made before the span"),
        ("[keep=0.5: BOOK]", "keep takes no value"),
        ("BOOK IX(finger=1)", "a hand that is kept"),
        ("[keep: BOOK IX(finger=toe)]", "finger must be"),
        ("[keep: 2(hand=left) IX(finger=3)]", "It raises: index, middle."),
    ],
)
def test_what_cannot_be_signed_is_refused(text, message):
    with pytest.raises(SignLangError, match=re.escape(message)):
        composed(text)


@pytest.mark.parametrize("hand", ["right", "left"])
def test_a_role_shift_turns_the_body_and_the_persons_but_no_other_locus(hand):
    text = "IX:me IX:you me-GIVE-you IX:right HOUSE@centre MOTHER"
    plain = composed(text, hand=hand, liveliness=0)
    shifted = composed(f"[as=left: {text}]", hand=hand, liveliness=0)
    away = -1 if hand == "right" else 1
    me, you, give, right, house, mother = leading(shifted)
    for role in (BODY.top, "head", "leftEye"):
        assert 18 < away * facing(mother.clip, role).mean() < 30
        assert facing(shifted.clip(), role)[[0, -1]] == pytest.approx(0, abs=0.5)
    for own, usual in zip((me, you, give), leading(plain), strict=False):
        tips = (seen_from(s.clip, BODY.top, f"{hand}IndexDistal:end")[-1] for s in (own, usual))
        assert length(np.subtract(*tips)) < 0.04
    assert away * (finger(you, hand)[1] - finger(leading(plain)[1], hand)[1])[0] > 0.25
    assert miss(right, hand, leading(plain)[3].targets[0][1]) < 0.01
    assert length(house.performance.centroid - leading(plain)[4].performance.centroid) < 0.01
    thumbs = (
        seen_from(s.clip, "head", f"{hand}ThumbDistal:end") for s in (mother, leading(plain)[5])
    )
    assert length(np.subtract(*thumbs)).max() < 0.001
    assert {phase.doing for phase in shifted.tiers.trunk.phases[1:-1]} == {"shifting"}
    assert not faults(shifted)


def test_the_signer_takes_the_part_of_a_sign_and_comes_out_of_it_between_two_turns():
    timeline = composed("mother@left [as=mother: YES] [as=MOTHER: NO [as=me: YES]] [as=right: NO]")
    assert "[as=MOTHER: YES] [as=MOTHER: NO" in write(timeline.sentence)
    _, first, second, own, third = leading(timeline)
    turn = facing(timeline.clip(), BODY.top)
    assert [round(turn[s.end] / 21) for s in (first, second, own, third)] == [-1, -1, 0, 1]
    assert turn[first.end : second.start].max() > -10
    assert np.abs(np.diff(turn)).max() * timeline.fps < 150


def test_small_spans_do_one_thing():
    plain = composed("YES NO", blinks=False)
    for name in ("brows-up", "brows-down", "squint", "puff"):
        timeline = composed(f"[{name}=0.5: YES] NO", blinks=False)
        yes, no = leading(timeline)
        assert list(timeline.face["grammar"]) == [name]
        assert timeline.face["grammar"][name][[yes.end, no.end]] == pytest.approx([0.5, 0])
        assert (yes.mouth, no.mouth) == ("" if name == "puff" else "yes", "no")
        assert timeline.clip().digest == plain.clip().digest


def test_the_head_nods_and_a_hand_on_it_goes_along():
    plain, nodding = (composed(text, liveliness=0) for text in ("YES MOTHER", "[nod: YES MOTHER]"))
    assert not nodding.face["grammar"]
    assert not nodding.face["emotion"]
    down = -quat.rotate(BODY.bones(nodding.clip(), ["head"])[:, 0], -Y)[:, 2]
    assert 8 < np.degrees(down.max()) < 13
    assert down[[0, -1]] == pytest.approx(0, abs=1e-3)
    assert np.abs(facing(nodding.clip(), "head")).max() < 0.1
    still, moved = (leading(own)[1].clip for own in (plain, nodding))
    touches = -Arms(BODY, still).in_body("right")[0].max(axis=1) < 0.01
    thumbs = (seen_from(clip, "head", "rightThumbDistal:end")[touches] for clip in (still, moved))
    assert length(np.subtract(*thumbs)).max() < 0.002


@HANDS
def test_a_hand_keeps_its_sign_while_the_other_points_at_it_spells_and_signs(hand, far):
    timeline = composed("[keep: HOUSE IX fs-AN , WANT MOTHER IX:HOUSE] IX:me", hand=hand)
    house, first, *_, second, me = leading(timeline)
    for role in (f"{far}Hand:middle", f"{far}IndexDistal:end"):
        path = at(timeline.clip(), role)[house.end : second.end + 1]
        assert length(path - path[0]).max() < 0.01
    for point in (first, second):
        assert miss(point, hand, at(house.clip, f"{far}Hand:middle")[-1]) < 0.01
    assert at(me.clip, f"{far}Hand")[-1, 2] < at(house.clip, f"{far}Hand")[-1, 2] - 0.15
    keeping = timeline.tiers.hands[far].phases[2]
    assert (keeping.doing, keeping.start, keeping.end) == ("keeping", house.end, second.end)
    assert not check(timeline)


@HANDS
def test_a_list_is_counted_off_on_the_kept_fingers(hand, far):
    text = "[keep: 3@centre(hand=left) IX(finger=1) YES IX(finger=2) [as=left: IX(finger=middle)]]"
    timeline = composed(text, hand=hand, point="place")
    points = [segment for segment in timeline.segments if segment.kind == "point"]
    for point, digit in zip(points, ("Thumb", "Index", "Middle"), strict=True):
        tip = at(point.clip, f"{far}{digit}Distal:end")[-1]
        assert length(finger(point, hand)[0] - tip) < 0.015
        assert miss(point, hand, tip) < 0.002
    assert not check(timeline)


def test_the_hands_make_room_for_each_other():
    timeline = composed("[keep: 5@right(hand=left) YES HOUSE NO@right fs-AB IX:right]")
    assert Arms(BODY, timeline.clip()).in_each_other.max() < 0.0045
    placed = leading(composed("NO@right"))[0].performance.centroid
    assert length(leading(timeline)[3].performance.centroid - placed) < 0.001


def test_a_kept_hand_is_lent_to_a_sign_in_which_the_hands_touch():
    timeline = composed("[keep: 5(hand=left) BOOK YES BOOK(ndomarm=<hold>)]", liveliness=0)
    five, book, *rest = leading(timeline)
    assert book.clip.digest == leading(composed("BOOK", liveliness=0))[0].clip.digest
    for segment in rest:
        assert length(at(segment.clip, "leftHand") - at(five.clip, "leftHand")[-1]).max() < 0.002
    assert ["joins in" in warning for warning in timeline.warnings] == [True]
    assert "Write YES(hand=left)" in composed("[keep: YES NO]").warnings[0]


def test_each_keep_has_its_own_sign_or_point():
    timeline = composed("[keep: HOUSE YES] [keep: IX:left(hand=left) NO]", liveliness=0)
    house, yes, point, no = (at(segment.clip, "leftHand")[-1] for segment in leading(timeline))
    assert max(length(yes - house), length(no - point)) < 0.001 < 0.03 < length(point - house)


def test_a_kept_hand_keeps_the_corrected_pose_in_the_strips(bpy):
    bpy.ops.signlang.add_signer()
    armature, scene = bpy.context.object, bpy.context.scene
    signlang.build_sentence(armature, "HOUSE YES IX:HOUSE", signlang.open_lexicon())
    bench = signlang.workbench(armature)
    for row in range(3):
        timeline = bench.change(row, face=["keep", "as=LEFT"])
    assert write(timeline.sentence) == "[keep: [as=LEFT: HOUSE YES IX:HOUSE]]"
    bones = {role: armature.pose.bones[name] for role, name in timeline.body.bone_names().items()}

    def wrists(timeline):
        found = []
        for segment in leading(timeline):
            scene.frame_set(bench.line.start + segment.end)
            found.append(np.array(bones["leftHand"].head))
        return np.array(found)

    before = wrists(timeline)
    scene.frame_set(bench.line.start + leading(timeline)[0].end)
    forearm = bones["leftLowerArm"]
    forearm.rotation_quaternion = quat.mul(
        np.array(forearm.rotation_quaternion), quat.about(X, 0.3)
    )
    after = wrists(timeline := bench.add_control_point([forearm.name]))
    assert length(after[0] - before[0]) > 0.03
    assert length(after - after[0]).max() < 0.002
    point = leading(timeline)[2]
    assert miss(point, "right", at(point.clip, "leftHand:middle")[-1]) < 0.01


@pytest.mark.parametrize("hand", ["right", "left"])
def test_me_is_a_point_into_the_chest_wherever_that_is(hand):
    lean = "YES(torsoreloc=-8/0/0,torsoreloca=0/0.3/0)"
    for me in leading(composed(f"YES IX:me {lean} IX:me", hand=hand))[1::2]:
        inwards = quat.rotate(BODY.bones(me.clip, [BODY.top])[-1, 0], Y)
        assert angle_between(finger(me, hand)[1], inwards) < np.radians(30)
        depths = Arms(BODY, me.clip).in_body(hand)[0]
        assert depths[-1].max() > -0.012
        assert depths.max() < 0.002


def test_me_stays_out_of_the_body_after_real_signs(shared):
    text = "ISL_Thanks IX:me NGT_Thanks IX:me VGT_Thanks IX:me"
    for me in leading(composed(text, shared / "clips/thanks"))[1::2]:
        assert Arms(BODY, me.clip).in_body("right")[0].max() < 0.002


@pytest.mark.parametrize("name", ["s.eaf", "s.mms.csv"])
def test_files_give_the_same_spans_again(name, tmp_path):
    text = (
        "[keep: HOUSE [nod: IX] fs-AB] [keep: 2(hand=left) IX(finger=1) NO(ndomarm=<hold>)] "
        "[as=HOUSE: YES] [as=HOUSE: [puff: NO YES]]"
    )
    signlang.make(text, tmp_path / name)
    assert signlang.read_sentence(Path(tmp_path / name)) == (text, [])


def test_files_say_what_each_hand_does(tmp_path):
    text = "[keep: HOUSE YES fs-A] NO(ndomarm=YES)"
    timeline = composed(text)
    signlang.make(text, [tmp_path / "s.eaf", tmp_path / "s.mms.csv"])
    left = elan.Document(tmp_path / "s.eaf").tier("Left hand")
    assert [own.text for own in left] == ["HOUSE", "YES"]
    assert left[0].end == pytest.approx(leading(timeline)[2].end / 30, abs=0.002)
    rows = (tmp_path / "s.mms.csv").read_text().splitlines()[1:]
    assert [row.split(",")[6] for row in rows] == ["", "<HOLD>", "<HOLD>", "YES"]


def test_a_sign_on_the_other_hands_tier_is_kept_through_a_spelled_word(tmp_path):
    mark = elan.Annotation
    tiers = {"R": [mark(1.5, 2, "YES"), mark(2.3, 3, "fs-AB"), mark(3.5, 4, "NO")]}
    elan.write(tmp_path / "s.eaf", tiers | {"L": [mark(0.5, 3, "5")]}, {})
    file = signlang.SentenceFile(tmp_path / "s.eaf", ["R", "L"], timed=False)
    assert signlang.read_sentence(file) == ("[keep: 5(hand=left) YES fs-AB] NO", [])


def test_a_list_is_counted_off_in_the_sidebar(bpy, signer):
    bench, editor = signlang.workbench(signer), bpy.context.scene.signlang_editor
    bench.build("3(hand=left) IX", signlang.open_lexicon())
    for editor.row in (0, 1):
        editor.face = "keep"
    editor.finger = "middle"
    assert bench.text == "[keep: 3(hand=left) IX(finger=middle)]"
    bpy.context.scene.frame_set(bench.extent_of(1).end)
    bones, named = signer.pose.bones, bench.bone_map()
    tips = [bones[named[role]].tail for role in ("rightIndexDistal", "leftMiddleDistal")]
    assert (tips[0] - tips[1]).length < 0.03
