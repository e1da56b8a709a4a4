"""Split a word into the lexicon's letters."""

import unicodedata

from ..lexicon.entries import Lexicon
from ..support.errors import SignLangError

PREFIX = "fs-"
_LONGEST = 4
LETTER_TOPICS = ("alphabet", "letter", "letters", "fingerspelling")
# Letters of several characters in some manual alphabets. Any other needs its topic to say so, or
# the sign NO would stand in for N and O.
_DIGRAPHS = {
    "ch",
    "sch",
    "sh",
    "zh",
    "ng",
    "ll",
    "rr",
    "ny",
    "lj",
    "nj",
    "sz",
    "cz",
    "rz",
    "dz",
    "dž",
    "дж",
    "дз",
}


def _letter(text: str, lexicon: Lexicon) -> str | None:
    if PREFIX + text in lexicon:
        return lexicon[PREFIX + text].gloss
    if text not in lexicon:
        return None
    entry = lexicon[text]
    topic = entry.details.get("topic", "").casefold()
    is_letter = (
        len(text) == 1 or topic in LETTER_TOPICS or (not topic and text.casefold() in _DIGRAPHS)
    )
    return entry.gloss if is_letter else None


def letters(word: str, lexicon: Lexicon) -> list[str]:
    """The glosses that spell a word, the longest match first. Hyphens and apostrophes are silent."""
    rest, glosses = unicodedata.normalize("NFC", word), []
    while rest:
        for size in range(min(_LONGEST, len(rest)), 0, -1):
            if gloss := _letter(rest[:size], lexicon):
                glosses.append(gloss)
                break
        else:
            if rest[0] not in "-'’":
                raise SignLangError(f"the lexicon has no letter '{rest[0]}' to spell {word} with.")
        rest = rest[size:]
    if not glosses:
        raise SignLangError("the word to spell is missing.")
    return glosses
