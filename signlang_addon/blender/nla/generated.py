"""The Actions that we generate. Each has a record of its keys, to find an animator's changes by."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import bpy
import numpy as np

from ...editing.bones import UNKEYED, amount, difference
from ...editing.edits import LINEAR, TURN
from ...editing.layout import Extent
from ...motion.vector import Array
from .actions import channelbag_of, curves_of, keys_of, linear_keys
from .curves import (
    by_path,
    channel_at,
    has_effects,
    is_straight,
    new_curve,
    numbers,
    played,
    unsampled,
)

# Custom properties: an Action's segment, a digest of what it was computed from, and its record.
OWNER, SOURCE, RECORD = "signlang_owner", "signlang_source", "signlang_record"
_SAME = 2e-6  # the largest difference between two values that counts as none
_RETIMED = 4e-3  # the same for a curve that was stretched in time: half a degree, in a quaternion


class Change(NamedTuple):
    path: str
    before: Array  # (frames, curves)
    now: Array
    shaped: bool  # whether the curves have more to them than a value in each frame

    def within(self, extent: Extent, first: float) -> "Change":
        """One segment's share of a change that begins at the frame `first`."""
        own = slice(round(extent.start - first), round(extent.end - first) + 1)
        return Change(self.path, self.before[own], self.now[own], False)


def record(action: bpy.types.Action, names: Sequence[int], keys: Sequence[Array]) -> None:
    """Store an Action's keys on it as bytes, to compare it with later.

    The record holds the number of curves, each curve's `name_of`, each curve's count of numbers,
    and then those numbers.
    """
    head = np.array([len(names), *names, *(own.size for own in keys)], np.uint32)
    action.pop(RECORD, None)  # Blender would cut bytes that replace others at their first zero.
    action[RECORD] = b"".join([head.tobytes(), *(own.tobytes() for own in keys)])


def name_of(path: str, index: int) -> int:
    return crc32(path.encode(), index)


def names_in(action: bpy.types.Action) -> list[int]:
    return [name_of(curve.data_path, curve.array_index) for curve in curves_of(action)]


def _recorded(action: bpy.types.Action) -> tuple[list[int], Array, Array]:
    words = np.frombuffer(action[RECORD], np.uint32)
    count = int(words[0])
    names, counts, keys = np.split(words[1:], [count, 2 * count])
    return names.tolist(), counts, keys.view(np.float32)


def unkeyed(path: str, indices: Iterable[int]) -> Array:
    return np.array(UNKEYED.get(channel_at(path).name, (0.0,) * (max(indices, default=0) + 1)))


def present(
    action: bpy.types.Action, frames: int, before: Mapping[str, Array], start: int = 0
) -> Iterator[Change]:
    """Every channel that the Action has or had, beside the values that it had."""
    found, at = by_path(curves_of(action)), start + np.arange(frames + 1.0)
    for path in {**found, **before}:
        curves = unsampled(found.get(path, {}))
        rest = unkeyed(path, curves or range(before[path].shape[1]))
        now = played(curves, at, rest, effects=False)
        had = np.tile(rest, (len(at), 1))
        if path in before:
            had[:, : before[path].shape[1]] = np.nan_to_num(before[path])[:, : len(rest)]
        shaped = any(has_effects(curve) or not is_straight(curve) for curve in curves.values())
        yield Change(path, had, now, shaped)


def changes(
    action: bpy.types.Action,
    frames: int,
    paths: Callable[[], Iterable[tuple[str, int]]],
    every: bool = False,
    start: int = 0,
) -> list[Change]:
    """The channels that differ from the record or are shaped, or with `every` all of them.

    The record has only checksums of the curves' paths, so `paths` names those that may have been
    deleted.
    """
    curves, (names, counts, keys) = curves_of(action), _recorded(action)
    plain = len(curves) == len(names) and not any(c.modifiers or c.mute for c in curves)
    if plain and not every and np.array_equal(linear_keys(curves), keys):
        return []
    here = [(curve.data_path, curve.array_index) for curve in curves]
    known = {name_of(*path): path for path in (*paths(), *here)}
    before, at = dict[str, dict[int, Array]](), start + np.arange(frames + 1.0)
    # Renaming a bone renames its curves, which stay in their order.
    known = dict(zip(names, here, strict=True)) | known if len(here) == len(names) else known
    for name, own in zip(names, np.split(keys, np.cumsum(counts)), strict=False):
        path, index = known.get(name, ("", 0))
        if path and own.size:
            before.setdefault(path, {})[index] = np.interp(at, own[::2], own[1::2])
    values = {path: np.tile(unkeyed(path, own), (len(at), 1)) for path, own in before.items()}
    for path, own in before.items():
        values[path][:, list(own)] = np.stack(list(own.values()), axis=1)
    found = present(action, frames, values, start)
    return [one for one in found if every or one.shaped or abs(one.now - one.before).max() > _SAME]


