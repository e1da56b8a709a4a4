"""Find what looks wrong in a timeline: penetrations, forced joints and jerks, by frame."""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..motion.arm import ArmSpace
from ..motion.avoidance import Arms
from ..motion.body import Body
from ..motion.roles import SIDES
from ..motion.skeleton import Clip, joined
from ..motion.soundness import wrist_excess
from ..motion.vector import Array, length
from .timeline import Problem, Timeline

_DEEPEST = 0.012  # metres; the balls that stand for the skin are good to about half of that
_WRIST_SLACK, _TIGHTEST_ELBOW = np.radians(15), np.radians(162)
_FASTEST, _HARDEST = 5.0, 90.0  # of a wrist, in metres a second and metres a second squared
_BATCH = 500  # frames

_known: WeakKeyDictionary[Clip, list[Problem]] = WeakKeyDictionary()


class _Measure(NamedTuple):
    kind: str
    message: str  # with a place for the worst value
    values: Array  # in each frame
    limit: float
    history: int = 0  # the earlier frames that each value is computed from


def check(timeline: Timeline) -> list[Problem]:
    """The timeline's problems, and the worst frame of each fault in each segment, in order."""
    body, segments = timeline.body, timeline.segments
    waiting = list({segment.clip: None for segment in segments if segment.clip not in _known})
    while waiting:  # Checking several clips together is hardly slower than checking one.
        batch = [waiting.pop()]
        while waiting and sum(map(len, batch)) < _BATCH:
            batch.append(waiting.pop())
        _check_clips(body, batch)
    found = [
        Problem(f"{segment.gloss or 'A ' + segment.kind}: {message}", segment.start + frame, kind)
        for segment in segments
        if segment.kind != "hold"
        for message, frame, kind in _known[segment.clip]
    ]
    return sorted([*timeline.problems, *found], key=lambda problem: problem.frame)


def _check_clips(body: Body, clips: list[Clip]) -> None:
    whole, ends = joined(clips), np.cumsum([len(clip) for clip in clips])
    parts = [
        list(_measures(body, whole[max(first - 2, 0) : first + _BATCH * 2]))
        for first in range(0, len(whole), _BATCH * 2)
    ]
    _known.update({clip: [] for clip in clips})
    for index, (kind, message, _, limit, history) in enumerate(parts[0]):
        values = np.concatenate([part[index].values[2 * bool(i) :] for i, part in enumerate(parts)])
        for clip, end in zip(clips, ends, strict=True) if values.max() > limit else ():
            # The values of a clip's first frames were computed from the clip before it.
            own = values[end - len(clip) + history : end]
            if len(own) and own.max() > limit:
                _known[clip].append(
                    Problem(message.format(own.max()), int(own.argmax()) + history, kind)
                )


def _measures(body: Body, clip: Clip) -> Iterator[_Measure]:
    arms, deepest = Arms(body, clip), 100 * _DEEPEST * body.size
    for side in SIDES:
        depth = 100 * arms.in_body(side)[0].max(axis=1)
        yield _Measure(
            "penetration", f"the {side} arm is {{:.0f}} cm inside the body.", depth, deepest
        )
        joints = arms.joints[side]
        beyond, bend = wrist_excess(ArmSpace.of(body, clip, side, arms.world))
        message = f"the {side} wrist is {{:.0f}} degrees past its range."
        yield _Measure("range", message, np.degrees(beyond), np.degrees(_WRIST_SLACK))
        message = f"the {side} elbow bends {{:.0f}} degrees."
        yield _Measure("range", message, np.degrees(bend), np.degrees(_TIGHTEST_ELBOW))
        speeds = np.diff(joints[:, 2], axis=0, prepend=joints[:1, 2]) * clip.fps / body.size
        message = f"the {side} wrist moves at {{:.1f}} m/s."
        yield _Measure("speed", message, length(speeds), _FASTEST, 1)
        jolts = length(np.diff(speeds, axis=0, prepend=speeds[:1])) * min(clip.fps, 60)
        yield _Measure("speed", f"the {side} wrist jerks, at {{:.0f}} m/s².", jolts, _HARDEST, 2)
    if length(arms.joints["right"][:, 2] - arms.joints["left"][:, 2]).min() < 0.45 * body.size:
        overlap = 100 * arms.in_each_other.max(axis=(1, 2))
    else:
        overlap = np.zeros(len(clip))
    message = "the hands or forearms are {:.0f} cm inside each other."
    yield _Measure("penetration", message, overlap, deepest)


def to_report(timeline: Timeline) -> list[str]:
    """What a job with no window must say: the warnings, and where a hand goes through something."""
    faults = (fault for fault in check(timeline) if fault.kind == "penetration")
    return [*timeline.warnings, *(f"frame {fault.frame}: {fault.message}" for fault in faults)]
