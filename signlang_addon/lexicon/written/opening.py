"""How and where the hands begin a part of a sign, where the transcription leaves that open."""

from dataclasses import replace

import numpy as np

from ...motion.handforms import Form
from ...motion.roles import SIDES, Side, other, sided
from ...motion.vector import Array, X, length
from ...support.errors import SignLangError
from ..locations import on_head
from .description import Location, Part, Posture, Site
from .directions import direction
from .keys import as_vector
from .sites import SPACE, located, on_arm, on_body, on_body_or_space
from .strokes import Postures, Step, Stroke, measure, mirrored_posture
from .unfolding import Unfolding, posture_of

# The postures of a right hand that is not described, and of one that is only there to be touched on
# its arm or its palm.
_USUAL = Posture(None, direction("ol", "uo"), direction("dl"))
_OFFERED = Posture((("relaxed", 1.0),), direction("ol", "l"), direction("d"))
_OFFERED_PALM = Posture(((Form("flat"), 1.0),), direction("ol"), direction("u"))
# An elbow is offered with its hand raised, which brings it before the body.
_OFFERED_ELBOW = Posture((("relaxed", 1.0),), direction("u", "ul"), direction("l"))
_RAISED = {side: Location((Site("neck", f"{side}_at"),)) for side in SIDES}
# Where a hand waits during a part of a compound that it has no share in.
_IDLE = Posture((("relaxed", 1.0),), direction("ol", "do"), direction("l", "dl"))
# Fingers point down only from a low hand.
_LOW = {side: Location((Site("stomach", f"{side}_at"),)) for side in SIDES}
_ASIDE = {side: Location((Site("belowstomach", f"{side}_at"),), "close") for side in SIDES}


def sides_of(part: Part) -> tuple[Side, ...]:
    if part.both_move or any(part.start.left[:3]):
        return SIDES
    return ("left",) if part.left_alone else ("right",)


class Opening:
    """The start of one part of a sign.

    `up` has the hands' postures from the part before, and `sides` the hands that any part uses.
    """

    def __init__(self, part: Part, up: Postures, sides: set[Side]) -> None:
        self.up = {side: posture._replace(location=None) for side, posture in up.items()}
        self.notes: list[str] = []
        self.approaches: dict[Side, Array] = {}  # to each hand's start from the target of its arrow
        start = self._start(part)
        self.unfolding = Unfolding(part, start)
        self.unfolding.start |= self._needed_hand(part, self.unfolding.strokes, start)
        self.stroke = self._stroke(part, self.unfolding)
        for side in sides - {*self.stroke.steps}:
            idle = _IDLE if side == "right" else mirrored_posture(_IDLE)
            self.stroke.steps[side] = Step(target=idle._replace(location=_ASIDE[side]))

    def _start(self, part: Part) -> Postures:
        setting, start, two = part.start, {}, len(sides_of(part)) == 2
        for side in sides_of(part):
            usual = _USUAL if side == "right" else mirrored_posture(_USUAL)
            usual = self.up.get(side, usual)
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
        if other(side) in self.up:
            return {other(side): self.up[other(side)]}
        if sites and all(map(on_arm, sites)):
            posture = _OFFERED_ELBOW if sites[0].name == "elbow" else _OFFERED
        else:
            self.notes.append("a description of the other hand, whose posture is guessed")
            posture = start[side]._replace(location=None)
            posture = posture if side == "right" else mirrored_posture(posture)
            if sites and sites[0].name in ("palm", "handback"):
                posture = _OFFERED_PALM if sites[0].name == "palm" else _OFFERED
        return {other(side): mirrored_posture(posture) if side == "right" else posture}

    def _stroke(self, part: Part, unfolding: Unfolding) -> Stroke:
        """The stroke that brings the hands to a part's start."""
        start, meeting = unfolding.start, part.start.constellation
        shared = len(start) == 2 and not (part.start.right.location or part.start.left.location)
        steps = {side: Step(target=posture, shared=shared) for side, posture in start.items()}
        given = part.start.both.location
        if len(start) == 2 and not part.both_move and given and given.sites:
            passive: Side = "right" if part.left_alone else "left"
            # A hand that only serves the other goes neither to the face nor onto an arm.
            if not on_body_or_space(given) or on_head(
                located(given, "right", (), False)["place"][0]
            ):
                steps = {side: step._replace(shared=False) for side, step in steps.items()}
                raised = _RAISED[passive] if given.sites[0].name == "elbow" else None
                steps[passive] = Step(target=start[passive]._replace(location=raised))
        opening = Stroke(measure("between_parts"), steps, meeting)
        first = unfolding.strokes[0] if unfolding.strokes else Stroke(0)
        for side, step in steps.items():
            going = first.steps.get(side, Step())
            hangs = step.target.fingers and step.target.fingers[2] < -0.6
            location = step.target.location or (_LOW[side] if hangs and not meeting else SPACE)
            aim = going.target.location
            if (
                aim
                and on_body_or_space(aim)
                and going.travels
                and not going.way.loop
                and not meeting
            ):
                # A hand that has no start of its own comes to its target along the arrow.
                nears = location.sites == aim.sites and aim.contact == "touch" != location.contact
                if (nears or not step.target.location) and (
                    aim.contact != "touch" or going.shift[1] > -1e-6
                ):
                    self.approaches[side] = -going.shift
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

    def leads(self) -> dict[Side, Array]:
        """How far each hand starts from its location, so that the movement is made around it."""
        opening, unfolding = self.stroke, self.unfolding
        strokes, leads = unfolding.strokes, dict(self.approaches)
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
