"""What a camera saw of a signer: MediaPipe's landmarks, in the axes of a body that faces it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..motion.roles import SIDES, Side, other
from ..motion.vector import Array, length

# MediaPipe's numbers of the body's points.
EYE = {"left": 2, "right": 5}
SHOULDER, ELBOW, WRIST = ({"left": first, "right": first + 1} for first in (11, 13, 15))
BODY_POINTS, HAND_POINTS, FACE_POINTS = 33, 21, 468
_OPPOSITE = [0, 4, 5, 6, 1, 2, 3, *(i + 1 if i % 2 else i - 1 for i in range(7, BODY_POINTS))]
FLAT = np.array([1.0, 0.0, 1.0])  # keeps what the picture shows, without depth


class PointGroup(NamedTuple):
    """Points in pixels: X to the picture's right, Y away from the camera, Z up.

    Depth counts from a different place in each part, and is only roughly to scale.
    """

    points: Array  # (frames, points, 3)
    confidence: Array  # (frames, points), from 0 to 1

    @classmethod
    def from_image(cls, points: Array, confidence: Array, depth_unit: float) -> "PointGroup":
        """From x to the right, y down and z away. A point that is not a number counts as unseen."""
        sound = (np.abs(points) < 1e7).all(axis=-1) & (confidence > 0)
        own = np.where(sound[..., None], points, 0)[..., [0, 2, 1]] * (1, depth_unit, -1)
        return cls(own.astype(float), np.where(sound, np.minimum(confidence, 1), 0.0))

    @classmethod
    def unseen(cls, frames: int, count: int) -> "PointGroup":
        return cls(np.zeros((frames, count, 3)), np.zeros((frames, count)))

    @property
    def seen(self) -> Array:
        """The frames in which all of it was found, and not as a single dot."""
        spread = np.ptp(self.points * FLAT, axis=1).max(axis=1)
        return (self.confidence > 0).all(axis=1) & (spread > 0)

    def where(self, frames: Array, instead: "PointGroup") -> "PointGroup":
        """This part, but the other one in those frames."""
        return PointGroup(
            np.where(frames[:, None, None], instead.points, self.points),
            np.where(frames[:, None], instead.confidence, self.confidence),
        )


@dataclass(frozen=True)
class Landmarks:
    name: str
    fps: float
    body: PointGroup
    hands: dict[Side, PointGroup]
    face: PointGroup

    def __len__(self) -> int:
        return len(self.body.points)

    def with_sides_sorted(self) -> "Landmarks":
        """Undo the tracker's mix-ups: a signer faces the camera, and each hand is on its own arm."""
        across = (
            self.body.points[:, SHOULDER["left"], 0] - self.body.points[:, SHOULDER["right"], 0]
        )
        body = self.body.where(across < 0, PointGroup(*(part[:, _OPPOSITE] for part in self.body)))
        width = np.maximum(np.abs(across), 1e-9)

        def apart(hand: Side, arm: Side) -> Array:
            """In shoulder widths. A wrist that was not found may be anywhere."""
            gap = (self.hands[hand].points[:, 0] - body.points[:, WRIST[arm]]) * FLAT
            known = np.where(body.confidence[:, WRIST[arm]] > 0, length(gap) / width, 0.6)
            return known * self.hands[hand].seen

        as_given = sum(apart(side, side) for side in SIDES)
        swapped: Any = sum(apart(side, other(side)) for side in SIDES) + 0.25 < as_given
        # One hand is sometimes found twice. It belongs to the nearer arm.
        right, left = (self.hands[side] for side in SIDES)
        twice = length((right.points - left.points) * FLAT).mean(axis=1) < 0.05 * width
        twice &= right.seen & left.seen
        nearer = apart("right", "right") < apart("left", "left")
        unseen = PointGroup.unseen(len(self), HAND_POINTS)
        hands = {
            side: self.hands[side]
            .where(swapped, self.hands[other(side)])
            .where(twice & (nearer == (side == "left")), unseen)
            for side in SIDES
        }
        return replace(self, body=body, hands=hands)
