"""Telling rows of headings from rows of data, and joining them into one heading a column.

A row looks like data when its cells recur in their columns, or are numbers above numbers. It looks
like headings when they are text above numbers, or are new to columns whose values repeat. If every
column holds unique text there is nothing to go by, and the first row is the header.
"""

import math
import re
from collections import Counter
from itertools import compress, islice

import numpy as np

from dilute.errors import InputError, named
from dilute.tables.cells import parse_cell
from dilute.tables.grid import Grid, Texts
from dilute.tables.names import unnamed

_FIGURE = re.compile(r"[-+$€£]?[.,]?\d[\d\s.,:/-]*(?:[eE][-+]?\d+)?%?")  # a number, date or time
_TEXTS_TO_JUDGE_A_COLUMN = 50
_MOST_HEADER_ROWS = 5

# Evidence is the log of how much likelier a cell is as a heading than as a value of its column.
_RECURS = math.log(0.02)  # few headings are also among their column's values
_IS_A_FIGURE = math.log(0.2)  # some are years
_IS_A_TICK = math.log(0.99)  # a survey's tick box is either blank or repeats its heading
_SUSPICIOUS = math.log(500)
_CONCLUSIVE = math.log(1e9)


def count_header_rows(grid: Grid, version: int, *, below_title: bool) -> int:
    """How many of the first rows are headings. Where that is unclear, it stops."""
    _check_first_row(grid, below_title=below_title)
    if version == 1:
        second = _evidence(grid, 1) if len(grid) > 1 else [0]
        return 2 if min(second) >= 0 and sum(second) > _CONCLUSIVE else 1
    count = 1
    while count < min(_MOST_HEADER_ROWS, len(grid)) and looks_like_headings(grid, count):
        count += 1
    has_gaps = "" in grid.row(0)[1:]  # pandas and R leave the first blank, above their row numbers
    if count == 1 and has_gaps:
        raise InputError(
            f"{grid.place(0)} has no heading for column {grid.row(0).index('', 1) + 1}; give "
            f"{named('header_rows', 2)} if the next {grid.unit} completes the headings, "
            f"{named('skip_rows', int(grid.lines[0]))} if they are further down, or "
            f"{named('header_rows', 1)} if it needs none"
        )
    _check_lower_rows(grid, count, _SUSPICIOUS if has_gaps else _CONCLUSIVE)
    return count


def join_headings(rows: list[list[str]]) -> list[str]:
    """The first row names the columns. Lower rows only tell apart those that it leaves alike."""
    headings = [""] * len(rows[0])
    for number, row in enumerate(rows, 1):
        for index in range(1, len(row) if number < len(rows) else 0):
            if not row[index] and headings[index] == headings[index - 1]:
                row[index] = row[index - 1]  # a heading spans the blanks to its right
        uses = Counter(headings)
        for index, (heading, text) in enumerate(zip(headings, row, strict=True)):
            if text not in ("", heading) and (uses[heading] > 1 or not heading):
                headings[index] = f"{heading} - {text}" if heading else text
    return headings


def looks_like_headings(grid: Grid, row: int) -> bool:
    evidence = _evidence(grid, row)
    if min(evidence) >= _IS_A_TICK:
        return sum(evidence) > _SUSPICIOUS
    return sum(evidence) > _CONCLUSIVE and sum(np.sign(evidence)) > 0


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def _check_first_row(grid: Grid, *, below_title: bool) -> None:
    if sum(_evidence(grid, 0)) < 0:
        skip = f" and {named('skip_rows', int(grid.lines[0]) - 1)}" if below_title else ""
        raise InputError(
            f"{grid.place(0)} looks like data, not headings; give {named('no_header', True)}{skip} "
            f"(the columns are then {unnamed(1)} to {unnamed(len(grid.columns))}), or "
            f"{named('header_rows', 1)} if it is the header"
        )


def _check_lower_rows(grid: Grid, count: int, enough: float) -> None:
    """Stop if a lower row of the header might be a person, or might alone name the columns."""
    evidence = [_evidence(grid, row) for row in range(1, count)]
    is_sure = all(min(cells) >= _IS_A_TICK and sum(cells) > enough for cells in evidence)
    could_name_columns = count == 2 and len(set(grid.row(1))) == len(grid.columns)
    if is_sure and not could_name_columns:
        return
    skip = named("skip_rows", int(grid.lines[0]))
    instead = f"{skip} to name the columns by it alone, " if could_name_columns else ""
    raise InputError(
        f"{grid.place(count - 1)} looks like row {count} of the header; give "
        f"{named('header_rows', count)} if it is, {instead}or {named('header_rows', count - 1)} "
        "if it is data"
    )


def _evidence(grid: Grid, row: int) -> list[float]:
    return [_weigh(column, row) for column in grid.columns]


def _weigh(column: Texts, row: int) -> float:
    """The evidence of one cell, against the cells below it."""
    text, below = column[row], column.codes[row + 1 :]
    counts = np.bincount(below, minlength=len(column.distinct))
    some = list(islice(compress(column.distinct, counts), _TEXTS_TO_JUDGE_A_COLUMN))
    if counts[column.codes[row]]:
        common = set(islice(compress(column.distinct, counts > 1), 3))
        return 0 if not text else _IS_A_TICK if common | {text} == {text, ""} else _RECURS
    members = parse_cell(text)
    if members is None or len(members) > 1:
        return _IS_A_FIGURE
    if sum(map(is_figure, some)) > 0.8 * sum(map(bool, some)):
        return _IS_A_FIGURE if is_figure(text) else math.log(len(below) + 1)
    # Good and Turing: a new row has an unseen value about as often as a value is seen just once.
    return math.log((len(below) + 1) / (int((counts == 1).sum()) + 1))
