"""CP-SAT on every cell that matters at once, which can prove an optimum or an impossibility."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from dilute.clock import Clock
from dilute.problem.problem import Solution
from dilute.solver.cpsat.model import Model, ModelResult, MoreSteps
from dilute.solver.cpsat.variables import Cell, Decoys, decoys_held
from dilute.solver.cut_pool import CutPool
from dilute.solver.params import CpSatParams


def solve_whole_table(
    pool: CutPool,
    incumbent: Solution,
    clock: Clock,
    rng: np.random.Generator,
    params: CpSatParams,
    wide_sets: bool,
    grouped: Mapping[Cell, list[Decoys]] | None = None,
    more_steps: MoreSteps | None = None,
) -> ModelResult:
    """Without `wide_sets`, cells take only their least sets. `grouped` has the labels' options."""
    problem, sets = pool.problem, pool.problem.sets
    exact = sets.complete or not wide_sets
    sizes = np.column_stack([column.sizes() for column in problem.original.columns])
    free: dict[Cell, list[Decoys]] = dict(grouped or {})
    cells = problem.cells_with(sets.allowed) & ~problem.formulation.grouped
    for row, column in np.argwhere(cells).tolist():
        options = sets.decoy_sets(row, column, sizes[row, column], wide_sets)
        listed = list(islice(options, params.options_per_cell))
        exact &= len(listed) < params.options_per_cell
        if (held := decoys_held(problem, incumbent.release, (row, column))) and held not in listed:
            listed.append(held)
        if listed:
            free[row, column] = listed
    waived = None
    if problem.budget and problem.thresholds.min_z:  # no cut can say that a z-test passes
        waived, exact = problem.unexpected(incumbent.release), False
    watched = pool.refreshed(incumbent.release, margin=3).watched
    model = Model(problem, incumbent, free, waived, params, more_steps)
    result = model.solve(watched, clock, int(rng.integers(2**31)), workers=2)
    return replace(result, exact=result.exact and exact)


def solve_required_cells(
    pool: CutPool, incumbent: Solution, clock: Clock, rng: np.random.Generator, params: CpSatParams
) -> ModelResult | None:
    """Hide only the cells that quotas ask for and those that settle them, for no score.

    Any release that meets the quotas narrows to one that hides enough of those. With a budget that
    does not follow, and the answer is None, as it is for too many cells.
    """
    problem, quotas = pool.problem, pool.problem.quotas
    settlers = quotas.settling(quotas.column_need > 0)[problem.sets.true_value]
    cells = settlers | (quotas.row_need > 0)[:, None] | (quotas.column_need > 0)
    cells &= problem.cells_with(problem.sets.allowed)
    if problem.budget or cells.sum() > params.required_cells_per_second * clock.left:
        return None
    bare = problem.within(cells)
    unscored = problem.scores._replace(weights=np.zeros_like(problem.scores.weights), per_row=0.0)
    narrowed = problem.widened(problem.floor.sup | (incumbent.release.sup & bare.sets.allowed))
    start = bare.solution(narrowed, unscored)
    result = solve_whole_table(replace(pool, problem=bare), start, clock, rng, params, False)
    # Cells that were left out here can keep others from being deducible.
    return replace(result, exact=result.exact and not result.deducibility_cuts)
