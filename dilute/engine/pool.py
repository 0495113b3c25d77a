"""The pool: the implications that are near their limits, with a price on each."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from dilute.engine import implications, limits
from dilute.engine.problem import Problem
from mining.apriori import stack, walk
from mining.blocks import Blocks
from mining.compiled import Codes, Flags, Floats, Ints
from mining.counts import count


@dataclass(frozen=True, eq=False)
class Pool:
    """Limits on the counts of the `watched` implications, then two for each certain rule.

    `lines` has a row for each limit, laid out as `limits` says. With `relaxed`, each limit is the
    convex hull of the true one.
    """

    problem: Problem
    waived: Codes
    relaxed: bool
    watched: Codes
    original_counts: Ints
    lines: Floats
    prices: Floats
    visited: int = 0  # implications that the last refresh looked at
    surprise: float = 0.0  # the greatest excess that it found among the unwatched

    @classmethod
    def empty(cls, problem: Problem, *, relaxed: bool = False) -> Pool:
        kept = 0 if relaxed else 2 * len(problem.certain)
        nothing, no_counts = implications.none(), np.zeros((0, 4), np.int64)
        lines = np.zeros((kept, limits.FIELDS))
        return cls(problem, nothing, relaxed, nothing, no_counts, lines, np.zeros(kept))

    @property
    def implications(self) -> Codes:
        """The implication of each limit."""
        return stack([self.watched, *([] if self.relaxed else [self.problem.certain] * 2)])

    @property
    def excess(self) -> Floats:
        """About how many rows each limit is exceeded by. It holds at 0 and below."""
        return limits.excess(self.lines)

    def dearest(self) -> Codes:
        """The watched implications that have a price, highest first."""
        prices = self.prices[: len(self.watched)]
        return self.watched[np.argsort(-prices, kind="stable")[: np.count_nonzero(prices)]]

    def refreshed(self, release: Blocks, margin: float) -> Pool:
        """Mine `release` for implications within `margin` rows of their limits; keep the priced."""
        problem, size = self.problem, len(self.watched)
        watched, counts, visited = self._mine(release, margin)
        priced = self.watched[self.prices[:size] > 0]
        distant = priced[implications.locate(priced, watched) < 0]
        if len(distant):
            both = stack([watched, distant])
            order = implications.sorting(both)
            far_counts = count(release, distant, z=problem.limits.z_top > 0)
            watched, counts = both[order], np.vstack([counts, far_counts])[order]
        before = implications.locate(watched, self.watched)
        stays = before >= 0
        prices, original_counts = np.zeros(len(watched)), np.empty_like(counts)
        prices[stays] = self.prices[before[stays]]
        original_counts[stays] = self.original_counts[before[stays]]
        original_counts[~stays] = count(problem.original, watched[~stays], z=False)
        if self.relaxed:
            lines = limits.hull_lines(problem.limits, counts, original_counts)
        else:
            lines = limits.impossible_lines(problem.limits, counts, original_counts)
            if len(problem.certain):
                worst = count(release, problem.certain, worst=True)
                lines = np.vstack([lines, limits.certain_lines(problem.limits, worst)])
        return replace(
            self,
            watched=watched,
            original_counts=original_counts,
            lines=lines,
            prices=np.concatenate([prices, self.prices[size:]]),
            visited=visited,
            surprise=float(limits.excess(lines)[: len(stays)][~stays].max(initial=0)),
        )

    def waiving(self, waived: Codes) -> Pool:
        """This pool with other waivers. What they cover loses its price, and goes on refreshing."""
        prices = self.prices.copy()
        prices[: len(self.watched)] *= ~implications.generalises(waived, self.watched).any(axis=0)
        return replace(self, waived=implications.ordered(waived), prices=prices)

    def _mine(self, release: Blocks, margin: float) -> tuple[Codes, Ints, int]:
        problem, visited = self.problem, 0
        covered = problem.rules
        if len(self.waived):
            covered = implications.ordered(covered, self.waived)

        def visit(level: Codes, counts: Ints) -> tuple[Flags, Flags]:
            nonlocal visited
            visited += len(level)
            uncovered = implications.locate(level, covered) < 0
            watch = uncovered & limits.near(problem.limits, counts, margin)
            if self.relaxed and problem.budget:  # any other might be the one waived
                watch &= problem.displacing(level)
            return watch, uncovered

        # A dominated implication is not the first to break, but can be the next: watch it if cheap.
        long_rules = (problem.thresholds.max_length or len(release.columns)) > 3
        watched, counts = walk(
            release, problem.thresholds, visit, skip_dominated=long_rules, spare_hits=int(margin)
        )
        return watched, counts, visited
