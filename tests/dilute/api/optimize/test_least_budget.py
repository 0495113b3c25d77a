"""What `--budget min` claims about the budgets that it did not use."""

from dataclasses import replace

import pytest
from dilute.engine.progress import Progress

from dilute.api.optimize.least_budget import least_budget
from dilute.clock import Clock
from tests.optimizing import problem_of
from tests.widenings import planted_case


@pytest.mark.parametrize("refuted", [True, False])
def test_a_budget_is_called_least_only_if_the_next_lower_is_proved_impossible(refuted):
    start = Progress.at_original(problem_of(planted_case(0)))
    problem = start.problem
    blank = problem.widened(problem.original.sup | problem.menus.allowed)
    needed = len(problem.unexpected(blank))
    assert needed > 4

    def attempt(budget, clock, earlier):
        if budget >= needed:
            return replace(start, best=problem.solution(blank))
        return replace(start, best=replace(start.best, shortfall=1), impossible=refuted)

    found = least_budget(attempt, Clock.work(1))
    assert not found.best.shortfall
    assert found.least_budget == refuted
