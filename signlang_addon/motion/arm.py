"""The seven-degree arm: analytic inverse kinematics, joint ranges and the choice of the elbow.

The solver works in *arm space*: a left arm, with the shoulder joint at the origin and the
chest's axes. So a right arm is its exact mirror, and no pose depends on an earlier one.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import quat
from .body import Body
from .roles import Side, arm_roles, sided
from .skeleton import Clip, World
from .surface import Hull
from .vector import Array, X, Y, Z, angle_between, cross, dot, length, reject, smoothstep, unit

# The comfortable middle of each wrist movement and how far it goes from there, in degrees:
# turning the palm down, bending towards the palm, and bending towards the little finger.
_WRIST_MIDDLE = np.radians([5.0, 0.0, 8.0])
_WRIST_RANGE = np.radians([90.0, 70.0, 30.0])
# The least and the most of each of those three movements.
WRIST_LIMITS = np.radians([[-100.0, -78.0, -26.0], [105.0, 85.0, 45.0]])
# How far a signer swings the hand: to the little finger and back, then to the thumb and the palm.
_SWING_RANGE = np.radians([[-40.0, -70.0], [24.0, 76.0]])
_EASY_PRONATION = np.radians([-75.0, 85.0])
MAX_ELBOW_BEND = np.radians(152)

_SWIVELS = np.radians(np.linspace(-15, 105, 25))
_FEW_SWIVELS = np.radians(np.linspace(0, 75, 6))
# Three points from the elbow to the wrist, and how far each keeps from the trunk, in arm lengths.
_ALONG_FOREARM, _FROM_TRUNK = np.array([[0.0], [0.35], [0.7]]), np.array([0.125, 0.1, 0.07])
_EASY_SWIVEL, _WIDE_SWIVEL = np.radians([18, 32])


class Reach(NamedTuple):
    """A solved arm, in arm space."""

    elbow: Array
    wrist: Array  # short of the goal where that is out of reach
    strain: Array  # 0 is at ease; above about 4 the pose looks forced


@dataclass(frozen=True)
class Arm:
    """An arm's measurements."""

    upper: float
    lower: float
    half_shoulders: float  # from the shoulder joint to the body's midline
    trunk: Hull

    @classmethod
    def of(cls, body: Body, side: Side) -> "Arm":
        upper, lower, _ = arm_roles(side)
        return cls(
            body.bone_length(upper),
            body.bone_length(lower),
            body.half_shoulders,
            body.surface.trunk,
        )

    @property
    def span(self) -> float:
        return self.upper + self.lower

    def clearance(self, points: Array) -> Array:
        """How far points are outside the trunk, in metres; negative inside it."""
        return self.trunk.clearance(points + self.half_shoulders * X)[0]

    def elbow_circle(self, wrist: Array) -> tuple[Array, Array, Array, Array]:
        """The wrist within reach, the centre of its elbow's circle, and the radii down and outwards."""
        shortest = math.sqrt(
            self.upper**2 + self.lower**2 + 2 * self.upper * self.lower * math.cos(MAX_ELBOW_BEND)
        )
        far = length(wrist)[..., None]
        distance = np.minimum(np.maximum(far, shortest), 0.9995 * self.span)
        axis = np.where(far > 1e-9, wrist / np.maximum(far, 1e-9), -Y)
        along = (self.upper**2 - self.lower**2 + distance**2) / (2 * distance)
        radius = np.sqrt(np.maximum(self.upper**2 - along**2, 0))
        # Carrying "down" along from straight ahead leaves one singular direction: straight behind.
        down = ((axis - Y) * (axis[..., 2:] / np.maximum(1 - axis[..., 1:2], 1e-9)) - Z) * radius
        return axis * distance, axis * along, down, cross(axis, down)

    def solve(self, wrist: Array, hand: Array, rough: bool = False) -> Reach:
        """Place the elbow for a wrist position and a hand rotation.

        The elbow lies on a circle. It takes the mean of the points on it, weighted by ease, which
        makes it a smooth function of the hand's pose. A rough solution is for comparing poses.
        """
        circle = self.elbow_circle(wrist)
        return _on_circle(circle, *self._swivel(circle, hand, rough))

    def swivel(
        self, wrist: Array, hand: Array, rough: bool = False, loose: bool = False
    ) -> tuple[Array, Array]:
        """The elbow's angle about the line from shoulder to wrist, and the strain of that pose.

        The angle is 0 with the elbow straight down, and grows outwards. A `loose` hand may be
        turned a little afterwards, so its elbow is raised less readily.
        """
        return self._swivel(self.elbow_circle(wrist), hand, rough, loose)

    def swivelled(self, wrist: Array, swivel: Array) -> Reach:
        """The arm with its elbow at the angle `swivel`. The strain is left at zero."""
        return _on_circle(self.elbow_circle(wrist), swivel, 0 * swivel)

    def _swivel(
        self, circle: tuple[Array, ...], hand: Array, rough: bool, loose: bool = False
    ) -> tuple[Array, Array]:
        wrist, centre, down, out = circle
        swivels = (_FEW_SWIVELS if rough else _SWIVELS).reshape(-1, *[1] * wrist.ndim)
        elbows = centre + np.cos(swivels) * down + np.sin(swivels) * out
        strains = self.strain(elbows, wrist, hand) + ((swivels[..., 0] - _EASY_SWIVEL) / 0.55) ** 2
        if loose:
            strains = strains + (np.maximum(swivels[..., 0] - _WIDE_SWIVEL, 0) / 0.3) ** 2
        least = strains.min(axis=0)
        weights = np.exp((least - strains) / 0.35)[..., None]
        return ((weights * swivels).sum(axis=0) / weights.sum(axis=0))[..., 0], least

    def strain(self, elbow: Array, wrist: Array, hand: Array) -> Array:
        """How forced a pose is: by the wrist's ranges, and an elbow in the trunk or too high."""
        used = np.abs(wrist_angles(elbow, wrist, hand) - _WRIST_MIDDLE) / _WRIST_RANGE
        # The strain levels off, so that a hand which no elbow can serve does not force the elbow.
        strain = 8 * np.log1p((0.1 * used**2 + 3.5 * np.maximum(used - 0.9, 0) ** 2).sum(axis=-1))
        # The elbow keeps a little away from the trunk, and the forearm at least its thickness.
        points = elbow[..., None, :] + (wrist - elbow)[..., None, :] * _ALONG_FOREARM
        room = self.clearance(points) / self.span - _FROM_TRUNK
        strain += ((np.minimum(room, 0) / 0.03) ** 2).sum(axis=-1)
        highest = np.maximum(wrist[..., 2] - 0.75 * self.lower, -0.12 * self.span)
        return strain + (np.maximum(elbow[..., 2] - highest, 0) / (0.04 * self.span)) ** 2


