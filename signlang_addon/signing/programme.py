"""Lay a programme's sentences out in time, as one passage. Commands and documents both do it here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..language.cues import Cue
from ..language.sentence import Sentence, Settings
from ..lexicon.entries import Lexicon
from ..motion.body import Body
from ..motion.skeleton import Clip
from ..support.errors import SignLangError
from ..support.progress import Steps, as_part
from .compose import with_items
from .composition import Composition
from .edits import Edits
from .fitting import Fit, Slot, fitting, last_pose, least_way
from .passage import Cast
from .timeline import Problem, Timeline


@dataclass(frozen=True)
class Piece:
    """A sentence of a programme. It has at least one sign."""

    sentence: Sentence
    lexicon: Callable[[], Lexicon]
    settings: Settings
    cue: Cue
    title: str
    start: int = 0  # the frame at which it would begin, unless it is pinned
    fit: Fit | None = None  # as it was last composed, if it has not changed since
    edits: Callable[[], Edits] = Edits


class Timing(NamedTuple):
    """How a sentence meets its cue, in frames."""

    late: int  # of its first sign
    overrun: int  # of its last

    @classmethod
    def of(cls, cue: Cue, fps: float, start: int, fit: Fit) -> "Timing":
        first, last = cue.first_frame(fps), cue.last_frame(fps)
        return cls(
            0 if first is None else start + fit.lead - first,
            0 if last is None else max(start + fit.signed - last, 0),
        )

    def problems(self, title: str, fps: float, fit: Fit) -> Iterator[Problem]:
        if self.late:
            cause = "since the sentence before it is not over"
            yield Problem(f"{title} starts {self.late / fps:.2f} s late, {cause}.", fit.lead, "cue")
        if self.overrun:
            message = f"{title} runs {self.overrun / fps:.2f} s past its end."
            yield Problem(message, fit.signed, "cue")


class Scheduled(NamedTuple):
    start: int  # the frame at which it begins, with the way to its first sign
    fit: Fit
    timeline: Timeline | None  # if it was composed anew


def scheduling(pieces: Sequence[Piece], body: Body) -> Steps[list[Scheduled]]:
    """Give each sentence its time. Only those are composed that have changed, or whose slot has."""
    return _Schedule(pieces, body).run()


def rehearsing(
    sentence: Sentence, lexicon: Lexicon, body: Body, settings: Settings, cast: Cast
) -> Steps[None]:
    """Refuse a sentence that cannot be signed after those of the `cast`, or else add it to them."""
    work = Composition(sentence, lexicon, body, settings, Edits(), passage=cast.whole(sentence))
    cast.note((yield from with_items(work)).referents.left())


@dataclass
class _Schedule:
    pieces: Sequence[Piece]
    body: Body
    done: list[Scheduled] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)

    def run(self) -> Steps[list[Scheduled]]:
        cast = Cast([piece.sentence for piece in self.pieces])
        count, total = 0, sum(len(e.sentence.items) for e in self.pieces if e.fit is None)
        for index, piece in enumerate(self.pieces):
            anchor, slot = self._slot(index)
            slot = slot._replace(passage=cast.passage(index))
            fit, timeline = piece.fit, None
            self.slots.append(slot)
            if fit is None or (fit.slot != slot.digest and _opens(piece)):
                size = len(piece.sentence.items) * (fit is None)
                steps = as_part(self._composed(index), count, size, max(total, 1))
                (timeline, fit), count = (yield from steps), count + size
            start, fps = anchor - fit.lead * (slot.room is not None), piece.settings.fps
            if self.done:  # It matters only to a sentence that could not be composed anew.
                start = max(start, self.done[-1].start + self.done[-1].fit.frames)
            if timeline and piece.cue.pinned:
                missed = Timing.of(piece.cue, fps, start, fit).problems(piece.title, fps, fit)
                timeline = replace(timeline, problems=(*timeline.problems, *missed))
            cast.note(fit.referents)
            self.done.append(Scheduled(start, fit, timeline))
        return self.done

    def _slot(self, index: int) -> tuple[int, Slot]:
        """The frame that a sentence's slot counts from, and the slot."""
        piece, last = self.pieces[index], self.done[-1] if self.done else None
        cue, fps = piece.cue, piece.settings.fps
        first, end = cue.first_frame(fps), cue.last_frame(fps)
        free = last.start + last.fit.frames if last else cue.origin
        if first is None:
            anchor, slot = max(piece.start, free + 1) if last else piece.start, Slot()
        else:
            anchor = max(first, free + least_way(fps)) if last else first
            after = last.fit.pose if last else ""
            slot = Slot(anchor - free, not last, after, late=anchor - first)
        later = self.pieces[index + 1 : index + 2]
        following = later[0].cue.first_frame(fps) if later else None
        if end is None and following is None:
            return anchor, slot
        end, following = (None if frame is None else frame - anchor for frame in (end, following))
        return anchor, slot._replace(end=end, next=following)

    def _composed(self, index: int) -> Steps[tuple[Timeline, Fit]]:
        before: Clip | None = None
        if self.slots[index].after and _opens(self.pieces[index - 1]):
            timeline = self.done[-1].timeline
            if timeline is None:  # How a sentence ends does not depend on where it set off from.
                timeline, _ = yield from self._fitted(index - 1, None)
            before = last_pose(timeline)
        return (yield from self._fitted(index, before))

    def _fitted(self, index: int, before: Clip | None) -> Steps[tuple[Timeline, Fit]]:
        piece, slot = self.pieces[index], self.slots[index]
        lexicon, edits = piece.lexicon(), piece.edits()
        try:
            steps = fitting(piece.sentence, lexicon, self.body, piece.settings, edits, slot, before)
            return (yield from steps)
        except SignLangError as error:
            if piece.fit is None and not piece.cue.name:
                raise  # It is the sentence that is being worked on.
            raise SignLangError(f"{piece.title}: {error}") from error


def _opens(piece: Piece) -> bool:
    """Whether a sentence's lexicon opens. If not, the sentence is left as it is."""
    try:
        return piece.lexicon() is not None
    except SignLangError:
        return False
