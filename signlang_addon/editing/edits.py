"""The one kind of edit: a difference on a channel, owned by a segment and timed in its own time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from ..motion.vector import Array
from .layout import END, START, Extent

TURN, ANGLES, SLIDE, SCALE = "rotation_quaternion", "rotation_euler", "location", "scale"
AT_REST = {TURN: (1.0, 0.0, 0.0, 0.0), ANGLES: (0.0,) * 3, SLIDE: (0.0,) * 3, SCALE: (1.0,) * 3}
CONSTANT, LINEAR, BEZIER, FREE, AUTO_CLAMPED = 0, 1, 2, 0, 4  # Blender's numbers

# How an edit reaches the animator. `points` are keys in the layer above the strips. `strip` and
# `face` are changed keys inside generated strips. A `hold` draws a strip towards its values by a
# weight, which is the last number of each key. A `setting` is read by the composer.
Kind = Literal["points", "strip", "face", "hold", "setting"]


class Channel(NamedTuple):
    holder: str  # empty for the armature; else the name of a set of shape keys or of a face layer
    bone: str
    name: str  # the property's path from the bone, or from the holder if there is no bone


class Basis(NamedTuple):
    """What an edit's numbers mean, so that it can be fitted to another bone or character."""

    rest: tuple[float, ...]  # the value that changes nothing
    role: str = ""
    axes: tuple[float, ...] = ()  # the turn from the role's standard axes to the bone's own
    order: str = ""  # of Euler angles, as Blender names it
    size: float = 1.0  # a usual metre of this body, in the bone's units
    confined: bool = True  # whether a key fades at its segment's ends


class Style(NamedTuple):
    """How a curve passes through a key. Handles are offsets, in the owner's time."""

    interpolation: int = LINEAR
    easing: int = 0
    type: int = 0
    handle_left_type: int = AUTO_CLAMPED
    handle_right_type: int = AUTO_CLAMPED
    back: float = 0.0
    amplitude: float = 0.0
    period: float = 0.0
    handles: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)  # time and value on the left, then the right

    def stretched(self, by: float) -> "Style":
        left, below, right, above = self.handles
        return self._replace(handles=(left * by, below, right * by, above))

    def levelled(self) -> "Style":
        """For a curve of other numbers: the handles keep their lengths and lose their slopes."""
        return self._replace(handles=(self.handles[0], 0.0, self.handles[2], 0.0))


class Key(NamedTuple):
    time: float
    # A number for each of the channel's curves, or None if it has no key here.
    values: tuple[Any, ...]
    # The animator sets the keys that are "own". We add a "stop" to end a correction, and an "arc"
    # to keep a wide turn even.
    kind: Literal["own", "stop", "arc"] = "own"
    styles: tuple[Style, ...] = ()  # for each curve; empty if all are linear

    def style(self, curve: int) -> Style:
        return self.styles[curve] if self.styles else Style()

    def widened(self, width: int) -> "Key":
        """With a place for each of the channel's curves, also those that it has lost or never had."""
        if len(self.values) == width:
            return self
        values, styles = self.values + (None,) * width, self.styles + self.styles[-1:] * width
        return Key(self.time, values[:width], self.kind, styles[:width])

    def converted(self, values: Sequence[float]) -> "Key":
        """The same key for the curves of another rotation mode."""
        styles = self.styles and (self.styles[-1].levelled(),) * len(values)
        return Key(self.time, tuple(values), self.kind, styles)

    def stretched(self, time: float, by: float) -> "Key":
        """The same key on another scale of time."""
        return Key(time, self.values, self.kind, tuple(own.stretched(by) for own in self.styles))


@dataclass(frozen=True)
class Edit:
    owner: str
    channel: Channel
    basis: Basis
    kind: Kind
    keys: tuple[Key, ...]  # in order; none for a strip's curve that differs only in its shape
    runs_on: bool = False  # whether it goes on into the next sign or point

    @classmethod
    def dense(
        cls, extent: Extent, channel: Channel, basis: Basis, kind: Kind, values: Array
    ) -> Self:
        """With a value in each of a segment's frames."""
        times, rows = extent.times.round(6).tolist(), map(tuple, values.round(7).tolist())
        return cls(extent.owner, channel, basis, kind, tuple(map(Key, times, rows)))

    @cached_property
    def _hash(self) -> int:
        return hash((self.owner, self.channel, self.keys))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def closed(self) -> bool:
        """Whether it begins and ends at rest, and so has no effect on the segments around it."""
        ends = (self.keys[0], self.keys[-1])
        return all(None not in key.values and at_rest(key.values, self.basis) for key in ends)

    @property
    def rows(self) -> Array:
        """The value of every curve at each key, also of a curve that has no key there."""
        return drawn(self.keys, np.array([key.time for key in self.keys]), self.basis.rest)

    def at(self, times: Array) -> Array:
        """Its values through a segment whose frames lie at these own times."""
        keys: Sequence[Key] = self.keys
        if self.kind == "points":
            first, last = times[0], times[-1]
            inside = {
                round(min(max(key.time, first), last), 6): key
                for key in sorted(keys, key=lambda key: key.kind == "own")
                if key.time in (START, END) or first - 1e-4 <= key.time <= last + 1e-4
            }
            keys = [inside[time]._replace(time=time) for time in sorted(inside)]
        return drawn(keys, times, self.basis.rest)


def same(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
    """Whether two keys' values agree, as far as Blender's single precision keeps them."""
    return ours == theirs or all(
        a is b or (a is not None and b is not None and abs(a - b) < 1e-5 * max(1, abs(a)))
        for a, b in zip(ours, theirs, strict=False)
    )


def unless_plain(styles: Iterable[Style]) -> tuple[Style, ...]:
    """A key's styles, of which it needs none if all its curves are linear."""
    return own if set(own := tuple(styles)) != {Style()} else ()


def at_rest(values: Sequence[Any], basis: Basis) -> bool:
    return values == basis.rest or all(
        value is None or abs(value - rest) < 1e-5
        for value, rest in zip(values, basis.rest, strict=False)
    )


def drawn(keys: Sequence[Key], times: Array, rest: Sequence[float]) -> Array:
    """The curves through these keys, as (times, curves). An eased stretch counts as a straight one."""
    width = len(keys[0].values) if keys else len(rest)
    result = np.empty((len(times), width))
    for curve in range(width):
        xs, ys, stepped = list[float](), list[float](), False
        for key in keys:
            if key.values[curve] is not None:
                # A step is over just before its key, whose time may have been rounded.
                xs += [key.time - 2e-5, key.time - 1e-5] if stepped else [key.time]
                ys += [*ys[-1:] * stepped, key.values[curve]]
                stepped = bool(key.styles) and key.styles[curve].interpolation == CONSTANT
        result[:, curve] = np.interp(times, xs, ys) if xs else rest[curve]
    return result


def by_channel(edits: Iterable[Edit]) -> dict[Channel, list[Edit]]:
    """The edits that are keys in the layer."""
    found: dict[Channel, list[Edit]] = {}
    for edit in edits:
        if edit.kind == "points":
            found.setdefault(edit.channel, []).append(edit)
    return found
