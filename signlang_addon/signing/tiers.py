"""What each part of the body does through a sentence. Every tier has its own phases and times."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal

from ..language.spans import Span
from ..lexicon.perform import Performance
from ..motion.roles import SIDES, Side, other
from ..motion.skeleton import Clip
from ..motion.vector import Array

Doing = Literal[
    "resting", "signing", "pointing", "keeping", "shifting", "looking", "showing", "mouthing"
]


@dataclass(eq=False, slots=True)
class Kept:
    """A sign that has been made, for the parts of the body that go on from its last pose."""

    item: int | None
    name: str
    sign: Performance  # as it plays
    # This has no role shift, and none of the corrections that run on into later segments anyway.
    pose: Clip
    ahead: Clip  # where the head is when it looks at no locus, without a role shift too
    raised: tuple[Side, ...]  # the hands that are up in `pose`
    spans: tuple[Span | None, Span | None]  # the role shift and the `keep` that it was made in

    def phase(self) -> "Phase":
        return Phase("keeping", self.item, self.name, self)


@dataclass(eq=False, slots=True)
class Phase:
    """A stretch of time in which a part of the body does one thing."""

    doing: Doing
    item: int | None = None  # the index of the item that it performs or keeps
    name: str = ""  # of a sign, a locus or a span, or the word that is mouthed
    kept: Kept | None = None  # what the part goes back to when it has nothing else to do
    target: Array | None = None  # the position that is pointed or looked at, in the world
    language: str = ""  # of a mouthed word
    start: int = 0  # frames from the beginning of the sentence
    end: int = 0


@dataclass(eq=False, slots=True)
class Tier:
    """Phases in the order in which they begin. In a gap, the part moves from one to the next."""

    phases: list[Phase] = field(default_factory=lambda: [Phase("resting")])

    @property
    def now(self) -> Phase:
        """The latest, which is what the composer goes on from."""
        return self.phases[-1]

    def at(self, frame: int) -> Phase:
        """What the part does from this frame on. On its way to rest or from it, it counts as resting."""
        phase = self.phases[bisect_right(self.phases, frame, key=attrgetter("start")) - 1]
        return phase if phase.start <= frame < max(phase.end, phase.start + 1) else Phase("resting")

    def add(self, phase: Phase, start: int, end: int) -> None:
        """Add a phase.

        One that only continues a rest or a kept pose begins where the last phase ends.
        """
        phase.start, phase.end = start, end
        if phase.doing in ("resting", "keeping"):
            now = self.phases[-1]
            if phase.item == now.item and phase.name == now.name:
                phase.start = self.phases.pop().start if now.doing == phase.doing else now.end
        self.phases.append(phase)

    def hold(self, end: int) -> None:
        """Stay as it is until this frame. A held point still points, and a held sign is kept."""
        now = self.now
        if now.doing == "signing":
            self.add(Phase("keeping", now.item, now.name, now.kept), now.end, end)
        else:
            now.end = end


@dataclass(eq=False, slots=True)
class Parts:
    """What one sign or point asks of the body."""

    hands: dict[Side, Phase]
    trunk: Phase
    head: Phase

    @classmethod
    def at_rest(cls) -> "Parts":
        return cls({side: Phase("resting") for side in SIDES}, Phase("resting"), Phase("resting"))


@dataclass(eq=False)
class Tiers:
    dominant: Side
    hands: dict[Side, Tier] = field(default_factory=lambda: {side: Tier() for side in SIDES})
    trunk: Tier = field(default_factory=Tier)
    head: Tier = field(default_factory=Tier)  # with the eyes
    face: Tier = field(default_factory=lambda: Tier([]))  # its phases overlap, as spans nest

    def by_name(self, dominant: Side | None = None) -> dict[str, Tier]:
        side = dominant or self.dominant
        return {
            "dominant_hand": self.hands[side],
            "other_hand": self.hands[other(side)],
            "trunk": self.trunk,
            "head": self.head,
            "face": self.face,
        }

    def add(self, parts: Parts, start: int, end: int) -> None:
        for side, phase in parts.hands.items():
            self.hands[side].add(phase, start, end)
        self.trunk.add(parts.trunk, start, end)
        self.head.add(parts.head, start, end)

    def hold(self, end: int) -> None:
        for tier in (*self.hands.values(), self.trunk, self.head):
            tier.hold(end)

    def extend(self, later: "Tiers", frames: int, items: int) -> None:
        """Add the tiers of a sentence that begins so many frames and items on."""
        pairs = zip(self.by_name().values(), later.by_name(self.dominant).values(), strict=True)
        for tier, following in pairs:
            for phase in following.phases:
                item = None if phase.item is None else phase.item + items
                own = replace(phase, item=item, start=phase.start + frames, end=phase.end + frames)
                if tier is self.face:
                    tier.phases.append(own)
                else:
                    tier.add(own, own.start, own.end)
