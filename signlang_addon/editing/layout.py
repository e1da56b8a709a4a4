"""Where segments lie in the scene, and which of them owns each frame."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..motion.vector import Array
from ..support.caches import remembered

# Special times of a key. START and END stay at a segment's ends however it is trimmed, and BEFORE
# and AFTER at the far ends of the transitions or holds beside it.
BEFORE, START, END, AFTER = -2e9, -1e9, 1e9, 2e9
NEAR = 1e-2  # frames within which Blender takes two keys for one
FAR = 2e6  # frames; beyond any that Blender has


class Extent(NamedTuple):
    """Where one segment lies."""

    owner: str  # the id of its item, a slash, and which part of the item it is
    kind: str  # the segment's, or "outside" for the time between and around sentences
    start: float  # frames
    end: float
    first: float  # its own times there: seconds of a sign's clip, or else 0 and 1
    last: float
    mirror: bool = False  # whether it is signed with the other hand

    @property
    def uid(self) -> int:
        return uid_of(self.owner)

    @property
    def leads(self) -> bool:
        """Whether it is a sign, a letter or a point. What lies between two of those is a gap."""
        return self.kind in ("sign", "letter", "point")

    @property
    def frames(self) -> int:
        return round(self.end - self.start)

    @property
    def rate(self) -> float:
        return (self.end - self.start) / (self.last - self.first)

    @property
    def times(self) -> Array:
        """Its own time in each of its frames."""
        return np.linspace(self.first, self.last, self.frames + 1)

    def time_at(self, frame: float) -> float:
        return self.first + (frame - self.start) / self.rate

    def frame_at(self, time: float) -> float:
        return self.start + (time - self.first) * self.rate

    def shifted(self, frames: float) -> "Extent":
        return Extent(self.owner, self.kind, self.start + frames, self.end + frames, *self[4:])


def uid_of(owner: str) -> int:
    return int(owner.partition("/")[0])


class Layout:
    """The extents of all of an armature's sentences, with the time outside them filled in."""

    def __init__(self, sentences: Iterable[tuple[int, Iterable[Extent]]]) -> None:
        own = [(uid, list(extents)) for uid, extents in sentences]
        own = [(uid, extents) for uid, extents in own if extents]
        starts = [*(min(e.start for e in extents) for _, extents in own), FAR]
        first = starts[0] if own else 0
        self.extents = [
            Extent("0/outside", "outside", -FAR, starts[0], -FAR - first, starts[0] - first)
        ]
        for (uid, extents), until in zip(own, starts[1:], strict=True):
            end = max(extent.end for extent in extents)
            self.extents += sorted(extents, key=lambda extent: extent.start)
            if until > end:
                self.extents.append(Extent(f"{uid}/outside", "outside", end, until, 0, until - end))
        self._index = {extent.owner: index for index, extent in enumerate(self.extents)}

    def __contains__(self, owner: str) -> bool:
        return owner in self._index

    def __getitem__(self, owner: str) -> Extent:
        return self.extents[self._index[owner]]

    @cached_property
    def _starts(self) -> list[float]:
        return [extent.start for extent in self.extents]

    def at(self, frame: float) -> Extent:
        """The extent that owns a frame.

        A frame that two segments share belongs to the one that is a sign or a point, and to the
        later if both are.
        """
        index = max(bisect_right(self._starts, frame + NEAR) - 1, 0)
        here, before = self.extents[index], self.extents[max(index - 1, 0)]
        shared = before.end > frame - NEAR and before.kind != "outside"
        return before if shared and not here.leads else here

    def between(self, first: float, last: float) -> list[Extent]:
        """The extents that play for some time between two frames."""
        begin = max(bisect_right(self._starts, first + NEAR) - 1, 0)
        return self.extents[begin : bisect_left(self._starts, last - NEAR)]

    def owned(self, frame: float) -> tuple[str, float]:
        """The owner of a frame, and the frame as that owner's own time."""
        extent = self.at(frame)
        if abs(frame - extent.start) < NEAR:
            return extent.owner, START
        return extent.owner, END if abs(frame - extent.end) < NEAR else extent.time_at(frame)

    def frame(self, owner: str, time: float) -> float | None:
        """The inverse of `owned`. A time that trimming has cut off has no frame."""
        index = self._index.get(owner)
        if index is None:
            return None
        extent = self.extents[index]
        if time in (START, END):
            return extent.start if time == START else extent.end
        if time in (BEFORE, AFTER):
            side, edge = (-1, extent.start) if time == BEFORE else (1, extent.end)
            beside = self.extents[min(max(index + side, 0), len(self.extents) - 1)]
            if beside.kind not in ("transition", "hold"):
                return edge + side
            return beside.start if time == BEFORE else beside.end
        frame = extent.frame_at(time)
        if not extent.start - NEAR <= frame <= extent.end + NEAR:
            return None
        return round(frame) if abs(frame - round(frame)) < 1e-3 else frame


@remembered(8)
def layout_of(sentences: tuple[tuple[int, tuple[Extent, ...]], ...]) -> Layout:
    return Layout(sentences)
