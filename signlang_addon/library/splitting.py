"""Bring a lexicon's rows up to date with the annotations of a long take.

Each row notes the annotation that it came from. So a later run changes only what has changed in
the annotations, and keeps what was changed in the table.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..formats import corrections_json
from ..formats.table import Table
from ..lexicon.entries import Entry, gloss_key
from ..support.errors import SignLangError
from .changes import Files, changing, gather, numbered, present, put
from .folder import Clips
from .inheriting import inherit
from .listing import listing
from .rows import gloss_of, number

_COLUMN = "split_from"
_NOTE = re.compile(r"(.*) \| (.*) \| (\d+)-(\d+) \| (.*)", re.DOTALL)


class Mark(NamedTuple):
    """An annotation. The file and the tier are empty for a row that notes none."""

    file: str
    tier: str
    start: float
    end: float
    gloss: str

    def noted(self) -> str:
        times = f"{self.start * 1000:.0f}-{self.end * 1000:.0f}"
        return " | ".join((self.file, self.tier, times, self.gloss))


@dataclass
class _Known:
    index: int
    cells: dict[str, str]
    mark: Mark
    corrections: Path | None


def add_stretches(
    folder: Path,
    take: Path,
    marks: Sequence[Mark],
    encoding: str | None,
    notify: Callable[[str], None] = lambda _: None,
) -> list[str]:
    """Return the glosses of the signs that are new or changed. The take is copied in whole."""
    with changing(folder):
        files: Files = {}
        inside = take.resolve().is_relative_to(folder.resolve())
        name = take.resolve().relative_to(folder.resolve()).as_posix() if inside else take.name
        if not inside:
            gather(files, take, folder)
        table, taken = present(folder, encoding, but=name)
        known = list(_known(folder, name, table))
        pairs = _paired(known, marks)
        notes = _remove_the_unmarked(table, known, pairs, marks, taken)
        renamed = {
            at: row
            for at, row in pairs.items()
            if row.mark.tier and gloss_key(row.mark.gloss) != gloss_key(marks[at].gloss)
        }
        taken -= {gloss_key(gloss_of(row.cells)) for row in renamed.values()}
        changed, moves = [], dict[Path, Path]()
        for at, mark in enumerate(marks):
            row = pairs.get(at)
            if row and row.mark.tier and row.mark.tier != mark.tier:
                continue  # a sign of both hands stands on the tier of each
            cells: dict[str, str | float] = {}
            if not row or at in renamed:
                cells["gloss"] = gloss = numbered(mark.gloss, taken)
                if row and row.corrections:
                    moves[corrections_json.path_for(folder / name, gloss)] = row.corrections
            if not row:
                cells["file"] = name
            before = (row.mark.start, row.mark.end) if row else (-1, -1)
            for column, old, new in zip(("in", "out"), before, (mark.start, mark.end), strict=True):
                if abs(new - old) > 6e-4:
                    cells[column] = new
            if row and not row.mark.tier and cells:  # they may have been set by hand
                notes.append(f"{row.mark.gloss} was from {before[0]:g} s to {before[1]:g} s.")
            if cells:
                changed.append(str(cells.get("gloss") or gloss_of(row.cells if row else {})))
            index = row.index if row else table.append()
            for column, value in (cells | {_COLUMN: mark.noted()}).items():
                table.set(index, column, value)
        moved = {new: old.read_bytes() for new, old in moves.items()}
        # The lexicon's corrections of the take are later than any that lie beside the original.
        files = {
            own: path
            for own, path in files.items()
            if not (known and own.endswith(corrections_json.SUFFIX))
        }
        put(folder, files, moved | {table.path: table.encoded()})
        for left in {*moves.values()} - {*moves}:
            left.unlink()
    for note in notes:
        notify(note)
    return changed


def _known(folder: Path, name: str, table: Table) -> Iterator[_Known]:
    """The rows whose clip is the take."""
    found, rows, signs = listing(folder), {}, {}
    clips = Clips(folder, found)
    for index, cells in table.records(strict=False):
        with suppress(SignLangError):  # a spoilt row is left as it is
            if clips.find(gloss := gloss_of(cells), cells.get("file")) == name:
                sign = Entry(gloss, folder / name, number(cells, "in"), number(cells, "out"))
                rows[str(index)], signs[str(index)] = cells, sign
    inherit(folder, (*found.own, *found.below), signs)
    for key, sign in signs.items():
        if note := _NOTE.fullmatch(rows[key].get(_COLUMN, "")):
            mark = Mark(note[1], note[2], int(note[3]) / 1000, int(note[4]) / 1000, note[5])
        else:
            mark = Mark("", "", sign.clip_in or 0, sign.clip_out or math.inf, sign.gloss)
        saved = sign.inherited or corrections_json.path_for(sign.path, sign.gloss)
        yield _Known(int(key), rows[key], mark, saved if saved.exists() else None)


def _paired(known: Sequence[_Known], marks: Sequence[Mark]) -> dict[int, _Known]:
    """The row of each annotation that has one, by the annotation's index. The likeliest go first."""
    likely = [
        (rank, at, which)
        for at, mark in enumerate(marks)
        for which, row in enumerate(known)
        if (rank := _likeness(row.mark, mark))
    ]
    pairs, used = {}, set()
    for _, at, which in sorted(likely):
        if at not in pairs and which not in used:
            pairs[at] = known[which]
            used.add(which)
    return pairs


def _likeness(old: Mark, new: Mark) -> tuple[int, float] | None:
    """How alike two annotations are, where less is more alike. None if they cannot be the same one."""
    overlap = min(old.end, new.end) - max(old.start, new.start)
    apart = abs(old.start - new.start) + min(abs(old.end - new.end), 1e6)
    meet = overlap > 0 or apart < 2e-3
    if not meet and old[:2] != new[:2]:
        return None
    unnumbered = old.gloss if old.tier else re.sub(r"-\d+$", "", old.gloss)
    same_gloss = gloss_key(new.gloss) in (gloss_key(old.gloss), gloss_key(unnumbered))
    same_tier = old.tier == new.tier
    if meet and same_gloss:
        return (0 if same_tier else 1), apart
    if same_tier and meet and 2 * overlap >= max(old.end - old.start, new.end - new.start):
        return 2, apart  # its gloss was corrected
    return (3, apart) if same_gloss else None  # it was moved


def _remove_the_unmarked(
    table: Table,
    known: Sequence[_Known],
    pairs: dict[int, _Known],
    marks: Sequence[Mark],
    taken: set[str],
) -> list[str]:
    """Remove rows whose annotations are gone, unless someone has worked on them. Say which."""
    notes, paired = [], {row.index for row in pairs.values()}
    for row in known:
        if row.index in paired or not marks or row.mark[:2] != marks[0][:2]:
            continue
        gloss, cells = gloss_of(row.cells), row.cells
        points = zip(("in", "out"), (row.mark.start, row.mark.end), strict=True)
        if (
            row.corrections
            or {*cells} - {"gloss", "file", "in", "out", _COLUMN}
            or any(abs((number(cells, column) or 0) - was) > 6e-4 for column, was in points)
            or not re.fullmatch(rf"{re.escape(row.mark.gloss)}(-\d+)?", gloss)
        ):
            notes.append(f"{gloss} is no longer annotated. It stays, since it has been worked on.")
        else:
            notes.append(f"{gloss} is no longer annotated, and was removed.")
            table.remove(row.index)
            taken.discard(gloss_key(gloss))
    return notes
