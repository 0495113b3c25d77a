"""Tables too large to enumerate, whose releases are checked by plain counting."""

import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from dilute.clock import Clock, Until
from dilute.solver.groups.annealing import GroupAnnealing
from dilute.solver.groups.layout import Layout
from dilute.solver.groups.regrouping import regroup
from dilute.solver.groups.search import GroupSearch
from dilute.solver.params import SolveParams
from dilute.solver.solve import solve
from mining.counts import count
from tests import grouping, widenings
from tests.grouping import Ask
from tests.solving_groups import assert_sound, groups_of, pose, rows_of, solved

ROWS = 120
CASE = widenings.planted_case(
    1, ROWS, (2, 3, 4, 5, 3, 3), 0, support=Fraction("0.08"), max_length=2
)
BASE = Ask((2, 3, 4), k=3)
ASKS = {
    "plain": BASE,
    "ruling columns": Ask((0, 2, 3), k=3),
    "diverse": replace(BASE, sensitive=(5, 1), diversity=2),
    "people": replace(BASE, people=tuple(random.Random(0).choices(range(12), k=ROWS))),
    "kept": replace(BASE, keep=(4,)),
    "min set": replace(BASE, min_set=3),
    "too small a domain": Ask((0, 2, 3), k=3, min_set=3),
    "ranges": replace(BASE, ordered={2: 4, 3: 4}),
    "wide ranges": replace(BASE, k=2, ordered={3: 5}, min_set=3),
    "hierarchy": replace(BASE, hierarchies={3: (frozenset("02"), frozenset("134"))}),
    "hide": replace(BASE, hide={4: Fraction("0.35"), 1: Fraction("0.02")}),
    "per row": replace(BASE, keep=(0, 1, 5), min_per_row=1, budget=20),
    "decision": Ask((2, 3, 5), k=2),
}


def first_release(case, ask, objective="least"):
    return solved(case, ask, objective, work=2, until=Until.FEASIBLE)


def search_of(case, ask, seed=0):
    problem, params = pose(case, ask), SolveParams().groups.search
    layout = Layout.of(problem, groups_of(case, ask))
    return GroupSearch(layout, None, np.random.default_rng(seed), Clock.work(10), params)


@pytest.mark.parametrize("name", ASKS)
def test_every_requirement_holds(name):
    rows = assert_sound(CASE, ASKS[name], first_release(CASE, ASKS[name]))
    assert rows != CASE.rows


@pytest.mark.parametrize("objective", ["cells", "bits", "uncertainty"])
def test_other_objectives_widen_the_other_columns(objective):
    result = solved(CASE, BASE, objective, work=0.1)
    hidden = grouping.hidden(CASE, assert_sound(CASE, BASE, result))
    assert {column for _, column in hidden} > set(BASE.quasi)
    assert not result.optimal


def test_sets_and_unknown_cells_under_a_z_test():
    case = widenings.planted_case(
        3, ROWS, (2, 3, 4, 5, 3), 0.1, support=Fraction("0.1"), max_length=2
    )
    rows = [(*row[:3], frozenset("01234"), row[4]) for row in case.rows[:9]]
    unknown = frozenset((row, 3) for row in range(9))
    case = replace(case, rows=(*rows, *case.rows[9:]), unknown=unknown, min_z=Fraction(2))
    ask = Ask((2, 3), k=3, ordered={2: 4})
    assert_sound(case, ask, first_release(case, ask))


def test_the_decision_as_a_quasi_identifier_under_a_z_test():
    case, ask = replace(CASE, min_z=Fraction(3)), ASKS["decision"]
    hidden = grouping.hidden(case, assert_sound(case, ask, first_release(case, ask)))
    assert hidden


def test_a_budget_is_spent_where_the_rules_forbid_the_groups():
    ask = Ask((0, 1, 2, 3), k=6)
    assert solved(CASE, ask, "cells", work=0.2).best.shortfall
    ask = replace(ask, budget=40)
    rows = assert_sound(CASE, ask, first_release(CASE, ask, "cells"))
    assert CASE.rules(rows) > CASE.rules()


def test_certain_rules_stay_certain():
    ask = Ask((1, 2, 3), k=3)
    loose = rows_of(first_release(CASE, ask).best.release)
    assert not grouping.keeps_rules(CASE, replace(ask, keep_certain=True), loose)
    ask = replace(ask, keep_certain=True)
    assert_sound(CASE, ask, first_release(CASE, ask))


@pytest.mark.parametrize("name", ["decision", "diverse", "people", "wide ranges", "hide"])
def test_moves_keep_the_groups_valid_and_the_cuts_exact(name):
    ask, search = ASKS[name], search_of(CASE, ASKS[name])
    stage = replace(GroupAnnealing(search).stage(0.0), margin=10)
    search.refresh(stage.margin)
    start, before = search.release, search.pool.lines.copy()
    for _ in range(20):
        search.advance(stage, 1, mine=False)
    followed = search.pool
    search.refresh(stage.margin)
    counted = followed.watching(
        followed.watched, count(search.release, followed.watched), search.release
    )
    assert not np.allclose(followed.lines, before)
    assert np.allclose(followed.lines, counted.lines, atol=1e-2)
    assert rows_of(search.release) != rows_of(start)
    assert grouping.has_groups(CASE, ask, rows_of(search.release))


def test_cp_sat_mends_the_last_broken_cuts():
    ask, search = BASE, search_of(CASE, BASE)
    annealing = GroupAnnealing(search)
    search.refresh(5)
    *drafts, broken = annealing.drafts(search.clock, 12, 0.0)
    assert not any(grouping.keeps_rules(CASE, ask, rows_of(each)) for each in (*drafts, broken))
    groups, rng = groups_of(CASE, ask), np.random.default_rng(0)
    result = regroup(search.pool, groups, broken, drafts, Clock.work(1), rng, SolveParams())
    assert not result.best.shortfall
    assert grouping.has_groups(CASE, ask, rows_of(result.best.release))
    assert grouping.keeps_rules(CASE, ask, rows_of(result.best.release))


def test_a_work_limit_repeats_and_reaches_a_known_quality():
    first, second = (solved(CASE, BASE, work=0.15, seed=5) for _ in range(2))
    assert rows_of(first.best.release) == rows_of(second.best.release)
    assert grouping.bits(CASE, BASE, rows_of(first.best.release)) <= 61  # 56 is the best known


def test_with_no_limit_the_search_ends_by_itself():
    clock = replace(Clock.work(1000), until=Until.CONVERGED)
    result = solve(pose(CASE, BASE), clock, 0)
    assert result.converged
    assert clock.now < 2
    assert_sound(CASE, BASE, result)


def test_a_stop_ends_the_search_with_the_floor_so_far():
    clock, reports = Clock.work(1000), []

    def stop_in_third_round(progress):
        reports.append(progress)
        if len(reports) == 4:
            clock.stop()

    assert_sound(CASE, BASE, solve(pose(CASE, BASE), clock, 0, on_progress=stop_in_third_round))
    assert clock.now < 1
