"""CP-SAT on the cells that are in doubt, with the rest of the release held still.

From the incumbent, a few sweeps with soft limits let rows trade places on the tight implications.
That release is better but not valid. The cells that moved are the neighbourhood, and CP-SAT finds
the best valid mix of the two.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from dilute.engine.choices import Cell, Option, decoys_held, option
from dilute.engine.clock import Clock
from dilute.engine.encoding import Encoding, Outcome
from dilute.engine.local_search import LocalSearch, Setting
from dilute.engine.problem import Solution
from mining.blocks import Blocks

_LEAST_CELLS, _FIRST_CELLS, _MOST_CELLS = 20, 300.0, 5000
_SOLVER_TIME = 0.4


class Neighbourhoods:
    """They grow while CP-SAT can finish them, and shrink when it cannot."""

    def __init__(self, search: LocalSearch, soft: Setting) -> None:
        self._search, self._soft, self._cells = search, soft, _FIRST_CELLS

    def improve(self, incumbent: Solution, clock: Clock) -> Outcome:
        search, problem = self._search, self._search.pool.problem
        free = self._free_cells(incumbent.release, self._wander(incumbent, clock))
        search.restart(incumbent.release)
        search.refresh(2 * self._soft.margin)
        encoding = Encoding(problem, incumbent, free, search.pool.waived)
        seed = int(search.rng.integers(2**31))
        outcome = encoding.solve(search.pool.watched, clock.part(1, _SOLVER_TIME), seed, workers=1)
        resized = self._cells * 1.25 if outcome.proved else 0.8 * len(free)
        self._cells = float(np.clip(resized, _LEAST_CELLS, _MOST_CELLS))
        return outcome

    def _wander(self, incumbent: Solution, clock: Clock) -> list[Blocks]:
        """Releases on the way from the incumbent, until enough cells have moved."""
        search, problem = self._search, self._search.pool.problem
        stops: list[Blocks] = []
        search.restart(incumbent.release)
        stride = min(1.0, self._cells / incumbent.release.rows)
        moved = np.zeros_like(incumbent.release.sup)
        while len(stops) < 10 and clock.left and problem.cells_with(moved).sum() < self._cells:
            until = search.sweeps + stride
            while search.sweeps < until - 1e-9:
                search.advance(self._soft, min(0.25, until - search.sweeps))
            stops.append(replace(search.release, sup=search.release.sup.copy()))
            moved |= search.release.sup ^ incumbent.release.sup
        return stops

    def _free_cells(self, incumbent: Blocks, stops: list[Blocks]) -> dict[Cell, list[Option]]:
        problem = self._search.pool.problem
        moved = np.zeros(problem.menus.anchor.shape, np.bool_)
        for stop in stops:
            moved |= problem.cells_with(stop.sup ^ incumbent.sup)
        rows = self._search.rng.permutation(np.flatnonzero(moved.any(axis=1)))
        free = {}
        for row in rows[np.cumsum(moved[rows].sum(axis=1)) <= self._cells].tolist():
            for column in np.flatnonzero(moved[row]).tolist():
                seen = {decoys_held(problem, each, (row, column)) for each in (incumbent, *stops)}
                free[row, column] = [option(problem, (row, column), d) for d in sorted(seen) if d]
        return free
