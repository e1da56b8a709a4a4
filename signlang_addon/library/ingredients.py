"""The signs that a sentence is made from, so that work is redone only when they change."""

from collections.abc import Iterator

from ..language.sentence import HELD_ARM, Point, Sentence, Sign, Spelled
from ..language.spelling import letters
from ..lexicon.entries import POINTING_GLOSS, Entry, Lexicon


def entries_of(sentence: Sentence, lexicon: Lexicon) -> Iterator[Entry]:
    glosses: list[str] = []
    for item in sentence.items:
        if isinstance(item, Spelled):
            glosses += letters(item.word, lexicon)
        elif isinstance(item, Sign | Point):
            own = item.gloss if isinstance(item, Sign) else POINTING_GLOSS
            unlisted = "", HELD_ARM, *[POINTING_GLOSS] * (POINTING_GLOSS not in lexicon)
            glosses += (name for name in (own, item.domarm, item.ndomarm) if name not in unlisted)
    return (lexicon[gloss] for gloss in dict.fromkeys(glosses))
