"""Our table for any trackers and gloves: a row for each record, in centimetres and degrees."""

import csv
import re
from collections.abc import Sequence
from math import hypot
from pathlib import Path

import numpy as np

from ..capture.readings import GLOVE, MAX_RECORDS, TRACKERS, USUAL_RATE, Readings, Tracker
from ..motion import quat
from ..motion.roles import SIDES
from ..motion.vector import Array, length, unit
from ..support.errors import SignLangError, near_matches
from ..support.files import Text
from .bvh.reader import FPS_RANGE
from .table import Table

_POSITION, _ANGLES, _QUATERNION = (
    ("x", "y", "z"),
    ("roll", "pitch", "yaw"),
    ("qw", "qx", "qy", "qz"),
)
_KEYS = ("right_x", "left_x")
_KNOWN = [
    "time",
    *(f"{name}_{part}" for name in TRACKERS for part in (*_POSITION, *_ANGLES, *_QUATERNION)),
    *(f"{side}_{sensor}" for side in SIDES for sensor in GLOVE),
]
_ABSENT = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
TITLE_LINES = 40
_SLOWEST = 4  # records a second; under that, the time must be in another unit


def is_header(line: str) -> bool:
    return bool(re.search(r"(?i)(^|[,;\t|])[\s\"]*(right|left)[ _-]+x[\s\"]*[,;\t|]", line))


class CsvRecords:
    """Reads lines as they come, and keeps each row."""

    LINES, unfinished = 1, False

    def __init__(self, name: str, fps: float | None = None) -> None:
        self.name, self.fps = name, fps
        self.rows: list[list[float]] = []
        self._table: Table | None = None
        self._columns: dict[str, int] = {}
        self._warnings: tuple[str, ...] = ()
        self._line, self._time = 0, -np.inf

    @property
    def can_go_on(self) -> bool:
        return self._table is not None

    def feed(self, line: str) -> None:
        self._line += 1
        if self._table:
            if line.strip(' \t,;|"'):
                self._read_row(line, self._table)
        elif is_header(line) or (self._line > TITLE_LINES and line.strip()):
            table = Table.parse(Path(self.name), Text(line, "utf_8", ()), _KEYS)
            self._read_header(table.columns, self._line)
            self._table = table

    def _read_header(self, columns: list[str], line: int) -> None:
        self._columns = {name: columns.index(name) for name in _KNOWN if name in columns}
        self._warnings = tuple(
            f"{self.name}: the column '{name}' is not used.{near_matches(name, _KNOWN)}"
            for name in columns
            if name not in _KNOWN and re.match("right|left|body|time", name)
        )
        if "time" not in columns and not self.fps:
            self._warnings += (
                f"{self.name}: there is no column 'time', so {USUAL_RATE:g} rows are a second. "
                "If not, give the rate.",
            )
        for tracker in TRACKERS:
            given = {
                part
                for part in (*_POSITION, *_ANGLES, *_QUATERNION)
                if f"{tracker}_{part}" in columns
            }
            turn = (
                () if "forearm" in tracker else _QUATERNION if given & set(_QUATERNION) else _ANGLES
            )
            if given and (missing := [part for part in (*_POSITION, *turn) if part not in given]):
                raise SignLangError(
                    f"{self.name}, line {line}: the column '{tracker}_{missing[0]}' is missing."
                )

    def _read_row(self, line: str, table: Table) -> None:
        where, header = f"{self.name}, line {self._line}", table.rows[table.header]
        try:
            cells = next(csv.reader([line], delimiter=table.separator, skipinitialspace=True))
        except csv.Error as error:
            raise SignLangError(f"{where}: {error}.") from error
        if len(cells) <= max(self._columns.values()) or any(map(str.strip, cells[len(header) :])):
            raise SignLangError(f"{where}: there are {len(cells)} cells for {len(header)} columns.")
        try:
            row = list(map(float, map(cells.__getitem__, self._columns.values())))
        except ValueError:
            if cells == header:
                return
            row = [_number(cells[index], name, where) for name, index in self._columns.items()]
        timed = "time" in self._columns  # If there is a column of times, it is the first.
        if timed and not self._time <= row[0] < np.inf:
            raise SignLangError(f"{where}: 'time' must be seconds that never go back.")
        if not hypot(*row[timed:]) < 1e6 and any(abs(value) > 1e5 for value in row[timed:]):
            raise SignLangError(f"{where}: a value is far too large for centimetres or degrees.")
        self._time = row[0]
        self.rows.append(row)

    def readings(self, records: slice = slice(None)) -> Readings:
        rows = np.array(self.rows[records]).reshape(-1, len(self._columns))
        known = dict(zip(self._columns, rows.T, strict=True))

        def values(name: str, parts: Sequence[str], absent: float = np.nan) -> Array:
            unknown = np.full(len(rows), absent)
            return np.stack([known.get(f"{name}_{part}", unknown) for part in parts], axis=1)

        angles = np.abs(np.nan_to_num(np.hstack([values(side, _ANGLES) for side in SIDES])))
        heights = np.nan_to_num(np.hstack([values(side, "z") for side in SIDES]))
        if 0 < angles.max() < 6.3 and np.ptp(heights, axis=0).max() > 25:
            raise SignLangError(
                f"{self.name}: a hand rises and hardly turns. Angles must be degrees, not radians."
            )
        if np.abs(np.nan_to_num([values(side, GLOVE) for side in SIDES])).mean(axis=1).max() > 180:
            raise SignLangError(
                f"{self.name}: a finger bends too far. The gloves' values must be degrees."
            )
        trackers = {}
        for name in (name for name in TRACKERS if name in SIDES or f"{name}_x" in known):
            position = values(name, _POSITION)
            if f"{name}_qw" in known:
                turn = values(name, _QUATERNION)
                turn = np.where(length(turn)[:, None] > 0.5, unit(turn), np.nan)
                trackers[name] = Tracker.from_device(position, turn)
            else:
                trackers[name] = Tracker.from_angles(
                    np.hstack([position, values(name, _ANGLES, 0)])
                )
        gloves: dict[str, Array] = {side: np.radians(values(side, GLOVE)) for side in SIDES}
        read = Readings(self.name, self.fps or USUAL_RATE, trackers, gloves, None, self._warnings)
        return _steady(read, known["time"]) if "time" in known and not self.fps else read


