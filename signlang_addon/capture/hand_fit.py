"""Fit a hand, with a hand's joints and ranges, to MediaPipe's 21 points.

What the picture shows is trusted far more than the guessed depth, and the fingers' lengths supply
much of the rest. Everything is a left hand, as in `motion.hand`.
"""

from dataclasses import dataclass

import numpy as np

from ..motion import quat
from ..motion.contacts import with_thumb_contact
from ..motion.filtering import bridged, denoised, mended_rotations, smoothed, without_spikes
from ..motion.hand import Hand
from ..motion.handshapes import handshape_angles, handshape_names, shape_at
from ..motion.solve import least_squares
from ..motion.vector import Array, X, Y, cross, length, smoothstep
from ..support.caches import remembered

# Where MediaPipe puts its points on a hand, in palm lengths, from their medians in 546 recordings.
_BASES = np.array(
    [[0.27, -0.23, -0.18], [1.0, -0.24, -0.02], [1.0, 0, 0], [0.93, 0.22, 0], [0.82, 0.44, -0.02]]
)
_LENGTHS = np.array(
    [
        [0.41, 0.33, 0.27],
        [0.45, 0.28, 0.23],
        [0.5, 0.3, 0.24],
        [0.46, 0.28, 0.23],
        [0.37, 0.22, 0.19],
    ]
)
_WRIST = np.array([0.0, 0.08, -0.05])
_SEEN = Hand(1.0, _BASES, _BASES, _LENGTHS)
_DEPTH_GAIN = 1.35  # MediaPipe's hands are too flat by this much
_ERRORS = np.array([0.04, 0.14, 0.04])  # of a point across, in depth and up, in palm lengths

# For each of `shape_at`'s angles, in degrees: the least, the usual and the most, the expected
# deviation from the usual, and the expected deviation from a known handshape.
_THUMB = [
    [-5, 40, 110, 60, 14],
    [8, 40, 75, 40, 10],
    [-15, 20, 65, 35, 14],
    [-20, 15, 85, 45, 18],
    [-35, 0, 35, 12, 10],
]
_FINGER = [[-20, 25, 100, 90, 10], [0, 40, 112, 120, 12], [-5, 20, 80, 90, 14], [-28, 0, 30, 20, 4]]
_LEAST, _USUAL, _MOST, _SURPRISE, _VARIATION = np.radians(
    [*_THUMB, *_FINGER * 4, [0, 10, 57, 15, 8]]
).T
_DOUBT = 8.0  # Misfits are divided by this, since the points' errors are not independent.
# A known handshape still counts if it fits at most this much worse than the free fit.
_UNKNOWN = 12.0
_BLOCK = 40


def _model(angles: Array) -> Array:
    """The 21 points in the hand's axes."""
    points = np.empty((*angles.shape[:-1], 21, 3))
    points[..., 0, :] = _WRIST
    points[..., 1:, :] = _SEEN.points(shape_at(angles)).reshape(*angles.shape[:-1], 20, 3)
    return points


@remembered(1)
def _known() -> Array:
    return np.array([handshape_angles(name, _SEEN) for name in handshape_names()])


def _first_guess(points: Array) -> tuple[Array, Array, Array]:
    """The palm's rotation and length, and the angles, as the points' own depth has them."""
    along = points[:, 9] - points[:, 0]
    rotation = quat.from_axes(
        along + 1e-9 * X, cross(along, points[:, 17] - points[:, 5]) + 1e-9 * Y
    )
    digits = quat.rotate(quat.inverse(rotation)[:, None], points[:, 1:]).reshape(-1, 5, 4, 3)
    bones = np.diff(digits, axis=2)
    palm = (length(bones).sum(axis=(1, 2)) + 3 * length(along)) / (_LENGTHS.sum() + 3)
    angles = np.tile(_USUAL, (len(points), 1))
    # A bone of a fist points back at the wrist, so its angle runs on past half a turn.
    back = np.array([1.6, 1.2, 0.9])
    tilts = (np.arctan2(-bones[:, 1:, :, 2], bones[:, 1:, :, 0]) + back) % (2 * np.pi) - back
    fingers = angles[:, 5:21].reshape(-1, 4, 4)
    fingers[..., :3] = np.diff(tilts, axis=-1, prepend=0)
    angles[:, 5:21] = fingers.reshape(-1, 16)
    return rotation, palm, np.clip(angles, _LEAST, _MOST)


