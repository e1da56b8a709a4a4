"""Strokes, and how rows of them are resized, paced, reversed and played together."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...motion.roles import Side, other
from ...motion.vector import Array, length, unit
from ...support import resources
from . import description as said
from .description import Constellation, Posture
from .directions import mirrored
from .keys import ZERO, Loop, Vector, Way, as_vector
from .sites import mirrored_location
from .travel import around

STILL = np.zeros(3)


class Step(NamedTuple):
    """What one hand does in a stroke."""

    shift: Array = STILL
    way: Way = Way()
    target: Posture = Posture()
    reached: float = 1.0  # the share of the change in shape and orientation that it makes
    shared: bool = False  # whether the other hand has the same location

    @property
    def travels(self) -> bool:
        return self.shift is not STILL


@dataclass(frozen=True)
class Stroke:
    seconds: float
    steps: dict[Side, Step] = field(default_factory=dict)
    constellation: Constellation | None = None
    marks: tuple[int, ...] = ()  # names for where the hands are before it
    back: int | None = None  # the mark that its hands return to
    away: Vector = ZERO  # from the left hand to the right, where they start close to each other


Hands = dict[Side, Vector]  # those that move, each with what its directions are multiplied by
Postures = dict[Side, Posture]


def measure(name: str, size: str = "") -> Any:
    """A size or a time of data/hamnosys.toml."""
    found = resources.table("hamnosys")["measures"][name]
    return found[("small", "", "big").index(size)] if isinstance(found, list) else found


def mirrored_posture(posture: Posture) -> Posture:
    shape, fingers, palm, location = posture
    return Posture(
        shape,
        fingers and mirrored(fingers),
        palm and mirrored(palm),
        location and mirrored_location(location),
    )


def scaled(step: Step, factors: Array | float) -> Step:
    def times(vector: Vector) -> Vector:
        return as_vector(np.array(vector) * factors)

    way = step.way
    loop, wave = way.loop, way.wave
    way = way._replace(
        arc=times(way.arc),
        loop=loop and loop._replace(inwards=times(loop.inwards), onwards=times(loop.onwards)),
        wave=wave and wave._replace(reach=times(wave.reach)),
    )
    return step._replace(shift=step.shift * factors if step.travels else STILL, way=way)


def _each(stroke: Stroke, **changes: Any) -> Stroke:
    """The stroke with these changes to the way of every hand."""
    steps = {side: s._replace(way=s.way._replace(**changes)) for side, s in stroke.steps.items()}
    return replace(stroke, steps=steps)


def flowing(stroke: Stroke) -> Stroke:
    return _each(stroke, through=True)


def grown(strokes: list[Stroke], size: float) -> list[Stroke]:
    if size == 1:
        return strokes
    return [
        replace(stroke, steps={side: scaled(step, size) for side, step in stroke.steps.items()})
        for stroke in strokes
    ]


def paced(strokes: list[Stroke], motion: said.Paced) -> list[Stroke]:
    if not strokes:
        return strokes
    stretch = motion.stretch
    if motion.seconds:
        stretch *= motion.seconds / sum(stroke.seconds for stroke in strokes)
    for manner in motion.manners:
        stretch *= measure("manners").get(manner, 1)
    strokes = [replace(stroke, seconds=stroke.seconds * stretch) for stroke in strokes]
    if "tense" in motion.manners:
        strokes = [_each(stroke, pace="tense") for stroke in strokes]
    if "halt" in motion.manners:
        strokes[-1] = _each(strokes[-1], pace="halt")
    if "bouncing" in motion.manners:
        steps = strokes[-1].steps
        recoil = {side: Step(-0.03 * unit(step.shift)) for side, step in steps.items()}
        strokes.append(Stroke(measure("pause_seconds"), recoil))
    elif {"halt", "rest"} & {*motion.manners}:
        strokes.append(Stroke(measure("pause_seconds")))
    return strokes


def postures_after(now: Postures, strokes: list[Stroke]) -> Postures:
    if not strokes:
        return now
    now = dict(now)
    for stroke in strokes:
        for side, step in stroke.steps.items():
            now[side] = now.get(side, Posture()).updated(step.target)
    return now


def undoing(change: Posture, before: Posture) -> Posture:
    return Posture(*(new and old for new, old in zip(change[:3], before[:3], strict=True)))  # type: ignore[arg-type]


def goes_round(stroke: Stroke) -> bool:
    """Whether it ends as it began, so that repeating it is going on with it."""
    return not stroke.constellation and all(
        length(step.shift) < 1e-6 and not any(step.target) for step in stroke.steps.values()
    )


def wound(stroke: Stroke, times: int, growth: int) -> Stroke:
    steps = {}
    for side, step in stroke.steps.items():
        if loop := step.way.loop:
            loop = loop._replace(turns=loop.turns * times, growth=0.7 * growth)
            step = step._replace(
                shift=around(loop, np.ones(1))[0], way=step.way._replace(loop=loop)
            )
        steps[side] = step
    looped = any(step.way.loop for step in steps.values())
    longer = times * measure("repeat_time") if looped else (1 + times) / 2
    return replace(stroke, seconds=stroke.seconds * longer, steps=steps)


def retraced(strokes: list[Stroke], now: Postures) -> list[Stroke]:
    backwards = []
    for stroke in strokes:
        steps = {}
        for side, step in stroke.steps.items():
            way = step.way._replace(through=False)
            if way.loop:
                end = _turned(way.loop, 1, 2)
                way = way._replace(loop=end._replace(onwards=as_vector(-np.array(end.onwards))))
            undone = undoing(step.target, now.get(side, Posture()))
            steps[side] = Step(-step.shift if step.travels else STILL, way, undone)
        backwards.append(Stroke(stroke.seconds, steps, back=stroke.marks[-1]))
        now = postures_after(now, [stroke])
    return backwards[::-1]


def going_on(strokes: list[Stroke], now: Postures) -> list[Stroke]:
    """What lies between a movement and its repeat from where it ended."""
    undone = {
        side: Step(target=undoing(posture, now.get(side, Posture())))
        for side, posture in postures_after({}, strokes).items()
    }
    if any(any(step.target) for step in undone.values()):
        return [Stroke(measure("return_seconds"), undone)]
    return []


def displaced(stroke: Stroke, shifts: dict[Side, Array]) -> Stroke:
    steps = {side: s._replace(shift=s.shift + shifts[side]) for side, s in stroke.steps.items()}
    return Stroke(stroke.seconds, steps)


def unplaced(stroke: Stroke) -> Stroke:
    """The stroke by its direction alone, to be made from another start."""
    steps = {
        side: step._replace(target=step.target._replace(location=None))
        for side, step in stroke.steps.items()
    }
    return Stroke(stroke.seconds, steps)


def swapped(strokes: list[Stroke], now: Postures, back: Stroke, home: bool) -> list[Stroke]:
    """The strokes again, with each hand in the other's role."""

    def exchanged(steps: dict[Side, Step]) -> dict[Side, Step]:
        return {
            other(side): scaled(step, np.array([-1, 1, 1]))._replace(
                target=mirrored_posture(step.target)
            )
            for side, step in steps.items()
        }

    roles = exchanged({side: Step(target=posture) for side, posture in now.items()})
    again = [Stroke(stroke.seconds, exchanged(stroke.steps)) for stroke in strokes]
    return [*[back] * (not home), Stroke(measure("change_seconds"), roles), *again]


