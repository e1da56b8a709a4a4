"""A hand in the frames between its keys."""

from dataclasses import replace

import numpy as np

from ...motion import quat
from ...motion.arm import WRIST_LIMITS, forearm_bone, wrist_angles
from ...motion.hand import blended_shapes
from ...motion.roles import Side, sided
from ...motion.vector import Array, X, Y, dot, length, smoothstep
from .keys import NEAREST, Key, KeyedSign, Loop, Wave
from .limb import Inside, Limb, between_parts, part_of, stacked

_WOBBLES, _WIGGLES = 3.4, 4.0  # a second
_WIGGLE = np.radians(17)
_SWELL = 0.1  # seconds in which a wobble or a wiggle sets in


def key_frames(sign: KeyedSign, side: Side) -> Array:
    return np.array([round(key.seconds * sign.fps) for key in sign.keys(side)])


def around(loop: Loop, shares: Array) -> Array:
    """From a loop's start to where the hand is after these shares of it."""
    angle, size = 2 * np.pi * loop.turns * shares[:, None], 1 + loop.growth * shares[:, None]
    inwards = np.array(loop.inwards)
    return inwards + size * (np.array(loop.onwards) * np.sin(angle) - inwards * np.cos(angle))


def in_range(limb: Limb) -> Limb:
    """With the easiest elbow, and turned about its pivot until the wrist is within its range."""
    side, reacher = limb.reacher.side, limb.reacher
    for attempt in range(4):
        wrist = sided(side, limb.wrist)
        swivel = reacher.arm.swivel(
            wrist - reacher.shoulder_for(wrist)[1], sided(side, limb.rotation)
        )[0]
        limb = replace(limb, swivel=swivel)
        held = limb.armed(in_range=attempt < 3)
        if held.rotation is limb.rotation:
            break
        limb = limb.rotated(held.rotation)
    return replace(limb, joints=held.joints)


def travelled(sign: KeyedSign, limbs: list[Limb], frames: Array) -> Limb:
    """The hand in these frames, which are in order, from its poses at its keys."""
    side = limbs[0].reacher.side
    keys, at = sign.keys(side), key_frames(sign, side)
    ends = np.minimum(np.searchsorted(at, frames), len(at) - 1)
    keyed = stacked(limbs)
    wrist, rotation, pivot, swivel, joints = (
        own[ends] for own in (keyed.wrist, keyed.rotation, keyed.pivot, keyed.swivel, keyed.joints)
    )
    shape = limbs[0].inside.shape
    if any(key.pose.shape != keys[0].pose.shape or key.way.wiggle for key in keys):
        shape = np.concatenate([limb.inside.shape for limb in limbs])[ends]
    points = np.concatenate([limb.point for limb in limbs])[ends]
    for end in range(1, len(keys)):
        span = slice(*np.searchsorted(frames, [at[end - 1] + 1, at[end]]))
        first, last, key = limbs[end - 1], limbs[end], keys[end]
        if span.start >= span.stop or (
            first is last and not (key.way.loop or key.way.wave or any(key.way.arc))
        ):
            continue
        t = (frames[span, None] - at[end - 1]) / (at[end] - at[end - 1])
        points[span], share = _path(keys, limbs, end, t, by_name=not sign.loose)
        swivel[span] = first.swivel + (last.swivel - first.swivel) * share
        if (first.rotation != last.rotation).any():
            rotation[span] = _turning(first, last, share)
        if key.pose.shape != keys[end - 1].pose.shape:
            shape[span] = blended_shapes(first.inside.shape, last.inside.shape, share)
            if not sign.loose:
                pivot[span] = between_parts(last.reacher.hand, shape[span], key.pose.part)[0]
    seconds = frames / sign.fps
    for first_key, last_key in _runs(keys, "wobble"):
        rotation = quat.mul(
            rotation,
            sided(side, _wobbling(limbs[last_key], keys[first_key : last_key + 1], seconds)),
        )
    for first_key, last_key in _runs(keys, "wiggle"):
        _wiggle(shape, limbs[last_key], keys[first_key : last_key + 1], seconds)
    hand = limbs[0].inside.filled
    inside = (
        limbs[0].inside
        if shape is limbs[0].inside.shape
        else Inside(shape, hand.balls(shape), hand)
    )
    limb = Limb(limbs[0].reacher, inside, wrist, rotation, pivot, swivel, joints)
    limb = limb.moved(points - limb.point)
    pivots = keyed.pivot
    if sign.loose and (pivots != pivots[0]).any():
        # A hand that is turned into its wrist's range would leap if its pivot did.
        gliding = np.stack([np.interp(frames, at, own) for own in pivots.T], axis=1)
        return replace(limb, pivot=gliding)
    return limb


