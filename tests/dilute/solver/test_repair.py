"""Repair, on releases that are far from valid and on releases that are nearly so."""

import random
from fractions import Fraction

import pytest

from dilute.problem.constraints import KeepCertain
from dilute.solver.cut_pool import CutPool
from dilute.solver.repair import repair
from tests.audited import widen_at_random
from tests.optimizing import problem_of, release_of, rows_of
from tests.widenings import Case, planted_case

THRESHOLDS = {
    "plain": {},
    "accuracy 1": {"accuracy": Fraction(1)},
    "z": {"min_z": Fraction(3)},
    "z alone": {"min_z": Fraction(3), "support": Fraction(0), "accuracy": Fraction(0)},
}


def repaired(case, problem, rows):
    narrowed = rows_of(repair(CutPool.empty(problem), release_of(problem, case, rows)))
    for true, now, before in zip(case.rows, narrowed, rows, strict=True):
        assert all(a <= b <= c for a, b, c in zip(true, now, before, strict=True))
    assert case.rules(narrowed) == case.rules() != case.rules(rows)
    return narrowed


def widened_cells(case, rows):
    return sum(
        a != b for pair in zip(case.rows, rows, strict=True) for a, b in zip(*pair, strict=True)
    )


@pytest.mark.parametrize("share", [0.3, 0.9])
@pytest.mark.parametrize("name", THRESHOLDS)
def test_any_release_narrows_to_a_valid_one_that_still_hides_much(name, share):
    case = planted_case(0, **THRESHOLDS[name])
    rows = widen_at_random(random.Random(0), case.rows, share)
    narrowed = repaired(case, problem_of(case), rows)
    assert widened_cells(case, narrowed) > 0.1 * widened_cells(case, rows)


def test_certain_rules_become_certain_again():
    case = planted_case(1)
    rows = widen_at_random(random.Random(1), case.rows, 0.4)
    narrowed, certain = (
        repaired(case, problem_of(case, constraints=[KeepCertain()]), rows),
        case.rules(certain=True),
    )
    assert not certain <= case.passing(rows, certain=True)
    assert certain <= case.passing(narrowed, certain=True)


def test_decisions_whose_hiding_alone_raised_z_are_restored():
    """Only rows that miss `c0=1` are widened, so no hit or miss of `c0=1 => d=1` has changed."""
    cells = [("1", "1")] * 16 + [("1", "0")] * 4 + [("0", "1")] * 56 + [("0", "0")] * 24
    cells += [("2", "0")] * 6
    table = tuple(tuple(map(frozenset, row)) for row in cells)
    case = Case(table, Fraction("0.05"), Fraction("0.75"), 1, Fraction(2))
    rows = [(a, frozenset("01") if 20 <= i < 45 else d) for i, (a, d) in enumerate(table)]
    narrowed = repaired(case, problem_of(case), rows)
    assert 5 < widened_cells(case, narrowed) < 25


def test_undecided_rows_that_raised_z_by_leaving_the_condition_are_restored():
    """The floor hides five decisions of `c0=1`. As rows of `c0=0` they make `d=1` rarer."""
    cells = [("1", "1")] * 30 + [("0", "1")] * 60 + [("0", "0")] * 10
    table = tuple(tuple(map(frozenset, (a, "01"[i % 2], d))) for i, (a, d) in enumerate(cells))
    case, both = Case(table, Fraction("0.05"), Fraction("0.75"), 1, Fraction(2)), frozenset("01")
    floor = [(a, b, both if i < 5 else d) for i, (a, b, d) in enumerate(table)]
    rows = [(both if i < 5 else a, both if i == 50 else b, d) for i, (a, b, d) in enumerate(floor)]
    problem = problem_of(case)
    narrowed = repaired(case, problem.above(release_of(problem, case, floor)), rows)
    assert narrowed[50][1] == both
