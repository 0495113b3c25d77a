"""The most that one row can earn against given prices, by branch and bound over its cells.

A cell is shown, or hidden with one decoy. Each hit that the row makes has a cost, and each miss
that it keeps has a reward. Depth q decides column q, and the decision's options are tried in turn.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.bits import ONE
from mining.compiled import Bits, Codes, Flags, Floats, Ints, inline, lowest_bit, popcount

NO_DECOY = -1e15  # the score of a value that a cell cannot take
MOST_COLUMNS = 64  # a set of columns is one word


class HitCosts(NamedTuple):
    """A hit of `u, v, w => d` costs `third[pair[d, u, v], w]`, in any order of u, v and w.

    A shorter condition is padded with the last descriptor, which every row is taken to hold.
    Decisions are numbered from 0, and a pair that is in no cut is -1.
    """

    starts: Ints  # each column's first descriptor
    pair: Codes
    third: Floats
    leads: Flags  # [descriptor]: is it in a cut with one of a later column?


class Effort(NamedTuple):
    """A row's bound is within `slack` of its optimum, unless the nodes run out."""

    slack: float
    most_nodes: int  # beside those of one descent for each option of the decision


class RowTerms(NamedTuple):
    """The row to be solved, and room for its search."""

    scores: Floats  # [descriptor]: for hiding its cell with that decoy
    original: Flags  # [descriptor]
    miss_columns: Bits  # [miss]: those that must be shown for it
    miss_decision: Ints  # [miss]: the descriptor that must not be a decoy
    miss_reward: Floats  # [miss]
    members: Ints  # the original conditions' descriptors, then the decoys on the present path
    decisions: Ints  # the decision cell's members
    misses_in: Ints  # [column]: the misses that it is in, with their number in the last place
    gains: Floats  # [depth, descriptor]: its score less its costs, given the choices above
    shares: Floats  # [depth, column]: of the open rewards, each split evenly among its columns
    upper: Floats  # [depth, descriptor]: a bound if it is taken next; the last is for showing
    earned: Floats  # [depth]
    hidden: Bits  # [depth]: the columns above it that are
    path: Ints  # [column]: its decoy, or -1
    taken: Flags  # [descriptor]: the members in the best solution found

    @classmethod
    def empty(cls, starts: Ints, most_misses: int) -> RowTerms:
        size, columns = starts[-1], len(starts) - 1
        return cls(
            np.empty(size),
            np.empty(size, np.bool_),
            np.empty(most_misses, np.uint64),
            np.empty(most_misses, np.int64),
            np.empty(most_misses),
            np.empty(size + 1, np.int64),
            np.empty(size, np.int64),
            np.empty((columns, most_misses + 1), np.int64),
            np.empty((columns, starts[-2] + 1)),
            np.empty((columns, columns)),
            np.empty((columns, starts[-2] + 1)),
            np.empty(columns),
            np.zeros(columns, np.uint64),
            np.empty(columns, np.int64),
            np.empty(size, np.bool_),
        )


@inline
def solve_row(costs: HitCosts, row: RowTerms, misses: int, effort: Effort) -> tuple[float, int]:
    """A bound on the row, and the nodes used. Sets `taken`."""
    first, found, bound, nodes = costs.starts[-2], NO_DECOY, NO_DECOY, 0
    for turn in range(first - 1, costs.starts[-1]):
        decoy = -1 if turn < first else turn
        if decoy < 0 or row.scores[decoy] > NO_DECOY:
            decisions, members = _start(costs, row, decoy)
            _share_rewards(row, misses, decoy)
            rest = Effort(effort.slack, max(effort.most_nodes - nodes, 1))
            found, left_open, used = _search(costs, row, decisions, members, found, rest)
            bound, nodes = max(bound, found, left_open), nodes + used + members // 2
    return bound, nodes


@inline
def _start(costs: HitCosts, row: RowTerms, decoy: int) -> tuple[int, int]:
    """Charge the row for its original values. Return how many decisions and members it has."""
    padding, decisions, members = costs.starts[-2], 0, 1
    for value in range(padding, costs.starts[-1]):
        if row.original[value] or value == decoy:
            row.decisions[decisions] = value - padding
            decisions += 1
    row.path[-1], row.earned[0] = decoy, row.scores[decoy] if decoy >= 0 else 0.0
    gains, row.members[0] = row.gains[0], padding
    for value in range(padding + 1):
        gains[value] = 0
    _charge(costs, row, padding, decisions, 1, 0, gains)
    for value in range(padding):
        if row.original[value]:
            row.earned[0] += gains[value]
            _charge(costs, row, value, decisions, members, 0, gains)
            row.members[members] = value
            members += 1
    for value in range(padding):
        gains[value] += row.scores[value]
    return decisions, members


