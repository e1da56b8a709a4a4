"""Point at a locus. The arm is posed anew, and the rest of the body keeps its pose."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..language.loci import ME, YOU
from ..language.sentence import PointStyle
from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.arm import Arm, ArmSpace, arm_bones, hinged, stretched, with_wrist_at
from ..motion.avoidance import Arms
from ..motion.body import Body
from ..motion.contacts import ALONG_FOREARM, FOREARM_RADII
from ..motion.hand import INDEX, Hand, measure_hand, shape_of, with_shape
from ..motion.handshapes import handshape
from ..motion.rest import lowered, standing
from ..motion.retarget import mirrored
from ..motion.roles import Side, arm_roles, other, sided
from ..motion.skeleton import Clip
from ..motion.skin import Skin
from ..motion.twist import with_twist_spread
from ..motion.vector import Array, X, Y, Z, angle_between, distances, length, reject, unit
from ..support.caches import remembered
from .space import Locus

POINT_SECONDS = 0.4
_SHAKE_SECONDS = 0.6
_STROKE = 0.045  # metres, on a body of usual size, as all lengths here

_KNUCKLE_BEND = np.radians(32)
_EASILY_ACROSS, _MOST_TRUNK_TURN = np.radians(15), np.radians(40)


@dataclass(frozen=True)
class _Choices:
    """What `aim` chooses among, in degrees and metres. The first of the gaps is the best."""

    # How far the fingertip stops short of the locus.
    gaps: tuple[float, ...] = (0.07, 0.085, 0.045, 0.02, -0.005, -0.03, -0.06, -0.085)
    pitches: tuple[float, ...] = (-60, -42, -26, -12, 0, 12, 24, 38)
    yaws: tuple[float, ...] = (-9, 0, 9)  # outwards from the bearing
    rolls: tuple[float, ...] = (10, 35, 60)  # from palm down
    bends: tuple[float, ...] = (12, 32)  # of the knuckle
    leeway: float = (
        1.0  # a factor on how far the finger may turn from the usual way at the same cost
    )
    touches: bool = False  # whether the fingertip goes to the skin


_NEAR = _Choices()
_PAIRED = _Choices(yaws=(-13,))  # two hands come at one locus each from its own side
_FAR_GAPS = (0.14, 0.2, 0.3, 0.42, 0.55, 0.7, -0.14, -0.2, -0.27)
_PERSONS = {
    ME: _Choices(
        (0.008,), (-10, 0, 10, 20), (-170, -162, -154), (70, 90, 105), (45, 60, 75), touches=True
    ),
    YOU: _Choices((0.62, 0.57, 0.67), (0, 3, 6, 9), (-7, -4), (35, 60)),
}
# The finger approaches a kept hand from the side or from above, so that a viewer sees both hands.
_AT_HAND = _Choices(
    (0.07, 0.09, 0.12), (-65, -50, -32, -15, 0, 15, 32), (-85, -68, -50, -32, -15, 5), leeway=2.5
)
_PARTS = {"hand": _AT_HAND, "finger": replace(_AT_HAND, gaps=(0.006, 0.012), touches=True)}
_AT_HAND_ANYHOW = replace(
    _AT_HAND, gaps=(0.03, 0.06, 0.1, 0.15), yaws=tuple(range(-145, 20, 20)), rolls=(10, 55, 100)
)
_FINALISTS = 150  # how many of the ways to aim are checked closely where there is little room


def _wider(choices: _Choices) -> _Choices | None:
    """What to choose among when none of these choices gives an easy point."""
    if choices in (_NEAR, _PAIRED):  # The locus is out of reach, or there is no room near it.
        return replace(choices, gaps=_FAR_GAPS)
    # A kept hand may be turned away, or its finger hidden by the others.
    return _AT_HAND_ANYHOW if choices in _PARTS.values() else None


@dataclass(frozen=True, eq=False)
class PointingHand:
    """The bones from the wrist down, as a left hand, in each frame of a point."""

    shapes: Array  # (frames, 5, 4, 4)
    wrist_movement: Array  # (frames, 4): the hand's turn from where it ends, in its own axes
    wrist: Array | None  # the hand's last rotation on the forearm, if a clip prescribes it

    @classmethod
    def built_in(cls, hand: Hand, fps: float, speed: float, shake: bool) -> "PointingHand":
        frames = max(1, round((_SHAKE_SECONDS if shake else POINT_SECONDS) * fps / speed))
        progress = np.linspace(0, 1, frames + 1)
        lifts = -np.radians(22) * shake * np.sin(2 * np.pi * np.minimum(progress / 0.9, 1)) ** 2
        return cls(
            np.repeat(handshape("1", hand)[None], frames + 1, axis=0), quat.about(Y, lifts), None
        )

    @classmethod
    def recorded(cls, pointing: Performance, speed: float, shake: bool) -> "PointingHand":
        """From a pointing clip: its movement, or else its pose at the out point."""
        body, clip, side = pointing.body, pointing.clip, pointing.hands[0]
        if not shake or len(clip) < 3:
            clip = clip.repeated(1 + max(1, round(POINT_SECONDS * clip.fps / speed)))
        _, forearm, hand = hinged(ArmSpace.of(body, clip, side).bones()).swapaxes(0, 1)
        wrist = quat.relative(forearm, hand)
        return cls(shape_of(body, clip, side), quat.relative(wrist[-1], wrist), wrist[-1])


def bearing(body: Body, pose: Clip, target: Array) -> Array:
    """The level direction in which a locus lies from the chest."""
    chest = body.positions(pose, ["chest" if "chest" in body.roles else body.top])[0, 0]
    flat = reject(target - chest, Z)
    return unit(flat) if length(flat) > 0.02 * body.size else quat.rotate(body.facing, -Y)


def _bent(shapes: Array, radians: Array) -> Array:
    """The shapes with the straight index finger bent at its knuckle."""
    turns = quat.identity(*np.shape(radians), 5, 4)
    turns[..., INDEX, 1:, :] = quat.about(Y, radians)[..., None, :]
    return quat.mul(turns, shapes)


@dataclass(frozen=True)
class Pointer:
    """One arm about to point, from the pose that the body holds."""

    body: Body
    pose: Clip
    side: Side
    hand: PointingHand
    crowded: bool = False  # whether there is little room, so that the arm needs a close look

    @cached_property
    def _space(self) -> ArmSpace:
        return ArmSpace.of(self.body, self.pose, self.side)

    @cached_property
    def _arm(self) -> Arm:
        return Arm.of(self.body, self.side)

    def _index(self, shapes: Array) -> tuple[Array, Array]:
        """The index fingertip, and the turn from the hand's length to the finger's line."""
        finger = measure_hand(self.body, self.side).points(shapes)[..., INDEX, :, :]
        return finger[..., 3, :], quat.between(X, finger[..., 3, :] - finger[..., 0, :])

    def _lines(self, target: Array, pitch: Array, yaw: Array, roll: Array) -> Array:
        """Rotations, in arm space, whose X axes run along the bearing at these angles."""
        ahead, up = self._space.direction(np.array([bearing(self.body, self.pose, target), Z]))
        angles = np.stack(np.broadcast_arrays(yaw, -pitch, -roll), axis=-1)
        return quat.mul(quat.from_axes(ahead, up), quat.from_euler(angles, "ZYX"))

    def _crowding(self, wrist: Array, tip: Array) -> Array:
        """The cost of a hand that is in the trunk, the head or the other arm."""
        body, far = self.body, other(self.side)
        parts = ("Hand", "Hand:middle", "MiddleProximal", "IndexDistal", "LowerArm:middle")
        balls = body.positions(self.pose, [far + part for part in parts])[0]
        radii = body.size * np.array([0.035, 0.045, 0.04, 0.015, 0.04])
        skin, cost = Skin.of(body, self.pose.world()), np.zeros(wrist.shape[:-1])
        wrist, tip = self._space.to_world(wrist), self._space.to_world(tip)
        for share, thickness in ((0.0, 0.04), (0.45, 0.04), (0.95, 0.01)):
            point, own = wrist + (tip - wrist) * share, thickness * body.size
            overlap = np.minimum(length(point[..., None, :] - balls) - radii - own, 0)
            sunk = np.minimum(skin.clearance(point[None])[0][0] - own, 0)
            cost += ((overlap**2).sum(axis=-1) + sunk**2) / (0.012 * body.size) ** 2
        return cost

    def _close_crowding(self, elbow: Array, wrist: Array, hand: Array, shapes: Array) -> Array:
        """As `_crowding`, but with every ball of the forearm and the hand, so only for a few
        candidates.

        Where it is `crowded`, hiding the other hand from the viewer costs too.
        """
        arms, own = Arms(self.body, self.pose), measure_hand(self.body, self.side)
        forearm = elbow[:, None] + (wrist - elbow)[:, None] * ALONG_FOREARM[:, None]
        balls = wrist[:, None] + quat.rotate(hand[:, None], own.balls(shapes))
        balls = self._space.to_world(np.concatenate([forearm, balls], axis=1))
        radii = np.concatenate([FOREARM_RADII * self.body.size, own.ball_radii])
        far, far_radii = arms.balls[other(self.side)]
        in_arm = (radii[:, None] + far_radii - distances(balls, far)).max(axis=(1, 2))
        in_body = (radii - arms.skin.clearance(balls[None])[0][0]).max(axis=1)
        cost = (np.maximum(np.maximum(in_arm, in_body), 0) / (0.001 * self.body.size)) ** 2
        if self.crowded:
            ahead = quat.rotate(self.body.facing, Y)
            seen = distances(reject(balls, ahead), reject(far, ahead)) - radii[:, None] - far_radii
            cost += 1.0 * (seen < 0).any(axis=1).sum(axis=1)
        return cost

    def _best_aim(self, target: Array, choices: _Choices) -> tuple[float, Array, Array, float]:
        """The easiest way to aim: its cost, the finger's line, the wrist and the knuckle's bend."""
        size, goal = self.body.size, self._space.point(target)[0]
        bends = np.radians(choices.bends if self.hand.wrist is None or choices.touches else [0])
        angles = map(np.radians, (choices.pitches, choices.yaws, choices.rolls))
        gap, pitch, yaw, roll, bend = np.ix_(np.array(choices.gaps), *angles, bends)
        shapes = _bent(self.hand.shapes[-1], bends)
        tips, to_line = self._index(shapes)
        lines = self._lines(target, pitch, yaw, roll)
        hands = quat.mul(lines, quat.inverse(to_line))
        tip = (
            goal
            - quat.rotate(lines, X) * (gap * np.where(gap < 0.1, min(size, 1.1), size))[..., None]
        )
        wrist = tip - quat.rotate(hands, tips)
        reach = self._arm.solve(wrist, hands, rough=True)
        elbow_bend = angle_between(reach.elbow, reach.wrist - reach.elbow)
        # A finger looks aimed when it rises or falls with the locus, as seen from the shoulder.
        natural_pitch = 0.5 * np.arctan2(goal[2] + 0.12 * size, np.hypot(goal[0], goal[1]))
        cost = (
            reach.strain
            + self._crowding(wrist, tip)
            + 1e3 * (length(reach.wrist - wrist) / 0.01) ** 2
            + (np.maximum(elbow_bend - np.radians(125), 0) / np.radians(10)) ** 2
            + (np.maximum(np.radians(30) - elbow_bend, 0) / np.radians(10)) ** 2
            + ((pitch - natural_pitch) / np.radians(16 * choices.leeway)) ** 2
            + ((yaw - yaw.mean()) / np.radians(14 * choices.leeway)) ** 2
            + ((roll - np.radians(25)) / np.radians(45)) ** 2
            + ((gap - choices.gaps[0]) / 0.085) ** 2
            + 0.5 * bend
        )
        if self.crowded:
            few = np.unravel_index(np.argsort(cost, axis=None)[:_FINALISTS], cost.shape)
            turns = np.broadcast_to(hands, (*cost.shape, 4))[few]
            back = np.broadcast_to(quat.rotate(lines, X), wrist.shape)[few] * _STROKE * size
            crowding = sum(  # at both ends of the stroke
                self._close_crowding(self._arm.solve(at, turns).elbow, at, turns, shapes[few[4]])
                for at in (wrist[few], wrist[few] - back)
            )
            closely, cost = cost[few] + crowding, np.full(cost.shape, np.inf)
            cost[few] = closely
        best = np.unravel_index(np.argmin(cost), cost.shape)
        line = lines[0, best[1], best[2], best[3], 0]
        return float(cost[best]), line, wrist[best], float(bends[best[4]])

    def aim(self, target: Array, choices: _Choices) -> Clip:
        """Put the index finger's line through the locus, along its bearing, with a short stroke."""
        cost, line, wrist, bend = self._best_aim(target, choices)
        if cost > 60 and (wider := _wider(choices)):
            farther = self._best_aim(target, wider)
            if farther[0] + 25 < cost:
                cost, line, wrist, bend = farther
        shapes = _bent(self.hand.shapes, np.array(bend))
        hand = quat.mul(line, quat.inverse(self._index(shapes[-1])[1]))
        to_go = (1 - np.minimum(np.linspace(0, 1 / 0.55, len(shapes)), 1)) ** 2
        back = -quat.rotate(line, X) * _STROKE * self.body.size
        room = float(self._arm.clearance(wrist + back)) / (_STROKE * self.body.size)
        reach = self._arm.solve(wrist + back * np.clip(room, 0.4, 1) * to_go[:, None], hand)
        if choices.touches and not self.crowded:  # On some bodies the easiest way has no room.
            last = (own[-1:] for own in (reach.elbow, reach.wrist, hand[None], shapes))
            if self._close_crowding(*last)[0] > 1:
                return replace(self, crowded=True).aim(target, choices)
        return self._posed(arm_bones(reach.elbow, reach.wrist, hand), shapes)

    def place(self, target: Array, sign: Clip) -> Clip:
        """Take the arm's mean pose in `sign`, and correct it to put the palm on the locus.

        This is the method of the pointing patent in `docs/methods.md`.
        """
        body, arm, space = self.body, self._arm, self._space
        joints = body.joints(arm_roles(self.side))
        mean = self.pose[[0]]
        mean.rotations[0, joints] = quat.mean(sign.rotations[:, joints])
        bones = hinged(ArmSpace.of(body, mean, self.side).bones())[0]
        goal, palm = space.point(target)[0], X * body.bone_length(f"{self.side}Hand") / 2
        shapes = self.hand.shapes
        if self.hand.wrist is None:
            shapes = _bent(shapes, _KNUCKLE_BEND)
            bones = stretched(arm, bones, palm, goal)
            bones[2] = self._easy_hand(target, bones, self._index(shapes[-1])[1])
        else:
            bones[2] = quat.mul(bones[1], self.hand.wrist)
        return self._posed(stretched(arm, bones, palm, goal)[None], shapes)

    def _easy_hand(self, target: Array, bones: Array, to_line: Array) -> Array:
        """The hand's rotation that points along the bearing as well as this forearm lets it."""
        pitch, yaw, roll = np.ix_(
            np.radians(np.arange(-60, 61, 6)),
            np.radians(np.arange(-30, 31, 10)),
            np.radians(_NEAR.rolls),
        )
        hands = quat.mul(self._lines(target, pitch, yaw, roll), quat.inverse(to_line))
        elbow = quat.rotate(bones[0], X * self._arm.upper)
        wrist = elbow + quat.rotate(bones[1], X * self._arm.lower)
        cost = (
            self._arm.strain(elbow, wrist, hands)
            + (pitch / np.radians(20)) ** 2
            + (yaw / np.radians(12)) ** 2
        )
        return hands[np.unravel_index(np.argmin(cost), cost.shape)]

    def _posed(self, bones: Array, shapes: Array) -> Clip:
        bones = np.broadcast_to(bones, (len(shapes), 3, 4)).copy()
        bones[:, 2] = quat.mul(bones[:, 2], self.hand.wrist_movement)
        clip = with_shape(self.body, self._space.posed(bones), self.side, shapes)
        return with_twist_spread(self.body, clip, [self.side])


