"""`--budget min`: the smallest budget that the search can make meet the requirements."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dilute.api.optimize.shortfall import every_implication, lacks_decoys
from dilute.engine.clock import Clock
from dilute.engine.progress import Progress

# Searches with a budget, for a time, from an earlier attempt's release.
Attempt = Callable[[int, Clock, Progress | None], Progress]


def least_budget(attempt: Attempt, clock: Clock) -> Progress:
    """Try budgets 0, 1, 4, 16 and so on, bisect, and spend what is left on the least that works."""
    failed, refuted, budget = -1, False, 0
    met: Progress | None = None
    latest = attempt(0, clock.part(0.12), None)
    while True:
        if latest.best.shortfall:
            failed, refuted = budget, latest.impossible
        else:
            met = latest
        if met is None:
            unlimited = every_implication(latest.problem)
            if budget == unlimited or not clock.left or lacks_decoys(latest.problem):
                return replace(latest, impossible=latest.impossible and budget == unlimited)
            budget = min(max(4 * budget, 1), unlimited)
        else:
            used = len(met.problem.unexpected(met.best.release))
            if used <= failed + 1 or clock.progress > 0.85:
                final = attempt(used, clock, met)
                least = used == 0 or (used == failed + 1 and refuted)
                return final if least else replace(final, least_budget=False)
            budget = (failed + used) // 2
        share = clock.part(1, 0.09 * (clock.end - clock.start))
        latest = attempt(budget, share, latest if latest.best.shortfall else None)
