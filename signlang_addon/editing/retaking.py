"""Keep the uses of a sign and their edits when it is given another take."""

from collections.abc import Collection
from dataclasses import replace

from ..language.sentence import Sign
from ..lexicon.entries import gloss_key
from .document import Document, Line
from .edits import Edit
from .layout import END, START, Extent
from .plan import Plan


def uses(line: Line, gloss: str) -> dict[int, Sign]:
    signs = ((uid, item) for uid, item in line.items.items() if isinstance(item, Sign))
    return {uid: sign for uid, sign in signs if gloss_key(sign.gloss) == gloss_key(gloss)}


def without_points(line: Line, gloss: str) -> Line:
    """The line without the in and out points that were set on the uses of a sign."""
    found = {
        uid: replace(sign, clip_in=None, clip_out=None) for uid, sign in uses(line, gloss).items()
    }
    return replace(line, items={**line.items, **found}) if found else line


def owners_of(plan: Plan, gloss: str) -> set[str]:
    """The segments that play a sign's take, also as a letter."""
    return {
        extent.owner
        for uid, staged in plan.staged.items()
        for extent, segment in zip(
            plan.document.by_uid[uid].extents, staged.timeline.segments, strict=True
        )
        if segment.performance and gloss_key(segment.gloss) == gloss_key(gloss)
    }


def retimed(document: Document, plan: Plan, owners: Collection[str]) -> Document:
    """Rescale the times of these owners' edits, from the old take to the new one in the `plan`."""
    old, new = document.layout, plan.document.layout

    def now(extent: Extent) -> Extent:
        first, last = (new[extent.owner] if extent.owner in owners else extent)[4:6]
        return extent._replace(first=first, last=last)

    def moved(edit: Edit) -> Edit:
        if edit.owner not in owners or edit.owner not in old:
            return edit
        before, after = old[edit.owner], now(old[edit.owner])
        keys = (
            key.stretched(
                after.time_at(before.frame_at(key.time)) if START < key.time < END else key.time,
                before.rate / after.rate,
            )
            for key in edit.keys
        )
        return replace(edit, keys=tuple(keys))

    lines = tuple(replace(line, extents=tuple(map(now, line.extents))) for line in document.lines)
    return replace(document, lines=lines, edits=tuple(map(moved, document.edits)))
