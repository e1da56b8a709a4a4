"""A sign described by key poses, and its compilation to a clip for any body."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.hand import blended_shapes
from ..motion.handshapes import handshape
from ..motion.reaching import PlacedHand, Reacher
from ..motion.rest import standing
from ..motion.roles import SIDES, Side, sided
from ..motion.take import Take
from ..motion.vector import Array, X, reject, unit
from ..support.caches import remembered
from .locations import body_place, hand_part, hull_at

FPS = 60
STATIC_SECONDS = 0.4  # of a sign with one key
_GROOVES = 0.0015  # metres by which two hands' balls would sink between each other

Vector = tuple[float, float, float]  # in the body's own axes


@dataclass(frozen=True)
class Key:
    """One hand's pose. Lengths are metres on a body of usual size."""

    seconds: float
    shape: str
    fingers: Vector  # from the wrist to the knuckles
    palm: Vector
    place: str  # on the body, or a part of the other hand
    on_other_hand: bool = False
    offset: Vector = (0, 0, 0)
    part: str = "centre"  # of this hand, which goes to the place
    touches: bool = False  # the place
    meets: bool = False  # the other hand, on the midline
    # On the way to this key:
    arc: Vector = (0, 0, 0)  # how far the path bulges
    circle: tuple[Vector, Vector, int] | None = None  # where it sets off, its diameter, its turns
    through: bool = False  # whether the hand goes on without a stop


@dataclass(frozen=True)
class KeyedSign:
    name: str  # for messages
    right: tuple[Key, ...]
    left: tuple[Key, ...]

    def keys(self, side: Side) -> tuple[Key, ...]:
        return self.right if side == "right" else self.left


@remembered(512)
def compile_sign(sign: KeyedSign, body: Body) -> Take:
    """Perform the sign on this body, with its own places and its own hands."""
    seconds = max(key.seconds for key in sign.right + sign.left) or STATIC_SECONDS
    times = np.arange(round(seconds * FPS) + 1) / FPS
    clip = standing(body, FPS).repeated(len(times))
    base: PlacedHand | None = None
    warnings = []
    # The hand that is touched is placed first.
    for side in sorted(SIDES, key=lambda side: any(key.on_other_hand for key in sign.keys(side))):
        if keys := sign.keys(side):
            reacher = Reacher(body, side)
            base = _Track(reacher, base).perform(keys, times)
            clip = reacher.pose(clip, base)
            if (short := reacher.shortfall(base).max()) > 0.01:
                warnings.append(
                    f"{sign.name}: the {side} hand is {short * 100:.0f} cm out of this rig's reach."
                )
    return Take(clip, body, trimmed=True, warnings=tuple(warnings))


