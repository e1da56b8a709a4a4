"""The hand: its measurements, its joints, and the shapes that it makes.

Everything here is a left hand in the standard hand's axes: X along the fingers, Y towards the
little finger, Z out of the back. A *shape* is the rotation of each bone in those axes, as
(..., 5, 4, 4): from the thumb to the little finger, each a bone in the palm and three more.
The thumb has no bone in the palm, and leaves that slot unturned.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.caches import remembered
from . import quat
from .body import Body
from .roles import FINGERS, Side, digit_roles, finger_roles, palm_roles, sided
from .skeleton import Clip
from .vector import Array, X, Y, Z, angle_between, smoothstep

THUMB, INDEX, MIDDLE, RING, LITTLE = range(5)
_THUMB_ROLL = np.radians(40)  # the thumb's nail faces away from the fingers, not up
# How far each bone in the palm bends, and rolls towards the thumb, when the palm is fully cupped.
_CUP_BEND, _CUP_ROLL = np.radians([0, 2, 0, 10, 20]), np.radians([0, 5, 0, -9, -20])
_UNLIKE = np.radians(50)  # between the curls of two fingers that do different things

# A usual hand in palm lengths, for the bones that a rig lacks.
_USUAL_BASES = np.array(
    [[0.29, -0.19, -0.03], [1.0, -0.26, -0.04], [1.0, 0, 0], [0.94, 0.19, 0], [0.85, 0.37, -0.04]]
)
_USUAL_LENGTHS = np.array(
    [
        [0.41, 0.37, 0.29],
        [0.33, 0.24, 0.28],
        [0.4, 0.29, 0.28],
        [0.36, 0.26, 0.28],
        [0.27, 0.16, 0.2],
    ]
)
# The thickness of each digit's bones, as radii in palm lengths.
_RADII = np.array(
    [
        [0.15, 0.115, 0.098],
        [0.11, 0.095, 0.082],
        [0.11, 0.095, 0.082],
        [0.1, 0.09, 0.078],
        [0.095, 0.08, 0.07],
    ]
)
PALM_RADIUS = 0.16  # half the palm's thickness, in palm lengths


@dataclass(frozen=True, eq=False)
class Hand:
    """One hand's measurements."""

    palm: float  # from the wrist to the middle finger's base
    pivots: Array  # (5, 3): where the bones in the palm begin; at the bases if there are none
    bases: Array  # (5, 3): each digit's first joint
    lengths: Array  # (5, 3)

    @cached_property
    def radii(self) -> Array:
        return _RADII * self.palm

    def points(self, shape: Array) -> Array:
        """Each digit's three joints and its tip, as (..., 5, 4, 3)."""
        return self.pivots[:, None] + np.cumsum(quat.rotate(shape, self._bones), axis=-2)

    @cached_property
    def _bones(self) -> Array:
        return np.concatenate(
            [(self.bases - self.pivots)[:, None], self.lengths[..., None] * X], axis=1
        )

    def balls(self, shape: Array) -> Array:
        """The centres of balls that fill the hand: two along each of 15 bones, then the palm's."""
        axes = quat.to_matrix(quat.inverse(shape)).reshape(*shape.shape[:-3], -1, 3)
        pivots, ways = self._ways_to_balls
        return pivots + ways @ axes

    @cached_property
    def _ways_to_balls(self) -> tuple[Array, Array]:
        """Each ball's pivot, and how far it lies from there along each axis of each bone."""
        on_digits, in_palm = np.zeros((5, 3, 2, 5, 4, 3)), np.zeros((4, 4, 5, 4, 3))
        for digit, bone in np.ndindex(5, 3):
            on_digits[digit, bone, :, digit, : bone + 1] = self._bones[digit, : bone + 1]
            on_digits[digit, bone, :, digit, bone + 1] = self._digit_balls[digit, bone]
        for finger in range(4):
            in_palm[finger, :, INDEX + finger, 0] = self._palm_balls[finger]
        return (
            np.concatenate([self.pivots.repeat(6, axis=0), self.pivots[INDEX:].repeat(4, axis=0)]),
            np.concatenate([ways.reshape(-1, 60) for ways in (on_digits, in_palm)]),
        )

    @cached_property
    def pads(self) -> Array:
        """From each bone to the middle of its flesh, which lies to the inside."""
        return -Z * self.palm * np.array([[0.0, 0.01, 0.0], *[[0.07, 0.052, 0.025]] * 4])[..., None]

    @cached_property
    def _digit_balls(self) -> Array:
        along = self.lengths[..., None] * np.array([0.0, 0.5])
        along[:, 2, 1] = self.lengths[:, 2] - self.radii[:, 2]  # a fingertip's ball ends at the tip
        return along[..., None] * X + self.pads[:, :, None]

    @cached_property
    def _palm_balls(self) -> Array:
        """The palm is wider at its heel than its bones, and padded on the inside."""
        shares = np.array([[0.0, 0.25, 0], [0.3, 0.5, 0.3], [0.6, 0.76, 0.6], [0.9, 0.9, 0.9]])
        padding = self.palm * np.array([[0.0], [0.045], [0.06], [0.11]]) * Z
        return self.bases[INDEX:, None] * shares - padding - self.pivots[INDEX:, None]

    @cached_property
    def ball_radii(self) -> Array:
        palm = PALM_RADIUS * self.palm * np.tile([1.2, 1.25, 1.08, 0.88], 4)
        return np.concatenate([np.repeat(self.radii.ravel(), 2), palm])


