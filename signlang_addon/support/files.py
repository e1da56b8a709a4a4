"""Reading text, and writing files so that they appear whole or not at all."""

import codecs
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from charset_normalizer import from_bytes

from .drafts import draft_folder
from .errors import SignLangError
from .resources import DATA

FilePath = str | PathLike[str]

# Each list or object of a JSON file takes about twenty times its bytes in memory.
MAX_LISTS = 3_000_000
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
T = TypeVar("T")


class Text(NamedTuple):
    content: str
    encoding: str
    warnings: tuple[str, ...]


def check_size(path: Path, size: int, megabytes: int) -> None:
    if size > megabytes * 1_000_000:
        raise SignLangError(f"{path}: the file is larger than the limit of {megabytes} MB.")


def read_bytes(path: Path, megabytes: int) -> bytes:
    """Read a file of at most the given size."""
    try:
        if not path.is_file():
            raise SignLangError(f"{path}: there is no such file.")
        check_size(path, path.stat().st_size, megabytes)
        return path.read_bytes()
    except OSError as error:
        raise SignLangError(f"{path}: cannot be read: {error.strerror}.") from error


def read_text(path: Path, megabytes: int, encoding: str | None = None, guess: bool = False) -> Text:
    """Read a text file. `encoding` is ignored for SignLang's own files and after a byte order mark.

    No library can tell a code page from a few words, so an unknown one is refused. Callers allow a
    `guess` where that does no harm, as where only comments and the names of joints depend on it.
    """
    data = read_bytes(path, megabytes)
    try:
        if encoding and not data.startswith(_MARKS) and not path.is_relative_to(DATA):
            return Text(data.decode(encoding), encoding, ())
    except LookupError as error:
        raise SignLangError(f"{path}: '{encoding}' is not a known encoding.") from error
    except UnicodeError as error:
        raise SignLangError(f"{path}: is not {encoding} text: {error}.") from error
    # Text that is valid UTF-8 is UTF-8, however unlikely its mix of scripts looks. HamNoSys, whose
    # characters are for private use and begin with these bytes, looks least likely of all.
    matches = from_bytes(data, threshold=100.0 if b"\xee\x80" in data else 2.0)
    match = next((match for match in matches if match.encoding == "utf_8"), matches.best())
    if match is None:
        raise SignLangError(f"{path}: this is not a text file.")
    wide = match.encoding.startswith(("utf_16", "utf_32")) and b"\0" in data
    if wide or match.bom or match.encoding in ("ascii", "utf_8"):
        return Text(str(match), match.encoding, ())
    if not guess:
        raise SignLangError(
            f"{path}: this is not UTF-8, and its code page cannot be told. Save it as UTF-8, or "
            "give a table's encoding: cp1252 for Western Europe, cp1250 for Central Europe, "
            "cp1251 for Cyrillic, cp932 for Japanese or gbk for Chinese."
        )
    note = f"{path}: not UTF-8, so it was read as {match.encoding}. If names look wrong, give the encoding."
    return Text(str(match), match.encoding, (note,))


def read_json(path: Path, megabytes: int, newest: int, form: str, read: Callable[[Any], T]) -> T:
    """Read one of SignLang's JSON files, up to the format `newest`, and convert it with `read`.

    `form` describes the expected layout, and is shown to the user if `read` fails.
    """
    text = read_text(path, megabytes).content.removeprefix("\ufeff")
    if text.count("[") + text.count("{") > MAX_LISTS:
        raise SignLangError(f"{path}: it has more than the limit of {MAX_LISTS:,} lists.")
    try:
        data = json.loads(text)
        if float(data.get("format", newest)) > newest:
            raise SignLangError(f"{path}: format {data['format']} needs a newer SignLang.")
        return read(data)
    except (json.JSONDecodeError, RecursionError) as error:
        raise SignLangError(f"{path}: this is not JSON: {error}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise SignLangError(f"{path}: {form} ({cause}).") from error


@contextmanager
def staged(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield a scratch path for each file, and move them all into place if the block succeeds."""
    targets = [path.resolve() for path in paths]  # a link keeps pointing at its file
    try:
        with ExitStack() as stack:
            drafts: list[Path] = []
            scratch: dict[Path, Path] = {}
            for path, target in zip(paths, targets, strict=True):
                if target.is_dir():
                    raise SignLangError(f"{path}: is a folder, so no file can be written there.")
                # Missing folders are made only on success, so that a refusal leaves nothing.
                home = next(folder for folder in target.parents if folder.exists())
                if home not in scratch:
                    scratch[home] = stack.enter_context(draft_folder(home))
                (own := scratch[home] / str(len(drafts))).mkdir()  # for any files that go with it
                drafts.append(own / f"draft{path.suffix.lower()}")
            yield drafts
            for draft, target in zip(drafts, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                if target.exists():
                    shutil.copymode(target, draft)
                os.replace(draft, target)
    except OSError as error:
        names = ", ".join(map(str, paths[:10]))
        cause = error.strerror or str(error).strip()  # Blender's errors have no number
        raise SignLangError(f"{names}: cannot be written: {cause}.") from error


def paths_of(paths: FilePath | Iterable[FilePath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
