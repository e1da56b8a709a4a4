"""The files that ship with SignLang."""

import tomllib
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
DEMOS = ("demo-asl", "demo-jsl", "demo-csl")


@cache
def table(name: str) -> dict[str, Any]:
    """Return a TOML file of the data folder. It is shared, so do not change it."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def lexicon_folder(name: str | PathLike[str]) -> Path:
    """The folder of a demo lexicon by its name, or else the folder so named."""
    return DATA / "lexicons" / name if name in DEMOS else Path(name).expanduser().absolute()


def lexicon_name(folder: Path) -> str:
    """The inverse of `lexicon_folder`. A demo's name finds it wherever SignLang is installed."""
    return folder.name if folder.resolve().parent == DATA / "lexicons" else str(folder)


@cache
def version() -> str:
    return tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))["version"]
