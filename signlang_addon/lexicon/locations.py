"""Named places on the body and on the hand."""

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.hand import INDEX, LITTLE, MIDDLE, PALM_RADIUS, Hand
from ..motion.handshapes import DIGITS, FACINGS
from ..motion.roles import Side, sided
from ..motion.surface import Hull
from ..motion.vector import Array, X, Y, Z
from ..support import resources

DIRECTIONS = {"left": X, "right": -X, "out": -Y, "in": Y, "up": Z, "down": -Z}  # the signer's own
_ON_THE_PALM = ("centre", "palm", "back", "heel", "edge", "wrist", "knuckles")
_ON_A_DIGIT = ("tip", "pad", "back", "radial", "ulnar")
HAND_PARTS = (*_ON_THE_PALM, *(f"{digit} {part}" for digit in DIGITS for part in _ON_A_DIGIT))


def body_places() -> list[str]:
    return [name for part in resources.table("places").values() for name in part]


def hull_at(body: Body, place: str) -> Hull:
    return body.surface.head if place in resources.table("places")["head"] else body.surface.trunk


def body_place(body: Body, name: str, side: Side) -> tuple[Array, Array]:
    """A place on the skin and the way out from it, in the body's own axes and from its collar."""
    direction = next(part[name] for part in resources.table("places").values() if name in part)
    return hull_at(body, name).spot(sided(side, np.array(direction, dtype=float)))


def hand_part(hand: Hand, shape: Array, name: str) -> tuple[Array, Array]:
    """A part of the hand and the way out from it, in each frame, in the standard hand's axes."""
    points, thick = hand.points(shape), PALM_RADIUS * hand.palm
    if name in _ON_THE_PALM:
        middle = points[:, MIDDLE, 0] / 2
        point, normal = {
            "centre": (middle, -Z),
            "palm": (1.15 * middle - 1.25 * thick * Z, -Z),
            "back": (1.15 * middle + 0.85 * thick * Z, Z),
            "heel": (0.35 * middle - 1.45 * thick * Z, -Z),
            "edge": (0.65 * points[:, LITTLE, 0] + 1.6 * thick * Y, Y),
            "wrist": (0 * middle, -Z),
            "knuckles": (points[:, INDEX:, :2].mean(axis=(1, 2)) + hand.radii[MIDDLE, 0] * X, X),
        }[name]
        return point, np.broadcast_to(normal, point.shape)
    digit_name, where = name.split()
    digit = DIGITS.index(digit_name)
    bone = 2 if where in ("tip", "pad") else 1
    normal = quat.rotate(shape[:, digit, bone + 1], FACINGS.get(where, X))
    if where == "tip":
        return points[:, digit, 3], normal
    return points[:, digit, bone : bone + 2].mean(axis=1) + hand.radii[digit, bone] * normal, normal
