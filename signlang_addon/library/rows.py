"""The rows of a lexicon's signs, from its own table and from spoken-to-signed's index."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..formats.headings import Headings
from ..formats.table import Table, named
from ..lexicon import columns
from ..lexicon.entries import gloss_key
from ..support.errors import SignLangError
from .listing import OTHER_INDEX, TABLE, is_table

# How many other spreadsheets are opened to see whether they are the table, and their most bytes.
_MOST_SHEETS, _LARGEST_SHEET = 5, 500_000
_OURS = Headings(("gloss", "file"), columns.COLUMNS, columns.LIKE, columns.SECONDS)
_THEIRS = Headings(
    ("path",),
    dict.fromkeys(("path", "signed_language", "start", "end", "words", "glosses", "priority"), ())
    | {"spoken_language": ()},
)


class Row(NamedTuple):
    place: str
    cells: dict[str, str]
    fault: str = ""  # which spoils this sign only
    rough: bool = False  # as in `Entry`
    languages: Collection[str] = ()  # that have a sign of this gloss


def own_table(folder: Path, names: Sequence[str], encoding: str | None) -> Table:
    """lexicon.csv or lexicon.xlsx, which is empty if the folder's files have neither."""
    name, unread = named(TABLE, names)
    table = (
        Table.read(folder / name, _OURS, encoding)
        if name
        else Table(folder / f"{TABLE}.csv", [["gloss"]], 0, headings=_OURS)
    )
    if not name and not unread:
        unread = [
            f"{other} is not read. If it is the table, call it {TABLE}{Path(other).suffix.lower()}."
            for other in _like_a_table(folder, names, encoding)
        ]
    table.warnings += tuple(f"{folder}: {sentence}" for sentence in unread)
    return table


def _like_a_table(folder: Path, names: Sequence[str], encoding: str | None) -> Iterator[str]:
    """The spreadsheets of other names that have a column of glosses or files."""
    sheets = (n for n in names if n.lower().endswith((".csv", ".xlsx")) and not is_table(n))
    for name in islice(sheets, _MOST_SHEETS):
        with suppress(SignLangError, OSError):
            if (folder / name).stat().st_size < _LARGEST_SHEET:
                found = {*Table.read(folder / name, _OURS, encoding).columns}
                if not found & {"sentence", "status"}:  # Those mark a batch's list or report.
                    yield name


def index_path(folder: Path, names: Sequence[str]) -> tuple[Path | None, str]:
    """The folder's index.csv, or its parent's, and how the paths of this folder begin in it."""
    if name := next((name for name in names if name.casefold() == OTHER_INDEX), None):
        return folder / name, ""
    # One index serves several languages, each in a folder of its own.
    real = folder.resolve()
    above = real.parent / OTHER_INDEX
    if real.name and above.is_file() and any(name.lower().endswith(".pose") for name in names):
        return above, f"{real.name}/"
    return None, ""


def index_table(folder: Path, names: Sequence[str], encoding: str | None) -> Table:
    """That index with only this folder's rows, whose paths lead from the folder."""
    path, prefix = index_path(folder, names)
    if path is None:
        return Table(folder, [[]], 0)
    table = Table.read(path, _THEIRS, encoding)
    for index, cells in table.records(strict=False) if prefix else ():
        if (file := cells.get("path", "").replace("\\", "/")).startswith(prefix):
            table.rows[index][table.columns.index("path")] = file.removeprefix(prefix)
        else:
            table.remove(index)
    return table


def indexed(table: Table) -> dict[str, Row]:
    """The rows of an index.csv in our terms, by gloss. The lowest priority number wins."""
    best: dict[str, tuple[float, Row]] = {}
    languages: dict[str, dict[str, str]] = {}  # by gloss and file, since languages may share a file
    for index, cells in table.records(strict=False):
        file, fault = cells.get("path", "").replace("\\", "/"), table.fault(index, cells)
        try:
            start, end, priority = (_plain(cells, name) for name in ("start", "end", "priority"))
        except SignLangError as error:
            start, end, fault = 0, 0, fault or str(error)
        if fault:  # It may be the row that should win, so its fault must be reported.
            priority = -1
        key = gloss_key(gloss := cells.get("glosses") or cells.get("words") or Path(file).stem)
        own = {
            "gloss": gloss,
            "file": file,
            "words": cells.get("words"),
            "language": cells.get("signed_language"),
            "in": str(start / 1000) if start or end else None,
            "out": str(end / 1000) if end else None,
        }
        languages.setdefault(key, {}).setdefault(file, cells.get("signed_language", ""))
        if priority < best.get(key, (math.inf,))[0]:
            filled = {name: value for name, value in own.items() if value}
            best[key] = priority, Row(table.place(index), filled, fault, rough=True)
    return {
        key: row._replace(languages={*languages[key].values()} - {""})
        for key, (_, row) in best.items()
    }


def rows(table: Table, index: Table) -> Iterator[Row]:
    """Each sign's row. The lexicon's own table adds to an index.csv, and overrides it."""
    others = indexed(index)
    for at, cells in table.records(strict=False):
        row = Row(table.place(at), cells, table.fault(at, cells))
        if others and (other := others.pop(gloss_key(gloss_of(cells)), None)):
            blamed = other if other.fault and not row.fault else row
            languages = () if "file" in cells else other.languages
            row = Row(
                blamed.place, other.cells | cells, blamed.fault, "out" not in cells, languages
            )
        yield row
    yield from others.values()


def gloss_of(cells: Mapping[str, str]) -> str:
    return cells.get("gloss") or Path(cells.get("file", "").replace("\\", "/")).stem


def number(
    cells: Mapping[str, str], column: str, what: str = "seconds, such as 0.4"
) -> float | None:
    if column not in cells:
        return None
    try:
        value = float(
            unicodedata.normalize("NFKC", cells[column]).replace(",", ".").removesuffix("s")
        )
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise SignLangError(f"'{column}' must be {what}, not '{cells[column]}'.")
    return value


def _plain(cells: Mapping[str, str], column: str) -> float:
    """A number of an index. One written as 1,250 is refused, since it could be 1250 or 1.25."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cells.get(column, "")):
        raise SignLangError(f"write '{column}' with no thousands mark, not as '{cells[column]}'.")
    return number(cells, column, "a number") or 0
