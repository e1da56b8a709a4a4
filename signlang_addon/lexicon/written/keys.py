"""A sign as key poses, for any body. Lengths are metres on a body of usual size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ...motion.handforms import Blend
from ...motion.roles import Side
from ...motion.vector import Array

FPS = 60
MAX_KEYS, MAX_SECONDS = 500, 60
NEAREST = "nearest"  # as a part of the hand: whichever leads towards the place

Vector = tuple[float, float, float]  # in the body's own axes
Names = tuple[str, ...]  # several places or parts mean the point between them
Pace = Literal["smooth", "halt", "tense"]
ZERO: Vector = (0.0, 0.0, 0.0)


def as_vector(array: Array) -> Vector:
    x, y, z = array.tolist()
    return x, y, z


class Loop(NamedTuple):
    """A circle or an ellipse, or a part of one."""

    inwards: Vector  # from its start to its centre
    onwards: Vector  # from its centre to where it is after a quarter turn
    turns: float
    growth: float = 0.0  # as a share of its first size


class Wave(NamedTuple):
    """A swing from side to side of the path."""

    reach: Vector
    swings: float
    sharp: bool = False
    growth: float = 0.0


class Wobble(NamedTuple):
    """A movement to and fro at the wrist, in radians. Nodding and swinging together stir."""

    nodding: float = 0.0
    swinging: float = 0.0
    twisting: float = 0.0


class Join(NamedTuple):
    """Both hands come together, and then go to the right hand's place as one."""

    right: Names  # the parts that meet; with none the hands meet as they lie
    left: Names
    gap: float = 0.0
    share: float = 0.5  # of the way that the right hand goes
    away: Vector = ZERO  # the direction of the right hand from the left, if it is known


class Pose(NamedTuple):
    """One hand at a key."""

    shape: Blend
    fingers: Vector  # from the wrist to the knuckles
    palm: Vector
    place: Names = ()  # on the body, or parts of the other hand or arm
    on_other_hand: bool = False
    since: int | None = None  # in place of a place: the index of an earlier key of this hand
    offset: Vector = ZERO
    part: Names = ("centre",)  # of this hand, which goes to the place
    touches: bool = False  # Whether it touches the place, or hovers over it by `gap`.
    gap: float = 0.0
    lift: Vector = ZERO  # a last offset, after any contact
    meets: bool = False  # the other hand, on the midline
    join: Join | None = None  # on the right hand's key, for both

    def placed_as(self, other: "Pose") -> "Pose":
        return other._replace(shape=self.shape, fingers=self.fingers, palm=self.palm)

    @property
    def touches_body(self) -> bool:
        return self.touches and not (self.on_other_hand or self.gap or any(self.lift))

    @property
    def touches_hand(self) -> bool:
        placed = self.touches and self.on_other_hand and not self.gap
        return (placed or bool(self.join and not self.join.gap)) and not any(self.lift)


class Way(NamedTuple):
    """How a hand gets to a key."""

    arc: Vector = ZERO  # how far the path bulges
    loop: Loop | None = None
    wave: Wave | None = None
    wobble: Wobble | None = None
    wiggle: tuple[int, ...] = ()  # the digits that play
    through: bool = False  # whether the hand goes on without a stop
    pace: Pace = "smooth"


class Key(NamedTuple):
    seconds: float
    pose: Pose
    way: Way = Way()


class Cue(NamedTuple):
    """Poses of the face or the body from data/nonmanuals.toml, each for its share of the time."""

    poses: tuple[tuple[str, float], ...]
    start: float
    end: float
    amount: float = 1.0
    mouths: bool = False  # whether it is a spoken word


@dataclass(frozen=True)
class KeyedSign:
    name: str  # for messages
    right: tuple[Key, ...]
    left: tuple[Key, ...]
    cues: tuple[Cue, ...] = ()
    loose: bool = False  # whether the keys give way to the wrists' comfort and to the skin
    fps: int = FPS
    notes: tuple[str, ...] = ()  # what its source has that is not signed

    def keys(self, side: Side) -> tuple[Key, ...]:
        return self.right if side == "right" else self.left

    @cached_property
    def _hash(self) -> int:
        return hash((self.name, self.right, self.left, self.cues))

    def __hash__(self) -> int:
        return self._hash
