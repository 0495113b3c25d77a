"""The table in a workbook, as someone who opens it sees it."""

from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from dilute.errors import InputError, named
from dilute.options.reading import ReadingOptions
from dilute.tables.books import Book, Display, open_book
from dilute.tables.formats import parsing
from dilute.tables.grid import Grid, Texts, TextTable
from dilute.tables.layout import find_table
from dilute.tables.names import find_name, name_columns

_ROWS_TO_JUDGE_A_SHEET = 100


def read_workbook(data: bytes, label: str, options: ReadingOptions) -> TextTable:
    with parsing(label, "a workbook"):
        book = open_book(data, label, options.version)
        sheet = _choose_sheet(book, label, options)
        grid = Grid.of(label, enumerate(map(_without_end, book.rows(sheet)), 1), "row")
        display = book.display(sheet) if options.version > 1 else Display()
    # A sheet has no ragged rows: cells that were never typed in are blank.
    grid = replace(grid, widths=np.full(len(grid), len(grid.columns)))
    notes: list[str] = []
    if display.merged and grid.columns:
        grid = _with_merged_cells(grid, display.merged, notes)
    shown, concealed = _without_hidden(grid, Display() if options.unhide else display)
    table = find_table(shown.take(np.flatnonzero(shown.lines > options.skip_rows)), options)
    hidden = _beside(table, shown, concealed)
    if lost := [*_hidden_rows(grid, shown), *(f"the hidden column {name!r}" for name in hidden)]:
        notes.append(f"left out {', '.join(lost)}; {named('unhide', True)} reads them")
    chosen = options.sheet is not None or options.sheet_position is not None
    if len(book.visible) > 1 and not chosen:
        notes.append(f"read sheet {sheet!r} of {len(book.visible)}; {named('sheet')} reads another")
    position = list(book.visible).index(sheet) + 1 if chosen else None
    return TextTable(table.columns, (*notes, *table.notes), (*hidden,), position, hidden=hidden)


def _choose_sheet(book: Book, label: str, options: ReadingOptions) -> str:
    sheets = list(book.visible)
    if options.sheet is not None:
        return find_name(sheets, options.sheet, named("sheet"), "sheet")
    if options.sheet_position is not None:
        if options.sheet_position > len(sheets):
            raise InputError(f"{label} lacks the sheet that was released; give {named('sheet')}")
        return sheets[options.sheet_position - 1]
    visible = [sheet for sheet in sheets if book.visible[sheet]]
    if found := next((sheet for sheet in visible if _has_table(book, sheet)), None):
        return found
    if options.version == 1:
        return sheets[0]
    for sheet in sheets:
        if not book.visible[sheet] and (_has_table(book, sheet) or not visible):
            raise InputError(
                f"no visible sheet of {label} starts with a table; to read a hidden one, name it, "
                f"as in {named('sheet', sheet)}"
            )
    return visible[0]


def _has_table(book: Book, sheet: str) -> bool:
    rows = islice(book.rows(sheet), _ROWS_TO_JUDGE_A_SHEET)
    return sum(sum(map(bool, row)) > 1 for row in rows) > 1


def _without_end(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row


def _with_merged_cells(grid: Grid, merged: list[tuple[range, range]], notes: list[str]) -> Grid:
    """Each cell of a merged block gets the block's text, unless the merge is only for looks.

    So a row or column with nothing of its own stays empty, a text that is alone in its row does not
    spread sideways, and one that is as wide as the table is a caption.
    """
    texts = ["", *(text for column in grid.columns for text in column.distinct)]
    starts = np.cumsum([1, *(len(column.distinct) for column in grid.columns[:-1])])
    shifted = zip(grid.columns, starts, strict=True)
    cells = np.column_stack([(column.codes + start) * column.filled() for column, start in shifted])
    blocks = [np.s_[r.start : r.stop, c.start : c.stop] for r, c in merged]
    blocks = [block for block in blocks if cells[block].size]
    for block in blocks:
        cells[block].flat[1:] = 0  # LibreOffice keeps what a merge covers
    in_row, has_text = np.count_nonzero(cells, axis=1), np.count_nonzero(cells, axis=0) > 0
    captions = 0
    for rows, columns in blocks:
        block_cells, width = cells[rows, columns], has_text[columns].sum()
        if width == 1 or in_row[rows.start] > 1:
            block_cells[np.ix_(in_row[rows] > 0, has_text[columns])] = block_cells[0, 0]
        elif width == has_text.sum() and block_cells[0, 0]:
            block_cells[0, 0], captions = 0, captions + 1
    if captions:
        notes.append(f"skipped {captions:,} caption(s) merged across the whole table")
    return replace(grid, columns=[Texts.among(texts, codes) for codes in cells.T])


def _without_hidden(grid: Grid, display: Display) -> tuple[Grid, list[Texts]]:
    """The visible cells, and the hidden columns that hold anything, whole."""
    columns, hidden = list(grid.columns), []
    for index in np.flatnonzero(_flags(display.hidden_columns, len(columns))):
        if columns[index].filled().any():
            hidden.append(columns[index])
            columns[index] = Texts([""], np.zeros(len(grid), np.int32))
    rows = np.flatnonzero(~_flags(display.hidden_rows, len(grid)))
    return replace(grid, columns=columns).take(rows), hidden


def _hidden_rows(grid: Grid, shown: Grid) -> list[str]:
    lost = np.count_nonzero(np.delete(grid.filled_cells(), shown.lines - 1))
    return [f"{lost:,} hidden or filtered-out row(s)"] if lost else []


def _beside(table: TextTable, shown: Grid, columns: list[Texts]) -> dict[str, Texts]:
    """Whole columns of the sheet in the table's rows, each headed by the last text above them."""
    assert table.lines is not None
    rows, top = table.lines - 1, shown.lines[shown.lines < table.lines[0]] - 1
    above = ([text for row in top.tolist() if (text := column[row])] for column in columns)
    names, _ = name_columns([*table.columns, *("".join(texts[-1:]) for texts in above)])
    own = names[len(table.columns) :]
    return {name: column.take(rows) for name, column in zip(own, columns, strict=True)}


def _flags(ranges: list[range], length: int) -> NDArray[np.bool_]:
    flags = np.zeros(length, np.bool_)
    for part in ranges:
        flags[part.start : part.stop] = True
    return flags
