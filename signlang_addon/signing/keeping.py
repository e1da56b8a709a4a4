"""One hand keeps a sign while the other goes on, and the two make room for each other."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from ..language.sentence import DIGITS
from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.arm import Arm, ArmSpace, arm_bones, with_wrist_at, within_range
from ..motion.avoidance import Arms, cleared
from ..motion.body import Body
from ..motion.hand import THUMB, measure_hand, shape_of
from ..motion.roles import FINGERS, Side, arm_roles, other, sided
from ..motion.skeleton import Clip
from ..motion.soundness import WAYS, fault
from ..motion.twist import with_twist_spread
from ..motion.vector import Array, dot, length
from ..support.caches import remembered
from ..support.errors import SignLangError
from .inflection import as_sign, with_arm
from .placing import SLIGHT_STRAIN, is_on_the_body
from .space import Locus
from .transitions import transition

# Metres, on a body of usual size.
_TOUCHING, _TOO_NEAR, _TOO_DEEP, _ROOM = 0.012, 0.004, 0.008, 0.02
_LONGEST_STEP = 0.08
_DETOUR_SECONDS = 0.2  # the time that going round the kept hand adds to a transition
_TRIES, _COST_OF_DEPTH = 4, 15.0  # the ways that are tried, and what an overlap counts in choosing


@remembered(1024)
def hands_touch(sign: Performance) -> bool:
    if len(sign.hands) < 2:
        return False
    overlap = Arms(sign.body, sign.clip).in_each_other.max()
    return bool(overlap > -_TOUCHING * sign.body.size)


@remembered(1024)
def lies_on_the_body(body: Body, pose: Clip, side: Side) -> bool:
    return is_on_the_body(as_sign(body, pose[-1:], (side,), False))


def _in_the_body(body: Body, clip: Clip, side: Side) -> bool:
    return bool(Arms(body, clip).in_body(side)[0].max() > _TOO_DEEP * body.size)


@remembered(2048)
def is_forced(body: Body, clip: Clip, side: Side) -> bool:
    """Whether an arm is in the body, or its wrist is past its range."""
    space = ArmSpace.of(body, clip, side)
    elbow, wrist = map(space.point, body.positions(clip, arm_roles(side)[1:]).swapaxes(0, 1))
    hand = space.bones()[:, 2]
    beyond = quat.angle(quat.relative(hand, within_range(elbow, wrist, hand))).max()
    return bool(beyond > SLIGHT_STRAIN) or _in_the_body(body, clip, side)


@remembered(2048)
def with_kept_arm(body: Body, clip: Clip, side: Side, pose: Clip) -> Clip:
    """The clip with one arm as `pose` ends.

    Its hand stays in space, unless it lies on the body or the trunk would run into it there.
    """
    clip = with_arm(as_sign(body, clip, (side,), False), side, pose[[-1, -1]], True).clip
    if lies_on_the_body(body, pose, side):
        return clip
    hand, still = [f"{side}Hand"], pose.repeated(len(clip))
    pinned = with_wrist_at(body, clip, side, body.positions(still, hand)[:, 0])
    pinned = body.with_bones(pinned, hand, body.bones(still, hand))
    return clip if _in_the_body(body, pinned, side) else pinned


def _moved(body: Body, clip: Clip, side: Side, wrist: Array) -> Clip:
    """With a wrist elsewhere. The hand faces as it did, as far as the wrist can bend."""
    space = ArmSpace.of(body, clip, side)
    hand = space.bones()[:, 2]
    reach = Arm.of(body, side).solve(space.point(wrist), hand)
    bones = arm_bones(reach.elbow, reach.wrist, within_range(reach.elbow, reach.wrist, hand))
    return with_twist_spread(body, space.posed(bones), [side])


@remembered(2048)
def parted(body: Body, clip: Clip, side: Side) -> tuple[Clip, Array]:
    """The clip with one hand's whole path moved clear of the other arm, and by how much."""
    arms = Arms(body, clip)
    if _apart(arms):
        return clip, np.zeros(3)
    ways, tried = quat.rotate(body.facing, sided(side, WAYS)), []
    for way in ways[np.argsort(_distances_to_clear(arms, side, ways))[:_TRIES]]:
        moved, far = arms, 0.0
        for _ in range(6):  # A forearm moves less than its wrist, so one step may not do.
            far += min(_distances_to_clear(moved, side, way[None])[0], _LONGEST_STEP * body.size)
            moved = Arms(body, _moved(body, clip, side, arms.joints[side][:, 2] + way * far))
            if _apart(moved):
                break
        deep = max(moved.in_each_other.max(), moved.in_body(side)[0].max(), 0)
        tried.append((far + _COST_OF_DEPTH * deep, moved.clip, way * far))
    return min(tried, key=itemgetter(0))[1:]


