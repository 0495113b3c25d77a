"""The CP-SAT model: some cells free, the rest constant, and cuts added as the miner asks."""

from __future__ import annotations

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from ortools.sat.python import cp_model

from dilute.engine import implications
from dilute.engine.choices import Cell, Option
from dilute.engine.clock import Clock
from dilute.engine.cuts import Cuts
from dilute.engine.problem import Problem, Solution
from dilute.engine.variables import Count, Variables
from mining.compiled import Codes

_CUTS_PER_ROUND = 300
_FINE_SCALE = 10**7  # turns fractional scores into integers
_PER_CONSTRAINT, _PER_ROUND, _PER_SOLVER_UNIT = 2e-5, 5e-3, 1.5  # work


@dataclass(frozen=True)
class Outcome:
    """`best` is valid. `proved` says that no choice of the free cells' options beats it.

    `bound` holds for those choices that meet the requirements, and no choice lacks fewer cells
    than `least_shortfall`.
    """

    best: Solution
    proved: bool
    bound: float
    least_shortfall: int
    rounds: int
    cuts: int


class Encoding:
    """`waived` implications may be possible. With None, the solver spends the budget itself."""

    def __init__(
        self,
        problem: Problem,
        incumbent: Solution,
        free: Mapping[Cell, list[Option]],
        waived: Codes | None,
    ) -> None:
        self._problem, self._incumbent = problem, incumbent
        self._waived = implications.none() if waived is None else waived
        self._model = cp_model.CpModel()
        self._variables = Variables(self._model, problem, incumbent.release, free)
        self._cuts = Cuts(self._variables, choose_waivers=waived is None and problem.budget > 0)
        self._cuts.keep_certain(problem.certain)
        self._set_objective()

    def solve(self, watched: Codes, clock: Clock, seed: int, workers: int) -> Outcome:
        """Solve, mine the answer, cut what it broke, and repeat. `watched` are cut at once."""
        problem, best, bound, rounds = self._problem, self._incumbent, math.inf, 0
        shortfall = 0
        z_tested = problem.thresholds.min_z is not None
        if not z_tested:
            self._cuts.forbid(watched)
        clock.spend(_PER_CONSTRAINT * len(self._model.proto.constraints))
        while clock.left:
            rounds += 1
            solver, status = _run(self._model, clock, seed, workers)
            if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
                break
            values = list(solver.response_proto.solution)
            most_gain = (solver.best_objective_bound - self._start_value) / self._scale
            most_met = int(solver.best_objective_bound + 0.5) // self._outweighing
            shortfall = max(shortfall, self._incumbent.shortfall - (most_met - self._start_met))
            if not best.shortfall and not self._incumbent.shortfall:
                bound = min(bound, self._incumbent.objective + most_gain + self._rounding)
            candidate = problem.solution(self._variables.release(values))
            accepted = candidate.beats(best) and problem.accepts(candidate.release)
            if accepted or not candidate.beats(best):
                best, proved = candidate if accepted else best, status == cp_model.OPTIMAL
                return Outcome(best, proved, bound, shortfall, rounds, self._cuts.added)
            broken = problem.unexpected(candidate.release)
            broken = broken[~implications.generalises(self._waived, broken).any(axis=0)]
            if not len(broken):
                self._cuts.forbid_widenings_of(values)
            elif z_tested:
                self._cuts.forbid_as_in(candidate.release, broken[:_CUTS_PER_ROUND])
            else:
                self._cuts.forbid(broken[:_CUTS_PER_ROUND])
        return Outcome(best, False, bound, shortfall, rounds, self._cuts.added)

    def _set_objective(self) -> None:
        """Scores and bonuses, with each cell that a requirement lacks outweighing them all."""
        variables = self._variables
        scored = [
            (option.score, pick)
            for cell, picks in variables.picks.items()
            for pick, option in zip(picks, variables.free[cell], strict=True)
        ]
        needed = []
        for hidden, need, wish, bonus in self._quotas():
            needed += self._reached(hidden, need)
            scored += [(bonus, literal) for literal in self._reached(hidden, wish)]
        whole = all(float(score).is_integer() for score, _ in scored)
        self._scale = 1 if whole else _FINE_SCALE
        self._rounding = 0 if whole else len(scored) / _FINE_SCALE
        terms = [(round(score * self._scale), literal) for score, literal in scored]
        outweighing = self._outweighing = 1 + sum(weight for weight, _ in terms)
        terms += [(outweighing, literal) for literal in needed]
        self._start_value = sum(weight for weight, literal in terms if variables.hint(literal))
        self._start_met = sum(map(variables.hint, needed))
        literals = [self._model.get_bool_var_from_proto_index(literal) for _, literal in terms]
        self._model.maximize(cp_model.LinearExpr.weighted_sum(literals, [w for w, _ in terms]))

    def _quotas(self) -> list[tuple[Count, int, int, float]]:
        """For each free row and each column: its hidden cells, need, wish and bonus."""
        variables, quotas = self._variables, self._problem.quotas
        if not (quotas.any_needs or quotas.row_bonus):
            return []
        hidden = self._problem.hidden(variables.base)
        in_row: dict[int, list[int]] = {row: [] for row in variables.rows}
        in_column: list[list[int]] = [[] for _ in hidden.T]
        for (row, column), picks in variables.picks.items():
            if self._problem.hideable[row, column]:
                in_row[row].append(variables.any_of(picks))
                in_column[column].append(in_row[row][-1])
        row_wish = int(quotas.row_bonus > 0)
        by_row = [
            (Count(int(hidden[row].sum()), free), quotas.row_need[row], row_wish, quotas.row_bonus)
            for row, free in in_row.items()
        ]
        counts = map(Count, np.count_nonzero(hidden, axis=0).tolist(), in_column)
        targets = quotas.column_need, quotas.column_wish, quotas.column_bonus
        return by_row + list(zip(counts, *targets, strict=True))

    def _reached(self, hidden: Count, target: int) -> list[int]:
        """Literals, of which as many can hold as the free cells add towards the target."""
        variables, gained = self._variables, self._variables.hinted(hidden) - hidden.least
        steps = [variables.new(k < gained) for k in range(min(target, hidden.most) - hidden.least)]
        if steps:
            variables.require_at_most([(1, Count(0, steps)), (-1, Count(0, hidden.literals))], 0)
        for step, following in pairwise(steps):
            variables.require_any([step, ~following])
        return steps


def _run(
    model: cp_model.CpModel, clock: Clock, seed: int, workers: int
) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
    solver = cp_model.CpSolver()
    parameters = solver.parameters
    parameters.random_seed, parameters.catch_sigint_signal = seed, False
    parameters.num_workers = 1 if clock.repeatable else workers
    if clock.repeatable:
        parameters.max_deterministic_time = clock.left / _PER_SOLVER_UNIT
    else:
        parameters.max_time_in_seconds = clock.left
    parameters.linearization_level = 2  # the either-or limits reach the LP only at this level
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(solver.solve, model)
        while not wait([running], timeout=0.05).done:
            if clock.stopped:
                solver.stop_search()
    if running.result() == cp_model.MODEL_INVALID:
        raise RuntimeError(f"dilute built an invalid model: {model.validate()}")
    clock.spend(_PER_ROUND + _PER_SOLVER_UNIT * solver.deterministic_time)
    return solver, running.result()
