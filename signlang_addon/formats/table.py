"""CSV tables as spreadsheets save them, which can be changed and written back without loss."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..support.errors import SignLangError
from ..support.files import Text, read_text, staged

MAX_MEGABYTES = 50
MAX_ROWS = 1_000_000
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30  # the most that can stand above the header


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


@dataclass
class Table:
    path: Path
    rows: list[list[str]]  # all of them, title rows and empty ones too
    header: int  # which row names the columns
    separator: str = ","
    encoding: str = "utf-8-sig"  # the mark makes Excel read UTF-8
    warnings: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: Path, key_columns: Collection[str], encoding: str | None = None) -> "Table":
        """Read a table whose header is the first row that names one of the key columns."""
        return cls.parse(path, read_text(path, MAX_MEGABYTES, encoding), key_columns)

    @classmethod
    def parse(cls, path: Path, text: Text, key_columns: Collection[str]) -> "Table":
        kept = "utf-8-sig" if text.encoding in ("ascii", "utf_8") else text.encoding
        if not text.content.strip():
            return cls(path, [list(key_columns)[:1]], 0)
        found = [
            (place, -sum(bool(cell.strip()) for cell in row), separator)
            for separator in _SEPARATORS
            for place, row in enumerate(islice(_rows(path, text.content, separator), _TITLE_ROWS))
            if any(column_key(cell) in key_columns for cell in row)
        ]
        if not found:
            raise SignLangError(
                f"{path}: no row is a header with a column '{' or '.join(key_columns)}'."
            )
        # A title can be a column's name too, so a row with several columns beats one with one.
        header, _, separator = min(found, key=lambda row: (row[1] == -1, row[:2]))
        rows = list(islice(_rows(path, text.content, separator), MAX_ROWS + 1))
        if len(rows) > MAX_ROWS:
            raise SignLangError(f"{path}: the table has more than the limit of {MAX_ROWS:,} rows.")
        if text.content.count('"') % 2 and rows[-1] and "\n" in rows[-1][-1]:
            raise SignLangError(f"{path}, row {len(rows)}: a quotation mark is not closed.")
        table = cls(path, rows, header, separator, kept, text.warnings)
        names = Counter(name for name in table.columns if name)
        if twice := next((name for name in names if names[name] > 1), None):
            raise SignLangError(f"{path}, row {header + 1}: the column '{twice}' stands twice.")
        return table

    @property
    def columns(self) -> list[str]:
        return [column_key(name) for name in self.rows[self.header]]

    def records(self, strict: bool = True) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that holds something: its index, and its filled cells by column.

        Unless `strict`, it is for the caller to ask whether a row has a `surplus`.
        """
        columns, header = self.columns, [cell.strip() for cell in self.rows[self.header]]
        for index in range(self.header + 1, len(self.rows)):
            row, surplus = [cell.strip() for cell in self.rows[index]], self.surplus(index)
            if surplus and strict:
                raise SignLangError(f"{self.place(index)}: {surplus}")
            cells = {name: cell for name, cell in zip(columns, row, strict=False) if cell and name}
            if (cells or surplus) and row != header:
                yield index, {name: _unguarded(cell) for name, cell in cells.items()}

    def surplus(self, index: int) -> str:
        """What is wrong with a row that runs past the header, or nothing."""
        if not any(map(str.strip, self.rows[index][len(self.rows[self.header]) :])):
            return ""
        return (
            "there are more cells than columns. A cell that contains "
            f"'{self.separator}' needs quotation marks."
        )

    def place(self, index: int) -> str:
        return f"{self.path}, row {index + 1}"

    def append(self) -> int:
        self.rows.append([])
        return len(self.rows) - 1

    def set(self, index: int, column: str, value: str | float | None) -> None:
        if column not in self.columns:
            if value in (None, ""):
                return
            self.rows[self.header].append(column)
        row = self.rows[index]
        row += [""] * (len(self.columns) - len(row))
        row[self.columns.index(column)] = self.cell(value)

    def cell(self, value: str | float | None) -> str:
        """A value as the spreadsheet that saved this table will show it, and never run it."""
        if isinstance(value, str):
            return "'" + value if _FORMULA.match(value) else value
        text = "" if value is None else f"{round(value, 4):.10g}"
        return text.replace(".", ",") if self.separator == ";" else text

    def encoded(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows(self.rows)
        try:
            return text.getvalue().encode(self.encoding)
        except UnicodeError as error:
            raise SignLangError(
                f"{self.path}: its encoding, {self.encoding}, cannot hold the new text. Save it as UTF-8."
            ) from error

    def write(self) -> None:
        with staged([self.path]) as (draft,):
            draft.write_bytes(self.encoded())


# A spreadsheet would run such a cell. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[0] == "'" and _FORMULA.match(cell) else cell


def _rows(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise SignLangError(f"{path}, line {reader.line_num}: {error}.") from error
