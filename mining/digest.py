"""The digest: implications in falling validity, each kept unless a kept one is comparable to it.

The search works in rounds. Each takes the most valid implications that are left, skipping those
whose extensions cannot reach that batch, and the extensions of whatever earlier rounds kept.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from mining.apriori import stack, walk
from mining.blocks import NONE, Blocks
from mining.compiled import Bits, Codes, Flags, Floats, Ints, leaf
from mining.counts import ELSEWHERE, HITS, count, count_rows
from mining.thresholds import Thresholds, judge
from mining.validity import least_zs, z_ceilings

_GROWTH = 16  # a small batch prunes hardest, but its implications are often all comparable
_LARGEST_BATCH = 1 << 18  # sifting a batch takes time in the square of its size


def digest(
    blocks: Blocks,
    thresholds: Thresholds,
    top: int | None = None,
    *,
    certain: bool = False,
    then: str | None = None,
) -> Codes:
    """The digest of the passing implications, or its first `top`, the most valid first."""
    kept, below = np.empty((0, 2), np.int32), math.inf
    size = _LARGEST_BATCH if top is None else top
    while below > -math.inf and (top is None or len(kept) < top):
        search = _Round(blocks, thresholds, certain, size, below, _as_set(kept))
        ranked = stack([kept, search.run(then)])
        kept, below = ranked[sift(ranked)], search.floor
        size = min(size * _GROWTH, _LARGEST_BATCH)
    return kept[:top]


def most_valid(
    blocks: Blocks,
    thresholds: Thresholds,
    top: int,
    *,
    certain: bool = False,
    then: str | None = None,
) -> Codes:
    """The `top` most valid of the passing implications, comparable or not."""
    return _Round(blocks, thresholds, certain, top, math.inf, None).run(then)[:top]


def sift(ranked: Codes) -> Flags:
    """Which implications are comparable to no earlier one that is itself kept."""
    present = ranked != NONE
    owners, numbers = np.nonzero(present)[0], ranked[present]
    holders = np.zeros((numbers.max(initial=0) + 1, -(-len(ranked) // 64)), np.uint64)
    np.bitwise_or.at(holders, (numbers, owners >> 6), np.uint64(1) << (owners & 63).astype("u8"))
    kept = np.zeros(len(ranked), np.bool_)
    _sift(ranked, holders, np.zeros((3, holders.shape[1]), np.uint64), kept)
    return kept


@dataclass(eq=False)
class _Round:
    """A search for the `size` most valid implications with z under `below`, and all their ties.

    `kept` is the digest so far, or None if comparable implications are wanted too. `floor` rises
    to the z of the last one in the batch, and stays at minus infinity if the batch holds them all.
    """

    blocks: Blocks
    thresholds: Thresholds
    certain: bool
    size: int
    below: float
    kept: set[tuple[int, ...]] | None
    floor: float = -math.inf
    scores: Floats = field(default_factory=lambda: np.empty(0))

    def run(self, then: str | None) -> Codes:
        found, _ = walk(self.blocks, self.thresholds, self._visit, worst=self.certain, then=then)
        order = np.argsort(-self.scores, kind="stable")  # on a tie, the shorter comes first
        return found[order[self.scores[order] >= self.floor]]

    def _visit(self, implications: Codes, counts: Ints) -> tuple[Flags, Flags]:
        passing = judge(self.thresholds.cutoffs(self.blocks.rows), counts, self.certain)
        z, ceilings = self._score(implications, counts)
        report = self._admit(z, passing & (z < self.below))
        extend = ceilings >= self.floor
        if self.kept is not None:
            # What rules out an implication that no extension beats rules out its extensions too.
            extend &= ~passing | (ceilings > z)
            earlier = np.flatnonzero(extend & (z >= self.below))
            extend[earlier] = [tuple(i) not in self.kept for i in implications[earlier].tolist()]
        return report, extend

    def _score(self, implications: Codes, counts: Ints) -> tuple[Floats, Floats]:
        """Each implication's least z, and a bound on that of its extensions."""
        blocks = self.blocks
        decided = count_rows(blocks.inf)[implications[:, 0]]
        if blocks.is_ordinary():
            counts[:, ELSEWHERE] = decided - counts[:, HITS]
        else:
            counts = count(blocks, implications, worst=True)
        return least_zs(blocks.rows, counts), z_ceilings(blocks.rows, counts, decided)

    def _admit(self, z: Floats, eligible: Flags) -> Flags:
        """Which of the eligible scores enter the batch, once they have raised its floor."""
        rivals = np.concatenate([self.scores, z[eligible & (z >= self.floor)]])
        if len(rivals) >= self.size:
            self.floor = float(np.partition(rivals, -self.size)[-self.size])
        admitted = eligible & (z >= self.floor)
        self.scores = np.concatenate([self.scores, z[admitted]])
        return admitted


def _as_set(implications: Codes) -> set[tuple[int, ...]]:
    return {tuple(n for n in implication if n != NONE) for implication in implications.tolist()}


@leaf
def _sift(ranked: Codes, holders: Bits, scratch: Bits, kept: Flags) -> None:
    """`holders` has, for each descriptor, the implications that contain it."""
    chosen, ruled_out, extensions = scratch[0], scratch[1], scratch[2]
    for i in range(len(ranked)):
        bit = np.uint64(1) << np.uint64(i & 63)
        if ruled_out[i >> 6] & bit:
            continue
        extensions[:] = ~np.uint64(0)
        for number in ranked[i]:
            if number != NONE:
                for word in range(len(extensions)):
                    extensions[word] &= holders[number, word]
        clash = np.uint64(0)
        for word in range(len(extensions)):
            clash |= extensions[word] & chosen[word]
        if not clash:
            kept[i] = True
            chosen[i >> 6] |= bit
            for word in range(len(extensions)):
                ruled_out[word] |= extensions[word]
