"""Divide a clause into words and phrases by longest match, with or without spaces."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .numerals import numbers_at
from .text import Atom, is_katakana, is_unspaced
from .vocabulary import Meaning, Vocabulary

QUESTION_PARTICLE = "a question particle, shown on the face"


class Word(NamedTuple):
    atoms: tuple[Atom, ...]
    meaning: Meaning | None  # None is still to be spelled

    @property
    def key(self) -> str:
        return " ".join(atom.key for atom in self.atoms)

    @property
    def keys(self) -> tuple[str, ...]:
        """The dictionary forms that it stands for."""
        return (self.meaning and self.meaning.keys) or (self.key,)

    def written(self, text: str) -> str:
        return text[self.atoms[0].start : self.atoms[-1].end]


def _matches(
    keys: Sequence[str], start: int, vocabulary: Vocabulary
) -> Iterator[tuple[int, Meaning | None]]:
    """The end and meaning of each match that begins at `start`. Among equals, the better comes
    first.
    """
    rules = vocabulary.rules
    for particle in rules.question_particles:
        if len(keys) - start == particle.count(" ") + 1 and " ".join(keys[start:]) == particle:
            yield len(keys), Meaning("left out", reason=QUESTION_PARTICLE, keys=(particle,))
    for end in range(start + 1, min(start + vocabulary.reach(keys[start]), len(keys)) + 1):
        if meaning := vocabulary.meaning(keys[start:end]):
            yield end, meaning
    for end, value in numbers_at(keys, start, rules.numbers):
        if meaning := vocabulary.number([str(value)]):
            yield end, meaning
    # A run of katakana is a name or a loan word: it is known throughout or spelled whole.
    if not is_katakana(keys[start]):
        yield start + 1, None
    elif not start or not is_katakana(keys[start - 1]):
        ends = (end for end in range(start, len(keys)) if not is_katakana(keys[end]))
        yield next(ends, len(keys)), None


def segment(atoms: tuple[Atom, ...], vocabulary: Vocabulary) -> list[Word]:
    """The longest match at each index, unless a shorter one leaves less of the rest unknown."""
    keys = [atom.key for atom in atoms]
    # The cost of the best division from each index on: its count of unknown atoms, its count of
    # words, and the end of its first word, negated so that a longer first word costs less.
    costs = {len(keys): (0, 0, 0)}
    meanings: dict[int, Meaning | None] = {}
    for start in reversed(range(len(keys))):
        for end, meaning in _matches(keys, start, vocabulary):
            if end in costs:
                unknown, count, _ = costs[end]
                cost = (unknown + (0 if meaning else end - start), count + 1, -end)
                if start not in costs or cost < costs[start]:
                    costs[start], meanings[start] = cost, meaning
    words, start = [], 0
    while start < len(keys):
        end = -costs[start][2]
        words.append(Word(atoms[start:end], meanings[start]))
        start = end
    return words


def continues(before: Word, word: Word) -> bool:
    """Whether two unknown pieces of a script without spaces are one word."""
    last, first = before.atoms[-1], word.atoms[0]
    return (
        not (before.meaning or word.meaning)
        and last.end == first.start
        and is_unspaced(last.key)
        and is_unspaced(first.key)
    )
