"""Annealing: the search cools, its limits harden, and what is still broken is repaired."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dilute.engine.clock import Clock
from dilute.engine.local_search import LocalSearch, Setting
from dilute.engine.menus import UNCERTAINTY
from dilute.engine.problem import Problem
from dilute.engine.repair import repair
from dilute.engine.sweep import Mood
from mining.blocks import Blocks

# Called between batches with the search and the progress, from 0 to 1.
Review = Callable[[LocalSearch, float], None]

_REFRESHES_TO_SETTLE = 4


def _between(ends: tuple[float, float], progress: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** progress)


@dataclass(frozen=True)
class Schedule:
    """Pairs run geometrically from start to end. Costs are in units of a typical cell's score."""

    temperature: tuple[float, float] = (0.06, 0.012)
    stiffness: tuple[float, float] = (2.5, 40.0)
    learning_rate: tuple[float, float] = (2.0, 0.4)
    wall: tuple[float, float] = (0.01, 3.0)
    wall_from: float = 0.8
    loyalty: float = 0.02
    show_percent: int = 25
    hide_percent: int = 20

    def at(self, problem: Problem, progress: float, urgency: float = 1.0) -> Setting:
        unit = _score_unit(problem)
        push = urgency * 10 * max(float(problem.menus.weights.max()), 1.0)
        band = 1 + (1 - progress) ** 2 * math.sqrt(problem.original.rows) / 4
        temperature = unit * _between(self.temperature, progress)
        highest_wall = unit * self.wall[1] + problem.quotas.greatest_reward(push)
        kicks = self.show_percent, self.hide_percent
        walled = (progress - self.wall_from) / (1 - self.wall_from) if self.wall_from < 1 else -1
        return Setting(
            Mood(temperature, unit * self.loyalty, *kicks, push, band),
            stiffness=unit * _between(self.stiffness, progress),
            wall=_between((unit * self.wall[0], highest_wall), walled) if walled >= 0 else 0.0,
            learning_rate=_between(self.learning_rate, progress),
            margin=2 + 0.3 * math.sqrt(problem.limits.least_hits),
        )


def _score_unit(problem: Problem) -> float:
    weights = problem.menus.weights[problem.menus.weights > 0]
    typical = float(weights.mean()) if len(weights) else 1.0
    return typical * (0.4 if problem.menus.objective == UNCERTAINTY else 1.0)


def anneal(
    search: LocalSearch,
    clock: Clock,
    schedule: Schedule,
    reviews: Sequence[Review] = (),
    most_sweeps: float = math.inf,
    until: float = 1.0,
) -> Setting:
    """Run through the schedule, and return its last setting. The release may not be valid yet."""
    problem, first_sweep = search.pool.problem, search.sweeps
    clock, planned_end = replace(clock), clock.end
    urgency, urged_at = 1.0, first_sweep
    while (progress := max(clock.progress, (search.sweeps - first_sweep) / most_sweeps)) < 1:
        clock.end = min(planned_end, search.clock.end - _REFRESHES_TO_SETTLE * search.refresh_time)
        search.advance(schedule.at(problem, until * progress, urgency), 0.25)
        for review in reviews:
            review(search, until * progress)
        if problem.quotas.any_needs and search.sweeps >= urged_at + 2:
            lacking = problem.quotas.shortfall(problem.hidden(search.release))
            urgency, urged_at = min(urgency * (1.1 if lacking else 1), 30), search.sweeps
    return schedule.at(problem, until, urgency)


def settle(search: LocalSearch, setting: Setting, clock: Clock) -> Blocks:
    """A valid release near the search's. Rows give way to a rising wall while there is time."""
    highest_wall = 100 * max(setting.mood.push, setting.wall)
    setting = replace(setting, mood=setting.mood._replace(show_percent=70, hide_percent=0))
    while clock.left > 2 * search.refresh_time and 0 < setting.wall < highest_wall:
        search.refresh(2 * setting.margin)
        if not search.breaks_limits:
            if (working := search.pool.working_waivers(search.release)) is None:
                break
            search.waive(working)
        until = search.sweeps + 0.5
        while search.breaks_limits and search.sweeps < until and clock.left:
            search.advance(setting, 0.25, mine=False)
        setting = replace(setting, wall=1.3 * setting.wall)
    return repair(search.pool, search.release)
