"""The engine's phases. Each takes the progress so far and tries to better it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from dilute.engine.annealing import Review, Schedule, anneal, settle
from dilute.engine.clock import Clock
from dilute.engine.local_search import LocalSearch, SecondCore, no_second_core
from dilute.engine.pool import Pool
from dilute.engine.problem import Problem
from dilute.engine.progress import Progress, Watcher
from dilute.engine.rehearsal import rehearse
from dilute.engine.waivers import Waivers

LOCAL_SEARCH = "local search"
WHOLE_TABLE = "CP-SAT, whole table"
REQUIREMENTS = "CP-SAT, required cells"
NEIGHBOURHOODS = "CP-SAT, neighbourhoods"

_SCHEDULE = Schedule()
_STILL_SOFT = 0.65  # the point in the schedule at which neighbourhoods are drawn
_SET_UP_PER_LIMIT, _SET_UP_PER_CELL = 1e-4, 3e-7  # of a neighbourhood, in seconds or work


@dataclass(frozen=True)
class Phases:
    """OR-Tools and scikit-learn are slow to import, so only the phases that need them do so."""

    progress: Progress
    rng: np.random.Generator
    watcher: Watcher

    def search_locally(
        self,
        clock: Clock,
        fit_reader: bool = False,
        most_sweeps: float = math.inf,
        second_core: SecondCore = no_second_core,
    ) -> None:
        progress, search = self.progress, self._search_from_best(clock, second_core)
        reviews: list[Review] = [self._take_note]
        if progress.problem.budget:
            reviews.append(Waivers())
        if fit_reader:
            from dilute.engine.reader import Reader

            reviews.append(Reader(search))
        self.watcher(LOCAL_SEARCH, search.hidden_cells, progress.bound)
        reviews.append(rehearse(search, _SCHEDULE, clock.part(0.2)))
        setting = anneal(search, clock.part(0.93), _SCHEDULE, reviews, most_sweeps)
        release = settle(search, setting, clock)
        if fit_reader:
            progress.rescore(search.menus._replace(allowed=progress.problem.menus.allowed))
        progress.record(LOCAL_SEARCH, progress.problem.solution(release))

    def solve_whole_table(self, clock: Clock) -> None:
        from dilute.engine.whole_table import solve_whole_table

        progress = self.progress
        self.watcher(WHOLE_TABLE, progress.best.hidden_cells, progress.bound)
        outcome = solve_whole_table(progress.pool, progress.best, clock, self.rng)
        progress.record(WHOLE_TABLE, outcome.best, outcome.rounds, outcome.cuts)
        progress.proved, progress.impossible = outcome.proved, outcome.least_shortfall > 0
        progress.tighten(outcome.bound)

    def solve_requirements(self, clock: Clock) -> None:
        """Meet the requirements with nothing else hidden, or prove that nothing can."""
        from dilute.engine.whole_table import solve_required_cells

        progress = self.progress
        self.watcher(REQUIREMENTS, progress.best.hidden_cells, progress.bound)
        if outcome := solve_required_cells(progress.pool, progress.best, clock, self.rng):
            found = progress.problem.solution(outcome.best.release)
            progress.record(REQUIREMENTS, found, outcome.rounds, outcome.cuts)
            progress.impossible = outcome.least_shortfall > 0

    def solve_neighbourhoods(self, clock: Clock) -> None:
        progress, problem = self.progress, self.progress.problem
        set_up = _SET_UP_PER_LIMIT * len(progress.pool.lines)
        set_up += _SET_UP_PER_CELL * problem.menus.anchor.size
        if clock.left < 0.3 + set_up or progress.finished:
            return
        from dilute.engine.neighbourhoods import Neighbourhoods

        soft = _SCHEDULE.at(problem, _STILL_SOFT)
        neighbourhoods = Neighbourhoods(self._search_from_best(clock, no_second_core), soft)
        while clock.left > set_up and not progress.finished:
            self.watcher(NEIGHBOURHOODS, progress.best.hidden_cells, progress.bound)
            outcome = neighbourhoods.improve(progress.best, clock)
            progress.record(NEIGHBOURHOODS, outcome.best, outcome.rounds, outcome.cuts)

    def _search_from_best(self, clock: Clock, second_core: SecondCore) -> LocalSearch:
        pool, release = self.progress.pool, self.progress.best.release
        waived = pool.problem.unexpected(release) if pool.problem.budget else pool.waived
        return LocalSearch(pool.waiving(waived), release, self.rng, clock, second_core)

    def _take_note(self, search: LocalSearch, done: float) -> None:
        """Keep the prices from before the wall goes up: under it they fade and say nothing."""
        if done < _SCHEDULE.wall_from:
            self.progress.pool = replace(search.pool, prices=search.pool.prices.copy())
        self.watcher(LOCAL_SEARCH, search.hidden_cells, self.progress.bound)


def load_kernels(problem: Problem) -> None:
    """Load the compiled search, which must not happen on the clock of a short run."""
    rng, clock = np.random.default_rng(0), Clock.work(1)
    search = LocalSearch(Pool.empty(problem), problem.original, rng, clock)
    search.advance(_SCHEDULE.at(problem, 0.0), 0.0)
