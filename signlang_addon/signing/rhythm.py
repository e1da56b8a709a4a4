"""How fast each thing is signed, and in which order."""

from collections.abc import Sequence

import numpy as np

from ..language.sentence import Item, Pause, Point, Settings, Sign, Spelled
from ..language.spelling import PREFIX
from ..lexicon.entries import gloss_key
from ..lexicon.perform import Performance
from ..motion.roles import FINGERS
from ..motion.vector import length
from ..support import resources
from ..support.caches import remembered

# Measured on Czech Sign Language: in a sentence a sign takes 0.6 of its dictionary length.
_FLUENT_SHARE, _SHORTEST_SIGN, _PHRASE_FINAL = 0.6, 0.25, 1.4
HELD_SHARE = 0.6  # of a letter's time; the rest is the change to the next
_FASTEST_MOVING_LETTER = 1.6


def mood(settings: Settings) -> tuple[float, float]:
    """The tempo and the size of signs, after Wang and Gao's motion parameters in `docs/methods.md`."""
    own = resources.table("moods")[settings.mood]
    return settings.speed * own["tempo"], own["size"]


def fluent_speed(seconds: float, ends_phrase: bool) -> float:
    wanted = max(_FLUENT_SHARE * seconds, min(seconds, _SHORTEST_SIGN)) * (
        _PHRASE_FINAL if ends_phrase else 1
    )
    return seconds / wanted if seconds else 1.0


def ends_phrase(items: Sequence[Item], index: int) -> bool:
    return index + 1 == len(items) or isinstance(items[index + 1], Pause)


@remembered(512)
def letter_moves(letter: Performance) -> bool:
    """Whether it is one such as J and Z, whose movement is part of it."""
    tips = letter.body.positions(
        letter.clip, [f"{side}{finger}Distal:end" for side in letter.hands for finger in FINGERS]
    )
    return bool(length(np.ptp(tips, axis=0)).max() > 0.13 * letter.body.size)


def letter_speed(letter: Performance, rate: float) -> float:
    """The speed at which a letter takes its share of the time, unless its movement needs longer."""
    speed = max(letter.clip_out - letter.clip_in, 1e-3) * rate / HELD_SHARE
    return (
        min(speed, _FASTEST_MOVING_LETTER * max(rate / 3, 0.5)) if letter_moves(letter) else speed
    )


def referent_of(item: Item) -> str | None:
    """The key by which a point refers to a sign or a spelled word."""
    if isinstance(item, Sign):
        return gloss_key(item.gloss)
    return gloss_key(PREFIX + item.word) if isinstance(item, Spelled) else None


def in_groups(items: Sequence[Item], most: int | None) -> list[int]:
    """The order of signing. Where more than `most` signs wait for their points, they go in groups."""
    order = list(range(len(items)))
    index = 0
    while most and index < len(items):
        end = index
        while (
            end < len(items) and isinstance(point := items[end], Point) and len(point.targets) == 1
        ):
            end += 1
        points = {
            gloss_key(item.targets[0]): i
            for i in range(index, end)
            if isinstance(item := items[i], Point)
        }
        first = index
        while first and referent_of(items[first - 1]) in points:
            first -= 1
        if index - first > most and len(points) == end - index == len(
            {referent_of(item) for item in items[first:index]}
        ):
            signs = range(first, index)
            groups = [signs[i : i + most] for i in range(0, len(signs), most)]
            left, grouped = dict(points), []
            for done, group in enumerate(groups, 1):
                later = {referent_of(items[i]) for rest in groups[done:] for i in rest}
                grouped += [*group, *(left.pop(name) for name in list(left) if name not in later)]
            order[first:end] = grouped
        index = max(end, index + 1)
    return order
