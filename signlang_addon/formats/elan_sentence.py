"""A sentence as ELAN tiers, and ELAN tiers as a sentence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ..language import notation
from ..language.expressions import marker
from ..language.sentence import MAX_ITEMS, MAX_SECONDS, Item, Pause, Sign, Timed
from ..lexicon.entries import Lexicon, gloss_key
from ..motion.roles import SIDES, other
from ..signing.score import Cue, Score
from ..signing.timeline import Segment, Timeline
from ..support.errors import SignLangError
from . import elan
from .elan import Annotation

FORMAT = "1"
GLOSS, FACE = "Gloss", "Face"
_OURS = "signlang_format"
_USUAL_GAP, _SHORTEST_GAP, _LONGEST_GAP = 0.24, 0.06, 1.0  # seconds of a transition
_LONGEST_WAIT = 2.0  # before the first sign


def write(path: Path, timeline: Timeline) -> None:
    fps, signed = timeline.fps, timeline.utterances()

    def over(segments: Sequence[Segment], text: str) -> Annotation:
        return Annotation(segments[0].start / fps, segments[-1].end / fps, text)

    tiers = {GLOSS: [over(each.segments, notation.write_item(each.item)) for each in signed]}
    for side in SIDES:
        tiers[f"{side.title()} hand"] = [
            over([segment], notation.label(each.item) if segment.targets else segment.gloss)
            for each in signed
            for segment in each.segments
            if side in (segment.performance.hands if segment.performance else dict(segment.targets))
        ]
    tiers[FACE] = [
        over([segment for each in run for segment in each.segments], " ".join(face))
        for face, run in groupby(signed, key=lambda each: each.item.face)
        if face
    ]
    mouthed = ([segment for segment in each.segments if segment.mouth] for each in signed)
    tiers["Mouth"] = [over(own, own[0].mouth) for own in mouthed if own and timeline.face["mouth"]]
    elan.write(path, tiers, {_OURS: FORMAT})


def read(
    path: Path, lexicon: Lexicon, places: Sequence[str], tiers: Sequence[str], timed: bool
) -> Score:
    """`tiers` are those of the dominant hand and perhaps of the other. Our own files need none."""
    document, warnings = elan.Document(path), list[str]()
    ours = document.properties.get(_OURS)
    if ours not in (None, FORMAT):
        raise SignLangError(f"{path}: it was written by a newer SignLang.")
    if len(tiers) > 2:
        raise SignLangError("Give two tiers at most: the dominant hand's, and then the other's.")
    main = document.tier(tiers[0] if tiers else GLOSS if ours else None)
    marked = [(annotation, False) for annotation in main]
    if len(tiers) == 2:
        marked += [(own, True) for own in _alone(document.tier(tiers[1]), main, path, warnings)]
    if not 0 < len(marked) <= MAX_ITEMS:
        raise SignLangError(f"{path}: a sentence needs from 1 to {MAX_ITEMS:,} annotations.")
    faces = document.tier(FACE) if ours and FACE in document.tiers else []
    starts, cues, faults, clock = [face.start for face in faces], list[Cue](), [], 0.0
    for (start, end, text), other_hand in sorted(marked, key=lambda pair: pair[0][:2]):
        try:
            if end < start:
                raise SignLangError("it ends before it begins.")
            face = faces[: bisect_right(starts, (start + end) / 2)][-1:]
            on = [name for own in face if own.end > (start + end) / 2 for name in own.text.split()]
            items = [_dressed(item, on, other_hand) for item in _items(text, lexicon, places)]
        except SignLangError as error:
            faults.append(f"{path}, at {start:g} s: {error}")
            if len(faults) == 10:
                break
            continue
        seconds = end - start if len(items) == 1 else None
        if not timed:
            cues.append(Cue(items[0]))
        elif start - clock > (MAX_SECONDS if cues else _LONGEST_WAIT) and not _set(items[0]):
            warnings.append(f"{path}: the wait of {start - clock:.1f} s before {text} is left out.")
            cues.append(Cue(items[0], None, seconds))
        else:
            _add(cues, items[0], start - clock, seconds)
        cues += map(Cue, items[1:])
        clock = end
    if faults:
        raise SignLangError("\n".join(faults))
    return Score(tuple(cues), tuple(warnings))


def _items(text: str, lexicon: Lexicon, places: Sequence[str]) -> tuple[Item, ...]:
    if " " in text and text in lexicon:
        return (Sign(lexicon[text].gloss),)
    try:
        items = notation.parse(text, lexicon, places=places).items
    except SignLangError as error:
        raise SignLangError(str(error).removeprefix("Word 1, ")) from error
    if not items:
        raise SignLangError(f"'{text}' holds no sign.")
    return items


def _dressed(item: Item, faces: list[str], other_hand: bool) -> Item:
    if other_hand and not isinstance(item, Pause) and item.hand != "both":
        item = replace(item, hand=other(item.hand))
    written = (marker(face).written for face in faces)
    return replace(item, face=tuple(dict.fromkeys((*written, *item.face))))


def _set(item: Item) -> bool:
    """Whether its transition is not ours to choose."""
    return not isinstance(item, Timed) or item.transition is not None


def _add(cues: list[Cue], item: Item, gap: float, seconds: float | None) -> None:
    """Where annotations touch, the hands must not jump, and where they lie far apart, not crawl."""
    if not _set(item) and gap < _SHORTEST_GAP:
        taken = min(_USUAL_GAP - gap, (seconds or 0) / 3)
        cues.append(Cue(item, gap + taken, seconds - taken) if seconds else Cue(item))
        return
    if not _set(item) and gap > _LONGEST_GAP and cues:
        cues[-1], gap = cues[-1].held(gap - 2 * _USUAL_GAP), 2 * _USUAL_GAP
    cues.append(Cue(item, gap, seconds))


def _alone(
    second: list[Annotation], main: list[Annotation], path: Path, warnings: list[str]
) -> Iterator[Annotation]:
    """What the other hand signs by itself. The same gloss on both tiers is one two-handed sign."""
    starts, ends = [own.start for own in main], sorted(own.end for own in main)
    for annotation in second:
        beside = main[bisect_right(ends, annotation.start) : bisect_left(starts, annotation.end)]
        if not beside:
            yield annotation
        elif all(gloss_key(own.text) != gloss_key(annotation.text) for own in beside):
            warnings.append(
                f"{path}, at {annotation.start:g} s: the other hand's {annotation.text} is left "
                f"out, since {beside[0].text} is signed then."
            )
