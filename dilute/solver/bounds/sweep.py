"""Solve rows in turn against the prices, and let prices and discounts answer each one.

As in the local search, a cut's price is its base price plus its stiffness times its excess.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.problem.scores import Scores, cell_score
from dilute.solver.bits import ONE, bit, fill, narrow
from dilute.solver.bounds.row_search import NO_DECOY, Effort, HitCosts, RowTerms, solve_row
from dilute.solver.linearisation import Hull
from mining.compiled import Bits, Flags, Floats, Ints, Reals, entry, inline, lowest_bit

_LEAST_PACE = 0.3  # of a discount at 0, against one at 1; most belong at 0, and should rest there


class DistinctRows(NamedTuple):
    """The distinct rows. Bit sets and scores go by the table's own numbers."""

    place: Ints  # [row]: in the table
    copies: Ints
    descriptor: Ints  # [descriptor]: its number in the table
    column: Ints  # [column]: likewise
    original: Bits
    options: Bits  # decoys, of which every allowed set has one
    ranged: Flags  # [column]
    ceilings: Floats  # [place in the table, column]
    scores: Scores


class PricedHulls(NamedTuple):
    hull: Hull
    decision: Ints
    columns: Bits  # of the condition
    slots: Ints  # [cut, 3, 2]: its places in `HitCosts.third`
    admits: Bits  # [descriptor]: the cuts that have it, or no condition on its column
    base_price: Floats
    gain: Floats  # what a unit of `surplus` adds to `threshold`; 0 if its discounts cannot move
    stiffness: Floats
    excess: Floats
    price: Floats
    surplus: Floats  # the sum of the changes to its discounts
    threshold: Floats  # a row's discount grows if it is a miss in more than this share of visits


class Solutions(NamedTuple):
    """What the rows took last. Without learning, these are empty."""

    members: Flags  # [row, descriptor]
    first_miss: Ints  # [row]: its place in `changes`, known once the row before is visited
    changes: Reals  # [miss of the original]: its discount less the hull's


class ExactSweep(NamedTuple):
    rows: DistinctRows
    cuts: PricedHulls
    costs: HitCosts
    solutions: Solutions
    row: RowTerms
    matches: Bits  # room for four bit sets of cuts
    unit: float  # a typical cell's score


@entry
def visit_rows(
    sweep: ExactSweep, first: int, end: int, most_steps: int, effort: Effort, discount_step: float
) -> tuple[int, float, int]:
    """Return the next row, the sum of the bounds and the steps. A step of 0 changes nothing."""
    for cut in range(len(sweep.cuts.price)):
        _reprice(sweep, cut)
    index, total, steps, size = first, 0.0, len(sweep.cuts.price), len(sweep.row.scores)
    while index < end and (index == first or steps < most_steps):
        _load(sweep.rows, sweep.costs.starts, sweep.rows.place[index], sweep.row)
        misses = _list_misses(sweep, index)
        bound, nodes = solve_row(sweep.costs, sweep.row, misses, effort)
        total += bound * sweep.rows.copies[index]
        steps += nodes * (size + 30) + 20 * misses + 10 * sweep.matches.shape[1]
        if discount_step:
            steps += _adopt(sweep, index, discount_step)
        index += 1
    return index, total, steps


@inline
def _reprice(sweep: ExactSweep, cut: int) -> None:
    cuts = sweep.cuts
    cuts.price[cut] = max(cuts.base_price[cut] + cuts.stiffness[cut] * cuts.excess[cut], 0.0)
    for k in range(3):
        pair, third = cuts.slots[cut, k, 0], cuts.slots[cut, k, 1]
        sweep.costs.third[pair, third] = cuts.price[cut] * cuts.hull.per_hit[cut]


@inline
def _load(rows: DistinctRows, starts: Ints, index: int, row: RowTerms) -> None:
    """An option earns the best of its sets: all ranges, or those in which it is the likeliest."""
    word, place, scores = index >> 6, index & 63, rows.scores
    for column in range(len(starts) - 1):
        profile = scores.profile[index, rows.column[column]]
        for value in range(starts[column], starts[column + 1]):
            decoy = rows.descriptor[value]
            row.original[value] = bit(rows.original[decoy, word], place)
            row.scores[value] = NO_DECOY
            if not bit(rows.options[decoy, word], place):
                continue
            if rows.ranged[column]:
                row.scores[value] = rows.ceilings[index, rows.column[column]]
            elif not (scores.per_bit or scores.per_miss):
                row.scores[value] = cell_score(scores, rows.column[column], 1, 0.0)
            else:
                own, odds = scores.odds[profile + decoy], 0.0
                for other in rows.descriptor[starts[column] : starts[column + 1]]:
                    its = scores.odds[profile + other]
                    within = (its < own) | ((its == own) & (other <= decoy))
                    odds += float(its) * (within & bit(rows.options[other, word], place))
                row.scores[value] = cell_score(scores, rows.column[column], 1, odds)