@dataclass(frozen=True)
class _Track:
    """Works out one hand through the sign."""

    reacher: Reacher
    base: PlacedHand | None  # the other hand in every frame, if it has been placed

    def perform(self, keys: tuple[Key, ...], times: Array) -> PlacedHand:
        frames = [min(round(key.seconds * FPS), len(times) - 1) for key in keys]
        posed = [self._at_key(key, frame) for key, frame in zip(keys, frames, strict=True)]
        whole = posed[0][[0] * len(times)]
        for i, (first, last) in enumerate(pairwise(frames), start=1):
            span = np.arange(first, last + 1)
            part = self._between(keys, posed, i, span)
            for name in ("wrist", "rotation", "shape"):
                getattr(whole, name)[span] = getattr(part, name)
                getattr(whole, name)[last:] = getattr(posed[i], name)
        return whole

    def _part(self, placed: PlacedHand, name: str) -> Array:
        return hand_part(placed.hand, placed.shape, name)[0]

    def _place(self, key: Key, frames: Array) -> tuple[Array, Array]:
        if key.on_other_hand:
            assert self.base is not None
            base = self.base[frames]
            point, normal = map(base.turned, hand_part(base.hand, base.shape, key.place))
            return base.wrist + point, normal
        return body_place(self.reacher.body, key.place, self.reacher.side)

    def _at_key(self, key: Key, frame: int) -> PlacedHand:
        side, hand, frames = self.reacher.side, self.reacher.hand, np.array([frame])
        fingers, back = sided(side, np.array([key.fingers])), -sided(side, np.array([key.palm]))
        rotation = sided(side, quat.from_axes(fingers, back))
        placed = PlacedHand(
            side, hand, np.zeros((1, 3)), rotation, handshape(key.shape, hand)[None]
        )
        pivot = self._part(placed, key.part)
        goal = self._place(key, frames)[0] + np.array(key.offset) * self.reacher.body.size
        placed = self.reacher.possible(placed.moved(goal - placed.turned(pivot)), pivot)
        return self._in_contact(placed, key, frames)

    def _in_contact(self, placed: PlacedHand, key: Key, frames: Array) -> PlacedHand:
        """Bring the hand in from outside until its skin meets what it is to touch."""
        radii, size = placed.hand.ball_radii, self.reacher.body.size
        if key.meets:
            outward = sided(placed.side, X)
            placed = placed.moved(
                -outward * ((placed.balls @ outward - radii).min(axis=1))[:, None]
            )
        if not key.touches:
            return placed
        normal = self._place(key, frames)[1]
        away = np.full(len(frames), 0.08 * size)
        for _ in range(14):
            trial = placed.moved(normal * away[:, None])
            if key.on_other_hand:
                assert self.base is not None
                gap = trial.gap_to(self.base[frames]) - _GROOVES
            else:
                gap = (hull_at(self.reacher.body, key.place).clearance(trial.balls)[0] - radii).min(
                    axis=1
                )
            before, away = away, np.maximum(away - gap, -0.04 * size)
            if np.abs(away - before).max() < 1e-8:
                break
        return placed.moved(normal * away[:, None])

    def _between(
        self, keys: tuple[Key, ...], posed: list[PlacedHand], i: int, frames: Array
    ) -> PlacedHand:
        """From key `i - 1` to key `i`. What travels on the path is the part that `i` names."""
        before, key, size = keys[i - 1], keys[i], self.reacher.body.size
        t = np.linspace(0, 1, len(frames))[:, None]
        points = [(pose.wrist + pose.turned(self._part(pose, key.part)))[0] for pose in posed]

        def slope(at: int) -> Array | None:
            if not keys[at].through or at in (0, len(keys) - 1):
                return None
            share = (key.seconds - before.seconds) / (keys[at + 1].seconds - keys[at - 1].seconds)
            return (points[at + 1] - points[at - 1]) * share

        share = t * t * (3 - 2 * t)
        path = points[i - 1] + (points[i] - points[i - 1]) * share
        for velocity, weight in ((slope(i - 1), t * (1 - t) ** 2), (slope(i), t * t * (t - 1))):
            if velocity is not None:
                path, share = path + velocity * weight, share + weight
        path = path + 4 * share * (1 - share) * np.array(key.arc) * size
        if key.circle:
            setting_off, diameter, turns = (
                np.array(key.circle[0]),
                np.array(key.circle[1]) * size,
                key.circle[2],
            )
            # An even pace around, with only a short run-up and run-out.
            angle = 2 * np.pi * turns * (0.55 * t + 0.45 * share)
            sideways = unit(reject(setting_off, unit(diameter))) * np.linalg.norm(diameter)
            path = path + (diameter * (1 - np.cos(angle)) + sideways * np.sin(angle)) / 2
        start, end = posed[i - 1], posed[i]
        rotation = quat.slerp(start.rotation, end.rotation, share[:, 0])
        placed = PlacedHand(
            start.side,
            start.hand,
            path,
            rotation,
            blended_shapes(start.shape, end.shape, share[:, 0]),
        )
        pivot = self._part(placed, key.part)
        placed = self.reacher.possible(placed.moved(-placed.turned(pivot)), pivot)
        # Contact is kept from one key to the next, unless an arc lifts the hand off.
        stays = (
            before.touches
            and key.touches
            and before.on_other_hand == key.on_other_hand
            and not any(key.arc)
        )
        return self._in_contact(
            placed, replace(key, touches=stays, meets=before.meets and key.meets), frames
        )
