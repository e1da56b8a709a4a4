"""A skeleton understood as a human body."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import blake2b

import numpy as np

from ..support.caches import remembered
from ..support.errors import SignLangError
from . import quat
from .anatomy import Anatomy, measure, measure_rest, snapped
from .bone_map import BoneMap, mapped_roles
from .roles import FINGERS, PARENT, ROLES, SIDES, SLOT, Side, arm_roles, finger_roles
from .signer import signer_skeleton, signer_surface
from .skeleton import Clip, Skeleton, World, levels
from .space import ARM_LENGTH
from .surface import Surface
from .vector import Array, X, Z, length, reject


@dataclass(frozen=True, eq=False)
class Body:
    """Reads and sets poses by body role, so that no caller meets names, rolls or rest poses.

    A *bone rotation* is how a bone has turned from the standard T-pose, in the world's axes.
    """

    roles: Mapping[str, int]
    anatomy: Anatomy
    stance: Clip  # one frame: upright, where it signs
    facing: Array  # the turn about Z from facing -Y
    measured: Surface | None = None  # on its mesh, if it has one

    @classmethod
    def of(cls, clip: Clip, name: str, bones: BoneMap = ()) -> "Body":
        """The body that performs `clip`, standing where its first frame does."""
        skeleton, first = clip.skeleton, clip[:1]
        roles = mapped_roles(skeleton, bones, name)
        if not roles:
            raise SignLangError(
                f"{name}: this is no human skeleton: neither its names nor its shape show a left and a "
                "right arm. If it is one, give a bone map."
            )
        anatomy = measure_rest(skeleton, tuple(roles.items()))
        stance = first if anatomy is None else skeleton.rest()
        anatomy = anatomy or measure(first, roles)
        body = cls(roles, anatomy, stance, quat.IDENTITY)
        facing, home = body.stand_in(first)
        upright = body.with_bones(stance, ["hips"], facing[None, None])
        return cls(roles, anatomy, body.with_hips_at(upright, home[None]), facing)

    def stand_in(self, pose: Clip) -> tuple[Array, Array]:
        """Which way the body faces in a pose, as a turn about Z, and where its hips are."""
        hips = self.roles["hips"]
        world = pose.world([hips])
        left = reject(quat.rotate(self.bones_in(world.rotations, ["hips"])[0, 0], X), Z)
        # Recordings are made square to an axis; a small turn from it is part of the performance.
        tolerance = 20 if quat.angle(world.rotations[0, hips]) > 1e-6 else 0
        left = snapped(left if length(left) > 1e-6 else X, tolerance)
        return quat.about(Z, np.arctan2(left[1], left[0])), world.positions[0, hips]

    @property
    def skeleton(self) -> Skeleton:
        return self.stance.skeleton

    @cached_property
    def digest(self) -> bytes:
        """Equal for bodies on which every computation gives the same."""
        arrays = [self.stance.rotations, self.stance.translations, self.facing]
        if self.measured:
            hulls = (self.measured.head, self.measured.trunk)
            arrays += [part for hull in hulls for part in (hull.centre, hull.extents, hull.radii)]
        content = b"".join(array.tobytes() for array in arrays) + repr(self.roles).encode()
        return blake2b(self.skeleton.digest + content).digest()

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Body) and self.digest == other.digest

    def bone_names(self) -> dict[str, str]:
        return {role: self.skeleton.names[self.roles[role]] for role in ROLES if role in self.roles}

    def bone_length(self, role: str) -> float:
        return float(length(self.anatomy.reaches[SLOT[role]]))

    @cached_property
    def size(self) -> float:
        """1 for a usual adult, by the length of the arms."""
        bones = [role for side in SIDES for role in arm_roles(side)[:2]]
        return sum(map(self.bone_length, bones)) / 2 / ARM_LENGTH

    @cached_property
    def top(self) -> str:
        """The role of the bone that carries the arms."""
        return next(role for role in ("upperChest", "chest", "hips") if role in self.roles)

    def has_fingers(self, side: Side) -> bool:
        return sum(finger_roles(side, finger)[1] in self.roles for finger in FINGERS) >= 3

    def finger_stand_ins(self, side: Side) -> dict[str, str]:
        """For each finger that a hand lacks, the nearest that it has. The thumb is no finger here."""
        fingers = FINGERS[1:]
        own = [finger for finger in fingers if finger_roles(side, finger)[0] in self.roles]
        return {
            finger: min(own, key=lambda each: abs(fingers.index(each) - fingers.index(finger)))
            for finger in fingers
            if own and finger not in own
        }

    @cached_property
    def _stand_ins(self) -> tuple[Array, Array, Array]:
        """For each role, the joint and the slot of the bone that plays it, and whether it has none.

        A missing finger is played by the nearest one. Any other role goes by its nearest ancestor.
        """
        played = {role: role for role in ROLES} | {
            role: twin
            for side in SIDES
            for pair in self.finger_stand_ins(side).items()
            for role, twin in zip(*(finger_roles(side, finger) for finger in pair), strict=True)
        }
        present: dict[str, str] = {}
        for role in ROLES:
            present[role] = role if role in self.roles else present[PARENT[role]]
        slots = np.array([SLOT[present[role]] for role in played.values()])
        joints = np.array([self.roles[ROLES[slot]] for slot in slots])
        return joints, slots, np.array([role not in self.roles for role in played.values()])

    def joints(self, roles: Iterable[str]) -> list[int]:
        """The joints of those of the roles that the body has."""
        return [self.roles[role] for role in roles if role in self.roles]

    def bones(self, clip: Clip, roles: Sequence[str] = ROLES) -> Array:
        """Bone rotations as (frames, roles, 4). A missing bone goes straight on from its parent."""
        return self.bones_in(clip.world_rotations(self._lookup(tuple(roles))[0]), roles)

    def bones_in(self, world_rotations: Array, roles: Sequence[str]) -> Array:
        joints, frames, _ = self._lookup(tuple(roles))
        return quat.mul(world_rotations.take(joints, 1), frames)

    def positions(self, clip: Clip, roles: Sequence[str]) -> Array:
        """World positions of joints as (frames, roles, 3). See `landmarks` for the names."""
        return self.landmarks(clip.world(self._lookup(tuple(roles))[0]), roles)

    def landmarks(self, world: World, names: Sequence[str]) -> Array:
        """Positions by name: a role for its joint, "role:end" and "role:middle" along its bone.

        The middle of the hand bone is the palm centre. A missing bone lies at its parent's end.
        """
        joints, _, along = self._lookup(tuple(names))
        positions = world.positions.take(joints, 1)
        if along is None:
            return positions
        return positions + quat.rotate(world.rotations.take(joints, 1), along)

    @cached_property
    def _lookup(self) -> Callable[[tuple[str, ...]], tuple[list[int], Array, Array | None]]:
        """A cached function from landmarks' names to their joints, bone frames and offsets.

        The offsets are None if every landmark lies at its joint.
        """
        stand_ins, anatomy = self._stand_ins, self.anatomy

        @cache
        def lookup(names: tuple[str, ...]) -> tuple[list[int], Array, Array | None]:
            own, shares = _parsed(names)
            joints, slots, missing = (table[own] for table in stand_ins)
            along = anatomy.reaches[slots] * np.where(missing, 1.0, shares)[:, None]
            return joints.tolist(), anatomy.frames[slots], along if along.any() else None

        return lookup

    def with_bones(
        self, clip: Clip, roles: Sequence[str], bones: Array, known: Array | None = None
    ) -> Clip:
        """Give these roles the bone rotations (frames, roles, 4). Other joints ride along.

        It is quicker if the clip's rotations in the world are `known`, as far as those bones.
        """
        kept, joints, unframe, parents, steps = _setting(self, tuple(roles), known is not None)
        if len(clip) < len(bones):
            clip = clip.repeated(len(bones))
        world, rotations = clip.rotations.copy(), clip.rotations.copy()
        if known is not None:
            world[:] = known
        world[:, joints] = own = quat.mul(bones[:, kept], unframe)
        for level, above in steps:
            world[:, level] = quat.mul(world.take(above, 1), rotations.take(level, 1))
        under = np.where(parents[:, None] < 0, quat.IDENTITY, world.take(parents, 1))
        rotations[:, joints] = quat.relative(under, own)
        return Clip(self.skeleton, rotations, clip.translations, clip.fps)

    def with_trunk_turned(self, clip: Clip, turn: Array) -> Clip:
        """Turn the chest and the arms in the world. The head faces as it did."""
        bones = self.bones(clip, [self.top, "head"])
        bones[:, 0] = quat.mul(turn, bones[:, 0])
        return self.with_bones(clip, [self.top, "head"], bones)

    def with_hips_at(self, clip: Clip, positions: Array) -> Clip:
        """Move the whole body, by the hips if they are free to move, else by what carries them."""
        hips = self.roles["hips"]
        mover, world = self.skeleton.mover(hips), clip.world([hips])
        shift = positions - world.positions[:, hips]
        if (parent := self.skeleton.parents[mover]) >= 0:
            shift = quat.rotate(quat.inverse(world.rotations[:, parent]), shift)
        translations = clip.translations.copy()
        translations[:, mover] += shift
        return Clip(self.skeleton, clip.rotations, translations, clip.fps)

    @cached_property
    def home(self) -> Array:
        """Where the hips stand."""
        return self.positions(self.stance, ["hips"])[0, 0]

    @cached_property
    def _shoulders(self) -> Array:
        return self.positions(self.stance, [f"{side}UpperArm" for side in SIDES])[0]

    @cached_property
    def half_shoulders(self) -> float:
        """From a shoulder joint to the body's midline."""
        return max(float(length(self._shoulders[0] - self._shoulders[1])) / 2, 0.1 * self.size)

    @cached_property
    def collar(self) -> Array:
        """Midway between the shoulder joints, in the stance."""
        return self._shoulders.mean(axis=0)

    @cached_property
    def heart(self) -> Array:
        """The middle of the chest in the stance, from which a viewer judges a direction."""
        return self.collar - 0.1 * self.size * Z

    def from_own(self, points: Array) -> Array:
        """From the body's axes and its collar to the world."""
        return self.collar + quat.rotate(self.facing, points)

    def to_own(self, points: Array) -> Array:
        return quat.rotate(quat.inverse(self.facing), points - self.collar)

    @cached_property
    def surface(self) -> Surface:
        return self.measured or signer_surface().fitted(
            round(self.half_shoulders, 4), round(self.size, 4)
        )


