"""`--budget min`: the smallest budget that the search can make meet the requirements."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dilute.api.optimize.shortfall import every_implication, lacking_decoys
from dilute.clock import Clock, Until
from dilute.solver.solve import SolveResult

# Searches with a budget, for a time, from an earlier attempt's release.
Attempt = Callable[[int, Clock, SolveResult | None], SolveResult]

_FIRST_SHARE, _ATTEMPT_SHARE = 0.12, 0.09  # of the time: enough for the doubling and bisecting
_LAST_ATTEMPT_BY = 0.85


def least_budget(attempt: Attempt, clock: Clock) -> SolveResult:
    """Try budgets 0, 1, 4, 16 and so on, bisect, and spend what is left on the least that works.

    The result is optimal only if the next lower budget is proved impossible too.
    """
    failed, refuted, budget = -1, False, 0
    met: SolveResult | None = None
    trying = replace(clock, until=Until.FEASIBLE)
    latest = attempt(0, trying.part(_FIRST_SHARE), None)
    while True:
        if latest.best.shortfall:
            failed, refuted = budget, latest.impossible
        else:
            met = latest
        if met is None:
            unlimited = every_implication(latest.problem)
            if budget == unlimited or not clock.left or lacking_decoys(latest.problem):
                return replace(latest, impossible=latest.impossible and budget == unlimited)
            budget = min(max(4 * budget, 1), unlimited)
        else:
            used = len(met.problem.unexpected(met.best.release))
            if used <= failed + 1 or clock.progress > _LAST_ATTEMPT_BY:
                final = attempt(used, clock, met)
                least = used == 0 or (used == failed + 1 and refuted)
                return replace(final, optimal=final.optimal and least)
            budget = (failed + used) // 2
        share = trying.part(1, _ATTEMPT_SHARE * (clock.end - clock.start))
        latest = attempt(budget, share, latest if latest.best.shortfall else None)
