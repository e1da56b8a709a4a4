"""What a listing or a look-up needs to know of every sign, kept on disk until the sign changes."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..lexicon.entries import Entry, Lexicon
from ..lexicon.lookup import sign_signature
from ..lexicon.perform import in_out
from ..lexicon.preparing import lexicon_hand, voters
from ..motion.vector import Array
from ..support.errors import SignLangError
from ..support.progress import Steps
from ..support.resources import version
from ..support.sharing import answer_parent, shared_out
from . import sign_files
from .disk_cache import kept, recalled
from .folder import open_folder
from .opening import clip_reader

_FORMAT = 1
_PROGRAM = """
from signlang.signlang_addon.library.surveying import serve
serve(*arguments)
"""


class Summary(NamedTuple):
    """Times are in seconds of the clip."""

    clip_in: float
    clip_out: float
    duration: float
    fps: float
    notes: Sequence[str]  # as in `Take`
    warnings: Sequence[str]
    signature: Array | None = None


class _Hand(NamedTuple):
    """Whether a lexicon's signer is left-handed, on which its two-handed signs depend."""

    voters: str  # the stamps of the signs that showed it
    left: bool


Found = Summary | str  # or why the sign cannot be used


def surveying(
    lexicon: Lexicon, entries: Sequence[Entry] | None = None, signatures: bool = False
) -> Steps[list[tuple[Entry, Found]]]:
    """All of a lexicon's signs or some of them, with a step for each clip that has to be read."""
    stamps = _stamps(lexicon, list(lexicon) if entries is None else entries)
    earlier, stored = recalled(_name(lexicon), _read) or (_Hand("", False), {})
    hand = earlier._replace(voters="".join(_stamps(lexicon, voters(lexicon))))
    if hand != earlier:
        hand = hand._replace(left=lexicon_hand(lexicon) == "left")
        stored = stored if hand.left == earlier.left else {}
    known = {stamp: own for stamp, own in stored.items() if entries or stamp in stamps}
    unread = [
        stamp
        for stamp in stamps
        if stamp not in known or (signatures and known[stamp].signature is None)
    ]
    problems, changed, reader = dict[str, str](), hand != earlier, lexicon.reader
    arguments = json.dumps([str(lexicon.folder), reader.fps, reader.encoding, signatures])
    work = partial(_answer, lexicon, stamps, signatures)
    try:
        with closing(shared_out(unread, work, _PROGRAM, arguments)) as answers:
            for done, (stamp, answer) in enumerate(answers, start=1):
                if isinstance(answer, str):
                    problems[stamp] = answer
                else:
                    known[stamp], changed = Summary(*answer), True
                if len(unread) > 1:
                    yield done, len(unread)
    finally:  # what was read before a stop need not be read again
        if changed:
            _write(_name(lexicon), hand, known)
    return [(entry, problems.get(stamp) or known[stamp]) for stamp, entry in stamps.items()]


def _answer(lexicon: Lexicon, stamps: Mapping[str, Entry], signatures: bool, stamp: str) -> Any:
    """The fields of a summary as plain data, or a problem. Nothing for a stamp that is unknown."""
    if not (entry := stamps.get(stamp)):
        return None
    try:
        take = lexicon.take(entry.gloss)
        times = map(float, (*in_out(entry, take), take.clip.duration, take.clip.fps))
        signature = sign_signature(entry, take) if signatures else None
        return (*times, take.notes, take.warnings, signature)
    except SignLangError as error:
        return str(error)


def serve(arguments: str) -> None:
    """In a child process, answer for the signs of a lexicon."""
    folder, fps, encoding, signatures = json.loads(arguments)
    lexicon = open_folder(Path(folder), clip_reader(fps, encoding))
    answer_parent(partial(_answer, lexicon, _stamps(lexicon, list(lexicon)), signatures))


def _stamps(lexicon: Lexicon, entries: Sequence[Entry]) -> dict[str, Entry]:
    """Each sign, by a digest of its row, its files and how those are read."""
    shared = lexicon.reader.fps, lexicon.reader.encoding
    found = {}
    for entry, files in zip(entries, sign_files.stamps_of(entries), strict=True):
        row = entry.gloss, entry.clip_in, entry.clip_out, entry.problem, entry.rough, entry.details
        made_from = ascii((shared, row, files)).encode()
        found[hashlib.blake2b(made_from, digest_size=12).hexdigest()] = entry
    return found


def _name(lexicon: Lexicon) -> str:
    # The version counts, since another release may find other in and out points.
    name = ascii((_FORMAT, version(), str(lexicon.folder.resolve())))
    return f"survey-{hashlib.blake2b(name.encode(), digest_size=12).hexdigest()}.npz"


def _write(name: str, hand: _Hand, known: Mapping[str, Summary]) -> None:
    rows = {stamp: (*own[:-1], own.signature is not None) for stamp, own in known.items()}
    signatures = [own.signature for own in known.values() if own.signature is not None]
    text = np.frombuffer(json.dumps([hand, rows]).encode(), np.uint8)
    kept(name, text=text, signatures=signatures)


def _read(data: Mapping[str, Array]) -> tuple[_Hand, dict[str, Summary]]:
    (hand, rows), signatures = json.loads(data["text"].tobytes()), iter(data["signatures"])
    return _Hand(*hand), {
        stamp: Summary._make((*row, next(signatures) if signed else None))
        for stamp, (*row, signed) in rows.items()
    }