@remembered(512)
def _setting(
    body: Body, roles: tuple[str, ...], known: bool
) -> tuple[list[int], list[int], Array, Array, list[tuple[Array, Array]]]:
    """What `with_bones` needs for these roles, worked out once for each body.

    It is the indices of the roles that the body has, their joints, the inverses of their frames,
    their parents, and, level by level, the other joints whose world rotations must be found.
    """
    kept, joints = [i for i, role in enumerate(roles) if role in body.roles], body.joints(roles)
    skeleton, frames = body.skeleton, body.anatomy.frames[[SLOT[roles[i]] for i in kept]]
    riding = np.full(len(skeleton), not known)
    riding[[below for joint in joints if known for below in skeleton.descendants(joint)]] = True
    riding[joints] = False
    steps = [
        (level[some], above[some])
        for level, above in levels(skeleton, tuple(joints))
        if (some := riding[level]).any()
    ]
    return kept, joints, quat.inverse(frames), np.array(skeleton.parents, dtype=int)[joints], steps


@remembered(256)
def _parsed(landmarks: tuple[str, ...]) -> tuple[Array, Array]:
    """The slot of each landmark's role, and how far along that bone it lies."""
    parts = [name.partition(":") for name in landmarks]
    return (
        np.array([SLOT[role] for role, _, _ in parts]),
        np.array([{"": 0.0, "middle": 0.5, "end": 1.0}[where] for _, _, where in parts]),
    )


@remembered(1)
def signer_body() -> Body:
    return Body.of(signer_skeleton().rest(), "The bundled signer")
