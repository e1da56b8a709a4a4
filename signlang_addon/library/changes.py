"""Changes to a lexicon's folder. Each is made whole or not at all, and by one process at a time."""

import filecmp
import re
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ..formats import bvh, face_track_json
from ..formats.table import Table
from ..lexicon.entries import gloss_key
from ..motion.take import Take
from ..support.errors import SignLangError
from ..support.files import staged
from ..support.locking import held
from .folder import check_writable, fold, gloss_of, index_of, listing, number, other_index

_LONGEST_GLOSS = 100


def _copy_in(folder: Path, files: Sequence[Path], table: Table | None = None) -> None:
    present = {fold(path.name): path for path in folder.glob("*")}
    new = []
    for path in files:
        there = present.get(fold(path.name))
        if there is None:
            new.append(path)
        elif not filecmp.cmp(path, there, shallow=False):
            raise SignLangError(f"{there}: the lexicon already has another file of that name.")
    with staged(
        [*(folder / path.name for path in new), *([table.path] if table else [])]
    ) as drafts:
        for path, draft in zip(new, drafts, strict=False):
            shutil.copyfile(path, draft)
        if table:
            drafts[-1].write_bytes(table.encoded())


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    check_writable(folder)
    with held(folder):
        yield


def add_files(folder: Path, files: Sequence[Path]) -> None:
    """Copy files into a lexicon's folder, all or none, and never over another file."""
    with changing(folder):
        _copy_in(folder, files)


def save_cells(
    folder: Path, gloss: str, cells: Mapping[str, str | float | None], encoding: str | None = None
) -> None:
    """Set some of a sign's columns in lexicon.csv, and keep all else in the file as it is."""
    with changing(folder):
        table = index_of(folder, listing(folder, time.time_ns()), encoding)
        rows = [
            index for index, row in table.records() if gloss_key(gloss_of(row)) == gloss_key(gloss)
        ]
        if not rows:
            rows = [table.append()]
            table.set(rows[0], "gloss", gloss)
        for index in rows:
            for column, value in cells.items():
                table.set(index, column, value)
        table.write()


def _present(folder: Path, encoding: str | None, but: str = "") -> tuple[Table, set[str]]:
    """lexicon.csv as it is now, and the glosses that it and all files `but` one have taken."""
    names = listing(folder, time.time_ns())
    table = index_of(folder, names, encoding)
    glosses = [gloss_of(cells) for _, cells in table.records()]
    glosses += [Path(name).stem for name in names if name != but]
    return table, {*map(gloss_key, glosses), *other_index(folder, names, encoding)}


def _numbered(name: str, taken: set[str]) -> str:
    """The name, or else the first of NAME-2, NAME-3 and so on that is free. It is then taken."""
    names = (f"{name}-{n}" if n > 1 else name for n in count(1))
    free = next(name for name in names if gloss_key(name) not in taken)
    taken.add(gloss_key(free))
    return free


def _append(table: Table, gloss: str, file: str, points: tuple[float, float]) -> None:
    row = table.append()
    for column, value in (("gloss", gloss), ("file", file), ("in", points[0]), ("out", points[1])):
        table.set(row, column, value)


def add_stretches(
    folder: Path, take: Path, stretches: Sequence[tuple[str, float, float]], encoding: str | None
) -> list[str]:
    """Add signs that are stretches of one take, which is copied in whole. A repeated gloss gets a number."""
    with changing(folder):
        table, taken = _present(folder, encoding, but=take.name)
        records = (cells for _, cells in table.records() if cells.get("file") == take.name)
        known, added = {(number(cells, "in"), number(cells, "out")) for cells in records}, []
        for gloss, start, end in stretches:
            if (round(start, 4), round(end, 4)) not in known:
                added.append(_numbered(gloss, taken))
                _append(table, added[-1], take.name, (start, end))
        _copy_in(folder, [take], table)
    return added


def check_new_gloss(folder: Path, gloss: str) -> None:
    check_writable(folder)
    if not 0 < len(gloss.strip()) <= _LONGEST_GLOSS or not gloss.isprintable():
        raise SignLangError(f"Give the new sign a gloss of 1 to {_LONGEST_GLOSS} characters.")


def add_take(
    folder: Path, gloss: str, take: Take, points: tuple[float, float], encoding: str | None
) -> str:
    """Add a clip with its face as a sign, and return its gloss, which gets a number if it is taken."""
    check_new_gloss(folder, gloss)
    with changing(folder):
        table, taken = _present(folder, encoding)
        gloss = _numbered(gloss.strip(), set(taken))
        # Glosses hold characters, and Windows has words, that cannot name a file.
        stem = re.sub(r"(?i)[^\w+#-]|^(?=(con|prn|aux|nul|com\d|lpt\d)$)", "_", gloss[:50])
        path = folder / f"{_numbered(stem, taken)}.bvh"
        _append(table, gloss, path.name, points)
        with staged(
            [path, *[face_track_json.path_for(path)] * bool(take.face), table.path]
        ) as drafts:
            bvh.write(drafts[0], take.clip)
            if take.face:
                face_track_json.write(drafts[1], face_track_json.Extras(take.face))
            drafts[-1].write_bytes(table.encoded())
    return gloss
