"""Spending a budget of unexpected rules on the implications whose cuts cost the most."""

from __future__ import annotations

import math

import numpy as np

from dilute.problem import implications
from dilute.solver import linearisation
from dilute.solver.local_search.pricing import PricedSearch
from dilute.solver.params import WaiverParams
from mining.compiled import Codes, Floats
from mining.counts import count


class Waivers:
    """Grants waivers a few at a time, since each one changes the others' prices.

    A waiver covers its extensions, but counts as one rule only if it becomes possible itself.
    One that has not by the next round is withdrawn for good.
    """

    def __init__(self, params: WaiverParams) -> None:
        self._params = params
        self._round = 0
        self._failed = implications.none()

    def update(self, search: PricedSearch, progress: float) -> None:
        (first, last), rounds = self._params.span, self._params.rounds
        due = first + (last - first) * self._round / (rounds - 1)
        if not search.pool.problem.budget or self._round == rounds or progress < due:
            return
        self._round += 1
        problem, waived = search.pool.problem, search.pool.waived
        possible = problem.possible(search.release, waived)
        self._failed = implications.ordered(self._failed, waived[~possible])
        wanted = math.ceil(problem.budget * min(2 * self._round / rounds, 1))
        if not possible.all() or len(waived) < wanted:
            search.waive(self._topped_up(search, waived[possible], wanted))

    def _topped_up(self, search: PricedSearch, waived: Codes, wanted: int) -> Codes:
        pool = search.pool
        costliest = pool.by_price()[: self._params.candidates]
        candidates = implications.ordered(costliest, implications.generalisations(costliest))
        untried = implications.locate(candidates, self._failed) < 0
        candidates = candidates[untried & ~pool.problem.displacing(candidates)]
        prices = pool.prices[: len(pool.watched)]
        covers = implications.generalises(candidates, pool.watched[prices > 0])
        waiver, cut = np.divmod(np.flatnonzero(covers), covers.shape[1])
        prices, chances = prices[prices > 0], self._chances(search, candidates)
        while len(waived) < wanted:
            gains = chances * np.bincount(waiver, prices[cut], len(candidates))
            if not gains.any():
                break
            best = int(gains.argmax())
            granted = candidates[best : best + 1]
            waived = implications.ordered(
                waived[~implications.generalises(granted, waived)[0]], granted
            )
            prices = prices * ~covers[best]
        return waived

    def _chances(self, search: PricedSearch, candidates: Codes) -> Floats:
        """Roughly how likely each is to become possible once nothing holds it back."""
        problem = search.pool.problem
        now, before = count(search.release, candidates), count(problem.floor, candidates)
        slack = -linearisation.excess(linearisation.impossible_lines(problem.cutoffs, now, before))
        reach = 1 + self._params.reach * problem.cutoffs.least_hits * (
            1 - self._round / self._params.rounds
        )
        return np.asarray(np.exp(-np.clip(slack / reach, 0, 50)))
