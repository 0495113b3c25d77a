"""A release that rows keep revising against prices, and prices that follow the release."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dilute.clock import Clock
from dilute.problem.objectives import Scorer
from dilute.solver.cores import Cores
from dilute.solver.cut_pool import RUNAWAY, CutPool
from dilute.solver.linearisation import FIELDS, NEVER, PER_HIT
from dilute.solver.local_search.choice import Row
from dilute.solver.local_search.penalties import HALF_STIFFNESS, REACH, Penalties
from dilute.solver.local_search.sweep import Candidate, Matches, Moves, Search, sweep
from dilute.solver.local_search.targets import Targets
from dilute.solver.params import SearchParams
from mining.blocks import Blocks
from mining.compiled import Bits, Codes, Flags, Floats, Ints
from mining.counts import count

# Work units of each activity, set so that a unit takes about a second.
_PER_STEP, _PER_WORD, _PER_CUT, _PER_REFRESH, _PER_BATCH = 2.5e-9, 1.2e-9, 4e-7, 8e-4, 8e-5


@dataclass(frozen=True)
class Stage:
    """One point of a `Schedule`, in the problem's own units."""

    moves: Moves
    stiffness: float  # of a cut on one row; larger cuts are softer
    exact_penalty: float
    price_step: float
    margin: float  # how near to possible an implication must be to be watched, in rows


@dataclass
class _Stretch:
    """Rows that one thread visits in turn."""

    first: int
    size: int
    visited: int = 0


class LocalSearch:
    """The release may break cuts while the search runs; `annealing.make_valid` brings it back.

    With more cores, each stretch of rows runs on its own copy of the penalties and counts its
    changes as a forecast of the others' too. That is too rough for the exact penalty.
    """

    def __init__(
        self,
        pool: CutPool,
        start: Blocks,
        rng: np.random.Generator,
        clock: Clock,
        params: SearchParams,
        cores: Cores | None = None,
        scorer: Scorer | None = None,
    ) -> None:
        self.pool, self.rng, self.clock, self.params = pool, rng, clock, params
        self.cores, self.scorer = cores or Cores(), scorer or Scorer(pool.problem.scores)
        self.sweeps = self.refresh_time = self.predicted_rise = 0.0
        self.refreshes = 0
        self._sets = pool.problem.sets
        # No word of a bit set may have two writers.
        firsts = (
            np.unique(np.arange(self.cores.count) * (start.rows // 64) // self.cores.count) * 64
        )
        sizes = np.diff(firsts, append=start.rows)
        self._stretches = list(map(_Stretch, firsts.tolist(), sizes.tolist()))
        self._margin = 2.0
        self._work_per_row = 0.0
        self._safe_rows = 16.0  # visits between refreshes that let no unwatched cut run away
        self._unmined_rows = 0
        self.restart(start)
        self.aim(None)

    def restart(self, start: Blocks) -> None:
        """Carry on from another release, with the same prices."""
        self.release = replace(start, inf=start.inf.copy(), sup=start.sup.copy())
        self._hidden = self.pool.problem.hidden(start).sum(axis=0)
        self._noise = self.rng.logistic(size=2048).astype(np.float32)
        self._mining_debt = 0.0

    def aim(self, discounted: Flags | None) -> int:
        """Bring the targets up to date, and return the shortfall. `Targets.of` says more."""
        self._targets, shortfall = Targets.of(self.pool.problem, self.release, discounted)
        return shortfall

    def activate(self, cells: Bits) -> None:
        """Let only these cells, by column, and those that are widened already, change."""
        sets, floor = self.pool.problem.sets, self.pool.problem.floor
        active = cells | floor.by_column(self.release.sup & ~floor.sup)
        self._sets = sets._replace(allowed=sets.allowed & active[floor.column_of])

    @property
    def hidden_cells(self) -> int:
        return int(self._hidden.sum())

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
        work += _PER_WORD * self.pool.visited * (self.release.sup.shape[1] + 60)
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

    def follow(self, guide: CutPool, stage: Stage) -> None:
        """Sweep once, as if the rows still to come were already widened as the guide's are."""
        problem, watched = self.pool.problem, guide.watched
        self.pool = self.pool.watching(watched, count(self.release, watched), self.release)
        self.pool.prices[: len(watched)] = guide.prices
        self._penalties = Penalties.of(self.pool)
        excesses = self._penalties.lines[: len(watched), :PER_HIT]
        forecast = guide.lines[:, :PER_HIT] * (problem.original.rows / guide.problem.original.rows)
        to_come = np.where(np.maximum(forecast, excesses) < NEVER / 2, forecast - excesses, 0)
        excesses += to_come
        end, self._safe_rows = self.sweeps + 1, self.release.rows / 8
        while (left := end - self.sweeps) > 1e-9 and self.clock.left:
            self.advance(stage, min(left, 0.01), mine=False)
            excesses -= to_come * (left - max(end - self.sweeps, 0))
        self._unmined_rows = 0
        self.refresh(stage.margin)

    def waive(self, waived: Codes) -> None:
        """Let these implications, and no others, be possible along with their extensions."""
        self.pool = self.pool.waiving(waived)
        self.refresh(self._margin)

    def advance(self, stage: Stage, sweeps: float, *, mine: bool = True) -> None:
        """Visit at most that share of the rows, then move the prices."""
        if mine and (self._mining_debt <= 0 or self._unmined_rows >= self._safe_rows - 1):
            self.refresh(stage.margin)
        rows, pool = self.release.rows, self.pool
        batch_work = max(self.params.pool.batch_work, _PER_STEP * 200 * len(pool.lines))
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
        work += _PER_BATCH + _PER_STEP * 10 * len(pool.lines)
        self.clock.spend(work)
        self._mining_debt -= work

    def _sweep(self, stage: Stage, visits: int) -> tuple[int, float]:
        """Return the visits made, and the work of the busiest thread."""
        threads = (
            1 if stage.exact_penalty else min(self.cores.free(self.clock), len(self._stretches))
        )
        behind = sorted(self._stretches, key=lambda s: s.visited / s.size)[:threads]
        own = self._penalties._replace(exact=np.float32(stage.exact_penalty), threads=threads)
        copies = [own] + [
            own._replace(lines=own.lines.copy(), marginals=own.marginals.copy()) for _ in behind[1:]
        ]
        hidden, predicted = np.tile(self._hidden, (threads, 1)), np.zeros((threads, 1))
        each = -(-visits // threads)
        works = self.cores.run(
            [
                self._job(*parts, stage, each)
                for parts in zip(copies, hidden, predicted, behind, strict=True)
            ]
        )
        if threads > 1:
            own.lines[:] = np.mean([copy.lines for copy in copies], axis=0)
        self._hidden = hidden.sum(axis=0) // threads
        self.predicted_rise += float(predicted.sum())
        return threads * each, max(works)

    def _job(
        self,
        penalties: Penalties,
        hidden: Ints,
        predicted: Floats,
        stretch: _Stretch,
        stage: Stage,
        visits: int,
    ) -> Callable[[], float]:
        order, random = self.rng.permutation(len(hidden)), self.rng.integers(1, 2**63, 1, np.uint64)
        release, noise = self.release, self._noise
        candidate = Candidate(release.inf, release.sup, hidden, order, random, noise, predicted)
        given = self._sets, self.scorer.scores, self._targets, penalties, candidate, stage.moves
        search = Search(*given, Row.empty(self._sets), Matches.empty(penalties))
        skip, stretch.visited = stretch.visited, stretch.visited + visits
        return lambda: _PER_STEP * sweep(search, stretch.first, stretch.size, skip, visits)
