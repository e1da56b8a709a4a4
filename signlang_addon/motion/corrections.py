"""Corrections that are saved with a sign. They lie on top of its recording (Wang and Gao, 2.2)."""

from typing import NamedTuple

import numpy as np

from ..support.caches import Scope, remembered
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


def changed_like(clip: Clip, old: Clip, new: Clip) -> Clip:
    """The clip with each joint turned and slid as it is from `old` to `new`."""
    if clip is old:
        return new
    return clip if old is new else _changed(clip, old, new)


@remembered(1024, Scope.SENTENCE)
def _changed(clip: Clip, old: Clip, new: Clip) -> Clip:
    rotations = quat.mul(clip.rotations, quat.relative(old.rotations, new.rotations))
    translations = clip.translations + (new.translations - old.translations)
    return Clip(new.skeleton, rotations, translations, new.fps)


class Corrected(NamedTuple):
    """A sign's clip before its saved corrections, and with them."""

    before: Clip
    after: Clip

    def applied_to(self, clip: Clip) -> Clip:
        return changed_like(clip, self.before, self.after)

    def removed_from(self, clip: Clip) -> Clip:
        return changed_like(clip, self.after, self.before)
