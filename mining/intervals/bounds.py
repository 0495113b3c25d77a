"""What the boxes of a family can achieve.

Read as one unsure condition, surely matched inside the inner box and possibly inside the outer,
a family has best-case and worst-case counts that bound those of all its boxes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mining.blocks import NONE, Blocks
from mining.compiled import Bits, Codes, Flags, Ints, leaf, popcount
from mining.counts import count_rows
from mining.intervals.families import (
    INNER,
    INNER_FIRST,
    INNER_LAST,
    OUTER_FIRST,
    OUTER_LAST,
    is_box,
    keep_ends_in_order,
)
from mining.thresholds import Cutoffs, is_certain, is_possible, passes
from mining.validity import least_z, z_score


class Rays(NamedTuple):
    """For each descriptor, the rows that surely or possibly lie from it on, and up to it."""

    inf_from: Bits
    inf_to: Bits
    sup_from: Bits
    sup_to: Bits
    inf: Bits
    sup: Bits
    has_sets: Flags  # a set may reach past both ends of an interval and yet miss it
    column_size: Ints
    rows_before: Ints  # a running total, with one row added to each descriptor

    @classmethod
    def of(cls, blocks: Blocks) -> Rays:
        inf_from, inf_to, sup_from, sup_to = (np.empty_like(blocks.sup) for _ in range(4))
        for span in map(blocks.span, range(len(blocks.columns))):
            np.bitwise_or.accumulate(blocks.sup[span], out=sup_to[span])
            np.bitwise_or.accumulate(blocks.sup[span][::-1], out=sup_from[span][::-1])
            inf_from[span] = inf_to[span] = sup_from[span][:1]  # every row
            inf_from[span][1:] &= ~sup_to[span][:-1]
            inf_to[span][:-1] &= ~sup_from[span][1:]
        has_sets = np.array([len(column.sets) > 0 for column in blocks.columns])[blocks.column_of]
        sizes = np.diff(blocks.starts)[blocks.column_of]
        totals = np.append(0, (count_rows(blocks.sup) + 1).cumsum())
        rays = (inf_from, inf_to, sup_from, sup_to)
        return cls(*rays, blocks.inf, blocks.sup, has_sets, sizes, totals)


class Goal(NamedTuple):
    """Which boxes pass, in which order they are taken, and how many are wanted."""

    cutoffs: Cutoffs
    certain: bool
    by_validity: bool
    top: int


@leaf
def z_bound(rays: Rays, goal: Goal, family: Codes, rows: Bits) -> float:
    """A bound on the least z of the family's boxes, exact for one box; -inf if none can pass."""
    cutoffs, is_one = goal.cutoffs, is_box(family)
    for ends in family[1:]:
        if 1 < rays.column_size[ends[0]] == ends[INNER_LAST] - ends[INNER_FIRST] + 1:
            return -np.inf  # an interval over the whole domain is no condition
    hits, misses, elsewhere, free, matched = _count(rays, family, False, rows)
    if matched < cutoffs.least_matched or not is_possible(cutoffs, hits, misses, elsewhere, free):
        return -np.inf
    if not (goal.certain or goal.by_validity):
        return 0.0
    hits, misses, elsewhere, free, matched = _count(rays, family, True, rows)
    decided = 0
    for word in range(rows.shape[1]):
        decided += popcount(rays.inf[family[0, 0], word])
    if goal.certain and not (
        matched >= cutoffs.least_matched
        and passes(cutoffs, hits, misses, decided)
        and (not is_one or is_certain(cutoffs, hits, misses, elsewhere, free))
    ):
        return -np.inf
    if not goal.by_validity:
        return 0.0
    if is_one:
        return least_z(cutoffs.rows, hits, misses, elsewhere, free)
    return z_score(cutoffs.rows, hits, misses, decided)


@leaf
def tighten(rays: Rays, root: Codes, family: Codes, rows: Bits) -> bool:
    """Drop ends that could move outwards at no risk of a miss. Is any box left?

    If such a box passes then so does the wider one, so it is not among the most general.
    """
    for place in range(1, len(family)):
        ends = family[place]
        if root[place, OUTER_FIRST] == root[place, OUTER_LAST]:
            continue
        _match(rays, family, OUTER_FIRST, False, rows, place)
        for word in range(len(rows)):
            rows[word] &= ~rays.inf[family[0, 0], word]
        for outer, outward in ((OUTER_FIRST, -1), (OUTER_LAST, 1)):
            limit, inner = root[place, outer], outer + INNER
            while ends[inner] != limit and not _meet(rays.sup[ends[inner] + outward], rows):
                if ends[inner] == ends[outer]:
                    return False
                ends[inner] += outward
            while ends[outer] != limit and not _meet(rays.sup[ends[outer] + outward], rows):
                ends[outer] -= outward
            keep_ends_in_order(ends)
    return True


@leaf
def _meet(first: Bits, second: Bits) -> bool:
    for word in range(len(first)):  # noqa: SIM110 (numba compiles no generators)
        if first[word] & second[word]:
            return True
    return False


@leaf
def _count(rays: Rays, family: Codes, worst: bool, rows: Bits) -> tuple[int, int, int, int, int]:
    """The four counts and the matches, with hits from the outer box and misses from the inner."""
    hit_matches, miss_matches = rows[0], rows[1]
    _match(rays, family, OUTER_FIRST, worst, hit_matches, NONE)
    _match(rays, family, INNER_FIRST, not worst, miss_matches, NONE)
    decision = family[0, 0]
    hits = misses = elsewhere = free = matched = 0
    for word in range(len(hit_matches)):
        inf, sup = rays.inf[decision, word], rays.sup[decision, word]
        for_hits, for_misses = (inf, sup) if worst else (sup, inf)
        hits += popcount(hit_matches[word] & for_hits)
        misses += popcount(miss_matches[word] & ~for_hits)
        elsewhere += popcount(for_misses & ~hit_matches[word])
        free += popcount((hit_matches[word] ^ miss_matches[word]) & (inf ^ sup))
        matched += popcount(hit_matches[word])
    return hits, misses, elsewhere, free, matched


@leaf
def _match(rays: Rays, family: Codes, side: int, surely: bool, rows: Bits, skipped: int) -> None:
    """Fill `rows` with those that surely, or possibly, match the outer or the inner box."""
    onward, upto = (rays.inf_from, rays.inf_to) if surely else (rays.sup_from, rays.sup_to)
    rows[:] = ~np.uint64(0)
    for place in range(1, len(family)):
        first, last = family[place, side], family[place, side + 1]
        if first == NONE or place == skipped:
            continue
        if surely or not rays.has_sets[first]:
            for word in range(len(rows)):
                rows[word] &= onward[first, word] & upto[last, word]
        else:
            for word in range(len(rows)):
                inside = np.uint64(0)
                for descriptor in range(first, last + 1):
                    inside |= rays.sup[descriptor, word]
                rows[word] &= inside
