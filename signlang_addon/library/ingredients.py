"""The signs and files that a sentence is made from, so that work is redone only when they change.

Files count by their content, so touching, copying or moving a project redoes nothing.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..formats import bone_map_json, corrections_json, face_map_json, face_track_json
from ..formats.references import parts_of
from ..language.sentence import HELD_ARM, Point, Sentence, Sign, Spelled
from ..language.spelling import letters
from ..lexicon.entries import POINTING_GLOSS, Entry, Lexicon
from ..support.caches import remembered
from ..support.errors import SignLangError


def entries_of(sentence: Sentence, lexicon: Lexicon) -> Iterator[Entry]:
    glosses: list[str] = []
    for item in sentence.items:
        if isinstance(item, Spelled):
            glosses += letters(item.word, lexicon)
        elif isinstance(item, Sign | Point):
            own = item.gloss if isinstance(item, Sign) else POINTING_GLOSS
            unlisted = "", HELD_ARM, *[POINTING_GLOSS] * (POINTING_GLOSS not in lexicon)
            glosses += (name for name in (own, item.domarm, item.ndomarm) if name not in unlisted)
    return (lexicon[gloss] for gloss in dict.fromkeys(glosses))


def clip_files(entry: Entry) -> list[Path | None]:
    return [
        *_with_parts(entry.path),
        bone_map_json.beside(entry.path, whole_folder=True),
        corrections_json.path_for(entry.path, entry.gloss),
        face_track_json.path_for(entry.path),
    ]


def rig_files(rig: Path | None, bones: Path | None) -> list[Path | None]:
    if not rig:
        return []
    bones = bones or bone_map_json.beside(rig, whole_folder=rig.suffix.lower() == ".bvh")
    return [*_with_parts(rig), bones, face_map_json.beside(rig)]


def _with_parts(path: Path) -> list[Path]:
    """A .gltf file keeps its motion, meshes and pictures in other files."""
    return [path, *(_parts(path, stamp_of(path)) if path.suffix.lower() == ".gltf" else ())]


@remembered(1024)
def _parts(path: Path, _stamp: object) -> list[Path]:
    try:
        return parts_of(path)
    except SignLangError:  # signing will say what is wrong with the file
        return []


def contents(paths: Iterable[Path | None]) -> list[str]:
    """A digest of each file, which is empty if there is no such file."""
    return [
        _digest(path, stamp_of(path)) if path and os.path.isfile(path) else "" for path in paths
    ]


def stamp_of(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does, and is empty if there is none."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


@remembered(16384)
def _digest(path: Path, _stamp: object) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SignLangError(f"{path}: cannot be read: {error.strerror}.") from error
