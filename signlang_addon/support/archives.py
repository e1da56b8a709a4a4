"""Other people's zips. Nothing in one is written outside the folder that it is unpacked in."""

import re
import shutil
import stat
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from .errors import SignLangError
from .names import folded, is_device

MAX_FILES, MAX_MEGABYTES, MAX_DEPTH = 200_000, 20_000, 32
# No clip compresses to a hundredth of its size. A small zip may, since its files can be mostly
# blank, so the ratio is not checked below this many megabytes.
MAX_RATIO, _ANY_RATIO_MEGABYTES = 100, 200
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|[. ]$')


class Archive:
    """The ordinary files of a zip, by their paths. Links and macOS's own notes are left out."""

    def __init__(self, path: Path, file: zipfile.ZipFile) -> None:
        self.path, self._file = path, file
        self.files: dict[str, zipfile.ZipInfo] = {}
        if len(file.filelist) > MAX_FILES:
            raise SignLangError(f"{path}: it has more than the limit of {MAX_FILES:,} files.")
        taken: dict[str, Iterator[int]] = {}
        for member in file.filelist:
            parts = self._parts(member.filename)
            if (
                not parts
                or member.filename.endswith(("/", "\\"))
                or stat.S_ISLNK(member.external_attr >> 16)
                or "__MACOSX" in parts
            ):
                continue
            # Some systems take A.bvh and a.bvh for one file, so the later one gets a number.
            first = name = PurePosixPath(*parts)
            while folded(str(name)) in taken:
                name = first.with_stem(f"{first.stem}-{next(taken[folded(str(first))])}")
            taken[folded(str(name))], self.files[str(name)] = count(2), member
        size = sum(member.file_size for member in self.files.values())
        most = min(
            MAX_MEGABYTES, max(_ANY_RATIO_MEGABYTES, MAX_RATIO * path.stat().st_size // 10**6)
        )
        if size > most * 10**6:
            raise SignLangError(
                f"{path}: it would unpack to more than the limit of {most:,} MB for a zip of its size."
            )

    def _parts(self, name: str) -> list[str]:
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
            raise SignLangError(
                f"{self.path}: its file {name[:200]!r} would lie outside its folder."
            )
        if len(parts) > MAX_DEPTH:
            raise SignLangError(
                f"{self.path}: it has more than the limit of {MAX_DEPTH} folders inside one another."
            )
        if sys.platform == "win32":
            return ["_" * is_device(part) + _NOT_ON_WINDOWS.sub("_", part) for part in parts]
        return parts

    @contextmanager
    def _opened(self, name: str) -> Iterator[IO[bytes]]:
        """Open a file of the zip. zipfile reads no more than the stated size, and checks the CRC."""
        member = self.files[name]
        if member.flag_bits & 1:
            raise SignLangError(f"{self.path}: it has a password. Unpack it, and use the folder.")
        # zipfile unpacks the other methods with no bound on memory, or cannot unpack them at all.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SignLangError(
                f"{self.path}: its file {name!r} is packed in an unusual way. Unpack it, and use the folder."
            )
        try:
            with self._file.open(member) as source:
                yield source
        except Exception as error:  # zipfile and zlib raise all kinds
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise SignLangError(
                f"{self.path}: its file {name[:200]!r} cannot be unpacked: {cause}."
            ) from error

    def read(self, name: str, megabytes: int) -> bytes:
        if self.files[name].file_size > megabytes * 10**6:
            raise SignLangError(
                f"{self.path}: its file {name!r} is larger than the limit of {megabytes} MB."
            )
        with self._opened(name) as source:
            return source.read(megabytes * 10**6 + 1)

    def unpack(self, folder: Path, inside: str = "") -> Iterator[int]:
        """Write the files whose paths begin with `inside`, without that prefix, and yield progress."""
        for done, name in enumerate(self.files, start=1):
            if name.startswith(inside):
                target = folder / name.removeprefix(inside)
                with self._opened(name) as source:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("xb") as file:
                        shutil.copyfileobj(source, file)
                yield done


@contextmanager
def open_archive(path: Path, encoding: str | None = None) -> Iterator[Archive]:
    """Open a zip. `encoding` is used for the file names that the zip does not mark as UTF-8."""
    if not path.is_file():
        raise SignLangError(f"{path}: there is no such file.")
    try:
        file = zipfile.ZipFile(path, metadata_encoding=encoding or "utf-8")
    except UnicodeError as error:
        raise SignLangError(
            f"{path}: the names in it are not {encoding or 'UTF-8'}. Unpack it and use the folder, "
            "or give their encoding, such as cp932 for Japanese or cp850 for Western Europe."
        ) from error
    except LookupError as error:
        raise SignLangError(f"{path}: '{encoding}' is not a known encoding.") from error
    except PermissionError as error:
        raise SignLangError(f"{path}: cannot be read: {error.strerror}.") from error
    except Exception as error:  # zipfile raises all kinds
        raise SignLangError(
            f"{path}: this is not a zip, or it is damaged or was not downloaded to its end."
        ) from error
    with file:
        yield Archive(path, file)
