"""A release whose rows keep revising their cells against the prices."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dilute.clock import Clock
from dilute.problem.objectives import Scorer
from dilute.solver.cores import Cores
from dilute.solver.cut_pool import CutPool
from dilute.solver.linearisation import NEVER, PER_HIT
from dilute.solver.local_search.incidence import Incidence
from dilute.solver.local_search.moves import Mover
from dilute.solver.local_search.penalties import Penalties
from dilute.solver.local_search.pricing import PricedSearch, Stage
from dilute.solver.local_search.sweep import CellSweep, Visit, WorkingRelease, sweep
from dilute.solver.local_search.targets import Targets
from dilute.solver.params import SearchParams
from mining.blocks import Blocks
from mining.compiled import Bits, Flags, Floats, Ints
from mining.counts import count

_PER_SWEEP_STEP = 1e-9  # work


@dataclass
class _Stretch:
    """Rows that one thread visits in turn."""

    first: int
    size: int
    visited: int = 0


class LocalSearch(PricedSearch):
    """The release may break cuts while the search runs; `annealing.make_valid` brings it back.

    With more cores, each stretch of rows runs on its own copy of the penalties and counts its
    changes as a forecast of the others' too.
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
        super().__init__(pool, start, rng, clock, params)
        self.cores, self.scorer = cores or Cores(), scorer or Scorer(pool.problem.scores)
        self.predicted_rise = 0.0
        self._sets = pool.problem.sets
        # No word of a bit set may have two writers.
        words, count_of_cores = start.rows // 64, self.cores.count
        firsts = 64 * np.unique(np.arange(count_of_cores) * words // count_of_cores)
        sizes = np.diff(firsts, append=start.rows)
        self._stretches = list(map(_Stretch, firsts.tolist(), sizes.tolist()))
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

    def refresh(self, margin: float) -> None:
        super().refresh(margin)
        self._incidence = Incidence.of(self.pool)

    def follow(self, guide: CutPool, stage: Stage) -> None:
        """Sweep once, as if the rows still to come were already widened as the guide's are."""
        problem, watched = self.pool.problem, guide.watched
        self.pool = self.pool.watching(watched, count(self.release, watched), self.release)
        self.pool.prices[: len(watched)] = guide.prices
        self._penalties, self._incidence = Penalties.of(self.pool), Incidence.of(self.pool)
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

    def _sweep(self, stage: Stage, visits: int) -> tuple[int, float]:
        free = self.cores.free(self.clock) if stage.shares_rows else 1
        threads = min(free, len(self._stretches))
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
        candidate = WorkingRelease(
            release.inf, release.sup, hidden, order, random, noise, predicted
        )
        mover = Mover.empty(self._sets, self._incidence, penalties)
        given = self.scorer.scores, self._targets, candidate, stage.moves
        search = CellSweep(*given, mover, Visit.empty(mover))
        skip, stretch.visited = stretch.visited, stretch.visited + visits
        return lambda: _PER_SWEEP_STEP * sweep(search, stretch.first, stretch.size, skip, visits)
