"""What became of each row."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from ..formats.table import Table

Status = Literal["made", "unchanged", "failed", "unfinished"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """Its fields are the report's columns."""

    row: int
    id: str
    status: Status
    cause: str = ""  # of a failure
    file: str = ""
    duration: float | None = None  # seconds of signing
    work: float | None = None  # seconds that it took to make
    glosses: str = ""
    account: str = ""  # the words of a text that were spelled or left out
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Report:
    path: Path | None  # nothing if it could not be written
    rows: tuple[Outcome, ...]  # in the order of the list

    @property
    def failed(self) -> list[Outcome]:
        return [row for row in self.rows if row.status == "failed"]


def write(path: Path, outcomes: Iterable[Outcome], separator: str) -> None:
    columns = [field.name for field in fields(Outcome)]
    table = Table(path, [columns], 0, separator)
    for outcome in outcomes:
        values = (getattr(outcome, column) for column in columns)
        table.rows.append(
            [table.cell(" ".join(value) if isinstance(value, tuple) else value) for value in values]
        )
    table.write()
