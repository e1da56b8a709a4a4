"""Find a sign inside its recording, and the hands that make it.

Each point is where a speed crosses a level. Where the speed is least is not used, since noise moves
that too easily.
"""

from typing import NamedTuple

import numpy as np

from ..motion.filtering import smoothed
from ..motion.roles import Side
from ..motion.take import Take
from ..motion.vector import Array, length
from ..support.caches import remembered
from .attempts import attempts_in, strokes_of
from .paths import (
    MAYBE_RESTING,
    RISE,
    STILL_SPEED,
    SURELY_RESTING,
    HandPath,
    Paths,
    leading,
    paths_of,
)

# Metres a second, on a body of usual size.
_ARRIVING = 0.25  # below which a hand that slows down is in its place
_HESITATING = 0.2  # below which a hand on its way has all but stopped
_MOVEMENT = 0.07  # by which a movement is faster than the stops on both sides of it
_HOLDING = 0.15  # which a hand that holds a pose gets below
_FORMING = 0.7  # which no fingertip exceeds while a hand settles
# Metres.
_SETTLING = 0.16  # the farthest that a hand travels into place once it is up
_DRIFT = 0.14  # the farthest that any part of it strays while it settles into a hold
_LEVEL = 0.012  # within which two heights are the same

_LEADING_HOLD, _TRAILING_HOLD, _STATIC_SIGN = 0.1, 0.2, 0.4  # seconds that are kept


class Found(NamedTuple):
    """In seconds of the clip."""

    clip_in: float
    clip_out: float
    # From the end of the rise to the start of the return, with the holds at their full length.
    raised: tuple[float, float]


def find_in_out(take: Take) -> tuple[float, float]:
    """The in and out points in seconds: all of the sign's movement, and little else."""
    return find_sign(take)[:2]


def find_sign(take: Take, near: float | None = None) -> Found:
    """The sign in the take's chosen attempt, or else in the attempt at the time `near`."""
    if take.trimmed:
        return Found(0.0, take.clip.duration, (0.0, take.clip.duration))
    if take.attempt == 0:
        return _found(take, 0, paths_of(take).frames)
    stretches, chosen = attempts_of(take)
    if near is not None:
        chosen = sum(paths_of(take).seconds(first) <= near for first, _ in stretches[1:])
    return _found(take, *stretches[chosen])


@remembered(512)
def attempts_of(take: Take) -> tuple[list[tuple[int, int]], int]:
    """The stretches of `paths_of` that each hold an attempt, and the index of the sign's."""
    stretches, chosen = attempts_in(paths_of(take))
    return stretches, take.attempt - 1 if take.attempt else chosen


@remembered(512)
def _found(take: Take, since: int, until: int) -> Found:
    whole = paths_of(take)
    paths, fps = whole.part(since, until), whole.fps
    hands, end = paths.timing(), take.performed[-1] / take.clip.fps

    def seconds(frame: int) -> float:
        return end if since + frame == whole.frames - 1 else paths.seconds(frame)

    if not hands:
        return Found(paths.start, seconds(paths.frames - 1), (paths.start, end))
    backwards = [hand[::-1] for hand in hands]
    twice = any(len(strokes_of([hand])) > 1 for hand in hands)
    first = _beginning(hands, fps, twice, holds=True)
    last = paths.frames - 1 - _beginning(backwards, fps, twice, holds=False)
    if last - first < 0.1 * fps < paths.frames - 1:  # one sweep up and down: keep its upper part
        height = np.max([hand.height for hand in hands], axis=0)
        high = np.flatnonzero(height >= height.min() + 0.6 * np.ptp(height))
        raised = first, last = int(high[0]), int(high[-1])
    else:
        raised = min(first, last), max(first, last)
        first, last = _without_long_holds(hands, *raised, fps)
    return Found(seconds(first), seconds(last), (seconds(raised[0]), seconds(raised[1])))


def _beginning(hands: list[HandPath], fps: float, twice: bool, holds: bool) -> int:
    """The frame at which the sign begins, or at which it ends for paths that are given backwards.

    If a hand leaves rest `twice` or more, the rest position is part of the sign, so the first way
    up from it is kept. Unless `holds`, that way is not kept if it leads to a held pose.
    """
    frames = [_arrival(hand, fps) for hand in hands]
    for hand in hands:
        if twice and hand.starts_at_rest() and len(strokes := strokes_of([hand])) > 1:
            first, stop = strokes[0]
            if holds or (hand.speed[first:stop] < STILL_SPEED).sum() < _TRAILING_HOLD * fps:
                moving = (hand.palm_speed[:first] > STILL_SPEED)[::-1]
                frames.append(max(first - leading(moving) - 1, 0))
    return min(frames)