def _on_circle(circle: tuple[Array, ...], swivel: Array, strain: Array) -> Reach:
    wrist, centre, down, out = circle
    swivel = swivel[..., None]
    return Reach(centre + np.cos(swivel) * down + np.sin(swivel) * out, wrist, strain)


def wrist_angles(elbow: Array, wrist: Array, hand: Array) -> Array:
    """Pronation, flexion and ulnar deviation in arm space, as (..., 3), zero in a handshake."""
    forearm = unit(wrist - elbow)
    hinge = cross(forearm, elbow)
    axes = quat.to_matrix(hand)
    along, ulnar, back = axes[..., 0], axes[..., 1], axes[..., 2]
    x, y, z = dot(forearm, along), dot(forearm, ulnar), dot(forearm, back)
    # The back of the hand, swung with the hand's length onto the forearm.
    straightened = back - (forearm + along) * (z / np.maximum(1 + x, 1e-6))[..., None]
    pronation = np.arctan2(dot(cross(hinge, straightened), forearm), dot(hinge, straightened))
    return np.stack([pronation, np.arctan2(z, np.hypot(x, y)), np.arctan2(-y, x)], axis=-1)


def within_range(elbow: Array, wrist: Array, hand: Array, slack: float = 0.0) -> Array:
    """The hand's rotation, turned back until the wrist is at most `slack` past its range."""
    angles = wrist_angles(elbow, wrist, hand)
    allowed = np.clip(angles, WRIST_LIMITS[0] - slack, WRIST_LIMITS[1] + slack)
    if (allowed == angles).all():
        return hand
    turn, bend, deviation = np.moveaxis(allowed, -1, 0)
    # The forearm's direction in the hand's axes, from which the hand swings to where it may be.
    forearm = np.stack(
        [np.cos(bend) * np.cos(deviation), -np.cos(bend) * np.sin(deviation), np.sin(bend)], axis=-1
    )
    return _hand_on(elbow, wrist, turn, forearm)