def _number(cell: str, column: str, where: str) -> float:
    text = cell.strip().replace(",", ".").replace("−", "-")
    try:
        return np.nan if text.casefold() in _ABSENT else float(text)
    except ValueError:
        raise SignLangError(f"{where}: '{column}' must be a number, not '{cell[:40]}'.") from None


def _steady(read: Readings, times: Array) -> Readings:
    """The records at an even rate. Where rows are missing, the trackers count as absent."""
    times = times - times[:1]
    if len(times) < 2:
        return read
    steps = np.diff(times)
    usual = steps[steps <= 1.6 * np.quantile(steps, 0.75)].mean()
    if not _SLOWEST <= 1 / max(usual, 1e-9) <= FPS_RANGE[1]:
        raise SignLangError(
            f"{read.name}: 'time' goes on by {usual:g} from row to row. It must be in seconds."
        )
    if times[-1] / usual > MAX_RECORDS:
        raise SignLangError(
            f"{read.name}: 'time' spans more than the limit of {MAX_RECORDS:,} records."
        )
    frames = round(times[-1] / usual)
    wanted = np.linspace(0, times[-1], frames + 1)
    index = np.interp(wanted, times, np.arange(len(times)))
    index = np.where(
        np.abs(times[np.round(index).astype(int)] - wanted) < 0.05 * usual, np.round(index), index
    )
    before, after = index.astype(int), np.ceil(index).astype(int)
    share = np.where(times[after] - times[before] > 2.5 * usual, np.nan, index % 1)

    def between(values: Array) -> Array:
        return values[before] + (values[after] - values[before]) * share[:, None]

    trackers = {
        name: Tracker(between(position), quat.slerp(rotation[before], rotation[after], share))
        for name, (position, rotation) in read.trackers.items()
    }
    gloves = {side: between(glove) for side, glove in read.gloves.items()}
    fps = frames / times[-1]
    fps = round(fps) if abs(fps - round(fps)) * times[-1] < 0.1 else fps
    return Readings(read.name, float(fps), trackers, gloves, None, read.warnings)
