"""Choosing the floor: ever longer anneals of the partition, with CP-SAT where they fall short."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from dilute.clock import Clock, Until
from dilute.problem.constraints import Groups
from dilute.problem.objectives import Least
from dilute.problem.problem import TOLERANCE, Problem
from dilute.solver.groups.layout import Layout
from dilute.solver.groups.search import GroupSearch
from dilute.solver.local_search.annealing import stage_at
from dilute.solver.local_search.pricing import Stage
from dilute.solver.local_search.waivers import Waivers
from dilute.solver.params import GroupParams
from dilute.solver.phases import Phases
from dilute.solver.repair import repair
from dilute.solver.state import Progress
from mining.blocks import Blocks

GROUPING, REGROUPING, WHOLE_TABLE = "grouping", "CP-SAT, regrouping", "CP-SAT, all groups"

_REFRESHES_TO_FINISH = 6  # what holding and checking a floor need time for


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
        search.advance(stage_at(params.search.schedule, problem, 0.0), 0.0)


class _FloorSearch:
    """Whatever the objective, the floor is to lose the fewest bits."""

    def __init__(self, phases: Phases, groups: Groups, clock: Clock, start: Blocks | None) -> None:
        self._phases, self._clock, self._params = phases, clock, phases.params.groups
        self._groups, asked = groups, phases.state.problem
        objective, quotas = Least(asked.objective.weights), asked.quotas
        problem = self._problem = replace(
            asked,
            objective=objective,
            scores=objective.scores(asked.original),
            quotas=quotas._replace(hidden_first=np.zeros_like(quotas.hidden_first)),
        )
        weights = problem.scores.weights * problem.formulation.grouped
        self._scale = replace(problem, scores=problem.scores._replace(weights=weights))
        self._is_least = isinstance(asked.objective, Least)
        self._layout = Layout.of(problem, groups)
        self._report(GROUPING)
        grouping = None if start is None else self._layout.grouping(start)
        self._search = GroupSearch(self._layout, grouping, phases.rng, clock, self._params.search)
        self._best: Blocks | None = None
        self._bits, self._urgency = math.inf, 1.0
        if start is not None and grouping and problem.accepts(start):
            self._search.waive(problem.unexpected(start))

    def run(self) -> Blocks | None:
        state, params, clock = self._phases.state, self._params, self._clock
        self._search.refresh(self._stage(0.0).margin)
        self._check_candidate()
        # Once there is a floor, the cells above it get time if anything is asked of them.
        needs = self._problem.quotas.any_needs
        own = clock.part(params.least_share[needs] if self._is_least else params.share)
        tiny = self._problem.sets.true_value.size <= self._phases.params.cpsat.provable_cells
        if tiny:
            self._anneal_in_rounds(own.part(params.hint_share), own.part(params.hint_share), 2)
            if self._best is None or (self._is_least and self._bits > 0):
                self._solve_whole_table(clock.part(params.proof_share, params.proof_seconds))
        if not state.finished:
            self._anneal_in_rounds(own, clock, math.inf)
        if self._best is None:
            state.pool = replace(self._search.pool, problem=state.problem)
            self._record(GROUPING, repair(self._search.pool, self._search.release))
        return self._best

    def _anneal_in_rounds(self, own: Clock, whole: Clock, most_rounds: float) -> None:
        """Use `own` time to lose fewer bits, and the `whole` time while there is no floor."""
        params, sweeps, rounds, least_excess = self._params, self._params.first_sweeps, 0, math.inf
        persistent, share = self._is_least and whole.until is Until.END, params.first_share
        while rounds < most_rounds and self._bits > 0:
            clock = whole.part(1 if self._is_least else 0.5) if self._best is None else own
            if not clock.left or (self._best is not None and whole.until is Until.FEASIBLE):
                return
            before, began, swept = self._bits, whole.now, self._search.sweeps
            self._round(clock.part(share), sweeps)
            if self._best is None:
                excess = float(self._search.pool.excess.clip(0).sum()) + self._search.shortfall
                stalled = excess > least_excess / 2 and sweeps >= params.hopeless_sweeps
                converged, least_excess = (
                    stalled and whole.until is not Until.END,
                    min(excess, least_excess),
                )
            else:
                slow = self._bits > (1 - params.converged_gain) * before and not persistent
                converged = slow or sweeps >= params.most_sweeps
            if converged:
                self._phases.state.converged = True
                return
            # A round that leaves too little time for a longer one takes that time too.
            per_sweep = (whole.now - began) / max(self._search.sweeps - swept, 1e-9)
            sweeps, rounds, share = sweeps * params.round_growth, rounds + 1, 1.0
            if clock.left < 2.5 * per_sweep * sweeps:
                sweeps *= 3

    def _round(self, clock: Clock, sweeps: float) -> None:
        """Anneal, and then mend what is left: broken cuts by CP-SAT, deducible cells by cost."""
        params, search = self._params, self._search
        self._anneal(clock.part(params.search.annealing_share), sweeps, 0.0)
        for _ in range(params.mending_turns):
            self._hold(clock, max(sweeps / 4, params.first_sweeps))
            if self._best is None and search.candidate is None and sweeps > params.first_sweeps:
                self._regroup(clock.part(params.regroup_share, params.regroup_seconds))
            if self._check_candidate() or not self._clock.left:
                return
            clock = self._clock
            self._anneal(clock.part(0.3), params.first_sweeps / 2, params.mending_from)

    def _anneal(self, clock: Clock, sweeps: float, since: float) -> None:
        search, waivers = self._search, Waivers(self._params.search.waivers)
        first_sweep, urged_at, planned_end = search.sweeps, search.sweeps, clock.end
        while (done := max(clock.progress, (search.sweeps - first_sweep) / sweeps)) < 1:
            clock.end = min(
                planned_end, self._clock.end - _REFRESHES_TO_FINISH * search.refresh_time
            )
            progress = since + (1 - since) * done
            search.advance(self._stage(progress), 1)
            if not since:
                waivers.update(search, progress)
            if search.shortfall and search.sweeps >= urged_at + 2:
                most = self._params.search.schedule.most_urgency
                self._urgency, urged_at = min(1.1 * self._urgency, most), search.sweeps
            self._report(GROUPING)

    def _hold(self, clock: Clock, sweeps: float) -> None:
        """Stay cold, under a rising exact penalty, until the release is valid."""
        search, stage, end = self._search, self._stage(1.0), self._search.sweeps + sweeps
        search.refresh(stage.margin)
        while not search.is_valid() and search.sweeps < end and clock.left:
            if not (
                search.breaks_cuts or (kept := search.pool.working_waivers(search.release)) is None
            ):
                search.waive(kept)
            until = search.sweeps + sweeps / 10
            while search.sweeps < until and clock.left and (search.breaks_cuts or search.shortfall):
                search.advance(stage, 0.25, mine=False)
            search.refresh(stage.margin)
            stage = replace(stage, exact_penalty=1.3 * stage.exact_penalty)

    def _check_candidate(self) -> bool:
        """Keep the search's candidate if it is better. False if it has cells to mend."""
        search, problem, candidate = self._search, self._problem, self._search.candidate
        search.forget_candidate()
        if candidate is None or (bits := self._layout.bits(candidate)) > self._bits - TOLERANCE:
            return True
        floor, forbidden = self._layout.floor(candidate), problem.formulation.forbids_deducible
        if not problem.accepts(floor):
            return True
        if forbidden or search.demands.any_needs:
            undenied = problem.undenied(floor)[:, self._layout.places]
            if (undenied if forbidden else undenied & ~search.demands.uncounted).any():
                search.demands = search.demands.after_deducing(undenied, forbidden)
                search.restart(candidate)
                if not forbidden:  # they may stay, if enough others count
                    search.refresh(self._stage(1.0).margin)
                    return search.candidate is not None and self._check_candidate()
                return False
        self._best, self._bits = floor, bits
        self._phases.state.pool = replace(search.pool, problem=self._phases.state.problem)
        return True

    def _regroup(self, clock: Clock) -> None:
        from dilute.solver.groups.regrouping import regroup  # OR-Tools is slow to import

        search, drafts = self._search, []
        if not 0 < np.count_nonzero(search.pool.excess > 0) <= self._params.regroup_cuts:
            return
        self._report(REGROUPING)
        coldest, warm = search.release, self._stage(self._params.mending_from)
        while len(drafts) < self._params.regroup_drafts and clock.progress < 0.3:
            search.advance(warm, 1)
            search.refresh(warm.margin)
            drafts.append(search.release)
        rng, params = self._phases.rng, self._phases.params
        result = regroup(search.pool, self._groups, coldest, drafts, clock, rng, params)
        self._phases.state.record(REGROUPING, self._phases.state.best, result.rounds, result.cuts)
        search.restart(
            self._layout.grouping(coldest if result.best.shortfall else result.best.release)
        )
        search.refresh(warm.margin)

    def _solve_whole_table(self, clock: Clock) -> None:
        """What no floor can do, no objective can. But the fewest bits are the optimum of one."""
        from dilute.solver.groups.regrouping import solve_all_groups

        state, problem = self._phases.state, self._problem
        self._report(WHOLE_TABLE)
        start = problem.solution(self._best or problem.floor, problem.scores)
        rng, params = self._phases.rng, self._phases.params
        if not (
            result := solve_all_groups(self._search.pool, self._groups, start, clock, rng, params)
        ):
            return
        self._record(WHOLE_TABLE, result.best.release, result.rounds, result.cuts)
        if not result.best.shortfall:
            self._best, self._bits = result.best.release, -result.best.objective
        if result.exact:
            state.impossible = result.least_shortfall > 0
            if self._is_least:
                state.optimal = result.finished and not result.best.shortfall
                state.tighten(result.bound)

    def _stage(self, progress: float) -> Stage:
        return stage_at(self._params.search.schedule, self._scale, progress, self._urgency)

    def _record(self, phase: str, release: Blocks, rounds: int = 0, cuts: int = 0) -> None:
        state = self._phases.state
        state.record(phase, state.problem.solution(release, state.problem.scores), rounds, cuts)

    def _report(self, phase: str) -> None:
        if self._phases.on_progress:
            self._phases.on_progress(Progress(phase))
