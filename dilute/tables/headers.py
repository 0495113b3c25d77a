"""Telling a row of headings from a row of data."""

import math
import re

from dilute.tables.cells import parse_cell
from dilute.tables.grid import Grid, Texts

_FIGURE = re.compile(r"[-+$€£]?[.,]?\d[\d\s.,:/-]*(?:[eE][-+]?\d+)?%?")  # a number, date or time
_TEXTS_TO_JUDGE_A_COLUMN = 50

# Evidence is the log of how much likelier a cell is as a heading than as a value of its column.
_RECURS = math.log(0.02)  # few headings are also among their column's values
_IS_A_FIGURE = math.log(0.2)  # some are years
_SUSPICIOUS = math.log(500)
_CONCLUSIVE = math.log(1e9)


def looks_like_data(row: list[str], body: Grid) -> bool:
    return sum(_evidence(row, body)) < 0


def looks_like_headings(row: list[str], body: Grid, *, surely: bool = False) -> bool:
    evidence = _evidence(row, body)
    return min(evidence) >= 0 and sum(evidence) > (_CONCLUSIVE if surely else _SUSPICIOUS)


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def _evidence(row: list[str], body: Grid) -> list[float]:
    return [_weigh(text, column) for text, column in zip(row, body.columns, strict=True)]


def _weigh(text: str, column: Texts) -> float:
    rows = len(column.codes)
    if text in column.distinct:
        return _RECURS if text else 0
    members = parse_cell(text)
    if members is None or len(members) > 1:
        return _IS_A_FIGURE
    some = [other for other in column.distinct[:_TEXTS_TO_JUDGE_A_COLUMN] if other]
    if sum(map(is_figure, some)) > 0.8 * len(some):
        return _IS_A_FIGURE if is_figure(text) else math.log(rows + 1)
    # Good and Turing: a new row has an unseen value about as often as a value is seen just once.
    return math.log((rows + 1) / (int((column.counts() == 1).sum()) + 1))
