"""Text to gloss with the demo lexicons' rules and with rules of a user's own."""

import random
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

import signlang
from signlang.signlang_addon.formats.rules import read_rules
from signlang.signlang_addon.language.notation import parse
from signlang.signlang_addon.language.translation import MAX_CHARACTERS, translate
from signlang.signlang_addon.lexicon.entries import Entry, Lexicon
from signlang.signlang_addon.library.opening import open_lexicon
from signlang.signlang_addon.support.errors import SignLangError

MARKS = {"signed": "=", "replaced": ">", "spelled": "~"}


def demo(name, text):
    lexicon = open_lexicon(f"demo-{name}")
    return translate(text, lexicon, read_rules(lexicon.folder))


def told(draft):
    """The account in short: word=SIGNED, word>REPLACED, word~SPELLED and (left out)."""
    return "|".join(
        a.text + MARKS[a.how] + a.result if a.how in MARKS else f"({a.text})" for a in draft.account
    )


@pytest.fixture
def own(tmp_path):
    """Draft with some rules, and signs given as a gloss and its words."""

    def draft(text, rules="", letters="", **signs):
        (tmp_path / "rules.toml").write_text(rules, encoding="utf-8")
        entries = [Entry(gloss, Path(), details={"words": words}) for gloss, words in signs.items()]
        entries += [Entry(letter, Path()) for letter in letters]
        return translate(text, Lexicon(tmp_path, entries, None), read_rules(tmp_path))

    return draft


@pytest.mark.parametrize(
    ("name", "text", "notation"),
    [
        ("jsl", "那覇は雨でしょう", "NAHA IX:NAHA RAIN DREAM"),
        ("jsl", "名古屋と那覇では", "NAGOYA NAHA IX:NAGOYA IX:NAHA"),
        ("jsl", "私は母に赤い花を贈る", "I MOTHER RED FLOWER GIVE"),
        ("jsl", "彼は明日新しい車を買う。", "HE TOMORROW NEW CAR BUY"),
        ("csl", "大家好", "大家 好"),
        (
            "asl",
            "Hello, my name is Anna. What is your name?",
            "HELLO , MY NAME fs-ANNA . [whq: WHAT YOUR NAME]",
        ),
    ],
)
def test_the_sentences_of_the_published_methods_are_drafted(name, text, notation):
    assert demo(name, text).notation == notation


# Each is a lexicon, a text, its draft and its account.
FURTHER = """
asl
Are you deaf?
[q: YOU DEAF]
(Are)|you=YOU|deaf=DEAF

asl
Nice to meet you!
NICE MEET YOU
Nice=NICE|(to)|meet=MEET|you=YOU

asl
Sorry, I didn’t understand.
SORRY , ME [neg: NOT UNDERSTAND]
Sorry=SORRY|I=ME|didn’t>NOT|understand=UNDERSTAND

asl
Mum gave me 12 books yesterday
MOTHER GIVE ME fs-12 BOOK YESTERDAY
Mum=MOTHER|gave=GIVE|me=ME|12~fs-12|books=BOOK|yesterday=YESTERDAY

asl
Thank you. Where's the school, Dr. Lee?
THANK-YOU . [whq: WHERE SCHOOL] , fs-DR fs-LEE
Thank you=THANK-YOU|Where's>WHERE|(the)|school=SCHOOL|Dr~fs-DR|Lee~fs-LEE

asl
My dad studied signing at school.
MY FATHER LEARN SIGN SCHOOL IX:SCHOOL
My=MY|dad=FATHER|studied=LEARN|signing=SIGN|at>IX:SCHOOL|school=SCHOOL

asl
Don't you want help?
[q: [neg: NOT YOU WANT HELP]]
Don't>NOT|you=YOU|want=WANT|help=HELP

asl
As for Zoë, my name is Will.
[topic: fs-ZOE] IX:fs-ZOE , MY NAME fs-WILL
As for>IX:fs-ZOE|Zoë~fs-ZOE|my=MY|name is=NAME|Will~fs-WILL

asl
It will rain in Oslo and Bath tomorrow.
TOMORROW fs-OSLO fs-BATH IX:fs-OSLO IX:fs-BATH RAIN
(It)|(will)|rain in>IX:fs-OSLO IX:fs-BATH RAIN|Oslo~fs-OSLO|(and)|Bath~fs-BATH|tomorrow=TOMORROW

asl
I know who went; I hear
ME KNOW WHO GO , ME fs-HEAR
I=ME|know=KNOW|who=WHO|went=GO|I=ME|hear~fs-HEAR

asl
Do you know where two hundred and six houses are?
[q: YOU KNOW WHERE fs-206 HOUSE]
(Do)|you=YOU|know=KNOW|where=WHERE|two hundred and six~fs-206|houses=HOUSE|(are)

asl
who helped yourself
[whq: WHO HELP IX:you]
who=WHO|helped=HELP|yourself>IX:you

jsl
明日の名古屋の天気は雨でしょう。
TOMORROW NAGOYA IX:NAGOYA RAIN DREAM
明日=TOMORROW|(の)|名古屋=NAGOYA|の天気は>IX:NAGOYA|雨=RAIN|でしょう>DREAM

jsl
お母さんは花を買いましたか
[q: MOTHER FLOWER BUY]
お母さん=MOTHER|(は)|花=FLOWER|(を)|買いました=BUY|(か)

jsl
僕は車を買わない。彼が買った。
I CAR [neg: BUY] . HE BUY
僕=I|(は)|車=CAR|(を)|買わない>BUY|彼=HE|(が)|買った=BUY

jsl
ははははなをおくります
MOTHER FLOWER GIVE
はは=MOTHER|(は)|はな=FLOWER|(を)|おくります=GIVE

jsl
ナゴヤでは、雨ではありません
NAGOYA IX:NAGOYA , [neg: RAIN]
ナゴヤ=NAGOYA|では>IX:NAGOYA|雨=RAIN|(ではありません)

jsl
あなたの車は新しくないですか？
[q: IX:you CAR [neg: NEW]]
あなた>IX:you|(の)|車=CAR|(は)|新しくない>NEW|(です)|(か)

csl
各位都好吗
[q: 大家 好]
各位=大家|(都)|好=好|(吗)

csl
你很好，我不好。
IX:you 好 , IX:me [neg: 好]
你>IX:you|(很)|好=好|我>IX:me|(不)|好=好
"""


