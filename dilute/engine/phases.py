"""The engine's phases. Each takes the progress so far and tries to better it."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from dilute.engine.annealing import Review, Schedule, anneal, settle
from dilute.engine.clock import Clock
from dilute.engine.local_search import LocalSearch
from dilute.engine.progress import Progress, Watcher
from dilute.engine.reader import Reader
from dilute.engine.rehearsal import R, rehearse
from dilute.engine.waivers import Waivers

LOCAL_SEARCH = "local search"
WHOLE_TABLE = "CP-SAT, whole table"
NEIGHBOURHOODS = "CP-SAT, neighbourhoods"

SCHEDULE = [Schedule(), 0.65]


@dataclass(frozen=True)
class Phases:
    progress: Progress
    rng: np.random.Generator
    watcher: Watcher

    def search_locally(
        self,
        clock: Clock,
        fit_reader: bool,
        *,
        most_sweeps: float = math.inf,
        second_core: Callable[[], Executor | None] = lambda: None,
    ) -> None:
        progress, problem = self.progress, self.progress.problem
        pool = progress.pool.waiving(problem.unexpected(progress.best.release))
        search = LocalSearch(pool, progress.best.release, self.rng, clock, second_core)
        reviews: list[Review] = [self._note_prices]
        if problem.budget:
            reviews.append(Waivers())
        if fit_reader:
            reviews.append(Reader(search))
        if not progress.best.hidden_cells:
            rehearse(search, SCHEDULE[0], clock.part(R["share"]))
        setting = anneal(search, clock.part(0.95), SCHEDULE[0], reviews, most_sweeps)
        release = settle(search, setting, clock)
        if fit_reader:
            progress.rescore(search.menus)
        progress.record(LOCAL_SEARCH, progress.problem.solution(release))

    def solve_whole_table(self, clock: Clock) -> None:
        from dilute.engine.whole_table import solve_whole_table  # OR-Tools is slow to import

        progress = self.progress
        self.watcher(WHOLE_TABLE, progress.best.hidden_cells, progress.bound)
        watched = progress.pool.refreshed(progress.best.release, 3).watched
        outcome = solve_whole_table(progress.problem, progress.best, watched, clock, self.rng)
        progress.record(WHOLE_TABLE, outcome.best, outcome.rounds, outcome.cuts)
        progress.proved = outcome.proved
        progress.tighten(outcome.bound)

    def solve_neighbourhoods(self, clock: Clock) -> None:
        from dilute.engine.neighbourhoods import Neighbourhoods

        progress, problem = self.progress, self.progress.problem
        pool = progress.pool.waiving(problem.unexpected(progress.best.release))
        search = LocalSearch(pool, progress.best.release, self.rng, clock)
        neighbourhoods = Neighbourhoods(search, SCHEDULE[0].at(problem, SCHEDULE[1]))
        while clock.left and not progress.optimal:
            self.watcher(NEIGHBOURHOODS, progress.best.hidden_cells, progress.bound)
            outcome = neighbourhoods.improve(progress.best, clock)
            progress.record(NEIGHBOURHOODS, outcome.best, outcome.rounds, outcome.cuts)

    def _note_prices(self, search: LocalSearch, done: float) -> None:
        """Keep the prices from before the wall goes up: under it they fade and say nothing."""
        if done < SCHEDULE[0].wall_from:
            self.progress.pool = replace(search.pool, prices=search.pool.prices.copy())
        self.watcher(LOCAL_SEARCH, search.hidden_cells, self.progress.bound)
