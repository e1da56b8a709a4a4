"""The face, the gaze, the head, the shoulders and the trunk of a written sign."""

import re

import numpy as np

from ...motion import quat
from ...motion.body import Body
from ...motion.roles import SIDES, Side, sided
from ...motion.skeleton import Clip
from ...motion.skin import MovingHull
from ...motion.vector import Array, X, Y, Z, smoothstep
from ...support import resources
from ...support.caches import remembered
from .description import Gesture
from .keys import Cue
from .limb import HAND_BALLS, Limb

_FADE = 0.1  # seconds
_OF_THE_BODY = ("head", "trunk", "shoulder", "gaze")
_HEAD, _TRUNK = ("headTurn", "headNod", "headTilt"), ("trunkTurn", "trunkLean", "trunkTilt")
_NECK_BEND = np.radians(16)
_MOST_GAZE = np.radians(28)


def pose_names() -> list[str]:
    return list(resources.table("nonmanuals")["poses"])


def gesture(tier: str, code: str) -> Gesture | None:
    """By its code in SiGML, if it is one that can be made."""
    written = resources.table("nonmanuals").get(tier, {}).get(code)
    return None if written is None else Gesture(tuple((pose, 1.0) for pose in written.split()))


@remembered(4096)
def mouthed(sampa: str) -> tuple[Gesture, str]:
    """The mouth's shapes for a word in SAMPA, and the characters that are not known."""
    table, lengths = resources.table("nonmanuals")["sampa"], resources.table("visemes")["durations"]
    shapes = {sound: shape for shape, sounds in table.items() for sound in sounds}
    poses: list[tuple[str, float]] = []
    for sound in sampa[:200]:
        shape = poses[-1][0] if sound == ":" and poses else shapes.get(sound, "silent")
        if shape != "silent":
            longer = poses.pop()[1] if poses and poses[-1][0] == shape else 0
            poses.append((shape, longer + lengths[shape] * (0.6 if sound in "@:" else 1)))
    return Gesture(tuple(poses), mouths=True), re.sub(
        f"[{re.escape(''.join(shapes))}]", "", sampa[:200]
    )


class Bearing:
    """What a sign's cues make of each channel in each frame."""

    def __init__(self, cues: tuple[Cue, ...], frames: int, fps: float) -> None:
        self.channels: dict[str, Array] = {}
        self.still = np.zeros(frames)
        table = resources.table("nonmanuals")["poses"]
        for cue in cues:
            for (pose, _), weights in zip(cue.poses, _weights(cue, frames, fps), strict=True):
                for channel, value in table[pose].items():
                    for name in {channel.replace("*", side) for side in ("Left", "Right")}:
                        self.channels[name] = self[name] + value * cue.amount * weights

    def __getitem__(self, name: str) -> Array:
        return self.channels.get(name, self.still)

    @property
    def face(self) -> dict[str, Array]:
        return {
            name: np.clip(weights, 0, 1)
            for name, weights in sorted(self.channels.items())
            if not name.startswith(_OF_THE_BODY)
        }

    def _has(self, part: str) -> bool:
        return any(name.startswith(part) for name in self.channels)

    def _turn(self, names: tuple[str, ...]) -> Array:
        return quat.from_euler(np.radians(np.stack([self[name] for name in names], axis=-1)), "ZXY")

    def shrug(self, side: Side) -> Array | None:
        """A turn of the clavicle, as for a left arm."""
        if not self._has("shoulder"):
            return None
        up, forward = (
            np.radians(self[f"shoulder{way}{side.title()}"]) for way in ("Up", "Forward")
        )
        return quat.mul(quat.about(Z, -forward), quat.about(Y, -up))

    def head(self, body: Body) -> MovingHull | None:
        """The head against the chest, if it moves."""
        if not self._has("head"):
            return None
        neck, head = body.to_own(body.positions(body.stance, ["neck", "head"])[0])
        turn = self._turn(_HEAD)
        origins = neck + quat.rotate(self._neck(), head - neck) - quat.rotate(turn, head)
        return MovingHull(body.surface.head, quat.to_matrix(turn), origins)

    def _neck(self) -> Array:
        bend = self["headPush"] * _NECK_BEND + 0.3 * np.radians(self["headNod"])
        return quat.about(X, bend)

    def posed(self, body: Body, clip: Clip, hands: dict[Side, Limb]) -> Clip:
        """The clip with its trunk, head and eyes turned. The arms go along with the trunk."""
        if self._has("head"):
            turns = np.stack([self._neck(), self._turn(_HEAD)], axis=1)
            clip = _turned(body, clip, ["neck", "head"], turns)
        if self._has("gaze") or self._has("head"):
            clip = self._looking(body, clip, hands)
        if self._has("trunk"):
            spine = [role for role in ("spine", "chest", "upperChest") if role in body.roles]
            shares = np.arange(1, len(spine) + 1) / max(len(spine), 1)
            turns = quat.slerp(quat.IDENTITY, self._turn(_TRUNK)[:, None], shares)
            clip = _turned(body, clip, spine, turns) if spine else clip
        for side in (side for side in SIDES if side not in hands):
            if (shrug := self.shrug(side)) is not None:
                turns = np.stack([sided(side, shrug), quat.identity(len(shrug))], axis=1)
                clip = _turned(body, clip, [f"{side}Shoulder", f"{side}UpperArm"], turns)
        return clip

    def _looking(self, body: Body, clip: Clip, hands: dict[Side, Limb]) -> Clip:
        """Eyes that are not sent anywhere stay on the viewer while the head moves."""
        turn, down = np.radians(self["gazeTurn"]), np.radians(self["gazeDown"])
        eyes = body.to_own(body.positions(body.stance, ["leftEye", "rightEye"])[0]).mean(axis=0)
        weights = {side: self[f"gazeAt{side.title()}"] for side in hands}
        for side, limb in hands.items():
            x, y, z = (limb.centre - eyes).T
            share = weights[side] / np.maximum(sum(weights.values()), 1)
            turn = turn + share * np.arctan2(x, -y)
            down = down + share * np.arctan2(-z, np.hypot(x, y))
        head = self._turn(_HEAD)
        own = np.stack(
            [turn - np.radians(self["headTurn"]), down - np.radians(self["headNod"]), 0 * turn],
            axis=-1,
        )
        looking = quat.mul(head, quat.from_euler(np.clip(own, -_MOST_GAZE, _MOST_GAZE), "ZXY"))
        bones = quat.mul(body.facing, np.stack([looking, looking], axis=1))
        return (
            body.with_bones(clip, ["leftEye", "rightEye"], bones)
            if "leftEye" in body.roles
            else clip
        )


