"""The solver's entry point, which only decides which phases run when, and on which cores."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from dilute.clock import Clock, Until
from dilute.problem.constraints import Groups
from dilute.problem.problem import Problem, Solution
from dilute.solver.bounds.lagrangian import can_bound, lagrangian_bound, load_bound_kernels
from dilute.solver.cores import Cores, usable_cores
from dilute.solver.cut_pool import CutPool
from dilute.solver.groups.floor import GROUPING, choose_floor, load_group_kernels
from dilute.solver.local_search.annealing import stage_at
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.params import SolveParams
from dilute.solver.phases import LOCAL_SEARCH, Phases
from dilute.solver.repair import repair
from dilute.solver.state import OnProgress, Phase, SearchState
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
            _widen(phases, stop)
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
    _widen(replace(phases, state=state), clock, bounded=False)
    whole.best, whole.converged, whole.phases = state.best, state.converged, state.phases
    whole.pool = replace(state.pool, problem=whole.problem)
    return state.best


def _widen(phases: Phases, clock: Clock, *, bounded: bool = True) -> None:
    state, problem, params = phases.state, phases.state.problem, phases.params
    tiny = problem.sets.true_value.size <= params.cpsat.provable_cells
    if tiny and not state.finished:
        phases.search_locally(clock.part(params.cpsat.hint_share), params.cpsat.sweeps_before_proof)
        # An optimum for one reader's scores would only exploit that reader.
        provable = state.best.shortfall or not problem.objective.refits
        if clock.left and provable and not state.finished and not problem.quotas.hidden_first.any():
            most = math.inf if clock.until is Until.END else params.cpsat.unlimited_seconds
            phases.solve_whole_table(clock.part(params.cpsat.proof_share, most))
    if (
        state.finished
        or not clock.left
        or (clock.until is Until.FEASIBLE and not state.best.shortfall)
    ):
        return
    search = _share_rows if problem.original.rows > params.short_rows else _race
    if not bounded or clock.until is Until.FEASIBLE:
        search(phases, clock, False)
    elif clock.until is Until.END and not problem.objective.refits:
        search(phases, clock, can_bound(problem, clock.part(params.bound.share), params.bound))
    else:
        _search_then_bound(phases, clock, lambda part: search(phases, part, False))


def _search_then_bound(phases: Phases, clock: Clock, search: Callable[[Clock], None]) -> None:
    """For when the scores, or the length of the run, are known only after the search."""
    state, params, began = phases.state, phases.params.bound, clock.now
    if clock.until is Until.END:
        is_worth_it = can_bound(state.problem, clock.part(params.last_share), params)
        search(clock.part(1 - params.last_share * is_worth_it))
        rest = clock.part(1)
    else:
        search(clock)
        rest = clock.part(1, max(params.added_share * (clock.now - began), params.least_added))
    if not state.finished and not state.best.shortfall and can_bound(state.problem, rest, params):
        scored = replace(state.problem, scores=state.best.scores)
        state.tighten(lagrangian_bound(scored, rest, phases.rng, params))


def _share_rows(phases: Phases, clock: Clock, bounded: bool) -> None:
    """A long table needs all the sweeps it can get, so every core joins in after the bound."""
    if not bounded:
        return _improve(phases, clock)
    its_clock, rng = clock.fork().part(phases.params.bound.share), phases.rng.spawn(1)[0]
    bounding = phases.cores.lend(lambda: _bound(phases, its_clock, rng), its_clock)
    _improve(phases, clock)
    _stop_if_finished(phases.state, its_clock)
    phases.state.tighten(bounding.result())


def _race(phases: Phases, clock: Clock, bounded: bool) -> None:
    """On a short table annealing soon stalls, so each core searches from a seed of its own."""
    state = phases.state
    rivals = [
        Phases(replace(state, phases=dict(state.phases)), rng, phases.params, Cores())
        for rng in phases.rng.spawn(max(phases.cores.count - 1, 1))
    ]

    def run(rival: Phases, its_clock: Clock) -> float:
        bound = math.inf
        if bounded and rival is rivals[0]:
            bound = _bound(phases, its_clock.part(phases.params.bound.share), rival.rng)
        _improve(rival, its_clock)
        return bound

    clocks = [clock.fork() for _ in rivals]
    running = [
        phases.cores.lend(partial(run, rival, its), its)
        for rival, its in zip(rivals, clocks, strict=True)
    ]
    _improve(replace(phases, cores=Cores()), clock)
    for its_clock in clocks:
        _stop_if_finished(state, its_clock)
    bounds = [job.result() for job in running]
    for rival in rivals:
        state.impossible |= rival.state.impossible
        if rival.state.best.beats(state.best):
            state.record(LOCAL_SEARCH, rival.state.best)
            state.pool, state.phases = rival.state.pool, rival.state.phases
    state.tighten(min(bounds))


def _bound(phases: Phases, clock: Clock, rng: np.random.Generator) -> float:
    """The search learns of it at once, unless that would make the run depend on timing."""
    bound = lagrangian_bound(phases.state.problem, clock, rng, phases.params.bound)
    if not clock.repeatable:
        phases.state.tighten(bound)
    return bound


def _stop_if_finished(state: SearchState, other_clock: Clock) -> None:
    if state.finished and not other_clock.repeatable:
        other_clock.stop()


def _improve(phases: Phases, clock: Clock) -> None:
    state, params = phases.state, phases.params
    if clock.until is not Until.END:
        return _improve_in_rounds(phases, clock)
    share = params.quota_share if state.problem.quotas.any_needs else 1.0
    phases.search_locally(clock.part(share), params.stall_sweeps)
    if state.best.shortfall:
        phases.solve_required_cells(clock.part(params.cpsat.required_share))
    if share < 1 and clock.left and not state.finished:
        phases.search_locally(clock, params.stall_sweeps)
    phases.solve_neighbourhoods(clock)


def _improve_in_rounds(phases: Phases, clock: Clock) -> None:
    """Anneal for longer and longer, until a round gains too little over the one before."""
    state, params, sweeps = phases.state, phases.params, float(phases.params.first_round_sweeps)
    while clock.left and not state.finished:
        if clock.until is Until.FEASIBLE and not state.best.shortfall:
            return
        before = state.best
        phases.search_locally(clock, sweeps)
        after, sweeps = state.best, sweeps * params.round_growth
        if after.shortfall:
            state.converged = (
                after.shortfall > 0.9 * before.shortfall and sweeps > params.stall_sweeps / 4
            )
        else:
            gain = after.objective - before.objective
            state.converged = not before.shortfall and gain <= params.converged_gain * abs(
                after.objective
            )
        if state.converged:
            break
    if state.best.shortfall and not state.finished:
        phases.solve_required_cells(clock.part(1, params.cpsat.unlimited_seconds))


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
