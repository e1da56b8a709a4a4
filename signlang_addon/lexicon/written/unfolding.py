"""Unfold a part's nested movements into one row of strokes, which both hands keep time to."""

from dataclasses import replace
from itertools import count

import numpy as np

from ...motion.roles import SIDES, Side
from ...motion.vector import Array, cross, dot
from ...support.errors import SignLangError
from . import description as said
from .description import Motion, Part, Posture, Setting
from .directions import across, direction
from .keys import MAX_KEYS, ZERO, Loop, Vector, Wave, Way, Wobble, as_vector
from .strokes import (
    STILL,
    Hands,
    Postures,
    Step,
    Stroke,
    cut,
    displaced,
    flowing,
    goes_round,
    going_on,
    grown,
    measure,
    mirrored_posture,
    paced,
    postures_after,
    retraced,
    scaled,
    swapped,
    together,
    undoing,
    unplaced,
    wound,
)
from .travel import around

_AS_WRITTEN: Vector = (1, 1, 1)
_PLANES = {"h": "l", "v": "u", "ur": "ur", "ul": "ul"}
_AGAIN = {"fromstart": 1, "fromstart_several": 2, "manyrandom": 3, "continue": 1}
_AGAIN |= {"continue_several": 2}
_SCATTER = 0.04 * np.array([[-1, 0, 0.6], [1.6, 0, 0.2], [-0.8, 0, -1.4]])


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
        # The left hand's written start, if being out of phase changed it.
        self._was: Posture | None = None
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
                    strokes += self._of(each, hands, postures_after(self._fresh(now), strokes))
                return [*map(flowing, strokes[:-1]), *strokes[-1:]] if motion.fused else strokes
            case said.Together():
                return together([self._of(each, hands, now) for each in motion.motions])
            case said.Split():
                own = zip(SIDES, (motion.right, motion.left), strict=True)
                return together([self._of(each, {side: _AS_WRITTEN}, now) for side, each in own])
            case said.Repeated():
                return self._repeated(motion, hands, now)
            case said.Paced():
                return paced(self._of(motion.motion, hands, now), motion)

    def _opposed(self, side: Side, hands: Hands) -> bool:
        return self.part.out_of_phase and side == "left" and len(hands) == 2

    def _fresh(self, now: Postures) -> Postures:
        """The postures, corrected for a hand out of phase, whose start its first change decides."""
        return self.start if self._was and now["left"] is self._was else now

    def _path(self, motion: said.Straight | said.Circle, hands: Hands) -> list[Stroke]:
        steps = {}
        for side, factors in hands.items():
            opposed = self._opposed(side, hands)
            if isinstance(motion, said.Circle):
                step = scaled(_circling(motion, opposed), np.array(factors))
            else:
                step = scaled(_going(motion), np.array(factors))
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
        first, second = cut(replace(stroke, seconds=1.3 * seconds), [0, 0.5, 1])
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
            undone = step._replace(target=undoing(step.target, now["left"]))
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
        if len(once) == 1 and not motion.shift and goes_round(once[0]) and {*kinds} <= {*_AGAIN}:
            return [wound(once[0], times, motion.growth)]
        if times > 1:
            once = [replace(s, seconds=s.seconds * measure("repeat_time")) for s in once]
        strokes, home, turn = list(once), False, 0
        for kind in kinds:
            if kind == "reverse":
                strokes += once if home else retraced(once, now)
                home = not home
            elif kind == "swap":
                strokes += swapped(once, now, self._return(once, now), home)
                home = False
            for _ in range(_AGAIN.get(kind, 0)):
                turn += 1
                size = (1 + 0.4 * motion.growth) ** turn
                shift = STILL
                if motion.shift:
                    shift = np.array(motion.shift) * measure("repeat_shift", motion.shift_size)
                elif kind == "manyrandom":
                    shift = _SCATTER[turn % len(_SCATTER)]
                moved = {side: shift * hands.get(side, _AS_WRITTEN) for side in SIDES}
                if kind.startswith("continue"):
                    strokes += going_on(once, now)
                elif not home:
                    back = self._return(grown(once, size / (1 + 0.4 * motion.growth)), now)
                    strokes.append(back if shift is STILL else displaced(back, moved))
                again = grown(once, size)
                if kind.startswith("continue") or shift is not STILL:
                    again = [unplaced(stroke) for stroke in again]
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
            shift = -sum((step.shift for step in own), STILL)
            steps[side] = Step(
                shift if any(step.travels for step in own) else STILL,
                target=undoing(changed, now.get(side, Posture())),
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
