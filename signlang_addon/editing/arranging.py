"""Read what an animator has done to a sentence's strips as changes to the sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..language.sentence import MAX_SECONDS, SPEEDS, Item, Pause, Sign, check_range
from ..signing.track import MAIN
from ..support.errors import SignLangError
from .document import Line
from .edits import Basis, Channel, Edit, Key
from .layout import FAR, START, Extent, uid_of


class Lying(NamedTuple):
    """A strip as it lies now."""

    owner: str  # or the name of the Action, if that is the animator's own
    start: float
    end: float
    action_start: float  # frames from the beginning of its Action
    action_end: float
    foreign: bool = False

    def lies_at(self, extent: Extent) -> bool:
        """Whether the strip is still at the extent's frames, and plays the whole of its Action."""
        return self[1:5] == (extent.start, extent.end, 0, extent.end - extent.start)


class Arranged(NamedTuple):
    line: Line
    extents: list[Extent]  # as the strips lie now
    owners: list[str]  # of each strip from now on; a duplicate is another use of its sign
    lengths: list[Edit]  # of letters, and of the transitions between them


def setting(owner: str, name: str, values: Sequence[float]) -> Edit:
    key = Key(START, tuple(round(value, 5) for value in values))
    return Edit(owner, Channel("", "", name), Basis(()), "setting", (key,))


def length_of(line: Line, owner: str, frames: float) -> Edit:
    """The edit that gives a letter or its transition a length, at the word's present speed."""
    speed = getattr(line.items[uid_of(owner)], "speed", 1) * line.settings.speed
    return setting(owner, "length", [max(round(frames), 1) / line.settings.fps * speed])


def arranged(line: Line, strips: Sequence[Lying], uids: Iterator[int]) -> Arranged:
    """Turn moved, trimmed, scaled, duplicated, deleted and added strips into the line's items.

    New items take their ids from `uids`.
    """
    written, items = {extent.owner: extent for extent in line.extents}, dict(line.items)
    present, owners, actions = dict[str, Extent](), [s.owner for s in strips], list(line.actions)
    fps, lengths, copies = line.settings.fps, [], {}

    def strayed(index: int) -> float:
        strip = strips[index]
        return 0 if strip.foreign else abs(strip.start - written[strip.owner].start)

    # Of two strips with one owner, the one that has moved less is taken for the original.
    for index in sorted(range(len(strips)), key=strayed):
        strip = strips[index]
        if strip.foreign:
            first, last = (round(max(frame, 0) / fps, 4) for frame in strip[3:5])
            speed = _speed((strip.action_end - strip.action_start) / (strip.end - strip.start))
            uid = next(uids)
            items[uid], owners[index] = Sign(strip.owner, first, last, speed=speed), f"{uid}/{MAIN}"
            present[owners[index]] = Extent(owners[index], "sign", *strip[1:3], first, last)
            actions.append(strip.owner)
            continue
        before = written[strip.owner]
        first, last = (before.time_at(before.start + frame) for frame in strip[3:5])
        now = before._replace(start=strip.start, end=strip.end, first=first, last=last)
        if strip.owner in present and before.kind in ("sign", "point"):
            uid = next(uids)
            item, copies[uid] = line.items[before.uid], before.uid
            items[uid] = replace(item, repeat=0) if isinstance(item, Sign) else item
            now = now._replace(owner=f"{uid}/{MAIN}")
        elif strip.owner in present:
            continue
        owners[index], present[now.owner] = now.owner, now
        if before.kind == "letter" and now.frames != before.frames:
            lengths.append(length_of(line, now.owner, now.frames))
        elif before.kind != "letter" and now.uid in items:
            items[now.uid] = _retimed(items[now.uid], before, now, fps)
    # Deleting a sign's strips takes it out of the sentence. Transitions and holds are made again.
    signed = {extent.uid for extent in present.values() if extent.leads}
    for extent in line.extents if signed else ():
        if extent.leads and extent.uid not in signed:
            items.pop(extent.uid, None)
    extents = [present.pop(e.owner, e) for e in line.extents if e.uid in items or e.uid == line.uid]
    extents += present.values()
    letters = [
        [e for e in own if e.kind == "letter" and e.uid in items] for own in (line.extents, extents)
    ]
    for (a, b), (c, d) in zip(*map(pairwise, letters), strict=True):
        if a.uid == b.uid and d.start - c.end != b.start - a.end and d.start > c.end:
            lengths.append(length_of(line, d.owner.replace("/", "/to "), d.start - c.end))
    line = replace(line, actions=tuple(dict.fromkeys(actions)))
    return Arranged(_reordered(line, items, extents, copies), extents, owners, lengths)


