"""A signer is never dead still: a hand that holds a shape drifts a little, and a pause breathes."""

from dataclasses import replace

import numpy as np

from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.avoidance import Arms
from ..motion.body import Body
from ..motion.carrying import Hands, carried
from ..motion.corrections import Corrected
from ..motion.roles import SIDES, Side, other, sided
from ..motion.skeleton import Clip
from ..motion.vector import Array, X, Y, Z, length, smoothstep, unit
from ..support.caches import Scope, remembered
from .liveliness import after_a_nod

_DRIFT, _FARTHEST = 0.044, 0.03  # metres a second, and in all. A sign's own movement is longer.
_OUTWARDS, _SINKING = unit(-Y - 0.35 * Z), unit(-0.5 * Y - Z)
_GIVE = 0.3  # the share of the palm's way about a still wrist that the wrist takes instead
_PRESSED = 0.007  # metres that a hand may sink into something
_BREATH = 3.4  # seconds
_CHEST, _SHRUG = np.radians(0.9), np.radians(1.6)  # a breath's turn of the chest and shoulders
_RISE = 0.004  # metres by which a breath lifts a held hand


def _path(slow: Array, fps: float, amount: float) -> Array:
    """How far a hand has drifted by each frame, from how still it is between the frames."""
    gone = np.concatenate([[0], np.cumsum(slow)]) * _DRIFT / fps
    return gone * min(amount, 1) * min(1, _FARTHEST / max(gone[-1], 1e-9))


def _slowness(body: Body, clip: Clip, sides: tuple[Side, ...]) -> Array:
    steps = np.diff(body.positions(clip, [f"{side}Hand" for side in sides]), axis=0)
    return 1 - smoothstep(length(steps).max(axis=1) * clip.fps / body.size, _DRIFT, 2 * _DRIFT)


@remembered(1024, Scope.PROCESS)
def drifting(sign: Performance, amount: float) -> Performance:
    """The sign with its hands easing outwards wherever they stood still. Its centroid stays."""
    if saved := sign.corrected:
        before = drifting(replace(sign, clip=saved.before, corrected=None), amount).clip
        after = saved.applied_to(before)
        return replace(sign, clip=after, corrected=Corrected(before, after))
    body, clip = sign.body, sign.clip
    if not amount or len(clip) < 3 or (slow := _slowness(body, clip, sign.hands)).sum() < 1:
        return sign
    hands = Hands(body, clip)
    # A hand that waves or twists turns about a point inside it, so its wrist gives the other way.
    palms = np.mean([hands.points[side][:, 1] - hands.points[side][:, 0] for side in sign.hands], 0)
    steps = -_GIVE * min(amount, 1) * np.diff(palms, axis=0) * slow[:, None]
    slow = slow * (1 - smoothstep(length(steps) * clip.fps / body.size, _DRIFT / 2, 1.5 * _DRIFT))
    shift = _path(slow, clip.fps, amount)[:, None] * quat.rotate(body.facing, _OUTWARDS) * body.size
    shift[1:] += np.cumsum(steps, axis=0)
    shift = (shift - shift.mean(axis=0)) * hands.loose(sign.hands)[:, None]
    return replace(sign, clip=carried(hands, shifts=dict.fromkeys(sign.hands, shift)))


def _finger(body: Body, clip: Clip, side: Side) -> Array:
    knuckle, tip = body.positions(clip[-1:], [f"{side}IndexProximal", f"{side}IndexDistal:end"])[0]
    return unit(tip - knuckle)


@remembered(1024)
def homing(body: Body, point: Clip, sides: tuple[Side, ...], amount: float) -> Clip:
    """A point whose finger goes on along its line until the last frame, which stays as it was."""
    if not amount or not sides or len(point) < 3:
        return point
    gone = _path(_slowness(body, point, sides), point.fps, amount)
    back = (gone - gone[-1])[:, None] * body.size
    return carried(Hands(body, point), shifts={s: back * _finger(body, point, s) for s in sides})


@remembered(1024)
def waiting(
    body: Body,
    still: Clip,
    acting: tuple[Side, ...],
    pointing: bool,
    pause: bool,
    nodded: float,
    amount: float,
) -> Clip:
    """A hold or a pause that breathes. Its first pose stays as it was.

    In a `pause` the hands let go a little: a point draws back, and a sign sinks or leaves the body.
    """
    hands, seconds = Hands(body, still), np.arange(len(still)) / still.fps
    breaths = max(round(still.duration / _BREATH), 1)
    depth = min(still.duration / _BREATH, 1) ** 0.5 * min(amount, 1.5)
    breath = depth * np.sin(np.pi * breaths * seconds / still.duration)[:, None] ** 2
    chest = body.bones_in(hands.world.rotations, [body.top])[:, 0]
    trunk = -_CHEST * breath * quat.rotate(chest, X)
    shoulders = {
        side: -_SHRUG * breath * sided(side, X)[0] * quat.rotate(chest, Y) for side in SIDES
    }
    head = after_a_nod(hands, nodded)
    shifts = {}
    for side in acting:
        free = float(hands.loose(acting)[0])
        way = quat.rotate(chest[0], _SINKING * free - Y * (1 - free))
        if len(acting) == 1 and hands.together[0] > 0.5 and not pointing:  # It leaves a kept hand.
            way = unit(hands.points[side][0, 1] - hands.points[other(side)][0, 1])
        way = -_finger(body, still, side) if pointing else unit(way)
        if pause:
            gone = _path(np.ones(len(still) - 1), still.fps, amount)[:, None]
            shifts[side] = gone * way * body.size
        else:
            shifts[side] = _RISE * breath * body.size * (way if pointing else free * Z)
    for factor in (1, -1, 0):  # A hand that would press into something goes the other way.
        own = {side: shift * factor for side, shift in shifts.items()}
        clip = carried(hands, trunk, head + trunk / 2, shoulders, own, acting if pointing else ())
        first, last = Arms(body, clip[[0, -1]]).deepest() if pause else (0, 0)
        if last <= max(first + 0.001, _PRESSED * body.size):
            break
    return clip
