"""The solver's phases. Each takes the state so far and tries to better it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from dilute.clock import Clock
from dilute.problem.objectives import Scorer
from dilute.solver.cores import Cores
from dilute.solver.local_search.annealing import Annealing
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.local_search.waivers import Waivers
from dilute.solver.local_search.warm_up import warm_up
from dilute.solver.params import SolveParams
from dilute.solver.state import OnProgress, Progress, SearchState

if TYPE_CHECKING:
    from dilute.solver.cpsat.model import ModelResult

LOCAL_SEARCH = "local search"
WHOLE_TABLE = "CP-SAT, whole table"
REQUIREMENTS = "CP-SAT, required cells"
NEIGHBOURHOODS = "CP-SAT, neighbourhoods"

_IMPORT_SECONDS = 0.3
_SET_UP_PER_CUT, _SET_UP_PER_CELL = 1e-4, 3e-7  # of a neighbourhood, in seconds or work


@dataclass(frozen=True)
class Phases:
    """OR-Tools is slow to import, so only the phases that need it do so."""

    state: SearchState
    rng: np.random.Generator
    params: SolveParams
    cores: Cores
    on_progress: OnProgress | None = None

    def search_locally(self, clock: Clock, most_sweeps: float = math.inf) -> None:
        state, problem, params = self.state, self.state.problem, self.params.search
        search = self._search_from_best(clock, self.cores, problem.objective.scorer(problem))
        self._report(LOCAL_SEARCH, state.best.hidden_cells)
        active, waivers = warm_up(search, clock), Waivers(params.waivers)
        span = clock.part(params.annealing_share)
        annealing = Annealing(search, span, most_sweeps, discounted=state.discounted)
        for progress in annealing:
            if progress < params.schedule.exact_from:  # after that, prices fade and say nothing
                state.pool = replace(search.pool, prices=search.pool.prices.copy())
            self._report(LOCAL_SEARCH, search.hidden_cells)
            waivers.update(search, progress)
            search.scorer.follow(search.release, search.sweeps, progress, clock)
            active.update(search, progress)
        release = annealing.make_valid()
        found = problem.solution(release, search.scorer.final_scores(release, clock))
        state.record(LOCAL_SEARCH, found)
        if found.shortfall:
            deducible = problem.undenied(release) | (
                problem.hidden(release) & ~problem.hidden(found.release)
            )
            state.discounted = (
                deducible if state.discounted is None else state.discounted | deducible
            )

    def solve_whole_table(self, clock: Clock) -> None:
        from dilute.solver.cpsat.whole_table import solve_whole_table

        state, wide_sets = self.state, self.state.problem.wants_wide_sets
        self._report(WHOLE_TABLE, state.best.hidden_cells)
        result = solve_whole_table(
            state.pool, state.best, clock, self.rng, self.params.cpsat, wide_sets
        )
        self._record(WHOLE_TABLE, result)
        if result.exact:
            state.impossible = result.least_shortfall > 0
            state.optimal = result.finished and not state.best.shortfall
            state.tighten(result.bound)

    def solve_required_cells(self, clock: Clock) -> None:
        """Meet the quotas with nothing else hidden, or prove that nothing can."""
        from dilute.solver.cpsat.whole_table import solve_required_cells

        state = self.state
        self._report(REQUIREMENTS, state.best.hidden_cells)
        if result := solve_required_cells(
            state.pool, state.best, clock, self.rng, self.params.cpsat
        ):
            found = state.problem.solution(result.best.release, state.best.scores)
            self._record(REQUIREMENTS, replace(result, best=found))
            state.impossible = result.exact and result.least_shortfall > 0

    def solve_neighbourhoods(self, clock: Clock) -> None:
        state = self.state
        set_up = _SET_UP_PER_CUT * len(state.pool.lines)
        set_up += _SET_UP_PER_CELL * state.problem.sets.true_value.size
        if clock.left < _IMPORT_SECONDS + set_up or state.finished:
            return
        from dilute.solver.cpsat.neighbourhoods import Neighbourhoods

        search = self._search_from_best(clock, Cores(), Scorer(state.best.scores))
        neighbourhoods = Neighbourhoods(search, self.params.cpsat)
        failures = 0
        while clock.left > set_up and not state.finished and failures < self.params.cpsat.patience:
            before = state.best
            self._report(NEIGHBOURHOODS, state.best.hidden_cells)
            self._record(NEIGHBOURHOODS, neighbourhoods.improve(state.best, clock))
            failures = failures + 1 if state.best is before else 0

    def _search_from_best(self, clock: Clock, cores: Cores, scorer: Scorer) -> LocalSearch:
        pool, release = self.state.pool, self.state.best.release
        waived = pool.problem.unexpected(release) if pool.problem.budget else pool.waived
        params = self.params.search
        return LocalSearch(pool.waiving(waived), release, self.rng, clock, params, cores, scorer)

    def _record(self, phase: str, result: ModelResult) -> None:
        self.state.record(phase, result.best, result.rounds, result.cuts)

    def _report(self, phase: str, hidden_cells: int) -> None:
        if self.on_progress:
            bound = self.state.problem.objective.sign * self.state.bound
            known = bound if math.isfinite(bound) else None
            self.on_progress(Progress(phase, hidden_cells or None, known))
