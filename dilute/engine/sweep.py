"""The local search's inner loop: visit rows, and let each cell choose against the market."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.engine.kernels import ONE, Octets, Reals, draw, entry, fill, inline, intersect, narrow
from dilute.engine.market import Market, exchange, price_cell, quote, undecide
from dilute.engine.menus import NO_CHOICE, Menus, Row, cell_score, choose, is_hidden, load
from dilute.engine.quotas import Quotas, column_reward, row_reward
from mining.compiled import Bits, Ints, lowest_bit

_FREE, _SHOW, _HIDE = range(3)  # what a kick demands of a cell


class Draft(NamedTuple):
    """The release being searched, and the search's random state."""

    inf: Bits
    sup: Bits
    hidden: Ints  # [column]
    order: Ints  # in which a row's cells choose
    random: Bits
    noise: Reals  # logistic


class Mood(NamedTuple):
    temperature: float
    loyalty: float  # what a cell pays to change, since idle changes cost time
    show_percent: int  # of the visits, that start by winning back a miss
    hide_percent: int  # of the visits, that start by hiding a cell at any cost
    push: float  # reward for each hidden cell that a requirement lacks
    band: float  # see `column_reward`


class Matches(NamedTuple):
    """Room for one row's matches."""

    cell: Bits  # [column]
    later: Bits  # [turn]: of the cells that choose from that turn on
    old: Bits
    new: Bits
    at_stake: Bits
    demand: Octets  # [column]
    was_hidden: Octets  # [column]

    @classmethod
    def empty(cls, market: Market) -> Matches:
        columns, words = len(market.value), market.single.shape[1]
        cell, later = np.empty((2, columns + 1, words), np.uint64)
        old, new, at_stake = np.empty((3, words), np.uint64)
        demand, was_hidden = np.zeros((2, columns), np.uint8)
        return cls(cell, later, old, new, at_stake, demand, was_hidden)


class Search(NamedTuple):
    menus: Menus
    quotas: Quotas
    market: Market
    draft: Draft
    mood: Mood
    row: Row
    matches: Matches


@entry
def sweep(search: Search, first: int, size: int, skip: int, visits: int) -> int:
    """Go round `size` rows from `first`, past `skip` of them. Return the steps that took."""
    for limit in range(len(search.market.lines)):
        quote(search.market, limit)
    steps = 0
    for visit in range(visits):
        steps += _visit(search, first + (skip + visit) % size)
    return steps


@inline
def _visit(search: Search, index: int) -> int:
    menus, _, market, draft, mood, row, matches = search
    columns = len(draft.order)
    load(menus, draft.sup, index, row)
    fill(matches.old)
    for column in range(columns):
        _match_cell(search, column)
        narrow(matches.old, matches.cell[column])
        matches.demand[column], matches.was_hidden[column] = _FREE, is_hidden(row, column)
    first, second = draw(draft.random, columns), draw(draft.random, columns)
    draft.order[first], draft.order[second] = draft.order[second], draft.order[first]
    dice = draw(draft.random, 100)
    kicked = dice < mood.show_percent + mood.hide_percent
    checked = kicked or market.wall > 0
    gain = -_row_worth(search, index) if checked else 0.0
    if dice < mood.show_percent:
        _kick_to_show(search, index)
    elif kicked:
        _kick_to_hide(search)
    steps = _let_cells_choose(search, index, 0.0 if kicked else mood.temperature)
    if checked:
        # Quotes add up exactly only for one cell's change, which is not enough near a wall.
        gain += _row_worth(search, index) - exchange(market, matches.old, matches.new, False)
        if gain < (mood.temperature * _noise(draft) if kicked else -market.wall / 2 - 1):
            return steps
    return steps + _commit(search, index)


@inline
def _noise(draft: Draft) -> float:
    return float(draft.noise[draw(draft.random, len(draft.noise))])


@inline
def _match_cell(search: Search, column: int) -> None:
    """A set is a hit wherever one of its members is, and a miss only where all of them are."""
    match, starts, first = search.matches.cell[column], search.menus.starts, True
    half = len(match) // 2
    for value in range(starts[column], starts[column + 1]):
        if search.row.member[np.uint64(value)]:
            single = search.market.single[value]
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
    row, starts, decoys, changed = search.row, search.menus.starts, 0, 0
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
def _column_reward(search: Search, column: int) -> float:
    others = search.draft.hidden[column] - search.matches.was_hidden[column]
    return column_reward(search.quotas, column, others, search.mood.push, search.mood.band)


@inline
def _row_worth(search: Search, index: int) -> float:
    row, total, hidden = search.row, 0.0, 0
    for column in range(len(row.decoys)):
        if row.decoys[column]:
            total += cell_score(search.menus, index, column, row, row.member)
        if is_hidden(row, column):
            total += _column_reward(search, column)
            hidden += 1
    return total + row_reward(search.quotas, index, hidden, search.mood.push)


