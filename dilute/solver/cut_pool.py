"""The cuts of the implications that are nearly possible, with a Lagrangian price on each."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dilute.problem import implications
from dilute.problem.problem import Problem
from dilute.solver import linearisation
from mining.apriori import stack, walk
from mining.blocks import Blocks
from mining.compiled import Codes, Flags, Floats, Ints
from mining.counts import HITS, count

RUNAWAY = 3  # margins, by which a cut is exceeded when the search no longer controls it
_PER_WORD, _WORDS_PER_VISIT = 1.2e-9, 60


def mining_work(visited: int, table: Blocks) -> float:
    """The work, in units of about a second, of counting so many implications."""
    return float(_PER_WORD * visited * (table.sup.shape[1] + _WORDS_PER_VISIT))


@dataclass(frozen=True, eq=False)
class CutPool:
    """Cuts on the counts of the `watched` implications, then two for each certain rule.

    `lines` has a row for each cut, laid out as `linearisation` says. With `relaxed`, each is the
    convex hull of the true one.
    """

    problem: Problem
    waived: Codes
    relaxed: bool
    watched: Codes
    origins: Ints  # see `_origins`
    lines: Floats
    prices: Floats
    visited: int = 0  # implications that the last refresh looked at
    worst_new: float = 0.0  # the greatest excess that it found among the unwatched
    watches_overrun: bool = False  # also the extensions of cuts that are far exceeded

    @classmethod
    def empty(cls, problem: Problem, *, relaxed: bool = False) -> CutPool:
        kept = 0 if relaxed else 2 * len(problem.certain)
        nothing, no_counts = implications.none(), np.zeros((0, 2, 4), np.int64)
        lines = np.zeros((kept, linearisation.FIELDS))
        return cls(problem, nothing, relaxed, nothing, no_counts, lines, np.zeros(kept))

    @property
    def implications(self) -> Codes:
        """The implication of each cut."""
        return stack([self.watched, *([] if self.relaxed else [self.problem.certain] * 2)])

    @property
    def excess(self) -> Floats:
        """About how many rows each cut is exceeded by. It holds at 0 and below."""
        return linearisation.excess(self.lines)

    @cached_property
    def sizes(self) -> Floats:
        """The scale of each cut, in rows: between the support threshold and its own hits."""
        least = self.problem.cutoffs.least_hits
        hits = np.full(len(self.lines), float(least))
        hits[: len(self.watched)] = np.maximum(self.origins[:, 0, HITS], least)
        return np.asarray(np.sqrt(least * hits))

    def by_price(self) -> Codes:
        """The watched implications that have a price, highest first."""
        prices = self.prices[: len(self.watched)]
        return self.watched[np.argsort(-prices, kind="stable")[: np.count_nonzero(prices)]]

    def refreshed(self, release: Blocks, margin: float, most_new: int = sys.maxsize) -> CutPool:
        """Mine `release` for implications within `margin` rows of possible; keep the priced.

        Of those not yet watched, only the `most_new` that are furthest over are taken.
        """
        problem = self.problem
        watched, counts, visited = self._mine(release, margin)
        new = np.flatnonzero(implications.locate(watched, self.watched) < 0)
        over = linearisation.excess(linearisation.impossible_lines(problem.cutoffs, counts[new]))
        left_out = new[np.argsort(-over, kind="stable")[most_new:]]
        watched, counts = np.delete(watched, left_out, axis=0), np.delete(counts, left_out, axis=0)
        priced = self.watched[self.prices[: len(self.watched)] > 0]
        distant = priced[implications.locate(priced, watched) < 0]
        if len(distant):
            both = stack([watched, distant])
            order = implications.sorting(both)
            far_counts = count(release, distant, z=problem.cutoffs.z_top > 0)
            watched, counts = both[order], np.vstack([counts, far_counts])[order]
        pool = self.watching(watched, counts, release)
        return replace(pool, visited=visited, worst_new=float(over.max(initial=0)))

    def watching(self, watched: Codes, counts: Ints, release: Blocks) -> CutPool:
        """A pool of these implications, which have these counts. Known ones keep their prices."""
        problem, before = self.problem, implications.locate(watched, self.watched)
        known = before >= 0
        prices, origins = np.zeros(len(watched)), np.empty((len(watched), 2, 4), np.int64)
        prices[known], origins[known] = self.prices[before[known]], self.origins[before[known]]
        origins[~known] = _origins(problem, watched[~known])
        counts, floor_counts = np.maximum(counts + origins[:, 1], 0), origins[:, 0]
        if self.relaxed:
            lines = linearisation.hull_lines(problem.cutoffs, counts, floor_counts)
        else:
            lines = linearisation.impossible_lines(problem.cutoffs, counts, floor_counts)
            if len(problem.certain):
                worst = count(release, problem.certain, worst=True)
                lines = np.vstack([lines, linearisation.certain_lines(problem.cutoffs, worst)])
        prices = np.concatenate([prices, self.prices[len(self.watched) :]])
        return replace(self, watched=watched, origins=origins, lines=lines, prices=prices)

    def waiving(self, waived: Codes) -> CutPool:
        """This pool with other waivers. What they cover loses its price, and goes on refreshing."""
        prices = self.prices.copy()
        prices[: len(self.watched)] *= ~implications.generalises(waived, self.watched).any(axis=0)
        return replace(self, waived=implications.ordered(waived), prices=prices)

    def working_waivers(self, release: Blocks) -> Codes | None:
        """The waivers to keep if `release` is over the budget, or None if it is not.

        A waived implication that is not possible itself can leave several extensions that are.
        """
        if not len(self.waived) or len(self.problem.unexpected(release)) <= self.problem.budget:
            return None
        return self.waived[self.problem.possible(release, self.waived)]

    def _mine(self, release: Blocks, margin: float) -> tuple[Codes, Ints, int]:
        problem, visited = self.problem, 0
        covered = problem.rules
        if len(self.waived):
            covered = implications.ordered(covered, self.waived)

        def visit(level: Codes, counts: Ints) -> tuple[Flags, Flags]:
            nonlocal visited
            visited += len(level)
            uncovered = implications.locate(level, covered) < 0
            watch = uncovered & linearisation.near(problem.cutoffs, counts, margin)
            if self.relaxed and problem.budget:  # any other might be the one waived
                watch &= problem.displacing(level)
            if self.watches_overrun:
                return watch, uncovered
            overrun = linearisation.near(problem.cutoffs, counts, -RUNAWAY * margin)
            return watch, uncovered & ~overrun  # its extensions can wait until it is mended

        # A dominated implication is not the first to break, but can be the next: watch it if cheap.
        long_rules = (problem.thresholds.max_length or len(release.columns)) > 3
        watched, counts = walk(
            release, problem.thresholds, visit, skip_dominated=long_rules, spare_hits=int(margin)
        )
        return watched, counts, visited


def _origins(problem: Problem, watched: Codes) -> Ints:
    """For each implication: its counts in the floor, and a correction to all its counts.

    A sample stands for the whole table, so the correction cancels its luck of the draw.
    """
    z_tested = problem.cutoffs.z_top > 0
    counts = expected = count(problem.floor, watched, z=z_tested)
    if problem.whole is not None:
        share = problem.original.rows / problem.whole.rows
        expected = np.rint(share * count(problem.whole, watched, z=z_tested)).astype(np.int64)
    return np.stack([expected, expected - counts], axis=1)
