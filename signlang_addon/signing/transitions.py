"""The movement from the end of one clip to the beginning of the next."""

from itertools import compress

import numpy as np

from ..language.sentence import TransitionStyle
from ..motion import quat
from ..motion.arm import ArmSpace, with_wrists_at
from ..motion.body import Body
from ..motion.hand import hand_roles
from ..motion.roles import SIDES
from ..motion.skeleton import Clip, joined
from ..motion.soundness import steered
from ..motion.vector import Array, dot, length, smoothstep
from ..support.caches import remembered

LINEAR_SECONDS = 10 / 60  # as in the pointing patent that docs/methods.md cites
_CONTEXT_SECONDS, _CONTEXT_FRAMES = 0.2, 8  # how much of each clip shows how it moves at its end
_MEMORY = 0.2  # seconds over which a movement stays like itself
# The shares of the way at which a part sets off and has arrived.
# On a far way up or down the hand trails its arm, and on the way down so do the fingers.
_HANDSHAPE, _WRIST, _GAZE, _TRAILING = (0.0, 0.8), (0.0, 0.9), (0.0, 0.6), (0.15, 1.0)
# Metres on a body of usual size.
_MOVES, _FAR = 0.02, 0.25
_LONGEST, _HEAD_SPEED = 0.6, np.radians(110)  # seconds, and radians a second
_IN_SPACE = 0.8  # On real takes, this mix of the wrist's own path and the joints' is the truest.
_JITTERY = 4e-3  # the noise at which the wrist's own path counts half as much
_STRAIGHT = (0.25, 0.45)  # a wrist goes straight on a shorter way, and swings on a longer one


@remembered(2048)
def transition(
    body: Body,
    before: Clip,
    after: Clip,
    style: TransitionStyle,
    seconds: float | None,
    tempo: float = 1.0,
    looks: bool = False,
    steering: bool = True,
) -> Clip:
    """Join two clips. The result has both of its ends, which are the clips' own poses.

    If the signer `looks` at a locus in the second clip, the head and the eyes go ahead of the hand.
    Without `steering`, the arms take the direct way, whatever lies in it.
    """
    if style == "linear":
        frames = max(
            1, round((LINEAR_SECONDS / tempo if seconds is None else seconds) * before.fps)
        )
        return before[-1:].blended(after[:1], np.linspace(0, 1, frames + 1))
    count = _context(before)
    leaving, arriving = before[-count:], after[:count]
    around, seam = joined([leaving, arriving]), len(leaving)
    hands = np.concatenate([_ends(body, before)[1], _ends(body, after)[0]])
    frames = max(
        1,
        round(
            (_seconds(hands[seam - 1 : seam + 1]) / tempo if seconds is None else seconds)
            * before.fps
        ),
    )
    noise = _noise(hands[:seam], hands[seam:])
    weights = _weights(frames, seam, len(arriving), before.fps, noise)

    start = around.rotations[seam - 1]
    turns = quat.to_vector(_turns(body, around.rotations, seam))
    path = np.tensordot(weights, turns, 1)
    progress = np.linspace(0, 1, frames + 1)
    wrists = hands[:, ::2]
    drops = wrists[seam - 1, :, 2] - wrists[seam, :, 2]
    head = min(max(_head_seconds(body, before, after) * before.fps / frames, _GAZE[1]), 1)
    timed = [(body.joints(("leftEye", "rightEye")), _GAZE), (body.joints(["head"]), (0.0, head))]
    timed *= looks
    for side, drop in zip(SIDES, drops, strict=True):
        timed.append((body.joints(hand_roles(side)), _TRAILING if drop > _FAR else _HANDSHAPE))
        timed.append((body.joints([f"{side}Hand"]), _TRAILING if abs(drop) > _FAR else _WRIST))
    for joints, window in timed:
        ahead = smoothstep(progress, *window) - weights[:, seam:].sum(axis=1)
        path[:, joints] += ahead[:, None, None] * turns[seam, joints]
    clip = Clip(
        before.skeleton,
        quat.mul(start, quat.from_vector(path)),
        np.tensordot(weights, around.translations, 1),
        before.fps,
    )
    paths = np.tensordot(weights, wrists, 1)
    ways, turning = length(np.ptp(paths, axis=0)), length(hands[seam] - hands[seam - 1])[1::2]
    shares = (
        _IN_SPACE / (1 + noise / _JITTERY) * (1 - smoothstep(ways, *_STRAIGHT)) * (ways > _MOVES)
    )
    clip = _through_space(body, clip, paths * body.size, shares) if shares.any() else clip
    moving = tuple(compress(SIDES, np.maximum(ways, turning) > _MOVES))
    return steered(body, clip, moving) if steering else clip


def _through_space(body: Body, clip: Clip, paths: Array, shares: Array) -> Clip:
    """A signer carries the wrists along paths, and the joints turn as those need."""
    roles = [f"{side}Hand" for side in SIDES]
    swung = body.landmarks(world := clip.world(body.joints(roles)), roles)
    pulls, wrists = ((paths - swung) * shares[:, None]).swapaxes(0, 1), {}
    for side, pull in compress(zip(SIDES, pulls, strict=True), shares):
        # The solver's wrist is not quite the true one where a recording stretches its bones.
        space = ArmSpace.of(body, clip, side, world)
        wrists[side] = space.to_world(space.joints()[1]) + pull
    carried = with_wrists_at(body, clip, wrists, world=world)
    carried.rotations[[0, -1]] = clip.rotations[[0, -1]]
    return carried


def _context(clip: Clip) -> int:
    return min(max(2, round(_CONTEXT_SECONDS * clip.fps)), _CONTEXT_FRAMES)


