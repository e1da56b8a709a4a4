"""Move, scale and turn a sign in the signing space, keeping its shape and its contacts."""

from dataclasses import dataclass, replace

import numpy as np

from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.arm import Arm, ArmSpace, arm_bones, with_wrist_at, within_range
from ..motion.body import Body
from ..motion.contacts import pushed_out
from ..motion.reaching import placed_hands
from ..motion.roles import Side, sided
from ..motion.skeleton import Clip
from ..motion.skin import Skin
from ..motion.twist import with_twist_spread
from ..motion.vector import Array, X, Z, length, reject, smoothstep
from ..support.caches import remembered

Position = tuple[float, float, float]
_MOST_TURN = np.radians(55)  # the most that a verb is turned to face along its way
_FAR_ACROSS, _SHARED_REACH = (0.17, 0.36), np.radians(16)  # metres past the middle, and the turn
_MOST_LETTER_TURN = np.radians(35)
SLIGHT_STRAIN = np.radians(8)  # past a wrist's range


@dataclass(frozen=True)
class Placement:
    goal: Position | None = None  # in the world: of the centroid, or of the end of a verb
    origin: Position | None = None  # where a verb sets off
    size: float = 1.0
    turn: float = 0.0  # radians to the signer's left


@remembered(1024)
def is_on_the_body(sign: Performance) -> bool:
    """Whether a hand of the sign touches the head or the trunk for a good part of it."""
    world = sign.clip.world()
    skin, hands = Skin.of(sign.body, world), placed_hands(sign.body, world)
    gaps = [
        (skin.clearance(hands[side].balls)[0] - hands[side].hand.ball_radii).min(axis=1)
        for side in sign.hands
    ]
    return bool(np.mean(np.min(gaps, axis=0) < 0.012 * sign.body.size) > 0.15)


@remembered(1024)
def placed(sign: Performance, placement: Placement) -> Performance:
    body, world = sign.body, sign.clip.world()
    hands = placed_hands(body, world)
    palms = np.stack([body.landmarks(world, [f"{side}Hand:middle"])[:, 0] for side in sign.hands])
    middle = palms.mean(axis=0)
    # Hands that touch grow no farther apart.
    apart = smoothstep(hands["right"].gap_to(hands["left"]) / body.size, 0.02, 0.15)[:, None]
    spread = (palms - middle) * (1 + (placement.size - 1) * apart)
    turn, path = _path(middle, placement)
    rotations = {side: quat.mul(turn, hands[side].rotation) for side in sign.hands}
    wrists = {
        side: path + quat.rotate(turn, spread[i] + hands[side].wrist - palms[i])
        for i, side in enumerate(sign.hands)
    }
    turned = _trunk_towards(body, sign.clip, middle, path, sign.hands)
    # Where a wrist could not bend so far, the hands tilt together, which keeps their contacts.
    for _ in range(5):
        tilts = [_tilt(body, turned, side, wrists[side], rotations[side]) for side in sign.hands]
        if length(np.array(tilts)).max() < SLIGHT_STRAIN:
            break
        tilt = quat.from_vector(np.mean(tilts, axis=0))
        wrists = {side: path + quat.rotate(tilt, at - path) for side, at in wrists.items()}
        rotations = {side: quat.mul(tilt, own) for side, own in rotations.items()}
    skin = Skin.of(body, turned.world())
    pushes = [
        pushed_out(
            replace(hands[side], wrist=wrists[side], rotation=rotations[side]), skin, sign.clip.fps
        )
        for side in sign.hands
    ]
    shift = np.where((length(pushes[0]) > length(pushes[-1]))[:, None], pushes[0], pushes[-1])
    # What the arms cannot reach comes nearer as a whole, which keeps its shape.
    nearer = np.zeros(3)
    for _ in range(6):
        clip = turned
        for side in sign.hands:
            clip = reached(body, clip, side, wrists[side] + shift + nearer, rotations[side])
        misses = body.positions(clip, [f"{side}Hand" for side in sign.hands]) - np.stack(
            [wrists[s] + shift + nearer for s in sign.hands], axis=1
        )
        worst = misses.reshape(-1, 3)[np.argmax(length(misses))]
        if length(worst) < 0.002:
            break
        nearer += 1.15 * worst
    return replace(
        sign, clip=clip, shortfall=max(sign.shortfall, float(length(nearer)) - 0.04 * body.size)
    )


