"""Each requirement's optimum, or the proof that it has none, and the check on the written file."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from dilute.api.optimize.building import build_problem, shuffled
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import load
from mining.table import Column
from tests import widenings
from tests.optimizing import assert_agrees, frame_of
from tests.widenings import Wishes, random_case

SMALL = {"wide": 0, "most": 5000}  # what is deducible takes long to enumerate
GROUPS = "0;low;*\n1;high;*\n2;low;*\n3;high;*\n"


def cases(first_seed, count=6, **shape):
    """Cases, each with one of the objectives."""
    seeds = range(first_seed, first_seed + count)
    return [(random_case(seed, **shape), ("cells", "bits")[seed // 2 % 2]) for seed in seeds]


def assert_agrees_where_it_matters(wishes, drawn, **options):
    """Agreement shows little unless the wishes change some optimum."""
    found = [assert_agrees(case, replace(wishes, objective=o), **options) for case, o in drawn]
    assert any(
        best is not None and best != pytest.approx(widenings.optimum(case, Wishes(objective)))
        for best, (case, objective) in zip(found, drawn, strict=True)
    )
    return found


def small_cases(*seeds, **shape):
    return [cases(seed, 1, **SMALL | shape)[0] for seed in seeds]


def test_a_share_is_hidden_at_the_optimum_or_proved_impossible():
    # With seeds 5 and 10 enough cells can be widened, but a reader could deduce too many of them.
    drawn = small_cases(0, 5, 6, 10, 81, 135)
    found = assert_agrees_where_it_matters(Wishes(hide=(("d", 0.5),)), drawn)
    assert [best is None for best in found] == [True, True, False, True, False, False]


def test_a_whole_column_is_hidden_at_the_optimum_or_proved_impossible():
    wishes = Wishes(hide=(("c0", 1),), weight=(("c0", 0.1),))
    drawn = small_cases(0, 1, 56, accuracy=Fraction("0.6"))
    assert None in assert_agrees_where_it_matters(wishes, drawn)


def test_cells_in_each_row_are_hidden_at_the_optimum_or_proved_impossible():
    drawn = small_cases(0, 3, 6, 8, 32)
    found = [assert_agrees(case, Wishes(objective, min_per_row=1)) for case, objective in drawn]
    assert [best is None for best in found] == [True, True, True, False, False]


def test_least_loses_the_fewest_bits_that_hide_a_share_undeducibly():
    wishes = Wishes("least", hide=(("c0", 0.3),))
    found = [assert_agrees(random_case(seed, **SMALL), wishes) for seed in range(6)]
    assert any(found)


@pytest.mark.parametrize(
    "wishes",
    [
        Wishes(keep=("c0",)),
        Wishes(weight=(("d", 3), ("c0", 0.25))),
        Wishes(weight=(("c0", 0),)),
        Wishes(keep_certain=True),
    ],
    ids=["keep", "weight", "no weight", "keep_certain"],
)
def test_restrictions_and_weights(wishes):
    assert_agrees_where_it_matters(wishes, cases(20))


def test_keep_certain_under_a_z_test():
    assert_agrees_where_it_matters(Wishes(keep_certain=True), cases(30, 4, min_z=Fraction(1)))


def test_min_set():
    assert_agrees_where_it_matters(Wishes(min_set=3), cases(40, sizes=(3, 3)))


def four_valued(first_seed):
    drawn = cases(first_seed, 30, sizes=(4, 2), wide=0.1, most=300_000, rows=6)
    return [(case, objective) for case, objective in drawn if len(case.domains[0]) == 4][:6]


@pytest.mark.parametrize(
    ("ordered", "order", "min_set"),
    [("c0", "0123", 2), ("c0=2,0,3,1", "2031", 2), ("c0", "0123", 3)],
)
def test_an_ordered_column_takes_only_ranges(ordered, order, min_set):
    wishes = Wishes(shapes=(("c0", widenings.ranges(order)),), min_set=min_set)
    assert_agrees_where_it_matters(wishes, four_valued(50), ordered=[ordered])


def test_a_column_with_a_hierarchy_takes_only_its_groups(tmp_path):
    (path := tmp_path / "groups.csv").write_text(GROUPS)
    wishes = Wishes(shapes=(("c0", [frozenset("02"), frozenset("13"), frozenset("0123")]),))
    assert_agrees_where_it_matters(wishes, four_valued(50), hierarchy={"c0": path})


@pytest.mark.parametrize("seed", range(60, 66))
def test_rows_chosen_by_a_value(seed):
    case = random_case(seed, wide=0, sizes=(3, 2), most=5000)
    chosen = tuple(i for i, row in enumerate(case.rows) if row[0] == case.rows[0][0])
    wishes = Wishes(hidden_rows=chosen, keep=("d",) if seed % 2 else ())
    assert_agrees(case, wishes, hide_rows=[f"c0={min(case.rows[0][0])}"])


def test_rows_chosen_by_an_identifier_that_is_not_released():
    found = []
    for case, objective in small_cases(70, 71, 78, 135):
        frame = frame_of(case).assign(name=[f"person {i}" for i in range(len(case.rows))])
        wishes, people = Wishes(objective, hidden_rows=(1,)), ["name=person 1"]
        found.append(assert_agrees(case, wishes, frame, drop=["name"], hide_rows=people))
    assert None in found
    assert any(found)


@pytest.mark.parametrize(
    ("options", "honest", "doctored", "fault"),
    [
        ({"keep": ["a"]}, "0 1 2 3", "01 1 2 3", "'a' was widened"),
        ({"hide": ["a"]}, "01 01 23 23", "01 01 23 3", "2 of the 4 cells to hide in 'a'"),
        ({"hide": {"a": 0.3}}, "01 01 2 3", "01 1 2 3", "0 of the 2 cells to hide in 'a'"),
        ({"hide": {"a": 0.5}}, "01 01 2 3", "01 12 2 3", "a reader can work them out"),
        ({"objective": "uncertainty"}, "01 01 2 3", "01 1 2 3", "cannot be deduced"),
        ({"min_set": 3}, "012 1 2 3", "012 01 2 3", "too small"),
        ({"min_per_row": 1}, "01 01 23 23", "01 1 23 23", "2 of 4 rows"),
        ({"hide_rows": ["a=2"], "keep": ["d"]}, "0 1 23 23", "01 01 2 3", "0 of 1 rows"),
        ({"ordered": ["a"]}, "012 1 2 3", "02 1 2 3", "not a range"),
        ({"ordered": ["a"]}, "0123 1 2 3", "013 1 2 3", "not a range"),
        ({"hierarchy": ["a=groups.csv"]}, "02 1 0123 3", "01 1 2 3", "not in its hierarchy"),
        ({"keep_certain": True}, "0 1 2 3", "01 1 2 3", "no longer certain"),
    ],
)
def test_the_last_check_refuses_a_doctored_release(
    options, honest, doctored, fault, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "groups.csv").write_text(GROUPS)
    options = OptimizeOptions.parse(
        {"decision": "d", "as_is": True, "objective": "cells"} | options
    )
    prepared = load(pd.DataFrame({"a": list("0123"), "d": list("xxyy")}), options)

    def check(cells):
        column = Column.of("a", list(map(frozenset, cells.split())), prepared.table["a"].domain)
        release = prepared.table.replacing([column])
        problem = build_problem(prepared, options, np.arange(4))
        return list(problem.faults(shuffled(prepared, release, np.arange(4))))

    assert not check(honest)
    assert fault in check(doctored)[0]
