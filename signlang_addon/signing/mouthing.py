"""Which word is mouthed with a sign, and the curves of its mouth shapes."""

import re

import numpy as np

from ..lexicon.entries import Entry
from ..lexicon.perform import Performance
from ..motion.vector import Array, smoothstep
from ..support.caches import remembered
from .visemes import visemes

_SILENT = ("", "off", "-")  # the ways to say that nothing is mouthed
_SEPARATOR = re.compile("[;；,、|]")
_ROUNDED = ("O", "U", "CH")  # the lips get ready for these during the sound before


def can_mouth(given: str, language: str) -> bool:
    return given.lower() in _SILENT or bool(visemes(given, language))


def word_to_mouth(given: str, entry: Entry, sign: Performance) -> str:
    """The word that is `given`, or else the lexicon's.

    It is empty if nothing is to be mouthed, as for a clip that has its own mouth movements.
    """
    if (
        not given
        and sign.face
        and any(re.search("jaw|viseme|^(aa|ih|ou|ee|oh)$", name.lower()) for name in sign.face)
    ):
        return ""
    cells = entry.details
    word = given or cells.get("mouthing") or cells.get("reading") or cells.get("words", "")
    return "" if word.lower() in _SILENT else _SEPARATOR.split(word, maxsplit=1)[0]


@remembered(2048)
def mouth_curves(text: str, language: str, frames: int) -> tuple[tuple[str, Array], ...]:
    """Each viseme peaks on a frame, and passes into its neighbours."""
    sounds = list(visemes(text, language))
    # If there are too many sounds for the frames, the briefest are dropped, and closed lips last.
    while sounds and len(sounds) > max(frames - 1, 0) * 0.7:
        sounds.remove(min(sounds, key=lambda sound: sound[1] + (sound[0] == "PP")))
    if not sounds:
        return ()
    lengths = np.array([length for _, length in sounds])
    # Each peak lies at the middle of its sound, but at least a frame after the one before.
    order = np.arange(len(sounds))
    peaks = np.round((np.cumsum(lengths) - lengths / 2) / lengths.sum() * frames) - order
    peaks = np.minimum(np.maximum.accumulate(np.maximum(peaks, 1)), frames - len(sounds)) + order
    knots, times, curves = [0, 0, *peaks, frames], np.arange(frames + 1), []
    for index, (name, _) in enumerate(sounds):
        earlier, before, peak, after = knots[index : index + 4]
        ready = 0.3 * (name in _ROUNDED and earlier < before)
        curves.append(
            (name, smoothstep(np.interp(times, [earlier, before, peak, after], [0, ready, 1, 0])))
        )
    return tuple(curves)
