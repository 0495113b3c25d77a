"""Giving a search prices before its cuts are overrun.

Without prices, the first rows of a long table take all the room in the cuts, and the few sweeps
that there is time for go on taking it back. So prices are learnt on a sample of the rows, where a
sweep is cheap, and the smallest sample lets its cells become active a few at a time.
"""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from dilute.clock import Clock
from dilute.problem.problem import Problem
from dilute.solver.cut_pool import CutPool
from dilute.solver.local_search.annealing import Annealing, stage_at
from dilute.solver.local_search.search import LocalSearch
from mining.blocks import Blocks, pack


class ActiveCells:
    """Lets more cells change after each sweep, in a table and in samples of its leading rows."""

    def __init__(self, search: LocalSearch) -> None:
        self._params = search.params.warm_up
        shape = search.pool.problem.sets.true_value.shape[::-1]
        self._stage_of = search.rng.integers(self._params.stages, size=shape, dtype=np.int8)
        # A hidden decision frees its whole row, which looks cheap until the cuts have prices.
        self._stage_of[-1] = self._params.stages - 1
        self._stage = self._params.stages - 1 if search.pool.prices.any() else 0
        self._since = 0.0, 0

    @property
    def are_all(self) -> bool:
        return self._stage == self._params.stages - 1

    def update(self, search: LocalSearch, progress: float) -> None:
        (sweeps, refreshes), params = self._since, self._params
        late = progress > params.active_by * (self._stage + 1) / params.stages
        due = late or search.sweeps >= sweeps + 1
        if not self.are_all and due and search.refreshes > refreshes + 1:
            self._stage += 1
            self.apply(search)

    def apply(self, search: LocalSearch) -> None:
        search.activate(pack(self._stage_of[:, : search.release.rows] <= self._stage))
        self._since = search.sweeps, search.refreshes


def warm_up(search: LocalSearch, clock: Clock) -> ActiveCells:
    """The active cells must go on being updated, in case there was no time to reach them all."""
    active = ActiveCells(search)
    _warm_up(search, active, clock.part(search.params.warm_up.share))
    return active


def _warm_up(search: LocalSearch, active: ActiveCells, clock: Clock) -> None:
    problem, params = search.pool.problem, search.params.warm_up
    rows = problem.original.rows // params.factor // 64 * 64
    early = stage_at(search.params.schedule, problem, params.first_sweeps_at)
    hits = problem.cutoffs.least_hits / params.factor
    started = not np.array_equal(search.release.sup, problem.floor.sup)
    if started or rows < params.least_rows or hits < params.least_hits:
        active.apply(search)
        # A table gains nothing from inactive cells, so its smallest sample may overrun its share.
        clock = search.clock.part(params.most_share) if problem.whole else clock
        while clock.left and not active.are_all:
            search.advance(early, 0.25)
            active.update(search, 0.0)
        return
    sample = _sample(problem, rows)
    pool = CutPool.empty(sample, relaxed=search.pool.relaxed or _starts_convex(problem))
    trial = LocalSearch(pool, sample.floor, search.rng, search.clock, search.params, search.cores)
    _warm_up(trial, active, clock.part(0.5))
    for _ in Annealing(trial, clock.part(1), params.sample_sweeps, params.sample_until):
        active.update(trial, 0.0)
    active.apply(search)
    unkicked = early.moves._replace(show_percent=0, hide_percent=0)  # there is nothing to undo yet
    search.follow(trial.pool, replace(early, moves=unkicked))
    active.apply(search)


def _starts_convex(problem: Problem) -> bool:
    """Should this table's sample be searched within the convex hulls of the cuts?

    A cut holds by low support or by low accuracy, and the search keeps to whichever way it meets
    first. Hulls choose better, but their prices need a larger sample to correct them. A z-test or a
    budget leaves no useful hull.
    """
    return problem.whole is not None and problem.thresholds.min_z is None and not problem.budget


def _sample(problem: Problem, rows: int) -> Problem:
    """The leading rows, which are in random order."""

    def leading(table: Blocks) -> Blocks:
        inf, sup = (np.ascontiguousarray(bits[:, : rows // 64]) for bits in (table.inf, table.sup))
        return Blocks(tuple(column.take(np.arange(rows)) for column in table.columns), inf, sup)

    sets, scores, quotas = problem.sets, problem.scores, problem.quotas
    allowed = np.ascontiguousarray(sets.allowed[:, : rows // 64])
    return replace(
        problem,
        original=leading(problem.original),
        floor=leading(problem.floor),
        whole=problem.whole or problem.floor,
        sets=sets._replace(true_value=sets.true_value[:rows], allowed=allowed),
        scores=scores._replace(profile=scores.profile[:rows]),
        quotas=quotas._replace(
            row_need=quotas.row_need[:rows],
            column_need=quotas.column_need * rows // problem.original.rows,
        ),
        thresholds=replace(problem.thresholds, min_z=_scaled_z(problem, rows)),
    )


def _scaled_z(problem: Problem, rows: int) -> Fraction | None:
    """z grows with the root of the row count."""
    if problem.thresholds.min_z is None:
        return None
    scaled = float(problem.thresholds.min_z) * math.sqrt(rows / problem.original.rows)
    return Fraction(math.ceil(1000 * scaled), 1000)
