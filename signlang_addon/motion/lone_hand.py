"""Tell a glove's recording, which is a hand and no more, from a body."""

from collections.abc import Mapping

import numpy as np

from .skeleton import Skeleton
from .vector import length, unit

_FAN = 0.5  # the cosine of the angle within which a hand's digits lie around their mean


def lone_hand(skeleton: Skeleton, roles: Mapping[str, int]) -> str | None:
    """The name of the hand, if the skeleton is a hand with no arm.

    `roles` may have taken the digits for limbs, so the joints above a supposed elbow are tried too.
    """
    elbow = roles.get("rightLowerArm")
    joints = range(len(skeleton)) if elbow is None else skeleton.lineage(elbow)[:-1]
    return next((skeleton.names[joint] for joint in joints if _has_digits(skeleton, joint)), None)


def _has_digits(skeleton: Skeleton, joint: int) -> bool:
    """Whether four or more plain chains, and nothing else, go much the same way from a joint."""
    if len(skeleton.children[joint]) < 4:
        return False
    chains = [[child, *skeleton.descendants(child)] for child in skeleton.children[joint]]
    if any(len(skeleton.children[bone]) > 1 for chain in chains for bone in chain):
        return False
    tips = np.array([skeleton.offsets[chain].sum(axis=0) for chain in chains if len(chain) > 1])
    if len(tips) < 4 or length(tips).min() < 1e-9:
        return False
    return bool((unit(tips) @ unit(unit(tips).sum(axis=0)) > _FAN).sum() >= max(4, len(tips) - 1))
