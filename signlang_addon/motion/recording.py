"""What a character did in a scene, frame by frame, whatever moved it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from . import quat
from .vector import Array, length

Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # from our Z up


@dataclass(frozen=True, eq=False)
class Recording:
    armature: str
    bones: tuple[str, ...]
    moves: Array  # (frames, bones, 4, 4): what takes each bone from rest to its pose, in the world
    face: Mapping[str, Mapping[str, Array]]  # by mesh and by shape key, a weight for each frame
    fps: float

    def __len__(self) -> int:
        return len(self.moves)


def decomposed(matrices: Array) -> tuple[Array, Array, Array]:
    """The translations, rotations and scales of (frames, 4, 4) matrices."""
    scales = length(matrices[:, :3, :3].swapaxes(1, 2))
    turns = matrices[:, :3, :3] / np.maximum(scales[:, None], 1e-12)
    return matrices[:, :3, 3], quat.continuous(quat.from_matrix(turns)), scales


def telling_frames(values: Array, tolerance: float = 1e-6) -> Array:
    """The frames that keys need: all but those inside a stretch where nothing changes."""
    levels = np.round(values.reshape(len(values), -1) / (4 * tolerance))
    changes = (levels[1:] != levels[:-1]).any(axis=1)
    if np.ptp(values, axis=0).max() < 4 * tolerance:
        changes[:] = False
    return np.flatnonzero(np.append(changes, True) | np.append(True, changes))
