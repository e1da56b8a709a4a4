"""The directions of HamNoSys, in the body's own axes."""

import math

import numpy as np

from ...motion.vector import Array, X, Y, Z, cross, unit
from ...support.caches import remembered
from .keys import Vector, as_vector

_LETTERS = {"l": X, "r": -X, "o": -Y, "i": Y, "u": Z, "d": -Z}


@remembered(1024)
def direction(*written: str) -> Vector | None:
    """From letters such as "uo", or midway between several. None if they give no direction."""
    if not all(letters and set(letters) <= set(_LETTERS) for letters in written):
        return None
    each = [unit(np.sum([_LETTERS[letter] for letter in letters], axis=0)) for letters in written]
    total = np.sum(each, axis=0)
    found = unit(total) if np.abs(total).max() > 1e-6 else each[0]
    return as_vector(found) if found.any() else None


def mirrored(vector: Vector) -> Vector:
    return -vector[0], vector[1], vector[2]


@remembered(1024)
def _frame(ahead: Vector) -> tuple[Array, Array]:
    """The directions of left and up for something that points `ahead` instead of outwards."""
    level = math.hypot(ahead[0], ahead[1])
    left = np.array([-ahead[1], ahead[0], 0]) / level if level > 1e-6 else X
    return left, cross(np.array(ahead), left)


def palm_facing(fingers: Vector, palm: Vector) -> Vector:
    """The way that a palm faces, from how it would if the fingers pointed out."""
    left, up = _frame(fingers)
    return as_vector(palm[0] * left + palm[2] * up)


def across(ahead: Vector, side: Vector) -> Array:
    """A side of a path or a circle, as a direction. Left stays the signer's left on a way inwards."""
    left, up = _frame(ahead)
    return side[0] * (-left if ahead[1] > 1e-6 else left) + side[2] * up
