"""Floors on what a seeded, work-limited search reaches, each a little under what it does."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

from dilute.clock import Clock, Until
from dilute.problem.constraints import HideColumn, HideFirst, Ranges
from dilute.solver.params import SolveParams
from dilute.solver.phases import NEIGHBOURHOODS
from dilute.solver.solve import solve
from tests.optimizing import problem_of, rows_of
from tests.widenings import Case, planted_case

CASE = planted_case(0, 400, wide=0)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    """A work limit repeats a run only on as many cores."""
    monkeypatch.setattr("dilute.solver.solve.usable_cores", lambda: 2)


def solved(case, objective="cells", constraints=(), work=0.5, params=None):
    problem = problem_of(case, objective, constraints)
    result = solve(problem, Clock.work(work), 0, params)
    assert problem.accepts(result.best.release)
    return result


def correlated_case(rows=1200, **thresholds):
    """Each column mostly follows the one before, so that a reader has something to learn."""
    rng, table = random.Random(0), []
    for _ in range(rows):
        row = [rng.choices(range(4), [4, 3, 2, 1])[0]]
        while len(row) < 6:
            row.append(row[-1] if rng.random() < 0.5 else rng.choices(range(4), [4, 3, 2, 1])[0])
        row.append(int(row[0] + row[3] > 2) if rng.random() < 0.8 else rng.randrange(2))
        table.append(tuple(frozenset(str(value)) for value in row))
    usual = {"support": Fraction("0.05"), "accuracy": Fraction("0.85"), "max_length": 2}
    return Case(tuple(table), **usual | thresholds)


def misses(case, release):
    """A reader learns from half the rows what each set hides, beside each neighbouring cell."""
    wrong, rows = 0, rows_of(release)
    for column in range(len(case.names)):
        cells = [
            (index % 2, row[column], row[column - 1], min(true[column]))
            for index, (row, true) in enumerate(zip(rows, case.rows, strict=True))
            if len(row[column]) > 1
        ]
        seen = defaultdict(Counter)
        for half, cell, beside, truth in cells:
            seen[half, cell, beside][truth] += 1
            seen[half, cell][truth] += 0.01
        for half, cell, beside, truth in cells:
            learnt = seen[1 - half, cell, beside] + seen[1 - half, cell]
            wrong += max(sorted(cell), key=learnt.__getitem__) != truth
    return wrong


@pytest.mark.parametrize(("objective", "floor"), [("cells", 995), ("bits", 1012)])
def test_the_objective_reaches_its_floor(objective, floor):
    best = solved(CASE, objective).best
    assert best.objective >= floor
    assert CASE.rules(rows_of(best.release)) == CASE.rules()


def test_least_hides_no_more_than_is_asked():
    result = solved(CASE, "least", [HideColumn("c2", Fraction("0.5"))])
    assert (result.best.shortfall, result.best.objective) == (0, -200)


def test_uncertainty_fools_a_reader_far_more_than_counting_does():
    case = correlated_case()
    counted, uncertain = (solved(case, each, work=1).best for each in ("cells", "uncertainty"))
    assert misses(case, uncertain.release) > 1.2 * misses(case, counted.release)
    assert 0.85 * counted.hidden_cells < uncertain.hidden_cells <= counted.hidden_cells


def test_uncertainty_does_not_cycle_where_refits_are_quicker_than_sweeps():
    """Every combination occurs, so only the choice of decoys could tell a reader anything."""
    combinations = product(*map(range, (3, 5, 4, 4, 3, 2, 3, 3)))
    rows = [(*row, row[-1] and 1 + (row[0] + row[1] + row[4] > 4)) for row in combinations]
    table = tuple(tuple(frozenset(str(value)) for value in row) for row in rows)
    case = Case(table, Fraction("0.02"), Fraction("0.9"), 3)
    best = solved(case, "uncertainty", work=2.5).best
    assert misses(case, best.release) > 0.38 * best.hidden_cells


def test_uncertainty_leaves_the_truth_at_no_favourite_place_in_a_range():
    case, places = correlated_case(), defaultdict(Counter)
    release = solved(
        case, "uncertainty", [Ranges(name, 4) for name in case.names[:-1]], 1
    ).best.release
    for row, true in zip(rows_of(release), case.rows, strict=True):
        for cell, value in zip(row[:-1], true, strict=False):
            places[len(cell)][sorted(cell).index(min(value))] += 1
    for width in 2, 3:
        assert max(places[width].values()) < (1 / width + 0.2) * places[width].total()


def test_a_z_test_on_a_lopsided_decision_hides_much():
    rng = random.Random(0)
    rows = [
        (
            *row[:-1],
            frozenset("1" if rng.random() < 0.05 + 0.25 * (row[0] | row[2] > {"0"}) else "0"),
        )
        for row in planted_case(5, 900, (2, 3, 2, 3, 3, 2, 3, 2, 2), wide=0).rows
    ]
    case = Case(tuple(rows), Fraction("0.05"), Fraction("0.85"), 3, Fraction(3))
    assert solved(case, work=0.15).best.hidden_cells > 2100


def test_a_sensitive_column_is_hidden_far_more_than_it_would_be():
    def hidden(*constraints):
        return sum(
            len(row[0]) > 1 for row in rows_of(solved(CASE, constraints=constraints).best.release)
        )

    assert hidden(HideFirst("c0")) > 1.2 * hidden()


def test_neighbourhoods_gain_where_annealing_is_cut_short():
    result = solved(
        planted_case(0, 120, wide=0), work=1.5, params=SolveParams(stall_sweeps=12, trial_share=0)
    )
    assert {phase.name: phase.gained_cells for phase in result.phases}[NEIGHBOURHOODS] >= 5


@pytest.mark.parametrize("objective", ["cells", "uncertainty"])
def test_without_a_limit_the_search_stops_near_its_best(objective):
    clock = replace(Clock.work(600), until=Until.CONVERGED)
    result = solve(problem_of(CASE, objective), clock, 0)
    assert result.converged
    assert clock.now < 10
    assert result.best.hidden_cells > 0.97 * solved(CASE, objective).best.hidden_cells


@pytest.mark.parametrize("rows", [400, 4000], ids=["racing", "sharing rows"])
def test_a_search_in_real_time_on_two_threads(rows):
    case = replace(CASE, rows=CASE.rows * (rows // 400))
    standard = solved(CASE, work=0.2).best.hidden_cells * (rows // 400)
    result = solve(problem_of(case), Clock.seconds(2), 0)
    assert case.rules(rows_of(result.best.release)) == case.rules()
    assert 0.85 * standard < result.best.hidden_cells <= result.bound
    assert standard <= result.bound
