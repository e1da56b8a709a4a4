"""The signatures of a lexicon's signs, kept on disk so that a look-up reads only new clips."""

import hashlib
from pathlib import Path

import numpy as np

from ..motion.vector import Array
from ..support.resources import version
from .disk_cache import kept, recalled


def _name(folder: Path) -> str:
    name = f"{version()}{folder.resolve()}".encode(errors="replace")  # a release may trim otherwise
    return f"signs-{hashlib.blake2b(name, digest_size=12).hexdigest()}.npz"


def read(folder: Path) -> dict[str, Array]:
    """By a stamp of all that the signature depends on."""
    known = recalled(
        _name(folder),
        lambda data: dict(zip(data["stamps"].tolist(), data["signatures"], strict=True)),
    )
    return known or {}


def write(folder: Path, signatures: dict[str, Array]) -> None:
    kept(
        _name(folder),
        stamps=np.array(list(signatures)),
        signatures=np.array(list(signatures.values())),
    )
