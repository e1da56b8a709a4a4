"""What goes wrong in real takes, done to clean ones."""

from dataclasses import replace

import numpy as np

from signlang.signlang_addon.formats import bvh
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.rest import standing
from signlang.signlang_addon.motion.retarget import mirrored
from signlang.signlang_addon.motion.roles import SIDES, arm_roles, leg_roles
from signlang.signlang_addon.motion.skeleton import joined
from signlang.signlang_addon.motion.vector import X, Z, smoothstep

KINDS = ("sitting", "mirroring", "repeats", "T-pose", "noise", "dropped frames")


def eased(start, end, seconds):
    share = smoothstep(np.linspace(0, 1, round(seconds * start.fps)))
    return start[-1:].repeated(len(share)).blended(end[:1].repeated(len(share)), share)


def held(pose, seconds):
    return pose.repeated(round(seconds * pose.fps))


def as_recorded(take):
    """The clip from rest to rest. A keyed sign is given the rise and the return that it lacks."""
    clip = take.clip[take.performed.start : take.performed.stop]
    if not take.trimmed:
        return clip
    rest = standing(take.body, clip.fps)
    rise, fall = eased(rest, clip, 0.6), eased(clip, rest, 0.6)
    return joined(
        [held(rest, 0.3), rise, held(clip[:1], 0.1), clip, held(clip, 0.2), fall, held(rest, 0.3)]
    )


def t_pose(body, pose):
    arms = [role for side in SIDES for role in arm_roles(side)]
    return body.with_bones(pose, arms, np.tile(body.facing, (1, len(arms), 1)))


def seated(body, clip, slouch=0.2):
    """The thighs level, the hips low, and the pelvis rolled back under the same chest."""
    roles = ["hips", "spine", *(role for side in SIDES for role in leg_roles(side)[:2])]
    bones = body.bones(clip, roles)
    turns = quat.about(X, np.array([-slouch, 0, -1.5, 0, -1.5, 0]))
    bones[:, [0, 2, 3, 4, 5]] = quat.mul(body.facing, turns[[0, 2, 3, 4, 5]])
    hips = body.positions(clip, ["hips"])[:, 0] - 0.42 * Z
    return body.with_hips_at(body.with_bones(clip, roles, bones), hips)


def noisy(clip, degrees, chance):
    """Each axis of each joint jitters anew in every frame, with this standard deviation."""
    turns = quat.from_vector(chance.normal(0, np.radians(degrees), clip.translations.shape))
    return replace(clip, rotations=quat.mul(clip.rotations, turns))


def spoilt(body, clip, kinds, chance):
    """The clip with these mishaps, and the seconds by which they delay its sign."""
    delay = 0
    if "sitting" in kinds:
        clip = seated(body, clip, chance.uniform(0, 0.3))
    if "mirroring" in kinds:
        clip = mirrored(body, clip)
    if "repeats" in kinds:
        again = [eased(clip, clip, chance.uniform(0.5, 2)), clip]
        clip = joined([clip, *again * chance.integers(1, 3)])
    if "T-pose" in kinds:
        pose, (hold, lower, rest) = t_pose(body, clip[:1]), chance.uniform(0.4, 1.5, 3)
        lead = joined([held(pose, hold), eased(pose, clip, lower), held(clip[:1], rest)])
        clip, delay = joined([lead, clip]), len(lead) / clip.fps
    if "noise" in kinds:
        clip = noisy(clip, chance.uniform(0, 1), chance)
    if "dropped frames" in kinds:
        clip = clip[np.arange(len(clip))]
        for first in chance.choice(np.arange(10, len(clip) - 10, 8), 3, replace=False):
            frames = slice(first, first + chance.integers(1, 5))
            clip.rotations[frames] = (
                quat.IDENTITY if chance.random() < 0.7 else clip.rotations[first - 1]
            )
    return clip, delay


def write(path, clip):
    path.parent.mkdir(exist_ok=True)
    bvh.write(path, clip)
    return path
