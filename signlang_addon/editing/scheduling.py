"""Compose a document's lines as a programme, and give them their places in the scene."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..language.sentence import Pause
from ..lexicon.entries import Lexicon
from ..motion.body import Body
from ..signing.edits import Edits
from ..signing.fitting import Fit
from ..signing.programme import Piece, Scheduled, scheduling
from ..signing.timeline import Timeline
from ..support.errors import SignLangError
from ..support.progress import Steps
from .document import Line
from .layout import Extent

LAST_FRAME = 524_287  # half of Blender's range


def laying_out(
    lines: Sequence[Line],
    changed: Collection[int],
    body: Body,
    lexicon_of: Callable[[Line], Lexicon],
    edits_of: Callable[[Sequence[int]], Edits] = lambda _: Edits(),
) -> Steps[tuple[tuple[Line, ...], dict[int, Timeline | None]]]:
    """Also return the timelines of the `changed` lines, and of the others that had to follow."""
    pieces = {
        line.uid: Piece(
            line.sentence,
            partial(lexicon_of, line),
            line.settings,
            line.cue,
            line.cue.title(index),
            _own_start(line),
            None if line.uid in changed else _fit(line),
            partial(edits_of, line.uids),
        )
        for index, line in enumerate(lines)
        if (_has_signs(line) if line.uid in changed else line.extents)
    }
    found = yield from scheduling(list(pieces.values()), body)
    scheduled = dict(zip(pieces, found, strict=True))
    timelines: dict[int, Timeline | None] = dict.fromkeys(changed)
    timelines |= {uid: own.timeline for uid, own in scheduled.items() if own.timeline}
    laid, free = [], -2 * LAST_FRAME
    for line in lines:
        line = _placed(line, scheduled[line.uid]) if line.uid in scheduled else _empty(line, free)
        if line.end > LAST_FRAME or line.start <= -2 * LAST_FRAME:
            raise SignLangError(f"The sentence would lie beyond frame {LAST_FRAME:,}.")
        free = line.end + 1 if line.extents else free
        laid.append(line)
    return tuple(laid), timelines


def _has_signs(line: Line) -> bool:
    return not all(isinstance(item, Pause) for item in line.items.values())


def _own_start(line: Line) -> int:
    """Where the animator has put it. A start that differs from its strips' has just been set."""
    moved = line.extents and line.start != line.extents[0].start
    return line.start if moved else line.start - line.pushed


def _fit(line: Line) -> Fit:
    frames = round(line.extents[-1].end - line.extents[0].start)
    return line.fit if line.fit.frames == frames else line.fit._replace(frames=frames)


def _placed(line: Line, own: Scheduled) -> Line:
    start, extents = own.start, line.extents
    pushed = start - _own_start(line) if line.cue.start is None else 0
    if own.timeline:
        extents = tuple(_extents(line, own.timeline, start))
    elif moved := start - extents[0].start:
        extents = tuple(extent.shifted(moved) for extent in extents)
    elif (start, pushed) == (line.start, line.pushed):
        return line
    fault = line.fault if line.draft else ""
    return replace(line, start=start, extents=extents, fit=own.fit, pushed=pushed, fault=fault)


def _empty(line: Line, free: int) -> Line:
    own, pinned = _own_start(line), line.cue.first_frame(line.settings.fps)
    start = max(own, free) if pinned is None else pinned
    pushed = start - own if pinned is None else 0
    if (start, pushed) == (line.start, line.pushed) and not line.extents:
        return line
    return replace(line, start=start, extents=(), fit=Fit(), pushed=pushed)


def _extents(line: Line, timeline: Timeline, start: int) -> Iterator[Extent]:
    uids, mirrors = line.uids, {uid: line.mirrors(uid) for uid in (line.uid, *line.uids)}
    for segment in timeline.segments:
        sign, uid = segment.performance, line.uid if segment.item is None else uids[segment.item]
        first, last = (sign.clip_in, max(sign.clip_out, sign.clip_in + 1e-3)) if sign else (0, 1)
        frames = start + segment.start, start + segment.end
        yield Extent(f"{uid}/{segment.part}", segment.kind, *frames, first, last, mirrors[uid])
