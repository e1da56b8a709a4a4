"""Unfold a part's nested movements into one row of strokes, which both hands keep time to."""

from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from ...motion.roles import SIDES, Side, other
from ...motion.vector import Array, cross, dot, length, unit
from ...support import resources
from ...support.errors import SignLangError
from . import description as said
from .description import Constellation, Motion, Part, Posture, Setting
from .directions import across, direction, mirrored
from .keys import MAX_KEYS, ZERO, Loop, Vector, Wave, Way, Wobble, as_vector
from .sites import mirrored_location
from .travel import around

_STILL = np.zeros(3)
_AS_WRITTEN: Vector = (1, 1, 1)
_PLANES = {"h": "l", "v": "u", "ur": "ur", "ul": "ul"}
_AGAIN = {"fromstart": 1, "fromstart_several": 2, "manyrandom": 3, "continue": 1}
_AGAIN |= {"continue_several": 2}
_SCATTER = 0.04 * np.array([[-1, 0, 0.6], [1.6, 0, 0.2], [-0.8, 0, -1.4]])


class Step(NamedTuple):
    """What one hand does in a stroke."""

    shift: Array = _STILL
    way: Way = Way()
    target: Posture = Posture()
    reached: float = 1.0  # the share of the change in shape and orientation that it makes
    shared: bool = False  # whether the other hand has the same location

    @property
    def travels(self) -> bool:
        return self.shift is not _STILL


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


def posture_of(setting: Setting, side: Side, mirror: bool) -> Posture:
    """What a setting says of one hand."""
    both = mirrored_posture(setting.both) if mirror else setting.both
    return both.updated(setting.right if side == "right" else setting.left)


