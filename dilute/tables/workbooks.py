"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from dilute.errors import InputError
from dilute.options.reading import ReadingOptions
from dilute.tables import limits
from dilute.tables.formats import parsing
from dilute.tables.frames import as_text
from dilute.tables.grid import Grid, TextTable
from dilute.tables.layout import find_table
from dilute.tables.names import find_name

_ROWS_TO_JUDGE_A_SHEET = 100


def read_workbook(data: bytes, label: str, options: ReadingOptions) -> TextTable:
    with parsing(label, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if not any(part.filename == "[Content_Types].xml" for part in parts):
            raise InputError(f"{label} is a zip file but no .xlsx; unpack it, or save it as CSV")
        limits.check_workbook(label, sum(part.file_size for part in parts))
        sheets = _open_sheets(data, results=False)
        name = _choose_sheet(sheets, options.sheet)
        rows = enumerate(map(_texts, _with_results(sheets[name], data)), 1)
        grid = Grid.of(label, (row for row in rows if row[0] > options.skip_rows), "row")
    # A sheet has no ragged rows: cells that were never typed in are blank.
    table = find_table(replace(grid, widths=grid.widths.clip(min=len(grid.columns))), options)
    if len(sheets) == 1 or options.sheet:
        return table
    note = f"read sheet {name!r} of {len(sheets)}; --sheet chooses another"
    return replace(table, notes=(note, *table.notes))


def _open_sheets(data: bytes, *, results: bool) -> dict[str, Any]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs store wrong ones, which would cut the table short
    return {sheet.title: sheet for sheet in book.worksheets}


def _choose_sheet(sheets: dict[str, Any], wanted: str | None) -> str:
    if wanted is not None:
        return find_name(sheets, wanted, "--sheet", "sheet")
    return next((name for name, sheet in sheets.items() if _has_table(sheet)), next(iter(sheets)))


def _has_table(sheet: Any) -> bool:
    rows = map(_texts, islice(sheet.iter_rows(), _ROWS_TO_JUDGE_A_SHEET))
    return sheet.sheet_state == "visible" and sum(sum(map(bool, row)) > 1 for row in rows) > 1


def _with_results(sheet: Any, data: bytes) -> Iterator[Any]:
    """Rows of cells, with each formula's stored result. One that never ran stays as its text."""
    results = None  # a second pass through the file, which few sheets need
    for index, cells in enumerate(sheet.iter_rows()):
        if any(cell.data_type == "f" for cell in cells):
            results = results or enumerate(_open_sheets(data, results=True)[sheet.title].rows)
            stored = next(row for number, row in results if number == index)
            cells = [
                cell if result.value is None and result.data_type == "n" else result
                for cell, result in zip(cells, stored, strict=True)
            ]
        yield cells


def _texts(cells: Any) -> list[str]:
    texts = [_shown(cell) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _shown(cell: Any) -> str:
    """A cell's value, with the leading zeros that a format such as 000 shows."""
    if type(cell.value) is int and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else as_text(cell.value)
