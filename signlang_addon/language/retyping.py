"""Tell which items of a sentence are still there after it has been typed anew."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from .sentence import Item, Point, Sentence, Sign, Spelled
from .spans import Names, Spans, carried, nested

_Marked = tuple[Item, Names]


class Numbered(NamedTuple):
    """A sentence whose items have ids."""

    uids: Sequence[int]
    sentence: Sentence

    @property
    def items(self) -> dict[int, Item]:
        return dict(zip(self.uids, self.sentence.items, strict=True))


def retyped(
    old: Numbered, now: Numbered, typed: Sentence, uids: Iterator[int]
) -> tuple[dict[int, Item], Spans]:
    """The items by id, and the spans, after the text was retyped from `old` to `typed`.

    `now` is the sentence as its strips have been changed meanwhile. Both sets of changes are kept.
    """
    before, present = old.items, now.items
    if typed == old.sentence:
        return present, now.sentence.spans
    marked = (list(zip(own.items, own.faces, strict=True)) for own in (old.sentence, typed))
    ids = [next(uids) if index is None else old.uids[index] for index in _matched(*marked)]
    items = [
        (uid, _merged(before[uid], item, present[uid]) if uid in present else item)
        for uid, item in zip(ids, typed.items, strict=True)
    ]
    for index, (uid, item) in enumerate(present.items()):
        if uid not in before:  # Its strip was added, and the text could not show it yet.
            items.insert(index, (uid, item))
    order = [uid for uid, _ in items]
    added = [s for s in now.sentence.spans if before.keys().isdisjoint(now.uids[s.start : s.stop])]
    return dict(items), nested(carried(typed.spans, ids, order) + carried(added, now.uids, order))


def _name(item: Item) -> Hashable:
    if isinstance(item, Sign):
        return item.gloss
    if isinstance(item, Spelled):
        return Spelled, item.word
    return type(item), item.targets if isinstance(item, Point) else None


def _matched(old: Sequence[_Marked], new: Sequence[_Marked]) -> list[int | None]:
    """For each new item, the index of the old one that it is, if any.

    The same beginning and ending count first, then items written alike, then the same glosses.
    """
    found: list[int | None] = [None] * len(new)
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    found[:head], found[len(new) - tail :] = range(head), range(len(old) - tail, len(old))
    keys: tuple[Callable[[_Marked], Hashable], ...] = (lambda own: own, lambda own: _name(own[0]))
    for key in keys:
        taken = set(found)
        waiting: dict[Hashable, list[int]] = {}
        for index in reversed(range(head, len(old) - tail)):
            if index not in taken:
                waiting.setdefault(key(old[index]), []).append(index)
        for index in range(head, len(new) - tail):
            if found[index] is None and waiting.get(key(new[index])):
                found[index] = waiting[key(new[index])].pop()
    return found


def _merged(original: Item, typed: Item, adopted: Item) -> Item:
    """An item with both sets of changes. Where they disagree, what was typed counts."""
    if adopted is original:
        return typed
    changes: dict[str, Any] = {
        field.name: getattr(typed, field.name)
        for field in fields(typed)
        if getattr(typed, field.name) != getattr(original, field.name)
    }
    return replace(adopted, **changes)
