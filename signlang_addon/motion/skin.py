"""A body's surface as it moves with the head, the chest and the hips."""

from dataclasses import dataclass

import numpy as np

from ..support.caches import remembered
from . import quat
from .body import Body
from .skeleton import World
from .surface import Hull
from .vector import Array, smoothstep

# In half heights of the trunk from its centre. Below the first it moves with the hips alone, and
# above the second with the chest.
_WAIST = (-0.5, 0.2)
_HIPS = -0.85  # The thighs go on downwards as wide as it is here.


@dataclass(frozen=True)
class MovingHull:
    hull: Hull
    turns: Array  # (frames, 3, 3): from the hull's axes to the world's
    origins: Array  # (frames, 3)
    below: "MovingHull | None" = None  # how its lower end moves, if not as the rest does

    def to_own(self, points: Array) -> Array:
        """From (frames, ..., 3) in the world."""
        flat = points.reshape(len(points), -1, 3) - self.origins[:, None]
        return (flat @ self.turns).reshape(points.shape)

    def turned(self, vectors: Array) -> Array:
        return (vectors.reshape(len(vectors), -1, 3) @ self.turns.swapaxes(1, 2)).reshape(
            vectors.shape
        )

    def clearance(self, points: Array) -> tuple[Array, Array]:
        own = self.to_own(points)
        if self.below:
            height = (own[..., 2:] - self.hull.centre[2]) / self.hull.extents[2]
            if height.min() < _WAIST[1]:
                own = own + (self.below.to_own(points) - own) * (1 - smoothstep(height, *_WAIST))
                own[..., 2] = np.maximum(
                    own[..., 2], self.hull.centre[2] + _HIPS * self.hull.extents[2]
                )
        distance, normal = self.hull.clearance(own)
        return distance, self.turned(normal)


@dataclass(frozen=True)
class Skin:
    head: MovingHull
    trunk: MovingHull

    @classmethod
    def of(cls, body: Body, world: World) -> "Skin":
        roles = ["head" if "head" in body.roles else body.top, body.top, "hips"]
        turns = quat.to_matrix(body.bones_in(world.rotations, roles))
        standing = _pivots(body, tuple(roles))
        origins = body.landmarks(world, roles) - (turns @ standing[..., None])[..., 0]
        head, trunk = body.surface.head, body.surface.trunk
        return cls(
            MovingHull(head, turns[:, 0], origins[:, 0]),
            MovingHull(
                trunk, turns[:, 1], origins[:, 1], MovingHull(trunk, turns[:, 2], origins[:, 2])
            ),
        )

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