@pytest.mark.parametrize("case", FURTHER.strip().split("\n\n"), ids=lambda c: c.split("\n")[1])
def test_further_sentences_are_accounted_for_word_by_word(case):
    name, text, notation, account = case.split("\n")
    draft = demo(name, text)
    assert (draft.notation, told(draft)) == (notation, account)


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("7 seven ４２ 1,000", "7 7 fs-42 fs-1000"),
        ("twenty-one one two ten five", "fs-21 1 2 fs-10 5"),
        ("3 million two thousand twelve", "fs-3002012"),
        ("3.25%", "3 fs-POINT fs-25 fs-PERCENT"),
        ("007 B12", "fs-007 fs-B12"),
    ],
)
def test_numbers_in_digits_and_in_words_are_signed_or_spelled(text, notation):
    assert demo("asl", text).notation == notation


def test_numbers_in_hanzi_take_their_own_sign_before_their_digits(own):
    rules = (open_lexicon("demo-csl").folder / "rules.toml").read_text(encoding="utf-8")
    draft = own("一百零五，二十三，3万，十", rules, "0123456789", TEN="10")
    assert draft.notation == "fs-105 , fs-23 , fs-30000 , TEN"


def test_a_word_that_nothing_accounts_for_is_named_with_its_place():
    with pytest.raises(SignLangError, match=r"'晴れ', at character 4.*\n'アンナ', at character 7"):
        demo("jsl", "那覇は晴れ、アンナ")
    for text in ("I want $5", "go -5", "go 10:30", "go 1/2", "good 😀"):
        with pytest.raises(SignLangError, match="has no sign or rule"):
            demo("asl", text)
    for text, cause in (("...", "no words"), ("The", "left out"), ("a" * 10_001, "limit")):
        with pytest.raises(SignLangError, match=cause):
            demo("asl", text)


def test_the_longest_match_wins_unless_it_strands_the_rest(own):
    signs = {"STUDY": "研究", "STUDENT": "研究生", "LIFE": "生命", "ICE": "ice；凍、冰|glace"}
    assert own("研究生", **signs).notation == "STUDENT"
    assert own("研究生命", **signs).notation == "STUDY LIFE"
    assert (
        own("ice cream冰glace ice", DESSERT="ice cream", **signs).notation == "DESSERT ICE ICE ICE"
    )


def test_a_name_in_katakana_is_spelled_whole_in_the_lexicon_s_kana(own):
    draft = own("カメラとカメ", '[leave_out]\nand = "と"', "かめら", TURTLE="カメ")
    assert told(draft) == "カメラ~fs-かめら|(と)|カメ=TURTLE"
    assert draft.account[1].result == "and"


def test_with_no_rules_file_glosses_are_matched_and_the_rest_is_spelled(tmp_path):
    draft = translate("Thank you, a books?", open_lexicon("demo-asl"), read_rules(tmp_path))
    assert draft.notation == "THANK-YOU , [q: fs-A fs-BOOKS]"


def test_another_language_needs_only_rules(own):
    rules = 'stemmer = "german"\nspell = false\n[negation]\nwords = ["nicht"]\nscope = "clause"'
    signs = {"HAUS": "", "ALT": "", "NICHT": ""}
    assert own("Häuser nicht alte", rules, **signs).notation == "[neg: HAUS NICHT ALT]"
    with pytest.raises(SignLangError, match=r"'ab'.*spelling off"):
        own("ab", rules, "AB", **signs)


