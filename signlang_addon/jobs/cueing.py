"""Take the rows of a subtitle file or a script into a document. A bad row costs only itself."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from ..editing.document import Document, Line
from ..formats.rules import read_rules
from ..language import notation
from ..language.cues import Cue, WrittenCue
from ..language.loci import PLACE_NAMES
from ..language.retyping import Numbered, retyped
from ..language.rules import Rules
from ..language.sentence import Pause, Sentence
from ..language.translation import Draft, translate
from ..lexicon.entries import Lexicon, gloss_key
from ..motion.body import Body
from ..signing.passage import Cast
from ..signing.programme import rehearsing
from ..signing.rhythm import referent_of
from ..support.errors import SignLangError, listed
from ..support.progress import Steps, as_part
from .cue_matching import matches, overlaps, same_but_quotes, shift_at
from .cue_states import fault_of, row_of, untimed
from .script_pairing import paired
from .script_rounds import Round, with_signed


@dataclass
class Cueing:
    """`with_subtitles` or `with_script` says what is wanted, and `signing` gives the new document."""

    document: Document
    blank: Line  # what a new sentence is made from
    body: Body
    lexicon_of: Callable[[Line], Lexicon]
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._uids = count(self.document.last_uid + 1)
        self._lines = [
            line
            for line in self.document.lines
            if line.items or line.text or line.draft or line.cue.pinned
        ]
        self._typed: dict[int, tuple[str | None, str]] = {}  # by id: the glosses as sent, and now
        self._faulty: set[int] = set()

    @cached_property
    def _rules(self) -> Rules:
        rules = read_rules(self.lexicon_of(self.blank).folder)
        self.warnings += rules.warnings
        return rules

    def with_subtitles(self, rows: Sequence[WrittenCue]) -> None:
        """Take in the cues of a subtitle file. Those that were taken in before keep their sentences."""
        first = min((row.cue.start or 0 for row in rows), default=0)
        last = max((row.cue.end or 0 for row in rows), default=0)
        old = [line for line in self._lines if line.cue.start is not None]
        found = matches(old, rows, first, last)
        kept = {line.uid for line in found.values()}
        absent = [line for line in old if line.cue.name and line.uid not in kept]
        # A cue that is damaged in the file has not been taken out of it.
        damaged = {failure.partition(",")[0] for failure in self.failures}
        absent = [line for line in absent if line.cue.title(0) not in damaged]
        gone = [line for line in absent if overlaps(line.cue, first, last)]
        if gone:
            names = ", ".join(line.cue.name for line in gone)
            self.warnings.append(f"The file no longer has the cues {names}, so they were removed.")
        if found and (outside := [line for line in absent if line not in gone]):
            texts = listed([f"'{line.text[:40]}'" for line in outside], 5)
            self.warnings.append(
                f"These cues lie before or after all of the file's, and stay: {texts}. "
                "Remove any that were cut."
            )
        self._lines = [line for line in self._lines if line not in gone]
        revised = {line.uid: self._revised(line, rows[index]) for index, line in found.items()}
        cues = [line for line in self._lines if line.cue.name or line.uid in revised]
        moves = _moves((line.cue, revised.get(line.uid, line).cue) for line in cues)
        shifted = {
            line.uid: replace(line, cue=line.cue.shifted(seconds))
            for line in self._lines
            if line.returned and not line.cue.name and line.uid not in revised
            if (seconds := shift_at(line.cue, moves))
        }
        self._retime(revised | shifted)
        for line in self._lines:
            if line.uid in shifted and line.cue == shifted[line.uid].cue:
                self._tell_of_shift(line)
        for row in (row for index, row in enumerate(rows) if index not in found):
            self._insert(self._revised(self._new(), row))

    def _revised(self, line: Line, row: WrittenCue) -> Line:
        was, cue = line, self._own(row.cue)
        if line.subtitled == cue[:2]:  # The file has no new times, so any that were set since stay.
            cue = cue._replace(start=line.cue.start, end=line.cue.end)
        line = replace(line, cue=cue, text=row.text, subtitled=row.cue[:2])
        same = row.text == was.text or (not row.glosses and same_but_quotes(row.text, was.text))
        if same and was.items:
            return self._fail(line, line.fault, line.draft) if fault_of(line) else line
        if row.text == was.text and was.draft and was.draft != was.text:  # A person has typed it.
            return self._type(line, None, was.draft)
        if row.glosses:
            return self._type(line, was.text if was.items else None, row.glosses)
        glossed = was.items and not self._as_drafted(was)
        try:
            draft = self._draft(row.text)
            line = replace(line, account=tuple((w.text, w.how, w.result) for w in draft.account))
        except SignLangError as error:
            if not glossed:
                return self._fail(line, str(error), row_of(line).glosses)
        if glossed:
            fault = "Its text has changed since it was glossed. Check the glosses, and build them."
            return self._fail(line, fault, notation.write(was.sentence))
        return self._type(line, None, draft.notation)

    def _draft(self, text: str) -> Draft:
        return translate(text, self.lexicon_of(self.blank), self._rules)

    def _as_drafted(self, line: Line) -> bool:
        """Whether a sentence is still the draft of its text, so that a new draft loses nobody's work."""
        with suppress(SignLangError):
            drafted = self._parsed(line, self._draft(line.text).notation)
            return drafted == untimed(line.sentence)
        return False

    def with_script(self, rows: Sequence[WrittenCue]) -> None:
        """Take in the cells that the translator has changed, so that later work in the scene stays."""
        fps, added = self.blank.settings.fps, []
        known, others = paired(self._lines, rows, lambda row: self._own(row.cue), fps)
        for row in others:
            if row.sent and row.uid not in known and self._lines:
                self.warnings.append(
                    f"{_called(row)} is no longer in the scene, so it is passed over."
                )
            elif not (row.sent or row.glosses or row.cue.pinned):
                self.warnings.append(
                    f"'{row.text[:40]}' has no times and no glosses, so it is taken for a remark."
                )
            elif row.cue.start is None and row.sent is None:
                self.failures.append(f"{_called(row)}: A new row needs a start.")
            else:
                added.append(row)
        self._take_round(known, added)

    def _take_round(
        self, known: dict[int, tuple[Line, WrittenCue]], added: Sequence[WrittenCue]
    ) -> None:
        this, bases, revised = Round(known.values(), self.document.revision), {}, {}
        for uid, (line, row) in known.items():
            earlier = this.earlier(line, row)
            bases[uid] = earlier or row.sent or row_of(line)
            revised[uid] = self._returned(line, row, bases[uid], bool(earlier))
            if this.lacks_a_change(line, row):
                self.warnings.append(
                    f"{_called(row)} is as it was sent, and keeps what an earlier script changed."
                )
        self._retime(revised)
        self._lines = [
            this.noted(line, known[line.uid][1], bases[line.uid]) if line.uid in known else line
            for line in self._lines
        ]
        # A new row is timed to suit its neighbours in the script, which may have moved since.
        moves = _moves((known[own.uid][1].cue, own.cue) for own in self._lines if own.uid in known)
        for row in added:
            line = self._returned(self._new(), row, WrittenCue(Cue()))
            line = this.noted(line, row, WrittenCue(Cue()))
            if seconds := shift_at(line.cue, moves):
                line = replace(line, cue=line.cue.shifted(seconds))
                self._tell_of_shift(line)
            self._insert(line)

    def _tell_of_shift(self, line: Line) -> None:
        self.warnings.append(
            f"{_called(row_of(line))} has moved to {line.cue.start:.2f} s with the cues around it."
        )

    def _returned(self, line: Line, row: WrittenCue, sent: WrittenCue, later: bool = False) -> Line:
        """In a `later` round, `sent` is the row as it was last imported."""
        cells = zip(line.cue, sent.cue, self._own(row.cue), strict=True)
        cue = self._own(Cue(*(own if old == new else new for own, old, new in cells)))  # type: ignore[arg-type]
        cue = cue._replace(name=cue.name or line.cue.name)  # by which subtitles still revise it
        times = zip(line.cue[:2], sent.cue[:2], row.cue[:2], strict=True)
        if any(len(set(versions)) == 3 for versions in times):
            cue = cue._replace(start=line.cue.start, end=line.cue.end)
            self.warnings.append(
                f"{_called(row_of(line))} was retimed both in the scene and in the script, "
                "and keeps the scene's times, which may be an earlier script's. Pin it to change them."
            )
        line = replace(line, cue=cue, text=line.text if row.text == sent.text else row.text)
        taken_back = later and fault_of(line) and row.glosses != line.draft
        if row.glosses and (row.glosses != sent.glosses or not line.items or taken_back):
            if line.text != row.text:
                self.warnings.append(
                    f"{_called(row_of(line))} has another text than the script's. Check its glosses."
                )
            return self._type(line, sent.glosses, row.glosses)
        if sent.glosses and not row.glosses:
            self.warnings.append(
                f"{_called(row)} has no glosses in the script, and stays as it was."
            )
        if fault := fault_of(line) or "It has no glosses yet." * (not line.items):
            return self._fail(line, fault, line.draft)
        return line

    def _own(self, cue: Cue) -> Cue:
        return cue._replace(origin=self.blank.cue.origin)

    def _new(self) -> Line:
        return replace(self.blank, uid=next(self._uids))

    def _type(self, line: Line, sent: str | None, glosses: str) -> Line:
        self._typed[line.uid] = sent, glosses
        return line if line.items else replace(line, source=self.blank.source)

    def _fail(self, line: Line, fault: str, draft: str) -> Line:
        self._faulty.add(line.uid)
        return replace(line, fault=" ".join(fault.splitlines()), draft=draft)

    def _retime(self, revised: dict[int, Line]) -> None:
        """Take the revised sentences.

        One whose new times would take it past another keeps its old ones.
        """
        before, self._lines = self._lines, [revised.get(line.uid, line) for line in self._lines]
        for _ in before:
            moved = [i for i, line in enumerate(self._lines) if line.cue != before[i].cue]
            faults = [(i, fault) for i in moved if (fault := misplaced(self._lines, i))]
            if not faults:
                return
            index, fault = max(faults, key=lambda own: _shift(before[own[0]], self._lines[own[0]]))
            self.failures.append(f"{self._lines[index].cue.title(index)}: {fault}")
            self._lines[index] = replace(self._lines[index], cue=before[index].cue)

    def _insert(self, line: Line) -> None:
        fps, index = line.settings.fps, len(self._lines)
        start = line.cue.first_frame(fps)
        while start is not None and index and _start(self._lines[index - 1], fps) > start:
            index -= 1
        self._lines.insert(index, line)

    def signing(self) -> Steps[Document]:
        """Try each sentence that has new glosses. One that cannot be signed keeps those that it had."""
        cast, lines = Cast(()), list[Line]()
        for index, line in enumerate(self._lines):
            tried = None
            if line.uid in self._typed:
                try:
                    tried = self._retyped(line, *self._typed[line.uid])
                    yield from as_part(self._rehearsed(tried, cast), index, 1, len(self._lines))
                    glosses = self._typed[line.uid][1]
                    tried = with_signed(tried, glosses, self.document.revision)
                except SignLangError as error:
                    fault = f"{error}{self._left_out(tried, lines)}"
                    tried, line = None, self._fail(line, fault, self._typed[line.uid][1])
            if not tried and line.extents:
                try:
                    yield from as_part(self._rehearsed(line, cast), index, 1, len(self._lines))
                except SignLangError:  # If no new glosses are to blame, composing it will say why.
                    if self._withdrawn(line, lines):
                        return (yield from self.signing())
            lines.append(tried or line)
        faulty = ((index, line) for index, line in enumerate(lines) if line.uid in self._faulty)
        self.failures += [f"{line.cue.title(i)}: {line.fault}" for i, line in faulty if line.fault]
        return replace(self.document, lines=tuple(lines), last_uid=next(self._uids) - 1)

    def _left_out(self, line: Line | None, earlier: Sequence[Line]) -> str:
        """If a sentence points at a sign of a cue that was left out, a remark that names that cue."""
        wanted = _referred(line).difference(*map(_signed, (*earlier, line))) if line else ()
        for index, other in enumerate(earlier) if wanted else ():
            if other.fault and any(key in gloss_key(other.draft or other.text) for key in wanted):
                return f" {other.cue.title(index)} has it, but is left out."
        return ""

    def _withdrawn(self, line: Line, earlier: Sequence[Line]) -> bool:
        """Take back new glosses that lack a sign to which this sentence refers."""
        wanted = _referred(line).difference(*map(_signed, earlier))
        for index, (was, now) in enumerate(zip(self._lines, earlier, strict=False)):
            if was.uid in self._typed and wanted & (_signed(was) - _signed(now)):
                title = line.cue.title(len(earlier))
                fault = f"{title} refers to a sign that these glosses no longer have."
                self._lines[index] = self._fail(was, fault, self._typed.pop(was.uid)[1])
                return True
        return False

    def _rehearsed(self, line: Line, cast: Cast) -> Steps[None]:
        if all(isinstance(item, Pause) for item in line.items.values()):
            raise SignLangError("It has no signs.")
        return rehearsing(line.sentence, self.lexicon_of(line), self.body, line.settings, cast)

    def _parsed(self, line: Line, glosses: str) -> Sentence:
        places = dict(self.blank.settings.places) | dict(line.settings.places)
        return notation.parse(glosses, self.lexicon_of(line), places=places)

    def _retyped(self, line: Line, sent: str | None, glosses: str) -> Line:
        """The line with new glosses. Signs that are still there keep their ids, edits and options."""
        typed, now = self._parsed(line, glosses), Numbered(line.uids, line.sentence)
        base, clash = untimed(line.sentence), False
        if sent is not None and line.items and _wording(typed) != _wording(base):
            with suppress(SignLangError):  # What was sent may have been a faulty draft.
                then = self._parsed(line, sent)
                clash = _wording(then) != _wording(base)
                base = base if clash else then
        items, spans = retyped(Numbered(line.uids, base), now, typed, self._uids)
        line = replace(line, items=items, spans=spans, draft="", fault="")
        if clash:
            self._typed[line.uid] = sent, notation.write(line.sentence)
            raise SignLangError(
                "Its signs were changed both in the scene and in the file. The scene's may be those "
                "of an earlier script. Check the file's, and build them."
            )
        return line


