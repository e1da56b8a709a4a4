"""Body roles, named as in the VRM 1.0 humanoid."""

from functools import cache
from typing import Literal

import numpy as np

from .vector import Array

Side = Literal["right", "left"]
SIDES: tuple[Side, Side] = ("right", "left")
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
SPINE = ("hips", "spine", "chest", "upperChest", "neck", "head")


def other(side: Side) -> Side:
    return "left" if side == "right" else "right"


@cache
def finger_roles(side: Side, finger: str) -> tuple[str, ...]:
    """A finger's three bones, from the palm outwards."""
    thumb = ("Metacarpal", "Proximal", "Distal")
    bones = thumb if finger == "Thumb" else ("Proximal", "Intermediate", "Distal")
    return tuple(f"{side}{finger}{bone}" for bone in bones)


def digit_roles(side: Side) -> tuple[str, ...]:
    """The fifteen finger bones of a hand, from the thumb to the little finger."""
    return tuple(role for finger in FINGERS for role in finger_roles(side, finger))


def palm_roles(side: Side) -> tuple[str, ...]:
    """The bones inside the palm, from the index to the little finger. VRM has no such roles."""
    return tuple(f"{side}{finger}Palm" for finger in FINGERS[1:])


def arm_roles(side: Side) -> tuple[str, str, str]:
    return f"{side}UpperArm", f"{side}LowerArm", f"{side}Hand"


def leg_roles(side: Side) -> tuple[str, ...]:
    return tuple(side + part for part in ("UpperLeg", "LowerLeg", "Foot", "Toes"))


def _parents() -> dict[str, str]:
    chains: list[tuple[str, ...]] = [("", *SPINE)]
    for side in SIDES:
        chains += [
            ("head", f"{side}Eye"),
            ("upperChest", f"{side}Shoulder", *arm_roles(side)),
            (f"{side}Hand", *finger_roles(side, "Thumb")),
            *((f"{side}Hand", f"{side}{f}Palm", *finger_roles(side, f)) for f in FINGERS[1:]),
            ("hips", *leg_roles(side)),
        ]
    return {role: chain[i] for chain in chains for i, role in enumerate(chain[1:])}


def _opposite(role: str) -> str:
    return role.replace("left", "right") if "left" in role else role.replace("right", "left")


PARENT = _parents()
ROLES = tuple(PARENT)  # parents first
SLOT = {role: slot for slot, role in enumerate(ROLES)}
OPPOSITE_SLOT = np.array([SLOT[_opposite(role)] for role in ROLES])

_MIRROR = np.array([-1.0, 1.0, 1.0])
_MIRRORED_TURN = np.array([1.0, *-_MIRROR])


def sided(side: Side, value: Array) -> Array:
    """Take vectors or quaternions from the left side to `side`, or back, in the body's axes.

    The body's axes are X to its left, Y to its back and Z up. Arms and hands are worked out for
    the left side alone, which makes the two sides exact mirrors.
    """
    if side == "left":
        return value
    return value * (_MIRROR if value.shape[-1] == 3 else _MIRRORED_TURN)
