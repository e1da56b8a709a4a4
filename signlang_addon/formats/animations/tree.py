"""From a file's tree of nodes, whatever its format, to a skeleton and its clips."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...motion import quat
from ...motion.naming import find_roles
from ...motion.skeleton import Clip, Skeleton
from ...motion.vector import Array, length
from ...support.names import distinct
from ..bvh.hierarchy import MAX_DEPTH, MAX_JOINTS, MAX_VALUE
from ..bvh.reader import MAX_JOINT_FRAMES

MAX_FRAMES = 200_000
_AT_ONCE = 200_000  # frames times nodes, which bounds the memory that matrices take


class Unreadable(Exception):
    """What is wrong with a file."""


class Curves(NamedTuple):
    """One animation of a file. Times are in seconds."""

    keys: Sequence[Array]  # the times of each curve's keys
    # For times and nodes, each node's matrix in its parent's axes, as (times, nodes, 4, 4).
    matrices: Callable[[Array, Sequence[int]], Array]
    face: Callable[[Array], Mapping[str, Array]]  # for times, the values of shape keys


@dataclass(frozen=True)
class Tree:
    names: Sequence[str]
    parents: Sequence[int]  # -1 for a root; parents come first
    rest: Array  # (nodes, 4, 4), in each node's parent's axes
    to_world: Array  # (4, 4): from the file's axes and unit to ours
    armatures: Sequence[Sequence[int]]  # the bones of each; without any, every node is a joint
    fps: float  # for an animation whose keys are not evenly spaced
    animations: Mapping[str, Curves]


class Animation(NamedTuple):
    clip: Clip
    face: Mapping[str, Array]  # shape keys' values in each frame


def in_order(children: Mapping[int, Sequence[int]], roots: Iterable[int]) -> dict[int, int]:
    """Order the nodes below the roots, parents first, and give each its parent's index there."""
    found: dict[int, int] = {}
    waiting = [(root, -1, 0) for root in roots][::-1]
    while waiting:
        node, parent, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise Unreadable(f"its nodes are nested deeper than the limit of {MAX_DEPTH}")
        if node not in found:
            waiting += [(child, len(found), depth + 1) for child in children.get(node, ())][::-1]
            found[node] = parent
    return found


