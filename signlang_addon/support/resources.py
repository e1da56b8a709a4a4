"""The files and the libraries that ship with SignLang."""

import os
import tomllib
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from .errors import SignLangError

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
DEMOS = ("demo-asl", "demo-jsl", "demo-csl")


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


def lexicon_folder(name: str | PathLike[str]) -> Path:
    """The folder of a demo lexicon by its name, or else the folder so named."""
    return DATA / "lexicons" / name if name in DEMOS else Path(name).expanduser().absolute()


def lexicon_name(folder: Path) -> str:
    """The inverse of `lexicon_folder`. A demo's name finds it wherever SignLang is installed."""
    return folder.name if folder.resolve().parent == DATA / "lexicons" else str(folder)


@cache
def version() -> str:
    return tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))["version"]
