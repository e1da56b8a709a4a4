"""The output folder, and the bookkeeping in it that lets a run stop at any instant.

A worker fills a parcel in the run's workspace with a row's files and their receipt, and seals it
by renaming it. From then on the row is finished. The run that holds the lock delivers the parcel
by renaming alone, the receipt last. So the next run can deliver what a stopped one sealed, and
sweep away all else.
"""

import json
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from ..support import locking
from ..support.errors import SignLangError

FORMAT = 1
BOOKS = ".signlang-batch"
_SEALED = ".sealed"
_NAME_LENGTH = 12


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

    @classmethod
    def read(cls, path: Path) -> "Receipt | None":
        """One that is missing, damaged or of another format only has its row made again."""
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            data = json.loads(path.read_bytes())
            if data.pop("format") == FORMAT and all(
                name[:1] not in "." and Path(name).name == name for name in data["files"]
            ):
                return cls(**data | {"linked": dict(data["linked"])})
        return None


class Parcel:
    """One attempt at a row. A cluster may make two at once, so each has a folder of its own."""

    def __init__(self, workspace: Path, number: int) -> None:
        self.sealed = sealed_parcel(workspace, number)
        self.open = workspace / _new_name()
        self.files = self.open / "files"

    def __enter__(self) -> "Parcel":
        self.open.mkdir()  # fails if the run is over and its workspace has been swept
        self.files.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.open, ignore_errors=True)

    def seal(self, name: str, receipt: Receipt) -> None:
        text = json.dumps({"format": FORMAT} | asdict(receipt))
        (self.open / f"{name}.json").write_text(text, encoding="ascii")
        if not self.sealed.exists():
            self.open.rename(self.sealed)


def _new_name() -> str:
    return uuid.uuid4().hex[:_NAME_LENGTH]


def sealed_parcel(workspace: Path, number: int) -> Path:
    return workspace / f"{number}{_SEALED}"


def scratch_prefix(workspace: Path) -> str:
    """Of each worker's temporary folder, which is on its own machine because video needs it quick."""
    return f"signlang-{workspace.name}-"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.books = path, path / BOOKS
        self.receipts, self.work = self.books / "receipts", self.books / "work"
        self.workspace = self.work / _new_name()

    @contextmanager
    def held(self, notify: Callable[[str], None]) -> Iterator[None]:
        """Be the only run in the folder. The system frees the lock however the run ends."""
        waiting = partial(notify, f"Waiting for another batch to finish in {self.path}.")
        with self._writing():
            self.receipts.mkdir(parents=True, exist_ok=True)
        with locking.held(self.receipts, waiting):
            with self._writing():
                self._sweep()
                self.workspace.mkdir(parents=True)
            try:
                yield
            finally:
                self._sweep()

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

    def deliver(self, parcel: Path) -> None:
        """Move a sealed parcel's files into place. It may have been delivered in part before."""
        for ticket in parcel.glob("*.json"):
            with self._writing(ticket.stem):
                kept = self.receipts / ticket.name
                old, new = Receipt.read(kept), Receipt.read(ticket)
                for name in {*old.files} - {*new.files} if old and new else ():
                    (self.path / name).unlink(missing_ok=True)  # frames of a longer sentence
                kept.unlink(missing_ok=True)  # it must not describe files that are partly new
                for file in list((parcel / "files").iterdir()):
                    _replace(file, self.path / file.name)
                ticket.replace(kept)
        shutil.rmtree(parcel, ignore_errors=True)

    def _sweep(self) -> None:
        for parcel in list(self.work.glob(f"*/*{_SEALED}")):
            with suppress(SignLangError):  # its row is made again, and says why then
                self.deliver(parcel)
        litter = [
            scratch
            for workspace in self.work.glob("[0-9a-f]" * _NAME_LENGTH)
            for scratch in Path(tempfile.gettempdir()).glob(scratch_prefix(workspace) + "*")
        ]
        with suppress(OSError):  # first, so that no half-deleted parcel is ever delivered
            self.work.rename(self.books / f".swept-{_new_name()}")
        for folder in (*litter, *self.books.glob(".*")):
            shutil.rmtree(folder, ignore_errors=True)


def _replace(file: Path, target: Path) -> None:
    """A link at the target is replaced and not followed, since it could lead out of the folder."""
    if target.is_file() and not target.is_symlink():
        shutil.copymode(target, file)
    file.replace(target)
