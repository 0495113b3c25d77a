"""Letting more and more cells widen, so that limits get their prices before they are overrun."""

from __future__ import annotations

import numpy as np

from dilute.engine.local_search import LocalSearch
from mining.blocks import pack

_TURNS = 10
_OPEN_BY = 0.4  # the point in the schedule, if there are too few sweeps for one a turn


class Opening:
    """A review that opens a further tenth of the cells after each sweep.

    It serves a table and the samples of its leading rows alike, and outlasts them if time is short.
    """

    def __init__(self, search: LocalSearch) -> None:
        shape = search.menus.anchor.shape[::-1]
        self._turn_of = search.rng.integers(_TURNS, size=shape, dtype=np.int8)
        self._turn = 0
        self._since = 0.0, 0

    @property
    def done(self) -> bool:
        return self._turn == _TURNS - 1

    def __call__(self, search: LocalSearch, progress: float) -> None:
        sweeps, refreshes = self._since
        due = search.sweeps >= sweeps + 1 or progress > _OPEN_BY * (self._turn + 1) / _TURNS
        if not self.done and due and search.refreshes > refreshes + 1:
            self._turn += 1
            self.apply(search)

    def apply(self, search: LocalSearch) -> None:
        problem = search.pool.problem
        opened = pack(self._turn_of[:, : problem.original.rows] <= self._turn)
        allowed = problem.menus.allowed & (opened[problem.original.column_of] | search.release.sup)
        search.menus = search.menus._replace(allowed=allowed)
        self._since = search.sweeps, search.refreshes
