"""Excel workbooks: their sheets as rows of text, and changes to single cells.

openpyxl reads them. It does not save them, since it would drop charts, pictures and the results of
formulas: the changed cells are put into the sheet's XML, and every other part stays as it is.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from ..support.errors import SignLangError
from ..support.files import check_size
from ..support.resources import library

SUFFIXES = (".xlsx", ".xlsm")
MAX_UNPACKED_MEGABYTES = 500
MAX_CELLS = 20_000_000
MAX_TAGS_A_ROW = 1_000_000
NO_RESULT = "#NO RESULT"  # of a formula that no spreadsheet has worked out yet
Value = str | float | None
_UNRESOLVED = re.compile(
    rb'<c r="([A-Z]{1,3})(\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')


@dataclass(frozen=True)
class Sheet:
    path: Path
    data: bytes  # of the whole workbook
    part: str  # the sheet's name in the archive

    def changed(self, cells: Mapping[tuple[int, int], Value]) -> bytes:
        """The workbook with new values in these cells, whose rows and columns count from 0."""
        import zipfile

        result = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self.data)) as old, zipfile.ZipFile(result, "w") as new:
            for member in old.infolist():
                data = old.read(member)
                if member.filename == self.part:
                    data = self._with_cells(data, cells)
                elif member.filename == "xl/workbook.xml" and b"fullCalcOnLoad" not in data:
                    # Formulas may depend on the new values.
                    data = data.replace(b"<calcPr ", b'<calcPr fullCalcOnLoad="1" ')
                new.writestr(member, data)
        return result.getvalue()

    def _with_cells(self, xml: bytes, cells: Mapping[tuple[int, int], Value]) -> bytes:
        from xml.dom import minidom  # which keeps the prefixes of namespaces, as Excel needs

        tools, document = library("openpyxl").utils, minidom.parseString(xml)
        for extent in _named(document.documentElement, "dimension"):  # which is optional
            extent.parentNode.removeChild(extent)
        (grid,) = _named(document.documentElement, "sheetData")
        rows = _numbered(grid, "row", int, str)
        for (index, column), value in sorted(cells.items()):
            row = _child_at(grid, "row", rows, index + 1, str(index + 1))
            if row.hasAttribute("spans"):
                row.removeAttribute("spans")

            def name(number: int, index: int = index) -> str:
                return f"{tools.get_column_letter(number)}{index + 1}"

            known = _numbered(row, "c", lambda own: tools.coordinate_to_tuple(own)[1], name)
            cell = _child_at(row, "c", known, column + 1, name(column + 1))
            if _named(cell, "f"):
                raise SignLangError(
                    f"{self.path}: the cell {name(column + 1)} holds a formula, which SignLang "
                    "will not replace. Change it in the spreadsheet."
                )
            _fill(cell, value)
        return document.toxml("utf-8")


def _named(parent: Any, name: str) -> list[Any]:
    return [node for node in parent.childNodes if node.localName == name]


def _new(parent: Any, name: str, before: Any = None) -> Any:
    node = parent.ownerDocument.createElementNS(
        parent.namespaceURI, f"{parent.prefix}:{name}" if parent.prefix else name
    )
    return parent.insertBefore(node, before)


def _numbered(
    parent: Any, name: str, read: Callable[[str], int], write: Callable[[int], str]
) -> dict[int, Any]:
    """Rows or cells by number. One that states none follows the one before, and now states it."""
    found, number = {}, 0
    for node in _named(parent, name):
        number = read(node.getAttribute("r")) if node.hasAttribute("r") else number + 1
        node.setAttribute("r", write(number))
        found[number] = node
    return found


def _child_at(parent: Any, name: str, known: dict[int, Any], number: int, reference: str) -> Any:
    if number not in known:
        after = min((own for own in known if own > number), default=0)
        known[number] = _new(parent, name, known.get(after))
        known[number].setAttribute("r", reference)
    return known[number]


def _fill(cell: Any, value: Value) -> None:
    """The cell keeps its style. Text is stored as text, so it is never run."""
    for node in list(cell.childNodes):
        cell.removeChild(node)
    cell.setAttribute("t", "inlineStr" if value and isinstance(value, str) else "n")
    if value is None or value == "":
        return
    if isinstance(value, str):
        holder, text = _new(_new(cell, "is"), "t"), re.sub(r"[\0-\10\13-\37]", " ", value)
    else:
        holder, text = _new(cell, "v"), repr(round(value, 4))
    holder.appendChild(cell.ownerDocument.createTextNode(text))


def read(
    path: Path, data: bytes, is_ours: Callable[[Sequence[list[str]]], bool], top: int, most: int
) -> tuple[Sheet, list[list[str]], list[str]] | None:
    """The first visible sheet whose `top` rows are ours, its rows, and the names of all such sheets."""
    import zipfile  # most commands need no workbook, and start sooner without

    openpyxl = library("openpyxl")
    with _reading(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(path, size, MAX_UNPACKED_MEGABYTES)
        _check_parts(path, archive)
        opened = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False
        )
        with closing(opened) as book:
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            ours = [sheet for sheet in visible if is_ours(list(islice(_rows(path, sheet), top)))]
            if not ours:
                return None
            part, rows = ours[0]._worksheet_path, list(islice(_rows(path, ours[0]), most))
        xml = archive.read(part)
        for letters, number in _UNRESOLVED.findall(xml):
            column = openpyxl.utils.column_index_from_string(letters.decode())
            for row in rows[int(number) - 1 : int(number)]:
                row[column - 1] = NO_RESULT
        for cells in _MERGED.findall(xml):
            _spread(rows, *openpyxl.utils.range_boundaries(cells.decode()))
    return Sheet(path, data, part), rows, [sheet.title for sheet in ours]


def _check_parts(path: Path, archive: Any) -> None:
    """openpyxl holds a whole row, or a whole part that has no rows, before any of it can be counted."""
    for name in archive.namelist():
        if "calcChain" in name or "pivotCache" in name:  # which may be long, and are not read
            continue
        cells = tags = 0
        with archive.open(name) as part:
            while piece := part.read(1 << 20):
                cells += sum(map(piece.count, (b"<c ", b"<c>", b"<c/", b"<si>", b"<si/")))
                tags = 0 if b"row>" in piece or b"si>" in piece else tags + piece.count(b"<")
                if cells > MAX_CELLS or tags > MAX_TAGS_A_ROW:
                    raise SignLangError(
                        f"{path}: {name} is past the limit of {MAX_CELLS:,} cells, "
                        f"or of {MAX_TAGS_A_ROW:,} XML tags in one row."
                    )


def _spread(rows: list[list[str]], left: int, top: int, _right: int, bottom: int) -> None:
    """A cell that is merged downwards holds its value for each of those rows."""
    merged = rows[top - 1 : bottom]
    for row in merged:
        row += [""] * (left - len(row))
        row[left - 1] = row[left - 1] or merged[0][left - 1]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of what openpyxl would lose in saving
            yield
    except SignLangError:
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl raise all kinds
        raise SignLangError(
            f"{path}: this workbook is damaged, has a password, or is not an .xlsx file ({error})."
        ) from error


def _rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    count = 0
    for row in sheet.iter_rows():
        if (count := count + len(row)) > MAX_CELLS:
            raise SignLangError(
                f"{path}: the sheet has more than the limit of {MAX_CELLS:,} cells."
            )
        yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return (value or "").replace("_x000D_", "")  # Excel's carriage return, before a line feed
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        text = f"{value:.15g}"
        padded = text.isdigit() and re.fullmatch("0+", cell.number_format or "")
        return text.zfill(len(cell.number_format)) if padded else text  # an id such as 007
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)
