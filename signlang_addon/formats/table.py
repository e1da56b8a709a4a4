"""Tables as people keep them, in CSV or in a workbook, which can be changed and saved without loss."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ..support.errors import SignLangError
from ..support.files import Text, read_bytes, read_text, staged
from . import workbook
from .headings import Headings
from .workbook import Value

MAX_MEGABYTES = 50
MAX_ROWS = 1_000_000
SUFFIXES = (".csv", *workbook.SUFFIXES)
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers")
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30  # the most that can stand above the header
_FAILED_FORMULA = re.compile(r"#(N/A|(REF|VALUE|NUM|NULL|DIV/0|SPILL)!|NAME\?)")


@dataclass
class Table:
    path: Path
    rows: list[list[str]]  # all of them, title rows and empty ones too
    header: int  # which row names the columns
    separator: str = ","
    encoding: str = "utf-8-sig"  # the mark makes Excel read UTF-8
    warnings: tuple[str, ...] = ()
    headings: Headings = field(default_factory=lambda: Headings(()))
    sheet: workbook.Sheet | None = None

    def __post_init__(self) -> None:
        self.columns = self.headings.read(self.rows[self.header])
        self._not_seconds = self.headings.not_seconds(self.rows[self.header])
        self._changed: dict[tuple[int, int], Value] = {}
        self._removed: set[int] = set()

    @classmethod
    def read(
        cls, path: Path, headings: Headings | Collection[str], encoding: str | None = None
    ) -> "Table":
        """Read a table whose header is the first row that names one of the key columns."""
        if path.suffix.lower() in _UNREAD:
            raise SignLangError(f"{path}: this kind of workbook is not read. Save it as .xlsx.")
        if path.suffix.lower() not in workbook.SUFFIXES:
            return cls.parse(path, read_text(path, MAX_MEGABYTES, encoding), headings)
        known, data = _as_headings(headings), read_bytes(path, MAX_MEGABYTES)
        found = workbook.read(
            path, data, lambda top: bool(_headers(top, known)), _TITLE_ROWS, MAX_ROWS + 1
        )
        if not found:
            raise _no_header(path, known)
        sheet, rows, names = found
        header = min(_headers(rows, known))[1]
        rows[header] += [""] * (max(map(len, rows)) - len(rows[header]))
        others = f"{path}: only the sheet '{names[0]}' is read, and not '{', '.join(names[1:])}'."
        warnings = (others,) * (len(names) > 1)
        return cls(path, rows, header, warnings=warnings, headings=known, sheet=sheet)._checked()

    @classmethod
    def parse(cls, path: Path, text: Text, headings: Headings | Collection[str]) -> "Table":
        known = _as_headings(headings)
        kept = "utf-8-sig" if text.encoding in ("ascii", "utf_8") else text.encoding
        if not text.content.strip():
            return cls(path, [list(known.keys)[:1]], 0, headings=known)
        found = [
            (*header, separator)
            for separator in _SEPARATORS
            for header in _headers(_rows(path, text.content, separator), known)
        ]
        if not found:
            raise _no_header(path, known)
        _, header, _, separator = min(found, key=lambda row: row[:3])
        rows = list(islice(_rows(path, text.content, separator), MAX_ROWS + 1))
        if text.content.count('"') % 2 and rows[-1] and "\n" in rows[-1][-1]:
            raise SignLangError(f"{path}, row {len(rows)}: a quotation mark is not closed.")
        return cls(path, rows, header, separator, kept, text.warnings, known)._checked()

    def _checked(self) -> "Table":
        if len(self.rows) > MAX_ROWS:
            raise SignLangError(
                f"{self.path}: the table has more than the limit of {MAX_ROWS:,} rows."
            )
        place, names = self.place(self.header), Counter(name for name in self.columns if name)
        if twice := next((name for name in names if names[name] > 1), None):
            raise SignLangError(f"{place}: the column '{twice}' stands twice.")
        misses = self.headings.near_misses(self.rows[self.header])
        self.warnings += tuple(f"{place}: {miss}" for miss in misses)
        return self

    def records(self, strict: bool = True) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that holds something: its index, and its filled cells by column.

        Unless `strict`, faults are not raised, and the caller must ask `fault` about each row.
        """
        columns, header = self.columns, [cell.strip() for cell in self.rows[self.header]]
        for index in range(self.header + 1, len(self.rows)):
            row = [cell.strip() for cell in self.rows[index]]
            cells = {
                name: _unguarded(cell) if cell[0] == "'" else cell
                for name, cell in zip(columns, row, strict=False)
                if cell and name
            }
            if (cells or self._surplus(index)) and row != header:
                if strict and (fault := self.fault(index, cells)):
                    raise SignLangError(f"{self.place(index)}: {fault}")
                yield index, cells

    def fault(self, index: int, cells: dict[str, str]) -> str:
        """Why a record cannot be trusted, or nothing."""
        if surplus := self._surplus(index):
            return surplus
        for column, cell in cells.items():
            if column in self._not_seconds:
                return self._wrong_unit(column)
            if cell[0] == "#" and column in (self.headings.columns or cells):
                if cell == workbook.NO_RESULT:
                    return f"the formula in '{column}' has no result. Save it in a spreadsheet."
                if _FAILED_FORMULA.fullmatch(cell):
                    return f"the formula in '{column}' gives {cell}."
        return ""

    def _wrong_unit(self, column: str) -> str:
        return (
            f"the column '{self._not_seconds[column]}' must hold seconds, and be named '{column}'."
        )

    def _surplus(self, index: int) -> str:
        row, width = self.rows[index], len(self.columns)
        if len(row) <= width or not any(map(str.strip, row[width:])):
            return ""
        return (
            "there are more cells than columns. A cell that contains "
            f"'{self.separator}' needs quotation marks."
        )

    def place(self, index: int) -> str:
        return f"{self.path}, row {index + 1}"

    def append(self) -> int:
        """Add a row after the last that holds something. A sheet may have many empty rows."""
        while len(self.rows) - 1 not in self._removed and not any(self.rows[-1]):
            self.rows.pop()
        self.rows.append([])
        return len(self.rows) - 1

    def remove(self, index: int) -> None:
        """In a workbook the row is only emptied, so that no formula's reference moves."""
        self._changed |= {(index, at): None for at, cell in enumerate(self.rows[index]) if cell}
        self.rows[index] = []
        self._removed.add(index)

    def set(self, index: int, column: str, value: Value) -> None:
        fault = self._wrong_unit(column) if column in self._not_seconds else self._surplus(index)
        if fault:
            raise SignLangError(f"{self.place(index)}: {fault}")
        if column not in self.columns:
            if value in (None, ""):
                return
            for row in self.rows[self.header + 1 :]:  # a stray cell must not fall in the new column
                if len(row) > len(self.columns):
                    row.insert(len(self.columns), "")
            self.columns.append(column)
            self._put(self.header, column, column)
        self._put(index, column, value)

    def _put(self, index: int, column: str, value: Value) -> None:
        row, at = self.rows[index], self.columns.index(column)
        row += [""] * (len(self.columns) - len(row))
        if row[at] != self.cell(value):
            row[at], self._changed[index, at] = self.cell(value), value

    def cell(self, value: Value) -> str:
        """A value as a cell's text, in this table's number format and guarded against being a
        formula.
        """
        if isinstance(value, str):
            return "'" + value if _FORMULA.match(value) else value
        text = "" if value is None else f"{round(value, 4):.10g}"
        return text.replace(".", ",") if self.separator == ";" else text

    def encoded(self) -> bytes:
        if self.sheet:
            return self.sheet.changed(self._changed)
        text = io.StringIO()
        rows = (row for index, row in enumerate(self.rows) if index not in self._removed)
        csv.writer(text, delimiter=self.separator).writerows(rows)
        try:
            return text.getvalue().encode(self.encoding)
        except UnicodeError as error:
            raise SignLangError(
                f"{self.path}: its encoding, {self.encoding}, cannot hold the new text. Save it as UTF-8."
            ) from error

    def write(self) -> None:
        with staged([self.path]) as (draft,):
            draft.write_bytes(self.encoded())


