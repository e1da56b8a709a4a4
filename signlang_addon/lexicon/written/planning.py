"""Plan a described sign as keys, which hold for any body."""

from dataclasses import replace

import numpy as np

from ...motion.roles import SIDES, Side
from ...motion.vector import length
from ...support.errors import SignLangError
from . import placing
from .description import Constellation, Description, Location, Part, Posture, Tier
from .keys import MAX_KEYS, MAX_SECONDS, Cue, Key, KeyedSign, Pose, Way
from .opening import Opening, sides_of
from .placing import Held, HeldHands
from .sites import SPACE, on_arm, on_body_or_space
from .strokes import Step, Stroke, measure

FPS = 30


def plan(description: Description, name: str) -> KeyedSign:
    planner = _Planner({side for part in description.parts for side in sides_of(part)})
    for part in description.parts:
        planner.add(part)
    times = np.array(planner.times or [0.0])
    # The hands wait a little for a mouth that has much to say, or a head that has much to do.
    end = max(times[-1] + measure("last_hold"), measure("least_seconds"))
    end = max(end, min(max(map(_needed_seconds, description.tiers), default=0), end + 0.4))
    stretch = description.stretch * (description.seconds or end) / end
    if end * stretch > MAX_SECONDS or len(times) >= MAX_KEYS:
        raise SignLangError(f"the limit is {MAX_KEYS} movements, in {MAX_SECONDS} seconds.")
    # Every key has a frame of its own, so that no contact falls between two.
    steps = np.maximum(np.round(np.diff([*times, end]) * stretch * FPS), 2)
    seconds = (np.cumsum([0, *steps]) / FPS).tolist()
    right, left = (planner.timed(side, seconds) for side in SIDES)
    cues = tuple(cue for tier in description.tiers for cue in _cues(tier, seconds[-1]))
    notes = tuple(dict.fromkeys([*description.notes, *planner.notes]))
    return KeyedSign(name, right, left, cues, loose=True, fps=FPS, notes=notes)


def _needed_seconds(tier: Tier) -> float:
    firsts = [gestures[0] for gestures in tier if gestures]
    return sum(
        len(g.poses) * measure("sound_seconds" if g.mouths else "pose_seconds") for g in firsts
    )


def _cues(tier: Tier, seconds: float) -> list[Cue]:
    shares = np.cumsum([0, *(max([2, *(len(g.poses) for g in own)]) for own in tier)])
    times = (shares / max(shares[-1], 1) * seconds).tolist()
    return [
        Cue(gesture.poses, times[at], times[at + 1], gesture.amount, gesture.mouths)
        for at, own in enumerate(tier)
        for gesture in own
    ]


