"""Find the sentence that each cue of a revised subtitle file had before."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial

from ..editing.document import Line
from ..language.cues import Cue, WrittenCue

_ALIKE = 0.5  # the share of two texts that is the same, if one is a rewording of the other
_NEARBY = 20  # how many cues in a row a revision may add or cut between reworded ones
_TOGETHER = 0.05  # seconds by which the shifts of two cues may differ, if they moved together
_NEARLY_AN_HOUR = 3000  # seconds
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")

# Scripts that have no spaces are compared by their characters, and the others by their words.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\w+")

_Pairs = list[tuple[int, int]]  # the indices of a sentence and of a row, both rising
_Pairing = Callable[[range, range], _Pairs]


def overlaps(cue: Cue, first: float, last: float) -> bool:
    return (cue.start or 0) < last and (cue.end or cue.start or 0) >= first


def reworded(one: str, other: str) -> bool:
    return _likeness(_words(one), _words(other)) >= _ALIKE


def same_but_quotes(one: str, other: str) -> bool:
    return one.translate(_STRAIGHT) == other.translate(_STRAIGHT)


def continues(lines: Sequence[Line], rows: Sequence[WrittenCue]) -> bool:
    """Whether cues are the next part of a programme that nears an hour, and no revision of it."""
    known = {line.text for line in lines}
    long = any((line.cue.end or 0) > _NEARLY_AN_HOUR for line in lines)
    return long and sum(row.text in known for row in rows) < len(rows) / 4


def matches(
    lines: Sequence[Line], rows: Sequence[WrittenCue], first: float, last: float
) -> dict[int, Line]:
    """By a row's index, its sentence: one with the same words, or most of them, or in its place.

    A sentence that no subtitle file has brought, such as a translator's, is known by its words alone.
    """
    within = [index for index, line in enumerate(lines) if overlaps(line.cue, first, last)]
    if not within:
        return {}  # It is another part of the programme.
    old, new = [_words(line.text) for line in lines], [_words(row.text) for row in rows]

    def revisions(among: Sequence[int]) -> _Pairs:
        found = _revisions([lines[at] for at in among], [old[at] for at in among], rows, new)
        return [(among[line], row) for line, row in found]

    def worth(pairs: _Pairs) -> tuple[int, int]:
        return sum(_likeness(old[line], new[row]) >= _ALIKE for line, row in pairs), len(pairs)

    named = [index for index, line in enumerate(lines) if line.cue.name]
    near = [index for index in within if lines[index].cue.name]
    pairs = revisions(near)
    # Words recur in a programme, so cues of other times count only if they explain more of the file.
    if 0 < len(near) < len(named):
        pairs = max(pairs, revisions(named), key=worth)
    added = [() if line.cue.name else words for line, words in zip(lines, old, strict=True)]
    pairs = _filled(pairs, len(lines), len(rows), partial(_by_words, added, new))
    return {row: lines[line] for line, row in pairs}


def shift_at(cue: Cue, moves: Sequence[tuple[float, float]]) -> float:
    """The seconds by which the two cues around this one have moved together, or else 0.

    The `moves` are the old and the new start of each other cue, in order.
    """
    if cue.start is None or len(moves) < 2:
        return 0
    at = min(max(bisect(moves, cue.start, key=lambda move: move[0]), 1), len(moves) - 1)
    one, other = (new - old for old, new in moves[at - 1 : at + 1])
    return one if abs(one - other) < _TOGETHER < abs(one) else 0


def _revisions(
    lines: Sequence[Line],
    old: Sequence[tuple[str, ...]],
    rows: Sequence[WrittenCue],
    new: Sequence[tuple[str, ...]],
) -> _Pairs:
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    pairs = [(at + n, start + n) for at, start, size in blocks for n in range(size)]
    for pairing in (partial(_by_words, old, new), partial(_by_place, lines, rows)):
        pairs = _filled(pairs, len(lines), len(rows), pairing)
    return pairs


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def _likeness(one: Sequence[str], other: Sequence[str]) -> float:
    return 2 * len({*one} & {*other}) / max(len({*one}) + len({*other}), 1)


def _filled(pairs: _Pairs, lines: int, rows: int, pairing: _Pairing) -> _Pairs:
    """The pairs, and those that `pairing` finds between them."""
    gaps = zip([(-1, -1), *pairs], [*pairs, (lines, rows)], strict=True)
    found = (pairing(range(a + 1, b), range(c + 1, d)) for (a, c), (b, d) in gaps)
    return sorted([*pairs, *(pair for own in found for pair in own)])


def _by_words(
    old: Sequence[Sequence[str]], new: Sequence[Sequence[str]], lines: range, rows: range
) -> _Pairs:
    """The most alike are paired first, and the others only where they keep the order."""
    scored = []
    for offset, line in enumerate(lines):
        middle = offset * len(rows) // len(lines)
        for row in rows[max(middle - _NEARBY, 0) : middle + _NEARBY + 1]:
            if (likeness := _likeness(old[line], new[row])) >= _ALIKE:
                scored.append((-likeness, abs(row - rows[middle]), line, row))
    pairs: _Pairs = []
    for *_, line, row in sorted(scored):
        at = bisect(pairs, (line, row))
        if all((line - a) * (row - b) > 0 for a, b in pairs[max(at - 1, 0) : at + 1]):
            pairs.insert(at, (line, row))
    return pairs


def _by_place(old: Sequence[Line], new: Sequence[WrittenCue], lines: range, rows: range) -> _Pairs:
    if len(lines) == len(rows):
        return list(zip(lines, rows, strict=True))
    pairs, at = [], lines.start
    for row in rows:
        times = new[row].cue.start or 0, new[row].cue.end or 0
        line = next((i for i in range(at, lines.stop) if overlaps(old[i].cue, *times)), None)
        if line is not None:
            pairs.append((line, row))
            at = line + 1
    return pairs
