"""Skeletons, the clips that move them, and forward kinematics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from ..support.caches import remembered
from . import quat
from .vector import Array

_FEW_FRAMES = 64  # Below this, the count of array operations matters more than their size.


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A tree of joints, parents first.

    At rest every joint has the world's axes, as in BVH, so bone rolls play no part in the engine.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for a root
    offsets: Array  # (joints, 3): from the parent to the joint, at rest
    tails: Array  # (joints, 3): from the joint to the end of its bone; zero where unknown
    movable: tuple[bool, ...]  # whether the joint can leave its offset

    def __len__(self) -> int:
        return len(self.names)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Skeleton) and self.digest == other.digest

    @cached_property
    def digest(self) -> bytes:
        tree = repr((self.names, self.parents, self.movable)).encode()
        return blake2b(tree + self.offsets.tobytes() + self.tails.tobytes()).digest()

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        found: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                found[parent].append(joint)
        return tuple(map(tuple, found))

    def lineage(self, joint: int) -> list[int]:
        """The joints from the root down to `joint`."""
        chain = []
        while joint >= 0:
            chain.append(joint)
            joint = self.parents[joint]
        return chain[::-1]

    def mover(self, joint: int) -> int:
        """The joint itself if it can leave its offset, or else the nearest above it that can."""
        lineage = self.lineage(joint)
        return next((each for each in reversed(lineage) if self.movable[each]), lineage[0])

    def descendants(self, joint: int) -> list[int]:
        found = list(self.children[joint])
        for child in found:
            found.extend(self.children[child])
        return sorted(found)

    def rest(self) -> "Clip":
        return Clip(self, quat.identity(1, len(self)), self.offsets[None].copy())


class World(NamedTuple):
    """Where joints are and how they have turned from rest, in the world's axes."""

    rotations: Array  # (frames, joints, 4)
    positions: Array  # (frames, joints, 3)


@dataclass(frozen=True, eq=False)
class Clip:
    """Poses of a skeleton at a steady rate. A single pose is a clip of one frame."""

    skeleton: Skeleton
    rotations: Array  # (frames, joints, 4), each in its parent's axes
    translations: Array  # (frames, joints, 3), from the parent, in its axes
    fps: float = 30.0

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, frames: slice | Sequence[int] | Array) -> "Clip":
        return Clip(self.skeleton, self.rotations[frames], self.translations[frames], self.fps)

    @cached_property
    def digest(self) -> str:
        """Equal for clips with the same poses on the same skeleton."""
        poses = self.rotations.tobytes() + self.translations.tobytes()
        return blake2b(self.skeleton.digest + poses, digest_size=12).hexdigest()

    @property
    def duration(self) -> float:
        return (len(self) - 1) / self.fps

    def moved(self) -> tuple[Array, Array]:
        """For each joint, whether it ever turns from rest, and whether it ever slides from it."""
        turns = np.abs(self.rotations).max(axis=0)[:, 1:].max(axis=1) > 1e-8
        return turns, np.abs(self.translations - self.skeleton.offsets).max(axis=0).max(
            axis=1
        ) > 1e-6

    def repeated(self, frames: int) -> "Clip":
        """The last pose, held."""
        return self[np.full(frames, -1)]

    def sampled(self, seconds: Array, fps: float) -> "Clip":
        """The poses at these times, as a clip of the given rate. The ends are held."""
        frames = np.clip(np.asarray(seconds) * self.fps, 0, len(self) - 1)
        nearest = np.round(frames)
        if np.abs(frames - nearest).max() < 1e-6:
            return replace(self[nearest.astype(int)], fps=fps)
        before, after = self[frames.astype(int)], self[np.ceil(frames).astype(int)]
        return replace(before.blended(after, frames % 1.0), fps=fps)

    def blended(self, other: "Clip", share: Array) -> "Clip":
        """Part of the way to `other`, with one share for each frame of the result."""
        shift = (other.translations - self.translations) * share[:, None, None]
        rotations = quat.slerp(self.rotations, other.rotations, share[:, None])
        return Clip(self.skeleton, rotations, self.translations + shift, self.fps)

    def world(self, joints: Iterable[int] | None = None) -> World:
        """Forward kinematics. Given `joints`, only they and their ancestors are valid."""
        wanted = None if joints is None else tuple(joints)
        rotations = self.world_rotations(wanted)
        # By joint, so that all frames of one are added as one row.
        positions = self.translations.swapaxes(0, 1).astype(float, order="C")
        inner, above = _inner(self.skeleton, wanted)
        bones = quat.rotate(rotations.take(above, 1), self.translations.take(inner, 1))
        positions[inner] = bones.swapaxes(0, 1)
        for below, above in self._steps(wanted):
            positions[below] += positions.take(above, 0)
        return World(rotations, positions.swapaxes(0, 1).copy())

    def world_rotations(self, joints: Iterable[int] | None = None) -> Array:
        """The rotations of `world`, alone."""
        rotations = self.rotations.copy()
        for below, above in self._steps(None if joints is None else tuple(joints)):
            rotations[:, below] = quat.mul(rotations.take(above, 1), rotations.take(below, 1))
        return rotations

    def _steps(self, wanted: tuple[int, ...] | None) -> list[tuple[Array, Array]]:
        return (_doublings if len(self) < _FEW_FRAMES else levels)(self.skeleton, wanted)


def joined(clips: Sequence[Clip]) -> Clip:
    """The frames of several clips, one after another."""
    rotations = np.concatenate([clip.rotations for clip in clips])
    translations = np.concatenate([clip.translations for clip in clips])
    return replace(clips[0], rotations=rotations, translations=translations)


@remembered(256)
def _inner(skeleton: Skeleton, wanted: tuple[int, ...] | None) -> tuple[Array, Array]:
    """The needed joints that have a parent, and those parents."""
    inner = np.concatenate([np.zeros(0, int), *(level for level, _ in levels(skeleton, wanted))])
    return inner, np.array(skeleton.parents)[inner]


@remembered(256)
def levels(skeleton: Skeleton, wanted: tuple[int, ...] | None) -> list[tuple[Array, Array]]:
    """Joints grouped by depth, each group with its parents, so that a group is one array step."""
    needed, depths = set(range(len(skeleton)) if wanted is None else wanted), [0] * len(skeleton)
    for joint in reversed(range(len(skeleton))):
        if joint in needed:
            needed.add(skeleton.parents[joint])
    by_depth: dict[int, list[int]] = {}
    for joint, parent in enumerate(skeleton.parents):
        if parent >= 0 and joint in needed:
            depths[joint] = depths[parent] + 1
            by_depth.setdefault(depths[joint], []).append(joint)
    groups = [np.array(by_depth[depth]) for depth in sorted(by_depth)]
    parents = np.array(skeleton.parents)
    return [(group, parents[group]) for group in groups]


@remembered(256)
def _doublings(skeleton: Skeleton, wanted: tuple[int, ...] | None) -> list[tuple[Array, Array]]:
    """Like `levels`, but in 4 steps for 16 levels, at the cost of about twice the products.

    This is Sklansky's prefix scan. Each step pairs up stretches of a lineage, and combines every
    joint of the lower stretch with the last joint of the upper one.
    """
    lineages = [skeleton.lineage(joint) for level, _ in levels(skeleton, wanted) for joint in level]
    steps, stretch = [], 1
    while pairs := [
        (lineage[-1], lineage[depth - depth % stretch - 1])
        for lineage in lineages
        if (depth := len(lineage) - 1) & stretch
    ]:
        below, above = np.array(pairs).T.copy()
        steps.append((below, above))
        stretch *= 2
    return steps
