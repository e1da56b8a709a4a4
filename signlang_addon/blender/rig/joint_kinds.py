"""Which of a skeleton's joints signing relies on."""

from collections.abc import Iterable
from typing import NamedTuple

from ...motion.bone_map import BoneMap, mapped_roles
from ...motion.roles import SIDES, arm_roles, digit_roles, leg_roles
from ...motion.skeleton import Skeleton
from ...support.caches import remembered
from ...support.errors import SignLangError


class JointKinds(NamedTuple):
    above: list[str]  # the bones above the one that moves the hips
    between: list[int]  # joints with no role that lie between the hips and one that has
    signing: frozenset[str]  # the bones that have a role, and those between
    upper: frozenset[str]  # of those, all but the legs and the eyes
    telling: frozenset[str]  # the arms, and the fingers but for their last bones


@remembered(16)
def joint_kinds(skeleton: Skeleton, bones: BoneMap) -> JointKinds:
    try:
        roles = mapped_roles(skeleton, bones, "")
    # A wrong bone map is refused elsewhere. Here it must not keep the user from correcting it.
    except SignLangError:
        roles = {}
    trunk = skeleton.lineage(roles["hips"]) if roles else []
    above = trunk[: trunk.index(skeleton.mover(trunk[-1]))] if roles else []

    def reaching(chosen: Iterable[str]) -> set[int]:
        return {joint for role in chosen for joint in skeleton.lineage(roles[role])} - set(above)

    def named(joints: Iterable[int]) -> frozenset[str]:
        return frozenset(skeleton.names[joint] for joint in joints)

    apart = [role for side in SIDES for role in (*leg_roles(side), f"{side}Eye")]
    arms = [role for side in SIDES for role in (*arm_roles(side), *digit_roles(side))]
    return JointKinds(
        [skeleton.names[joint] for joint in above],
        sorted(reaching(roles) - set(roles.values())),
        named(reaching(roles)),
        named(reaching(role for role in roles if role not in apart)),
        named(roles[role] for role in arms if role in roles and not role.endswith("Distal")),
    )
