"""Role shift: the signer takes the part of a persona, who stands at a locus and faces the other side.

All above the waist turns as one piece, so whatever touches in a sign goes on touching.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.body import Body
from ..motion.roles import Side, sided
from ..motion.skeleton import Clip
from ..motion.vector import Array, X
from ..support.caches import remembered
from .space import Locus

_TURN = np.radians([20, 28])  # away from a locus that is near the middle, and one far to the side
_ASIDE = (0.15, 0.38)  # metres from the middle at which those hold
_MIDDLE = 0.04  # a locus within it has no side of its own
_LEAN, _GLANCE = np.radians(3), np.radians(6)  # towards the locus, and the eyes' further turn
_LOOK_DOWN, _HEIGHTS = np.radians([-12, 0, 0, 14]), (-0.4, -0.2, -0.05, 0.06)
_RETURN = 0.6  # the share of the way back that the body goes between two turns of one persona
_EYES = ("leftEye", "rightEye")


def waist(body: Body) -> str:
    """The role of the trunk's lowest bone above the hips, if it has one."""
    return next((role for role in ("spine", "chest", "upperChest") if role in body.roles), "")


@dataclass(frozen=True, eq=False)
class Persona:
    """Someone whose part the signer takes.

    Its own frame is the one in which it stands as the signer does, facing the viewer.
    """

    body: Body
    name: str
    trunk: Array  # rotation vectors, in the world
    eyes: Array

    @cached_property
    def _pivot(self) -> Array:
        return self.body.positions(self.body.stance, [waist(self.body)])[0, 0]

    def to_world(self, position: Array) -> Array:
        return self._pivot + quat.rotate(quat.from_vector(self.trunk), position - self._pivot)

    def to_own(self, position: Array) -> Array:
        return self._pivot + self.own_direction(position - self._pivot)

    def own_direction(self, direction: Array) -> Array:
        return quat.rotate(quat.from_vector(-self.trunk), direction)


@remembered(256)
def persona_at(body: Body, locus: Locus, dominant: Side) -> Persona:
    """The persona at a locus. One who stands high looks down, and one who stands low looks up."""
    left, _, up = body.to_own(locus.position) / body.size
    side = np.sign(left) if abs(left) > _MIDDLE else sided(dominant, X)[0]
    trunk = quat.from_euler(
        side * np.array([-np.interp(abs(left), _ASIDE, _TURN), 0, _LEAN]), "ZXY"
    )
    eyes = np.array([np.interp(up, _HEIGHTS, _LOOK_DOWN), 0, -side * _GLANCE])
    return Persona(
        body, locus.name, *quat.rotate(body.facing, np.array([quat.to_vector(trunk), eyes]))
    )


def _turned(body: Body, clip: Clip, roles: tuple[str, ...], by: Array) -> Clip:
    turn = quat.from_vector(by).reshape(-1, 1, 4)
    return body.with_bones(clip, roles, quat.mul(turn, body.bones(clip, roles)))


@remembered(2048)
def _taken(persona: Persona, clip: Clip) -> Clip:
    body = persona.body
    return _turned(body, _turned(body, clip, _EYES, persona.eyes), (waist(body),), persona.trunk)


@remembered(2048)
def _left(persona: Persona, clip: Clip) -> Clip:
    body = persona.body
    return _turned(body, _turned(body, clip, (waist(body),), -persona.trunk), _EYES, -persona.eyes)


def as_persona(persona: Persona | None, clip: Clip) -> Clip:
    return _taken(persona, clip) if persona else clip


def as_oneself(persona: Persona | None, clip: Clip) -> Clip:
    """The reverse of `as_persona`."""
    return _left(persona, clip) if persona else clip


@remembered(1024)
def signed_as(persona: Persona, sign: Performance) -> Performance:
    return replace(sign, clip=_taken(persona, sign.clip))


@remembered(256)
def seen_by(persona: Persona, locus: Locus) -> Locus:
    """A locus that goes with the body, as the addressee's does."""
    return replace(locus, position=persona.to_world(locus.position))


@remembered(256)
def between_turns(persona: Persona, transition: Clip) -> Clip:
    """A transition in which the signer comes most of the way out of the part, and goes back in."""
    share = _RETURN * np.sin(np.linspace(0, np.pi, len(transition)))[:, None] ** 2
    return _turned(persona.body, transition, (waist(persona.body),), -share * persona.trunk)
