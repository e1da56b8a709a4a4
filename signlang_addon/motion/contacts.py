"""Keep what touches in a recording touching on another body, and keep hands out of the body.

Each correction is a smooth function of how near things are, so contact eases in and out.
"""

from typing import NamedTuple

import numpy as np

from . import quat
from .arm import with_wrist_at
from .body import Body
from .hand import INDEX, THUMB, Hand
from .reaching import PlacedHand, placed_hands
from .roles import SIDES, Side
from .skeleton import Clip, World
from .skin import Skin
from .vector import Array, X, Y, distances, dot, length, smoothstep, unit

# Metres on a body of usual size. Two things touch up to the first distance, and are free of each
# other from the second.
_HANDS = (0.05, 0.24)
_BODY = (0.025, 0.1)
_THUMB = (0.25, 0.6)  # palm lengths, between the bones

# The balls that fill a forearm.
ALONG_FOREARM = np.array([0.2, 0.38, 0.56, 0.72, 0.87])  # from the elbow
FOREARM_RADII = np.array([0.04, 0.038, 0.034, 0.03, 0.025])  # on a body of usual size


def _softmin(distances: Array, softness: float, blur: float = 0.0) -> tuple[Array, Array]:
    """Weights that favour the least along the last axis, and that least.

    With `blur`, they spread more as the least gets larger, so that they do not flit about.
    """
    least = distances.min(axis=-1)
    weights = np.exp(
        (least[..., None] - distances) / (softness + blur * np.maximum(least[..., None] - 0.03, 0))
    )
    return weights / weights.sum(axis=-1, keepdims=True), least


def with_thumb_contact(source: Hand, target: Hand, shape: Array) -> Array:
    """The shape with the thumb's tip where it was among the fingers, on a hand of other proportions."""
    theirs, ours = source.points(shape), target.points(shape)
    frames, scale = len(shape), target.palm / source.palm
    offsets = theirs[:, THUMB, 3:] - theirs[:, INDEX:].reshape(frames, 16, 3)
    weights, nearest = _softmin(length(offsets) / source.palm, 0.04)
    pull = 1 - smoothstep(nearest, *_THUMB)
    if not pull.any():
        return shape
    # Fingertips that nearly meet are drawn closer, since a recording knows only roughly where its
    # fingers end and the signer most likely closed them.
    apart = length(offsets[:, 3::4]) / source.palm
    offsets[:, 3::4] *= (0.4 + 0.6 * smoothstep(apart, 0.2, 0.45))[..., None]
    goal = np.einsum(
        "fp,fpi->fi", weights, ours[:, INDEX:].reshape(frames, 16, 3) + offsets * scale
    )
    base, tip = ours[:, THUMB, 0], ours[:, THUMB, 3]
    goal = tip + (goal - tip) * pull[:, None] - base

    # The thumb bends until it is as long as the way to the goal, and then swings onto it.
    bends = np.linspace(-0.5, 0.9, 15)
    bones = shape[:, THUMB, 1:]
    axes = quat.to_matrix(bones) * target.lengths[THUMB, :, None, None]
    angles = bends[:, None] * np.arange(3)
    spans = np.einsum("tb,fbi->tfi", np.cos(angles), axes[..., 0]) - np.einsum(
        "tb,fbi->tfi", np.sin(angles), axes[..., 2]
    )
    misfit = ((length(spans) - length(goal)) / (0.02 * target.palm)) ** 2 + (
        bends[:, None] / 0.25
    ) ** 2
    bend = _softmin(misfit.T, 1.0)[0] @ bends * pull
    bones = quat.mul(bones, quat.about(Y, bend[:, None] * np.arange(3)))
    span = (quat.rotate(bones, X) * target.lengths[THUMB, :, None]).sum(axis=-2)
    shape = shape.copy()
    shape[:, THUMB, 1:] = quat.mul(quat.between(span, goal)[:, None], bones)
    return shape


class Fitted(NamedTuple):
    clip: Clip
    shortfall: float = 0.0  # metres by which a contact is out of reach


def out_of_reach(name: str, shortfall: float) -> str:
    return f"{name}: a contact is {shortfall * 100:.0f} cm out of this rig's reach."


