"""How much of a table is hidden, before anyone tries to guess."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mining.compiled import Flags, Floats, Ints
from mining.table import Column, Table

BARE_SHARE = 0.05  # a column with less than this hidden is published almost in full


@dataclass(frozen=True, eq=False, repr=False)
class Hiding:
    """An original and a release of it, with the same columns, domains and row order.

    `hidden[c, r]` says whether column c is hidden in row r.
    """

    original: Table
    widened: Table
    hidden: Flags

    @classmethod
    def of(cls, original: Table, widened: Table) -> Hiding:
        widened = widened.select(original.names)
        pairs = zip(original.columns, widened.columns, strict=True)
        return cls(original, widened, np.array([old.single & new.wide for old, new in pairs]))

    def narrowed(self, most: int, first: Collection[str], rng: np.random.Generator) -> Hiding:
        """At most so many columns: the `first`, then those that hide, then others, at random."""
        names = self.original.names
        if len(names) <= most:
            return self
        turns = rng.random(len(names)) - self.hidden.any(axis=1)
        turns[[names.index(name) for name in first]] = -np.inf
        kept = np.sort(np.argsort(turns)[: max(most, len(first))])
        return Hiding.of(self.original.select(names[column] for column in kept), self.widened)

    def hiding_columns(self) -> list[int]:
        """The columns that have a hidden cell."""
        return [int(column) for column in np.flatnonzero(self.hidden.any(axis=1))]

    def columns_with_values(self, names: Iterable[str]) -> list[int]:
        """Those of the named columns in which the original has a value to guess."""
        columns = map(self.original.names.index, dict.fromkeys(names))
        return [column for column in columns if self.original.columns[column].single.any()]

    def hidden_cells(self, column: int) -> int:
        return int(np.count_nonzero(self.hidden[column]))

    def known_cells(self, column: int) -> int:
        return int(np.count_nonzero(self.original.columns[column].known))

    def share(self, column: int) -> float:
        return self.hidden_cells(column) / max(self.known_cells(column), 1)

    def bits(self, column: int) -> float:
        """The sum of log2 of the hidden cells' sizes."""
        return float(np.log2(self.widened.columns[column].sizes()[self.hidden[column]]).sum())

    def bare_columns(self) -> tuple[str, ...]:
        """The columns published almost in full. A constant has nothing to hide."""
        return tuple(
            column.name
            for index, column in enumerate(self.original.columns)
            if len(column.domain) > 1 and self.share(index) < BARE_SHARE
        )

    def rows_with_nothing_hidden(self) -> int:
        return len(self.original) - int(np.count_nonzero(self.hidden.any(axis=0)))


def members_among(column: Column, values: Ints) -> Flags:
    """For each row, which of the given values its cell holds. Cheap even on a huge domain."""
    members: Flags = column.codes[:, None] == values
    wide = column.wide
    members[wide] = column.sets[np.ix_(column.codes[wide] - len(column.domain), values)]
    members[~column.known] = True
    return members


def sample_rows(flags: Flags, most: int, rng: np.random.Generator) -> Ints:
    """The flagged rows, or `most` of them at random."""
    rows = np.flatnonzero(flags)
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def mean_by_value(
    column: Column, rows: Ints, figures: NDArray[Any], weights: Floats | None = None
) -> dict[str, float]:
    """The mean of a figure for each of the `rows`, by the value that they have in a column."""
    own = column.take(rows)
    weights = (np.ones(len(rows)) if weights is None else weights)[own.single]
    codes = own.codes[own.single]
    totals, sums = np.bincount(codes, weights), np.bincount(codes, weights * figures[own.single])
    return {column.domain[c]: float(sums[c] / totals[c]) for c in np.flatnonzero(totals)}
