"""A sentence as ELAN tiers, and ELAN tiers as a sentence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..language import notation
from ..language.expressions import KEEP, marker
from ..language.loci import YOU
from ..language.sentence import (
    HELD_ARM,
    MAX_ITEMS,
    MAX_SECONDS,
    Item,
    Pause,
    Point,
    Sentence,
    Sign,
    Spelled,
    Timed,
)
from ..language.spans import ANEW, Names, marks_by_item, without_anew
from ..lexicon.entries import POINTING_GLOSS, Lexicon
from ..motion.roles import SIDES, Side, other
from ..signing.composition import arms_of
from ..signing.score import Score, ScoredItem
from ..signing.timeline import Segment, Timeline, Utterance
from ..support.errors import SignLangError
from . import elan
from .elan import Annotation

FORMAT = "1"
GLOSS, FACE = "Gloss", "Face"
_OURS = "signlang_format"
_USUAL_GAP, _SHORTEST_GAP, _LONGEST_GAP = 0.24, 0.06, 1.0  # seconds of a transition
_LONGEST_WAIT = 2.0  # before the first sign
_SHORTEST_SIGN = 0.1  # that an overlap may leave
# The other hand makes its sign by itself, and then holds it, if it begins at least this many seconds
# before the dominant hand.
_LEAD = 0.3


def write(path: Path, timeline: Timeline) -> None:
    fps, signed = timeline.fps, timeline.utterances()

    def over(segments: Sequence[Segment], text: str) -> Annotation:
        return Annotation(segments[0].start / fps, segments[-1].end / fps, text)

    tiers = {GLOSS: [over(each.segments, notation.write_item(each.item)) for each in signed]}
    for side in SIDES:
        tiers[f"{side.title()} hand"] = _of_a_hand(timeline, signed, side)
    runs: list[tuple[Names, list[Segment]]] = []
    for each in signed:
        if not runs or each.faces != without_anew(runs[-1][0]):
            runs.append((each.faces, []))
        runs[-1][1].extend(each.segments)
    tiers[FACE] = [over(segments, " ".join(face)) for face, segments in runs if face]
    mouthed = ([segment for segment in each.segments if segment.mouth] for each in signed)
    tiers["Mouth"] = [over(own, own[0].mouth) for own in mouthed if own and timeline.face["mouth"]]
    elan.write(path, tiers, {_OURS: FORMAT})


def _of_a_hand(timeline: Timeline, signed: Sequence[Utterance], side: Side) -> list[Annotation]:
    """What one hand does. A sign that the sentence has it keep is marked for as long as that lasts."""
    fps, found, tier = timeline.fps, list[Annotation](), timeline.tiers.hands[side]
    keeps = timeline.sentence.innermost(KEEP)
    marked = None  # the item of the last annotation
    for each in signed:
        for segment in (segment for segment in each.segments if segment.leads):
            phase, arm = tier.at(segment.start), ""
            if isinstance(item := each.item, Sign | Point):
                dominant = timeline.tiers.dominant
                arm = arms_of(item, other(dominant) if item.hand == "left" else dominant).get(
                    side, ""
                )
            text = notation.label(item) if segment.targets else segment.gloss
            if phase.doing in ("signing", "pointing"):
                text = notation.label(Point((YOU,))) if arm == POINTING_GLOSS else arm or text
            elif phase.doing != "keeping" or not (each.index in keeps or arm == HELD_ARM):
                continue
            elif phase.item == marked:
                found[-1] = found[-1]._replace(end=segment.end / fps)
                continue
            else:
                text = phase.name
            found.append(Annotation(segment.start / fps, segment.end / fps, text))
            marked = phase.item
    return found


class _Marked(NamedTuple):
    """An item, and when it is signed."""

    start: float
    end: float
    item: Item
    faces: Names

    @property
    def text(self) -> str:
        return notation.write_item(self.item)


def read(
    path: Path, lexicon: Lexicon, loci: Sequence[str], tiers: Sequence[str], timed: bool
) -> Score:
    """`tiers` are those of the dominant hand and perhaps of the other. Our own files need none."""
    document, warnings = elan.Document(path), list[str]()
    ours = document.properties.get(_OURS)
    if ours not in (None, FORMAT):
        raise SignLangError(f"{path}: it was written by a newer SignLang.")
    if len(tiers) > 2:
        raise SignLangError("Give two tiers at most: the dominant hand's, and then the other's.")
    names: Sequence[str | None] = tiers or [GLOSS if ours else None]
    hands = [document.tier(name) for name in names]
    if not any(hands) or max(map(len, hands)) > MAX_ITEMS:
        raise SignLangError(f"{path}: a sentence needs from 1 to {MAX_ITEMS:,} annotations.")
    faces = document.tier(FACE) if ours and FACE in document.tiers else []
    main, *second = (_marked(path, tier, faces, lexicon, loci) for tier in hands)
    marked = _with_other_hand(main, second[0], path, warnings) if second else main
    if not timed:
        return Score(
            tuple(ScoredItem(own.item, faces=own.faces) for own in marked), tuple(warnings)
        )
    cues, clock = list[ScoredItem](), 0.0
    for own in _one_at_a_time(marked, path):
        (start, end, item, names), wait = own, own.start - clock
        if wait > (MAX_SECONDS if cues or _set(item) else _LONGEST_WAIT):
            warnings.append(f"{path}: the wait of {wait:.1f} s before {own.text} is left out.")
            cues.append(ScoredItem(item, None, end - start, names))
        else:
            _add(cues, item, names, wait, end - start)
        clock = end
    return Score(tuple(cues), tuple(warnings))


def _marked(
    path: Path,
    tier: list[Annotation],
    faces: list[Annotation],
    lexicon: Lexicon,
    loci: Sequence[str],
) -> list[_Marked]:
    """A tier's items in order. The words of one annotation share out its time."""
    starts, marked, faults = [face.start for face in faces], list[_Marked](), []
    begun: list[Annotation] = []
    for start, end, text in tier:
        try:
            if end < start:
                raise SignLangError("it ends before it begins.")
            face = faces[: bisect_right(starts, (start + end) / 2)][-1:]
            given = [
                name for own in face if own.end > (start + end) / 2 for name in own.text.split()
            ]
            written = _written(text, lexicon, loci)
            on = tuple(marker(name).written for name in without_anew(given))
        except SignLangError as error:
            faults.append(f"{path}, at {start:g} s: {error}")
            if len(faults) == 10:
                break
            continue
        times = elan.shares(start, end, len(written.items))
        inner = marks_by_item(written.spans, len(written.items))
        for own, item, names in zip(times, written.items, inner, strict=True):
            pairs = zip(given, on, strict=True)  # A span begins anew with the first item under it.
            outer = [ANEW * (face != begun and mark[0] == ANEW) + name for mark, name in pairs]
            marked.append(
                _Marked(*own, item, (*outer, *(name for name in names if name not in on)))
            )
            begun = face if on else []
        if len(marked) > MAX_ITEMS:
            raise SignLangError(f"{path}: it has more than the limit of {MAX_ITEMS:,} signs.")
    if faults:
        raise SignLangError("\n".join(faults))
    return sorted(marked, key=_times)


