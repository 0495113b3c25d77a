"""The local search's inner loop: visit rows, and let each cell take its best set at its price."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.problem.allowed_sets import AllowedSets
from dilute.problem.scores import Scores
from dilute.solver.bits import ONE, draw, fill, intersect, narrow
from dilute.solver.local_search.choice import NO_CHOICE, Row, choose, held_score, is_hidden, load
from dilute.solver.local_search.penalties import (
    Penalties,
    change_match,
    price_cell,
    undecide,
    update_marginals,
)
from dilute.solver.local_search.targets import Rewards, Targets, fill_cell_rewards, row_reward
from mining.compiled import Bits, Floats, Ints, Octets, Reals, entry, inline, lowest_bit

_FREE, _STAY, _HIDE = range(3)  # what a visit demands of a cell


class Candidate(NamedTuple):
    """The release being searched, and one thread's random state."""

    inf: Bits
    sup: Bits
    hidden: Ints  # [column]
    order: Ints  # in which a row's cells choose
    random: Bits
    noise: Reals  # logistic
    predicted: Floats  # [0]: the rise in penalties that the moves so far were predicted to make


class Moves(NamedTuple):
    """`Schedule` explains these."""

    temperature: float
    change_cost: float
    show_percent: int
    hide_percent: int
    decision_percent: int
    rewards: Rewards


class Matches(NamedTuple):
    """Room for one row's matches."""

    cell: Bits  # [column]
    later: Bits  # [turn]: of the cells that choose from that turn on
    old: Bits
    new: Bits
    affected: Bits
    demand: Octets  # [column]
    was_hidden: Octets  # [column]
    reward: Floats  # [column]

    @classmethod
    def empty(cls, penalties: Penalties) -> Matches:
        columns, words = len(penalties.value), penalties.single.shape[1]
        cell, later = np.empty((2, columns + 1, words), np.uint64)
        old, new, affected = np.empty((3, words), np.uint64)
        demand, was_hidden = np.zeros((2, columns), np.uint8)
        return cls(cell, later, old, new, affected, demand, was_hidden, np.zeros(columns))


class Search(NamedTuple):
    sets: AllowedSets
    scores: Scores
    targets: Targets
    penalties: Penalties
    candidate: Candidate
    moves: Moves
    row: Row
    matches: Matches


@entry
def sweep(search: Search, first: int, size: int, skip: int, visits: int) -> int:
    """Go round `size` rows from `first`, past `skip` of them. Return the steps that took."""
    for cut in range(len(search.penalties.lines)):
        update_marginals(search.penalties, cut)
    steps = 0
    for visit in range(visits):
        steps += _visit(search, first + (skip + visit) % size)
    return steps


@inline
def _visit(search: Search, index: int) -> int:
    sets, _, targets, penalties, candidate, moves, row, matches = search
    order, columns = candidate.order, len(candidate.order)
    load(sets, candidate.sup, index, row)
    fill_cell_rewards(targets, moves.rewards, sets, candidate.hidden, index, row, matches.reward)
    fill(matches.old)
    for column in range(columns):
        _match_cell(search, column)
        narrow(matches.old, matches.cell[column])
        matches.demand[column], matches.was_hidden[column] = _FREE, is_hidden(row, column)
    if not row.decoys[-1] and draw(candidate.random, 100) >= moves.decision_percent:
        matches.demand[-1] = _STAY
    first, second = draw(candidate.random, columns), draw(candidate.random, columns)
    order[first], order[second] = order[second], order[first]
    dice = draw(candidate.random, 100)
    kicked = dice < moves.show_percent + moves.hide_percent
    checked = kicked or penalties.exact > 0
    gain = -_row_worth(search, index) if checked else 0.0
    if dice < moves.show_percent:
        _kick_to_show(search, index)
    elif kicked:
        _kick_to_hide(search)
    steps = _let_cells_choose(search, index, 0.0 if kicked else moves.temperature)
    if checked:
        # Marginals add up exactly only for one cell's change, too rough for the exact penalty.
        rise = change_match(penalties, matches.old, matches.new, False)
        gain += _row_worth(search, index) - rise
        if gain < (moves.temperature * _noise(candidate) if kicked else -penalties.exact / 2 - 1):
            return steps
        candidate.predicted[0] += rise
    return steps + _commit(search, index)


@inline
def _noise(candidate: Candidate) -> float:
    return float(candidate.noise[draw(candidate.random, len(candidate.noise))])


@inline
def _match_cell(search: Search, column: int) -> None:
    """A set is a hit wherever one of its members is, and a miss only where all of them are."""
    match, starts, first = search.matches.cell[column], search.sets.starts, True
    half = len(match) // 2
    for value in range(starts[column], starts[column + 1]):
        if search.row.member[np.uint64(value)]:
            single = search.penalties.single[value]
            if first:
                for word in range(len(match)):
                    match[word] = single[word]
            else:
                for word in range(half):
                    match[word] |= single[word]
                narrow(match[half:], single[half:])
            first = False


@inline
def _set_decoys(search: Search, column: int, wanted: bool) -> None:
    """Give a cell the chosen decoys, or none."""
    row, starts, decoys, changed = search.row, search.sets.starts, 0, 0
    for value in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
        decoy = row.chosen[value] & wanted
        flip = (row.member[value] ^ decoy) & row.allowed[value]
        row.member[value] ^= flip
        decoys += decoy
        changed |= flip
    row.decoys[column] = decoys
    if changed:
        _match_cell(search, column)


@inline
def _row_reward(search: Search, index: int, hidden: int) -> float:
    return row_reward(search.targets, search.moves.rewards, search.scores.per_row, index, hidden)


