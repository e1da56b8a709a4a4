"""One process at a time in a folder. The system frees a lock however its holder ends."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import SignLangError
from .resources import library

LOCK = ".signlang-lock"


@contextmanager
def held(folder: Path, waiting: Callable[[], None] | None = None) -> Iterator[None]:
    """Make the folder if need be, and lock it. `waiting` is called if another process has it.

    The lock leaves no file behind, and no folder that it made and that has stayed empty.
    """
    filelock = library("filelock")
    lock = filelock.FileLock(folder / LOCK, blocking=False)
    with ExitStack() as stack:
        for made in reversed([own for own in (folder, *folder.parents) if not own.exists()]):
            stack.callback(_quietly, made.rmdir)
        while not lock.is_locked:
            try:
                lock.acquire()
            except filelock.Timeout:
                if waiting:
                    waiting()
                waiting = None
                time.sleep(0.02)
            except OSError as error:
                raise SignLangError(f"{folder}: cannot be written: {error.strerror}.") from error
        stack.callback(lock.release)
        # The file is deleted while the lock is still held. That is safe because filelock tries
        # again when it finds that it has locked a deleted file.
        stack.callback(_quietly, (folder / LOCK).unlink)
        yield


def _quietly(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()
