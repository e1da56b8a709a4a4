"""Find a smooth way for arms that `Settling` leaves inside something, or jerks about.

`Settling` pushes each frame out by itself, which is quick and serves most signs. Here the shifts of
the hands and the swings of the elbows in all frames are found together, by least squares. The faults
are depths, gaps where something should touch, the distance from what is written, and changes in it.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ...motion.filtering import smoothed
from ...motion.vector import Array, X, Y, Z, distances, length, unit
from . import chained, touching
from .limb import HAND_BALLS, TRUNK_BALLS, Limb, trunk_radii
from .settling import DEEP, Hands, Settling

# The weight of each fault's square, where a hand's distance from its place at a key has 1.
_DEPTH, _GAP, _SLIP, _BETWEEN_KEYS = 400.0, 150.0, 5.0, 0.3
_DRIFT, _DRIFT_IN_A_HOLD, _SWERVE = 6.0, 600.0, 60.0  # from frame to frame, at 30 a second
_SWING = 0.12  # metres that count as much as a radian of an elbow's swing
_SWIVELS = (-0.3, 1.9)
_LOST = 0.06  # metres of a gap, beyond which a touch is given up
_NUDGE = 1e-4  # for slopes
_STEPS, _FRAME_STEPS = 14, 2500  # from one start, and frames times steps in all


class _Trial(NamedTuple):
    """`changes` are each hand's shift and its elbow's swing, as (frames, hands, 4)."""

    changes: Array
    cost: float
    depth: float
    missed: float
    # Half the slope of the cost, and half its curvature within each frame.
    slope: Array  # (frames, 4 * hands)
    curvature: Array  # (frames, 4 * hands, 4 * hands)


def _changed(limb: Limb, changes: Array) -> Limb:
    swivel = np.clip(limb.swivel + changes[:, 3] / _SWING, *_SWIVELS)
    # Turning the hand into its range moves the wrist, which the arm must then follow.
    return replace(limb.moved(changes[:, :3]), swivel=swivel).armed(True).armed(True)


class Untangling:
    def __init__(self, settling: Settling) -> None:
        self.settling, self.body = settling, settling.body
        self.sides, self.limbs = list(settling.written), list(settling.written.values())
        self.frames = frames = settling.frames
        self.steps_left = max(_FRAME_STEPS // len(frames), 2)
        # Each hand as it is, and nudged in each of its four ways.
        self.fivefold = [limb[np.tile(frames, 5)] for limb in self.limbs]
        held = [
            settling.on_body[side] * _SLIP + settling.keyed + _BETWEEN_KEYS for side in self.sides
        ]
        self.weights = np.repeat(np.stack(held, axis=1)[..., None], 4, axis=2)
        self.weights[..., 3] = _BETWEEN_KEYS

        rate = settling.sign.fps / 30
        moves = np.max([np.abs(np.diff(own.balls, axis=0)).max((1, 2)) for own in self.limbs], 0)
        drifts = np.where(moves < 1e-6, _DRIFT_IN_A_HOLD, _DRIFT) * rate**2
        swerves = np.full(max(len(frames) - 2, 0), _SWERVE * rate**4)
        # The curvature of those two costs: in a frame, towards the next, and towards the one after.
        self.bands = [np.zeros(max(len(frames) - apart, 0)) for apart in range(3)]
        for weights, factors in ((drifts, (-1, 1)), (swerves, (1, -2, 1))):
            for one, two in combinations_with_replacement(range(len(factors)), 2):
                share = weights * factors[one] * factors[two]
                self.bands[two - one][one : one + len(weights)] += share

        self.pinned = np.flatnonzero(settling.on_hand) if len(self.limbs) == 2 else frames[:0]
        if len(self.pinned):  # The balls that touch as written should stay side by side.
            pairs = touching.Pairs(*(limb[self.pinned] for limb in self.limbs))
            self.meeting = pairs.nearest_balls()
            rows = np.arange(len(self.pinned))
            self.apart = pairs.ours[rows, self.meeting[0]] - pairs.theirs[rows, self.meeting[1]]

    def solve(self) -> tuple[Hands, float]:
        """The hands, and the widest gap where something should touch."""
        best = None
        for start in self._starts():
            trial = self._improved(self._tried(start))
            best = trial if best is None or trial.cost < best.cost else best
            clear = best.depth < DEEP * 0.8 and best.missed < DEEP
            if self.steps_left <= 0 or (clear and not self.settling.jerks(self._hands(best))):
                break
        assert best
        return self._hands(best), best.missed

    def _hands(self, trial: _Trial) -> Hands:
        limbs = map(_changed, self.limbs, trial.changes.swapaxes(0, 1))
        return dict(zip(self.sides, limbs, strict=True))

    def _starts(self) -> Iterator[Array]:
        """Starting guesses. No small step takes one arm round the other, so several sides are
        tried.
        """
        settled = np.zeros(self.weights.shape)
        for at, (side, limb) in enumerate(zip(self.sides, self.limbs, strict=True)):
            own = self.settling.hands[side]
            settled[:, at, :3] = own.point - limb.point
            settled[:, at, 3] = (own.swivel - limb.swivel) * _SWING
        yield smoothed(settled, self.settling.sign.fps, 0.15)
        ways = [(-Y, -Y), (Z - Y, -Z), (-Y, 0 * Y), (0 * Y, -Y), (-Z, Z - Y), (-X - Y, X - Y)]
        for pair in ways[: len(ways) if len(self.limbs) == 2 else 1]:
            start = np.zeros(self.weights.shape)
            start[..., :3] = 0.07 * self.body.size * np.array(pair[: len(self.limbs)])
            yield start

    def _improved(self, trial: _Trial) -> _Trial:
        """By the steps of Levenberg and Marquardt."""
        damping, each = 3.0, np.eye(trial.slope.shape[1])
        for _ in range(min(_STEPS, self.steps_left)):
            self.steps_left -= 1
            own = trial.curvature + (self.bands[0] + damping)[:, None, None] * each
            step = chained.solved(own, self.bands[1], self.bands[2], -trial.slope)
            after = self._tried(trial.changes + step.reshape(trial.changes.shape))
            gain = 1 - after.cost / max(trial.cost, 1e-12)
            trial, damping = (after, damping / 2) if gain > 0 else (trial, damping * 6)
            if 0 <= gain < 0.01 or np.abs(step).max() < 3e-4:
                break
        return trial

    def _balls(self, changes: Array) -> tuple[list[Array], list[Array]]:
        """Each arm's balls, and their slopes by all changes, as (frames, balls, 3, 4 * hands)."""
        balls, slopes, nudges = [], [], _NUDGE * np.eye(5, 4, -1)[:, None]
        for at, limb in enumerate(self.fivefold):
            nudged = _changed(limb, (changes[:, at] + nudges).reshape(-1, 4)).balls
            nudged = nudged.reshape(5, len(changes), -1, 3)
            slope = np.zeros((*nudged.shape[1:], changes[0].size))
            slope[..., 4 * at : 4 * at + 4] = np.moveaxis(nudged[1:] - nudged[0], 0, -1) / _NUDGE
            balls.append(nudged[0])
            slopes.append(slope)
        return balls, slopes

    def _tried(self, changes: Array) -> _Trial:
        balls, slopes = self._balls(changes)
        faults = _Faults(changes.reshape(len(changes), -1), self.weights.reshape(len(changes), -1))
        for side, limb, own, slope in zip(self.sides, self.limbs, balls, slopes, strict=True):
            gaps, ways = touching.body_gaps(
                self.body, own[:, :TRUNK_BALLS], trunk_radii(limb), self.settling.head
            )
            frames, which = faults.chosen(gaps, self.settling.on_body[side], HAND_BALLS)
            faults.add_gaps(frames, gaps[frames, which], ways[frames, which], slope[frames, which])
        if len(balls) == 2:
            every = distances(*balls) - touching.room_between(*self.limbs)
            nearest = every.argmin(axis=2)
            gaps = np.take_along_axis(every, nearest[..., None], 2)[..., 0]
            frames, ours = faults.chosen(gaps, self.settling.on_hand, gaps.shape[1])
            theirs = nearest[frames, ours]
            ways = unit(balls[0][frames, ours] - balls[1][frames, theirs])
            slope = slopes[0][frames, ours] - slopes[1][frames, theirs]
            faults.add_gaps(frames, gaps[frames, ours], ways, slope)
        if len(frames := self.pinned):
            ours, theirs = self.meeting
            slips = balls[0][frames, ours] - balls[1][frames, theirs] - self.apart
            slope = slopes[0][frames, ours] - slopes[1][frames, theirs]
            faults.add(frames.repeat(3), slips.ravel(), slope.reshape(slips.size, -1), _SLIP)
        for side, own in zip(self.sides, balls, strict=True):
            # A small change can flip a wrist at the end of its range, which no slope shows.
            off = own[:, :HAND_BALLS].mean(axis=1) - self.settling.unsettled[side].centre
            jolts = length(np.diff(off, 2, axis=0)) - self.settling.jolt
            faults.cost += _DEPTH * float((np.maximum(jolts, 0) ** 2).sum())
        flat = changes.reshape(len(changes), -1)
        smooth = self.bands[0][:, None] * flat
        for apart, band in enumerate(self.bands[1:], start=1):
            smooth[:-apart] += band[:, None] * flat[apart:]
            smooth[apart:] += band[:, None] * flat[:-apart]
        cost, slope = faults.cost + float((flat * smooth).sum()), faults.slope + smooth
        return _Trial(changes, cost, faults.depth, faults.missed, slope, faults.curvature)


