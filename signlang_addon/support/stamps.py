"""Whether a file has changed: a stamp for the quick answer, and a digest of its content."""

import hashlib
import os
import time
from collections.abc import Iterable
from pathlib import Path

from .caches import remembered
from .errors import SignLangError

Stamp = tuple[int, ...]
_SECOND = 10**9


def stamp_of(path: str | Path) -> Stamp:
    """Changes whenever the file or the folder's list does, and is empty if there is none."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    # Within one tick of the disk's clock, a second change may leave the same times. A clock that
    # gives whole seconds can have ticks of two.
    now, changed = time.time_ns(), max(stamp[:2])
    tick = _SECOND // 50 if changed % _SECOND else 2 * _SECOND
    return (*stamp, now) if abs(now - changed) < tick else stamp


def contents(paths: Iterable[Path | None]) -> list[str]:
    """A digest of each file, which is empty if there is no such file."""
    return [
        _digest(path, stamp_of(path)) if path and os.path.isfile(path) else "" for path in paths
    ]


@remembered(16384)
def _digest(path: Path, _stamp: Stamp) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SignLangError(f"{path}: cannot be read: {error.strerror}.") from error
