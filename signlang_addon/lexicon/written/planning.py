"""Plan a described sign as keys, which hold for any body."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...motion import quat
from ...motion.handforms import Blend, Form, leading_digits
from ...motion.roles import SIDES, Side, other, sided
from ...motion.vector import Array, X, Z, length, unit
from ...support.errors import SignLangError
from ..locations import on_head
from .description import Constellation, Description, Location, Part, Posture, Site, Tier
from .directions import direction, mirrored, palm_facing
from .keys import MAX_KEYS, MAX_SECONDS, NEAREST, Cue, Join, Key, KeyedSign, Pose, Way, as_vector
from .sites import located, on_arm, on_body, parts_of
from .strokes import Postures, Step, Stroke, Unfolding, measure, posture_of

FPS = 30
_SPACE = Location(())
# A right hand of which nothing is said, and one that only offers its arm or its palm.
_USUAL = Posture(None, direction("ol", "uo"), direction("dl"))
_OFFERED = Posture((("relaxed", 1.0),), direction("ol", "l"), direction("d"))
_OFFERED_PALM = Posture(((Form("flat"), 1.0),), direction("ol"), direction("u"))
# Where a hand waits during a part of a compound that it has no share in.
_IDLE = Posture((("relaxed", 1.0),), direction("ol", "do"), direction("l", "dl"))
_ASIDE = {side: Location((Site("belowstomach", f"{side}_at"),), "close") for side in SIDES}


class _Held(NamedTuple):
    """A hand as it is at some key."""

    posture: Posture  # with its last location on the body
    pose: Pose
    first: int  # of the first key with this pose


_Hands = dict[Side, _Held]


def plan(description: Description, name: str) -> KeyedSign:
    planner = _Planner({side for part in description.parts for side in _sides(part)})
    for part in description.parts:
        planner.add(part)
    times = np.array(planner.times or [0.0])
    mouthed = max(
        (sum(len(g.poses) for own in tier for g in own[:1]) for tier in description.tiers),
        default=0,
    )
    # The hands wait a little for a mouth that has much to say.
    end = max(times[-1] + measure("last_hold"), measure("least_seconds"))
    end = max(end, min(mouthed * measure("sound_seconds"), end + 0.3))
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


def _cues(tier: Tier, seconds: float) -> list[Cue]:
    shares = np.cumsum([0, *(max([2, *(len(g.poses) for g in own)]) for own in tier)])
    times = (shares / max(shares[-1], 1) * seconds).tolist()
    return [
        Cue(gesture.poses, times[at], times[at + 1], gesture.amount)
        for at, own in enumerate(tier)
        for gesture in own
    ]


class _Planner:
    """Both hands get a key at each of `times`."""

    def __init__(self, sides: set[Side]) -> None:
        self.sides = sides  # that any part has
        self.times: list[float] = []
        self.keys: dict[Side, list[tuple[int, Pose, Way]]] = {side: [] for side in SIDES}
        self.hands: _Hands = {}
        self.active: set[Side] = set()  # the hands that this part has
        self.approaching: set[Side] = set()
        self.notes: list[str] = []
        self.constellation: Constellation | None = None  # the last one in this part

    def timed(self, side: Side, seconds: list[float]) -> tuple[Key, ...]:
        keys = [Key(seconds[at], pose, way) for at, pose, way in self.keys[side]]
        return (*keys, Key(seconds[-1], keys[-1].pose)) if keys else ()

    def add(self, part: Part) -> None:
        start = self._start(part)
        unfolding = Unfolding(part, start)
        strokes = unfolding.strokes
        if needed := self._needed_hand(part, strokes, start):
            unfolding.start |= needed
        self.constellation = None
        opening = _opening(part, unfolding)
        self.approaching = {*unfolding.lead}
        for side in {*self.sides, *self.hands} - {*opening.steps}:
            idle = _IDLE if side == "right" else _mirrored(_IDLE)
            opening.steps[side] = Step(target=idle._replace(location=_ASIDE[side]))
        self.active = {*unfolding.start}
        if self.times:
            self._stroke(Stroke(measure("between_holds")))
        self._stroke(opening, self._leads(opening, unfolding), starts=True)
        if strokes:
            self._stroke(Stroke(measure("first_hold")))
        elif len(self.times) > 1:
            self._stroke(Stroke(measure("pause_seconds")))
        marks: dict[int, _Hands] = {}
        for stroke in strokes:
            marks |= dict.fromkeys(stroke.marks, self.hands)
            self._stroke(stroke, back=marks.get(-1 if stroke.back is None else stroke.back))

    def _start(self, part: Part) -> Postures:
        setting, start, two = part.start, {}, len(_sides(part)) == 2
        for side in _sides(part):
            usual = _USUAL if side == "right" else _mirrored(_USUAL)
            if side in self.hands and self.hands[side].posture.location != _ASIDE[side]:
                usual = self.hands[side].posture._replace(location=None)
            start[side] = usual.updated(posture_of(setting, side, two and side == "left"))
        for side, posture in start.items():
            shape = posture.shape or start.get(other(side), posture).shape
            if shape is None:
                raise SignLangError("the sign has no handshape.")
            start[side] = posture._replace(shape=shape)
        return start

    def _needed_hand(self, part: Part, strokes: list[Stroke], start: Postures) -> Postures:
        """The other hand, where a sign uses it without describing it."""
        if len(start) == 2:
            return {}
        (side,) = start
        locations = [
            start[side].location,
            *(s.target.location for k in strokes for s in k.steps.values()),
        ]
        sites = [site for own in locations if own for site in own.sites if not on_body(site)]
        meetings = [part.start.constellation, *(stroke.constellation for stroke in strokes)]
        sites += [site for own in meetings if own for site in own.on_left]
        if not sites and not any(other(side) in stroke.steps for stroke in strokes):
            return {}
        if (
            other(side) in self.hands
            and self.hands[other(side)].posture.location != _ASIDE[other(side)]
        ):
            return {other(side): self.hands[other(side)].posture._replace(location=None)}
        if sites and all(map(on_arm, sites)):
            posture = _OFFERED
        else:
            self.notes.append("the other hand, which is used but not described")
            posture = start[side]._replace(location=None)
            posture = posture if side == "right" else _mirrored(posture)
            if sites and sites[0].name in ("palm", "handback"):
                posture = _OFFERED_PALM if sites[0].name == "palm" else _OFFERED
        return {other(side): _mirrored(posture) if side == "right" else posture}

    def _leads(self, opening: Stroke, unfolding: Unfolding) -> dict[Side, Array]:
        """How far each hand starts from its location, so that the movement is made around it."""
        strokes, leads = unfolding.strokes, dict(unfolding.lead)
        if not strokes:
            return leads
        for side, step in opening.steps.items():
            first, location = strokes[0].steps.get(side, Step()), step.target.location
            if opening.constellation:
                location = opening.constellation.location
            lead = leads.get(side, np.zeros(3))
            if first.way.loop:
                held = opening.constellation and opening.constellation.contact != "close"
                if first.way.loop.turns >= 1 and not held:
                    lead = lead - first.way.loop.inwards
            elif unfolding.part.out_of_phase and len(strokes[0].steps) == 2:
                lead = lead - 0.5 * first.shift
            elif not (location and location.sites) and not opening.constellation:
                lead = lead - 0.5 * first.shift * (0 if len(opening.steps) == 2 else 1, 1, 1)
            inwards = -sided(side, first.shift)[0]
            if step.shared and not opening.constellation and location and inwards > 0.03:
                middle = (
                    not any(site.side for site in location.sites) and location.contact != "touch"
                )
                lead = lead + sided(side, X) * (inwards - 0.02) * middle
            leads[side] = lead
        return leads

    def _stroke(
        self,
        stroke: Stroke,
        leads: dict[Side, Array] | None = None,
        back: _Hands | None = None,
        starts: bool = False,
    ) -> None:
        """Add a key for each hand that is up."""
        stroke = self._understood(stroke, starts)
        sides = [side for side in SIDES if side in self.hands or side in stroke.steps]
        before = self.hands
        poses, postures = {}, {}
        for side in sides:
            step, held = stroke.steps.get(side, Step()), before.get(side)
            postures[side] = (held.posture if held else Posture()).updated(step.target)
            poses[side] = _oriented(postures[side], step, held)
        idle = not stroke.constellation and not any(
            step.travels or step.target.location for step in stroke.steps.values()
        )
        kept = _kept(back or before, poses) if back or idle else {}
        for side in sides:
            step, held = stroke.steps.get(side, Step()), before.get(side)
            if back and side in back:
                poses[side] = kept.get(side) or _staying(back[side], poses[side])
                postures[side] = postures[side]._replace(location=back[side].posture.location)
            elif step.target.location:
                poses[side] = _placed(poses[side], step, side, postures)
            elif held and not step.travels:
                poses[side] = kept.get(side) or _staying(held, poses[side])
            elif held:
                poses[side] = _moved(held, poses[side], step)
        if stroke.constellation:
            poses |= _joined(stroke, poses, starts)
            self.constellation = stroke.constellation
        for side, lead in (leads or {}).items():
            if side in poses:
                poses[side] = _led(poses[side], lead, side not in self.approaching)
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
            self.hands[side] = _Held(postures[side], poses[side], index)
            way = stroke.steps.get(side, Step()).way
            self.keys[side].append((len(self.times) - 1, poses[side], way))

    def _understood(self, stroke: Stroke, starts: bool) -> Stroke:
        """The stroke with what writers mean by a contact that does not say with what."""
        steps, meeting = dict(stroke.steps), stroke.constellation
        sides = self.active
        placed = {
            side: step.target.location
            for side, step in steps.items()
            if step.target.location and not on_body_or_space(step.target.location)
        }
        for side, location in placed.items():
            if len(sides) == 2 and (len(placed) == 2 or not any(map(on_arm, location.sites))):
                meeting = _as_constellation(placed)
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
                    own = own or _SPACE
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


def _sides(part: Part) -> tuple[Side, ...]:
    if part.both_move or any(part.start.left[:3]):
        return SIDES
    return ("left",) if part.left_alone else ("right",)


def on_body_or_space(location: Location) -> bool:
    return all(map(on_body, location.sites))


def _mirrored(posture: Posture) -> Posture:
    fingers, palm = (way and mirrored(way) for way in (posture.fingers, posture.palm))
    return posture._replace(fingers=fingers, palm=palm)


def _opening(part: Part, unfolding: Unfolding) -> Stroke:
    """The stroke that brings the hands to a part's start."""
    start, meeting = unfolding.start, part.start.constellation
    shared = len(start) == 2 and not (part.start.right.location or part.start.left.location)
    steps = {side: Step(target=posture, shared=shared) for side, posture in start.items()}
    given = part.start.both.location
    if len(start) == 2 and not part.both_move and given and given.sites:
        passive: Side = "right" if part.left_alone else "left"
        # A hand that only serves the other goes neither to the face nor onto an arm.
        if not on_body_or_space(given) or on_head(located(given, "right", (), False)["place"][0]):
            steps = {side: step._replace(shared=False) for side, step in steps.items()}
            steps[passive] = Step(target=start[passive]._replace(location=None))
    opening = Stroke(measure("between_parts"), steps, meeting)
    first = unfolding.strokes[0] if unfolding.strokes else Stroke(0)
    for side, step in steps.items():
        going = first.steps.get(side, Step())
        location = step.target.location or _SPACE
        aim = going.target.location
        if aim and on_body_or_space(aim) and going.travels and not going.way.loop and not meeting:
            # A hand that has no start of its own comes to its target along the arrow.
            nears = location.sites == aim.sites and aim.contact == "touch" != location.contact
            if (nears or not step.target.location) and (
                aim.contact != "touch" or going.shift[1] > -1e-6
            ):
                unfolding.lead[side] = -going.shift
                location, step = aim, step._replace(shared=going.shared)
        steps[side] = step._replace(target=step.target._replace(location=location))
    placed = any(posture.location for posture in start.values())
    if first.constellation and not meeting and not placed and len(start) == 2:
        meeting = first.constellation._replace(contact="close")
    if meeting and meeting.contact == "close" and first.constellation:
        right, left = (first.steps.get(side, Step()).shift for side in SIDES)
        if length(right - left) > 0.01 and first.constellation.contact != "close":
            return replace(
                opening, steps=steps, constellation=meeting, away=as_vector(left - right)
            )
    return replace(opening, steps=steps, constellation=meeting)


