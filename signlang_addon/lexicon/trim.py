"""Find a sign inside its recording, and the hands that make it."""

from dataclasses import dataclass, replace

import numpy as np

from ..motion.body import Body
from ..motion.roles import FINGERS, SIDES, Side
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..motion.vector import Array, length
from ..support.caches import remembered

# Lengths are metres on a body of usual size; heights count from the shoulder.
_SURELY_RESTING = -0.38  # no sign is made this low
_MAYBE_RESTING = -0.27  # nor does a hand rest higher than this
_RISE = 0.12  # the least that a hand comes up from rest to sign
_STILL_SPEED = 0.11  # metres a second
_STILL_DRIFT = 0.04
_SETTLING = 0.16  # the farthest that a hand travels into place once it is up
_BETWEEN_STROKES = 0.8  # seconds near rest, beyond which what came before was a false start

_LEADING_HOLD, _TRAILING_HOLD, _STATIC_SIGN = 0.1, 0.2, 0.4  # seconds that are kept


@dataclass(frozen=True)
class _Path:
    """One hand through a clip."""

    points: Array  # (frames, points, 3): the palm centre, the wrist and the fingertips
    height: Array  # of the palm
    speed: Array  # of the fastest point, smoothed
    palm_speed: Array

    @classmethod
    def both(cls, body: Body, clip: Clip) -> dict[Side, "_Path"]:
        parts = ["UpperArm", "Hand:middle", "Hand", *(f"{finger}Distal:end" for finger in FINGERS)]
        places = body.places(clip, ["hips", *(side + part for side in SIDES for part in parts)])
        hands = (places[:, 1:] - places[:, :1]).reshape(len(clip), 2, len(parts), 3) / body.size
        points = hands[:, :, 1:]
        height = points[:, :, 0, 2] - hands[:, :, 0, 2].mean(axis=1, keepdims=True)
        # Speed over about a tenth of a second, in which sensor jitter cancels out.
        frames, reach = np.arange(len(clip)), max(1, round(0.05 * clip.fps))
        before, after = np.maximum(frames - reach, 0), np.minimum(frames + reach, len(clip) - 1)
        seconds = np.maximum(after - before, 1) / clip.fps
        speeds = length(points[after] - points[before]) / seconds[:, None, None]
        return {
            side: cls(points[:, i], height[:, i], speeds[:, i].max(axis=1), speeds[:, i, 0])
            for i, side in enumerate(SIDES)
        }

    def __getitem__(self, frames: slice | Array) -> "_Path":
        return _Path(
            self.points[frames], self.height[frames], self.speed[frames], self.palm_speed[frames]
        )

    def starts_at_rest(self) -> bool:
        first, last = self.height[[0, -1]]
        # At waist height, a hand may be resting or signing. One that returns there was resting.
        resting = first < _SURELY_RESTING or max(first, last) < _MAYBE_RESTING
        return bool(resting and self.height.max() > first + _RISE)

    def arrival(self, fps: float) -> int:
        """The frame at which the rise from rest is over."""
        if not self.starts_at_rest():
            return 0
        up = int(np.argmax(self.height > self.height[0] + _RISE))
        top = up + _leading(np.diff(self.height[up:]) > 0)
        speed = self.palm_speed[up:]
        # The rise ends at a stop, or at a deep dip in speed once the hand is up. Signers hesitate
        # on the way up too.
        turning = np.append(np.diff(speed) >= 0, True) & (np.arange(len(speed)) >= top - up - 1)
        slowed = speed < 0.35 * np.maximum.accumulate(speed)
        still = _STILL_SPEED * max(1, 24 / fps) ** 1.5  # few frames blur a brief stop
        stops = slowed & (turning | (self.speed[up:] < still))
        stops &= self.height[up:] > min(_SURELY_RESTING, self.height[top] - 0.01)
        if not stops.any():
            return top
        stop = up + int(np.argmax(stops))
        beyond = length(np.diff(self.points[top : stop + 1, 0], axis=0)).sum()
        sunk = self.height[top] - self.height[stop] > _SETTLING / 2
        return top if beyond > _SETTLING or (stop > top and sunk) else stop

    def first_stroke(self, fps: float) -> int | None:
        """The frame at which the hand sets off, if it comes back to rest and soon sets off again.

        Rest is then a place in the sign, and the way from there is a stroke, not a preparation.
        """
        away = length(self.points[:, 0] - self.points[0, 0])
        out = np.flatnonzero(away > _RISE)
        for gap in np.flatnonzero(np.diff(out) > 1) if self.starts_at_rest() else ():
            if away[out[gap] : out[gap + 1]].min() < _RISE / 2:
                soon = out[gap + 1] - out[gap] < _BETWEEN_STROKES * fps
                return int(np.flatnonzero(away[: out[0]] < _STILL_DRIFT / 4)[-1]) if soon else None
        return None

    def hold(self, frames: slice, fps: float) -> int:
        """For how many of these frames the hand stays as it is at first."""
        points, still = self.points[frames], self.speed[frames] < _STILL_SPEED
        still[: round(0.2 * fps)] |= self.speed[frames][: round(0.2 * fps)] < 3 * _STILL_SPEED
        drift = length(points - points[0]).max(axis=1)
        count = _leading(still & (drift < _STILL_DRIFT))
        creeps = count and drift[count - 1] * fps / count > 0.7 * _STILL_SPEED  # a slow movement
        return 0 if creeps else count


