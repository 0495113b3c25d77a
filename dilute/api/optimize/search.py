"""The calls to the solver that one request takes: a first release, the least budget, the best."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from dilute.api.optimize.building import build_problem
from dilute.api.optimize.warm_start import WarmStart
from dilute.clock import Clock, Until
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.advice import check_thresholds
from dilute.preparation.prepared import Prepared
from dilute.problem.constraints import Groups
from dilute.problem.problem import Problem
from dilute.solver.solve import SolveResult, load_kernels, solve
from dilute.solver.state import OnProgress, Phase
from mining.blocks import Blocks
from mining.compiled import Ints
from mining.rules import count_conditions

_HOPELESS_SECONDS = 3  # enough to say how far an impossible requirement gets
_ATTEMPT_SHARE = 1 / 8  # of the time, for one budget: eight of them reach 4,096
_LAST_ATTEMPT_BY = 0.75  # the rest of the time improves the release of the least budget


@dataclass(eq=False, repr=False)
class Search:
    """The solver sees the table's rows in `order`."""

    prepared: Prepared
    options: OptimizeOptions
    order: Ints
    problem: Problem
    rng: np.random.Generator
    warm: WarmStart | None = None
    on_progress: OnProgress | None = None
    _too_small: int = -1  # the greatest budget that failed
    _is_refuted: bool = False  # and whether it is proved impossible

    @classmethod
    def of(
        cls,
        prepared: Prepared,
        options: OptimizeOptions,
        order: Ints,
        rng: np.random.Generator,
        warm: WarmStart | None = None,
        on_progress: OnProgress | None = None,
    ) -> Search:
        problem = build_problem(prepared, options, order)
        check_thresholds(prepared, options)
        load_kernels(problem)
        return cls(prepared, options, order, problem, rng, warm, on_progress)

    @property
    def can_fail(self) -> bool:
        """Does the table as it stands miss a requirement?"""
        return bool(self.problem.unmet(self.problem.floor))

    def first_release(self, clock: Clock, *, persist: bool = False) -> SolveResult:
        """Stop at any release that meets the requirements.

        Where the search stops gaining, give up, or `persist` to the end of the clock.
        """
        if self.options.budget == "min" and budget_may_help(self.problem):
            return self._with_any_budget(clock)
        first = self._solve(self.problem.budget, replace(clock, until=Until.FEASIBLE))
        if persist and first.best.shortfall and not first.impossible and clock.left:
            return self._improve(first, clock)
        return first

    def best_release(self, clock: Clock, first: SolveResult | None = None) -> SolveResult:
        """Use the whole clock, going on from a `first` release if there is one."""
        if self.options.budget == "min" and self.can_fail:
            first = first or self.first_release(clock)
            return first if first.best.shortfall else self._with_least_budget(first, clock)
        if first is None:
            return self._solve(self.problem.budget, clock)
        return first if first.optimal or not clock.left else self._improve(first, clock)

    def _with_any_budget(self, clock: Clock) -> SolveResult:
        """Try budgets 0, 1, 4, 16 and so on."""
        budget, start, unlimited = 0, None, _every_implication(self.problem)
        while True:
            solved = self._attempt(budget, clock, start)
            if not solved.best.shortfall or budget == unlimited:
                return solved
            if not clock.left:
                return replace(solved, impossible=False)
            budget, start = min(max(4 * budget, 1), unlimited), solved.best.release

    def _with_least_budget(self, met: SolveResult, clock: Clock) -> SolveResult:
        """Bisect. The result is optimal only if the next lower budget is proved impossible."""
        while (enough := met.problem.budget) > self._too_small + 1:
            # What a release uses may not be enough: a reader can deduce more under a lower budget.
            budget = len(met.problem.unexpected(met.best.release))
            if not self._too_small < budget < enough:
                if clock.progress > _LAST_ATTEMPT_BY:
                    break
                budget = (self._too_small + enough) // 2
            solved = self._attempt(budget, clock, met.best.release)
            met = met if solved.best.shortfall else solved
        final = self._improve(met, clock)
        is_least = enough == 0 or (enough == self._too_small + 1 and self._is_refuted)
        return replace(final, optimal=final.optimal and is_least)

    def _attempt(self, budget: int, clock: Clock, start: Blocks | None) -> SolveResult:
        part = clock.part(1, _ATTEMPT_SHARE * (clock.end - clock.start))
        solved = self._solve(budget, replace(part, until=Until.FEASIBLE), start)
        if solved.best.shortfall:
            self._too_small, self._is_refuted = budget, solved.impossible
        return solved

    def _improve(self, first: SolveResult, clock: Clock) -> SolveResult:
        final = self._solve(first.problem.budget, clock, first.best.release)
        if final.best.shortfall > first.best.shortfall:
            return replace(first, impossible=final.impossible, converged=final.converged)
        if final.phases and final.phases[0].name == "warm start":  # what `first` gained
            return replace(final, phases=_added_up((*first.phases, *final.phases[1:])))
        return final

    def _solve(self, budget: int, clock: Clock, start: Blocks | None = None) -> SolveResult:
        problem = self.problem
        if budget != problem.budget:
            problem = problem.with_budget(budget)
        if start is None and self.warm:
            start = self.warm.release(problem)
        is_hopeless = lacking_decoys(problem) > 0
        if is_hopeless:
            clock = clock.part(1, _HOPELESS_SECONDS)
        solved = solve(problem, clock, self.rng, on_progress=self.on_progress, start=start)
        return replace(solved, impossible=solved.impossible or is_hopeless)


def _added_up(phases: Iterable[Phase]) -> tuple[Phase, ...]:
    figures: dict[str, list[Any]] = defaultdict(list)
    for name, *gains in map(astuple, phases):
        figures[name].append(gains)
    return tuple(
        Phase(name, *map(sum, zip(*turns, strict=True))) for name, turns in figures.items()
    )


def lacking_decoys(problem: Problem) -> int:
    """How many needed cells no release can make count, whatever its rules."""
    if not problem.quotas.any_needs:
        return 0
    return problem.quotas.shortfall(problem.unsettled(problem.widest))


def budget_may_help(problem: Problem) -> bool:
    blocked = any(isinstance(c, Groups) and c.obstacle(problem) for c in problem.constraints)
    return problem.budget < _every_implication(problem) and not (blocked or lacking_decoys(problem))


def _every_implication(problem: Problem) -> int:
    """A budget that no release can exceed."""
    *conditions, decisions = (len(column.domain) for column in problem.original.columns)
    return decisions * count_conditions(conditions, problem.thresholds.max_length)
