"""Bring a hand onto the skin of the body, or of the other hand."""

import numpy as np

from ...motion import quat
from ...motion.body import Body
from ...motion.roles import sided
from ...motion.skin import MovingHull
from ...motion.surface import Hull, hull_directions
from ...motion.vector import Array, X, Y, Z, cross, distances, dot, length, reject, unit
from ...support.caches import remembered
from .limb import FREE_BALLS, HAND_BALLS, Limb

# Two hands' balls would sink this many metres into the grooves between each other.
GROOVES = 0.0015
_GIVE = 0.0005  # Flesh that is touched gives way by this many metres.
_LEANS = np.radians([0, 12, 24])
_LEAN_COST = 0.035  # the gap in metres that is worth leaning by a radian
_AXES = np.array([X, -X, Y, -Y, Z, -Z])


def body_gaps(
    body: Body, balls: Array, radii: Array, head: MovingHull | None = None
) -> tuple[Array, Array]:
    """How far each ball is outside the body, up to a few centimetres, and the way out."""
    gaps, normals = _gaps_to(body.surface.trunk, balls, body.size)
    to_head, from_head = _gaps_to(
        body.surface.head, head.to_own(balls) if head else balls, body.size
    )
    if (closer := to_head < gaps).any():
        gaps[closer] = to_head[closer]
        normals[closer] = (head.turned(from_head) if head else from_head)[closer]
    return gaps - radii, normals


def _gaps_to(hull: Hull, points: Array, size: float) -> tuple[Array, Array]:
    gaps, normals = np.full(points.shape[:-1], 0.2), np.zeros(points.shape)
    if (near := hull.is_near(points, 0.045 * size)).any():
        gaps[near], normals[near] = hull.clearance(points[near])
    return gaps, normals


@remembered(16)
def _front(body: Body) -> float:
    """How far back the foremost point of the body lies."""
    hulls = (body.surface.head, body.surface.trunk)
    return min(float(hull.spot(hull_directions())[0][..., 1].min()) for hull in hulls)


def least_gap(body: Body, balls: Array, radii: Array) -> tuple[Array, Array]:
    """Of `body_gaps`, the least in each frame."""
    gaps, normals = body_gaps(body, balls, radii)
    frames, nearest = np.arange(len(gaps)), gaps.argmin(axis=1)
    return gaps[frames, nearest], normals[frames, nearest]


def out_of_body(body: Body, balls: Array, radii: Array, way: Array, onto: bool) -> Array:
    """The shift that takes balls out of the body, by `way` if it can, and `onto` its skin."""
    shift = np.zeros((len(balls), 3))
    if not onto and (balls[..., 1] + radii).max() < _front(body):
        return shift
    for attempt in range(7):
        gap, normal = least_gap(body, balls + shift[:, None], radii)
        gap = np.minimum(gap, 0.03 * (onto or attempt > 0))
        if np.abs(gap).max() < 7e-4:
            break
        going = unit(way + 0.6 * normal)
        shift = shift - going * (gap / np.maximum(dot(going, normal), 0.6))[:, None]
    return shift


def onto_body(limb: Limb, way: Array) -> Limb:
    """A hand whose pivot is at a place, on the skin. It leans if another part is in the way."""
    body, radii = limb.reacher.body, limb.radii[:HAND_BALLS]
    shift = out_of_body(body, limb.balls[:, :HAND_BALLS], radii, way, onto=True)
    if dot(shift, way)[0] < 0.012 * body.size:
        return limb.moved(shift)
    axis = unit(cross(limb.centre - limb.point, way))
    leaning = limb[[0] * len(_LEANS)].rotated(quat.mul(quat.about(axis, _LEANS), limb.rotation))
    shifts = out_of_body(body, leaning.balls[:, :HAND_BALLS], radii, way, onto=True)
    return leaning.moved(shifts)[[int(np.argmin(length(shifts) + _LEAN_COST * _LEANS))]]


def from_outside(limb: Limb, way: Array, touched: Limb | Hull) -> Limb:
    """Bring the hand in along a line until its skin meets something."""
    size, radii = limb.reacher.body.size, limb.radii[:HAND_BALLS]
    balls, way = limb.balls[:, :HAND_BALLS], np.broadcast_to(way, limb.wrist.shape)
    away = np.full(len(balls), 0.08 * size)
    for _ in range(14):
        trial = balls + (way * away[:, None])[:, None]
        if isinstance(touched, Limb):
            apart = distances(trial, touched.balls[:, :HAND_BALLS]) - touched.radii[:HAND_BALLS]
            gaps = apart.min(axis=2) - GROOVES
        else:
            gaps = touched.clearance(trial)[0]
        before, away = away, np.maximum(away - (gaps - radii).min(axis=1), -0.04 * size)
        if np.abs(away - before).max() < 2e-5:
            break
    return limb.moved(way * away[:, None])


