"""The solver's entry point, which raises the floor as the constraints ask, and widens from it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from dilute.clock import Clock
from dilute.problem.constraints import Groups
from dilute.problem.problem import Problem, Solution
from dilute.solver.bounds.lagrangian import load_bound_kernels
from dilute.solver.cores import Cores, usable_cores
from dilute.solver.cut_pool import CutPool
from dilute.solver.groups.floor import GROUPING, choose_floor, load_group_kernels
from dilute.solver.local_search.annealing import stage_at
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.params import SolveParams
from dilute.solver.phases import Phases
from dilute.solver.repair import repair
from dilute.solver.state import OnProgress, Phase, SearchState
from dilute.solver.strategy import widen
from mining.blocks import Blocks
from mining.compiled import Codes


@dataclass(frozen=True, repr=False)
class SolveResult:
    """`best` keeps the guarantee, and meets the constraints unless it has a shortfall."""

    problem: Problem
    best: Solution
    bound: float  # on the objective
    bound_is_trivial: bool  # it only gives every cell its best set, whatever the rules
    optimal: bool
    impossible: bool  # proved: no release meets the constraints
    converged: bool  # the search stopped because more time would gain little
    phases: tuple[Phase, ...]
    near_rules: Codes  # the implications whose cuts cost the most, first


def solve(
    problem: Problem,
    stop: Clock,
    seed: int | np.random.Generator,
    params: SolveParams | None = None,
    on_progress: OnProgress | None = None,
    *,
    start: Blocks | None = None,
) -> SolveResult:
    """The best release found before `stop`. Rows are in random order. `start` may be invalid."""
    state = SearchState.at_floor(problem)
    # The models that are fitted are small, and threads only slow them.
    with Cores(usable_cores()) as cores, threadpool_limits(1):
        phases = Phases(
            state, np.random.default_rng(seed), params or SolveParams(), cores, on_progress
        )
        if groups := _groups(problem):
            _widen_above_groups(phases, groups, stop, start)
        elif problem.quotas.hidden_first.any():
            _widen_in_turn(phases, problem, stop)
        else:
            if start is not None:
                _start_from(state, start, stop)
            widen(phases, stop)
    return _result(state)


def load_kernels(problem: Problem) -> None:
    """Load the compiled search, which must not happen on the clock of a short run."""
    rng, params = np.random.default_rng(0), SolveParams().search
    search = LocalSearch(CutPool.empty(problem), problem.floor, rng, Clock.work(1), params)
    search.advance(stage_at(params.schedule, problem, 0.0), 0.0)
    load_bound_kernels(problem)
    if groups := _groups(problem):
        load_group_kernels(problem, groups, SolveParams().groups)


def _start_from(state: SearchState, start: Blocks, clock: Clock) -> None:
    problem = state.problem
    valid = start if problem.accepts(start) else repair(state.pool, start)
    scores = problem.objective.scorer(problem).final_scores(valid, clock)
    state.record("warm start", problem.solution(valid, scores))


def _groups(problem: Problem) -> Groups | None:
    return next((each for each in problem.constraints if isinstance(each, Groups)), None)


def _widen_above_groups(phases: Phases, groups: Groups, clock: Clock, start: Blocks | None) -> None:
    """Choose the floor, and then widen the other columns."""
    state = phases.state
    if start is not None and state.problem.accepts(start):
        _start_from(state, start, clock)
    floor = None if state.finished else choose_floor(phases, groups, clock, start)
    if floor is None or state.finished:
        return
    earlier, above, converged = state.best, state.problem.above(floor), state.converged
    state.record(GROUPING, above.solution(floor, above.scores))
    if above.quotas.hidden_first.any():
        _widen_in_turn(phases, above, clock)
    else:
        _widen_part(phases, above, clock)
    # A start may have skipped the columns to hide first, so its objective is no standard.
    if state.best.shortfall or not above.quotas.hidden_first.any():
        state.record(GROUPING, earlier)
    state.converged |= converged and above.objective.sign < 0


def _widen_in_turn(phases: Phases, problem: Problem, clock: Clock) -> None:
    """Raise the floor by the columns that are hidden first, and then widen the rest."""
    quotas, floor = problem.quotas, problem.floor
    asked = quotas.hidden_first | (quotas.column_need > 0)
    settlers = quotas.settling(asked)[problem.sets.true_value]
    first = problem.within(asked | settlers | (quotas.row_need > 0)[:, None])
    found = _widen_part(phases, first, clock.part(phases.params.first_share))
    if not found.shortfall:
        floor = found.release
    rest = replace(problem, quotas=quotas._replace(hidden_first=np.zeros_like(asked)))
    _widen_part(phases, rest.above(floor), clock)


def _widen_part(phases: Phases, part: Problem, clock: Clock) -> Solution:
    """Solve a restriction of the problem. Its proofs say nothing of the whole."""
    whole = phases.state
    state = replace(SearchState.at_floor(part), phases=whole.phases)
    widen(replace(phases, state=state), clock, bounded=False)
    whole.best, whole.converged, whole.phases = state.best, state.converged, state.phases
    whole.pool = replace(state.pool, problem=whole.problem)
    return state.best


def _result(state: SearchState) -> SolveResult:
    best = state.best
    ceiling = state.problem.ceiling(best.scores)
    bound = best.objective if state.optimal else min(state.bound, ceiling)
    if not best.shortfall and state.bound < best.objective - 1e-6 * (1 + abs(best.objective)):
        raise RuntimeError("dilute proved a bound that its own release beats; please report this")
    return SolveResult(
        state.problem,
        best,
        bound,
        bound_is_trivial=not state.optimal and bound >= ceiling,
        optimal=state.optimal,
        impossible=state.impossible,
        converged=state.converged,
        phases=tuple(state.phases.values()),
        near_rules=state.pool.by_price(),
    )
