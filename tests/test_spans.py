"""A span is a range over items, and it stays on them however the sentence is edited."""

import random
import re

import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.formats import document_json
from signlang.signlang_addon.language import notation
from signlang.signlang_addon.language.notation import parse, write
from signlang.signlang_addon.language.retyping import Numbered, retyped
from signlang.signlang_addon.language.sentence import Sentence, Sign
from signlang.signlang_addon.language.spans import (
    Span,
    carried,
    marks_by_item,
    nested,
    spans_from,
    with_item_in,
)
from support.editing import strip


def test_two_adjacent_spans_of_one_name_are_two():
    text = "[q: YES] [q: [neg: NO] BOOK]"
    sentence = parse(text, signlang.open_lexicon())
    assert sentence.spans == (Span("q", 0, 1), Span("q", 1, 3), Span("neg", 1, 2))
    assert sentence.faces == (("q",), ("q", "neg"), ("q",))
    assert write(sentence) == text


@pytest.mark.parametrize(
    "text",
    ["[q: YOU DEAF]", "[happy=0.5: HELLO , [neg: KNOW IX:me]] .", "[topic: fs-AL] [whq: WHO]"],
)
def test_spans_nest_and_are_written_as_they_were_read(text):
    lexicon = signlang.open_lexicon()
    assert notation.write(notation.parse(text, lexicon)) == text
    assert notation.parse(
        text.replace(": ", ":").replace(" .", ".").upper(), lexicon
    ) == notation.parse(text.replace("IX:me", "IX:ME"), lexicon)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[q: YOU", "'[q:' is not closed"),
        ("YOU]", "was not opened"),
        ("[hapy: YOU]", "Did you mean happy"),
        ("[sad=2: YOU]", "between 0 and 1"),
        ("[q YOU]", "written as in"),
    ],
)
def test_a_bad_span_is_refused(text, message):
    with pytest.raises(SignLangError, match=re.escape(message)):
        notation.parse(text, signlang.open_lexicon())


def test_any_spans_can_be_written_and_an_edit_changes_no_other_item_s_face():
    chance, lexicon, names = random.Random(15), signlang.open_lexicon(), ["q", "neg", "sad=0.5"]
    items, old = (Sign("YES"),) * 6, list(range(6))

    def faces(spans, uids):
        return dict(zip(uids, map(set, Sentence(items[: len(uids)], spans).faces), strict=True))

    for _ in range(300):
        given = [Span(chance.choice(names), *sorted(chance.sample(range(7), 2))) for _ in range(3)]
        sentence, index = Sentence(items, given), chance.randrange(6)
        assert parse(write(sentence), lexicon) == sentence
        before = {at: {s.name for s in given if s.start <= at < s.stop} for at in old}
        assert faces(sentence.spans, old) == before == faces(spans_from(sentence.faces), old)
        wanted = chance.sample(names, chance.randrange(3))
        assert faces(with_item_in(sentence.spans, index, wanted), old) == before | {
            index: set(wanted)
        }
        del before[index]
        new = list(before)
        assert faces(carried(sentence.spans, old, new), new) == before
        new.insert(chance.randrange(6), index)
        assert faces(carried(sentence.spans, old, new, {index: 1}), new).items() >= before.items()


def test_marks_by_item_give_the_same_spans_again():
    chance = random.Random(5)
    for _ in range(300):
        ends = (sorted(chance.sample(range(7), 2)) for _ in range(chance.randrange(6)))
        spans = nested(Span(chance.choice(["keep", "q"]), *own) for own in ends)
        assert spans_from(marks_by_item(spans, 6)) == spans


def test_of_two_equal_signs_retyping_keeps_the_one_in_the_span():
    lexicon = signlang.open_lexicon()
    old = Numbered((1, 2), parse("YES [q: YES]", lexicon))
    items, spans = retyped(old, old, parse("[q: YES]", lexicon), iter([3]))
    assert (list(items), spans) == ([2], (Span("q", 0, 1),))


@pytest.fixture
def asking(signer, bpy):
    bpy.ops.signlang.build_sentence(sentence="[q: NAHA DREAM] [neg: STILL]")
    return signlang.workbench(signer)


def test_spans_follow_their_items_through_the_verbs(asking):
    for verb, arguments, text in [
        ("insert", (1, "RAIN"), "[q: NAHA RAIN DREAM] [neg: STILL]"),
        ("insert", (3, ","), "[q: NAHA RAIN DREAM] , [neg: STILL]"),
        ("remove", (0,), "[q: RAIN DREAM] , [neg: STILL]"),
        ("move", (0, 1), "[q: DREAM RAIN] , [neg: STILL]"),
        ("move", (3, 1), "[q: DREAM [neg: STILL] RAIN] ,"),
        ("move", (2, 3), "[q: DREAM [neg: STILL]] , RAIN"),
        ("remove", (1,), "[q: DREAM] , RAIN"),
        ("insert", (1, "[q: NAHA]"), "[q: DREAM] [q: NAHA] , RAIN"),
        ("build", ("[q: DREAM] [q: NAHA , RAIN]",), "[q: DREAM] [q: NAHA , RAIN]"),
    ]:
        timeline = getattr(asking, verb)(*arguments)
        assert asking.text == write(timeline.sentence) == text
    stored = document_json.encode(asking.stored.document)
    assert document_json.decode(stored, "Signer").lines[0].sentence == timeline.sentence


def test_the_face_field_names_the_spans_that_a_row_lies_in(bpy, asking):
    editor = bpy.context.scene.signlang_editor
    for row, face, text in [
        (2, "q neg", "[q: NAHA DREAM [neg: STILL]]"),
        (1, "", "[q: NAHA] DREAM [q: [neg: STILL]]"),
        (1, "q", "[q: NAHA DREAM [neg: STILL]]"),
    ]:
        editor.row = row
        editor.face = face
        assert (asking.text, editor.face) == (text, face)
    assert set(asking.change(2, face=("whq",)).face["grammar"]) == {"q", "whq"}
    with pytest.raises(signlang.SignLangError, match="no face 'qq'"):
        asking.change(0, face=("qq",))


@pytest.mark.parametrize(
    ("index", "before", "copy", "faces"),
    [
        (0, None, False, [("DREAM", "q"), ("STILL", "neg"), ("NAHA",)]),
        (2, 1, False, [("NAHA", "q"), ("STILL", "q", "neg"), ("DREAM", "q")]),
        (2, 1, True, [("NAHA", "q"), ("STILL", "q", "neg"), ("DREAM", "q"), ("STILL", "neg")]),
        (0, None, True, [("NAHA", "q"), ("DREAM", "q"), ("STILL", "neg"), ("NAHA",)]),
    ],
)
def test_dragged_and_duplicated_strips_join_and_leave_spans(asking, index, before, copy, faces):
    tracks, own = asking.armature.animation_data.nla_tracks, strip(asking, index)
    start = asking.line.end + 5 if before is None else asking.extent_of(before).start - 2
    action = own.action
    if not copy:
        tracks[0].strips.remove(own)
    tracks.new().strips.new("moved", int(start), action)
    sentence = asking.refresh().sentence
    assert [(i.gloss, *own) for i, own in zip(sentence.items, sentence.faces, strict=True)] == faces
