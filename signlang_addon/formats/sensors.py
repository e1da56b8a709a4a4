"""A file of sensor records, read whole or while it is still being written."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

from ..capture.readings import MAX_RECORDS, Readings
from ..errors import SignLangError
from . import sensor_csv, slhuman
from .files import check_size, read_text

MAX_MEGABYTES = 200
_LINE_END = re.compile(r"\r\n|\r(?!\Z)|\n")  # a return at the very end may be half of a pair
_FORMATS: dict[str, type[slhuman.Records | sensor_csv.Records]] = {
    ".txt": slhuman.Records,
    ".csv": sensor_csv.Records,
    ".tsv": sensor_csv.Records,
}
SUFFIXES = tuple(_FORMATS)


class SensorFile:
    def __init__(self, path: Path, fps: float | None = None, encoding: str | None = None) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise SignLangError(f"{path}: sensor records must end in {', '.join(SUFFIXES)}.")
        self.path, self._encoding = path, encoding
        self._records = _FORMATS[path.suffix.lower()](str(path), fps)
        self._offset, self._rest = 0, ""
        self._decoder: codecs.IncrementalDecoder | None = None

    def __len__(self) -> int:
        return len(self._records.rows)

    def _take_in(self, text: str) -> None:
        room = (1.01 * MAX_RECORDS - len(self)) * self._records.LINES
        *lines, self._rest = _LINE_END.split(self._rest + text, maxsplit=int(room) + 1)
        if len(lines) > room or len(self._rest) > 1e6:
            raise SignLangError(
                f"{self.path}: it is longer than the limit of {MAX_RECORDS:,} records."
            )
        self._records.feed(lines)

    def read_whole(self) -> Readings:
        """Every record. A take that is cut off keeps those before the cut."""
        self._take_in(read_text(self.path, MAX_MEGABYTES, self._encoding).content.rstrip("\0"))
        try:
            self._records.feed([self._rest.rstrip("\r")])
            cut = self._records.unfinished
        except SignLangError:
            if not len(self):
                raise
            cut = True
        read = self.readings()
        warning = f"{self.path}: the last record is cut off. The {len(self)} before it are kept."
        return replace(read, warnings=read.warnings + (warning,) * cut)

    def read_on(self) -> None:
        """Take in the whole lines that have been added since the last call."""
        try:
            if (size := self.path.stat().st_size) < self._offset:
                raise SignLangError(f"{self.path}: the file was begun anew.")
            check_size(self.path, size, MAX_MEGABYTES)
            self._decoder = self._decoder or codecs.getincrementaldecoder(
                self._encoding or "utf-8-sig"
            )("replace")
            with self.path.open("rb") as file:
                file.seek(self._offset)
                data = file.read()
        except OSError as error:
            raise SignLangError(f"{self.path}: cannot be read: {error.strerror}.") from error
        except LookupError as error:
            raise SignLangError(
                f"{self.path}: '{self._encoding}' is not a known encoding."
            ) from error
        self._offset += len(data)
        self._take_in(self._decoder.decode(data))

    def readings(self, records: slice = slice(None)) -> Readings:
        if not range(len(self))[records]:
            raise SignLangError(f"{self.path}: there is no whole record.")
        return self._records.readings(records)
