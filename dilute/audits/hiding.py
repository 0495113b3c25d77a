"""How much of a table is hidden, before anyone tries to guess."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mining.compiled import Flags, Ints
from mining.table import Column, Table

BARE_SHARE = 0.05  # a column with less than this hidden is published almost in full


@dataclass(frozen=True, eq=False)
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

    def narrowed(self, most: int, decision: str, rng: np.random.Generator) -> Hiding:
        """At most so many columns: the decision, then others at random, first those that hide."""
        names = self.original.names
        if len(names) <= most:
            return self
        turns = rng.random(len(names)) - self.hidden.any(axis=1)
        turns[names.index(decision)] = -np.inf
        kept = np.sort(np.argsort(turns)[:most])
        return Hiding.of(self.original.select(names[column] for column in kept), self.widened)

    def hidden_by_column(self) -> dict[int, int]:
        """The hidden cells of each column that has any."""
        return {c: count for c in range(len(self.hidden)) if (count := self.hidden_cells(c))}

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
