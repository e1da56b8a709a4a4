"""A body's surface as it moves with the head and the chest."""

from dataclasses import dataclass

import numpy as np

from ..support.caches import remembered
from . import quat
from .body import Body
from .skeleton import World
from .surface import Hull
from .vector import Array


@dataclass(frozen=True)
class MovingHull:
    hull: Hull
    turns: Array  # (frames, 3, 3): from the hull's axes to the world's
    origins: Array  # (frames, 3)

    def to_own(self, points: Array) -> Array:
        """From (frames, ..., 3) in the world."""
        flat = points.reshape(len(points), -1, 3) - self.origins[:, None]
        return (flat @ self.turns).reshape(points.shape)

    def turned(self, vectors: Array) -> Array:
        return (vectors.reshape(len(vectors), -1, 3) @ self.turns.swapaxes(1, 2)).reshape(
            vectors.shape
        )

    def clearance(self, points: Array) -> tuple[Array, Array]:
        distance, normal = self.hull.clearance(self.to_own(points))
        return distance, self.turned(normal)


@dataclass(frozen=True)
class Skin:
    head: MovingHull
    trunk: MovingHull

    @classmethod
    def of(cls, body: Body, world: World) -> "Skin":
        roles = ["head" if "head" in body.roles else body.top, body.top]
        turns = quat.to_matrix(body.bones_in(world.rotations, roles))
        standing = _pivots(body, tuple(roles))
        origins = body.landmarks(world, roles) - (turns @ standing[..., None])[..., 0]
        hulls = (body.surface.head, body.surface.trunk)
        return cls(*(MovingHull(hull, turns[:, i], origins[:, i]) for i, hull in enumerate(hulls)))

    def clearance(self, points: Array) -> tuple[Array, Array]:
        """How far (frames, ..., 3) points are outside the body, negative inside, and the way out."""
        trunk, from_trunk = self.trunk.clearance(points)
        if self.head.hull.is_far(self.head.to_own(points), 0.55 * self.head.hull.extents[2]):
            return trunk, from_trunk
        head, from_head = self.head.clearance(points)
        return np.minimum(head, trunk), np.where((head < trunk)[..., None], from_head, from_trunk)


@remembered(64)
def _pivots(body: Body, roles: tuple[str, ...]) -> Array:
    return body.to_own(body.positions(body.stance, roles))