class Unfolding:
    """One part's strokes. `start` is how the hands begin."""

    def __init__(self, part: Part, start: Postures) -> None:
        self.part, self.start, self._marks = part, dict(start), count()
        hands: Hands = {"left" if part.left_alone else "right": _AS_WRITTEN}
        if part.both_move:
            hands = {"right": _AS_WRITTEN, "left": part.mirror}
        self._was: Posture | None = None  # the written start of a left hand that starts otherwise
        self.strokes = self._of(said.InTurn(part.motions), hands, start)

    def _of(self, motion: Motion, hands: Hands, now: Postures) -> list[Stroke]:
        strokes = self._unfolded(motion, hands, now)
        if len(strokes) > MAX_KEYS:
            raise SignLangError(f"the sign has more than the limit of {MAX_KEYS} movements.")
        return strokes

    def _unfolded(self, motion: Motion, hands: Hands, now: Postures) -> list[Stroke]:
        match motion:
            case said.Straight() | said.Circle():
                return self._path(motion, hands)
            case said.Wrist():
                steps = {
                    side: Step(way=Way(wobble=self._wobble(motion, side, hands))) for side in hands
                }
                return [Stroke(measure("wrist_seconds"), steps)]
            case said.Fingerplay():
                playing = Step(way=Way(wiggle=motion.digits or (1, 2, 3, 4)))
                return [Stroke(measure("wrist_seconds"), dict.fromkeys(hands, playing))]
            case said.Still():
                return []
            case said.Targeted():
                return self._targeted(motion, hands, now)
            case said.InTurn():
                strokes: list[Stroke] = []
                for each in motion.motions:
                    strokes += self._of(each, hands, _after(self._fresh(now), strokes))
                return [*map(_flowing, strokes[:-1]), *strokes[-1:]] if motion.fused else strokes
            case said.Together():
                return _together([self._of(each, hands, now) for each in motion.motions])
            case said.Split():
                own = zip(SIDES, (motion.right, motion.left), strict=True)
                return _together([self._of(each, {side: _AS_WRITTEN}, now) for side, each in own])
            case said.Repeated():
                return self._repeated(motion, hands, now)
            case said.Paced():
                return _paced(self._of(motion.motion, hands, now), motion)

    def _opposed(self, side: Side, hands: Hands) -> bool:
        return self.part.out_of_phase and side == "left" and len(hands) == 2

    def _fresh(self, now: Postures) -> Postures:
        """A hand out of phase learns how it starts only from its first change."""
        return self.start if self._was and now["left"] is self._was else now

    def _path(self, motion: said.Straight | said.Circle, hands: Hands) -> list[Stroke]:
        steps = {}
        for side, factors in hands.items():
            opposed = self._opposed(side, hands)
            if isinstance(motion, said.Circle):
                step = _scaled(_circling(motion, opposed), np.array(factors))
            else:
                step = _scaled(_going(motion), np.array(factors))
                if opposed:
                    step = step._replace(shift=-step.shift)
            steps[side] = step
        loop = steps[next(iter(hands))].way.loop
        seconds = measure("seconds", motion.size) * (1.6 if motion.zigzag else 1)
        if loop:
            seconds = measure("circle_seconds", motion.size) * max(loop.turns, 0.6)
        stroke = Stroke(seconds, steps)
        if not motion.brushes:
            return [stroke]
        brushed = Setting(Posture(location=motion.brushes._replace(contact="touch")))
        first, second = _cut(replace(stroke, seconds=1.3 * seconds), [0, 0.5, 1])
        return [self._aimed(first, brushed, hands), second]

    def _wobble(self, motion: said.Wrist, side: Side, hands: Hands) -> Wobble:
        far = np.radians(measure("wrist_degrees", motion.size))
        # The same angles on both wrists are mirror images.
        sideways = -1 if side == "left" and hands[side][0] > 0 else 1
        far *= -1 if self._opposed(side, hands) else 1
        return {
            "nodding": Wobble(nodding=far),
            "swinging": Wobble(swinging=0.8 * far * sideways),
            "twisting": Wobble(twisting=1.5 * far * sideways),
            "stircw": Wobble(0.7 * far, 0.7 * far * sideways),
            "stirccw": Wobble(0.7 * far, -0.7 * far * sideways),
        }[motion.kind]

    def _targeted(self, motion: said.Targeted, hands: Hands, now: Postures) -> list[Stroke]:
        strokes = self._of(motion.motion, hands, now) or [Stroke(measure("change_seconds"))]
        at = max((at for at, stroke in enumerate(strokes) if stroke.steps), default=0)
        last = self._aimed(strokes[at], motion.target, hands)
        step = last.steps.get("left")
        if step and self._opposed("left", hands) and not self._was and any(step.target[:3]):
            # The hand starts as the other ends, and changes the other way.
            self._was = now["left"]
            self.start["left"] = now["left"].updated(step.target._replace(location=None))
            undone = step._replace(target=_undoing(step.target, now["left"]))
            last = replace(last, steps=last.steps | {"left": undone})
        return [*strokes[:at], last, *strokes[at + 1 :]]

    def _aimed(self, stroke: Stroke, target: Setting, hands: Hands) -> Stroke:
        steps = dict(stroke.steps)
        for side in SIDES:
            own = target if side in hands else target._replace(both=Posture())
            posture = posture_of(own, side, side == "left" and len(hands) == 2)
            if any(posture):
                step = steps.get(side, Step())
                shared = len(hands) == 2 and bool(target.both.location)
                steps[side] = step._replace(target=step.target.updated(posture), shared=shared)
        return replace(
            stroke, steps=steps, constellation=target.constellation or stroke.constellation
        )

    def _repeated(self, motion: said.Repeated, hands: Hands, now: Postures) -> list[Stroke]:
        once = self._of(motion.motion, hands, now)
        if not once:
            return []
        now = self._fresh(now)
        once = [replace(stroke, marks=(*stroke.marks, next(self._marks))) for stroke in once]
        kinds = [
            k
            for kind in motion.kinds
            for k in (("reverse", "fromstart") if kind == "tofroto" else (kind,))
        ]
        times = 1 + sum(_AGAIN.get(kind, 0) for kind in kinds)
        if len(once) == 1 and not motion.shift and _goes_round(once[0]) and {*kinds} <= {*_AGAIN}:
            return [_wound(once[0], times, motion.growth)]
        if times > 1:
            once = [replace(s, seconds=s.seconds * measure("repeat_time")) for s in once]
        strokes, home, turn = list(once), False, 0
        for kind in kinds:
            if kind == "reverse":
                strokes += once if home else _reversed(once, now)
                home = not home
            elif kind == "swap":
                strokes += _swapped(once, now, self._return(once, now), home)
                home = False
            for _ in range(_AGAIN.get(kind, 0)):
                turn += 1
                size = (1 + 0.4 * motion.growth) ** turn
                shift = _STILL
                if motion.shift:
                    shift = np.array(motion.shift) * measure("repeat_shift", motion.shift_size)
                elif kind == "manyrandom":
                    shift = _SCATTER[turn % len(_SCATTER)]
                moved = {side: shift * hands.get(side, _AS_WRITTEN) for side in SIDES}
                if kind.startswith("continue"):
                    strokes += _onwards(once, now)
                elif not home:
                    back = self._return(_grown(once, size / (1 + 0.4 * motion.growth)), now)
                    strokes.append(back if shift is _STILL else _displaced(back, moved))
                again = _grown(once, size)
                if kind.startswith("continue") or shift is not _STILL:
                    again = [_unplaced(stroke) for stroke in again]
                strokes += again
                home = False
        return strokes

    def _return(self, strokes: list[Stroke], now: Postures) -> Stroke:
        """Straight back to where and how the hands were before these strokes."""
        steps = {}
        for side in {side: None for stroke in strokes for side in stroke.steps}:
            own = [stroke.steps[side] for stroke in strokes if side in stroke.steps]
            changed = Posture()
            for step in own:
                changed = changed.updated(step.target)
            shift = -sum((step.shift for step in own), _STILL)
            steps[side] = Step(
                shift if any(step.travels for step in own) else _STILL,
                target=_undoing(changed, now.get(side, Posture())),
            )
        slowest = max(stroke.seconds for stroke in strokes)
        seconds = slowest if self.part.out_of_phase else min(slowest, measure("return_seconds"))
        return Stroke(seconds, steps, back=strokes[0].marks[-1])