@inline
def _list_misses(sweep: ExactSweep, index: int) -> int:
    """Find the cuts that the original row is a miss of, and give the search those that pay."""
    _, cuts, costs, solutions, row, matches, _ = sweep
    missed, listed, learns = matches[0], 0, len(solutions.first_miss) > 0
    fill(missed)
    for value in range(len(row.original)):
        if row.original[value]:
            flip = ~np.uint64(0) if value >= costs.starts[-2] else np.uint64(0)
            for word in range(len(missed)):
                missed[word] &= cuts.admits[value, word] ^ flip
    miss = solutions.first_miss[index] if learns else 0
    for word in range(len(missed)):
        rest = missed[word]
        while rest:
            cut = word * 64 + lowest_bit(rest)
            rest &= rest - ONE
            discount = cuts.hull.discount[cut] + (solutions.changes[miss] if learns else 0.0)
            row.miss_columns[listed] = cuts.columns[cut]
            row.miss_decision[listed] = cuts.decision[cut]
            row.miss_reward[listed] = cuts.price[cut] * cuts.hull.per_miss[cut] * (1 - discount)
            listed, miss = listed + (row.miss_reward[listed] > 0), miss + 1
    if learns:
        solutions.first_miss[index + 1] = miss
    return listed


@inline
def _match(sweep: ExactSweep, members: Flags, hits: Bits) -> np.uint64:
    """Fill in the cuts that a row with these members hits. Return its columns with a decoy."""
    starts, cell, hidden = sweep.costs.starts, sweep.matches[3], np.uint64(0)
    fill(hits)
    for column in range(len(starts) - 1):
        for word in range(len(cell)):
            cell[word] = 0
        for value in range(starts[column], starts[column + 1]):
            if members[value]:
                hidden |= np.uint64(not sweep.row.original[value]) << np.uint64(column)
                for word in range(len(cell)):
                    cell[word] |= sweep.cuts.admits[value, word]
        narrow(hits, cell)
    return hidden


@inline
def _adopt(sweep: ExactSweep, index: int, discount_step: float) -> int:
    """Replace the row's last solution by the one just found. Return the steps that took."""
    rows, cuts, _, solutions, row, matches, _ = sweep
    old, new, copies = solutions.members[index], row.taken, rows.copies[index]
    was_hidden, hidden = _match(sweep, old, matches[1]), _match(sweep, new, matches[2])
    miss, steps = solutions.first_miss[index], len(old) * matches.shape[1]
    for word in range(matches.shape[1]):
        rest = matches[1, word] ^ matches[2, word]
        while rest:
            position = lowest_bit(rest)
            cut, rest, steps = word * 64 + position, rest & (rest - ONE), steps + 8
            hits = copies if bit(matches[2, word], position) else -copies
            cuts.excess[cut] += hits * cuts.hull.per_hit[cut]
            _reprice(sweep, cut)
        rest = matches[0, word]
        while rest:
            cut, rest, steps = word * 64 + lowest_bit(rest), rest & (rest - ONE), steps + 12
            was_miss = (cuts.columns[cut] & was_hidden == 0) & (not old[cuts.decision[cut]])
            is_miss = (cuts.columns[cut] & hidden == 0) & (not new[cuts.decision[cut]])
            before = after = cuts.hull.discount[cut] + solutions.changes[miss]
            if cuts.gain[cut]:
                threshold = cuts.threshold[cut] + cuts.gain[cut] * cuts.surplus[cut]
                pace = discount_step * (_LEAST_PACE + (1 - _LEAST_PACE) * before)
                wanted = min(max(before + pace * (is_miss - threshold), 0.0), 1.0)
                solutions.changes[miss] = wanted - cuts.hull.discount[cut]
                after = cuts.hull.discount[cut] + solutions.changes[miss]
                cuts.surplus[cut] += copies * (after - before)
            counted = is_miss * (1 - after) - was_miss * (1 - before)
            cuts.excess[cut] -= copies * counted * cuts.hull.per_miss[cut]
            _reprice(sweep, cut)
            miss += 1
    for value in range(len(old)):
        old[value] = new[value]
    return int(steps)
