"""A folder of clips, with an optional table, as a lexicon."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..lexicon.columns import yes_or_no
from ..lexicon.entries import Entry, Lexicon, TakeSource, gloss_key
from ..support.caches import remembered
from ..support.errors import SignLangError
from ..support.lexicon_names import lexicon_name, zip_of
from ..support.names import folded
from ..support.resources import DEMOS
from ..support.stamps import Stamp, stamp_of
from . import transcriptions
from .clips import SUFFIXES as CLIP_SUFFIXES
from .inheriting import inherit
from .listing import Listing, is_table, listing
from .rows import Row, gloss_of, index_path, index_table, number, own_table, rows


@remembered(1024)
def _topic_key(topic: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", topic).casefold().split())


def _stem(name: str) -> str:
    return name.rpartition("/")[2].rpartition(".")[0]


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()


def clip_names(files: Listing) -> list[str]:
    return [name for name in (*files.own, *files.below) if _suffix(name) in CLIP_SUFFIXES]


class Clips:
    """The clips that lie in a folder and below it, by gloss and by file name."""

    def __init__(self, folder: Path, files: Listing) -> None:
        self.folder, self._files = folder, {*files.own, *files.below}
        self.by_gloss: dict[str, list[str]] = {}
        self.several: dict[str, tuple[str, ...]] = {}  # the glosses of each file that has several
        for name in clip_names(files):
            if _suffix(name) == transcriptions.SUFFIX and (
                inside := transcriptions.glosses_in(folder / name)
            ):
                self.several[name] = inside
            else:
                self.by_gloss.setdefault(gloss_key(_stem(name)), []).append(name)
        # A file that is named after a gloss wins over one that holds it among others.
        self.inside: dict[str, str] = {}  # the spelling of each gloss that only those give
        for name, glosses in self.several.items():
            for gloss in glosses:
                if (key := gloss_key(gloss)) in self.inside or key not in self.by_gloss:
                    self.inside.setdefault(key, gloss)
                    self.by_gloss.setdefault(key, []).append(name)

    def _one_of(self, names: list[str], gloss: str) -> str:
        """Of a gloss's clips, the one in the highest folder, and there the one whose format comes
        first.
        """
        if len(names) == 1:
            return names[0]
        ranks = [(name.count("/"), CLIP_SUFFIXES.index(_suffix(name))) for name in names]
        rivals = [name for name, rank in zip(names, ranks, strict=True) if rank[0] == min(ranks)[0]]
        if len({name.rpartition("/")[0] for name in rivals}) == 1:
            rivals = [name for name, rank in zip(names, ranks, strict=True) if rank == min(ranks)]
        if len(rivals) > 1:
            raise SignLangError(
                f"{' and '.join(rivals)} both give {gloss}. Name one in the table's column 'file'."
            )
        return rivals[0]

    def find(self, gloss: str, written: str | None = None) -> str:
        """The clip that is named after the gloss, or that is written, maybe without its suffix."""
        if not written:
            if not (names := self.by_gloss.get(gloss_key(gloss))):
                raise SignLangError(f"there is no clip for {gloss}.")
            return self._one_of(names, gloss)
        written = written.replace("\\", "/").removeprefix("./")
        if written in self._files or os.path.isfile(self.folder / written):
            return written
        whole = _suffix(written) in CLIP_SUFFIXES
        *above, last = written.split("/")
        names = [
            name
            for name in self.by_gloss.get(gloss_key(_stem(last) if whole else last), ())
            if (not whole or _suffix(name) == _suffix(last))
            and (not above or folded(name.rpartition("/")[0]) == folded("/".join(above)))
        ]
        if not names:
            raise SignLangError(f"the file of {gloss}, {written}, does not exist.")
        return self._one_of(names, gloss)

    def home_of(self, name: str) -> Path | None:
        return self.folder if "/" in name and name in self._files else None


def open_folder(folder: Path, reader: TakeSource) -> Lexicon:
    """List a folder's signs. A bad row spoils its own sign only, when that is used."""
    files = listing(folder)
    sources = (*_tables(folder, files.own), *transcriptions.watched(folder, files))
    return _lexicon(folder, files, reader, *map(stamp_of, sources))


@remembered(8)
def _tables(folder: Path, names: tuple[str, ...]) -> list[Path]:
    own = [folder / name for name in names if is_table(name)]
    return [*own, folder.resolve().parent / "index.csv"]


