"""The one step between a recording and its sign. It finds the performance, and notes what it did.

No frame is moved or taken away, so a time in the clip means the same before and after.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..motion.body import Body
from ..motion.roles import SIDES, Side
from ..motion.take import Take
from ..support.caches import remembered
from ..support.errors import SignLangError
from .attempts import without_calibration
from .columns import yes_or_no
from .dominance import leading_hand, names_a_side, only_hand, usual_hand
from .entries import Entry, Lexicon
from .mending import mended
from .paths import Paths, paths_of
from .trim import attempts_of, find_in_out

_VOTERS = 24  # the most clips that are read to tell a lexicon's hand


class Choices(NamedTuple):
    """What a sign's row says. By default, everything is found."""

    dominant: Side | None = None
    attempt: int | None = None  # as in `Take`
    mend: bool = True
    planted: bool = True

    @classmethod
    def of(cls, entry: Entry) -> "Choices":
        hand, attempt = (
            unicodedata.normalize("NFKC", entry.details.get(column, "")).strip().casefold()
            for column in ("dominant", "attempt")
        )
        side = next((side for side in SIDES if hand in (side, side[0], f"{side}-handed")), None)
        if hand and not side:
            raise SignLangError(f"'dominant' of {entry.gloss} must be left or right, not '{hand}'.")
        numbered = attempt.isdecimal() and len(attempt) < 9 and int(attempt) > 0
        if attempt not in ("", "all") and not numbered:
            raise SignLangError(
                f"'attempt' of {entry.gloss} must be a number from 1, or all, not '{attempt}'."
            )
        number = int(attempt) if numbered else 0 if attempt else None
        for column in ("mend", "planted"):
            if (cell := entry.details.get(column)) and yes_or_no(cell) is None:
                raise SignLangError(f"'{column}' of {entry.gloss} must be yes or no, not '{cell}'.")
        return cls(
            side, number, *(entry.flag(column) is not False for column in ("mend", "planted"))
        )


def sign_take(lexicon: Lexicon, entry: Entry, body: Body | None = None) -> Take:
    """A sign's clip, ready to be signed."""
    return prepared(_recorded(lexicon, entry, body), entry, lexicon)


def prepared(take: Take, entry: Entry, lexicon: Lexicon | None = None) -> Take:
    """The take with its performance found. The lexicon's other signs may show its signer's hand."""
    choices = Choices.of(entry)
    if take.trimmed:  # The author of a trimmed take meant every frame, and the hand that is used.
        return _with_hand(take, "set") if choices.dominant == "left" else take
    take = _cleaned(take, entry.gloss, choices, None in (entry.clip_in, entry.clip_out))
    numbered = entry.details.get("take", "").isdecimal()
    if numbered and choices.attempt is None and None in (entry.clip_in, entry.clip_out):
        take = _with_take_number(take, entry.gloss, entry.details["take"])
    if choices.dominant:
        return _with_hand(take, "set") if choices.dominant == "left" else take
    evidence, hand = _own_hand(take, entry.clip_in, entry.clip_out)
    if evidence != "one hand" and lexicon and _usual_hand(lexicon, take) == "left":
        evidence, hand = "lexicon", "left"
    if hand != "left":
        return take
    return _with_hand(take, "side" if names_a_side(entry) else evidence, entry.gloss)


def _recorded(lexicon: Lexicon, entry: Entry, body: Body | None = None) -> Take:
    if entry.problem:
        raise SignLangError(entry.problem)
    return lexicon.reader.take(entry.path, body, entry.gloss, sign=entry)


@remembered(512)
def _found(take: Take, mend: bool) -> Take:
    """Mended, and without its calibration poses. This is shared by the signs of one long take."""
    take = mended(take) if mend else take
    paths, (start, stop) = paths_of(take), (take.performed.start, take.performed.stop)
    first, until = without_calibration(paths)
    left_out = [(paths.start, paths.seconds(first))] * (first > 0)
    left_out += [(paths.seconds(until - 1), paths.end)] * (until < paths.frames)
    if not left_out:
        return take
    step = round(take.clip.fps / paths.fps)
    frames = range(
        start + first * step, stop if until == paths.frames else start + (until - 1) * step + 1
    )
    note = f"Left out a calibration pose: {_stretches(left_out)}."
    return replace(take, signed=frames, notes=(*take.notes, note))


