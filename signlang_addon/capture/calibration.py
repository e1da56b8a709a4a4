"""Find the signer among the trackers, from a stance: arms hanging straight, palms to the thighs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..motion import quat
from ..motion.roles import SIDES, Side, other, sided
from ..motion.vector import Array, X, Z, length
from ..support.errors import SignLangError
from .readings import Readings, Tracker

_OPENING = 0.2  # seconds at the start of a take that may show the stance
# A take's opening is only roughly the stance, so differences below these are ignored.
_SAME_PLACE, _SAME_HEADING, _SAME_MOUNTING = 0.15, np.radians(20), np.radians(45)
_USUAL_WIDTH = 0.4  # between hanging wrists
_HANGING = {side: quat.from_axes(-Z, sided(side, X)) for side in SIDES}


@dataclass(frozen=True)
class Calibration:
    origin: Array  # midway between the hanging wrists
    heading: Array  # the turn that makes the signer face -Y
    half_width: float  # between those wrists
    mountings: Mapping[Side, Array]  # from each hand's tracker to its hand
    body: Tracker | None  # the body's tracker in the stance, as one record
    arm: float | None = None  # the performer's, from the shoulder to the wrist, if it is known

    @classmethod
    def of(cls, stance: Mapping[str, Tracker]) -> "Calibration":
        right, left = (stance[side].position[0] for side in SIDES)
        across = left - right
        heading = quat.about(Z, -np.arctan2(across[1], across[0]))
        mountings = {
            side: quat.relative(quat.mul(heading, stance[side].rotation[0]), _HANGING[side])
            for side in SIDES
        }
        return cls(
            (right + left) / 2,
            heading,
            float(length(across[:2])) / 2,
            mountings,
            stance.get("body"),
        )

    def rotation(self, side: Side, read: Array) -> Array:
        """A hand's tracker as a bone rotation. The right hand's bone points against its X."""
        turn = quat.mul(quat.mul(self.heading, read), self.mountings[side])
        return turn if side == "left" else quat.mul(turn, quat.about(Z, np.pi))

    def position(self, read: Array) -> Array:
        return quat.rotate(self.heading, read - self.origin)


def _held(readings: Readings, records: slice) -> dict[str, Tracker]:
    """The middle reading of each tracker that is there."""
    held = {}
    for name, tracker in readings.trackers.items():
        if (seen := tracker.seen[records]).any():
            position, rotation = (part[records][seen] for part in tracker)
            held[name] = Tracker(np.median(position, axis=0)[None], quat.mean(rotation)[None])
    never = [side for side in SIDES if not readings.trackers[side].seen.any()]
    if len(never) == 1 and other(never[0]) in held and readings.usual_stance is None:
        # One hand says nothing of the heading, so the performer is taken to face along x.
        place = held[other(never[0])].position + sided(never[0], X) * _USUAL_WIDTH
        held[never[0]] = Tracker(place, _HANGING[never[0]][None])
    return held


def _hangs(stance: Mapping[str, Tracker], readings: Readings) -> bool:
    """Whether both hands are level, a body's width apart, and as low as they ever get."""
    if not stance.keys() >= set(SIDES):
        return False
    right, left = (stance[side].position[0] for side in SIDES)
    heights = (readings.trackers[side].position[readings.trackers[side].seen, 2] for side in SIDES)
    lowest = min(np.quantile(own, 0.02) for own in heights if len(own))
    level = abs(right[2] - left[2]) < 0.1 and min(right[2], left[2]) < lowest + 0.08
    return bool(level and 0.2 < length(right - left) < 0.9)


def _apart(stance: Mapping[str, Tracker]) -> str:
    if not stance.keys() >= set(SIDES):
        return ""
    apart = 100 * length(stance["right"].position - stance["left"].position)[0]
    return f" The wrists are {apart:.3g} cm apart, if positions are centimetres as they must be."


def calibrate(readings: Readings, stance: Readings | None = None) -> Calibration:
    """Calibrate from a recording of the stance, the take's opening or the format's usual stance.

    They are tried in that order.
    """
    if stance is not None:
        if not _hangs(held := _held(stance, slice(None)), stance):
            raise SignLangError(
                f"{stance.name}: this is no stance: both hands must hang level at the sides.{_apart(held)}"
            )
        return Calibration.of(held)
    opening = _held(readings, slice(max(1, round(_OPENING * readings.fps))))
    own = Calibration.of(opening) if _hangs(opening, readings) else None
    if own and readings.usual_stance is None:
        plain = {
            side: mounting if quat.angle(mounting) > _SAME_MOUNTING else quat.IDENTITY
            for side, mounting in own.mountings.items()
        }
        return replace(own, mountings=plain)
    if readings.usual_stance is None:
        raise SignLangError(
            f"{readings.name}: the take does not begin with both arms hanging. Begin so, or give a "
            f"recording of that stance.{_apart(opening)}"
        )
    usual = Calibration.of(readings.usual_stance.trackers)
    if own is None or max(map(quat.angle, own.mountings.values())) > _SAME_MOUNTING:
        return usual
    moved = length(own.origin - usual.origin) > _SAME_PLACE
    turned = quat.angle(own.heading) > _SAME_HEADING
    return replace(own, mountings=usual.mountings) if moved or turned else usual
