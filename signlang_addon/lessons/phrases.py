"""Words that the page puts together in its own language.

A phrase is a label's name, or a list of that and of the phrases or numbers for the label's slots.
The labels `and`, `comma` and `then` join any number of phrases.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

Phrase = Any
_MOST_STEPS = 8


def joined(label: str, phrases: Iterable[Phrase]) -> Phrase:
    """Phrases joined by a label. One phrase stands alone, and none gives None."""
    own = list(filter(None, phrases))
    return [label, *own] if len(own) > 1 else own[0] if own else None


def in_turn(steps: Sequence[Phrase]) -> Phrase:
    """Steps as one phrase in their order, in which a repeated run is told once, with its count."""
    for period in range(1, len(steps) // 2 + 1):
        # The last time need not go back to the start.
        times, rest = divmod(len(steps) + (period > 1), period)
        if rest < 2 and steps[period:] == steps[:-period]:
            return ["repeated", in_turn(steps[:period]), times]
    return joined("then", [*steps[:_MOST_STEPS], len(steps) > _MOST_STEPS and "and_so_on"])


def changing(states: Iterable[Phrase]) -> Phrase:
    return in_turn([state for state, _ in groupby(states)])


def mirrored(phrase: Phrase) -> Phrase:
    if isinstance(phrase, list):
        return list(map(mirrored, phrase))
    if isinstance(phrase, str):
        swaps = {"left": "right", "right": "left"}
        return "_".join(swaps.get(word, word) for word in phrase.split("_"))
    return phrase
