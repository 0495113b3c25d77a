"""What `--budget min` claims about the budgets that it did not use."""

from dataclasses import replace

import numpy as np
import pytest

from dilute.api.optimize import search as searching
from dilute.clock import Clock
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import load
from dilute.solver.solve import SolveResult
from tests.optimizing import frame_of, options_of
from tests.widenings import Wishes, planted_case


@pytest.mark.parametrize("refuted", [True, False])
def test_a_budget_is_called_least_only_if_the_next_lower_is_proved_impossible(refuted, monkeypatch):
    case = planted_case(0)
    options = OptimizeOptions.parse(options_of(case, Wishes(budget="min")) | {"hide": "d=0.1"})
    prepared = load(frame_of(case), options)
    search = searching.Search.of(prepared, options, np.arange(200), np.random.default_rng(0))
    blank, at_floor = (
        search.problem.widest,
        search.problem.solution(search.problem.floor, search.problem.scores),
    )
    needed = len(search.problem.unexpected(blank))
    assert needed > 4

    def solve(problem, *_, **__):
        met = problem.budget >= needed
        best = replace(at_floor, release=blank, shortfall=0) if met else at_floor
        return SolveResult(
            problem,
            best,
            bound=0,
            bound_is_trivial=False,
            optimal=met,
            impossible=refuted and not met,
            converged=False,
            phases=(),
            near_rules=None,
        )

    monkeypatch.setattr(searching, "solve", solve)
    found = search.best_release(Clock.work(1))
    assert (found.problem.budget, found.best.shortfall, found.optimal) == (needed, 0, refuted)
