"""The body takes part, each hand has its own time, and no sign loses its meaning by that."""

import random
import shutil

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.avoidance import Arms
from signlang.signlang_addon.motion.vector import Y, length, reject, unit
from signlang.signlang_addon.support.caches import forget_all
from support.composing import BODY, at, composed, leading
from support.liveliness import faults_of, measure, varied_sentence
from support.playing import sign
from support.programmes import subrip


def angles(clip, role):
    """Degrees by which a part faces to the signer's left, and down."""
    x, y, z = quat.rotate(BODY.bones(clip, [role])[:, 0], -Y).T
    return np.degrees(np.arctan2(x, -y)), np.degrees(np.arcsin(-z))


def sentences(count, plain=False):
    chance, glosses = random.Random(17), sorted(entry.gloss for entry in signlang.open_lexicon())
    words = [gloss for gloss in glosses if len(gloss) > 1]
    letters = [gloss for gloss in glosses if len(gloss) == 1 and gloss.isalpha()]
    return [varied_sentence(chance, words, letters, plain) for _ in range(count)]


def test_plain_sentences_move_as_much_as_a_signers():
    timelines = [composed(text) for text in sentences(9, plain=True)]
    found = [measure(timeline) for timeline in timelines]
    assert 1 < np.median([own.shoulders for own in found]) < 5
    assert 2.5 < np.median([own.head for own in found]) < 10
    assert sum(own.still for own in found) < 0.06 * sum(own.frames for own in found)
    assert np.median([seconds for own in found for seconds in own.rises]) >= 0.5
    assert np.median([seconds for own in found for seconds in own.falls]) >= 0.5
    assert [fault for timeline in timelines for fault in faults_of(timeline)] == []


def test_contacts_still_touch_points_still_hit_and_nothing_is_forced():
    for text in sentences(8):
        lively, still = composed(text), composed(text, liveliness=0)
        assert faults_of(lively) == [], text
        for now, before in zip(leading(lively), leading(still), strict=True):
            for side, target in now.targets:
                knuckle, tip = (
                    at(now.clip, f"{side}Index{p}")[-1] for p in ("Proximal", "Distal:end")
                )
                assert length(reject(target - tip, unit(tip - knuckle))) < 0.01, text
            for gaps in (
                lambda a: a.in_body("right")[0].max(1),
                lambda a: a.in_each_other.max((1, 2)),
            ):
                own, was = (gaps(Arms(BODY, segment.clip)) for segment in (now, before))
                assert now.targets or own[was > -0.003].min(initial=0) > -0.01, (text, now.gloss)


def test_the_same_sentence_always_moves_the_same_and_a_left_hander_mirrors_it():
    text = "MOTHER KNOW HOUSE, IX:me WANT BOOK"
    first = composed(text).clip()
    forget_all()
    assert composed(text).clip().digest == first.digest
    mirrored = composed(text, hand="left").clip()
    for role in (BODY.top, "head"):
        (left, down), (right, same) = angles(first, role), angles(mirrored, role)
        assert np.abs(left + right).max() < 0.2 > np.abs(down - same).max()


def test_liveliness_scales_the_trunk_and_the_head_and_the_eyes_stay_on_the_viewer():
    none, usual, double = (composed("HELLO MY NAME", liveliness=n).clip() for n in (0, 1, 2))
    for role in (BODY.top, "head"):
        assert np.abs(angles(none, role)).max() < 1e-4
        assert np.ptp(angles(double, role)[0]) == pytest.approx(
            2 * np.ptp(angles(usual, role)[0]), 0.1
        )
    assert np.abs(angles(usual, "leftEye")).max() < 0.5


def test_the_trunk_turns_after_a_hand_that_reaches_across():
    near, across = (leading(composed(f"YES@{place}"))[0].clip for place in ("right", "far-left"))
    assert angles(across, BODY.top)[0].mean() > angles(near, BODY.top)[0].mean() + 15


def test_a_recording_keeps_its_own_trunk_and_head(signs):
    lively, still = (composed("NAHA RAIN IX, DREAM", signs, liveliness=n) for n in (1, 0))
    for now, before in zip(leading(lively), leading(still), strict=True):
        assert (now.clip.digest == before.clip.digest) == (now.kind == "sign")


def test_hands_that_go_to_and_fro_shake_no_head():
    left, _ = angles(composed("YES@left NO@right " * 3, gaze=False, speed=2).clip(), "head")
    shake, _ = angles(composed("[neg: YES NO YES]").clip(), "head")
    speeds = [np.abs(np.diff(own)).max() * 30 for own in (left, shake)]
    assert np.ptp(left[20:-20]) < np.ptp(shake) / 4
    assert speeds[0] < speeds[1] / 4


