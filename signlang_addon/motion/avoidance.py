"""Lead hands and forearms around the head, the trunk and each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import quat
from .arm import with_wrist_at
from .body import Body
from .contacts import ALONG_FOREARM, FOREARM_RADII, eased
from .reaching import placed_hands
from .roles import FINGERS, SIDES, Side, arm_roles, other, sided
from .skeleton import Clip, World
from .skin import Skin
from .vector import Array, X, Y, cross, distances, dot, length, smoothstep, unit

_TOLERANCE = 0.001
_MARGIN = 0.004  # A push leaves this gap, since the balls only roughly match the skin.
_SWINGS_AN_ARM = np.radians(5)  # a turn of the chest that may take a hanging arm into the hip


@dataclass(frozen=True)
class Arms:
    """Both forearms and hands through a clip, as balls: the forearm's first."""

    body: Body
    clip: Clip
    both_move: bool = False  # whether an arm that only sways counts as moving too

    @cached_property
    def world(self) -> World:
        return self.clip.world()

    @cached_property
    def joints(self) -> dict[Side, Array]:
        """Shoulder, elbow and wrist, as (frames, 3, 3)."""
        return {side: self.body.landmarks(self.world, arm_roles(side)) for side in SIDES}

    @cached_property
    def balls(self) -> dict[Side, tuple[Array, Array]]:
        found = {}
        for side, hand in placed_hands(self.body, self.world).items():
            _, elbow, wrist = self.joints[side].swapaxes(0, 1)
            forearm = elbow[:, None] + (wrist - elbow)[:, None] * ALONG_FOREARM[:, None]
            found[side] = (
                np.concatenate([forearm, hand.balls], axis=1),
                np.concatenate([FOREARM_RADII * self.body.size, hand.hand.ball_radii]),
            )
        return found

    @cached_property
    def skin(self) -> Skin:
        return Skin.of(self.body, self.world)

    def moves(self, side: Side) -> bool:
        """Whether an arm does more than sway."""
        tips = self.body.landmarks(
            self.world,
            [
                f"{side}LowerArm",
                f"{side}Hand",
                *(f"{side}{finger}Distal:end" for finger in FINGERS),
            ],
        )
        chest = self.world.rotations[[0, -1], self.body.roles[self.body.top]]
        swung = abs(dot(*chest)) < np.cos(_SWINGS_AN_ARM / 2)
        return bool(self.both_move or swung or np.ptp(tips, axis=0).max() > 0.035 * self.body.size)

    @cached_property
    def _rough(self) -> dict[Side, Array]:
        """The centres of a few large balls that roughly cover each forearm and hand."""
        parts = ["LowerArm:middle", "Hand", "Hand:end"]
        parts += [f"{digit}Distal" for digit in ("Thumb", "Index", "Middle", "Little")]
        return {side: self.body.landmarks(self.world, [side + p for p in parts]) for side in SIDES}

    def _far_apart(self) -> bool:
        return bool(distances(*self._rough.values()).min() > 0.14 * self.body.size)

    def far_from_everything(self, sides: list[Side]) -> bool:
        """A cheap test, which spares most transitions the check of every ball."""
        points = np.concatenate([self._rough[side] for side in sides], axis=1)
        return self._far_apart() and self.skin.clearance(points)[0].min() > 0.05 * self.body.size

    def keep_apart(self, room: float) -> bool:
        """Whether the arms always have `room` metres between them, on a body of usual size."""
        return self._far_apart() or self.in_each_other.max() < -room * self.body.size

    def deepest(self) -> Array:
        """In each frame, how far an arm is inside the body or the other arm."""
        depths = [self.in_body(side)[0].max(axis=1) for side in SIDES]
        depths += [] if self._far_apart() else [self.in_each_other.max(axis=(1, 2))]
        return np.max(depths, axis=0)

    def in_body(self, side: Side) -> tuple[Array, Array]:
        """How deep each ball is in the head or the trunk, and the way out."""
        centres, radii = self.balls[side]
        gaps, normals = self.skin.clearance(centres)
        return radii - gaps, normals

    @cached_property
    def in_each_other(self) -> Array:
        """How deep each of the right arm's balls is in each of the left's."""
        (right, right_radii), (left, left_radii) = (self.balls[side] for side in SIDES)
        return right_radii[:, None] + left_radii - distances(right, left)


