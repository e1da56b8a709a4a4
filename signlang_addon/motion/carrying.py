"""Move the trunk and the head under hands that go on doing what they did.

A hand on the trunk or the head goes along with it. Any other stays where it is in space, though a
hanging one rises and falls with its shoulder. Hands that are together do the same as each other, so
whatever touched goes on touching.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import quat
from .arm import with_wrists_at
from .body import Body
from .roles import FINGERS, SIDES, Side, other
from .skeleton import Clip, World
from .skin import Skin
from .vector import Array, distances, length, smoothstep

# Metres on a body of usual size: up to the first a joint counts as touching, and from the second as free.
_AT_THE_HEAD, _ON_THE_TRUNK = (0.065, 0.13), (0.035, 0.09)
_TOGETHER, _TOUCHING = (0.06, 0.14), (0.025, 0.04)
_ELBOW = 0.045  # its radius
_HANGING = (-0.44, -0.36)  # the wrist's height above the shoulder
_OF_A_HAND = (
    "Hand",
    "Hand:middle",
    *(f"{finger}Distal:end" for finger in FINGERS),
    "IndexIntermediate",
    "LittleProximal",
)
_WRISTS = tuple(f"{side}Hand" for side in SIDES)
_TRUNK, _EYES = ("spine", "chest", "upperChest"), ("leftEye", "rightEye")


@dataclass(frozen=True)
class Hands:
    """What the hands of a clip are near to, from 0 to 1 in each frame."""

    body: Body
    clip: Clip

    @cached_property
    def world(self) -> World:
        return self.clip.world()

    @cached_property
    def points(self) -> dict[Side, Array]:
        """A few joints of each hand, the wrist first."""
        return {
            side: self.body.landmarks(self.world, [side + part for part in _OF_A_HAND])
            for side in SIDES
        }

    @cached_property
    def _apart(self) -> Array:
        forearms = self.body.landmarks(self.world, [f"{side}LowerArm:middle" for side in SIDES])
        right, left = (
            np.concatenate([self.points[side], forearms[:, [number]]], axis=1)
            for number, side in enumerate(SIDES)
        )
        return distances(right, left).min(axis=(1, 2)) / self.body.size

    @cached_property
    def _gaps(self) -> dict[Side, Array]:
        """From each hand to the head and to the trunk or the other elbow, as (frames, 2)."""
        skin, points = Skin.of(self.body, self.world), np.stack(list(self.points.values()), axis=1)
        elbows = self.body.landmarks(self.world, [f"{other(side)}LowerArm" for side in SIDES])
        head, trunk = (hull.clearance(points)[0] for hull in (skin.head, skin.trunk))
        trunk = np.minimum(trunk, length(points - elbows[:, :, None]) - _ELBOW * self.body.size)
        gaps = np.stack([head, trunk], axis=-1).min(axis=2) / self.body.size
        return dict(zip(SIDES, gaps.swapaxes(0, 1), strict=True))

    @cached_property
    def together(self) -> Array:
        return 1 - smoothstep(self._apart, *_TOGETHER)

    @cached_property
    def hanging(self) -> dict[Side, Array]:
        shoulders = self.body.landmarks(self.world, [f"{side}UpperArm" for side in SIDES])[..., 2].T
        return {
            side: 1 - smoothstep((self.points[side][:, 0, 2] - height) / self.body.size, *_HANGING)
            for side, height in zip(SIDES, shoulders, strict=True)
        }

    @cached_property
    def on(self) -> dict[Side, Array]:
        """For each hand, how far it lies on the head and on the trunk, of which the hips are no part."""
        touching, free = np.transpose([_AT_THE_HEAD, _ON_THE_TRUNK])
        return {
            side: (1 - smoothstep((gaps - touching) / (free - touching)))
            * (1 - self.hanging[side])[:, None]
            for side, gaps in self._gaps.items()
        }

    @property
    def room_to_nod(self) -> Array:
        """A full nod would press an arm whose hand is at the head into the chest."""
        return 1 - 0.6 * np.maximum(*(self.on[side][:, 0] for side in SIDES))

    def loose(self, sides: tuple[Side, ...]) -> Array:
        """How far these hands are free to shift together without leaving anything that they touch."""
        gaps = [self._gaps[side].min(axis=1) for side in sides]
        gaps += [self._apart - _TOGETHER[0] / 2] * (len(sides) == 1)
        return smoothstep(np.min(gaps, axis=0), *_TOUCHING)

    def riding(self, side: Side, free: tuple[Side, ...] = ()) -> Array:
        """How far a hand goes along with the head and with the trunk, which add up to 1 at most."""
        own, others = (self.on[each] * (each not in free) for each in (side, other(side)))
        head, trunk = np.maximum(own, others * self.together[:, None]).T
        return np.stack([head, trunk * (1 - head)], axis=-1)


def carried(
    hands: Hands,
    trunk: Array | None = None,
    head: Array | None = None,
    shoulders: dict[Side, Array] | None = None,
    shifts: dict[Side, Array] | None = None,
    free: tuple[Side, ...] = (),
    gazing: bool = True,
) -> Clip:
    """The clip with its trunk, head and clavicles turned, and its wrists shifted.

    The turns are rotation vectors in the world for each frame, and the head's does not add to the
    trunk's. The hands in `free` never go along. If the eyes are `gazing`, they keep their direction.
    """
    body, clip, zero = hands.body, hands.clip, np.zeros((len(hands.clip), 3))
    trunk, head = (zero if turn is None else turn for turn in (trunk, head))
    spine = [role for role in _TRUNK if role in body.roles]
    trunk = trunk if spine else zero
    turns = {role: trunk * (count + 1) / len(spine) for count, role in enumerate(spine)}
    turns |= {"neck": (trunk + head) / 2, "head": head} | dict.fromkeys(_EYES * gazing, zero)
    turns |= {f"{side}Shoulder": trunk + turn for side, turn in (shoulders or {}).items()}
    roles = [role for role in turns if role in body.roles]
    vectors = np.stack([turns[role] for role in roles], axis=1) if roles else zero[:, :0]
    if vectors.any():
        bones = body.bones_in(hands.world.rotations, roles)
        clip = body.with_bones(
            clip, roles, quat.mul(quat.from_vector(vectors), bones), hands.world.rotations
        )
    carriers = ["head" if "head" in body.roles else body.top, body.top]
    moves = np.stack([head if "head" in body.roles else trunk, trunk], axis=1)
    was = body.landmarks(hands.world, carriers)
    world = hands.world if clip is hands.clip else clip.world(body.joints([*carriers, *_WRISTS]))
    now, goals, facings = body.landmarks(world, [*carriers, *_WRISTS]), {}, {}
    for number, side in enumerate(SIDES):
        shares, wrist = hands.riding(side, free)[..., None], hands.points[side][:, :1]
        goal = wrist[:, 0] + (shifts or {}).get(side, 0)
        facing = body.bones_in(hands.world.rotations, [f"{side}Hand"])[:, 0]
        if shares.any() and moves.any():
            along = now[:, :2] + quat.rotate(quat.from_vector(moves), wrist - was) - wrist
            goal += (along * shares).sum(axis=1)
            facing = quat.mul(quat.from_vector((moves * shares).sum(axis=1)), facing)
        if side not in free:
            goal[:, 2] += (now[:, 2 + number, 2] - wrist[:, 0, 2]) * hands.hanging[side]
        if length(goal - now[:, 2 + number]).max() > 1e-4 * body.size:
            goals[side], facings[side] = goal, facing
    return with_wrists_at(body, clip, goals, facings, world=world)
