"""Tell a sign from what else its take holds: calibration poses, false starts and further attempts."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..motion.space import ARM_LENGTH
from ..motion.vector import Array, distances, length
from .paths import MAYBE_RESTING, RISE, STILL_SPEED, SURELY_RESTING, HandPath, Paths, leading, runs

# Shares of an arm's length: the reach of a straight arm, and how far to the side a wrist is in an
# A-pose and in a T-pose.
_STRAIGHT, _SPREAD, _LEVEL = 0.9, 0.55, 0.85
_POSED = 0.2  # seconds for which a calibration pose is held at least
# Seconds that the hands spend near rest between strokes. After less than the first the same sign
# usually goes on, and after more than the second it never does.
_REBOUND, _PAUSE = 0.8, 2.0
_SWING = 0.22  # metres within which a hanging hand only shifts about
_STROKE = 1.2  # seconds; a movement that takes longer is not repeated within one sign


def _spread(paths: Paths) -> Array:
    """How far out to its own side the nearer wrist is, as a share of an arm's length."""
    return np.minimum(-paths.right.arm[:, 0], paths.left.arm[:, 0]) / ARM_LENGTH


def in_calibration_pose(paths: Paths) -> Array:
    """For each frame, whether both arms are straight and spread, as in a T-pose or an A-pose."""
    reach = np.minimum(length(paths.right.arm), length(paths.left.arm)) / ARM_LENGTH
    return (reach > _STRAIGHT) & (_spread(paths) > _SPREAD)


def without_calibration(paths: Paths) -> tuple[int, int]:
    """The frames that are left when a calibration pose, with the way into and out of it, is cut."""
    posed, spread = in_calibration_pose(paths), _spread(paths)
    if not posed.any():
        return 0, paths.frames
    height = np.maximum(paths.right.height, paths.left.height)
    speed = np.maximum(paths.right.palm_speed, paths.left.palm_speed)
    free = np.ones(paths.frames, bool)
    for first, stop in runs(posed):
        held = (speed[first:stop] < 2 * STILL_SPEED).sum() >= _POSED * paths.fps
        if not held and 0 < first < stop < paths.frames:
            continue
        since = first - _lowering(spread[:first][::-1], speed[:first][::-1])
        until = stop + _lowering(spread[stop:], speed[stop:])
        # Arms that spread out of a sign, or close into one, are part of it, as in BIG.
        apart = all(
            height[at] < MAYBE_RESTING for at in (since - 1, until) if 0 <= at < paths.frames
        )
        at_an_end = first == 0 or stop == paths.frames
        if apart or (at_an_end and spread[first:stop].max() > _LEVEL):
            free[since:until] = False
    signing = {own: int((height[slice(*own)] > MAYBE_RESTING).sum()) for own in runs(free)}
    best = max(signing, key=signing.__getitem__, default=None)
    return best if best and signing[best] > _POSED * paths.fps else (0, paths.frames)


def _lowering(spread: Array, speed: Array) -> int:
    """For how many frames arms that leave a calibration pose are on their way."""
    slowing = np.append(np.diff(speed) < 0, False) & (speed > STILL_SPEED)
    near = leading(spread > _SPREAD - 0.1)
    peak = near + leading(np.diff(speed[near:]) > 0)
    return peak + leading(slowing[peak:])


class Attempts(NamedTuple):
    """Each time that the hands leave rest to sign and come back."""

    stretches: list[tuple[int, int]]  # frames, with a share of the rest before and after
    chosen: int  # the index of the first whole one


def strokes_of(hands: list[HandPath]) -> list[tuple[int, int]]:
    """The first and the stop frame of each stretch in which some hand is away from rest."""
    lifted = np.zeros(len(hands[0]))
    for hand in hands:
        if hand.height.min() > MAYBE_RESTING:
            return [(0, len(hand))]
        ends = [at for at in (0, -1) if hand.height[at] < MAYBE_RESTING] or [
            int(hand.height.argmin())
        ]
        away = length(hand.palm[:, None] - hand.palm[ends]).min(axis=1)
        # A hand that comes down as low as it rested is at rest, though it lands elsewhere.
        low = hand.height < hand.height[ends].max() + RISE / 4
        lifted = np.maximum(lifted, np.where(low & (hand.palm_speed < STILL_SPEED), 0, away))
    found = []
    for first, stop in runs(lifted > RISE / 2):
        raised = max(hand.height[first:stop].max() for hand in hands) > SURELY_RESTING
        if lifted[first:stop].max() > (RISE if raised else _SWING):
            out = np.flatnonzero(lifted[first:stop] > RISE)
            found.append((first + int(out[0]), first + int(out[-1]) + 1))
    return found


def attempts_in(paths: Paths) -> Attempts:
    hands, fps = paths.timing(), paths.fps
    strokes = strokes_of(hands) if hands else []
    if len(strokes) < 2:
        return Attempts([(0, paths.frames)], 0)
    palms = np.stack([hand.palm for hand in hands], axis=1)
    height = np.max([hand.height for hand in hands], axis=0)

    def within(one: tuple[int, int], other: tuple[int, int]) -> bool:
        """Whether the hands go nowhere in one stretch that they do not go in the other."""
        ours, theirs = (palms[a : b : 1 + (b - a) // 200].swapaxes(0, 1) for a, b in (one, other))
        return bool(distances(ours, theirs).min(axis=2).max() < RISE)

    def signs(own: tuple[int, int]) -> bool:
        return bool(height[slice(*own)].max() > min(MAYBE_RESTING, height.max() - RISE))

    def goes_on(one: tuple[int, int], other: tuple[int, int]) -> bool:
        pause, forth, back = (other[0] - one[1]) / fps, within(one, other), within(other, one)
        if pause < _REBOUND:
            return not (forth and back and min(b - a for a, b in (one, other)) > _STROKE * fps)
        return pause < _PAUSE and signs(one) and signs(other) and not (forth or back)

    groups = [[strokes[0]]]
    for one, other in pairwise(strokes):
        # A stroke that begins the sign anew is no further part of it.
        anew = (
            len(groups[-1]) > 1
            and (other[0] - one[1]) / fps >= _REBOUND
            and within(other, groups[-1][0])
        )
        if goes_on(one, other) and not anew:
            groups[-1].append(other)
        else:
            groups.append([other])
    spans = [(group[0][0], group[-1][1]) for group in groups]
    travels = [length(np.diff(palms[slice(*own)], axis=0)).sum() * signs(own) for own in spans]
    fullest = int(np.argmax(travels))
    longest = max((own[1] - own[0]) * signs(own) for own in spans)
    whole = (
        index
        for index, own in enumerate(spans)
        if travels[index] >= 0.8 * travels[fullest]
        and own[1] - own[0] >= 0.6 * longest
        and within(spans[fullest], own)
    )
    chosen = next(whole, fullest)
    # Attempts are cut apart where the hands are lowest between them.
    cuts = [one[1] + int(height[one[1] : other[0]].argmin()) for one, other in pairwise(spans)]
    return Attempts(
        list(zip([0, *cuts], [*(cut + 1 for cut in cuts), paths.frames], strict=True)), chosen
    )
