"""Turned rectangles in a picture, in pixels with y down, in which a body, a hand or a face is sought."""

from typing import NamedTuple

import numpy as np

from ..motion.vector import Array


def axes(turn: float) -> Array:
    """A matrix whose columns point right and down in a region that is turned by this angle."""
    return np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])


def heading(start: Array, end: Array) -> float:
    return float(np.arctan2(end[1] - start[1], end[0] - start[0]))


class Region(NamedTuple):
    centre: Array
    size: Array  # width and height
    turn: float = 0.0

    def squared(self, scale: float, raised: float = 0.0) -> "Region":
        """A square of `scale` times its longer side, moved up by the share `raised` of its height."""
        centre = self.centre - axes(self.turn)[:, 1] * self.size[1] * raised
        return Region(centre, np.full(2, self.size.max() * scale), self.turn)

    def matrix(self, side: int) -> Array:
        """From the pixels of a square copy of the region to those of the picture."""
        sides = axes(self.turn) * self.size
        return np.column_stack([sides / side, self.centre - sides.sum(axis=1) / 2])

    def placed(self, points: Array, side: int) -> Array:
        """Points of such a copy in the picture. A depth is scaled as the width is."""
        matrix = self.matrix(side)
        flat = points[..., :2] @ matrix[:, :2].T + matrix[:, 2]
        return np.concatenate([flat, points[..., 2:3] * self.size[0] / side], axis=-1)

    def holds(self, points: Array, share: float) -> bool:
        """Whether the points lie within that share of its size."""
        own = (points[:, :2] - self.centre) @ axes(self.turn)
        return bool((np.abs(own) <= self.size * share / 2).all())


def bounding(points: Array, turn: float = 0.0) -> Region:
    own = points[:, :2] @ axes(turn)
    low, high = own.min(axis=0), own.max(axis=0)
    return Region(axes(turn) @ (low + high) / 2, high - low, turn)


def around(centre: Array, top: Array) -> Region:
    """The square about `centre` that has the middle of its upper edge at `top`."""
    side = 2 * np.linalg.norm(top[:2] - centre[:2])
    return Region(centre[:2], np.full(2, side), heading(centre, top) + np.pi / 2)
