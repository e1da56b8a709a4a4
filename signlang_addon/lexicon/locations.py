"""Named places on the body and on the hand."""

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.hand import INDEX, LITTLE, MIDDLE, PALM_RADIUS, THUMB, Hand
from ..motion.handshapes import DIGITS, FACINGS
from ..motion.roles import Side, other, sided
from ..motion.surface import Hull
from ..motion.vector import Array, X, Y, Z, unit
from ..support import resources
from ..support.caches import remembered

DIRECTIONS = {"left": X, "right": -X, "out": -Y, "in": Y, "up": Z, "down": -Z}  # the signer's own
_FAR_SIDE = "other-"
_ON_THE_PALM = (
    "centre",
    "palm",
    "back",
    "heel",
    "edge",
    "wrist",
    "knuckles",
    "thumb-side",
    "thumb-ball",
)
_SIDES = ("pad", "back", "radial", "ulnar")
# Each level of a digit lies along one of its bones, at this share of the bone's length.
_LEVELS = {"base": (0, 0.15), "joint": (1, 0.0), "middle": (1, 0.5), "end": (2, 0.55)}
_ON_A_DIGIT = ("tip", *_SIDES, *_LEVELS, *(f"{at} {side}" for at in _LEVELS for side in _SIDES))
HAND_PARTS = (
    *_ON_THE_PALM,
    *(f"wrist {side}" for side in _SIDES),
    *(f"{digit} {part}" for digit in DIGITS for part in _ON_A_DIGIT),
)
ARM_PARTS = tuple(
    f"{part} {side}".strip()
    for part in ("forearm", "elbow", "inner-elbow", "upper-arm")
    for side in ("", *_SIDES)
)


def body_places() -> list[str]:
    names = [name for part in resources.table("places").values() for name in part]
    return [*names, *(_FAR_SIDE + name for name in names if _direction(name)[0])]


def _direction(place: str) -> list[float]:
    return next(part[place] for part in resources.table("places").values() if place in part)


def on_head(place: str) -> bool:
    return place.removeprefix(_FAR_SIDE) in resources.table("places")["head"]


def hull_at(body: Body, place: str) -> Hull:
    return body.surface.head if on_head(place) else body.surface.trunk


@remembered(1024)
def body_place(body: Body, name: str, side: Side) -> tuple[Array, Array]:
    """A place on the skin and the way out from it, in the body's own axes and from its collar."""
    direction = np.array(_direction(name.removeprefix(_FAR_SIDE)), dtype=float)
    return hull_at(body, name).spot(
        sided(other(side) if name.startswith(_FAR_SIDE) else side, direction)
    )


@remembered(1024)
def way_to(body: Body, name: str, side: Side) -> Array:
    """The direction from which a hand comes to a place, whatever small folds the skin has there."""
    point, normal = body_place(body, name, side)
    if on_head(name):
        hull = body.surface.head
        normal = normal + 2 * unit(hull.direction(point) / hull.extents)
    return unit((normal - 0.25 * Y) * (abs(point[0]) > 1e-6, 1, 1))


def hand_part(hand: Hand, shape: Array, name: str) -> tuple[Array, Array]:
    """A part of the hand and the way out from it, in each frame, in the standard hand's axes.

    The way out is zero for a level of a digit whose side is not named.
    """
    points, thick = hand.points(shape), PALM_RADIUS * hand.palm
    first, *words = name.split()
    if first == "wrist" and words:
        normal = np.broadcast_to(FACINGS[words[0]], (len(shape), 3))
        return 1.3 * thick * normal - 0.6 * thick * X, normal
    if not words:
        middle = points[:, MIDDLE, 0] / 2
        point, normal = {
            "centre": lambda: (middle, -Z),
            "palm": lambda: (1.15 * middle - 1.25 * thick * Z, -Z),
            "back": lambda: (1.15 * middle + 0.85 * thick * Z, Z),
            "heel": lambda: (0.35 * middle - 1.45 * thick * Z, -Z),
            "edge": lambda: (0.65 * points[:, LITTLE, 0] + 1.6 * thick * Y, Y),
            "wrist": lambda: (0 * middle, -Z),
            "knuckles": lambda: (
                points[:, INDEX:, :2].mean(axis=(1, 2)) + hand.radii[MIDDLE, 0] * X,
                X,
            ),
            "thumb-side": lambda: (0.95 * points[:, INDEX, 0] - thick * (Y + 0.5 * Z), -Y),
            "thumb-ball": lambda: (points[:, THUMB, :2].mean(axis=1) - thick * Z, -Z),
        }[name]()
        return point, np.broadcast_to(normal, point.shape)
    digit, where = DIGITS.index(first), words[-1]
    if words[0] in _LEVELS:
        bone, share = _LEVELS[words[0]]
        bone += digit == THUMB and words[0] in ("base", "joint")  # its first bone is in the palm
        turn, normal = shape[:, digit, bone + 1], FACINGS.get(where if words[1:] else "", 0 * X)
        inside = share * hand.lengths[digit, bone] * X + hand.pads[digit, bone]
        inside = inside + hand.radii[digit, bone] * normal
        return points[:, digit, bone] + quat.rotate(turn, inside), quat.rotate(turn, normal)
    bone = 2 if where in ("tip", "pad") else 1
    normal = quat.rotate(shape[:, digit, bone + 1], FACINGS.get(where, X))
    if where == "tip":
        return points[:, digit, 3], normal
    return points[:, digit, bone : bone + 2].mean(axis=1) + hand.radii[digit, bone] * normal, normal
