"""Annealing: the search cools, its cuts stiffen, and what is still broken is repaired."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from dilute.clock import Clock
from dilute.problem.problem import Problem
from dilute.solver.local_search.pricing import Stage
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.local_search.sweep import Moves
from dilute.solver.local_search.targets import Rewards
from dilute.solver.params import Schedule
from dilute.solver.repair import repair
from mining.blocks import Blocks
from mining.compiled import Flags

_REFRESHES_TO_FINISH = 4  # what `make_valid` needs time for


def stage_at(schedule: Schedule, problem: Problem, progress: float, urgency: float = 1.0) -> Stage:
    weights, quotas = problem.scores.weights, problem.quotas
    unit = float(weights[weights > 0].mean()) if weights.any() else 1.0
    unit *= problem.objective.typical_score
    heaviest = max(float(weights.max()), 1.0)
    rewards = Rewards(
        shortfall=urgency * schedule.shortfall_penalty * heaviest * quotas.any_needs,
        first=schedule.first_reward * heaviest * bool(quotas.hidden_first.any()),
        fade=1 + (1 - progress) ** 2 * math.sqrt(problem.original.rows) / 4,
    )
    exact = 0.0
    if progress >= schedule.exact_from and schedule.exact_from < 1:
        first, last = (unit * end for end in schedule.exact_penalty)
        last += rewards.shortfall + rewards.first + problem.scores.per_row
        exact = _between(
            (first, last), (progress - schedule.exact_from) / (1 - schedule.exact_from)
        )
    temperature = unit * _between(schedule.temperature, progress)
    kicks = schedule.show_percent, schedule.hide_percent, schedule.decision_percent
    return Stage(
        Moves(temperature, unit * schedule.change_cost, *kicks, rewards),
        stiffness=unit * _between(schedule.stiffness, progress),
        exact_penalty=exact,
        price_step=_between(schedule.price_step, progress),
        shares_rows=progress < schedule.shared_until,
        margin=schedule.least_margin + schedule.drift * math.sqrt(problem.cutoffs.least_hits),
    )


def _between(ends: tuple[float, float], progress: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** progress)


class Annealing:
    """Iterating runs through the schedule, and gives the progress, from 0 to 1, after each batch.

    The release may not be valid at the end. `discounted` cells count towards no quota.
    """

    def __init__(
        self,
        search: LocalSearch,
        clock: Clock,
        most_sweeps: float = math.inf,
        until: float = 1.0,
        discounted: Flags | None = None,
    ) -> None:
        self._search, self._clock, self._most_sweeps = search, replace(clock), most_sweeps
        self._until, self._discounted = until, discounted
        self._urgency = 1.0

    def __iter__(self) -> Iterator[float]:
        search, clock, schedule = self._search, self._clock, self._search.params.schedule
        first_sweep, planned_end, aimed_at = search.sweeps, clock.end, -math.inf
        batch = min(max(search.params.pool.batch_rows / search.release.rows, 0.25), 1.0)
        while (done := max(clock.progress, (search.sweeps - first_sweep) / self._most_sweeps)) < 1:
            reserve = _REFRESHES_TO_FINISH * search.refresh_time
            clock.end = min(planned_end, search.clock.end - reserve)
            if search.pool.problem.quotas.count_cells and search.sweeps >= aimed_at + 2:
                growth, aimed_at = 1.1 if search.aim(self._discounted) else 1, search.sweeps
                self._urgency = min(self._urgency * growth, schedule.most_urgency)
            search.advance(self._stage(self._until * done), batch)
            yield self._until * done

    def make_valid(self) -> Blocks:
        """A valid release near the search's. The exact penalty rises while there is time."""
        search, stage = self._search, self._stage(self._until)
        clock, highest = search.clock, 100 * max(stage.moves.rewards.shortfall, stage.exact_penalty)
        stage = replace(stage, moves=stage.moves._replace(show_percent=70, hide_percent=0))
        while clock.left > 2 * search.refresh_time and 0 < stage.exact_penalty < highest:
            search.refresh(2 * stage.margin)
            if not search.breaks_cuts:
                if (working := search.pool.working_waivers(search.release)) is None:
                    break
                search.waive(working)
            until = search.sweeps + 0.5
            while search.breaks_cuts and search.sweeps < until and clock.left:
                search.advance(stage, 0.25, mine=False)
            stage = replace(stage, exact_penalty=1.3 * stage.exact_penalty)
        return repair(search.pool, search.release)

    def _stage(self, progress: float) -> Stage:
        search, schedule = self._search, self._search.params.schedule
        stage = stage_at(schedule, search.pool.problem, progress, self._urgency)
        share = min((1 + search.sweeps) / schedule.kick_sweeps, 1)
        shows, hides = int(share * schedule.show_percent), int(share * schedule.hide_percent)
        return replace(stage, moves=stage.moves._replace(show_percent=shows, hide_percent=hides))
