"""The pool as the search sees it: which limits a row touches, and what touching each costs now.

A *match* is a bit set over the limits, twice: first those for which a row is a hit, then those for
which it is a miss. A row's match is the intersection of its cells' matches.

The cost of a limit with price p that is exceeded by g is the augmented Lagrangian
`max(0, p + stiffness g)^2 / (2 stiffness)`, plus `wall (1 + g)` if g is above 0.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilute.engine.kernels import ONE, Reals, bit, inline
from dilute.engine.limits import FIELDS, OVER_LINE, OVER_SUPPORT, PER_DECIDED, PER_HIT, PER_MISS
from dilute.engine.pool import Pool
from mining.blocks import pack
from mining.compiled import Bits, lowest_bit, popcount

# Two more columns of `lines`. A price reaches as far under its limit as price over stiffness.
REACH, HALF_STIFFNESS = FIELDS, FIELDS + 1
_ZERO, _UNIT, _STEEP = np.float32(0), np.float32(1), np.float32(1e6)


class Market(NamedTuple):
    single: Bits  # [descriptor]: the match of a cell that holds only it
    stake: Bits  # [descriptor]: the hits that widening such a cell can add, and misses it can lose
    value: NDArray[np.uint32]  # [column, bit of a match]: the limit's descriptor in that column
    lines: Reals
    quotes: Reals  # [bit of a match, does the row have it now?]: cost of a hit, worth of a miss
    z_tested: bool
    wall: np.float32 = _ZERO
    echo: int = 1  # how many times each change is counted

    @classmethod
    def of(cls, pool: Pool) -> Market:
        blocks, implications = pool.problem.original, pool.implications
        descriptors, columns, size = len(blocks.sup), len(blocks.columns), len(implications)
        bits = max(-(-size // 64), 1) * 64
        # One spare row each takes the padding of short implications.
        uses = np.zeros((descriptors + 1, bits), np.bool_)
        value = np.zeros((columns + 1, 2, bits), np.uint32)
        column_of, limit = np.append(blocks.column_of, columns), np.arange(size)
        for descriptor in implications.T:
            uses[descriptor, limit] = True
            value[column_of[descriptor], 0, limit] = descriptor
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
            pool.problem.limits.z_top > 0,
        )


@inline
def _rise(market: Market, limit: int, before: np.float32, after: np.float32) -> np.float32:
    """How much a limit's cost rises when its excess goes from `before` to `after`."""
    reach = market.lines[limit, REACH]
    old, new = max(reach + before, _ZERO), max(reach + after, _ZERO)
    was_over = min(max(before, _ZERO) * _STEEP, _UNIT + abs(before))
    is_over = min(max(after, _ZERO) * _STEEP, _UNIT + abs(after))
    rise: np.float32 = (new - old) * (new + old) * market.lines[limit, HALF_STIFFNESS]
    return rise + market.wall * (is_over - was_over)


@inline
def quote(market: Market, limit: int) -> None:
    """Bring one limit's quotes up to date."""
    support, line = market.lines[limit, OVER_SUPPORT], market.lines[limit, OVER_LINE]
    per_hit, per_miss = market.lines[limit, PER_HIT], market.lines[limit, PER_MISS]
    now = min(support, line)
    extra_hit = _rise(market, limit, now, min(support + _UNIT, line + per_hit))
    own_hit = _rise(market, limit, min(support - _UNIT, line - per_hit), now)
    extra_miss = _rise(market, limit, min(support, line - per_miss), now)
    own_miss = _rise(market, limit, now, min(support, line + per_miss))
    miss = np.uint64(limit) + np.uint64(len(market.quotes) // 2)
    market.quotes[limit, 0], market.quotes[limit, 1] = extra_hit, own_hit
    market.quotes[miss, 0], market.quotes[miss, 1] = extra_miss, own_miss


@inline
def price_cell(market: Market, column: int, at_stake: Bits, held: Bits, cost: Reals) -> int:
    """Add each limit at stake to the cost of its descriptor. Return how many there were."""
    value, quotes, found = market.value[column], market.quotes, 0
    for word in range(len(at_stake)):
        rest, own = at_stake[word], held[word]
        found += popcount(rest)
        while rest:
            position = np.uint64(lowest_bit(rest))
            rest &= rest - ONE
            limit = np.uint64(word * 64) + position
            cost[value[limit]] += quotes[limit, (own >> position) & ONE]
    return found


@inline
def exchange(market: Market, old: Bits, new: Bits, commit: bool) -> float:
    """The cost of a row changing its match, or with `commit` make the change and count limits."""
    half, lines, total = len(old) // 2, market.lines, 0.0
    times = market.echo if commit else 1
    for word in range(half):
        old_hits, old_misses = old[word], old[half + word]
        new_hits, new_misses = new[word], new[half + word]
        rest = (old_hits ^ new_hits) | (old_misses ^ new_misses)
        while rest:
            position = lowest_bit(rest)
            rest &= rest - ONE
            limit = np.uint64(word * 64 + position)
            hits = np.float32(times * (bit(new_hits, position) - bit(old_hits, position)))
            misses = np.float32(times * (bit(new_misses, position) - bit(old_misses, position)))
            support, line = lines[limit, OVER_SUPPORT], lines[limit, OVER_LINE]
            moved = line + hits * lines[limit, PER_HIT] - misses * lines[limit, PER_MISS]
            if commit:
                lines[limit, OVER_SUPPORT], lines[limit, OVER_LINE] = support + hits, moved
                quote(market, limit)  # type: ignore[arg-type]
                total += 1
            else:
                after = min(support + hits, moved)
                total += float(_rise(market, limit, min(support, line), after))  # type: ignore[arg-type]
    return total


@inline
def undecide(market: Market, decision: int, hits: Bits, rows: int, commit: bool) -> float:
    """The cost of `rows` fewer rows being sure of a decision, which raises z where they miss C."""
    lines, total = market.lines, 0.0
    for word in range(len(hits) // 2):
        rest = market.single[decision, word] & ~hits[word]
        while rest:
            limit = word * 64 + lowest_bit(rest)
            rest &= rest - ONE
            support, line = lines[limit, OVER_SUPPORT], lines[limit, OVER_LINE]
            moved = line + np.float32(rows) * lines[limit, PER_DECIDED]
            total += float(_rise(market, limit, min(support, line), min(support, moved)))
            if commit:
                lines[limit, OVER_LINE] = moved
                quote(market, limit)
    return total
