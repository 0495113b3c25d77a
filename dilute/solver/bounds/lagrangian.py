"""A proved upper bound, by Lagrangian relaxation of the cuts. docs/bounds.md has the argument.

Annealing and exact sweeps only look for good prices and discounts. The proof is the last sweep,
which holds them still, and is true whatever they are.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from dilute.clock import Clock
from dilute.problem.implications import none
from dilute.problem.problem import Problem
from dilute.solver.bounds import relaxation
from dilute.solver.bounds.row_search import MOST_COLUMNS, Effort
from dilute.solver.bounds.sweep import ExactSweep, visit_rows
from dilute.solver.cut_pool import CutPool
from dilute.solver.local_search.annealing import Annealing
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.local_search.warm_up import warm_up
from dilute.solver.params import BoundParams
from dilute.solver.state import SearchState
from mining.apriori import TooManyImplicationsError
from mining.blocks import NONE
from mining.compiled import Floats
from mining.counts import MISSES, count

_PER_STEP, _PER_CALL = 1.5e-9, 5e-5  # work
_ROUNDING = 1e-7  # more than a discount, in single precision, can stray outside 0 to 1
_SLACK_PER_HASTE = 0.2  # of a typical score; haste starts at 1, and grows while the proof is late
_STEPS_PER_CALL = 5_000_000  # between looks at the clock


def can_bound(problem: Problem, clock: Clock, params: BoundParams) -> bool:
    """Is a bound below the ceiling within reach?"""
    original = problem.original
    return (
        problem.objective.sign > 0
        and problem.floor is original  # a bound above one floor says nothing of the others
        and 1 < len(original.columns) <= MOST_COLUMNS
        and len(original.columns[-1].domain) * len(original.sup) ** 2 <= params.most_pairs
        and original.rows * len(original.columns) <= params.cells_per_second * clock.left
    )


def load_bound_kernels(problem: Problem) -> None:
    """Load the compiled sweep, which must not happen on the clock of a short run."""
    params = BoundParams()
    if can_bound(problem, Clock.work(math.inf), params):
        # Ranges would take a pass over the table.
        plain = replace(problem, formulation=replace(problem.formulation, ordered={}))
        first_row = np.zeros(1, np.int64)
        prove(relaxation.lay_out(plain, first_row, none(), np.empty(0)), Clock.work(1), params)


def lagrangian_bound(
    problem: Problem,
    clock: Clock,
    rng: np.random.Generator,
    params: BoundParams,
    searched: SearchState | None = None,
) -> float:
    """An upper bound on the objective under `problem.scores`, or infinity if time runs out.

    A finished search's release and prices are a far better start than none, when time is short.
    """
    mined = searched.pool.visited if searched else 0
    if mined >= params.mined_per_second * clock.left:
        return math.inf
    try:
        search = _anneal(problem, clock, rng, params, searched)
    except TooManyImplicationsError:  # a relaxed release is wider than any that the search mines
        return math.inf
    if not clock.left:
        return math.inf
    pool, kinds = search.pool, relaxation.row_kinds(problem)
    unpriced, priced = relaxation.unpriced_score(problem), pool.prices > 0
    sweep = relaxation.lay_out(problem, kinds, pool.watched[priced], pool.prices[priced])
    sweep_time = _time_for_a_sweep(sweep, clock, Effort(0.0, params.most_nodes))
    if (
        clock.left > (params.least_sweeps + params.proof_sweeps) * sweep_time
        and pool.origins[:, 0, MISSES].sum() <= params.most_discounts
    ):
        sweep = relaxation.lay_out(problem, kinds, pool.watched, pool.prices)
        sweep = relaxation.starting_at(search.release, sweep, problem, kinds, pool.watched)
        learn(sweep, pool.sizes, clock, params)
    return unpriced + prove(sweep, clock, params)


def _anneal(
    problem: Problem,
    clock: Clock,
    rng: np.random.Generator,
    params: BoundParams,
    searched: SearchState | None,
) -> LocalSearch:
    """Search within the convex hulls."""
    relaxed = relaxation.relaxed(problem)
    pool, start = CutPool.empty(relaxed, relaxed=True), problem.original
    if searched and not problem.budget:  # a budget might waive the cuts that the search kept
        start = problem.widened(start.sup | (searched.best.release.sup & relaxed.sets.allowed))
        watched = searched.pool.watched
        short = np.flatnonzero((watched[:, 4:] == NONE).all(axis=1))
        pool = pool.watching(watched[short, :4], count(start, watched[short]), start)
        pool.prices[:] = searched.pool.prices[short]
    search = LocalSearch(pool, start, rng, clock, params.search)
    span = clock.part(params.annealing_share)
    active = warm_up(search, span)
    for progress in Annealing(search, span.part(1), params.annealing_sweeps):
        active.update(search, progress)
    return search


def prove(sweep: ExactSweep, clock: Clock, params: BoundParams) -> float:
    """The bound at the base prices. Rows get slack if time is short, which only raises it."""
    cuts, rows = sweep.cuts, len(sweep.rows.place)
    cuts.stiffness[:] = 0
    total, done, haste, last_call = 0.0, 0, 1.0, clock.part(0.92)
    while done < rows:
        if not clock.left:
            return math.inf
        began, slack = clock.now, _SLACK_PER_HASTE * (haste - 1) * sweep.unit
        reached, earned = _visit(sweep, done, rows, clock, Effort(slack, params.most_nodes))
        needed = (clock.now - began) / (reached - done) * (rows - reached)
        lateness = np.clip(needed / max(last_call.left, 1e-9), 0.7, 8)
        total, done, haste = total + earned, reached, np.clip(haste * lateness**0.4, 1, 1e6)
    lines = cuts.hull
    room = np.maximum(lines.line_room, lines.support_room)
    room += lines.per_miss * np.maximum(cuts.surplus, 0)
    total += float(cuts.base_price @ room)
    return total + _ROUNDING * (abs(total) + float(cuts.base_price.sum() * sweep.rows.copies.sum()))


def _time_for_a_sweep(sweep: ExactSweep, clock: Clock, effort: Effort) -> float:
    """Judged by the leading rows, as the order is random."""
    rows, trial, done = len(sweep.rows.place), clock.part(0.02), 0
    while done == 0 or (trial.left and done < rows):
        done, _ = _visit(sweep, done, rows, clock, effort)
    return (clock.now - trial.start) * rows / done


def learn(sweep: ExactSweep, sizes: Floats, clock: Clock, params: BoundParams) -> None:
    """Move the prices and discounts against exact rows, until only the proof's time is left."""
    cuts, rows, lines = sweep.cuts, len(sweep.rows.place), sweep.cuts.hull
    unit_stiffness = sweep.unit / sizes / lines.scale**2
    span, visits, progress = clock.part(1), 0, 0.0
    prices, averaged = np.zeros_like(cuts.price), 0.0
    while progress < 1:
        stiffness, price_step, discount_step = (
            first * (last / first) ** progress
            for first, last in (params.stiffness, params.price_step, params.discount_step)
        )
        cuts.stiffness[:], first = stiffness * unit_stiffness, visits % rows
        end = min(first + rows // 4 + 1, rows)
        reached, _ = _visit(sweep, first, end, clock, Effort(0.0, params.most_nodes), discount_step)
        visits, share = visits + reached - first, (reached - first) / rows
        step = price_step * share * cuts.stiffness * cuts.excess
        np.maximum(cuts.base_price + step, 0, out=cuts.base_price)
        step = params.threshold_step * share * cuts.gain * cuts.surplus
        np.clip(cuts.threshold + step, 0, 1, out=cuts.threshold)
        if visits >= rows // 20:  # fewer would misjudge the pace
            span.end = clock.end - params.proof_sweeps * (clock.now - span.start) * rows / visits
        progress = max(span.progress, visits / rows / params.most_sweeps)
        if progress > 1 - params.averaged:
            prices, averaged = prices + share * cuts.price, averaged + share
    cuts.base_price[:] = prices / averaged


def _visit(
    sweep: ExactSweep,
    first: int,
    end: int,
    clock: Clock,
    effort: Effort,
    discount_step: float = 0.0,
) -> tuple[int, float]:
    reached, earned, steps = visit_rows(sweep, first, end, _STEPS_PER_CALL, effort, discount_step)
    clock.spend(_PER_CALL + _PER_STEP * steps)
    return reached, earned