def with_contacts(source: Body, before: World, target: Body, clip: Clip) -> Fitted:
    """Move the wrists of `clip`, which has the limb directions of the source, to keep its contacts."""
    now = clip.world()
    theirs, ours = placed_hands(source, before), placed_hands(target, now)
    their_skin, skin = Skin.of(source, before), Skin.of(target, now)
    ratio = target.size / source.size
    scale = 1.0 if 0.6 < ratio < 1.6 else ratio  # a gap is the same gap on another person
    shifts, anchored = {}, {}
    for side in SIDES:
        shifts[side], anchored[side] = _on_the_body(
            theirs[side], their_skin, ours[side], skin, source.size, scale, clip.fps
        )
    turn = quat.mul(
        target.bones_in(now.rotations, ["hips"]),
        quat.inverse(source.bones_in(before.rotations, ["hips"])),
    )
    meeting = _Meeting.of(theirs, ours, turn, source.size, scale, clip.fps)

    goals = {side: ours[side].wrist + shifts[side] for side in SIDES}
    elbows = {side: target.landmarks(now, [f"{side}LowerArm"])[:, 0] for side in SIDES}
    reached = {side: ours[side].wrist for side in SIDES}
    # A hand that is on the body stays there, and the other comes to it.
    share = ((1.001 - anchored["right"]) / (2.002 - anchored["right"] - anchored["left"]))[:, None]
    for attempt in range(4 if meeting else 1):
        if meeting:
            miss = meeting.miss(goals)
            goals = {
                "right": goals["right"] + miss * share,
                "left": goals["left"] - miss * (1 - share),
            }
        pushes = {
            side: pushed_out(
                ours[side].moved(goals[side] - ours[side].wrist),
                skin,
                clip.fps,
                None if meeting else (elbows[side], target.size),  # a meeting decides the wrists
            )
            for side in SIDES
        }
        if meeting:  # hands that touch move as one
            larger = np.where(
                (length(pushes["right"]) > length(pushes["left"]))[:, None],
                pushes["right"],
                pushes["left"],
            )
            pushes = {
                side: pushes[side] + (larger - pushes[side]) * meeting.pull[:, None]
                for side in SIDES
            }
        goals = {side: goals[side] + pushes[side] for side in SIDES}
        for side in SIDES:
            if length(goals[side] - reached[side]).max() > 1e-5:
                clip = with_wrist_at(target, clip, side, goals[side])
                reached[side] = target.positions(clip, [f"{side}Hand"])[:, 0]
        short = {side: length(goals[side] - reached[side]) for side in SIDES}
        if max(short["right"].max(), short["left"].max()) < 1e-3:
            return Fitted(clip)
        if meeting and attempt < 3:  # the arm that has reach to spare makes up for the other
            share = ((short["left"] + 1e-4) / (short["left"] + short["right"] + 2e-4))[:, None]
            goals = dict(reached)
            meeting = meeting.settled(goals)
    missed = [short[side] * anchored[side] for side in SIDES]
    if meeting:
        missed.append(length(meeting.miss(reached)) * (meeting.pull > 0.99))
    return Fitted(clip, float(np.max(missed)))


def _on_the_body(
    theirs: PlacedHand,
    their_skin: Skin,
    ours: PlacedHand,
    skin: Skin,
    size: float,
    scale: float,
    fps: float,
) -> tuple[Array, Array]:
    """How far to move a hand to be at the same spot of the body, and how firmly it belongs there."""
    shift, firmness = np.zeros_like(ours.wrist), np.zeros(len(ours.wrist))
    for before, now in ((their_skin.trunk, skin.trunk), (their_skin.head, skin.head)):
        wrist = before.hull.direction(before.to_own(theirs.wrist))
        hangs = before is their_skin.trunk and wrist[:, 2].max() < -0.85
        if hangs or before.hull.is_far(before.to_own(theirs.wrist), (0.2 + _BODY[1]) * size):
            continue
        own = before.to_own(theirs.balls)
        if before.hull.is_far(own, (_BODY[1] + 0.02) * size):
            continue
        gaps = before.hull.clearance(own)[0] - theirs.hand.ball_radii
        weights, nearest = _softmin(gaps / size, 0.004, blur=0.5)
        direction = before.hull.direction(own)
        # A hand that hangs beside the hips is resting, not touching.
        raised = (
            smoothstep(np.einsum("fp,fp->f", weights, direction[..., 2]), -0.75, -0.45)
            if before is their_skin.trunk
            else 1
        )
        pull = _gradual((1 - smoothstep(nearest, *_BODY)) * raised, fps)
        if pull.any():
            spot, _ = now.hull.spot(direction)
            outward = unit(spot - now.hull.centre)
            beyond = dot(own - before.hull.spot(direction)[0], unit(own - before.hull.centre))
            beyond = beyond - np.minimum(nearest * size, 0)[:, None]  # the source's skin is a guess
            wanted = (
                spot
                + outward
                * (ours.hand.ball_radii + (beyond - theirs.hand.ball_radii) * scale)[..., None]
            )
            move = now.turned(np.einsum("fp,fpi->fi", weights, wanted - now.to_own(ours.balls)))
            shift += (move - shift) * pull[:, None]
            firmness = np.maximum(firmness, pull)
    return shift, firmness


