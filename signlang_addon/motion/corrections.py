"""Corrections that are saved with a sign. They lie on top of its recording (Wang and Gao, 2.2)."""

import numpy as np

from . import quat
from .body import Body
from .roles import SLOT
from .skeleton import Clip
from .vector import Array, unit

# For a body role, the values at some seconds of the clip: turns as quaternions, or slides in metres on
# a body of usual size. They are in the standard bone's axes, which fit any body.
RoleCorrections = tuple[tuple[str, tuple[tuple[float, tuple[float, ...]], ...]], ...]


def corrected(body: Body, clip: Clip, seconds: Array, corrections: RoleCorrections) -> Clip:
    """Apply corrections, which go linearly from key to key, to a clip whose frames lie at these times."""
    rotations, translations = clip.rotations.copy(), clip.translations.copy()
    for role, keys in (pair for pair in corrections if pair[0] in body.roles):
        joint, axes = body.roles[role], body.anatomy.frames[SLOT[role]]
        values = np.array([value for _, value in keys])
        at = np.interp(seconds, [time for time, _ in keys], np.arange(len(values)))
        before, after = values[at.astype(int)], values[np.ceil(at).astype(int)]
        if values.shape[1] == 4:
            turns = quat.slerp(unit(before), unit(after), at % 1)
            rotations[:, joint] = quat.mul(
                rotations[:, joint], quat.mul(quat.mul(axes, turns), quat.inverse(axes))
            )
        elif body.skeleton.movable[joint]:
            translations[:, joint] += (
                quat.rotate(axes, before + (after - before) * (at % 1)[:, None]) * body.size
            )
    return Clip(clip.skeleton, rotations, translations, clip.fps)
