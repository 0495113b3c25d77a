"""Cells that must be hidden. `dilute.problem.quotas` says which hidden cells count."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from dilute.problem.constraints.constraint import Constraint, Unmet
from dilute.problem.formulation import Formulation
from dilute.problem.problem import Problem
from mining.blocks import Blocks
from mining.compiled import Flags, Ints


@dataclass(frozen=True)
class HideColumn(Constraint):
    """A share of a column's cells that have one value. A set or `?` has none to hide."""

    column: str
    share: Fraction

    def __str__(self) -> str:
        return f"at least {float(self.share):.4g} of {self.column!r} is hidden"

    def impose(self, formulation: Formulation) -> None:
        formulation.column_need[formulation.place(self.column)] = self._need(formulation)

    def unmet(self, problem: Problem, release: Blocks) -> Unmet | None:
        place, need = problem.formulation.place(self.column), self._need(problem.formulation)
        reached = int(problem.counted(release)[:, place].sum())
        words = f"{reached:,} of the {need:,} cells to hide in {self.column!r}"
        if uncounted := int(problem.hidden(release)[:, place].sum()) - reached:
            words += f" ({uncounted:,} more are in sets, but a reader can work them out)"
        return Unmet(self, reached, need, words) if reached < need else None

    def _need(self, formulation: Formulation) -> int:
        cells = formulation.original.columns[formulation.place(self.column)]
        return math.ceil(self.share * int(cells.single.sum()))


@dataclass(frozen=True, eq=False)
class HideInRows(Constraint):
    """At least `least` cells of every row, or all that it has; or all cells of the chosen `rows`.

    Kept columns and constants are not asked of the chosen rows, so this must follow `KeepColumn`.
    """

    least: int = 0
    rows: Flags | None = field(default=None, repr=False)

    def __str__(self) -> str:
        if self.rows is None:
            return f"each row has at least {self.least:,} hidden cells"
        return f"every cell of {int(self.rows.sum()):,} chosen rows is hidden"

    def impose(self, formulation: Formulation) -> None:
        np.maximum(formulation.row_need, self._need(formulation), out=formulation.row_need)

    def unmet(self, problem: Problem, release: Blocks) -> Unmet | None:
        need = self._need(problem.formulation)
        asked = int(np.count_nonzero(need))
        reached = asked - int(np.count_nonzero(problem.counted(release).sum(axis=1) < need))
        words = f"enough hidden in {reached:,} of {asked:,} rows"
        return Unmet(self, reached, asked, words) if reached < asked else None

    def _need(self, formulation: Formulation) -> Ints:
        columns = formulation.original.columns
        single = np.array([column.single for column in columns])
        if self.rows is None:
            return np.asarray(np.minimum(self.least, single.sum(axis=0)))
        asked = ~formulation.kept & (np.diff(formulation.original.starts) > 1)
        return np.asarray(single[asked].sum(axis=0) * self.rows)


@dataclass(frozen=True)
class HideFirst(Constraint):
    """As much of a column as the search can hide, before it spends anything on the objective."""

    column: str

    def __str__(self) -> str:
        return f"{self.column!r} is hidden first, as far as the rules allow"

    def impose(self, formulation: Formulation) -> None:
        formulation.hidden_first[formulation.place(self.column)] = True
