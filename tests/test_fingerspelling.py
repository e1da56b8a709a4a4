"""Which letters spell a word, and where and for how long each is held."""

import shutil

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from support.playing import degrees_between, distance, sign

ASL = "demo-asl"


@pytest.mark.parametrize("real", [False, True])
def test_spelling_holds_each_letter_in_one_place_and_shows_a_double_twice(real, request, tmp_path):
    signed = sign(
        "fs-ANNAGP fs-JZ",
        request.getfixturevalue("asl") if real else ASL,
        tmp_path,
        fps=60,
        spelling_rate=4,
    )
    *still, j, z = signed.segments("letter")
    assert np.allclose(np.diff([letter["start"] for letter in still]), 0.25, atol=0.02)
    spots = distance([signed.centroid(letter) for letter in still], signed.centroid(still[0]))
    assert 0.025 < spots[2] < 0.045
    assert np.delete(spots, 2).max() < 0.005
    for letter in still:
        assert distance(np.ptp(signed.palm()[signed.frames(letter)], axis=0)) < 0.04
    for letter, finger in ((j, "Little"), (z, "Index")):
        assert (
            distance(
                np.diff(signed[f"right{finger}Distal:end"][signed.frames(letter)], axis=0)
            ).sum()
            > 0.15
        )


def test_a_letter_of_several_characters_matches_first_and_numbers_are_spelled(own_signs, tmp_path):
    for letter in ("SCH", "S", "C", "H", "U", "4", "2"):
        shutil.copy(own_signs / "STILL.bvh", own_signs / f"{letter}.bvh")
    assert [s["gloss"] for s in sign("fs-SCHUSH 42", own_signs, tmp_path).segments("letter")] == [
        "SCH",
        "U",
        "S",
        "H",
        "4",
        "2",
    ]


@pytest.mark.parametrize(
    ("prefix", "topic", "row", "is_word"),
    [
        ("", "alphabet", "me,", True),
        ("", "alphabet", ",people", True),
        ("fs-", "", ",", True),
        ("", "alphabet", ",", False),
        ("", "ABC", "i,ABC", False),
        ("fs-", "", "me,alphabet", False),
    ],
)
def test_a_word_of_one_letter_does_not_stand_in_for_that_letter(
    prefix, topic, row, is_word, own_signs, tmp_path
):
    for gloss in (f"{prefix}K", f"{prefix}M", "I"):
        shutil.copy(own_signs / "STILL.bvh", own_signs / f"{gloss}.bvh")
    table = f"gloss,words,topic\n{prefix}K,,{topic}\n{prefix}M,,{topic}\nI,{row}\n"
    (own_signs / "lexicon.csv").write_text(table)
    if is_word:
        with pytest.raises(SignLangError, match=r"no letter 'I'.*taken for a word"):
            sign("fs-KIM", own_signs, tmp_path)
    else:
        assert sign("fs-KIM", own_signs, tmp_path).segments("letter")[1]["gloss"] == "I"


def test_schule_begins_with_one_letter_and_each_letter_is_held(tmp_path):
    signlang.copy_lexicon("demo-asl", tmp_path / "signs")
    shutil.copy(tmp_path / "signs/B.sign", tmp_path / "signs/SCH.sign")
    signed = sign("fs-SCHULE", tmp_path / "signs", tmp_path)
    assert [letter["gloss"] for letter in signed.segments("letter")] == ["SCH", "U", "L", "E"]
    for letter in signed.segments("letter"):
        tip = signed["rightIndexDistal:end"][signed.frames(letter)]
        assert letter["end"] - letter["start"] > 0.09
        assert distance(np.ptp(tip, axis=0)) < 0.01


def test_an_unknown_name_is_spelled_or_refused_by_name(tmp_path):
    with pytest.raises(SignLangError, match="'ZOE'"):
        sign("HELLO ZOE", "demo-asl", tmp_path)
    signed = sign(signlang.gloss("Hello Zoe")[0].notation, "demo-asl", tmp_path)
    assert [segment["gloss"] for segment in signed.segments("letter")] == list("ZOE")


def test_a_word_is_spelled_letter_by_letter_even_where_it_is_a_sign(tmp_path):
    assert [
        s["gloss"] for s in sign("fs-No fs-O'7", "demo-asl", tmp_path).segments("letter")
    ] == list("NOO7")
    with pytest.raises(SignLangError, match="no letter 'Ë' to spell ZOË"):
        sign("fs-ZOË", "demo-asl", tmp_path)


@pytest.mark.parametrize("place", ["left", "right"])
def test_letters_at_a_place_stand_nearly_as_upright_as_they_do_elsewhere(place, tmp_path):
    signed = sign(f"fs-BUD fs-BUD@{place}", ASL, tmp_path)
    hand = signed["rightMiddleProximal"] - signed["rightHand"]
    leans = [
        degrees_between(hand[signed.last(own)], (0, 0, 1)) for own in signed.segments("letter")
    ]
    assert np.abs(np.subtract(leans[3:], leans[:3])).max() < 20
