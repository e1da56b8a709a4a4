"""Where the hands go in a recording. The code that finds the sign in it works on these paths."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.roles import FINGERS, SIDES, Side
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..motion.vector import Array, length
from ..support.caches import remembered

# Lengths are metres on a body of usual size; heights count from the shoulder.
SURELY_RESTING = -0.38  # no sign is made this low
MAYBE_RESTING = -0.27  # A hand rests no higher than this, unless its take shows that it does.
RISE = 0.12  # the least that a hand comes up from rest to sign
STILL_SPEED = 0.11  # metres a second

# Hands may also rest on a desk, or folded before the body.
_HIGHEST_REST = -0.12
# A hand is still at such a rest within the first, and has left it from the second.
_IN_PLACE, _AWAY = 0.05, 0.13
_WAIT = 0.4  # seconds for which hands lie there, which is longer than a trimmed sign's holds


@dataclass(frozen=True)
class HandPath:
    """One hand through a clip."""

    points: Array  # (frames, points, 3): the palm centre, the wrist and the fingertips
    arm: Array  # (frames, 3): from the shoulder to the wrist
    height: Array  # of the palm; in `paths_of`, a hand counts as low wherever it rests
    speed: Array  # of the fastest point, smoothed
    palm_speed: Array

    def __len__(self) -> int:
        return len(self.height)

    def __getitem__(self, frames: slice | Array) -> "HandPath":
        parts = self.points, self.arm, self.height, self.speed, self.palm_speed
        return HandPath(*(own[frames] for own in parts))

    @property
    def palm(self) -> Array:
        return self.points[:, 0]

    def travel(self) -> float:
        """How far the palm goes."""
        return float(length(np.diff(self.palm, axis=0)).sum())

    def activity(self) -> float:
        """How far the busiest point goes, which may be a fingertip of a hand that stays in place."""
        return float(length(np.diff(self.points, axis=0)).sum(axis=0).max())

    def starts_at_rest(self) -> bool:
        first, last = self.height[[0, -1]]
        # At waist height, a hand may be resting or signing. One that returns there was resting.
        resting = first < SURELY_RESTING or max(first, last) < MAYBE_RESTING
        return bool(resting and self.height.max() > first + RISE)

    @cached_property
    def effort(self) -> float:
        """Above 1 for a hand that is held up, or that moves about and is not hanging."""
        raised = (self.height.max() - SURELY_RESTING) / (MAYBE_RESTING - SURELY_RESTING)
        travel = length(np.ptp(self.palm, axis=0)) / RISE
        return float(max(raised, min(travel, 1 + raised)))


class Paths(NamedTuple):
    """Both hands through a stretch of a clip."""

    right: HandPath
    left: HandPath
    start: float  # seconds of the clip
    fps: float

    @classmethod
    def of(cls, body: Body, clip: Clip, start: float = 0.0) -> "Paths":
        parts = ["UpperArm", "Hand:middle", "Hand", *(f"{finger}Distal:end" for finger in FINGERS)]
        places = body.positions(clip, ["hips", *(side + part for side in SIDES for part in parts)])
        hands = (places[:, 1:] - places[:, :1]).reshape(len(clip), 2, len(parts), 3) / body.size
        hands = quat.rotate(quat.inverse(body.facing), hands.reshape(-1, 3)).reshape(hands.shape)
        points, arms = hands[:, :, 1:], hands[:, :, 2] - hands[:, :, 0]
        height = points[:, :, 0, 2] - hands[:, :, 0, 2].mean(axis=1, keepdims=True)
        # Speed over about a tenth of a second, in which sensor jitter cancels out.
        frames, reach = np.arange(len(clip)), max(1, round(0.05 * clip.fps))
        before, after = np.maximum(frames - reach, 0), np.minimum(frames + reach, len(clip) - 1)
        seconds = np.maximum(after - before, 1) / clip.fps
        speeds = length(points[after] - points[before]) / seconds[:, None, None]
        right, left = (
            HandPath(
                points[:, i], arms[:, i], height[:, i], speeds[:, i].max(axis=1), speeds[:, i, 0]
            )
            for i in range(2)
        )
        return cls(right, left, start, clip.fps)

    @property
    def frames(self) -> int:
        return len(self.right)

    @property
    def end(self) -> float:
        return self.seconds(self.frames - 1)

    def seconds(self, frame: float) -> float:
        return self.start + frame / self.fps

    def hand(self, side: Side) -> HandPath:
        return self.right if side == "right" else self.left

    def part(self, first: int, stop: int) -> "Paths":
        if (first, stop) == (0, self.frames):
            return self
        return Paths(self.right[first:stop], self.left[first:stop], self.seconds(first), self.fps)

    def at(self, frames: Array) -> "Paths":
        return self._replace(right=self.right[frames], left=self.left[frames])

    def taking_part(self) -> tuple[Side, ...]:
        """The hands that sign, or else the one that does the most."""
        efforts = {side: self.hand(side).effort for side in SIDES}
        return tuple(side for side in SIDES if efforts[side] > 1) or (
            max(SIDES, key=efforts.__getitem__),
        )

    def signing(self) -> list[HandPath]:
        """Nothing for a sign of the head or the body alone."""
        return [hand for hand in (self.right, self.left) if hand.effort > 1]

    def timing(self) -> list[HandPath]:
        """The signing hands whose movement shows when the sign is made. A still, raised hand does
        not.
        """
        hands = self.signing()
        moving = [hand for hand in hands if length(np.ptp(hand.points, axis=0)).max() > RISE / 2]
        return moving if any(hand.starts_at_rest() for hand in moving) else hands


def leading(flags: Array) -> int:
    """How many flags are set before the first that is not."""
    return len(flags) if flags.all() else int(flags.argmin())


def runs(flags: Array) -> list[tuple[int, int]]:
    """The first frame of each run of set flags, and the frame after its last."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def paths_of(take: Take) -> Paths:
    """The performed part of a take, thinned to about 30 frames a second."""
    return _thinned(take.clip, take.body, take.performed)