def rewrite(
    action: bpy.types.Action,
    wanted: Mapping[str, Array],
    modes: Mapping[str, str],
    sparse: bool = False,
) -> None:
    """Make an Action play these values, and touch only the curves that do not. NaN leaves a curve out.

    Curves keep their modifiers. Keys that an animator has shaped are kept if retiming them is enough.
    """
    bag, last = channelbag_of(action), len(next(iter(wanted.values()))) - 1
    found, at = by_path(bag.fcurves), np.arange(last + 1.0)
    stretch = last / max(action.frame_range[1], 1)

    def miss(path: str) -> float:
        channel, values = channel_at(path), np.nan_to_num(wanted[path])
        rest = np.resize(unkeyed(path, found[path]), values.shape[1])
        now, name = played(found[path], at, rest, effects=False), "" if sparse else channel.name
        name, change = difference(name, modes.get(channel.bone, ""), now, values)
        # A retimed curve that is no rotation is held to a tolerance that is 40 times as tight.
        return amount(name, change) * (40 if name != TURN and stretch != 1 else 1)

    for path, values in wanted.items():
        curves = found.get(path, {})
        thinned = any(1 < len(c.keyframe_points) <= action.frame_range[1] for c in curves.values())
        theirs = curves and not sparse and (thinned or not all(map(is_straight, curves.values())))
        for curve in curves.values() if theirs and stretch != 1 else ():
            for name in ("co", "handle_left", "handle_right"):
                points = numbers(curve, name, 2) * np.array([stretch, 1], np.float32)
                curve.keyframe_points.foreach_set(name, points.ravel())
        if curves and miss(path) < (_RETIMED if theirs and stretch != 1 else 10 * _SAME):
            continue
        for index in np.flatnonzero(~np.isnan(values[0])).tolist():
            _fill(curves.get(index) or new_curve(bag, path, index), values[:, index], sparse)
    for path in found.keys() - wanted.keys():
        for curve in found[path].values():
            if sparse:  # Keeping a curve spares Blender from working out its dependencies anew.
                _fill(curve, np.zeros(2), True)
            else:
                bag.fcurves.remove(curve)
    action.use_frame_range, action.frame_range = True, (0, last)
    keys = (
        keys_of(c) if is_straight(c) else np.c_[at, played({0: c}, at, [0.0], False)]
        for c in bag.fcurves
    )
    record(action, names_in(action), [own.astype(np.float32) for own in keys])
    action.update_tag()


def _fill(curve: bpy.types.FCurve, values: Array, sparse: bool) -> None:
    """A key in each frame or, for a `sparse` curve, wherever its slope changes."""
    bends = np.abs(np.diff(values, 2)) > 1e-4 if sparse else np.ones(len(values) - 2)
    frames = np.flatnonzero(np.r_[1, bends, 1]) if np.ptp(values) > 1e-6 else np.zeros(1, int)
    kinds = np.unique(numbers(curve, "interpolation", kind=np.int32)[:-1])
    points, kind = curve.keyframe_points, kinds[0] if len(kinds) == 1 and not sparse else LINEAR
    if len(points) != len(frames):
        points.clear()
        points.add(len(frames))
    points.foreach_set("interpolation", np.full(len(frames), kind, np.int32))
    points.foreach_set("co", np.c_[frames, values[frames]].astype(np.float32).ravel())
    if kind != LINEAR:
        curve.update()
