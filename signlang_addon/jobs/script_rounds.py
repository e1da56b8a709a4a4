"""Tell what has changed since the last import, when a translator goes on in the same script.

Several people may also work in copies of one script, and a row that one of them left alone must not
undo another's change. So a script continues only those imports of which it still has a change.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from zlib import crc32

from ..editing.document import Line, Returned
from ..language.cues import Cue, WrittenCue


def last_import(line: Line, row: WrittenCue) -> Returned | None:
    """What the sentence took from this row before, if it has been imported."""
    return line.returned if line.returned and line.returned.sent == _checksum(row) else None


def imports_of_other_copies(pairs: Collection[tuple[Line, WrittenCue]]) -> set[int]:
    """The earlier imports that changed some of these rows, which now have none of those changes."""
    lasts = ((last_import(line, row), row) for line, row in pairs)
    changing = {last.revision for last, row in lasts if last and last[2:] != _as_sent(row)}
    return changing - _continued(pairs)


def _continued(pairs: Iterable[tuple[Line, WrittenCue]]) -> set[int]:
    """The earlier imports of which these rows still have a change."""
    found = set[int]()
    for line, row in pairs:
        if last := last_import(line, row):
            versions = zip(_as_sent(row), last[2:], _cells(row), strict=True)
            if any(sent != then == now for sent, then, now in versions):
                found.add(last.revision)
    return found


class Round:
    """One import of a script, whose rows are paired with their sentences."""

    def __init__(self, pairs: Iterable[tuple[Line, WrittenCue]], revision: int) -> None:
        self._revision, self._continued = revision, _continued(pairs)

    def earlier(self, line: Line, row: WrittenCue) -> WrittenCue | None:
        """The row as it was last imported, if this script goes on from there."""
        last = last_import(line, row)
        if not last or last.revision not in self._continued:
            return None
        return WrittenCue(
            Cue(last.start, last.end, row.cue.name, last.speaker), last.text, last.glosses
        )

    def lacks_a_change(self, line: Line, row: WrittenCue) -> bool:
        """Whether the row is as it was sent, though another copy of the script has changed it."""
        last = last_import(line, row)
        return bool(last and last[2:] != _cells(row)) and self._passes_over(line, row)

    def _passes_over(self, line: Line, row: WrittenCue) -> bool:
        return _cells(row) == _as_sent(row) and not self.earlier(line, row)

    def noted(self, line: Line, row: WrittenCue, base: WrittenCue) -> Line:
        """The line with a note of the row, which was compared with `base`.

        Times that the line did not take, and glosses until they are signed, still count as changes.
        """
        if self._passes_over(line, row):
            return line
        times = zip(line.cue[:2], row.cue[:2], base.cue[:2], strict=True)
        start, end = (new if own == new else old for own, new, old in times)
        cells = start, end, row.cue.speaker, row.text, base.glosses
        return replace(line, returned=Returned(self._revision, _checksum(row), *cells))


def with_signed(line: Line, glosses: str, revision: int) -> Line:
    """Note the glosses that a line has taken, if the script of this import has brought them."""
    if line.returned and line.returned.revision == revision:
        return replace(line, returned=line.returned._replace(glosses=glosses))
    return line


def _cells(row: WrittenCue) -> tuple[object, ...]:
    return row.cue.start, row.cue.end, row.cue.speaker, row.text, row.glosses


def _as_sent(row: WrittenCue) -> tuple[object, ...]:
    return _cells(row.sent or WrittenCue(Cue()))


def _checksum(row: WrittenCue) -> int:
    return crc32(ascii(_as_sent(row)).encode())
