"""The signing space: named loci, and what they stand for."""

from dataclasses import dataclass, replace

import numpy as np

from ..language.loci import ME, USUAL_PLACES, YOU, Places
from ..lexicon.locations import body_place
from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.body import Body
from ..motion.skeleton import Clip
from ..motion.vector import Array, angle_between, length
from ..support.caches import remembered

_VIEWER = (0.0, -1.1, -0.06)
# Where the hand of a verb goes when it is directed at the signer or at the viewer.
_WITHIN_REACH = {ME: (-0.03, -0.26, -0.15), YOU: (-0.03, -0.46, -0.13)}


@dataclass(frozen=True, eq=False)
class Locus:
    """A place in the signing space, which stands for something."""

    name: str
    position: Array  # in the world
    sign: Performance | None = None  # the sign that was made there
    person: str = ""  # me or you
    part: str = ""  # hand or finger, if it lies on the hand that is kept


def _mirrored(position: tuple[float, ...], mirror: bool) -> Array:
    return np.array(position) * (1 - 2 * mirror, 1, 1)


@remembered(1024)
def locus_of_sign(gloss: str, sign: Performance) -> Locus:
    return Locus(gloss, sign.centroid, sign)


@remembered(1024)
def locus_at(name: str, position: tuple[float, ...]) -> Locus:
    return Locus(name, np.array(position))


@remembered(256)
def named_locus(body: Body, moved: Places, mirror: bool, locus: str, name: str = "") -> Locus:
    """A named locus, standing for `name`. For a left-handed signer the usual loci are mirrored."""
    if locus == ME:
        return Locus(name or ME, body.from_own(body_place(body, "chest", "right")[0]), person=ME)
    usual = _mirrored(_VIEWER if locus == YOU else USUAL_PLACES.get(locus, (0, 0, 0)), mirror)
    own = np.array(dict(moved).get(locus, usual))
    return Locus(name or locus, body.from_own(own * body.size), person=YOU * (locus == YOU))


@remembered(256)
def moved_locus(body: Body, locus: Locus, shift: tuple[float, ...], mirror: bool) -> Locus:
    """Where one point at a locus lands. `shift` is in the axes and the size of a usual locus."""
    own = _mirrored(shift, mirror) * body.size
    return replace(locus, position=locus.position + quat.rotate(body.facing, own))


@remembered(1024)
def on_the_chest(body: Body, locus: Locus, pose: Clip) -> Locus:
    """A locus on the chest of the stance, carried to where the chest is at the end of `pose`."""
    (was, stood), (now, turned) = (
        (body.positions(own, [body.top])[0, 0], body.bones(own, [body.top])[0, 0])
        for own in (body.stance, pose[-1:])
    )
    inside = quat.rotate(quat.inverse(stood), locus.position - was)
    return replace(locus, position=now + quat.rotate(turned, inside))


def within_reach(body: Body, locus: Locus, mirror: bool) -> tuple[float, float, float]:
    """Where a hand goes for a locus."""
    position = locus.position
    if locus.person:
        position = body.from_own(_mirrored(_WITHIN_REACH[locus.person], mirror) * body.size)
    x, y, z = position.round(6).tolist()
    return x, y, z


@remembered(8192)
def distinguishable(body: Body, first: Locus, second: Locus) -> bool:
    """Whether a viewer can tell a point at one locus from a point at the other."""
    if ME in (first.person, second.person):
        return True
    apart = length(first.position - second.position) > 0.1 * body.size
    angle = angle_between(first.position - body.heart, second.position - body.heart)
    return bool(apart and angle > np.radians(15))
