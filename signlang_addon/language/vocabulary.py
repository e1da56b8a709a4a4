"""What a word or phrase comes to in signs, by a lexicon and its rules."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from ..lexicon.entries import Entry, Lexicon
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches
from .notation import MAX_TOKEN, parse
from .numerals import digits_of
from .rules import Rules, is_span_mark
from .spelling import PREFIX, is_letter, letters
from .text import WITHOUT_ACCENTS, in_both_kana, is_unspaced, key_of

How = Literal["signed", "replaced", "spelled", "left out"]

NUMBER = "number"
_SEPARATORS = re.compile(r"[;；，、|]|(?<!\d),|,(?!\d{3})")  # but 1,000 is one word
# Greek capitals, and so Greek glosses, have no accents.
_TONOS = str.maketrans("άέήίόύώ", "αεηιουω")


class Meaning(NamedTuple):
    how: How
    tokens: tuple[str, ...] = ()
    reason: str = ""  # for leaving it out
    keys: tuple[str, ...] = ()  # the dictionary forms that it was read as
    kinds: frozenset[str] = frozenset()  # of slot that it can fill


@remembered(8)
def _entries(lexicon: Lexicon) -> dict[str, Entry]:
    """The signs by the key of each word for them.

    Where two signs share a key, a listed word wins over a gloss, a gloss over a reading, and any
    row without a problem over one that has one.
    """
    found: dict[str, Entry] = {}

    def add(entry: Entry, phrases: Iterable[str]) -> None:
        for phrase in filter(None, phrases):
            found.setdefault(key_of(phrase.strip()), entry)

    for faulty in (False, True):
        entries = [entry for entry in lexicon if bool(entry.problem) == faulty]
        signs = [entry for entry in entries if not is_letter(entry)]
        listed = [(e, _SEPARATORS.split(e.details.get("words", ""))) for e in entries]
        # Of the signs that share a word, the one that is named after it comes first.
        for entry, words in listed:
            add(entry, (w for w in words if w.strip().casefold() == entry.gloss.casefold()))
        for entry, words in listed:
            add(entry, words)
        for entry in signs:
            add(entry, [entry.gloss])
        for entry in signs:
            for reading in _SEPARATORS.split(entry.details.get("reading", "")):
                if len(reading.strip()) > 1:  # a single kana would be found inside any word
                    add(entry, set(in_both_kana(reading)))
    found.pop("", None)
    return found


def _stemmer(rules: Rules) -> Callable[[str], str]:
    try:
        import snowballstemmer
    except ImportError:
        raise SignLangError(
            f"{rules.source}: stemming needs the Python package snowballstemmer. Install SignLang "
            "from its zip, which includes it, or run: pip install snowballstemmer"
        ) from None
    known = snowballstemmer.algorithms()
    if rules.stemmer not in known:
        hint = near_matches(rules.stemmer, known) or f" There are {', '.join(known)}."
        raise SignLangError(f"{rules.source}, stemmer: there is none for '{rules.stemmer}'.{hint}")
    return snowballstemmer.stemmer(rules.stemmer).stemWord


class Vocabulary:
    def __init__(self, lexicon: Lexicon, rules: Rules) -> None:
        self.lexicon, self.rules, self._entries = lexicon, rules, _entries(lexicon)
        self._longest: dict[str, int] = {}
        self._by_start: dict[str, list[str]] = {}
        self._by_stem: dict[str, dict[str, str]] = {}
        self._stem: Callable[[str], str] | None = None
        for key in (*rules.replace, *self._entries):
            if key not in rules.exact:
                self._by_start.setdefault(key[:2], []).append(key)
        for key in (*rules.replace, *rules.leave_out, *rules.forms, *self._entries):
            self._longest[key[0]] = max(self._longest.get(key[0], 0), key.count(" ") + 1)
        self._endings = sorted(rules.endings, key=lambda ending: -len(ending.inflected))
        self._inflections = tuple(ending.inflected for ending in rules.endings)
        self._ending_atoms = max((ending.count(" ") for ending in self._inflections), default=0)

    def reach(self, atom: str) -> int:
        """The most atoms that a phrase which begins with this one can have."""
        return self._longest.get(atom[0], 1) + self._ending_atoms

    def meaning(self, atoms: Sequence[str]) -> Meaning | None:
        """The meaning of exactly these atoms: as listed, as an inflected form, or as a numeral."""
        key = " ".join(atoms)
        if found := self._listed(key):
            return found
        if key in self.rules.forms and (found := self._joined(self.rules.forms[key])):
            return found
        if key.endswith(self._inflections):
            for inflected, base, rest in self._endings:
                if not key.endswith(inflected):
                    continue
                found = self._listed(key.removesuffix(inflected) + base)
                if found and found.tokens and (whole := self._joined(rest, found)):
                    return whole
        if digits := digits_of(key, self.rules.numbers):
            return self.number(digits)
        return self._stemmed(atoms)

    def _listed(self, key: str) -> Meaning | None:
        if key in self.rules.replace:
            tokens = self.checked(self.rules.replace[key], f"replace, '{key}'")
            return Meaning("replaced", tokens, keys=(key,))
        if key in self.rules.leave_out:
            return Meaning("left out", reason=self.rules.leave_out[key], keys=(key,))
        if (entry := self._entries.get(key) or self._entries.get(key.translate(_TONOS))) is None:
            return None
        kinds = {entry.details.get("topic", "").casefold()}
        if key.isdecimal() or entry.gloss.isdecimal() or key in self.rules.numbers.values:
            kinds.add(NUMBER)
        return Meaning("signed", ("-".join(entry.gloss.split()),), "", (key,), frozenset(kinds))

    def _joined(self, phrase: str, *first: Meaning) -> Meaning | None:
        """One meaning for the words that a form stands for, as "do not" for "don't"."""
        parts, atoms = list(first), phrase.split()
        while atoms:
            for size in range(len(atoms), 0, -1):
                if part := self._listed(" ".join(atoms[:size])):
                    break
            else:
                try:
                    part = self._stemmed(atoms[:1]) or self.spelled(atoms[0])
                except SignLangError:
                    return None
            parts.append(part)
            atoms = atoms[size:]
        tokens = tuple(token for part in parts for token in part.tokens)
        keys = tuple(key for part in parts for key in part.keys)
        if len(parts) == 1 or not tokens:
            return parts[0]._replace(keys=keys)
        return Meaning("replaced", tokens, keys=keys)

    def _stemmed(self, atoms: Sequence[str]) -> Meaning | None:
        # Text of listed words alone needs no stemmer, so it works where none is installed.
        if not self.rules.stemmer or all(self._needs_no_stem(atom) for atom in atoms):
            return None
        stem = self._stem = self._stem or lru_cache(16384)(_stemmer(self.rules))
        stems = " ".join(map(stem, atoms))
        # Stemming a whole lexicon is slow, so only words with the same first letters are stemmed.
        for start in (stems[:2], atoms[0][:2]):
            if start not in self._by_stem:
                keys = sorted(self._by_start.get(start, ()), key=len, reverse=True)
                self._by_stem[start] = {" ".join(map(stem, key.split())): key for key in keys}
            if key := self._by_stem[start].get(stems):
                return self._listed(key)
        return None

    def _needs_no_stem(self, atom: str) -> bool:
        tables = (self._entries, self.rules.leave_out, self.rules.replace, self.rules.forms)
        return len(atom) > MAX_TOKEN or is_unspaced(atom) or any(atom in t for t in tables)

    def number(self, digits: Sequence[str]) -> Meaning | None:
        """A number's own sign, or else its digits. Two parts have a decimal mark between them."""
        decimal_sign = self.rules.numbers.decimal_sign
        if len(digits) > 1 and not decimal_sign:
            return None
        try:
            parts = [self._listed(part) or self.spelled(part, always=True) for part in digits]
        except SignLangError:
            return None
        if len(parts) == 1:
            return parts[0]._replace(kinds=parts[0].kinds | {NUMBER})
        tokens = (*parts[0].tokens, *self.checked(decimal_sign, "numbers"), *parts[1].tokens)
        return Meaning("replaced", tokens, kinds=frozenset({NUMBER}))

    def spelled(self, word: str, always: bool = False) -> Meaning:
        """The word in letters, in the other kana or without its accents if it must be."""
        if not (always or self.rules.spell):
            raise SignLangError("the rules turn spelling off.")
        if len(word) > MAX_TOKEN // 2:
            raise SignLangError(f"it is longer than the limit of {MAX_TOKEN // 2} letters.")
        if re.search(r"\d[.,]\d", word):
            raise SignLangError("a number with this mark needs a decimal_sign in the rules.")
        if word in ("-", "‐", "－"):
            raise SignLangError("before a digit it means a minus or a range.")
        word = unicodedata.normalize("NFKC", word).upper().replace("ʼ", "'").replace("’", "'")
        word = "-".join(word.split())
        bare = unicodedata.normalize("NFD", word).translate(WITHOUT_ACCENTS)
        faults = []
        for written in (word, *in_both_kana(word), unicodedata.normalize("NFC", bare)):
            try:
                letters(written, self.lexicon)
                return Meaning("spelled", (PREFIX + written,), keys=(key_of(word),))
            except SignLangError as error:
                faults.append(error)
        raise faults[0]

    def checked(self, tokens: tuple[str, ...], where: str) -> tuple[str, ...]:
        """A rule's notation, once it is known that the lexicon can sign it."""
        for token in tokens:
            if not is_span_mark(token):
                try:
                    parse(token, self.lexicon)
                except SignLangError as error:
                    cause = str(error).removeprefix("Word 1, ")
                    raise SignLangError(f"{self.rules.source}, {where}: {cause}") from None
        return tokens


@remembered(8)
def vocabulary_of(lexicon: Lexicon, rules: Rules) -> Vocabulary:
    return Vocabulary(lexicon, rules)