@pytest.mark.parametrize(
    ("text", "nods"),
    [
        ("IX:me WANT BOOK. YES", True),
        ("IX:me NOT WANT BOOK. YES", False),
        ("[neg: IX:me] WANT BOOK. YES", False),
        ("[topic: IX:me WANT BOOK]. YES", False),
        ("NOT HOUSE, BOOK. YES", False),
        ("NOT HOUSE. WANT BOOK. YES", True),
        ("[q: IX:you WANT] BOOK. YES", False),
        ("IX:me WANT BOOK, YES", False),
    ],
)
def test_a_phrase_ends_in_a_nod_unless_that_would_say_something_else(text, nods):
    timeline = composed(text)
    book, pause = leading(timeline)[-2], timeline.segments[-4]
    down = angles(timeline.clip(), "head")[1]
    assert (down[book.end] - max(down[book.end - 10], down[pause.end]) > 5) == nods
    assert "wide" not in timeline.face["eyes"]


@pytest.mark.parametrize("gloss", ["never(r)#1", "no_one", "DON'T-KNOW", "NOG_NIET", "YES"])
def test_a_negative_gloss_has_no_nod_however_its_lexicon_writes_it(gloss, tmp_path):
    shutil.copy(signlang.open_lexicon()["YES"].path, tmp_path / "sign.sign")
    (tmp_path / "lexicon.csv").write_text(f"gloss,file\n{gloss},sign.sign\n")
    assert (angles(composed(gloss, tmp_path).clip(), "head")[1].max() > 5) == (gloss == "YES")


def test_a_hand_at_the_face_goes_along_with_a_headshake():
    shaken, plain = (leading(composed(text))[0].clip for text in ("[neg: KNOW]", "KNOW"))
    assert np.ptp(angles(shaken, "head")[0]) > 15
    depths = [Arms(BODY, clip).in_body("right")[0].max(axis=1) for clip in (shaken, plain)]
    assert np.abs(np.subtract(*depths)).max() < 0.004


def test_the_head_does_not_snap_from_one_locus_to_another():
    clip = composed("MOTHER@left FATHER@right MOTHER@left", pace="fluent", fps=60).clip()
    assert np.abs(np.diff(angles(clip, "head")[0])).max() * 60 < 200


def test_between_cues_the_signer_breathes_and_a_second_hand_sinks_in_the_next_sign(tmp_path):
    cues = (1, 2, "BOOK"), (2.3, 3.5, "MOTHER"), (10, 11, "YES")
    signed = sign(subrip(tmp_path / "a.srt", *cues), "demo-asl", tmp_path)
    assert np.ptp(signed["head"][150:260], axis=0).max() > 0.002
    height, mother = signed["leftHand"][:, 2], signed.frames(signed.segments("sign")[1])
    assert height[mother][0] - height[mother][-1] > 0.06


def test_the_second_hand_sets_off_in_the_sign_before_and_sinks_in_the_sign_after():
    timeline, apart = (composed("KNOW HOUSE MOTHER", overlap=own) for own in (True, False))
    height = at(timeline.clip(), "leftHand")[:, 2] - at(timeline.clip(), "leftHand")[0, 2]
    know, _, mother = leading(timeline)
    assert max(height[know.start], height[mother.end]) < 0.01
    assert min(height[know.end], height[mother.start]) > 0.06
    assert np.abs(np.diff(height, 2)).max() * 30**2 < 16
    first, last = (own for own in timeline.tiers.hands["left"].phases if own.doing == "resting")
    assert (first.end, last.start) == (know.end - 12, mother.start + 12)
    assert np.ptp(at(leading(apart)[0].clip, "leftHand")[:, 2]) < 0.01


def test_the_second_hand_stays_up_between_close_signs_and_rests_between_far_ones():
    close, far = composed("BOOK YES(speed=2) HOUSE"), composed("BOOK YES MOTHER HOUSE")
    lowest = []
    for timeline in (close, far):
        height = at(timeline.clip(), "leftHand")[:, 2]
        lowest.append(
            height[leading(timeline)[0].end : leading(timeline)[-1].start].min() - height[0]
        )
    assert lowest[0] > 0.12
    assert lowest[1] < 0.01
    assert [own.doing for own in close.tiers.hands["left"].phases][1:-1] == ["signing"] * 2


def test_a_long_hold_breathes_and_a_held_point_stays_on_its_locus():
    timeline = composed("HOUSE@left IX(hold=7)")
    hold, (_, target) = timeline.segments[-2], leading(timeline)[1].targets[0]
    lift = at(hold.clip, "leftUpperArm")[:, 2]
    assert 0.002 < np.ptp(lift) < 0.015
    assert ((lift[1:-1] > lift[:-2]) & (lift[1:-1] >= lift[2:] - 1e-9)).sum() == 2
    knuckle, tip = (at(hold.clip, f"rightIndex{part}") for part in ("Proximal", "Distal:end"))
    assert length(reject(target - tip, unit(tip - knuckle))).max() < 0.003


def test_a_correction_changes_no_other_sign(bpy):
    armature = signlang.add_signer()
    before = signlang.build_sentence(armature, "YES HOUSE IX NO")
    bench = signlang.workbench(armature)
    bpy.context.scene.frame_set(bench.extent_of(1).start)
    bpy.ops.signlang.move_hand(offset=(0, -0.08, 0.05))
    was, now = leading(before), leading(bench.timeline())
    assert length(at(now[1].clip, "rightHand") - at(was[1].clip, "rightHand"))[0] > 0.08
    assert [now[n].base.digest == was[n].base.digest for n in (0, 1, 3)] == [True] * 3
