"""A hand with its arm, at one key or in every frame, in the body's own axes and from its collar."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...motion import quat
from ...motion.arm import Reach, within_range
from ...motion.hand import Hand
from ...motion.handforms import Blend, blended_shape, leading_digits
from ...motion.handshapes import FACINGS
from ...motion.reaching import PlacedHand, Reacher
from ...motion.roles import sided
from ...motion.vector import Array, X, Y, Z, reject, unit
from ...support.caches import remembered
from ..locations import ARM_PARTS, hand_part
from .flesh import fleshed
from .keys import NEAREST, Names

# The balls that fill an arm: how far each lies from the wrist to the elbow (1) and on to the
# shoulder (2), and its radius on a body of usual size.
_ALONG = np.array([0.06, 0.16, 0.27, 0.38, 0.5, 0.62, 0.75, 0.88, 1.0, 1.17, 1.34, 1.5, 1.66])
_RADII = np.array([23, 27, 31, 34, 38, 41, 43, 43, 44, 46, 48, 50, 52]) / 1000
_SHARES = np.maximum(1 - np.abs(_ALONG[:, None] - np.arange(3)), 0)
HAND_BALLS = 46
FREE_BALLS = HAND_BALLS + 7  # with those of the forearm that moving the hand can take anywhere
TRUNK_BALLS = FREE_BALLS + 4  # with those up to the armpit, which must keep out of the trunk
_YIELD = np.array([6, 10, 18, 28]) / 1000  # Those four may press this far into the trunk's side.
_ARM_LEVELS = {"forearm": 0.45, "elbow": 1.0, "inner-elbow": 1.0, "upper-arm": 1.45}


class Inside(NamedTuple):
    """A handshape, in the standard hand's axes. One frame serves for all."""

    shape: Array  # (frames, 5, 4, 4)
    balls: Array  # (frames, balls, 3)
    filled: Hand  # whose balls those are


@remembered(2048)
def inside_of(blend: Blend, hand: Hand, loose: bool) -> Inside:
    shape, filled = blended_shape(blend, hand)[None], fleshed(hand) if loose else hand
    return Inside(shape, filled.balls(shape), filled)


@remembered(8192)
def part_of(blend: Blend, hand: Hand, names: Names) -> tuple[Array, Array]:
    return between_parts(hand, blended_shape(blend, hand)[None], names)


def between_parts(hand: Hand, shape: Array, names: Names) -> tuple[Array, Array]:
    """The point between parts of the hand and the way out, in the standard hand's axes."""
    usual = {NEAREST: "centre"} | dict.fromkeys(ARM_PARTS, "wrist")
    found = [hand_part(hand, shape, usual.get(name, name)) for name in names]
    points, normals = np.mean(found, axis=0)
    return points, normals


@remembered(64)
def _radii(hand: Hand, size: float) -> Array:
    return np.concatenate([hand.ball_radii, _RADII * size])


