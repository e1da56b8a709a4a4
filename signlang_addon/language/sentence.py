"""A sentence as plain, frozen data, and the settings that it is performed with."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from ..motion.handshapes import DIGITS
from ..motion.roles import SIDES, Side
from ..support import resources
from ..support.errors import SignLangError
from .expressions import marker
from .loci import Places, frozen_loci
from .spans import Names, Span, Spans, names_by_item, nested

PointStyle = Literal["aim", "place"]
TransitionStyle = Literal["natural", "linear"]
Pace = Literal["recorded", "fluent"]
Hands = Literal["right", "left", "both"]

MAX_ITEMS = 10_000
MAX_SECONDS = 60.0  # of a hold or a transition
SPEEDS = (0.05, 20.0)
FPS_RANGE = (1.0, 1000.0)

ARMS = ("domarm", "ndomarm")  # the options that give one arm another gloss
HELD_ARM = "<hold>"  # in place of an arm's gloss
Triple = tuple[float, float, float]
Inflections = tuple[tuple[str, Triple], ...]  # sorted by name; see INFLECTIONS
_SHIFT, _TURN, _SCALE = (0.0, 200.0), (0.0, 7.0), (1.0, 10.0)  # centimetres, radians and factors
_OF_AN_ARM = {
    "handreloc": _SHIFT,
    "handreloca": _TURN,
    "handrelocs": _SCALE,
    "handrot": _TURN,
    "shoulderreloc": _SHIFT,
}
# The inflections of MMS tables. Each is an x, a y and a z column, and is listed with the value that
# changes nothing and with its limit.
INFLECTIONS = {
    **{arm + name: kind for arm in ("dom", "ndom") for name, kind in _OF_AN_ARM.items()},
    "torsoreloc": _SHIFT,
    "torsoreloca": _TURN,
    "headrot": _TURN,
}


def check_range(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:  # NaN fails too
        limits = f"{low:g} or more" if high == math.inf else f"between {low:g} and {high:g}"
        raise SignLangError(f"{name} must be {limits}, not {value:g}.")


def check_choice(name: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise SignLangError(f"{name} must be {' or '.join(choices)}, not '{value}'.")


def _check_inflections(inflections: Inflections) -> None:
    for name, values in inflections:
        check_choice("An inflection", name, tuple(INFLECTIONS))
        for value in values:
            check_range(name, value, -INFLECTIONS[name][1], INFLECTIONS[name][1])


def _check_mouth(word: str) -> None:
    if any(mark in word for mark in "(),[]="):
        raise SignLangError(f"mouth must be a word, not '{word}'.")


@dataclass(frozen=True, kw_only=True)
class Timed:
    """What signs and points have in common. Times are seconds."""

    speed: float = 1.0
    hold: float = 0.0  # at the end
    transition: float | None = None  # before it; None leaves the length to the style

    def __post_init__(self) -> None:
        check_range("speed", self.speed, *SPEEDS)
        check_range("hold", self.hold, 0, MAX_SECONDS)
        check_range("transition", self.transition, 0, MAX_SECONDS)


@dataclass(frozen=True)
class Sign(Timed):
    gloss: str
    clip_in: float | None = None  # None takes the lexicon's
    clip_out: float | None = None
    hand: Side = "right"  # left is the mirror image of the clip
    place: str = ""  # where it is made or a verb goes: a locus, or the gloss of an earlier sign
    origin: str = ""  # where a verb sets off
    size: float = 1.0
    turn: float = 0.0  # degrees to the signer's left
    mouth: str = ""  # the word to mouth, or "off"; empty takes the lexicon's
    repeat: int = 0  # how many times more
    domarm: str = ""  # for the dominant arm: another gloss, IX to point ahead, or HELD_ARM
    ndomarm: str = ""
    inflections: Inflections = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("in", self.clip_in, 0, math.inf)
        check_range("out", self.clip_out, 0, math.inf)
        _check_mouth(self.mouth)
        check_range("size", self.size, 0.2, 3)
        check_range("turn", self.turn, -180, 180)
        check_range("The number of repeats", self.repeat, 0, 20)
        _check_inflections(self.inflections)
        if self.origin and not self.place:
            raise SignLangError("a verb that sets off from a place needs one to go to.")
        check_choice("hand", self.hand, SIDES)


@dataclass(frozen=True)
class Spelled(Timed):
    word: str
    hand: Side = "right"
    mouth: str = ""
    place: str = ""  # as a sign's

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("hand", self.hand, SIDES)


@dataclass(frozen=True)
class Point(Timed):
    targets: tuple[str, ...] = ()  # none: the previous sign; two: one for each hand
    hand: Hands = "right"
    shake: bool = False
    drop: bool = False  # the other hand goes to rest, and does not hold its pose
    domarm: str = ""  # these three are as a sign's
    ndomarm: str = ""
    inflections: Inflections = ()
    finger: str = ""  # of the kept hand: one of DIGITS, or its number among those that are raised

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_inflections(self.inflections)
        check_choice("finger", self.finger or None, (*"12345", *DIGITS))
        check_choice("hand", self.hand, get_args(Hands))
        if len(self.targets) > 2:
            raise SignLangError("two hands can point at two places at most.")


@dataclass(frozen=True)
class Pause:
    long: bool = False

    @property
    def seconds(self) -> float:
        return 0.5 if self.long else 0.25


Item = Sign | Spelled | Point | Pause


@dataclass(frozen=True)
class Sentence:
    items: tuple[Item, ...]
    spans: Spans = ()  # they nest, and an outer one comes before those inside it

    def __post_init__(self) -> None:
        if len(self.items) > MAX_ITEMS:
            raise SignLangError(f"The sentence has more than the limit of {MAX_ITEMS:,} signs.")
        within = (span._replace(stop=min(span.stop, len(self.items))) for span in self.spans)
        object.__setattr__(self, "spans", nested(within))

    @cached_property
    def faces(self) -> tuple[Names, ...]:
        """For each item, the names of the spans that it lies in."""
        return names_by_item(self.spans, len(self.items))

    @cached_property
    def targets(self) -> frozenset[str]:
        """The loci and the signs that its points and its role shifts name."""
        pointed = (name for item in self.items if isinstance(item, Point) for name in item.targets)
        return frozenset((*pointed, *(marker(span.name).who for span in self.spans))) - {""}

    @cached_property
    def references(self) -> frozenset[str]:
        """The `targets`, together with the loci and signs at which it places signs."""
        signs = (item for item in self.items if isinstance(item, Sign) and item.place)
        spelled = (item.place for item in self.items if isinstance(item, Spelled))
        return self.targets.union(spelled, *((sign.place, sign.origin) for sign in signs)) - {""}

    def innermost(self, kind: str) -> dict[int, Span]:
        """By an item's index, the innermost of its spans of one kind, such as `as`."""
        spans = (span for span in self.spans if marker(span.name).name == kind)
        return {index: span for span in spans for index in range(span.start, span.stop)}