def with_head(limb: Limb, head: MovingHull) -> Limb:
    """A hand that is near the head, carried along by the head's own movement."""
    size, gaps = limb.reacher.body.size, head.hull.clearance(limb.balls[:, :HAND_BALLS])[0]
    share = 1 - smoothstep(gaps.min(axis=1), 0.04 * size, 0.12 * size)
    limb = limb.moved((head.origins + head.turned(limb.point) - limb.point) * share[:, None])
    turn = quat.slerp(quat.IDENTITY, quat.from_matrix(head.turns), share)
    return limb.rotated(quat.mul(turn, limb.rotation))


def _turned(body: Body, clip: Clip, roles: list[str], turns: Array) -> Clip:
    """Turn bones in the body's own axes, with all that they carry."""
    if not body.joints(roles):
        return clip
    own = quat.relative(body.facing, body.bones(clip, roles))
    return body.with_bones(clip, roles, quat.mul(body.facing, quat.mul(turns, own)))


def _weights(cue: Cue, frames: int, fps: float) -> Array:
    """How much of each of a cue's poses each frame has. A cue is whole at the ends of its sign."""
    at, first, last = np.arange(frames), cue.start * fps, cue.end * fps
    if len(cue.poses) < 2:
        fade = _FADE * fps / 2
        rise = smoothstep(at, first - fade, first + fade) if first > 0.5 else np.ones(frames)
        fall = smoothstep(at, last - fade, last + fade) if last < frames - 1.5 else 0
        return (rise * (1 - fall))[None][: len(cue.poses)]
    lengths = np.array([length for _, length in cue.poses])
    peaks = first + (np.cumsum(lengths) - lengths / 2) / lengths.sum() * (last - first)
    if np.diff(peaks).min() >= 1:  # each is then seen whole in a frame
        peaks = np.floor(peaks + 0.5)
    knots = [
        first - 1e-6 if first > 0.5 else -1e6,
        *peaks,
        last + 1e-6 if last < frames - 1.5 else 1e6,
    ]
    place = np.interp(at, knots, np.arange(len(knots)))
    return smoothstep(1 - np.abs(place - np.arange(1, len(peaks) + 1)[:, None]))
