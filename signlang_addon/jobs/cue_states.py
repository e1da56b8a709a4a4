"""What a document says of its cues: for the sidebar, for reports and for the script."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import NamedTuple

from ..editing.document import Line
from ..language import notation
from ..language.cues import CueState, WrittenCue
from ..language.sentence import Item, Sentence
from ..signing.programme import Timing
from ..support.caches import Scope, remembered
from ..support.errors import listed

_TIMING = ("speed", "hold", "transition", "clip_in", "clip_out")  # the animator's options


class ImportReport(NamedTuple):
    """What came of taking a file in."""

    failures: tuple[str, ...]  # one for each cue that is not signed as the file has it
    warnings: tuple[str, ...]


def fault_of(line: Line) -> str:
    """Why a file's cue could not be signed, or nothing once the sentence has been built."""
    return line.fault if line.draft or not line.items else ""


def unfinished(lines: Sequence[Line]) -> list[str]:
    """Warnings that name the cues which an output would leave out, or show with earlier glosses."""
    waiting = [
        (line.cue.title(index), bool(line.items))
        for index, line in enumerate(lines)
        if fault_of(line) or (line.cue.pinned and not line.items)
    ]
    notes = "These have no signing", "These are still signed with earlier glosses"
    titles = ([title for title, signed in waiting if signed == kind] for kind in (False, True))
    return [f"{note}: {listed(own, 20)}." for note, own in zip(notes, titles, strict=True) if own]


@remembered(8192, Scope.SENTENCE)
def state_of(line: Line, index: int, origin: int | None = None) -> CueState:
    """A sentence's times and state. The times count from the frame `origin`, or else from its cue's."""
    origin = line.cue.origin if origin is None else origin
    cue, fit, fps = line.cue, line.fit, line.settings.fps
    start = end = None
    late = overrun = 0
    if signs := [extent for extent in line.extents if extent.leads]:
        start, end = ((frame - origin) / fps for frame in (signs[0].start, signs[-1].end))
        late, overrun = Timing.of(cue, fps, line.start, fit)
    glosses, missed = line.draft or notation.write(line.sentence), (late / fps, overrun / fps)
    fitted = fit.fluent, round(fit.haste, 2)
    title, fault = cue.title(index), fault_of(line)
    return CueState(title, cue, line.text, glosses, start, end, *missed, *fitted, fault)


def states_of(lines: Sequence[Line], origin: int) -> tuple[CueState, ...]:
    return tuple(state_of(line, index, origin) for index, line in enumerate(lines))


def row_of(line: Line) -> WrittenCue:
    """A sentence as a translator sees it, without the options that only time a sign."""
    return WrittenCue(
        line.cue, line.text, line.draft or notation.write(untimed(line.sentence)), line.uid
    )


def script_of(lines: Sequence[Line]) -> list[tuple[WrittenCue, str]]:
    """Each sentence's row, with its problems."""
    problems = ([fault_of(line), *(own.message for own in line.problems)] for line in lines)
    return [
        (row_of(line), " ".join(own).strip()) for line, own in zip(lines, problems, strict=True)
    ]


def untimed(sentence: Sentence) -> Sentence:
    return replace(sentence, items=tuple(map(_untimed, sentence.items)))


def _untimed(item: Item) -> Item:
    return replace(item, **{f.name: f.default for f in fields(item) if f.name in _TIMING})  # type: ignore[arg-type]
