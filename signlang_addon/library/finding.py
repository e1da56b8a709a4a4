"""Look a sign up by its motion (SLHuman's dictionary search). Part of the API's layer."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..lexicon.entries import Entry, Lexicon
from ..lexicon.lookup import distances, signature
from ..lexicon.perform import in_out
from ..lexicon.preparing import CHOICES, prepared
from ..lexicon.trim import signing_hands
from ..motion.take import Take
from ..motion.vector import Array
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.progress import Progress, Steps, finished
from ..support.resources import DEMOS
from ..support.stamps import stamp_of
from . import sign_files, signature_cache, transcriptions
from .opening import opened

DUPLICATE = 0.33  # the demo's MOTHER and FATHER, which differ only in place, are 0.35 apart


class Match(NamedTuple):
    entry: Entry
    distance: float  # 0 is the same sign; signs that look alike are within about 0.8

    @property
    def is_duplicate(self) -> bool:
        return self.distance < DUPLICATE


def lookup(
    clip: FilePath, lexicon: Lexicon | FilePath = DEMOS[0], progress: Progress | None = None
) -> tuple[list[Match], list[str]]:
    """Rank the lexicon's signs by their likeness to a clip. Also return why any were left out."""
    lexicon, path = opened(lexicon), Path(clip)
    entry = Entry(path.stem, path)
    matches, problems = finished(
        ranking(entry, prepared(lexicon.reader.take(path), entry), lexicon), progress
    )
    if not matches:
        raise SignLangError(problems[0])
    return matches, problems


def ranking(wanted: Entry, take: Take, lexicon: Lexicon) -> Steps[tuple[list[Match], list[str]]]:
    """The same in steps, one for each clip that has to be read."""
    own, stamps = sign_signature(wanted, take), _stamps(lexicon)
    stored, problems = signature_cache.read(lexicon.folder), []
    known = {stamp: stored[stamp] for stamp in stamps if stamp in stored}
    unread, had = [stamp for stamp in stamps if stamp not in known], len(known)
    try:
        for done, stamp in enumerate(unread, start=1):
            try:
                known[stamp] = sign_signature(stamps[stamp], lexicon.take(stamps[stamp].gloss))
            except SignLangError as error:
                problems.append(str(error))
            if len(unread) > 1:
                yield done, len(unread)
    finally:  # what was read before a stop need not be read again
        if len(known) > had:
            signature_cache.write(lexicon.folder, known)
    entries = [entry for stamp, entry in stamps.items() if stamp in known]
    signatures = [known[stamp] for stamp in stamps if stamp in known]
    matches = map(Match, entries, distances(own, np.array(signatures)).tolist() if known else ())
    return sorted(matches, key=lambda match: match.distance), problems


def _stamps(lexicon: Lexicon) -> dict[str, Entry]:
    """Each sign, by a digest of all that its signature depends on."""

    def digest(entry: Entry) -> str:
        files = [stamp_of(path) if path else () for path in sign_files.of_sign(entry)]
        row = (
            entry.gloss,
            entry.clip_in,
            entry.clip_out,
            entry.problem,
            *map(entry.details.get, (*CHOICES, transcriptions.COLUMN)),
        )
        made_from = ascii((lexicon.reader.fps, lexicon.reader.encoding, row, files))
        return hashlib.blake2b(made_from.encode(), digest_size=12).hexdigest()

    return {digest(entry): entry for entry in lexicon}


def sign_signature(entry: Entry, take: Take) -> Array:
    first, last = in_out(entry, take)
    sign = take.clip[round(first * take.clip.fps) : round(last * take.clip.fps) + 1]
    hands = signing_hands(take, first, last)
    return signature(take.body, sign, hands[::-1] if take.left_handed else hands)