def _hand_on(elbow: Array, wrist: Array, pronation: Array, forearm: Array) -> Array:
    """The hand's rotation, from the forearm's direction in the hand's axes."""
    straight = quat.mul(forearm_bone(elbow, wrist), quat.about(X, pronation))
    x, y, z = forearm[..., 0], forearm[..., 1], forearm[..., 2]
    return quat.mul(straight, unit(np.stack([1 + x, 0 * x, z, -y], axis=-1)))


def at_ease(elbow: Array, wrist: Array, hand: Array) -> Array:
    """The hand's rotation with the wrist's bend and twist eased, as a signer eases them."""
    turn = wrist_angles(elbow, wrist, hand)[..., 0]
    forearm = quat.rotate(quat.inverse(hand), unit(wrist - elbow))
    # The bend as one swing, since its two angles mean little near a right angle.
    swing = unit(forearm[..., 1:]) * np.arccos(np.clip(forearm[..., :1], -1, 1))
    used = swing / np.where(swing < 0, *_SWING_RANGE)
    swing = swing / np.maximum(used, 1)
    whole, used = length(used), length(np.minimum(used, 1))
    eased = np.minimum(whole - np.clip(0.45 * (whole - 0.6), 0, 0.2), 1)
    swing = swing * np.minimum(eased / np.maximum(used, 1e-9), 1)[..., None]
    bend = length(swing)[..., None]
    forearm = np.concatenate([np.cos(bend), unit(swing) * np.sin(bend)], axis=-1)
    turn = turn - np.clip(0.4 * (turn - np.clip(turn, *_EASY_PRONATION)), -0.2, 0.2)
    return _hand_on(elbow, wrist, np.clip(turn, *(0.96 * WRIST_LIMITS[:, 0])), forearm)


def forearm_bone(elbow: Array, wrist: Array) -> Array:
    return quat.from_axes(wrist - elbow, cross(wrist - elbow, elbow))


def clavicle_turn(arm: Arm, wrist: Array) -> Array:
    """How the clavicle follows a reach: up for a high hand, forward for a far or crossing one."""
    x, y, z = (wrist / arm.span).T
    lift = math.radians(-20 / 2) * smoothstep(z, -0.25, 1.0)
    forward = math.radians(-22 / 2) * smoothstep(-0.75 * y - 0.7 * np.minimum(x, 0), 0.3, 1.1)
    # These are half the angles of a turn about Y, and then of one about Z.
    a, b, c, d = np.cos(forward), np.sin(forward), np.cos(lift), np.sin(lift)
    return np.array([a * c, -b * d, a * d, b * c]).T


def arm_bones(elbow: Array, wrist: Array, hand: Array) -> Array:
    """The rotations of the upper arm, the forearm and the hand, as (..., 3, 4) in arm space."""
    forearm = wrist - elbow
    hinge = cross(forearm, elbow)
    upper, lower = quat.from_axes(np.stack(np.broadcast_arrays(elbow, forearm)), hinge)
    return np.stack(np.broadcast_arrays(upper, lower, hand), axis=-2)


def hinged(bones: Array) -> Array:
    """Re-roll a left upper arm and forearm so that the elbow is a hinge, keeping their directions.

    Recordings put the arm's twist on any of its bones. After this it is all at the wrist.
    """
    upper, forearm = (quat.rotate(bones[..., i, :], X) for i in (0, 1))
    normal = quat.rotate(quat.inverse(bones[..., 0, :]), cross(forearm, upper))
    trust = smoothstep(angle_between(upper, forearm), np.radians(12), np.radians(35))
    roll = trust * np.arctan2(-normal[..., 1], normal[..., 2])
    rolled = quat.mul(bones[..., 0, :], quat.about(X, roll))
    return np.stack(
        [rolled, quat.mul(quat.between(upper, forearm), rolled), bones[..., 2, :]], axis=-2
    )


