"""The notation of sentences."""

import random
import re
from pathlib import Path

import pytest

from signlang import SignLangError
from signlang.signlang_addon.language.notation import parse, write
from signlang.signlang_addon.language.sentence import Pause, Point, Sentence, Settings, Sign
from signlang.signlang_addon.language.spans import Span
from signlang.signlang_addon.lexicon.entries import Entry, Lexicon

GLOSSES = [
    "RAIN",
    "NAHA",
    "THANK YOU",
    "#JOB",
    "A+B",
    "CL:3",
    "PRO(1)",
    "R&D",
    "U.S.",
    "雨",
    "IX:1p",
]
LEXICON = Lexicon(Path("signs"), [Entry(gloss, Path(gloss)) for gloss in GLOSSES], None)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("rain", [Sign("RAIN")]),
        ("RAIN( in = 0.4, OUT=1.1 )", [Sign("RAIN", 0.4, 1.1)]),
        ("RAIN(speed=1.5,hold=.3,hand=left)", [Sign("RAIN", hand="left", speed=1.5, hold=0.3)]),
        ("ix IX:naha(shake)", [Point(), Point(("NAHA",), shake=True)]),
        ("IX:NAHA&RAIN IX:R&D", [Point(("NAHA", "RAIN")), Point(("R&D",))]),
        (
            "thank-you #job A+B CL:3 IX:1p",
            [Sign(g) for g in ("THANK YOU", "#JOB", "A+B", "CL:3", "IX:1p")],
        ),
        (
            "PRO(1) PRO(1)(speed=2) IX:CL:3",
            [Sign("PRO(1)"), Sign("PRO(1)", speed=2), Point(("CL:3",))],
        ),
        (
            "RAIN,NAHA. U.S., 雨。",
            [
                Sign("RAIN"),
                Pause(),
                Sign("NAHA"),
                Pause(True),
                Sign("U.S."),
                Pause(),
                Sign("雨"),
                Pause(True),
            ],
        ),
        ("RAIN(in=0.1,out=0.5).", [Sign("RAIN", 0.1, 0.5), Pause(True)]),
    ],
)
def test_what_is_written_means(text, items):
    sentence = parse(text, LEXICON)
    assert list(sentence.items) == items
    assert parse(write(sentence), LEXICON) == sentence


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "NAHA RIAN",
            "Word 2, 'RIAN': there is no sign 'RIAN' in the lexicon signs. Did you mean RAIN?",
        ),
        ("RAIN(sped=2)", "Did you mean speed?"),
        ("RAIN(speed=0)", "speed must be between"),
        ("RAIN(speed=nan)", "speed needs a number"),
        ("RAIN(hand=both)", "hand must be right or left"),
        ("RAIN(in=1,in=2)", "in is given twice"),
        ("RAIN(in=1", "a bracket is not closed"),
        ("IX:", "the sign to point at is missing"),
        ("IX:NAHA&RAIN&NAHA", "two places at most"),
        ("RAIN " * 10_001, "limit of 10,000"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_refused_by_word_and_cause(text, message):
    with pytest.raises(SignLangError, match=re.escape(message)):
        parse(text, LEXICON)


def test_any_text_gives_a_sentence_that_can_be_written_again_or_our_own_error():
    chance = random.Random(3)
    scraps = [
        *GLOSSES,
        *"(),.:&= ",
        " ",
        " ",
        "IX",
        "IX:",
        "(speed=2)",
        "(hand=left)",
        "(shake)",
        "1",
    ]
    read = 0
    for _ in range(3000):
        try:
            sentence = parse("".join(chance.choices(scraps, k=chance.randint(1, 6))), LEXICON)
        except SignLangError:
            continue
        read += 1
        assert parse(write(sentence), LEXICON) == sentence
    assert read > 200


ODD_GLOSSES = [
    *("HOUSE(1)", "KOMMEN(-von-hinten)", "BANK(river side)", "DSS(1-VERT):PERSON", "G(hold)"),
    *("SAD:(", "GLAD:)", "[cough]", "X[2]", "R&D", "YES,BUT", "U.S.A.", "A=B", "C++", "ME@HOME"),
    *("$INDEX1^*", "WHAT?", "IX:1p", "IX(arc)", "fs-BANK", "I LOVE YOU", "#JOB", "1/2", "0.5"),
    *("A-B-C-D-E-F-G-H-I-J-K-L-M-N", "雨(あめ)", "بيت(٢)", "left", "İKİ", "STRAßE"),
]


def odd_gloss(chance, number):
    marks = chance.choices("()[]@+&,.:=-/", k=3)
    return chance.choice([f"P{number}{{}}Q{{}}R{{}}", f"{{}}P{number}{{}}{{}}Q"]).format(*marks)


def test_any_gloss_stands_wherever_a_gloss_can():
    chance = random.Random(14)
    glosses = ODD_GLOSSES + [odd_gloss(chance, number) for number in range(150)]
    lexicon = Lexicon(Path("signs"), [Entry(gloss, Path("a.bvh")) for gloss in glosses], None)
    for _ in range(1200):
        gloss, first, second = chance.sample(glosses, 3)
        one, two = (name.replace("left", "LEFT") for name in (first, second))
        options = chance.choice([{}, {"speed": 1.5, "hand": "left"}, {"ndomarm": second}])
        options |= chance.choice([{}, {"domarm": first, "hold": 0.5}])
        spans = (Span("q", 1, 2), Span("neg", 1, 2))[: chance.randrange(3)]
        item = chance.choice(
            [
                Sign(gloss, repeat=2 * (gloss[-1] != "+"), **options),
                Sign(gloss, place=chance.choice(["up-left", one]), **options),
                Sign(gloss, origin="me", place=one, **options),
                Sign(gloss, origin=one, place="far-right", repeat=1, **options),
                Point((one,), **options),
                Point((one, two), **options),
            ]
        )
        sentence = Sentence((Sign(second), item, Pause(), Sign(first)), spans)
        assert parse(write(sentence), lexicon) == sentence, write(sentence)


def test_a_bracket_in_a_gloss_is_no_option():
    lexicon = Lexicon(Path("signs"), [Entry(g, Path(g)) for g in ("HOUSE(1)", "GOOD(2)")], None)
    text = "HOUSE(1)@left, IX:HOUSE(1) house(1)( ndomarm = good(2), hold=1 )+."
    assert parse(text, lexicon).items == (
        Sign("HOUSE(1)", place="left"),
        Pause(),
        Point(("HOUSE(1)",)),
        Sign("HOUSE(1)", ndomarm="GOOD(2)", hold=1, repeat=1),
        Pause(True),
    )
    with pytest.raises(SignLangError, match=r"no sign 'HOUSE\(3\)'.*mean HOUSE\(1\)"):
        parse("HOUSE(3)@left", lexicon)


def test_places_may_be_a_dictionary_of_lists():
    pairs = (("school", (-0.2, -0.35, 0.0)),)
    assert {Settings(places={"school": [-0.2, -0.35, 0]})} == {Settings(places=pairs)}
    with pytest.raises(SignLangError, match="three numbers"):
        Settings(places={"school": (1, 2)})
