"""A document at a glance: the state of each sentence and row, and the problems that are left."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ..blender.nla import findings
from ..blender.rig.face import GOES_WITHOUT
from ..editing.document import Document, Line
from ..editing.layout import Layout, uid_of
from ..jobs.cue_states import fault_of
from ..language.notation import label
from ..signing.checks import check
from ..signing.timeline import FAILED, Problem
from ..support.caches import Scope, remembered
from ..support.errors import SignLangError

if TYPE_CHECKING:
    from .editor import Editor

_MEASURED = ("penetration", "range", "speed")  # the kinds of problem that the checks find
_CUE = "cue"  # the kind of problem of a sentence that misses its times
_AT_A_TIME = 4  # sentences that are composed in order to be checked


class PlayedItem(NamedTuple):
    """An item as it plays."""

    frames: tuple[int, int] | None  # its first and last, without the transition that leads to it
    edited: bool
    troubled: bool


class Stretch(NamedTuple):
    """A sentence or an item in the scene's time."""

    text: str
    start: int
    end: int
    edited: bool
    troubled: bool


class Review:
    """A view of the document as it is at this moment. Only `check_more` is slow."""

    def __init__(self, bench: "Editor") -> None:
        self._bench, self.document = bench, bench.stored.document
        self._findings = findings.Findings(bench.armature)
        self._dismissed = self._findings.dismissed

    def _left(self, line: Line) -> list[tuple[Problem, int | None]]:
        placed = _placed(line, self._findings.of(line))
        return [own for own in placed if _subject(line, own[0]) not in self._dismissed]

    def problems(self, line: Line) -> list[Problem]:
        """Those of a sentence that have not been dismissed, at the scene's frames."""
        return [problem for problem, _ in self._left(line)]

    def troubled(self) -> list[int]:
        """The indices of the sentences that have problems."""
        return [index for index, line in enumerate(self.document.lines) if self.problems(line)]

    def has_dismissed(self) -> bool:
        return bool(self._dismissed)

    def dismiss(self, line: Line, message: str) -> None:
        """Stop showing a problem.

        One that is about a sign or the character goes from every sentence.
        """
        found = {_subject(line, own) for own in self.problems(line) if own.message == message}
        if not found:
            raise SignLangError("The sentence no longer has that problem.")
        self._findings.dismissed = self._dismissed = self._dismissed | found

    def recall(self) -> None:
        """Show the dismissed problems again."""
        self._findings.dismissed = self._dismissed = frozenset()

    def is_edited(self, line: Line) -> bool:
        return not _edited(self.document).isdisjoint((line.uid, *line.uids))

    def rows(self, line: Line) -> list[PlayedItem]:
        return _rows(line, _edited(self.document), frozenset(uid for _, uid in self._left(line)))

    def stretches(self, first: float, last: float, items: bool) -> Iterator[Stretch]:
        """The sentences between two frames, or their items."""
        for index, line in enumerate(self.document.lines):
            start, end = frames_of(line)
            if end < first or last < start or start == end:
                continue
            if not (items and line.extents):
                state = self.is_edited(line), bool(self.problems(line))
                yield Stretch(f"{number_of(line, index)}: {gist(line)}", start, end, *state)
            for item, row in (
                zip(line.sentence.items, self.rows(line), strict=True) if items else ()
            ):
                if row.frames and first <= row.frames[1] and row.frames[0] <= last and label(item):
                    yield Stretch(label(item), *row.frames, row.edited, row.troubled)

    def unsigned_at(self, frame: float) -> int | None:
        """The index of a sentence that has no signs yet, but whose cue covers a frame."""
        for index, line in enumerate(self.document.lines):
            if not line.extents and line.cue.pinned and line.start <= frame <= frames_of(line)[1]:
                return index
        return None

    def unchecked(self) -> list[Line]:
        return [line for line in self.document.lines if self._findings.awaits(line)]

    def check_more(self) -> bool:
        """Check some of the sentences that are waiting for it, and say whether there were any."""
        active, waiting = self._bench.line, self.unchecked()
        waiting.sort(key=lambda line: (line is not active, not self._findings.timeline(line)))
        batch = waiting[: 1 if active in waiting else _AT_A_TIME]
        if unknown := [line for line in batch if not self._findings.timeline(line)]:
            with suppress(SignLangError):  # Refresh will say what is amiss.
                self._bench.recall_timelines(unknown)
        for line in batch:
            timeline = self._findings.timeline(line)
            found = (own for own in check(timeline) if own.kind in _MEASURED) if timeline else None
            self._findings.note(line, found)
        return bool(batch)


