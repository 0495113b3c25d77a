"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from dilute.errors import InputError
from dilute.tables.grid import Grid, Texts
from dilute.tables.limits import check_shape

_SEPARATORS = "\t;,|"  # ties go to the first: commas often stand inside cells, and tabs seldom do
_SEPARATOR_HINT = re.compile(rb'"?sep=([\t -~])"?[\t;,]*[\r\n]')  # Excel's own convention
_LINE_END = re.compile(rb"\r\n?|\n")
_QUOTED_ONLY = re.compile(r'["\r\n]')
_SAMPLE_BYTES = 1 << 18
_SAMPLE_ROWS = 100

csv.field_size_limit(2**31 - 1)  # a set of many long values exceeds the default


def read_delimited(data: bytes, label: str, separator: str | None, skip_lines: int = 0) -> Grid:
    """The cells of UTF-8 text."""
    if hint := _SEPARATOR_HINT.match(data):
        separator, skip_lines = separator or hint[1].decode(), max(skip_lines, 1)
    data = _after_lines(data, skip_lines)
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    separator = separator or max(_SEPARATORS, key=lambda mark: _regularity(sample, mark))
    widths = _widths(sample, separator) or [0]
    check_shape(label, data.count(b"\n") - 1, min(widths))
    columns = _read_regular(data, separator, widths[0])
    if columns is None:
        return Grid.of(label, _records(data, label, separator, skip_lines))
    rows = len(columns[0].codes)
    return Grid(label, columns, np.arange(rows) + skip_lines + 1, np.full(rows, len(columns)))


def _after_lines(data: bytes, lines: int) -> bytes:
    if lines == 0:
        return data
    end = next(islice(_LINE_END.finditer(data), min(lines - 1, len(data)), None), None)
    return data[end.end() :] if end else b""


def _widths(sample: str, separator: str) -> list[int]:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    return [len(row) for row in islice(filter(None, reader), _SAMPLE_ROWS)]


def _regularity(sample: str, separator: str) -> int:
    """How many of the first rows this separator splits into one same number of cells."""
    return max(Counter(w for w in _widths(sample, separator) if w > 1).values(), default=0)


def _read_regular(data: bytes, separator: str, width: int) -> list[Texts] | None:
    """Arrow's reading, which is ten times faster, or None if the text needs `_records`.

    Arrow cannot say on which line a row is, or allow a space before a quote.
    """
    if separator == " " or width < 2:
        return None
    types = dict.fromkeys(map(str, range(width)), pa.dictionary(pa.int32(), pa.string()))
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=list(types), block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=b'"' in data, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=types),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    texts = [column.dictionary.to_pylist() for column in columns]
    if any(_QUOTED_ONLY.search("".join(distinct)) for distinct in texts):
        return None
    return [
        Texts.of(t, column.indices.to_numpy()) for t, column in zip(texts, columns, strict=True)
    ]


def _records(data: bytes, label: str, separator: str, line: int) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the number of its first line."""
    record_lines: list[str] = []

    def lines() -> Iterator[str]:
        for text in io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""):
            record_lines.append(text)
            yield text

    for record in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        if len(record_lines) > 1 and not _is_well_quoted(record_lines, separator):
            raise InputError(
                f"line {line + 1} of {label} opens a quote that swallows the lines below; "
                'close it, and write a quote inside a value as ""'
            )
        yield line + 1, record
        line += len(record_lines)
        record_lines.clear()


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    padding = re.compile(rf'" +(?={re.escape(separator)}|\r?$)')
    unpadded = (padding.sub('"', line) if separator != " " else line for line in lines)
    try:
        list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
