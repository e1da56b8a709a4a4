"""Ease the wrists by moving the elbows first, then the whole sign, and turning the hands last."""

from typing import NamedTuple

import numpy as np

from ...motion import quat
from ...motion.arm import at_ease
from ...motion.roles import Side, sided
from ...motion.vector import Array, dot, length
from .limb import Limb

# How a sign in the air may be moved, in centimetres: outwards, back and up.
_SHIFTS = np.array(
    [
        [0, 0, 0],
        *([x, 0, z] for x in (-5, 5) for z in (-4, 0, 4)),
        *([0, y, z] for y in (-6, 0, 6) for z in (-5, 0, 5) if y or z),
        [0, 11, 0],
    ]
)
_COSTS = dot(_SHIFTS, _SHIFTS * (1, 0.6, 1)) / 4**2
_EASY = 2.0  # a strain that is not worth moving the sign for


class Turned(NamedTuple):
    """A hand at each of its keys, before it is put in its place."""

    rotation: Array
    swivel: Array
    joints: Array  # from the wrist


class Holding:
    """One hand's distinct poses, as for a left arm. `freedom` is each key's share of the shift."""

    def __init__(self, keyed: Limb, freedom: Array) -> None:
        self.reacher, side = keyed.reacher, keyed.reacher.side
        rows = np.column_stack(
            [sided(side, keyed.wrist), sided(side, keyed.rotation), keyed.pivot, freedom]
        )
        firsts: dict[bytes, int] = {}
        self.of_keys = [firsts.setdefault(row.tobytes(), len(firsts)) for row in rows]
        self.rows = rows[[self.of_keys.index(at) for at in range(len(firsts))]]
        self.wrist, self.hand = self.rows[:, :3], self.rows[:, 3:7]
        self.pivot, self.freedom = self.rows[:, 7:10], self.rows[:, 10:]

    def mirrors(self, other: "Holding") -> bool:
        ours, theirs = self.reacher.arm, other.reacher.arm
        alike = abs(ours.upper - theirs.upper) + abs(ours.lower - theirs.lower) < 1e-4
        return (
            alike and self.of_keys == other.of_keys and np.abs(self.rows - other.rows).max() < 1e-3
        )

    def strains(self, shifts: Array) -> Array:
        if not self.freedom.any():
            return np.zeros(len(shifts))
        arm = self.reacher.arm
        trials = self.wrist + shifts[:, None] * self.freedom - self.reacher.girdle[1]
        stretch = np.maximum(length(trials) / arm.span - 0.93, 0) / 0.04
        strains = arm.swivel(trials, self.hand, rough=True, loose=True)[1] + stretch**2
        return np.maximum(strains, _EASY).mean(axis=1)

    def turned(self, shift: Array) -> Turned:
        arm, wrist = self.reacher.arm, self.wrist + shift * self.freedom
        shoulder = self.reacher.shoulder_for(wrist)[1]
        swivel = arm.swivel(wrist - shoulder, self.hand, loose=True)[0]
        point = wrist + quat.rotate(self.hand, self.pivot)
        for _ in range(2):  # the wrist moves as the hand turns, and then the forearm does
            elbow, held, _ = arm.swivelled(wrist - shoulder, swivel)
            hand = at_ease(elbow, held, self.hand)
            before, wrist = wrist, point - quat.rotate(hand, self.pivot)
            if np.abs(wrist - before).max() < 0.015:
                break
        joints = np.stack([elbow - held, -held], axis=1)
        return Turned(hand[self.of_keys], swivel[self.of_keys], joints[self.of_keys])


def eased(hands: dict[Side, Holding], bound: bool) -> tuple[Array, dict[Side, Turned]]:
    """The sign's shift as for a left hand, and each hand's turns. `bound` hands cannot part."""
    first, *others = hands.values()
    distinct = [first, *(hand for hand in others if not hand.mirrors(first))]
    # Hands that are apart stay apart.
    allowed = _SHIFTS[:, 0] == 0 if bound else (_SHIFTS[:, 0] >= 0) | (not others)
    shifts = _SHIFTS[allowed] / 100 * first.reacher.body.size
    strains = np.mean([hand.strains(shifts) for hand in distinct], axis=0)
    costs = _COSTS[allowed] + strains * len(hands) ** 0.5
    weights = np.exp((costs.min() - costs) / 0.3)
    shift = weights @ shifts / weights.sum() * (costs.argmin() > 0)
    turns = [hand.turned(shift) for hand in distinct]
    return shift, {
        side: Turned(sided(side, own.rotation), own.swivel, sided(side, own.joints))
        for side, own in zip(hands, (turns[0], turns[-1]), strict=False)
    }
