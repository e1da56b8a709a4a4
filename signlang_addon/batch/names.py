"""Which ids may name a file."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..formats.job_list import Row
from ..library.guard import is_companion
from ..support.names import folded, is_device
from .order import Order

MAX_BYTES = 200  # of the 255 that file systems allow
_FORBIDDEN = re.compile(r'[/\\:*?"<>|\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_FRAME = re.compile(r"\.[0-9]{4,}(?=\.png$)")  # PNG frames are ID.0001.png and on


def of_report(jobs_file: Path, order: Order) -> str:
    """The report's name. Each list and format has its own, since they may share a folder."""
    return f"report-{jobs_file.stem}-{order.suffix.split('.')[1]}.csv"


def _fault(name: str) -> str:
    if not name:
        return "the row has no id."
    if found := _FORBIDDEN.search(name):
        return f"an id names a file, so it cannot contain {found[0]!r}."
    if name[0] == "." or name[-1] == ".":
        return "an id cannot begin or end with a full stop."
    try:
        os.fsencode(name)
    except UnicodeError:
        return (
            f"this system names files in {sys.getfilesystemencoding()}, which cannot write the id."
        )
    if len(name.encode()) > MAX_BYTES:
        return f"an id has at most {MAX_BYTES} bytes."
    return "Windows keeps this name for a device." if is_device(name) else ""


def checked(rows: Iterable[Row], order: Order, kept: Iterable[Path]) -> Iterator[Row]:
    """Give a problem to each row whose file would be unsafe, another row's, or one to be `kept`."""
    folder = os.path.realpath(order.folder)
    taken = {
        _FRAME.sub("", folded(path.name)): f"its file would overwrite {given}."
        for given in kept
        for path in ({given, Path(os.path.realpath(given))} if given.is_symlink() else {given})
        if folded(path.name).endswith(order.suffix) and same_folder(path.parent, folder)
    }
    for row in rows:
        name = folded(order.name(row))
        problem = _fault(row.id) or taken.get(name) or row.problem
        if _FRAME.search(name):
            problem = problem or "with PNG frames, an id cannot end like the number of one."
        if not problem and is_companion(order.folder / order.name(row)):
            problem = "its file would be taken for a part of a clip or a rig."
        taken.setdefault(name, f"row {row.number} has this id already, letter case aside.")
        yield replace(row, problem=problem) if problem else row


def same_folder(first: Path, second: Path | str) -> bool:
    return os.path.isdir(first) and os.path.isdir(second) and os.path.samefile(first, second)
