"""The files and the libraries that ship with SignLang."""

import os
import tomllib
from contextlib import suppress
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from .errors import SignLangError

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
DEMOS = ("demo-asl", "demo-jsl", "demo-csl")
ZIP_NOTE = ".signlang-zip"  # This file lies beside an unpacked zip, and holds the zip's path.


@cache
def table(name: str) -> dict[str, Any]:
    """Return a TOML file of the data folder. It is shared, so do not change it."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def library(name: str) -> Any:
    """Import a library that the extension and the pip package bring, but a bare Blender lacks."""
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise SignLangError(
            f"This needs the package {error.name}. Install SignLang as an extension or with pip, "
            "or run `make zip` once in its checkout."
        ) from error


def cache_folder() -> Path:
    given = os.environ.get("SIGNLANG_CACHE")
    if given:
        return Path(given).expanduser()
    return library("platformdirs").user_cache_path("signlang", appauthor=False, opinion=False)


def data_folder() -> Path:
    """The user's data folder, which keeps what `signlang get` fetches."""
    given = os.environ.get("SIGNLANG_DATA")
    if given:
        return Path(given).expanduser().absolute()
    return library("platformdirs").user_data_path("signlang", appauthor=False)


def is_fetched(*place: str) -> bool:
    with suppress(SignLangError):  # a bare Blender cannot tell where the data folder is
        return os.path.isdir(data_folder().joinpath(*place))
    return False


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


@cache
def version() -> str:
    return tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))["version"]
