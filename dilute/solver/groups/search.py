"""A partition that keeps changing against the prices."""

from __future__ import annotations

import math

import numpy as np

from dilute.clock import Clock
from dilute.solver.cut_pool import CutPool
from dilute.solver.groups.demands import Demands, recount
from dilute.solver.groups.layout import Grouping, Layout
from dilute.solver.groups.matches import Matches
from dilute.solver.groups.moves import Mover
from dilute.solver.groups.neighbours import Neighbours
from dilute.solver.groups.partition import Partition
from dilute.solver.groups.start import first_groups
from dilute.solver.groups.sweep import UNKNOWN, Sweep, sweep
from dilute.solver.groups.trial import Trial
from dilute.solver.local_search.pricing import PER_STEP, PricedSearch, Stage
from dilute.solver.params import SearchParams

_SWEEPS_PER_WEIGHING = 2  # burdens follow the prices, which are slower
_STRETCH = 64  # like rows are visited together, so that their groups stay in the processor's cache
_PER_CELL = 1e-8  # the work of writing a label's cell into a release


class GroupSearch(PricedSearch):
    """Its groups are always valid, but its release may break cuts and miss the demands.

    `release` is as of the last refresh. `candidate` is the best grouping that broke nothing then.
    """

    def __init__(
        self,
        layout: Layout,
        start: Grouping | None,
        rng: np.random.Generator,
        clock: Clock,
        params: SearchParams,
    ) -> None:
        super().__init__(CutPool.empty(layout.problem), layout.problem.floor, rng, clock, params)
        self.layout, self.demands = layout, Demands.of(layout)
        ordered = layout.labelling.ordered > 0
        self._neighbours = Neighbours.of(layout.population, layout.codes, ordered, rng)
        stretches = np.array_split(
            self._neighbours.rows, layout.problem.original.rows // _STRETCH + 1
        )
        self._route = np.concatenate([stretches[i] for i in rng.permutation(len(stretches))])
        self._next_row, self.shortfall = 0, 0
        self.forget_candidate()
        self.restart(start)

    def restart(self, start: Grouping | None) -> None:
        """Carry on from other groups, with the same prices."""
        population, labelling = self.layout.population, self.layout.labelling
        group_of, labels = start or (first_groups(self.layout), None)
        partition = self._partition = Partition.of(
            population, labelling, group_of, labels, self.rng
        )
        weights = labelling.weights[labelling.weights > 0]
        self._mover = Mover(
            population,
            labelling,
            self._neighbours,
            partition,
            Trial.empty(partition),
            self.rng.integers(1, 2**63, 1, np.uint64),
            np.empty_like(partition.group_of),
            np.empty_like(partition.label[0]),
            labelling.gives_choice or self.demands.any_needs or bool(partition.decoys.any()),
            float(weights.mean()) if len(weights) else 1.0,
        )
        self._widened = np.zeros(len(partition.size), np.bool_)
        kinds = population.cells[population.kind]
        self._widened[group_of[(partition.label[group_of] != kinds).any(axis=1)]] = True
        self._burdens, self._weighed_at = np.zeros(len(partition.size)), -math.inf
        self._mining_debt = 0.0

    def forget_candidate(self) -> None:
        self.candidate: Grouping | None = None
        self._candidate_cost = math.inf

    def refresh(self, margin: float) -> None:
        layout, partition = self.layout, self._partition
        self.release = layout.floor(Grouping(partition.group_of, partition.label))
        self.clock.spend(_PER_CELL * len(partition.group_of) * len(layout.places))
        super().refresh(margin)
        deduced = 0.0
        self._matches = Matches.of(self._penalties, self.pool)
        if self.demands.any_needs or self.demands.any_deduced:
            self.shortfall, deduced = recount(self.demands, *self._mover[:2], partition)
        cost = partition.size @ partition.bits + deduced * self.params.schedule.shortfall_penalty
        if cost < self._candidate_cost and self.is_valid():
            used = partition.size > 0
            numbers = (np.cumsum(used) - 1).astype(np.int32)
            self.candidate = Grouping(numbers[partition.group_of], partition.label[used])
            self._candidate_cost = cost

    def is_valid(self) -> bool:
        """Straight after `refresh`: does the release keep the guarantee and meet the demands?"""
        if self.shortfall or self.breaks_cuts:
            return False
        return self.pool.working_waivers(self.release) is None

    def _sweep(self, stage: Stage, visits: int) -> tuple[int, float]:
        if self.sweeps >= self._weighed_at + _SWEEPS_PER_WEIGHING:
            weighed = self._burdens[self._widened & (self._burdens != UNKNOWN)]
            self._usual_burden = max(2 * self._mover.unit, weighed.sum() / max(len(weighed), 1))
            self._burdens[:], self._weighed_at = UNKNOWN, self.sweeps
        penalties = self._penalties._replace(exact=np.float32(stage.exact_penalty))
        state = Sweep(
            self._mover,
            self._matches._replace(penalties=penalties),
            self.demands,
            self._widened,
            self._burdens,
            float(self._usual_burden),
            stage.moves.temperature,
            stage.moves.rewards.shortfall or self.params.schedule.shortfall_penalty,
        )
        first, self._next_row = self._next_row, (self._next_row + visits) % self.release.rows
        return visits, PER_STEP * sweep(state, self._route, first, visits)
