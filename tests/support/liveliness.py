"""Varied sentences, and the measures by which their motion is compared with a real signer's."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.vector import Y, angle_between, length, unit
from signlang.signlang_addon.signing.checks import check

STILL = 0.03  # metres a second
PLACES = ("left", "right", "centre", "up-left", "up-right", "far-left", "far-right")


class Measures(NamedTuple):
    shoulders: float  # degrees, as a root mean square about the sentence's mean
    head: float
    still: int  # frames in which neither wrist moves
    frames: int
    rises: list  # seconds, of the second hand
    falls: list


def varied_sentence(chance, words, letters, plain=False):
    """One to three phrases of signs, with now and then a place, a point, a name or a span.

    A `plain` one has signs alone, so no look at a place or marker of grammar moves its head.
    """
    phrases, made = [], []
    for _ in range(chance.choice((1, 2, 2, 3))):
        items = []
        for _ in range(chance.randint(2, 5)):
            roll = chance.random() + plain
            if roll < 0.1:
                items.append(f"IX:{chance.choice(('me', 'you', 'me', *PLACES[:2]))}")
            elif roll < 0.18 and made:
                items.append(f"IX:{chance.choice(made)}")
            elif roll < 0.25 and letters:
                items.append("fs-" + "".join(chance.choices(letters, k=chance.randint(2, 5))))
            else:
                made.append(chance.choice(words))
                items.append(
                    made[-1] + f"@{chance.choice(PLACES)}" * (chance.random() + plain < 0.12)
                )
        span = chance.choice(("q", "neg", "topic", "as=left", *[""] * 16))
        phrases.append(f"[{span}: {' '.join(items)}]" if span and not plain else " ".join(items))
    return "".join(phrase + chance.choice(",.") + " " for phrase in phrases)[:-2]


def _spread(directions):
    angles = angle_between(directions, unit(directions.mean(axis=0)))
    return float(np.degrees(np.sqrt(np.mean(angles**2))))


def _journeys(heights, phases, fps):
    """The seconds of each rise from rest to a sign, from when the wrist has left rest by 5 mm."""
    for rest, sign in pairwise(phases):
        if rest[0] == "resting" != sign[0]:
            before = heights[rest[1] : sign[1] + 1]
            low = before[: rest[2] - rest[1] + 1].min()
            if before[-1] - low > 0.15:
                yield (len(before) - 1 - np.flatnonzero(before < low + 0.005)[-1]) / fps


def measure(timeline):
    """Over the signing, from the first sign's start to the last one's end, pauses and all."""
    body, clip, fps = timeline.body, timeline.clip(), timeline.fps
    leading = [segment for segment in timeline.segments if segment.leads]
    signing = clip[leading[0].start : leading[-1].end + 1]
    chest, head = body.bones(signing, [body.top, "head"]).swapaxes(0, 1)
    wrists = body.positions(signing, ["rightHand", "leftHand"])
    speeds = length(np.diff(wrists, axis=0)).max(axis=1) * fps
    side = "left" if timeline.tiers.dominant == "right" else "right"
    heights, last = body.positions(clip, [f"{side}Hand"])[:, 0, 2], len(clip) - 1
    phases = [(own.doing, own.start, own.end) for own in timeline.tiers.hands[side].phases]
    backwards = [(doing, last - end, last - start) for doing, start, end in phases[::-1]]
    return Measures(
        _spread(quat.rotate(chest, np.array([1.0, 0, 0]))),
        _spread(quat.rotate(head, -Y)),
        int((speeds < STILL).sum()),
        len(speeds),
        list(_journeys(heights, phases, fps)),
        list(_journeys(heights[::-1], backwards, fps)),
    )


def faults_of(timeline):
    """The penetrations, and the joints past their range."""
    return [fault for fault in check(timeline) if fault.kind in ("penetration", "range")]
