"""Pose a whole arm, from the clavicle to the fingers, for a hand that is placed in space."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from . import quat
from .arm import Arm, Reach, arm_bones, clavicle_turn, within_range
from .body import Body
from .hand import Hand, hand_roles, measure_hand, shape_from_bones, with_shape
from .roles import SIDES, Side, arm_roles, sided
from .skeleton import Clip, World
from .twist import with_twist_spread
from .vector import Array, distances, length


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
        places = self.body.places(
            self.body.stance, [collar if collar in self.body.roles else upper, upper]
        )
        return sided(self.side, self.body.to_own(places[0]))

    def _solve(self, placed: PlacedHand) -> tuple[Array, Array, Reach]:
        """The clavicle's turn, the shoulder joint and the arm."""
        root, shoulder = self.girdle
        wrist = sided(self.side, placed.wrist)
        turn = clavicle_turn(self.arm, wrist - shoulder)
        shoulder = root + quat.rotate(turn, shoulder - root)
        return turn, shoulder, self.arm.solve(wrist - shoulder, sided(self.side, placed.rotation))

    def possible(self, placed: PlacedHand, pivot: Array) -> PlacedHand:
        """The hand, turned about a point of its own until the wrist is within its range."""
        for _ in range(3):
            reach = self._solve(placed)[2]
            rotation = sided(
                self.side, within_range(reach.elbow, reach.wrist, sided(self.side, placed.rotation))
            )
            if quat.angle(quat.relative(placed.rotation, rotation)).max() < 1e-9:
                break
            turned = replace(placed, rotation=rotation)
            placed = turned.moved(placed.turned(pivot) - turned.turned(pivot))
        return placed

    def shortfall(self, placed: PlacedHand) -> Array:
        """By how far the arm cannot bring the wrist there."""
        _, shoulder, reach = self._solve(placed)
        return length(shoulder + reach.wrist - sided(self.side, placed.wrist))

    def pose(self, clip: Clip, placed: PlacedHand) -> Clip:
        turn, _, reach = self._solve(placed)
        return self.posed(clip, placed, turn, reach)

    def posed(self, clip: Clip, placed: PlacedHand, turn: Array, reach: Reach) -> Clip:
        """With the clavicle's turn and the arm given, as for a left arm."""
        body, collar = self.body, f"{self.side}Shoulder"
        own = quat.relative(body.facing, body.bones(body.stance, [collar]))
        arm = sided(
            self.side, arm_bones(reach.elbow, reach.wrist, sided(self.side, placed.rotation))
        )
        bones = np.concatenate([quat.mul(sided(self.side, turn)[:, None], own), arm], axis=1)
        clip = body.with_bones(clip, [collar, *arm_roles(self.side)], quat.mul(body.facing, bones))
        return with_twist_spread(body, with_shape(body, clip, self.side, placed.shape), [self.side])
