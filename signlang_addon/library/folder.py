"""A folder of clips, with an optional lexicon.csv, as a lexicon."""

import math
import os
import re
import time
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..formats.table import Table
from ..lexicon.entries import Entry, Lexicon, Reader, gloss_key
from ..support.caches import remembered
from ..support.errors import SignLangError
from ..support.resources import DEMOS, lexicon_name
from .clips import SUFFIXES as CLIP_SUFFIXES

INDEX = "lexicon.csv"
_OTHER_INDEX = "index.csv"  # spoken-to-signed's
_KEY_COLUMNS = ("gloss", "file")


class _Row(NamedTuple):
    place: str
    cells: dict[str, str]
    rough: bool = False  # as in `Entry`
    languages: Collection[str] = ()  # that have a sign of this gloss


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


@remembered(8)
def listing(folder: Path, _version: int) -> tuple[str, ...]:
    with os.scandir(folder) as items:
        return tuple(sorted(item.name for item in items if item.name[0] != "." and item.is_file()))


def index_of(folder: Path, names: Sequence[str], encoding: str | None) -> Table:
    name = next((name for name in names if name.casefold() == INDEX), None)
    if name is None:
        return Table(folder / INDEX, [["gloss"]], 0)
    return Table.read(folder / name, _KEY_COLUMNS, encoding)


def _other_table(folder: Path, names: Sequence[str], encoding: str | None) -> tuple[Table, str]:
    """The folder's index.csv, or its parent's, and how the paths of this folder begin in it."""
    name = next((name for name in names if name.casefold() == _OTHER_INDEX), None)
    if name:
        return Table.read(folder / name, ("path",), encoding), ""
    # One index serves several languages, each in a folder of its own.
    above = folder.resolve().with_name(_OTHER_INDEX) if folder.resolve().name else folder
    if above.is_file() and any(name.lower().endswith(".pose") for name in names):
        return Table.read(above, ("path",), encoding), f"{folder.resolve().name}/"
    return Table(folder, [[]], 0), ""


def other_index(folder: Path, names: Sequence[str], encoding: str | None) -> dict[str, _Row]:
    """The rows of an index.csv in our terms, by gloss. The lowest priority number wins."""
    table, prefix = _other_table(folder, names, encoding)
    best: dict[str, tuple[float, _Row]] = {}
    languages: dict[str, dict[str, str]] = {}  # by gloss and file, since languages may share a file
    for index, cells in table.records():
        if not (file := cells.get("path", "").replace("\\", "/")).startswith(prefix):
            continue
        try:
            start, end, priority = (_plain(cells, name) for name in ("start", "end", "priority"))
        except SignLangError as error:
            raise SignLangError(f"{table.place(index)}: {error}") from None
        key = gloss_key(gloss := cells.get("glosses") or cells.get("words") or Path(file).stem)
        own = {
            "gloss": gloss,
            "file": file.removeprefix(prefix),
            "words": cells.get("words"),
            "language": cells.get("signed_language"),
            "in": str(start / 1000) if start or end else None,
            "out": str(end / 1000) if end else None,
        }
        languages.setdefault(key, {}).setdefault(file, cells.get("signed_language", ""))
        if priority < best.get(key, (math.inf,))[0]:
            filled = {name: value for name, value in own.items() if value}
            best[key] = priority, _Row(table.place(index), filled, rough=True)
    return {
        key: row._replace(languages={*languages[key].values()} - {""})
        for key, (_, row) in best.items()
    }


