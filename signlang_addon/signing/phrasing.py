"""What the head does to mark a sentence's phrases, and where it must leave that to the grammar."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..language.expressions import AS, NOD, marker
from ..language.sentence import Pause, Sentence
from ..lexicon.entries import gloss_key
from ..support import resources
from ..support.caches import Scope, remembered
from .beats import Beat

UNDER_GRAMMAR = 0.3  # what is left of the head's movement where it has something to say itself
_AT_A_COMMA = 0.4  # the share of a nod; whole ones would make a list look like eager agreement
_NO_STATEMENT = frozenset(("q", "whq", "neg"))
_HEAD_MARKERS = _NO_STATEMENT | {"topic", NOD}


class Phrasing(NamedTuple):
    opens: bool  # whether the chin comes up, as it does after a full stop
    nod: float  # the share of a whole nod
    head: float  # the share of its usual movement that the head makes


def phrasings(beats: Sequence[Beat], sentence: Sentence) -> Iterator[Phrasing]:
    """A nod affirms, so there is none from a negation or a question up to the next full stop."""
    opens, affirms = True, True
    for beat in beats:
        spans = {marker(name).name for name in sentence.faces[beat.segment.item or 0]}
        affirms &= spans.isdisjoint(_NO_STATEMENT) and not _is_negative(beat.segment.gloss)
        pauses = [wait.item for wait in beat.waits if wait.pause]
        ends = beat is beats[-1] or any(sentence.items[i or 0] == Pause(True) for i in pauses)
        marked = not spans.isdisjoint(_HEAD_MARKERS)
        nod = (1.0 if ends else _AT_A_COMMA * bool(pauses)) * (affirms and not marked)
        share = UNDER_GRAMMAR if marked or AS in spans else 1.0
        yield Phrasing(opens and not (marked or nod), nod, share)
        opens, affirms = ends, affirms or ends


@remembered(4096, Scope.PROCESS)
def _is_negative(gloss: str) -> bool:
    """Whether any word of a gloss is a negation, since lexicons write NOT-YET, no_one and never(r)#1."""
    words = re.findall(r"[^\W\d_]+(?:['\N{RIGHT SINGLE QUOTATION MARK}][tT])?", gloss)
    keys = {gloss_key(word.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")) for word in words}
    return not keys.isdisjoint(_negations()) or any(key.lower().endswith("n't") for key in keys)


@remembered(1, Scope.PROCESS)
def _negations() -> frozenset[str]:
    return frozenset(map(gloss_key, resources.table("negations")["words"]))
