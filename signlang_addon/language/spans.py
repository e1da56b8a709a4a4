"""Spans, which are ranges over a sentence's items, and what becomes of them when the items change."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import groupby, takewhile
from typing import NamedTuple


class Span(NamedTuple):
    name: str  # as it is written, such as q or happy=0.5
    start: int  # the index of its first item
    stop: int  # the index after its last


Spans = tuple[Span, ...]
Names = tuple[str, ...]  # of the spans that one item lies in, outermost first
# In a file that marks each item, this before a name says that a new span begins there, although
# the item before is in a span of the same name.
ANEW = "+"


def nested(spans: Iterable[Span]) -> Spans:
    """Order spans as their brackets open. One that crosses another's end is cut in two there."""
    waiting = [(s.start, -s.stop, rank, s.name) for rank, s in enumerate(spans) if s.start < s.stop]
    heapify(waiting)
    found, stops = list[Span](), list[int]()
    while waiting:
        start, negative_stop, rank, name = heappop(waiting)
        while stops and stops[-1] <= start:
            stops.pop()
        stops.append(min([-negative_stop, *stops[-1:]]))
        found.append(Span(name, start, stops[-1]))
        if stops[-1] < -negative_stop:
            heappush(waiting, (stops[-1], negative_stop, rank, name))
    return tuple(dict.fromkeys(found))


def names_by_item(spans: Spans, count: int) -> tuple[Names, ...]:
    found: list[Names] = [()] * count
    for name, start, stop in spans:
        found[start:stop] = [own if name in own else (*own, name) for own in found[start:stop]]
    return tuple(found)


def marks_by_item(spans: Spans, count: int) -> tuple[Names, ...]:
    """The spans as marks on each item, for files. `spans_from` reads them back exactly."""
    found: list[Names] = [()] * count
    for name, start, stop in spans:
        depth, before = len(found[start]), without_anew(found[start - 1]) if start else ()
        first = ANEW * (before[: depth + 1] == (*found[start], name)) + name
        found[start:stop] = [(*own, name) for own in found[start:stop]]
        found[start] = (*found[start][:-1], first)
    return tuple(found)


def without_anew(marks: Iterable[str]) -> Names:
    return tuple(mark.removeprefix(ANEW) for mark in marks)


def spans_from(names: Iterable[Sequence[str]]) -> Spans:
    """The spans of a file that only marks each item. Neighbours with one mark share a span."""
    spans, opened = list[Span](), list[int]()
    for index, own in enumerate(names):
        pairs = zip(opened, own, strict=False)
        opened = [at for at, _ in takewhile(lambda pair: spans[pair[0]].name == pair[1], pairs)]
        for at in opened:
            spans[at] = spans[at]._replace(stop=index + 1)
        for name in without_anew(own[len(opened) :]):
            opened.append(len(spans))
            spans.append(Span(name, index, index + 1))
    return tuple(spans)


def with_item_in(spans: Spans, index: int, names: Sequence[str]) -> Spans:
    """The spans after the item at `index` is put in exactly the named ones.

    It joins a neighbour's span of the same name if there is one, and otherwise gets a new span.
    """
    found: list[Span] = []
    for span in spans:
        leaves = span.start <= index < span.stop and span.name not in names
        found += [span._replace(stop=index), span._replace(start=index + 1)] if leaves else [span]
    for name in names:
        near = [s for s in found if s.name == name and s.start <= index + 1 and index <= s.stop]
        if not any(span.start <= index < span.stop for span in near):
            start = min([index, *(span.start for span in near)])
            stop = max([index + 1, *(span.stop for span in near)])
            found = [*(span for span in found if span not in near), Span(name, start, stop)]
    return nested(found)


def carried(
    spans: Iterable[Span],
    old: Sequence[int],
    new: Sequence[int],
    moved: Mapping[int, float] | None = None,
    copies: Mapping[int, int] | None = None,
) -> Spans:
    """The spans over the items with the `old` ids, once the sentence has the `new` ones.

    An item that arrives strictly inside a span joins it, and one that is moved away from the rest
    leaves it. A span whose items are all moved or copied goes with them. `moved` says how far items
    were moved, and `copies` of which item a new one is a copy.
    """
    if not spans or old == new:
        return tuple(spans)
    before, copies = {uid: index for index, uid in enumerate(old)}, copies or {}
    sources = [before.get(copies.get(uid, uid)) for uid in new]
    stayed = _stayed(before, new, moved or {})
    now: dict[int | None, list[int]] = {}
    for index, source in enumerate(sources):
        now.setdefault(source, []).append(index)
    stayed_before = [0]
    for index in range(len(new)):
        stayed_before.append(stayed_before[-1] + (index in stayed))

    def pieces(span: Span) -> Iterator[Span]:
        members = sorted(at for own in range(span.start, span.stop) for at in now.get(own, ()))
        # Members belong together unless an item that stayed outside the span lies between them.
        outsiders, inside = {}, 0
        for at in members:
            outsiders[at], inside = stayed_before[at] - inside, inside + (at in stayed)
        runs = [list(run) for _, run in groupby(members, key=outsiders.__getitem__)]
        main = max(runs, key=lambda run: (len(stayed.intersection(run)), len(run)), default=None)
        whole = {sources[at] for at in members}
        for run in runs:
            if run is main or {sources[at] for at in run} == whole:
                yield Span(span.name, run[0], run[-1] + 1)

    return nested(piece for span in spans for piece in pieces(span))


def _stayed(before: Mapping[int, int], new: Sequence[int], moved: Mapping[int, float]) -> set[int]:
    """The new indices of items that are in their old order. Those that moved least count first."""
    known = [index for index, uid in enumerate(new) if uid in before]
    stayed: list[int] = []
    for index in sorted(known, key=lambda index: moved.get(new[index], 0)):
        at = bisect(stayed, index)
        order = [
            before[new[own]] for own in (*stayed[max(at - 1, 0) : at], index, *stayed[at : at + 1])
        ]
        if order == sorted(order):
            stayed.insert(at, index)
    return set(stayed)
