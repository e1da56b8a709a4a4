"""Lay signs, points and holds end to end, with the transitions that join them."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ..language.sentence import Settings, Timed
from ..lexicon.perform import MAX_FRAMES
from ..motion.body import Body
from ..motion.rest import lowered
from ..motion.roles import Side
from ..motion.skeleton import Clip, joined
from ..support.caches import remembered
from ..support.errors import SignLangError
from .timeline import Kind, Segment
from .transitions import natural_seconds, settling, transition

MAIN, HOLD, LEAD_OUT = "main", "hold", "out"


@remembered(64)
def _resting(
    body: Body, clip: Clip, frame: int, hands: tuple[Side, ...], plain: Clip | None
) -> tuple[Clip, float]:
    """The pose of rest next to an end of a clip, and the seconds that it takes to get there."""
    rest = lowered(body, clip[[frame]], hands)
    if plain:
        gaze = body.joints((body.top, "head", "leftEye", "rightEye"))
        rest.rotations[:, gaze] = plain.rotations[frame, gaze]
    return rest, natural_seconds(body, rest, clip[[frame]])


@remembered(1024)
def _held(clip: Clip, frames: int) -> Clip:
    return clip.repeated(frames + 1)


@remembered(1024)
def _seamed(clip: Clip, after: Clip) -> Clip:
    return joined([clip[:-1], after[:1]])


@dataclass
class Track:
    body: Body
    settings: Settings
    segments: list[Segment] = field(default_factory=list)
    raised: tuple[Side, ...] = ()  # the hands that are up
    plain: Clip | None = None  # the latest sign as it is when the signer looks at no place
    tempo: float = 1.0
    _opening_pauses: list[tuple[int, float]] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.segments[-1].end if self.segments else 0

    def move_to(
        self,
        kind: Kind,
        clip: Clip,
        base: Clip,
        place: int,
        part: str,
        item: Timed,
        looks: bool = False,
        **details: Any,
    ) -> None:
        """Add a sign or a point, with the transition before it and the hold after it."""
        if self.segments:
            before, seconds = self.segments[-1].clip, self.settings.transition_time
        else:
            before, seconds = _resting(
                self.body, clip, 0, self.raised, self.plain if looks else None
            )
            seconds /= self.tempo
            for pause_place, pause in self._opening_pauses:
                self._add_plain("hold", _held(before, self._frames(pause) or 1), pause_place, HOLD)
        self._join(
            before,
            clip,
            place,
            f"to {part}",
            seconds if item.transition is None else item.transition,
            looks,
        )
        self._add(Segment(kind, clip, base, self.end, place, part, **details))
        self.hold(place, item.hold)

    def hold(self, place: int | None, seconds: float, settle: bool = False) -> None:
        """Keep the last pose. In a pause, the body is left to `settle` into it."""
        if not self.segments:
            assert place is not None
            self._opening_pauses.append((place, seconds))
        elif seconds and (frames := self._frames(seconds)):
            still = settling if settle and self.settings.transition == "natural" else _held
            self._add_plain("hold", still(self.segments[-1].clip, frames), place, HOLD)

    def finish(self, frames: int = 0) -> tuple[Segment, ...]:
        last = self.segments[-1].clip
        rest, seconds = _resting(self.body, last, -1, self.raised, self.plain)
        self._join(last, rest, None, LEAD_OUT, seconds / self.tempo)
        self.hold(None, max(frames - self.end, 0) / self.settings.fps)
        # With no transition between them, two signs share a frame, in which the later has the say.
        for before, after in pairwise(self.segments):
            if before.leads and after.leads:
                before.base = _seamed(before.base, after.base)
        return tuple(self.segments)

    def _frames(self, seconds: float) -> int:
        return round(seconds * self.settings.fps)

    def _join(
        self,
        before: Clip,
        after: Clip,
        place: int | None,
        part: str,
        seconds: float | None,
        looks: bool = False,
    ) -> None:
        if seconds != 0:
            clip = transition(
                self.body, before, after, self.settings.transition, seconds, self.tempo, looks
            )
            self._add_plain("transition", clip, place, part)

    def _add_plain(self, kind: Kind, base: Clip, place: int | None, part: str) -> None:
        self._add(Segment(kind, base, base, self.end, place, part))

    def _add(self, segment: Segment) -> None:
        if segment.end >= MAX_FRAMES:
            raise SignLangError(f"the sentence is longer than the limit of {MAX_FRAMES:,} frames.")
        self.segments.append(segment)
