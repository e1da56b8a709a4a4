"""The face through a sentence, as layers that add up (Krivonos and Krak), and the head's part in grammar."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..language.expressions import Marker, marker, names_in
from ..language.sentence import Item, Pause, Sentence, Settings
from ..lexicon.entries import Entry
from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.body import Body
from ..motion.roles import SLOT
from ..motion.skeleton import Clip
from ..motion.vector import Array, Y, smoothstep
from ..support.caches import remembered
from .timeline import Segment
from .visemes import visemes

Layers = dict[str, dict[str, Array]]  # by layer and by expression, a weight for each frame
RECORDED = "recorded"

_SEPARATOR = re.compile("[;；,、|]")
_ONSET, _RELEASE = 0.2, 0.2  # seconds before a span's first sign, and after its last
_ROUNDED = ("O", "U", "CH")  # the lips get ready for these during the sound before
_BLINK = ([-0.07, 0.0, 0.03, 0.15], [0, 1, 1, 0])  # seconds around the closing, and the lids
_LONGEST_STARE = 4.0
_SHAKE_RATE = 2.6  # a second
# Degrees that the head turns left, nods down, and tilts to its left.
_HEAD = {"q": (0, 5, 0), "whq": (0, 3, -3), "topic": (0, -6, 8), "neg": (13, 0, 0)}


class _Shown(NamedTuple):
    marker: Marker
    start: int  # frames
    end: int

    def weights(self, frames: Array, fps: float) -> Array:
        rise = smoothstep(
            frames, max(self.start - _ONSET * fps, 0), max(self.start - 0.02 * fps, 1e-3)
        )
        return (
            self.marker.strength
            * rise
            * (1 - smoothstep(frames, self.end, self.end + _RELEASE * fps))
        )


def spans_of(sentence: Sentence, segments: Sequence[Segment]) -> list[_Shown]:
    """Where each face is on: from the first sign that carries it to the end of the last."""
    spans: list[_Shown] = []
    if sentence.spans:
        parts = [
            (sentence.faces[s.item], s)
            for s in segments
            if s.item is not None and s.kind != "transition"
        ]
        for written in dict.fromkeys(written for faces, _ in parts for written in faces):
            marks = [(written in faces, segment) for faces, segment in parts]
            for carries, run in groupby(marks, key=lambda mark: mark[0]):
                own = [segment for _, segment in run]
                spans += [_Shown(marker(written), own[0].start, own[-1].end)] * carries
    return spans


def move_head(body: Body, segments: Sequence[Segment], spans: Sequence[_Shown]) -> None:
    """Add the shakes and tilts of the spans."""
    marked = [span for span in spans if span.marker.name in _HEAD]
    for segment in segments if marked and "head" in body.roles else ():
        reach, start = _ONSET * segment.clip.fps, segment.start
        near = tuple(
            span._replace(start=span.start - start, end=span.end - start)
            for span in marked
            if span.start - reach < segment.end and start < span.end + reach
        )
        if near:
            lead = min(start, round(reach) + 1)
            segment.base, segment.clip = (
                _with_head(body, clip, near, lead) for clip in (segment.base, segment.clip)
            )


@remembered(2048)
def _with_head(body: Body, clip: Clip, spans: tuple[_Shown, ...], lead: int) -> Clip:
    frames, angles = np.arange(len(clip)), np.zeros((len(clip), 3))
    for span in spans:
        turn, nod, tilt = np.radians(_HEAD[span.marker.name])
        shake = np.sin(2 * np.pi * _SHAKE_RATE * (frames - span.start) / clip.fps)
        # A span cannot begin before the sentence does, which is at least `lead` frames back.
        later = span._replace(start=span.start + lead, end=span.end + lead)
        angles += later.weights(frames + lead, clip.fps)[:, None] * np.stack(
            np.broadcast_arrays(turn * shake, nod, tilt), axis=-1
        )
    frame, moved = body.anatomy.frames[SLOT["head"]], clip[frames]
    own = quat.mul(quat.mul(frame, quat.from_euler(angles, "ZXY")), quat.inverse(frame))
    moved.rotations[:, body.roles["head"]] = quat.mul(clip.rotations[:, body.roles["head"]], own)
    return moved


def layers(
    body: Body, sentence: Sentence, segments: Sequence[Segment], settings: Settings
) -> Layers:
    """The same sentence always gives the same face."""
    fps, frames = settings.fps, np.arange(segments[-1].end + 1)
    found: Layers = {name: {} for name in ("mouth", "grammar", "emotion", "eyes", RECORDED)}

    def add(layer: str, name: str, start: int, weights: Array) -> None:
        curve = found[layer].get(name)
        if curve is None:
            curve = found[layer][name] = np.zeros(len(frames))
        part = curve[max(start, 0) : start + len(weights)]
        np.maximum(part, weights[max(-start, 0) :][: len(part)], out=part)

    spans = spans_of(sentence, segments)
    for span in spans:
        around = frames[max(span.start - round(fps), 0) : span.end + round(fps)]
        layer = "grammar" if span.marker.name in names_in("grammar") else "emotion"
        add(layer, span.marker.name, around[0], span.weights(around, fps))
    for _, run in groupby(
        (s for s in segments if s.mouth and settings.mouthing), key=lambda s: s.item
    ):
        own = list(run)
        whole_word = own[0].kind == "letter"
        for start, end in (
            [(own[0].start, own[-1].end)] if whole_word else [(s.start, s.end) for s in own]
        ):
            for name, weights in _mouthing(own[0].mouth, own[0].language, end - start):
                add("mouth", name, start, weights)
    for segment in segments:
        if segment.performance and segment.performance.face:
            fade = max(1, round(0.12 * fps))
            for name, weights in segment.performance.face.items():
                add(RECORDED, name, segment.start - fade, np.pad(weights, fade, "linear_ramp"))
        if (lids := _lids(body, segment.clip)) is not None:
            add("eyes", "blink", segment.start, np.maximum(lids, 0))
            add("eyes", "wide", segment.start, np.maximum(-lids, 0))
    if settings.blinks and not any("blink" in name.lower() for name in found[RECORDED]):
        steps = np.arange(-round(0.1 * fps) - 1, round(0.2 * fps) + 2)
        for frame in _blinks(sentence.items, segments, spans, fps):
            add("eyes", "blink", frame + steps[0], np.interp(steps / fps, *_BLINK))
    for curves in found.values():
        for curve in curves.values():
            curve[[0, -1]] = 0
    return {layer: {n: c for n, c in curves.items() if c.any()} for layer, curves in found.items()}


def can_mouth(given: str, language: str) -> bool:
    return given.lower() in ("", "off", "-") or bool(visemes(given, language))


def word_to_mouth(given: str, entry: Entry, sign: Performance) -> str:
    """The one that is given, or the lexicon's, unless the clip has its own mouth. Empty for none."""
    if (
        not given
        and sign.face
        and any(re.search("jaw|viseme|^(aa|ih|ou|ee|oh)$", name.lower()) for name in sign.face)
    ):
        return ""
    cells = entry.details
    word = given or cells.get("mouthing") or cells.get("reading") or cells.get("words", "")
    return "" if word.lower() in ("", "off", "-") else _SEPARATOR.split(word, maxsplit=1)[0]


