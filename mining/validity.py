"""The z-test of Sapir and Teverovskiy, "Validity of Probabilistic Rules".

Over the derived tables, z rises when a row becomes a hit or stops being a miss. Only the *free*
rows, unsure in condition and decision alike, have no best choice, so the extremes scan them.
"""

import math

import numpy as np

from mining.compiled import Floats, Ints, kernel, leaf
from mining.counts import ELSEWHERE, FREE, HITS, MISSES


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


def p_values(z: Floats) -> Floats:
    """Two-sided p-values for ranges of z. Where z can take either sign, the range ends at 1."""
    least, greatest = z.T
    extremes = np.column_stack([np.maximum(-least, greatest), np.maximum(least, -greatest)])
    return np.asarray(np.vectorize(math.erfc, otypes=[float])(extremes.clip(0) / math.sqrt(2)))
