"""Control points as the keys of the layer: laid out in frames, taken back in, and confined.

The animator's keys are never changed. We add stops, which end a correction at its segment's ends,
and arcs, which keep a wide turn even. Each function works on the edits of one channel.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from ..motion import quat
from ..motion.vector import Array, unit
from .edits import (
    AUTO_CLAMPED,
    BEZIER,
    FREE,
    LINEAR,
    TURN,
    Basis,
    Channel,
    Edit,
    Key,
    Style,
    at_rest,
    drawn,
    same,
    unless_plain,
)
from .layout import AFTER, BEFORE, END, FAR, NEAR, START, Layout

_WIDEST_ARC = math.radians(60)  # Blender mixes quaternions by component, which is uneven beyond it.


class Laid(NamedTuple):
    """An edit's key, with the frame of the scene at which it lies."""

    frame: float
    owner: str
    key: Key

    @property
    def slot(self) -> float:
        """The frame, rounded so that it is equal for keys that Blender would merge into one."""
        return round(self.frame, 2)

    def rests(self, basis: Basis) -> bool:
        return at_rest(self.key.values, basis)


def laid(edits: Iterable[Edit], layout: Layout) -> list[Laid]:
    """The keys that have a frame, in order. Of several in one frame, the one that shows is last."""
    found = [
        Laid(frame, edit.owner, key)
        for edit in edits
        for key in edit.keys
        if (frame := layout.frame(edit.owner, key.time)) is not None
    ]
    return sorted(found, key=lambda one: (one.slot, one.key.kind == "own", one.key.time < 0))


def showing(edits: Iterable[Edit], layout: Layout) -> list[Laid]:
    """Of the keys that have a frame, those that are not hidden by another in the same frame."""
    return list({one.slot: one for one in laid(edits, layout)}.values())


def in_frames(keys: Iterable[Laid], layout: Layout) -> list[Key]:
    """The keys as the layer has them."""
    found = [
        key.stretched(frame, layout[owner].rate) if key.styles else Key(frame, *key[1:])
        for frame, owner, key in keys
    ]
    return [*found[:1], *map(_level, found, found[1:], found[2:]), *found[1:][-1:]]


def _level(before: Key, key: Key, after: Key) -> Key:
    """Give a stop between two corrections flat handles.

    Blender's automatic handles would slope there, and each correction would then bend the other.
    """
    if key.kind != "stop" or not (before.styles or key.styles):
        return key
    handles = ((before.time - key.time) / 3, 0.0, (after.time - key.time) / 3, 0.0)
    styles = unless_plain(
        style._replace(handle_left_type=FREE, handle_right_type=FREE, handles=handles)
        if None not in (a, b, c)
        and (a - b) * (b - c) > 1e-10
        and style.handle_left_type == style.handle_right_type == AUTO_CLAMPED
        else style
        for style, a, b, c in zip(
            key.styles or repeat(Style()), before.values, key.values, after.values, strict=False
        )
    )
    return key._replace(styles=styles)


def values_at(keys: Sequence[Laid], frames: Sequence[float] | Array, basis: Basis) -> Array:
    return drawn([Key(frame, *key[1:]) for frame, _, key in keys], np.array(frames), basis.rest)


def alike(ours: Sequence[Key], theirs: Sequence[Key]) -> bool:
    """Whether two rows of keys are the same, as far as Blender's single precision keeps them."""

    def styled(key: Key) -> list[float]:
        return [number for style in key.styles for number in (*style[:-1], *style.handles)]

    return len(ours) == len(theirs) and all(
        abs(a.time - b.time) < NEAR
        and (a.kind == "own") == (b.kind == "own")
        and same(a.values, b.values)
        and (
            a.styles == b.styles
            or (len(a.styles) == len(b.styles) and np.allclose(styled(a), styled(b), atol=1e-3))
        )
        for a, b in zip(ours, theirs, strict=True)
    )


def gathered(keys: Iterable[tuple[str, Key]], channel: Channel, basis: Basis) -> list[Edit]:
    """An edit for each owner. Of two keys at one time, the animator's counts, or else the later."""
    owners: dict[str, dict[float, Key]] = {}
    for owner, key in sorted(keys, key=lambda pair: pair[1].kind == "own"):
        owners.setdefault(owner, {})[key.time] = key
    return [
        Edit(owner, channel, basis, "points", tuple(own[time] for time in sorted(own)))
        for owner, own in sorted(owners.items())
    ]


