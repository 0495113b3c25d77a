"""The quasi-identifier cells that must be hidden, and those that must not."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.groups.labels import Labelling, width
from dilute.solver.groups.layout import Layout
from dilute.solver.groups.partition import Partition, Population
from mining.blocks import NONE, unpack
from mining.compiled import Bits, Codes, Flags, Floats, Ints, entry, inline, lowest_bit
from mining.counts import HITS, count
from mining.thresholds import judge

_COST_OF_LIKE = 0.2  # of a cell that is lacking; small, since some such cells may have to be hidden


class Demands(NamedTuple):
    """Columns are the quasi-identifiers. `Quotas` says which hidden cells count."""

    any_needs: bool
    any_deduced: bool
    row_need: Codes
    column_need: Ints
    settles: Flags  # [value, column]
    deduced: Floats  # [row, column]: what it costs to hide the cell, having been deduced before
    uncounted: Flags  # [row, column]
    counted: Ints  # [column]
    changes: Ints  # [column]: to `counted`, by the trial
    hidden: Flags  # room for one row's cells

    @classmethod
    def of(cls, layout: Layout) -> Demands:
        """A row is asked for what its other columns cannot give."""
        problem, places, quotas = layout.problem, layout.places, layout.problem.quotas
        shape, row_need = (problem.original.rows, len(places)), quotas.row_need
        if row_need.any():
            elsewhere = problem.unsettled(problem.widest) & ~problem.formulation.grouped
            row_need = np.maximum(row_need - elsewhere.sum(axis=1), 0)
        settles = quotas.settles[layout.descriptors][:, places]
        return cls(
            bool(row_need.any() or quotas.column_need[places].any()),
            False,
            row_need.astype(np.int32),
            quotas.column_need[places],
            np.ascontiguousarray(settles if settles.any() else settles[:0]),
            np.zeros(shape),
            np.zeros(shape, np.bool_),
            np.zeros(len(places), np.int64),
            np.zeros(len(places), np.int64),
            np.zeros(len(places), np.bool_),
        )

    def after_deducing(self, layout: Layout, cells: Flags) -> Demands:
        """Where such cells are forbidden, each time makes hiding them, and their like, costlier."""
        if not layout.problem.formulation.forbids_deducible:
            self.uncounted[cells] = True
            return self
        self.deduced[_needed_likewise(layout, cells)] += _COST_OF_LIKE
        self.deduced[cells] = 2 * self.deduced[cells] + 1
        return self._replace(any_deduced=True)


def _needed_likewise(layout: Layout, cells: Flags) -> Flags:
    """A rule that cannot spare a hit gives these cells away, and would any other of its hits."""
    problem, like = layout.problem, np.zeros_like(cells)
    original, counts = problem.original, count(problem.original, problem.rules)
    counts[:, HITS] -= 1
    for rule in problem.rules[~judge(problem.cutoffs, counts, False)]:
        descriptors = rule[rule != NONE]
        hits = unpack(np.bitwise_and.reduce(original.sup[descriptors], axis=0), original.rows)
        needed = hits[:, None] & np.isin(layout.places, original.column_of[descriptors])
        if (needed & cells).any():
            like |= needed
    return like


@entry
def recount(
    demands: Demands, population: Population, labelling: Labelling, partition: Partition
) -> tuple[int, float]:
    """Count afresh. Return the cells that are lacking, and the cost of those deduced before."""
    lacking, deduced = 0, 0.0
    for row, group in enumerate(partition.group_of):
        faults = tally_demands(demands, population, labelling, row, partition.label[group], 1)
        lacking, deduced = lacking + faults[0], deduced + faults[1]
    for column in range(len(demands.counted)):
        demands.counted[column], demands.changes[column] = demands.changes[column], 0
        lacking += max(demands.column_need[column] - demands.counted[column], 0)
    return lacking, deduced


@inline
def tally_demands(
    demands: Demands, population: Population, labelling: Labelling, row: int, label: Bits, sign: int
) -> tuple[int, float]:
    """Count a row with this label in or out. Return what it lacks, and its deduced cells' cost."""
    kind, columns = population.kind[row], len(labelling.sizes)
    for column in range(columns):
        wide = width(labelling, label, column) > 1
        demands.hidden[column] = wide and population.single[kind, column]
    counted, deduced = 0, 0.0
    for column in range(columns):
        if demands.hidden[column]:
            deduced += demands.deduced[row, column]
            if not (demands.uncounted[row, column] or _settled(demands, labelling, label, column)):
                demands.changes[column] += sign
                counted += 1
    return max(demands.row_need[row] - counted, 0), deduced


@inline
def _settled(demands: Demands, labelling: Labelling, label: Bits, column: int) -> bool:
    for other in range(len(labelling.sizes) if len(demands.settles) else 0):
        if width(labelling, label, other) == 1:
            for word in range(labelling.first_word[other], labelling.first_word[other + 1]):
                if label[word]:
                    value = labelling.first_value[word] + lowest_bit(label[word])
                    if demands.settles[value, column]:
                        return True
    return False


@inline
def added_shortfall(demands: Demands) -> int:
    added = 0
    for column in range(len(demands.counted)):
        lacking = demands.column_need[column] - demands.counted[column]
        added += max(lacking - demands.changes[column], 0) - max(lacking, 0)
    return added


@inline
def finish_demands(demands: Demands, commit: bool) -> None:
    for column in range(len(demands.counted)):
        demands.counted[column] += commit * demands.changes[column]
        demands.changes[column] = 0
