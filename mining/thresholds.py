"""Thresholds, and the one test of counts against them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from mining.compiled import Flags, Floats, Ints, kernel, leaf

Z_DECIMALS = 6  # `_reaches_z` is exact up to this many


class Cutoffs(NamedTuple):
    """Thresholds for a table of a given length, in integers. `z_top` is 0 without a z-test."""

    rows: int
    least_hits: int
    accuracy_top: int
    accuracy_bottom: int
    z_top: int
    z_bottom: int
    least_matched: int = 0


@dataclass(frozen=True)
class Thresholds:
    """What an implication must meet to pass. `max_length` None allows any length."""

    support: Fraction
    accuracy: Fraction
    min_z: Fraction | None = None
    max_length: int | None = 3
    coverage: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in (self.support, self.accuracy, self.coverage)):
            raise ValueError("support, accuracy and coverage must be from 0 to 1")
        if self.min_z is not None and (self.min_z <= 0 or 10**Z_DECIMALS % self.min_z.denominator):
            raise ValueError(f"min_z must be above 0, with at most {Z_DECIMALS} decimals")
        if self.max_length is not None and self.max_length < 1:
            raise ValueError("max_length must be at least 1")

    def __str__(self) -> str:
        least = {"support": self.support, "accuracy": self.accuracy}
        least |= {k: v for k, v in (("coverage", self.coverage), ("z", self.min_z)) if v}
        listed = ", ".join(f"{name} {float(value):g}" for name, value in least.items())
        return f"{listed} and length {self.max_length or 'all'}"

    def cutoffs(self, rows: int) -> Cutoffs:
        accuracy = _round_up(self.accuracy, max(rows, 1))
        z = min(self.min_z or Fraction(0), Fraction(rows + 1))  # no z exceeds the row count
        matched = math.ceil(self.coverage * rows)
        hits = max(1, math.ceil(self.support * rows), math.ceil(accuracy * matched))
        return Cutoffs(rows, hits, *accuracy.as_integer_ratio(), *z.as_integer_ratio(), matched)


def _round_up(share: Fraction, rows: int) -> Fraction:
    """The least ratio of row counts that reaches `share`: the same test, without overflow."""
    nearest = share.limit_denominator(rows)
    if nearest >= share:
        return nearest
    top, bottom = nearest.as_integer_ratio()
    following = rows - (rows + pow(top, -1, bottom)) % bottom  # next in the Farey sequence
    return Fraction((top * following + 1) // bottom, following)


@register_jitable
def accuracy_surplus(cutoffs: Cutoffs, hits: Any, misses: Any) -> Any:
    """At least 0 if the accuracy is met. It is linear, and takes numbers or arrays."""
    return hits * (cutoffs.accuracy_bottom - cutoffs.accuracy_top) - misses * cutoffs.accuracy_top


def z_surplus(cutoffs: Cutoffs, hits: Ints, misses: Ints, decided: Ints) -> Floats:
    """The hits beyond those that the z threshold needs. It is rounded, so it only guides."""
    matched, prior = hits + misses, np.minimum(decided / cutoffs.rows, 1)
    spread = np.sqrt(matched * prior * (1 - prior))
    return np.asarray(hits - matched * prior - cutoffs.z_top / cutoffs.z_bottom * spread)


@leaf
def _reaches_z(cutoffs: Cutoffs, hits: int, misses: int, decided: int) -> bool:
    matched, undecided = hits + misses, cutoffs.rows - decided
    excess = hits * cutoffs.rows - matched * decided
    if excess <= 0:
        return False
    top, bottom = cutoffs.z_top, cutoffs.z_bottom
    gap = (float(excess) * bottom) ** 2 - float(top) ** 2 * matched * decided * undecided
    if abs(gap) > 2.0**62:
        return gap > 0
    # The products overflow, but their difference fits, so wrapping arithmetic gets it exactly.
    left = np.uint64(excess) * np.uint64(bottom)
    right = np.uint64(top) * np.uint64(top) * np.uint64(matched) * np.uint64(decided * undecided)
    return bool(np.int64(left * left - right) >= 0)


@leaf
def passes(cutoffs: Cutoffs, hits: int, misses: int, decided: int) -> bool:
    """Does an implication pass in an ordinary table where `decided` rows have its decision?

    Here and below, the caller has seen that enough rows can match for the coverage threshold.
    """
    return (
        hits >= cutoffs.least_hits
        and accuracy_surplus(cutoffs, hits, misses) >= 0
        and (cutoffs.z_top == 0 or _reaches_z(cutoffs, hits, misses, decided))
    )


@leaf
def is_possible(cutoffs: Cutoffs, hits: int, misses: int, elsewhere: int, free: int) -> bool:
    """Do best-case counts pass, with some number of the free rows as hits?"""
    for taken in range(hits, max(hits - free, cutoffs.least_hits) - 1, -1):
        # Coverage that the hits leave short has to be made up with misses.
        if passes(cutoffs, taken, max(misses, cutoffs.least_matched - taken), taken + elsewhere):
            return True
    return False


@leaf
def is_certain(cutoffs: Cutoffs, hits: int, misses: int, elsewhere: int, free: int) -> bool:
    """Do worst-case counts pass, with any number of the free rows as misses?"""
    for spared in range(free + 1):
        if not passes(cutoffs, hits, misses - spared, hits + elsewhere - free + spared):
            return False
    return True


@kernel
def judge(cutoffs: Cutoffs, counts: Ints, certain: bool) -> Flags:
    """Which rows of `counts` are possible or, for worst-case counts, certain."""
    verdicts = np.empty(len(counts), np.bool_)
    for i in range(len(counts)):
        hits, misses, elsewhere, free = counts[i, 0], counts[i, 1], counts[i, 2], counts[i, 3]
        if certain:
            verdicts[i] = is_certain(cutoffs, hits, misses, elsewhere, free)
        else:
            verdicts[i] = is_possible(cutoffs, hits, misses, elsewhere, free)
    return verdicts
