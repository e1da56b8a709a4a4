"""From a glove's sensors to a handshape. Joints without a sensor follow those that have one."""

import numpy as np

from ..motion import quat
from ..motion.hand import shape_from_angles
from ..motion.vector import Array, Y, Z, smoothstep
from .readings import GLOVE

_SPREAD = np.radians([-2.0, 0.0, 2.0, 5.0])  # of straight fingers at ease
# The thumb's opposition, opening and roll, from sticking out to lying across a fist.
_THUMB_OUT, _THUMB_IN = np.radians([12.0, 50.0, -15.0]), np.radians([62.0, 47.0, 0.0])
_THUMB_MOST = np.radians([55.0, 80.0])


def _or(measured: Array, guess: Array | float) -> Array:
    return np.where(np.isnan(measured), guess, measured)


def glove_shape(glove: Array) -> Array:
    """A shape for each record of (records, GLOVE)."""
    digits = glove[:, :20].reshape(-1, 5, 4)
    knuckle, middle = (_or(digits[:, 1:, joint], 0.0) for joint in (0, 1))
    end = _or(digits[:, 1:, 2], 0.62 * middle)
    spread = _or(digits[:, 1:, 3], _SPREAD * (1 - smoothstep(knuckle, 0, 1.2)))
    bends = _or(digits[:, 0, 1:3], 0.0)
    closing = smoothstep(bends[:, :1], 0, np.pi / 2)
    opposition, opening, roll = (_THUMB_OUT + (_THUMB_IN - _THUMB_OUT) * closing).T
    # With no sensor on the thumb's root, the knuckle's sensor reads both joints, so it is capped.
    bends = np.where(np.isnan(digits[:, 0, :1]), np.minimum(bends, _THUMB_MOST), bends)
    thumb = [_or(digits[:, 0, 0], opposition), _or(digits[:, 0, 3], opening), *bends.T, roll]
    cup = np.clip(_or(glove[:, GLOVE.index("arch")], 0.0) / np.radians(20), 0, 1.5)
    return shape_from_angles(
        np.stack(thumb, axis=-1), np.stack([knuckle, middle, end, spread], axis=-1), cup[:, None]
    )


def wrist_turn(glove: Array) -> Array | None:
    """From a left forearm to its hand, if the glove measures the wrist."""
    angles = glove[:, [GLOVE.index("wrist_bend"), GLOVE.index("wrist_side")]]
    if np.isnan(angles).all():
        return None
    bend, side = _or(angles, 0.0).T
    return quat.mul(quat.about(Y, bend), quat.about(Z, side))
