"""What the overlay draws: each sign's hand path and centroid, each point's ray, and places' names."""

from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Vector

from ..blender.nla.place_objects import objects_of
from ..blender.nla.properties import Stored
from ..editing.document import Line
from ..language.notation import label
from ..language.sentence import Sign, Spelled
from ..motion.body import Body
from ..motion.skeleton import Clip
from ..motion.vector import Array
from ..signing.timeline import Timeline
from ..support.caches import Scope, remembered

_PATH, _CENTROID, _RAY = (0.3, 0.85, 1.0), (1.0, 0.85, 0.2), (1.0, 0.4, 0.75)
_NEARBY = 90  # frames either side of the playhead within which signs are drawn, faintly


class StrokeFrames(NamedTuple):
    start: int
    end: int
    colour: tuple[float, float, float]
    lines: Array  # pairs of points


@remembered(2048, Scope.SENTENCE)
def _places(body: Body, clip: Clip, name: str) -> Array:
    return body.positions(clip, [name])[:, 0]


def strokes(timeline: Timeline, frame: float) -> list[StrokeFrames]:
    body, found = timeline.body, []
    cross = np.stack([np.eye(3), -np.eye(3)], axis=1).reshape(-1, 3) * 0.015 * body.size
    for segment in timeline.segments:
        if segment.start - _NEARBY <= frame <= segment.end + _NEARBY:
            lines = []
            if sign := segment.performance:
                paths = (_places(body, sign.clip, f"{side}Hand:middle") for side in sign.hands)
                lines += [(_PATH, np.repeat(path, 2, axis=0)[1:-1]) for path in paths]
                lines.append((_CENTROID, sign.centroid + cross))
            for side, target in segment.targets:
                knuckle, tip = (
                    _places(body, segment.clip, side + part)[-1]
                    for part in ("IndexProximal", "IndexDistal:end")
                )
                lines.append(
                    (_RAY, np.array([knuckle, knuckle + 4 * (tip - knuckle), *(target + cross)]))
                )
            found += [
                StrokeFrames(segment.start, segment.end, colour, points) for colour, points in lines
            ]
    return found


def place_labels(armature: bpy.types.Object) -> Iterator[tuple[Vector, str, list[str]]]:
    """Each visible place's position and name, and the signs put there last, up to the active sentence."""
    things = {name: own for name, own in objects_of(armature).items() if own.visible_get()}
    stored = Stored(armature)
    lines = stored.document.lines[: stored.active + 1] if things and stored.readable else ()
    standing: dict[str, list[str]] = {}
    for line in lines:
        standing |= _put(line)
    for name, thing in things.items():
        yield thing.matrix_world.translation, name, standing.get(name, [])


@remembered(1024, Scope.BLEND)
def _put(line: Line) -> dict[str, list[str]]:
    """By place, the signs that a sentence puts there."""
    pairs = [
        (own.place, label(own)) for own in line.items.values() if isinstance(own, Sign | Spelled)
    ]
    found: dict[str, list[str]] = {}
    for place, name in dict.fromkeys((*pairs, *((r.place, r.name) for r in line.fit.referents))):
        found.setdefault(place, []).append(name)
    return found
