"""SLHuman's sensor records: six lines each, for four trackers and two gloves."""

import re
import unicodedata
from math import hypot
from operator import itemgetter

import numpy as np

from ..capture.readings import GLOVE, TRACKERS, USUAL_RATE, Readings, Tracker
from ..motion.roles import SIDES
from ..motion.vector import Array
from ..support.errors import SignLangError

_WIDTH = 7
# Two joints of each digit: the thumb's outer ones, and the fingers' inner ones.
_SENSORS = [1, 2, *(4 * digit + joint for digit in range(1, 5) for joint in (0, 1))]
_STANCE = np.array([[50.0, -20, 0, 0, 90, -90], [50.0, 20, 0, 0, 90, 90]])
_GLOVE = re.compile(r"[Tt]\s*((?:[ 0-9]{2}[0-9]){10})|[Tt]((?:\s+[0-9]{1,3}){10})")
_TITLE_LINES = 30
_columns = itemgetter(slice(2), *(slice(at, at + _WIDTH) for at in range(2, 6 * _WIDTH, _WIDTH)))
_threes = itemgetter(*(slice(at, at + 3) for at in range(0, 30, 3)))


def _words(text: str) -> list[str]:
    return re.sub(r"(?<=\d)-", " -", text).split()


class SlhumanRecords:
    """Reads lines as they come, and keeps each whole record."""

    LINES, can_go_on = 6, True

    def __init__(self, name: str, fps: float | None = None) -> None:
        self.name, self.fps = name, fps or USUAL_RATE
        self.rows: list[list[float]] = []
        self._open: list[float] = []  # of the record that is being read
        self._place = self._line = 0

    def feed(self, line: str) -> None:
        """After a refusal, reading goes on at the next record."""
        self._line += 1
        if not line.isascii():  # SLHuman's paper prints its records with true minus signs.
            line = unicodedata.normalize("NFKC", line).replace("−", "-")
        if not (line := line.rstrip().rstrip("\x1a")).strip() or line.lstrip()[0] == "#":
            return
        heading = not self.rows and not self._place and self._line <= _TITLE_LINES
        if heading and line.lstrip()[0].isalpha() and not _GLOVE.fullmatch(line.strip()):
            return
        self._open += self._tracker(line) if self._place < 4 else self._glove(line)
        self._place = (self._place + 1) % self.LINES
        if not self._place:
            self.rows.append(self._open)
            self._open = []

    @property
    def unfinished(self) -> bool:
        return self._place > 0

    def _refusal(self, wanted: str, line: str) -> SignLangError:
        self._open, self._place = [], 0
        return SignLangError(
            f"{self.name}, line {self._line}: expected {wanted}, not '{line[:60]}'."
        )

    def _tracker(self, line: str) -> list[float]:
        number, text = self._place + 1, line.replace(",", ".")
        # Values that fill their fields have no space between them, so a line of the full width is
        # cut by columns first.
        for split in (_columns, _words) if len(text) == 2 + 6 * _WIDTH else (_words,):
            try:
                first, *values = map(float, split(text))
            except ValueError:
                continue
            if len(values) == 6 and first == number and hypot(*values) < 1e5:
                return values
        raise self._refusal(f"tracker {number:02} with x, y, z, roll, pitch and yaw", line)

    def _glove(self, line: str) -> list[float]:
        if found := _GLOVE.fullmatch(line.strip()):
            return list(
                map(float, found[2].split() if found[2] else _threes(found[1].replace(" ", "0")))
            )
        raise self._refusal(
            f"the {SIDES[self._place - 4]} glove: T and ten three-digit values", line
        )

    def readings(self, records: slice = slice(None)) -> Readings:
        rows = np.array(self.rows[records]).reshape(-1, 44)
        trackers = {
            name: Tracker.from_angles(rows[:, 6 * i : 6 * i + 6])
            for i, name in enumerate(TRACKERS[:4])
        }
        gloves: dict[str, Array] = {
            side: np.full((len(rows), len(GLOVE)), np.nan) for side in SIDES
        }
        for side, tenths in zip(SIDES, (rows[:, 24:34], rows[:, 34:]), strict=True):
            # A hand that drops out sends zeros from its glove too, which are no flat hand.
            there = trackers[side].seen | tenths.any(axis=1)
            gloves[side][:, _SENSORS] = np.where(there[:, None], np.radians(tenths / 10), np.nan)
        hanging: dict[str, Tracker] = {
            side: Tracker.from_angles(_STANCE[i : i + 1]) for i, side in enumerate(SIDES)
        }
        return Readings(self.name, self.fps, trackers, gloves, Readings("", 1, hanging, {}))
