"""The balls that fill a hand and its arm closely enough for skin to meet skin.

They lie in the order of `Hand.balls`, and tools/measure_flesh.py fits them to the bundled signer.
"""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...motion.hand import INDEX, Hand
from ...motion.vector import Array
from ...support.caches import remembered
from ...support.resources import DATA

MEASUREMENTS = DATA / "flesh.json"
# Each ball's digit, and its bone there from the one in the palm.
BONES = [(digit, bone) for digit in range(5) for bone in (1, 1, 2, 2, 3, 3)]
BONES += [(digit, 0) for digit in range(INDEX, 5) for _ in range(4)]


@dataclass(frozen=True, eq=False)
class FleshedHand(Hand):
    # (balls, 4), in palm lengths: each centre's shift in its bone's axes, and the change of radius.
    changes: Array

    @cached_property
    def _ways_to_balls(self) -> tuple[Array, Array]:
        pivots, ways = super()._ways_to_balls
        ways = ways.reshape(len(BONES), 5, 4, 3).copy()
        ways[np.arange(len(BONES)), *np.array(BONES).T] += self.changes[:, :3] * self.palm
        return pivots, ways.reshape(len(BONES), -1)

    @cached_property
    def ball_radii(self) -> Array:
        return super().ball_radii + self.changes[:, 3] * self.palm


def with_flesh(hand: Hand, changes: Array) -> FleshedHand:
    return FleshedHand(hand.palm, hand.pivots, hand.bases, hand.lengths, changes)


@remembered(64)
def fleshed(hand: Hand) -> FleshedHand:
    return with_flesh(hand, np.array(json.loads(MEASUREMENTS.read_bytes())) / 1000)