def _moves(cues: Iterable[tuple[Cue, Cue]]) -> list[tuple[float, float]]:
    starts = ((old.start, new.start) for old, new in cues)
    return sorted((old, new) for old, new in starts if old is not None and new is not None)


def _signed(line: Line) -> set[str]:
    return set(filter(None, map(referent_of, line.items.values())))


def _referred(line: Line) -> set[str]:
    return {gloss_key(name) for name in line.sentence.references if name not in PLACE_NAMES}


def _wording(sentence: Sentence) -> object:
    return list(map(notation.label, sentence.items)), sentence.spans


def misplaced(lines: Sequence[Line], index: int) -> str:
    """Why a sentence cannot have its cue where it stands among the others, or nothing."""
    start = lines[index].cue.start
    try:
        lines[index].cue.checked()
    except SignLangError as error:
        return str(error)
    for side, word in (
        (range(index - 1, -1, -1), "before"),
        (range(index + 1, len(lines)), "after"),
    ):
        other = next((i for i in side if lines[i].cue.start is not None), None)
        if start is None or other is None:
            continue
        if (start - (lines[other].cue.start or 0)) * (index - other) < 0:
            title = lines[other].cue.title(other)
            return f"It would start {word} {title[0].lower()}{title[1:]}, but sentences keep their order."
    return ""


def _start(line: Line, fps: float) -> int:
    pinned = line.cue.first_frame(fps)
    return line.start if pinned is None else pinned


def _shift(before: Line, now: Line) -> float:
    return abs((now.cue.start or 0) - (before.cue.start or 0))


def _called(row: WrittenCue) -> str:
    return f"Cue {row.cue.name}" if row.cue.name else f"The row '{(row.text or row.glosses)[:40]}'"
