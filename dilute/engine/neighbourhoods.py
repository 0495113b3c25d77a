"""CP-SAT on a few cells at a time, chosen around the limits that cost the most."""

from __future__ import annotations

from itertools import islice

import numpy as np

from dilute.engine.clock import Clock
from dilute.engine.encoding import Encoding, Outcome
from dilute.engine.options import Cell, Option, decoys_held, menu, option
from dilute.engine.pool import Pool
from dilute.engine.problem import Solution
from mining.blocks import NONE, unpack

_MOST_OPTIONS = 6


class Neighbourhoods:
    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self.pool, self._rng, self._size = pool, rng, 60.0

    def improve(self, incumbent: Solution, clock: Clock) -> Outcome:
        problem = self.pool.problem
        self.pool = pool = self.pool.refreshed(incumbent.release, 3)
        free = self._free_cells(incumbent)
        encoding = Encoding(problem, incumbent, free, pool.waived)
        outcome = encoding.solve(
            pool.watched, clock.part(1, 0.5), int(self._rng.integers(2**31)), 1
        )
        self._size = max(self._size * (1.2 if outcome.proved else 0.8), 10)
        return outcome

    def _free_cells(self, incumbent: Solution) -> dict[Cell, list[Option]]:
        problem, rng = self.pool.problem, self._rng
        free = {}
        columns = len(problem.original.columns)
        for row in rng.permutation(problem.original.rows)[
            : max(int(self._size) // columns, 2)
        ].tolist():
            for column in range(columns):
                cell = row, column
                listed = list(islice(menu(problem, cell), _MOST_OPTIONS))
                if (held := decoys_held(problem, incumbent.release, cell)) and held not in listed:
                    listed.append(held)
                if listed:
                    free[cell] = [option(problem, cell, decoys) for decoys in listed]
        return free
