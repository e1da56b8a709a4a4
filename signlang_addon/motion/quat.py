"""Unit quaternions as (..., 4) arrays of w, x, y, z. Everything broadcasts over leading axes."""

import numpy as np
from numpy.typing import ArrayLike

from .vector import TINY, Array, X, Y, cross, dot, length, reject, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])
_FEW = 900  # Below this many numbers, the count of array operations matters more than their size.


def identity(*shape: int) -> Array:
    q = np.zeros((*shape, 4))
    q[..., 0] = 1.0
    return q


def _mul_as_complex(a: Array, b: Array) -> Array:
    # A quaternion is a pair of complex numbers, which takes 8 array operations in place of 28.
    p = np.ascontiguousarray(a, dtype=np.float64).view(np.complex128)
    q = np.ascontiguousarray(b, dtype=np.float64).view(np.complex128)
    p0, p1, q0, q1 = p[..., 0], p[..., 1], q[..., 0], q[..., 1]
    first = p0 * q0 - p1 * q1.conj()
    product = np.empty((*first.shape, 2), np.complex128)
    product[..., 0] = first
    product[..., 1] = p0 * q1 + p1 * q0.conj()
    return product.view(np.float64)


# Products and rotation matrices are linear in the 16 products of two quaternions' components.
_UNITS = np.eye(4)
_PRODUCT = _mul_as_complex(_UNITS[:, None], _UNITS).reshape(16, 4)
_MATRIX = (
    _mul_as_complex(
        _mul_as_complex(_UNITS[:, None, None], _UNITS[1:]), (_UNITS * _CONJUGATE)[:, None]
    )[..., 1:]
    .swapaxes(2, 3)
    .reshape(16, 9)
)
_OF_FIRST, _OF_SECOND = np.indices((4, 4)).reshape(2, 16)
_OUTER_ROWS = np.array([[0, 4, 5, 6], [4, 1, 7, 8], [5, 7, 2, 9], [6, 8, 9, 3]])


def _bilinear(a: Array, b: Array, table: Array) -> Array:
    products = a.take(_OF_FIRST, -1) * b.take(_OF_SECOND, -1)
    return products.reshape(-1, 16).dot(table).reshape(products.shape[:-1] + table.shape[1:])


def mul(a: Array, b: Array) -> Array:
    """The rotation `b`, then `a`."""
    return _bilinear(a, b, _PRODUCT) if a.size < _FEW > b.size else _mul_as_complex(a, b)


def inverse(q: Array) -> Array:
    return q * _CONJUGATE


def relative(frame: Array, q: Array) -> Array:
    """The rotation `q` as seen from `frame`."""
    return mul(inverse(frame), q)


def rotate(q: Array, v: Array) -> Array:
    if q.ndim == 1:
        return v @ to_matrix(q).T
    if q.shape[-2] == 1 and v.ndim > 1 and v.shape[-2] > 1:  # each turns a row of vectors
        return v @ to_matrix(inverse(q[..., 0, :]))
    if q.size < 2 * _FEW > v.size:
        return (to_matrix(q) @ v[..., None])[..., 0]
    w, x, y, z = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    a, b, c = v[..., 0], v[..., 1], v[..., 2]
    tx, ty, tz = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return np.stack(
        [a + w * tx + y * tz - z * ty, b + w * ty + z * tx - x * tz, c + w * tz + x * ty - y * tx],
        axis=-1,
    )


def positive(q: Array) -> Array:
    """The same rotation with w >= 0."""
    return np.where(q[..., :1] < 0, -q, q)


def continuous(q: Array) -> Array:
    """Choose signs along the first axis so that neighbours interpolate the short way."""
    signs = np.ones(q.shape[:-1])
    signs[0] = np.where(q[0, ..., 0] < 0, -1.0, 1.0)
    signs[1:] = np.where(dot(q[1:], q[:-1]) < 0, -1.0, 1.0)
    return q * np.cumprod(signs, axis=0)[..., None]


def angle(q: Array) -> Array:
    """How far `q` turns, from 0 to pi."""
    return 2.0 * np.arctan2(length(q[..., 1:]), np.abs(q[..., 0]))


def about(axis: Array, radians: ArrayLike) -> Array:
    return from_vector(axis * np.asarray(radians)[..., None])


def from_vector(v: Array) -> Array:
    """From axis times angle."""
    radians = np.maximum(length(v), TINY)[..., None]
    return np.concatenate([np.cos(radians / 2), v * (np.sin(radians / 2) / radians)], axis=-1)


def to_vector(q: Array) -> Array:
    """To axis times angle. With w < 0 that is the long way round; see `positive`."""
    sine = np.maximum(length(q[..., 1:]), TINY)
    return q[..., 1:] * (2.0 * np.arctan2(sine, q[..., 0]) / sine)[..., None]


def between(a: Array, b: Array) -> Array:
    """The shortest rotation from the direction `a` to the direction `b`."""
    a, b = unit(a), unit(b)
    q = np.concatenate([1.0 + dot(a, b)[..., None], cross(a, b)], axis=-1)
    opposite = q[..., :1] < 1e-12
    if opposite.any():
        across = np.broadcast_to(
            cross(a, np.where(np.abs(a[..., :1]) < 0.9, X, Y)), q[..., 1:].shape
        )
        q = np.where(opposite, np.concatenate([0 * q[..., :1], across], axis=-1), q)
    return unit(q)


