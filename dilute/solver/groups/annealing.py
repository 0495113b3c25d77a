"""Cooling the group search. Narrowing would break its groups, so it has no repair to end with."""

from __future__ import annotations

from dataclasses import replace

from dilute.clock import Clock, Until
from dilute.solver.groups.search import GroupSearch
from dilute.solver.local_search.annealing import stage_at
from dilute.solver.local_search.pricing import Stage
from dilute.solver.local_search.waivers import Waivers
from mining.blocks import Blocks

_REFRESHES_TO_FINISH = 6  # what holding and checking a floor need time for
_STEPS_TO_HOLD = 10
_SOFT_HITS = 110  # the support, in rows, up to which the schedule's cuts are always stiff enough


class GroupAnnealing:
    def __init__(self, search: GroupSearch) -> None:
        problem = search.pool.problem
        weights = problem.scores.weights * problem.formulation.grouped
        self._scale = replace(problem, scores=problem.scores._replace(weights=weights))
        self._search, self._urgency, self._stiffening = search, 1.0, 1.0

    def stage(self, progress: float) -> Stage:
        stage = stage_at(self._search.params.schedule, self._scale, progress, self._urgency)
        return replace(stage, stiffness=self._stiffening * stage.stiffness)

    def stiffen(self) -> None:
        """Large cuts are soft, so their prices can take more sweeps to rise than there are."""
        self._stiffening = max(self._scale.cutoffs.least_hits / _SOFT_HITS, 1.0)

    def run(self, clock: Clock, sweeps: float, since: float = 0.0) -> None:
        """Go through the schedule from `since`, in the time or the sweeps that end first."""
        search, waivers = self._search, Waivers(self._search.params.waivers)
        first_sweep, urged_at, planned_end = search.sweeps, search.sweeps, clock.end
        while (done := max(clock.progress, (search.sweeps - first_sweep) / sweeps)) < 1:
            reserve = _REFRESHES_TO_FINISH * search.refresh_time
            clock.end = min(planned_end, search.clock.end - reserve)
            progress = since + (1 - since) * done
            search.advance(self.stage(progress), 1)
            if not since:
                waivers.update(search, progress)
                if clock.until is Until.FEASIBLE and search.candidate:
                    return
            if search.shortfall and search.sweeps >= urged_at + 2:
                self._urgency = min(1.1 * self._urgency, search.params.schedule.most_urgency)
                urged_at = search.sweeps

    def hold(self, clock: Clock, sweeps: float) -> None:
        """Stay cold, under a rising exact penalty, until there is a candidate."""
        search, stage = self._search, self.stage(1.0)
        for _ in range(_STEPS_TO_HOLD):
            search.refresh(stage.margin)
            if search.candidate or not clock.left:
                return
            if (working := search.pool.working_waivers(search.release)) is not None:
                search.waive(working)
            until = search.sweeps + sweeps / _STEPS_TO_HOLD
            while search.faults and search.sweeps < until and clock.left:
                search.advance(stage, 0.25, mine=False)
            stage = replace(stage, exact_penalty=1.3 * stage.exact_penalty)
        search.refresh(stage.margin)

    def drafts(self, clock: Clock, most: int, progress: float) -> list[Blocks]:
        """The releases after each of some sweeps at one point of the schedule."""
        search, stage, found = self._search, self.stage(progress), list[Blocks]()
        while len(found) < most and clock.left:
            until = search.sweeps + 1
            while search.sweeps < until and clock.left:
                search.advance(stage, 1, mine=False)
            search.refresh(stage.margin)
            found.append(search.release)
        return found
