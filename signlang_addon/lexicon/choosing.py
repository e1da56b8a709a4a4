"""Choose a sign's animation in a file that has several."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..motion.take import Take
from ..motion.vector import length
from ..support.errors import SignLangError, listed
from .attempts import in_calibration_pose
from .entries import gloss_key
from .paths import MAYBE_RESTING, RISE, paths_of

_LISTED = 12


def chosen_animation(takes: Mapping[str, Take], file: str, wanted: str, *glosses: str) -> Take:
    """The animation that is `wanted`, or else one named after a gloss, or else one that signs."""
    if len(takes) == 1:
        return next(iter(takes.values()))
    if wanted:
        if not (named := _named(takes, wanted)):
            raise SignLangError(
                f"{file}: there is no animation '{wanted}'. It has: {_list(takes)}."
            )
        return takes[named[0]]
    named = next((found for gloss in glosses if (found := _named(takes, gloss))), [])
    ranks = {name: _signing(takes[name]) for name in named or takes}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    first = min(best, key=lambda name: _unlikeness(name, glosses))
    take, note = takes[first], f"Took the animation '{first}' of: {_list(takes)}."
    doubt = f"{file}: {note} Others sign too; choose one in the column 'take'."
    return replace(
        take, notes=(note, *take.notes), warnings=(*take.warnings, *[doubt] * (len(best) > 1))
    )


def _list(takes: Mapping[str, Take]) -> str:
    return listed(takes, _LISTED)


def _named(takes: Mapping[str, Take], wanted: str) -> list[str]:
    """Exporters put an object's name before an animation's, and a layer's after it, with bars."""
    if wanted in takes:
        return [wanted]

    def key(name: str) -> str:
        return gloss_key(name.replace("_", "-"))

    return [name for name in takes if key(wanted) in map(key, (name, *name.split("|")))]


def _unlikeness(name: str, glosses: Sequence[str]) -> tuple[int, int]:
    """Which gloss stands in a name such as ASL_Hello_take2, and how many words the name has."""
    words = _words(name)
    for index, own in enumerate(map(_words, glosses)):
        if own and any(words[at : at + len(own)] == own for at in range(len(words))):
            return index, sum(word.isalpha() for word in words)
    return len(glosses), 0


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", gloss_key(spaced))


def _signing(take: Take) -> tuple[bool, bool]:
    """Whether a hand is ever up outside a calibration pose, and whether the hands go anywhere."""
    paths = paths_of(take)
    up = np.maximum(paths.right.height, paths.left.height) > MAYBE_RESTING
    reach = max(length(np.ptp(hand.palm, axis=0)) for hand in (paths.right, paths.left))
    return bool((up & ~in_calibration_pose(paths)).mean() > 0.1), bool(reach > RISE)
