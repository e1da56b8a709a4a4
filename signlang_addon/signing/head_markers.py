"""The head's part in grammar: the shakes, nods and tilts that go with what the face shows."""

from collections.abc import Sequence

import numpy as np

from ..language.expressions import NOD
from ..motion import quat
from ..motion.body import Body
from ..motion.carrying import Hands, carried
from ..motion.roles import SIDES, SLOT
from ..motion.skeleton import Clip
from ..motion.vector import Array
from ..support.caches import remembered
from .face import ONSET, RELEASE, Shown, shown_in
from .tiers import Tier
from .timeline import Segment

_SHAKE_RATE = 2.6  # headshakes a second
# Degrees that the head turns left, nods down, and tilts to its left.
_HEAD = {"q": (0, 5, 0), "whq": (0, 3, -3), "topic": (0, -6, 8), "neg": (13, 0, 0)}
_WITH_A_HAND = 0.7  # the share of those that it makes while a hand is at it
_NOD, _NOD_RATE = np.radians(12), 2.0  # how deep a nod goes, and about how many there are a second


def move_head(body: Body, segments: Sequence[Segment], tier: Tier) -> None:
    """Add the shakes, nods and tilts that go with what the face shows."""
    marked = [face for face in shown_in(tier) if face.marker.name in (*_HEAD, NOD)][::-1]
    begun: list[Shown] = []
    for segment in segments if marked and "head" in body.roles else ():
        reach, start = ONSET * segment.clip.fps, segment.start
        while marked and marked[-1].start - reach < segment.end:
            begun.append(marked.pop())
        if begun := [face for face in begun if start < face.end + reach]:
            near = tuple(Shown(own, first - start, last - start) for own, first, last in begun)
            lead = min(start, round(reach) + 1)
            segment.base, segment.clip = (
                _with_head(body, clip, near, lead) for clip in (segment.base, segment.clip)
            )


@remembered(2048)
def _with_head(body: Body, clip: Clip, shown: tuple[Shown, ...], lead: int) -> Clip:
    frames, angles, nods = np.arange(len(clip)), np.zeros((len(clip), 3)), np.zeros(len(clip))
    for face in shown:
        # A span cannot begin before the sentence does, which is at least `lead` frames back.
        later = face._replace(start=face.start + lead, end=face.end + lead)
        weights = later.weights(frames + lead, clip.fps)
        if face.marker.name == NOD:
            nods = np.maximum(nods, weights * _nodding(face, frames, clip.fps))
            continue
        turn, nod, tilt = np.radians(_HEAD[face.marker.name])
        shake = np.sin(2 * np.pi * _SHAKE_RATE * (frames - face.start) / clip.fps)
        angles += weights[:, None] * np.stack(np.broadcast_arrays(turn * shake, nod, tilt), axis=-1)
    hands = Hands(body, clip)
    # A hand that is at the head goes along with it, or the face would turn into that hand.
    near = np.maximum(*(hands.on[side][:, :1] for side in SIDES))
    along = np.zeros_like(angles)
    along[:, 0] = nods * hands.room_to_nod
    along += angles[:, [1, 2, 0]] * near * _WITH_A_HAND
    if along.any():
        head = body.bones_in(hands.world.rotations, ["head"])[:, 0]
        clip = carried(hands, head=quat.rotate(head, along), gazing=False)
    return _head_turned(body, clip, angles * (1 - near))


def _nodding(face: Shown, frames: Array, fps: float) -> Array:
    """A whole number of nods, which fill the span."""
    start, end = face.start - ONSET * fps / 2, face.end + RELEASE * fps / 2
    count = max(round((end - start) / fps * _NOD_RATE), 1)
    return _NOD * np.sin(np.interp(frames, [start, end], [0, np.pi * count])) ** 2


def _head_turned(body: Body, clip: Clip, angles: Array) -> Clip:
    frame, moved = body.anatomy.frames[SLOT["head"]], clip[np.arange(len(clip))]
    own = quat.mul(quat.mul(frame, quat.from_euler(angles, "ZXY")), quat.inverse(frame))
    moved.rotations[:, body.roles["head"]] = quat.mul(clip.rotations[:, body.roles["head"]], own)
    return moved