def _times(marked: _Marked) -> tuple[float, float]:
    return marked.start, marked.end


def _one_at_a_time(marked: list[_Marked], path: Path) -> Iterator[_Marked]:
    """Where annotations overlap, the earlier ends when the later begins."""
    for own, following in pairwise(marked):
        if own.end > following.start and following.start - own.start < _SHORTEST_SIGN:
            raise SignLangError(
                f"{path}, at {own.start:g} s: {own.text} and {following.text} begin together, and "
                "one hand cannot sign both. Move one, or put it on the other hand's tier."
            )
        yield own._replace(end=min(own.end, following.start))
    yield marked[-1]


def _written(text: str, lexicon: Lexicon, loci: Sequence[str]) -> Sentence:
    if " " in text and text in lexicon:
        return Sentence((Sign(lexicon[text].gloss),))
    try:
        sentence = notation.parse(text, lexicon, places=loci)
    except SignLangError as error:
        raise SignLangError(str(error).removeprefix("Word 1, ")) from error
    if not sentence.items:
        raise SignLangError(f"'{text}' holds no sign.")
    return sentence


def _set(item: Item) -> bool:
    """Whether the item fixes its own transition, so that the annotation's times must not."""
    return not isinstance(item, Timed) or item.transition is not None


def _add(
    cues: list[ScoredItem], item: Item, faces: Names, gap: float, seconds: float | None
) -> None:
    """Add a cue after a gap that is made plausible.

    A gap too short for a transition takes time from the sign. A long one becomes a hold of the sign
    before, so that the hands do not move in slow motion.
    """
    if not _set(item) and gap < _SHORTEST_GAP:
        taken = min(_USUAL_GAP - gap, (seconds or 0) / 3)
        cues.append(
            ScoredItem(item, gap + taken, seconds - taken, faces)
            if seconds
            else ScoredItem(item, faces=faces)
        )
        return
    if not _set(item) and gap > _LONGEST_GAP and cues:
        cues[-1], gap = cues[-1].held(gap - 2 * _USUAL_GAP), 2 * _USUAL_GAP
    cues.append(ScoredItem(item, gap, seconds, faces))