def _miss(body: Body, pose: Clip, side: Side, target: Array, style: PointStyle) -> float:
    """How far the locus is from the index finger's line, or from the palm centre."""
    if style == "place":
        return float(length(body.positions(pose, [f"{side}Hand:middle"])[0, 0] - target))
    if f"{side}IndexProximal" not in body.roles:
        return 0.0
    knuckle, tip = body.positions(pose, [f"{side}IndexProximal", f"{side}IndexDistal:end"])[0]
    return float(length(reject(target - tip, unit(tip - knuckle))))


def _facing(body: Body, pose: Clip, side: Side, target: Array, as_one: bool) -> Clip:
    """The trunk turns towards a locus far across it, which the arm could reach only through the chest.

    If it turns `as_one`, the head and the other hand go along.
    """
    x, y, _ = ArmSpace.of(body, pose, side).direction(bearing(body, pose, target)[None])[0]
    radians = min(np.arctan2(-x, -y) - _EASILY_ACROSS, _MOST_TRUNK_TURN)
    if radians <= 0 or body.top == "hips":
        return pose
    far = other(side)
    turn, top = sided(far, quat.about(Z, radians)), [body.top]
    if as_one:
        return body.with_bones(pose, top, quat.mul(turn, body.bones(pose, top)))
    wrist, hips = body.positions(pose, [f"{far}Hand", "hips"]).swapaxes(0, 1)
    hand = body.bones(pose, [f"{far}Hand"])
    pose = body.with_trunk_turned(pose, turn)
    if wrist[0, 2] < hips[0, 2] + 0.1 * body.size:
        return pose
    # A hand that holds a sign stays where the sign was made.
    return body.with_bones(with_wrist_at(body, pose, far, wrist), [f"{far}Hand"], hand)


