"""Prices that follow a search: what the cell search and the group search have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from dilute.clock import Clock
from dilute.solver.cut_pool import RUNAWAY, CutPool, mining_work
from dilute.solver.linearisation import FIELDS
from dilute.solver.local_search.penalties import HALF_STIFFNESS, REACH, Penalties
from dilute.solver.local_search.sweep import Moves
from dilute.solver.params import SearchParams
from mining.blocks import Blocks
from mining.compiled import Codes

# Work units of each activity, set so that a unit takes about a second.
PER_STEP, _PER_CUT, _PER_REFRESH, _PER_BATCH = 2.5e-9, 4e-7, 8e-4, 8e-5


@dataclass(frozen=True)
class Stage:
    """One point of a `Schedule`, in the problem's own units."""

    moves: Moves
    stiffness: float  # of a cut on one row; larger cuts are softer
    exact_penalty: float
    price_step: float
    shares_rows: bool  # may several threads sweep at once?
    margin: float  # how near to possible an implication must be to be watched, in rows


class PricedSearch(ABC):
    """Sweeps over the rows in batches, with price steps and the miner's refreshes in between."""

    def __init__(
        self,
        pool: CutPool,
        start: Blocks,
        rng: np.random.Generator,
        clock: Clock,
        params: SearchParams,
    ) -> None:
        self.pool, self.release = pool, start
        self.rng, self.clock, self.params = rng, clock, params
        self.sweeps = self.refresh_time = self._mining_debt = 0.0
        self.refreshes = 0
        self._margin = 2.0
        self._work_per_row = 0.0
        self._safe_rows = 16.0  # visits between refreshes that let no unwatched cut run away
        self._unmined_rows = 0

    @property
    def breaks_cuts(self) -> bool:
        """Is a watched cut exceeded? Straight after `refresh`, that covers all cuts."""
        return bool((self.pool.excess > 0).any())

    def refresh(self, margin: float) -> None:
        began, params = self.clock.now, self.params.pool
        most_new = params.new_cuts + int(np.count_nonzero(self.pool.prices)) // 4
        self.pool, self._margin = self.pool.refreshed(self.release, margin, most_new), margin
        self._penalties = Penalties.of(self.pool)
        work = _PER_REFRESH + _PER_CUT * len(self.pool.lines)
        work += mining_work(self.pool.visited, self.release)
        self.clock.spend(work)
        self.refresh_time, self.refreshes = self.clock.now - began, self.refreshes + 1
        self._mining_debt = work * (1 - params.mining_share) / params.mining_share
        if self.pool.worst_new > RUNAWAY * margin:
            self._safe_rows = max(min(self._safe_rows, self._unmined_rows) / 2, 16)
        else:
            self._safe_rows = min(self._safe_rows * 1.5, 1e12)
        worth_mining_for = min(work / 8 / (self._work_per_row or 1e-4), self.release.rows / 2)
        self._safe_rows = max(self._safe_rows, worth_mining_for)
        self._unmined_rows = 0

    def waive(self, waived: Codes) -> None:
        """Let these implications, and no others, be possible along with their extensions."""
        self.pool = self.pool.waiving(waived)
        self.refresh(self._margin)

    def advance(self, stage: Stage, sweeps: float, *, mine: bool = True) -> None:
        """Visit at most that share of the rows, then move the prices."""
        if mine and (self._mining_debt <= 0 or self._unmined_rows >= self._safe_rows - 1):
            self.refresh(stage.margin)
        rows, pool = self.release.rows, self.pool
        batch_work = max(self.params.pool.batch_work, PER_STEP * 200 * len(pool.lines))
        affordable = batch_work / self._work_per_row if self._work_per_row else 64
        visits = max(int(min(sweeps * rows, affordable, self._safe_rows)), 1)
        stiffness = stage.stiffness / pool.sizes
        self._penalties.lines[:, REACH] = pool.prices / stiffness
        self._penalties.lines[:, HALF_STIFFNESS] = stiffness / 2
        visits, work = self._sweep(stage, visits)
        self._work_per_row = work / visits
        self._unmined_rows += visits
        self.sweeps += visits / rows
        pool.lines[:] = self._penalties.lines[:, :FIELDS]
        step = stage.price_step * visits / rows * stiffness * pool.excess
        np.maximum(pool.prices + step, 0, out=pool.prices)
        work += _PER_BATCH + PER_STEP * 10 * len(pool.lines)
        self.clock.spend(work)
        self._mining_debt -= work

    @abstractmethod
    def _sweep(self, stage: Stage, visits: int) -> tuple[int, float]:
        """Return the visits made, and the work of the busiest thread."""