def twist(q: Array, axis: Array) -> Array:
    """The signed angle that `q` turns about `axis`, leaving aside how it swings that axis."""
    q = positive(q)
    return 2.0 * np.arctan2(dot(q[..., 1:], axis), q[..., 0])


def slerp(a: Array, b: Array, t: ArrayLike) -> Array:
    """From `a` at 0 to `b` at 1, along the shortest arc at constant speed."""
    cosine = dot(a, b)
    arc = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1.0)), 1e-6)
    t = np.asarray(t)
    of_b = np.copysign(1.0, cosine) * np.sin(t * arc)
    return unit(a * np.sin((1.0 - t) * arc)[..., None] + b * of_b[..., None])


def mean(q: Array) -> Array:
    """The mean over the first axis, by Markley's eigenvector, on which signs have no effect."""
    return positive(np.linalg.eigh(np.einsum("f...i,f...j->...ij", q, q))[1][..., -1])


def to_matrix(q: Array) -> Array:
    if q.size < 2 * _FEW:
        return _bilinear(q, q, _MATRIX).reshape(*q.shape[:-1], 3, 3)
    w, x, y, z = np.ascontiguousarray(np.moveaxis(q, -1, 0))
    ww, xx, yy, zz = w * w, x * x, y * y, z * z
    wx, wy, wz, xy, xz, yz = 2 * w * x, 2 * w * y, 2 * w * z, 2 * x * y, 2 * x * z, 2 * y * z
    rows = [ww + xx - yy - zz, xy - wz, xz + wy, xy + wz, ww - xx + yy - zz, yz - wx]
    rows += [xz - wy, yz + wx, ww - xx - yy + zz]
    return np.stack(rows, axis=-1).reshape(*q.shape[:-1], 3, 3)


def from_matrix(m: Array) -> Array:
    # Each row of the outer product 4 q q' is a multiple of q; the longest is the most exact.
    xx, xy, xz, yx, yy, yz, zx, zy, zz = m.reshape(-1, 9).T
    diagonal = [1 + xx + yy + zz, 1 + xx - yy - zz, 1 - xx + yy - zz, 1 - xx - yy + zz]
    outer = np.array([*diagonal, zy - yz, xz - zx, yx - xy, xy + yx, xz + zx, yz + zy], float)
    places = (_OUTER_ROWS * len(xx)).take(outer[:4].argmax(axis=0), 0) + np.arange(len(xx))[:, None]
    return unit(outer.take(places)).reshape(*m.shape[:-2], 4)


def from_axes(x: Array, z: Array) -> Array:
    """The rotation that takes X to `x`, and Z as near to `z` as it then can."""
    x, z = np.broadcast_arrays(unit(x), z)
    z = unit(reject(z, x))
    return from_matrix(np.stack([x, cross(z, x), z], axis=-1))


def _axes(order: str) -> tuple[int, int, int, float]:
    i, j, k = ("XYZ".index(axis) for axis in order)
    return i, j, k, 1.0 if (j - i) % 3 == 1 else -1.0


def from_euler(radians: Array, order: str) -> Array:
    """From angles in the order named, outermost first as in BVH: "ZXY" is Rz Rx Ry."""
    i, j, k, parity = _axes(order)
    # One tangent gives both the cosine and the sine, and takes less time than either.
    tangents = np.tan(np.multiply(np.moveaxis(radians, -1, 0), 0.25, order="C"))
    scales = 2 / (1 + tangents * tangents)
    (ca, cb, cc), (sa, sb, sc) = scales - 1, scales * tangents
    cc_, ss, sc_, cs = ca * cb, parity * sa * sb, sa * cb, ca * sb
    q = np.empty((*radians.shape[:-1], 4))
    q[..., 0] = cc_ * cc - ss * sc
    q[..., 1 + i] = sc_ * cc + parity * cs * sc
    q[..., 1 + j] = cs * cc - parity * sc_ * sc
    q[..., 1 + k] = cc_ * sc + ss * cc
    return q


def to_euler(q: Array, order: str) -> Array:
    """The inverse of `from_euler`, with the middle angle within a quarter turn of zero."""
    i, j, k, parity = _axes(order)
    w, a, b, c = q[..., 0], q[..., 1 + i], q[..., 1 + j], parity * q[..., 1 + k]
    # Half the sum and half the difference of the outer angles. One of them stays exact in
    # gimbal lock, where the other has no effect.
    total, difference = np.arctan2(a + c, w + b), np.arctan2(a - c, w - b)
    middle = 2.0 * np.arctan2(np.hypot(a + c, w + b), np.hypot(a - c, w - b)) - np.pi / 2
    radians = np.stack([total + difference, middle, parity * (total - difference)], axis=-1)
    return radians - 2 * np.pi * np.round(radians / (2 * np.pi))


def to_euler_curves(q: Array, order: str) -> Array:
    """Euler angles along the first axis with no jumps, so that they can be interpolated."""
    radians = to_euler(q, order)
    # Passing gimbal lock throws both outer angles by half a turn; the twin solution goes on.
    thrown = np.cos(np.diff(radians[..., ::2], axis=0)).sum(axis=-1) < 0
    twin = np.cumsum(thrown, axis=0) % 2 == 1
    radians[1:][twin] = radians[1:][twin] * (1, -1, 1) + np.pi
    turns = np.round(np.diff(radians, axis=0) / (2 * np.pi))
    radians[1:] -= 2 * np.pi * np.cumsum(turns, axis=0)
    return radians
