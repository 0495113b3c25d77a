"""A proved upper bound, by pricing the convex hulls of the limits.

For any prices, no valid release scores more than the priced room in the limits plus, for each
row, the most that it could earn alone. The local search only finds good prices; the proof is the
exact search of every distinct row. Leaving a limit out can only raise the result.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from dilute.engine import implications, limits
from dilute.engine.annealing import Schedule, anneal
from dilute.engine.best_row import ABSENT, DECOY, MEMBER, TRUE, Prices, Tree, bound_rows
from dilute.engine.clock import Clock
from dilute.engine.kernels import Octets
from dilute.engine.local_search import LocalSearch
from dilute.engine.menus import CELLS, UNCERTAINTY
from dilute.engine.pool import Pool
from dilute.engine.problem import Problem
from dilute.engine.quotas import Quotas
from dilute.engine.rehearsal import rehearse
from mining.apriori import stack
from mining.blocks import NONE
from mining.compiled import Codes, Floats, Ints
from mining.counts import count

_SCHEDULE = Schedule(stiffness=(3.0, 3.0), learning_rate=(2.0, 0.3), wall_from=1.0, loyalty=0.0)
_MOST_COLUMNS, _MOST_DESCRIPTORS = 18, 1000  # past these, rows are too hard
_ALWAYS_ROWS, _ROWS_PER_SECOND = 200_000, 20_000  # a longer table is tried only given the time
_PER_STEP = 2e-9  # work


def can_price(problem: Problem, clock: Clock) -> bool:
    """Is there hope of a bound below the ceiling? A z-test has no hull here."""
    original = problem.original
    return (
        problem.thresholds.min_z is None
        and problem.menus.objective != UNCERTAINTY
        and 1 < len(original.columns) <= _MOST_COLUMNS
        and len(original.sup) <= _MOST_DESCRIPTORS
        and original.rows <= max(_ALWAYS_ROWS, _ROWS_PER_SECOND * (clock.end - clock.start))
    )


def priced_bound(
    problem: Problem, clock: Clock, rng: np.random.Generator, most_sweeps: float = 1500
) -> float:
    """An upper bound on the objective, or infinity if time runs out."""
    ceilings = problem.scores(problem.original, ceiling=True)
    relaxed = _relaxed(problem, (ceilings * problem.hideable).max(axis=0))
    search = LocalSearch(Pool.empty(relaxed, relaxed=True), problem.original, rng, clock)
    opening = rehearse(search, _SCHEDULE, clock.part(0.08))
    anneal(search, clock.part(0.4), _SCHEDULE, [opening], most_sweeps)
    priced = search.pool.prices > 0
    from_sets = float(ceilings[~problem.hideable].sum())
    bound = bound_at(relaxed, search.pool.watched[priced], search.pool.prices[priced], clock)
    return bound + from_sets


def _relaxed(problem: Problem, scores: Floats) -> Problem:
    """Any one decoy earns a cell its best score, and only rules of up to three conditions count."""
    menus = problem.menus._replace(
        objective=CELLS, weights=scores, least_decoys=1, shaped=np.zeros_like(problem.menus.shaped)
    )
    return replace(
        problem,
        thresholds=replace(
            problem.thresholds, max_length=min(problem.thresholds.max_length or 3, 3)
        ),
        certain=implications.none(),
        menus=menus,
        quotas=Quotas.none(*menus.anchor.shape),
    )


def bound_at(problem: Problem, priced: Codes, prices: Floats, clock: Clock) -> float:
    """The bound that the given prices on uncovered implications prove, for counting cells."""
    if not clock.left:
        return math.inf
    per_hit, per_miss, room = limits.hull(problem.limits, count(problem.original, priced, z=False))
    order, tariff = _in_branching_order(problem, priced, prices * per_hit, prices * per_miss)
    rows, copies = _distinct_rows(problem)
    tree, bounds = Tree.empty(tariff), np.empty(len(rows))
    most_nodes, done, chunk, last_call = 3000, 0, 4, clock.part(0.95)
    while done < len(rows):
        if not clock.left:
            return math.inf
        began, span = clock.now, slice(done, done + chunk)
        roles = _roles(problem, rows[span], order)
        clock.spend(_PER_STEP * bound_rows(tariff, roles, most_nodes, tree, bounds[span]))
        done, took = done + chunk, max(clock.now - began, 1e-6)
        pace = last_call.left / (took / chunk * max(len(rows) - done, 1))
        most_nodes = int(np.clip(most_nodes * np.clip(pace, 0.5, 1.5), 1, 300_000))
        chunk = int(np.clip(chunk * 0.02 / took, 1, 2 * chunk))
    total = float(prices @ room + bounds @ copies)
    return total + 1e-9 * (abs(total) + float(prices.sum()) * problem.original.rows)  # rounding


def _in_branching_order(
    problem: Problem, priced: Codes, per_hit: Floats, per_miss: Floats
) -> tuple[Ints, Prices]:
    """Renumber the descriptors so that the columns with most at stake are decided first."""
    original = problem.original
    padded = stack([priced, np.empty((0, 4), np.int32)])
    present = padded != NONE
    weights = np.broadcast_to((per_hit + per_miss)[:, None], padded.shape)[present]
    at_stake = np.bincount(original.column_of[padded[present]], weights, len(original.columns))
    columns = np.append(np.argsort(-at_stake[:-1], kind="stable"), len(at_stake) - 1)
    order = np.concatenate([np.r_[original.span(column)] for column in columns])
    renumbered = np.append(np.argsort(order), NONE)[padded].astype(np.int32)
    renumbered[:, 1:].sort(axis=1)
    sizes = np.diff(original.starts)[columns]
    column_of = np.repeat(np.arange(len(columns)), sizes)
    starts, scores = np.r_[0, np.cumsum(sizes)], problem.menus.weights[columns]
    return order, Prices(starts, column_of, scores, renumbered, per_hit, per_miss)


def _distinct_rows(problem: Problem) -> tuple[Ints, Ints]:
    """One row of each kind, and its copies. The order stays random, so a few set the pace."""
    codes = pd.DataFrame(dict(enumerate(column.codes for column in problem.original.columns)))
    kinds = codes.groupby(list(codes), sort=False).ngroup().to_numpy()
    _, rows, copies = np.unique(kinds, return_index=True, return_counts=True)
    return rows, copies


def _roles(problem: Problem, rows: Ints, descriptors: Ints) -> Octets:
    """`[row, descriptor]`, for those given."""
    original, rows = problem.original, rows[:, None]
    inf, sup, allowed = (
        (bits[descriptors, rows // 64] >> (rows % 64).astype(np.uint64) & 1).astype(np.bool_)
        for bits in (original.inf, original.sup, problem.menus.allowed)
    )
    hides = allowed & problem.hideable[rows, original.column_of[descriptors]]
    return np.select([inf, sup, hides], [TRUE, MEMBER, DECOY], ABSENT).astype(np.uint8, order="C")