def hand_roles(side: Side) -> list[str]:
    """The roles of a shape's bones. The first slot is left out, as the thumb has no palm bone."""
    return [r for f in FINGERS for r in (f"{side}{f}Palm", *finger_roles(side, f))][1:]


@remembered(64)
def measure_hand(body: Body, side: Side) -> Hand:
    role, digits = f"{side}Hand", digit_roles(side)
    palm = body.bone_length(role) or 0.095 * body.size
    positions = body.positions(body.stance, [role, *digits[::3], digits[0], *palm_roles(side)])[0]
    axes = body.bones(body.stance, [role])[0]
    bases, pivots = sided(
        side, quat.rotate(quat.inverse(axes), positions[1:] - positions[0])
    ).reshape(2, 5, 3)
    lengths = np.array([body.bone_length(bone) for bone in digits]).reshape(5, 3)
    for missing, nearest in _stand_ins(body, side):
        lengths[missing] = lengths[nearest]
    bases = np.where(lengths[:, :1] > 0, bases, _USUAL_BASES * palm)
    pivots = np.where([[f"{side}{finger}Palm" in body.roles] for finger in FINGERS], pivots, bases)
    return Hand(palm, pivots, bases, np.where(lengths > 0, lengths, _USUAL_LENGTHS * palm))


def thumb_bones(angles: Array) -> Array:
    """From the thumb's opposition, opening, two bends and roll, to (..., 3, 4).

    Opposition swings the thumb about the hand's length: 0 is beside the index finger and a quarter
    turn is in front of the palm. Opening is its angle from the hand's length.
    """
    opposition, opening, roll = angles[..., 0], angles[..., 1], angles[..., 4]
    base = quat.from_euler(np.stack([opposition, -opening, 0 * roll], axis=-1), "XZY")
    base = quat.mul(base, quat.about(X, roll + _THUMB_ROLL))
    bends = np.stack([0 * roll, angles[..., 2], angles[..., 2] + angles[..., 3]], axis=-1)
    return quat.mul(base[..., None, :], quat.about(Y, bends))


