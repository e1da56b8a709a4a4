"""Read the cues of a SubRip, a WebVTT, a SubStation Alpha or a SubViewer file.

pysubs2 reads each cue's times and takes out its tags. It is given one cue at a time, because it would
take notes, identifiers and damaged times for part of the text before them, and it knows no line numbers.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..language.cues import MAX_CUES, MAX_HOURS, Cue, WrittenCue
from ..language.sentence import HELD_ARM
from ..support.errors import SignLangError, listed
from ..support.files import read_text
from ..support.resources import library

_SUBSTATION, _SUBVIEWER = (".ass", ".ssa"), ".sbv"
SUFFIXES = (".srt", ".vtt", *_SUBSTATION, _SUBVIEWER)
MAX_MEGABYTES = 5
MAX_CHARACTERS = 5_000  # of one cue
_LEADER = 120  # seconds before a programme's first hour, in which its clock and its slate are shown
_OPENING = 600  # seconds after that hour, within which its first cue comes
_ROLLED = 4  # the most lines that rolling captions show

_SUBVIEWER_TIMES = re.compile(r"^(\d+:\d\d:\d\d\.\d+),(?=\d+:\d)")
_DRAWING = re.compile(r"\\p[1-9]")
_TAG = re.compile(r"<[^<>]*>")
_TIMES = re.compile(r"-?\d\S{0,20} *-->|-?\d+:\d[\d:.,]{0,20} *[-–—=>→]+ *-?\d+:\d")
_WHOLE_TIMES = re.compile(
    r"(\d{1,2}:){1,2}\d\d?[.,]\d{1,3} *[-–—=>→]+ *(\d{1,2}:){1,2}\d\d?[.,]\d{1,3}\b"
)
_ASIDE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_UNSAID = re.compile(r"<\d[\d:.]*>|<rt>[^<]*</rt>|[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)? +([^<>]+)>")
_TURN = re.compile(r"(?:[-‐–—](?!\d)|>>+) *")
_LABEL = re.compile(r"([^\W\d_][\w .'’-]{0,30}): +")
_SOUND = re.compile(
    r"\[[^\[\]]*\]|[(（][^()a-z（）]*[^\W\d][^()a-z（）]*[)）]|^[(（][^()]*[)）]$|[♪♫]"
)


class Subtitles(NamedTuple):
    rows: list[WrittenCue]  # in the order of their starts
    failures: list[str]  # of the cues whose times cannot be used
    warnings: list[str]


@dataclass
class _Block:
    number: int  # of its line in the file
    name: str
    times: str
    lines: list[str] = field(default_factory=list)

    def failure(self, error: SignLangError) -> str:
        return f"Cue {self.name}, in line {self.number}: {error}"


def read(path: Path, as_text: bool, encoding: str | None = None, length: float = 0) -> Subtitles:
    """The cues hold the notation, unless they are read `as_text`.

    `length` is the seconds that the programme is known to last.
    """
    blocks = list(islice(_blocks_of(path, encoding), MAX_CUES + 1))
    if len(blocks) > MAX_CUES:
        raise SignLangError(f"{path}: it has more than the limit of {MAX_CUES:,} cues.")
    for count, block in enumerate(blocks, 1):
        block.name = block.name[:60] or str(count)
    warnings = []
    if as_text and (unrolled := _unrolled(blocks)):
        blocks = unrolled
        warnings.append(f"{path}: its captions roll, so a line that is shown again is signed once.")
    faults, timed, labels = dict[int, str](), list[tuple[_Block, WrittenCue]](), dict[str, None]()
    empty, early = list[str](), list[str]()
    for block in blocks:
        try:
            cue, said = _cue(block, as_text, labels)
        except SignLangError as error:
            faults[block.number] = block.failure(error)
            continue
        timed += [(block, WrittenCue(cue, said, "" if as_text else said))] * bool(said)
        empty += [block.name] * (not said)
    if hour := _first_hour([row.cue.start or 0 for _, row in timed], length):
        warnings.append(f"{path}: its times are counted from {hour:02}:00:00, which is time 0.")
    rows = []
    for block, row in timed:
        start, end = (round((time or 0) - hour * 3600, 3) for time in row.cue[:2])
        try:
            if start < end <= 0:
                early.append(block.name)
            else:
                cue = row.cue._replace(start=max(start, 0), end=end)
                rows.append(row._replace(cue=cue.checked()))
        except SignLangError as error:
            faults[block.number] = block.failure(error)
    failures = [faults[number] for number in sorted(faults)]
    if not rows and not failures:
        cause = (
            "its cues have no words"
            if empty
            else "it has no times such as 00:00:01,000 --> 00:00:03,500"
        )
        raise SignLangError(f"{path}: there is nothing to sign, since {cause}.")
    notes = {
        "these cues have no words, and are passed over": empty,
        "these cues are over before time 0, and are passed over": early,
        "these are taken for speakers' names, and are not signed": list(labels),
    }
    warnings += [f"{path}: {note}: {listed(names, 20)}." for note, names in notes.items() if names]
    return Subtitles(sorted(rows, key=lambda row: row.cue.start or 0), failures, warnings)


def _first_hour(starts: Sequence[float], length: float) -> int:
    """The hour at which the programme begins, as a broadcaster's does at 10 and an editor's at 1."""
    # A broadcaster's file may name the programme in a cue at 00:00:00.
    starts = [start for start in starts if start or len(starts) < 3]
    if not starts or max(starts) < length:
        return 0
    hour = int((min(starts) + _LEADER) // 3600)
    opens = hour >= MAX_HOURS or min(starts) < hour * 3600 + _OPENING
    return hour if opens and max(starts) >= hour * 3600 else 0


def _unrolled(blocks: Sequence[_Block]) -> list[_Block] | None:
    """If the captions roll, as YouTube's automatic ones do, the blocks with only their new lines."""
    shown: list[list[str]] = []
    fresh, rolled = [], 0
    for block in blocks:
        before, shown = shown, [_TAG.sub("", line).split() for line in block.lines]
        counts = range(1, min(len(before), len(shown), _ROLLED) + 1)
        again = max((count for count in counts if before[-count:] == shown[:count]), default=0)
        rolled += 0 < again < len(shown)
        if again < len(shown) or not again:
            fresh.append(replace(block, lines=block.lines[again:]))
    return fresh if rolled >= max(2, len(fresh) / 3) else None


