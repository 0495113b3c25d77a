"""Excel, Parquet and ARFF. Each library is imported only for its own format."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from dilute.errors import InputError
from dilute.options.reading import ReadingOptions
from dilute.tables import limits
from dilute.tables.frames import as_text, read_frame
from dilute.tables.grid import Grid, TextTable
from dilute.tables.layout import find_table
from dilute.tables.names import find_name

_ARFF_DATE = re.compile(r"^(\s*@attribute\s+(?:'.*?'|\".*?\"|\S+)\s+)date\b.*", re.I | re.M)
_ROWS_TO_JUDGE_A_SHEET = 100


def read_workbook(data: bytes, label: str, options: ReadingOptions) -> TextTable:
    import openpyxl

    with _parsing(label, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > limits.MAX_WORKBOOK_BYTES:
            limit = limits.MAX_WORKBOOK_BYTES >> 20
            raise InputError(
                f"{label} unpacks to more than the limit of {limit} MB; save it as CSV"
            )
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        name = _choose_sheet(sheets, options.sheet)
        rows = (row for row in enumerate(_rows(sheets[name]), 1) if row[0] > options.skip_rows)
        grid = Grid.of(label, rows, "row")
    # A sheet has no ragged rows: cells that were never typed in are blank.
    table = find_table(replace(grid, widths=grid.widths.clip(min=len(grid.columns))), options)
    if len(sheets) == 1 or options.sheet:
        return table
    note = f"read sheet {name!r} of {len(sheets)}; --sheet chooses another"
    return replace(table, notes=(note, *table.notes))


def read_parquet(data: bytes, label: str) -> TextTable:
    import pyarrow.parquet

    with _parsing(label, "a Parquet file"):
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        limits.check_shape(label, file.metadata.num_rows, len(file.schema_arrow))
        frame = file.read().to_pandas(types_mapper=pd.ArrowDtype)
        named_levels = [name for name in frame.index.names if name and name not in frame]
    return read_frame(frame.reset_index(named_levels) if named_levels else frame, label)


def read_arff(text: str, label: str) -> TextTable:
    import arff

    limits.check_shape(label, text.count("\n"), 1)
    with _parsing(label, "an ARFF file"):
        # The library knows no dates, and they are text to us anyway.
        content = arff.load(io.StringIO(_ARFF_DATE.sub(r"\1string", text), newline=None))
    names = [name for name, _ in content["attributes"]]
    return read_frame(pd.DataFrame(content["data"], columns=names), label)


@contextmanager
def _parsing(label: str, kind: str) -> Iterator[None]:
    """These libraries meet a damaged file with whatever error their parser runs into."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"cannot read {label} as {kind} ({cause}); save it as CSV") from None


def _choose_sheet(sheets: dict[str, Any], wanted: str | None) -> str:
    if wanted is not None:
        return find_name(sheets, wanted, "--sheet", "sheet")
    return next((name for name, sheet in sheets.items() if _has_table(sheet)), next(iter(sheets)))


def _has_table(sheet: Any) -> bool:
    rows = islice(_rows(sheet), _ROWS_TO_JUDGE_A_SHEET)
    return sheet.sheet_state == "visible" and sum(sum(map(bool, row)) > 1 for row in rows) > 1


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs store wrong ones, which would cut the table short
    for cells in sheet.iter_rows():
        row = [_shown(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def _shown(cell: Any) -> str:
    """A cell's value, with the leading zeros that a format such as 000 shows."""
    if type(cell.value) is int and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else as_text(cell.value)
