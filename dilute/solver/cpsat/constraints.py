"""Quotas and deducibility in CP-SAT's terms.

Which cells are deducible is learnt lazily. A narrower release has fewer witnesses, so a cell that
is deducible in one release stays so until some cell takes a decoy that it lacked there.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

import numpy as np

from dilute.problem.problem import Problem
from dilute.solver.cpsat.variables import Cell, Count, Variables, decoys_held
from mining.blocks import Blocks
from mining.compiled import Flags


class Constraints:
    """`met` has a literal for each step that the free cells can take towards a quota."""

    def __init__(self, variables: Variables, incumbent: Blocks) -> None:
        self._variables, self._problem = variables, variables.problem
        self._counts: dict[Cell, int] = {}
        self.met: list[int] = []
        if self._problem.quotas.any_needs:
            self._count_towards_quotas(self._problem, incumbent)

    def exclude_deducible(self, release: Blocks, cells: Flags) -> int:
        """These cells of the release neither count nor, if that is forbidden, stay hidden."""
        variables, problem, added = self._variables, self._problem, 0
        escapes = self._ways_to_more_witnesses(release)
        for row, column in np.argwhere(cells).tolist():
            if problem.formulation.forbids_deducible and (row, column) in variables.picks:
                variables.require_any([~variables.hidden((row, column)), *escapes])
            elif (row, column) in self._counts:
                variables.require_any([~self._counts[row, column], *escapes])
            else:
                continue
            added += 1
        return added

    def _ways_to_more_witnesses(self, release: Blocks) -> list[int]:
        """Where rules or diverse groups change with the release, any change is one."""
        variables, problem, ways = self._variables, self._problem, []
        promises = problem.formulation.promises
        any_change = problem.budget or promises.had_sets or promises.min_diversity > 1
        for cell, picks in variables.picks.items():
            held = decoys_held(problem, release, cell)
            for pick, decoys in zip(picks, variables.free[cell], strict=True):
                if any_change:
                    ways.append(~pick if decoys == held else pick)
                elif not set(decoys) <= set(held):
                    ways.append(pick)
        return ways

    def _count_towards_quotas(self, problem: Problem, incumbent: Blocks) -> None:
        variables, quotas = self._variables, problem.quotas
        counted, shown = problem.counted(incumbent), problem.cells_with(variables.base.inf)
        hideable = problem.hidden(problem.widest) & shown
        in_row, in_column = defaultdict(list), defaultdict(list)
        for row, column in variables.picks:
            settlers = quotas.settles[problem.sets.true_value[row], column] & shown[row]
            needed = [(row, other) for other in (column, *np.flatnonzero(settlers).tolist())]
            if hideable[row, column] and all(cell in variables.picks for cell in needed):
                counts = self._counts[row, column] = variables.new(bool(counted[row, column]))
                for cell in needed:
                    variables.require_any([~counts, variables.hidden(cell)])
                in_row[row].append(counts)
                in_column[column].append(counts)
        fixed = counted & ~shown
        for row, literals in in_row.items():
            self._add_steps(Count(int(fixed[row].sum()), literals), quotas.row_need[row])
        for column, literals in in_column.items():
            self._add_steps(
                Count(int(fixed[:, column].sum()), literals), quotas.column_need[column]
            )

    def _add_steps(self, counted: Count, need: int) -> None:
        """Literals, of which as many can hold as the free cells add towards the need."""
        variables, gained = self._variables, self._variables.hinted(counted) - counted.least
        steps = [variables.new(k < gained) for k in range(min(need, counted.most) - counted.least)]
        if steps:
            variables.require_at_most([(1, Count(0, steps)), (-1, Count(0, counted.literals))], 0)
        for step, following in pairwise(steps):
            variables.require_any([step, ~following])
        self.met += steps
