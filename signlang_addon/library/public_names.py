"""From the names that public lexicons give their signs to glosses, and to the words that find them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ..language.spelling import PREFIX
from ..lexicon.entries import gloss_key

LETTER, NUMBER = "alphabet", "number"
_TAG = re.compile(r"-(AM|CL|DI)\{([^{}]*)\}|-(SQ|GR|SP)$")
_SENSE = re.compile(r"(.+)\((\w)\)#(\d+)")
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
_PERSONS = {
    "1": "the signer",
    "2": "the one who is addressed",
    "3": "a third person",
    "3A": "a third person on one side",
    "3B": "a third person on the other side",
}


class Named(NamedTuple):
    gloss: str
    words: str = ""
    topic: str = ""
    note: str = ""


def _phrase(name: str) -> str:
    """Without the marks that the notation, a list of words or a file's name gives a meaning to."""
    text = unicodedata.normalize("NFC", name).lower()
    return " ".join(
        "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    )


def _gloss(*names: str) -> str:
    return _phrase(" ".join(names)).upper().replace(" ", "-")[:60] or "SIGN"


def _plain(name: str) -> Named:
    gloss = _gloss(name)
    if len(gloss) == 1 and gloss.isupper():
        return Named(gloss, topic=LETTER)
    if gloss.isdecimal():
        return Named(gloss, topic=NUMBER)
    spellings = [_phrase(name), *[name.lower()] * bool(re.fullmatch(r"\w+(-\w+)+", name))]
    return Named(gloss, ";".join(spellings))


def _tagged(name: str) -> Named:
    """As in BANK-AM{GELD}: AM tells meanings apart, CL what is handled, and DI who acts on whom.

    SP marks a letter, SQ a phrase, and GR a piece of grammar that is no word.
    """
    base, tags = _TAG.sub("", name), _TAG.findall(name)
    kinds = {kind or mark: value for kind, value, mark in tags}
    if "SP" in kinds:  # A doubled letter must not be taken for a word.
        return Named(PREFIX * (len(base) > 1) + _gloss(base), topic=LETTER)
    if "GR" in kinds:
        return Named(_gloss(base, "GR"), note="A piece of grammar")
    word = _phrase(base)
    if not kinds.keys() - {"SQ"}:
        return Named(_gloss(base), word) if len(word) == 1 and word.isalpha() else _plain(base)
    if kinds.get("AM") in ("NEGATIE", "NIET"):
        return Named(_gloss(base, "NIET"), f"niet {word};{word} niet", note="Negated")
    senses = [kinds[kind] for kind in ("AM", "CL") if kind in kinds]
    source, _, target = kinds.get("DI", "").partition("_")
    note = f"From {_PERSONS.get(source, source)} to {_PERSONS.get(target, target)}" * bool(source)
    # A bare word must not come out in a special sense, as "us" would as "ounce", or as "you ... me".
    words = word if not senses and source in ("", "1") else ""
    return Named(_gloss(base, *senses, source, target), words, note=note)


def _senses(name: str) -> Named:
    """As in ask(v)#2, which is WordNet's second sense of that verb."""
    if not (match := _SENSE.fullmatch(name)):
        return _plain(name)
    word, kind, sense = match.groups()
    note = f"Sense {sense} of the {_PARTS_OF_SPEECH.get(kind, 'word')} '{_phrase(word)}' in WordNet"
    return _plain(word)._replace(note=note)


_NAMINGS: dict[str, Callable[[str], Named]] = {
    "plain": _plain,
    "tagged": _tagged,
    "senses": _senses,
}


def glossed(names: Iterable[str], naming: str, words: Mapping[str, str]) -> list[Named]:
    """A gloss of its own for each name. `words` replace those that a name would give."""
    found = []
    for name in names:
        own = _NAMINGS[naming](name)
        if name in words:
            own = own._replace(gloss=_gloss(words[name].split(";")[0]), words=words[name])
        found.append(own)
    worded = {gloss_key(own.gloss) for own in found if own.topic != LETTER}
    taken: set[str] = set()
    for index, own in enumerate(found):
        # The Dutch U is both a word and a letter.
        first = gloss = (
            PREFIX * (own.topic == LETTER and gloss_key(own.gloss) in worded) + own.gloss
        )
        number = 1
        while gloss_key(gloss) in taken or (number > 1 and gloss_key(gloss) in worded):
            number += 1
            gloss = f"{first}-{number}"
        taken.add(gloss_key(gloss))
        found[index] = own._replace(gloss=gloss)
    return found
