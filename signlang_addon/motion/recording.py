"""What a character did in a scene, frame by frame, whatever moved it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from . import quat
from .skeleton import Clip, Skeleton
from .vector import Array, length

Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # from our Z up


@dataclass(frozen=True, eq=False)
class Recording:
    armature: str
    placement: Array  # (4, 4): of the armature, as its exporters find it
    bones: tuple[str, ...]
    parents: tuple[int, ...]
    rest: Array  # (bones, 4, 4), in the world
    moves: Array  # (frames, bones, 4, 4): what takes each bone from rest to its pose, in the world
    face: Mapping[str, Mapping[str, Array]]  # by mesh and by shape key, a weight for each frame
    fps: float

    def __len__(self) -> int:
        return len(self.moves)

    def posed(self, bone: int) -> Array:
        """A bone's matrices in the world. The parent of a root is the armature."""
        return self.placement if bone < 0 else self.moves[:, bone] @ self.rest[bone]

    def clip(self, skeleton: Skeleton) -> Clip:
        """The poses of a skeleton whose joints are some of the bones."""
        bones = [self.bones.index(name) for name in skeleton.names]
        turns = np.stack([decomposed(self.moves[:, bone].astype(float))[1] for bone in bones], 1)
        positions = np.stack([self.posed(bone)[:, :3, 3] for bone in bones], 1)
        parents = np.array(skeleton.parents)
        above = np.where(parents[:, None] < 0, quat.IDENTITY, turns[:, parents])
        shifts = positions - np.where(parents[:, None] < 0, 0.0, positions[:, parents])
        translations = quat.rotate(quat.inverse(above), shifts)
        still = np.abs(translations - skeleton.offsets).max(axis=(0, 2)) < 2e-5  # but for rounding
        translations[:, still] = skeleton.offsets[still]
        return Clip(skeleton, quat.relative(above, turns), translations, self.fps)


def seen_from(parent: Array, matrices: Array) -> Array:
    try:
        return np.linalg.inv(parent) @ matrices
    except np.linalg.LinAlgError:  # a bone is scaled to nothing, to hide it
        return np.linalg.pinv(parent) @ matrices


def composed(translation: Array, rotation: Array, scale: Array | float = 1.0) -> Array:
    """The (4, 4) matrix that scales, turns and then moves."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = quat.to_matrix(rotation) * scale, translation
    return matrix


def moved(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def decomposed(matrices: Array) -> tuple[Array, Array, Array]:
    """The translations, rotations and scales of (frames, ..., 4, 4) matrices."""
    scales = length(matrices[..., :3, :3].swapaxes(-1, -2))
    turns = matrices[..., :3, :3] / np.maximum(scales[..., None, :], 1e-12)
    return matrices[..., :3, 3], quat.continuous(quat.from_matrix(turns)), scales


def telling_frames(values: Array, step: float = 1e-5) -> Array:
    """The frames that need keys: all but those inside a stretch that changes by less than `step`."""
    levels = np.round((values - values[0]).reshape(len(values), -1) / step)
    changes = (levels[1:] != levels[:-1]).any(axis=1)
    return np.flatnonzero(np.append(changes, True) | np.append(True, changes))
