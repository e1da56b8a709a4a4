"""Rigs such as Rigify's, seen as the plain skeleton that their FK controls make."""

from itertools import pairwise
from typing import NamedTuple

import bpy

from ...motion.bone_map import BoneMap
from ...support import resources

_SIDES = {"L": "left", "R": "right"}
Switches = tuple[tuple[str, str, float], ...]  # each is a bone, its custom property and a value


class Controls(NamedTuple):
    parents: dict[str, str]  # of each control, parents first
    roles: BoneMap
    switches: Switches


def controls_of(armature: bpy.types.Object) -> Controls | None:
    bones = armature.data.bones
    kinds = (
        k
        for k in resources.table("control_rigs").values()
        if all(name in bones for name in k["recognised_by"])
    )
    kind = next(kinds, None)
    if kind is None:
        return None
    parents: dict[str, str] = {}
    nearest = {"": ""}  # each control, or what carries it if the rig lacks it
    for chain in (
        [name.replace("*", letter) for name in chain]
        for chain in kind["chains"]
        for letter in _SIDES
    ):
        for above, name in pairwise(chain):
            nearest[name] = name if name in bones else nearest[above]
            if name in bones:
                parents[name] = nearest[above]
    roles = [
        (side + part, name.replace("*", letter))
        for name, part in kind["roles"].items()
        for letter, side in _SIDES.items()
    ]
    switches = {
        (bone, name, value)
        for pattern, values in kind["switches"].items()
        for bone in (pattern.replace("*", letter) for letter in _SIDES)
        for name, value in values.items()
        if bone in bones and name in armature.pose.bones[bone]
    }
    return Controls(
        parents, tuple(pair for pair in roles if pair[1] in parents), tuple(sorted(switches))
    )
