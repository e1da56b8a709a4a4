"""The trunk, the shoulders and the head take part in what the hands do, and mark the phrases.

All of it follows from the hands and the phrasing, so a sentence always moves the same. A sign's
share depends on that sign and the two beside it, and on no edit. The transitions carry it across.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..language.loci import ME
from ..language.sentence import Sentence
from ..motion import quat
from ..motion.arm import Arm, clavicle_turn
from ..motion.body import Body
from ..motion.carrying import Hands, carried
from ..motion.roles import SIDES, Side, sided
from ..motion.skeleton import Clip
from ..motion.vector import Array, X, Z, length, smoothstep
from ..support.caches import Scope, remembered
from .beats import Beat
from .inflection import carried_target
from .phrasing import UNDER_GRAMMAR, Phrasing, phrasings

# Angles are in degrees, about the chest's axes: leaning forward, tilting left and turning left.
# The usual position of a signing left wrist, in metres from between the shoulders.
_USUAL_WRIST = np.array([0.17, -0.15, -0.14])
# The angles for each metre that it goes left, back and up. The turns are those of a real signer.
_TRUNK = np.array([[0, 4, 29], [-6, 0, 17], [0, -5, 0]])
_HEAD = np.array([[0, 9, 48], [12, 0, 0], [18, 0, 0]])
_ONE_HAND = np.array([[0, 0, -1.5], [0, 2.0, 7.0]])  # of the trunk and the head, for a left hand
_LONG_REACH, _AT_THE_FACE = np.array([3.0, 0, -4.0]), np.array([1.0, 3.0, -3.0])
_MOST_TRUNK, _MOST_HEAD = np.array([4.0, 3.0, 9.0]), np.array([4.5, 6.0, 11.0])
# Seconds over which each angle follows. The head turns so slowly that no headshake comes of it.
_SLOWNESS = np.array([0.2, 0.2, 0.2, 0.17, 0.25, 0.45])
_TURNED = (2.0, 12.0)
_GAP = 0.25  # seconds that are taken to lie between two signs, whatever an edit has made of them
_NOD, _LIFT, _NOD_SECONDS = 9.0, 4.0, 0.35  # at the end of a phrase, and at its beginning


class Drive(NamedTuple):
    """A sign as its neighbours see it."""

    clip: Clip
    acting: tuple[Side, ...]
    own_head: bool  # whether the sign itself moves the head, which is then left to it


def enliven(
    body: Body, beats: Sequence[Beat], sentence: Sentence, amount: float
) -> dict[Beat, float]:
    """Let the body take part in all but the recordings, and return the degrees of each last nod."""
    drives = [None if beat.recording or beat.exact else _drive(body, beat) for beat in beats]
    # A point is made from the corrected sign before it, so it must not change that sign in turn.
    beside = [
        drive if beat.segment.kind != "point" else None
        for beat, drive in zip(beats, drives, strict=True)
    ]
    nodding, around = {}, [None, *beside, None]
    for index, phrasing in enumerate(phrasings(beats, sentence) if any(drives) else ()):
        beat, drive, before, after = beats[index], drives[index], around[index], around[index + 2]
        if not drive:
            continue
        segment = beat.segment
        aimed = () if segment.gloss == ME else tuple(side for side, _ in segment.targets)
        beat.generate(_lively(body, before, drive, after, phrasing, aimed, beat.way.looks, amount))
        if segment.targets:
            segment.targets = tuple(
                (side, _target(body, side, tuple(at), drive.clip, segment.base, aimed))
                for side, at in segment.targets
            )
        if phrasing.nod and not drive.own_head:
            nodding[beat] = _nod(body, drive.clip) * phrasing.nod * amount
    return nodding


def _drive(body: Body, beat: Beat) -> Drive:
    return Drive(beat.segment.base, beat.acting, _moves_its_head(body, beat.segment.base))


@remembered(1024, Scope.PROCESS)
def _moves_its_head(body: Body, clip: Clip) -> bool:
    joints = body.joints(("neck", "head"))
    return bool(joints) and bool(np.ptp(clip.rotations[:, joints], axis=0).max() > 0.01)


@remembered(1024)
def _target(
    body: Body, side: Side, at: tuple[float, ...], was: Clip, now: Clip, aimed: tuple[Side, ...]
) -> Array:
    """Where a point's target is once the trunk moves.

    One on the chest, or on a hand there, goes along.
    """
    rides = Hands(body, was[-1:]).riding(side, aimed).sum() > 0.5
    return carried_target(body, side, np.array(at), was, now) if rides else np.array(at)


@remembered(64, Scope.PROCESS)
def _hands(body: Body, clip: Clip) -> Hands:
    return Hands(body, clip)


@remembered(1024, Scope.PROCESS)
def _wanted(body: Body, drive: Drive) -> Array:
    """The trunk's and the head's angles, as (frames, 6), if they followed the hands at once."""
    hands = _hands(body, drive.clip)
    chest = quat.inverse(body.bones_in(hands.world.rotations, [body.top])[:, 0])
    shoulders = body.landmarks(hands.world, [f"{side}UpperArm" for side in SIDES])
    angles = np.zeros((len(drive.clip), 2, 3))
    for side in drive.acting:
        wrist = hands.points[side][:, 0]
        own = sided(side, quat.rotate(chest, wrist - shoulders.mean(axis=1))) / body.size
        away, face = own - _USUAL_WRIST, hands.on[side][:, :1]
        reach = length(wrist - shoulders[:, SIDES.index(side)]) / Arm.of(body, side).span
        trunk = away @ _TRUNK + smoothstep(reach, 0.75, 1.0)[:, None] * _LONG_REACH
        both = np.stack([trunk, away @ _HEAD + face * _AT_THE_FACE], axis=1) + _ONE_HAND
        angles -= sided(side, both) * (1 if side == "right" else -1)
    angles /= max(len(drive.acting), 1) ** np.array([1, 0.5, 0.5])
    # A trunk that has turned to a locus or into a part turns no farther.
    hips = body.bones_in(hands.world.rotations, ["hips"])[:, 0]
    turned = np.degrees(np.abs(quat.twist(quat.mul(chest, hips), Z)))
    angles[:, 0, 2] *= 1 - smoothstep(turned, *_TURNED)
    most = np.stack([_MOST_TRUNK, _MOST_HEAD])
    return (most * np.tanh(angles / most)).reshape(-1, 6)


def _followed(body: Body, before: Drive | None, drive: Drive, after: Drive | None) -> Array:
    """The angles of `_wanted`, smoothed over time, since the trunk and the head are heavy.

    A movement so begins in the sign before, and ends in the next.
    """
    own, fps = _wanted(body, drive), drive.clip.fps
    reach, gap = round(2.5 * _SLOWNESS.max() * fps) + 1, max(round(_GAP * fps), 1)
    earlier, later = (_wanted(body, each) if each else None for each in (before, after))
    parts = [
        (own[:1] if earlier is None else earlier[-reach:], -gap, -1),
        (own, 0, 1),
        (own[-1:] if later is None else later[:reach], len(own) - 1 + gap, 1),
    ]
    known = np.concatenate([(at + way * np.arange(len(part)))[::way] for part, at, way in parts])
    values = np.concatenate([part for part, _, _ in parts])
    frames = np.arange(-reach, len(own) + reach)
    bells = np.exp(-0.5 * (np.arange(-reach, reach + 1) / fps / _SLOWNESS[:, None]) ** 2)
    curves = (
        np.convolve(np.interp(frames, known, curve), bell / bell.sum(), "valid")
        for curve, bell in zip(values.T, bells, strict=True)
    )
    return np.stack(list(curves), axis=1)


@remembered(1024)
def _lively(
    body: Body,
    before: Drive | None,
    drive: Drive,
    after: Drive | None,
    phrasing: Phrasing,
    aimed: tuple[Side, ...],
    looks: bool,
    amount: float,
) -> Clip:
    clip, hands = drive.clip, _hands(body, drive.clip)
    trunk, head = np.split(_followed(body, before, drive, after), 2, axis=1)
    head *= UNDER_GRAMMAR if looks else phrasing.head
    seconds = np.arange(len(clip)) / clip.fps
    time = min(_NOD_SECONDS, max(clip.duration, 1e-3))
    if phrasing.opens:
        head[:, 0] -= _LIFT * (1 - smoothstep(seconds, 0, 2 * _NOD_SECONDS))
    if phrasing.nod:  # The head is down as the sign ends, and comes up in what follows.
        down = smoothstep(seconds, clip.duration - time, clip.duration + 1e-9)
        head[:, 0] += _nod(body, clip) * phrasing.nod * down
    if drive.own_head:
        head = trunk
    chest = body.bones_in(hands.world.rotations, [body.top])[:, 0]
    trunk, head = (quat.rotate(chest, np.radians(angles) * amount) for angles in (trunk, head))
    shoulders = {side: _following(body, hands, side) * min(amount, 1) for side in aimed}
    return carried(hands, trunk, head, shoulders, free=aimed)


@remembered(1024)
def _nod(body: Body, clip: Clip) -> float:
    """The degrees of a sign's closing nod.

    A short sign, such as a letter, has no time for a whole one.
    """
    room = _hands(body, clip).room_to_nod[-round(_NOD_SECONDS * clip.fps) - 1 :].min()
    return _NOD * room * min(clip.duration / _NOD_SECONDS, 1)


def _following(body: Body, hands: Hands, side: Side) -> Array:
    """The turn that makes a clavicle follow a pointing arm, as it does a signing one."""
    roles = [body.top, f"{side}Shoulder"]
    chest, collar = body.bones_in(hands.world.rotations, roles).swapaxes(0, 1)
    stood = quat.relative(*body.bones(body.stance, roles).swapaxes(0, 1))
    shoulder = body.landmarks(hands.world, [f"{side}UpperArm"])[:, 0]
    wrist = sided(side, quat.rotate(quat.inverse(chest), hands.points[side][:, 0] - shoulder))
    wanted = quat.mul(quat.mul(chest, sided(side, clavicle_turn(Arm.of(body, side), wrist))), stood)
    return quat.to_vector(quat.positive(quat.mul(wanted, quat.inverse(collar))))


def after_a_nod(hands: Hands, degrees: float) -> Array:
    """The head's turn, in each frame of a wait, by which it comes up again."""
    body, clip = hands.body, hands.clip
    up = smoothstep(np.arange(len(clip)) / clip.fps, 0, _NOD_SECONDS)
    across = quat.rotate(body.bones_in(hands.world.rotations, [body.top])[:, 0], X)
    return -np.radians(degrees) * up[:, None] * across
