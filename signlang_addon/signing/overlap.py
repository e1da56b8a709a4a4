"""Each hand has its own time: it sets off during the sign before, and sinks during the sign after.

That part of its way lies between rest and a pose of readiness on its own side, at the waist. So it
does not depend on the sign that the hand makes, and correcting that sign changes no other.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..language.sentence import Settings
from ..motion import quat
from ..motion.arm import with_wrist_at
from ..motion.avoidance import Arms
from ..motion.body import Body
from ..motion.rest import ready
from ..motion.roles import SIDES, Side, arm_roles, sided
from ..motion.skeleton import Clip
from ..motion.vector import Array, X, Y
from ..support.caches import remembered
from .beats import Beat
from .tiers import Phase, Tiers

_LEAD = 0.4  # seconds of the way that lie in the neighbouring sign
_HANDOVER = 0.62  # the share of the way to readiness that is made in them
_STAYS_UP = 0.55  # seconds of a sign between two others, in which a hand is not put down
_HIGH_ENOUGH = 0.2  # metres above rest. A sign that is made lower has no long way.
_ROOM = 0.01  # metres that are kept to the signing arm
_TRIES = ((1, 0), (1, 0.03), (1, 0.07), (0.6, 0.05), (0.3, 0.03))  # how high, and metres outwards


class Lift(NamedTuple):
    """How a resting hand leaves its rest in one segment."""

    side: Side
    sinking: int = 0  # frames at the start
    rising: int = 0  # frames at the end
    lead: float = 1.0  # the frames that a whole sink or rise would take
    stays_up: bool = False


def is_on(settings: Settings) -> bool:
    return settings.overlap and settings.transition == "natural"


def _last_frames(beat: Beat) -> int:
    return beat.waits[-1].frames if beat.waits else beat.segment.end - beat.segment.start


def left_to_the_transition(
    before: Beat, after: Beat, settings: Settings, tempo: float
) -> tuple[float, ...]:
    """For each hand, about how much of its way lies between two signs."""
    if before.raised == after.raised or not is_on(settings):
        return 1.0, 1.0
    shares, own = [], after.segment.end - after.segment.start
    for side in SIDES:
        rises, sinks = (side in beat.raised for beat in (after, before))
        frames = 0 if rises == sinks else _last_frames(before) if rises else own
        shares.append(1 - 0.45 * min(frames * tempo / settings.fps / _LEAD, 1))
    return tuple(shares)


def overlapped(
    body: Body, beats: list[Beat], tiers: Tiers, lead: float, entered: Clip | None
) -> dict[Beat, tuple[Lift, ...]]:
    """Lift the resting hands in the signs, and return the lifts that fall in a sign's last wait.

    `lead` is the number of frames that stand for a second at this tempo. The sentence
    before may have left the hands up, in the pose that this one is `entered` from.
    """
    lifts: dict[Beat, dict[Side, Lift]] = {}
    waiting: dict[Beat, tuple[Lift, ...]] = {}
    whole = _LEAD * lead
    if entered and beats[0].way.frames:
        first = beats[0].segment
        for side in (side for side in SIDES if side not in beats[0].raised):
            if _height(body, entered, side, 0) - _height(body, first.base, side, 0) > _HIGH_ENOUGH:
                sinking = min(round(whole), first.end - first.start)
                lifts.setdefault(beats[0], {})[side] = Lift(side, sinking, lead=whole)
    for before, after in pairwise(beats):
        if before.raised == after.raised or not after.way.frames:
            continue
        for side in SIDES:
            rises, sinks = (side in beat.raised for beat in (after, before))
            beat, up = (before, after) if rises else (after, before)
            if rises == sinks or not _is_far(body, side, beat, up, rises):
                continue
            frames = beat.segment.end - beat.segment.start
            own = lifts.setdefault(beat, {}).get(side, Lift(side, lead=whole))
            if sinks:
                own = own._replace(sinking=min(round(whole), frames))
            elif beat.waits:
                rising = min(round(whole), beat.waits[-1].frames)
                waiting[beat] = (*waiting.get(beat, ()), Lift(side, 0, rising, whole))
            elif own.sinking and frames <= _STAYS_UP * lead:
                own = own._replace(stays_up=True)
            else:
                each = min(round(whole), frames // 2 if own.sinking else frames)
                own = own._replace(sinking=min(own.sinking, each), rising=each)
            lifts[beat][side] = own
    for beat, own_lifts in lifts.items():
        beat.generate(lifted(body, beat.segment.base, tuple(own_lifts.values())))
    _shorten_rests(tiers, lifts, waiting)
    return waiting


def _is_far(body: Body, side: Side, resting: Beat, up: Beat, rises: bool) -> bool:
    """Whether a hand rests low, and is high in the sign next to that. A point always is."""
    low = _height(body, resting.segment.base, side, -rises)
    high = np.inf if up.segment.kind == "point" else _height(body, up.segment.base, side, rises - 1)
    poised = _height(body, ready(body), side, 0)
    return high - low > _HIGH_ENOUGH and poised - low > _HIGH_ENOUGH / 2


@remembered(4096)
def _height(body: Body, clip: Clip, side: Side, frame: int) -> float:
    return float(body.positions(clip[[frame]], [f"{side}Hand"])[0, 0, 2]) / body.size


@remembered(1024)
def lifted(body: Body, clip: Clip, lifts: tuple[Lift, ...]) -> Clip:
    """The clip with resting arms on their way, as high as the signing arm leaves room for."""
    for height, wide in _TRIES:
        result = clip[np.arange(len(clip))]
        for lift in lifts:
            joints, shares = _arm_joints(body, lift.side), _shares(lift, len(clip))[:, None]
            result.rotations[:, joints] = quat.slerp(
                clip.rotations[:, joints], ready(body).rotations[:, joints], height * shares
            )
            if wide:
                out = np.minimum(2 * shares, 1) * wide
                wrist = body.positions(result, [f"{lift.side}Hand"])[:, 0]
                way = quat.rotate(body.facing, sided(lift.side, X - Y / 2)) * body.size
                result = with_wrist_at(body, result, lift.side, wrist + out * way, 4 * out[:, 0])
        arms = Arms(body, result)
        sunk = (arms.in_body(lift.side)[0].max(axis=1) for lift in lifts)
        if arms.keep_apart(_ROOM) and all(
            deep.max() <= max(deep[_shares(lift, len(clip)).argmin()], _ROOM * body.size / 2)
            for lift, deep in zip(lifts, sunk, strict=True)
        ):
            return result
    return clip


@remembered(32)
def _arm_joints(body: Body, side: Side) -> list[int]:
    upper = body.roles[arm_roles(side)[0]]
    return [upper, *body.skeleton.descendants(upper)]


def _shares(lift: Lift, count: int) -> Array:
    """How far towards readiness the hand is in each frame.

    It leaves rest gently, and is at its fastest where the transition takes over.
    """
    frames = np.arange(count)
    if lift.stays_up:
        return 1 - 0.12 * np.sin(np.linspace(0, np.pi, count))
    shares = np.zeros(count)
    for length, inside in ((lift.sinking, frames), (lift.rising, frames[::-1])):
        if length:
            gone = np.maximum(1 - inside / length, 0)
            shares += _HANDOVER * min(length / lift.lead, 1) * (1 - np.cos(gone * np.pi / 2))
    return shares


def _shorten_rests(
    tiers: Tiers, lifts: dict[Beat, dict[Side, Lift]], waiting: dict[Beat, tuple[Lift, ...]]
) -> None:
    """Take the frames in which a hand rises, sinks or stays up out of its tier's resting phases."""
    for side, tier in tiers.hands.items() if lifts else ():
        own = [(beat, each[side]) for beat, each in lifts.items() if side in each]
        sinking = {beat.segment.start: lift for beat, lift in own}
        own += [
            (beat, lift) for beat, each in waiting.items() for lift in each if lift.side == side
        ]
        rising = {beat.end: lift.rising for beat, lift in own}
        kept: list[Phase] = []
        for phase in tier.phases:
            if phase.doing == "resting":
                lift = sinking.get(phase.start, Lift(side))
                if lift.stays_up:
                    continue
                phase.start += lift.sinking
                phase.end -= rising.get(phase.end, 0)
            kept.append(phase)
        tier.phases = kept