@remembered(128)
def _thinned(clip: Clip, body: Body, frames: range) -> Paths:
    step = max(1, int(clip.fps / 29))
    thinned = replace(clip[frames.start : frames.stop : step], fps=clip.fps / step)
    return _with_rest_lowered(Paths.of(body, thinned, frames.start / clip.fps))


def _with_rest_lowered(paths: Paths) -> Paths:
    """Lower the heights of hands that rest high, as on a desk, so that they count as resting.

    That is where both wait alike before a sign and in the same place after it. Only that place is
    lowered, so a hand that signs at the same height is still raised.
    """
    hands = paths.right, paths.left
    if not MAYBE_RESTING - RISE / 4 < max(hand.height[0] for hand in hands) < _HIGHEST_REST:
        return paths
    if all(length(np.ptp(hand.palm, axis=0)) < _AWAY for hand in hands):
        return paths  # the sign is made in that place
    still = np.maximum(paths.right.palm_speed, paths.left.palm_speed) < STILL_SPEED
    wait = _WAIT * paths.fps
    waits = [(first, stop) for first, stop in runs(still) if stop - first >= wait]
    if len(waits) < 2 or waits[0][0] > wait or waits[-1][1] < paths.frames - wait:
        return paths
    before, after = slice(*waits[0]), slice(*waits[-1])
    right, left = (
        (hand.points[before].mean(axis=0) + hand.points[after].mean(axis=0)) / 2 for hand in hands
    )
    # Hands that are not mirror images belong to a sign, as when one stands on the other.
    if length(right * (-1, 1, 1) - left).mean() > RISE * 2 / 3:
        return paths
    lowered = []
    for hand, rest in zip(hands, (right, left), strict=True):
        away = length(hand.points - rest).max(axis=1)
        if max(away[before].min(), away[after].min()) > _IN_PLACE:
            return paths
        there = np.interp(away, (_IN_PLACE, _AWAY), (1, 0))
        drop = there * np.maximum(hand.height - SURELY_RESTING + RISE / 4, 0)
        lowered.append(replace(hand, height=hand.height - drop))
    return paths._replace(right=lowered[0], left=lowered[1])
