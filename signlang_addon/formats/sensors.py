"""Sensor records in either of their formats, taken in whole or as they come."""

import re
from dataclasses import replace
from pathlib import Path

from ..capture.readings import MAX_RECORDS, Readings
from ..support.errors import SignLangError
from ..support.files import read_text
from . import sensor_csv, slhuman

MAX_MEGABYTES = 200
SUFFIXES = (".txt", ".csv", ".tsv")
_LINE_END = re.compile(r"\r\n|\r(?!\Z)|\n")  # a return at the very end may be half of a pair


def read(path: Path, fps: float | None = None, encoding: str | None = None) -> Readings:
    """Every record. A take that is cut off keeps those before the cut."""
    log = SensorLog(path, fps)
    log.take_in(read_text(path, MAX_MEGABYTES, encoding, guess=True).content.rstrip("\0"))
    warnings = log.finish()
    readings = log.readings()
    return replace(readings, warnings=(*readings.warnings, *warnings))


class SensorLog:
    def __init__(self, path: Path, fps: float | None = None) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise SignLangError(f"{path}: sensor records must end in {', '.join(SUFFIXES)}.")
        self.path, self._rest = path, ""
        kind = slhuman.SlhumanRecords if path.suffix.lower() == ".txt" else sensor_csv.CsvRecords
        self._records: slhuman.SlhumanRecords | sensor_csv.CsvRecords = kind(str(path), fps)
        self._fps, self._begun = fps, False

    def __len__(self) -> int:
        return len(self._records.rows)

    def take_in(self, text: str, forgiving: bool = False) -> list[str]:
        """Keep the whole records. If `forgiving`, pass over damaged ones, and return their refusals."""
        room = (1.01 * MAX_RECORDS - len(self)) * self._records.LINES
        *lines, self._rest = _LINE_END.split(self._rest + text, maxsplit=int(room) + 1)
        if len(lines) > room or len(self._rest) > 1e6:
            raise SignLangError(
                f"{self.path}: it is longer than the limit of {MAX_RECORDS:,} records."
            )
        if lines and not self._begun:  # a spreadsheet saves a table with tabs as .txt
            self._begun = True
            if any(map(sensor_csv.is_header, lines[: sensor_csv.TITLE_LINES])):
                self._records = sensor_csv.CsvRecords(str(self.path), self._fps)
        refusals = []
        for line in lines:
            try:
                self._records.feed(line)
            except SignLangError as error:
                if not forgiving or not self._records.can_go_on:
                    raise
                refusals.append(str(error))
        return refusals

    def finish(self) -> list[str]:
        """Take in a last line that has no end, and warn if a record is cut off."""
        rest, self._rest = self._rest.rstrip("\r"), ""
        try:
            self._records.feed(rest)
            cut = self._records.unfinished
        except SignLangError:
            if not len(self):
                raise
            cut = True
        return [
            f"{self.path}: the last record is cut off. The {len(self)} before it are kept."
        ] * cut

    def keep_last(self, count: int) -> None:
        del self._records.rows[:-count]

    def readings(self, records: slice = slice(None)) -> Readings:
        if not range(len(self))[records]:
            wanted = "" if self._records.can_go_on else ", and no header with 'right_x' or 'left_x'"
            raise SignLangError(f"{self.path}: there is no whole record{wanted}.")
        return self._records.readings(records)
