"""The files in a lexicon's folder and its subfolders, listed again only when one of those changes."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..formats import table
from ..support.caches import remembered
from ..support.errors import SignLangError
from ..support.stamps import Stamp, stamp_of

TABLE = "lexicon"
OTHER_INDEX = "index.csv"  # the table of a lexicon from the spoken-to-signed project
BATCH_RECEIPTS = ".signlang-batch/receipts"
MAX_FILES = 500_000
_TABLES = {OTHER_INDEX, *(TABLE + suffix for suffix in table.SUFFIXES)}


class Listing(NamedTuple):
    own: tuple[str, ...]  # the files in the folder itself
    below: tuple[str, ...]  # those in its subfolders, as in letters/A.bvh, the nearest first
    lexicons: tuple[str, ...]  # subfolders that have a table, and so are lexicons of their own


def is_table(name: str) -> bool:
    return name.casefold() in _TABLES


def listing(folder: Path) -> Listing:
    latest = _latest(folder)
    for stamps, found in latest:
        if all(stamp_of(path) == stamp for path, stamp in stamps.items()):
            return found
    try:
        latest[:] = [_walk(folder)]
    except NotADirectoryError as error:
        advice = "Put this file in a folder, and name that."
        raise SignLangError(f"{folder}: a lexicon is a folder or a zip. {advice}") from error
    except OSError as error:
        raise SignLangError(f"{folder}: the lexicon cannot be opened: {error.strerror}.") from error
    return latest[0][1]


def lexicon_holding(path: Path) -> Path | None:
    """The folder that is known for a lexicon by its table, and that lists this file."""
    path = path.absolute()
    for folder in path.parents:
        if any(os.path.isfile(folder / (TABLE + suffix)) for suffix in table.SUFFIXES):
            with suppress(SignLangError):
                found, name = listing(folder), path.relative_to(folder).as_posix()
                return folder if name in found.own or name in found.below else None
    return None


@remembered(8)
def _latest(_folder: Path) -> list[tuple[dict[str, Stamp], Listing]]:
    """A place for the folder's last listing, with the stamps of all the folders in it."""
    return []


def _walk(folder: Path) -> tuple[dict[str, Stamp], Listing]:
    stamps = {str(folder): stamp_of(folder)}
    own, folders = _scan(str(folder))
    below, lexicons, seen = list[str](), [], {os.path.realpath(folder)}
    waiting = deque(folders)
    while waiting:
        path = os.path.join(folder, name := waiting.popleft())
        if (real := os.path.realpath(path)) in seen:  # links can lead in a circle
            continue
        seen.add(real)
        stamps[path] = stamp_of(path)
        with suppress(OSError):  # such as a disk's own folders, which nobody may read
            files, folders = _scan(path)
            if any(map(is_table, files)):
                lexicons.append(name)
                continue
            made = _made_by_batches(path)
            below += (f"{name}/{file}" for file in files if f"{file}.json" not in made)
            waiting += (f"{name}/{inner}" for inner in folders)
        if len(below) + len(stamps) > MAX_FILES:
            raise SignLangError(
                f"{folder}: its subfolders have more than the limit of {MAX_FILES:,} files. "
                "Give the lexicon a folder of its own."
            )
    return stamps, Listing(tuple(own), tuple(below), tuple(lexicons))


def _scan(folder: str) -> tuple[list[str], list[str]]:
    """Its files and its folders, but for hidden ones and folders such as _old or __MACOSX."""
    files, folders = [], []
    with os.scandir(folder) as items:
        for item in items:
            if item.name[0] != "." and item.is_file():
                files.append(item.name)
            elif item.name[0] not in "._" and item.is_dir():
                folders.append(item.name)
    return sorted(files), sorted(folders)


def _made_by_batches(folder: str) -> set[str]:
    """The names of the receipts of a batch in a folder, whose files are sentences and not signs."""
    receipts = os.path.join(folder, BATCH_RECEIPTS)
    return set(os.listdir(receipts)) if os.path.isdir(receipts) else set()
