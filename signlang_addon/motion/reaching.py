"""Pose a whole arm, from the clavicle to the fingers, for a hand that is placed in space."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..support.caches import remembered
from . import quat
from .arm import Arm, Reach, arm_bones, clavicle_turn
from .body import Body
from .hand import Hand, digit_bones, hand_roles, measure_hand, shape_from_bones
from .roles import SIDES, Side, arm_roles, sided
from .skeleton import Clip, World
from .twist import with_twist_spread
from .vector import Array, distances


@dataclass(frozen=True)
class PlacedHand:
    """A hand in each frame, in the world or, for a Reacher, in the body's own axes and from its collar."""

    side: Side
    hand: Hand
    wrist: Array  # (frames, 3)
    rotation: Array  # (frames, 4)
    shape: Array  # (frames, 5, 4, 4)

    def __getitem__(self, frames: list[int] | Array | slice) -> "PlacedHand":
        return PlacedHand(
            self.side, self.hand, self.wrist[frames], self.rotation[frames], self.shape[frames]
        )

    def turned(self, vectors: Array) -> Array:
        """From (frames, 3) in the standard left hand's axes."""
        return quat.rotate(self.rotation, sided(self.side, vectors))

    def moved(self, shift: Array) -> "PlacedHand":
        moved = replace(self, wrist=self.wrist + shift)
        if "balls" in vars(self):
            vars(moved)["balls"] = self.balls + shift[:, None]
        return moved

    @cached_property
    def balls(self) -> Array:
        inside = sided(self.side, self.hand.balls(self.shape))
        return self.wrist[:, None] + quat.rotate(self.rotation[:, None], inside)

    @cached_property
    def joints(self) -> Array:
        """The wrist, the palm centre, and each digit's joints and tip."""
        points = self.hand.points(self.shape).reshape(-1, 20, 3)
        inside = np.concatenate([0 * points[:, :1], points[:, 8:9] / 2, points], axis=1)
        return self.wrist[:, None] + quat.rotate(self.rotation[:, None], sided(self.side, inside))

    def gap_to(self, other: "PlacedHand") -> Array:
        """The least distance between the skins of two hands; negative where they overlap."""
        apart = distances(self.balls, other.balls)
        return (apart - self.hand.ball_radii[:, None] - other.hand.ball_radii).min(axis=(1, 2))


def placed_hands(body: Body, world: World) -> dict[Side, PlacedHand]:
    """Both hands in the world."""
    hands = {}
    for side in SIDES:
        bones = body.bones_in(world.rotations, [f"{side}Hand", *hand_roles(side)])
        wrist = body.landmarks(world, [f"{side}Hand"])[:, 0]
        hands[side] = PlacedHand(
            side, measure_hand(body, side), wrist, bones[:, 0], shape_from_bones(bones, side)
        )
    return hands


@dataclass(frozen=True)
class Reacher:
    """One arm of a body that stands in its stance."""

    body: Body
    side: Side

    @cached_property
    def hand(self) -> Hand:
        return measure_hand(self.body, self.side)

    @cached_property
    def arm(self) -> Arm:
        return Arm.of(self.body, self.side)

    @cached_property
    def girdle(self) -> Array:
        """Where the clavicle begins and ends, as for a left arm."""
        upper, collar = f"{self.side}UpperArm", f"{self.side}Shoulder"
        positions = self.body.positions(
            self.body.stance, [collar if collar in self.body.roles else upper, upper]
        )
        return sided(self.side, self.body.to_own(positions[0]))

    @cached_property
    def _collar(self) -> Array:
        body = self.body
        return quat.relative(body.facing, body.bones(body.stance, [f"{self.side}Shoulder"]))

    def shoulder_for(self, wrist: Array, shrug: Array | None = None) -> tuple[Array, Array]:
        """The clavicle's turn, with any of its own, and the shoulder joint, as for a left arm."""
        root, shoulder = self.girdle
        turn = clavicle_turn(self.arm, wrist - shoulder)
        turn = turn if shrug is None else quat.mul(shrug, turn)
        return turn, root + quat.rotate(turn, shoulder - root)

    def posed(self, clip: Clip, placed: PlacedHand, turn: Array, reach: Reach) -> Clip:
        """With the clavicle's turn and the arm given, as for a left arm."""
        body, collar = self.body, f"{self.side}Shoulder"
        arm = sided(
            self.side, arm_bones(reach.elbow, reach.wrist, sided(self.side, placed.rotation))
        )
        arm = np.concatenate([quat.mul(sided(self.side, turn)[:, None], self._collar), arm], axis=1)
        arm = quat.mul(body.facing, arm)
        bones = np.concatenate(
            [arm, digit_bones(body, self.side, arm[:, 3:], placed.shape)], axis=1
        )
        roles = [collar, *arm_roles(self.side), *hand_roles(self.side)]
        return with_twist_spread(body, body.with_bones(clip, roles, bones), [self.side])


@remembered(16)
def reacher_of(body: Body, side: Side) -> Reacher:
    """The one `Reacher` of an arm, so that its measurements are taken only once."""
    return Reacher(body, side)
