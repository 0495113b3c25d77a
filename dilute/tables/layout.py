"""Finding the table in a grid, among titles, headers, totals and empty rows."""

import re
from dataclasses import replace

import numpy as np

from dilute.errors import InputError
from dilute.options.reading import ReadingOptions
from dilute.tables.cells import parse_heading
from dilute.tables.grid import Grid, Indices, TextTable
from dilute.tables.headers import is_figure, looks_like_data, looks_like_headings
from dilute.tables.names import unnamed

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_TOP_ROWS = 100


def find_table(grid: Grid, options: ReadingOptions) -> TextTable:
    """The named columns of data. Whatever is skipped gets a note, and whatever is unclear stops."""
    if options.no_header and options.header_rows:
        raise InputError("--no-header and --header-rows contradict each other; give only one")
    notes: list[str] = []
    grid = _without_title(_without_empty_rows(grid), options, notes)
    _check_widths(grid)
    used = {unnamed(n): column for n, column in enumerate(grid.columns, 1) if any(column.distinct)}
    grid = replace(grid, columns=list(used.values()))
    if len(grid.columns) < 2:
        raise InputError(
            f"{grid.label} has only one column; if it should have more, give --separator"
        )
    if options.no_header:
        headings, body = list(used), grid
    elif options.header_rows:
        headings, body = grid.row(0), grid.take(slice(options.header_rows, None))
    else:
        headings, body = grid.row(0), _without_total(_below_header(grid, notes), notes)
    if not len(body):
        raise InputError(f"{grid.label} has a header and no rows; export it with its data")
    names = column_names(headings, grid.place(0))
    return TextTable(dict(zip(names, body.columns, strict=True)), tuple(notes))


def column_names(headings: list[str], place: str) -> list[str]:
    positions: dict[str, int] = {}
    for position, heading in enumerate(headings, 1):
        name = parse_heading(heading) if heading else unnamed(position)
        if positions.setdefault(name, position) != position:
            raise InputError(
                f"{place} has the heading {name!r} twice, in columns {positions[name]} and "
                f"{position}; rename one"
            )
    return list(positions)


def _filled_cells(grid: Grid) -> Indices:
    filled = np.zeros(len(grid), np.int32)
    for column in grid.columns:
        filled += column.filled()
    return filled


def _without_empty_rows(grid: Grid) -> Grid:
    rows = np.flatnonzero(_filled_cells(grid))
    if not len(rows):
        raise InputError(f"{grid.label} has no rows to read; check the file, and any --skip-rows")
    return grid if len(rows) == len(grid) else grid.take(rows)


def _without_title(grid: Grid, options: ReadingOptions, notes: list[str]) -> Grid:
    filled = _filled_cells(grid)[:_TOP_ROWS]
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
            fix = f"mend the header or, if it is a title, give --skip-rows {grid.lines[0]}"
        raise InputError(
            f"{grid.place(row)} has {grid.widths[row]} cell(s) where {grid.unit} {grid.lines[0]} "
            f"has {width}; {fix}"
        )


def _below_header(grid: Grid, notes: list[str]) -> Grid:
    is_header = np.logical_and.reduce([column.codes == column.codes[0] for column in grid.columns])
    body = grid.take(np.flatnonzero(~is_header))
    _check_header(grid, body, below_title=bool(notes))
    if len(repeats := grid.lines[is_header][1:]):
        notes.append(
            f"skipped {len(repeats)} repeat(s) of the header, from {grid.unit} {repeats[0]}"
        )
    return _without_second_header(body, int(grid.lines[0]), notes) if len(body) else body


def _check_header(grid: Grid, body: Grid, *, below_title: bool) -> None:
    headings, line = grid.row(0), grid.lines[0]
    if looks_like_data(headings, body):
        skip = f" --skip-rows {line - 1}" if below_title else ""
        raise InputError(
            f"{grid.place(0)} looks like data, not headings; give --no-header{skip} (the columns "
            f"are then {unnamed(1)} to {unnamed(len(headings))}), or --header-rows 1 if it is "
            "the header"
        )
    if "" in headings[1:]:  # pandas and R leave the first blank, above their row numbers
        raise InputError(
            f"{grid.place(0)} has no heading for column {headings.index('', 1) + 1}; give "
            f"--skip-rows {line} if the headings are further down, or --header-rows 1 if not"
        )


def _without_second_header(body: Grid, header_line: int, notes: list[str]) -> Grid:
    row = body.row(0)
    if any(np.count_nonzero(c.codes == c.codes[0]) > 1 for c in body.columns if c[0]):
        return body  # the usual case, settled without copying the table
    rest = body.take(slice(1, None))
    if not looks_like_headings(row, rest):
        return body
    could_name_columns = len(set(row)) == len(row)
    if not could_name_columns and looks_like_headings(row, rest, surely=True):
        notes.append(
            f"skipped {body.unit} {body.lines[0]}, a second header row; --header-rows 1 keeps it"
        )
        return rest
    instead = f"--skip-rows {header_line} to name the columns by it, " * could_name_columns
    raise InputError(
        f"{body.place(0)} looks like a second header row; give --header-rows 2 to skip it, "
        f"{instead}or --header-rows 1 if it is data"
    )


def _without_total(body: Grid, notes: list[str]) -> Grid:
    if len(body) < 2:
        return body
    label, *sums = (text for text in body.row(-1) if text)
    labelled = body.columns[body.row(-1).index(label)]
    is_total = _TOTAL.fullmatch(label) and sums and all(map(is_figure, sums))
    if not is_total or labelled.counts()[labelled.codes[-1]] > 1:
        return body
    notes.append(f"skipped {body.unit} {body.lines[-1]}, a row of totals; --header-rows 1 keeps it")
    return body.take(slice(-1))
