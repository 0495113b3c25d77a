"""A proved upper bound, by Lagrangian relaxation of the convex hulls of the cuts.

For any prices, no valid release scores more than the priced room in the cuts plus, for each row,
the most that it could earn alone. The local search only finds good prices; the proof is the exact
search of every distinct row. Leaving a cut out can only raise the result.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from dilute.clock import Clock
from dilute.problem.problem import Problem
from dilute.solver import linearisation
from dilute.solver.bounds.best_row import ABSENT, DECOY, MEMBER, TRUE, Prices, Tree, bound_rows
from dilute.solver.cut_pool import CutPool
from dilute.solver.local_search.annealing import Annealing
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.local_search.warm_up import warm_up
from dilute.solver.params import BoundParams
from mining.apriori import stack
from mining.blocks import NONE
from mining.compiled import Codes, Floats, Ints, Octets
from mining.counts import count

_PER_STEP = 2e-9  # work


def can_bound(problem: Problem, clock: Clock, params: BoundParams) -> bool:
    """Is a bound below the ceiling within reach? A z-test has no hull here."""
    original, seconds = problem.original, clock.end - clock.start
    return (
        problem.thresholds.min_z is None
        and not problem.objective.refits
        and problem.objective.sign > 0
        and 1 < len(original.columns) <= params.most_columns
        and len(original.sup) <= params.most_descriptors
        and original.rows <= max(params.always_rows, params.rows_per_second * seconds)
    )


def lagrangian_bound(
    problem: Problem, clock: Clock, rng: np.random.Generator, params: BoundParams
) -> float:
    """An upper bound on the objective, or infinity if time runs out."""
    ceilings, hideable = problem.cell_ceilings(problem.scores), problem.hidden(problem.widest)
    relaxed = _relaxed(problem, (ceilings * hideable).max(axis=0))
    pool = CutPool.empty(relaxed, relaxed=True)
    search = LocalSearch(pool, problem.original, rng, clock, params.search)
    active = warm_up(search, clock)
    for progress in Annealing(search, clock.part(params.pricing_share), params.most_sweeps):
        active.update(search, progress)
    priced = search.pool.prices > 0
    bound = bound_at(relaxed, search.pool.watched[priced], search.pool.prices[priced], clock)
    return bound + float(ceilings[~hideable].sum())


def _relaxed(problem: Problem, weights: Floats) -> Problem:
    """Any one decoy earns a cell its best score, and only rules of up to three conditions count."""
    original, allowed = problem.original, problem.sets.allowed.copy()
    for place in problem.formulation.ordered:  # every range holds a neighbour of the true value
        inf = np.pad(original.inf[original.span(place)], ((1, 1), (0, 0)))
        allowed[original.span(place)] &= inf[:-2] | inf[2:]
    unshaped = np.zeros_like(problem.sets.shaped)
    longest = min(problem.thresholds.max_length or 3, 3)
    return replace(
        problem,
        thresholds=replace(problem.thresholds, max_length=longest),
        sets=problem.sets._replace(allowed=allowed, least_decoys=1, shaped=unshaped),
        scores=problem.scores._replace(weights=weights, per_cell=1.0, per_bit=0.0),
        quotas=problem.quotas.dropped(),
    )


def bound_at(problem: Problem, priced: Codes, prices: Floats, clock: Clock) -> float:
    """The bound that the given prices on uncovered implications prove, for counting cells."""
    if not clock.left:
        return math.inf
    per_hit, per_miss, room = linearisation.hull(
        problem.cutoffs, count(problem.original, priced, z=False)
    )
    order, row_prices = _in_branching_order(problem, priced, prices * per_hit, prices * per_miss)
    rows, copies = _distinct_rows(problem)
    tree, bounds = Tree.empty(row_prices), np.empty(len(rows))
    most_nodes, done, chunk, last_call = 3000, 0, 4, clock.part(0.95)
    while done < len(rows):
        if not clock.left:
            return math.inf
        began, span = clock.now, slice(done, done + chunk)
        roles = _roles(problem, rows[span], order, row_prices.starts)
        clock.spend(_PER_STEP * bound_rows(row_prices, roles, most_nodes, tree, bounds[span]))
        done, took = done + chunk, max(clock.now - began, 1e-6)
        pace = last_call.left / (took / chunk * max(len(rows) - done, 1))
        most_nodes = int(np.clip(most_nodes * np.clip(pace, 0.5, 1.5), 1, 300_000))
        chunk = int(np.clip(chunk * 0.02 / took, 1, 2 * chunk))
    total = float(prices @ room + bounds @ copies)
    return total + 1e-9 * (abs(total) + float(prices.sum()) * problem.original.rows)  # rounding


def _in_branching_order(
    problem: Problem, priced: Codes, per_hit: Floats, per_miss: Floats
) -> tuple[Ints, Prices]:
    """Renumber the descriptors so that the columns of the costliest cuts are decided first."""
    original = problem.original
    padded = stack([priced, np.empty((0, 4), np.int32)])
    present = padded != NONE
    weights = np.broadcast_to((per_hit + per_miss)[:, None], padded.shape)[present]
    importance = np.bincount(original.column_of[padded[present]], weights, len(original.columns))
    columns = np.append(np.argsort(-importance[:-1], kind="stable"), len(importance) - 1)
    order = np.concatenate([np.r_[original.span(column)] for column in columns])
    renumbered = np.append(np.argsort(order), NONE)[padded].astype(np.int32)
    renumbered[:, 1:].sort(axis=1)
    sizes = np.diff(original.starts)[columns]
    column_of = np.repeat(np.arange(len(columns)), sizes)
    starts, scores = np.r_[0, np.cumsum(sizes)], problem.scores.weights[columns]
    return order, Prices(starts, column_of, scores, renumbered, per_hit, per_miss)


def _distinct_rows(problem: Problem) -> tuple[Ints, Ints]:
    """One of each distinct row, and its copies. The order stays random, so a few set the pace."""
    codes = pd.DataFrame(dict(enumerate(column.codes for column in problem.original.columns)))
    numbers = codes.groupby(list(codes), sort=False).ngroup().to_numpy()
    _, rows, copies = np.unique(numbers, return_index=True, return_counts=True)
    return rows, copies


def _roles(problem: Problem, rows: Ints, descriptors: Ints, starts: Ints) -> Octets:
    """`[row, descriptor]`, for those given."""
    original, rows = problem.original, rows[:, None]
    inf, sup, allowed = (
        (bits[descriptors, rows // 64] >> (rows % 64).astype(np.uint64) & 1).astype(np.bool_)
        for bits in (original.inf, original.sup, problem.sets.allowed)
    )
    single = np.bitwise_or.reduceat(inf, starts[:-1], axis=1)
    hides = allowed & np.repeat(single, np.diff(starts), axis=1)
    return np.select([inf, sup, hides], [TRUE, MEMBER, DECOY], ABSENT).astype(np.uint8, order="C")
