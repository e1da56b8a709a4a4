"""A sentence whose times are settled, before the motion between its signs is made."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..motion.corrections import changed_like
from ..motion.roles import Side
from ..motion.skeleton import Clip
from .role_shift import Persona
from .timeline import Segment


class Way(NamedTuple):
    """A transition. With no frames, the two signs share one."""

    frames: int
    looks: bool = False  # whether the head goes ahead to a locus
    again: Persona | None = None  # the persona whose part is left and taken again on the way


NO_WAY = Way(0)


class Wait(NamedTuple):
    """A hold, or the pause at the end of a phrase."""

    item: int | None
    frames: int
    pause: bool = False


class Entrance(NamedTuple):
    """The way to a first sign that is pinned to a cue."""

    frames: int  # the most that the way may take
    pose: Clip | None  # the last of the sentence before, if the hands have stayed up
    optional: bool  # whether the signer may have the hands up from the beginning


class Ending(NamedTuple):
    """What follows the last sign when the next sentence is pinned to a cue."""

    frames: int  # of the pause, or the most for the way to rest
    stays_up: bool
    breathing: int = 0  # frames after the last sign, until which the signer breathes at rest


@dataclass(eq=False, slots=True)
class Beat:
    """A sign, a letter or a point, with the way to it and the waits after it."""

    segment: Segment
    acting: tuple[Side, ...]  # the hands that sign or point
    raised: tuple[Side, ...]  # those, and a hand that is kept
    recording: Clip | None = None  # the recording that it was made from, before it was placed
    exact: bool = False  # whether the sentence itself says how the trunk and the head are held
    way: Way = NO_WAY
    waits: list[Wait] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.segment.end + sum(wait.frames for wait in self.waits)

    def generate(self, base: Clip) -> None:
        """Change the generated motion. The animator's edits stay on top of it."""
        segment = self.segment
        segment.base, segment.clip = base, changed_like(base, segment.base, segment.clip)