def test_a_missing_stemmer_says_what_to_install_when_it_is_needed(own, monkeypatch):
    monkeypatch.setitem(sys.modules, "snowballstemmer", None)
    assert own("book book", 'stemmer = "english"', BOOK="").notation == "BOOK BOOK"
    with pytest.raises(SignLangError, match="pip install snowballstemmer"):
        own("books", 'stemmer = "english"', BOOK="")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("format = 2\nnew = 1", "format 2 needs a newer"),
        ("\nspell = ", "not valid TOML.*line 2"),
        ("stemer = 'english'", "stemer: .*Did you mean stemmer"),
        ("stemmer = 'englsh'", "stemmer: .*Did you mean english"),
        ("spell = 'no'", "spell: must be true or false"),
        ("[negation]\nscope = 'all'", "negation, scope: must be 'after' or"),
        ("[leave_out]\nwhy = [1]", "leave_out, why: must be a list of words"),
        ("[replace]\nbooks = 'BOK'", "replace, 'books': .*no sign 'BOK'"),
        ("[replace]\nbooks = '[q: BOOK'", "replace, books: a span is not closed"),
        ("[numbers.values]\none = 1.5", "numbers, values, one: must be a whole"),
        ("[[template]]\ntext = '{a} {b}'\nsigns = '{a}'", "template 1, signs: {b} is not used"),
        ("[[template]]\ntext = '{a'\nsigns = 'BOOK'", "template 1, text: a slot is written"),
        ("[[template]]\ntext = 'books'\nsigns = 'BOK'", "template 'books': .*no sign 'BOK'"),
    ],
)
def test_faulty_rules_are_refused_with_file_place_and_cause(own, rules, message):
    with pytest.raises(SignLangError, match=rf"rules\.toml.*{message}"):
        own("books", rules, BOOK="")


def test_random_text_is_refused_or_gives_valid_notation_with_nothing_lost():
    chance = random.Random(7)
    cases = [case.split("\n") for case in FURTHER.strip().split("\n\n")]
    odd = [*",.?。 \n'-[]():&\0\u0301", "1.5", "\ud800", "ß"]
    drafted = 0
    for _ in range(1500):
        name = chance.choice(["asl", "jsl", "csl"])
        words = [
            w for c in cases if c[0] == name for w in re.findall(r"(?:^|\|)\(?([^=>~)]+)", c[3])
        ]
        pieces = [chance.choice(odd if chance.random() < 0.15 else words) for _ in range(6)]
        text = chance.choice([" ", " ", ""]).join(pieces)
        try:
            draft = demo(name, text)
        except SignLangError:
            continue
        drafted += 1
        assert draft.notation.count("[") == draft.notation.count("]")
        flat = re.sub(r"\[\w+: |\]", "", draft.notation)
        assert len(parse(flat, open_lexicon(f"demo-{name}")).items) == len(flat.split()), text
        given = " ".join(a.result for a in draft.account if a.how != "left out").split()
        assert Counter(given) == Counter(t for t in flat.split() if t not in ",."), text
        accounted = "".join(a.text for a in draft.account)
        assert re.findall(r"\w", accounted) == re.findall(r"\w", text)
    assert drafted > 1000


def test_damaged_rules_are_read_or_refused(tmp_path):
    chance = random.Random(7)
    for name, text in [("asl", "At school, my name is Al."), ("jsl", "那覇では買いません")] * 100:
        lexicon = open_lexicon(f"demo-{name}")
        rules = (lexicon.folder / "rules.toml").read_text(encoding="utf-8")
        spot = chance.choice(list(re.finditer(r'"[^"\n]*"|\{\w+|\d+', rules)))
        damage = chance.choice(['""', '"?"', '"{x}"', '"]"', "[]", "{}", "-1", "true", '" "', "{"])
        rules = rules[: spot.start()] + damage + rules[spot.end() :]
        (tmp_path / "rules.toml").write_text(rules, encoding="utf-8")
        try:
            assert translate(text, lexicon, read_rules(tmp_path)).account
        except SignLangError as error:
            assert "rules.toml" in str(error)


def test_the_longest_text_is_drafted_with_a_large_lexicon(own):
    chance = random.Random(7)
    words = {"".join(chance.choices("bdgkmpt", k=8)) + "ork" for _ in range(5596)}
    chosen = chance.choices(sorted(words), k=MAX_CHARACTERS // 15)
    signs = {word.upper(): f"{word}; {word} up" for word in words}
    draft = own(" ".join(word + "ing" for word in chosen), 'stemmer = "english"', **signs)
    assert draft.notation.split() == [word.upper() for word in chosen]


@pytest.mark.parametrize(
    ("text", "notation"),
    [("My name is A.", "MY NAME fs-A"), ("A house", "HOUSE"), ("I KNOW A HOUSE", "ME KNOW HOUSE")],
)
def test_a_lone_capital_within_a_clause_is_a_letter(text, notation):
    assert signlang.gloss(text)[0].notation == notation
