"""Take out of generated motion what no body can do: arms inside things, and wrists past their range."""

from itertools import product

import numpy as np

from ..support.caches import Scope, remembered
from . import quat
from .arm import WRIST_LIMITS, Arm, ArmSpace, arm_bones, with_wrists_at, within_range, wrist_angles
from .avoidance import Arms, cleared
from .body import Body
from .roles import SIDES, Side, sided
from .skeleton import Clip
from .twist import with_twist_spread
from .vector import Array, angle_between, dot, length, smoothstep, unit

# Metres, on a body of usual size.
# An arm that is deeper in something than the first is moved out, until it is at the second.
_TOO_DEEP, _PRESSED = 0.009, 0.005
_DETOURS = (0.06, 0.12, 0.2)  # how far a wrist may go out of its way
_FASTEST = 4.0  # how far a wrist may go in a second
_SLACK = np.radians(10)  # past a wrist's range
# The ways in which a left hand may make room: to its own side, out, up and down, never inwards.
_LEVEL = [(1, -1, 0), (1, 0, 0)]
WAYS = unit(
    np.array([*_LEVEL, (0, -1, 1), (1, 0, 1), (1, 0, -1), (0, 0, 1), (0, -1, -1), (0, 0, -1)]) * 1.0
)


def wrist_excess(space: ArmSpace) -> tuple[Array, Array]:
    """In each frame, how far the wrist is past its range and how far the elbow bends."""
    elbow, wrist, hand = space.joints()
    angles, bend = wrist_angles(elbow, wrist, hand), angle_between(elbow, wrist - elbow)
    beyond = np.maximum(WRIST_LIMITS[0] - angles, angles - WRIST_LIMITS[1])
    beyond[:, 0] *= bend > np.radians(30)  # A straight arm does not show how its elbow faces.
    return beyond.max(axis=1), bend


def _turned_back(space: ArmSpace, slack: float) -> Clip:
    elbow, wrist, hand = space.joints()
    trust = smoothstep(angle_between(elbow, wrist - elbow), np.radians(20), np.radians(30))
    hand = quat.slerp(hand, within_range(elbow, wrist, hand, slack), trust)
    return space.posed(hand[:, None])


@remembered(1024, Scope.SENTENCE)
def sound(
    body: Body, clip: Clip, recording: Clip | None = None, aimed: tuple[Side, ...] = ()
) -> Clip:
    """A sign or a point, mended if anything is wrong with it.

    A wrist may bend as far as in the `recording` that it was made from. A hand that is `aimed`
    gives way only if its elbow and the other arm cannot.
    """
    first = arms = Arms(body, clip)
    for tries in range(3):
        for side in SIDES:
            space = ArmSpace.of(body, arms.clip, side, arms.world)
            if (eased := _in_range(space, recording, not tries)) is not arms.clip:
                arms = Arms(body, eased)
        if arms.deepest().max() > _TOO_DEEP * body.size:
            arms = Arms(body, cleared(arms, _PRESSED * body.size, aimed))
        if arms is first:
            break
        first = arms
    return arms.clip


def _in_range(space: ArmSpace, recording: Clip | None, by_elbow: bool) -> Clip:
    """The elbow moves to spare the wrist. If that is not enough, the hand turns back."""
    body, side, slack = space.body, space.side, _SLACK
    worst = wrist_excess(space)[0].max()
    if recording and worst > slack:
        slack = max(slack, wrist_excess(ArmSpace.of(body, recording, side))[0].max())
    if worst <= slack + 0.02:
        return space.clip
    if by_elbow:
        _, wrist, hand = space.joints()
        reach = Arm.of(body, side).solve(wrist, hand)
        clip = space.posed(arm_bones(reach.elbow, reach.wrist, hand))
        eased = ArmSpace.of(body, with_twist_spread(body, clip, [side]), side)
        space = eased if wrist_excess(eased)[0].max() < worst else space
    return _turned_back(space, slack)


def fault(arms: Arms) -> float:
    """Zero if a transition's arms sink into nothing deeper than at its ends, and are not forced or flung."""
    body, transition, found = arms.body, arms.clip, 0.0
    depths = [arms.in_each_other.max(axis=(1, 2)), *(arms.in_body(s)[0].max(axis=1) for s in SIDES)]
    for deep in depths:
        found += max((deep.max() - max(deep[0], deep[-1], 0)) / body.size - _PRESSED, 0)
    for side in SIDES:  # A push must not force a wrist, or snap an arm straight.
        beyond, bend = wrist_excess(ArmSpace.of(body, transition, side, arms.world))
        found += 0.02 * max(beyond.max() - max(_SLACK, beyond[0], beyond[-1]) - 0.05, 0)
        found += 0.02 * max(min(bend[0], bend[-1], 0.6) - bend.min() - 0.3, 0)
    steps = np.diff([arms.joints[side][:, 2] for side in SIDES], axis=1)
    return found + 0.01 * max(length(steps).max() * transition.fps / body.size - _FASTEST, 0)


def steered(body: Body, direct: Clip, sides: tuple[Side, ...]) -> Clip:
    """A transition in which the arms keep out of things and the wrists in range. Its ends stay.

    Where pushing them out is not enough, the wrists on these `sides` go round.
    """
    arms = _unforced(Arms(body, direct), sides)
    if (pushed := cleared(arms)) is arms.clip:
        return pushed
    least = fault(best := _unforced(Arms(body, pushed), sides))
    bell = np.sin(np.linspace(0, np.pi, len(direct)))[:, None] ** 2 * body.size
    for far, way in product(_DETOURS, WAYS):
        if not least or not sides:
            break
        around = bell * far * way
        goals = {
            s: arms.joints[s][:, 2] + quat.rotate(body.facing, sided(s, around)) for s in sides
        }
        clip = with_wrists_at(body, arms.clip, goals, world=arms.world)
        tried = _unforced(Arms(body, cleared(Arms(body, clip))), sides)
        if (own := fault(tried)) < least:
            best, least = tried, own
    return best.clip


@remembered(64, Scope.SENTENCE)
def clear_of_the_thighs(body: Body, transition: Clip) -> Clip:
    """A way from rest or to it, with the hand that stays at rest moved out of the body too."""
    arms = Arms(body, transition, both_move=True)
    return cleared(arms) if arms.deepest().max() > _TOO_DEEP * body.size else transition


def _unforced(arms: Arms, sides: tuple[Side, ...]) -> Arms:
    for side in sides:
        own = arms.clip.rotations[:, arms.body.joints([f"{side}Hand"])]
        if np.abs(dot(own, own[[0, -1], None])).max(axis=0).min(initial=1) > np.cos(_SLACK / 2):
            continue  # The wrist is always much as it is at one of the ends.
        space = ArmSpace.of(arms.body, arms.clip, side, arms.world)
        beyond = wrist_excess(space)[0]
        if beyond.max() > (slack := max(_SLACK, beyond[0], beyond[-1])) + 0.02:
            eased = _turned_back(space, slack)
            eased.rotations[[0, -1]] = arms.clip.rotations[[0, -1]]
            arms = Arms(arms.body, eased)
    return arms
