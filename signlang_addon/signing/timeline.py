"""A composed sentence: segments that follow one another without gaps, and the tiers beneath them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from ..language.cues import CueState
from ..language.sentence import Item, Sentence
from ..language.spans import Names, Span, marks_by_item
from ..lexicon.perform import Performance
from ..motion.body import Body
from ..motion.roles import Side
from ..motion.skeleton import Clip, joined
from ..motion.vector import Array
from .tiers import Tiers

Kind = Literal["sign", "letter", "point", "transition", "hold"]
FAILED = "failed"  # the kind of problem of a cue that is not signed


class Problem(NamedTuple):
    message: str
    frame: int = 0  # from the beginning of the sentence
    kind: str = "warning"  # or cue, failed, penetration, range, speed or reach


@dataclass(eq=False, slots=True)
class Segment:
    kind: Kind
    clip: Clip  # with both of its ends; the last pose is the next segment's first
    base: Clip  # as it was generated, without the animator's edits
    start: int  # frames from the beginning of the sentence
    item: int | None  # the index in the sentence of the item that it belongs to
    part: str  # which of that item's segments it is
    gloss: str = ""
    performance: Performance | None = None  # of a sign
    mouth: str = ""  # the word that is mouthed with a sign
    language: str = ""
    targets: tuple[tuple[Side, Array], ...] = ()  # of a point
    end: int = field(init=False)

    def __post_init__(self) -> None:
        self.end = self.start + len(self.clip.rotations) - 1

    @property
    def leads(self) -> bool:
        """Whether it is a sign, a letter or a point, which owns the frames at its ends."""
        return self.kind not in ("transition", "hold")


@dataclass(frozen=True)
class Utterance:
    """An item as it is signed: with its hold, and without the transition that leads to it."""

    item: Item
    index: int  # in the sentence
    faces: Names  # the spans that it lies in, as `marks_by_item` has them for files
    segments: tuple[Segment, ...]

    @property
    def start(self) -> int:
        return self.segments[0].start

    @property
    def end(self) -> int:
        return self.segments[-1].end


@dataclass(frozen=True, eq=False)
class Timeline:
    body: Body
    fps: float
    segments: tuple[Segment, ...]
    tiers: Tiers
    problems: tuple[Problem, ...]
    sentence: Sentence
    face: Mapping[str, Mapping[str, Array]]  # by layer and by expression, a weight for each frame
    cues: tuple[CueState, ...] = ()  # of a programme

    def __repr__(self) -> str:
        return f"<Timeline of {len(self.segments)} segments at {self.fps:g} frames a second>"

    @property
    def failures(self) -> tuple[str, ...]:
        """For each cue of a programme that could not be signed, the cause."""
        return tuple(problem.message for problem in self.problems if problem.kind == FAILED)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(problem.message for problem in self.problems)

    def warned(self, *messages: str) -> "Timeline":
        return replace(self, problems=(*self.problems, *map(Problem, messages)))

    def with_clips(self, clips: Sequence[Clip]) -> "Timeline":
        """The same timeline with other poses in its segments."""
        pairs = zip(self.segments, clips, strict=True)
        return replace(
            self, segments=tuple(s if s.clip is c else replace(s, clip=c) for s, c in pairs)
        )

    @property
    def frames(self) -> int:
        """How many frames there are, counting the first and the last."""
        return self.segments[-1].end + 1

    def clip(self) -> Clip:
        """The whole sentence as one clip."""
        return joined(
            [*(segment.clip[:-1] for segment in self.segments), self.segments[-1].clip[-1:]]
        )

    def utterances(self) -> list[Utterance]:
        """In the order of signing."""
        items = self.sentence.items
        faces = marks_by_item(self.sentence.spans, len(items))
        own = (segment for segment in self.segments if segment.kind != "transition")
        return [
            Utterance(items[index], index, faces[index], tuple(segments))
            for index, segments in groupby(own, key=lambda segment: segment.item)
            if index is not None
        ]


def _still(pose: Clip, start: int, end: int) -> Segment:
    still = pose.repeated(end - start + 1)
    return Segment("hold", still, still, start, None, "hold")


def in_sequence(timelines: Sequence[tuple[int, Timeline]], least: int = 0) -> Timeline:
    """Several sentences as one, each from its frame on. Between them the signer keeps still.

    The last pose is held too, if that is needed to make at `least` so many frames.
    """
    segments: list[Segment] = []
    items: list[Item] = []
    spans: list[Span] = []
    problems: list[Problem] = []
    face: dict[str, dict[str, Array]] = {}
    first = timelines[0][1]
    tiers = Tiers(first.tiers.dominant)
    frames = max(timelines[-1][0] + timelines[-1][1].frames, least)
    for start, timeline in timelines:
        end = segments[-1].end if segments else 0
        if start > end:
            pose = segments[-1].clip if segments else timeline.segments[0].clip[:1]
            segments.append(_still(pose, end, start))
        segments += [
            replace(s, start=s.start + start, item=None if s.item is None else s.item + len(items))
            for s in timeline.segments
        ]
        tiers.extend(timeline.tiers, start, len(items))
        spans += [
            Span(name, at + len(items), stop + len(items))
            for name, at, stop in timeline.sentence.spans
        ]
        items += timeline.sentence.items
        problems += [each._replace(frame=each.frame + start) for each in timeline.problems]
        for layer, curves in timeline.face.items():
            whole = face.setdefault(layer, {})
            for name, weights in curves.items():
                if name not in whole:
                    whole[name] = np.zeros(frames)
                whole[name][start : start + len(weights)] = weights
    if segments[-1].end < frames - 1:
        segments.append(_still(segments[-1].clip, segments[-1].end, frames - 1))
    return Timeline(
        first.body,
        first.fps,
        tuple(segments),
        tiers,
        tuple(problems),
        Sentence(tuple(items), tuple(spans)),
        face,
    )