@remembered(512)
def _cleaned(take: Take, gloss: str, choices: Choices, trimming: bool) -> Take:
    found = _found(take, choices.mend)
    take = replace(found, signed=found.performed, attempt=choices.attempt, planted=choices.planted)
    if choices.attempt == 0 or not (trimming or choices.attempt):
        return take
    (stretches, chosen), paths = attempts_of(take), paths_of(take)
    if chosen >= len(stretches):
        raise SignLangError(
            f"'attempt' of {gloss} is {choices.attempt}, and its clip has only {len(stretches)}."
        )
    if len(stretches) == 1:
        return take
    others = [(paths.seconds(a), paths.seconds(b - 1)) for a, b in stretches]
    del others[chosen]
    note = f"Took attempt {chosen + 1} of {len(stretches)}, and left out {_stretches(others)}."
    return replace(take, notes=(*take.notes, note))


@remembered(512)
def _with_take_number(take: Take, gloss: str, number: str) -> Take:
    """A studio's word for an attempt is a take, so the number may be meant to choose one."""
    stretches, chosen = attempts_of(take)
    if len(stretches) == 1 or number == str(chosen + 1):
        return take
    warning = (
        f"{gloss}: attempt {chosen + 1} of {len(stretches)} is signed, since the column 'take' "
        f"names an animation. If its {number} means an attempt, put it in the column 'attempt'."
    )
    return replace(take, warnings=(*take.warnings, warning))


def _stretches(seconds: list[tuple[float, float]]) -> str:
    listed = ", ".join(f"{first:.1f} to {last:.1f} s" for first, last in seconds[:4])
    return listed + " and more" * (len(seconds) > 4)


@remembered(512)
def _own_hand(take: Take, clip_in: float | None, clip_out: float | None) -> tuple[str, Side | None]:
    """What the take itself shows of its signer's hand, and that hand."""
    paths = paths_of(take)
    if not paths.signing() or only_hand(paths):
        return "one hand", only_hand(paths)
    if (
        clip_in is not None
        and clip_out is not None
        and paths.end - paths.start > clip_out - clip_in + 4
    ):
        return "long take", None  # in running signing, either hand may lead for a moment
    sign = _sign_paths(take, clip_in, clip_out)
    if only_hand(sign):  # the other hand was up in another attempt
        return "two hands", only_hand(sign)
    return "two hands", leading_hand(sign)


def _sign_paths(take: Take, clip_in: float | None, clip_out: float | None) -> Paths:
    paths, found = paths_of(take), find_in_out(take) if None in (clip_in, clip_out) else (0, 0)
    seconds = [found[0] if clip_in is None else clip_in, found[1] if clip_out is None else clip_out]
    first, last = np.clip(
        np.round((np.sort(seconds) - paths.start) * paths.fps), 0, paths.frames - 1
    )
    return paths.part(int(first), int(last) + 1)


@remembered(512)
def _usual_hand(lexicon: Lexicon, _asking: Take) -> Side | None:
    """`lexicon_hand`, cached by the take that asks, since a changed clip suggests that others
    changed.
    """
    return lexicon_hand(lexicon)


def lexicon_hand(lexicon: Lexicon) -> Side | None:
    """The hand that its signer uses, if its signs show that."""
    return usual_hand(_votes(lexicon))


@remembered(8)
def voters(lexicon: Lexicon) -> list[Entry]:
    """The signs that may be read to tell a lexicon's hand."""
    entries = [own for own in lexicon if not own.path.name.lower().endswith((".sign", ".sigml"))]
    return entries[:: 1 + len(entries) // _VOTERS]


def _votes(lexicon: Lexicon) -> Iterator[Side | None]:
    """The hands of one-handed recordings from all over a lexicon."""
    for entry in voters(lexicon):
        try:
            take = _recorded(lexicon, entry)
            if not (take.trimmed or names_a_side(entry)):
                trimming = None in (entry.clip_in, entry.clip_out)
                take = _cleaned(take, entry.gloss, Choices.of(entry), trimming)
                yield only_hand(_sign_paths(take, entry.clip_in, entry.clip_out))
        except SignLangError:  # The error is reported when that sign is used.
            continue


_EVIDENCE = {
    "one hand": "only the left hand signs",
    "two hands": "the left hand leads",
    "lexicon": "the lexicon's other signs are left-handed",
}


@remembered(512)
def _with_hand(take: Take, evidence: str, gloss: str = "") -> Take:
    """The take of a left-handed signer, with the note that goes with this evidence of it."""
    if evidence == "set":
        return replace(take, left_handed=True, notes=(*take.notes, "Mirrored, as its row says."))
    if evidence == "side":
        note = "Not mirrored, though it looks left-handed, since it may mean a side."
    else:
        note = f"Mirrored, since {_EVIDENCE[evidence]}."
    warning = f"{gloss}: {note} The column 'dominant' settles it."
    return replace(
        take,
        left_handed=evidence != "side",
        notes=(*take.notes, note),
        warnings=(*take.warnings, warning),
    )
