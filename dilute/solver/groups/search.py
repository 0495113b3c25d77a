"""A partition that keeps changing against the prices."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from dilute.clock import Clock
from dilute.solver.cut_pool import CutPool
from dilute.solver.groups.demands import Demands, recount
from dilute.solver.groups.layout import Grouping, Layout
from dilute.solver.groups.matches import Matches
from dilute.solver.groups.moves import GroupMover
from dilute.solver.groups.neighbours import Neighbours
from dilute.solver.groups.partition import Partition
from dilute.solver.groups.start import first_groups
from dilute.solver.groups.sweep import UNKNOWN, Sweep, sweep
from dilute.solver.groups.trial import Trial
from dilute.solver.local_search.penalties import HALF_STIFFNESS, REACH
from dilute.solver.local_search.pricing import PER_STEP, PricedSearch, Stage
from dilute.solver.params import SearchParams

_SWEEPS_PER_WEIGHING = 2  # burdens follow the prices, which are slower
_STRETCH = 64  # like rows are visited together, so that their groups stay in the processor's cache
_PER_CELL = 1e-8  # the work of writing a label's cell into a release


class GroupSearch(PricedSearch):
    """Its groups are always valid, but its release may break cuts and miss the demands.

    `release` and `shortfall` are as of the last refresh. `candidate` is the best grouping that
    had no fault at a refresh. No cut costs less than `least_price`, in typical weights.
    """

    def __init__(
        self,
        layout: Layout,
        start: Grouping | None,
        rng: np.random.Generator,
        clock: Clock,
        params: SearchParams,
        least_price: float = 0.0,
    ) -> None:
        # The first groups overrun many cuts, whose extensions would otherwise be priced too late.
        pool = replace(CutPool.empty(layout.problem), watches_overrun=True)
        super().__init__(pool, layout.problem.floor, rng, clock, params)
        self.layout, self.demands, self.shortfall = layout, Demands.of(layout), 0
        self.candidate: Grouping | None = None
        self._candidate_cost, self._least_price = math.inf, least_price
        ordered = layout.labelling.ordered > 0
        self._neighbours = Neighbours.of(layout.population, layout.codes, ordered, rng)
        stretches = np.array_split(self._neighbours.rows, self.release.rows // _STRETCH + 1)
        self._route = np.concatenate([stretches[i] for i in rng.permutation(len(stretches))])
        self._next_row = 0
        self.restart(start)

    def restart(self, start: Grouping | None) -> None:
        """Carry on from other groups, with the same prices."""
        population, labelling = self.layout.population, self.layout.labelling
        group_of, labels = start or (first_groups(self.layout), None)
        partition = Partition.of(population, labelling, group_of, labels, self.rng)
        weights = labelling.weights[labelling.weights > 0]
        self._mover = GroupMover(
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
        is_widened = (partition.label[group_of] != population.cells[population.kind]).any(axis=1)
        self._widened = np.bincount(group_of, is_widened, len(partition.size)) > 0
        self._burdens, self._weighed_at = np.full(len(partition.size), UNKNOWN), self.sweeps
        self._mining_debt = self._usual_burden = 0.0
        self._recount()

    @property
    def faults(self) -> float:
        """The rows by which watched cuts are exceeded, and the cells that demands lack."""
        return float(self.pool.excess.clip(0).sum()) + self.shortfall

    def take_candidate(self) -> Grouping | None:
        candidate, self.candidate, self._candidate_cost = self.candidate, None, math.inf
        return candidate

    def refresh(self, margin: float) -> None:
        partition = self._mover.partition
        self.release = self.layout.floor(Grouping(partition.group_of, partition.label))
        self.clock.spend(_PER_CELL * self.release.rows * len(self.layout.places))
        super().refresh(margin)
        self._matches = Matches.of(self._penalties, self.pool)
        weighed = self._burdens[self._widened & (self._burdens != UNKNOWN)]
        self._usual_burden = float(weighed.mean()) if len(weighed) else self._usual_burden
        deduced = self._recount() * self.params.schedule.shortfall_penalty
        cost = float(partition.size @ partition.bits) + deduced
        if self.faults or cost >= self._candidate_cost:
            return
        if self.pool.working_waivers(self.release) is None:
            used = partition.size > 0
            numbers = (np.cumsum(used) - 1).astype(np.int32)
            self.candidate = Grouping(numbers[partition.group_of], partition.label[used])
            self._candidate_cost = cost

    def _recount(self) -> float:
        """Bring the shortfall up to date, and return the cost of cells that were deduced before."""
        mover, deduced = self._mover, 0.0
        if self.demands.any_needs or self.demands.any_deduced:
            given = mover.population, mover.labelling, mover.partition
            self.shortfall, deduced = recount(self.demands, *given)
        return deduced

    def _sweep(self, stage: Stage, visits: int) -> tuple[int, float]:
        if self.sweeps >= self._weighed_at + _SWEEPS_PER_WEIGHING:
            self._burdens[:], self._weighed_at = UNKNOWN, self.sweeps
        lines, unit = self._penalties.lines, self._mover.unit
        least_reach = self._least_price * unit / (2 * lines[:, HALF_STIFFNESS])
        lines[:, REACH] = np.maximum(lines[:, REACH], least_reach)
        penalties = self._penalties._replace(exact=np.float32(stage.exact_penalty))
        state = Sweep(
            self._mover,
            self._matches._replace(penalties=penalties),
            self.demands,
            self._widened,
            self._burdens,
            max(self._usual_burden, 2 * unit),
            stage.moves.temperature,
            stage.moves.rewards.shortfall or self.params.schedule.shortfall_penalty * unit,
        )
        first, self._next_row = self._next_row, (self._next_row + visits) % self.release.rows
        return visits, PER_STEP * sweep(state, self._route, first, visits)
