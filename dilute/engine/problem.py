"""What the engine is asked, and how any release is scored and checked without a solver."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dilute.engine import implications
from dilute.engine.menus import Menus, Row, score_cells
from dilute.engine.quotas import Quotas
from mining.apriori import minimal_rules
from mining.blocks import Blocks, unpack
from mining.compiled import Bits, Codes, Flags, Floats
from mining.counts import count
from mining.thresholds import Cutoffs, Thresholds, judge

TOLERANCE = 1e-6  # scores closer than this are equal


@dataclass(frozen=True, eq=False)
class Solution:
    """A valid release. It may still be `shortfall` hidden cells short of the requirements."""

    release: Blocks
    objective: float
    hidden_cells: int
    shortfall: int

    def beats(self, other: Solution) -> bool:
        return (-self.shortfall, self.objective - TOLERANCE) > (-other.shortfall, other.objective)


@dataclass(frozen=True, eq=False)
class Problem:
    """Widen `original` within the menus, keeping its `rules`, and the `certain` ones certain."""

    original: Blocks
    thresholds: Thresholds
    rules: Codes
    certain: Codes
    budget: int
    menus: Menus
    quotas: Quotas
    complete_menus: bool  # false if shapes were left out, so that a solver's optimum proves nothing
    whole: Blocks | None = None  # the table that `original` is a sample of, if it is one

    @cached_property
    def limits(self) -> Cutoffs:
        return self.thresholds.cutoffs(self.original.rows)

    @cached_property
    def hideable(self) -> Flags:
        """`[row, column]`: does the cell have one member, and a decoy on its menu?"""
        return self.cells_with(self.menus.allowed) & self.cells_with(self.original.inf)

    def hidden(self, release: Blocks) -> Flags:
        """`[row, column]`: is the cell hidden?"""
        return self.cells_with(self.original.inf & ~release.inf)

    def scores(self, release: Blocks, *, ceiling: bool = False) -> Floats:
        scores = np.empty(self.menus.anchor.shape)
        score_cells(self.menus, release.sup, Row.empty(self.menus), ceiling, scores)
        return scores

    def solution(self, release: Blocks) -> Solution:
        """Score a release that is known to be valid."""
        hidden = self.hidden(release)
        objective = float(self.scores(release).sum()) + self.quotas.bonus(hidden)
        return Solution(release, objective, int(hidden.sum()), self.quotas.shortfall(hidden))

    def ceiling(self) -> float:
        """The objective if every cell could take all of its decoys."""
        best_scores = self.scores(self.original, ceiling=True)
        return float(best_scores.sum()) + self.quotas.bonus(self.hideable)

    def widened(self, sup: Bits) -> Blocks:
        """The release whose cells have the members that `sup` says."""
        decoys = self.original.by_column(sup & ~self.original.sup)
        inf = self.original.inf & ~decoys[self.original.column_of]
        return replace(self.original, inf=inf, sup=sup)

    def unexpected(self, release: Blocks) -> Codes:
        found = minimal_rules(release, self.thresholds)
        return found[implications.locate(found, self.rules) < 0]

    def possible(self, release: Blocks, candidates: Codes) -> Flags:
        return judge(self.limits, count(release, candidates), False)

    def uncertain(self, release: Blocks) -> Codes:
        """The rules that had to stay certain and did not."""
        return self.certain[~judge(self.limits, count(release, self.certain, worst=True), True)]

    def displacing(self, candidates: Codes) -> Flags:
        """Which implications are more general than a true rule, and so can never be allowed."""
        return implications.locate(candidates, self._generalisations) >= 0

    def accepts(self, release: Blocks) -> bool:
        """Does the guarantee hold, within the budget?"""
        unexpected = self.unexpected(release)
        if len(unexpected) > self.budget or len(self.uncertain(release)):
            return False
        return not (len(unexpected) and self.displacing(unexpected).any())

    @cached_property
    def _generalisations(self) -> Codes:
        return implications.generalisations(self.rules)

    def cells_with(self, bits: Bits) -> Flags:
        """`[row, column]`: is the row in the bit set of any of the column's descriptors?"""
        return unpack(self.original.by_column(bits), self.original.rows).T
