"""From the name that a user gives a lexicon to its folder, and back."""

import os
from contextlib import suppress
from os import PathLike
from pathlib import Path

from .resources import DATA, DEMOS, data_folder, is_fetched, table

ZIP_NOTE = ".signlang-zip"  # This file lies beside an unpacked zip, and holds the zip's path.


def public_folder(name: str) -> Path:
    return data_folder() / "lexicons" / name


def is_public(name: object) -> bool:
    return isinstance(name, str) and name.casefold() in table("public/lexicons")


def is_name(name: object) -> bool:
    """Whether it names a demo or a public lexicon, in capitals or not."""
    return is_public(name) or (isinstance(name, str) and name.casefold() in DEMOS)


def lexicon_folder(name: str | PathLike[str]) -> Path:
    """The folder of a demo lexicon or of a fetched one by its name, or else the path so named.

    A folder that lies in the current one comes first, unless it is spelled just as a demo is.
    """
    if name in DEMOS or (is_name(name) and not os.path.isdir(name)):
        own = str(name).casefold()
        if own in DEMOS:
            return DATA / "lexicons" / own
        if is_fetched("lexicons", own):
            return public_folder(own)
    return Path(name).expanduser().absolute()


def zip_of(folder: Path) -> Path | None:
    """The zip that the folder is, or was unpacked from."""
    if folder.suffix.lower() != ".zip":
        return None
    with suppress(OSError):
        return Path(os.fsdecode((folder.parent / ZIP_NOTE).read_bytes()))
    return None if folder.is_dir() else folder


def lexicon_name(folder: Path) -> str:
    """The name or path under which a lexicon is stored. A name works on any computer that has it."""
    if folder.resolve().parent == DATA / "lexicons":
        return folder.name
    name = folder.name
    if (
        is_public(name)
        and is_fetched("lexicons", name)
        and folder == lexicon_folder(name) == public_folder(name)
    ):
        return name
    return str(zip_of(folder) or folder)
