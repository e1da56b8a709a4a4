"""What the page needs to know of a timeline: when each gloss is signed, and where to look.

Positions are on the page's stage: the signer's chest is the origin, the signer faces +Z with Y up,
and a body of usual size measures in metres. A view is a centre, a half width and a half height.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ..language.expressions import marker
from ..language.notation import write_item
from ..language.sentence import HELD_ARM, Item, Pause, Point, Sign, Spelled
from ..language.spelling import PREFIX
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
        path = seen[0].mean(axis=1).round(3).tolist()  # of the leading hand, frame by frame
        view = _around(np.concatenate(seen))
        cues.append(_cue(timeline, parts) | {"end": end, "view": view, "path": path})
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


def plain_gloss(item: Item) -> str:
    """An item as a learner reads it: with its places and repeats, and without options."""
    if isinstance(item, Pause):
        return ""
    if isinstance(item, Point):
        return write_item(Point(item.targets))
    if isinstance(item, Spelled):
        return write_item(Spelled(item.word, place=item.place))
    if item.place or item.repeat:
        return write_item(
            Sign(item.gloss, place=item.place, origin=item.origin, repeat=item.repeat)
        )
    return item.gloss


def _cue(timeline: Timeline, parts: Sequence[Segment]) -> dict[str, Any]:
    """The page's entry for the segments of one sign, point or spelled word.

    Each of its notes is a label's name and the values for that label's slots.
    """
    first = parts[0]
    assert first.item is not None
    item = timeline.sentence.items[first.item]
    faces = map(marker, timeline.sentence.faces[first.item])
    spans = [[f"span_{own.name.replace('-', '_')}", own.who] for own in faces]
    cue = {"gloss": plain_gloss(item), "start": first.start, "notes": [*_notes(item), *spans]}
    if isinstance(item, Spelled):
        letters = [
            {"gloss": letter_of(part.gloss), "start": part.start, "end": part.end} for part in parts
        ]
        return cue | {"gloss": item.word, "letters": letters}
    if first.kind == "point":
        return cue | {"gloss": f"{POINTING_GLOSS}:{first.gloss}"}
    return cue


def letter_of(gloss: str) -> str:
    return gloss[len(PREFIX) :] if gloss.casefold().startswith(PREFIX) else gloss


def _notes(item: Item) -> Iterator[list[object]]:
    """What sets one use of a sign apart from another, beyond its gloss."""
    if isinstance(item, Pause):
        return
    if isinstance(item, Spelled | Point):
        yield ["note_spelled" if isinstance(item, Spelled) else "note_point"]
    if item.hand != "right":
        yield ["note_other_hand" if item.hand == "left" else "note_both_hands"]
    if isinstance(item, Sign):
        if item.repeat:
            yield ["note_times", item.repeat + 1]
        if item.size != 1:
            yield ["note_larger" if item.size > 1 else "note_smaller"]
        if item.turn or item.inflections:
            yield ["note_changed"]
    for gloss in () if isinstance(item, Spelled) else filter(None, (item.domarm, item.ndomarm)):
        yield ["span_keep"] if gloss == HELD_ARM else ["note_with", gloss]


def _sides(parts: Sequence[Segment]) -> list[Side]:
    """The hands that take part, the leading one first."""
    signing = [side for part in parts if part.performance for side in part.performance.hands]
    pointing = [side for part in parts for side, _ in part.targets]
    return list(dict.fromkeys(signing + pointing or SIDES))


def _around(points: Array) -> list[float]:
    """A view that holds these points from every side."""
    centre = (points.min(axis=(0, 1)) + points.max(axis=(0, 1))) / 2
    radius = max(float(length(points - centre).max()) + 0.03, 0.12)
    return _view(centre, radius, radius)


def _view(centre: Array | list[float], half_width: float, half_height: float) -> list[float]:
    return np.round([*centre, half_width, half_height], 3).tolist()
