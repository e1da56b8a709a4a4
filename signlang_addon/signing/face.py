"""The face through a sentence, as layers that add up.

The layers follow Krivonos and Krak, whose paper is cited in `docs/methods.md`.
"""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..language.expressions import AS, KEEP, NOD, Marker, marker, names_in
from ..language.sentence import Item, Pause, Sentence, Settings
from ..motion import quat
from ..motion.body import Body
from ..motion.skeleton import Clip
from ..motion.vector import Array, Y, smoothstep
from ..support.caches import remembered
from .mouthing import mouth_curves
from .tiers import Phase, Tier
from .timeline import Segment
from .track import MAIN

Layers = dict[str, dict[str, Array]]  # by layer and by expression, a weight for each frame
RECORDED = "recorded"
_VISEME = "viseme_"  # begins the name of a recorded or written shape of speech


ONSET, RELEASE = 0.2, 0.2  # seconds before a span's first sign, and after its last

_BLINK = ([-0.07, 0.0, 0.03, 0.15], [0, 1, 1, 0])  # seconds around the closing, and the lids
_LONGEST_STARE = 4.0  # seconds without a blink


class Shown(NamedTuple):
    marker: Marker
    start: int  # frames
    end: int

    def weights(self, frames: Array, fps: float) -> Array:
        rise = smoothstep(
            frames, max(self.start - ONSET * fps, 0), max(self.start - 0.02 * fps, 1e-3)
        )
        return (
            self.marker.strength
            * rise
            * (1 - smoothstep(frames, self.end, self.end + RELEASE * fps))
        )


def phases(sentence: Sentence, segments: Sequence[Segment], settings: Settings) -> list[Phase]:
    """The face's tier: what it shows for the spans, and the words that it mouths."""
    found = [*_showing(sentence, segments)] if sentence.spans else []
    for segment in (s for s in segments if s.mouth) if settings.mouthing else ():
        if segment.kind == "letter" and segment.part != MAIN:  # A spelled word is mouthed whole.
            found[-1].end = segment.end
        else:
            own = Phase("mouthing", segment.item, segment.mouth, language=segment.language)
            own.start, own.end = segment.start, segment.end
            found.append(own)
    return sorted(found, key=attrgetter("start"))


def _showing(sentence: Sentence, segments: Sequence[Segment]) -> Iterator[Phase]:
    """A face is on for as long as items that lie in a span of its name are signed in a row."""
    on: dict[str, Phase] = {}
    for segment in segments:
        if segment.item is not None and segment.kind != "transition":
            before, on = on, {}
            for name in sentence.faces[segment.item]:
                if marker(name).name in (AS, KEEP):
                    continue
                if name not in before:
                    before[name] = Phase("showing", segment.item, name, start=segment.start)
                    yield before[name]
                on[name] = before[name]
                on[name].end = segment.end


def shown_in(tier: Tier) -> list[Shown]:
    return [Shown(marker(p.name), p.start, p.end) for p in tier.phases if p.doing == "showing"]


