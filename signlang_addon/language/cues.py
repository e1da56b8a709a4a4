"""A cue: the times to which a sentence is pinned."""

import math
from typing import NamedTuple

from ..support.errors import SignLangError

MAX_CUES = 5_000
MAX_HOURS = 2


class Cue(NamedTuple):
    """Its times are seconds, so that they outlast a change of the frame rate."""

    start: float | None = None  # of the first sign
    end: float | None = None  # by which the last sign is over
    name: str = ""  # its number or its identifier in a subtitle file
    speaker: str = ""
    origin: int = 0  # the frame of time 0

    @property
    def pinned(self) -> bool:
        return self.start is not None or self.end is not None

    def first_frame(self, fps: float) -> int | None:
        return None if self.start is None else self.origin + round(self.start * fps)

    def last_frame(self, fps: float) -> int | None:
        return None if self.end is None else self.origin + math.floor(self.end * fps + 0.01)

    def shifted(self, seconds: float) -> "Cue":
        start, end = (None if time is None else time + seconds for time in self[:2])
        return self._replace(start=start, end=end)

    def checked(self) -> "Cue":
        if self.start is not None and self.end is not None and self.end <= self.start:
            raise SignLangError(
                f"Its end, at {self.end:g} s, is not after its start, at {self.start:g} s."
            )
        if max(self.start or 0, self.end or 0) > MAX_HOURS * 3600:
            raise SignLangError(f"It lies beyond the limit of {MAX_HOURS} hours.")
        return self

    def title(self, index: int) -> str:
        """What a message calls the sentence at this index."""
        return f"Cue {self.name}" if self.name else f"Sentence {index + 1}"


class WrittenCue(NamedTuple):
    """A cue as a subtitle file or a script has it."""

    cue: Cue
    text: str = ""  # ordinary text
    glosses: str = ""  # in the notation
    uid: int | None = None  # of the sentence that a script's row was written for
    sent: "WrittenCue | None" = None  # as that row was written


class CueState(NamedTuple):
    """How a sentence of a programme stands. Times are seconds from time 0."""

    title: str  # such as "Cue 12", or "Sentence 3"
    cue: Cue
    text: str
    glosses: str
    start: float | None  # of its first sign, if it is signed
    end: float | None  # of its last
    late: float  # by which it misses a pinned start
    overrun: float  # by which it misses a pinned end
    fluent: bool  # whether it was made fluent in order to fit
    haste: float  # the factor by which it was made faster
    fault: str  # why its glosses are not signed

    @property
    def state(self) -> str:
        """The first that applies of: failed, empty, late, overrun, fitted and ok."""
        applying = {
            "failed": self.fault,
            "empty": self.start is None,
            "late": self.late,
            "overrun": self.overrun,
            "fitted": self.fluent or self.haste > 1,
        }
        return next((name for name, applies in applying.items() if applies), "ok")