@dataclass(frozen=True)
class Settings:
    fps: float = 30.0
    hand: Side = "right"  # the dominant one; left mirrors the whole sentence
    point: PointStyle = "aim"
    transition: TransitionStyle = "natural"
    transition_time: float | None = None  # seconds of every transition that sets none itself
    speed: float = 1.0  # of the whole sentence
    pace: Pace = "recorded"
    mood: str = "neutral"
    duration: float | None = None  # seconds that the sentence is fitted to
    spelling_rate: float = 3.0  # letters a second
    gaze: bool = True  # whether the head and the eyes turn to loci
    mouthing: bool = True
    blinks: bool = True
    group: int | None = None  # the most signs that wait to be pointed at
    places: Places = ()  # the loci that are moved or added; a dictionary is taken too
    liveliness: float = 1.0  # how much the trunk and the head move along with the hands
    overlap: bool = True  # whether a hand rises during the sign before, and sinks during the next

    def __post_init__(self) -> None:
        object.__setattr__(self, "places", frozen_loci(self.places))
        check_range("The frame rate", self.fps, *FPS_RANGE)
        check_range("The transition time", self.transition_time, 0, MAX_SECONDS)
        check_choice("The dominant hand", self.hand, SIDES)
        check_choice("The pointing style", self.point, get_args(PointStyle))
        check_choice("The transition style", self.transition, get_args(TransitionStyle))
        check_range("The sentence's speed", self.speed, 0.25, 4)
        check_choice("The pace", self.pace, get_args(Pace))
        check_choice("The mood", self.mood, tuple(resources.table("moods")))
        check_range("The duration", self.duration, 0.1, 10_000)
        check_range("The spelling rate", self.spelling_rate, 0.5, 8)
        check_range("The group size", self.group, 1, 100)
        check_range("The liveliness", self.liveliness, 0, 2)
