"""Views of the signer in the viewport."""

import bpy
import numpy as np

from ...motion import quat
from ...motion.roles import Side
from ...motion.vector import Y
from ..rig.armature import Rig
from .stage import looking


def show_signer(space: bpy.types.SpaceView3D, rig: Rig, hand: Side | None = None) -> None:
    """Look at the signer from the front, or follow one hand from close by."""
    body, view = rig.body, space.region_3d
    space.lock_object = rig.object if hand else None
    if hand:
        role = next(
            r
            for r in (f"{hand}MiddleProximal", f"{hand}Hand", f"{hand}LowerArm")
            if r in body.roles
        )
        space.lock_bone = rig.skeleton.names[body.roles[role]]
    view.view_perspective = "PERSP"
    view.view_rotation = looking(quat.rotate(body.facing, Y))
    view.view_location = body.from_own(np.array([0.12, 0, -0.05]) * body.size)
    view.view_distance = (0.62 if hand else 1.35) * body.size
    space.shading.color_type = "TEXTURE"
