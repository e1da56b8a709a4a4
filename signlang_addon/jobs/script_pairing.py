"""Find the sentence that each row of a returned script belongs to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ..editing.document import Line, Returned
from ..language.cues import Cue, WrittenCue
from .cue_matching import reworded
from .cue_states import row_of
from .script_rounds import imports_of_other_copies, last_import


def paired(
    lines: Sequence[Line],
    rows: Sequence[WrittenCue],
    in_scene: Callable[[WrittenCue], Cue],
    fps: float,
) -> tuple[dict[int, tuple[Line, WrittenCue]], list[WrittenCue]]:
    """Each sentence with its row, by the sentence's id, and the rows that have no sentence.

    A row that was added or copied has no id of its own. It is known by its start, its words or
    the time that it shares with its earlier self, so that a later round does not add it again.
    """
    free, rest = {line.uid: line for line in lines}, dict(enumerate(rows))
    pairs = dict[int, tuple[Line, WrittenCue]]()

    def pair(find: Callable[[WrittenCue], Iterable[Line]]) -> None:
        # Of a row and its copies, the one that still has its start is the original.
        for index, row in sorted(rest.items(), key=lambda each: _has_moved(each[1])):
            if line := next(iter(find(row)), None):
                pairs[line.uid] = free.pop(line.uid), rest.pop(index)

    def by_id(row: WrittenCue) -> Iterator[Line]:
        line = free.get(row.uid or 0)
        if line and row.sent and (last_import(line, row) or _alike(row_of(line), row.sent)):
            yield line

    def by_start(row: WrittenCue) -> Iterator[Line]:
        if (start := in_scene(row).first_frame(fps)) is not None:
            there = (line for line in free.values() if line.cue.first_frame(fps) == start)
            yield from (line for line in there if not (has_ids and _says_otherwise(line, row)))

    def by_subtitle(row: WrittenCue) -> Iterator[Line]:
        """A cue that has come while the script was away, and that the translator has added too."""
        for line in free.values() if has_ids else ():
            if line.cue.name and _share_time(line.cue, row.cue) and reworded(line.text, row.text):
                yield line

    def by_last_import(
        fits: Callable[[Returned, WrittenCue], bool], row: WrittenCue
    ) -> Iterator[Line]:
        for line in free.values():
            last = last_import(line, row)
            if last and last.revision not in foreign and fits(last, row):
                yield line

    pair(by_id)
    has_ids = bool(pairs)
    pair(by_start)
    foreign = imports_of_other_copies(pairs.values())
    pair(partial(by_last_import, _same_start_or_words))
    pair(partial(by_last_import, _same_text_or_time))
    pair(by_subtitle)
    return pairs, list(rest.values())


def _same_start_or_words(last: Returned, row: WrittenCue) -> bool:
    same_words = (last.text, last.glosses) == (row.text, row.glosses)
    return last.start == row.cue.start or (same_words and any((row.text, row.glosses)))


def _same_text_or_time(last: Returned, row: WrittenCue) -> bool:
    return _share_time(Cue(last.start, last.end), row.cue) or last.text == row.text != ""


def _share_time(one: Cue, other: Cue) -> bool:
    """Whether the middle of either lies within the other."""
    if one.start is None or other.start is None:
        return False
    a, b, c, d = one.start, one.end or one.start, other.start, other.end or other.start
    return a <= (c + d) / 2 < b or c <= (a + b) / 2 < d


def _says_otherwise(line: Line, row: WrittenCue) -> bool:
    """Whether a row has another text than a sentence that it did not bring."""
    both = bool(line.text and row.text) and line.text != row.text
    return both and not last_import(line, row) and not reworded(line.text, row.text)


def _has_moved(row: WrittenCue) -> bool:
    return not row.sent or row.sent.cue.start != row.cue.start


def _alike(now: WrittenCue, sent: WrittenCue) -> bool:
    """Whether a row was sent from this sentence. One of another programme can have the same id."""
    pairs = (now.text, sent.text), (now.glosses, sent.glosses), (now.cue.start, sent.cue.start)
    return (
        any(own == other for own, other in pairs if own not in ("", None))
        or reworded(now.text, sent.text)
        or not (now.text or sent.text or now.cue.name or sent.cue.name)
    )