def _as_constellation(placed: dict[Side, Location]) -> Constellation:
    """From the locations of hands that are placed on the other hand."""
    right, left = (placed.get(side, _SPACE) for side in SIDES)
    on_left, on_right = right.sites or left.part, right.part or left.sites
    return Constellation(right.contact or left.contact or "close", on_left, on_right)


def _oriented(posture: Posture, step: Step, held: _Held | None) -> Pose:
    """The hand's shape and orientation after a step, in no place yet."""
    assert posture.shape and posture.fingers and posture.palm
    shape, fingers, palm = (
        posture.shape,
        posture.fingers,
        palm_facing(posture.fingers, posture.palm),
    )
    if held and step.reached < 1 - 1e-9:
        was = held.pose
        shape = _between(was.shape, shape, step.reached)
        ends = quat.from_axes(np.array([was.fingers, fingers]), np.array([was.palm, palm]))
        fingers, palm = map(
            as_vector, quat.rotate(quat.slerp(ends[0], ends[1], step.reached), np.array([X, Z]))
        )
    elif held and not any(step.target[:3]):
        shape, fingers, palm = held.pose[:3]
    return Pose(shape, fingers, palm)


def _between(first: Blend, second: Blend, share: float) -> Blend:
    shares: dict[Form | str, float] = {}
    for blend, weight in ((first, 1 - share), (second, share)):
        for form, own in blend:
            shares[form] = shares.get(form, 0) + own * weight
    return tuple(shares.items())


