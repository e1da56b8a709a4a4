"""Tell which items of a sentence are still there after it has been typed anew."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from .sentence import Item, Point, Sign, Spelled


def retyped(
    old: Mapping[int, Item], now: Mapping[int, Item], typed: Sequence[Item], uids: Iterator[int]
) -> dict[int, Item]:
    """The items by id, after the `old` ones were typed anew while their strips were changed to `now`."""
    before, ids = tuple(old.values()), list(old)
    if tuple(typed) == before:
        return dict(now)
    items = []
    for item, index in zip(typed, _matched(before, typed), strict=True):
        uid = next(uids) if index is None else ids[index]
        items.append((uid, _merged(old[uid], item, now[uid]) if uid in now else item))
    for index, (uid, item) in enumerate(now.items()):
        if uid not in old:  # Its strip was added, and the text could not show it yet.
            items.insert(index, (uid, item))
    return dict(items)


def _name(item: Item) -> Hashable:
    if isinstance(item, Sign):
        return item.gloss
    return type(item), item.word if isinstance(item, Spelled) else item.targets if isinstance(
        item, Point
    ) else None


def _matched(old: Sequence[Item], new: Sequence[Item]) -> list[int | None]:
    """For each new item, the index of the old one that it is, if any.

    The same beginning and ending count first, then items written alike, then the same glosses.
    """
    found: list[int | None] = [None] * len(new)
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] is not new[i] and old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    found[:head], found[len(new) - tail :] = range(head), range(len(old) - tail, len(old))
    keys: tuple[Callable[[Item], Hashable], ...] = (lambda item: item, _name)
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
