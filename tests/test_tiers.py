"""Each hand, the trunk, the head and the face have a tier, which says what the body really does."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.language.notation import write
from signlang.signlang_addon.signing.timeline import in_sequence
from support.composing import composed, leading


def told(tier):
    """What a tier says between the rests at the sentence's ends."""
    return ", ".join(f"{phase.doing} {phase.name}".strip() for phase in tier.phases[1:-1])


@pytest.mark.parametrize(
    ("text", "other_hand"),
    [
        ("YES IX:me NO", ""),
        ("BOOK IX IX:me YES", "signing BOOK, keeping BOOK"),
        ("BOOK(hold=0.2) , IX", "signing BOOK, keeping BOOK"),
        ("BOOK IX(drop) IX:me BOOK", "signing BOOK, resting, signing BOOK"),
        ("BOOK IX:left(hand=left) IX:me", "signing BOOK, pointing left, keeping BOOK"),
        ("YES IX:left(hand=left) IX:me", "pointing left"),
        ("BOOK YES(ndomarm=<hold>) IX:me", "signing BOOK, keeping BOOK"),
        ("YES NO(ndomarm=<hold>)", ""),
        ("YES(ndomarm=NO) IX:me YES(ndomarm=IX)", "signing NO, keeping NO, pointing you"),
    ],
)
def test_the_other_hand_signs_points_keeps_a_pose_or_rests(text, other_hand):
    assert told(composed(text).tiers.hands["left"]) == other_hand


def test_a_hand_keeps_its_sign_in_one_phase_while_the_other_points_twice():
    timeline = composed("BOOK IX IX:me YES", hand="left")
    book, _, second, _ = leading(timeline)
    tiers = timeline.tiers.by_name()
    assert tiers["other_hand"] is timeline.tiers.hands["right"]
    assert told(tiers["dominant_hand"]) == "signing BOOK, pointing BOOK, pointing me, signing YES"
    keeping = tiers["other_hand"].phases[2]
    assert (keeping.doing, keeping.start, keeping.end) == ("keeping", book.end, second.end)


def test_the_head_looks_at_a_locus_and_comes_back_for_a_person():
    text = "HOUSE@left IX(hold=0.3) IX:me YES"
    timeline = composed(text)
    assert told(timeline.tiers.head) == "looking left, looking HOUSE, resting, signing YES"
    looking, pointed = timeline.tiers.head.phases[2], timeline.utterances()[1]
    assert (looking.start, looking.end) == (pointed.start, pointed.end)
    assert looking.target == pytest.approx(pointed.segments[0].targets[0][1], abs=1e-4)
    assert "looking" not in told(composed(text, gaze=False).tiers.head)


def test_the_face_stays_on_through_adjacent_spans_and_mouths_a_spelled_word_whole():
    timeline = composed("[q: YES] [q: [neg: fs-AB]] IX:me")
    yes, word, _ = timeline.utterances()
    assert {(p.doing, p.name, p.start, p.end) for p in timeline.tiers.face.phases} == {
        ("showing", "q", yes.start, word.end),
        ("mouthing", "yes", yes.start, yes.end),
        ("showing", "neg", word.start, word.end),
        ("mouthing", "AB", word.start, word.end),
    }


def test_a_resting_hand_is_down_and_one_that_keeps_a_pose_is_up_and_still():
    chance, seen = random.Random(17), set()
    words = [
        "BOOK",
        "YES",
        "YES(ndomarm=<hold>)",
        "IX:left(hand=left)",
        "IX:me(drop)",
        "IX:you",
        ",",
    ]
    for _ in range(8):
        timeline = composed(" ".join(chance.sample(words, 5)))
        for side, tier in timeline.tiers.hands.items():
            wrist = timeline.body.positions(timeline.clip(), [f"{side}Hand"])[:, 0]
            assert (tier.phases[0].start, tier.now.end) == (0, timeline.frames - 1)
            assert all(a.start <= a.end <= b.start for a, b in pairwise(tier.phases))
            for phase in tier.phases:
                path = wrist[phase.start : phase.end + 1]
                lift = path[:, 2].max() - wrist[0, 2]
                assert lift < 0.03 if phase.doing == "resting" else lift > 0.1
                if phase.doing == "keeping":
                    assert np.ptp(path, axis=0).max() < 0.03, write(timeline.sentence)
                seen.add(phase.doing)
    assert seen == {"resting", "signing", "pointing", "keeping"}


def test_sentences_in_sequence_keep_their_spans_and_their_hands():
    first, second = composed("[q: YES]"), composed("[q: NO]", hand="left")
    whole = in_sequence([(5, first), (100, second)])
    assert write(whole.sentence) == "[q: YES] [q: NO]"
    assert [told(whole.tiers.hands[side]) for side in ("right", "left")] == [
        "signing YES",
        "signing NO",
    ]
    signing, no = whole.tiers.hands["left"].phases[1], whole.utterances()[1]
    assert (signing.item, signing.start, signing.end) == (1, no.start, no.end)


def test_the_json_timeline_has_the_tiers(tmp_path):
    signlang.make("[q: BOOK IX]", tmp_path / "s.json")
    data = json.loads((tmp_path / "s.json").read_text())
    book, point = (s for s in data["segments"] if s["kind"] != "transition")
    assert data["dominant"] == "right"
    assert list(data["tiers"]) == ["dominant_hand", "other_hand", "trunk", "head", "face"]
    assert data["tiers"]["other_hand"] == [
        {"kind": "signing", "name": "BOOK", "start": book["start"], "end": book["end"]},
        {"kind": "keeping", "name": "BOOK", "start": book["end"], "end": point["end"]},
    ]
    assert data["tiers"]["dominant_hand"][1]["target"] == point["target"]
