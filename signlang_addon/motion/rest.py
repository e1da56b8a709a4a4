"""The pose that a signer starts from and returns to."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..support.caches import remembered
from . import quat
from .arm import Arm, ArmSpace, arm_bones, clavicle_turn
from .body import Body
from .hand import measure_hand, with_shape
from .handshapes import handshape
from .roles import SIDES, Side, sided
from .skeleton import Clip
from .twist import with_twist_spread
from .vector import Array

# In arm space: the arm hangs a little bent, with the palm to the thigh.
_WRIST = np.array([0.13, -0.17, -0.955])  # in arm lengths
_HAND = quat.from_axes(np.array([-0.03, -0.3, -1.0]), np.array([1.0, -0.45, 0.0]))


@remembered(16)
def _hanging(arm: Arm) -> Array:
    reach = arm.solve(_WRIST * arm.span, _HAND)
    return arm_bones(reach.elbow, reach.wrist, _HAND)[None]


def lowered(body: Body, pose: Clip, sides: Iterable[Side]) -> Clip:
    """The pose with these arms hanging and their hands relaxed."""
    for side in sides:
        arm, space, collar = Arm.of(body, side), ArmSpace.of(body, pose, side), [f"{side}Shoulder"]
        # The clavicle gives back what it had followed the reach by.
        followed = clavicle_turn(arm, space.point(body.places(pose, [f"{side}Hand"])[:, 0]))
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
    pose.rotations[:, collars] = body.stance.rotations[:, collars]  # a stance follows no reach
    return replace(pose, fps=fps)