@remembered(2048)
def _mouthing(text: str, language: str, frames: int) -> tuple[tuple[str, Array], ...]:
    """Each viseme peaks on a frame, and passes into its neighbours."""
    sounds = list(visemes(text, language))
    while (
        sounds and len(sounds) > max(frames - 1, 0) * 0.7
    ):  # the briefest give way, but closed lips never
        sounds.remove(min(sounds, key=lambda sound: sound[1] + (sound[0] == "PP")))
    if not sounds:
        return ()
    lengths = np.array([length for _, length in sounds])
    peaks = np.round((np.cumsum(lengths) - lengths / 2) / lengths.sum() * frames) - np.arange(
        len(sounds)
    )
    peaks = np.minimum(
        np.maximum.accumulate(np.maximum(peaks, 1)), frames - len(sounds)
    ) + np.arange(len(sounds))
    knots, times, curves = [0, 0, *peaks, frames], np.arange(frames + 1), []
    for index, (name, _) in enumerate(sounds):
        earlier, before, peak, after = knots[index : index + 4]
        ready = 0.3 * (name in _ROUNDED and earlier < before)
        curves.append(
            (name, smoothstep(np.interp(times, [earlier, before, peak, after], [0, ready, 1, 0])))
        )
    return tuple(curves)


@remembered(4096)
def _lids(body: Body, clip: Clip) -> Array | None:
    """How far the lids come down with the gaze, or go up, if the eyes turn at all."""
    if (
        "leftEye" not in body.roles
        or np.abs(clip.rotations[:, body.roles["leftEye"], 1:]).max() < 1e-4
    ):
        return None
    head, eye = body.bones(clip, ["head", "leftEye"]).swapaxes(0, 1)
    return np.clip(0.9 * quat.rotate(quat.relative(head, eye), Y)[:, 2], -0.5, 0.5)


def _blinks(
    items: Sequence[Item], segments: Sequence[Segment], spans: Sequence[_Shown], fps: float
) -> Iterator[int]:
    """At the ends of phrases, and between two signs where a phrase is long."""
    ends = {span.end for span in spans} | {
        segments[-1].start if segments[-1].kind == "transition" else segments[-2].start
    }
    last = -fps
    for segment in segments:
        pause = segment.item is not None and isinstance(items[segment.item], Pause)
        stared = segment.kind == "transition" and segment.start - last > _LONGEST_STARE * fps
        if (pause or stared or segment.start in ends) and segment.start - last > 0.8 * fps:
            last = segment.start
            yield segment.start + round(0.1 * fps)
