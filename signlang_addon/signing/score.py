"""A sentence with times, as ELAN and MMS give it, and the options that make it keep them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..language.notation import write_item
from ..language.sentence import MAX_SECONDS, SPEEDS, Item, Pause, Sentence, Settings
from ..language.spans import Names, spans_from
from ..lexicon.entries import Lexicon
from ..motion.body import Body
from .compose import compose
from .timeline import Utterance

_TRIES = 4  # a sign's length follows its speed only roughly, and a point's even less
_LATE = 0.1  # seconds


class ScoredItem(NamedTuple):
    """An item with the times that a file gives it."""

    item: Item
    gap: float | None = None  # seconds since the last item, or the start; None leaves it to us
    seconds: float | None = None  # with its hold
    faces: Names = ()  # the spans that it lies in

    def held(self, seconds: float) -> "ScoredItem":
        """With so much more time at its end, in which nothing moves."""
        item = self.item
        if not isinstance(item, Pause):
            item = replace(item, hold=min(round(item.hold + seconds, 4), MAX_SECONDS))
        return self._replace(item=item, seconds=self.seconds and self.seconds + seconds)


class Score(NamedTuple):
    cues: tuple[ScoredItem, ...]
    warnings: tuple[str, ...] = ()


def timed(
    score: Score, lexicon: Lexicon, body: Body, settings: Settings
) -> tuple[Sentence, list[str]]:
    """The sentence with the speeds and transitions that its times need, and no others.

    It keeps them at the plain tempo. What `settings` do to the tempo comes on top.
    """
    plain = replace(settings, speed=1.0, pace="recorded", mood="neutral", duration=None, group=None)
    cues = _with_pauses_fitted(score.cues)
    items, fps = [cue.item for cue in cues], settings.fps
    spans = spans_from(cue.faces for cue in cues)
    for tries in reversed(range(_TRIES + 1)):
        signed = compose(Sentence(tuple(items), spans), lexicon, body, plain).utterances()
        before = items.copy()
        for utterance in signed:
            if (seconds := cues[utterance.index].seconds) is not None and tries:
                items[utterance.index] = _hastened(utterance, round(seconds * fps), fps)
        if items == before:
            break
    warnings: list[str] = []
    for index, item, late in _joined(cues, signed, fps):
        items[index] = item
        if late > _LATE and not warnings:
            warnings.append(
                f"Word {index + 1}, '{write_item(item)}', ends {late:.1f} s later than the file has it."
            )
    return Sentence(tuple(items), spans), warnings


def _with_pauses_fitted(given: Sequence[ScoredItem]) -> list[ScoredItem]:
    """Pauses have fixed lengths, so the extra time of a longer one becomes a hold before it.

    A pause that is too short is replaced by a hold.
    """
    cues: list[ScoredItem] = []
    for cue in given:
        if cues and isinstance(cue.item, Pause) and cue.seconds:
            whole, own = max(cue.gap or 0, 0) + cue.seconds, cue.item.seconds
            if abs(whole - own) > _LATE / 2:
                cues[-1] = cues[-1].held(whole if whole < own else whole - own)
                cues += [cue._replace(gap=0.0, seconds=own)] * (whole > own)
                continue
        cues.append(cue)
    return cues


def _hastened(utterance: Utterance, frames: int, fps: float) -> Item:
    item, length = utterance.item, utterance.end - utterance.start
    if isinstance(item, Pause) or length == frames:
        return item
    held = round(item.hold * fps)
    speed = item.speed * (length - held) / max(frames - held, 1)
    return replace(item, speed=round(min(max(speed, SPEEDS[0]), SPEEDS[1]), 4))


def _joined(
    cues: Sequence[ScoredItem], signed: Sequence[Utterance], fps: float
) -> Iterator[tuple[int, Item, float]]:
    """Each item's index, the item with its transition, and the seconds by which it ends late.

    Transitions are measured against the running time, so rounding errors do not add up.
    """
    clock, frame, last = 0.0, 0, 0
    for utterance in signed:
        item, cue = utterance.item, cues[utterance.index]
        gap, length = utterance.start - last, utterance.end - utterance.start
        clock += gap / fps if cue.gap is None else cue.gap
        if not isinstance(item, Pause):
            # A transition that the file has is never squeezed to nothing.
            wanted = max(round(clock * fps) - frame, round(min(cue.gap or 0, _LATE) * fps))
            if cue.gap is not None and (wanted := wanted * bool(cue.gap)) != gap:
                gap, item = wanted, replace(item, transition=_seconds(wanted, fps))
            if (short := round((cue.seconds or 0) * fps) - length) > 1:  # as for a single pose
                hold = _seconds(round(item.hold * fps) + short, fps)
                length, item = length + short, replace(item, hold=hold)
        clock += length / fps if cue.seconds is None else cue.seconds
        frame, last = frame + gap + length, utterance.end
        yield utterance.index, item, frame / fps - clock


def _seconds(frames: int, fps: float) -> float:
    return min(round(frames / fps, 4), MAX_SECONDS)
