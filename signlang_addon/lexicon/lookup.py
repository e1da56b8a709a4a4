"""Compare signs by handshape, orientation, place and movement, whatever the skeleton and tempo."""

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.hand import INDEX, LITTLE, MIDDLE, THUMB, Hand, measure_hand, shape_of
from ..motion.roles import SIDES, Side, sided
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..motion.vector import Array, X, Z, length, smoothstep
from .entries import Entry
from .perform import in_out
from .trim import signing_hands

STEPS = 10  # poses that stand for a sign
# A path larger than this many metres counts by its form alone, since signers differ in its size.
_SMALL_MOVEMENT = 0.04


def sign_signature(entry: Entry, take: Take) -> Array:
    first, last = in_out(entry, take)
    sign = take.clip[round(first * take.clip.fps) : round(last * take.clip.fps) + 1]
    hands = signing_hands(take, first, last)
    return signature(take.body, sign, hands[::-1] if take.left_handed else hands)


def signature(body: Body, clip: Clip, hands: tuple[Side, ...]) -> Array:
    """A sign as (STEPS, features), alike for a left-handed signer. `clip` is the sign alone."""
    poses = clip.sampled(_even_in_movement(body, clip, hands), clip.fps)
    features = [_hand_features(body, poses, side) for side in hands]
    second = np.zeros((STEPS, 1 + features[0].shape[1]))
    if len(hands) == 2:
        second[:, 0], second[:, 1:] = 1.0, 0.5 * features[1]
    return np.concatenate([features[0], second], axis=1).astype(np.float32)


def _even_in_movement(body: Body, clip: Clip, hands: tuple[Side, ...]) -> Array:
    """Times that divide the hands' travel evenly, so that holds and tempo do not count."""
    names = [
        side + part for side in hands for part in ("Hand", "IndexDistal:end", "LittleDistal:end")
    ]
    steps = length(np.diff(body.positions(clip, names), axis=0)).mean(axis=1) / body.size
    travel = np.concatenate([[0], np.cumsum(steps + 0.03 / len(clip))])
    return np.interp(np.linspace(0, travel[-1], STEPS), travel, np.arange(len(clip)) / clip.fps)


def _hand_features(body: Body, poses: Clip, side: Side) -> Array:
    chest, hand = body.bones(poses, [body.top, f"{side}Hand"]).swapaxes(0, 1)
    turn = sided(side, quat.relative(chest, hand))
    places = body.positions(poses, [f"{side}Hand:end", *(f"{s}UpperArm" for s in SIDES)])
    knuckles = places[:, 0] - places[:, 1:].mean(axis=1)
    path = sided(side, quat.rotate(quat.inverse(chest), knuckles)) / body.size
    middle = np.broadcast_to(path.mean(axis=0), path.shape)
    extent = np.sqrt(((path - middle) ** 2).sum(axis=1).mean())
    parts = [
        _shape_features(measure_hand(body, side), shape_of(body, poses, side)),
        0.7 * quat.rotate(turn, X),
        0.33 * quat.rotate(turn, Z),
        0.5 * (path - middle) / np.hypot(extent, _SMALL_MOVEMENT),
        1.5 * middle,
    ]
    return np.concatenate(parts, axis=1)


def _shape_features(hand: Hand, shape: Array) -> Array:
    """What tells handshapes apart, in terms that do not depend on the hand's proportions."""
    points = hand.points(shape)
    fingers = points[:, INDEX:] - points[:, INDEX:, :1]
    tips = fingers[:, :, 3] / hand.lengths[INDEX:].sum(axis=1)[:, None]
    first_bones = fingers[:, :, 1] / hand.lengths[INDEX:, :1]
    # Fingers are spread, together or crossed only as far as both are stretched out.
    out = np.clip(length(tips) * 2 - 1, 0, 1)
    spread = np.diff(tips[..., 1], axis=1) * out[:, 1:] * out[:, :-1]
    width = hand.bases[LITTLE, 1] - hand.bases[INDEX, 1]
    thumb = (points[:, THUMB, 3] - hand.bases[MIDDLE]) / (hand.palm, 1.6 * width, hand.palm)
    pinch = np.exp(-length(points[:, INDEX:, 3] - points[:, THUMB, 3:]) / (0.4 * hand.palm))
    crossed = smoothstep(-spread[:, :1], 0.05, 0.3)
    bends = (0.6 * tips, 0.16 * first_bones, 0.5 * np.diff(tips, axis=1))
    flat = [part[..., ::2].reshape(len(shape), -1) for part in bends]
    weighted = [0.3 * length(tips), 1.6 * spread, 0.8 * crossed, 0.96 * thumb, 0.8 * pinch]
    return np.concatenate([*flat, *weighted], axis=1)


def distances(wanted: Array, known: Array) -> Array:
    """From one signature to each of many, letting the steps of one slip against the other's."""
    flat = known.reshape(-1, known.shape[-1])
    squares = (flat**2).sum(axis=1)[:, None] + (wanted**2).sum(axis=1) - 2 * flat @ wanted.T
    apart = np.sqrt(np.maximum(squares, 0)).reshape(len(known), STEPS, STEPS).transpose(1, 2, 0)
    cost = np.full((STEPS + 1, STEPS + 1, len(known)), np.inf)
    cost[0, 0] = 0
    for i, j in np.ndindex(STEPS, STEPS):  # dynamic time warping, for all signs at once
        slipped = np.minimum(cost[i, j + 1], cost[i + 1, j]) + apart[i, j]
        cost[i + 1, j + 1] = np.minimum(cost[i, j] + 2 * apart[i, j], slipped)
    return cost[-1, -1] / (2 * STEPS)