@remembered(8)
def _lexicon(folder: Path, files: Listing, reader: TakeSource, *_stamps: Stamp) -> Lexicon:
    clips = Clips(folder, files)
    table = own_table(folder, files.own, reader.encoding)
    index = index_table(folder, files.own, reader.encoding)
    warnings = [*table.warnings, *index.warnings]
    entries, used = _listed(clips, rows(table, index), table.path, warnings)
    # The subfolders of an index.csv are its languages, and it lists all that belongs to each.
    indexed = index_path(folder, files.own)[0] is not None
    for key, names in clips.by_gloss.items():
        if key in entries or (indexed and "/" in names[0]):
            continue
        nearest = (name for name in names if name.count("/") == names[0].count("/"))
        if key not in clips.inside and used.issuperset(nearest):
            continue
        gloss = clips.inside.get(key) or _stem(names[0])
        try:
            name = clips.find(gloss)
            entries[key] = Entry(gloss, folder / name, home=clips.home_of(name))
        except SignLangError as error:
            entries[key] = Entry(gloss, folder, problem=f"{folder}: {error}")
    if not entries:
        inner = f" {', '.join(files.lexicons[:5])} in it may be the lexicon." * bool(files.lexicons)
        raise SignLangError(
            f"{folder}: the folder has no clips ({', '.join(CLIP_SUFFIXES)}), "
            f"and no signs in a lexicon.csv or lexicon.xlsx.{inner}"
        )
    for key in entries.keys() & clips.by_gloss.keys():
        entry, names = entries[key], clips.by_gloss[key]
        if len(names) > 1 or (names[0] not in used and "file" in entry.details):
            spare = (
                folder / name for name in names if name not in used and name not in clips.several
            )
            entries[key] = replace(
                entry, hidden=tuple(path for path in spare if path != entry.path)
            )
    warnings += inherit(folder, (*files.own, *files.below), entries)
    return Lexicon(
        folder,
        (transcriptions.labelled(entries[key]) for key in sorted(entries)),
        reader,
        tuple(warnings),
    )


def _listed(
    clips: Clips, listed: Iterable[Row], table: Path, warnings: list[str]
) -> tuple[dict[str, Entry], set[str]]:
    """The signs that have rows, by gloss, and the clips that they use. Adds to the warnings."""
    entries: dict[str, Entry] = {}
    places: dict[str, str] = {}
    topics: dict[str, str] = {}  # the first spelling of each
    marks: dict[str, str] = {}  # the first place of each value of the column 'anchored'
    used = set()
    for place, cells, fault, rough, languages in listed:
        gloss = gloss_of(cells)
        key = gloss_key(gloss)
        if not key:
            warnings.append(f"{place}: the row has no gloss and no file, and is left out.")
            continue
        if "topic" in cells:
            cells["topic"] = topics.setdefault(_topic_key(cells["topic"]), cells["topic"])
        if "anchored" in cells:
            marks.setdefault(cells["anchored"], place)
        try:
            if key in entries and cells != entries[key].details:
                raise SignLangError(f"{gloss} already stands in {places[key].rpartition(', ')[2]}.")
            if len(languages) > 1:
                raise SignLangError(
                    f"{gloss} is a sign of several languages: {', '.join(sorted(languages))}. "
                    "Use the folder of one language as the lexicon."
                )
            written = (
                transcriptions.COLUMN in cells and "file" not in cells and key not in clips.by_gloss
            )
            name = table.name if written else clips.find(gloss, cells.get("file"))
            used.add(name)
            if fault:
                raise SignLangError(fault)
            entries[key] = Entry(
                gloss,
                clips.folder / name,
                number(cells, "in"),
                number(cells, "out"),
                cells,
                rough=rough,
                home=clips.home_of(name),
            )
        except SignLangError as error:
            problem = f"{place}: {fault or error}"
            entries[key] = Entry(gloss, clips.folder, details=cells, problem=problem)
        places.setdefault(key, place)
    warnings += list(_unclear(marks))[:5]
    return entries, used


def _unclear(marks: dict[str, str]) -> Iterator[str]:
    for cell, place in marks.items():
        if yes_or_no(cell) is None and cell.casefold() not in ("x", "auto"):
            yield f"{place}: 'anchored' is yes or no, so '{cell}' leaves it automatic."


def check_writable(folder: Path) -> None:
    if archive := zip_of(folder):
        raise SignLangError(
            f"{archive}: a zip cannot be changed. Unpack it, or copy the lexicon to a folder of your own."
        )
    if lexicon_name(folder) in DEMOS:
        raise SignLangError(
            f"{folder.name} is part of SignLang and cannot be changed. Copy it to a folder of your own."
        )
