"""The signs of a lexicon that are written in HamNoSys: in SiGML files, or in a column of its table."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..formats import sigml
from ..lexicon.entries import Entry, Lexicon, TakeSource, gloss_key
from ..lexicon.written.keys import KeyedSign
from ..lexicon.written.planning import plan
from ..support.caches import remembered
from ..support.errors import SignLangError, near_matches
from ..support.files import read_bytes
from ..support.stamps import Stamp, stamp_of
from .listing import Listing, is_table

SUFFIX, COLUMN = ".sigml", "hamnosys"
ORIGIN = "synthesised from a transcription"
_A_SIGN = re.compile(rb"<(?:hns|hamgestural|animdata)_sign|<signing_ref", re.IGNORECASE)
_FEW_FILES = 100  # that can all be looked at whenever a lexicon is opened


def is_transcribed(entry: Entry) -> bool:
    name = entry.path.name
    return name.lower().endswith(SUFFIX) or (COLUMN in entry.details and is_table(name))


def labelled(entry: Entry) -> Entry:
    """A transcribed sign says so, and is unreviewed, unless its row says otherwise."""
    if not is_transcribed(entry):
        return entry
    return replace(entry, details={"origin": ORIGIN, "reviewed": "no", **entry.details})


@remembered(64)
def _signs(path: Path, _stamp: Stamp) -> dict[str, sigml.Transcription]:
    """By gloss. A file's only sign is named after the file, and a repeated gloss gets a number."""
    signs = sigml.read(path)
    if len(signs) == 1:
        return {path.stem: signs[0]}
    written, counts = {gloss_key(sign.gloss) for sign in signs}, dict[str, int]()
    found = {}
    for sign in signs:
        name = gloss = sign.gloss or path.stem
        while (key := gloss_key(gloss)) in counts or (gloss != sign.gloss and key in written):
            counts[gloss_key(name)] = counts.get(gloss_key(name), 1) + 1
            gloss = f"{name}-{counts[gloss_key(name)]}"
        counts[key], found[gloss] = 1, sign
    return found


@remembered(64)
def _by_key(path: Path, stamp: Stamp) -> dict[str, sigml.Transcription]:
    return {gloss_key(gloss): sign for gloss, sign in _signs(path, stamp).items()}


def count_signs(data: bytes) -> int:
    return len(_A_SIGN.findall(data))


def glosses_in(path: Path) -> tuple[str, ...]:
    """The glosses in a file of several signs.

    There are none for one sign, or for an unreadable file.
    """
    return _glosses(path, stamp_of(path))


@remembered(32768)
def _glosses(path: Path, stamp: Stamp) -> tuple[str, ...]:
    with suppress(SignLangError):  # It is reported when the sign of the file's name is used.
        # Counting spares the parsing of thousands of files with one sign each.
        data = read_bytes(path, sigml.MAX_MEGABYTES)
        if count_signs(data) != 1 or data.count(b"gloss=") > 1:
            glosses = tuple(_signs(path, stamp))
            return glosses if len(glosses) > 1 else ()
    return ()


@remembered(8)
def watched(folder: Path, files: Listing) -> list[Path]:
    """The files whose changing can change which glosses a lexicon has."""
    paths = [folder / name for name in (*files.own, *files.below) if name.lower().endswith(SUFFIX)]
    return paths if len(paths) <= _FEW_FILES else [path for path in paths if glosses_in(path)]


def keyed(entry: Entry) -> KeyedSign:
    """The keys of a transcribed sign. A word in its row's `mouthing` replaces its own."""
    path = entry.path
    if is_table(path.name):
        sign = from_text(entry.details[COLUMN], f"{path}, {entry.gloss}")
    else:
        sign = _in_file(path, stamp_of(path), entry.details.get("take") or entry.gloss)
    if entry.details.get("mouthing"):
        return replace(sign, cues=tuple(cue for cue in sign.cues if not cue.mouths))
    return sign


@remembered(4096)
def _in_file(path: Path, stamp: Stamp, gloss: str) -> KeyedSign:
    signs = _by_key(path, stamp)
    if len(signs) == 1:
        return next(iter(signs.values())).sign
    if gloss_key(gloss) not in signs:
        hint = (
            near_matches(gloss, _signs(path, stamp)) or " Use it as a lexicon's file, or with make."
        )
        raise SignLangError(f"{path}: none of its {len(signs):,} signs is {gloss}.{hint}")
    return signs[gloss_key(gloss)].sign


@remembered(4096)
def from_text(text: str, name: str) -> KeyedSign:
    try:
        return plan(sigml.read_text(text), name)
    except SignLangError as error:
        raise SignLangError(f"{name}: {error}") from None


def in_order(path: Path, reader: TakeSource) -> tuple[Lexicon, Mapping[str, str]]:
    """A file's sound signs as a lexicon in their order, and why each of the others is refused."""
    path, entries, refused = path.absolute(), [], {}
    for gloss in _signs(path, stamp_of(path)):
        entry = labelled(Entry(gloss, path))
        try:
            keyed(entry)
            entries.append(entry)
        except SignLangError as error:
            refused[gloss] = str(error)
    if not entries:
        raise SignLangError(next(iter(refused.values())))
    return Lexicon(path.parent, entries, reader), refused