class _Faults:
    """A sum of weighted squares, with its slope and curvature in each frame."""

    def __init__(self, changes: Array, weights: Array) -> None:
        self.cost, self.slope = float((weights * changes**2).sum()), weights * changes
        self.curvature = weights[..., None] * np.eye(weights.shape[1])
        self.depth = self.missed = 0.0

    def chosen(self, gaps: Array, pinned: Array, touching: int) -> tuple[Array, Array]:
        """The frames and balls to correct: those that are inside something, and at pinned frames
        the nearest of the first `touching` balls.
        """
        wrong, frames = gaps < 0, np.flatnonzero(pinned)
        wrong[frames, gaps[frames, :touching].argmin(axis=1)] = True
        self.depth = max(self.depth, -float(gaps.min()))
        self.missed = max(self.missed, float(gaps[frames, :touching].min(axis=1).max(initial=0)))
        return np.nonzero(wrong)  # type: ignore[return-value]

    def add_gaps(self, frames: Array, gaps: Array, ways: Array, slopes: Array) -> None:
        """Each gap widens along its way, and has the slopes of that as (3, changes)."""
        along = (ways[:, None] @ slopes)[:, 0] * (gaps < _LOST)[:, None]
        self.add(frames, np.minimum(gaps, _LOST), along, np.where(gaps < 0, _DEPTH, _GAP))

    def add(self, frames: Array, values: Array, slopes: Array, weights: Array | float) -> None:
        weighted = slopes * np.reshape(weights, (-1, 1))
        self.cost += float(np.sum(weights * values**2))
        present, firsts = np.unique(frames, return_index=True)  # the frames are in order
        self.slope[present] += np.add.reduceat(weighted * values[:, None], firsts)
        self.curvature[present] += np.add.reduceat(weighted[:, :, None] * slopes[:, None], firsts)
