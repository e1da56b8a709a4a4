"""Spread a hand's twist along the forearm, so that the wrist is not wrung."""

from collections.abc import Iterable

import numpy as np

from ..support.caches import remembered
from . import quat
from .body import Body
from .naming import is_twist_bone
from .roles import SLOT, Side, arm_roles
from .skeleton import Clip
from .vector import dot, unit

_OWN_SHARE = 0.5  # A forearm with no twist bones takes this share of the twist itself.


@remembered(64)
def twist_bones(body: Body, side: Side) -> dict[int, float]:
    """The forearm's twist bones, each with the share of the twist that it adds to its parent's."""
    skeleton, (_, lower, hand) = body.skeleton, arm_roles(side)
    if hand not in body.roles:
        return {}
    inside = set(skeleton.descendants(body.roles[lower])) - {
        body.roles[hand],
        *skeleton.descendants(body.roles[hand]),
    }
    carrying = skeleton.lineage(body.roles[hand])
    heads, reach = skeleton.rest().world().positions[0], body.anatomy.reaches[SLOT[lower]]
    totals = {
        joint: float(
            np.clip(
                dot(heads[joint] - heads[body.roles[lower]], reach) / dot(reach, reach) + 0.12,
                0.3,
                0.9,
            )
        )
        for joint in sorted(inside)
        if is_twist_bone(skeleton.names[joint]) or joint in carrying
    }
    return {
        joint: total - totals.get(skeleton.parents[joint], 0) for joint, total in totals.items()
    }


def with_twist_spread(body: Body, clip: Clip, sides: Iterable[Side], hinged: bool = True) -> Clip:
    """Turn the twist bones. A forearm without any takes a share itself, if it is `hinged` so far."""
    for side in sides:
        _, lower, hand = arm_roles(side)
        shares = twist_bones(body, side) or ({body.roles[lower]: _OWN_SHARE} if hinged else {})
        if not shares or hand not in body.roles:
            continue
        wrist, axis = body.roles[hand], unit(body.anatomy.reaches[SLOT[lower]])
        between = [j for j in body.skeleton.lineage(wrist) if j > body.roles[lower]]
        rotations, whole = clip.rotations.copy(), clip.rotations[:, wrist]
        for joint in reversed(between[:-1]):
            whole = quat.mul(rotations[:, joint], whole)
        twist, taken = quat.twist(whole, axis), 0.0
        rotations[:, between[:-1]] = quat.IDENTITY
        for joint, share in shares.items():
            turn = quat.about(axis, share * twist)
            rotations[:, joint] = (
                quat.mul(rotations[:, joint], turn) if joint == body.roles[lower] else turn
            )
            taken += share * (joint in between or joint == body.roles[lower])
        rotations[:, wrist] = quat.mul(quat.about(axis, -taken * twist), whole)
        clip = Clip(clip.skeleton, rotations, clip.translations, clip.fps)
    return clip
