"""The best release so far, what is proved about it, and what each phase gained."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from dilute.problem.problem import TOLERANCE, Problem, Solution
from dilute.solver.cut_pool import CutPool
from mining.compiled import Flags


@dataclass(frozen=True)
class Progress:
    """What a run is doing. `hidden_cells` is of a draft that may still break a few rules.

    Either figure is None until there is something to say.
    """

    phase: str
    hidden_cells: int | None = None
    bound: float | None = None


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Phase:
    """What one part of the solver gained. `rounds` and `cuts` are CP-SAT's."""

    name: str
    gained_cells: int
    gained_objective: float
    rounds: int
    cuts: int


@dataclass(repr=False)
class SearchState:
    """`pool` has the last prices. `bound` is infinite until one below the ceiling is proved."""

    pool: CutPool
    best: Solution
    bound: float = math.inf
    optimal: bool = False
    impossible: bool = False  # proved: no release meets the constraints
    converged: bool = False  # the search stopped because more time would gain little
    discounted: Flags | None = None  # cells that were deducible, and so count towards no quota
    phases: dict[str, Phase] = field(default_factory=dict)

    @classmethod
    def at_floor(cls, problem: Problem) -> SearchState:
        state = cls(CutPool.empty(problem), problem.solution(problem.floor, problem.scores))
        state._check_optimal()
        return state

    @property
    def problem(self) -> Problem:
        return self.pool.problem

    @property
    def finished(self) -> bool:
        return self.optimal or self.impossible

    def record(self, name: str, found: Solution, rounds: int = 0, cuts: int = 0) -> None:
        """Keep `found` if it is better. Turns of one phase add up."""
        before, so_far = self.best, self.phases.get(name, Phase(name, 0, 0.0, 0, 0))
        if found.beats(before):
            self.best = found
            if found.scores is not before.scores and self.problem.objective.refits:
                self.bound, self.optimal = math.inf, False
            self._check_optimal()
        gained = self.problem.objective.sign * (self.best.objective - before.objective)
        self.phases[name] = Phase(
            name,
            so_far.gained_cells + self.best.hidden_cells - before.hidden_cells,
            so_far.gained_objective + gained,
            so_far.rounds + rounds,
            so_far.cuts + cuts,
        )

    def adopt(self, rival: SearchState) -> None:
        """Take over the better release of a search that started from this state."""
        self.record("", rival.best)
        self.pool, self.phases, self.discounted = rival.pool, rival.phases, rival.discounted
        self.converged = rival.converged

    def tighten(self, bound: float) -> None:
        if self.best.scores.are_whole and math.isfinite(bound):
            bound = math.floor(bound + TOLERANCE)
        self.bound = min(self.bound, bound)
        self._check_optimal()

    def _check_optimal(self) -> None:
        best, problem = self.best, self.problem
        if best.shortfall or problem.quotas.hidden_first.any():
            return
        # The ceiling takes a pass over the table, so it is looked at only where it may be reached.
        at_ceiling = best.scores.per_bit < 0 or (best.release.inf == problem.widest.inf).all()
        bound = min(self.bound, problem.ceiling(best.scores)) if at_ceiling else self.bound
        self.optimal = self.optimal or best.objective >= bound - TOLERANCE
