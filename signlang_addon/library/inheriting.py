"""Corrections are saved under a sign's gloss. When the gloss changes, they follow the sign."""

import math
import posixpath
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..formats import corrections_json
from ..lexicon.entries import Entry
from ..support.errors import SignLangError
from .sign_files import clip_of


def inherit(folder: Path, names: Iterable[str], entries: dict[str, Entry]) -> list[str]:
    """Give each file of corrections that no gloss claims to the sign that it was made for.

    That is the sign of its clip that has none, and whose stretch holds its keys. Returns a
    warning for each file that is left with no sign.
    """
    names = [name for name in names if name.endswith(corrections_json.SUFFIX)]
    if not names:
        return []
    by_clip: dict[str, list[str]] = {}
    for key, entry in entries.items():
        by_clip.setdefault(str(entry.path), []).append(key)
    saved = {folder / name for name in names}
    claims: dict[Path, list[str]] = {}
    for name in names:
        path, before = folder / name, clip_of(name) or ""
        clips = (str(folder / clip) for clip in (before, posixpath.splitext(before)[0]))
        signs = next((by_clip[clip] for clip in clips if clip in by_clip), [])
        own = {k: corrections_json.path_for(entries[k].path, entries[k].gloss) for k in signs}
        if path not in own.values():
            claims[path] = _best(path, {k: entries[k] for k in signs if own[k] not in saved})
    warnings, heirs = [], [key for keys in claims.values() for key in keys]
    for path, keys in claims.items():
        if len(keys) == 1 and heirs.count(keys[0]) == 1:
            entries[keys[0]] = replace(entries[keys[0]], inherited=path)
        else:
            warnings.append(
                f"{path}: these corrections belong to no sign. Put the name of its clip, and its "
                "gloss if that differs, in the file's name, or delete the file."
            )
    return warnings


def _best(path: Path, signs: dict[str, Entry]) -> list[str]:
    """The signs whose stretches hold the most of the file's keys, if they hold any."""
    try:
        times = corrections_json.times(path) if signs else []
    except SignLangError:  # The fault is reported when the sign that gets the file is used.
        times = []
    held = {
        key: sum(
            (sign.clip_in or 0) - 0.05 <= t <= (sign.clip_out or math.inf) + 0.05 for t in times
        )
        for key, sign in signs.items()
    }
    most = max(held.values(), default=0)
    return [key for key, count in held.items() if count == most and (count or not times)]
