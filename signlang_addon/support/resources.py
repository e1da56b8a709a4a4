"""The files and the libraries that ship with SignLang, and the folders that it keeps for a user."""

import os
import tomllib
from contextlib import suppress
from functools import cache
from importlib import import_module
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


@cache
def version() -> str:
    return tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))["version"]
