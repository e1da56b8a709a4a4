"""MMS, the table of signs, times and inflections that DFKI's MMS-Player plays.

What MMS has no column for, such as a locus or a face, is kept in one of ours, `notation`.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..language import notation
from ..language.expressions import KEEP
from ..language.loci import YOU
from ..language.sentence import (
    HELD_ARM,
    INFLECTIONS,
    MAX_ITEMS,
    MAX_SECONDS,
    SPEEDS,
    Item,
    Pause,
    Point,
    Sign,
    Spelled,
    check_range,
)
from ..language.spans import ANEW, Names, without_anew
from ..language.spelling import letters
from ..lexicon.entries import POINTING_GLOSS, Lexicon, gloss_key
from ..lexicon.perform import in_out
from ..motion.roles import other
from ..signing.score import Score, ScoredItem
from ..signing.timeline import Segment, Timeline
from ..support.errors import SignLangError, listed
from .mms_classes import class_and_name, find_gloss, gloss_for, plain_key, spelled
from .table import Table

SUFFIX = ".mms.csv"
_HOLD, _POINT, _REST = "<HOLD>", "INDEX", "gest:PAUSENPOSITION"
_SAME = "(same)"  # in `notation`: the row goes on with the item of the row above
_ARMS = {"domarm": "domgloss", "ndomarm": "ndomgloss"}  # each with its earlier name
_PLAIN = ("maingloss", "framestart", "frameend", "duration", "transition")
_ANEW = re.compile(rf"(?<!\S)\[{re.escape(ANEW)}(?=\S+: )")  # as in [+keep: BOOK]
_KNOWN = {*_PLAIN, *_ARMS, *_ARMS.values(), "notation"} | {
    name + axis for name in INFLECTIONS for axis in "xyz"
}
_ZERO = re.compile(r"0*([.,]0*)?")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE | re.ASCII)

Cells = dict[str, str]


def _main_gloss(segment: Segment) -> str:
    if segment.kind in ("hold", "point"):
        return _HOLD if segment.kind == "hold" else _POINT
    return class_and_name(segment.gloss, segment.kind == "letter")


def _arm_cell(gloss: str) -> str:
    return {HELD_ARM: _HOLD, POINTING_GLOSS: _POINT}.get(gloss) or class_and_name(gloss, False)


def write(draft: Path, timeline: Timeline, path: Path) -> list[str]:
    """Return a warning if other programs will play something more plainly."""
    signed = timeline.utterances()
    used = {name for each in signed for name, _ in getattr(each.item, "inflections", ())}
    # The player needs all nine columns of a hand, all six of the trunk, and both shoulders.
    families = {
        name: re.sub(r"^n?dom(?=shoulder)|(?<=reloc)[as]$", "", name) for name in INFLECTIONS
    }
    groups = [name for name in INFLECTIONS if families[name] in map(families.get, used)]
    columns = [*_PLAIN, *_ARMS, *(name + axis for name in groups for axis in "xyz"), "notation"]
    table, last, beyond = Table(draft, [columns], 0, encoding="utf-8"), 0, []
    # The player cannot read an empty cell in these columns, so each row has the neutral values.
    neutral = {name + axis: INFLECTIONS[name][0] for name in groups for axis in "xyz"}
    tier = timeline.tiers.hands[other(timeline.tiers.dominant)]
    for each in signed:
        item, segments = each.item, each.segments
        own: dict[str, str | float] = {}
        if isinstance(item, Sign | Point):
            own = {arm: _arm_cell(getattr(item, arm)) for arm in _ARMS}
            for name, values in item.inflections:
                own |= {name + axis: value for axis, value in zip("xyz", values, strict=True)}
            item = replace(item, inflections=(), domarm="", ndomarm="")
        written = notation.write_item(item)
        # Other programs know no `keep`, so the arm is written as held. The column `notation` then
        # says whether the item has a hold of its own as well.
        phase = tier.at(each.start)
        if KEEP in without_anew(each.faces) and phase.doing == "keeping" and phase.end >= each.end:
            if isinstance(item, Sign | Point) and own["ndomarm"] == _HOLD:
                written = notation.write_item(replace(item, ndomarm=HELD_ARM))
            own["ndomarm"] = own.get("ndomarm") or _HOLD
        written = "".join(f"[{name}: " for name in each.faces) + written + "]" * len(each.faces)
        if each.faces or _is_beyond_mms(item):
            beyond.append(written)
        for segment in segments:
            frames = segment.start, segment.end, segment.end - segment.start, segment.start - last
            cells = (_main_gloss(segment), *(frame / timeline.fps for frame in frames))
            row, last = table.append(), segment.end
            filled: dict[str, Any] = dict(zip(_PLAIN, cells, strict=True)) | neutral
            filled |= own if segment.leads else {}
            for column, value in filled.items():
                table.set(row, column, value)
            table.set(row, "notation", "" if written == cells[0] else written)
            written = _SAME
    table.write()
    some = " ".join(beyond[:5]) + " ..." * (len(beyond) > 5)
    return [f"{path}: only SignLang reads all of these, from the column 'notation': {some}"] * bool(
        beyond
    )


def _is_beyond_mms(item: Item) -> bool:
    if isinstance(item, Sign):
        return replace(item, speed=1.0, hold=0.0, transition=None, repeat=0) != Sign(item.gloss)
    return isinstance(item, Point) or getattr(item, "hand", "") == "left"


def read(path: Path, lexicon: Lexicon, loci: Sequence[str], timed: bool) -> Score:
    table = Table.read(path, ["maingloss", "main_gloss"], lexicon.reader.encoding)
    rows = [
        (index, {name.replace("_", ""): cell for name, cell in cells.items()})
        for index, cells in table.records()
    ]
    if not find_gloss(_REST, lexicon):  # a sentence begins and ends at rest anyway
        for end in (0, -1):
            if rows and gloss_key(rows[end][1].get("maingloss", "")) == gloss_key(_REST):
                del rows[end]
    if not 0 < len(rows) <= MAX_ITEMS * 10:
        raise SignLangError(f"{path}: a sentence needs from 1 to {MAX_ITEMS * 10:,} rows.")
    relative = any(not _ZERO.fullmatch(cells.get("duration", "")) for _, cells in rows) or all(
        _ZERO.fullmatch(cells.get("frameend", "")) for _, cells in rows
    )
    reader, faults = _Rows(lexicon, loci, relative, timed), []
    for following, (index, cells) in enumerate(rows, start=1):
        try:
            reader.row = index + 1
            reader.add(cells, (rows[later][1] for later in range(following, len(rows))))
        except SignLangError as error:
            faults.append(f"{table.place(index)}: {error}")
            # A placeholder, so that a hold in the next row is not reported as a fault too.
            reader.cues.append(ScoredItem(Pause()))
            if len(faults) == 10:
                break
    if faults:
        raise SignLangError("\n".join(faults))
    warnings = [
        f"{path}, row{'s' * (len(at) > 1)} {listed(map(str, at), 5)}: {note}"
        for note, at in reader.notes.items()
    ]
    cues = reader.cues if timed else [ScoredItem(cue.item, faces=cue.faces) for cue in reader.cues]
    return Score(tuple(cues), (*table.warnings, *warnings))


def _number(cells: Cells, column: str, usual: float | None = None) -> float:
    text = cells.get(column, "")
    if not text and usual is not None:
        return usual
    bare = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    bare = bare.removesuffix("%").strip() if column == "duration" else bare
    if not _NUMBER.fullmatch(bare) or len(bare) > 40:
        raise SignLangError(f"{column} must be a number, not '{text[:40]}'.")
    return float(bare.replace(",", "."))


def _is_hold(gloss: str) -> bool:
    return gloss.casefold() == HELD_ARM


def _beyond_keep(changes: dict[str, Any], faces: Names) -> dict[str, Any]:
    """Without the hold of the other arm, if that only says to other programs what `keep` says."""
    implied = ("ndomarm", HELD_ARM) if KEEP in without_anew(faces) else None
    return dict(change for change in changes.items() if change != implied)


@dataclass
class _Rows:
    """Turns rows into cues, one after another."""

    lexicon: Lexicon
    loci: Sequence[str]
    relative: bool  # whether `duration` and `transition` count, or `framestart` and `frameend`
    timed: bool
    cues: list[ScoredItem] = field(default_factory=list)
    notes: dict[str, list[int]] = field(default_factory=dict)  # each with its rows
    row: int = 0
    clock: float = 0.0
    has_signs: bool = False
    following: int = 0  # rows that belong to the last cue's notation

    def note(self, text: str) -> None:
        self.notes.setdefault(text, []).append(self.row)

    def add(self, cells: Cells, later: Iterable[Cells]) -> None:
        gloss = cells.get("maingloss", "")
        if not gloss:
            raise SignLangError("maingloss is empty.")
        (gap, seconds, share), changes = self._times(cells), self._changes(cells)
        if self.following:
            self._go_on(gap or 0, seconds, _is_hold(gloss))
            changes = _beyond_keep(changes, self.cues[-1].faces)
        elif item := (
            noted.item if (noted := self._noted(cells, later)) else self._item(gloss, changes)
        ):
            faces = noted.faces if noted else ()
            changes = _beyond_keep(changes, faces)
            self.has_signs |= isinstance(item, Sign | Spelled)
            if isinstance(item, Sign | Point):
                item, changes = replace(item, **changes), {}
            if share != 1 and self.timed and not isinstance(item, Pause):
                item = replace(item, speed=round(1 / share, 4))
            self.cues.append(ScoredItem(item, gap, seconds, faces))
        else:
            self._hold(gap or 0, seconds, share)
            changes = {name: own for name, own in changes.items() if own != HELD_ARM}
        for name, own in changes.items():
            if own != getattr(self.cues[-1].item, name, None):
                names = ", ".join(dict(own)) if name == "inflections" else name
                self.note(f"{names} cannot be honoured for {gloss}.")

    def _go_on(self, gap: float, seconds: float | None, hold: bool) -> None:
        last, self.following = self.cues[-1], self.following - 1
        whole = None if last.seconds is None or seconds is None else last.seconds + gap + seconds
        item = last.item
        if hold and seconds and not isinstance(item, Pause) and abs(seconds - item.hold) > 0.03:
            # It differs by more than rounding to frames explains, so it was edited.
            item = replace(item, hold=seconds)
        self.cues[-1] = last._replace(item=item, seconds=whole)

    def _times(self, cells: Cells) -> tuple[float | None, float | None, float]:
        """The row's transition, its seconds, and its duration as a share of the sign's own length."""
        if not self.relative:
            start, end = _number(cells, "framestart"), _number(cells, "frameend")
            if not self.clock - 0.02 <= start <= end:
                raise SignLangError("framestart and frameend must not go back in time.")
            wait, self.clock = max(start - self.clock, 0), end
            check_range("The time since the last sign", wait, 0, MAX_SECONDS)
            check_range("The duration", end - start, 0, MAX_SECONDS)
            return wait, end - start, 1.0
        gap = _number(cells, "transition") if "transition" in cells else None
        check_range("transition", gap, 0, MAX_SECONDS)
        duration = _number(cells, "duration", 0.0)
        if cells.get("duration", "").endswith(("%", "\N{FULLWIDTH PERCENT SIGN}")):
            check_range("A duration in percent", duration, 100 / SPEEDS[1], 100 / SPEEDS[0])
            return gap, None, duration / 100
        check_range("duration", duration, 0, MAX_SECONDS)
        return gap, duration or None, 1.0

    def _changes(self, cells: Cells) -> dict[str, Any]:
        """The options that a row's other columns give a sign. Unusable columns get a note."""
        changes: dict[str, Any] = {}
        for arm, earlier in _ARMS.items():
            if gloss := cells.get(arm) or cells.get(earlier):
                changes[arm] = self._arm(gloss)
        inflections = {}
        for name, (usual, _) in sorted(INFLECTIONS.items()):
            values = tuple(_number(cells, name + axis, usual) for axis in "xyz")
            if values != (usual,) * 3:
                inflections[name] = values
        if inflections.get("torsoreloc", (0, 0))[1]:
            self.note("the column 'torsorelocy' is not honoured, since a spine does not stretch.")
        for column in cells:
            if column not in _KNOWN:
                self.note(f"the column '{column}' is not known, so it is not honoured.")
        return changes | ({"inflections": tuple(inflections.items())} if inflections else {})

    def _arm(self, written: str) -> str:
        if _is_hold(written):
            return HELD_ARM
        return POINTING_GLOSS if self._is_point(written) else gloss_for(written, self.lexicon)

    def _is_point(self, written: str) -> bool:
        return written.upper() == _POINT and written not in self.lexicon

    def _item(self, written: str, changes: dict[str, Any]) -> Item | None:
        """The row's item, or None for a plain hold. A hold that gives one arm a gloss stills the
        other.
        """
        if _is_hold(written):
            arm = next((arm for arm in _ARMS if changes.get(arm, HELD_ARM) != HELD_ARM), None)
            if arm is None:
                return None
            changes.update({own: changes.get(own, HELD_ARM) for own in _ARMS})
            gloss = changes.pop(arm) if arm == "domarm" else changes[arm]
            return Point((YOU,)) if gloss == POINTING_GLOSS else Sign(gloss)
        if self._is_point(written):  # a sign of one hand, so the other goes to rest
            return Point((YOU,), drop=self.has_signs and "ndomarm" not in changes)
        if word := spelled(written, self.lexicon):
            letter, *more = letters(word, self.lexicon)
            return Sign(letter) if changes and not more else Spelled(word)
        return Sign(gloss_for(written, self.lexicon))

    def _noted(self, cells: Cells, later: Iterable[Cells]) -> ScoredItem | None:
        """The item in our own column, unless the rows' glosses have been changed since."""
        if cells.get("notation", _SAME) == _SAME:
            return None
        text = cells["notation"]
        noted = notation.parse(_ANEW.sub("[", text), self.lexicon, places=self.loci)
        items = noted.items
        rows = [cells, *takewhile(lambda row: row.get("notation") == _SAME, later)]
        found = [plain_key(row.get("maingloss", "")) for row in rows]
        if len(items) != 1 or found != list(map(plain_key, self._glosses(items[0], len(rows)))):
            self.note("the column 'notation' does not agree with maingloss, so it is not honoured.")
            return None
        self.following = len(rows) - 1
        anew = {text.count(": ", 0, found.start()) for found in _ANEW.finditer(text)}
        names = (ANEW * (depth in anew) + span.name for depth, span in enumerate(noted.spans))
        return ScoredItem(items[0], faces=tuple(names))

    def _glosses(self, item: Item, rows: int) -> list[str]:
        """The `maingloss` of each of an item's rows."""
        if isinstance(item, Sign):
            glosses = [item.gloss] * (item.repeat + 1)
        elif isinstance(item, Spelled):
            glosses = [class_and_name(letter, True) for letter in letters(item.word, self.lexicon)]
        else:
            glosses = [_POINT] * isinstance(item, Point)
        return glosses + [_HOLD] * (rows > len(glosses))

    def _hold(self, gap: float, seconds: float | None, share: float) -> None:
        """Lengthen the last cue by a hold and by the transition to it, in which nothing moves
        either.
        """
        if not self.cues:
            raise SignLangError(f"{_HOLD} needs a sign before it.")
        item = self.cues[-1].item
        if seconds is None and isinstance(item, Sign):  # as long as the sign that is held
            first, last = in_out(self.lexicon[item.gloss], self.lexicon.take(item.gloss))
            seconds = share * (last - first)
        self.cues[-1] = self.cues[-1].held(
            gap + (share * Pause().seconds if seconds is None else seconds)
        )
