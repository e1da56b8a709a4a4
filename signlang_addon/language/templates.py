"""Find phrase templates among a clause's words, and fill in their slots."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..lexicon.entries import POINTING_GLOSS
from .loci import PLACE_NAMES
from .rules import SLOT, Placeholder, Rules, Template, is_span_mark
from .segmentation import Word
from .spelling import PREFIX
from .text import is_katakana

NAME = "name"
POINT = POINTING_GLOSS + ":"
_LONGEST_LIST = 12


class FilledTemplate(NamedTuple):
    template: Template
    indices: tuple[tuple[int, ...], ...]  # of the words that each of the template's parts took

    @property
    def end(self) -> int:
        return self.indices[-1][-1] + 1


class Filled(NamedTuple):
    token: str
    owner: int  # the index of the word that the account credits it to


def _fits(word: Word, slot: Placeholder, text: str) -> bool:
    if NAME in slot.kinds:
        written = word.written(text)
        capital = len(written) > 1 and written[0].isupper() and not written.isupper()
        if capital or (not word.meaning and is_katakana(word.key)):
            return True
    if not slot.kinds:
        return not word.meaning or bool(word.meaning.tokens)
    return bool(word.meaning and slot.kinds & word.meaning.kinds)


def _takes(
    part: Placeholder | str, words: Sequence[Word], start: int, text: str, rules: Rules
) -> list[tuple[int, ...]]:
    """The ways in which one part can take words from here, the longest first."""
    if isinstance(part, str):
        rest = part + " "
        for index in range(start, len(words)):
            forms = (words[index].key + " ", " ".join(words[index].keys) + " ")
            if not (form := next((form for form in forms if rest.startswith(form)), "")):
                break
            if not (rest := rest[len(form) :]):
                return [tuple(range(start, index + 1))]
        return []
    taken: list[int] = []
    index = start
    while index < len(words) and _fits(words[index], part, text):
        taken.append(index)
        if not part.several or len(taken) == _LONGEST_LIST:
            break
        index += 2 if index + 1 < len(words) and words[index + 1].key in rules.joiners else 1
    return [tuple(taken[:size]) for size in range(len(taken), 0, -1)]


def fit_at(words: Sequence[Word], start: int, text: str, rules: Rules) -> FilledTemplate | None:
    """The template that takes the most words from here; of equals, the first in the rules."""

    def fits(template: Template) -> Iterator[FilledTemplate]:
        # Only one way to reach each index is kept, so that several lists in a row stay quick.
        ways: dict[int, tuple[tuple[int, ...], ...]] = {start: ()}
        for part in template.parts:
            earlier, ways = ways, {}
            for index, way in earlier.items():
                for taken in _takes(part, words, index, text, rules):
                    ways.setdefault(taken[-1] + 1, (*way, taken))
        return (FilledTemplate(template, way) for way in ways.values())

    found = (fit for template in rules.templates for fit in fits(template))
    return max(found, key=lambda fit: fit.end, default=None)


def _pointing(tokens: tuple[str, ...]) -> str:
    """A point at the last sign among the tokens. If that is itself a point, it is repeated."""
    signs = [token for token in tokens if not is_span_mark(token)]
    target = signs[-1]
    if target.partition(":")[0] == POINTING_GLOSS:
        return target
    return POINT + (target.upper() if target in PLACE_NAMES else target)


def fill(fit: FilledTemplate, signs: Callable[[int, bool], tuple[str, ...]]) -> list[Filled]:
    """The template's notation, with its slots filled.

    `signs(index, spell)` gives the notation of the word at an index, fingerspelled if `spell` is
    true.
    """
    parts, indices = fit.template.parts, fit.indices
    slots = {part.name: at for at, part in enumerate(parts) if isinstance(part, Placeholder)}
    fixed = [at for at, part in enumerate(parts) if isinstance(part, str)]
    filled: list[Filled] = []
    used: set[int] = set()
    latest = -1
    for token in fit.template.tokens:
        # A sign that the template adds is credited to the fixed words after the latest slot.
        after = next((at for at in fixed if at > latest), fixed[-1] if fixed else max(latest, 0))
        if not (slot := SLOT.search(token)):
            filled.append(Filled(token, indices[after][0]))
            continue
        prefix, options, at = token[: slot.start()], token[slot.end() :], slots[slot[1]]
        for index in indices[at]:
            tokens = signs(index, prefix.endswith(PREFIX))
            if tokens and prefix.startswith(POINT):
                tokens = (_pointing(tokens),)
            owner = indices[after][0] if at in used and fixed else index
            filled += [Filled(token, owner) for token in tokens[:-1]]
            filled += [Filled(token + options, owner) for token in tokens[-1:]]
        used.add(at)
        latest = at
    return filled