def _turned(loop: Loop, first: float, last: float) -> Loop:
    """The stretch of a loop between two shares of it."""
    angle, size = 2 * np.pi * loop.turns * first, 1 + loop.growth * first
    inwards, onwards = np.array(loop.inwards) * size, np.array(loop.onwards) * size
    return Loop(
        as_vector(inwards * np.cos(angle) - onwards * np.sin(angle)),
        as_vector(inwards * np.sin(angle) + onwards * np.cos(angle)),
        loop.turns * (last - first),
        loop.growth * (last - first) / size * (last <= 1),
    )


def cut(stroke: Stroke, shares: list[float]) -> list[Stroke]:
    """One stroke as several that make the same movement. `shares` run from 0 to 1."""
    if len(shares) == 2:
        return [stroke]
    pieces = []
    for first, last in pairwise(shares):
        steps, part, ends = {}, last - first, last == 1
        for side, step in stroke.steps.items():
            way, arc, shift = step.way, np.array(step.way.arc), step.shift
            if step.travels:
                shift = shift * part + 4 * (last * (1 - last) - first * (1 - first)) * arc
            if way.loop:
                before, after, whole = around(way.loop, np.array([first, last, 1]))
                shift = shift + after - before - whole * part
            way = way._replace(
                arc=as_vector(arc * part**2),
                loop=way.loop and _turned(way.loop, first, last),
                wave=way.wave
                and way.wave._replace(swings=max(round(2 * way.wave.swings * part), 1) / 2),
                through=way.through or (step.travels and not ends),
            )
            target = step.target if ends else step.target._replace(location=None)
            reached = step.reached * part / (1 - step.reached * first)
            steps[side] = Step(shift, way, target, reached, step.shared)
        pieces.append(
            Stroke(
                stroke.seconds * part,
                steps,
                stroke.constellation if ends else None,
                stroke.marks if first == 0 else (),
                stroke.back if ends else None,
            )
        )
    return pieces


