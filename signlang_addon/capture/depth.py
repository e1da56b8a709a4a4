"""How far forward the hands are, which a picture does not show.

MediaPipe's own depth of the arms is not used: it follows a hand's height more than its distance.
Here depth comes from how short the arm looks, and then from contact: a hand that is seen on the
face or on the other hand is taken to touch it. Only Y changes, so the picture stays as it is.
"""

import numpy as np

from ..motion.body import Body
from ..motion.contacts import eased
from ..motion.filtering import smoothed
from ..motion.reaching import PlacedHand
from ..motion.roles import Side
from ..motion.surface import Hull
from ..motion.vector import Array, Y, length, smoothstep, unit
from .landmarks import FLAT

# In shoulder widths. MediaPipe puts the elbow at its tip, so both bones look long.
_UPPER, _LOWER = 0.98, 0.88
_USUAL = 0.72  # a wrist's depth, where the elbow is not seen
_CREEP = 0.02  # Metres a second that are added to every arm's travel.
# Metres on a body of usual size. A gap up to the first is closed wholly, and one from the second on
# is left as it is.
_ON_HEAD, _ON_TRUNK = (0.15, 0.22), (0.04, 0.08)


def of_wrist(
    body: Body, upper: Array, lower: Array, sure: Array, hand: Array, fps: float
) -> tuple[Array, Array]:
    """The wrist's distance in front of the shoulders, and the forearm's direction.

    Both come from how foreshortened the `upper` and the `lower` arm look in the picture.
    """
    width = 2 * body.half_shoulders
    hidden = [
        np.sqrt(np.maximum((whole * width) ** 2 - length(bone) ** 2, 0))
        for whole, bone in ((_UPPER, upper), (_LOWER, lower))
    ]
    # The shares are a regression on videos of the bundled signer, whose true depth is known.
    ahead = 0.33 * width + 0.3 * hidden[0] + 0.6 * hidden[1]
    ahead += (_USUAL * width - ahead) * (1 - smoothstep(sure, 0, 0.4))
    # The estimate drifts even while a hand is held still, so it may change only as far as the arm
    # is seen to move.
    steps = sum(length(np.diff(part, axis=0, prepend=part[:1])) for part in (hand, upper / 2))
    travelled = np.minimum(steps / body.size, 0.3) + _CREEP / fps
    return _along(ahead, travelled), unit(lower - Y * hidden[1][:, None])


def _along(values: Array, steps: Array) -> Array:
    """Smooth values over the distance that is travelled, in metres, instead of over time."""
    way = np.cumsum(steps)
    marks = np.arange(way[0], way[-1] + 0.02, 0.01)
    places = np.round((way - way[0]) / 0.01).astype(int)
    counts = np.bincount(places, minlength=len(marks)) + 0.1
    sums = np.bincount(places, values, len(marks)) + 0.1 * np.interp(marks, way, values)
    return np.interp(way, marks, smoothed(sums, 100, 0.04) / smoothed(counts, 100, 0.04))


def _gap(hull: Hull, placed: PlacedHand, back: Array) -> Array:
    clear = hull.clearance(placed.balls + back[:, None, None] * Y)[0]
    return (clear - placed.hand.ball_radii).min(axis=1)


def touching(body: Body, placed: PlacedHand, fps: float) -> PlacedHand:
    """Take a hand back onto the face or the chest, if it is in front of them and near."""
    head, shifts = body.surface.head, []
    # A hand that only grazes the outline of the head is more often held before the shoulder.
    inside = length(((placed.balls - head.centre) / head.extents) * FLAT * (1, 0, 0.7)).min(axis=1)
    on_head = np.multiply.outer(_ON_HEAD, 1 - 0.4 * smoothstep(inside, 0.4, 0.9))
    for hull, (near, far) in ((head, on_head), (body.surface.trunk, _ON_TRUNK)):
        back = np.zeros(len(placed.wrist))
        for _ in range(7):
            gap = _gap(hull, placed, back)
            back = np.clip(back + gap, 0, far * body.size)
        reached = 1 - smoothstep(gap / body.size, 0.005, 0.03)
        shifts.append(back * reached * (1 - smoothstep((back / body.size - near) / (far - near))))
    return placed.moved(smoothed(np.maximum(*shifts), fps, 0.15)[:, None] * Y)


def in_front(body: Body, placed: PlacedHand, fps: float) -> PlacedHand:
    """Bring a hand forward until it is out of the body."""
    back = np.zeros(len(placed.wrist))
    for _ in range(8):
        gap = np.minimum(
            *(_gap(hull, placed, back) for hull in (body.surface.head, body.surface.trunk))
        )
        if gap.min() > -1e-3:
            break
        back += 1.2 * np.minimum(gap, 0)
    return placed.moved(eased(back[:, None] * Y, fps))


def meeting(right: PlacedHand, left: PlacedHand, both: Array, fps: float) -> dict[Side, PlacedHand]:
    """Hands that overlap in the picture touch: the nearer comes just in front of the other."""
    apart = length((right.wrist - left.wrist) * FLAT)
    frames = np.flatnonzero(both & (apart < 4.5 * right.hand.palm))
    shift = np.zeros((len(both), 3))
    for some in np.array_split(frames, 1 + len(frames) // 200) if len(frames) else ():
        gaps = right.balls[some, :, None] - left.balls[some, None]
        room = right.hand.ball_radii[:, None] + left.hand.ball_radii
        flat = length(gaps * FLAT)
        thick = np.sqrt(np.maximum(room**2 - flat**2, 0))
        overlap = 1 - smoothstep((flat - room).min(axis=(1, 2)), 0, 0.4 * right.hand.palm)
        near = flat - room <= np.maximum((flat - room).min(axis=(1, 2), keepdims=True), 0)
        # How far back the right hand must go to lie just in front of the left, or just behind it.
        front = np.where(near, -gaps[..., 1] - thick, np.inf).min(axis=(1, 2))
        behind = np.where(near, -gaps[..., 1] + thick, -np.inf).max(axis=(1, 2))
        nearest = np.where(np.abs(front) < np.abs(behind), front, behind)
        plausible = 1 - smoothstep(np.abs(nearest), 1.2 * right.hand.palm, 2.2 * right.hand.palm)
        shift[some, 1] = nearest * overlap * plausible
    shift = smoothed(shift, fps, 0.12) / 2
    return {"right": right.moved(shift), "left": left.moved(-shift)}