def letter_at(letter: Performance, spot: Array, goal: Position) -> Performance:
    """A letter of a word that is spelled at `spot`, moved with that word to the goal.

    A leaning letter may be read as another, such as U as H. So the word stays at its height if the
    goal is lower, and a hand that goes across the body turns that way, which spares the wrist.
    """
    over, turn = np.array([*goal[:2], max(goal[2], spot[2])]), 0.0
    if len(letter.hands) == 1:
        inwards = -sided(letter.hands[0], X)[0]
        was, now = (np.arctan2(x, -y) for x, y, _ in letter.body.to_own(np.stack([spot, over])))
        turn = inwards * float(np.clip(0.6 * inwards * (now - was), 0, _MOST_LETTER_TURN))
    x, y, z = (over + letter.centroid - spot).round(5).tolist()
    return placed(letter, Placement((x, y, z), turn=round(turn, 4)))


def _trunk_towards(body: Body, clip: Clip, old: Array, new: Array, hands: tuple[Side, ...]) -> Clip:
    """The trunk turns after a sign that has gone to one side, and the head does not.

    It turns more for two hands, and for one that has gone far across the body.
    """
    was, now = (body.to_own(path)[:, 0] / body.size for path in (old, new))
    radians = np.clip((now - was) * (0.5 if len(hands) == 1 else 1.5), -0.35, 0.35)
    if len(hands) == 1:
        inwards = -sided(hands[0], X)[0]
        before, after = (smoothstep(inwards * own, *_FAR_ACROSS) for own in (was, now))
        radians += inwards * _SHARED_REACH * np.maximum(after - before, 0)
    turn = quat.about(Z, radians)
    return body.with_trunk_turned(clip, turn) if body.top != "hips" else clip


def _path(middle: Array, placement: Placement) -> tuple[Array, Array]:
    """The turn about the upright, and the new path of the point between the palms."""
    centroid, radians = middle.mean(axis=0), placement.turn
    own, way = reject(middle[-1] - middle[0], Z), None
    if placement.origin and placement.goal:
        way = reject(np.subtract(placement.goal, placement.origin), Z)
        if min(length(own), length(way)) > 0.04:
            angle = np.arctan2(np.cross(own, way)[2], own @ way)
            # Going back along its line, a verb keeps the way it faces.
            radians += np.clip(
                np.arcsin(np.sin(angle)) * np.sign(np.cos(angle) + 0.5), -_MOST_TURN, _MOST_TURN
            )
    turn = quat.about(Z, radians)
    path = quat.rotate(turn, middle - centroid) * placement.size
    if way is None:
        return turn, path + (centroid if placement.goal is None else placement.goal)
    travel = np.concatenate([[0], np.cumsum(length(np.diff(path, axis=0)))])
    progress = (
        travel / travel[-1] if travel[-1] > 0.05 else smoothstep(np.linspace(0, 1, len(path)))
    )[:, None]
    # The sign's own rise or fall stays; level travel is replaced by that between the two loci.
    level = reject(path[0] + (path[-1] - path[0]) * progress, Z) + Z * path[:, 2].mean()
    origin, goal = np.array(placement.origin), np.array(placement.goal)
    return turn, path - level + origin * (1 - progress) + goal * progress


def _tilt(body: Body, clip: Clip, side: Side, wrist: Array, hand: Array) -> Array:
    """The turn in the world, as a vector, that would bring a wrist within its range."""
    space = ArmSpace.of(body, clip, side)
    turn = space.rotation(hand)
    reach = Arm.of(body, side).solve(space.point(wrist), turn)
    excess = sided(side, quat.relative(turn, within_range(reach.elbow, reach.wrist, turn)))
    return quat.rotate(hand, quat.to_vector(quat.positive(excess)))


def reached(body: Body, clip: Clip, side: Side, wrist: Array, hand: Array) -> Clip:
    space, arm = ArmSpace.of(body, clip, side), Arm.of(body, side)
    turn = space.rotation(hand)
    reach = arm.solve(space.point(wrist), turn)
    return with_twist_spread(body, space.posed(arm_bones(reach.elbow, reach.wrist, turn)), [side])


@remembered(1024)
def shifted(sign: Performance, by: Position) -> Performance:
    """The sign a little to one side, with no other change to the arms."""
    clip = sign.clip
    for side in sign.hands:
        clip = with_wrist_at(
            sign.body, clip, side, sign.body.positions(clip, [f"{side}Hand"])[:, 0] + by
        )
    return replace(sign, clip=clip)


@remembered(1024)
def lies_across(sign: Performance, side: Side) -> bool:
    """Whether a hand ends well over on the other side of the body."""
    palm = sign.body.to_own(sign.body.positions(sign.clip[-1:], [f"{side}Hand:middle"])[0, 0])
    return bool(sided(side, palm)[0] < -0.07 * sign.body.size)