def _arrival(hand: HandPath, fps: float) -> int:
    """The frame at which the rise from rest is over."""
    if not hand.starts_at_rest():
        return 0
    up = int(np.argmax(hand.height > hand.height[0] + RISE))
    hand = hand[up:]
    height, speed, ahead = hand.height, hand.palm_speed, round(0.5 * fps)
    coming = height.take(np.arange(len(hand))[:, None] + np.arange(ahead + 1), mode="clip")
    # The top is where the hand gets no higher, or from where it first comes down again.
    sinks = int(np.argmax(np.append(np.maximum.accumulate(height) - height > _LEVEL, True)))
    top = min(leading(coming.max(axis=1) > height + _LEVEL), int(height[: max(sinks, 1)].argmax()))
    slowed = speed < 0.35 * np.maximum.accumulate(speed)
    slowed &= height > min(SURELY_RESTING, height[top] - 0.01)
    blur = max(1, 24 / fps) ** 1.5  # At a low frame rate, a brief stop never looks quite still.
    turning = np.append(np.diff(speed) >= 0, True)
    # Signers hesitate on the way up. A stop there begins the sign only if the whole hand is still,
    # or if it is far to the side of the top.
    far = length((hand.palm[:top] - hand.palm[top])[:, :2]) > _SETTLING
    pauses = turning & (speed < _HESITATING * blur) & (height > MAYBE_RESTING)
    early = (hand.speed[:top] < STILL_SPEED * blur) | (pauses[:top] & far)
    stops = slowed & np.concatenate([early, (turning | (speed < _ARRIVING))[top:]])
    if not stops.any():
        return up + top
    stop = int(np.argmax(stops))
    sunk = height[top] - height[stop] > _SETTLING / 2
    return up + (
        top if stop > top and (sunk or hand[top : stop + 1].travel() > _SETTLING) else stop
    )


def _without_long_holds(
    hands: list[HandPath], first: int, last: int, fps: float
) -> tuple[int, int]:
    span, static = slice(first, last + 1), round(_STATIC_SIGN * fps)
    if last - first <= static:
        return first, last
    speed = smoothed(np.max([hand.speed for hand in hands], axis=0), fps, 0.05)[span]
    points = np.concatenate([hand.points[span] for hand in hands], axis=1)
    sets_off, stops = _setting_off(speed), len(speed) - 1 - _setting_off(speed[::-1])
    if sets_off > stops:  # nothing moves between the hands' settling and their leaving
        calm = np.maximum(_ARRIVING - speed, 1e-6)
        middle = round(calm @ np.arange(len(calm)) / calm.sum())
        if speed.min() > _HOLDING:
            return first, last
        since, until = (
            max(middle - static // 2, 0),
            min(middle + static - static // 2, len(speed) - 1),
        )
        since, until = min(since, until - static), max(until, since + static)
        since, until = max(since, 0), min(until, len(speed) - 1)
        since *= _settles(points[: middle + 1], speed, first > 0)
        if not _settles(points[middle:][::-1], speed[::-1], last < len(hands[0]) - 1):
            until = len(speed) - 1
        return first + since, first + until
    since = max(0, sets_off - round(_LEADING_HOLD * fps))
    since *= _settles(points[: since + 1], speed, first > 0)
    until = min(len(speed) - 1, max(stops + round(_TRAILING_HOLD * fps), since + static))
    if not _settles(points[until:][::-1], speed[::-1], last < len(hands[0]) - 1):
        until = len(speed) - 1
    return first + max(0, min(since, until - static)), first + until


def _setting_off(speed: Array) -> int:
    """The frame at which hands that have settled begin to move; past the end if they never do."""
    above = speed - np.minimum.accumulate(speed)
    if above.max() <= _MOVEMENT:
        return len(speed)
    moving = int(np.argmax(above > _MOVEMENT))
    return moving - leading(above[:moving][::-1] > _MOVEMENT * 2 / 3) - 1


def _settles(points: Array, speed: Array, from_rest: bool) -> bool:
    """Whether hands only come into their place in these frames, and make no part of the sign."""
    drift = length(points - points[-1]).max()
    most, fastest = (_DRIFT, _FORMING) if from_rest else (_DRIFT / 3, _ARRIVING)
    return bool(drift < most and speed[: len(points)].max() < fastest)


@remembered(512)
def signing_hands(take: Take, clip_in: float, clip_out: float) -> tuple[Side, ...]:
    """The hand or hands that take part in this stretch of a recording."""
    seconds, paths = np.linspace(clip_in, clip_out, 12), paths_of(take)
    frames = np.round((seconds - paths.start) * paths.fps).astype(int)
    if frames[-1] < 0 or frames[0] >= paths.frames:  # the points lie in what was left out
        return Paths.of(take.body, take.clip.sampled(seconds, 30)).taking_part()
    return paths.at(np.clip(frames, 0, paths.frames - 1)).taking_part()