def _placed(pose: Pose, step: Step, side: Side, postures: Postures) -> Pose:
    location, leading = step.target.location or _SPACE, leading_digits(pose.shape)
    if on_body_or_space(location):
        return pose._replace(**located(location, side, leading, step.shared))
    theirs = leading_digits(postures[other(side)].shape or pose.shape)
    return pose._replace(
        place=parts_of(location.sites, other(side), theirs),
        on_other_hand=True,
        part=parts_of(location.part, side, leading) or (NEAREST,),
        touches=True,
        gap=0.0 if location.contact == "touch" else measure("close_parts"),
    )


def _kept(hands: _Hands, poses: dict[Side, Pose]) -> dict[Side, Pose]:
    """The hands placed as they were, if neither changes or if they touch each other."""
    was = {side: held.pose for side, held in hands.items()}
    changes = any(pose[:3] != poses[side][:3] for side, pose in was.items())
    if changes and not any(pose.touches_hand for pose in was.values()):
        return {}
    return {side: poses[side].placed_as(pose) for side, pose in was.items()}


def _staying(held: _Held, pose: Pose) -> Pose:
    """The hand where it was: on the body if it touched that, or else by its wrist."""
    if held.pose.touches_body and not held.pose.join:
        return pose.placed_as(held.pose)
    return pose._replace(since=held.first, part=("wrist",))


