"""The chances of a cell's members that make the release agree with its published counts.

Which cells are hidden depends on the true values, so even chances are biased, and so is any model
fitted to the release alone. Of all chances whose expected counts are the published ones, give or
take their noise, this finds those of the greatest entropy, by L-BFGS on the dual problem.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from dilute.witnesses.counts import Counts
from dilute.witnesses.inference import Scratch, Tree, draw_values, expect
from dilute.witnesses.promises import Conditions
from mining.blocks import NONE, Blocks
from mining.compiled import Codes, Floats, Ints

RIDGE = 0.5  # a log weight of 1 is worth missing a count by this many rows; noisy counts conflict
LARGEST_LOG_WEIGHT = 12.0
ITERATIONS = 40
MOST_ROWS = 50_000  # a longer table is fitted on a sample


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """Rows are in the order of the conditions."""

    conditions: Conditions
    tree: Tree
    log_weights: Floats

    @classmethod
    def of(cls, conditions: Conditions, counts: Counts) -> Calibration:
        tree, published = _lay_out(conditions.release, counts)
        model = cls(conditions, tree, np.zeros(len(published)))
        rows = np.arange(conditions.release.rows)
        if len(rows) <= MOST_ROWS:
            return model._fit(rows, published, 1.0, ITERATIONS)
        # The sample should change by its share of what the whole table must: that cancels most
        # of the sampling error. The rows are in no order that matters.
        some = rows[:: -(-len(rows) // MOST_ROWS)].copy()
        share = len(some) / len(rows)
        for _ in range(2):
            wanted = model._expect(some)[1] + share * (published - model._expect(rows)[1])
            model = model._fit(some, wanted, share, ITERATIONS)
        return model

    def draw(self, rng: Generator) -> Codes:
        """By row and column, the index of a value, or the size of the domain for `?`."""
        drawn = np.empty((self.conditions.release.rows, len(self.tree.width)), np.int32)
        weights, work = np.exp(self.log_weights), Scratch.for_tree(self.tree)
        draw_values(self.tree, weights, self.conditions.members, work, rng, drawn)
        return drawn

    def member_chances(self) -> Floats:
        """By row and descriptor. Those of a `?` are 0."""
        chances = np.zeros((self.conditions.release.rows, len(self.conditions.members)))
        self._expect(np.arange(len(chances)), chances)
        return chances

    def _expect(self, rows: Ints, by_member: Floats | None = None) -> tuple[float, Floats]:
        weights, expected = np.exp(self.log_weights), np.zeros_like(self.log_weights)
        by_member = np.zeros((0, 0)) if by_member is None else by_member
        members, work = self.conditions.members, Scratch.for_tree(self.tree)
        return expect(self.tree, weights, members, rows, work, expected, by_member), expected

    def _fit(self, rows: Ints, wanted: Floats, share: float, iterations: int) -> Calibration:
        """`wanted` is NaN where nothing is published, and those weights stay 1."""
        from scipy.optimize import Bounds, minimize

        free, ridge = ~np.isnan(wanted), RIDGE * share
        # A count bends the objective in proportion to its size, and L-BFGS likes even bends.
        scale = np.sqrt(wanted[free].clip(min=0) + 10 * share)

        def with_weights(scaled: Floats) -> Calibration:
            log_weights = np.zeros(len(wanted))
            log_weights[free] = scaled / scale
            return replace(self, log_weights=log_weights)

        def objective(scaled: Floats) -> tuple[float, Floats]:
            logarithm, expected = with_weights(scaled)._expect(rows)
            logs = scaled / scale
            value = logarithm - logs @ wanted[free] + ridge / 2 * logs @ logs
            return value, (expected[free] - wanted[free] + ridge * logs) / scale

        if not free.any():
            return self
        best = minimize(
            objective,
            self.log_weights[free] * scale,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(-LARGEST_LOG_WEIGHT * scale, LARGEST_LOG_WEIGHT * scale),
            options={"maxfun": iterations, "maxcor": 30},
        )
        return with_weights(best.x)


def _lay_out(release: Blocks, counts: Counts) -> tuple[Tree, Floats]:
    """The tree that the counts join the columns in, and the count that goes with each weight."""
    number = {column.name: index for index, column in enumerate(release.columns)}
    tables: list[dict[int, Ints]] = [{} for _ in number]  # by the other column, whose values lead
    for first, second, table in counts.tables:
        if first in number and second in number:
            tables[number[second]][number[first]] = table
            tables[number[first]][number[second]] = table.T
    decision, width = len(number) - 1, np.diff(release.starts) + 1
    order, parent = _span(tables[:decision])
    offsets, parts, size = np.zeros((2, decision), np.int64), [], 0
    for column in range(decision):
        for kind, other in enumerate((parent[column], decision)):
            part = np.full((0 if other == NONE else width[other], width[column]), np.nan)
            if other in tables[column]:
                part[:-1, :-1] = tables[column][other]
            offsets[kind, column], size = size, size + part.size
            parts.append(part.ravel())
    return Tree(release.starts, width, order, parent, *offsets), np.concatenate(parts)


def _span(neighbours: list[dict[int, Ints]]) -> tuple[Ints, Ints]:
    """A spanning forest: its columns with parents first, and each one's parent."""
    parents: dict[int, int] = {}
    for root in range(len(neighbours)):
        waiting = [(root, NONE)]
        while waiting:
            column, parent = waiting.pop()
            if column not in parents and column < len(neighbours):
                parents[column] = parent
                waiting += [(other, column) for other in neighbours[column]]
    return np.array(list(parents)), np.array([parents[c] for c in range(len(neighbours))])
