"""Corrections that are saved beside a clip, so that the recording itself is never changed."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..lexicon.entries import gloss_key
from ..motion.corrections import RoleCorrections
from ..motion.roles import SLOT
from ..support.files import read_json

FORMAT = 2  # Format 2 adds slides. A file with only turns is still written as format 1.
SUFFIX = ".corrections.json"


def path_for(clip: Path, gloss: str) -> Path:
    """Where a sign's corrections lie. Each sign of a long take has a file of its own."""
    key = gloss_key(gloss)
    sign = (
        ""
        if key == gloss_key(clip.stem)
        else "." + re.sub(r"[^\w-]", lambda found: f"%{ord(found[0]):x}", key)
    )
    return clip.with_name(f"{clip.name}{sign}{SUFFIX}")


def is_of(name: str, clip: str) -> bool:
    """Whether a file of this name holds corrections of a sign in the clip of that name."""
    return name.endswith(SUFFIX) and clip in (
        before := name.removesuffix(SUFFIX),
        before.rpartition(".")[0],
    )


def times(path: Path) -> list[float]:
    """The seconds of the clip at which the file has keys, which tell what sign it was made for."""
    return [time for _, keys in read(path)[0] for time, _ in keys]


def read(path: Path) -> tuple[RoleCorrections, frozenset[str]]:
    """The corrections, and the digests of the edits that they came from."""
    return read_json(path, 100, FORMAT, "this is no file of corrections", _corrections)


def _corrections(data: Any) -> tuple[RoleCorrections, frozenset[str]]:
    found = []
    for entry in data["corrections"]:
        role, keys = entry["role"], np.array(entry["keys"], dtype=float)
        if (
            role not in SLOT
            or keys.shape[1:] not in ((4,), (5,))
            or not (np.abs(keys) <= 1e9).all()
        ):
            raise ValueError(f"'{role}' needs to be a body role with keys of four or five numbers")
        if keys.shape[1] == 5 and not np.allclose(
            np.linalg.norm(keys[:, 1:], axis=1), 1, atol=0.05
        ):
            raise ValueError(f"a key of '{role}' is no rotation")
        found.append((role, tuple((key[0], tuple(key[1:])) for key in keys.tolist())))
    return tuple(found), frozenset(map(str, data.get("from", ())))


def encoded(corrections: RoleCorrections, digests: Iterable[str] = ()) -> bytes:
    slides = any(len(keys[0][1]) == 3 for _, keys in corrections)
    head = json.dumps({"format": FORMAT if slides else 1, "from": sorted(digests)})[:-1]
    entries = [
        json.dumps({"role": role, "keys": [[time, *turn] for time, turn in points]})
        for role, points in corrections
    ]
    return (f'{head}, "corrections": [\n' + ",\n".join(entries) + "\n]}\n").encode()