@remembered(4096)
def _ends(body: Body, clip: Clip) -> tuple[Array, Array]:
    """The wrists and the knuckles in a clip's first few frames, and in its last few."""
    count, names = _context(clip), [f"{side}Hand{at}" for side in SIDES for at in ("", ":end")]
    ends = clip if len(clip) <= 2 * count else joined([clip[:count], clip[-count:]])
    hands = body.positions(ends, names) / body.size
    return hands[:count], hands[-count:]


def _seconds(ends: Array, shares: tuple[float, ...] = (1.0, 1.0)) -> float:
    distance = float((length(ends[1] - ends[0]) * np.repeat(shares, 2)).max())
    return min(0.16 + 0.1 * distance**0.5 + 0.42 * distance, _LONGEST)


@remembered(4096)
def natural_seconds(
    body: Body, before: Clip, after: Clip, shares: tuple[float, ...] = (1.0, 1.0)
) -> float:
    """Longer for a longer way: 0.16 s for a change of handshape, 0.5 s up from rest.

    `shares` say how much of each hand's way is made in that time.
    """
    ends = np.stack([_ends(body, before)[1][-1], _ends(body, after)[0][0]])
    return max(_seconds(ends, shares), min(_head_seconds(body, before, after), _LONGEST))


def _head_seconds(body: Body, before: Clip, after: Clip) -> float:
    """The fewest seconds in which the head turns from one pose to the other without snapping."""
    head = body.joints(["head"])
    likeness = np.abs(dot(before.rotations[-1, head], after.rotations[0, head])).min(initial=1)
    return 2 * float(np.arccos(likeness)) / _HEAD_SPEED


def _turns(body: Body, rotations: Array, seam: int) -> Array:
    """Each pose as seen from the first clip's last, with signs that choose the way round."""
    turns = quat.positive(quat.relative(rotations[seam - 1], rotations))
    # From the elbow down, the shorter way can be one that no joint can take: over the back of the
    # wrist from palm up to palm down. The way through the rest pose is always open.
    for elbow in body.joints(f"{side}LowerArm" for side in SIDES):
        joints = [elbow, *body.skeleton.descendants(elbow)]
        if (quat.angle(turns[seam, joints]) > 2.2).any():
            turns[seam, joints] = quat.relative(
                *quat.positive(rotations[seam - 1 : seam + 1, joints])
            )
    turns[seam:] *= np.where(dot(turns[seam:], turns[seam]) < 0, -1, 1)[..., None]
    return turns


def _noise(*stretches: Array) -> float:
    """How much the wrists jitter, which says how little single frames can be trusted.

    It is rounded to a power of two, so that transitions share their cached weights.
    """
    jitter = [
        length(np.diff(stretch[:, ::2], 4, axis=0)).max(axis=1)
        for stretch in stretches
        if len(stretch) > 4
    ]
    ranked = np.sort(np.concatenate(jitter or [np.zeros(1)]))  # np.median takes 10 ms to import
    typical = float(ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2
    return 2.0 ** round(np.log2(1e-5 + 3e-3 * (typical / 0.045) ** 2))


@remembered(512)
def _weights(frames: int, leaving: int, arriving: int, fps: float, noise: float) -> Array:
    """How much each known frame counts in each frame of the gap between them.

    It is the likeliest path of a Gaussian process (Matern 5/2) through the known frames. That
    carries on speed and, in clean data, acceleration; between still poses it is a bell of speed.
    """
    known = np.concatenate([np.arange(1 - leaving, 1), frames + np.arange(arriving)]) / fps
    if min(leaving, arriving) == 1:  # a single pose is one that is held
        sides = [np.eye(len(known))[:leaving], np.eye(len(known))[leaving:]]
        spread = np.concatenate(
            [np.repeat(side, 4 if len(side) == 1 else 1, axis=0) for side in sides]
        )
        leaving, arriving = (4 if count == 1 else count for count in (leaving, arriving))
        return _weights(frames, leaving, arriving, fps, noise) @ spread

    def likeness(times: Array) -> Array:
        apart = np.abs(known[:, None] - times) / _MEMORY
        return (1 + apart + apart**2 / 3) * np.exp(-apart) + 10

    gap = np.arange(frames + 1) / fps
    # np.linalg.solve would wake threads, even for so few numbers, that then spin beside us.
    variances, modes = np.linalg.eigh(likeness(known))
    weights = likeness(gap).T @ modes / (variances + noise) @ modes.T
    # Far from both clips the process tends to a mean of its own. Each end's pose takes its place.
    progress, own = smoothstep(gap / gap[-1])[:, None], np.eye(len(known))
    ends = (1 - progress) * own[leaving - 1] + progress * own[leaving]
    weights += (1 - weights.sum(axis=1, keepdims=True)) * ends
    weights += (1 - progress) * (own[leaving - 1] - weights[0]) + progress * (
        own[leaving] - weights[-1]
    )
    # In a gap that was set very long, the speed at its ends dies away as in a usual one.
    near = np.exp(-((np.minimum(gap, gap[-1] - gap) / 0.4) ** 4))[:, None]
    return ends + (weights - ends) * near


@remembered(1024)
def settling(clip: Clip, frames: int) -> Clip:
    """A pause on a clip's last pose, in which what was still moving comes to rest there."""
    seconds = np.arange(frames + 1) / clip.fps
    onward = (
        seconds
        * clip.fps
        * np.exp(-seconds / 0.05)
        * (1 - smoothstep(seconds / seconds[-1], 0.5, 1))
    )
    return clip[[-min(2, len(clip))]].blended(clip[-1:], 1 + onward)