def _with_other_hand(
    main: list[_Marked], second: list[_Marked], path: Path, warnings: list[str]
) -> list[_Marked]:
    """Both hands' items as one row. The same gloss on both tiers is one two-handed sign.

    The other arm makes its own gloss along with the first sign beside it, and holds it through the rest.
    A spelled word has no option for that, so it takes a `keep`.
    """
    starts, ends = [own.start for own in main], sorted(own.end for own in main)
    main, alone = main.copy(), []
    for own in second:
        name = notation.label(own.item)
        near = range(bisect_right(ends, own.start), bisect_left(starts, own.end))
        same = [index for index in near if notation.label(main[index].item) == name]
        beside = [index for index in near if index in same or _together(own, main[index])]
        made, spelled = False, [at for at in beside if isinstance(main[at].item, Spelled)]
        leads = not same and (not beside or main[beside[0]].start - own.start > _LEAD)
        if leads:
            alone.append(own._replace(item=_mirrored(own.item)))
            made = True
        if spelled and (leads or (same and same[0] < spelled[0])) and len(same) < 2:
            mark = ANEW + KEEP
            if leads:
                alone[-1], mark = alone[-1]._replace(faces=(mark, *own.faces)), KEEP
            for index in beside if leads else range(same[0], beside[-1] + 1):
                main[index], mark = main[index]._replace(faces=(mark, *main[index].faces)), KEEP
            continue
        for index in beside:
            item, arm = main[index].item, HELD_ARM if made else _as_arm(own.item)
            if index in same:
                made = True
            elif arm and isinstance(item, Sign | Point) and not item.ndomarm:
                main[index], made = main[index]._replace(item=replace(item, ndomarm=arm)), True
        if not made:
            warnings.append(
                f"{path}, at {own.start:g} s: the other hand's {own.text} is left out, since "
                f"{main[beside[0]].text} is signed then."
            )
    return sorted(main + alone, key=_times)


def _together(first: _Marked, second: _Marked) -> bool:
    """Whether they share half of the shorter one's time. Annotators' ends are seldom exact."""
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared >= min(first.end - first.start, second.end - second.start) / 2


def _as_arm(item: Item) -> str:
    """The value of `ndomarm` for an item, if there is one."""
    if isinstance(item, Point):
        return POINTING_GLOSS * (item.targets == (YOU,))
    return item.gloss if isinstance(item, Sign) else ""


def _mirrored(item: Item) -> Item:
    if isinstance(item, Pause) or item.hand == "both":
        return item
    return replace(item, hand=other(item.hand))