def composed(turns: Array, scales: Array, shifts: Array) -> Array:
    """The (..., 4, 4) matrices that scale, turn by (..., 3, 3) matrices, and then move."""
    matrices = np.zeros((*turns.shape[:-2], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3] = turns * scales[..., None, :], shifts
    matrices[..., 3, 3] = 1
    return matrices


def animations_of(tree: Tree) -> dict[str, Animation]:
    """By name, in the file's order, on the skeleton that is most like a human's."""
    timings = {
        name: _timing(keys, tree.fps)
        for name, curves in tree.animations.items()
        if (keys := [times for times in curves.keys if len(times)])
    }
    if not timings or not tree.names:
        raise Unreadable("the file has no animation")
    frames = sum(count for _, count, _ in timings.values())
    if frames > MAX_FRAMES:
        raise Unreadable(f"the animation is longer than the limit of {MAX_FRAMES:,} frames")
    rigs = [_Joints(tree, bones) for bones in tree.armatures or [range(len(tree.names))]]
    joints = max(rigs, key=lambda own: len(find_roles(own.skeleton))) if rigs[1:] else rigs[0]
    if frames * len(joints.skeleton) > MAX_JOINT_FRAMES:
        raise Unreadable(f"the limit is {MAX_JOINT_FRAMES:,} frames times joints")
    found = {}
    for name, (first, count, fps) in timings.items():
        curves, times = tree.animations[name], first + np.arange(count) / fps
        face = {key: _checked(own) for key, own in curves.face(times).items()}
        moving = {key: own for key, own in face.items() if np.ptp(own) > 1e-4}
        found[name] = Animation(joints.clip(curves, times, fps), moving)
    return found


def _checked(values: Array) -> Array:
    if not -MAX_VALUE <= values.min() <= values.max() <= MAX_VALUE:
        raise Unreadable("the file is damaged: some of its values are no numbers, or far too large")
    return values


def _timing(keys: Sequence[Array], usual: float) -> tuple[float, int, float]:
    """The first time, the count of frames and their rate: the keys' own if evenly spaced."""
    times, densest = _checked(np.concatenate(keys)), max(keys, key=len)
    fps = (len(densest) - 1) / max(float(np.ptp(densest)), 1e-9)
    if not 10 < fps < 250 or np.ptp(np.diff(densest)) * usual > 0.02:
        fps = usual
    exact = (round(fps), round(fps * 1.001) / 1.001)
    fps = next((own for own in exact if abs(own / fps - 1) < 3e-4), fps)
    return float(times.min()), round(float(np.ptp(times)) * fps) + 1, float(fps)


def _turns(matrices: Array, signs: Array) -> Array:
    # NumPy is slow along short rows, so each of the nine entries is laid out as one long row.
    axes = np.moveaxis(matrices[..., :3, :3], (-2, -1), (0, 1)).copy()
    axes *= signs / np.maximum(np.sqrt(np.einsum("i...,i...->...", axes, axes)), 1e-12)
    return quat.from_matrix(np.moveaxis(axes, (0, 1), (-2, -1)))


class _Joints:
    """Some of a tree's nodes as a skeleton. What the nodes above them do goes into its roots."""

    def __init__(self, tree: Tree, bones: Sequence[int]) -> None:
        if len(bones) > MAX_JOINTS:
            raise Unreadable(f"the limit is {MAX_JOINTS} joints")
        needed = set(bones)
        for node in reversed(range(max(bones) + 1)):
            if node in needed:
                needed.add(tree.parents[node])
        self.tree, self.nodes = tree, sorted(needed - {-1})
        among_nodes = {node: index for index, node in enumerate(self.nodes)}
        among_bones = {node: index for index, node in enumerate(bones)}
        self.above = [among_nodes.get(tree.parents[node], -1) for node in self.nodes]
        self.own = [among_nodes[node] for node in bones]
        self.parents = np.array([among_bones.get(tree.parents[node], -1) for node in bones])

        rest = self._in_world(tree.rest[None, self.nodes])[0]
        # A mirrored node has no rotation until its axes are reversed.
        self.signs = np.where(np.linalg.det(rest) < 0, -1.0, 1.0)
        heads, turns = rest[:, :3, 3], _turns(rest, self.signs)
        self.from_rest = quat.inverse(turns)
        offsets = heads - np.where(self.parents[:, None] < 0, 0, heads[self.parents])
        # These formats do not say where a last bone ends, so it is given the direction that its
        # parent's bone has in the parent's own axes.
        tails = 0.85 * quat.rotate(turns, quat.rotate(self.from_rest[self.parents], offsets))
        names = distinct([tree.names[node] for node in bones])
        movable = (True,) * len(bones)
        self.skeleton = Skeleton(names, tuple(self.parents.tolist()), offsets, tails, movable)

    def _in_world(self, matrices: Array) -> Array:
        """The joints' matrices, from those that the nodes have in their parents' axes."""
        world = matrices.swapaxes(0, 1).copy()
        for node, above in enumerate(self.above):
            world[node] = (self.tree.to_world if above < 0 else world[above]) @ world[node]
        return _checked(world[self.own]).swapaxes(0, 1)

    def _poses(self, matrices: Array) -> tuple[Array, Array]:
        world, inner = self._in_world(matrices), (self.parents >= 0)[:, None]
        turns = quat.mul(_turns(world, self.signs), self.from_rest)
        back = quat.inverse(np.where(inner, turns[:, self.parents], quat.IDENTITY))
        positions = world[..., :3, 3]
        shifts = positions - np.where(inner, positions[:, self.parents], 0)
        return quat.mul(back, turns), quat.rotate(back, shifts)

    def clip(self, curves: Curves, times: Array, fps: float) -> Clip:
        offsets, step = self.skeleton.offsets, max(_AT_ONCE // len(self.nodes), 1)
        rotations, shifts = (np.empty((len(times), len(offsets), size)) for size in (4, 3))
        for first in range(0, len(times), step):
            own = slice(first, first + step)
            rotations[own], shifts[own] = self._poses(curves.matrices(times[own], self.nodes))
        steady = length(shifts - offsets).max(axis=0) < 1e-4 * np.abs(offsets).max()
        shifts[:, steady] = offsets[steady]
        return Clip(self.skeleton, rotations, shifts, fps)
