"""Budgets of unexpected rules, against enumeration."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from dilute.errors import RequirementError
from tests import widenings
from tests.optimizing import assert_agrees, assert_sound, optimize
from tests.widenings import Wishes, random_case

UNLIMITED = 1000
HIDE_DECISION = Wishes(hide=(("d", 1),))


def least_budget(case, wishes):
    found = widenings.releases(case, UNLIMITED, wishes.allows)
    hopeful = np.flatnonzero(wishes.met(case, found.sizes, found.totals))
    for budget in range(found.unexpected.max() + len(case.rules()) + 1):
        within = hopeful[found.unexpected[hopeful] <= budget]
        if any(replace(wishes, budget=budget).met_by(case, found.rows(i)) for i in within):
            return budget
    return None


def cases_whose_least_budget(fits, count):
    cases = (random_case(seed, wide=0, most=5000) for seed in range(1000))
    chosen = (case for case in cases if fits(least_budget(case, HIDE_DECISION)))
    return [next(chosen) for _ in range(count)]


@pytest.mark.parametrize("objective", ["cells", "bits"])
def test_the_budgeted_optimum_is_reached_and_proved(objective):
    gains = 0
    for seed in range(10):
        case, wishes = random_case(seed), Wishes(objective, budget=1 + seed % 3)
        gains += assert_agrees(case, wishes) > widenings.optimum(case, Wishes(objective)) + 1e-6
    assert gains >= 5


@pytest.mark.parametrize("seed", range(10, 16))
def test_a_budget_with_requirements(seed):
    wishes = Wishes(budget=2, hide=(("d", 0.5),), keep_certain=seed % 2 == 0)
    assert_agrees(random_case(seed, wide=0, most=5000), wishes)


@pytest.mark.parametrize("seed", range(4))
def test_a_budget_under_a_z_test_keeps_a_true_bound(seed):
    case, wishes = random_case(seed, min_z=Fraction(1)), Wishes(budget=1)
    result = optimize(case, wishes, work_limit=0.2)
    assert_sound(case, wishes, result)
    assert result.objective <= widenings.optimum(case, wishes) <= result.bound


def test_min_finds_the_least_budget_and_its_optimum():
    for case in cases_whose_least_budget(lambda least: least is not None, 6):
        wishes = replace(HIDE_DECISION, budget=least_budget(case, HIDE_DECISION))
        result = optimize(case, wishes, budget="min")
        assert_sound(case, wishes, result)
        assert result.budget == result.unexpected_rules == wishes.budget
        assert result.objective == widenings.optimum(case, wishes)


def test_min_is_nothing_without_requirements():
    case = random_case(0)
    result = optimize(case, Wishes(), budget="min")
    assert (result.budget, result.objective) == (0, widenings.optimum(case, Wishes()))


def test_min_proves_that_no_budget_helps_when_a_rule_would_be_displaced():
    (case,) = cases_whose_least_budget(lambda least: least is None, 1)
    with pytest.raises(RequirementError, match="proved impossible"):
        optimize(case, HIDE_DECISION, budget="min", work_limit=4)


@pytest.mark.parametrize("work_limit", [0.005, 0.01, 0.02, 0.05])
def test_min_never_calls_impossible_what_a_larger_budget_allows(work_limit):
    for case in cases_whose_least_budget(lambda least: least is not None and least > 4, 2):
        try:
            result = optimize(case, HIDE_DECISION, budget="min", work_limit=work_limit)
        except RequirementError as refusal:
            assert not refusal.proved
        else:
            assert_sound(case, replace(HIDE_DECISION, budget=result.budget), result)


def test_a_budget_may_exceed_any_count_of_rules():
    case = random_case(1)
    wishes = Wishes(budget=UNLIMITED, hide=(("c0", 0.5),))
    assert optimize(case, wishes, budget=10**20).objective == widenings.optimum(case, wishes)
