"""Learning prices on a sample of the rows, where a sweep is cheap, before meeting the rest.

Without prices, the first rows of a long table take all the room in the limits, and the few sweeps
that there is time for go on taking it back.
"""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from dilute.engine import implications
from dilute.engine.annealing import Schedule, anneal
from dilute.engine.clock import Clock
from dilute.engine.local_search import LocalSearch
from dilute.engine.opening import Opening
from dilute.engine.pool import Pool
from dilute.engine.problem import Problem
from mining.blocks import Blocks

_FACTOR = 8  # rows of a table for each of its sample
_LEAST_ROWS, _LEAST_HITS = 320, 12  # for a sample to be telling
_TRIAL_SWEEPS, _TRIAL_END = 40, 0.5  # a sample's part of the schedule
_EARLY = 0.2  # the point in the schedule at which first sweeps are made


def rehearse(search: LocalSearch, schedule: Schedule, clock: Clock) -> Opening:
    """Give a search its first prices: from a sample if that can be, or else by starting slowly.

    The opening must go on reviewing the search, in case there was no time to finish it.
    """
    opening = Opening(search)
    _rehearse(search, schedule, opening, clock)
    return opening


def _rehearse(search: LocalSearch, schedule: Schedule, opening: Opening, clock: Clock) -> None:
    problem = search.pool.problem
    rows, early = problem.original.rows // _FACTOR // 64 * 64, schedule.at(problem, _EARLY)
    telling = rows >= _LEAST_ROWS and problem.limits.least_hits >= _LEAST_HITS * _FACTOR
    if search.hidden_cells or not telling:
        opening.apply(search)
        while clock.left and not opening.done:
            search.advance(early, 0.25)
            opening(search, 0.0)
        return
    sample = _sample(problem, search, rows)
    pool = Pool.empty(sample, relaxed=search.pool.relaxed or _starts_convex(problem))
    trial = LocalSearch(pool, sample.original, search.rng, search.clock, search.second_core)
    _rehearse(trial, schedule, opening, clock.part(0.5))
    reviews = [lambda trial, _progress: opening(trial, 0.0)]
    anneal(trial, clock.part(1), schedule, reviews, _TRIAL_SWEEPS, _TRIAL_END)
    opening.apply(search)
    search.follow(trial.pool, early)
    opening.apply(search)


def _starts_convex(problem: Problem) -> bool:
    """Should this table's sample be searched within the convex hulls of the limits?

    A limit holds by low support or by low accuracy, and the search keeps to whichever way it meets
    first. Hulls choose better, but their prices need a larger sample to correct them. A z-test or a
    budget leaves no useful hull.
    """
    return problem.whole is not None and problem.thresholds.min_z is None and not problem.budget


def _sample(problem: Problem, search: LocalSearch, rows: int) -> Problem:
    """The leading rows, which are in random order."""
    original, menus, quotas = problem.original, search.menus, problem.quotas
    inf, sup, allowed = (
        np.ascontiguousarray(bits[:, : rows // 64])
        for bits in (original.inf, original.sup, menus.allowed)
    )
    return replace(
        problem,
        original=Blocks(tuple(c.take(np.arange(rows)) for c in original.columns), inf, sup),
        whole=problem.whole or original,
        certain=implications.none(),
        menus=menus._replace(
            anchor=menus.anchor[:rows], allowed=allowed, profile=menus.profile[:rows]
        ),
        quotas=quotas._replace(
            row_need=quotas.row_need[:rows],
            column_need=quotas.column_need * rows // original.rows,
            column_wish=quotas.column_wish * rows // original.rows,
        ),
        thresholds=replace(problem.thresholds, min_z=_scaled_z(problem, rows)),
    )


def _scaled_z(problem: Problem, rows: int) -> Fraction | None:
    """z grows with the root of the row count."""
    if problem.thresholds.min_z is None:
        return None
    scaled = float(problem.thresholds.min_z) * math.sqrt(rows / problem.original.rows)
    return Fraction(math.ceil(1000 * scaled), 1000)
