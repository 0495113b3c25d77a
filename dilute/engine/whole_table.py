"""CP-SAT on every cell that matters at once, which can prove an optimum or an impossibility."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import islice

import numpy as np

from dilute.engine.choices import Cell, Option, decoys_held, menu, option
from dilute.engine.clock import Clock
from dilute.engine.encoding import Encoding, Outcome
from dilute.engine.menus import CELLS
from dilute.engine.pool import Pool
from dilute.engine.problem import Solution
from dilute.engine.quotas import Quotas
from mining.blocks import pack

_MOST_OPTIONS_PER_CELL = 128
_REQUIRED_CELLS_PER_SECOND = 1500  # more cannot even be encoded in the time


def solve_whole_table(
    pool: Pool, incumbent: Solution, clock: Clock, rng: np.random.Generator
) -> Outcome:
    """The outcome's proofs hold for the problem itself, not only for the model."""
    problem, exact = pool.problem, pool.problem.complete_menus
    free: dict[Cell, list[Option]] = {}
    for row, column in np.argwhere(problem.cells_with(problem.menus.allowed)).tolist():
        listed = list(islice(menu(problem, (row, column)), _MOST_OPTIONS_PER_CELL))
        exact &= len(listed) < _MOST_OPTIONS_PER_CELL
        if (held := decoys_held(problem, incumbent.release, (row, column))) and held not in listed:
            listed.append(held)
        if listed:
            free[row, column] = [option(problem, (row, column), decoys) for decoys in listed]
    waived = None
    if problem.budget and problem.thresholds.min_z:  # no cut can say that a z-test passes
        waived, exact = problem.unexpected(incumbent.release), False
    watched = pool.refreshed(incumbent.release, margin=3).watched
    encoding = Encoding(problem, incumbent, free, waived)
    outcome = encoding.solve(watched, clock, int(rng.integers(2**31)), workers=2)
    return outcome if exact else replace(outcome, proved=False, bound=math.inf, least_shortfall=0)


def solve_required_cells(
    pool: Pool, incumbent: Solution, clock: Clock, rng: np.random.Generator
) -> Outcome | None:
    """Hide only what the requirements count, since any release that meets them narrows to that.

    With a budget that does not follow, and the answer is None, as it is for too many cells.
    """
    problem, needs = pool.problem, pool.problem.quotas
    counted = problem.hideable & ((needs.row_need > 0)[:, None] | (needs.column_need > 0))
    if problem.budget or counted.sum() > _REQUIRED_CELLS_PER_SECOND * clock.left:
        return None
    allowed = problem.menus.allowed & pack(counted.T)[problem.original.column_of]
    unscored = np.zeros_like(problem.menus.weights)
    bare = replace(
        problem,
        menus=problem.menus._replace(objective=CELLS, weights=unscored, allowed=allowed),
        quotas=Quotas.none(*counted.shape)._replace(
            row_need=needs.row_need, column_need=needs.column_need
        ),
    )
    narrowed = problem.widened(problem.original.sup | (incumbent.release.sup & allowed))
    return solve_whole_table(replace(pool, problem=bare), bare.solution(narrowed), clock, rng)