def _going(motion: said.Straight) -> Step:
    far, way = measure("distance", motion.size), Way()
    if motion.curve:
        bulge = max(far, measure("least_curved")) * measure("bulge", motion.curve_size)
        way = way._replace(arc=as_vector(across(motion.direction, motion.curve) * bulge))
    if zigzag := motion.zigzag:
        upright = abs(motion.direction[2]) > 0.9
        plane = direction(_PLANES[zigzag.plane or ("h" if upright else "v")])
        way = way._replace(wave=_wave(zigzag, across(motion.direction, plane or ZERO), 2.5))
        far *= 1.3
    return Step(np.array(motion.direction) * far, way)


def _wave(zigzag: said.Zigzag, sideways: Array, swings: float) -> Wave:
    reach = as_vector(sideways * measure("zigzag", zigzag.size))
    return Wave(reach, swings, zigzag.sharp, 0.7 * zigzag.growth)


def _circling(motion: said.Circle, opposed: bool) -> Step:
    axis, radius = np.array(motion.axis), measure("radius", motion.size)
    start = across(motion.axis, motion.start or (0, 0, 1)) * (-1 if opposed else 1)
    onwards, turns = cross(axis, start), 1.0
    if motion.end:
        end = across(motion.axis, motion.end) * (-1 if opposed else 1)
        turns = (
            round(float(np.arctan2(dot(end, onwards), dot(end, start))) / (2 * np.pi), 4) % 1 or 1
        )
    radii = np.stack([-start, onwards]) * radius
    if motion.ellipse:
        long = across(motion.axis, direction(_PLANES[motion.ellipse]) or ZERO)
        along = (radii @ long)[:, None] * long
        radii = 1.3 * along + (radii - along) * 1.3 * measure("ellipse", motion.ellipse_size)
    loop = Loop(
        as_vector(radii[0]), as_vector(radii[1]), turns + motion.extra_turns, 0.7 * motion.growth
    )
    wave = _wave(motion.zigzag, axis, round(4 * loop.turns)) if motion.zigzag else None
    return Step(around(loop, np.ones(1))[0], Way(loop=loop, wave=wave))


def _scaled(step: Step, factors: Array | float) -> Step:
    def times(vector: Vector) -> Vector:
        return as_vector(np.array(vector) * factors)

    way = step.way
    loop, wave = way.loop, way.wave
    way = way._replace(
        arc=times(way.arc),
        loop=loop and loop._replace(inwards=times(loop.inwards), onwards=times(loop.onwards)),
        wave=wave and wave._replace(reach=times(wave.reach)),
    )
    return step._replace(shift=step.shift * factors if step.travels else _STILL, way=way)


