"""Annealing: the search cools, its limits harden, and what is still broken is repaired."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dilute.engine.clock import Clock
from dilute.engine.local_search import LocalSearch, Setting
from dilute.engine.menus import UNCERTAINTY
from dilute.engine.problem import Problem
from dilute.engine.sweep import Mood
from mining.blocks import Blocks, pack

# Called between batches with the search and the progress, from 0 to 1.
Review = Callable[[LocalSearch, float], None]


def _between(ends: tuple[float, float], progress: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** progress)


@dataclass(frozen=True)
class Schedule:
    """Pairs run geometrically from start to end. Costs are in units of a typical cell's score."""

    temperature: tuple[float, float] = (0.15, 0.03)
    stiffness: tuple[float, float] = (2.0, 30.0)  # over the hits that a rule needs
    wall: tuple[float, float] = (0.01, 3.0)
    wall_from: float = 0.7
    learning_rate: float = 1.0
    loyalty: float = 0.03
    show_percent: int = 20
    hide_percent: int = 15

    def at(self, problem: Problem, progress: float, push: float) -> Setting:
        unit, size = score_unit(problem), problem.limit_size
        band = 1 + (1 - progress) ** 2 * math.sqrt(problem.original.rows) / 4
        temperature = unit * _between(self.temperature, progress)
        kicks = self.show_percent, self.hide_percent
        walled = (progress - self.wall_from) / (1 - self.wall_from) if self.wall_from < 1 else -1
        return Setting(
            Mood(temperature, unit * self.loyalty, *kicks, push, band),
            stiffness=unit * _between(self.stiffness, progress) / size,
            wall=unit * _between(self.wall, walled) if walled >= 0 else 0.0,
            learning_rate=self.learning_rate,
            margin=2 + 0.3 * math.sqrt(size),
        )


def score_unit(problem: Problem) -> float:
    weights = problem.menus.weights[problem.menus.weights > 0]
    typical = float(weights.mean()) if len(weights) else 1.0
    return typical * (0.4 if problem.menus.objective == UNCERTAINTY else 1.0)


def anneal(
    search: LocalSearch,
    clock: Clock,
    schedule: Schedule,
    reviews: Sequence[Review] = (),
    most_sweeps: float = math.inf,
) -> Setting:
    """Run through the schedule, and return its last setting. The release may not be valid yet."""
    problem, first_sweep = search.pool.problem, search.sweeps
    least_push = 10 * max(float(problem.menus.weights.max()), 1.0)
    push, pushed_at = least_push, first_sweep
    while (progress := max(clock.progress, (search.sweeps - first_sweep) / most_sweeps)) < 1:
        search.advance(schedule.at(problem, progress, push), 0.25)
        for review in reviews:
            review(search, progress)
        if problem.quotas.any_needs and search.sweeps >= pushed_at + 2:
            lacking = problem.quotas.shortfall(problem.hidden(search.release))
            push, pushed_at = min(push * (1.1 if lacking else 1), 30 * least_push), search.sweeps
    return schedule.at(problem, 1.0, push)


def settle(search: LocalSearch, setting: Setting, clock: Clock) -> Blocks:
    """A valid release near the search's. Rows give way to a rising wall while there is time."""
    problem, menus = search.pool.problem, search.menus
    highest_wall = 100 * max(setting.mood.push, setting.wall)
    mood = setting.mood._replace(show_percent=70, hide_percent=0)
    setting, first_sweep = replace(setting, mood=mood, wall=max(setting.wall, 0.1)), search.sweeps
    while True:
        search.refresh(2 * setting.margin)
        if not search.breaks_limits and not _withdraw_idle_waivers(search):
            break
        if not clock.left or search.sweeps > first_sweep + 100:
            break
        if setting.wall == highest_wall:  # from here on, decoys only go
            search.menus = menus._replace(allowed=menus.allowed & search.release.sup)
        until = search.sweeps + 0.5
        while search.breaks_limits and search.sweeps < until and clock.left:
            search.advance(setting, 0.25, mine=False)
        setting = replace(setting, wall=min(1.5 * setting.wall, highest_wall))
    search.menus = menus
    return restore_rows(problem, search.release)


def _withdraw_idle_waivers(search: LocalSearch) -> bool:
    """A waived implication that is not possible can leave several extensions that are."""
    pool = search.pool
    if not len(pool.waived) or len(pool.problem.unexpected(search.release)) <= pool.problem.budget:
        return False
    search.waive(pool.waived[pool.problem.possible(search.release, pool.waived)])
    return True


def restore_rows(problem: Problem, release: Blocks) -> Blocks:
    """The last resort: put back about as few leading rows as make the release valid."""
    rows = problem.original.rows

    def restoring(leading: int) -> Blocks:
        widened = release.sup & pack(np.arange(rows) >= leading)
        return problem.widened(problem.original.sup | widened)

    too_few, enough = 0, 0
    while enough < rows and not problem.accepts(restoring(enough)):
        too_few, enough = enough, max(4 * enough, 1 + rows // 500)
    for _ in range(2 if enough > 1 else 0):
        middle = (too_few + min(enough, rows)) // 2
        too_few, enough = (
            (too_few, middle) if problem.accepts(restoring(middle)) else (middle, enough)
        )
    return restoring(enough)
