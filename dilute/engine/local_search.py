"""A release that rows keep revising against prices, and prices that follow the release."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from dilute.engine.clock import Clock
from dilute.engine.limits import FIELDS, NEVER, PER_HIT
from dilute.engine.market import HALF_STIFFNESS, REACH, Market
from dilute.engine.menus import Row
from dilute.engine.pool import RUNAWAY, Pool
from dilute.engine.sweep import Draft, Matches, Mood, Search, sweep
from mining.blocks import Blocks
from mining.compiled import Codes, Ints
from mining.counts import count

# Work units of each activity, set so that a unit takes about a second.
_PER_STEP, _PER_WORD, _PER_LIMIT, _PER_REFRESH, _PER_BATCH = 2.5e-9, 1.2e-9, 4e-7, 8e-4, 8e-5
_BATCH_WORK = 0.02
_MINING_SHARE = 0.15  # of the work, unless unwatched limits keep running away
_NEW_LIMITS = 1500  # that one refresh may add, beside a quarter of the priced

SecondCore = Callable[[], Executor | None]  # gives a thread whenever one is free


def no_second_core() -> None:
    return None


@dataclass(frozen=True)
class Setting:
    """How the search behaves for one batch of rows. `market` explains stiffness and wall."""

    mood: Mood
    stiffness: float  # of a limit on one row; larger limits are softer
    wall: float
    learning_rate: float  # a sweep moves a price by this times stiffness times excess
    margin: float  # how near its limit an implication must be to be watched


@dataclass
class _Stretch:
    """Rows that one thread visits in turn."""

    first: int
    size: int
    visited: int = 0


class LocalSearch:
    """The release may break limits while the search runs; `annealing.settle` brings it back.

    With a second core, each half of the rows runs on its own copy of the market and counts its
    changes twice, as a forecast of the other half's. That is too rough once there is a wall.
    """

    def __init__(
        self,
        pool: Pool,
        start: Blocks,
        rng: np.random.Generator,
        clock: Clock,
        second_core: SecondCore = no_second_core,
    ) -> None:
        self.pool, self.rng, self.clock, self.second_core = pool, rng, clock, second_core
        self.menus = pool.problem.menus
        self.sweeps = self.refresh_time = 0.0
        middle = start.rows // 128 * 64  # no word of a bit set may have two writers
        halves = _Stretch(0, middle), _Stretch(middle, start.rows - middle)
        self._stretches = halves if middle else halves[1:]
        self.refreshes = 0
        self._margin = 2.0
        self._work_per_row = 0.0
        self._safe_rows = 16.0  # visits between refreshes that let no unwatched limit run away
        self._unmined_rows = 0
        self.restart(start)

    def restart(self, start: Blocks) -> None:
        """Carry on from another release, with the same prices."""
        self.release = replace(start, inf=start.inf.copy(), sup=start.sup.copy())
        self._hidden = self.pool.problem.hidden(start).sum(axis=0)
        self._noise = self.rng.logistic(size=2048).astype(np.float32)
        self._mining_debt = 0.0

    @property
    def hidden_cells(self) -> int:
        return int(self._hidden.sum())

    @property
    def breaks_limits(self) -> bool:
        """Is a watched limit exceeded? Straight after `refresh`, that covers all limits."""
        return bool((self.pool.excess > 0).any())

    def refresh(self, margin: float) -> None:
        began = self.clock.now
        most_new = _NEW_LIMITS + int(np.count_nonzero(self.pool.prices)) // 4
        self.pool, self._margin = self.pool.refreshed(self.release, margin, most_new), margin
        self._market = Market.of(self.pool)
        work = _PER_REFRESH + _PER_LIMIT * len(self.pool.lines)
        work += _PER_WORD * self.pool.visited * (self.release.sup.shape[1] + 60)
        self.clock.spend(work)
        self.refresh_time, self.refreshes = self.clock.now - began, self.refreshes + 1
        self._mining_debt = work * (1 - _MINING_SHARE) / _MINING_SHARE
        if self.pool.surprise > RUNAWAY * margin:
            self._safe_rows = max(min(self._safe_rows, self._unmined_rows) / 2, 16)
        else:
            self._safe_rows = min(self._safe_rows * 1.5, 1e12)
        worth_mining_for = min(work / 8 / (self._work_per_row or 1e-4), self.release.rows / 2)
        self._safe_rows = max(self._safe_rows, worth_mining_for)
        self._unmined_rows = 0

    def follow(self, guide: Pool, setting: Setting) -> None:
        """Sweep once, as if the rows still to come were already widened as the guide's are."""
        problem, watched = self.pool.problem, guide.watched
        self.pool = self.pool.watching(watched, count(self.release, watched), self.release)
        self.pool.prices[: len(watched)] = guide.prices
        self._market = Market.of(self.pool)
        excesses = self._market.lines[: len(watched), :PER_HIT]
        forecast = guide.lines[:, :PER_HIT] * (problem.original.rows / guide.problem.original.rows)
        to_come = np.where(np.maximum(forecast, excesses) < NEVER / 2, forecast - excesses, 0)
        excesses += to_come
        end, self._safe_rows = self.sweeps + 1, self.release.rows / 8
        while (left := end - self.sweeps) > 1e-9 and self.clock.left:
            self.advance(setting, min(left, 0.01), mine=False)
            excesses -= to_come * (left - max(end - self.sweeps, 0))
        self._unmined_rows = 0
        self.refresh(setting.margin)

    def waive(self, waived: Codes) -> None:
        """Let these implications, and no others, be possible along with their extensions."""
        self.pool = self.pool.waiving(waived)
        self.refresh(self._margin)

    def advance(self, setting: Setting, sweeps: float, *, mine: bool = True) -> None:
        """Visit at most that share of the rows, then move the prices."""
        if mine and (self._mining_debt <= 0 or self._unmined_rows >= self._safe_rows - 1):
            self.refresh(setting.margin)
        rows, pool = self.release.rows, self.pool
        affordable = (
            max(_BATCH_WORK, _PER_STEP * 200 * len(pool.lines)) / self._work_per_row
            if self._work_per_row
            else 64
        )
        visits = max(int(min(sweeps * rows, affordable, self._safe_rows)), 1)
        stiffness = setting.stiffness / pool.sizes
        self._market.lines[:, REACH] = pool.prices / stiffness
        self._market.lines[:, HALF_STIFFNESS] = stiffness / 2
        visits, work = self._sweep(setting, visits)
        self._work_per_row = work / visits
        self._unmined_rows += visits
        self.sweeps += visits / rows
        pool.lines[:] = self._market.lines[:, :FIELDS]
        step = setting.learning_rate * visits / rows * stiffness * pool.excess
        np.maximum(pool.prices + step, 0, out=pool.prices)
        work += _PER_BATCH + _PER_STEP * 10 * len(pool.lines)
        self.clock.spend(work)
        self._mining_debt -= work

    def _sweep(self, setting: Setting, visits: int) -> tuple[int, float]:
        """Return the visits made, and the work of the busier thread."""
        market, thread = self._market._replace(wall=np.float32(setting.wall)), self.second_core()
        if thread is None or setting.wall or len(self._stretches) == 1:
            behind = min(self._stretches, key=lambda stretch: stretch.visited / stretch.size)
            return visits, self._job(market, self._hidden, setting, behind, visits)()
        market, visits = market._replace(echo=2), -(-visits // 2)
        twin = market._replace(lines=market.lines.copy(), quotes=market.quotes.copy())
        twin_hidden, (first, second) = self._hidden.copy(), self._stretches
        theirs = thread.submit(self._job(twin, twin_hidden, setting, second, visits))
        work = max(self._job(market, self._hidden, setting, first, visits)(), theirs.result())
        market.lines[:] = (market.lines + twin.lines) / 2
        self._hidden = (self._hidden + twin_hidden) // 2
        return 2 * visits, work

    def _job(
        self, market: Market, hidden: Ints, setting: Setting, stretch: _Stretch, visits: int
    ) -> Callable[[], float]:
        order, random = self.rng.permutation(len(hidden)), self.rng.integers(1, 2**63, 1, np.uint64)
        draft = Draft(self.release.inf, self.release.sup, hidden, order, random, self._noise)
        room = Row.empty(self.menus), Matches.empty(market)
        search = Search(self.menus, self.pool.problem.quotas, market, draft, setting.mood, *room)
        skip, stretch.visited = stretch.visited, stretch.visited + visits
        return lambda: _PER_STEP * sweep(search, stretch.first, stretch.size, skip, visits)
