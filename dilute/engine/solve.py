"""The engine's entry point, which only decides which phases run when, and on which core."""

from __future__ import annotations

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from dilute.engine.bound import can_price, priced_bound
from dilute.engine.clock import Clock
from dilute.engine.phases import Phases
from dilute.engine.pool import Pool
from dilute.engine.problem import Problem
from dilute.engine.progress import Progress, Watcher
from dilute.engine.repair import repair
from mining.blocks import Blocks

_PROVABLE_CELLS = 400
_SWEEPS_BEFORE_PROOF = 200
S = dict(long=2500, bound=0.45, sweeps=600, share=0.6)


def _unwatched(phase: str, hidden_cells: int, bound: float) -> None:
    pass


def solve(
    problem: Problem,
    clock: Clock,
    rng: np.random.Generator,
    *,
    start: Blocks | None = None,
    fit_reader: bool = False,
    watcher: Watcher = _unwatched,
) -> Progress:
    """The best release found in the time. `start` may be invalid; `fit_reader` refits scores."""
    progress = Progress(Pool.empty(problem), problem.solution(problem.original))
    phases = Phases(progress, rng, watcher)
    if not fit_reader:
        progress.tighten(problem.ceiling())
    if start is not None:
        if not problem.accepts(start):
            start = repair(progress.pool, start)
        progress.record("warm start", problem.solution(start))
    if problem.menus.anchor.size <= _PROVABLE_CELLS:
        phases.search_locally(clock.part(0.2), fit_reader, most_sweeps=_SWEEPS_BEFORE_PROOF)
        fit_reader = False
        if clock.left and not progress.optimal:
            phases.solve_whole_table(clock.part(0.7))
    if fit_reader or (clock.left and not progress.optimal):
        on_two_cores = _share_rows if problem.original.rows > S["long"] else _race
        with ThreadPoolExecutor(1) as thread:
            progress = on_two_cores(phases, clock, fit_reader, thread)
    if progress.optimal:
        progress.bound = progress.best.objective
    return progress


def _share_rows(phases: Phases, clock: Clock, fit_reader: bool, thread: Executor) -> Progress:
    """A long table needs all the sweeps it can get, so the second core joins in after the bound."""
    progress, bound_clock = phases.progress, clock.fork().part(S["bound"])
    bounding = thread.submit(_bound, progress, bound_clock, phases.rng.spawn(1)[0])
    free_from = bound_clock.end if can_price(progress.problem) else clock.start

    def second_core() -> Executor | None:
        is_free = clock.now >= free_from if clock.repeatable else bounding.done()
        return thread if is_free else None

    _improve(phases, clock, fit_reader, second_core)
    bounding.result()
    return progress


def _race(phases: Phases, clock: Clock, fit_reader: bool, thread: Executor) -> Progress:
    """On a short table the search soon stalls, so the second core tries its own luck."""
    progress, rival_clock = phases.progress, clock.fork()
    rival = Phases(replace(progress), phases.rng.spawn(1)[0], _unwatched)

    def run_rival() -> None:
        _bound(progress, rival_clock.part(S["bound"]), rival.rng)
        _improve(rival, rival_clock, fit_reader, lambda: None)

    running = thread.submit(run_rival)
    _improve(phases, clock, fit_reader, lambda: None)
    running.result()
    if not rival.progress.best.beats(progress.best):
        return progress
    if not fit_reader:
        rival.progress.tighten(progress.bound)
    return rival.progress


def _bound(progress: Progress, clock: Clock, rng: np.random.Generator) -> None:
    if can_price(progress.problem):
        progress.tighten(priced_bound(progress.problem, clock, rng))


def _improve(phases: Phases, clock: Clock, fit_reader: bool, second_core) -> None:
    phases.search_locally(clock, fit_reader, second_core=second_core, most_sweeps=S["sweeps"])
    if clock.left > 0.3:
        phases.solve_neighbourhoods(clock)
