"""An animator's changes to one segment of a sentence."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.corrections import Correction, RoleCorrections, corrected
from ..motion.retarget import mirrored
from ..motion.roles import OPPOSITE_SLOT, ROLES, SLOT, sided
from ..motion.skeleton import Clip
from ..support.caches import remembered


@dataclass(frozen=True)
class Rework:
    """A stretch of a sign whose keys were edited, which stands in for the recording there."""

    clip: Clip
    clip_in: float
    clip_out: float
    mirror: bool


@dataclass(frozen=True)
class Edits:
    # Their times are seconds of a sign's clip, or run from 0 to 1 in any other segment.
    corrections: tuple[Correction, ...] = ()
    rework: Rework | None = None


class Edited(NamedTuple):
    base: Clip  # without the corrections
    sign: Performance  # with them


@remembered(1024)
def edited_clip(clip: Clip, edits: Edits) -> Clip:
    return corrected(clip, np.linspace(0, 1, len(clip)), edits.corrections)


@remembered(1024)
def edited_sign(sign: Performance, edits: Edits) -> Edited:
    base = _reworked(sign, edits.rework) if edits.rework else sign.clip
    return Edited(base, replace(sign, clip=corrected(base, sign.times, edits.corrections)))


def _reworked(sign: Performance, rework: Rework) -> Clip:
    stretch = (rework.clip_in, rework.clip_out, len(rework.clip), rework.mirror)
    if np.allclose(stretch, (sign.clip_in, sign.clip_out, len(sign.clip), sign.mirror)):
        return rework.clip
    clip = rework.clip if rework.mirror == sign.mirror else mirrored(sign.body, rework.clip)
    share = (sign.times - rework.clip_in) / max(rework.clip_out - rework.clip_in, 1e-3)
    inside = np.flatnonzero((share > -1e-6) & (share < 1 + 1e-6))
    if not len(inside):
        return sign.clip
    # Where the sign has since been made longer, the recording goes on with the last change made to it.
    nearest = np.clip(np.arange(len(share)), inside[0], inside[-1])
    own, recorded = clip.sampled(share[nearest] * clip.duration, sign.clip.fps), sign.clip[nearest]
    rotations = quat.mul(sign.clip.rotations, quat.relative(recorded.rotations, own.rotations))
    translations = sign.clip.translations + own.translations - recorded.translations
    return Clip(clip.skeleton, rotations, translations, sign.clip.fps)


def as_role_corrections(recorded: Performance, wanted: Performance) -> RoleCorrections:
    """What turns one performance into the other, in a form that serves every body and either hand."""
    body, found = recorded.body, []
    changes = quat.positive(quat.relative(recorded.clip.rotations, wanted.clip.rotations))
    for role, joint in body.roles.items():
        if quat.angle(changes[:, joint]).max() > 1e-4:
            frame = body.anatomy.frames[SLOT[role]]
            turns = quat.mul(quat.relative(frame, changes[:, joint]), frame)
            if recorded.mirror:
                role, turns = ROLES[OPPOSITE_SLOT[SLOT[role]]], sided("right", turns)
            points = zip(
                recorded.times.round(6).tolist(), map(tuple, turns.round(7).tolist()), strict=True
            )
            found.append((role, tuple(points)))
    return tuple(found)