@dataclass(frozen=True)
class _BlockFit:
    """The fit of a block of frames.

    A solution is a rotation vector from `rotation`, the logarithm of a scale, and the hand's
    angles.
    """

    goal: Array
    rotation: Array

    def miss(self, solution: Array, model: Array) -> Array:
        turn = quat.to_matrix(quat.mul(self.rotation, quat.from_vector(solution[..., :3])))
        miss = np.exp(solution[..., 3:4, None]) * (model @ turn.swapaxes(-1, -2)) - self.goal
        return ((miss - miss.mean(axis=-2, keepdims=True)) / _ERRORS).reshape(*miss.shape[:-2], -1)

    def solved(self, start: Array, steps: int, like: Array, likeness: Array) -> Array:
        def residuals(trial: Array) -> Array:
            own = trial[..., 4:]
            knuckle, middle, end, spread = (own[..., 5 + joint : 21 : 4] for joint in range(4))
            terms = [
                self.miss(trial, _model(own)),
                (own - _USUAL) / _SURPRISE,
                (own - like) / _VARIATION * likeness * 2,
                (own - np.clip(own, _LEAST, _MOST)) / 0.04,
                (end - 0.6 * middle) / 0.25,  # tendons tie the two outer joints together
                spread * np.maximum(knuckle, 0) / 0.2,  # bent knuckles cannot spread
            ]
            return np.concatenate(terms, axis=-1)

        return least_squares(residuals, start, steps)

    def misfits(self, solution: Array) -> Array:
        """How much worse each known handshape fits than the solution, when turned and scaled freely."""
        placed, own = solution[:, :4], _model(solution[:, 4:])
        now = self.miss(placed, own)
        slopes = (self.miss(placed + 1e-4 * np.eye(4)[:, None], own) - now).transpose(1, 2, 0)
        free = np.linalg.qr(slopes)[0]
        known = self.miss(placed, _model(_known())[:, None]).swapaxes(0, 1)
        return (
            (known**2).sum(axis=-1)
            - ((known @ free) ** 2).sum(axis=-1)
            - (now**2).sum(axis=-1)[:, None]
        )


def _fitted(points: Array, fps: float) -> tuple[Array, Array]:
    """Fit freely. Then, where a known handshape fits nearly as well, let it settle what is unclear."""
    rotation, palm, angles = _first_guess(points)
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(points), _BLOCK)]
    fits = [
        (some, _BlockFit(points[some] / palm[some, None, None], rotation[some])) for some in blocks
    ]
    found, misfits = np.hstack([np.zeros((len(points), 4)), angles]), []
    for some, fit in fits:
        found[some] = fit.solved(found[some], 5, _USUAL, np.zeros(1))
        misfits.append(fit.misfits(found[some]) / _DOUBT)
    costs = smoothed(np.minimum(np.concatenate(misfits), 4 * _UNKNOWN), fps, 0.1)
    weights = np.exp(-(costs - np.minimum(costs.min(axis=1, keepdims=True), _UNKNOWN)) / 2)
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    likeness = 1 - smoothstep(costs.min(axis=1, keepdims=True), _UNKNOWN, 2 * _UNKNOWN)
    for some, fit in fits:
        found[some] = fit.solved(found[some], 3, shares[some] @ _known(), likeness[some])
    return quat.mul(rotation, quat.from_vector(found[:, :3])), found[:, 4:]


def fit_hand(points: Array, seen: Array, fps: float, hand: Hand) -> tuple[Array, Array]:
    """The rotation and the shape of `hand` in every frame, for (frames, 21, 3) points of a left hand."""
    rotations, angles = quat.identity(len(seen)), np.zeros((len(seen), len(_USUAL)))
    rotations[seen], angles[seen] = _fitted(points[seen] * (1, _DEPTH_GAIN, 1), fps)
    steady = bridged(angles, without_spikes(angles, seen, 1.5), fps)
    angles = np.clip(denoised(steady[..., None], fps, np.radians(4))[..., 0], _LEAST, _MOST)
    rotations = mended_rotations(rotations, seen, fps, np.radians(4))
    return rotations, with_thumb_contact(_SEEN, hand, shape_at(angles))
