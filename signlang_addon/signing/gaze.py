"""Turn the head and the eyes towards a locus."""

from dataclasses import replace

import numpy as np

from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.body import Body
from ..motion.skeleton import Clip
from ..motion.vector import unit
from ..support.caches import remembered
from .placing import Position

_HEAD_SHARE, _HEAD_RANGE, _EYE_RANGE = 0.4, np.radians(22), np.radians(15)


@remembered(1024)
def looking_at(body: Body, clip: Clip, target: Position | None, ahead: Clip | None = None) -> Clip:
    """The clip with the head turned part of the way to a locus, and the eyes the rest.

    They start from where `ahead` ends, since the clip may hold a pose that looked elsewhere.
    """
    if ahead:
        gaze = ("head", "leftEye", "rightEye")
        clip = body.with_bones(
            clip, gaze, np.repeat(body.bones(ahead[-1:], gaze), len(clip), axis=0)
        )
    if target is None or "head" not in body.roles:
        return clip
    head = body.bones(clip, ["head"])[:, 0]
    eyes = body.positions(clip, ["leftEye", "rightEye"]).mean(axis=1)
    way = quat.rotate(quat.inverse(head), unit(np.array(target) - eyes))
    # A signer glances towards a locus, and does not stare down at the hands.
    yaw, pitch = np.arctan2(way[:, 0], -way[:, 1]), 0.5 * np.arcsin(-way[:, 2])
    whole = np.stack([yaw, pitch, 0 * yaw], axis=-1)
    of_head = np.clip(_HEAD_SHARE * whole, -_HEAD_RANGE, _HEAD_RANGE)
    turned = quat.mul(head, quat.from_euler(of_head, "ZXY"))
    eyes = quat.mul(
        turned, quat.from_euler(np.clip(whole - of_head, -_EYE_RANGE, _EYE_RANGE), "ZXY")
    )
    return body.with_bones(
        clip, ["head", "leftEye", "rightEye"], np.stack([turned, eyes, eyes], axis=1)
    )


@remembered(1024)
def sign_looking_at(sign: Performance, target: Position) -> Performance:
    return replace(sign, clip=looking_at(sign.body, sign.clip, target))
