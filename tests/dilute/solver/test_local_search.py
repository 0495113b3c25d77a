"""What the kernels believe about a release, against counting it afresh."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from dilute.clock import Clock
from dilute.problem.constraints import KeepCertain, Ranges
from dilute.solver.cores import Cores
from dilute.solver.cut_pool import CutPool
from dilute.solver.local_search.annealing import stage_at
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.params import SearchParams
from mining.counts import count
from tests.optimizing import problem_of
from tests.widenings import planted_case

PARAMS = SearchParams()
PROBLEMS = {
    "cells": lambda: problem_of(planted_case(0)),
    "ranges": lambda: problem_of(planted_case(1), "bits", [Ranges("c2", 4)]),
    "certain rules": lambda: problem_of(planted_case(2), constraints=[KeepCertain()]),
    "long rules": lambda: problem_of(planted_case(3, 150, (2, 3, 2, 2, 2, 2), max_length=None)),
    "accuracy 1": lambda: problem_of(planted_case(4, accuracy=Fraction(1))),
}


def search_under_way(problem, progress, cores=None):
    rng, stage = np.random.default_rng(0), stage_at(PARAMS.schedule, problem, progress)
    search = LocalSearch(CutPool.empty(problem), problem.floor, rng, Clock.work(9), PARAMS, cores)
    while search.sweeps < 4:
        search.advance(stage, 0.25)
    search.refresh(stage.margin)
    return search, stage


def recounted(search):
    pool = search.pool
    return pool.watching(pool.watched, count(search.release, pool.watched), search.release).excess


def penalty(excess, prices, stiffness, exact):
    lagrangian = np.maximum(prices + stiffness * excess, 0) ** 2 / (2 * stiffness)
    return (lagrangian + exact * (1 + excess) * (excess > 0)).sum()


@pytest.mark.parametrize("progress", [0.3, 0.9])
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_predicted_cost_of_moves_is_the_recomputed_one(name, progress):
    search, stage = search_under_way(PROBLEMS[name](), progress)
    stage = replace(stage, moves=stage.moves._replace(temperature=0.3))  # so that much moves
    terms = search.pool.prices.copy(), stage.stiffness / search.pool.sizes, stage.exact_penalty
    before, start, predicted = recounted(search), search.release.sup.copy(), search.predicted_rise
    search.advance(stage, 1, mine=False)
    assert (search.release.sup != start).any()
    assert search.pool.excess == pytest.approx(recounted(search), abs=1e-3)
    rise = penalty(recounted(search), *terms) - penalty(before, *terms)
    assert search.predicted_rise - predicted == pytest.approx(rise, rel=1e-3, abs=1e-2)
    assert abs(rise) > 0.1


@pytest.mark.parametrize("count_of_cores", [2, 5])
def test_threads_that_share_the_rows_keep_the_true_counts(count_of_cores):
    problem = problem_of(planted_case(0, rows=700))
    with Cores(count_of_cores) as cores:
        search, stage = search_under_way(problem, 0.3, cores)
        for _ in range(4):
            search.advance(stage, 0.25, mine=False)
    assert search.pool.excess == pytest.approx(recounted(search), abs=1e-2)
    assert search.hidden_cells == problem.hidden(problem.widened(search.release.sup)).sum()
    assert (search.release.inf == problem.widened(search.release.sup).inf).all()