@dataclass(frozen=True)
class Limb:
    reacher: Reacher
    inside: Inside
    wrist: Array  # (frames, 3)
    rotation: Array  # (frames, 4)
    pivot: Array  # (frames, 3): the point of the hand that it turns about, in the hand's axes
    swivel: Array  # (frames,): how far out the elbow is
    joints: Array  # (frames, 2, 3): the elbow and the shoulder

    def __getitem__(self, frames: Array | list[int]) -> "Limb":
        inside = self.inside
        if len(inside.shape) > 1:
            inside = Inside(inside.shape[frames], inside.balls[frames], inside.filled)
        arrays = (self.wrist, self.rotation, self.pivot, self.swivel, self.joints)
        return Limb(self.reacher, inside, *(array[frames] for array in arrays))

    @cached_property
    def axes(self) -> Array:
        """The matrices that take row vectors from the standard left hand's axes to the body's."""
        axes = quat.to_matrix(quat.inverse(self.rotation))
        return axes if self.reacher.side == "left" else axes * [[-1.0], [1.0], [1.0]]

    def turned(self, vectors: Array) -> Array:
        return (vectors[:, None] @ self.axes)[:, 0]

    @property
    def point(self) -> Array:
        """Where the pivot is."""
        return self.wrist + self.turned(self.pivot)

    @cached_property
    def balls(self) -> Array:
        """The hand's, then the arm's from the wrist upwards."""
        wrist = self.wrist[:, None]
        arm = _SHARES @ np.concatenate([wrist, self.joints], axis=1)
        return np.concatenate([wrist + self.inside.balls @ self.axes, arm], axis=1)

    @property
    def radii(self) -> Array:
        return _radii(self.inside.filled, self.reacher.body.size)

    @property
    def centre(self) -> Array:
        return self.wrist + self.turned(self.inside.balls.mean(axis=1))

    @property
    def placed(self) -> PlacedHand:
        reacher = self.reacher
        return PlacedHand(reacher.side, reacher.hand, self.wrist, self.rotation, self.inside.shape)

    def moved(self, shift: Array) -> "Limb":
        """The limb shifted as a whole. Call `armed` to solve its arm again."""
        joints = self.joints + shift[..., None, :]
        moved = Limb(
            self.reacher,
            self.inside,
            self.wrist + shift,
            self.rotation,
            self.pivot,
            self.swivel,
            joints,
        )
        vars(moved)["axes"] = self.axes
        return moved

    def rotated(self, rotation: Array) -> "Limb":
        """Turned about its pivot."""
        turned = replace(self, rotation=rotation)
        return turned.moved(self.point - turned.point)

    def reach(self, shrug: Array | None = None) -> tuple[Array, Array, Reach]:
        """The clavicle's turn, the shoulder joint and the arm, as for a left arm."""
        wrist = sided(self.reacher.side, self.wrist)
        turn, shoulder = self.reacher.shoulder_for(wrist, shrug)
        return turn, shoulder, self.reacher.arm.swivelled(wrist - shoulder, self.swivel)

    def armed(self, in_range: bool = False) -> "Limb":
        """The limb with its arm solved for the wrist, which is pulled in if it is out of reach.

        With `in_range`, the hand is also turned back into the wrist's range.
        """
        side, (turn, shoulder, reach) = self.reacher.side, self.reach()
        joints = sided(side, np.stack([shoulder + reach.elbow, shoulder], axis=1))
        limb = replace(self, wrist=sided(side, shoulder + reach.wrist), joints=joints)
        if in_range:
            wanted = sided(side, self.rotation)
            if (allowed := within_range(reach.elbow, reach.wrist, wanted)) is not wanted:
                return replace(limb.rotated(sided(side, allowed)), joints=joints)
            vars(limb)["settled"] = turn, reach
        return limb

    @property
    def sound(self) -> tuple[Array, Reach] | None:
        """The clavicle's turn and the arm, if `armed` solved them without turning the hand."""
        return vars(self).get("settled")

    def spot(self, blend: Blend | None, names: Names) -> tuple[Array, Array]:
        """Where parts of the hand or the arm are, and the way out. `blend` is its shape, if known."""
        hand = self.reacher.hand
        of_hand = tuple(name for name in names if name not in ARM_PARTS)
        spots = [self._on_arm(name) for name in names if name in ARM_PARTS]
        if of_hand:
            point, normal = (
                part_of(blend, hand, of_hand)
                if blend
                else between_parts(hand, self.inside.shape, of_hand)
            )
            spots.append((self.wrist + self.turned(point), self.turned(normal)))
        if len(spots) == 1:
            return spots[0]
        points, normals = np.mean(spots, axis=0)
        return points, normals

    def _on_arm(self, name: str) -> tuple[Array, Array]:
        part, _, surface = name.partition(" ")
        elbow, shoulder = self.joints.swapaxes(0, 1)
        along, forearm, upper = _ARM_LEVELS[part], unit(self.wrist - elbow), unit(shoulder - elbow)
        point = elbow + ((self.wrist if along < 1 else shoulder) - elbow) * abs(along - 1)
        if part == "forearm":
            facing = self.turned(FACINGS[surface][None]) if surface else Z - 0.4 * Y
            normal = reject(facing, forearm)
        elif part == "upper-arm":
            outward = sided(self.reacher.side, X)
            normal = reject(-Y + 0.5 * outward * (surface == "back"), upper)
        else:
            normal = (forearm + upper) * (1 if part == "inner-elbow" else -1)
        radius = np.interp(along, _ALONG, _RADII) * self.reacher.body.size
        return point + unit(normal) * radius, unit(normal)

    def leading(self, blend: Blend, way: Array) -> Array:
        """The point of the skin that leads when the hand goes that way, in the hand's axes.

        The fingers that the handshape is about count as a little ahead of the rest.
        """
        hand, balls, inward = self.inside.filled, self.inside.balls[0], self.axes[0] @ way
        ahead = balls @ inward + hand.ball_radii
        digits = leading_digits(blend)
        ahead[[6 * digit + 5 for digit in digits]] += (0.5 if len(digits) < 3 else 0.2) * hand.palm
        weights = np.exp((ahead - ahead.max()) / (0.08 * hand.palm))
        return (weights @ (balls + hand.ball_radii[:, None] * inward) / weights.sum())[None]


def stacked(limbs: list[Limb]) -> Limb:
    """One hand's keys as if they were frames. Only the first one's shape is kept."""
    names = ("wrist", "rotation", "pivot", "swivel", "joints")
    arrays = (np.concatenate([getattr(limb, name) for limb in limbs]) for name in names)
    return Limb(limbs[0].reacher, limbs[0].inside, *arrays)


def trunk_radii(limb: Limb) -> Array:
    """The radii of the first `TRUNK_BALLS` balls, less the depth to which they may press in."""
    radii = limb.radii[:TRUNK_BALLS].copy()
    radii[FREE_BALLS:] -= _YIELD * limb.reacher.body.size
    return radii
