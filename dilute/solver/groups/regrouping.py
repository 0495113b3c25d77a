"""Groups in CP-SAT: each free row takes one label, and a label that is taken has a valid group.

That is a facility location problem over the labels on offer. The rest, from the lazy cuts to
quotas and deducible cells, is the cell model's.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product

import numpy as np

from dilute.clock import Clock
from dilute.problem.allowed_sets import in_cell
from dilute.problem.constraints import Groups
from dilute.problem.problem import Problem, Solution
from dilute.solver.cpsat.model import Model, ModelResult
from dilute.solver.cpsat.variables import Cell, Count, Decoys, Variables
from dilute.solver.cpsat.whole_table import solve_whole_table
from dilute.solver.cut_pool import CutPool
from dilute.solver.params import SolveParams
from dilute.solver.repair import repair
from mining.blocks import Blocks
from mining.compiled import Ints

Members = tuple[int, ...]  # of a cell, as descriptors
Label = tuple[Members, ...]


def regroup(
    pool: CutPool,
    groups: Groups,
    broken: Blocks,
    drafts: Sequence[Blocks],
    clock: Clock,
    rng: np.random.Generator,
    params: SolveParams,
) -> ModelResult:
    """Mend a release whose groups are valid, with the labels of other such `drafts`.

    Repair takes back the decoys that break cuts, which strands some rows. Those are free, with
    the rows that share a group with them in any draft. The result has a shortfall if any remain.
    """
    formulation = replace(pool.problem.formulation, forbids_deducible=False)
    quotas = pool.problem.quotas.dropped()
    problem = replace(pool.problem, constraints=(groups,), formulation=formulation, quotas=quotas)
    repaired = repair(pool, broken)
    result, drafts = ModelResult(problem.solution(repaired, problem.scores)), [broken, *drafts]
    rows = np.flatnonzero(groups.lacking(problem, groups.group_of(problem, repaired)))
    rows = np.union1d(
        rows, np.flatnonzero(problem.cells_with(broken.sup ^ repaired.sup).any(axis=1))
    )
    if len(rows) > params.groups.regroup_rows:
        return result
    rows = _with_companions(problem, groups, rows, drafts, params.groups.regroup_rows, rng)
    strata, free = groups.strata(problem), rows.tolist()
    offered = {(int(strata[row]), _label(problem, draft, row)) for draft in drafts for row in free}
    labels = _Labels(problem, groups, repaired, free, offered)
    model = Model(problem, result.best, labels.free, pool.waived, params.cpsat, labels.steps)
    return model.solve(pool.watched, clock, int(rng.integers(2**31)), workers=2)


def solve_all_groups(
    problem: Problem,
    groups: Groups,
    incumbent: Solution,
    clock: Clock,
    rng: np.random.Generator,
    params: SolveParams,
) -> ModelResult | None:
    """Offer every label, also those wider than their group's union. None if there are too many."""
    strata = groups.strata(problem)
    places, most = np.flatnonzero(problem.formulation.grouped).tolist(), params.groups.most_labels
    if math.prod(2 ** len(problem.original.columns[place].domain) - 1 for place in places) > most:
        return None
    every = list(product(*(_subsets(problem.original.span(place)) for place in places)))
    offered = product(np.unique(strata).tolist(), every)
    labels = _Labels(problem, groups, incumbent.release, range(len(strata)), offered)
    if labels.choices > params.groups.most_choices:
        return None
    pool = CutPool.empty(problem)
    return solve_whole_table(
        pool,
        incumbent,
        clock,
        rng,
        params.cpsat,
        problem.wants_wide_sets,
        labels.free,
        labels.steps,
    )


