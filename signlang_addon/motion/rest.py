"""The pose that a signer starts from and returns to, and the stance that is kept throughout."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..support.caches import remembered
from . import quat
from .arm import Arm, ArmSpace, arm_bones, clavicle_turn
from .body import Body
from .hand import measure_hand, with_shape
from .handshapes import handshape
from .roles import SIDES, Side, leg_roles, sided
from .skeleton import Clip
from .twist import with_twist_spread
from .vector import Array

# In arm space: the arm hangs a little bent, with the palm to the thigh.
_WRIST = np.array([0.13, -0.17, -0.955])  # in arm lengths
_HAND = quat.from_axes(np.array([-0.03, -0.3, -1.0]), np.array([1.0, -0.45, 0.0]))
# Ready to sign, the forearm is nearly level, and the hand droops from it with its palm inwards.
_READY_WRIST = np.array([0.06, -0.5, -0.6])
_READY_HAND = quat.from_axes(np.array([-0.25, -1.0, -0.35]), np.array([1.0, -0.25, 0.45]))


@remembered(32)
def _hanging(arm: Arm, poised: bool = False) -> Array:
    wrist, hand = (_READY_WRIST, _READY_HAND) if poised else (_WRIST, _HAND)
    reach = arm.solve(wrist * arm.span, hand)
    return arm_bones(reach.elbow, reach.wrist, hand)[None]


def lowered(body: Body, pose: Clip, sides: Iterable[Side]) -> Clip:
    """The pose with these arms hanging and their hands relaxed."""
    for side in sides:
        arm, space, collar = Arm.of(body, side), ArmSpace.of(body, pose, side), [f"{side}Shoulder"]
        # Undo the turn with which the clavicle had followed the raised hand.
        followed = clavicle_turn(arm, space.point(body.positions(pose, [f"{side}Hand"])[:, 0]))
        settle = quat.mul(
            quat.mul(space.chest, quat.inverse(sided(side, followed))), quat.inverse(space.chest)
        )
        pose = body.with_bones(pose, collar, quat.mul(settle[:, None], body.bones(pose, collar)))
        pose = ArmSpace.of(body, pose, side).posed(_hanging(arm))
        pose = with_shape(body, pose, side, handshape("relaxed", measure_hand(body, side)))
        pose = with_twist_spread(body, pose, [side])
    return pose


@remembered(16)
def standing(body: Body, fps: float) -> Clip:
    """One frame of the body at ease."""
    pose = lowered(body, body.stance, SIDES)
    collars = body.joints(f"{side}Shoulder" for side in SIDES)
    # The stance's arms were not reaching, so its clavicles have no turn to undo.
    pose.rotations[:, collars] = body.stance.rotations[:, collars]
    return replace(pose, fps=fps)


@remembered(16)
def ready(body: Body) -> Clip:
    """One frame of the body with its relaxed hands at the waist, on their way from rest to a sign."""
    pose = standing(body, body.stance.fps)
    for side in SIDES:
        pose = ArmSpace.of(body, pose, side).posed(_hanging(Arm.of(body, side), True))
    return with_twist_spread(body, pose, SIDES)


def planted(body: Body, clip: Clip) -> Clip:
    """The clip with the hips and legs as the body stands. The trunk leans and turns as it did."""
    lower, upper = _waist(body)
    rotations, translations = clip.rotations.copy(), clip.translations.copy()
    below = [body.skeleton.parents[joint] for joint in upper]
    was, stands = (own.world_rotations(below)[:, below] for own in (clip, body.stance))
    rotations[:, upper] = quat.mul(quat.relative(stands, was), rotations[:, upper])
    rotations[:, lower] = body.stance.rotations[:, lower]
    translations[:, lower] = body.stance.translations[:, lower]
    return Clip(clip.skeleton, rotations, translations, clip.fps)


@remembered(16)
def _waist(body: Body) -> tuple[list[int], list[int]]:
    """The joints of the hips and legs, and those that carry the trunk on the hips."""
    skeleton, hips = body.skeleton, body.roles["hips"]
    legs = body.joints(role for side in SIDES for role in leg_roles(side))
    lower = {joint for end in (hips, *legs) for joint in skeleton.lineage(end)}
    for thigh in body.joints(f"{side}UpperLeg" for side in SIDES):
        lower.update(skeleton.descendants(thigh))
    ends = body.joints(["head", *(f"{side}UpperArm" for side in SIDES)])
    upper = {joint for end in ends for joint in skeleton.lineage(end)} - lower
    return sorted(lower), sorted(joint for joint in upper if skeleton.parents[joint] in lower)
