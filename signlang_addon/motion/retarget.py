"""Put a recording on another body, and mirror a clip."""

from dataclasses import replace

import numpy as np

from ..support.caches import remembered
from . import quat
from .arm import hinged
from .body import Body
from .contacts import Fitted, with_contacts, with_thumb_contact
from .corrections import corrected
from .hand import hand_roles, measure_hand, on_own_fingers, shape_from_bones
from .handshapes import handshape
from .rest import planted
from .roles import OPPOSITE_SLOT, ROLES, SIDES, SLOT, arm_roles, sided
from .skeleton import Clip
from .take import Take
from .twist import with_twist_spread
from .vector import Array, X, Z, angle_between, length

_SAME_SPOT = 0.12  # metres on the stage within which a signer sways, and has not moved
_USUAL_SHRUG = np.radians(6)


def retarget(take: Take, clip: Clip, target: Body) -> Fitted:
    """Perform `clip`, which is all or part of the take, on the target body and at its spot."""
    source = take.body
    facing, home = _stage(take, clip)
    turn = quat.mul(target.facing, quat.inverse(facing))
    shared = _shared_joints(source, target)
    world = clip.world()
    bones = source.bones_in(world.rotations, ROLES)
    if shared is None:
        result = target.with_bones(
            target.stance, ROLES, _bones_for(take, quat.relative(facing, bones), target)
        )
    else:
        result = target.with_bones(
            _copied(clip, target, *shared), ["hips"], quat.mul(turn, bones[:, :1])
        )
    hips = world.positions[:, source.roles["hips"]]
    if shared is None or length(home - target.home) > _SAME_SPOT or quat.angle(turn) > 1e-6:
        ratio = target.size / source.size
        # A step is the same step on another person, but not on a doll or a giant.
        scale = 1.0 if 0.7 < ratio < 1.4 else ratio
        hips = target.home + scale * quat.rotate(turn, hips - home)
    result = replace(target.with_hips_at(result, hips), fps=clip.fps)
    if shared is not None:
        return Fitted(result)
    result, shortfall = with_contacts(source, world, target, result)
    return Fitted(with_twist_spread(target, result, SIDES), shortfall)


def _stage(take: Take, clip: Clip) -> tuple[Array, Array]:
    """Where the signer stands and faces: as the take begins, unless that has changed by this part of it."""
    facing, home = take.body.facing, take.body.home
    if len(clip) == len(take.clip):
        clip = clip[take.performed.start :]
    now_facing, now_home = take.body.stand_in(clip[:1])
    moved = length(now_home - home) > _SAME_SPOT or quat.angle(
        quat.relative(facing, now_facing)
    ) > np.radians(30)
    return (now_facing, now_home) if moved else (facing, home)


def performed(take: Take, seconds: Array, fps: float, target: Body) -> Fitted:
    """The take at these times as the target body signs it: right-handed, with its corrections.

    The corrections name the sides of the recording, so they are applied before it is mirrored.
    """
    clip, shortfall = retarget(take, take.clip.sampled(seconds, fps), target)
    clip = planted(target, clip) if take.planted else clip
    clip = corrected(target, clip, seconds, take.corrections) if take.corrections else clip
    return Fitted(mirrored(target, clip) if take.left_handed else clip, shortfall)


@remembered(64)
def _shared_joints(source: Body, target: Body) -> tuple[list[int], list[int]] | None:
    """Where both bodies are one skeleton, the joints below the hips in each; else nothing."""
    ours, theirs = source.skeleton, target.skeleton
    index = {name: joint for joint, name in enumerate(theirs.names)}
    below = ours.descendants(source.roles["hips"])
    if not all(ours.names[joint] in index for joint in below):
        return None
    twins = [index[ours.names[joint]] for joint in below]
    same_tree = all(
        ours.names[ours.parents[a]] == theirs.names[theirs.parents[b]]
        for a, b in zip(below, twins, strict=True)
    )
    same_build = np.allclose(ours.offsets[below], theirs.offsets[twins], atol=0.002 * target.size)
    # A control rig's toes are known from its table, and are not found again in a clip made on it.
    same_roles = source.roles.keys() ^ target.roles.keys() <= {"leftToes", "rightToes"}
    return (below, twins) if same_tree and same_build and same_roles else None