def stretched(arm: Arm, bones: Array, in_hand: Array, goal: Array) -> Array:
    """Bring a point of the hand to a goal with the least change: the elbow bends, the arm swings.

    The wrist keeps its angles. Everything is in arm space, and `in_hand` in the hand's axes.
    """
    upper, lower, hand = np.moveaxis(bones, -2, 0)
    elbow = quat.rotate(upper, X * arm.upper)
    beyond = quat.rotate(lower, X * arm.lower) + quat.rotate(hand, in_hand)
    normal = cross(quat.rotate(lower, X), elbow) + 0.02 * arm.upper * quat.rotate(upper, Z)
    hinge = unit(reject(normal, unit(elbow)))
    flat = reject(beyond, hinge)
    cosine = (dot(goal, goal) - arm.upper**2 - dot(beyond, beyond)) / (2 * arm.upper * length(flat))
    bend = np.arctan2(dot(cross(flat, elbow), hinge), dot(flat, elbow))
    turn = quat.about(hinge, bend - np.arccos(np.clip(cosine, -1, 1)))
    swing = quat.between(elbow + quat.rotate(turn, beyond), goal)
    both = quat.mul(swing, turn)
    return quat.mul(np.stack([swing, both, both], axis=-2), bones)


@dataclass(frozen=True)
class ArmSpace:
    """Converts between the world and one arm's space, in each frame of a clip."""

    body: Body
    clip: Clip
    side: Side
    chest: Array  # (frames, 4)
    shoulder: Array  # (frames, 3)
    arm: Array  # (frames, 3, 4), in the world

    @classmethod
    def of(cls, body: Body, clip: Clip, side: Side, world: World | None = None) -> "ArmSpace":
        roles = [body.top, *arm_roles(side)]
        world = world or clip.world(body.joints(roles))
        bones = body.bones_in(world.rotations, roles)
        return cls(
            body, clip, side, bones[:, 0], body.landmarks(world, roles[1:2])[:, 0], bones[:, 1:]
        )

    def direction(self, world: Array) -> Array:
        return sided(self.side, quat.rotate(quat.inverse(self.chest), world))

    def point(self, world: Array) -> Array:
        return self.direction(world - self.shoulder)

    def to_world(self, point: Array) -> Array:
        return self.shoulder + quat.rotate(self.chest, sided(self.side, point))

    def rotation(self, world: Array) -> Array:
        """Convert the world rotation of a bone on this side to arm space."""
        return sided(self.side, quat.relative(self.chest, world))

    def joints(self) -> tuple[Array, Array, Array]:
        """Where the elbow and the wrist are in the clip, and the hand's rotation."""
        arm, (upper, lower, hand) = Arm.of(self.body, self.side), self.bones().swapaxes(0, 1)
        elbow = quat.rotate(upper, X * arm.upper)
        return elbow, elbow + quat.rotate(lower, X * arm.lower), hand

    def bones(self) -> Array:
        """The arm as it is in the clip."""
        return sided(self.side, quat.relative(self.chest[:, None], self.arm))

    def posed(self, bones: Array) -> Clip:
        """The clip with this arm's (frames, 3, 4) bones, or its hand alone. Fingers keep their shape."""
        world = quat.mul(self.chest[:, None], sided(self.side, bones))
        return self.body.with_bones(self.clip, arm_roles(self.side)[-bones.shape[1] :], world)


def with_wrist_at(
    body: Body, clip: Clip, side: Side, wrist: Array, swivel: Array | None = None
) -> Clip:
    """Move a wrist in the world with the least change to its arm. The hand faces as it did.

    `swivel` turns the elbow outwards about the line from the shoulder to the wrist.
    """
    return with_wrists_at(body, clip, {side: wrist}, swivels={side: swivel})


def with_wrists_at(
    body: Body,
    clip: Clip,
    wrists: Mapping[Side, Array],
    facings: Mapping[Side, Array] | None = None,
    swivels: Mapping[Side, Array | None] | None = None,
    world: World | None = None,
) -> Clip:
    """As `with_wrist_at`, for one arm or both, whose hands may be given `facings` in the world.

    If the clip's `world` is at hand, it need not be worked out again.
    """
    roles = [role for side in wrists for role in arm_roles(side)]
    if not roles:
        return clip
    world, arms = world or clip.world(body.joints(roles)), []
    for side, wrist in wrists.items():
        space, arm = ArmSpace.of(body, clip, side, world), Arm.of(body, side)
        bones, goal = space.bones(), space.point(wrist)
        moved = stretched(arm, bones, np.zeros(3), goal)
        if (swivel := (swivels or {}).get(side)) is not None:
            moved = quat.mul(quat.about(unit(goal), swivel)[:, None], moved)
        arms.append(quat.mul(space.chest[:, None], sided(side, moved)))
        arms[-1][:, 2] = facings[side] if facings else space.arm[:, 2]
    return body.with_bones(clip, roles, np.concatenate(arms, axis=1), world.rotations)
