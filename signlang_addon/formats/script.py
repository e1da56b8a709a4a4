"""A programme's script as a spreadsheet, which goes to a translator and comes back."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..language.cues import MAX_CUES, Cue, WrittenCue
from ..language.sentence import FPS_RANGE, check_range
from ..support.errors import SignLangError, without_folders
from ..support.resources import library
from ..support.timecodes import seconds_of, timecode
from .headings import Headings
from .subtitle_cues import Subtitles
from .table import Table

FORMAT = 1
SUFFIXES = (".xlsx", ".csv")
_WIDTHS = {
    "cue": 6,
    "start": 13,
    "end": 13,
    "speaker": 12,
    "text": 48,
    "glosses": 48,
    "problems": 48,
}
_KEY = "key"  # the column that says which sentence a row is, and how it was written
_KEY_WIDTH = 10
_HEADINGS = Headings(("glosses",), dict.fromkeys((*_WIDTHS, _KEY), ()))


class _SentRow(NamedTuple):
    uid: int
    cells: dict[str, str]  # as they were written
    seconds: dict[str, float | None]  # of the start and the end
    fps: float  # that the timecodes count in
    checksum: int


def write(draft: Path, rows: Sequence[tuple[WrittenCue, str]], fps: float) -> None:
    """Each row comes with its problems."""
    cells = [[*_WIDTHS, _KEY]]
    for row, problems in rows:
        cue = row.cue._replace(origin=0)
        times = (_shown(frame, fps) for frame in (cue.first_frame(fps), cue.last_frame(fps)))
        own = [cue.name, *times, cue.speaker, row.text, row.glosses]
        shown = [*own, without_folders(problems)]
        key = [FORMAT, row.uid, *own, cue.start, cue.end, fps, _checksum(shown)]
        cells.append([*shown, json.dumps(key, ensure_ascii=False)])
    if draft.suffix == ".xlsx":
        draft.write_bytes(_workbook(cells))
    else:
        table = Table(draft, cells[:1], 0)
        table.rows += [list(map(table.cell, row)) for row in cells[1:]]
        draft.write_bytes(table.encoded())


def _checksum(cells: Iterable[str]) -> int:
    """Of a row's cells, without the spaces and control characters that a file may change."""
    return zlib.crc32("|".join(re.sub(r"[\s\0-\37]", "", cell) for cell in cells).encode())


def check_replaceable(path: Path) -> None:
    """Refuse to write over a spreadsheet, unless it is a script that nobody has worked on."""
    if not path.is_file() or not path.stat().st_size:
        return
    with suppress(SignLangError):
        table = Table.read(path, _HEADINGS)
        # Another sheet, a comment or a picture is a part of its own in a workbook.
        bare = not table.sheet or _parts(path.read_bytes()) <= _parts(_workbook([[_KEY]]))
        our_header = table.header == 0 and table.columns == [*_WIDTHS, _KEY]
        if bare and our_header and all(_is_as_written(cells) for _, cells in table.records()):
            return
    raise SignLangError(
        f"{path}: this output would overwrite a spreadsheet that somebody has worked on. "
        "Choose another name, or delete that file."
    )


def _parts(workbook: bytes) -> set[str]:
    return set(zipfile.ZipFile(io.BytesIO(workbook)).namelist())


def _is_as_written(cells: dict[str, str]) -> bool:
    return _key(cells.get(_KEY, "")).checksum == _checksum(cells.get(n, "") for n in _WIDTHS)


def _shown(frame: int | None, fps: float) -> str:
    return "" if frame is None else timecode(frame, fps)


def _workbook(cells: list[list[str]]) -> bytes:
    openpyxl, data = library("openpyxl"), io.BytesIO()
    book = openpyxl.Workbook()
    sheet, wrapped = book.active, openpyxl.styles.Alignment(wrap_text=True, vertical="top")
    sheet.title, sheet.freeze_panes = "Script", "A2"
    for number, row in enumerate(cells, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, re.sub(r"[\0-\10\13-\37]", " ", text))
            # It is text, and so is whatever is typed over it: no formula runs and no time is rounded.
            cell.data_type, cell.number_format = "s", "@"
            if number == 1:
                cell.font = openpyxl.styles.Font(bold=True)
            elif column <= len(_WIDTHS):
                cell.alignment = wrapped
    for letter, width in zip("ABCDEFGH", (*_WIDTHS.values(), _KEY_WIDTH), strict=True):
        sheet.column_dimensions[letter].width = width
    book.save(data)
    return data.getvalue()


def read(path: Path, fps: float, encoding: str | None = None) -> Subtitles:
    """Read a script. Unlike those of a subtitle file, its rows are not sorted by time.

    Timecodes count at the rate at which the script was written, and at `fps` if no row tells that.
    """
    table = Table.read(path, _HEADINGS, encoding)
    fps = next(_rates(table), fps)
    rows, failures = list[WrittenCue](), []
    for count, (index, cells) in enumerate(table.records(strict=False), 1):
        if count > MAX_CUES:
            raise SignLangError(f"{path}: it has more than the limit of {MAX_CUES:,} cues.")
        if cells.keys().isdisjoint(("start", "text", "glosses", _KEY)):
            continue
        try:
            if fault := table.fault(index, cells):
                raise SignLangError(fault)
            rows.append(_row(cells, table.columns, fps))
        except SignLangError as error:
            name = f"Cue {cells['cue'][:60]}, in row" if "cue" in cells else "Row"
            failures.append(f"{name} {index + 1}: {error}")
    if not rows and not failures:
        raise SignLangError(f"{path}: the script has no rows.")
    return Subtitles(rows, failures, list(table.warnings))


def _rates(table: Table) -> Iterator[float]:
    for _, cells in table.records(strict=False):
        with suppress(SignLangError):
            yield _key(cells.get(_KEY, "")).fps


def _row(cells: dict[str, str], columns: Sequence[str], fps: float) -> WrittenCue:
    uid, written, seconds, fps = _key(cells[_KEY])[:4] if _KEY in cells else (None, {}, {}, fps)
    # A column that was deleted changes nothing.
    now = {
        name: cells.get(name, "") if name in columns else written.get(name, "") for name in _WIDTHS
    }
    start, end = (
        seconds[name] if now[name] == written.get(name) else _time(now[name], fps)
        for name in ("start", "end")
    )
    sent = None
    if written:
        cue = Cue(seconds["start"], seconds["end"], written["cue"], written["speaker"])
        sent = WrittenCue(cue, written["text"], written["glosses"])
    cue = Cue(start, end, written.get("cue", now["cue"]), now["speaker"]).checked()
    return WrittenCue(cue, now["text"], now["glosses"], uid, sent)


def _time(text: str, fps: float) -> float | None:
    if text.isdecimal():
        raise SignLangError(f"'{text[:40]}' may be seconds or frames. Write timecode, or as in 7s.")
    return seconds_of(text, fps, 0) if text else None


def _key(text: str) -> _SentRow:
    try:
        version, *rest = json.loads(text)
        if version > FORMAT:
            raise SignLangError("The script was written by a newer SignLang. Update it.")
        uid, *written, start, end, fps, checksum = rest
        check_range("The frame rate", float(fps), *FPS_RANGE)
        cells = dict(zip(list(_WIDTHS)[:-1], map(str.strip, written), strict=True))
        times = (None if time is None else float(time) for time in (start, end))
        seconds = dict(zip(("start", "end"), times, strict=True))
        return _SentRow(int(uid), cells, seconds, float(fps), checksum)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise SignLangError(
            f"Its '{_KEY}' has been changed. Copy that cell from the script as it was sent."
        ) from error
