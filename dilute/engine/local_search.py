"""A release that rows keep revising against prices, and prices that follow the release."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from dilute.engine.clock import Clock
from dilute.engine.limits import FIELDS
from dilute.engine.market import REACH, Market
from dilute.engine.menus import Row
from dilute.engine.pool import Pool
from dilute.engine.sweep import Draft, Matches, Mood, Search, sweep
from mining.blocks import Blocks
from mining.compiled import Codes

# Work units of each activity, set so that a unit takes about a second.
_PER_STEP, _PER_WORD, _PER_LIMIT, _PER_REFRESH, _PER_BATCH = 2.5e-9, 1.2e-9, 4e-7, 8e-4, 8e-5
SURP = [3]
_MINING_SHARE = 0.2  # of the work


@dataclass(frozen=True)
class Setting:
    """How the search behaves for one batch of rows. `Market` explains stiffness and wall."""

    mood: Mood
    stiffness: float
    wall: float
    learning_rate: float  # a sweep moves a price by this times stiffness times excess
    margin: float  # how near its limit an implication must be to be watched


class LocalSearch:
    """The release may break limits while the search runs; `annealing` brings it back."""

    def __init__(self, pool: Pool, start: Blocks, rng: np.random.Generator, clock: Clock) -> None:
        self.pool, self.rng, self.clock = pool, rng, clock
        self.menus = pool.problem.menus
        self.sweeps = 0.0
        self._row = Row.empty(self.menus)
        self._next_row = 0
        self._margin = 2.0
        self._work_per_row = 0.0
        self._mining_debt = 0.0
        self._safe_rows = 16.0  # visits between refreshes that let no unwatched limit run away
        self._unmined_rows = 0
        self.restart(start)

    def restart(self, start: Blocks) -> None:
        """Carry on from another release, with the same prices."""
        self.release = replace(start, inf=start.inf.copy(), sup=start.sup.copy())
        self._draft = Draft(
            self.release.inf,
            self.release.sup,
            self.pool.problem.hidden(start).sum(axis=0),
            self.rng.permutation(len(start.columns)),
            self.rng.integers(1, 2**63, 1, np.uint64),
            self.rng.logistic(size=2048).astype(np.float32),
        )
        self._mining_debt = 0.0

    @property
    def hidden_cells(self) -> int:
        return int(self._draft.hidden.sum())

    @property
    def breaks_limits(self) -> bool:
        """Is a watched limit exceeded? Straight after `refresh`, that covers all limits."""
        return bool((self.pool.excess > 0).any())

    def refresh(self, margin: float) -> None:
        self.pool, self._margin = self.pool.refreshed(self.release, margin), margin
        self._market = Market.of(self.pool)
        self._matches = Matches.empty(self._market)
        work = _PER_REFRESH + _PER_LIMIT * len(self.pool.lines)
        work += _PER_WORD * self.pool.visited * (self.release.sup.shape[1] + 60)
        self.clock.spend(work)
        if self.pool.surprise > SURP[0] * margin:
            self._safe_rows = max(min(self._safe_rows, self._unmined_rows) / 2, 16)
        else:
            self._safe_rows = min(self._safe_rows * 1.5, 1e12)
        self._unmined_rows = 0
        self._mining_debt = work * (1 - _MINING_SHARE) / _MINING_SHARE

    def waive(self, waived: Codes) -> None:
        """Let these implications, and no others, be possible along with their extensions."""
        self.pool = self.pool.waiving(waived)
        self.refresh(self._margin)

    def advance(self, setting: Setting, sweeps: float, *, mine: bool = True) -> None:
        """Visit at most that share of the rows, then move the prices."""
        if mine and (self._mining_debt <= 0 or self._unmined_rows >= self._safe_rows - 1):
            self.refresh(setting.margin)
        rows, pool, market = self.release.rows, self.pool, self._market
        affordable = 0.02 / self._work_per_row if self._work_per_row else 64
        visits = max(int(min(sweeps * rows, affordable, self._safe_rows)), 1)
        self._unmined_rows += visits
        market.lines[:, REACH] = pool.prices / setting.stiffness
        market.terms[:] = setting.stiffness / 2, setting.wall
        quotas, mood = pool.problem.quotas, setting.mood
        search = Search(self.menus, quotas, market, self._draft, mood, self._row, self._matches)
        work = _PER_STEP * sweep(search, self._next_row, visits)
        self._work_per_row, self._next_row = work / visits, (self._next_row + visits) % rows
        self.sweeps += visits / rows
        pool.lines[:] = market.lines[:, :FIELDS]
        step = setting.learning_rate * setting.stiffness * visits / rows
        np.maximum(pool.prices + step * pool.excess, 0, out=pool.prices)
        work += _PER_BATCH + _PER_STEP * 10 * len(pool.lines)
        self.clock.spend(work)
        self._mining_debt -= work