def keys_by_owner(edits: Iterable[Edit]) -> list[tuple[str, Key]]:
    """The inverse of `gathered`."""
    return [(edit.owner, key) for edit in edits for key in edit.keys]


def stop_for(one: Laid, side: int, basis: Basis, layout: Layout) -> Laid | None:
    """The stop before a key, if `side` is -1, or after it, if that is 1.

    It lies at the end of the key's segment. For a key that is at that end itself, it lies at the
    far end of the neighbouring transition or hold.
    """
    extent = layout[one.owner]
    edge = extent.start if side < 0 else extent.end
    before, after = (BEFORE, AFTER) if abs(one.frame - edge) < NEAR else (START, END)
    time = before if side < 0 else after
    frame = layout.frame(one.owner, time)
    if frame is None or abs(frame) >= FAR or not basis.confined:
        return None
    styles = unless_plain(Style(min(style.interpolation, BEZIER)) for style in one.key.styles)
    return Laid(frame, one.owner, Key(time, basis.rest, "stop", styles))


def adopted(
    edits: Sequence[Edit],
    found: Sequence[Key],
    channel: Channel,
    basis: Basis,
    layouts: tuple[Layout, Layout],
    open_between: tuple[float, float] = (0, 0),
) -> list[Edit]:
    """Turn the keys that were `found` in the layer into edits. Our arcs are read there as stops.

    `layouts` are the one that the keys were written for, and the one in which the strips lie now.
    """
    written, present = layouts
    there: dict[float, list[Laid]] = {}
    for one in laid(edits, written):
        there.setdefault(one.slot, []).append(one)
    old = [ones[-1] for ones in there.values()]
    shown = dict(zip(there, in_frames(old, written), strict=True))
    if alike(list(shown.values()), found):
        return list(edits)
    kept = [(e.owner, k) for e in edits for k in e.keys if written.frame(e.owner, k.time) is None]
    arcs = [one.key.values for one in old if one.key.kind == "arc"]
    now, fresh = list[Laid](), set[Laid]()
    for key in found:
        # When the animator keys over one of our keys, Blender leaves it marked as generated.
        if key.kind != "own" and not at_rest(key.values, basis):
            key = key._replace(kind="arc" if any(same(key.values, arc) for arc in arcs) else "own")
        *under, known = there.get(round(key.time, 2), [None])
        stays = known is not None and known.key.kind == key.kind
        if known and key.kind == "stop" and alike([key], [shown[round(key.time, 2)]]):
            key = in_frames([known], written)[0]  # without the handles that level it
        owner, time = (known.owner, known.key.time) if known and stays else present.owned(key.time)
        rate = (written if stays else present)[owner].rate
        one = Laid(key.time, owner, key.stretched(time, 1 / rate))
        kept += [(other.owner, other.key) for other in under if other and stays]
        now.append(one)
        if not (known and stays) or (known.rests(basis) and not one.rests(basis)):
            fresh.add(one)
    kept += [stop[1:] for stop in _new_stops(old, now, fresh, basis, present, open_between)]
    result = gathered([*kept, *((one.owner, one.key) for one in now)], channel, basis)
    result = _without_idle_stops(result, present)
    return _with_arcs(result, edits, present) if channel.name == TURN else result


def _new_stops(
    old: list[Laid],
    now: list[Laid],
    fresh: set[Laid],
    basis: Basis,
    layout: Layout,
    open_between: tuple[float, float],
) -> Iterator[Laid]:
    """Confine the keys that are `fresh`, unless they lie in a correction that was left to run on."""
    grew = sum(one.key.kind == "own" for one in now) >= sum(one.key.kind == "own" for one in old)
    frames = {one.slot for one in now if one.key.kind == "stop"}
    dragged = any(one.key.kind == "stop" and one.slot not in frames for one in old)
    # A stop that lies on only some of the channel's curves would not end a correction on the others.
    now = [one for one in now if one.key.kind != "stop" or None not in one.key.values]
    for index, one in enumerate(now):
        new = one in fresh and one.key.kind == "own" and not one.rests(basis)
        for side in (-1, 1) if new and one.owner in layout else ():
            stop = stop_for(one, side, basis, layout)
            if stop is None or open_between[0] < one.frame + side * NEAR < open_between[1]:
                continue
            beside = now[index + side] if 0 <= index + side < len(now) else None
            if beside and side * (beside.frame - stop.frame) < NEAR:
                continue  # It has a neighbour within its segment.
            if beside and dragged and beside in fresh and beside.key.kind == "stop":
                continue  # Its stops were moved along with it.
            if not grew or at_rest(values_at(old, [stop.frame], basis)[0].tolist(), basis):
                yield stop