def slid(line: Line, uid: int, frames: int) -> Line:
    """The line with an item's strips moved, and with the others where they are."""
    reaches = _reaches(line.extents)
    if uid not in reaches:
        raise SignLangError("Choose a sign or a point.")
    start, end = reaches.pop(uid)
    least = max((own[1] + 1 - start for own in reaches.values() if own[0] < start), default=-FAR)
    most = min((own[0] - 1 - end for own in reaches.values() if own[0] > start), default=FAR)
    check_range("The number of frames", frames, min(least, 0), max(most, 0))
    extents = [e.shifted(frames) if e.leads and e.uid == uid else e for e in line.extents]
    return _reordered(line, dict(line.items), extents, {})


def _retimed(item: Item, before: Extent, now: Extent, fps: float) -> Item:
    """The item with the hold, the speed or the in and out points that its changed strip asks for."""
    stretch = (now.end - now.start) / (before.end - before.start)
    trimmed = abs(now.first - before.first) + abs(now.last - before.last) > 1e-4
    changed = trimmed or abs(stretch - 1) > 1e-4
    if not changed or isinstance(item, Pause) or before.kind == "transition":
        return item
    if before.kind == "hold":
        return replace(item, hold=min(round(now.frames / fps, 4), MAX_SECONDS))
    if not isinstance(item, Sign):
        return replace(item, speed=_speed(item.speed / stretch))
    if abs(now.rate / before.rate - 1) > 1e-4:
        item = replace(item, speed=_speed(item.speed * before.rate / now.rate))
    return replace(item, clip_in=round(max(now.first, 0), 4), clip_out=round(now.last, 4))


def _reordered(
    line: Line, items: dict[int, Item], extents: list[Extent], copies: dict[int, int]
) -> Line:
    """Put the items in the order of their strips, and make the gaps between them transitions."""
    before, now = _reaches(line.extents), _reaches(extents)
    order = sorted(now, key=now.__getitem__)
    if order != [uid for uid in before if uid in items]:
        # A pause has no strip that one would drag, so it follows the item before it.
        begins, last = {}, -float("inf")
        for uid in items:
            last = begins[uid] = now[uid][0] if uid in now else last
        items = {uid: items[uid] for uid in sorted(begins, key=begins.__getitem__)}
    for earlier, uid in pairwise(order):
        gap, item = now[uid][0] - now[earlier][1], items[uid]
        stayed = earlier in before and uid in before and gap == before[uid][0] - before[earlier][1]
        # A pinned sentence's first sign goes back to its time, which must not pull the others along.
        if line.cue.start is not None and earlier == order[0] == next(iter(before)):
            lengths = {round(own[earlier][1] - own[earlier][0], 2) for own in (before, now)}
            stayed |= len(lengths) == 1 and now[uid] == before.get(uid)
        if not stayed and not isinstance(item, Pause):
            seconds = min(round(round(gap) / line.settings.fps, 4), MAX_SECONDS)
            items[uid] = replace(item, transition=seconds if gap >= 1 else None)
    first = first if (first := next(iter(before))) in items else order[0]
    moved = round(now[order[0]][0] - before[first][0]) if first in before else 0
    dragged = {
        uid: abs(now[uid][0] - before[uid][0]) if uid in now and uid in before else float("inf")
        for uid in (items if line.spans else ())
    }
    return replace(line.with_items(items, dragged, copies), start=line.start + moved)


def _reaches(extents: Sequence[Extent]) -> dict[int, tuple[float, float]]:
    """From each sign's or point's first frame to the end of the holds and pauses that follow it."""
    reaches, uid = dict[int, tuple[float, float]](), None
    for extent in extents:
        if extent.leads:
            uid = extent.uid
            reaches[uid] = (reaches[uid][0] if uid in reaches else extent.start, extent.end)
        elif extent.kind == "hold" and uid is not None:
            reaches[uid] = (reaches[uid][0], reaches[uid][1] + extent.end - extent.start)
    return reaches


def _speed(value: float) -> float:
    return round(min(max(value, SPEEDS[0]), SPEEDS[1]), 4)