def cleared(arms: Arms, pressed: float | None = None, aimed: tuple[Side, ...] = ()) -> Clip:
    """Move the arms out of the body and out of each other.

    By default the clip is a transition, whose first and last frames stay as they are. Given
    `pressed`, the depth to which a hand may stay pressed in, it is a sign and every frame may
    change. The wrists on the `aimed` sides are moved only after other ways have failed.
    """
    body, clip, whole = arms.body, arms.clip, pressed is not None
    moving = [side for side in SIDES if whole or arms.moves(side)]
    if not whole and (len(clip) < 3 or not moving or arms.far_from_everything(moving)):
        return clip
    # A transition may begin or end in a contact that belongs to a sign. That depth is allowed at
    # the end, and less of it further from there.
    progress = np.linspace(0, 1, len(clip))

    def excess(depths: Array) -> Array:
        if pressed is not None:
            return depths - pressed
        ends = np.maximum(depths[[0, -1]], 0)
        near = (1 - smoothstep(np.stack([progress, 1 - progress]), 0, 0.6)).reshape(
            2, -1, *[1] * (depths.ndim - 1)
        )
        return depths - np.maximum(ends[0] * near[0], ends[1] * near[1])

    taper = smoothstep(np.minimum(progress, 1 - progress) + whole, 0, 0.3)[:, None]
    ways: dict[str, Array] = {}  # each obstacle is passed on one side, chosen once
    for tries in range(12):
        free = [side for side in moving if side not in aimed or tries > 5] or moving
        pushes = {side: np.zeros((len(clip), 3)) for side in SIDES}
        swivels = {}
        for side in moving:
            depths, normals = arms.in_body(side)
            if (depths := excess(depths)).max() > _TOLERANCE:
                pushes[side], swivels[side] = _out_of_the_body(arms, side, depths, normals, ways)
                pushes[side] *= side not in aimed or tries > 5
        if (depths := excess(arms.in_each_other)).max() > _TOLERANCE:
            _apart(arms, depths, free, pushes, ways)
        if not swivels and not any(push.any() for push in pushes.values()):
            break
        for side, push in pushes.items():
            if push.any() or side in swivels:
                swivel = _smoothed(swivels.get(side, 0 * progress)[:, None] * X, taper, clip.fps)[
                    :, 0
                ]
                clip = with_wrist_at(
                    body,
                    clip,
                    side,
                    arms.joints[side][:, 2] + _smoothed(push, taper, clip.fps),
                    swivel=swivel,
                )
        arms = Arms(body, clip)
    return clip


def _smoothed(pushes: Array, taper: Array, fps: float) -> Array:
    """Pushes that come and go gently, and are nothing at the ends."""
    return eased(pushes / np.maximum(taper, 0.4), fps, 0.15) * taper if pushes.any() else pushes


def _out_of_the_body(
    arms: Arms, side: Side, depths: Array, normals: Array, ways: dict[str, Array]
) -> tuple[Array, Array]:
    """A push for the wrist, and an outward turn for the elbow."""
    sunk = np.where(depths > _TOLERANCE, depths + _MARGIN * arms.body.size, 0)
    shares = np.concatenate([ALONG_FOREARM, np.ones(depths.shape[1] - len(ALONG_FOREARM))])
    if side not in ways:  # Hands pass in front of the body, where signing is done.
        ahead = quat.rotate(arms.body.facing, sided(side, 0.25 * X - Y))
        ways[side] = unit(unit(np.einsum("fb,fbi->i", sunk, normals)) + 0.8 * ahead)
    push = (
        sunk * (shares > 0.3) / np.maximum(shares, 0.6) / np.maximum(normals @ ways[side], 0.5)
    ).max(axis=1)
    shoulder, elbow, wrist = arms.joints[side].swapaxes(0, 1)
    lever = np.maximum(
        length(cross(unit(wrist - shoulder), elbow - shoulder)), 0.08 * arms.body.size
    )
    return push[:, None] * ways[side], np.minimum((sunk * (shares < 0.6)).max(axis=1) / lever, 0.3)


def _apart(
    arms: Arms, depths: Array, moving: list[Side], pushes: dict[Side, Array], ways: dict[str, Array]
) -> None:
    right, left = (arms.balls[side][0] for side in SIDES)
    frames, a, b = np.nonzero(depths > _TOLERANCE)
    between = right[frames, a] - left[frames, b]
    if "arms" not in ways:
        centres = right[frames, 5:].mean(axis=1) - left[frames, 5:].mean(axis=1)
        ways["arms"] = unit(
            unit(depths[frames, a, b] @ unit(between)) + 0.7 * unit(centres.mean(axis=0))
        )
    way, clear = ways["arms"], length(between) + depths[frames, a, b] + _MARGIN * arms.body.size
    along = between @ way
    needed = np.zeros(len(right))
    np.maximum.at(
        needed, frames, np.sqrt(np.maximum(along**2 - dot(between, between) + clear**2, 0)) - along
    )
    # The hand that would be pushed towards the body gives way less.
    outward = float(way @ quat.rotate(arms.body.facing, -Y))
    shares = {"right": 0.5 + 0.5 * outward, "left": 0.5 - 0.5 * outward}
    for side in moving:
        share = shares[side] if other(side) in moving else 1.0
        pushes[side] += needed[:, None] * way * share * (1 if side == "right" else -1)
