"""Which signs look alike, by the look-up, so that practice can offer them as wrong choices."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..lexicon.lookup import distances
from ..library.disk_cache import kept, recalled
from ..library.finding import DUPLICATE
from ..motion.vector import Array
from .folder import digest

_SAME = 0.05  # signs this near are one sign with two meanings
_MOST = 6  # look-alikes that are kept for a sign, of which the page offers three
# So many signs are picked by a quick, rough distance, and then compared as the look-up does.
_CANDIDATES = 48


def look_alikes(signatures: Sequence[Array]) -> Iterator[dict[str, list[int]]]:
    """For each sign, the indices of those that are `alike`, nearest first, and of any `same` ones.

    Those that are `close` are too near for a fair question, and are never offered.
    """
    known = np.array(signatures)
    flat = known.reshape(len(known), -1 if len(known) else 0)
    squares = (flat**2).sum(axis=1)
    for first in range(0, len(known), 256):
        rough = squares - 2 * flat[first : first + 256] @ flat.T
        for index, order in enumerate(np.argsort(rough, axis=1, kind="stable"), start=first):
            others = order[order != index][:_CANDIDATES]
            apart = distances(known[index], known[others]) if len(others) else np.zeros(0)
            others, apart = others[apart.argsort(kind="stable")], np.sort(apart)
            found = {
                "alike": others[apart >= DUPLICATE][:_MOST],
                "close": others[(apart >= _SAME) & (apart < DUPLICATE)],
                "same": others[apart < _SAME],
            }
            yield {name: own.tolist() for name, own in found.items() if len(own)}


def look_alikes_within(
    signatures: Sequence[Array], groups: Sequence[object]
) -> dict[int, list[int]]:
    """By each sign's index, those of its own group that are alike. `None` is no group."""
    members: dict[object, list[int]] = {}
    for index, group in enumerate(groups):
        if group is not None:
            members.setdefault(group, []).append(index)
    return {
        index: [own[other] for other in found["alike"]]
        for own in members.values()
        for index, found in zip(own, look_alikes([signatures[i] for i in own]), strict=True)
        if "alike" in found
    }


def recalled_signatures(site: Path) -> dict[str, Array]:
    """The signatures from a site's last run, by the name of each word's file."""
    found = recalled(
        _cached(site), lambda data: dict(zip(data["names"].tolist(), data["values"], strict=True))
    )
    return found or {}


def keep_signatures(site: Path, signatures: Mapping[str, Array]) -> None:
    kept(_cached(site), names=list(signatures), values=list(signatures.values()))


def _cached(site: Path) -> str:
    return f"lessons-{digest(str(site.resolve()))}.npz"
