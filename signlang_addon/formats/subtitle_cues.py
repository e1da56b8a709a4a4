"""Read the cues of a SubRip or a WebVTT file.

pysubs2 reads each cue's times and takes out its tags. It is given one cue at a time, because it would
take notes, identifiers and damaged times for part of the text before them, and it knows no line numbers.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..language.cues import MAX_CUES, Cue, Row
from ..language.sentence import HELD_ARM
from ..support.errors import SignLangError, listed
from ..support.files import read_text
from ..support.resources import library

SUFFIXES = (".srt", ".vtt")
MAX_MEGABYTES = 5
MAX_CHARACTERS = 5_000  # of one cue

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
    rows: list[Row]  # in the order of their starts
    failures: list[str]  # of the cues whose times cannot be used
    warnings: list[str]


@dataclass
class _Block:
    number: int  # of its line in the file
    name: str
    times: str
    lines: list[str] = field(default_factory=list)


def read(path: Path, as_text: bool, encoding: str | None = None) -> Subtitles:
    """The cues hold the notation, unless they are read `as_text`."""
    lines = [line.strip(" \t\ufeff\0\x1a\xa0") for line in _lines(path, encoding)]
    web = next(filter(None, lines), "").startswith("WEBVTT") or path.suffix.lower() == ".vtt"
    rows, failures, empty, labels = [], [], [], dict[str, None]()
    for count, block in enumerate(_blocks(lines, web), 1):
        if count > MAX_CUES:
            raise SignLangError(f"{path}: it has more than the limit of {MAX_CUES:,} cues.")
        name = block.name[:60] or str(count)
        try:
            cue, said = _cue(block, name, as_text, labels)
        except SignLangError as error:
            failures.append(f"Cue {name}, in line {block.number}: {error}")
            continue
        rows += [Row(cue, said, "" if as_text else said)] * bool(said)
        empty += [name] * (not said)
    if not rows and not failures:
        cause = (
            "its cues have no words"
            if empty
            else "it has no times such as 00:00:01,000 --> 00:00:03,500"
        )
        raise SignLangError(f"{path}: there is nothing to sign, since {cause}.")
    notes = {
        "these cues have no words, and are passed over": empty,
        "these are taken for speakers' names, and are not signed": list(labels),
    }
    warnings = [f"{path}: {note}: {listed(names, 20)}." for note, names in notes.items() if names]
    return Subtitles(sorted(rows, key=lambda row: row.cue.start or 0), failures, warnings)


def _lines(path: Path, encoding: str | None) -> list[str]:
    return re.split(r"\r*\n|\r", read_text(path, MAX_MEGABYTES, encoding).content)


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


def _cue(block: _Block, name: str, as_text: bool, labels: dict[str, None]) -> tuple[Cue, str]:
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
    cue = Cue(event.start / 1000, event.end / 1000, name, speaker)
    # A full stop parts two speakers, in the notation as in ordinary text.
    stopped = [turn if turn[-1] in ".!?。！？" else f"{turn}." for turn in turns[:-1]]
    return cue.checked() if turns else cue, " ".join([*stopped, *turns[-1:]])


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
