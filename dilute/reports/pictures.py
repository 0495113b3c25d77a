"""The report's two pictures of the table: a few rows before and after, and a map of many."""

from dataclasses import dataclass

import numpy as np

from dilute.audits.hiding import Hiding
from mining.compiled import Flags, Ints

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _MAP_ROWS = 3, 12, 160

Members = tuple[str, ...] | None


@dataclass(frozen=True)
class Excerpt:
    """Rows counted from 1 and, for some columns, their cells before and after."""

    rows: list[int]
    cells: dict[str, list[tuple[Members, Members]]]


@dataclass(frozen=True)
class Map:
    """For each column, SVG paths over its hidden and its unknown cells. A cell is 1 by 1."""

    rows: int
    strips: dict[str, tuple[str, str]]


def sample_of_rows(hiding: Hiding, decision: str) -> Excerpt:
    rows = _from_bare_to_hidden(hiding, _SAMPLE_ROWS)
    names, changes = hiding.original.names, hiding.hidden[:, rows].sum(axis=1)
    changes[names.index(decision)] = len(rows) + 1
    cells = {}
    for name in (names[c] for c in sorted(np.argsort(-changes, kind="stable")[:_SAMPLE_COLUMNS])):
        old, new = hiding.original[name], hiding.widened[name]
        cells[name] = [(old.cell(old.codes[row]), new.cell(new.codes[row])) for row in rows]
    return Excerpt((rows + 1).tolist(), cells)


def hidden_map(hiding: Hiding) -> Map:
    rows = _from_bare_to_hidden(hiding, _MAP_ROWS)
    strips = {
        column.name: (_path(hidden[rows]), _path(~column.take(rows).known))
        for column, hidden in zip(hiding.original.columns, hiding.hidden, strict=True)
    }
    return Map(len(rows), strips)


def _from_bare_to_hidden(hiding: Hiding, most: int) -> Ints:
    """Rows at even steps through the order of how much they hide, so none is cherry-picked."""
    order = np.argsort(hiding.hidden.sum(axis=0), kind="stable")
    count = min(most, len(order))
    return order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]


def _path(flags: Flags) -> str:
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return "".join(f"M{start} 0H{end}V1H{start}z" for start, end in runs)
