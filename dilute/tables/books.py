"""The three formats of workbooks, behind one interface."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import IO, Any, Protocol
from xml.etree import ElementTree

from dilute.errors import InputError
from dilute.tables import limits
from dilute.tables.frames import as_text

_TRUE = ("1", "true")


@dataclass
class Display:
    """Which rows and columns of a sheet are hidden or merged, counting from 0."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[tuple[range, range]] = field(default_factory=list)


class Book(Protocol):
    visible: dict[str, bool]  # for each sheet, in order

    def rows(self, sheet: str) -> Iterator[list[str]]: ...
    def display(self, sheet: str) -> Display: ...


def open_book(data: bytes, label: str, version: int) -> Book:
    if not data.startswith(b"PK"):
        return _Xls(data, label)
    parts = {part.filename: part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()}
    limits.check_workbook(label, sum(parts.values()))
    if "[Content_Types].xml" in parts:
        return _Xlsx(data, version)
    if "content.xml" in parts:
        return _Ods(data, label)
    raise InputError(f"{label} is a zip file but no workbook; unpack it, or save it as CSV")


class _Xlsx:
    """Read by openpyxl, which unlike calamine shows number formats and formulas that never ran."""

    def __init__(self, data: bytes, version: int) -> None:
        self._data, self._version = data, version
        self._sheets = self._open(results=False)
        self.visible = {name: s.sheet_state == "visible" for name, s in self._sheets.items()}

    def _open(self, *, results: bool) -> dict[str, Any]:
        import openpyxl

        book = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=results)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs store wrong ones, which would cut the table
        return {sheet.title: sheet for sheet in book.worksheets}

    def rows(self, sheet: str) -> Iterator[list[str]]:
        """A formula gives its stored result. One that never ran stays as its text."""
        results = None  # a second pass through the file, which few sheets need
        for index, cells in enumerate(self._sheets[sheet].iter_rows()):
            if any(cell.data_type == "f" for cell in cells):
                results = results or enumerate(self._open(results=True)[sheet].rows)
                stored = next(row for number, row in results if number == index)
                cells = [
                    cell if result.value is None and result.data_type == "n" else result
                    for cell, result in zip(cells, stored, strict=True)
                ]
            yield [self._shown(cell) for cell in cells]

    def _shown(self, cell: Any) -> str:
        value = cell.value
        if type(value) is int and not cell.number_format.strip("0"):
            return str(value).zfill(len(cell.number_format))  # a format such as 000
        if cell.data_type == "f" and not isinstance(value, str):
            return getattr(value, "text", "=TABLE()")  # an array formula, or a data table
        if isinstance(value, str) and "_x" in value and self._version > 1:
            from openpyxl.utils.escape import unescape

            halves: bytes = unescape(value).encode("utf-16", "surrogatepass")
            return halves.decode("utf-16", "replace")
        return "" if value is None else as_text(value)

    def display(self, sheet: str) -> Display:
        """openpyxl gives this only after loading every cell of every sheet."""
        from openpyxl.utils import range_boundaries

        display, row = Display(), 0
        for tag, given in _elements(self._sheets[sheet]._get_source(), "row|col|mergeCell"):
            if tag == "row":
                row = int(float(given.get("r", row + 1)))
                if given.get("hidden") in _TRUE or float(given.get("ht", 1)) == 0:
                    display.hidden_rows.append(range(row - 1, row))
            elif tag == "col":
                if given.get("hidden") in _TRUE or float(given.get("width", 1)) == 0:
                    display.hidden_columns.append(range(int(given["min"]) - 1, int(given["max"])))
            elif tag == "mergeCell":
                left, top, right, bottom = range_boundaries(given["ref"])
                display.merged.append((range(top - 1, bottom), range(left - 1, right)))
        return display


class _Calamine:
    """calamine reads the cells of the other formats, but cannot tell which are hidden."""

    def __init__(self, data: bytes, label: str) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._data, self._label = data, label
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}

    def rows(self, sheet: str) -> Iterator[list[str]]:
        from python_calamine import CellError

        cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
        limits.check_shape(self._label, *(cells.end or (0, 0)))
        for row in cells.to_python(skip_empty_area=False, preserve_errors=True):
            yield [cell.value if isinstance(cell, CellError) else as_text(cell) for cell in row]


class _Xls(_Calamine):
    def display(self, sheet: str) -> Display:
        import xlrd

        quietly = {"logfile": io.StringIO(), "on_demand": True}
        book = xlrd.open_workbook(file_contents=self._data, formatting_info=True, **quietly)
        found = book.sheet_by_name(sheet)
        return Display(
            [range(n, n + 1) for n, row in found.rowinfo_map.items() if row.hidden],
            [range(n, n + 1) for n, c in found.colinfo_map.items() if c.hidden or not c.width],
            [(range(*block[:2]), range(*block[2:])) for block in found.merged_cells],
        )


class _Ods(_Calamine):
    def display(self, sheet: str) -> Display:
        display, inside, rows, columns, cells = Display(), False, range(0), range(0), range(0)
        archive = zipfile.ZipFile(io.BytesIO(self._data))
        for tag, given in _elements(archive.open("content.xml"), "[a-z-]*table[a-z-]*"):
            inside = given.get("name") == sheet if tag == "table" else inside
            hidden = given.get("visibility", "visible") != "visible"
            if inside and tag == "table-column":
                columns = _following(columns, given.get("number-columns-repeated"))
                display.hidden_columns += [columns] * hidden
            elif inside and tag == "table-row":
                rows, cells = _following(rows, given.get("number-rows-repeated")), range(0)
                display.hidden_rows += [rows] * hidden
            elif inside and tag in ("table-cell", "covered-table-cell"):
                cells = _following(cells, given.get("number-columns-repeated"))
                down = _following(range(rows.start), given.get("number-rows-spanned"))
                across = _following(range(cells.start), given.get("number-columns-spanned"))
                display.merged += [(down, across)] * (len(down) * len(across) > 1)
        return display


def _following(before: range, count: str | None) -> range:
    return range(before.stop, before.stop + int(count or 1))


def _elements(source: IO[bytes], tags: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The tag and attributes of each matching element as it opens, without their namespaces."""
    wanted = cache(re.compile(rf"(?:.*\}})?({tags})").fullmatch)
    with source:
        for event, element in ElementTree.iterparse(source, ("start", "end")):
            if event == "end":
                element.clear()
            elif tag := wanted(element.tag):
                yield tag[1], {name.rpartition("}")[2]: value for name, value in element.items()}