class Pointed(NamedTuple):
    clip: Clip
    miss: float  # metres, of the hand that misses most


@remembered(1024)
def point(
    body: Body,
    held: Clip,
    targets: tuple[tuple[Side, Locus], ...],
    style: PointStyle,
    speed: float = 1.0,
    shake: bool = False,
    pointing_clip: Performance | None = None,
    drop: tuple[Side, ...] = (),
    crowded: bool = False,
    as_one: bool = False,
) -> Pointed:
    """Point each of the hands at its locus, from the last pose of `held`.

    It is `crowded` beside a kept hand or in a role shift. For `as_one`, see `_facing`.
    """
    pose = lowered(body, held[[-1]], drop)
    paired = len(targets) == 2 and targets[0][1] is targets[1][1]
    if len(targets) == 2:  # The second arm is about to move, so it is not in the first one's way.
        idle = body.joints(arm_roles(targets[1][0]))
        pose.rotations[:, idle] = standing(body, held.fps).rotations[:, idle]
    elif not (targets[0][1].person or (as_one and targets[0][1].part)):
        pose = _facing(body, pose, targets[0][0], targets[0][1].position, as_one)
    arms, misses = [], []
    for side, locus in targets:
        if pointing_clip is None:
            hand = PointingHand.built_in(measure_hand(body, side), held.fps, speed, shake)
        else:
            hand = PointingHand.recorded(pointing_clip, speed, shake)
        pointer, target, sign = Pointer(body, pose, side, hand, crowded), locus.position, locus.sign
        special = _PERSONS.get(locus.person) or _PARTS.get(locus.part)
        if style == "aim" or special:
            clip = pointer.aim(target, special or (_PAIRED if paired else _NEAR))
        else:
            if paired:  # side by side, so that the palms' mean is on the locus
                target = target + quat.rotate(body.facing, sided(side, X)) * 0.05 * body.size
            made = sign.clip if sign else pointer.aim(target, _NEAR)
            clip = pointer.place(
                target, mirrored(body, made) if sign and side not in sign.hands else made
            )
        pose = clip[[-1]]
        misses.append(_miss(body, pose, side, target, "aim" if special else style))
        upper = body.roles[f"{side}UpperArm"]
        arms.append(([upper, *body.skeleton.descendants(upper)], clip))
    whole = pose.repeated(len(clip))
    for joints, clip in arms:
        whole.rotations[:, joints] = clip.rotations[:, joints]
    return Pointed(whole, max(misses))