def _copied(clip: Clip, target: Body, joints: list[int], twins: list[int]) -> Clip:
    result = target.stance.repeated(len(clip))
    result.rotations[:, twins] = clip.rotations[:, joints]
    shifts = clip.translations[:, joints] - clip.skeleton.offsets[joints]
    result.translations[:, twins] += shifts * np.array(target.skeleton.movable)[twins, None]
    return result


def _bones_for(take: Take, bones: Array, target: Body) -> Array:
    """The target's bone rotations: each bone points the way that the source's does."""
    source = take.body
    chest = bones[:, SLOT[source.top]].copy()
    bones[:, SLOT[target.top]] = chest
    for side, settle in zip(SIDES, _clavicle_corrections(take), strict=True):
        collar = SLOT[f"{side}Shoulder"]
        bones[:, collar] = quat.mul(bones[:, collar], settle)
        # Skeletons lay out their toes too differently to copy them, so the toes follow the foot.
        bones[:, SLOT[f"{side}Toes"]] = bones[:, SLOT[f"{side}Foot"]]
        arm = [SLOT[role] for role in arm_roles(side)]
        bones[:, arm] = sided(side, hinged(sided(side, bones[:, arm])))
        hand, ours = (
            [arm[2], *(SLOT[role] for role in hand_roles(side))],
            measure_hand(target, side),
        )
        if source.has_fingers(side):
            shape = shape_from_bones(bones[:, hand], side)
            raised = quat.rotate(bones[:, arm[1]], sided(side, X))[:, 2].max() > -0.8
            if raised:  # A hand that hangs idle throughout needs no exact thumb.
                shape = with_thumb_contact(measure_hand(source, side), ours, shape)
        else:
            shape = handshape("relaxed", ours)
        shape = on_own_fingers(target, side, shape)
        bones[:, hand] = quat.mul(bones[:, arm[2:]], sided(side, shape.reshape(-1, 20, 4)))
    return quat.mul(target.facing, bones)


@remembered(64)
def _clavicle_corrections(take: Take) -> Array:
    """What undoes each clavicle's lasting tilt.

    Some skeletons rest with the shoulders drawn right up, and hang them 25 degrees lower for the
    whole recording. That is their build, and on another body it would be a slump.
    """
    start = take.performed.start
    roles = [take.body.top, *(side + part for side in SIDES for part in ("Shoulder", "UpperArm"))]
    chest, *bones = take.body.bones(take.clip[start : start + 1], roles)[0]
    right, right_arm, left, left_arm = quat.relative(chest, np.array(bones))
    collars, arms = (
        np.array([sided("right", right), left]),
        np.array([sided("right", right_arm), left_arm]),
    )
    lift = angle_between(quat.rotate(arms, X), -Z)
    if lift.min() > np.radians(50):
        return quat.identity(2)
    tilt = quat.to_vector(quat.positive(quat.mean(collars[lift < lift.min() + np.radians(15)])))
    undo = quat.from_vector(-tilt * max(0.0, 1 - _USUAL_SHRUG / max(float(length(tilt)), 1e-9)))
    return np.array([sided(side, undo) for side in SIDES])


def mirrored(body: Body, clip: Clip) -> Clip:
    """The clip as the other hand would sign it."""
    bones = sided("right", quat.relative(body.facing, body.bones(clip)))[:, OPPOSITE_SLOT]
    result = body.with_bones(body.stance, ROLES, quat.mul(body.facing, bones))
    result = body.with_hips_at(result, mirrored_points(body, body.positions(clip, ["hips"])[:, 0]))
    return with_twist_spread(body, replace(result, fps=clip.fps), SIDES, hinged=False)


def mirrored_points(body: Body, points: Array) -> Array:
    local = quat.rotate(quat.inverse(body.facing), points - body.home)
    return body.home + quat.rotate(body.facing, sided("right", local))
