"""The Lagrangian bound, against all widenings of the table and of each row."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import count, product

import numpy as np
import pytest

from dilute.clock import Clock, Until
from dilute.problem.constraints import Hierarchy, KeepColumn, MinSetSize, Ranges
from dilute.solver.bounds import lagrangian, relaxation
from dilute.solver.bounds.lagrangian import lagrangian_bound, prove
from dilute.solver.bounds.row_search import Effort
from dilute.solver.bounds.sweep import visit_rows
from dilute.solver.cores import Cores
from dilute.solver.linearisation import hull
from dilute.solver.params import BoundParams, SolveParams
from dilute.solver.phases import Phases
from dilute.solver.solve import solve
from dilute.solver.state import SearchState
from mining.thresholds import Thresholds
from tests import widenings
from tests.optimizing import codes_of, problem_of
from tests.widenings import Wishes, planted_case, random_case

BRIEF = BoundParams(annealing_sweeps=10, most_sweeps=15)


def uncovered(case):
    rules = case.rules()
    return [
        (condition, decision)
        for condition, decision in case.implications
        if len(condition) <= 3 and not any(c <= condition and d == decision for c, d in rules)
    ]


def hits_and_misses(case, rows, chosen):
    """`[row, implication]`, in the best case."""
    counts = case.counts(rows)[:, [case.implications.index(each) for each in chosen]]
    return counts[..., 0] + counts[..., 3], counts[..., 1]


def priced_at_random(seed, case, problem):
    """Any prices, and a discount of its own for each miss, as `[row, implication]`."""
    rng, chosen = np.random.default_rng(seed), uncovered(case)
    prices = rng.choice([0.1, 0.5, 3]) * rng.random(len(chosen))
    prices *= rng.random(len(chosen)) < rng.choice([0.2, 1])
    codes, kinds = codes_of(problem, chosen), np.arange(len(case.rows))
    sweep = relaxation.lay_out(problem, kinds, codes, prices)
    sweep = relaxation.starting_at(problem.original, sweep, problem, kinds, codes)
    cuts, missed = sweep.cuts, hits_and_misses(case, case.rows, chosen)[1] > 0
    changes = (rng.random(missed.shape) - cuts.hull.discount) * missed * (cuts.gain > 0)
    sweep.solutions.changes[:], cuts.surplus[:] = changes[missed], changes.sum(axis=0)
    return sweep, chosen, (cuts.hull.discount + changes) * missed


def priced_by_brute_force(case, problem, cuts, chosen, discounts):
    per_hit, per_miss, line_room, support_room, _ = cuts.hull
    total = cuts.base_price @ np.maximum(support_room, line_room + per_miss * discounts.sum(axis=0))
    for row, discount in zip(case.rows, discounts, strict=True):
        menus = (
            widenings.supersets(cell, domain) if len(cell) == 1 else [cell]
            for cell, domain in zip(row, case.domains, strict=True)
        )
        widened = list(product(*menus))
        hits, misses = hits_and_misses(case, widened, chosen)
        scores = (widenings.sizes_of(widened) > widenings.sizes_of([row])) @ problem.scores.weights
        costs = (per_hit * hits - per_miss * (1 - discount) * misses) @ cuts.base_price
        total += (scores - costs).max()
    return total


def searched(problem):
    phases = Phases(SearchState.at_floor(problem), np.random.default_rng(0), SolveParams(), Cores())
    phases.search_locally(Clock.work(0.2), 20)
    return phases.state


def searched_bound(problem, seed=0, work=10, params=BRIEF):
    return lagrangian_bound(problem, Clock.work(work), np.random.default_rng(seed), params)


@pytest.mark.parametrize("min_z", [None, Fraction(1, 2), Fraction(2)])
@pytest.mark.parametrize("accuracy", ["0", "0.6", "0.9", "1"])
def test_all_counts_that_fail_the_thresholds_take_a_way_out(accuracy, min_z):
    rows, rng = 60, random.Random(0)
    case = widenings.Case(((),) * rows, Fraction("0.1"), Fraction(accuracy), min_z=min_z)
    cutoffs = Thresholds(case.support, case.accuracy, min_z).cutoffs(rows)
    for decided in range(1, rows + 1):
        least, most = rng.randint(0, min(decided, 9)), rng.randint(0, rows - decided)
        cut = hull(cutoffs, np.array([[least, most, decided - least, 0]]))
        hits, misses = np.mgrid[least : rows + 1, : most + 1].reshape(2, -1)
        totals = np.column_stack([hits, misses, np.full_like(hits, decided), 0 * hits])
        fails = ~case.possible(totals) & (hits <= (decided if min_z else rows))
        by_line = cut.per_hit * hits - cut.per_miss * misses <= cut.line_room + 1e-9
        by_support = (least < 6) & (cut.per_hit * hits <= cut.support_room + 1e-9)
        assert (by_line | by_support)[fails].all()
        assert (cut.excess(totals) <= 1e-9)[fails].all()


@pytest.mark.parametrize("seed", range(12))
def test_any_prices_and_discounts_bound_the_optimum(seed):
    case = random_case(seed, most=5000, min_z=Fraction(1, 2) if seed % 3 == 0 else None)
    problem, best = problem_of(case), widenings.optimum(case, Wishes())
    for draw in range(5):
        sweep, _, _ = priced_at_random(draw, case, problem)
        bound = relaxation.unpriced_score(problem) + prove(sweep, Clock.work(10), BRIEF)
        assert bound >= best


@pytest.mark.parametrize("seed", range(16))
def test_each_row_is_priced_exactly_or_with_less_effort_too_high(seed):
    sizes = [(3, 2), (3, 3, 2, 3), (2, 3, 2, 2, 2), (2, 2, 2, 2, 2, 2)][seed // 4]
    case = random_case(seed, sizes=sizes, most=2**99, max_length=min(3, len(sizes) - 1))
    problem = problem_of(case, weights={"c0": 0.3, "d": 2})
    sweep, chosen, discounts = priced_at_random(seed, case, problem)
    exact = priced_by_brute_force(case, problem, sweep.cuts, chosen, discounts)
    assert exact <= prove(sweep, Clock.work(10), BRIEF) <= exact + 1e-3
    rows, at_best = len(case.rows), None
    for slack, nodes in (0.0, 999), (0.4, 999), (5.0, 999), (0.0, 1), (0.0, 6):
        _, earned, _ = visit_rows(sweep, 0, rows, 10**9, Effort(slack, nodes), 0.0)
        at_best = earned if at_best is None else at_best
        assert (
            at_best - 1e-9 <= earned <= at_best + (rows * slack + 1e-9 if nodes > 9 else math.inf)
        )


def test_learning_keeps_count_of_excesses_and_discounts():
    """The proof rests on `surplus`, and the prices on `excess`."""
    case = planted_case(0, rows=60, sizes=(2, 3, 2, 2), support=Fraction("0.15"))
    problem, chosen = problem_of(case), uncovered(case)
    codes, kinds = codes_of(problem, chosen), relaxation.row_kinds(problem)
    sweep = relaxation.lay_out(problem, kinds, codes, np.zeros(len(chosen)))
    sweep = relaxation.starting_at(problem.original, sweep, problem, kinds, codes)
    lagrangian.learn(sweep, np.full(len(chosen), 10.0), Clock.work(10), BRIEF)
    cuts, rows, (members, first_miss, changes) = sweep.cuts, sweep.rows, sweep.solutions
    missed = hits_and_misses(case, [case.rows[i] for i in rows.place], chosen)[1] > 0
    moved = np.zeros(missed.shape)
    moved[missed] = changes[: first_miss[-1]]
    assert moved.any() and rows.copies.max() > 1
    assert cuts.surplus == pytest.approx(rows.copies @ moved, abs=1e-9)
    column_of, taken = problem.original.column_of, [rows.descriptor[row] for row in members]
    value = np.concatenate([column.domain for column in problem.original.columns])
    widened = [tuple(frozenset(value[t[column_of[t] == c]]) for c in range(4)) for t in taken]
    hits, misses = hits_and_misses(case, widened, chosen)
    per_hit, per_miss, line_room, support_room, discount = cuts.hull
    used = rows.copies @ (per_hit * hits - per_miss * (1 - discount - moved) * misses)
    assert cuts.excess == pytest.approx(used - np.maximum(line_room, support_room), abs=1e-6)


GROUPS = frozenset("01"), frozenset("012")
THREE_VALUES = {"sizes": (3, 2, 2), "wide": 0}
VARIANTS = {
    "cells": (Wishes(), (), {}),
    "bits": (Wishes("bits", weight=(("c0", 2.5),)), (), {}),
    "budget": (Wishes(budget=1), (), {"sizes": (2, 2, 2), "max_length": 2}),
    "z": (Wishes(), (), {"min_z": Fraction(1, 2)}),
    "long rules": (Wishes(), (), {"sizes": (2,) * 5, "max_length": None, "wide": 0.3}),
    "large sets": (Wishes(min_set=3, keep=("d",)), (MinSetSize(3), KeepColumn("d")), THREE_VALUES),
    "ranges": (
        Wishes("bits", shapes=(("c0", widenings.ranges("012")),)),
        (Ranges("c0", 3),),
        THREE_VALUES,
    ),
    "hierarchy": (
        Wishes("bits", shapes=(("c0", GROUPS),)),
        (Hierarchy("c0", GROUPS),),
        THREE_VALUES,
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_searched_prices_give_a_true_bound(variant):
    wishes, constraints, table = VARIANTS[variant]
    beats_ceiling = False
    for seed in (0, 2, 9, 11):  # in these, a column of three values uses them all
        case = random_case(seed, most=5000, **table)
        problem = problem_of(
            case, wishes.objective, constraints, wishes.budget, dict(wishes.weight)
        )
        bound = searched_bound(problem, seed)
        assert widenings.optimum(case, wishes) <= bound < math.inf
        beats_ceiling |= bound < problem.ceiling(problem.scores) - 0.01
    assert beats_ceiling


@pytest.mark.parametrize("seed", range(6))
def test_a_bound_on_a_readers_scores_holds_for_sets_of_any_size(seed):
    case = random_case(seed, sizes=(3, 2), wide=0, most=40_000, support=Fraction("0.4"))
    problem, rng = problem_of(case, "uncertainty"), np.random.default_rng(seed)
    size, starts = len(problem.original.sup), problem.original.starts
    odds = rng.choice([0.125, 1, 1, 5], (len(case.rows), size)).astype(np.float32)
    profile = np.repeat(size * np.arange(len(case.rows), dtype=np.int32)[:, None], 2, axis=1)
    scores = problem.scores._replace(profile=profile, odds=odds.ravel(), per_row=0.1)

    def score(index, row):
        hidden = [
            sum(odds[index, starts[c] + case.domains[c].index(v)] for v in cell - before)
            for c, (before, cell) in enumerate(zip(case.rows[index], row, strict=True))
            if cell != before
        ]
        return sum(0.2 + 0.8 * o / (1 + o) for o in hidden) + 0.1 * bool(hidden)

    earned, totals = np.zeros(1), np.zeros((1, len(case.implications), 7), np.int16)
    for index, row in enumerate(case.rows):
        widened = list(product(*map(widenings.supersets, row, case.domains)))
        earned = np.add.outer(earned, [score(index, each) for each in widened]).ravel()
        totals = (totals[:, None] + case.counts(widened)).reshape(-1, *totals.shape[1:])
    forbidden = [case.implications.index(each) for each in uncovered(case)]
    best = earned[~case.possible(totals[:, forbidden]).any(axis=1)].max()
    scored = replace(problem, scores=scores)
    assert best <= searched_bound(scored, seed) + 1e-6
    kinds = relaxation.row_kinds(scored)
    assert len(set(kinds)) == len(case.rows)  # equal cells, other odds
    no_cuts = relaxation.lay_out(scored, kinds, codes_of(problem, []), np.empty(0))
    free = relaxation.unpriced_score(scored) + prove(no_cuts, Clock.work(1), BRIEF)
    assert free == pytest.approx(earned.max())


def test_under_a_z_test_decisions_are_hidden_for_nothing():
    case = random_case(0, wide=0, min_z=Fraction(1, 2))
    assert relaxation.unpriced_score(problem_of(case)) == len(case.rows)


@pytest.fixture(scope="module")
def planted():
    return planted_case(0, rows=150, support=Fraction("0.08"))


def test_a_bound_is_true_or_absent_wherever_the_time_ends(planted):
    problem = problem_of(planted)
    reached = solve(problem, Clock.work(0.05), 0).best.objective
    for looks in (0, 3, 10, 30, 100, 300):
        clock = Clock.seconds(looks, count().__next__)
        bound = lagrangian_bound(problem, clock, np.random.default_rng(0), BRIEF)
        assert bound >= reached and (looks > 0 or bound == math.inf)
    assert bound < math.inf


def test_a_relaxation_too_large_to_mine_proves_nothing(planted, monkeypatch):
    problem = problem_of(planted)
    monkeypatch.setattr("mining.apriori.MAX_CANDIDATES", 1)
    assert searched_bound(problem) == math.inf


def test_discounts_by_row_beat_the_convex_hull(planted):
    problem, params = problem_of(planted), replace(BRIEF, most_sweeps=60)
    even = searched_bound(problem, params=replace(params, discount_step=(1e-9, 1e-9)))
    assert searched_bound(problem, params=params) < 0.995 * even


@pytest.mark.parametrize(
    ("objective", "until", "work"),
    [("cells", Until.CONVERGED, 60), ("uncertainty", Until.END, 0.2)],
)
def test_a_run_is_bounded_once_its_length_and_scores_are_known(planted, objective, until, work):
    solved = solve(problem_of(planted, objective), replace(Clock.work(work), until=until), 0)
    assert not solved.bound_is_trivial
    assert solved.best.objective <= solved.bound


@pytest.mark.parametrize("variant", ["budget", "z", "long rules", "ranges"])
def test_a_bound_that_starts_from_a_search_is_true(variant):
    wishes, constraints, table = VARIANTS[variant]
    for seed in (2, 9):
        case, rng = random_case(seed, most=5000, **table), np.random.default_rng(seed)
        problem = problem_of(case, wishes.objective, constraints, wishes.budget)
        bound = lagrangian_bound(problem, Clock.work(1), rng, BRIEF, searched(problem))
        assert widenings.optimum(case, wishes) <= bound < math.inf


def test_a_long_table_with_a_budget_prices_only_what_cannot_be_waived(monkeypatch):
    """Its first prices come not from the search but from a sample, whose pool is relaxed too."""
    problem, lay_out = problem_of(planted_case(0, rows=2600, wide=0), budget=5), relaxation.lay_out
    laid_out = []
    monkeypatch.setattr(relaxation, "lay_out", lambda *a: laid_out.append(a[2]) or lay_out(*a))
    rng = np.random.default_rng(0)
    lagrangian_bound(problem, Clock.work(0.3), rng, BoundParams(), searched(problem))
    assert len(laid_out[0]) and all(problem.displacing(cuts).all() for cuts in laid_out)
