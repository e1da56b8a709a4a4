"""The output folder, and the bookkeeping in it that lets a run stop at any instant.

A worker fills a parcel in the run's workspace with a row's files and their receipt, and seals it
by renaming it. From then on the row is finished. The run that holds the lock delivers the parcel
by renaming alone, the receipt last. So the next run can deliver what a stopped one sealed, and
sweep away all else.
"""

import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from ..library.guard import keep_saved_scene
from ..library.listing import BATCH_RECEIPTS
from ..support import drafts, locking
from ..support.errors import SignLangError
from ..support.stamps import contents

FORMAT = 2
_SEALED = ".sealed"
_NAME_LENGTH = 12
_KEPT = "so it is kept. Move it away, or replace it with --redo."


@dataclass(frozen=True)
class Receipt:
    fingerprint: str
    files: list[str]  # what the row gave, by name
    linked: dict[str, str]  # the digests of files that Blender read for it, such as textures
    glosses: str
    account: str
    frames: int
    seconds: float  # that the work took
    warnings: list[str]
    digests: list[str] | None = None  # of the files as they were written; format 1 has none

    @classmethod
    def read(cls, path: Path) -> "Receipt | None":
        """One that is missing, damaged or of a newer format vouches for nothing."""
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            data = json.loads(path.read_bytes())
            if data.pop("format") in (1, FORMAT) and all(
                name[:1] not in "." and Path(name).name == name for name in data["files"]
            ):
                return cls(**data | {"linked": dict(data["linked"])})
        return None

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format": FORMAT} | asdict(self)), encoding="ascii")


class Parcel:
    """One attempt at a row. A cluster may make two at once, so each has a folder of its own."""

    def __init__(self, workspace: Path, number: int) -> None:
        self.sealed = sealed_parcel(workspace, number)
        self.open = workspace / (drafts.PREFIX + _new_name())
        self.files = self.open / "files"

    def __enter__(self) -> "Parcel":
        self.open.mkdir()  # fails if the run is over and its workspace has been swept
        self.files.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.open, ignore_errors=True)

    def seal(self, name: str, receipt: Receipt) -> None:
        digests = contents(self.files / file for file in receipt.files)
        replace(receipt, digests=digests).write(self.open / f"{name}.json")
        if not self.sealed.exists():
            self.open.rename(self.sealed)


def _new_name() -> str:
    return uuid.uuid4().hex[:_NAME_LENGTH]


def sealed_parcel(workspace: Path, number: int) -> Path:
    return workspace / f"{number}{_SEALED}"


def scratch_prefix(workspace: Path) -> str:
    """The start of the name of each worker's temporary folder.

    That folder is on the worker's own computer, because making video needs a fast disk.
    """
    return f"signlang-{workspace.name}-"


class Folder:
    def __init__(self, path: Path, redo: bool = False) -> None:
        self.path, self.receipts, self.redo = path, path / BATCH_RECEIPTS, redo
        self.books = self.receipts.parent
        self.work = self.books / "work"
        self.workspace = self.work / _new_name()

    @contextmanager
    def held(self, notify: Callable[[str], None]) -> Iterator[None]:
        """Be the only run in the folder. The system frees the lock however the run ends."""
        waiting = partial(notify, f"Waiting for another batch to finish in {self.path}.")
        with self._writing():
            self.receipts.mkdir(parents=True, exist_ok=True)
        with locking.held(self.receipts, waiting):
            with self._writing():
                self._sweep(notify)
                self.workspace.mkdir(parents=True)
            try:
                yield
            finally:
                self._sweep(notify)

    @contextmanager
    def _writing(self, name: str = "") -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SignLangError(
                f"{self.path / name}: cannot be written: {error.strerror}."
            ) from error

    def receipt(self, name: str) -> Receipt | None:
        """The receipt of a row's files, if they are there. A power cut can leave them empty."""
        receipt = Receipt.read(self.receipts / f"{name}.json")
        with suppress(OSError):
            if receipt and all((self.path / file).stat().st_size for file in receipt.files):
                return receipt
        return None

    def check_replaceable(self, name: str, new: Receipt | None = None) -> None:
        """Refuse to replace or remove a row's file that the batch did not write as it is now."""
        kept = self.receipts / f"{name}.json"
        receipt = Receipt.read(kept)
        known = receipt.files if receipt else []
        for file in () if self.redo else dict.fromkeys((name, *known, *(new.files if new else ()))):
            path = self.path / file
            if not os.path.isfile(path) or (file in known and not os.path.getsize(path)):
                continue
            if new and contents([path])[0] in (new.digests or ()):  # it has been delivered
                continue
            if not receipt or file not in known:
                raise SignLangError(f"{file} was not made by this batch, {_KEPT}")
            if (
                os.path.getmtime(path) > os.path.getmtime(kept)
                if receipt.digests is None
                else contents([path])[0] not in receipt.digests
            ):
                raise SignLangError(f"{file} was edited after it was made, {_KEPT}")

    def deliver(self, parcel: Path) -> list[str]:
        """Move a sealed parcel's files into place, and return warnings. Some may be there already."""
        warnings: list[str] = []
        for ticket in parcel.glob("*.json"):
            with self._writing(ticket.stem):
                kept = self.receipts / ticket.name
                if not (new := Receipt.read(ticket)):
                    continue
                self.check_replaceable(ticket.stem, new)
                if self.redo:
                    warnings += keep_saved_scene(self.path / ticket.stem)
                old = Receipt.read(kept)
                files = sorted({*(old.files if old else ()), *new.files})
                # While the files are partly replaced, the receipt only says that the batch made
                # them. It has no fingerprint, so the row does not count as up to date.
                if old or len(files) > 1:
                    digests = [*contents(self.path / file for file in files), *(new.digests or ())]
                    replace(new, fingerprint="", files=files, digests=digests).write(
                        parcel / "mixed"
                    )
                    (parcel / "mixed").replace(kept)
                for name in {*files} - {*new.files}:
                    (self.path / name).unlink(missing_ok=True)  # frames of a longer sentence
                for file in list((parcel / "files").iterdir()):
                    _replace(file, self.path / file.name)
                ticket.replace(kept)
        shutil.rmtree(parcel, ignore_errors=True)
        return warnings

    def _sweep(self, notify: Callable[[str], None]) -> None:
        for parcel in list(self.work.glob(f"*/*{_SEALED}")):
            with suppress(SignLangError):  # The row is then made again, which reports the cause.
                for warning in self.deliver(parcel):
                    notify(warning)
        litter = [
            scratch
            for workspace in self.work.glob("[0-9a-f]" * _NAME_LENGTH)
            for scratch in Path(tempfile.gettempdir()).glob(scratch_prefix(workspace) + "*")
        ]
        # It is renamed first, so that a half-deleted parcel is never delivered.
        with suppress(OSError):
            self.work.rename(self.books / f".swept-{_new_name()}")
        for folder in (*litter, *self.books.glob(".*")):
            shutil.rmtree(folder, ignore_errors=True)


def _replace(file: Path, target: Path) -> None:
    """A link at the target is replaced and not followed, since it could lead out of the folder."""
    if target.is_file() and not target.is_symlink():
        shutil.copymode(target, file)
    file.replace(target)