def _apart(arms: Arms) -> bool:
    return bool(arms.in_each_other.max() < -_TOO_NEAR * arms.body.size)


def _distances_to_clear(arms: Arms, side: Side, ways: Array) -> Array:
    """How far an arm must go in each direction, to be past the other with room to spare."""
    (own, radii), (far, far_radii) = arms.balls[side], arms.balls[other(side)]
    some = slice(None, None, len(own) // 30 + 1)
    between = own[some, :, None] - far[some, None]
    clear = radii[:, None] + far_radii + _ROOM * arms.body.size
    along = between @ ways.T
    across = (clear**2 - dot(between, between))[..., None] + along**2
    needed = np.where(across > 0, np.sqrt(np.abs(across)) - along, 0).max(axis=(0, 1, 2))
    return np.maximum(needed, _TOO_NEAR * arms.body.size)


@remembered(1024)
def signed_beside(
    sign: Performance, side: Side, pose: Clip, fixed: bool
) -> tuple[Performance, Array]:
    """A sign made with one hand while the hand on this side is kept, and how far it has moved.

    If the sign's position is `fixed`, it is the kept hand that makes room.
    """
    clip = with_kept_arm(sign.body, sign.clip, side, pose)
    clip, moved = parted(sign.body, clip, side if fixed else other(side))
    return replace(sign, clip=clip, hands=(other(side),)), moved * (not fixed)


@remembered(1024)
def seconds_beside(body: Body, before: Clip, after: Clip, tempo: float) -> float:
    """How long a transition takes past a kept hand. If the other must go round, it is longer."""
    direct = transition(body, before, after, "natural", None, tempo, steering=False)
    return direct.duration + _DETOUR_SECONDS / tempo * (
        fault(Arms(body, cleared(Arms(body, direct)))) > 0
    )


def raised_digits(body: Body, pose: Clip, side: Side) -> list[str]:
    """The digits that stand out from the hand, in order from the thumb."""
    hand = measure_hand(body, side)
    points = hand.points(shape_of(body, pose[-1:], side))[0]
    bones = length(np.diff(points, axis=1)).sum(axis=1)
    raised = length(points[:, 3] - points[:, 0]) > 0.85 * bones
    # A thumb is nearly straight in most handshapes, so it counts if it is clear of the fingers.
    raised[THUMB] = length(points[THUMB, 3] - points[1:].reshape(-1, 3)).min() > 0.55 * hand.palm
    return [digit for digit, up in zip(DIGITS, raised, strict=True) if up]


@remembered(1024)
def locus_on_hand(body: Body, pose: Clip, side: Side, name: str, finger: str) -> Locus:
    """The kept hand's palm, or the tip of one digit, given by its name or its number."""
    if not finger:
        palm = body.positions(pose[-1:], [f"{side}Hand:middle"])[0, 0]
        return Locus(name, palm, part="hand")
    if finger not in DIGITS:
        raised = raised_digits(body, pose, side)
        if int(finger) > len(raised):
            raise SignLangError(
                f"the kept hand of {name} has no finger {finger}. It raises: "
                f"{', '.join(raised) or 'none'}."
            )
        finger = raised[int(finger) - 1]
    tip = f"{side}{FINGERS[DIGITS.index(finger)]}Distal:end"
    return Locus(name, body.positions(pose[-1:], [tip])[0, 0], part="finger")
