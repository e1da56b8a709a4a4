"""Carry referents from one sentence to the next, as plain data."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..language.loci import FOR_REFERENTS
from ..language.sentence import Point, Sentence
from ..lexicon.entries import gloss_key
from .rhythm import referent_of


class Referent(NamedTuple):
    """Where a sentence has left a sign. One that is made on the body may be nowhere yet."""

    name: str
    place: str = ""  # the place that the notation or the first point at it gave it
    position: tuple[float, ...] = ()  # in the world, unless it is simply at a named place


class Passage(NamedTuple):
    """The part of the other sentences that bears on one, so that no other change disturbs it."""

    earlier: tuple[Referent, ...] = ()  # those that it may refer to
    taken: tuple[str, ...] = ()  # the places that stand for something, the longest unused first
    goes_on: bool = False  # whether a later sentence refers to anything
    asked: tuple[str, ...] = ()  # the keys of its signs that later ones may refer to


class Cast:
    """The referents of a passage, while its sentences are gone through in order."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._named = [_named(own) if index else set() for index, own in enumerate(sentences)]
        self._last_use = {key: index for index, keys in enumerate(self._named) for key in keys}
        self._end = max(self._last_use.values(), default=0)
        self._standing: dict[str, Referent] = {}
        self._taken: dict[str, None] = {}

    def passage(self, index: int) -> Passage:
        named, goes_on = self._named[index], index < self._end
        earlier = tuple(self._standing[key] for key in sorted(named & self._standing.keys()))
        signs = map(referent_of, self._sentences[index].items if goes_on else ())
        asked = {key for key in signs if key and self._last_use.get(key, 0) > index}
        return Passage(earlier, tuple(self._taken) if named else (), goes_on, tuple(sorted(asked)))

    def whole(self, sentence: Sentence) -> Passage:
        """The passage for a sentence whose successors are not known yet, so all its signs may be asked
        for.
        """
        keys = sorted(_named(sentence) & self._standing.keys())
        signs = tuple(filter(None, map(referent_of, sentence.items)))
        return Passage(tuple(self._standing[key] for key in keys), tuple(self._taken), True, signs)

    def note(self, referents: Iterable[Referent]) -> None:
        for referent in referents:
            key = gloss_key(referent.name)
            if referent.place or not self._standing.get(key, referent).place:
                self._standing[key] = referent
            if referent.place in FOR_REFERENTS:
                self._taken.pop(referent.place, None)
                self._taken[referent.place] = None


def _named(sentence: Sentence) -> set[str]:
    """The keys of all that a sentence may refer to. A bare point means one of its own signs."""
    keys = set(map(gloss_key, sentence.references))
    if any(isinstance(item, Point) and not item.targets for item in sentence.items):
        keys.update(filter(None, map(referent_of, sentence.items)))
    return keys