def _blocks_of(path: Path, encoding: str | None) -> Iterator[_Block]:
    content, suffix = read_text(path, MAX_MEGABYTES, encoding).content, path.suffix.lower()
    lines = [line.strip(" \t\ufeff\0\x1a\xa0") for line in re.split(r"\r*\n|\r", content)]
    if suffix in _SUBSTATION:
        return _dialogue(lines)
    if suffix == _SUBVIEWER:
        lines = [_SUBVIEWER_TIMES.sub(r"\1 --> ", line) for line in lines]
    return _blocks(lines, next(filter(None, lines), "").startswith("WEBVTT") or suffix == ".vtt")


def _dialogue(lines: list[str]) -> Iterator[_Block]:
    """The cues of a SubStation Alpha file, whose ten fields have a fixed order."""
    for number, line in enumerate(lines, 1):
        if line.startswith("Dialogue:"):
            _, start, end, _, speaker, *_, text = (*line.split(",", 9), *[""] * 9)[:10]
            voice = f"<v {html.escape(speaker)}>" * bool(speaker.strip())
            said = [] if _DRAWING.search(text) else [voice + text]
            yield _Block(number, "", f"{start.strip()} --> {end.strip()}", said)


def _blocks(lines: list[str], web: bool) -> Iterator[_Block]:
    """Divide the lines into cues. Each reaches to the next, since empty lines are not reliable."""
    filled = [index for index, line in enumerate(lines) if line]
    block, name, aside = None, "", False
    for index, following in zip(filled, filled[1:] + filled[-1:], strict=True):
        line, apart = lines[index], not index or not lines[index - 1]
        if _TIMES.match(line):
            yield from filter(None, [block])
            block, name, aside = _Block(index + 1, name, line), "", False
            continue
        aside = (aside and not apart) or bool(web and apart and _ASIDE.match(line))
        numbered = line.isdecimal() and len(line) < 10
        if aside:
            continue
        if following != index and _TIMES.match(lines[following]):
            counts_on = numbered and (not block or block.name == str(int(line) - 1))
            heads = following == index + 1 and (numbered or (web and apart))
            if heads or counts_on:
                name = line
                continue
        # A number after a cue's text begins a cue that has lost its times, unless the file has an
        # empty line after every line.
        if numbered and apart and (not block or (block.lines and lines[block.number])):
            yield from filter(None, [block])
            block = _Block(index + 1, line, "")
        elif block:
            block.lines.append(line)
    yield from filter(None, [block])


def _cue(block: _Block, as_text: bool, labels: dict[str, None]) -> tuple[Cue, str]:
    """A block's cue and what is said in it. Speakers' names are added to `labels`."""
    if sum(map(len, block.lines)) > MAX_CHARACTERS:
        raise SignLangError(f"It is longer than the limit of {MAX_CHARACTERS:,} characters.")
    if not (times := _WHOLE_TIMES.match(block.times)):
        found = (
            f"'{block.times[:60]}' cannot be read as its times"
            if block.times
            else "It has no times"
        )
        raise SignLangError(f"{found}. Write them as in 00:00:01,000 --> 00:00:03,500.")
    # Each end gets its hours, which WebVTT may leave out.
    ends = ("0:" * (end.count(":") == 1) + end for end in re.findall(r"[\d:.,]+", times[0]))
    text = _UNSAID.sub("", r"\N".join(block.lines)).replace(HELD_ARM, html.escape(HELD_ARM))
    voices = list(map(html.unescape, _VOICE.findall(text)))
    text = _VOICE.sub(r"\\N- " if len(set(voices)) > 1 else "", text).replace(":", "&#58;")
    source = f"{' --> '.join(ends)}\n{text}"
    (event,) = library("pysubs2").SSAFile.from_string(source, format_="srt")
    turns, named = _turns(html.unescape(event.plaintext).splitlines(), as_text)
    labels |= dict.fromkeys(named)
    speaker = ", ".join(dict.fromkeys(own.strip() for own in (*voices, *named)))
    cue = Cue(event.start / 1000, event.end / 1000, block.name, speaker)
    # A full stop parts two speakers, in the notation as in ordinary text.
    stopped = [turn if turn[-1] in ".!?。！？" else f"{turn}." for turn in turns[:-1]]
    return cue, " ".join([*stopped, *turns[-1:]])


def _turns(lines: list[str], as_text: bool) -> tuple[list[str], list[str]]:
    """What each speaker says, and the names that are written before that."""
    turns, names = [""], list[str]()
    for line in map(str.strip, lines):
        if dash := _TURN.match(line):
            line = line[dash.end() :]
        if (label := _LABEL.match(line)) and label[1].isupper():
            line, names = line[label.end() :], [*names, label[1]]
            dash = label
        turns += [""] * bool(dash)
        turns[-1] += f" {line}"
    said = (_SOUND.sub(" ", turn.strip()) if as_text else turn for turn in turns)
    return [" ".join(turn.split()) for turn in said if re.search(r"\w", turn)], names
