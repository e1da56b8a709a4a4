"""Hidden folders in which files are drafted, next to where they will lie."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from .caches import remembered

_PREFIX = ".signlang-draft-"


@contextmanager
def draft_folder(home: Path) -> Iterator[Path]:
    """A folder that goes when the block ends, or with the next run if this one is killed.

    It is an ordinary folder, since on Windows the files of a temporary one would keep its
    owner-only rights when they are moved out.
    """
    folder = home / f"{_PREFIX}{uuid.uuid4().hex[:12]}"
    with ExitStack() as stack:
        folder.mkdir()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        if find_spec("filelock"):  # a bare Blender has none, and can still write its files
            from filelock import FileLock

            stack.enter_context(FileLock(folder / "lock"))
            _sweep(home, int(time.monotonic()))
        (folder / "files").mkdir()  # only now, so that no sweep takes it before it is locked
        yield folder / "files"


@remembered(64)
def _sweep(home: Path, _second: int) -> None:
    """Remove the drafts that no living process holds. Once a second will do for a large folder."""
    from filelock import FileLock

    for folder in home.glob(f"{_PREFIX}*"):
        if os.path.isdir(folder / "files") and os.path.isfile(folder / "lock"):
            with suppress(OSError):  # which a lock that is held raises too
                with FileLock(folder / "lock", blocking=False):
                    pass
                shutil.rmtree(folder)
