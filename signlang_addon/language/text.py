"""Cut ordinary text into sentences, clauses and atoms, the pieces that words are matched on."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..support.caches import remembered

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
# Unicode classes the marks of the last row as punctuation, but they are read aloud.
_MARKS = {
    mark: kind
    for kind, marks in {
        ".": ".",
        "!": "!。।",
        "?": "?؟",
        ",": ",",
        ":": ":",
        ";": ";、—–،",
        "'": "'’ʼ",
        "-": "-‐",
        "n": "\n",
        "s": "%‰&@#/\\*§〜",
    }.items()
    for mark in marks
}
# Matched against a string of kinds, one for each character: w is a letter, u one of a script
# without spaces, d a digit, m a combining mark and s a symbol.
_PIECE = re.compile(
    r"(?P<atom>d+(?:[.,]d+)+|[wd](?:[wdm]|'(?=w))*|[us]m*|(?<!w)-(?=d)|(?<=d):(?=d))"
    r"|(?P<stop>[.!?]+|n *n)|(?P<comma>[,;:])"
)
# Tables for `str.translate`. Accents can be taken only from text that is decomposed.
WITHOUT_ACCENTS = dict.fromkeys(range(0x300, 0x370))
AS_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_AS_KATAKANA = {low: high for high, low in AS_HIRAGANA.items()}


class Atom(NamedTuple):
    """A word, a number, a symbol, or one character of a script without spaces."""

    key: str  # without case or compatibility forms
    start: int  # in the text
    end: int


class Clause(NamedTuple):
    atoms: tuple[Atom, ...]
    ending: str  # "," within a sentence, else "." or "?"; nothing if the text just stops


@remembered(16384)
def _kind(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)[0]
    category = unicodedata.category(plain)
    if plain in _MARKS:
        return _MARKS[plain]
    if category[0] == "L" or category == "Nl":
        return "u" if unicodedata.name(plain, "").startswith(_UNSPACED) else "w"
    return {"N": "d", "M": "m", "S": "s"}.get(category[0], " ")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("ʼ", "'")


def _pieces(text: str) -> Iterator[re.Match[str]]:
    return _PIECE.finditer("".join(map(_kind, text)))


def key_of(phrase: str) -> str:
    """What the spellings of a phrase share: the keys of its atoms, with spaces between."""
    if phrase.isascii() and phrase.isalnum():
        return phrase.lower()
    return " ".join(_plain(phrase[p.start() : p.end()]) for p in _pieces(phrase) if p["atom"])


def ending_key(ending: str) -> str:
    """What an ending adds to the key of a word."""
    return key_of("x" + ending)[1:]


def is_unspaced(key: str) -> bool:
    return _kind(key[0]) == "u"


def is_katakana(key: str) -> bool:
    return "ァ" <= key[0] <= "ー"


def in_both_kana(text: str) -> tuple[str, str]:
    return text.translate(AS_HIRAGANA), text.translate(_AS_KATAKANA)


def sentences(text: str, abbreviations: Collection[str] = ()) -> Iterator[list[Clause]]:
    """Each sentence's clauses, none of them empty. Quotes and brackets only separate words."""
    clauses: list[Clause] = []
    atoms: list[Atom] = []
    for piece in _pieces(text):
        start, end = piece.span()
        if piece["atom"]:
            atoms.append(Atom(_plain(text[start:end]), start, end))
            continue
        if piece[0] == "." and atoms and atoms[-1].end == start:
            last = atoms[-1].key
            initial = len(last) == 1 and _kind(last) == _kind(text[end : end + 1] or " ") == "w"
            if initial or last in abbreviations:
                continue
        if atoms:
            clauses.append(Clause(tuple(atoms), ","))
            atoms = []
        if piece["stop"] and clauses:
            yield [*clauses[:-1], Clause(clauses[-1].atoms, "?" if "?" in piece[0] else ".")]
            clauses = []
    if atoms:
        clauses.append(Clause(tuple(atoms), ""))
    if clauses:
        yield clauses
