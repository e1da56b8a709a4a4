"""Compose one sentence of a programme for the time that it has, and join it to its neighbours."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ..language.loci import check_places
from ..language.sentence import Pause, Sentence, Settings
from ..lexicon.entries import Lexicon
from ..motion.body import Body
from ..motion.skeleton import Clip
from ..support.progress import Steps
from .beats import Ending, Entrance
from .compose import FASTEST, haste_for, timeline_of, with_items
from .composition import Composition
from .edits import Edits
from .passage import Passage, Referent
from .timeline import Timeline

_SETTLE, _WAY = 0.1, 0.2  # the least seconds between two sentences: a hold, and then a transition
_EASY_WAY = 0.45  # seconds that are left for that transition where the gap has them
_LONG_GAP = 1.5  # seconds, from which the hands have time to rest
_WAY_UP = 1.0  # seconds that are left for the hands to rise into the next sentence
_BREATHING = 60  # the most seconds for which a resting signer breathes between two sentences
# The steps from the recorded tempo to the fastest. With few tempos, cues can share cached signs.
_STEPS = 12


class Slot(NamedTuple):
    """What a programme asks of one sentence.

    Frames count from its first sign if its start is pinned, and else from its beginning.
    """

    room: int | None = None  # the most frames before a pinned first sign
    first: bool = False  # whether it is pinned, and no sentence comes before it
    after: str = ""  # the digest of the pose that it sets off from, if the hands have stayed up
    late: int = 0  # the frames by which the sentence before it delays it
    end: int | None = None  # the frame by which its last sign should be over
    next: int | None = None  # the frame at which the next sentence is pinned to start
    passage: Passage = Passage()

    @property
    def digest(self) -> str:
        return "" if self == _FREE else f"{crc32(repr(self).encode()):08x}"


_FREE = Slot()


class Fit(NamedTuple):
    """What came of a slot: all that the other sentences need to know of this one."""

    slot: str = ""  # its digest
    lead: int = 0  # frames from the sentence's beginning to its first sign
    signed: int = 0  # to the end of its last sign
    frames: int = 0  # to its end
    pose: str = ""  # the digest of its last pose, if the hands stay up
    fluent: bool = False  # whether it was made fluent in order to fit
    haste: float = 1.0  # the factor by which it was made faster
    referents: tuple[Referent, ...] = ()  # those that it leaves to later sentences


def fitting(
    sentence: Sentence,
    lexicon: Lexicon,
    body: Body,
    settings: Settings,
    edits: Edits,
    slot: Slot,
    before: Clip | None,
) -> Steps[tuple[Timeline, Fit]]:
    """Compose a sentence for its slot.

    `before` is the last pose of the sentence before it, if the hands have stayed up.
    """
    check_places(settings.places)
    fps, pinned = settings.fps, slot.room is not None
    entrance = None if slot.room is None else Entrance(slot.room, before, slot.first)
    # The gaps around a cue are its pauses.
    leading = [i for i, item in enumerate(sentence.items) if not isinstance(item, Pause)] or [0]
    stop = len(sentence.items) if slot.next is None else leading[-1] + 1
    shown = range(leading[0] if pinned else 0, stop)
    at = partial(Composition, sentence, lexicon, body, entrance=entrance, passage=slot.passage)
    settle = max(round(_SETTLE * fps), 1)

    def excess(work: Composition) -> float:
        """The sentence's length as a share of the time that it has."""
        lead, signed = _signing(work)
        lengths = (
            (signed, slot.end),
            (work.track.end, slot.next and slot.next - settle - least_way(fps)),
        )
        shares = (
            (end - lead * pinned) / max(most, 0.5) for end, most in lengths if most is not None
        )
        return max(shares, default=0)

    haste = yield from haste_for(partial(at, settings, edits), settings)
    work = yield from with_items(at(settings, edits, haste), shown)
    if settings.duration is None and excess(work) > 1:
        fluent, tried = replace(settings, pace="fluent"), dict[int, Composition]()
        step, low, high = 0, -1, _STEPS  # `low` is too slow, and `high` fits or is the last resort
        while high - low > 1 or high not in tried:
            tried[step] = yield from with_items(
                at(fluent, edits, FASTEST ** (step / _STEPS)), shown
            )
            share = excess(tried[step])
            low, high = (step, high) if share > 1 else (low, step)
            guess = step + math.ceil(_STEPS * math.log(max(share, 0.01), FASTEST))
            step = min(max(min(guess, high - 1), low + 1), high)
        work = tried[high]
    for place in work.referents.reused:
        work.warn(
            f"Every place stands for something, so '{place}' is given out again. "
            "Place its earlier referent anew before pointing at that."
        )
    lead, signed = _signing(work)
    ending = None
    if slot.next is not None:
        gap = slot.next + lead * pinned - work.track.end
        stays_up = gap < _LONG_GAP * fps
        ending = Ending(
            max(gap - round(_EASY_WAY * fps), settle) if stays_up else gap // 2,
            stays_up,
            min(gap - round(_WAY_UP * fps), round(_BREATHING * fps))
            * bool(settings.liveliness and not stays_up),
        )
    timeline = timeline_of(work, ending)
    pose = ""
    if ending and ending.stays_up:
        pose = last_pose(timeline).digest
        _fade(timeline, settle)
    fluency = work.settings.pace != settings.pace
    left, frames = work.referents.left(), timeline.frames - 1
    return timeline, Fit(slot.digest, lead, signed, frames, pose, fluency, work.haste / haste, left)


def least_way(fps: float) -> int:
    """The fewest frames in which hands that have stayed up reach the next sentence's first sign."""
    return math.ceil(_WAY * fps - 0.01)


def last_pose(timeline: Timeline) -> Clip:
    return timeline.segments[-1].clip[-1:]


def _signing(work: Composition) -> tuple[int, int]:
    """The frames at which the first sign starts and the last one ends."""
    return work.track.beats[0].segment.start, work.track.beats[-1].segment.end


def _fade(timeline: Timeline, frames: int) -> None:
    """Fade the face out over the last frames, since there is no way to rest in which it could relax."""
    for curves in timeline.face.values():
        for curve in curves.values():
            curve[-frames - 1 :] *= np.linspace(1, 0, frames + 1)
