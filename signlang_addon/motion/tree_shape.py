"""Find limbs and fingers from the shape of a skeleton alone, where names say nothing."""

from itertools import combinations

import numpy as np

from .roles import FINGERS, SIDES
from .skeleton import Skeleton
from .vector import X, cross, length, reject, unit


class Tree:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton, self.children = skeleton, skeleton.children
        self.positions = skeleton.rest().world().positions[0]
        self.bone = length(skeleton.offsets)  # from each joint's parent to it
        self.depth = length(skeleton.tails)  # of the longest way down from each joint
        for joint in reversed(range(len(skeleton))):
            if self.children[joint]:
                self.depth[joint] = max(self.span(child) for child in self.children[joint])

    def span(self, joint: int) -> float:
        return float(self.bone[joint] + self.depth[joint])

    def longest_chain(self, joint: int) -> list[int]:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(max(self.children[chain[-1]], key=self.span))
        return chain

    def _pairs(self) -> list[tuple[int, int]]:
        """Twin limbs of three joints or more, the longest pair of each fork, and the longest first."""
        found = []
        for children in self.children:
            twins = [
                (a, b)
                for a, b in combinations(sorted(children, key=self.span)[-8:], 2)
                if abs(self.span(a) - self.span(b)) < 0.1 * self.span(a)
                and min(len(self.longest_chain(a)), len(self.longest_chain(b))) >= 3
                and len(self.skeleton.descendants(a)) == len(self.skeleton.descendants(b))
            ]
            found += sorted(twins, key=lambda pair: -self.span(pair[0]))[:1]
        found.sort(key=lambda pair: -self.span(pair[0]))
        return [pair for pair in found if self.span(pair[0]) > 0.45 * self.span(found[0][0])]

    def _three_joints(self, root: int, before: float, after: float) -> tuple[int, int, int]:
        """Pick a limb's three joints, which bound two long bones of about equal length.

        `before` and `after` are the usual lengths of the chain outside them, as shares of the two.
        """
        chain = self.longest_chain(root)
        fork = next(
            (i for i, joint in enumerate(chain) if i > 1 and len(self.children[joint]) > 3), None
        )
        along = np.cumsum(self.bone[chain])

        def misfit(indices: tuple[int, ...]) -> float:
            a, b, c = along[list(indices)]
            if min(b - a, c - b) <= 0:
                return np.inf
            shares = np.array([a, self.span(root) - c]) / (c - a)
            at_fork = fork is None or indices[2] == fork
            return float(
                abs(np.log((b - a) / (c - b) / 1.08))
                + 0.7 * np.abs(shares - (before, after)).sum()
                + (not at_fork)
            )

        first, middle, last = (
            chain[i] for i in min(combinations(range(min(len(chain), 14)), 3), key=misfit)
        )
        return first, middle, last

    def limbs(self) -> dict[str, int]:
        """Arms, legs and head; nothing unless there is one pair of limbs, or two as a person has them."""
        pairs = sorted(self._pairs(), key=lambda pair: len(self.skeleton.lineage(pair[0])))
        if not 1 <= len(pairs) <= 2:
            return {}
        arms = [self._three_joints(root, 0.38, 0.3) for root in pairs[-1]]
        legs = [self._three_joints(root, 0.12, 0.2) for root in pairs[0]] if len(pairs) == 2 else []
        # Nearly every program puts the left side at +X.
        top, left = self.skeleton.parents[pairs[-1][0]], X
        if legs:
            hip, _, ankle = self.positions[list(legs[0])]
            toe = self.longest_chain(legs[0][2])[-1]
            up = unit(hip - ankle)
            if up @ unit(self.positions[top] - hip) < 0.5:  # on all fours
                return {}
            ahead = reject(self.positions[toe] + self.skeleton.tails[toe] - ankle, up)
            left = cross(up, ahead) if length(ahead) > 0.05 * length(hip - ankle) else X
        roles: dict[str, int] = {}
        for limbs, parts in (
            (arms, ("UpperArm", "LowerArm", "Hand")),
            (legs, ("UpperLeg", "LowerLeg", "Foot")),
        ):
            ordered = sorted(limbs, key=lambda limb: float(self.positions[limb[0]] @ left))
            for side, limb in zip(SIDES, ordered, strict=False):
                roles |= {side + part: joint for part, joint in zip(parts, limb, strict=True)}
        if rest := [child for child in self.children[top] if child not in pairs[-1]]:
            chain = self.longest_chain(max(rest, key=self.span))
            forks = [joint for joint in chain if len(self.children[joint]) > 1]
            roles["head"] = forks[0] if forks else chain[min(1, len(chain) - 1)]
        return roles

    def digits(self, hand: int) -> dict[str, list[int]]:
        """The chains of five digits by finger, from where they lie; nothing for any other number."""
        chains, waiting = [], list(self.children[hand])
        while waiting:
            joint = waiting.pop()
            chain = self.longest_chain(joint)
            if any(len(self.children[link]) > 1 for link in chain):
                waiting += self.children[joint]  # This bone carries more than one finger.
            elif len(chain) > 1:
                chains.append(chain)
        if len(chains) != 5:
            return {}
        ends = np.array([self.positions[chain[-1]] for chain in chains])
        thumb = int(np.argmax(length(ends - np.median(ends, axis=0))))
        order = np.argsort(
            length(np.array([self.positions[chain[1]] for chain in chains]) - ends[thumb])
            * (np.arange(5) != thumb)
        )
        return {finger: chains[i] for finger, i in zip(FINGERS, order, strict=True)}

    def without_palm_bone(self, chain: list[int], hand: int) -> list[int]:
        """A finger's chain from its knuckle on. A bone in the palm begins far nearer to the wrist."""
        while len(chain) > 3 and length(
            self.positions[chain[0]] - self.positions[hand]
        ) < 0.6 * length(self.positions[chain[1]] - self.positions[hand]):
            chain = chain[1:]
        return chain