def shape_from_angles(thumb: Array, fingers: Array, cup: Array | float = 0.0) -> Array:
    """A shape from the thumb's 5 angles, and each finger's 3 bends and its spread, as (..., 4, 4)."""
    shape = np.empty((*thumb.shape[:-1], 5, 4, 4))
    shape[..., 0, :] = quat.mul(quat.about(Y, cup * _CUP_BEND), quat.about(X, cup * _CUP_ROLL))
    shape[..., THUMB, 1:, :] = thumb_bones(thumb)
    # Spreading after the bend fans straight fingers out, and leaves a fist closed.
    bent = quat.mul(
        quat.about(Z, fingers[..., 3:]), quat.about(Y, np.cumsum(fingers[..., :3], axis=-1))
    )
    shape[..., INDEX:, 1:, :] = quat.mul(shape[..., INDEX:, :1, :], bent)
    return shape


def blended_shapes(first: Array, second: Array, share: Array) -> Array:
    """Shapes part of the way between two, joint by joint, so that a fist opens the right way."""
    ends = [
        np.concatenate(
            [shape[..., :1, :], quat.relative(shape[..., :-1, :], shape[..., 1:, :])], axis=-2
        )
        for shape in (first, second)
    ]
    shapes = quat.slerp(ends[0], ends[1], share[..., None, None])
    for bone in range(1, 4):
        shapes[..., bone, :] = quat.mul(shapes[..., bone - 1, :], shapes[..., bone, :])
    return shapes


def shape_from_bones(bones: Array, side: Side) -> Array:
    """The shape, from the bone rotations of the hand and then of `hand_roles`."""
    return sided(side, quat.relative(bones[:, :1], bones)).reshape(-1, 5, 4, 4)


def shape_of(body: Body, clip: Clip, side: Side) -> Array:
    """The shape that a hand has in each frame."""
    return shape_from_bones(body.bones(clip, [f"{side}Hand", *hand_roles(side)]), side)


def _stand_ins(body: Body, side: Side) -> list[tuple[int, int]]:
    return [(FINGERS.index(a), FINGERS.index(b)) for a, b in body.finger_stand_ins(side).items()]


def _curls(shape: Array) -> Array:
    """How far each digit is bent, in radians over its first two joints, as (..., 5)."""
    along = quat.rotate(shape[..., :3, :], X)
    return angle_between(along[..., :-1, :], along[..., 1:, :]).sum(axis=-1)


def on_own_fingers(body: Body, side: Side, shape: Array) -> Array:
    """The shape for a hand that lacks fingers: the nearest one rises wherever a missing one would."""
    for missing, nearest in _stand_ins(body, side):
        curls, doubled = _curls(shape), shape.copy()
        doubled[..., nearest, 1:, :] = shape[..., missing, 1:, :]
        share = smoothstep(curls[..., nearest] - curls[..., missing], 0.3, _UNLIKE)
        shape = blended_shapes(shape, doubled, np.asarray(share))
    return shape


def digits_missed(body: Body, side: Side, shapes: Array) -> list[str]:
    """The digits that a hand lacks and that these shapes need, as they set them apart from the rest."""
    curls = _curls(shapes).reshape(-1, 5)
    missed = [
        missing
        for missing, nearest in _stand_ins(body, side)
        if (np.abs(curls[:, missing] - curls[:, nearest]) > _UNLIKE).mean() > 0.25
    ]
    thumb = [THUMB] * (finger_roles(side, "Thumb")[1] not in body.roles)
    return [FINGERS[digit] for digit in thumb + missed]


def digit_bones(body: Body, side: Side, hand: Array, shape: Array) -> Array:
    """The bone rotations of `hand_roles`, for a hand bone with the rotations (frames, 1, 4)."""
    return quat.mul(hand, sided(side, on_own_fingers(body, side, shape).reshape(-1, 20, 4)[:, 1:]))


def with_shape(body: Body, clip: Clip, side: Side, shape: Array) -> Clip:
    """Give a hand one shape, or one for each frame."""
    bones = digit_bones(body, side, body.bones(clip, [f"{side}Hand"]), shape)
    return body.with_bones(clip, hand_roles(side), bones)