@inline
def _charge(
    costs: HitCosts,
    row: RowTerms,
    value: int,
    decisions: int,
    members: int,
    first: int,
    gains: Floats,
) -> None:
    """Take from each gain, from `first` on, the hits that it makes with `value` and a member."""
    for decision in range(decisions):
        pairs = costs.pair[row.decisions[decision], value]
        for member in range(members):
            pair = pairs[np.uint64(row.members[member])]
            if pair >= 0:
                third = costs.third[pair]
                for other in range(np.uint64(first), np.uint64(len(gains) - 1)):
                    gains[other] -= third[other]


@inline
def _share_rewards(row: RowTerms, misses: int, decoy: int) -> None:
    for column in range(len(row.path)):
        row.shares[0, column] = row.misses_in[column, -1] = 0
    for miss in range(misses):
        if row.miss_decision[miss] != decoy:
            rest = row.miss_columns[miss]
            share = row.miss_reward[miss] / popcount(rest)
            while rest:
                column = lowest_bit(rest)
                rest &= rest - ONE
                row.shares[0, column] += share
                if rest:
                    row.misses_in[column, row.misses_in[column, -1]] = miss
                    row.misses_in[column, -1] += 1


@inline
def _bound_options(costs: HitCosts, row: RowTerms, depth: int) -> None:
    """Each later cell takes its best option as if the others were shown."""
    gains, rest = row.gains[depth], row.earned[depth]
    for column in range(depth + 1, len(row.path) - 1):
        best = row.shares[depth, column]
        for value in range(np.uint64(costs.starts[column]), np.uint64(costs.starts[column + 1])):
            best = max(best, gains[value])
        rest += best
    for value in range(costs.starts[depth], costs.starts[depth + 1]):
        row.upper[depth, value] = rest + gains[value]
    row.upper[depth, -1] = rest + row.shares[depth, depth]


@inline
def _descend(costs: HitCosts, row: RowTerms, depth: int, decisions: int, members: int) -> None:
    """Give the cell at this depth its option. Showing it earns the rewards that that completes."""
    decoy, below, first = row.path[depth], depth + 1, costs.starts[depth + 1]
    for value in range(np.uint64(first), np.uint64(costs.starts[-2])):
        row.gains[below, value] = row.gains[depth, value]
    for column in range(below, len(row.path)):
        row.shares[below, column] = row.shares[depth, column]
    above = row.hidden[below] = row.hidden[depth]
    if decoy < 0:
        row.earned[below] = row.earned[depth] + row.shares[depth, depth]
    else:
        row.earned[below] = row.earned[depth] + row.gains[depth, decoy]
        row.hidden[below] |= ONE << np.uint64(depth)
        members += popcount(above)
        _charge(costs, row, decoy, decisions, members, first, row.gains[below])
        row.members[members] = decoy
    for place in range(row.misses_in[depth, -1]):
        miss = row.misses_in[depth, place]
        if not row.miss_columns[miss] & above:
            later, reward = row.miss_columns[miss] >> np.uint64(below), row.miss_reward[miss]
            share = reward / (popcount(later) + 1)
            change = share / popcount(later) if decoy < 0 else -share
            row.earned[below] -= share if decoy < 0 else 0.0
            while later:
                row.shares[below, below + lowest_bit(later)] += change
                later &= later - ONE


@inline
def _keep_path(row: RowTerms) -> None:
    for value in range(len(row.taken)):
        row.taken[value] = row.original[value]
    for decoy in row.path:
        if decoy >= 0:
            row.taken[decoy] = True


@inline
def _search(
    costs: HitCosts, row: RowTerms, decisions: int, members: int, found: float, effort: Effort
) -> tuple[float, float, int]:
    """The best value found, if above `found`; a bound on what is left open; the nodes used."""
    starts, last, left_open = costs.starts, len(row.path) - 2, NO_DECOY
    depth, nodes, fresh = 0, 1, True
    while depth >= 0:
        if fresh:
            _bound_options(costs, row, depth)
        upper, option, fresh = row.upper[depth], -1, False
        for other in range(starts[depth], starts[depth + 1]):
            if upper[other] > upper[option]:
                option = other
        row.path[depth] = option
        if upper[option] > found and depth == last:
            found = upper[option]
            _keep_path(row)
        if upper[option] <= found + effort.slack or nodes > effort.most_nodes + last:
            left_open, depth = max(left_open, upper[option]), depth - 1
            continue
        upper[option] = NO_DECOY
        if option >= 0 and not costs.leads[option]:
            for other in range(starts[depth], starts[depth + 1]):  # no other decoy can do better
                upper[other] = NO_DECOY
        _descend(costs, row, depth, decisions, members)
        depth, nodes, fresh = depth + 1, nodes + 1, True
    return found, left_open, nodes
