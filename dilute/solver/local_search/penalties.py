"""The cut pool as the kernels see it: which cuts a row touches, and what touching each costs.

A *match* is a bit set over the cuts, twice: first those for which a row is a hit, then those for
which it is a miss. A row's match is the intersection of its cells' matches.

The cost of a cut with price p that is exceeded by g is the augmented Lagrangian
`max(0, p + stiffness g)^2 / (2 stiffness)`, plus the exact penalty `exact (1 + g)` if g is above 0.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilute.solver.bits import ONE, bit
from dilute.solver.cut_pool import CutPool
from dilute.solver.linearisation import (
    FIELDS,
    OVER_LINE,
    OVER_SUPPORT,
    PER_DECIDED,
    PER_HIT,
    PER_MISS,
)
from mining.blocks import pack
from mining.compiled import Bits, Reals, inline, lowest_bit, popcount

# Two more columns of `lines`. A price reaches as far under its cut as price over stiffness.
REACH, HALF_STIFFNESS = FIELDS, FIELDS + 1
_ZERO, _UNIT, _STEEP = np.float32(0), np.float32(1), np.float32(1e6)


class Penalties(NamedTuple):
    single: Bits  # [descriptor]: the match of a cell that holds only it
    affected: Bits  # [descriptor]: hits that widening such a cell can add, and misses it can lose
    value: NDArray[np.uint32]  # [column, bit of a match]: the cut's descriptor in that column
    lines: Reals
    marginals: Reals  # [bit of a match, does the row have it now?]: cost of a hit, worth of a miss
    z_tested: bool
    exact: np.float32 = _ZERO
    threads: int = 1  # each counts its changes that many times, as a forecast of the others'

    @classmethod
    def of(cls, pool: CutPool) -> Penalties:
        blocks, implications = pool.problem.original, pool.implications
        descriptors, columns, size = len(blocks.sup), len(blocks.columns), len(implications)
        bits = max(-(-size // 64), 1) * 64
        # One spare row each takes the padding of short implications.
        uses = np.zeros((descriptors + 1, bits), np.bool_)
        value = np.zeros((columns + 1, 2, bits), np.uint32)
        column_of, cut = np.append(blocks.column_of, columns), np.arange(size)
        for descriptor in implications.T:
            uses[descriptor, cut] = True
            value[column_of[descriptor], 0, cut] = descriptor
        value[:, 1] = value[:, 0]
        used = pack(uses[:-1])
        in_column = blocks.by_column(used)[blocks.column_of]
        hit = used | ~in_column
        miss, decisions = hit.copy(), blocks.span(columns - 1)
        hit[decisions] = used[decisions] ^ pack(np.arange(bits) >= len(pool.watched))
        miss[decisions] = ~hit[decisions]
        hit[decisions] &= in_column[-1]
        miss[decisions] &= in_column[-1]
        lines = np.zeros((size, 8), np.float32)
        lines[:, :FIELDS] = pool.lines
        return cls(
            np.hstack([hit, miss]),
            np.hstack([~hit & in_column, miss & in_column]),
            value[:-1].reshape(columns, -1),
            lines,
            np.zeros((2 * bits, 2), np.float32),
            pool.problem.cutoffs.z_top > 0,
        )


@inline
def penalty_rise(
    penalties: Penalties, cut: int, before: np.float32, after: np.float32
) -> np.float32:
    """How much a cut's cost rises when its excess goes from `before` to `after`."""
    reach = penalties.lines[cut, REACH]
    old, new = max(reach + before, _ZERO), max(reach + after, _ZERO)
    was_over = min(max(before, _ZERO) * _STEEP, _UNIT + abs(before))
    is_over = min(max(after, _ZERO) * _STEEP, _UNIT + abs(after))
    rise: np.float32 = (new - old) * (new + old) * penalties.lines[cut, HALF_STIFFNESS]
    return rise + penalties.exact * (is_over - was_over)


@inline
def update_marginals(penalties: Penalties, cut: int) -> None:
    """Bring one cut's marginal costs up to date."""
    support, line = penalties.lines[cut, OVER_SUPPORT], penalties.lines[cut, OVER_LINE]
    per_hit, per_miss = penalties.lines[cut, PER_HIT], penalties.lines[cut, PER_MISS]
    now = min(support, line)
    extra_hit = penalty_rise(penalties, cut, now, min(support + _UNIT, line + per_hit))
    own_hit = penalty_rise(penalties, cut, min(support - _UNIT, line - per_hit), now)
    extra_miss = penalty_rise(penalties, cut, min(support, line - per_miss), now)
    own_miss = penalty_rise(penalties, cut, now, min(support, line + per_miss))
    miss = np.uint64(cut) + np.uint64(len(penalties.marginals) // 2)
    penalties.marginals[cut, 0], penalties.marginals[cut, 1] = extra_hit, own_hit
    penalties.marginals[miss, 0], penalties.marginals[miss, 1] = extra_miss, own_miss


@inline
def price_cell(penalties: Penalties, column: int, affected: Bits, held: Bits, cost: Reals) -> int:
    """Add each affected cut to the cost of its descriptor. Return how many there were."""
    value, marginals, found = penalties.value[column], penalties.marginals, 0
    for word in range(len(affected)):
        rest, own = affected[word], held[word]
        found += popcount(rest)
        while rest:
            position = np.uint64(lowest_bit(rest))
            rest &= rest - ONE
            cut = np.uint64(word * 64) + position
            cost[value[cut]] += marginals[cut, (own >> position) & ONE]
    return found


@inline
def change_match(penalties: Penalties, old: Bits, new: Bits, commit: bool) -> float:
    """The cost of a row changing its match, or with `commit` make the change and count cuts."""
    half, lines, total = len(old) // 2, penalties.lines, 0.0
    times = penalties.threads if commit else 1
    for word in range(half):
        old_hits, old_misses = old[word], old[half + word]
        new_hits, new_misses = new[word], new[half + word]
        rest = (old_hits ^ new_hits) | (old_misses ^ new_misses)
        while rest:
            position = lowest_bit(rest)
            rest &= rest - ONE
            cut = np.uint64(word * 64 + position)
            hits = np.float32(times * (bit(new_hits, position) - bit(old_hits, position)))
            misses = np.float32(times * (bit(new_misses, position) - bit(old_misses, position)))
            support, line = lines[cut, OVER_SUPPORT], lines[cut, OVER_LINE]
            moved = line + hits * lines[cut, PER_HIT] - misses * lines[cut, PER_MISS]
            if commit:
                lines[cut, OVER_SUPPORT], lines[cut, OVER_LINE] = support + hits, moved
                update_marginals(penalties, cut)  # type: ignore[arg-type]
                total += 1
            else:
                after = min(support + hits, moved)
                total += float(penalty_rise(penalties, cut, min(support, line), after))  # type: ignore[arg-type]
    return total


@inline
def undecide(penalties: Penalties, decision: int, hits: Bits, rows: int, commit: bool) -> float:
    """The cost of `rows` fewer rows being sure of a decision, which raises z where they miss C."""
    lines, total = penalties.lines, 0.0
    for word in range(len(hits) // 2):
        rest = penalties.single[decision, word] & ~hits[word]
        while rest:
            cut = word * 64 + lowest_bit(rest)
            rest &= rest - ONE
            support, line = lines[cut, OVER_SUPPORT], lines[cut, OVER_LINE]
            moved = line + np.float32(rows) * lines[cut, PER_DECIDED]
            total += float(penalty_rise(penalties, cut, min(support, line), min(support, moved)))
            if commit:
                lines[cut, OVER_LINE] = moved
                update_marginals(penalties, cut)
    return total
