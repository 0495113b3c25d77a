"""How many cells of each row and column must be hidden, and how many should be."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.engine.kernels import inline
from mining.compiled import Flags, Floats, Ints


class Quotas(NamedTuple):
    """Needs are requirements. Wishes are part of the objective: they spread the hiding."""

    row_need: Ints
    column_need: Ints
    row_bonus: float  # for a row's first hidden cell
    column_wish: Ints
    column_bonus: Floats  # for each hidden cell up to the wish

    @classmethod
    def none(cls, rows: int, columns: int) -> Quotas:
        nothing = np.zeros(columns, np.int64)
        return cls(np.zeros(rows, np.int64), nothing, 0.0, nothing, np.zeros(columns))

    def greatest_reward(self, push: float) -> float:
        """The most that quotas pay for one cell."""
        return push * self.any_needs + self.row_bonus + float(self.column_bonus.max())

    @property
    def any_needs(self) -> bool:
        return bool(self.column_need.any() or self.row_need.any())

    def shortfall(self, hidden: Flags) -> int:
        """How many hidden cells the needs still lack."""
        by_row = np.maximum(self.row_need - hidden.sum(axis=1), 0).sum()
        return int(by_row + np.maximum(self.column_need - hidden.sum(axis=0), 0).sum())

    def bonus(self, hidden: Flags) -> float:
        granted = np.minimum(hidden.sum(axis=0), self.column_wish)
        return float(self.row_bonus * hidden.any(axis=1).sum() + self.column_bonus @ granted)


@inline
def row_reward(quotas: Quotas, index: int, hidden: int, push: float) -> float:
    """What the search earns for a row with that many hidden cells."""
    return float(push * min(hidden, quotas.row_need[index]) + quotas.row_bonus * min(hidden, 1))


@inline
def column_reward(quotas: Quotas, column: int, others: int, push: float, band: float) -> float:
    """What it earns for one more hidden cell in a column.

    The reward fades over a `band` past each target, so that rows can trade places cheaply.
    """
    need, wish = quotas.column_need[column], quotas.column_wish[column]
    needed = min(max(1.0 + (need - 1 - others) / band, 0.0), 1.0) if need else 0.0
    wished = min(max(1.0 + (wish - 1 - others) / band, 0.0), 1.0)
    return float(push * needed + quotas.column_bonus[column] * wished)
