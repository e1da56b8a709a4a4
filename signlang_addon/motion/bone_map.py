"""A user's corrections to which bone plays which role."""

from collections.abc import Mapping

from ..support.errors import SignLangError, near_matches
from .naming import find_roles
from .roles import PARENT, ROLES, SIDES
from .skeleton import Skeleton

BoneMap = tuple[tuple[str, str], ...]  # roles and bone names; an empty name means no bone


def mapped_roles(skeleton: Skeleton, corrections: BoneMap, name: str) -> Mapping[str, int]:
    """The roles that are found, with the corrections. Fingers and trunk follow corrected limbs."""
    if not corrections:
        return find_roles(skeleton)
    given: dict[str, int | None] = {}
    for role, bone in corrections:
        if role not in ROLES:
            raise SignLangError(
                f"{name}: the bone map has no role '{role}'.{near_matches(role, ROLES)}"
            )
        if bone and bone not in skeleton.names:
            raise SignLangError(
                f"{name}: the bone map gives '{bone}' for {role}, "
                f"and there is no such bone.{near_matches(bone, skeleton.names)}"
            )
        given[role] = skeleton.names.index(bone) if bone else None
    chosen = {role: joint for role, joint in given.items() if joint is not None}
    found = find_roles(skeleton, tuple(chosen.items()))
    roles = {
        role: joint
        for role, joint in found.items()
        if role not in given and joint not in chosen.values()
    } | chosen
    needed = ["hips", *(side + part for side in SIDES for part in ("UpperArm", "LowerArm"))]
    needed += [f"{side}LowerLeg" for side in SIDES if f"{side}UpperLeg" in roles]
    if missing := [role for role in needed if role not in roles]:
        if not found:  # It is not a whole body: it may be a head alone.
            return {}
        raise SignLangError(f"{name}: the bone map leaves {missing[0]} with no bone.")
    for role, joint in roles.items():
        above = PARENT[role]
        while above and above not in roles:
            above = PARENT[above]
        # Some skeletons hang their legs beside the hips, from one root.
        if (
            above
            and not role.endswith("UpperLeg")
            and roles[above] not in skeleton.lineage(joint)[:-1]
        ):
            raise SignLangError(
                f"{name}: in the bone map, {role} ({skeleton.names[joint]}) "
                f"does not hang from {above} ({skeleton.names[roles[above]]})."
            )
    return roles
