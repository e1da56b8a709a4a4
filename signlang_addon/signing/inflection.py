"""The changes that the MMS notation makes to a sign or a point: to each arm, the trunk and the head.

Its axes are the chest's: x back, y up and z to the left. A mirrored sign has them mirrored.
"""

from dataclasses import replace

import numpy as np

from ..language.sentence import Inflections
from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.body import Body
from ..motion.roles import SIDES, Side, other, sided
from ..motion.skeleton import Clip
from ..motion.vector import Array, length
from ..support.caches import remembered
from .placing import reached

_AS_OURS = [2, 0, 1]  # left, back and up


def with_arm(sign: Performance, side: Side, source: Clip, raised: bool) -> Performance:
    """The sign with one arm doing all that it does in `source`, in the sign's time."""
    body, clip = sign.body, sign.clip
    (top, *_) = body.joints([f"{side}Shoulder", f"{side}UpperArm"])
    joints, rotations = [top, *body.skeleton.descendants(top)], clip.rotations.copy()
    fitted = source.sampled(np.linspace(0, source.duration, len(clip)), clip.fps)
    rotations[:, joints] = fitted.rotations[:, joints]
    hands = tuple(own for own in SIDES if (raised if own == side else own in sign.hands))
    return replace(sign, clip=replace(clip, rotations=rotations), hands=hands or sign.hands)


@remembered(1024)
def as_sign(body: Body, clip: Clip, hands: tuple[Side, ...], mirror: bool) -> Performance:
    """A point's clip, so that it can be changed as a sign is."""
    return Performance(body, clip, 0.0, clip.duration, hands, mirror)


def carried_target(body: Body, side: Side, position: Array, before: Clip, after: Clip) -> Array:
    """Where a hand points at the end of `after`, if it pointed at `position` in `before`."""
    hand = [f"{side}Hand"]
    (wrist, turn), (new_wrist, new_turn) = (
        (body.positions(clip[-1:], hand)[0, 0], body.bones(clip[-1:], hand)[0, 0])
        for clip in (before, after)
    )
    return new_wrist + quat.rotate(new_turn, quat.rotate(quat.inverse(turn), position - wrist))


@remembered(1024)
def inflected(sign: Performance, inflections: Inflections) -> tuple[Performance, tuple[str, ...]]:
    """The changed sign, and the inflections that the body has no bone for."""
    body, clip, given = sign.body, sign.clip, dict(inflections)
    dominant: Side = "left" if sign.mirror else "right"
    arms = {"dom": dominant, "ndom": other(dominant)}
    spine = next((role for role in ("spine", "chest") if role in body.roles), "")
    needs = {"torsoreloc": spine, "torsoreloca": body.top, "headrot": "head"}
    needs |= {f"{arm}shoulderreloc": f"{side}Shoulder" for arm, side in arms.items()}
    lacking = tuple(name for name in given if needs.get(name, "hips") not in body.roles)
    given = {name: values for name, values in given.items() if name not in lacking}

    def shift(name: str) -> Array:
        return sided(other(dominant), np.array(given.get(name, (0, 0, 0)))[_AS_OURS] / 100)

    def turn(name: str) -> Array:
        x, y, z = given.get(name, (0.0, 0.0, 0.0))
        return sided(other(dominant), quat.from_euler(np.array([y, x, z]), "ZYX"))

    hips = body.bones(clip, ["hips"])[:, 0]
    if "torsoreloc" in given or "torsoreloca" in given:
        upright = body.bones(clip, [body.top])[:, 0]
        if "torsoreloc" in given:  # The spine bends towards the position, and does not stretch.
            end = body.top if body.top != spine else "leftUpperArm"
            clip = _swung(body, clip, spine, end, quat.rotate(hips, shift("torsoreloc")))
        clip = _turned(body, clip, body.top, hips, turn("torsoreloca"), upright)
    chest, shortfall = body.bones(clip, [body.top])[:, 0], sign.shortfall
    if "headrot" in given:
        head = body.bones(clip, ["head"])[:, 0]
        clip = _turned(body, clip, "head", chest, turn("headrot"), head)
    for arm, side in arms.items():
        if not any(name.startswith(arm) for name in given):
            continue
        hand, origin = [f"{side}Hand"], body.positions(clip, [body.top])[:, 0]
        path = quat.rotate(quat.inverse(chest), body.positions(clip, hand)[:, 0] - origin)
        scale = np.array(given.get(f"{arm}handrelocs", (1, 1, 1)))[_AS_OURS]
        path = path[0] + quat.rotate(turn(f"{arm}handreloca"), (path - path[0]) * scale)
        wrist = origin + quat.rotate(chest, path + shift(f"{arm}handreloc"))
        facing = _in_axes(chest, turn(f"{arm}handrot"), body.bones(clip, hand)[:, 0])
        if f"{arm}shoulderreloc" in given:
            by = quat.rotate(chest, shift(f"{arm}shoulderreloc"))
            clip = _swung(body, clip, f"{side}Shoulder", f"{side}UpperArm", by)
        clip = reached(body, clip, side, wrist, facing)
        shortfall = max(shortfall, float(length(body.positions(clip, hand)[:, 0] - wrist).max()))
    return replace(sign, clip=clip, shortfall=shortfall), lacking


def _in_axes(axes: Array, turn: Array, bone: Array) -> Array:
    """A bone's rotation after a turn that is given in other axes."""
    return quat.mul(quat.mul(axes, turn), quat.relative(axes, bone))


def _turned(body: Body, clip: Clip, role: str, axes: Array, turn: Array, bone: Array) -> Clip:
    return body.with_bones(clip, [role], _in_axes(axes, turn, bone)[:, None])


def _swung(body: Body, clip: Clip, role: str, end: str, by: Array) -> Clip:
    """Swing a bone so that a joint which it carries goes towards another position."""
    pivot, tip = body.positions(clip, [role, end]).swapaxes(0, 1)
    swing = quat.between(tip - pivot, tip - pivot + by)
    return body.with_bones(clip, [role], quat.mul(swing[:, None], body.bones(clip, [role])))
