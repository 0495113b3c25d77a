"""The engine's entry point, which only decides which phases run when, and on which core."""

from __future__ import annotations

import math
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from dilute.engine.bound import can_price, priced_bound
from dilute.engine.clock import Clock
from dilute.engine.local_search import SecondCore, no_second_core
from dilute.engine.phases import Phases
from dilute.engine.pool import Pool
from dilute.engine.problem import Problem
from dilute.engine.progress import Progress, Watcher, unwatched
from dilute.engine.repair import repair
from mining.blocks import Blocks

_PROVABLE_CELLS = 400
_LONG_ROWS = 2500
_HUGE_CELLS = 500_000  # annealing is still gaining at the end, so it keeps all the time
_SWEEPS_BEFORE_PROOF, _SWEEPS_TO_STALL = 200, 1500
_BOUND_SHARE = 0.6  # of the second core's time


def solve(
    problem: Problem,
    clock: Clock,
    rng: np.random.Generator,
    *,
    start: Blocks | None = None,
    fit_reader: bool = False,
    watcher: Watcher = unwatched,
) -> Progress:
    """The best release found in the time. `start` may be invalid; `fit_reader` refits scores."""
    progress = Progress.at_original(problem)
    phases = Phases(progress, rng, watcher)
    if not fit_reader:
        progress.tighten(problem.ceiling())
    if start is not None:
        valid = start if problem.accepts(start) else repair(Pool.empty(problem), start)
        progress.record("warm start", problem.solution(valid))
    with _learning(fit_reader):
        if problem.menus.anchor.size <= _PROVABLE_CELLS:
            phases.search_locally(clock.part(0.2), fit_reader, _SWEEPS_BEFORE_PROOF)
            fit_reader = False
            if clock.left and not progress.finished:
                phases.solve_whole_table(clock.part(0.7))
        if fit_reader or (clock.left and not progress.finished):
            progress = _on_two_cores(phases, clock, fit_reader)
    if not progress.best.shortfall and progress.bound < (1 - 1e-6) * progress.best.objective:
        raise RuntimeError("dilute proved a bound that its own release beats; please report this")
    if progress.optimal:
        progress.bound = progress.best.objective
    return progress


def _learning(fit_reader: bool) -> AbstractContextManager[None]:
    if not fit_reader:
        return nullcontext()
    from dilute.engine.contexts import learning  # scikit-learn is slow to import

    return learning()


def _on_two_cores(phases: Phases, clock: Clock, fit_reader: bool) -> Progress:
    plan = _share_rows if phases.progress.problem.original.rows > _LONG_ROWS else _race
    other_clock = clock.fork()
    with ThreadPoolExecutor(1) as thread:
        try:
            return plan(phases, fit_reader, clock, other_clock, thread)
        finally:
            other_clock.stop()


def _share_rows(
    phases: Phases, fit_reader: bool, clock: Clock, other_clock: Clock, thread: Executor
) -> Progress:
    """A long table needs all the sweeps it can get, so the second core joins in after the bound."""
    progress, bound_clock = phases.progress, other_clock.part(_BOUND_SHARE)
    bounding = thread.submit(_bound, progress, bound_clock, phases.rng.spawn(1)[0])
    free_from = bound_clock.end if can_price(progress.problem, bound_clock) else clock.start

    def second_core() -> Executor | None:
        is_free = clock.now >= free_from if clock.repeatable else bounding.done()
        return thread if is_free else None

    _improve(phases, clock, fit_reader, second_core)
    _collect_bound(progress, bounding, other_clock)
    return progress


def _race(
    phases: Phases, fit_reader: bool, clock: Clock, other_clock: Clock, thread: Executor
) -> Progress:
    """On a short table annealing soon stalls, so after the bound the second core starts afresh."""
    progress = phases.progress
    rival = Phases(replace(progress), phases.rng.spawn(1)[0], unwatched)

    def run_rival() -> float:
        bound = _bound(progress, other_clock.part(_BOUND_SHARE), rival.rng)
        _improve(rival, other_clock, fit_reader, no_second_core)
        return bound

    running = thread.submit(run_rival)
    _improve(phases, clock, fit_reader, no_second_core)
    _collect_bound(progress, running, other_clock)
    progress.impossible = rival.progress.impossible = (
        progress.impossible or rival.progress.impossible
    )
    # Under `uncertainty` each has scores of its own, which are the best estimate of its release.
    if progress.optimal or not rival.progress.best.beats(progress.best):
        return progress
    if not fit_reader:
        rival.progress.tighten(progress.bound)
    return rival.progress


def _bound(progress: Progress, clock: Clock, rng: np.random.Generator) -> float:
    """The first core learns of it at once, unless that would make the run depend on timing."""
    if not can_price(progress.problem, clock):
        return math.inf
    bound = priced_bound(progress.problem, clock, rng)
    if not clock.repeatable:
        progress.tighten(bound)
    return bound


def _collect_bound(progress: Progress, second_core: Future[float], its_clock: Clock) -> None:
    """Wait for the second core, which is stopped if nothing is left to find."""
    if progress.finished and not its_clock.repeatable:
        its_clock.stop()
    progress.tighten(second_core.result())


def _improve(phases: Phases, clock: Clock, fit_reader: bool, second_core: SecondCore) -> None:
    progress, problem = phases.progress, phases.progress.problem
    share = 1.0 if problem.menus.anchor.size > _HUGE_CELLS else 0.95
    if problem.quotas.any_needs:
        share = 0.8
    phases.search_locally(clock.part(share), fit_reader, _SWEEPS_TO_STALL, second_core)
    if progress.best.shortfall:
        phases.solve_requirements(clock.part(0.5))
        if clock.left and not progress.finished:
            phases.search_locally(clock.part(0.8), False, _SWEEPS_TO_STALL, second_core)
    phases.solve_neighbourhoods(clock)
