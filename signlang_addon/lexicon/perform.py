"""One sign, from its in point to its out point, on a body."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.corrections import Corrected
from ..motion.retarget import mirrored, performed
from ..motion.roles import Side, other
from ..motion.skeleton import Clip
from ..motion.take import Take
from ..motion.vector import Array
from ..support.caches import remembered
from ..support.errors import SignLangError
from .entries import Entry
from .trim import find_sign, signing_hands

MAX_FRAMES = 500_000
# Seconds that are kept beyond a saved correction, so that rounding to frames does not lose it.
_BESIDE = 0.1
# A correction up to this many seconds into the rise or the return still belongs to the sign.
_NEAR = 0.4


@dataclass(frozen=True, eq=False)
class Performance:
    body: Body
    clip: Clip  # at the sentence's rate, with both of its ends
    clip_in: float
    clip_out: float
    hands: tuple[Side, ...]  # that take part
    mirror: bool
    shortfall: float = 0.0  # metres by which a contact is out of reach
    face: Mapping[str, Array] = field(default_factory=dict)  # recorded shape keys, by frame
    written: bool = False  # as in `Take`
    corrected: Corrected | None = None  # for a written sign that has saved corrections

    @property
    def times(self) -> Array:
        """Of each frame, in seconds of the recording. They differ even if the sign is one pose."""
        return np.linspace(self.clip_in, max(self.clip_out, self.clip_in + 1e-3), len(self.clip))

    @cached_property
    def starting_palm(self) -> Array:
        return self.body.positions(self.clip[:1], [f"{self.hands[0]}Hand:middle"])[0, 0]

    @cached_property
    def centroid(self) -> Array:
        """Where the sign is made: the mean palm centre of the hands that take part."""
        return self.body.positions(self.clip, [f"{side}Hand:middle" for side in self.hands]).mean(
            axis=(0, 1)
        )


def in_out(
    entry: Entry,
    take: Take,
    clip_in: float | None = None,
    clip_out: float | None = None,
) -> tuple[float, float]:
    """The in and out points on the clip's frames: those given, the lexicon's, or those found."""
    clip = take.clip
    first, last = entry.clip_in, entry.clip_out
    if entry.rough and last is not None and last >= clip.duration:  # it marks no sign in the clip
        first, last = first or None, None
    first, last = first if clip_in is None else clip_in, last if clip_out is None else clip_out
    for name, seconds in (("in", first), ("out", last)):
        if seconds is not None and seconds > clip.duration + 1 / clip.fps + 1e-3:
            raise SignLangError(
                f"the {name} point of {entry.gloss}, {seconds:g} s, is past the end of its clip, "
                f"{clip.duration:.3f} s."
            )
    if first is None or last is None:
        found = _found(take, first if last is None else last)
        # If the point that is set lies beyond the other one, which was found, the sign runs to that
        # end of the recording.
        if first is None:
            first = (
                found[0]
                if last is None or found[0] < last
                else min(last, take.performed[0] / clip.fps)
            )
        if last is None:
            last = found[1] if first <= found[1] else max(first, take.performed[-1] / clip.fps)
    if first > last:
        raise SignLangError(
            f"the in point of {entry.gloss}, {first:g} s, is after its out point, {last:g} s."
        )
    start, end = (
        min(round(seconds * clip.fps), len(clip) - 1) / clip.fps for seconds in (first, last)
    )
    return start, end


def _found(take: Take, given: float | None) -> tuple[float, float]:
    """The points that trimming finds, in the attempt that has the point which is `given`, if any."""
    first, last, (rise, fall) = find_sign(take, given)
    near = [at for at in _corrected_at(take) if rise - _NEAR <= at <= fall + _NEAR]
    if near and min(near) < first - _BESIDE / 2:
        first = max(min(near) - _BESIDE, 0.0)
    if near and max(near) > last + _BESIDE / 2:
        last = max(near) + _BESIDE
    return first, last


@remembered(512)
def _corrected_at(take: Take) -> tuple[float, ...]:
    """The time at which each saved correction is strongest, unless it is much the same throughout."""
    found = []
    for points in (points for _, points in take.corrections if len(points[0][1]) == 4):
        angles = quat.angle(np.array([turn for _, turn in points]))
        if angles.min() < angles.max() / 2:
            found.append(points[int(angles.argmax())][0])
    return tuple(found)


@remembered(1024)
def perform(
    entry: Entry,
    take: Take,
    body: Body,
    fps: float,
    span: tuple[float | None, float | None] = (None, None),
    speed: float = 1.0,
    mirror: bool = False,
) -> Performance:
    start, end = in_out(entry, take, *span)
    frames = max(1, round((end - start) * fps / speed))
    if frames > MAX_FRAMES:
        raise SignLangError(
            f"{entry.gloss} would take more than the limit of {MAX_FRAMES:,} frames."
        )
    # A segment is a whole number of frames. An out point that we found gives way, so that the
    # speed is exact; one that was set is exact, and the speed gives way by under half a frame.
    whole = start + frames * speed / fps
    if span[1] is None and entry.clip_out is None and whole <= take.performed[-1] / take.clip.fps:
        end = whole
    seconds, corrected = np.linspace(start, end, frames + 1), None
    clip, shortfall = performed(take, seconds, fps, body)
    clip = mirrored(body, clip) if mirror else clip
    if take.written and take.corrections:
        before = performed(replace(take, corrections=()), seconds, fps, body).clip
        corrected = Corrected(mirrored(body, before) if mirror else before, clip)
    hands = signing_hands(take, start, end)
    if take.left_handed and len(hands) == 1:
        hands = (other(hands[0]),)
    hands = tuple(map(other, hands)) if mirror else hands
    at, recorded = seconds * take.clip.fps, np.arange(len(take.clip))
    face = {
        _other_side(name) if mirror != take.left_handed else name: np.interp(at, recorded, own)
        for name, own in take.face.items()
    }
    return Performance(
        body, clip, start, end, hands, mirror, shortfall, face, take.written, corrected
    )


@remembered(256)
def lasting(sign: Performance, frames: int) -> Performance:
    """The same sign in another number of frames."""
    clip, at = sign.clip, np.linspace(0, len(sign.clip) - 1, frames + 1)
    face = {name: np.interp(at, np.arange(len(clip)), own) for name, own in sign.face.items()}

    def retimed(own: Clip) -> Clip:
        return own.sampled(at / clip.fps, clip.fps)

    corrected = sign.corrected and Corrected._make(map(retimed, sign.corrected))
    return replace(sign, clip=retimed(clip), face=face, corrected=corrected)


def _other_side(shape_key: str) -> str:
    swaps = {"Left": "Right", "Right": "Left", "left": "right", "right": "left", "L": "R", "R": "L"}
    return re.sub(r"[Ll]eft|[Rr]ight|(?<=[._])[LR]$", lambda found: swaps[found[0]], shape_key)