def named(stem: str, names: Iterable[str]) -> tuple[str | None, list[str]]:
    """Which of a folder's files is the table of this name, and a sentence on each that is not read."""
    like = {name.casefold(): name for name in names if name[: len(stem)].casefold() == stem}
    read = [like[stem + suffix] for suffix in SUFFIXES if stem + suffix in like]
    if read:
        return read[0], [f"{name} is not read, since {read[0]} is there." for name in read[1:]]
    return None, [
        f"{name} is not read. If it is the table, save it as {stem}.csv or {stem}.xlsx."
        for key, name in like.items()
        if key.endswith((*SUFFIXES, *_UNREAD, ".tsv", ".txt"))
    ]


def _as_headings(headings: Headings | Collection[str]) -> Headings:
    return headings if isinstance(headings, Headings) else Headings(headings)


def _headers(rows: Iterable[list[str]], headings: Headings) -> list[tuple[bool, int, int]]:
    """The rows that could be the header, as (has one cell, index, minus its count of cells).

    A title can be a column's name too, so a row with several columns beats one with one.
    """
    filled = (
        (index, sum(bool(cell.strip()) for cell in row))
        for index, row in enumerate(islice(rows, _TITLE_ROWS))
        if any(map(headings.is_key, row))
    )
    return [(count == 1, index, -count) for index, count in filled]


def _no_header(path: Path, headings: Headings) -> SignLangError:
    return SignLangError(
        f"{path}: no row is a header with a column '{' or '.join(headings.keys)}'."
    )


# A spreadsheet would run such a cell. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _unguarded(cell: str) -> str:
    return cell[1:] if _FORMULA.match(cell) else cell


def _rows(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise SignLangError(f"{path}, line {reader.line_num}: {error}.") from error