def _without_idle_stops(edits: list[Edit], layout: Layout) -> list[Edit]:
    needed = {edit.owner for edit in edits if any(key.kind == "own" for key in edit.keys)}
    for pair in pairwise(showing(edits, layout)):
        if not all(one.rests(edits[0].basis) for one in pair):
            needed.update(one.owner for one in pair)
    return [edit for edit in edits if edit.owner in needed]


def _with_arcs(edits: list[Edit], before: Sequence[Edit], layout: Layout) -> list[Edit]:
    """Renew the arcs between keys that have changed."""
    known = {(owner, key.time): key for owner, key in keys_by_owner(before)}
    keys, shown = keys_by_owner(edits), showing(edits, layout)

    def unchanged(one: Laid) -> bool:
        """Blender hands a key back with fewer digits than it was given."""
        old = known.get((one.owner, one.key.time))
        return bool(
            old
            and same(old.values, one.key.values)
            and old.style(0).interpolation == one.key.style(0).interpolation
        )

    for a, b in pairwise(one for one in shown if one.key.kind != "arc"):
        if unchanged(a) and unchanged(b):
            continue
        stale = {one[1:] for one in shown if a.frame < one.frame < b.frame}
        keys = [pair for pair in keys if pair not in stale] if stale else keys
        straight = a.key.style(0).interpolation == LINEAR
        if straight and a.owner == b.owner and b.frame - a.frame > 1.5:
            ends = unit(values_at([a, b], [a.frame, b.frame], edits[0].basis) + 1e-9)
            steps = math.ceil(2 * math.acos(min(max(ends[0] @ ends[1], 0), 1)) / _WIDEST_ARC)
            for share in np.arange(1, steps * (ends[0] @ ends[1] > 0)) / steps:
                owner, time = layout.owned(a.frame + share * (b.frame - a.frame))
                turn = quat.slerp(ends[0], ends[1], share)
                keys += [(owner, Key(time, tuple(turn.tolist()), "arc"))] * (owner == a.owner)
    return gathered(keys, edits[0].channel, edits[0].basis) if edits else []


def crossings(keys: Sequence[Laid], basis: Basis) -> Iterator[tuple[Laid, Laid]]:
    """The neighbouring keys between which a correction passes from one segment into another."""
    for a, b in pairwise(keys):
        beyond = a.owner != b.owner or a.key.time == BEFORE or b.key.time == AFTER
        if beyond and not (a.rests(basis) and b.rests(basis)):
            yield a, b


def through(edits: Sequence[Edit], layout: Layout) -> list[Edit]:
    """For each segment that the channel moves, an edit with keys at both of its ends."""
    short = [
        edit.owner for edit in edits if (edit.keys[0].time, edit.keys[-1].time) != (START, END)
    ]
    if not short and all(edit.closed for edit in edits):
        return list(edits)
    keys, basis = showing(edits, layout), edits[0].basis
    if not keys:
        return []
    reaches = [(a.frame, b.frame) for a, b in crossings(keys, basis)]
    reaches += [(-FAR, keys[0].frame)] * (not keys[0].rests(basis))
    reaches += [(keys[-1].frame, FAR)] * (not keys[-1].rests(basis))
    extents = {extent: None for reach in reaches for extent in layout.between(*reach)}
    extents |= {layout[owner]: None for owner in short if owner in layout}
    ends = values_at(keys, [at for extent in extents for at in extent[2:4]], basis).round(7)
    stops = [one.frame for one in keys if one.rests(basis)]
    found = {edit.owner: edit for edit in edits}
    for extent, first, last in zip(extents, ends[::2].tolist(), ends[1::2].tolist(), strict=True):
        own = found[extent.owner].keys if extent.owner in found else ()
        stop = next((frame for frame in stops if frame > extent.end - NEAR), FAR)
        styles = next((key.styles for key in own if key.time == START), ())
        inner = (key for key in own if START < key.time < END)
        whole = (Key(START, tuple(first), "stop", styles), *inner, Key(END, tuple(last), "stop"))
        runs_on = any(e.leads for e in layout.between(extent.end, min(stop, extent.end + 1e4)))
        found[extent.owner] = replace(edits[0], owner=extent.owner, keys=whole, runs_on=runs_on)
    return list(found.values())
