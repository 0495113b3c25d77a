"""The CP-SAT model: some cells free, the rest constant, and cuts added as the miner asks."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace

from ortools.sat.python import cp_model

from dilute.clock import Clock
from dilute.problem import implications
from dilute.problem.problem import TOLERANCE, Problem, Solution
from dilute.solver.cpsat.constraints import Constraints
from dilute.solver.cpsat.cuts import Cuts
from dilute.solver.cpsat.objective import ModelObjective
from dilute.solver.cpsat.variables import Cell, Decoys, Variables
from dilute.solver.params import CpSatParams
from mining.blocks import Blocks
from mining.compiled import Codes

_PER_CONSTRAINT, _PER_ROUND, _PER_SOLVER_UNIT = 2e-5, 5e-3, 1.5  # work

# Adds a constraint of the caller's, and gives a literal for each step off its shortfall.
MoreSteps = Callable[[Variables], list[int]]


@dataclass(frozen=True)
class ModelResult:
    """`best` is valid. `finished` says that the model has no better choice of options.

    `bound` holds for those choices that meet the quotas, and no choice lacks fewer cells than
    `least_shortfall`. None of this is proved of the problem unless the model was `exact`.
    """

    best: Solution
    finished: bool = False
    bound: float = math.inf
    least_shortfall: int = 0
    rounds: int = 0
    cuts: int = 0
    exact: bool = True
    deducibility_cuts: bool = False


class Model:
    """`waived` implications may be possible. With None, the solver spends the budget itself."""

    def __init__(
        self,
        problem: Problem,
        incumbent: Solution,
        free: Mapping[Cell, list[Decoys]],
        waived: Codes | None,
        params: CpSatParams,
        more_steps: MoreSteps | None = None,
    ) -> None:
        self._problem, self._incumbent, self._params = problem, incumbent, params
        self._waived = implications.none() if waived is None else waived
        self._variables = Variables(cp_model.CpModel(), problem, incumbent.release, free)
        self._cuts = Cuts(self._variables, choose_waivers=waived is None and problem.budget > 0)
        self._cuts.keep_certain(problem.certain)
        self._constraints = Constraints(self._variables, incumbent.release)
        steps = self._constraints.met + (more_steps(self._variables) if more_steps else [])
        self._objective = ModelObjective(self._variables, incumbent.scores, steps)

    def solve(self, watched: Codes, clock: Clock, seed: int, workers: int) -> ModelResult:
        """Solve, check the answer, cut off what it broke, and repeat. `watched` are cut at once."""
        problem, model, result = self._problem, self._variables.model, ModelResult(self._incumbent)
        if problem.thresholds.min_z is None:
            self._cuts.forbid(watched)
        clock.spend(_PER_CONSTRAINT * len(model.proto.constraints))
        while clock.left:
            solver, status = run_solver(model, clock, seed, workers)
            result = replace(result, rounds=result.rounds + 1)
            if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
                break
            result, values = self._bounded(result, solver), list(solver.response_proto.solution)
            release, scores = self._variables.release(values), self._incumbent.scores
            lacking = self._incumbent.shortfall - self._objective.steps_gained(
                solver.objective_value
            )
            claimed = -lacking, problem.score(release, scores) - TOLERANCE
            if claimed > (-result.best.shortfall, result.best.objective):
                if not problem.accepts(release):
                    self._cut_off(release, values)
                    continue
                if (found := problem.solution(release, scores)).beats(result.best):
                    result = replace(result, best=found)
                if claimed > (-found.shortfall, found.objective):
                    exact = self._exclude_deducible(release, values) and result.exact
                    result = replace(result, exact=exact, deducibility_cuts=True)
                    continue
            result = replace(result, finished=status == cp_model.OPTIMAL)
            break
        return replace(result, cuts=self._cuts.added)

    def _bounded(self, result: ModelResult, solver: cp_model.CpSolver) -> ModelResult:
        start, objective, value = self._incumbent, self._objective, solver.best_objective_bound
        bound = start.objective + objective.most_score_gained(value, start.shortfall)
        shortfall = max(result.least_shortfall, start.shortfall - objective.steps_gained(value))
        return replace(result, bound=min(result.bound, bound), least_shortfall=shortfall)

    def _cut_off(self, release: Blocks, values: list[int]) -> None:
        broken = self._problem.unexpected(release)
        broken = broken[~implications.generalises(self._waived, broken).any(axis=0)]
        if not len(broken):
            self._cuts.forbid_widenings_of(values)
        elif self._problem.thresholds.min_z is None:
            self._cuts.forbid(broken[: self._params.cuts_per_round])
        else:
            self._cuts.forbid_as_in(release, broken[: self._params.cuts_per_round])

    def _exclude_deducible(self, release: Blocks, values: list[int]) -> bool:
        """Return whether the cuts are proved."""
        cells = self._problem.undenied(release)
        if added := self._constraints.exclude_deducible(release, cells):
            self._cuts.added += added
            return bool(self._problem.deductions(release).proved[cells].all())
        self._cuts.forbid_widenings_of(values)  # a fixed cell is at fault
        return False


def run_solver(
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
    parameters.linearization_level = 2  # the either-or cuts reach the LP only at this level
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(solver.solve, model)
        while not wait([running], timeout=0.05).done:
            if clock.stopped:
                solver.stop_search()
    if running.result() == cp_model.MODEL_INVALID:
        raise RuntimeError(f"dilute built an invalid model: {model.validate()}")
    clock.spend(_PER_ROUND + _PER_SOLVER_UNIT * solver.deterministic_time)
    return solver, running.result()
