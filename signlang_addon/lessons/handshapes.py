"""A handshape in words, from the angles of its fingers."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from ..motion.handforms import Blend, entry_of
from ..motion.handshapes import DIGITS
from ..support.caches import remembered
from .phrases import Phrase, joined

_FINGERS = DIGITS[1:]


@remembered(1024)
def handshape_in_words(shape: Blend) -> Phrase:
    """A phrase for a handshape. A blend is described as the shape with the greatest share in it."""
    entry = entry_of(max(shape, key=lambda part: part[1])[0])
    angles = {finger: entry.get(finger) or entry["fingers"] for finger in _FINGERS}
    groups = defaultdict(list)
    for finger, (knuckle, middle, *_) in angles.items():
        groups[_bend(knuckle, middle)].append(finger)
    closed = groups.pop("fingers_closed", [])
    parts: list[Phrase] = []
    for bend, fingers in groups.items():
        named = "all_fingers" if len(fingers) == len(_FINGERS) else _named(fingers)
        spreads = [
            angles[second][3] - angles[first][3]
            for first, second in pairwise(_FINGERS)
            if first in fingers and second in fingers
        ]
        parts += [[bend, named], spreads and _spread(spreads)]
    if closed:
        parts.append("others_closed" if groups else "fist")
    return joined("comma", [*parts, _thumb(entry)])


def _named(fingers: Any) -> Phrase:
    return joined("and", (f"part_{finger}" for finger in fingers))


def _bend(knuckle: float, middle: float) -> str:
    if knuckle + middle > 150:
        return "fingers_closed"
    if middle >= 68:
        return "fingers_hooked"
    if knuckle >= 32 and middle < 33:
        return "fingers_bent"
    return "fingers_straight" if middle < 22 else "fingers_curved"


def _spread(differences: list[float]) -> str:
    return "crossed" if min(differences) < -15 else "spread" if max(differences) > 9 else "together"


def _thumb(entry: dict[str, Any]) -> Phrase:
    if not entry.get("touch"):
        opposition, opening, *_ = entry["thumb"]
        if opposition > 41:
            return "thumb_opposite"
        return "thumb_out" if opening >= 46 else ["thumb_beside", "part_index"]
    finger, along, surface = entry["touch"].split()
    if float(along) >= 2.7:
        return ["thumb_on_tip", _named([finger])]
    if surface == "radial-back":
        return ["thumb_under", _named(_FINGERS[: _FINGERS.index(finger)] or [finger])]
    if surface == "radial":
        return ["thumb_beside", _named([finger])]
    return "thumb_across" if surface == "pad" else "thumb_over"