def _path(
    keys: tuple[Key, ...], limbs: list[Limb], end: int, t: Array, by_name: bool
) -> tuple[Array, Array]:
    """Where the pivot of the key `end` is on the way there, and the share of the way that is done."""
    key, size = keys[end], limbs[end].reacher.body.size
    way = key.way

    def point(at: int) -> Array:
        limb, pivot = limbs[at], limbs[end].pivot
        if by_name and key.pose.part != (NEAREST,):
            pivot = part_of(keys[at].pose.shape, limb.reacher.hand, key.pose.part)[0]
        return limb.wrist + limb.turned(pivot)

    start, goal = point(end - 1), point(end)
    share = t * t * (3 - 2 * t)
    if way.pace != "smooth":
        share = t * t * (1.7 - 0.7 * t) if way.pace == "halt" else 0.6 * t + 0.4 * share
    path = start + (goal - start) * share
    for at, weight in ((end - 1, t * (1 - t) ** 2), (end, t * t * (t - 1))):
        if keys[at].way.through and 0 < at < len(keys) - 1:
            portion = (key.seconds - keys[end - 1].seconds) / (
                keys[at + 1].seconds - keys[at - 1].seconds
            )
            slope = goal - start if way.loop else (point(at + 1) - point(at - 1)) * portion
            path, share = path + slope * weight, share + weight
    if any(way.arc):
        path = path + 4 * share * (1 - share) * np.array(way.arc) * size
    # An even pace around or from side to side, with only a short run-up and run-out.
    even = (0.55 * t + 0.45 * share)[:, 0]
    if way.loop:
        circled = around(way.loop, np.append(even, 1))
        path = path + (circled[:-1] - share * circled[-1]) * size
    if way.wave:
        path = path + _swings(way.wave, even)[:, None] * way.wave.reach * size
    return path, share[:, 0]


def _swings(wave: Wave, shares: Array) -> Array:
    swings = np.sin(2 * np.pi * wave.swings * shares)
    if wave.sharp:
        swings = np.arcsin(0.98 * swings) / np.arcsin(0.98)
    return swings * (1 + wave.growth * shares)


def _turning(first: Limb, last: Limb, share: Array) -> Array:
    """The hand's rotation on the way. A long turn goes round the way that the forearm can."""
    turn = quat.positive(quat.relative(first.rotation, last.rotation))
    if turn[0, 0] < 0.6:
        side = first.reacher.side
        joints = sided(side, np.array([[*limb.joints[0], limb.wrist[0]] for limb in (first, last)]))
        elbow, shoulder, wrist = joints.swapaxes(0, 1)
        forearms = quat.continuous(forearm_bone(elbow - shoulder, wrist - shoulder))
        hands = sided(side, np.concatenate([first.rotation, last.rotation]))
        hands = sided(side, hands * np.copysign(1, dot(hands, forearms))[:, None])
        turn = quat.relative(hands[:1], hands[1:])
        turn = turn if turn[0, 0] > -0.6 else -turn
    return quat.mul(first.rotation, quat.from_vector(quat.to_vector(turn) * share[:, None]))


def _runs(keys: tuple[Key, ...], name: str) -> list[tuple[int, int]]:
    """The first and last key of each stretch in which a wobble or a wiggle goes on."""
    runs: list[tuple[int, int]] = []
    for end in range(1, len(keys)):
        if own := getattr(keys[end].way, name):
            goes_on = runs and runs[-1][1] == end - 1 and getattr(keys[end - 1].way, name) == own
            runs.append((runs.pop()[0] if goes_on else end - 1, end))
    return runs


def _phase(keys: tuple[Key, ...], seconds: Array, rate: float) -> tuple[Array, Array]:
    """The angle of a whole number of cycles between two keys, and how far they have set in."""
    start, end = keys[0].seconds, keys[-1].seconds
    cycles = max(round((end - start) * rate), 1)
    swell = smoothstep(np.minimum(seconds - start, end - seconds), 0, _SWELL)
    return 2 * np.pi * cycles * (seconds - start) / (end - start), swell


def _wobbling(limb: Limb, keys: tuple[Key, ...], seconds: Array) -> Array:
    wobble, (phase, swell) = keys[-1].way.wobble, _phase(keys, seconds, _WOBBLES)
    assert wobble
    sideways = np.cos(phase) if wobble.nodding else np.sin(phase)
    angles = [
        wobble.twisting * np.sin(phase),
        wobble.nodding * np.sin(phase),
        -wobble.swinging * sideways,
    ]
    # A wrist that is near the end of its range swings about a point farther in.
    side, (elbow, shoulder) = limb.reacher.side, limb.joints[0]
    arm = sided(side, np.array([elbow, limb.wrist[0]]) - shoulder)
    held, far = (
        wrist_angles(arm[0], arm[1], sided(side, limb.rotation[0])),
        np.abs([wobble.twisting, wobble.nodding, wobble.swinging]),
    )
    low, high = 0.95 * WRIST_LIMITS
    inwards = (np.clip(held, low + far, np.maximum(high - far, low + far)) - held) * (far > 0)
    return quat.from_vector((np.stack(angles, axis=-1) + inwards) * swell[:, None])


def _wiggle(shape: Array, limb: Limb, keys: tuple[Key, ...], seconds: Array) -> None:
    """Bend the digits at their knuckles, one after another. Closed ones stay, unless all are."""
    hand, digits = limb.reacher.hand, list(keys[-1].way.wiggle)
    points = hand.points(limb.inside.shape[0])
    out = length(points[:, 3] - points[:, 0]) / hand.lengths.sum(axis=1) > 0.62
    playing = [digit for digit in digits if out[digit]]
    phase, swell = _phase(keys, seconds, _WIGGLES)
    for digit in playing or digits:
        bend = 0.6 + np.sin(phase + 2.0 * digit) if playing else 0.3 * (np.sin(phase) - 1)
        axis = Y if digit else X
        turn = quat.about(axis, _WIGGLE * bend * swell)
        shape[:, digit, 1:] = quat.mul(turn[:, None], shape[:, digit, 1:])
