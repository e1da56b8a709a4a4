"""Hidden folders in which files are drafted, next to where they will lie."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from .caches import remembered
from .errors import SignLangError

PREFIX = ".signlang-draft-"  # drafts inside such a folder need no lock, since they go with it


@contextmanager
def draft_folder(home: Path) -> Iterator[Path]:
    """A folder for subfolders of drafts. It goes with the block, or with the next run after a kill.

    It is an ordinary folder, since on Windows the files of a temporary one would keep its
    owner-only rights when they are moved out.
    """
    folder = home / f"{PREFIX}{os.urandom(6).hex()}"
    with ExitStack() as stack:
        folder.mkdir()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        # A bare Blender has no filelock, and can still write its files.
        if PREFIX not in str(home) and find_spec("filelock"):
            from filelock import FileLock

            stack.enter_context(FileLock(folder / "lock"))
            _sweep(home, int(time.monotonic()))
        yield folder


@contextmanager
def staged_folder(target: Path) -> Iterator[tuple[Path, Path]]:
    """Yield an empty folder that becomes `target` if the block succeeds, and one for scratch files.

    If another process makes the target meanwhile, that one stays.
    """
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft_folder(target.parent) as folder:
            draft, scratch = folder / "draft", folder / "scratch"
            draft.mkdir()
            scratch.mkdir()
            yield draft, scratch
            try:
                draft.rename(target)
            except OSError:
                if not target.is_dir():
                    raise
    except OSError as error:
        raise SignLangError(f"{target}: cannot be written: {error.strerror}.") from error


@remembered(64)
def _sweep(home: Path, _second: int) -> None:
    """Remove the drafts that no living process holds.

    `_second` is only part of the cache's key, so that a folder is searched at most once a second.
    """
    from filelock import FileLock

    for folder in home.glob(f"{PREFIX}*"):
        # A folder that has no subfolder yet may be new, and about to be locked by its maker.
        if os.path.isfile(folder / "lock") and any(folder.glob("*/")):
            with suppress(OSError):  # A lock that another process holds raises OSError too.
                with FileLock(folder / "lock", blocking=False):
                    pass
                shutil.rmtree(folder)
