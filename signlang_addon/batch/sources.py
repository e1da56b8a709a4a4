"""What a row's file is made from, and a fingerprint that changes when any of that does.

Files count by their content, so touching, copying or moving a project redoes nothing.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from .. import video
from ..caches import remembered
from ..errors import SignLangError
from ..formats import bone_map_json, corrections_json, face_map_json
from ..formats.job_list import Row
from ..formats.rules import read_rules
from ..signing import notation
from ..signing.lexicon import POINTING_GLOSS, Entry, Lexicon
from ..signing.sentence import HELD_ARM, Point, Sentence, Sign, Spelled
from ..signing.spelling import letters
from ..signing.translation import translate
from .order import VERSION, Order

_STAGED = (*video.SUFFIXES, ".blend")  # the formats that the video's options bear on


@dataclass(frozen=True)
class Plan:
    glosses: str  # the row's sentence in the notation
    account: str  # the words of a text that were spelled or left out
    fingerprint: str


def plan(order: Order, row: Row, lexicon: Lexicon) -> Plan:
    """Rules and synonyms count through the draft, so a rule bears only on the rows that it changes."""
    glosses, account = row.sentence, ""
    if row.text:
        draft = translate(row.sentence, lexicon, read_rules(lexicon.folder))
        glosses = draft.notation
        account = "; ".join(
            f"{word.text}: {word.how} ({word.result})"
            for word in draft.account
            if word.how in ("spelled", "left out")
        )
    sentence = notation.parse(glosses, lexicon, places=dict(order.settings.places))
    signs = [
        (
            entry.gloss,
            entry.problem,
            sorted(entry.details.items()),
            _contents(_clip_files(entry)),
        )
        for entry in _entries(sentence, lexicon)
    ]
    made_from = (
        (VERSION, order.settings, order.clip_fps, order.encoding),
        order.video if order.suffix in _STAGED else None,
        _contents(_rig_files(order)),
        sentence,
        signs,
    )
    return Plan(glosses, account, hashlib.sha256(ascii(made_from).encode()).hexdigest())


def _entries(sentence: Sentence, lexicon: Lexicon) -> Iterator[Entry]:
    glosses: list[str] = []
    for item in sentence.items:
        if isinstance(item, Sign):
            arms = (gloss for gloss in (item.domarm, item.ndomarm) if gloss not in ("", HELD_ARM))
            glosses += (item.gloss, *arms)
        elif isinstance(item, Spelled):
            glosses += letters(item.word, lexicon)
        elif isinstance(item, Point) and POINTING_GLOSS in lexicon:
            glosses.append(POINTING_GLOSS)
    return (lexicon[gloss] for gloss in dict.fromkeys(glosses))


def inputs(order: Order, lexicon: Lexicon) -> Iterator[Path]:
    """The files that a row might be made from, as far as an output could have the name of one."""
    yield from filter(None, _rig_files(order))
    for entry in lexicon:
        yield from filter(None, _clip_files(entry) if order.suffix == ".json" else [entry.path])


def _clip_files(entry: Entry) -> list[Path | None]:
    return [
        *_with_parts(entry.path),
        bone_map_json.beside(entry.path, whole_folder=True),
        corrections_json.path_for(entry.path, entry.gloss),
    ]


def _rig_files(order: Order) -> list[Path | None]:
    if not (rig := order.rig):
        return []
    bones = order.bones or bone_map_json.beside(rig, whole_folder=rig.suffix.lower() == ".bvh")
    return [*_with_parts(rig), bones, face_map_json.beside(rig)]


def linked(order: Order, names: Iterable[str]) -> dict[str, str]:
    """Digests of the files that the rig links. Those in its folder are named from there."""
    home = order.rig.parent if order.rig else Path()
    paths = [home / name for name in names]
    near = (path.relative_to(home) if path.is_relative_to(home) else path for path in paths)
    return dict(zip(map(str, near), _contents(paths), strict=True))


def _with_parts(path: Path) -> list[Path]:
    """A .gltf file keeps its motion, meshes and pictures in other files."""
    return [path, *(_parts(path, _stamp(path)) if path.suffix.lower() == ".gltf" else ())]


@remembered(1024)
def _parts(path: Path, _stamp: object) -> list[Path]:
    try:
        data = json.loads(path.read_bytes())
        named = [part.get("uri") for kind in ("buffers", "images") for part in data.get(kind, ())]
        return [path.parent / unquote(uri) for uri in named if uri and not uri.startswith("data:")]
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return []  # the importer says what is wrong with the file


def _contents(paths: Iterable[Path | None]) -> list[str]:
    """A digest of each file, which is empty if there is no such file."""
    return [_digest(path, _stamp(path)) if path and os.path.isfile(path) else "" for path in paths]


def _stamp(path: Path) -> tuple[int, ...]:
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
