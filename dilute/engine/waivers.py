"""Spending a budget of unexpected rules on the implications whose limits cost the most."""

from __future__ import annotations

import math

import numpy as np

from dilute.engine import implications, limits
from dilute.engine.local_search import LocalSearch
from mining.compiled import Codes, Floats
from mining.counts import count

_FIRST, _LAST, _REVIEWS = 0.08, 0.65, 12  # when in the schedule waivers change, and how often
_DEAREST = 400  # limits whose generalisations are candidates
_REACH = 0.3  # of the support threshold: how far a count may yet move


class Waivers:
    """A review that grants waivers a few at a time, since each one changes the others' prices.

    A waiver covers its extensions, but counts as one rule only if it becomes possible itself.
    One that has not by the next review is withdrawn for good.
    """

    def __init__(self) -> None:
        self._reviews = 0
        self._failed = implications.none()

    def __call__(self, search: LocalSearch, progress: float) -> None:
        due = _FIRST + (_LAST - _FIRST) * self._reviews / (_REVIEWS - 1)
        if self._reviews == _REVIEWS or progress < due:
            return
        self._reviews += 1
        problem, waived = search.pool.problem, search.pool.waived
        possible = problem.possible(search.release, waived)
        self._failed = implications.ordered(self._failed, waived[~possible])
        wanted = math.ceil(problem.budget * min(2 * self._reviews / _REVIEWS, 1))
        if not possible.all() or len(waived) < wanted:
            search.waive(self._topped_up(search, waived[possible], wanted))

    def _topped_up(self, search: LocalSearch, waived: Codes, wanted: int) -> Codes:
        pool = search.pool
        dearest = pool.dearest()[:_DEAREST]
        candidates = implications.ordered(dearest, implications.generalisations(dearest))
        untried = implications.locate(candidates, self._failed) < 0
        candidates = candidates[untried & ~pool.problem.displacing(candidates)]
        prices = pool.prices[: len(pool.watched)]
        covers = implications.generalises(candidates, pool.watched[prices > 0])
        waiver, limit = np.divmod(np.flatnonzero(covers), covers.shape[1])
        prices, chances = prices[prices > 0], self._chances(search, candidates)
        while len(waived) < wanted:
            gains = chances * np.bincount(waiver, prices[limit], len(candidates))
            if not gains.any():
                break
            best = int(gains.argmax())
            granted = candidates[best : best + 1]
            waived = implications.ordered(
                waived[~implications.generalises(granted, waived)[0]], granted
            )
            prices = prices * ~covers[best]
        return waived

    def _chances(self, search: LocalSearch, candidates: Codes) -> Floats:
        """Roughly how likely each is to become possible once nothing holds it back."""
        problem = search.pool.problem
        now, before = count(search.release, candidates), count(problem.original, candidates)
        slack = -limits.excess(limits.impossible_lines(problem.limits, now, before))
        reach = 1 + _REACH * problem.limits.least_hits * (1 - self._reviews / _REVIEWS)
        return np.asarray(np.exp(-np.clip(slack / reach, 0, 50)))
