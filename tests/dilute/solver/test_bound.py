"""The priced bound, against all widenings of the table and of each row."""

import math
import random
from itertools import product

import numpy as np
import pytest

from dilute.clock import Clock
from dilute.solver.bounds.lagrangian import bound_at, priced_bound
from dilute.solver.linearisation import hull
from mining.counts import count
from tests import widenings
from tests.optimizing import codes_of, problem_of
from tests.widenings import Wishes, planted_case, random_case


def uncovered(case):
    rules = case.rules()
    return [
        (condition, decision)
        for condition, decision in case.implications
        if not any(c <= condition and d == decision for c, d in rules)
    ]


def hits_and_misses(case, totals, chosen):
    """In the best case, for the chosen implications."""
    totals = totals[..., [case.implications.index(implication) for implication in chosen], :]
    return totals[..., 0] + totals[..., 3], totals[..., 1]


def hull_of(problem, chosen):
    return hull(problem.cutoffs, count(problem.original, codes_of(problem, chosen), z=False))


def random_prices(seed, case):
    rng, chosen = random.Random(seed), uncovered(case)
    scale, share = rng.choice([0.1, 0.5, 3]), rng.choice([0.2, 1])
    return chosen, np.array([scale * rng.random() * (rng.random() < share) for _ in chosen])


def priced_by_brute_force(case, problem, chosen, prices):
    per_hit, per_miss, room = hull_of(problem, chosen)
    total = prices @ room
    for row in case.rows:
        menus = (
            widenings.supersets(cell, domain) if len(cell) == 1 else [cell]
            for cell, domain in zip(row, case.domains, strict=True)
        )
        widened = list(product(*menus))
        hits, misses = hits_and_misses(case, case.counts(widened), chosen)
        scores = (widenings.sizes_of(widened) > widenings.sizes_of([row])) @ problem.scores.weights
        total += (scores - (per_hit * hits - per_miss * misses) @ prices).max()
    return total


@pytest.mark.parametrize("seed", range(24))
def test_every_valid_release_lies_within_the_hull(seed):
    case = random_case(seed)
    chosen = uncovered(case)
    per_hit, per_miss, room = hull_of(problem_of(case), chosen)
    hits, misses = hits_and_misses(case, widenings.releases(case).totals, chosen)
    assert (per_hit * hits - per_miss * misses <= room + 1e-9).all()


@pytest.mark.parametrize("seed", range(24))
def test_any_prices_bound_the_optimum(seed):
    case = random_case(seed)
    problem, best = problem_of(case), widenings.optimum(case, Wishes())
    for draw in range(10):
        chosen, prices = random_prices(draw, case)
        assert bound_at(problem, codes_of(problem, chosen), prices, Clock.work(10)) >= best


@pytest.mark.parametrize("seed", range(16))
def test_each_row_is_priced_exactly(seed):
    sizes = [(3, 2), (3, 3, 2, 3), (2, 3, 2, 2, 2), (2, 2, 2, 2, 2, 2)][seed // 4]
    case = random_case(seed, sizes=sizes, most=2**99, max_length=min(3, len(sizes) - 1))
    problem = problem_of(case, weights={"c0": 0.3, "d": 2})
    chosen, prices = random_prices(seed, case)
    bound = bound_at(problem, codes_of(problem, chosen), prices, Clock.work(10))
    assert bound == pytest.approx(priced_by_brute_force(case, problem, chosen, prices), abs=1e-4)


def test_no_time_proves_nothing():
    case = random_case(0)
    problem, (chosen, prices) = problem_of(case), random_prices(0, case)
    assert bound_at(problem, codes_of(problem, chosen), prices, Clock.work(0)) == math.inf


@pytest.mark.parametrize(
    "wishes", [Wishes(), Wishes("bits"), Wishes(budget=1), Wishes(min_set=3, keep_certain=True)]
)
def test_searched_prices_give_a_true_bound(wishes):
    brief = {n: getattr(wishes, n) for n in ("objective", "budget", "min_set", "keep_certain")}
    beats_ceiling = False
    for seed in range(8):
        case = random_case(seed)
        problem = problem_of(case, **brief)
        bound = priced_bound(problem, Clock.work(10), np.random.default_rng(seed), most_sweeps=40)
        assert widenings.optimum(case, wishes) - 1e-6 <= bound < math.inf
        beats_ceiling |= bound < problem.ceiling() - 0.01
    assert beats_ceiling


def test_a_long_table_with_a_budget_prices_only_what_cannot_be_waived(monkeypatch):
    """Its first prices come from a sample, whose pool must be relaxed too."""
    case = planted_case(0, rows=2600, wide=0)
    problem = problem_of(case, budget=5)
    priced = []
    monkeypatch.setattr(bound, "bound_at", lambda _, limits, *rest: priced.append(limits) or 0.0)
    bound.priced_bound(problem, Clock.work(1), np.random.default_rng(0))
    assert len(priced[0]) and problem.displacing(priced[0]).all()
