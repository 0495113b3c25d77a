"""The dilution paper's procedures, for any complete table at accuracy 1.

Sakai, Wu, Yamaguchi and Nakata work their procedure by hand on one table, and leave open which
row to fix. Here it is the first of those that cost the fewest cells. In all of them a cell is
either *fixed* at its value or diluted to its whole domain.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from mining.apriori import minimal_rules
from mining.blocks import NONE, Blocks
from mining.compiled import Flags, Ints
from mining.table import Column, Table
from mining.thresholds import Thresholds

# Column index to value index. An implication also has the last column, which is the decision.
Descriptors = dict[int, int]


def implications(table: Table, thresholds: Thresholds) -> list[Descriptors]:
    """The rules of a table whose last column is the decision, shortest first."""
    blocks = Blocks.of(table, table.names[-1])
    value_of = np.arange(blocks.starts[-1]) - blocks.starts[blocks.column_of]
    return [
        {int(blocks.column_of[n]): int(value_of[n]) for n in (*condition, decision) if n != NONE}
        for decision, *condition in minimal_rules(blocks, thresholds)
    ]


def condition_of(implication: Descriptors) -> Descriptors:
    return dict(list(implication.items())[:-1])


class Dilution:
    """A table, and which of its cells are fixed. At first none is."""

    def __init__(self, table: Table, thresholds: Thresholds) -> None:
        self.table, self.thresholds = table, thresholds
        self.codes = np.column_stack([column.codes for column in table.columns])
        self.fixed = np.zeros(self.codes.shape, np.bool_)
        self.rules = implications(table, thresholds)
        self.decision = len(table.columns) - 1

    def matching(self, descriptors: Descriptors) -> Flags:
        return np.all(self.codes[:, list(descriptors)] == list(descriptors.values()), axis=1)

    def fix_one(self, rows: Flags, columns: list[int]) -> int:
        """Fix these columns in the cheapest of the rows, and return it."""
        row = int(np.where(rows, self.fixed[:, columns].sum(axis=1), -1).argmax())
        self.fixed[row, columns] = True
        return row

    def release(self) -> Table:
        return Table(
            tuple(
                Column(
                    column.name,
                    column.domain,
                    np.where(fixed, column.codes, len(column.domain)).astype(np.int32),
                    np.ones((1, len(column.domain)), np.bool_),
                )
                for column, fixed in zip(self.table.columns, self.fixed.T, strict=True)
            )
        )


def by_reduction(table: Table, thresholds: Thresholds, spared: Sequence[int] = ()) -> Table:
    """Section 4.1: each row but the spared ones keeps only what its shortest rule needs."""
    dilution = Dilution(table, thresholds)
    dilution.fixed[:] = True
    for rule in reversed(dilution.rules):
        dilution.fixed[dilution.matching(rule)] = [c in rule for c in range(len(table.columns))]
    dilution.fixed[list(spared)] = True
    return dilution.release()


def as_published(table: Table, thresholds: Thresholds) -> Table:
    """Sections 4.2 and 4.3: the base step, then a recursive step for each longer condition."""
    return _steps(table, thresholds).release()


def repaired(table: Table, thresholds: Thresholds) -> Table:
    """The same, and then fix cells against each unexpected rule until none is left."""
    dilution = _steps(table, thresholds)
    while unexpected := [
        rule for rule in implications(dilution.release(), thresholds) if rule not in dilution.rules
    ]:
        for implication in unexpected:
            _refute(dilution, implication)
    return dilution.release()


def _steps(table: Table, thresholds: Thresholds) -> Dilution:
    dilution = Dilution(table, thresholds)
    decisions = dilution.codes[:, dilution.decision]
    for length in range(1, (thresholds.max_length or dilution.decision) + 1):
        for rule in dilution.rules:
            if len(rule) == length + 1:
                dilution.fix_one(dilution.matching(rule), list(rule))
        for condition in _conditions_left_by_fact_6(dilution, length):
            rows, columns = dilution.matching(condition), [*condition, dilution.decision]
            if len(set(decisions[rows])) > 1:
                first = dilution.fix_one(rows, columns)
                dilution.fix_one(rows & (decisions != decisions[first]), columns)
    return dilution


def _conditions_left_by_fact_6(dilution: Dilution, length: int) -> Iterator[Descriptors]:
    """The conditions that occur in the table and contain no rule's condition."""
    settled = [condition_of(rule).items() for rule in dilution.rules]
    for columns in combinations(range(dilution.decision), length):
        for values in np.unique(dilution.codes[:, columns], axis=0).tolist():
            condition = dict(zip(columns, values, strict=True))
            if not any(shorter <= condition.items() for shorter in settled):
                yield condition


def _refute(dilution: Dilution, implication: Descriptors) -> None:
    """Fix a row that contradicts the implication or, if none does, take away its support."""
    columns = list(implication)
    misses = dilution.matching(condition_of(implication)) & ~dilution.matching(implication)
    if misses.any():
        dilution.fix_one(misses, columns)
        return
    differs = dilution.codes[:, columns] != list(implication.values())
    may_match = ~np.any(differs & dilution.fixed[:, columns], axis=1)
    excess = may_match.sum() - dilution.thresholds.cutoffs(len(misses)).least_hits + 1
    rows: Ints = np.flatnonzero(may_match & differs.any(axis=1))[: max(excess, 0)]
    dilution.fixed[rows, np.array(columns)[differs[rows].argmax(axis=1)]] = True