def _leading(flags: Array) -> int:
    return len(flags) if flags.all() else int(np.argmin(flags))


@remembered(32)
def _whole(take: Take) -> tuple[Clip, dict[Side, _Path]]:
    """The performed part of a take, thinned to about 30 frames a second, and its hands' paths."""
    step = max(1, int(take.clip.fps / 29))
    clip = replace(
        take.clip[take.performed.start : take.performed.stop : step], fps=take.clip.fps / step
    )
    return clip, _Path.both(take.body, clip)


@remembered(512)
def find_in_out(take: Take) -> tuple[float, float]:
    """The in and out points in seconds: all of the sign's movement, and little else."""
    if take.trimmed:
        return 0.0, take.clip.duration
    performed = take.performed
    start, end = performed[0] / take.clip.fps, performed[-1] / take.clip.fps
    clip, paths = _whole(take)
    hands = [paths[side] for side in _taking_part(paths)]
    if all(_effort(hand) <= 1 for hand in hands):  # a sign of the head or the body alone
        return start, end
    strokes = (hand.first_stroke(clip.fps) for hand in hands)
    first = min(
        [*(hand.arrival(clip.fps) for hand in hands), *(at for at in strokes if at is not None)]
    )
    last = len(clip) - 1 - min(hand[::-1].arrival(clip.fps) for hand in hands)
    if last - first < 0.1 * clip.fps < len(clip) - 1:  # one sweep up and down: keep its upper part
        height = np.max([hand.height for hand in hands], axis=0)
        high = np.flatnonzero(height >= height.min() + 0.6 * np.ptp(height))
        first, last = int(high[0]), int(high[-1])
    elif first < last:
        first, last = _without_long_holds(hands, first, last, clip.fps)
    first, last = sorted((first, last))
    if (
        clip.fps < take.clip.fps and first < last
    ):  # the movement may begin in a frame that was left out
        first = max(first - 1, 0)
    return start + first / clip.fps, end if last == len(clip) - 1 else start + last / clip.fps


def _without_long_holds(hands: list[_Path], first: int, last: int, fps: float) -> tuple[int, int]:
    span = slice(first, last + 1)
    speed = np.max([hand.speed[span] for hand in hands], axis=0)
    backwards = slice(len(hands[0].speed) - 1 - last, len(hands[0].speed) - first)
    leading = min(hand.hold(span, fps) for hand in hands)
    trailing = min(hand[::-1].hold(backwards, fps) for hand in hands)
    static = round(_STATIC_SIGN * fps)
    drift = max(length(hand.points[span] - hand.points[first]).max() for hand in hands)
    if leading + trailing >= len(speed) > static + 1 and drift < 1.5 * _STILL_DRIFT:
        # The sign is one hold, of which the calmest part is kept.
        calmest = first + int(np.argmin(np.convolve(speed, np.ones(static + 1), "valid")))
        return calmest, calmest + static
    if leading + trailing >= len(speed):
        return first, last
    cut_first = first + max(0, leading - round(_LEADING_HOLD * fps))
    cut_last = min(last, max(last - trailing + round(_TRAILING_HOLD * fps), cut_first + static))
    return max(first, min(cut_first, cut_last - static)), cut_last


def _effort(path: _Path) -> float:
    """Above 1 for a hand that is held up, or that moves about and is not hanging."""
    raised = (path.height.max() - _SURELY_RESTING) / (_MAYBE_RESTING - _SURELY_RESTING)
    travel = length(np.ptp(path.points[:, 0], axis=0)) / _RISE
    return float(max(raised, min(travel, 1 + raised)))


def _taking_part(paths: dict[Side, _Path]) -> tuple[Side, ...]:
    efforts = {side: _effort(path) for side, path in paths.items()}
    return tuple(side for side in SIDES if efforts[side] > 1) or (
        max(SIDES, key=efforts.__getitem__),
    )


@remembered(512)
def signing_hands(take: Take, clip_in: float, clip_out: float) -> tuple[Side, ...]:
    """The hand or hands that take part in this stretch of a recording."""
    if take.clip.duration > 20:  # a long take of many signs is not worth going through
        return _taking_part(
            _Path.both(take.body, take.clip.sampled(np.linspace(clip_in, clip_out, 12), 30))
        )
    clip, paths = _whole(take)
    frames = (np.linspace(clip_in, clip_out, 12) - take.performed[0] / take.clip.fps) * clip.fps
    frames = np.clip(np.round(frames), 0, len(clip) - 1).astype(int)
    return _taking_part({side: path[frames] for side, path in paths.items()})
