"""How many cells of each row and column must be hidden, and which hidden cells count.

A hidden cell counts only if a reader cannot deduce it, and no plain cell of its row *settles* it,
as a code settles its label.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from dilute.problem.formulation import Formulation
from mining.blocks import Blocks
from mining.compiled import Bits, Flags, Ints
from mining.counts import count_rows

_BY_CHANCE = 1e-4  # rows that agree more easily than this show no dependency


class Quotas(NamedTuple):
    row_need: Ints
    column_need: Ints
    hidden_first: Flags  # [column]: as much as possible, before the objective is looked at
    settles: Flags  # [descriptor, column]

    @classmethod
    def of(cls, formulation: Formulation) -> Quotas:
        original, rows = formulation.original, formulation.row_need
        columns, first = formulation.column_need, formulation.hidden_first
        settles = np.zeros((len(original.sup), len(columns)), np.bool_)
        for place in np.flatnonzero((columns > 0) | first | rows.any()).tolist():
            settles[:, place] = _settlers(original, place)
        return cls(rows, columns, first, settles)

    @property
    def any_needs(self) -> bool:
        return bool(self.column_need.any() or self.row_need.any())

    @property
    def count_cells(self) -> bool:
        return self.any_needs or bool(self.hidden_first.any())

    def dropped(self) -> Quotas:
        return Quotas(*(np.zeros_like(part) for part in self))  # type: ignore[arg-type]

    def shortfall(self, counted: Flags) -> int:
        """How many cells the needs still lack, given `[row, column]` flags."""
        by_row = np.maximum(self.row_need - counted.sum(axis=1), 0).sum()
        return int(by_row + np.maximum(self.column_need - counted.sum(axis=0), 0).sum())

    def settling(self, columns: Flags) -> Flags:
        """The descriptors that settle any of these columns."""
        return np.asarray(self.settles[:, columns].any(axis=1))

    def settled(self, inf: Bits) -> Bits:
        """For each column, the rows in which one of these plain cells settles it."""
        return np.array([np.bitwise_or.reduce(inf[by], axis=0) for by in self.settles.T])


def _settlers(original: Blocks, place: int) -> Flags:
    """The descriptors of other columns whose rows all have one value of this one."""
    values = original.inf[original.span(place)]
    known = np.bitwise_or.reduce(values, axis=0)
    rows, rows_known = count_rows(original.inf & known), int(count_rows(known))
    settles = np.zeros(len(rows), np.bool_)
    for value, size in zip(values, count_rows(values).tolist(), strict=True):
        if 0 < size < rows_known:
            least = 1 + math.log(_BY_CHANCE) / math.log(size / rows_known)
            open_ = np.flatnonzero((least <= rows) & (rows <= size))
            settles[open_] |= count_rows(original.inf[open_] & value) == rows[open_]
    settles[original.span(place)] = False
    return settles
