"""Which way each bone of a skeleton lies, whatever its rest pose.

The standard pose is a T: facing -Y, palms down, every digit straight along the arm with its nail
up. A bone's *frame* turns that standard bone onto the skeleton's bone at rest. A joint's world
rotation times its frame therefore means the same on every skeleton.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..support.caches import remembered
from . import quat
from .roles import (
    FINGERS,
    ROLES,
    SIDES,
    SLOT,
    Side,
    arm_roles,
    finger_roles,
    leg_roles,
    palm_roles,
    sided,
)
from .skeleton import Clip, Skeleton
from .vector import Array, X, Y, Z, angle_between, cross, length, nearest_axis, reject, unit

# Where a relaxed left thumb points and where its nail faces, in the standard hand's axes.
THUMB_DIRECTION = unit(np.array([0.66, -0.64, -0.39]))
THUMB_NAIL = unit(np.array([-0.58, -0.76, 0.28]))


class Anatomy(NamedTuple):
    frames: Array  # (roles, 4)
    reaches: Array  # (roles, 3): from each joint to the end of its bone, in the joint's axes
    upright: Array  # from the standard body to the body in the pose that was measured


def snapped(direction: Array, degrees: float) -> Array:
    """The nearest coordinate axis if it is within `degrees`, else the direction itself."""
    axis = nearest_axis(direction)
    return axis if angle_between(direction, axis) < np.radians(degrees) else unit(direction)


class _Survey:
    """Measures one pose of a skeleton."""

    def __init__(self, pose: Clip, roles: Mapping[str, int]) -> None:
        self.skeleton, self.roles = pose.skeleton, roles
        self.turns, self.positions = (array[0] for array in pose.world())
        self.frames, self.reaches = quat.identity(len(ROLES)), np.zeros((len(ROLES), 3))

    def at(self, role: str) -> Array:
        return self.positions[self.roles[role]]

    def trunk(self) -> tuple[Array, Array]:
        """From the right shoulder to the left, and from the hips to between the shoulders."""
        left, right = self.at("leftUpperArm"), self.at("rightUpperArm")
        return left - right, (left + right) / 2 - self.at("hips")

    def looks_human(self) -> bool:
        across, up = self.trunk()
        upper_arm = length(self.at("leftLowerArm") - self.at("leftUpperArm"))
        square = abs(angle_between(across, up) - np.pi / 2) < np.radians(30)
        if {"leftUpperLeg", "rightUpperLeg"} <= self.roles.keys():
            thigh = self.at("leftLowerLeg") - self.at("leftUpperLeg")
            hips = self.at("leftUpperLeg") - self.at("rightUpperLeg")
            square &= angle_between(thigh, up) > np.radians(80) and angle_between(
                hips, across
            ) < np.radians(30)
        return bool(square and min(length(across), length(up)) > 0.2 * upper_arm)

    def reach(self, role: str, successor: str | None, onward: Array) -> Array:
        """Record and return the vector along a bone. `onward` is the guess for a last bone."""
        joint = self.roles[role]
        if successor and successor in self.roles:
            found = self.at(successor) - self.positions[joint]
        else:
            ends = [
                self.positions[child] - self.positions[joint]
                for child in self.skeleton.children[joint]
            ]
            ends.append(quat.rotate(self.turns[joint], self.skeleton.tails[joint]))
            # Importers make up the tails of last bones, so trust only one that carries on.
            sound = (
                e for e in ends if length(e) > 0.2 * length(onward) and angle_between(e, onward) < 1
            )
            found = next(sound, onward)
        found = found if length(found) > 1e-7 else onward
        self.reaches[SLOT[role]] = found
        return found

    def swing(self, role: str, start: Array, axis: Array, direction: Array) -> Array:
        """Give a bone the frame `start`, swung so that its `axis` lies along `direction`."""
        frame = quat.mul(quat.between(quat.rotate(start, axis), direction), start)
        self.frames[SLOT[role]] = frame
        return frame

    def arm(self, side: Side, upright: Array) -> None:
        outward = sided(side, X)
        upper, lower, hand = arm_roles(side)
        lateral = quat.rotate(upright, outward)
        if f"{side}Shoulder" in self.roles:
            collar = self.reach(f"{side}Shoulder", upper, lateral)
            # A clavicle that is tilted by less than this is taken as part of the body's build.
            if angle_between(collar, lateral) > np.radians(50):
                self.swing(f"{side}Shoulder", upright, outward, collar)
        humerus = self.reach(upper, lower, lateral)
        forearm = self.reach(lower, hand, humerus * 0.9)
        frame = self.swing(upper, upright, outward, humerus)
        if angle_between(humerus, forearm) > np.radians(20):  # a bent elbow shows its hinge
            frame = quat.from_axes(humerus * outward[0], cross(forearm, humerus) * outward[0])
            self.frames[SLOT[upper]] = frame
        frame = self.swing(lower, frame, outward, forearm)
        if hand in self.roles:
            self.hand(side, frame, forearm)

    def hand(self, side: Side, forearm_frame: Array, forearm: Array) -> None:
        outward, role = sided(side, X), f"{side}Hand"
        along = self.reach(role, f"{side}MiddleProximal", forearm * 0.38)
        frame = self.swing(role, forearm_frame, outward, along)
        knuckles = [self.at(r) for f in FINGERS[1:] if (r := f"{side}{f}Proximal") in self.roles]
        if (
            len(knuckles) > 1
            and length(across := reject(knuckles[-1] - knuckles[0], unit(along))) > 1e-6
        ):
            frame = quat.from_axes(along * outward[0], cross(along, across) * outward[0])
            self.frames[SLOT[role]] = frame
        self.frames[[SLOT[palm] for palm in palm_roles(side)]] = frame
        # All five digits are measured together, bone by bone. A bone that a digit lacks continues
        # in the direction of the bone before it.
        above = np.tile(frame, (5, 1))
        above[0] = quat.mul(frame, sided(side, quat.from_axes(THUMB_DIRECTION, THUMB_NAIL)))
        onward = quat.rotate(above, outward) * 0.4 * length(along)
        digits = [(*finger_roles(side, finger), "") for finger in FINGERS]
        for step in range(3):
            for digit, bones in enumerate(digits):
                if (bone := bones[step]) in self.roles:
                    onward[digit] = self.reach(bone, bones[step + 1], onward[digit] * 0.85)
            above = quat.mul(quat.between(quat.rotate(above, outward), onward), above)
            self.frames[[SLOT[bones[step]] for bones in digits]] = above

    def leg(self, side: Side, upright: Array) -> None:
        upper, lower, foot, toes = leg_roles(side)
        if upper not in self.roles:
            return
        thigh = self.reach(upper, lower, quat.rotate(upright, -Z))
        frame = self.swing(upper, upright, -Z, thigh)
        self.swing(lower, frame, -Z, self.reach(lower, foot, thigh))
        if toes in self.roles:
            ahead = quat.rotate(quat.inverse(upright), self.at(toes) - self.at(foot))
            if ahead @ Y > 0:  # a rest pose with the feet on backwards
                self.frames[[SLOT[foot], SLOT[toes]]] = quat.mul(upright, quat.about(Z, np.pi))

    def anatomy(self, at_rest: bool) -> Anatomy:
        across, up = self.trunk()
        up = snapped(up, 25 if at_rest else 6)
        # A symmetrical body keeps its exact facing. A lopsided one is snapped to a nearby axis,
        # since its shoulders do not show the facing exactly.
        even = angle_between(
            across, self.at("leftLowerArm") - self.at("rightLowerArm")
        ) < np.radians(0.1)
        upright = quat.from_axes(snapped(reject(across, up), 0 if even else 8), up)
        self.frames[:] = pelvis = upright
        # In a pose other than rest the trunk may be twisted, so the legs show how the hips face.
        if not at_rest and {"leftUpperLeg", "rightUpperLeg"} <= self.roles.keys():
            pelvis = quat.from_axes(
                reject(self.at("leftUpperLeg") - self.at("rightUpperLeg"), up), up
            )
            self.frames[:3] = quat.slerp(
                pelvis, upright, np.arange(3) / (2 + ("upperChest" in self.roles))
            )
        for side in SIDES:
            self.frames[[SLOT[role] for role in leg_roles(side)]] = pelvis
            self.arm(side, upright)
            self.leg(side, pelvis)
        undo = quat.inverse(self.turns[[self.roles.get(role, 0) for role in ROLES]])
        return Anatomy(quat.mul(undo, self.frames), quat.rotate(undo, self.reaches), upright)


def measure(pose: Clip, roles: Mapping[str, int]) -> Anatomy:
    """The anatomy, taken from any pose in which the back is straight and the head looks ahead."""
    return _Survey(pose, roles).anatomy(at_rest=False)


@remembered(64)
def measure_rest(skeleton: Skeleton, roles: tuple[tuple[str, int], ...]) -> Anatomy | None:
    """The anatomy taken from the rest pose, unless that is collapsed and shows no body."""
    survey = _Survey(skeleton.rest(), dict(roles))
    return survey.anatomy(at_rest=True) if survey.looks_human() else None