def together(rows: list[list[Stroke]]) -> list[Stroke]:
    """Rows of strokes at once. The others keep time with the one that has the most."""
    if pauses := [row[-1] for row in rows if len(row) > 1 and _is_pause(row[-1])]:
        going = [row[:-1] if len(row) > 1 and _is_pause(row[-1]) else row for row in rows]
        return [*together(going), pauses[0]]
    rows = sorted(filter(None, rows), key=len, reverse=True)
    if len(rows) < 2:
        return rows[0] if rows else []
    times = [np.cumsum([0, *(stroke.seconds for stroke in row)]) for row in rows]
    # A change of posture or a play of the fingers takes as long as the path that it goes with.
    paths = [own[-1] for own, row in zip(times, rows, strict=True) if _travels(row) or len(row) > 1]
    seconds, shares = max(paths or [own[-1] for own in times]), times[0] / times[0][-1]
    if any(step.way.wobble or step.way.wiggle for row in rows for step in row[0].steps.values()):
        seconds = max(seconds, 0.85 * measure("wrist_seconds"))
    merged = [
        replace(stroke, seconds=seconds * share)
        for stroke, share in zip(rows[0], np.diff(shares).tolist(), strict=True)
    ]
    for row in rows[1:]:
        bounds = np.round(np.linspace(0, len(merged), len(row) + 1)).astype(int).tolist()
        pieces = []
        for stroke, (first, last) in zip(row, pairwise(bounds), strict=True):
            own = shares[first : last + 1] - shares[first]
            pieces += cut(stroke, (own / own[-1]).tolist())
        merged = [_merged(one, piece) for one, piece in zip(merged, pieces, strict=True)]
    return merged


def _is_pause(stroke: Stroke) -> bool:
    return not (stroke.steps or stroke.constellation)


def _travels(row: list[Stroke]) -> bool:
    return any(step.travels for stroke in row for step in stroke.steps.values())


def _merged(first: Stroke, second: Stroke) -> Stroke:
    steps, back = dict(first.steps), first.back if second.back is None else second.back
    if (first.back is None) != (second.back is None):
        going = first if first.back is None else second
        back = None if _travels([going]) else back  # a return would undo that movement too
    for side, step in second.steps.items():
        own = steps.get(side, Step())
        one, two = own.way, step.way
        way = Way(
            as_vector(np.add(one.arc, two.arc)),
            one.loop or two.loop,
            one.wave or two.wave,
            one.wobble or two.wobble,
            one.wiggle or two.wiggle,
            one.through or two.through,
            one.pace if one.pace != "smooth" else two.pace,
        )
        steps[side] = Step(
            own.shift + step.shift if own.travels or step.travels else STILL,
            way,
            own.target.updated(step.target),
            step.reached if any(step.target[:3]) else own.reached,
            own.shared or step.shared,
        )
    constellation = first.constellation or second.constellation
    return Stroke(first.seconds, steps, constellation, first.marks + second.marks, back)
