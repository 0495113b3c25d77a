"""The best release so far, what is proved about it, and what each phase gained."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from dilute.engine.menus import CELLS, Menus
from dilute.engine.pool import Pool
from dilute.engine.problem import TOLERANCE, Problem, Solution

# Told the phase, the hidden cells of the release in hand, and the bound.
Watcher = Callable[[str, int, float], None]


def unwatched(phase: str, hidden_cells: int, bound: float) -> None:
    """The watcher of a run that shows no progress."""


@dataclass(frozen=True)
class Phase:
    """What one part of the engine gained. `rounds` and `cuts` are CP-SAT's."""

    name: str
    gained_cells: int
    gained_objective: float
    rounds: int
    cuts: int


@dataclass
class Progress:
    """`pool` has the last prices, and its problem the scores that `best` and `bound` refer to."""

    pool: Pool
    best: Solution
    bound: float = math.inf
    proved: bool = False  # that nothing beats `best`
    impossible: bool = False  # proved: no release meets the requirements
    least_budget: bool = True  # false if the least budget was sought, and a lower one may do
    phases: tuple[Phase, ...] = ()

    @classmethod
    def at_original(cls, problem: Problem) -> Progress:
        return cls(Pool.empty(problem), problem.solution(problem.original))

    @property
    def problem(self) -> Problem:
        return self.pool.problem

    @property
    def optimal(self) -> bool:
        reached = self.best.objective >= self.bound - TOLERANCE and not self.best.shortfall
        return self.proved or reached

    @property
    def finished(self) -> bool:
        return self.optimal or self.impossible

    def record(self, name: str, found: Solution, rounds: int = 0, cuts: int = 0) -> None:
        """Keep `found` if it is better. Turns of one phase add up."""
        before = self.best
        self.best = found if found.beats(before) else before
        phases = {phase.name: phase for phase in self.phases}
        so_far = phases.get(name, Phase(name, 0, 0.0, 0, 0))
        phases[name] = Phase(
            name,
            so_far.gained_cells + self.best.hidden_cells - before.hidden_cells,
            so_far.gained_objective + self.best.objective - before.objective,
            so_far.rounds + rounds,
            so_far.cuts + cuts,
        )
        self.phases = tuple(phases.values())

    def rescore(self, menus: Menus) -> None:
        """Judge everything by new scores from here on."""
        self.pool = replace(self.pool, problem=replace(self.problem, menus=menus))
        self.best = self.problem.solution(self.best.release)
        self.bound, self.proved = self.problem.ceiling(), False

    def tighten(self, bound: float) -> None:
        menus = self.problem.menus
        if menus.objective == CELLS and math.isfinite(bound) and not (menus.weights % 1).any():
            bound = math.floor(bound + TOLERANCE)
        self.bound = min(self.bound, bound)
