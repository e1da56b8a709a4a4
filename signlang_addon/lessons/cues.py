"""What the page needs to know of a timeline: when each gloss is signed, and where to look.

Positions are on the page's stage: the signer's chest is the origin, the signer faces +Z with Y up,
and a body of usual size measures in metres. A view is a centre, a half width and a half height.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ..language.expressions import marker
from ..language.sentence import Spelled
from ..lexicon.entries import POINTING_GLOSS
from ..motion import quat
from ..motion.body import Body
from ..motion.recording import Y_UP
from ..motion.roles import FINGERS, SIDES, Side
from ..motion.vector import Array, length
from ..signing.timeline import Segment, Timeline

_HAND = ("Hand", "MiddleProximal", *(f"{finger}Distal:end" for finger in FINGERS))
_WAIST, _HALF_TRUNK, _MARGIN = -0.33, 0.3, 0.05


def placement(body: Body) -> Array:
    """The matrix from the world to the stage."""
    matrix = np.eye(4)
    matrix[:3, :3] = quat.to_matrix(quat.inverse(body.facing)) / body.size
    matrix[:3, 3] = -matrix[:3, :3] @ body.heart
    return Y_UP @ matrix


def cue_sheet(timeline: Timeline) -> dict[str, Any]:
    body = timeline.body
    names = ["head", *(side + part for side in SIDES for part in _HAND)]
    world, matrix, skull = (
        body.positions(timeline.clip(), names),
        placement(body),
        body.surface.head,
    )
    # From the head's joint to its middle, since heads are of any size.
    world[:, 0] += body.from_own(skull.centre) - body.positions(body.stance, ["head"])[0, 0]
    points = world @ matrix[:3, :3].T + matrix[:3, 3]
    head, half_head = points[:, 0].mean(axis=0), skull.extents[2] / body.size
    hands = dict(zip(SIDES, np.split(points[:, 1:], 2, axis=1), strict=True))
    leading = [segment for segment in timeline.segments if segment.leads]
    holds = {s.start: s for s in timeline.segments if s.kind == "hold"}
    cues, signing = [], []
    for _, run in groupby(leading, key=lambda segment: segment.item):
        parts = list(run)
        hold = holds.get(parts[-1].end)
        end = hold.end if hold and hold.item == parts[-1].item else parts[-1].end
        seen = [hands[side][parts[0].start : end + 1] for side in _sides(parts)]
        signing += seen
        cues.append(_cue(timeline, parts) | {"end": end, "view": _around(np.concatenate(seen))})
    # Nearly every sign fits one view, so the signer does not jump about from word to word.
    x, y, _ = np.concatenate(signing).T
    top, bottom = max(head[1] + half_head, y.max()) + _MARGIN, min(_WAIST, y.min()) - _MARGIN
    half_width = max(np.abs(x).max(), _HALF_TRUNK) + _MARGIN
    return {
        "fps": timeline.fps,
        "last": timeline.frames - 1,
        "cues": cues,
        "views": {
            "body": _view([0, (top + bottom) / 2, 0.1], half_width, (top - bottom) / 2),
            "face": _view(head, 1.1 * half_head, 1.3 * half_head),
        },
    }


def _cue(timeline: Timeline, parts: Sequence[Segment]) -> dict[str, Any]:
    """Of the segments of one sign, point or spelled word."""
    first = parts[0]
    assert first.item is not None
    item = timeline.sentence.items[first.item]
    faces = [
        f"{own.name} {own.who}".strip() for own in map(marker, timeline.sentence.faces[first.item])
    ]
    cue = {"gloss": first.gloss, "start": first.start, "face": faces}
    if isinstance(item, Spelled):
        spelled = [{"gloss": part.gloss, "start": part.start, "end": part.end} for part in parts]
        return cue | {"gloss": item.word, "note": "spelled", "letters": spelled}
    if first.kind == "point":
        return cue | {"gloss": f"{POINTING_GLOSS}:{first.gloss}", "note": "point"}
    return cue | ({"note": f"{len(parts)} times"} if len(parts) > 1 else {})


def _sides(parts: Sequence[Segment]) -> set[Side]:
    signing = {side for part in parts if part.performance for side in part.performance.hands}
    return signing | {side for part in parts for side, _ in part.targets} or set(SIDES)


def _around(points: Array) -> list[float]:
    """A view that holds these points from every side."""
    centre = (points.min(axis=(0, 1)) + points.max(axis=(0, 1))) / 2
    radius = max(float(length(points - centre).max()) + 0.03, 0.12)
    return _view(centre, radius, radius)


def _view(centre: Array | list[float], half_width: float, half_height: float) -> list[float]:
    return np.round([*centre, half_width, half_height], 3).tolist()
