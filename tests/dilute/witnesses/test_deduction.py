from dataclasses import replace
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from dilute.witnesses import deduce, deduction, exact
from tests.bridge import to_public
from tests.witnessing import Case, random_case

FEATURES = [
    (),
    ("z",),
    ("unknown",),
    ("budget",),
    ("pooling",),
    ("groups",),
    ("z", "unknown", "budget", "pooling", "groups"),
]


def flagged(flags):
    return {(row, column) for row, column in np.argwhere(flags).tolist()}


def rows_of(*texts):
    return [[None if cell == "?" else frozenset(cell) for cell in text.split()] for text in texts]


@pytest.mark.parametrize("features", FEATURES, ids="-".join)
def test_the_undenied_cells_are_the_deducible_ones(features, monkeypatch):
    random, deducible_cells = Random(1), 0
    for _ in range(12):
        case, _ = random_case(random, features)
        deducible, found = case.deducible(), deduce(*to_public(case))
        assert flagged(found.undenied) == deducible
        assert flagged(found.proved) <= deducible
        deducible_cells += len(deducible)
        if case.min_z is None:
            assert flagged(found.proved) == deducible
            with monkeypatch.context() as patch:  # CP-SAT alone must give the same answer
                patch.setattr(deduction, "narrow", lambda conditions: conditions)
                patch.setattr(deduction, "_deny_by_search", lambda *_: None)
                patch.setattr(deduction, "PATIENCE_FOR_MARGINS", 0)
                patch.setattr(exact, "mend_with_restarts", lambda table, *_: False)
                assert flagged(deduce(*to_public(case)).proved) == deducible
    assert deducible_cells


def test_pooling_gives_away_the_fifth_of_five():
    rows = rows_of(*["j y"] * 4, "jn y", *["n x"] * 6, "n y")
    case = Case(rows, Fraction(1), Fraction(1))
    assert not deduce(*to_public(case)).undenied.any()
    case.least = {(0, "j"): 5, (0, "n"): 5}
    assert flagged(deduce(*to_public(case)).proved) == {(4, 0)}


def test_diversity_gives_away_the_only_cell_that_can_differ():
    rows = rows_of("a n", "a n", "a ny", "b ny", "b ny", "c y", "c n")
    case = Case(rows, Fraction(1), Fraction(1), quasi=(0,), sensitive=(1,), diversity=2)
    assert flagged(deduce(*to_public(case)).proved) == {(2, 1)}


def test_a_search_that_gives_up_still_ignores_the_order_of_rows(monkeypatch):
    monkeypatch.setattr(deduction, "PATIENCE_FOR_CELL", (1,))
    monkeypatch.setattr(exact, "MOST_VARIABLES", -1)
    random, unproved = Random(2), 0
    for _ in range(12):
        case, _ = random_case(random, ("groups",), sets=8)
        case.rows *= 2
        found = deduce(*to_public(case))
        unproved += np.count_nonzero(found.undenied & ~found.proved)
        assert np.array_equal(*np.split(found.undenied, 2))
        order = random.sample(range(len(case.rows)), len(case.rows))
        case.rows = [case.rows[row] for row in order]
        assert np.array_equal(deduce(*to_public(case)).undenied, found.undenied[order])
    assert unproved


def test_an_original_with_sets_may_have_no_witness_and_still_hides_cells():
    # The first row is the only hit of both `a => x` and `a => y`.
    case = Case(
        rows_of("a p xy", "b pq x", "b pq y", "b q x", "b q y"), Fraction(1, 5), Fraction(1)
    )
    assert not case.witnesses()
    release, promises = to_public(case)
    assert deduce(release, promises).undenied.sum() == 3
    relaxed = deduce(release, replace(promises, had_sets=True))
    assert relaxed.undenied.sum() < 3
    assert not relaxed.proved.any()
