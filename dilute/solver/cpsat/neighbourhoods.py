"""CP-SAT on the cells that are in doubt, with the rest of the release held still.

From the incumbent, a few sweeps with soft cuts let rows trade places on the tight implications.
That release is better but not valid. The cells that moved are the neighbourhood, and CP-SAT finds
the best valid mix of the two. Random rows or whole columns gain nothing after annealing.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from dilute.clock import Clock
from dilute.problem.problem import Solution
from dilute.solver.cpsat.model import Model, ModelResult
from dilute.solver.cpsat.variables import Cell, Decoys, decoys_held
from dilute.solver.local_search.annealing import stage_at
from dilute.solver.local_search.search import LocalSearch
from dilute.solver.params import CpSatParams
from mining.blocks import Blocks

_MOST_STOPS = 10


class Neighbourhoods:
    """They grow while CP-SAT can finish them, and shrink when it cannot."""

    def __init__(self, search: LocalSearch, params: CpSatParams) -> None:
        self._search, self._params = search, params
        self._soft = stage_at(search.params.schedule, search.pool.problem, params.neighbourhood_at)
        self._cells = float(params.neighbourhood_cells[1])

    def improve(self, incumbent: Solution, clock: Clock) -> ModelResult:
        search, params = self._search, self._params
        free = self._free_cells(incumbent.release, self._wander(incumbent, clock))
        search.restart(incumbent.release)
        search.refresh(2 * self._soft.margin)
        model = Model(search.pool.problem, incumbent, free, search.pool.waived, params)
        seed, span = int(search.rng.integers(2**31)), clock.part(1, params.neighbourhood_seconds)
        result = model.solve(search.pool.watched, span, seed, workers=1)
        least, _, most = params.neighbourhood_cells
        resized = self._cells * 1.25 if result.finished else 0.8 * len(free)
        self._cells = float(np.clip(resized, least, most))
        return result

    def _wander(self, incumbent: Solution, clock: Clock) -> list[Blocks]:
        """Releases on the way from the incumbent, until enough cells have moved."""
        search, problem = self._search, self._search.pool.problem
        stops: list[Blocks] = []
        search.restart(incumbent.release)
        search.aim(None)
        stride = min(1.0, self._cells / incumbent.release.rows)
        moved = np.zeros_like(incumbent.release.sup)
        while len(stops) < _MOST_STOPS and problem.cells_with(moved).sum() < self._cells:
            until = search.sweeps + stride
            while search.sweeps < until - 1e-9 and clock.left:
                search.advance(self._soft, min(0.25, until - search.sweeps))
            stops.append(replace(search.release, sup=search.release.sup.copy()))
            moved |= search.release.sup ^ incumbent.release.sup
        return stops

    def _free_cells(self, incumbent: Blocks, stops: list[Blocks]) -> dict[Cell, list[Decoys]]:
        problem = self._search.pool.problem
        moved = np.zeros(problem.sets.true_value.shape, np.bool_)
        for stop in stops:
            moved |= problem.cells_with(stop.sup ^ incumbent.sup)
        rows = self._search.rng.permutation(np.flatnonzero(moved.any(axis=1)))
        free = {}
        for row in rows[np.cumsum(moved[rows].sum(axis=1)) <= self._cells].tolist():
            for column in np.flatnonzero(moved[row]).tolist():
                seen = {decoys_held(problem, each, (row, column)) for each in (incumbent, *stops)}
                free[row, column] = sorted(seen - {()})
        return free
