"""The skin of the head and the trunk, for touching them and for keeping out of them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..support.caches import remembered
from .vector import Array, cross, dot, length, unit

ROWS, COLUMNS = 49, 64  # of a hull's table: from below to above, and around from the back


@remembered(1)
def hull_directions() -> Array:
    tilt, turn = np.meshgrid(
        np.linspace(0, np.pi, ROWS), np.arange(COLUMNS) * 2 * np.pi / COLUMNS, indexing="ij"
    )
    return np.stack(
        [np.sin(tilt) * np.sin(turn), np.sin(tilt) * np.cos(turn), -np.cos(tilt)], axis=-1
    )


@dataclass(frozen=True, eq=False)
class Hull:
    """A part of the body, as its distance from a centre in every direction.

    Points are in the body's axes, from between the shoulders, in the stance. Dividing by the
    extents makes parts of any build roughly a ball, on which a direction is the same spot.
    """

    centre: Array
    extents: Array  # half its width, depth and height
    radii: Array  # (ROWS, COLUMNS), in extents

    def scaled(self, factors: Array) -> "Hull":
        return replace(self, centre=self.centre * factors, extents=self.extents * factors)

    @cached_property
    def _table(self) -> Array:
        """For each cell, the radius at its four corners and the outward normal at its middle."""
        points = hull_directions() * self.radii[..., None] * self.extents
        around = np.roll(points, -1, axis=1) - np.roll(points, 1, axis=1)
        normals = unit(cross(np.gradient(points, axis=0), around))
        normals[[0, -1]] = unit(points[[0, -1]])
        table = np.concatenate([self.radii[..., None], normals], axis=-1)
        beside = np.roll(table, -1, axis=1)
        corners = np.stack([table[:-1], beside[:-1], table[1:], beside[1:]], axis=-2)
        return np.concatenate(
            [corners[..., 0], unit(corners[..., 1:].sum(axis=-2))], axis=-1
        ).reshape(-1, 7)

    def _look_up(self, direction: Array) -> tuple[Array, Array]:
        """The radius and the normal in unit directions."""
        row = np.arccos(direction[..., 2] * -0.99999999) * ((ROWS - 1) / np.pi)
        column = (
            np.arctan2(-direction[..., 0], -direction[..., 1]) * (COLUMNS / 2 / np.pi) + COLUMNS / 2
        )
        i, j = row.astype(int), column.astype(int)
        cell, across = self._table.take(i * COLUMNS + j % COLUMNS, axis=0), column - j
        below = cell[..., 0] + (cell[..., 1] - cell[..., 0]) * across
        above = cell[..., 2] + (cell[..., 3] - cell[..., 2]) * across
        return below + (above - below) * (row - i), cell[..., 4:]

    def spot(self, direction: Array) -> tuple[Array, Array]:
        """The point of the skin in a direction from the centre, and the normal there."""
        direction = unit(direction)
        radius, normal = self._look_up(direction)
        # The mean of the cells around, so that a spot on the midline faces straight ahead.
        nudges = 0.02 * np.concatenate([np.eye(3), -np.eye(3)])
        normal = (
            unit(self._look_up(unit(direction[..., None, :] + nudges))[1].sum(axis=-2))
            if direction.ndim == 1
            else normal
        )
        return self.centre + direction * radius[..., None] * self.extents, normal

    def direction(self, points: Array) -> Array:
        return (points - self.centre) / self.extents

    def clearance(self, points: Array) -> tuple[Array, Array]:
        """How far points are outside the skin, negative inside, and the way out."""
        offsets = points - self.centre
        direction = offsets / self.extents
        distance, scaled = length(offsets), np.maximum(length(direction), 1e-9)
        radius, normal = self._look_up(direction / scaled[..., None])
        radial = distance * (1 - radius / scaled)
        # The skin's slope corrects the distance, but less so farther out, where the slope of a
        # small feature such as the nose would mislead.
        least = np.minimum(np.maximum(radial * (2 / math.hypot(*self.extents)), 0.4), 0.8)
        return radial * np.maximum(dot(normal, offsets) / np.maximum(distance, 1e-9), least), normal

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        points = (hull_directions() * self.radii[..., None] * self.extents).reshape(
            -1, 3
        ) + self.centre
        return points.min(axis=0), points.max(axis=0)

    def is_near(self, points: Array, margin: float) -> Array:
        """A quick look: for each point, whether it may be that near."""
        low, high = self._bounds
        return dot(np.abs(points - (low + high) / 2) > (high - low) / 2 + margin, np.ones(3)) == 0

    def is_far(self, points: Array, margin: float) -> bool:
        """A quick look: whether all of the points are surely that far from it."""
        low, high = self._bounds
        axes = np.ascontiguousarray(points.reshape(-1, 3).T)  # numpy is slow along short rows
        within = (axes > low[:, None] - margin) & (axes < high[:, None] + margin)
        return not within.all(axis=0).any()


@dataclass(frozen=True, eq=False)
class Surface:
    head: Hull
    trunk: Hull
    half_shoulders: float  # of the body that it was measured on
    size: float

    @remembered(32)
    def fitted(self, half_shoulders: float, size: float) -> "Surface":
        """The surface of a body like this one with other measurements."""
        wider, longer = half_shoulders / self.half_shoulders, size / self.size
        # Arm length predicts a head's size poorly, so the width of the shoulders counts equally, as
        # long as their ratio is within the human range.
        overall = float(np.sqrt(np.clip(wider / longer, 0.6, 1.6))) * longer
        trunk = self.trunk.scaled(
            np.array([np.clip(wider, 0.7 * longer, 1.6 * longer), overall, overall])
        )
        return Surface(self.head.scaled(np.full(3, overall)), trunk, half_shoulders, size)
