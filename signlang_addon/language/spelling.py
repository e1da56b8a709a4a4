"""Split a word into the lexicon's letters."""

import unicodedata

from ..lexicon.entries import Entry, Lexicon
from ..support.caches import remembered
from ..support.errors import SignLangError
from .text import WITHOUT_ACCENTS

PREFIX = "fs-"
_LONGEST = 4
_TOPICS = ("alphabet", "letter", "letters", "fingerspelling")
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


def _topic(entry: Entry) -> str:
    return entry.details.get("topic", "").casefold()


def _is_alphabetic(gloss: str) -> bool:
    return len(gloss) == 1 and (gloss.lower() != gloss.upper() or "ぁ" <= gloss <= "ー")


def _has_prefix(entry: Entry) -> bool:
    return entry.gloss.casefold().startswith(PREFIX)


def is_letter(entry: Entry) -> bool:
    topic = _topic(entry)
    return topic in _TOPICS if topic else _is_alphabetic(entry.gloss) or _has_prefix(entry)


@remembered(8)
def _words_of_one_letter(lexicon: Lexicon) -> frozenset[str]:
    """Signs such as the pronoun I, which lack the prefix or the topic that most letters have.

    A letter's topic is easily forgotten, so a word must also have a meaning or another topic.
    """
    prefixed = [e for e in lexicon if _has_prefix(e) and _is_alphabetic(e.gloss[len(PREFIX) :])]
    bare = [entry for entry in lexicon if _is_alphabetic(entry.gloss)]
    unmarked = [entry for entry in bare if _topic(entry) not in _TOPICS]
    if len(prefixed) + len(bare) <= 2 * len(unmarked):
        return frozenset()
    return frozenset(
        entry.gloss
        for entry in unmarked
        if len(prefixed) > len(bare) or _topic(entry) or entry.details.get("words")
    )


def _letter(text: str, lexicon: Lexicon) -> str | None:
    if PREFIX + text in lexicon:
        return lexicon[PREFIX + text].gloss
    if text not in lexicon:
        return None
    entry = lexicon[text]
    topic = _topic(entry)
    if len(text) == 1:
        return None if entry.gloss in _words_of_one_letter(lexicon) else entry.gloss
    return entry.gloss if topic in _TOPICS or (not topic and text.casefold() in _DIGRAPHS) else None


def _lacking(letter: str, word: str, lexicon: Lexicon) -> str:
    cause = f"the lexicon has no letter '{letter}' to spell {word} with."
    if letter not in lexicon:
        bare = unicodedata.normalize("NFD", letter).translate(WITHOUT_ACCENTS)
        return cause + f" Write '{bare}' to leave its accent out." * bool(_letter(bare, lexicon))
    return (
        f"{cause} Its sign {lexicon[letter].gloss} is taken for a word. If that is the letter, "
        f"give it the topic 'alphabet'. Otherwise add the letter as {PREFIX}{letter}."
    )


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
                raise SignLangError(_lacking(rest[0], word, lexicon))
        rest = rest[size:]
    if not glosses:
        raise SignLangError("the word to spell is missing.")
    return glosses