class _Meeting(NamedTuple):
    """Where the right wrist must be from the left, for the hands to meet as they did."""

    wanted: Array
    pull: Array
    loose: Array | None = None

    @classmethod
    def of(
        cls,
        theirs: dict[Side, PlacedHand],
        ours: dict[Side, PlacedHand],
        turn: Array,
        size: float,
        scale: float,
        fps: float,
    ) -> "_Meeting | None":
        if length(theirs["right"].wrist - theirs["left"].wrist).min() > (_HANDS[1] + 0.3) * size:
            return None
        apart = distances(theirs["right"].joints, theirs["left"].joints)
        weights, nearest = _softmin(apart.reshape(len(turn), -1) / size, 0.004, blur=0.5)
        pull = _gradual(1 - smoothstep(nearest, *_HANDS), fps)
        if not pull.any():
            return None
        of_right, of_left = (
            weights.reshape(apart.shape).sum(axis=axis)[:, None] for axis in (2, 1)
        )
        before, now = (
            (of_right @ hands["right"].joints - of_left @ hands["left"].joints)[:, 0]
            for hands in (theirs, ours)
        )
        change = quat.rotate(turn[:, 0], before) * scale - now
        return cls(ours["right"].wrist - ours["left"].wrist + change, pull)

    def miss(self, wrists: dict[Side, Array]) -> Array:
        apart = wrists["right"] - wrists["left"]
        loose = apart if self.loose is None else self.loose
        return loose + (self.wanted - loose) * self.pull[:, None] - apart

    def settled(self, wrists: dict[Side, Array]) -> "_Meeting":
        """The meeting for a further attempt, in which hands that are only near are not pulled
        again.
        """
        return self._replace(loose=wrists["right"] - wrists["left"], pull=self.pull**8)


def pushed_out(
    hand: PlacedHand, skin: Skin, fps: float, forearm: tuple[Array, float] | None = None
) -> Array:
    """How far to move a hand in each frame, for it to be outside the body.

    Given its elbow and the body's size, the `forearm` is kept out too.
    """
    push, centres, radii = np.zeros_like(hand.wrist), hand.balls, hand.hand.ball_radii
    shares, palm = np.ones(len(radii)), hand.hand.palm
    if forearm:
        elbow, size = forearm
        centres = np.concatenate(
            [centres, elbow[:, None] + (hand.wrist - elbow)[:, None] * ALONG_FOREARM[1:, None]],
            axis=1,
        )
        radii, shares = (
            np.append(radii, FOREARM_RADII[1:] * size),
            np.append(shares, ALONG_FOREARM[1:]),
        )
    for _ in range(3):
        gaps, normals = skin.clearance(centres + push[:, None] * shares[:, None])
        weights, least = _softmin((gaps - radii) / np.maximum(shares, 0.6), 0.04 * palm)
        if least.min() > -0.03 * palm:
            break
        push += unit(np.einsum("fp,fpi->fi", weights, normals)) * np.maximum(-least, 0)[:, None]
    return eased(push, fps) if push.any() else push


def eased(pushes: Array, fps: float, seconds: float = 0.12) -> Array:
    """Let pushes begin before they are needed and end after, without weakening any."""
    reach = max(1, round(seconds * fps))
    steps = np.arange(-reach, reach + 1)
    around = pushes[np.clip(np.arange(len(pushes))[:, None] + steps, 0, len(pushes) - 1)]
    around = around * (0.5 + 0.5 * np.cos(np.pi * steps / (reach + 1)))[:, None]
    sizes = length(around)
    return unit((around * sizes[..., None] ** 3).sum(axis=1) * 1e12) * sizes.max(
        axis=1, keepdims=True
    )


def _gradual(pull: Array, fps: float) -> Array:
    """A pull that takes time to come and go, however fast the hand arrives."""
    return eased(pull[:, None] * X, fps, 0.3)[:, 0] if pull.any() else pull
