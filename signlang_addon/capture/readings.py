"""What trackers and gloves read, whichever device wrote it down."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..motion import quat
from ..motion.handshapes import DIGITS
from ..motion.roles import SIDES
from ..motion.vector import Array, Z

TRACKERS = ("right", "left", "right_forearm", "left_forearm", "body")
# A glove's sensors. Each digit's joints count from the palm, and the thumb's first lies inside it.
GLOVE = (
    *(f"{digit}_{joint}" for digit in DIGITS for joint in (1, 2, 3, "spread")),
    "arch",
    "wrist_bend",
    "wrist_side",
)
MAX_RECORDS = 200_000
USUAL_RATE = 15.0

_TO_BODY = quat.about(Z, -np.pi / 2)  # from x forward and y left


class Tracker(NamedTuple):
    """In metres, with X to the signer's left, Y to the back and Z up. NaN where it was absent.

    The rotation takes X along the fingers, and Z out of the back of the hand.
    """

    position: Array  # (records, 3)
    rotation: Array  # (records, 4)

    @classmethod
    def from_device(cls, centimetres: Array, rotation: Array) -> "Tracker":
        """From the files' axes: x forward, y to the signer's left and z up."""
        return cls(quat.rotate(_TO_BODY, centimetres / 100), quat.mul(_TO_BODY, rotation))

    @classmethod
    def from_angles(cls, values: Array) -> "Tracker":
        """From x, y, z, roll, pitch and yaw in degrees. All zeros is an absent tracker."""
        values = np.where((values != 0).any(axis=1, keepdims=True), values, np.nan)
        return cls.from_device(values[:, :3], quat.from_euler(np.radians(values[:, :2:-1]), "ZYX"))

    @property
    def seen(self) -> Array:
        return np.isfinite(self.position.sum(axis=1) + self.rotation.sum(axis=1))


@dataclass(frozen=True)
class Readings:
    """Records at a steady rate."""

    name: str
    fps: float
    trackers: Mapping[str, Tracker]  # by a name of TRACKERS; both hands are always there
    # By side: (records, GLOVE) in radians, and NaN where there is no sensor.
    gloves: Mapping[str, Array]
    usual_stance: "Readings | None" = None  # where the format says how hanging arms read
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.gloves[SIDES[0]])

    def latest(self) -> "Readings":
        """One record, of the last that each tracker and each sensor read."""

        def last(seen: Array) -> Array:
            return len(seen) - 1 - np.argmax(seen[::-1], axis=0)

        trackers = {
            name: Tracker(*(part[[last(tracker.seen)]] for part in tracker))
            for name, tracker in self.trackers.items()
        }
        gloves = {
            side: np.take_along_axis(glove, last(~np.isnan(glove))[None], axis=0)
            for side, glove in self.gloves.items()
        }
        return replace(self, trackers=trackers, gloves=gloves)
