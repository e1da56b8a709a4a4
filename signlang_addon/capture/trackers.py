"""Solve trackers and gloves onto a body, after SLHuman and Wang and Gao (docs/methods.md)."""

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.filtering import mended, mended_rotations, presence, without_spikes
from ..motion.handshapes import handshape
from ..motion.reaching import PlacedHand, reacher_of
from ..motion.roles import SIDES, Side, sided
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..motion.vector import Array, X, Z, length, unit
from ..support.errors import SignLangError
from .arms import MeasuredArm, lost_hand, with_arms
from .calibration import Calibration
from .gloves import glove_shape, wrist_turn
from .readings import Readings, Tracker

# The most that counts as noise, in metres and radians. Anything beyond it is movement.
_JITTER, _ANGLE_JITTER = 0.006, np.radians(2.5)
_LEAP = 0.15  # No hand goes this many metres and back within two records.
_OUT_OF_REACH = 0.05


def _mended(tracker: Tracker, fps: float) -> tuple[Tracker, Array]:
    if len(tracker.position) == 1:
        return tracker, tracker.seen
    seen = without_spikes(tracker.position, tracker.seen, _LEAP * max(1, 30 / fps))
    position = mended(np.nan_to_num(tracker.position), seen, fps, _JITTER)
    rotation = mended_rotations(np.nan_to_num(tracker.rotation), seen, fps, _ANGLE_JITTER)
    return Tracker(position, rotation), seen


def _mended_glove(glove: Array, fps: float) -> Array:
    if len(glove) == 1:
        return glove
    result, present = glove.copy(), ~np.isnan(glove)
    patterns = {
        present[:, sensor].tobytes(): present[:, sensor] for sensor in range(glove.shape[1])
    }
    for seen in (seen for seen in patterns.values() if seen.any()):
        sensors = (present == seen[:, None]).all(axis=0)
        values = np.nan_to_num(glove[:, sensors])[..., None]
        result[:, sensors] = mended(values, seen, fps, _ANGLE_JITTER)[..., 0]
    return result


class _ToChest:
    """Converts from the trackers' space to that of a body's chest, in each record."""

    def __init__(self, readings: Readings, calibration: Calibration, body: Body) -> None:
        self.calibration, self.body, left = calibration, body, reacher_of(body, "left")
        # A distance is the same on another person, but not on a doll or a giant.
        self.scale = 1.0 if 0.7 < body.size < 1.4 else body.size
        if calibration.arm:
            self.scale = left.arm.span / calibration.arm
        aside = calibration.half_width * self.scale - body.half_shoulders
        self.hanging = -Z * np.sqrt(max(left.arm.span**2 - aside**2, 0.8 * left.arm.span**2))
        self.turn, self.collar = quat.IDENTITY[None], np.zeros((1, 3))
        self.moves = "body" in readings.trackers and bool(readings.trackers["body"].seen.any())
        if calibration.body and self.moves:
            now, heading = _mended(readings.trackers["body"], readings.fps)[0], calibration.heading
            self.turn = quat.mul(
                quat.mul(heading, now.rotation),
                quat.inverse(quat.mul(heading, calibration.body.rotation)),
            )
            worn = self._standing(calibration.body.position)
            self.collar = self._standing(now.position) - quat.rotate(self.turn, worn)

    def _standing(self, read: Array) -> Array:
        return self.hanging + self.scale * self.calibration.position(read)

    def carrying(self, clip: Clip) -> Clip:
        """The clip with the trunk where the body's tracker has it."""
        if not self.moves:
            return clip
        body = self.body
        turn = quat.mul(quat.mul(body.facing, self.turn), quat.inverse(body.facing))
        pivot = body.positions(body.stance, [body.top])[0]
        shift = body.from_own(self.collar) - pivot - quat.rotate(turn, body.collar - pivot)
        return body.with_hips_at(body.with_trunk_turned(clip, turn), body.home + shift)

    def point(self, read: Array) -> Array:
        return quat.rotate(quat.inverse(self.turn), self._standing(read) - self.collar)

    def rotation(self, side: Side, read: Array) -> Array:
        return quat.relative(self.turn, self.calibration.rotation(side, read))


def _arm(readings: Readings, space: _ToChest, body: Body, side: Side) -> tuple[MeasuredArm, Array]:
    fps, hand = readings.fps, reacher_of(body, side).hand
    tracker, seen = _mended(readings.trackers[side], fps)
    wrist, rotation = space.point(tracker.position), space.rotation(side, tracker.rotation)
    glove = _mended_glove(readings.gloves[side], fps)
    forearm, trust = quat.rotate(rotation, sided(side, X)), np.zeros(len(wrist))
    if (turn := wrist_turn(glove)) is not None:  # the tracker is above the wrist, on the forearm
        rotation, trust = quat.mul(rotation, sided(side, turn)), trust + 1
    if (second := readings.trackers.get(f"{side}_forearm")) and second.seen.any():
        second, there = _mended(second, fps)
        way = wrist - space.point(second.position)
        there = there & (length(way) > 0.04 * space.scale)
        if there.any():
            forearm, trust = unit(way), np.maximum(trust, presence(there, fps))
    worn = not np.isnan(glove[:, :20]).all()
    shape = (
        glove_shape(glove)
        if worn
        else np.broadcast_to(handshape("relaxed", hand), (len(glove), 5, 4, 4))
    )
    placed = PlacedHand(side, hand, wrist, rotation, shape)
    return MeasuredArm(placed, presence(seen, fps), forearm, trust), seen


def solve(readings: Readings, calibration: Calibration, body: Body) -> Take:
    """A frame for each record."""
    if not any(readings.trackers[side].seen.any() for side in SIDES):
        raise SignLangError(f"{readings.name}: no record has a reading for either hand.")
    space, arms, warnings = _ToChest(readings, calibration, body), {}, list(readings.warnings)
    if space.moves and calibration.body is None:
        warnings.append(
            f"{readings.name}: the stance has no reading of the body's tracker, so it is not used."
        )
    for side in SIDES:
        if readings.trackers[side].seen.any():
            arms[side], seen = _arm(readings, space, body, side)
            _, back, up = arms[side].hand.wrist[seen].T / body.size
            if (up > -0.3).any() and np.median(back[up > -0.3]) > 0.15:
                behind = f"{readings.name}: the {side} hand signs behind the back."
                if readings.usual_stance is None:  # else the format has fixed the axes
                    raise SignLangError(
                        f"{behind} x must point forward, y to the signer's left and z up, "
                        "and the hands must not be swapped."
                    )
                warnings.append(f"{behind} Check the stance.")
            warnings += lost_hand(readings.name, side, seen, readings.fps)
            own = reacher_of(body, side)
            beyond = length(sided(side, arms[side].hand.wrist) - own.girdle[1])[seen] - own.arm.span
            if beyond.max() > _OUT_OF_REACH * body.size:
                warnings.append(
                    f"{readings.name}: the {side} hand goes {beyond.max() * 100:.0f} cm out of this "
                    "rig's reach. Check the stance, or give the length of the performer's arm."
                )
    clip = space.carrying(with_arms(body, arms, len(readings), readings.fps))
    return Take(clip, body, warnings=tuple(warnings))


def latest_pose(recent: Readings, calibration: Calibration, body: Body) -> Clip:
    """The last record alone. Those before it only stand in for trackers that have dropped out."""
    last = recent.latest()
    space = _ToChest(last, calibration, body)
    arms = {side: _arm(last, space, body, side)[0] for side in SIDES if last.trackers[side].seen[0]}
    return space.carrying(with_arms(body, arms, 1, recent.fps))
