"""Choosing the floor: ever longer anneals of the partition, with CP-SAT where they fall short."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from dilute.clock import Clock, Until
from dilute.problem.constraints import Groups
from dilute.problem.objectives import Least
from dilute.problem.problem import TOLERANCE, Problem
from dilute.solver.groups.annealing import GroupAnnealing
from dilute.solver.groups.layout import Layout
from dilute.solver.groups.search import GroupSearch
from dilute.solver.params import GroupParams
from dilute.solver.phases import Phases
from dilute.solver.repair import repair
from dilute.solver.state import Progress
from mining.blocks import Blocks

GROUPING, REGROUPING, ALL_GROUPS = "grouping", "CP-SAT, regrouping", "CP-SAT, all groups"


def choose_floor(
    phases: Phases, groups: Groups, clock: Clock, start: Blocks | None = None
) -> Blocks | None:
    """A floor that keeps the guarantee and has the groups, or None. Proofs go to the state."""
    state = phases.state
    if groups.obstacle(state.problem):
        state.impossible = True
        return None
    if not state.problem.formulation.grouped.any():
        return state.problem.floor
    return _FloorSearch(phases, groups, clock, start).run()


def load_group_kernels(problem: Problem, groups: Groups, params: GroupParams) -> None:
    if problem.formulation.grouped.any() and not groups.obstacle(problem):
        rng, clock = np.random.default_rng(0), Clock.work(1)
        search = GroupSearch(Layout.of(problem, groups), None, rng, clock, params.search)
        search.advance(GroupAnnealing(search).stage(0.0), 0.0)


def _for_fewest_bits(problem: Problem) -> Problem:
    """The same releases meet its constraints."""
    objective, quotas = Least(problem.objective.weights), problem.quotas
    quotas = quotas._replace(hidden_first=np.zeros_like(quotas.hidden_first))
    scores = objective.scores(problem.original)
    return replace(problem, objective=objective, scores=scores, quotas=quotas)


class _FloorSearch:
    """Whatever the objective, the floor is to lose the fewest bits."""

    def __init__(self, phases: Phases, groups: Groups, clock: Clock, start: Blocks | None) -> None:
        self._phases, self._state, self._params = phases, phases.state, phases.params.groups
        self._groups, self._clock = groups, clock
        self._is_least = isinstance(self._state.problem.objective, Least)
        self._problem = _for_fewest_bits(self._state.problem)
        self._report(GROUPING)
        self._layout = Layout.of(self._problem, groups)
        grouping = None if start is None else self._layout.grouping(start)
        room = 0.0 if self._is_least else self._params.price_of_room
        self._search = GroupSearch(
            self._layout, grouping, phases.rng, clock, self._params.search, room
        )
        self._annealing = GroupAnnealing(self._search)
        self._best: Blocks | None = None
        self._bits = math.inf
        if grouping and start and self._problem.budget and self._problem.accepts(start):
            self._search.waive(self._problem.unexpected(start))

    def run(self) -> Blocks | None:
        params, clock, search = self._params, self._clock, self._search
        search.refresh(self._annealing.stage(0.0).margin)
        self._check_candidate()
        share = params.least_share if self._problem.quotas.any_needs else 1.0
        own = clock.part(share if self._is_least else params.share)
        if self._problem.sets.true_value.size <= self._phases.params.cpsat.provable_cells:
            if not self._is_done():
                self._round(own.part(params.first_share), params.first_sweeps)
            if self._best is None or (self._is_least and not self._is_done()):
                self._solve_all_groups(clock.part(params.proof_share, params.proof_seconds))
        self._anneal_in_rounds(own)
        if self._best is None:
            self._keep_prices()
            self._record(GROUPING, repair(search.pool, search.release))
        return self._best

    def _is_done(self) -> bool:
        enough = self._best is not None and self._clock.until is Until.FEASIBLE
        return enough or self._bits < TOLERANCE or self._state.finished

    def _anneal_in_rounds(self, own: Clock) -> None:
        """Use `own` time to lose fewer bits, and more while there is no floor."""
        params, whole, search = self._params, self._clock, self._search
        sweeps, share, least_faults = params.first_sweeps, params.first_share, math.inf
        only_floor = self._is_least or whole.until is Until.FEASIBLE
        while not self._is_done():
            clock = own if self._best else whole.part(1 if only_floor else params.first_floor_share)
            if clock.left <= search.refresh_time:
                return
            bits, began, swept = self._bits, clock.now, search.sweeps
            self._round(clock.part(share), sweeps)
            if self._has_converged(bits, least_faults, sweeps):
                self._state.converged = True
                return
            if self._best and share == 1 and search.sweeps < swept + sweeps:
                return  # the clock ended the round, and a shorter one would not beat it
            per_sweep = (clock.now - began) / max(search.sweeps - swept, 1e-9)
            sweeps, share = sweeps * params.round_growth, 1.0
            least_faults = min(least_faults, search.faults)
            if clock.left < params.round_growth * per_sweep * sweeps:
                sweeps *= params.round_growth  # what the next round would leave is too little

    def _has_converged(self, bits: float, least_faults: float, sweeps: float) -> bool:
        """Did a round of so many sweeps gain too little over these figures from before it?"""
        params, has_limit = self._params, self._clock.until is Until.END
        if sweeps >= params.most_sweeps:
            return True
        if self._best is None:
            stalled = self._search.faults > least_faults / 2
            return stalled and sweeps >= params.hopeless_sweeps and not has_limit
        is_slow = self._bits > (1 - params.converged_gain) * bits and sweeps >= params.least_sweeps
        return is_slow and not (has_limit and self._is_least)

    def _round(self, clock: Clock, sweeps: float) -> None:
        """Anneal, and then mend what is left: broken cuts by CP-SAT, deducible cells by cost."""
        params, annealing = self._params, self._annealing
        self._report(GROUPING)
        annealing.run(clock.part(params.search.annealing_share), sweeps)
        for _ in range(params.mending_turns):
            annealing.hold(clock.part(params.holding_share), max(sweeps / 4, params.first_sweeps))
            if not self._search.candidate:
                annealing.stiffen()
            if not (self._best or self._search.candidate) and sweeps > params.first_sweeps:
                self._regroup(self._clock.part(params.regroup_share, params.regroup_seconds))
            if self._check_candidate() or not self._clock.left:
                return
            clock = self._clock
            annealing.run(
                clock.part(params.mending_share), params.first_sweeps, params.mending_from
            )
            self._search.take_candidate()  # it may date from before the mending

    def _check_candidate(self) -> bool:
        """Keep the search's candidate if it is better. False if it has cells to mend."""
        search, problem, candidate = self._search, self._problem, self._search.take_candidate()
        if candidate is None or (bits := self._layout.bits(candidate)) > self._bits - TOLERANCE:
            return True
        floor, forbidden = self._layout.floor(candidate), problem.formulation.forbids_deducible
        if not problem.accepts(floor):
            return True
        if forbidden or search.demands.any_needs:
            undenied = problem.undenied(floor)[:, self._layout.places]
            if undenied.any():
                search.demands = search.demands.after_deducing(self._layout, undenied)
                search.restart(candidate)
                if forbidden or search.shortfall:
                    return False
        self._best, self._bits = floor, bits
        self._keep_prices()
        return True

    def _regroup(self, clock: Clock) -> None:
        params, search = self._params, self._search
        if not 0 < np.count_nonzero(search.pool.excess > 0) <= params.regroup_cuts:
            return
        from dilute.solver.groups.regrouping import regroup  # OR-Tools is slow to import

        self._report(REGROUPING)
        broken, rng = search.release, self._phases.rng
        drafts = self._annealing.drafts(clock.part(0.3), params.regroup_drafts, params.drafts_at)
        result = regroup(search.pool, self._groups, broken, drafts, clock, rng, self._phases.params)
        self._state.record(REGROUPING, self._state.best, result.rounds, result.cuts)
        search.restart(
            self._layout.grouping(broken if result.best.shortfall else result.best.release)
        )
        search.refresh(self._annealing.stage(1.0).margin)

    def _solve_all_groups(self, clock: Clock) -> None:
        """Its proof of impossibility holds for every objective, and its optimum for one."""
        from dilute.solver.groups.regrouping import solve_all_groups

        state, problem, phases = self._state, self._problem, self._phases
        self._report(ALL_GROUPS)
        start = problem.solution(self._best or problem.floor, problem.scores)
        result = solve_all_groups(problem, self._groups, start, clock, phases.rng, phases.params)
        if result is None:
            return
        self._record(ALL_GROUPS, result.best.release, result.rounds, result.cuts)
        if not result.best.shortfall:
            self._best, self._bits = result.best.release, -result.best.objective
        if result.exact:
            state.impossible = result.least_shortfall > 0
            if self._is_least:
                state.optimal = result.finished and not result.best.shortfall
                state.tighten(result.bound)

    def _keep_prices(self) -> None:
        pool = replace(self._search.pool, problem=self._state.problem, watches_overrun=False)
        self._state.pool = replace(pool, prices=pool.prices.copy())

    def _record(self, phase: str, release: Blocks, rounds: int = 0, cuts: int = 0) -> None:
        problem = self._state.problem
        self._state.record(phase, problem.solution(release, problem.scores), rounds, cuts)

    def _report(self, phase: str) -> None:
        if self._phases.on_progress:
            self._phases.on_progress(Progress(phase))
