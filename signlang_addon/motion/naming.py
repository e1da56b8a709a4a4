"""Work out which joint plays which body role, from names and the shape of the tree."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..support import resources
from ..support.caches import remembered
from .roles import FINGERS, SIDES, Side, finger_roles
from .skeleton import Skeleton
from .tree_shape import Tree

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[左右捩先]|[^\W\da-zA-Z_左右捩先]+")


@dataclass(frozen=True)
class _Name:
    side: Side | None
    stem: str
    part: str | None  # a key of the table's parts; None for helpers too
    helper: bool


@remembered(4096)
def _read_name(name: str, inherited: Side | None) -> _Name:
    table = resources.table("bone_names")
    plain = unicodedata.normalize("NFKC", name.rpartition(":")[2])
    words = [word.lower() for word in _WORD.findall(plain)]
    sides = [side for side in SIDES for word in words if word in table[side]]
    stem = "".join(word for word in words if word not in table["left"] + table["right"])
    if not sides:  # written as one word, such as "lefthand"
        sides = [side for side in SIDES if side in stem]
    helper = any(word in table["helpers"] for word in words)
    parts = _parts_by_word()
    part = (
        None
        if helper
        else next((parts[stem[i:]] for i in range(len(stem)) if stem[i:] in parts), None)
    )
    return _Name(sides[0] if sides else inherited, stem, part, helper)


@remembered(1)
def _parts_by_word() -> dict[str, str]:
    return {
        word: part
        for part, words in resources.table("bone_names")["parts"].items()
        for word in words
    }


class _Finder:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.names: list[_Name] = []
        for name, parent in zip(skeleton.names, skeleton.parents, strict=True):
            self.names.append(_read_name(name, self.names[parent].side if parent >= 0 else None))
        self.size = [1] * len(skeleton)  # of each joint's subtree
        for joint in reversed(range(len(skeleton))):
            if skeleton.parents[joint] >= 0:
                self.size[skeleton.parents[joint]] += self.size[joint]

    def named(self, part: str, side: Side | None, among: list[int] | None = None) -> int | None:
        """Of the joints so named, the one that carries most of the body."""
        joints = range(len(self.names)) if among is None else among
        found = [j for j in joints if (self.names[j].part, self.names[j].side) == (part, side)]
        return max(found, key=lambda joint: self.size[joint], default=None)

    def limb(self, side: Side, upper: str, lower: str, end: str) -> dict[str, int]:
        """A limb's joints, found from its far end so that they lie on one chain."""
        last = self.named(end, side)
        chain = None if last is None else self.skeleton.lineage(last)[:-1]
        middle = self.named(lower, side, chain)
        if middle is None:
            return {}
        above = self.skeleton.lineage(middle)[:-1]
        first = self.named(upper, side, above)
        if first is None:  # such as "Shoulder, Elbow, Wrist", or "Hip, Knee, Ankle"
            first = next((j for j in reversed(above) if not self.names[j].helper), None)
        if first is None or self.names[first].side != side:
            return {}
        found = {upper: first, lower: middle, end: last}
        return {_role(side, part): joint for part, joint in found.items() if joint is not None}

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.skeleton)

    def fingers(self, side: Side, hand: int) -> dict[str, int]:
        table = resources.table("bone_names")
        below = [j for j in self.skeleton.descendants(hand) if not self.names[j].helper]
        chains = {}
        for finger in FINGERS:
            pattern = re.compile("|".join(table["fingers"][finger]))
            bones = [
                joint
                for joint in below
                if pattern.search(self.names[joint].stem)
                and (
                    finger == "Thumb" or not any(w in self.names[joint].stem for w in table["palm"])
                )
            ]
            lines = ([j for j in self.skeleton.lineage(bone) if j in bones] for bone in bones)
            chains[finger] = max(lines, key=len, default=[])
        if sum(map(bool, chains.values())) < 3:
            chains = self.tree.digits(hand) or chains
        roles: dict[str, int] = {}
        for finger, chain in chains.items():
            if chain and finger != "Thumb":
                chain = self.tree.without_palm_bone(chain, hand) if len(chain) > 3 else chain
                palm = self.skeleton.parents[chain[0]]
                if palm != hand and len(self.skeleton.children[palm]) == 1:
                    roles[f"{side}{finger}Palm"] = palm
            roles.update(zip(finger_roles(side, finger), chain, strict=False))
        return roles

    def fork(self, *joints: int) -> int | None:
        """The lowest joint that carries all of these."""
        common = set.intersection(*(set(self.skeleton.lineage(joint)) for joint in joints))
        return max(common, default=None)

    def torso(self, roles: Mapping[str, int], top: int) -> dict[str, int]:
        trunk = self.skeleton.lineage(top)
        legs = [roles[f"{side}UpperLeg"] for side in SIDES if f"{side}UpperLeg" in roles]
        hips = self.fork(top, *legs) if legs else self.named("hips", None, trunk)
        trunk = trunk[0 if hips is None else trunk.index(hips) :]
        found, spine = {"hips": trunk[0]}, trunk[1:]
        if len(spine) > 2:
            found.update(spine=spine[0], chest=spine[len(spine) // 2], upperChest=spine[-1])
        else:
            found.update(zip(("chest", "spine"), reversed(spine), strict=False))
        head = roles.get("head") or self.named("head", None, self.skeleton.descendants(top))
        if head is not None:
            found["head"] = head
            neck = [j for j in self.skeleton.lineage(head)[:-1] if j > top]
            named = self.named("neck", None, neck)
            if neck:
                found["neck"] = neck[-1] if named is None else named
            for side in SIDES:
                eye = self.named("eye", side, self.skeleton.descendants(head))
                if eye is not None:
                    found[f"{side}Eye"] = eye
        return found


def _role(side: Side, part: str) -> str:
    return side + part[0].upper() + part[1:]


@remembered(64)
def find_roles(skeleton: Skeleton, known: tuple[tuple[str, int], ...] = ()) -> Mapping[str, int]:
    """Return the joint of each role that the skeleton has; nothing if it has no two arms."""
    finder = _Finder(skeleton)
    roles: dict[str, int] = {}
    for side in SIDES:
        roles |= finder.limb(side, "upperArm", "lowerArm", "hand")
        roles |= finder.limb(side, "upperLeg", "lowerLeg", "foot")
    roles |= dict(known)
    arms = [side + part for side in SIDES for part in ("UpperArm", "LowerArm")]
    if not roles.keys() >= set(arms):
        roles = finder.tree.limbs() | dict(known)
    top = finder.fork(*(roles[arm] for arm in arms)) if roles.keys() >= set(arms) else None
    if top is None or top in (roles[arm] for arm in arms):
        return {}
    for side in SIDES:
        if f"{side}Hand" in roles:
            roles |= finder.fingers(side, roles[f"{side}Hand"])
        if f"{side}Foot" in roles:
            toes = finder.named("toes", side, skeleton.descendants(roles[f"{side}Foot"]))
            if toes is not None:
                roles[f"{side}Toes"] = toes
        if collar := [j for j in skeleton.lineage(roles[f"{side}UpperArm"])[:-1] if j > top]:
            roles[f"{side}Shoulder"] = collar[0]
    return roles | finder.torso(roles, top) | dict(known)


def is_twist_bone(name: str) -> bool:
    return any(word in name.lower() for word in resources.table("bone_names")["twist"])
