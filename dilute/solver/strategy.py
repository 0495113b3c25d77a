"""Widening cells from a floor: which phases run when, and on which cores."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dilute.clock import Clock, Until
from dilute.solver.bounds.lagrangian import can_bound, lagrangian_bound
from dilute.solver.cores import Cores
from dilute.solver.phases import Phases
from dilute.solver.state import SearchState

Job = Callable[[Phases, Clock], None]


def widen(phases: Phases, clock: Clock, *, bounded: bool = True) -> None:
    state, problem, params = phases.state, phases.state.problem, phases.params
    if problem.sets.true_value.size <= params.cpsat.provable_cells and not _is_done(state, clock):
        _prove(phases, clock)
    if _is_done(state, clock):
        return
    search = _share_rows if problem.original.rows > params.short_rows else _race_rows
    is_narrow = len(problem.original.columns) <= params.bound.narrow_columns
    if not bounded or clock.until is Until.FEASIBLE:
        search(phases, clock, False)
    elif clock.until is Until.END and is_narrow and not problem.objective.refits:
        search(phases, clock, can_bound(problem, clock.part(params.bound.long_share), params.bound))
    else:
        _search_then_bound(phases, clock, lambda part: search(phases, part, False))


def _is_done(state: SearchState, clock: Clock) -> bool:
    is_enough = clock.until is Until.FEASIBLE and not state.best.shortfall
    return state.finished or is_enough or not clock.left


def _prove(phases: Phases, clock: Clock) -> None:
    state, problem, params = phases.state, phases.state.problem, phases.params.cpsat
    phases.search_locally(clock.part(params.hint_share), params.sweeps_before_proof)
    # An optimum for one reader's scores would only exploit that reader.
    provable = state.best.shortfall or not problem.objective.refits
    if provable and not _is_done(state, clock) and not problem.quotas.hidden_first.any():
        most = math.inf if clock.until is Until.END else params.unlimited_seconds
        phases.solve_whole_table(clock.part(params.proof_share, most))


# Sharing out the cores


def _search_then_bound(phases: Phases, clock: Clock, search: Callable[[Clock], None]) -> None:
    """A short bound that starts where the search ends, and so knows its scores and its length."""
    state, params, began = phases.state, phases.params.bound, clock.now
    if clock.until is Until.END:
        is_worth_it = can_bound(state.problem, clock.part(params.last_share), params)
        search(clock.part(1 - params.last_share * is_worth_it))
        rest = clock.part(1)
    else:
        search(clock)
        rest = clock.part(1, max(params.added_share * (clock.now - began), params.least_added))
        is_worth_it = can_bound(state.problem, rest, params)
    if is_worth_it and not state.finished and not state.best.shortfall:
        scored = replace(state.problem, scores=state.best.scores)
        state.tighten(lagrangian_bound(scored, rest, phases.rng, params, state))


def _share_rows(phases: Phases, clock: Clock, bounded: bool) -> None:
    """A long table needs all the sweeps it can get, so every core joins in after the bound."""
    if not bounded:
        return _improve(phases, clock)
    its_clock, rng = clock.fork().part(phases.params.bound.long_share), phases.rng.spawn(1)[0]
    bounding = phases.cores.lend(lambda: _bound(phases, its_clock, rng), its_clock)
    _improve(phases, clock)
    _stop_if_finished(phases.state, its_clock)
    phases.state.tighten(bounding.result())


def _race_rows(phases: Phases, clock: Clock, bounded: bool) -> None:
    """On a short table annealing soon stalls, so each core searches from a seed of its own.

    Neither soft cuts nor stiff ones suit every such table, so a short trial chooses first.
    """
    params, bounds = phases.params, [math.inf]
    stiff = replace(params, search=replace(params.search, schedule=params.stiff_schedule))

    def trial(racer: Phases, its_clock: Clock) -> None:
        racer.search_locally(its_clock, _first_round_sweeps(racer))

    def bound_first(racer: Phases, its_clock: Clock) -> None:
        bounds.append(_bound(phases, its_clock.part(params.bound.share), racer.rng))
        _improve(racer, its_clock)

    racers = [(phases, trial), (replace(phases, params=stiff), trial)]
    winner = replace(phases, params=_race(racers, clock.part(params.trial_share)).params)
    if not _is_done(phases.state, clock):
        jobs = [_improve, bound_first if bounded else _improve]
        jobs += [_improve] * (phases.cores.count - len(jobs))
        _race([(winner, job) for job in jobs], clock)
    phases.state.tighten(min(bounds))


def _race(racers: Sequence[tuple[Phases, Job]], clock: Clock) -> Phases:
    """Run each job on a core of its own, and return the best racer. The first one reports."""
    first, first_job = racers[0]
    state, clocks = first.state, [clock.fork() for _ in racers[1:]]
    rivals = [
        Phases(replace(state, phases=dict(state.phases)), rng, racer.params, Cores())
        for (racer, _), rng in zip(racers[1:], first.rng.spawn(len(clocks)), strict=True)
    ]
    running = [
        first.cores.lend(partial(job, rival, its_clock), its_clock)
        for (_, job), rival, its_clock in zip(racers[1:], rivals, clocks, strict=True)
    ]
    first_job(replace(first, cores=Cores()), clock)
    for its_clock in clocks:
        _stop_if_finished(state, its_clock)
    winner = first
    for rival, job in zip(rivals, running, strict=True):
        job.result()
        state.impossible |= rival.state.impossible
        if rival.state.best.beats(state.best):
            state.adopt(rival.state)
            winner = rival
    return winner


def _bound(phases: Phases, clock: Clock, rng: np.random.Generator) -> float:
    """The search learns of it at once, unless that would make the run depend on timing."""
    bound = lagrangian_bound(phases.state.problem, clock, rng, phases.params.bound)
    if not clock.repeatable:
        phases.state.tighten(bound)
    return bound


def _stop_if_finished(state: SearchState, other_clock: Clock) -> None:
    if state.finished and not other_clock.repeatable:
        other_clock.stop()


# One search


def _improve(phases: Phases, clock: Clock) -> None:
    if clock.until is Until.END:
        _improve_to_the_end(phases, clock)
    else:
        _improve_in_rounds(phases, clock)


def _improve_to_the_end(phases: Phases, clock: Clock) -> None:
    """Anneal, and give CP-SAT what time is left for as long as it gains by it."""
    state, params, too_short = phases.state, phases.params, phases.params.least_share * clock.left
    if state.best.shortfall:
        phases.search_locally(clock.part(params.quota_share), params.stall_sweeps)
    if state.best.shortfall:
        phases.solve_required_cells(clock.part(params.cpsat.required_share))
    while clock.left > too_short and not state.finished:
        share = params.quota_share if state.best.shortfall else 1.0
        phases.search_locally(clock.part(share), params.stall_sweeps)
        if not state.problem.objective.refits:
            phases.solve_neighbourhoods(clock)
        elif not state.best.shortfall:
            state.converged = clock.left > too_short  # more would only pick the luckiest reader
            break


def _improve_in_rounds(phases: Phases, clock: Clock) -> None:
    """Anneal for longer and longer, until a round gains too little over the one before."""
    state, params, sweeps = phases.state, phases.params, _first_round_sweeps(phases)
    least_gain = params.refitted_gain if state.problem.objective.refits else params.converged_gain
    state.converged, rounds = False, 0
    while not _is_done(state, clock) and not state.converged:
        before = state.best
        phases.search_locally(clock, sweeps)
        after, sweeps, rounds = state.best, sweeps * params.round_growth, rounds + 1
        if before.shortfall:
            is_stuck = after.shortfall > params.stuck_shortfall * before.shortfall
            state.converged = is_stuck and rounds >= params.least_quota_rounds
        elif after.hidden_first <= (1 + params.converged_gain) * before.hidden_first:
            gain = after.objective - before.objective
            state.converged = gain <= least_gain * abs(after.objective)
    state.converged &= clock.left > 0
    if state.best.shortfall and not state.finished:
        phases.solve_required_cells(clock.part(1, params.cpsat.unlimited_seconds))


def _first_round_sweeps(phases: Phases) -> float:
    """Rows of a long table share their prices' lessons, so it needs fewer sweeps."""
    params, problem = phases.params, phases.state.problem
    visits = params.refitted_visits if problem.objective.refits else params.first_round_visits
    return float(np.clip(visits / problem.original.rows, *params.first_round_sweeps))
