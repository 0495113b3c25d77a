"""The local search's inner loop: visit rows, and let each cell take its best set at its price."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.problem.scores import Scores
from dilute.solver.bits import ONE, draw
from dilute.solver.local_search.choice import NO_CHOICE, choose, held_score, is_hidden, load
from dilute.solver.local_search.incidence import NO
from dilute.solver.local_search.moves import (
    Mover,
    draw_lost_miss,
    outcome_state,
    price_cell,
    set_decoys,
)
from dilute.solver.local_search.penalties import update_marginals
from dilute.solver.local_search.targets import Rewards, Targets, fill_cell_rewards, row_reward
from mining.compiled import Bits, Floats, Ints, Octets, Reals, entry, inline

_FREE, _STAY, _HIDE, _SHOW = range(4)  # what a visit demands of a cell
_STEPS_PER_CELL, _STEPS_PER_VALUE = 25, 6


class WorkingRelease(NamedTuple):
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


class Visit(NamedTuple):
    """Room for what a visit to a row must remember."""

    members_before: Octets  # [descriptor]
    was_hidden: Octets  # [column]
    demand: Octets  # [column]
    reward: Floats  # [column]

    @classmethod
    def empty(cls, mover: Mover) -> Visit:
        was_hidden, demand = np.zeros((2, len(mover.row.given)), np.uint8)
        return cls(mover.row.member.copy(), was_hidden, demand, np.zeros(len(demand)))


class CellSweep(NamedTuple):
    scores: Scores
    targets: Targets
    candidate: WorkingRelease
    moves: Moves
    mover: Mover
    visit: Visit


@entry
def sweep(search: CellSweep, first: int, size: int, skip: int, visits: int) -> int:
    """Go round `size` rows from `first`, past `skip` of them. Return the steps that took."""
    row = search.mover.row
    for cut in range(len(search.mover.penalties.lines)):
        update_marginals(search.mover.penalties, cut)
    for visit in range(visits):
        _visit(search, first + (skip + visit) % size)
    fixed = _STEPS_PER_CELL * len(row.given) + _STEPS_PER_VALUE * len(row.allowed)
    return int(search.mover.steps[0] + visits * fixed)


@inline
def _visit(search: CellSweep, index: int) -> None:
    """A kick forces a change that no cell would make alone, and is undone unless the row gains."""
    candidate, moves = search.candidate, search.moves
    _begin(search, index)
    dice = draw(candidate.random, 100)
    kicked = dice < moves.show_percent + moves.hide_percent
    worth, cost = _row_worth(search, index) if kicked else 0.0, 0.0
    if dice < moves.show_percent:
        _kick_to_show(search, index)
        cost += _put_back(search, index, _SHOW)
    elif kicked:
        _kick_to_hide(search)
    cost += _let_cells_choose(search, index, 0.0 if kicked else moves.temperature)
    if kicked and _row_worth(search, index) - worth - cost < moves.temperature * _noise(candidate):
        _put_back(search, index, _FREE)
        return
    candidate.predicted[0] += cost
    _store(search, index)


@inline
def _begin(search: CellSweep, index: int) -> None:
    _, targets, candidate, moves, mover, visit = search
    sets, row, order = mover.sets, mover.row, candidate.order
    load(sets, candidate.sup, index, row)
    fill_cell_rewards(targets, moves.rewards, sets, candidate.hidden, index, row, visit.reward)
    for outcome in range(len(mover.has)):
        mover.has[outcome] = outcome_state(mover, outcome)
    for value in range(len(row.member)):
        visit.members_before[value] = row.member[value]
    for column in range(len(order)):
        visit.was_hidden[column] = is_hidden(row, column)
        visit.demand[column] = _FREE if row.choices[column] else _STAY
    if draw(candidate.random, 100) >= moves.decision_percent:
        visit.demand[-1] = _STAY
    first, second = draw(candidate.random, len(order)), draw(candidate.random, len(order))
    order[first], order[second] = order[second], order[first]


@inline
def _put_back(search: CellSweep, index: int, demand: int) -> float:
    """Show the cells that are to be shown or, given `_FREE`, undo the whole visit."""
    mover, visit, cost = search.mover, search.visit, 0.0
    for column in range(len(visit.demand)):
        if demand == _FREE or visit.demand[column] == demand:
            true = mover.sets.true_value[index, column]
            cost += set_decoys(mover, column, true, visit.members_before, demand == _FREE)
    return cost


@inline
def _noise(candidate: WorkingRelease) -> float:
    return float(candidate.noise[draw(candidate.random, len(candidate.noise))])


@inline
def _row_reward(search: CellSweep, index: int, hidden: int) -> float:
    return row_reward(search.targets, search.moves.rewards, search.scores.per_row, index, hidden)


@inline
def _row_worth(search: CellSweep, index: int) -> float:
    row, total, hidden = search.mover.row, 0.0, 0
    for column in range(len(row.decoys)):
        if row.decoys[column]:
            total += held_score(search.mover.sets, search.scores, index, column, row)
        if is_hidden(row, column):
            total += search.visit.reward[column]
            hidden += 1
    return total + _row_reward(search, index, hidden)


@inline
def _kick_to_hide(search: CellSweep) -> None:
    """Hide a cell first and at any cost: the others may gain from the misses that go with it."""
    order, demand = search.candidate.order, search.visit.demand
    start = draw(search.candidate.random, len(order))
    for turn in range(start, start + len(order)):
        column = order[turn % len(order)]
        if demand[column] == _FREE and not search.mover.row.decoys[column]:
            order[turn % len(order)], order[0] = order[0], column
            demand[column] = _HIDE
            break


@inline
def _kick_to_show(search: CellSweep, index: int) -> None:
    """Show all the cells of a lost miss, which none of them would gain by doing alone."""
    mover, demand = search.mover, search.visit.demand
    cut, outcome = draw_lost_miss(mover, index, search.candidate.random)
    if cut < 0:
        return
    for column in range(len(demand) - 1):
        for value in mover.incidence.conditions[cut]:
            if value == mover.sets.true_value[index, column] and mover.row.decoys[column]:
                demand[column] = _SHOW
    if mover.has[outcome] != NO:
        demand[-1] = _SHOW


@inline
def _let_cells_choose(search: CellSweep, index: int, temperature: float) -> float:
    """Each cell in turn takes its best set, given the others. Return what the changes cost."""
    mover, demand, hidden, cost = search.mover, search.visit.demand, 0, 0.0
    for column in range(len(demand)):
        hidden += is_hidden(mover.row, column)
    for column in search.candidate.order:
        if demand[column] in (_FREE, _HIDE):
            true = mover.sets.true_value[index, column]
            hidden -= is_hidden(mover.row, column)
            price_cell(mover, column, true)
            widens = _prefers_decoys(search, index, column, hidden, temperature)
            cost += set_decoys(mover, column, true, mover.row.chosen, widens)
            hidden += is_hidden(mover.row, column)
    return cost


@inline
def _prefers_decoys(
    search: CellSweep, index: int, column: int, hidden_beside: int, temperature: float
) -> bool:
    scores, _, candidate, moves, mover, visit = search
    sets, row = mover.sets, mover.row
    for value in range(np.uint64(sets.starts[column]), np.uint64(sets.starts[column + 1])):
        if row.allowed[value]:
            change_cost = moves.change_cost * (0.5 - row.member[value])
            row.cost[value] += change_cost + temperature * _noise(candidate)
    gain = choose(sets, scores, index, column, row)
    if row.given[column] == 1:
        gain += visit.reward[column] - row.cost[sets.true_value[index, column]]
        gain += _row_reward(search, index, hidden_beside + 1)
        gain -= _row_reward(search, index, hidden_beside)
    return bool(gain > (NO_CHOICE / 2 if visit.demand[column] == _HIDE else 0.0))


@inline
def _store(search: CellSweep, index: int) -> None:
    _, _, candidate, _, mover, visit = search
    word, row_bit, row = np.uint64(index >> 6), ONE << np.uint64(index & 63), mover.row
    for value in range(len(row.allowed)):
        if row.member[value] != visit.members_before[value]:
            candidate.sup[value, word] ^= row_bit
    for column in range(len(row.decoys)):
        change = np.int64(is_hidden(row, column)) - visit.was_hidden[column]
        if change:
            candidate.inf[mover.sets.true_value[index, column], word] ^= row_bit
            candidate.hidden[column] += change * mover.penalties.threads
