"""What a transcription says of a sign, whichever notation it was written in.

The words are those of HamNoSys. Right is the dominant side. What is given once for both hands is
given for the right, and the left mirrors it.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...motion.handforms import Blend
from .keys import Vector

OTHER_SIDE = {"left_at": "right_at", "left_beside": "right_beside"}
OTHER_SIDE |= {right: left for left, right in OTHER_SIDE.items()}


class Site(NamedTuple):
    """A level of the body, or a part of an arm, a hand or some digits."""

    name: str
    side: str = ""
    digits: tuple[int, ...] = ()


Sites = tuple[Site, ...]  # two mean the point between them


class Location(NamedTuple):
    sites: Sites  # none is the space in front of the signer
    contact: str = ""  # touch, close, armextended, interlock or cross
    part: Sites = ()  # of the hand that is there


class Constellation(NamedTuple):
    """How the two hands lie to each other, and where."""

    contact: str
    on_left: Sites = ()
    on_right: Sites = ()
    location: Location | None = None


class Posture(NamedTuple):
    """One hand. What is None is not said."""

    shape: Blend | None = None
    fingers: Vector | None = None
    palm: Vector | None = None  # as if the fingers pointed out
    location: Location | None = None

    def updated(self, newer: "Posture") -> "Posture":
        if not any(newer):
            return self
        shape, fingers, palm, location = newer
        return Posture(
            shape or self.shape,
            fingers or self.fingers,
            palm or self.palm,
            location or self.location,
        )


class Setting(NamedTuple):
    """The postures at the start of a sign, or at the end of a movement."""

    both: Posture = Posture()
    right: Posture = Posture()
    left: Posture = Posture()
    constellation: Constellation | None = None

    def updated(self, newer: "Setting") -> "Setting":
        return Setting(
            self.both.updated(newer.both),
            self.right.updated(newer.right),
            self.left.updated(newer.left),
            newer.constellation or self.constellation,
        )


@dataclass(frozen=True)
class Zigzag:
    sharp: bool
    size: str = ""
    plane: str = ""  # h, v, ur or ul
    growth: int = 0  # 1 if it increases and -1 if it decreases


@dataclass(frozen=True)
class Straight:
    direction: Vector
    size: str = ""  # small or big
    curve: Vector | None = None  # as if it went out
    curve_size: str = ""
    zigzag: Zigzag | None = None
    brushes: Location | None = None


@dataclass(frozen=True)
class Circle:
    axis: Vector  # along which it looks clockwise
    size: str = ""
    start: Vector | None = None  # as on a clock, as if the axis pointed out
    end: Vector | None = None
    extra_turns: int = 0
    ellipse: str = ""  # its long axis: h, v, ur or ul
    ellipse_size: str = ""
    growth: int = 0
    zigzag: Zigzag | None = None
    brushes: Location | None = None


@dataclass(frozen=True)
class Wrist:
    kind: str  # nodding, swinging, twisting, stircw or stirccw
    size: str = ""


@dataclass(frozen=True)
class Fingerplay:
    digits: tuple[int, ...] = ()


@dataclass(frozen=True)
class Still:
    """No path. With a target it is a change of posture."""


@dataclass(frozen=True)
class Targeted:
    motion: "Motion"
    target: Setting


@dataclass(frozen=True)
class InTurn:
    motions: tuple["Motion", ...]
    fused: bool = False


@dataclass(frozen=True)
class Together:
    motions: tuple["Motion", ...]


@dataclass(frozen=True)
class Split:
    right: "Motion"
    left: "Motion"


@dataclass(frozen=True)
class Repeated:
    motion: "Motion"
    kinds: tuple[str, ...]
    growth: int = 0
    shift: Vector | None = None  # of each repeat's start
    shift_size: str = ""


@dataclass(frozen=True)
class Paced:
    motion: "Motion"
    manners: tuple[str, ...] = ()  # fast, slow, tense, rest, halt or bouncing
    stretch: float = 1.0  # of its time
    seconds: float | None = None


Motion = (
    Straight
    | Circle
    | Wrist
    | Fingerplay
    | Still
    | Targeted
    | InTurn
    | Together
    | Split
    | Repeated
    | Paced
)


def targeted(motion: Motion, target: Setting) -> Motion:
    if isinstance(motion, Targeted):
        return replace(motion, target=motion.target.updated(target))
    return Targeted(motion, target)


def crossing(diagonal: bool, size: str) -> Motion:
    """A plus or an X, drawn in the air."""
    half = 0.5**0.5
    strokes: tuple[Vector, ...] = ((0, 0, -1), (half, 0, half), (-1, 0, 0))
    if diagonal:
        strokes = ((-half, 0, -half), (0, 0, 1), (half, 0, -half))
    return InTurn(tuple(Straight(direction, size) for direction in strokes))


@dataclass(frozen=True)
class Part:
    """A simple sign. A compound has several."""

    start: Setting
    motions: tuple[Motion, ...] = ()
    both_move: bool = False
    mirror: Vector = (1, 1, 1)  # what the left hand's movements are multiplied by
    out_of_phase: bool = False
    left_alone: bool = False


class Gesture(NamedTuple):
    """Poses of the face or the body, each with its share of the gesture's time."""

    poses: tuple[tuple[str, float], ...]
    amount: float = 1.0
    mouths: bool = False  # whether it is a spoken word


Tier = tuple[tuple[Gesture, ...], ...]  # in turn, and within that together


@dataclass(frozen=True)
class Description:
    parts: tuple[Part, ...]
    tiers: tuple[Tier, ...] = ()
    stretch: float = 1.0
    seconds: float | None = None
    notes: tuple[str, ...] = ()  # what was written and is not in this description