@remembered(1024, Scope.BLEND)
def gist(line: Line) -> str:
    """What stands for a sentence in a list: its glosses, or else what it is to be made from."""
    return " ".join(filter(None, map(label, line.sentence.items))) or line.draft or line.text


@remembered(1024, Scope.BLEND)
def frames_of(line: Line) -> tuple[int, int]:
    """From a sentence's first sign to the end of its last, or else those of its cue."""
    if signs := [extent for extent in line.extents if extent.leads]:
        return round(signs[0].start), round(signs[-1].end)
    return line.start, max(line.cue.last_frame(line.settings.fps) or line.start, line.start)


def number_of(line: Line, index: int) -> str:
    """What messages call a sentence by: its cue's name, or else its number in the list."""
    return line.cue.name or str(index + 1)


def transition_of(line: Line, index: int) -> float:
    """The seconds that the transition to an item takes."""
    return _times(line)[index][1]


def _subject(line: Line, problem: Problem) -> str:
    """The text by which a dismissed problem is known again.

    That of a measured fault includes its figure, so the fault comes back if the figure changes.
    """
    if problem.kind in (*_MEASURED, FAILED):
        return f"{line.uid}: {problem.message}"
    lacks_a_face = problem.message.endswith(GOES_WITHOUT)
    return problem.message.rpartition(": ")[0] if lacks_a_face else problem.message


@remembered(1024, Scope.BLEND)
def _placed(line: Line, found: tuple[Problem, ...]) -> list[tuple[Problem, int | None]]:
    """The problems in order, each at a frame of the scene and with the id of the item that it is about."""
    every = [own._replace(frame=line.start + own.frame) for own in (*line.problems, *found)]
    layout, fault = Layout([(line.uid, line.extents)] if every else []), fault_of(line)
    placed = sorted((_with_item(line, layout, own) for own in every), key=lambda own: own[0].frame)
    return [(Problem(fault, line.start, FAILED), None), *placed] if fault else placed


def _with_item(line: Line, layout: Layout, problem: Problem) -> tuple[Problem, int | None]:
    """A problem with the id of its item, if it has one.

    A warning's frame is the end of its item or of the one before, so the item is the one that its
    message names.
    """
    if problem.kind == _CUE:
        return problem, None
    here, after = (layout.at(problem.frame + ahead).uid for ahead in (0, 0.5))
    if problem.kind in _MEASURED:
        return problem, here if here in line.items else line.uids[-1]
    for uid in (uid for uid in (here, after) if uid in line.items):
        frames, name = _times(line)[line.uids.index(uid)][0], label(line.items[uid])
        if frames and name and name in problem.message:
            return problem._replace(frame=sum(frames) // 2), uid
    return problem, here if problem.frame > line.start else None


@remembered(16, Scope.BLEND)
def _rows(line: Line, edited: frozenset[int], troubled: frozenset[int | None]) -> list[PlayedItem]:
    last = {*line.uids[-1:]} if line.uid in edited else set()  # It owns the way back to rest.
    return [
        PlayedItem(frames, uid in edited or uid in last, uid in troubled)
        for uid, (frames, _) in zip(line.uids, _times(line), strict=True)
    ]


@remembered(4, Scope.BLEND)
def _edited(document: Document) -> frozenset[int]:
    own = (e for e in document.edits if not e.keys or any(key.kind != "stop" for key in e.keys))
    return frozenset(uid_of(edit.owner) for edit in own if "outside" not in edit.owner)


@remembered(16, Scope.BLEND)
def _times(line: Line) -> list[tuple[tuple[int, int] | None, float]]:
    frames: dict[int, tuple[int, int]] = {}
    transitions: dict[int, float] = {}
    for extent in line.extents:
        if extent.kind != "transition":
            first = frames.get(extent.uid, (round(extent.start),))[0]
            frames[extent.uid] = first, round(extent.end)
        elif extent.uid not in frames:
            transitions[extent.uid] = extent.frames / line.settings.fps
    return [(frames.get(uid), transitions.get(uid, 0.0)) for uid in line.uids]
