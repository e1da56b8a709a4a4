"""A file's units and axes, and how to tell them from the body in it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from . import quat
from .bone_map import BoneMap, mapped_roles
from .skeleton import Clip
from .vector import Array, Z, length, nearest_axis, unit

_UNITS = (1.0, 0.1, 0.0254, 0.01, 0.001)  # metres, decimetres, inches, centimetres, millimetres
ARM_LENGTH = 0.5  # of a usual adult, from shoulder to wrist


@dataclass(frozen=True)
class Space:
    metres: float  # in one of the file's units
    up: tuple[float, float, float]  # the file's axis that points up

    def to_world(self, clip: Clip) -> Clip:
        return clip if self == METRES_Z_UP else _converted(clip, self._turn(), self.metres)

    def from_world(self, clip: Clip) -> Clip:
        return _converted(clip, self._turn().T, 1 / self.metres)

    def _turn(self) -> Array:
        return np.round(quat.to_matrix(quat.between(np.array(self.up), Z)))


Y_UP_CENTIMETRES = Space(0.01, (0.0, 1.0, 0.0))
METRES_Z_UP = Space(1.0, (0.0, 0.0, 1.0))


def _converted(clip: Clip, turn: Array, scale: float) -> Clip:
    for_vectors, for_quaternions = turn.T * scale, np.eye(4)
    for_quaternions[1:, 1:] = turn.T
    old = clip.skeleton
    skeleton = replace(old, offsets=old.offsets @ for_vectors, tails=old.tails @ for_vectors)
    return Clip(
        skeleton, clip.rotations @ for_quaternions, clip.translations @ for_vectors, clip.fps
    )


def guess_space(
    clip: Clip, bones: BoneMap = (), name: str = "", usual: Space = Y_UP_CENTIMETRES
) -> Space:
    """Tell the unit from the length of the arms, and the up axis from how the body stands."""
    roles = mapped_roles(clip.skeleton, bones, name)
    if not roles:
        return usual
    joints = [roles[role] for role in ("hips", "leftUpperArm", "rightUpperArm", "rightLowerArm")]
    wrist = roles.get("rightHand", joints[-1])
    # The motion decides, since a rest pose may lie on its back or be no pose at all.
    sample = clip[np.linspace(0, len(clip) - 1, 9).astype(int)]
    positions = sample.world([*joints, wrist]).positions
    hips, left, right, elbow = positions[:, joints].swapaxes(0, 1)
    trunk = unit((left + right) / 2 - hips).mean(axis=0)
    up = usual.up
    # The usual axis is kept unless it is plainly wrong.
    if trunk @ up < 0.3 and length(trunk) > 0.3:
        up = tuple(nearest_axis(trunk).tolist())
    upper, lower = length(elbow - right).mean(), length(positions[:, wrist] - elbow).mean()
    arm = float(upper + (lower or upper))
    if arm < 1e-6:
        return Space(usual.metres, up)
    misfit, metres = min((abs(math.log(arm * size / ARM_LENGTH)), size) for size in _UNITS)
    return Space(metres if misfit < math.log(1.65) else ARM_LENGTH / arm, up)