class _Planner:
    """Both hands get a key at each of `times`."""

    def __init__(self, sides: set[Side]) -> None:
        self.sides = sides  # that any part has
        self.times: list[float] = []
        self.keys: dict[Side, list[tuple[int, Pose, Way]]] = {side: [] for side in SIDES}
        self.hands: HeldHands = {}
        self.active: set[Side] = set()  # the hands that this part has
        self.notes: list[str] = []
        self.constellation: Constellation | None = None  # the last one in this part

    def timed(self, side: Side, seconds: list[float]) -> tuple[Key, ...]:
        keys = [Key(seconds[at], pose, way) for at, pose, way in self.keys[side]]
        return (*keys, Key(seconds[-1], keys[-1].pose)) if keys else ()

    def add(self, part: Part) -> None:
        up = {side: held.posture for side, held in self.hands.items() if side in self.active}
        opening = Opening(part, up, {*self.sides, *self.hands})
        self.notes += opening.notes
        self.active, self.constellation = {*opening.unfolding.start}, None
        if self.times:
            self._stroke(Stroke(measure("between_holds")))
        self._stroke(opening.stroke, opening)
        strokes = opening.unfolding.strokes
        if strokes or len(self.times) > 1:
            self._stroke(Stroke(measure("first_hold" if strokes else "pause_seconds")))
        marks: dict[int | None, HeldHands] = {}
        for stroke in strokes:
            marks |= dict.fromkeys(stroke.marks, self.hands)
            self._stroke(stroke, back=marks.get(stroke.back))

    def _stroke(
        self,
        stroke: Stroke,
        opening: Opening | None = None,
        back: HeldHands | None = None,
    ) -> None:
        """Add a key for each hand that is up."""
        starts = opening is not None
        stroke = self._understood(stroke, starts)
        sides = [side for side in SIDES if side in self.hands or side in stroke.steps]
        before = self.hands
        poses, postures = {}, {}
        for side in sides:
            step, held = stroke.steps.get(side, Step()), before.get(side)
            postures[side] = (held.posture if held else Posture()).updated(step.target)
            poses[side] = placing.oriented(postures[side], step, held)
        idle = not stroke.constellation and not any(
            step.travels or step.target.location for step in stroke.steps.values()
        )
        wobbles = any(step.way.wobble for step in stroke.steps.values())
        kept = placing.kept(back or before, poses, wobbles) if back or idle else {}
        for side in sides:
            step, held = stroke.steps.get(side, Step()), before.get(side)
            if back and side in back:
                poses[side] = kept.get(side) or placing.staying(back[side], poses[side])
                postures[side] = postures[side]._replace(location=back[side].posture.location)
            elif step.target.location:
                poses[side] = placing.placed(poses[side], step, side, postures)
            elif held and not step.travels:
                poses[side] = kept.get(side) or placing.staying(held, poses[side])
            elif held:
                poses[side] = placing.moved(held, poses[side], step)
        if stroke.constellation:
            poses |= placing.joined(stroke, poses, starts)
            self.constellation = stroke.constellation
        elif not back:
            poses |= placing.carried(before, stroke, poses)
        if opening:
            for side, lead in opening.leads().items():
                poses[side] = placing.led(poses[side], lead, side not in opening.approaches)
        seconds = stroke.seconds
        if not starts and any(step.target.location for step in stroke.steps.values()):
            seconds = max(seconds, min(1.4 * seconds, measure("seconds")))
        self.times.append(self.times[-1] + seconds if self.times else 0.0)
        self.hands = {}
        for side in sides:
            same = [
                hands[side].first
                for hands in (back or {}, before)
                if side in hands and all(s in hands and hands[s].pose == poses[s] for s in sides)
            ]
            index = same[0] if same else len(self.keys[side])
            self.hands[side] = Held(postures[side], poses[side], index)
            way = stroke.steps.get(side, Step()).way
            self.keys[side].append((len(self.times) - 1, poses[side], way))

    def _understood(self, stroke: Stroke, starts: bool) -> Stroke:
        """The stroke with its contacts completed, where a transcription does not say what is
        touched.
        """
        steps, meeting = dict(stroke.steps), stroke.constellation
        sides = self.active
        placed = {
            side: step.target.location
            for side, step in steps.items()
            if step.target.location and not on_body_or_space(step.target.location)
        }
        for side, location in placed.items():
            by_hands = len(placed) == 2 or not any(map(on_arm, location.sites))
            if len(sides) == 2 and (by_hands or meeting):
                meeting = _as_constellation(placed) if by_hands else meeting
                steps[side] = steps[side]._replace(
                    target=steps[side].target._replace(location=None)
                )
        if placed and meeting and starts and not meeting.location:
            given = [step.target.location for step in steps.values() if step.target.location]
            meeting = meeting._replace(location=given[0] if given else None)
        if meeting and not meeting.on_left and not meeting.on_right:
            side = "left" if sides == {"left"} else "right"
            step, held = steps.get(side, Step()), self.hands.get(side)
            last = meeting.location or step.target.location or (held and held.posture.location)
            inwards = step.shift[1] > 0.7 * length(step.shift) and not self.constellation
            if len(sides) == 1 or (inwards and last and last.sites and not meeting.location):
                for side in sides:
                    step, held = steps.get(side, Step()), self.hands.get(side)
                    own = (
                        meeting.location or step.target.location or (held and held.posture.location)
                    )
                    own = own or SPACE
                    if not (meeting.location and own.contact):
                        own = own._replace(contact=meeting.contact)
                    steps[side] = step._replace(
                        target=step.target._replace(location=own), shared=len(sides) == 2
                    )
                meeting = None
            elif self.constellation and not starts:
                meeting = self.constellation._replace(
                    contact=meeting.contact, location=meeting.location
                )
        return replace(stroke, steps=steps, constellation=meeting if len(sides) == 2 else None)


def _as_constellation(placed: dict[Side, Location]) -> Constellation:
    """From the locations of hands that are placed on the other hand."""
    right, left = (placed.get(side, SPACE) for side in SIDES)
    on_left, on_right = right.sites or left.part, right.part or left.sites
    return Constellation(right.contact or left.contact or "close", on_left, on_right)