def _rows(folder: Path, names: Sequence[str], table: Table, encoding: str | None) -> Iterator[_Row]:
    """Each sign's row. lexicon.csv adds to an index.csv, and overrides it."""
    others = other_index(folder, names, encoding)
    for index, cells in table.records():
        if others and (other := others.pop(gloss_key(gloss_of(cells)), None)):
            languages = () if "file" in cells else other.languages
            yield _Row(table.place(index), other.cells | cells, "out" not in cells, languages)
        else:
            yield _Row(table.place(index), cells)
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
    """In milliseconds, 1,250 could as well be a thousand times as much as 1.25."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cells.get(column, "")):
        raise SignLangError(f"write '{column}' with no thousands mark, not as '{cells[column]}'.")
    return number(cells, column, "a number") or 0


@remembered(1024)
def _topic_key(topic: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", topic).casefold().split())


class _Folder:
    """The clips that lie in a folder, by gloss and by file name."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self.folder = folder
        self.by_name = {fold(name): name for name in names} | {name: name for name in names}
        self.by_gloss: dict[str, list[str]] = {}
        for name in names:
            stem, suffix = os.path.splitext(name)
            if suffix.lower() in CLIP_SUFFIXES:
                self.by_gloss.setdefault(gloss_key(stem), []).append(name)

    def clip_named_after(self, gloss: str) -> str:
        names = self.by_gloss.get(gloss_key(gloss))
        if not names:
            raise SignLangError(f"there is no clip for {gloss}.")
        # Of an original and its conversion, the format that is read most quickly is taken.
        ranks = [CLIP_SUFFIXES.index(os.path.splitext(name)[1].lower()) for name in names]
        names = [name for name, rank in zip(names, ranks, strict=True) if rank == min(ranks)]
        if len(names) > 1:
            raise SignLangError(
                f"{' and '.join(names)} both give {gloss}. Name one in the column 'file' of {INDEX}."
            )
        return names[0]

    def listed_clip(self, gloss: str, written: str | None) -> str:
        if not written:
            return self.clip_named_after(gloss)
        written = written.replace("\\", "/").removeprefix("./")
        if name := self.by_name.get(written) or self.by_name.get(fold(written)):
            return name
        if gloss_key(written) in self.by_gloss:  # written without its suffix
            return self.clip_named_after(written)
        if not os.path.isfile(self.folder / written):
            raise SignLangError(f"the file of {gloss}, {written}, does not exist.")
        return written


def open_folder(folder: Path, reader: Reader) -> Lexicon:
    """List a folder's signs. A bad row spoils its own sign only, when that is used."""
    now = time.time_ns()
    try:
        changed = folder.stat().st_mtime_ns
        # Time stamps can be 2 s coarse, so a newer one does not show that nothing changed since.
        names = listing(folder, changed if abs(now - changed) > 2e9 else now)
        stamps = [
            (folder / name).stat().st_mtime_ns
            for name in names
            if name.casefold() in (INDEX, _OTHER_INDEX)
        ]
    except OSError as error:
        raise SignLangError(f"{folder}: the lexicon cannot be opened: {error.strerror}.") from error
    return _lexicon(
        folder, names, reader, *(stamp if abs(now - stamp) > 2e9 else now for stamp in stamps)
    )


@remembered(8)
def _lexicon(folder: Path, names: tuple[str, ...], reader: Reader, *_version: int) -> Lexicon:
    clips, table = _Folder(folder, names), index_of(folder, names, reader.encoding)
    entries: dict[str, Entry] = {}
    rows: dict[str, str] = {}
    topics: dict[str, str] = {}  # the first spelling of each
    used, warnings = set(), list(table.warnings)
    for place, cells, rough, languages in _rows(folder, names, table, reader.encoding):
        gloss = gloss_of(cells)
        key = gloss_key(gloss)
        if not key:
            warnings.append(f"{place}: the row has no gloss and no file, and is left out.")
            continue
        if "topic" in cells:
            cells["topic"] = topics.setdefault(_topic_key(cells["topic"]), cells["topic"])
        try:
            if key in entries and cells != entries[key].details:
                raise SignLangError(f"{gloss} already stands in {rows[key].rpartition(', ')[2]}.")
            if len(languages) > 1:
                raise SignLangError(
                    f"{gloss} is a sign of several languages: {', '.join(sorted(languages))}. "
                    "Use the folder of one language as the lexicon."
                )
            name = clips.listed_clip(gloss, cells.get("file"))
            used.add(name)
            entries[key] = Entry(
                gloss,
                folder / name,
                number(cells, "in"),
                number(cells, "out"),
                cells,
                rough=rough,
            )
        except SignLangError as error:
            entries[key] = Entry(gloss, folder, details=cells, problem=f"{place}: {error}")
        rows.setdefault(key, place)
    for key, files in clips.by_gloss.items():
        if key not in entries and not used.issuperset(files):
            gloss = os.path.splitext(files[0])[0]
            try:
                entries[key] = Entry(gloss, folder / clips.clip_named_after(gloss))
            except SignLangError as error:
                entries[key] = Entry(gloss, folder, problem=f"{folder}: {error}")
    if not entries:
        raise SignLangError(f"{folder}: the folder has no clips ({', '.join(CLIP_SUFFIXES)}).")
    return Lexicon(folder, (entries[key] for key in sorted(entries)), reader, tuple(warnings))


def check_writable(folder: Path) -> None:
    if lexicon_name(folder) in DEMOS:
        raise SignLangError(
            f"{folder.name} is part of SignLang and cannot be changed. Copy it to a folder of your own."
        )
