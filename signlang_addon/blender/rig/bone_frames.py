"""Between a clip's poses and the values of pose bones, however each bone inherits from its parent."""

from collections.abc import Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ...motion import quat
from ...motion.skeleton import Clip, Skeleton
from ...motion.vector import Array, length
from .rest_pose import RestPose
from .targets import matrices_of, numbers_of


class BoneFrames(NamedTuple):
    """What each joint's rotation and location are measured from, at rest and in the world."""

    axes: Array  # (joints, 4): the bone's own
    unturned: Array  # (joints, 4): its axes if its rotation were none
    hinged: Array  # (joints,): whether it keeps its direction when its parent turns
    strides: Array  # (joints, 3, 3): how it moves for each unit of its location
    origins: Array  # (joints, 3): its location

    def rotations(self, clip: Clip, joints: list[int]) -> Array:
        turns = clip.rotations[:, joints]
        if (hinged := self.hinged[joints]).any():
            hinges = np.array(joints)[hinged].tolist()
            turns[:, hinged] = clip.world_rotations(hinges)[:, hinges]
        return quat.mul(quat.relative(self.unturned[joints], turns), self.axes[joints])

    def locations(self, skeleton: Skeleton, clip: Clip, joints: list[int]) -> Array:
        shifts = clip.translations[:, joints] - skeleton.offsets[joints]
        strides = self.strides[joints]
        flat = np.abs(np.linalg.det(strides)) < 1e-30  # under a bone that is scaled to nothing
        back = np.linalg.inv(np.where(flat[:, None, None], np.eye(3), strides))
        return self.origins[joints] + np.einsum("jab,fjb->fja", back, shifts)

    def clip(self, skeleton: Skeleton, rotations: Array, locations: Array, fps: float) -> Clip:
        turns = quat.mul(quat.mul(self.unturned, rotations), quat.inverse(self.axes))
        shifts = np.einsum("jab,fjb->fja", self.strides, locations - self.origins)
        shifts *= np.array(skeleton.movable)[:, None]
        clip = Clip(skeleton, turns, skeleton.offsets + shifts, fps)
        for joint in np.flatnonzero(self.hinged).tolist():  # parents first
            parent = skeleton.parents[joint]
            above = clip.world_rotations([parent])[:, parent]
            turns[:, joint] = quat.relative(above, turns[:, joint])
        return clip


def measured(
    armature: bpy.types.Object, parents: Mapping[str, str], rest: RestPose | None = None
) -> tuple[Skeleton, BoneFrames]:
    """The skeleton of these bones, each with its parent, as Edit mode has them or in a rest pose."""
    bones, placement = armature.data.bones, np.array(armature.matrix_world)
    index = {name: each for each, name in enumerate(bones.keys())}
    chosen = [index[name] for name in parents]
    joint_of = {"": -1} | {name: joint for joint, name in enumerate(parents)}
    above = np.array([joint_of[parent] for parent in parents.values()])
    # A control's parent in the armature need not be its parent in the skeleton.
    listed = list(bones)
    carriers = [index[parent.name] if (parent := listed[each].parent) else -1 for each in chosen]
    connected, inherits, local = (
        numbers_of(bones, name, kind=bool)[chosen, 0]
        for name in ("use_connect", "use_inherit_rotation", "use_local_location")
    )

    # The armature itself comes last, as the carrier of a bone with no parent.
    edited = np.concatenate([matrices_of(bones, "matrix_local"), np.eye(4)[None]])
    world = placement @ (np.concatenate([rest.matrices, edited[-1:]]) if rest else edited)
    heads, turns = world[chosen, :3, 3], world[chosen, :3, :3]
    skeleton = Skeleton(
        names=tuple(parents),
        parents=tuple(above.tolist()),
        offsets=heads - np.where(above[:, None] < 0, 0.0, heads[above]),
        tails=turns[..., 1] * numbers_of(bones, "length")[chosen],
        movable=tuple((~connected).tolist()),
    )
    from_carrier = edited[carriers, :3, :3].swapaxes(1, 2) @ edited[chosen, :3, :3]
    strides = world[carriers, :3, :3] @ np.where(local[:, None, None], from_carrier, np.eye(3))
    if rest:
        axes, origins = _rotations(turns), rest.own[chosen, :3, 3]
        unturned = quat.mul(axes, quat.inverse(_rotations(rest.own[chosen, :3, :3])))
    else:
        axes = unturned = quat.from_matrix(turns / max(length(placement[:3, :3].T).mean(), 1e-12))
        origins = np.zeros_like(heads)
    return skeleton, BoneFrames(axes, unturned, ~inherits & (above >= 0), strides, origins)


def _rotations(matrices: Array) -> Array:
    """The rotations nearest to matrices that may be scaled, even to nothing."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return quat.from_matrix(left @ right)
