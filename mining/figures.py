"""The figures of implications, each as its least and greatest value over the derived tables."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mining.blocks import Blocks
from mining.compiled import Codes, Flags, Floats, Ints
from mining.counts import ELSEWHERE, FREE, HITS, MISSES, count, count_rows
from mining.thresholds import Cutoffs, judge
from mining.validity import greatest_zs, least_zs, p_values, z_nearest_zero


@dataclass(frozen=True, eq=False)
class Figures:
    """Counts in both cases. Every figure has a row per implication, and is computed on first use.

    `decided` is the range of the number of rows with each implication's decision.
    """

    cutoffs: Cutoffs
    worst: Ints
    best: Ints
    decided: Ints

    @classmethod
    def of(cls, blocks: Blocks, implications: Codes, cutoffs: Cutoffs) -> Figures:
        best = count(blocks, implications)
        worst = best if blocks.is_ordinary() else count(blocks, implications, worst=True)
        decisions = blocks.span(len(blocks.columns) - 1)
        sizes = np.column_stack([count_rows(bits[decisions]) for bits in (blocks.inf, blocks.sup)])
        return cls(cutoffs, worst, best, sizes[implications[:, 0] - decisions.start])

    def take(self, chosen: Ints | slice) -> Figures:
        return Figures(self.cutoffs, self.worst[chosen], self.best[chosen], self.decided[chosen])

    @cached_property
    def hits(self) -> Ints:
        return np.column_stack([self.worst[:, HITS], self.best[:, HITS]])

    @cached_property
    def misses(self) -> Ints:
        return np.column_stack([self.best[:, MISSES], self.worst[:, MISSES]])

    @cached_property
    def matched(self) -> Ints:
        elsewhere = np.column_stack([self.worst[:, ELSEWHERE], self.best[:, ELSEWHERE]])
        return self.misses + self.decided[:, ::-1] - elsewhere

    @cached_property
    def support(self) -> Floats:
        return self.hits / self.cutoffs.rows

    @cached_property
    def coverage(self) -> Floats:
        return self.matched / self.cutoffs.rows

    @cached_property
    def accuracy(self) -> Floats:
        """Over the tables where some row matches, and 0 if there is none."""
        always_right = (self.misses[:, 1] == 0) & (self.hits[:, 1] > 0)
        shares = _ratio(self.hits, self.hits + self.misses[:, ::-1])
        return np.where(always_right[:, None], 1.0, shares)

    @cached_property
    def lift(self) -> Floats:
        """Over the tables where some row matches and some row has the decision."""
        return np.column_stack([self._least_lift(), self._greatest_lift()]) * self.cutoffs.rows

    @cached_property
    def z(self) -> Floats:
        rows = self.cutoffs.rows
        return np.column_stack([least_zs(rows, self.worst), greatest_zs(rows, self.best)])

    @cached_property
    def p_value(self) -> Floats:
        sizes = np.sort(np.abs(self.z))
        crossing = np.flatnonzero((self.z[:, 0] < 0) & (self.z[:, 1] > 0))
        if len(crossing):
            part = self.take(crossing)
            ranges = part.hits, part.misses, part.decided, part.matched
            sizes[crossing, 0] = z_nearest_zero(
                self.cutoffs.rows, *ranges, part.best[:, FREE].copy()
            )
        return p_values(sizes[:, ::-1])

    @cached_property
    def certain(self) -> Flags:
        covers = self.matched[:, 0] >= self.cutoffs.least_matched
        return judge(self.cutoffs, self.worst, True) & covers

    def _least_lift(self) -> Floats:
        # The free rows add to one factor or the other, and the product peaks where those are even.
        hits, misses, elsewhere, free = self.worst.T
        spared = ((misses - elsewhere + free) // 2).clip(0, free)
        product = (hits + misses - spared) * (hits + elsewhere - free + spared)
        # With no such table, lift is defined only once a row is a hit, and then one factor cancels.
        widest = np.maximum(self.matched[:, 1], self.decided[:, 1])
        fallback = _ratio(np.minimum(self.hits[:, 1], 1), widest)
        return np.where(product > 0, _ratio(hits, product), fallback)

    def _greatest_lift(self) -> Floats:
        # h / ((h + misses) (h + elsewhere)) peaks at the geometric mean of the two.
        most, misses, elsewhere = (self.best[:, [k]] for k in (HITS, MISSES, ELSEWHERE))
        peak = np.sqrt(misses * elsewhere).astype(np.int64) + np.arange(2)
        hits = peak.clip(np.maximum(most - self.best[:, [FREE]], 1), most)
        return np.asarray(_ratio(hits, (hits + misses) * (hits + elsewhere)).max(axis=1))


def _ratio(top: Ints, bottom: Ints) -> Floats:
    return top / np.maximum(bottom, 1)
