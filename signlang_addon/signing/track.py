"""Lay signs, points and holds end to end, with the transitions that join them, and time the tiers."""

from dataclasses import dataclass, field
from functools import cached_property

from ..language.sentence import Settings, Timed
from ..lexicon.perform import MAX_FRAMES
from ..motion.body import Body
from ..motion.rest import lowered, standing
from ..motion.roles import Side
from ..motion.skeleton import Clip, joined
from ..support.caches import remembered
from ..support.errors import SignLangError
from .keeping import transition_beside
from .role_shift import Persona, as_oneself, between_turns
from .tiers import Parts, Phase, Tiers
from .timeline import Segment
from .transitions import natural_seconds, settling, transition

MAIN, HOLD, LEAD_OUT = "main", "hold", "out"
_INTO_A_PART, _BETWEEN_PARTS = 0.4, 0.6  # the least seconds that the trunk takes in a role shift


@remembered(64)
def _resting(
    body: Body, clip: Clip, frame: int, hands: tuple[Side, ...], ahead: Clip | None
) -> tuple[Clip, float]:
    """The pose of rest next to an end of a clip, and the seconds that it takes to get there."""
    rest = lowered(body, clip[[frame]], hands)
    if ahead:
        gaze = body.joints((body.top, "head", "leftEye", "rightEye"))
        rest.rotations[:, gaze] = ahead.rotations[frame, gaze]
    return rest, natural_seconds(body, rest, clip[[frame]])


@remembered(1024)
def _held(clip: Clip, frames: int) -> Clip:
    return clip.repeated(frames + 1)


@remembered(1024)
def _seamed(clip: Clip, after: Clip) -> Clip:
    return joined([clip[:-1], after[:1]])


def _raised(hands: dict[Side, Phase]) -> tuple[Side, ...]:
    return tuple(side for side, phase in hands.items() if phase.doing != "resting")


@dataclass
class Track:
    body: Body
    settings: Settings
    tiers: Tiers
    tempo: float = 1.0
    segments: list[Segment] = field(default_factory=list)
    end: int = 0  # the last frame so far
    persona: Persona | None = None  # whose part the signer has at that frame
    beside: bool = False  # whether the next transition has a kept hand to get past
    _opening_pauses: list[tuple[int, float]] = field(default_factory=list)

    @cached_property
    def standing(self) -> Clip:
        return standing(self.body, self.settings.fps)

    @property
    def last_pose(self) -> Clip:
        return self.segments[-1].clip[-1:] if self.segments else self.standing

    def ahead(self, head: Phase) -> Clip:
        """Where the head goes back to from a phase, to look at no locus."""
        return head.kept.ahead if head.kept else self.standing

    def move_to(
        self, segment: Segment, item: Timed, parts: Parts, persona: Persona | None, anew: bool
    ) -> None:
        """Add a sign or a point at the end, with the transition before it and the hold after it.

        If the signer has the `persona`'s part already, it may be taken `anew`.
        """
        clip, index = segment.clip, segment.item
        looks = parts.head.doing == "looking"
        if self.segments:
            before, seconds = self.segments[-1].clip, self.settings.transition_time
            if seconds is None and (anew or persona is not self.persona):
                least = _BETWEEN_PARTS if persona and self.persona else _INTO_A_PART
                seconds = max(natural_seconds(self.body, before, clip), least) / self.tempo
        else:
            ahead = self.ahead(parts.head) if looks else None
            before, seconds = _resting(
                self.body, as_oneself(persona, clip), 0, _raised(parts.hands), ahead
            )
            seconds /= self.tempo
            for pause_index, pause in self._opening_pauses:
                self._add_hold(_held(before, self._frames(pause) or 1), pause_index)
        self._join(
            before,
            clip,
            index,
            f"to {segment.part}",
            seconds if item.transition is None else item.transition,
            looks,
            persona if anew and persona is self.persona else None,
        )
        self.persona = persona
        # With no transition between them, two signs share a frame, in which the later has the say.
        if self.segments and (last := self.segments[-1]).leads:
            last.base = _seamed(last.base, segment.base)
        segment.start, segment.end = self.end, self.end + segment.end - segment.start
        self._add(segment)
        self.tiers.add(parts, segment.start, segment.end)
        if item.hold:
            self.hold(index, item.hold)

    def hold(self, index: int | None, seconds: float, settle: bool = False) -> None:
        """Keep the last pose. In a pause, the body is left to `settle` into it."""
        if not self.segments:
            assert index is not None
            self._opening_pauses.append((index, seconds))
        elif seconds and (frames := self._frames(seconds)):
            still = settling if settle and self.settings.transition == "natural" else _held
            self._add_hold(still(self.segments[-1].clip, frames), index)

    def finish(self, frames: int = 0) -> tuple[Segment, ...]:
        """Bring the body to rest, and keep it there until the sentence has so many frames."""
        last, tiers = self.segments[-1].clip, self.tiers
        raised = _raised({side: tier.now for side, tier in tiers.hands.items()})
        own = as_oneself(self.persona, last)
        rest, seconds = _resting(self.body, own, -1, raised, self.ahead(tiers.head.now))
        self._join(last, rest, None, LEAD_OUT, seconds / self.tempo)
        tiers.add(Parts.at_rest(), self.end, self.end)
        self.hold(None, max(frames - self.end, 0) / self.settings.fps)
        return tuple(self.segments)

    def _frames(self, seconds: float) -> int:
        return round(seconds * self.settings.fps)

    def _join(
        self,
        before: Clip,
        after: Clip,
        index: int | None,
        part: str,
        seconds: float | None,
        looks: bool = False,
        again: Persona | None = None,
    ) -> None:
        if seconds != 0:
            body, style, tempo = self.body, self.settings.transition, self.tempo
            if self.beside and style == "natural":
                side = self.settings.hand
                clip = transition_beside(body, before, after, side, seconds, tempo, looks)
            else:
                clip = transition(body, before, after, style, seconds, tempo, looks)
            clip = between_turns(again, clip) if again else clip
            self._add(Segment("transition", clip, clip, self.end, index, part))

    def _add_hold(self, clip: Clip, index: int | None) -> None:
        self._add(Segment("hold", clip, clip, self.end, index, HOLD))
        self.tiers.hold(self.end)

    def _add(self, segment: Segment) -> None:
        if segment.end >= MAX_FRAMES:
            raise SignLangError(f"the sentence is longer than the limit of {MAX_FRAMES:,} frames.")
        self.segments.append(segment)
        self.end = segment.end
