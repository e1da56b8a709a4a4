"""A spreadsheet of sentences to sign, each with the id that names its file."""

from dataclasses import dataclass
from pathlib import Path

from ..support.errors import SignLangError
from .headings import Headings
from .table import Table

_HEADINGS = Headings(
    ("id",), {"id": (), "sentence": (), "text": ()}, {"sentence": ("gloss", "sign", "notation")}
)


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as a spreadsheet counts
    id: str
    sentence: str
    text: bool = False  # whether the sentence is ordinary text, and not glosses
    problem: str = ""  # why the row cannot be signed, if the list alone shows that


@dataclass(frozen=True)
class JobList:
    rows: list[Row]
    separator: str
    warnings: tuple[str, ...]


def read(path: Path, text: bool = False, encoding: str | None = None) -> JobList:
    """Read the list. A bad row gets a `problem`. With `text`, the column `sentence` is text too."""
    table = Table.read(path, _HEADINGS, encoding)
    rows = []
    for index, cells in table.records(strict=False):
        # In a row that has both, the sentence is a draft of the text that someone has corrected.
        sentence = cells.get("sentence") or cells.get("text", "")
        problem = table.fault(index, cells) or ("" if sentence else "the row has no sentence.")
        rows.append(
            Row(index + 1, cells.get("id", ""), sentence, text or "sentence" not in cells, problem)
        )
    if not rows:
        raise SignLangError(f"{path}: there are no rows to sign.")
    if not {"sentence", "text"} & set(table.columns):
        raise SignLangError(f"{table.place(table.header)}: no column is 'sentence' or 'text'.")
    return JobList(rows, table.separator, table.warnings)
