"""The z-test of Sapir and Teverovskiy, "Validity of Probabilistic Rules".

Over the derived tables, z rises when a row becomes a hit or stops being a miss. Only the *free*
rows, unsure in condition and decision alike, have no best choice, so the extremes scan them.
"""

import math

import numpy as np

from mining.compiled import Floats, Ints, kernel, leaf
from mining.counts import ELSEWHERE, FREE, HITS, MISSES

MAX_MARGINS = 10_000


@leaf
def z_score(rows: int, hits: int, misses: int, decided: int) -> float:
    """z in an ordinary table where `decided` rows have the decision; 0 where it is undefined."""
    excess = float(hits * rows - (hits + misses) * decided)
    if excess == 0:
        return 0.0
    # One division of whole numbers, so that scores which are equal on paper tie here too.
    variance = float(hits + misses) * float(decided * (rows - decided))
    return math.copysign(math.sqrt(excess * excess / variance), excess)


@leaf
def least_z(rows: int, hits: int, misses: int, elsewhere: int, free: int) -> float:
    """The least z over the derived tables, from worst-case counts."""
    least = math.inf
    for spared in range(free + 1):
        least = min(least, z_score(rows, hits, misses - spared, hits + elsewhere - free + spared))
    return least


@kernel
def least_zs(rows: int, worst: Ints) -> Floats:
    """`least_z` for each row of worst-case counts."""
    scores = np.empty(len(worst))
    for i in range(len(worst)):
        hits, misses = worst[i, HITS], worst[i, MISSES]
        scores[i] = least_z(rows, hits, misses, worst[i, ELSEWHERE], worst[i, FREE])
    return scores


@kernel
def greatest_zs(rows: int, best: Ints) -> Floats:
    """The greatest z over the derived tables, for each row of best-case counts."""
    scores = np.empty(len(best))
    for i in range(len(best)):
        greatest = -math.inf
        for hits in range(best[i, HITS] - best[i, FREE], best[i, HITS] + 1):
            greatest = max(
                greatest, z_score(rows, hits, best[i, MISSES], hits + best[i, ELSEWHERE])
            )
        scores[i] = greatest
    return scores


@kernel
def z_ceilings(rows: int, worst: Ints, surely_decided: Ints) -> Floats:
    """A bound on the least z of every extension: at best, it keeps the hits and has no misses."""
    ceilings = np.empty(len(worst))
    for i in range(len(worst)):
        ceilings[i] = z_score(rows, worst[i, HITS], 0, surely_decided[i])
    return ceilings


@kernel
def z_nearest_zero(
    rows: int, hits: Ints, misses: Ints, decided: Ints, matched: Ints, free: Ints
) -> Floats:
    """The least size of z over the derived tables, from the ranges of the counts.

    It tries each number of matches with each number of decided rows. Past `MAX_MARGINS` such pairs
    it says 0, since then z is all but continuous; so this is for ranges of z that include 0.
    """
    nearest = np.zeros(len(hits))
    for i in range(len(hits)):
        may_match, may_decide = matched[i, 1] - matched[i, 0], decided[i, 1] - decided[i, 0]
        if (may_match + 1) * (may_decide + 1) > MAX_MARGINS:
            continue
        # Unsure rows that are not free are a hit or miss once they match, or once they are decided.
        may_hit, may_miss = hits[i, 1] - hits[i, 0], misses[i, 1] - misses[i, 0]
        hit_by_match = (may_hit + may_match - may_miss - free[i]) // 2
        hit_by_decision = may_hit - hit_by_match - free[i]
        nearest[i] = math.inf
        for m in range(may_match + 1):
            for d in range(may_decide + 1):
                forced = max(m - may_match + hit_by_match + free[i], 0)
                forced += max(d - may_decide + hit_by_decision + free[i], 0)
                both = min(free[i], max(m - hit_by_match, 0), max(d - hit_by_decision, 0))
                fewest = hits[i, 0] + max(forced - free[i], 0)
                most = hits[i, 0] + min(m, hit_by_match) + min(d, hit_by_decision) + both
                z = _least_size(rows, fewest, most, matched[i, 0] + m, decided[i, 0] + d)
                nearest[i] = min(nearest[i], z)
    return nearest


@leaf
def _least_size(rows: int, fewest: int, most: int, matched: int, decided: int) -> float:
    """The least size of z with these margins: at the hits nearest to what chance would give."""
    hits = min(max((2 * matched * decided + rows) // (2 * rows), fewest), most)
    return abs(z_score(rows, hits, matched - hits, decided))


def p_values(z: Floats) -> Floats:
    """Two-sided p-values."""
    return np.asarray(np.vectorize(math.erfc, otypes=[float])(np.abs(z) / math.sqrt(2)))
