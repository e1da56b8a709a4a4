"""Which hand a recorded signer leads with.

Mirroring by mistake turns LEFT into RIGHT, and mirroring only some signs swaps the hands within a
sentence. So a take counts as left-handed only on evidence that a right-handed signer does not give.
"""

import re
from collections.abc import Iterable

import numpy as np

from ..motion.roles import Side, other
from ..motion.vector import length
from ..support import resources
from .entries import Entry
from .paths import RISE, Paths

_LEAD = 4  # how many times as far the leading hand goes as a hand that is its base
_ENOUGH = 3  # signs that must agree to speak for a lexicon


def only_hand(paths: Paths) -> Side | None:
    """The hand that signs while the other rests throughout."""
    return paths.taking_part()[0] if len(paths.signing()) == 1 else None


def leading_hand(sign: Paths) -> Side | None:
    """In a two-handed sign, the hand that moves while the other is its base."""
    right, left = sign.right.activity(), sign.left.activity()
    if max(right, left) < max(RISE, _LEAD * min(right, left)):
        return None
    # A camera's guesses at a hidden hand jump about, so the other must also stay where it is.
    leader: Side = "right" if right > left else "left"
    return leader if length(np.ptp(sign.hand(other(leader)).palm, axis=0)) < RISE else None


def usual_hand(votes: Iterable[Side | None]) -> Side | None:
    """The hand that a lexicon's signs show, if they agree. No more votes are read than are needed."""
    lefts = 0
    for vote in votes:
        if vote == "right":
            return None if lefts else "right"
        lefts += vote == "left"
        if lefts == 2 * _ENOUGH:
            break
    return "left" if lefts >= _ENOUGH else None


def names_a_side(entry: Entry) -> bool:
    """Whether the sign means a side or a bearing, which a mirror would turn into its opposite."""
    text = f"{entry.gloss} {entry.details.get('words', '')}".casefold()
    words = set(re.findall(r"[^\W\d_]+", text))
    return any(not words.isdisjoint(own) for own in resources.table("sides").values())
