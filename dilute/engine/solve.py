"""The engine's entry point, which only wires its parts together."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np

from dilute.engine.annealing import Review, Schedule, anneal, restore_rows, settle
from dilute.engine.bound import can_price, priced_bound
from dilute.engine.clock import Clock
from dilute.engine.local_search import LocalSearch
from dilute.engine.menus import CELLS
from dilute.engine.pool import Pool
from dilute.engine.problem import TOLERANCE, Problem, Solution
from dilute.engine.reader import Reader
from dilute.engine.waivers import Waivers
from mining.blocks import Blocks

# Told the phase, the hidden cells of the release in hand, and the bound.
Watcher = Callable[[str, int, float], None]

_SWEEPS_BEFORE_PROOF = 300


@dataclass(frozen=True)
class Phase:
    """What one part of the engine gained. `rounds` and `cuts` are CP-SAT's."""

    name: str
    gained_cells: int
    gained_objective: float
    spent: float
    rounds: int = 0
    cuts: int = 0


@dataclass
class Progress:
    """The best release so far and what is proved. At the end, it is the engine's answer.

    `problem` carries the scores that `best` and `bound` refer to, and `pool` the last prices.
    """

    problem: Problem
    best: Solution
    bound: float
    pool: Pool
    phases: list[Phase] = field(default_factory=list)
    proved: bool = False

    @property
    def optimal(self) -> bool:
        reached = self.best.objective >= self.bound - TOLERANCE and not self.best.shortfall
        return self.proved or reached

    def record(
        self, name: str, found: Solution, spent: float, rounds: int = 0, cuts: int = 0
    ) -> None:
        before = self.best
        self.best = found if found.beats(before) else before
        cells, score = (
            self.best.hidden_cells - before.hidden_cells,
            self.best.objective - before.objective,
        )
        self.phases.append(Phase(name, cells, score, spent, rounds, cuts))

    def tighten(self, bound: float) -> None:
        menus = self.problem.menus
        if menus.objective == CELLS and math.isfinite(bound) and not (menus.weights % 1).any():
            bound = math.floor(bound + TOLERANCE)
        self.bound = min(self.bound, bound)


def solve(
    problem: Problem,
    clock: Clock,
    rng: np.random.Generator,
    *,
    start: Blocks | None = None,
    fit_reader: bool = False,
    watcher: Watcher = lambda phase, hidden_cells, bound: None,
) -> Progress:
    """The best release found in the time. `start` may be invalid; `fit_reader` refits scores."""
    from dilute.engine.whole_table import is_small, solve_whole_table

    progress = Progress(problem, problem.solution(problem.original), math.inf, Pool.empty(problem))
    if not fit_reader:
        progress.tighten(problem.ceiling())
    if start is not None:
        progress.record("warm start", problem.solution(restore_rows(problem, start)), 0.0)
    if is_small(problem):
        _search(progress, clock.part(0.2), rng, fit_reader, watcher, _SWEEPS_BEFORE_PROOF)
        fit_reader = False
        if not progress.optimal and clock.left:
            part = clock.part(0.7)
            watcher("CP-SAT on the whole table", progress.best.hidden_cells, progress.bound)
            watched = progress.pool.refreshed(progress.best.release, 3).watched
            outcome = solve_whole_table(progress.problem, progress.best, watched, part, rng)
            spent = part.now - part.start
            progress.record(
                "CP-SAT on the whole table", outcome.best, spent, outcome.rounds, outcome.cuts
            )
            progress.proved = outcome.proved
            progress.tighten(outcome.bound)
    if not progress.optimal and (clock.left or fit_reader):
        with ThreadPoolExecutor(1) as thread:
            other = clock.fork()
            bounding = (
                thread.submit(priced_bound, problem, other.part(0.9), rng.spawn(1)[0])
                if can_price(problem)
                else None
            )
            _search(progress, clock, rng, fit_reader, watcher)
            if bounding:
                progress.tighten(bounding.result())
    if progress.optimal:
        progress.bound = progress.best.objective
    return progress


def _search(
    progress: Progress,
    clock: Clock,
    rng: np.random.Generator,
    fit_reader: bool,
    watcher: Watcher,
    most_sweeps: float = math.inf,
) -> None:
    problem, began = progress.problem, clock.now
    pool = progress.pool.waiving(problem.unexpected(progress.best.release))
    search = LocalSearch(pool, progress.best.release, rng, clock)
    reviews: list[Review] = [lambda s, _: watcher("local search", s.hidden_cells, progress.bound)]
    if problem.budget:
        reviews.append(Waivers())
    if fit_reader:
        reader = Reader(problem, rng)
        reader(search, 0.0)
        reviews.append(reader)
    setting = anneal(search, clock.part(0.95), Schedule(), reviews, most_sweeps)
    release = settle(search, setting, clock)
    if fit_reader:
        progress.problem = problem = replace(problem, menus=search.menus)
        progress.best = problem.solution(progress.best.release)
        progress.tighten(problem.ceiling())
    progress.pool = replace(search.pool, problem=problem)
    progress.record("local search", problem.solution(release), clock.now - began)