def to_midline(limb: Limb) -> Limb:
    outward = sided(limb.reacher.side, X)
    beyond = (limb.balls @ outward - limb.radii)[:, :HAND_BALLS].min(axis=1)
    return limb.moved(-outward * beyond[:, None])


def room_between(ours: Limb, theirs: Limb) -> Array:
    """How far apart the centre of each of our balls is from each of theirs when they touch."""
    return ours.radii[:, None] + theirs.radii - _GIVE


class Pairs:
    """The balls of one limb against those of another, in each frame."""

    def __init__(self, ours: Limb, theirs: Limb) -> None:
        self.ours, self.theirs = ours.balls, theirs.balls
        self.room = room_between(ours, theirs)
        self.gaps = distances(self.ours, self.theirs) - self.room
        elbows = self.gaps[:, FREE_BALLS:, FREE_BALLS:]
        self.elbow_gap = float(elbows.min())
        elbows[:] = 1.0  # They are left out, since no push on a hand keeps the elbows apart.

    def nearest_balls(self) -> tuple[Array, Array]:
        """Ours and theirs, in each frame."""
        return np.divmod(self.gaps.reshape(len(self.gaps), -1).argmin(axis=1), self.gaps.shape[2])

    def nearest(self) -> tuple[Array, Array]:
        """The least gap, and the way that widens it."""
        frames, (ours, theirs) = np.arange(len(self.gaps)), self.nearest_balls()
        apart = self.ours[frames, ours] - self.theirs[frames, theirs]
        return self.gaps[frames, ours, theirs], unit(apart)

    def free_after(self, ways: Array, frames: Array | list[int], within: float = 0.07) -> Array:
        """How far our limb must go in each direction, in the frame given for it, to be clear of
        theirs.
        """
        ours, theirs = np.nonzero((self.gaps[np.unique(frames)] < within).any(axis=0))
        apart = self.ours[frames][:, ours] - self.theirs[frames][:, theirs]
        along = (apart @ ways[..., None])[..., 0]
        square = along**2 - dot(apart, apart) + self.room[ours, theirs] ** 2
        half = np.sqrt(np.maximum(square, 0))
        enters, leaves = -along - half + 3e-4, np.where(square > 0, half - along, 0)
        far = np.zeros(len(along))
        for _ in range(16):
            before, far = far, np.max(leaves * (enters < far[:, None]), axis=1, initial=0)
            if (far <= before).all():
                break
        return far

    def way_out(
        self, frame: int, liked: list[Array], across: Array | None = None
    ) -> tuple[Array, float]:
        """The shortest way to be clear, and its length. The ways that are `liked` count as shorter.

        A hand that has to get past goes `across` its direction.
        """
        costs = np.array([0.8 + 0.1 * at for at in range(len(liked))] + [1.3] * len(_AXES))
        every = np.array([*liked, *_AXES])
        every = every if across is None else reject(every, across)
        usable = length(every) > (0.05 if across is None else 0.3)
        every, costs = unit(every[usable]), costs[usable]
        far = self.free_after(every, [frame])
        best = int(np.argmin(far * costs))
        return every[best], float(far[best])


def mirrored_apart(centres: Array) -> bool:
    """Whether the hands are mirror images and not crossed, given the vectors from left to right."""
    return bool((centres[..., 0] < -0.02).all() and np.abs(centres[..., 1:]).max() < 0.005)


def onto_limb(ours: Limb, theirs: Limb, normals: tuple[Array, Array]) -> tuple[Array, Array]:
    """For two limbs whose parts coincide, the shift that lays ours on their skin, and the way
    apart.

    `normals` are the ways out from our part and from theirs.
    """
    (own,), (other,) = normals
    centres = unit(ours.centre - theirs.centre)[0]
    natural = unit(other - own + 0.5 * centres)
    pairs = Pairs(ours, theirs)
    (gap,), (way,) = pairs.nearest()
    images = np.abs((ours.centre - theirs.centre)[0, 1:]).max() < 0.002 and abs(natural[0]) > 0.98
    natural = sided(ours.reacher.side, X) if images else natural
    if gap >= 0:
        return -gap * way, natural
    if images:  # mirror images stay so, each on its own side
        return natural * pairs.free_after(natural[None], [0], 0.15)[0], natural
    way, far = pairs.way_out(0, [natural, other, -own, centres])
    return way * far, unit(natural + way * min(far / 0.02, 1.5))


def side_by_side(ours: Limb, theirs: Limb, way: Array) -> Array:
    """Our shift that lays the hands against each other, along a line through their middles."""
    shift = theirs.centre - ours.centre
    return shift[0] + way * Pairs(ours.moved(shift), theirs).free_after(way[None], [0], 0.25)[0]