def _each(stroke: Stroke, **changes: Any) -> Stroke:
    """The stroke with these changes to the way of every hand."""
    steps = {side: s._replace(way=s.way._replace(**changes)) for side, s in stroke.steps.items()}
    return replace(stroke, steps=steps)


def _flowing(stroke: Stroke) -> Stroke:
    return _each(stroke, through=True)


def _grown(strokes: list[Stroke], size: float) -> list[Stroke]:
    if size == 1:
        return strokes
    return [
        replace(stroke, steps={side: _scaled(step, size) for side, step in stroke.steps.items()})
        for stroke in strokes
    ]


def _paced(strokes: list[Stroke], motion: said.Paced) -> list[Stroke]:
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


def _after(now: Postures, strokes: list[Stroke]) -> Postures:
    if not strokes:
        return now
    now = dict(now)
    for stroke in strokes:
        for side, step in stroke.steps.items():
            now[side] = now.get(side, Posture()).updated(step.target)
    return now


def _undoing(change: Posture, before: Posture) -> Posture:
    return Posture(*(new and old for new, old in zip(change[:3], before[:3], strict=True)))  # type: ignore[arg-type]


def _goes_round(stroke: Stroke) -> bool:
    """Whether it ends as it began, so that repeating it is going on with it."""
    return not stroke.constellation and all(
        length(step.shift) < 1e-6 and not any(step.target) for step in stroke.steps.values()
    )


def _wound(stroke: Stroke, times: int, growth: int) -> Stroke:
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


def _reversed(strokes: list[Stroke], now: Postures) -> list[Stroke]:
    backwards = []
    for stroke in strokes:
        steps = {}
        for side, step in stroke.steps.items():
            way = step.way._replace(through=False)
            if way.loop:
                end = _turned(way.loop, 1, 2)
                way = way._replace(loop=end._replace(onwards=as_vector(-np.array(end.onwards))))
            undone = _undoing(step.target, now.get(side, Posture()))
            steps[side] = Step(-step.shift if step.travels else _STILL, way, undone)
        backwards.append(Stroke(stroke.seconds, steps, back=stroke.marks[-1]))
        now = _after(now, [stroke])
    return backwards[::-1]


def _onwards(strokes: list[Stroke], now: Postures) -> list[Stroke]:
    """What lies between a movement and its repeat from where it ended."""
    undone = {
        side: Step(target=_undoing(posture, now.get(side, Posture())))
        for side, posture in _after({}, strokes).items()
    }
    if any(any(step.target) for step in undone.values()):
        return [Stroke(measure("return_seconds"), undone)]
    return []


def _displaced(stroke: Stroke, shifts: dict[Side, Array]) -> Stroke:
    steps = {side: s._replace(shift=s.shift + shifts[side]) for side, s in stroke.steps.items()}
    return Stroke(stroke.seconds, steps)


def _unplaced(stroke: Stroke) -> Stroke:
    """The stroke by its direction alone, to be made from another start."""
    steps = {
        side: step._replace(target=step.target._replace(location=None))
        for side, step in stroke.steps.items()
    }
    return Stroke(stroke.seconds, steps)


def _swapped(strokes: list[Stroke], now: Postures, back: Stroke, home: bool) -> list[Stroke]:
    """The strokes again, with each hand in the other's role."""

    def exchanged(steps: dict[Side, Step]) -> dict[Side, Step]:
        return {
            other(side): _scaled(step, np.array([-1, 1, 1]))._replace(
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


def _cut(stroke: Stroke, shares: list[float]) -> list[Stroke]:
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


def _together(rows: list[list[Stroke]]) -> list[Stroke]:
    """Rows of strokes at once. The others keep time with the one that has the most."""
    if pauses := [row[-1] for row in rows if len(row) > 1 and _is_pause(row[-1])]:
        going = [row[:-1] if len(row) > 1 and _is_pause(row[-1]) else row for row in rows]
        return [*_together(going), pauses[0]]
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
            pieces += _cut(stroke, (own / own[-1]).tolist())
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
            own.shift + step.shift if own.travels or step.travels else _STILL,
            way,
            own.target.updated(step.target),
            step.reached if any(step.target[:3]) else own.reached,
            own.shared or step.shared,
        )
    constellation = first.constellation or second.constellation
    return Stroke(first.seconds, steps, constellation, first.marks + second.marks, back)
