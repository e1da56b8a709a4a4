"""Three-vectors that broadcast over leading axes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

X, Y, Z = np.eye(3)
TINY = 1e-12
_MANY = 9000  # Above this many numbers, BLAS starts threads that cost more than they save.
_ONES = {size: np.ones(size) for size in range(1, 5)}
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Array, b: Array) -> Array:
    if a.size > _MANY:
        return np.einsum("...i,...i->...", a, b)
    products = a * b
    ones = _ONES[products.shape[-1]]
    if products.ndim < 3:
        return products.dot(ones)
    return products.reshape(-1, len(ones)).dot(ones).reshape(products.shape[:-1])


def cross(a: Array, b: Array) -> Array:
    # Several times faster than np.cross on the small arrays that we have.
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def length(v: Array) -> Array:
    return np.sqrt(dot(v, v))


def distances(a: Array, b: Array) -> Array:
    """From each of (..., m, 3) points to each of (..., n, 3), as (..., m, n)."""
    squares = -2 * a @ b.swapaxes(-1, -2)
    # Working in place spares four arrays of this size, which take longer to make than to fill.
    squares += dot(a, a)[..., None]
    squares += dot(b, b)[..., None, :]
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def unit(v: Array) -> Array:
    """Scale to length 1. A zero vector stays zero."""
    return v / np.maximum(length(v), TINY)[..., None]


def reject(v: Array, axis: Array) -> Array:
    """The part of `v` at right angles to the unit vector `axis`."""
    return v - axis * dot(v, axis)[..., None]


def angle_between(a: Array, b: Array) -> Array:
    return np.arctan2(length(cross(a, b)), dot(a, b))


def nearest_axis(v: Array) -> Array:
    """The signed coordinate axis that is closest to one vector."""
    axis = int(np.argmax(np.abs(v)))
    return np.eye(3)[axis] * (1.0 if v[axis] >= 0 else -1.0)


def smoothstep(value: ArrayLike, low: float = 0.0, high: float = 1.0) -> Array:
    """Rise from 0 at `low` to 1 at `high`, with no slope at either end."""
    t = np.minimum(np.maximum(np.subtract(value, low) / (high - low), 0.0), 1.0)
    return t * t * (3.0 - 2.0 * t)
