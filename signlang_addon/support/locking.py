"""One process at a time in a folder. The system frees a lock however its holder ends."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import SignLangError


def _locked(handle: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


@contextmanager
def held(folder: Path, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Make the folder if need be, and lock it. `waiting` is called if another process has it."""
    handle = None
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if sys.platform == "win32":  # which locks only files
                handle = os.open(folder / ".signlang-lock", os.O_RDWR | os.O_CREAT)
            else:
                handle = os.open(folder, os.O_RDONLY)
            if not _locked(handle):
                waiting()
                while not _locked(handle):
                    time.sleep(0.02)
        except OSError as error:
            raise SignLangError(f"{folder}: cannot be written: {error.strerror}.") from error
        yield
    finally:
        if handle is not None:
            os.close(handle)
