"""Put measured hands on a body: whatever measured them, this is where they become a clip."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..motion import quat
from ..motion.arm import Reach, clavicle_turn, within_range
from ..motion.body import Body
from ..motion.filtering import long_gaps
from ..motion.reaching import PlacedHand, Reacher, reacher_of
from ..motion.rest import standing
from ..motion.roles import Side, sided
from ..motion.skeleton import Clip, joined
from ..motion.vector import Array, dot, length, reject, smoothstep, unit

_BLOCK = 600  # frames whose arrays fit in the processor's cache
_MOST_SHRUG = np.radians(30)  # The clavicle turns at most this far to fit a measured arm.


@dataclass(frozen=True)
class MeasuredArm:
    """In the axes of the chest, from between the shoulders."""

    hand: PlacedHand
    presence: Array  # 0 where the arm is to hang at rest
    forearm: Array  # (frames, 3): from the elbow towards the wrist
    trust: Array  # in the forearm, from 0 to 1

    def __getitem__(self, frames: slice) -> "MeasuredArm":
        return MeasuredArm(
            self.hand[frames], self.presence[frames], self.forearm[frames], self.trust[frames]
        )


def _served(arm: Reacher, measured: MeasuredArm, fps: float) -> tuple[Array, Reach]:
    """The clavicle's turn and the arm for a measured hand.

    Where the arm alone cannot reach the wrist or the elbow, the shoulder moves to make up for it.
    """
    wrist, hand, forearm = (
        sided(arm.side, part)
        for part in (measured.hand.wrist, measured.hand.rotation, measured.forearm)
    )
    (root, resting), sizes, trust = arm.girdle, arm.arm, measured.trust[:, None]
    elbow = wrist - forearm * sizes.lower
    turn = clavicle_turn(sizes, wrist - resting)
    clavicle = end = quat.rotate(turn, resting - root)
    for _ in range(3):
        for goal, bone, pulls in (
            (elbow, sizes.upper, smoothstep(trust, 0.5, 1)),
            (wrist, 0.999 * sizes.span, None),
        ):
            way = goal - root - end
            excess = (length(way) - bone)[:, None]
            end = end + unit(way) * (np.maximum(excess, 0) if pulls is None else excess * pulls)
            end = unit(end) * length(clavicle)[:, None]
    shrug = quat.to_vector(quat.between(clavicle, end))
    shrug *= (_MOST_SHRUG / np.maximum(length(shrug), _MOST_SHRUG))[:, None]
    turn = quat.mul(quat.from_vector(shrug), turn)
    shoulder = root + quat.rotate(turn, resting - root)

    reached, centre, down, out = sizes.elbow_circle(wrist - shoulder)
    natural = down + 0.3 * out
    if (unsure := measured.trust < 1).any():
        # The elbow's swivel changes slowly, so it is solved a few times a second and interpolated.
        frames = np.flatnonzero(unsure)
        some = np.union1d(frames[:: max(1, int(fps / 5))], frames[-1:])
        found = sizes.solve(reached[some], hand[some]).elbow - centre[some]
        swivel = np.interp(frames, some, np.arctan2(dot(found, out[some]), dot(found, down[some])))
        natural[frames] = (
            np.cos(swivel)[:, None] * down[frames] + np.sin(swivel)[:, None] * out[frames]
        )
    # A nearly straight arm says little of where its elbow points.
    way = trust * reject(elbow - shoulder, unit(reached)) + (1 - trust) * natural
    way += (
        0.02
        * sizes.span
        * unit(natural)
        * np.exp(-dot(way, way) / (0.08 * sizes.span) ** 2)[:, None]
    )
    return turn, Reach(centre + unit(way) * length(down)[:, None], reached, np.zeros(len(wrist)))


def with_arms(
    body: Body, arms: Mapping[Side, MeasuredArm], frames: int, fps: float, guessed: bool = False
) -> Clip:
    """A standing body with these arms. If rotations are `guessed`, wrists are kept in range."""
    blocks = (slice(first, min(first + _BLOCK, frames)) for first in range(0, frames, _BLOCK))
    return joined(
        [
            _posed(
                body,
                {side: arm[some] for side, arm in arms.items()},
                some.stop - some.start,
                fps,
                guessed,
            )
            for some in blocks
        ]
    )


def _posed(
    body: Body, arms: Mapping[Side, MeasuredArm], frames: int, fps: float, guessed: bool
) -> Clip:
    clip = standing(body, fps).repeated(frames)
    for side, measured in arms.items():
        arm, placed = reacher_of(body, side), measured.hand
        turn, reach = _served(arm, measured, fps)
        if guessed:
            possible = within_range(reach.elbow, reach.wrist, sided(side, placed.rotation))
            placed = replace(placed, rotation=sided(side, possible))
        before, clip = clip, arm.posed(clip, placed, turn, reach)
        if (lost := measured.presence < 1).any():
            sinking = before[lost].blended(clip[lost], measured.presence[lost])
            clip.rotations[lost] = sinking.rotations
    return clip


def lost_hand(name: str, side: Side, seen: Array, fps: float) -> list[str]:
    """A warning, if a hand is lost in the middle of a take."""
    known = np.flatnonzero(seen)
    gaps = np.flatnonzero(long_gaps(seen, fps))
    inside = gaps[(gaps > known[0]) & (gaps < known[-1])] if len(known) else known
    if not len(inside):
        return []
    return [
        f"{name}: the {side} hand is lost for {len(inside) / fps:.1f} s in all, first at "
        f"{inside[0] / fps:.2f} s. Check that no part of a sign is missing."
    ]
