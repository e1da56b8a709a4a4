"""Look a sign up by its motion, as the dictionary of SLHuman in `docs/methods.md` does."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..lexicon.entries import Entry, Lexicon
from ..lexicon.lookup import distances, sign_signature
from ..lexicon.preparing import prepared
from ..motion.take import Take
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.progress import Progress, Steps, finished
from ..support.resources import DEMOS
from .opening import opened
from .surveying import Summary, surveying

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
    """As `lookup`, for a take, with a step for each clip that has to be read."""
    own = sign_signature(wanted, take)
    found = yield from surveying(lexicon, signatures=True)
    known = [(entry, each.signature) for entry, each in found if isinstance(each, Summary)]
    apart = distances(own, np.array([each for _, each in known])).tolist() if known else []
    matches = map(Match, (entry for entry, _ in known), apart)
    problems = [each for _, each in found if isinstance(each, str)]
    return sorted(matches, key=lambda match: match.distance), problems