@inline
def _kick_to_hide(search: Search) -> None:
    """Hide a cell first and at any cost: the others may gain from the misses that go with it."""
    order = search.draft.order
    start = draw(search.draft.random, len(order))
    for turn in range(start, start + len(order)):
        column = order[turn % len(order)]
        if search.row.choices[column] and not search.row.decoys[column]:
            order[turn % len(order)], order[0] = order[0], column
            search.matches.demand[column] = _HIDE
            break


@inline
def _kick_to_show(search: Search, index: int) -> None:
    """Show all the cells of a lost miss, which none of them would gain by doing alone."""
    miss = _draw_lost_miss(search, index)
    for column in range(len(search.draft.order) if miss >= 0 else 0):
        if not (search.matches.cell[column, miss >> 6] >> np.uint64(miss & 63)) & ONE:
            search.matches.demand[column] = _SHOW
            _set_decoys(search, column, False)


@inline
def _draw_lost_miss(search: Search, index: int) -> int:
    """A miss that the row has lost by widening, drawn by its worth, or -1."""
    market, matches = search.market, search.matches
    lost, drawn, total = matches.at_stake, -1, 0.0
    fill(lost)
    for column in range(len(matches.demand)):
        if search.row.original[column] > 1:
            narrow(lost, matches.cell[column])
        else:
            narrow(lost, market.single[search.menus.anchor[index, column]])
    for word in range(len(lost) // 2, len(lost)):
        rest = lost[word] & ~matches.old[word]
        while rest:
            miss = word * 64 + lowest_bit(rest)
            rest &= rest - ONE
            total += market.quotes[miss, 0]
            if draw(search.draft.random, 1 << 20) * total < market.quotes[miss, 0] * (1 << 20):
                drawn = miss
    return drawn


@inline
def _let_cells_choose(search: Search, index: int, temperature: float) -> int:
    """Each cell in turn takes its best set, given the others. Leaves the row's new match."""
    order, row, matches = search.draft.order, search.row, search.matches
    columns, hidden = len(order), 0
    fill(matches.later[columns])
    for turn in range(columns - 1, -1, -1):
        intersect(matches.later[turn], matches.later[turn + 1], matches.cell[order[turn]])
        hidden += is_hidden(row, order[turn])
    fill(matches.new)
    steps = columns * (len(matches.new) + 30) + 2 * len(row.member)
    for turn in range(columns):
        column = order[turn]
        if row.choices[column] and matches.demand[column] != _SHOW:
            hidden -= is_hidden(row, column)
            steps += _price(search, index, column, matches.later[turn + 1])
            _set_decoys(search, column, _prefers_decoys(search, index, column, hidden, temperature))
            hidden += is_hidden(row, column)
        narrow(matches.new, matches.cell[column])
    return steps


@inline
def _price(search: Search, index: int, column: int, later: Bits) -> int:
    menus, _, market, _, _, row, matches = search
    anchor = menus.anchor[index, column]
    at_stake, earlier, stake = matches.at_stake, matches.new, market.stake[anchor]
    for word in range(len(at_stake)):
        at_stake[word] = earlier[word] & later[word] & stake[word]
    for value in range(np.uint64(menus.starts[column]), np.uint64(menus.starts[column + 1])):
        row.cost[value] = 0
    steps = price_cell(market, column, at_stake, matches.old, row.cost)
    if market.z_tested and column == len(row.decoys) - 1:
        intersect(at_stake, earlier, later)
        rows = -1 if matches.was_hidden[column] else 1
        row.cost[anchor] += rows * undecide(market, anchor, at_stake, rows, False)
        steps += len(market.lines)
    return steps


@inline
def _prefers_decoys(
    search: Search, index: int, column: int, hidden_beside: int, temperature: float
) -> bool:
    menus, quotas, _, draft, mood, row, matches = search
    for value in range(np.uint64(menus.starts[column]), np.uint64(menus.starts[column + 1])):
        if row.allowed[value]:
            loyalty = mood.loyalty * (0.5 - row.member[value])
            row.cost[value] += loyalty + temperature * _noise(draft)
    gain = choose(menus, index, column, row)
    if row.original[column] == 1:
        gain += _column_reward(search, column) - row.cost[menus.anchor[index, column]]
        gain += row_reward(quotas, index, hidden_beside + 1, mood.push)
        gain -= row_reward(quotas, index, hidden_beside, mood.push)
    return bool(gain > (NO_CHOICE / 2 if matches.demand[column] == _HIDE else 0.0))


@inline
def _commit(search: Search, index: int) -> int:
    menus, _, market, draft, _, row, matches = search
    word, shift = np.uint64(index >> 6), np.uint64(index & 63)
    for value in range(len(row.member)):
        others = draft.sup[value, word] & ~(ONE << shift)
        draft.sup[value, word] = others | (np.uint64(row.member[value]) << shift)
    for column in range(len(row.decoys)):
        change = np.int64(is_hidden(row, column)) - matches.was_hidden[column]
        if change:
            change *= market.echo
            anchor = menus.anchor[index, column]
            draft.inf[anchor, word] ^= ONE << shift
            draft.hidden[column] += change
            if market.z_tested and column == len(row.decoys) - 1:
                undecide(market, anchor, matches.new, change, True)
    return 4 * int(exchange(market, matches.old, matches.new, True))