def layers(
    body: Body, items: Sequence[Item], segments: Sequence[Segment], tier: Tier, settings: Settings
) -> Layers:
    """The weight of each expression in each frame. Nothing is random, not even the blinks."""
    fps, frames = settings.fps, np.arange(segments[-1].end + 1)
    found: Layers = {name: {} for name in ("mouth", "grammar", "emotion", "eyes", RECORDED)}

    def add(layer: str, name: str, start: int, weights: Array) -> None:
        curve = found[layer].get(name)
        if curve is None:
            curve = found[layer][name] = np.zeros(len(frames))
        part = curve[max(start, 0) : start + len(weights)]
        np.maximum(part, weights[max(-start, 0) :][: len(part)], out=part)

    shown = shown_in(tier)
    for face in (face for face in shown if face.marker.name != NOD):
        around = frames[max(face.start - round(fps), 0) : face.end + round(fps)]
        layer = "grammar" if face.marker.name in names_in("grammar") else "emotion"
        add(layer, face.marker.name, around[0], face.weights(around, fps))
    for phase in (phase for phase in tier.phases if phase.doing == "mouthing"):
        for name, weights in mouth_curves(phase.name, phase.language, phase.end - phase.start):
            add("mouth", name, phase.start, weights)
    eye = body.roles.get("leftEye")
    own_blinks = False  # whether a recording brings them
    for segment in segments:
        if (sign := segment.performance) and sign.face:
            fade = max(1, round(0.12 * fps))
            given = "" if segment.item is None else getattr(items[segment.item], "mouth", "")
            silent = sign.written and bool(given or segment.mouth or not settings.mouthing)
            own_blinks |= not sign.written and any("blink" in name.lower() for name in sign.face)
            for name, weights in sign.face.items():
                if not (silent and name.startswith(_VISEME)):
                    add(RECORDED, name, segment.start - fade, np.pad(weights, fade, "linear_ramp"))
        if eye is not None and (lids := _lids(body, segment.clip)) is not None:
            add("eyes", "blink", segment.start, np.maximum(lids, 0))
            add("eyes", "wide", segment.start, np.maximum(-lids, 0))
    if settings.blinks and not own_blinks:
        steps = np.arange(-round(0.1 * fps) - 1, round(0.2 * fps) + 2)
        blink = np.interp(steps / fps, *_BLINK)
        for frame in _blinks(items, segments, shown, fps):
            add("eyes", "blink", frame + int(steps[0]), blink)
    for curves in found.values():
        for curve in curves.values():
            curve[[0, -1]] = 0
    return {layer: {n: c for n, c in curves.items() if c.any()} for layer, curves in found.items()}


def without_mouthing(face: Mapping[str, Mapping[str, Array]]) -> Layers | None:
    """The same face with no spoken word on its lips, or None if it has none anyway."""
    kept = {
        layer: {name: own for name, own in curves.items() if not name.startswith(_VISEME)}
        for layer, curves in face.items()
        if layer != "mouth"
    }
    return kept if sum(map(len, kept.values())) < sum(map(len, face.values())) else None


@remembered(4096)
def _lids(body: Body, clip: Clip) -> Array | None:
    """How far the lids come down with the gaze, or go up, if they do.

    Eyes that only stay on the viewer under a nodding head leave the lids alone. Wide eyes there
    would look like a question.
    """
    if np.abs(clip.rotations[:, body.roles["leftEye"], 1:]).max() < 1e-4:
        return None
    head, eye = body.bones(clip, ["head", "leftEye"]).swapaxes(0, 1)
    in_head, in_world = (quat.rotate(own, Y)[:, 2] for own in (quat.relative(head, eye), eye))
    down = np.clip(in_head, np.minimum(in_world, 0), np.maximum(in_world, 0))
    return np.clip(0.9 * down, -0.5, 0.5) if np.abs(down).max() > 0.02 else None


def _blinks(
    items: Sequence[Item], segments: Sequence[Segment], shown: Sequence[Shown], fps: float
) -> Iterator[int]:
    """The frames of blinks: at the ends of phrases, between signs in a long phrase, and in a long hold."""
    ends = {face.end for face in shown} | {
        segments[-1].start if segments[-1].kind == "transition" else segments[-2].start
    }
    last = -fps
    for segment in segments:
        if (open_for := segment.start - last) > 0.8 * fps and (
            segment.start in ends
            or (segment.kind == "transition" and open_for > _LONGEST_STARE * fps)
            or (
                segment.kind == "hold"
                and segment.item is not None
                and isinstance(items[segment.item], Pause)
            )
        ):
            last = segment.start
            yield segment.start + round(0.1 * fps)
        if segment.kind == "hold":
            stare = round(_LONGEST_STARE * fps)
            for last in range(segment.start + stare, segment.end - round(fps), stare):
                yield last