@inline
def _row_worth(search: Search, index: int) -> float:
    row, total, hidden = search.row, 0.0, 0
    for column in range(len(row.decoys)):
        if row.decoys[column]:
            total += held_score(search.sets, search.scores, index, column, row)
        if is_hidden(row, column):
            total += search.matches.reward[column]
            hidden += 1
    return total + _row_reward(search, index, hidden)


@inline
def _kick_to_hide(search: Search) -> None:
    """Hide a cell first and at any cost: the others may gain from the misses that go with it."""
    order = search.candidate.order
    start = draw(search.candidate.random, len(order))
    for turn in range(start, start + len(order)):
        column = order[turn % len(order)]
        is_free = search.matches.demand[column] == _FREE
        if is_free and search.row.choices[column] and not search.row.decoys[column]:
            order[turn % len(order)], order[0] = order[0], column
            search.matches.demand[column] = _HIDE
            break


@inline
def _kick_to_show(search: Search, index: int) -> None:
    """Show all the cells of a lost miss, which none of them would gain by doing alone."""
    miss = _draw_lost_miss(search, index)
    for column in range(len(search.candidate.order) if miss >= 0 else 0):
        if not (search.matches.cell[column, miss >> 6] >> np.uint64(miss & 63)) & ONE:
            search.matches.demand[column] = _STAY
            _set_decoys(search, column, False)


@inline
def _draw_lost_miss(search: Search, index: int) -> int:
    """A miss that the row has lost by widening, drawn by its worth, or -1."""
    penalties, matches = search.penalties, search.matches
    lost, drawn, total = matches.affected, -1, 0.0
    fill(lost)
    for column in range(len(matches.demand)):
        if search.row.given[column] > 1:
            narrow(lost, matches.cell[column])
        else:
            narrow(lost, penalties.single[search.sets.true_value[index, column]])
    for word in range(len(lost) // 2, len(lost)):
        rest = lost[word] & ~matches.old[word]
        while rest:
            miss = word * 64 + lowest_bit(rest)
            rest &= rest - ONE
            worth = penalties.marginals[miss, 0]
            total += worth
            if draw(search.candidate.random, 1 << 20) * total < worth * (1 << 20):
                drawn = miss
    return drawn


@inline
def _let_cells_choose(search: Search, index: int, temperature: float) -> int:
    """Each cell in turn takes its best set, given the others. Leaves the row's new match."""
    order, row, matches = search.candidate.order, search.row, search.matches
    columns, hidden = len(order), 0
    fill(matches.later[columns])
    for turn in range(columns - 1, -1, -1):
        intersect(matches.later[turn], matches.later[turn + 1], matches.cell[order[turn]])
        hidden += is_hidden(row, order[turn])
    fill(matches.new)
    steps = columns * (len(matches.new) + 30) + 2 * len(row.member)
    for turn in range(columns):
        column = order[turn]
        if row.choices[column] and matches.demand[column] != _STAY:
            hidden -= is_hidden(row, column)
            steps += _price(search, index, column, matches.later[turn + 1])
            _set_decoys(search, column, _prefers_decoys(search, index, column, hidden, temperature))
            hidden += is_hidden(row, column)
        narrow(matches.new, matches.cell[column])
    return steps


@inline
def _price(search: Search, index: int, column: int, later: Bits) -> int:
    sets, _, _, penalties, _, _, row, matches = search
    true = sets.true_value[index, column]
    affected, earlier, own = matches.affected, matches.new, penalties.affected[true]
    for word in range(len(affected)):
        affected[word] = earlier[word] & later[word] & own[word]
    for value in range(np.uint64(sets.starts[column]), np.uint64(sets.starts[column + 1])):
        row.cost[value] = 0
    steps = price_cell(penalties, column, affected, matches.old, row.cost)
    if penalties.z_tested and column == len(row.decoys) - 1:
        intersect(affected, earlier, later)
        rows = -1 if matches.was_hidden[column] else 1
        row.cost[true] += rows * undecide(penalties, true, affected, rows, False)
        steps += len(penalties.lines)
    return steps


@inline
def _prefers_decoys(
    search: Search, index: int, column: int, hidden_beside: int, temperature: float
) -> bool:
    sets, scores, _, _, candidate, moves, row, matches = search
    for value in range(np.uint64(sets.starts[column]), np.uint64(sets.starts[column + 1])):
        if row.allowed[value]:
            change_cost = moves.change_cost * (0.5 - row.member[value])
            row.cost[value] += change_cost + temperature * _noise(candidate)
    gain = choose(sets, scores, index, column, row)
    if row.given[column] == 1:
        gain += matches.reward[column] - row.cost[sets.true_value[index, column]]
        gain += _row_reward(search, index, hidden_beside + 1)
        gain -= _row_reward(search, index, hidden_beside)
    return bool(gain > (NO_CHOICE / 2 if matches.demand[column] == _HIDE else 0.0))


@inline
def _commit(search: Search, index: int) -> int:
    sets, _, _, penalties, candidate, _, row, matches = search
    word, shift = np.uint64(index >> 6), np.uint64(index & 63)
    for value in range(len(row.member)):
        others = candidate.sup[value, word] & ~(ONE << shift)
        candidate.sup[value, word] = others | (np.uint64(row.member[value]) << shift)
    for column in range(len(row.decoys)):
        change = np.int64(is_hidden(row, column)) - matches.was_hidden[column]
        if change:
            change *= penalties.threads
            true = sets.true_value[index, column]
            candidate.inf[true, word] ^= ONE << shift
            candidate.hidden[column] += change
            if penalties.z_tested and column == len(row.decoys) - 1:
                undecide(penalties, true, matches.new, change, True)
    return 4 * int(change_match(penalties, matches.old, matches.new, True))