def _moved(held: _Held, pose: Pose, step: Step) -> Pose:
    was = held.pose
    on_trunk = was.touches_body and not was.join
    if on_trunk and was.place and not on_head(was.place[0]) and abs(step.shift[1]) < 1e-6:
        offset = np.add(was.offset, step.shift)
        flat = not step.way.arc[1] and not (step.way.loop and any(r[1] for r in step.way.loop[:2]))
        if flat and abs(offset[0]) < 0.14 and -0.26 < offset[2] < 0.07:  # it slides on the skin
            return was._replace(
                shape=pose.shape, fingers=pose.fingers, palm=pose.palm, offset=as_vector(offset)
            )
    return pose._replace(since=held.first, part=("wrist",), offset=as_vector(step.shift))


def _led(pose: Pose, lead: Array, around: bool) -> Pose:
    """A hand that is to go `around` a place on the skin starts on the skin too."""
    if pose.touches and not (pose.on_other_hand or pose.join) and abs(lead[1]) < 1e-6 and around:
        return pose._replace(offset=as_vector(lead + pose.offset))
    return pose._replace(lift=as_vector(lead)) if lead.any() else pose


def _joined(stroke: Stroke, poses: dict[Side, Pose], starts: bool) -> dict[Side, Pose]:
    meeting = stroke.constellation
    assert meeting
    leading = {side: leading_digits(poses[side].shape) for side in SIDES}
    on_left, on_right = meeting.on_left, meeting.on_right
    hooked = meeting.contact == "interlock"
    if not on_left and not on_right and meeting.contact in ("interlock", "cross"):
        on_left = on_right = (Site("midjoint" if hooked else "wristback", "palmar" * hooked),)
        on_right = on_right if hooked else (Site("wristpulse"),)
    right = parts_of(on_right, "right", leading["right"], hooked)
    left = parts_of(on_left, "left", leading["left"], hooked)
    if bool(right) != bool(left):
        right, left = right or (NEAREST,), left or (NEAREST,)
    moving = [stroke.steps.get(side, Step()).travels for side in SIDES]
    if not any(moving):
        moving = [side in stroke.steps for side in SIDES]
    gap = measure("close_parts" if right else "close_hands") * (meeting.contact == "close")
    join = Join(right, left, gap, 0.5 if moving[0] == moving[1] else float(moving[0]))
    if any(stroke.away):
        away = np.array(stroke.away)
        join = join._replace(gap=float(length(away)), away=as_vector(unit(away)))
    fields: dict[str, Any] = {"join": join}
    location = meeting.location
    if starts and not location:
        given = (stroke.steps.get(side, Step()).target.location for side in SIDES)
        location = next((own for own in given if own and own.sites), _SPACE)
    if location and on_body_or_space(location):
        if not location.sites:
            location = location._replace(
                sites=(Site("chest"),), contact=location.contact.replace("touch", "")
            )
        poses = {
            side: Pose(*pose[:3]) if starts or pose.since is None else pose
            for side, pose in poses.items()
        }
        fields |= located(location, "right", leading["right"], False)
    return poses | {"right": poses["right"]._replace(**fields)}