class _Labels:
    """The labels that free rows can take, each with its stratum. Other rows keep their own."""

    def __init__(
        self,
        problem: Problem,
        groups: Groups,
        incumbent: Blocks,
        rows: Iterable[int],
        offered: Iterable[tuple[int, Label]],
    ) -> None:
        self._groups, self._secrets = groups, groups.secrets(problem)
        self._places = np.flatnonzero(problem.formulation.grouped).tolist()
        self._own = {row: _label(problem, problem.original, row) for row in rows}
        strata, group_of = groups.strata(problem), groups.group_of(problem, incumbent)
        lacking, is_free = (
            groups.lacking(problem, group_of),
            np.isin(np.arange(len(strata)), [*self._own]),
        )
        self._held = {r: (int(strata[r]), _label(problem, incumbent, r)) for r in self._own}
        self._content = {row for row in self._own if not lacking[row]}
        self._others = {
            key: np.flatnonzero((group_of == group_of[row]) & ~is_free)
            for key, row in {key: row for row, key in self._held.items()}.items()
        }
        self._takers: dict[tuple[int, Label], list[int]] = {}
        self.free: dict[Cell, list[Decoys]] = {}
        fits = cache(partial(_fits, problem))
        for stratum, label in sorted({*offered, *self._held.values()}):
            takers = [
                row
                for row, own in self._own.items()
                if strata[row] == stratum and all(map(fits, self._places, own, label))
            ]
            enough = len(takers) + len(self._others.get((stratum, label), ())) >= groups.min_group
            if enough:
                self._takers[stratum, label] = takers
            for row in takers:
                if enough or self._held[row] == (stratum, label):
                    self._offer(row, label)
        self.choices = sum(map(len, self._takers.values()))

    def steps(self, variables: Variables) -> list[int]:
        """For each free row, a literal that says that it is in a valid group."""
        by_row, by_cell = defaultdict(list), defaultdict(list)
        for key, rows in self._takers.items():
            takes = {r: variables.new(r in self._content and self._held[r] == key) for r in rows}
            self._require_group(variables, takes, self._others.get(key, np.empty(0, np.int64)))
            for row, literal in takes.items():
                by_row[row].append(literal)
                for cell, decoys in self._decoys(row, key[1]):
                    by_cell[cell, decoys].append(literal)
        for (cell, decoys), literals in by_cell.items():
            if cell in self.free:
                picks = variables.picks[cell]
                if decoys:
                    chosen = Count(0, [picks[self.free[cell].index(decoys)]])
                    variables.require_at_most([(1, Count(0, literals)), (-1, chosen)], 0)
                else:
                    variables.require_at_most([(1, Count(0, [*literals, *picks]))], 1)
        steps = [variables.new(row in self._content) for row in self._own]
        for row, step in zip(self._own, steps, strict=True):
            variables.require_at_most([(1, Count(0, [step])), (-1, Count(0, by_row[row]))], 0)
            variables.require_at_most([(1, Count(0, by_row[row]))], 1)
        return steps

    def _require_group(self, variables: Variables, takes: dict[int, int], others: Ints) -> None:
        """If the label is taken, its group is valid. One that other rows rely on stays so."""
        groups, taken = self._groups, variables.new(any(map(variables.hint, takes.values())))
        for literal in takes.values():
            variables.require_any([~literal, taken])
        if len(others) and variables.hint(taken):
            variables.require_any([taken])
        people = np.arange(variables.base.rows) if groups.people is None else groups.people
        wanted = [(people, groups.min_group)] + [(s, groups.min_diversity) for s in self._secrets]
        for values, least in wanted:
            present, holders = set(values[others].tolist()) - {-1}, defaultdict(list)
            for row, literal in takes.items():
                if values[row] >= 0 and values[row] not in present:
                    holders[values[row]].append(literal)
            if len(present) < least:
                found = Count(0, [variables.any_of(literals) for literals in holders.values()])
                variables.require_at_most(
                    [(least - len(present), Count(0, [taken])), (-1, found)], 0
                )

    def _offer(self, row: int, label: Label) -> None:
        for cell, decoys in self._decoys(row, label):
            if decoys and decoys not in self.free.setdefault(cell, []):
                self.free[cell].append(decoys)

    def _decoys(self, row: int, label: Label) -> list[tuple[Cell, Decoys]]:
        return [
            ((row, place), tuple(value for value in members if value not in own))
            for place, own, members in zip(self._places, self._own[row], label, strict=True)
        ]


def _fits(problem: Problem, place: int, own: Members, members: Members) -> bool:
    """May a cell be widened to these members?"""
    formulation, span = problem.formulation, problem.original.span(place)
    if own == members or formulation.kept[place] or not set(own) <= set(members):
        return own == members
    if len(own) > 1:
        return True
    shape = tuple(value - span.start for value in members)
    if len(shape) < formulation.min_set or len(shape) == span.stop - span.start:
        return len(shape) >= formulation.min_set
    if place in formulation.hierarchies:
        return shape in formulation.hierarchies[place]
    if place in formulation.ordered:
        return bool(shape[-1] < formulation.ordered[place] and shape[-1] - shape[0] < len(shape))
    return True


def _label(problem: Problem, release: Blocks, row: int) -> Label:
    places = np.flatnonzero(problem.formulation.grouped).tolist()
    return tuple(in_cell(release.sup, release.span(place), row) for place in places)


def _subsets(span: slice) -> list[Members]:
    values = range(span.start, span.stop)
    return [part for size in range(1, len(values) + 1) for part in combinations(values, size)]


def _with_companions(
    problem: Problem,
    groups: Groups,
    rows: Ints,
    drafts: Sequence[Blocks],
    most: int,
    rng: np.random.Generator,
) -> Ints:
    """Add the rows that share a group with these in a draft. A large group gives only a few."""
    partitions = [groups.group_of(problem, draft) for draft in drafts]
    chosen = dict.fromkeys(rows.tolist())
    for _ in range(2):
        seeds = list(chosen)
        for group_of in partitions:
            for group in rng.permutation(np.unique(group_of[seeds])):
                members = rng.permutation(np.flatnonzero(group_of == group))
                chosen |= dict.fromkeys(members[: 2 * groups.min_group].tolist())
                if len(chosen) >= most:
                    return np.array(list(chosen))
    return np.array(list(chosen))
