"""Finding the table in a grid, among titles, headers, totals and empty rows."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from dilute.errors import InputError, named
from dilute.options.reading import ReadingOptions
from dilute.tables.grid import Grid, Texts, TextTable
from dilute.tables.headers import count_header_rows, is_figure, join_headings, looks_like_headings
from dilute.tables.names import name_columns, unnamed
from mining.compiled import Floats

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_LEAST_ADDENDS = 5  # of fewer numbers, the last is too often the sum of the others by chance
_TOP_ROWS = 100
_MOST_FOOTNOTES = 10


def find_table(grid: Grid, options: ReadingOptions) -> TextTable:
    """The named columns of data. Whatever is skipped gets a note, and whatever is unclear stops."""
    if options.no_header and options.header_rows:
        raise InputError(f"give {named('no_header')} or {named('header_rows')}, but not both")
    notes: list[str] = []
    whole = _without_empty_rows(grid, options, notes)
    grid = _without_title(whole, options, notes)
    _check_widths(grid)
    used = {unnamed(n): column for n, column in enumerate(grid.columns, 1) if any(column.distinct)}
    grid = replace(grid, columns=list(used.values()))
    if len(grid.columns) < 2:
        raise InputError(
            f"{grid.label} has only one column; if it should have more, give {named('separator')}"
        )
    if options.no_header:
        headings, body = list(used), grid
    elif options.header_rows and (options.header_rows == 1 or options.version == 1):
        headings, body = grid.row(0), grid.take(slice(options.header_rows, None))
    else:
        headings, body = _split_header(grid, options, notes, below_title=len(grid) < len(whole))
        body = _without_total(body, options.version, notes)
    if not len(body):
        raise InputError(f"{grid.label} has a header and no rows; export it with its data")
    names, renamed = name_columns(headings)
    columns = dict(zip(names, body.columns, strict=True))
    return TextTable(columns, (*notes, *renamed), lines=body.lines)


def _without_empty_rows(grid: Grid, options: ReadingOptions, notes: list[str]) -> Grid:
    """Footnotes go too: a few lone cells, with an empty row between them and the table."""
    filled = grid.filled_cells()
    rows = np.flatnonzero(filled)
    if not len(rows):
        raise InputError(
            f"{grid.label} has no rows to read; check the file, and any {named('skip_rows')}"
        )
    end = np.flatnonzero(filled > 1).max(initial=-1) + 1
    footnotes = rows[rows >= end]
    may_skip = options.header_rows != 1 and options.version > 1 and filled.max() > 2
    if may_skip and 0 < len(footnotes) <= _MOST_FOOTNOTES and not filled[end]:
        notes.append(f"skipped footnotes, from {grid.unit} {grid.lines[footnotes[0]]}")
        rows = rows[rows < end]
    return grid if len(rows) == len(grid) else grid.take(rows)


def _without_title(grid: Grid, options: ReadingOptions, notes: list[str]) -> Grid:
    filled = grid.filled_cells()[:_TOP_ROWS]
    fullest, usual_width = filled.max(), np.median(grid.widths[:_TOP_ROWS])

    def is_title(row: int) -> bool:
        is_short = grid.widths[row] <= usual_width / 2
        stands_alone = filled[row] == 1 and not options.no_header
        is_comment = grid.columns[0][row].startswith("#") and grid.widths[row] < usual_width
        return bool(filled[row] < fullest and (is_short or stands_alone or is_comment))

    first = next(row for row in range(len(filled)) if not is_title(row))
    if first == 0:
        return grid
    notes.append(f"skipped a title above {grid.unit} {grid.lines[first]}")
    return grid.take(slice(first, None))


def _check_widths(grid: Grid) -> None:
    """Refuse a row that is shorter than the first, or longer, blank cells at the end aside."""
    width = int(grid.widths[0])
    used = max(index for index, column in enumerate(grid.columns, 1) if any(column.distinct))
    ragged = grid.widths < min(width, used)
    for column in grid.columns[width:]:
        ragged |= column.filled()
    if ragged.any():
        row = int(ragged.argmax())
        fix = "mend or delete that line, and put quotes around any value that holds the separator"
        if ragged[1:].mean() > 0.5:
            skip = named("skip_rows", int(grid.lines[0]))
            fix = f"mend the header or, if it is a title, give {skip}"
        raise InputError(
            f"{grid.place(row)} has {grid.widths[row]} cell(s) where {grid.unit} {grid.lines[0]} "
            f"has {width}; {fix}"
        )


def _split_header(
    grid: Grid, options: ReadingOptions, notes: list[str], *, below_title: bool
) -> tuple[list[str], Grid]:
    is_repeat = np.logical_and.reduce([column.codes == column.codes[0] for column in grid.columns])
    is_repeat[0] = False
    if len(repeats := grid.lines[is_repeat]):
        notes.append(
            f"skipped {len(repeats)} repeat(s) of the header, from {grid.unit} {repeats[0]}"
        )
        grid = grid.take(np.flatnonzero(~is_repeat))
    count = options.header_rows or count_header_rows(grid, options.version, below_title=below_title)
    if not options.header_rows and count > 1:
        notes.append(f"read a header of {count} rows; {named('header_rows')} says otherwise")
    if options.header_rows and count < len(grid) and looks_like_headings(grid, count):
        notes.append(f"{grid.unit} {grid.lines[count]} looks like headings, but was read as data")
    naming_rows = min(count, len(grid)) if options.version > 1 else 1
    headings = join_headings([grid.row(row) for row in range(naming_rows)])
    return headings, grid.take(slice(count, None))


def _without_total(body: Grid, version: int, notes: list[str]) -> Grid:
    """A last row of totals has at most one label, which is new, and says so or adds up."""
    if len(body) < 2:
        return body
    filled = [column for column in body.columns if column[-1]]
    figures = [column for column in filled if is_figure(column[-1])]
    labels = [column for column in filled if column not in figures]
    if not figures or len(labels) > 1 or any(c.counts()[c.codes[-1]] > 1 for c in labels):
        return body
    if not (_TOTAL.fullmatch(filled[0][-1]) or (version > 1 and any(map(_adds_up, figures)))):
        return body
    keep = named("header_rows", 1)
    notes.append(f"skipped {body.unit} {body.lines[-1]}, a row of totals; {keep} keeps it")
    return body.take(slice(-1))


def _adds_up(column: Texts) -> bool:
    """Is the last cell the sum of the others, with either decimal mark?"""
    for mark in ".,":
        last, *first = np.abs(_numbers([column[-1], *column.distinct[:_TOP_ROWS]], mark))
        if last and last >= max(first):  # which spares most columns a full reading
            *others, total = _numbers(column.distinct, mark)[column.codes]
            if np.count_nonzero(others) >= _LEAST_ADDENDS and math.isclose(sum(others), total):
                return True
    return False


def _numbers(texts: list[str], mark: str) -> Floats:
    digits = [re.sub(rf"[^-\d{mark}]", "", text).replace(",", ".") for text in texts]
    numbers = np.array(pd.to_numeric(digits, errors="coerce"), np.float64)
    return np.where(np.isfinite(numbers), numbers, 0)
