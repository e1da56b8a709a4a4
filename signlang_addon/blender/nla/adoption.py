"""Read what an animator has done to a sentence's strips as changes to the sentence."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import bpy

from ...language.sentence import MAX_SECONDS, SPEEDS, Item, Pause, Sign
from ...signing.track import MAIN
from ...support.errors import SignLangError
from .state import Span, State
from .strips import Strip


@dataclass
class Adopted:
    items: dict[int, Item]  # by id, in order
    strips: list[Strip]  # all of the sentence's
    track: bpy.types.NlaTrack | None
    spans: list[Span]  # as the strips lie now
    moved: int = 0  # frames by which the sentence's beginning has moved
    actions: dict[str, bpy.types.Action] = field(default_factory=dict)  # put on the track, by gloss
    warnings: list[str] = field(default_factory=list)


def adopt(state: State, strips: list[Strip], new_uid: Callable[[], int]) -> Adopted:
    written = {span.owner: span for span in state.spans}
    own = [strip for strip in strips if strip.owner in written]
    # The sentence's track is where its transitions are; a dragged sign may have jumped off it.
    home = [s.track for s in own if not written[s.owner].leads] or [s.track for s in own]
    track = home[0] if home and home[0] is home[-1] else max(home, key=home.count, default=None)
    own += [strip for strip in strips if strip.owner not in written and strip.track == track]
    adopted = Adopted(dict(state.by_uid), own, track, list(state.spans))
    if len(own) != len(written) or not all(
        s.owner in written and _in_place(s, written[s.owner]) for s in own
    ):
        _Reader(state, written, adopted, new_uid).read()
    return adopted


def _in_place(strip: Strip, span: Span) -> bool:
    return strip[4:] == (span.start, span.end, 0, span.end - span.start)


def _as_it_lies(strip: Strip, span: Span) -> Span:
    first, last = (
        span.time_at(span.start + frame) for frame in (strip.action_start, strip.action_end)
    )
    return span._replace(start=strip.start, end=strip.end, first=first, last=last)


@dataclass
class _Reader:
    state: State
    written: dict[str, Span]
    adopted: Adopted
    new_uid: Callable[[], int]

    def read(self) -> None:
        adopted, present, added = self.adopted, {}, []
        for strip in sorted(adopted.strips, key=self._distance_from_its_place):
            if strip.owner not in self.written:
                added.append(self._foreign(strip))
            elif strip.owner not in present:
                present[strip.owner] = _as_it_lies(strip, self.written[strip.owner])
            elif self.written[strip.owner].kind == "sign":  # a duplicate is another use
                span, uid = self.written[strip.owner], self.new_uid()
                adopted.items[uid] = self._retimed(
                    self.state.by_uid[span.uid], span, _as_it_lies(strip, span)
                )
                added.append(_as_it_lies(strip, span)._replace(owner=f"{uid}/{MAIN}"))
        # A strip that was deleted comes back, since the sentence is what counts.
        adopted.spans = [present.get(span.owner, span) for span in self.state.spans]
        for before, now in zip(self.state.spans, adopted.spans, strict=True):
            if before.leads:
                adopted.items[before.uid] = self._retimed(adopted.items[before.uid], before, now)
        adopted.spans += added
        self._reorder()

    def _distance_from_its_place(self, strip: Strip) -> float:
        return (
            abs(strip.start - self.written[strip.owner].start) if strip.owner in self.written else 0
        )

    def _foreign(self, strip: Strip) -> Span:
        """An Action that the animator put on the track becomes a sign."""
        if strip.action is None:
            raise SignLangError(
                f"The strip '{strip.strip.name}' has no Action. Move it off the sentence's track."
            )
        uid, fps, begins = self.new_uid(), self.state.settings.fps, strip.action.frame_range[0]
        first, last = (
            max(frame - begins, 0) / fps for frame in (strip.action_start, strip.action_end)
        )
        speed = (strip.action_end - strip.action_start) / (strip.end - strip.start)
        self.adopted.actions[strip.action.name] = strip.action
        self.adopted.items[uid] = Sign(
            strip.action.name, round(first, 4), round(last, 4), speed=_speed(speed)
        )
        return Span(f"{uid}/{MAIN}", "sign", strip.start, strip.end, first, last)

    def _retimed(self, item: Item, before: Span, now: Span) -> Item:
        stretch = (now.end - now.start) / (before.end - before.start)
        share = (now.last - now.first) / (before.last - before.first)
        trimmed = abs(now.first - before.first) + abs(now.last - before.last) > 1e-4
        if isinstance(item, Pause) or not (trimmed or abs(stretch - 1) > 1e-4):
            return item
        changes: dict[str, Any] = {}
        if isinstance(item, Sign):
            changes.update(clip_in=round(max(now.first, 0), 4), clip_out=round(now.last, 4))
            if abs(stretch - share) > 1e-4:
                changes["speed"] = _speed(
                    (now.last - now.first) * self.state.settings.fps / (now.end - now.start)
                )
        elif before.kind == "letter":
            self.adopted.warnings.append(
                "A letter's strip keeps the pace of its word. Set the word's speed."
            )
        else:
            changes["speed"] = _speed(item.speed / stretch)
        return replace(item, **changes)

    def _reorder(self) -> None:
        """Put the items in the order of their strips, and make the gaps between them transitions."""
        adopted, fps = self.adopted, self.state.settings.fps
        before, now = (
            _extents(self.state.spans, self.state.by_uid),
            _extents(adopted.spans, adopted.items),
        )
        # A pause has no strip that one would drag, so it follows the item before it.
        begins, last = {}, -float("inf")
        for uid, item in adopted.items.items():
            last = begins[uid] = last if isinstance(item, Pause) else now[uid][0]
        adopted.items = {uid: adopted.items[uid] for uid in sorted(begins, key=begins.__getitem__)}
        gaps_before = {b: before[b][0] - before[a][1] for a, b in pairwise(before)}
        order = [uid for uid in adopted.items if uid in now]
        adopted.moved = round(now[order[0]][0] - next(iter(before.values()))[0])
        for earlier, uid in pairwise(order):
            gap, item = now[uid][0] - now[earlier][1], adopted.items[uid]
            if gap != gaps_before.get(uid) and not isinstance(item, Pause):
                seconds = min(round(round(gap) / fps, 4), MAX_SECONDS) if gap >= 1 else None
                adopted.items[uid] = replace(item, transition=seconds)


def _extents(
    spans: list[Span] | tuple[Span, ...], items: dict[int, Item]
) -> dict[int, tuple[float, float]]:
    """From each sign's or point's first frame to the end of the holds and pauses that follow it."""
    extents: dict[int, tuple[float, float]] = {}
    uid = None
    for span in spans:
        if span.leads:
            uid = span.uid
            extents[uid] = (extents[uid][0] if uid in extents else span.start, span.end)
        elif span.kind == "hold" and uid is not None and span.uid in items:
            extents[uid] = (extents[uid][0], extents[uid][1] + span.end - span.start)
    return extents


def _speed(value: float) -> float:
    return round(min(max(value, SPEEDS[0]), SPEEDS[1]), 4)
