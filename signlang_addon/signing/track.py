"""Lay signs, points and holds end to end, and time the transitions between them and the tiers."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..language.sentence import Settings, Timed
from ..lexicon.perform import MAX_FRAMES
from ..motion.body import Body
from ..motion.rest import lowered, standing
from ..motion.roles import Side
from ..motion.skeleton import Clip
from ..motion.soundness import sound
from ..motion.vector import Array, length
from ..support.caches import remembered
from ..support.errors import SignLangError
from . import overlap
from .beats import NO_WAY, Beat, Ending, Entrance, Wait, Way
from .keeping import seconds_beside
from .role_shift import Persona, as_oneself
from .tiers import Parts, Phase, Tiers
from .transitions import LINEAR_SECONDS, natural_seconds

MAIN = "main"
_INTO_A_PART, _BETWEEN_PARTS = 0.4, 0.6  # the least seconds that the trunk takes in a role shift
_UNHURRIED = 1.3  # how much longer the way from rest or to it takes, as it does for a second hand
_BY_THE_THIGH = 0.015  # metres that a hanging hand has to spare
_HURRIED = 0.6  # the least share of its usual time in which a hand comes up for a first cue


@remembered(64)
def _resting(
    body: Body, clip: Clip, frame: int, hands: tuple[Side, ...], ahead: Clip | None
) -> Clip:
    """The pose of rest next to an end of a clip."""
    rest = lowered(body, clip[[frame]], hands)
    if ahead:
        gaze = body.joints((body.top, "head", "leftEye", "rightEye"))
        rest.rotations[:, gaze] = ahead.rotations[frame, gaze]
    # Under a trunk that leans or turns, a hand may hang in its thigh.
    own, usual = (_wrists(body, pose) for pose in (rest, standing(body, clip.fps)))
    return sound(body, rest, clip) if length(own - usual).max() > _BY_THE_THIGH else rest


@remembered(8)
def _wrists(body: Body, pose: Clip) -> Array:
    """As seen from above, on a body of usual size."""
    return body.positions(pose, ["leftHand", "rightHand"])[0, :, :2] / body.size


@dataclass
class Track:
    """The signs, points and holds of a sentence with their times.

    Settling those is quick, and `flow` makes the motion afterwards.
    """

    body: Body
    settings: Settings
    tiers: Tiers
    tempo: float = 1.0
    entrance: Entrance | None = None
    beats: list[Beat] = field(default_factory=list)
    end: int = 0  # the last frame so far
    persona: Persona | None = None  # whose part the signer has at that frame
    beside: bool = False  # whether the next transition has a kept hand to get past
    opening: list[Wait] = field(default_factory=list)  # the pauses before the first sign
    rests: list[Clip] = field(default_factory=list)  # the first pose, and at the close the last
    way_out: Way = NO_WAY

    @cached_property
    def standing(self) -> Clip:
        return standing(self.body, self.settings.fps)

    @property
    def last_pose(self) -> Clip:
        return self.beats[-1].segment.clip[-1:] if self.beats else self.standing

    def ahead(self, head: Phase) -> Clip:
        """Where the head goes back to from a phase, to look at no locus."""
        return head.kept.ahead if head.kept else self.standing

    def move_to(
        self, beat: Beat, item: Timed, parts: Parts, persona: Persona | None, anew: bool
    ) -> None:
        """Add a sign or a point at the end, with the transition before it and the hold after it.

        If the signer has the `persona`'s part already, it may be taken `anew`.
        """
        segment, looks = beat.segment, parts.head.doing == "looking"
        if self.beats:
            before, seconds = self.beats[-1].segment.clip, self.settings.transition_time
            if seconds is None and (anew or persona is not self.persona):
                least = _BETWEEN_PARTS if persona and self.persona else _INTO_A_PART
                seconds = max(natural_seconds(self.body, before, segment.clip), least) / self.tempo
        elif self.entrance:
            before, seconds = self._way_in(self.entrance, segment.clip, item.transition)
            item = replace(item, transition=seconds)
        else:
            own = as_oneself(persona, segment.clip)
            ahead = self.ahead(parts.head) if looks else None
            before = _resting(self.body, own, 0, beat.raised, ahead)
            seconds = self._from_rest(before, own)
            self.rests.append(before)
        seconds = seconds if item.transition is None else item.transition
        again = persona if anew and persona is self.persona else None
        beat.way = self._way(before, segment.clip, seconds, looks, again, beat)
        self.persona = persona
        segment.start, segment.end = self.end, self._advance(segment.end - segment.start)
        self.beats.append(beat)
        self.tiers.add(parts, segment.start, segment.end)
        if item.hold:
            self.hold(segment.item, item.hold)

    def hold(self, index: int | None, seconds: float, pause: bool = False) -> None:
        """Keep the last pose. In a `pause` the body is left to settle."""
        frames = round(seconds * self.settings.fps) or int(not self.beats)
        if frames:
            (self.beats[-1].waits if self.beats else self.opening).append(
                Wait(index, frames, pause)
            )
            self.tiers.hold(self._advance(frames))

    def close(self, ending: Ending | None = None) -> int:
        """Bring the body to rest, or to where the next sentence sets off. Return the last frame."""
        last, most = self.beats[-1], ending.frames / self.settings.fps if ending else math.inf
        if ending and ending.stays_up:
            self.hold(None, most, pause=True)
            return self.end
        own, ahead = as_oneself(self.persona, last.segment.clip), self.ahead(self.tiers.head.now)
        rest = self.standing if ending else _resting(self.body, own, -1, last.raised, ahead)
        self.way_out = self._way(last.segment.clip, rest, min(self._from_rest(own, rest), most))
        self.rests.append(rest)
        self.tiers.add(Parts.at_rest(), self.end, self.end)
        return self.end

    def _way_in(self, entrance: Entrance, clip: Clip, given: float | None) -> tuple[Clip, float]:
        """The pose before a pinned first sign, and the seconds from there."""
        before, most = entrance.pose or self.standing, entrance.frames / self.settings.fps
        self.rests.append(before)
        seconds = self._from_rest(before, clip) if given is None else given
        return before, 0 if entrance.optional and most < _HURRIED * seconds else min(seconds, most)

    def _from_rest(self, before: Clip, after: Clip) -> float:
        slower = _UNHURRIED if overlap.is_on(self.settings) else 1
        return natural_seconds(self.body, before, after) * slower / self.tempo

    def _way(
        self,
        before: Clip,
        after: Clip,
        seconds: float | None,
        looks: bool = False,
        again: Persona | None = None,
        to: Beat | None = None,
    ) -> Way:
        body, settings, natural = self.body, self.settings, self.settings.transition == "natural"
        if seconds is None and not natural:
            seconds = LINEAR_SECONDS / self.tempo
        elif seconds is None and self.beside:
            seconds = seconds_beside(body, before, after, self.tempo)
        elif seconds is None and to:
            shares = overlap.left_to_the_transition(self.beats[-1], to, settings, self.tempo)
            seconds = natural_seconds(body, before, after, shares) / self.tempo
        frames = max(1, round(seconds * settings.fps)) if seconds else 0
        self._advance(frames)
        return Way(frames, looks, again)

    def _advance(self, frames: int) -> int:
        self.end += frames
        if self.end >= MAX_FRAMES:
            raise SignLangError(f"the sentence is longer than the limit of {MAX_FRAMES:,} frames.")
        return self.end
