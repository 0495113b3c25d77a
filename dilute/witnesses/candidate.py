"""A derived table that knows, as its cells change, how far it is from keeping each promise."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from dilute.witnesses.promises import Conditions, LeastCounts
from mining.blocks import NONE
from mining.compiled import Bits, Codes, Flags, Ints, inline, leaf
from mining.counts import ELSEWHERE, FREE, HITS, MISSES, count
from mining.table import UNKNOWN
from mining.thresholds import Cutoffs, is_possible

ROW = 16  # the shortfall of a promise that is one row short; whole numbers keep runs repeatable

# The entries of `Candidate.sizes`.
BROKEN = 0  # promises in `broken`
SHORTFALL = 1  # the sum of their shortfalls
LOGGED = 2  # changes in `log`
LOG_ROOM = 100_000

_NO, _MAYBE, _SURE = 0, 1, 2  # how a row matches a descriptor or a condition

# numba compiles a kernel once more for each literal or narrower integer that it is passed.
as_int = cast(Callable[[Any], int], np.int64)


class Candidate(NamedTuple):
    """Promises are numbered with the rules first, then the quotas."""

    cutoffs: Cutoffs
    starts: Ints  # each column's first descriptor
    column_of: Ints
    rules: Codes
    rule_starts: Ints  # the rules that name descriptor d are those of `rule_list` from here on
    rule_list: Ints
    quotas: LeastCounts
    members: Bits
    unknown: Bits
    wide: Bits
    cells: Codes  # [row, column]: a descriptor, or UNKNOWN
    chosen: Bits  # the same, as each descriptor's rows
    counts: Ints  # of each rule
    margins: Ints  # rows to spare that each rule should pass with
    tallies: Ints  # laid out as `quotas.caps`
    lacking: Ints  # what each quota lacks; below 0 if it has some to spare
    shortfalls: Ints
    weights: Ints
    waived: Flags  # promises that need not be kept
    waivers: Ints  # the rules that the budget is spent on
    broken: Ints  # the promises that are neither kept nor waived
    places: Ints  # where each stands in `broken`, or NONE
    log: Codes  # changes that can be undone: row and former descriptor
    sizes: Ints


def make_candidate(conditions: Conditions, cells: Codes) -> Candidate:
    """The derived table with the given cells, which it takes over."""
    release, rules, quotas = conditions.release, conditions.rules, conditions.quotas
    promises, named = len(rules) + len(quotas.need), rules.ravel()
    by_descriptor = np.argsort(named, kind="stable")
    chosen, tallies = np.zeros_like(conditions.members), np.zeros_like(quotas.caps)
    lacking = quotas.need.copy()
    _tally(cells, quotas, chosen, tallies, lacking)
    waivers = _likeliest_unexpected(conditions)
    candidate = Candidate(
        conditions.cutoffs,
        release.starts,
        release.column_of,
        rules,
        np.searchsorted(named[by_descriptor], np.arange(len(chosen) + 1)),
        by_descriptor // rules.shape[1],
        quotas,
        conditions.members.copy(),
        conditions.unknown,
        conditions.wide,
        cells,
        chosen,
        counts=count(conditions.blocks(chosen), rules),
        margins=np.zeros(len(rules), np.int64),
        tallies=tallies,
        lacking=lacking,
        shortfalls=np.zeros(promises, np.int64),
        weights=np.ones(promises, np.int64),
        waived=np.isin(np.arange(promises), waivers),
        waivers=waivers,
        broken=np.empty(promises, np.int64),
        places=np.full(promises, NONE),
        log=np.empty((LOG_ROOM, 2), np.int32),
        sizes=np.zeros(3, np.int64),
    )
    review_all(candidate)
    return candidate


def _likeliest_unexpected(conditions: Conditions) -> Ints:
    """As many rules as the budget allows: those that are only just possible."""
    if not conditions.budget:
        return np.empty(0, np.int64)
    cutoffs, counts = conditions.cutoffs, count(conditions.widest, conditions.rules, z=False)
    hits, misses = counts[:, HITS], counts[:, MISSES]
    needed = np.maximum(
        cutoffs.least_hits, (hits + misses) * cutoffs.accuracy_top / cutoffs.accuracy_bottom
    )
    return np.argsort(hits / needed, kind="stable")[: conditions.budget].copy()


@inline
def has_row(rows: Bits, row: int) -> bool:
    return bool((rows[row >> 6] >> np.uint64(row & 63)) & np.uint64(1))


@inline
def flip_row(rows: Bits, row: int) -> None:
    rows[row >> 6] ^= np.uint64(1) << np.uint64(row & 63)


@inline
def _count_value(
    quotas: LeastCounts, tallies: Ints, lacking: Ints, quota: int, descriptor: int, change: int
) -> None:
    at = quotas.offset[quota] + descriptor
    before = min(tallies[at], quotas.caps[at])
    tallies[at] += change
    lacking[quota] -= min(tallies[at], quotas.caps[at]) - before


@leaf
def _tally(cells: Codes, quotas: LeastCounts, chosen: Bits, tallies: Ints, lacking: Ints) -> None:
    for row in range(len(cells)):
        for column in range(cells.shape[1]):
            descriptor = cells[row, column]
            if descriptor != UNKNOWN:
                flip_row(chosen[descriptor], row)
                _count_value(quotas, tallies, lacking, column, descriptor, 1)
                if quotas.diverse[column] != NONE:
                    quota = quotas.diverse[column] + quotas.group[row]
                    _count_value(quotas, tallies, lacking, quota, descriptor, 1)


@leaf
def rule_shortfall(cutoffs: Cutoffs, hits: int, misses: int, elsewhere: int, free: int) -> int:
    """0 if these counts pass, and else about how many rows must change, in units of `ROW`."""
    if is_possible(cutoffs, hits, misses, elsewhere, free):
        return 0
    matched = hits + misses
    rows = float(max(cutoffs.least_hits - hits, 0))
    if cutoffs.accuracy_top:
        rows += max(matched - hits * cutoffs.accuracy_bottom / cutoffs.accuracy_top, 0.0)
    if cutoffs.z_top:
        share = (hits + elsewhere) / cutoffs.rows
        spread = math.sqrt(max(matched * share * (1 - share), 0.0))
        rows += max(matched * share + spread * cutoffs.z_top / cutoffs.z_bottom - hits, 0.0)
    return int(rows * ROW) + ROW // 4


@leaf
def review(table: Candidate, promise: int) -> int:
    """Bring a promise's shortfall up to date. Returns the change in the weighted shortfall."""
    if table.waived[promise]:
        shortfall = 0
    elif promise < len(table.rules):
        counts, margin = table.counts[promise], table.margins[promise]
        hits, misses = counts[HITS] - margin, counts[MISSES] + margin
        shortfall = rule_shortfall(table.cutoffs, hits, misses, counts[ELSEWHERE], counts[FREE])
    else:
        shortfall = max(table.lacking[promise - len(table.rules)], 0) * ROW
    change = shortfall - table.shortfalls[promise]
    table.shortfalls[promise] = shortfall
    table.sizes[SHORTFALL] += change
    place = table.places[promise]
    if shortfall and place == NONE:
        table.places[promise], table.broken[table.sizes[BROKEN]] = table.sizes[BROKEN], promise
        table.sizes[BROKEN] += 1
    elif not shortfall and place != NONE:
        table.sizes[BROKEN] -= 1
        last = table.broken[table.sizes[BROKEN]]
        table.broken[place], table.places[last] = last, place
        table.places[promise] = NONE
    return int(change * table.weights[promise])


@leaf
def review_all(table: Candidate) -> None:
    for promise in range(len(table.shortfalls)):
        review(table, promise)


@inline
def _match(cell: int, descriptor: int) -> int:
    return _SURE if cell == descriptor else _MAYBE if cell == UNKNOWN else _NO


@inline
def _count_row(counts: Ints, condition: int, decision: int, change: int) -> None:
    counts[HITS] += change * (condition != _NO and decision != _NO)
    counts[MISSES] += change * (condition == _SURE and decision == _NO)
    counts[ELSEWHERE] += change * (condition == _NO and decision == _SURE)
    counts[FREE] += change * (condition == _MAYBE and decision == _MAYBE)


@leaf
def _recount(table: Candidate, row: int, descriptor: int, change: int) -> int:
    """Count a row as gaining (1) or losing (-1) a descriptor."""
    cells, cost = table.cells[row], 0
    for at in range(table.rule_starts[descriptor], table.rule_starts[descriptor + 1]):
        rule = table.rule_list[at]
        rest = _SURE
        for other in table.rules[rule, 1:]:
            if other != NONE and other != descriptor:
                rest = min(rest, _match(cells[table.column_of[other]], other))
        if table.rules[rule, 0] == descriptor:
            _count_row(table.counts[rule], rest, _SURE, change)
            _count_row(table.counts[rule], rest, _NO, -change)
            if rest == _NO and not table.cutoffs.z_top:
                continue
        elif rest != _NO:
            decision = _match(cells[len(cells) - 1], table.rules[rule, 0])
            _count_row(table.counts[rule], rest, decision, change)
            _count_row(table.counts[rule], _NO, decision, -change)
        else:
            continue
        cost += review(table, rule)
    return cost


@leaf
def _put(table: Candidate, row: int, descriptor: int) -> int:
    column, quotas = table.column_of[descriptor], table.quotas
    former = as_int(table.cells[row, column])
    table.cells[row, column] = descriptor
    flip_row(table.chosen[former], row)
    flip_row(table.chosen[descriptor], row)
    cost = _recount(table, row, former, as_int(-1)) + _recount(table, row, descriptor, as_int(1))
    of_group = quotas.diverse[column]
    for quota in (column, of_group if of_group == NONE else of_group + quotas.group[row]):
        if quota != NONE:
            _count_value(quotas, table.tallies, table.lacking, quota, former, -1)
            _count_value(quotas, table.tallies, table.lacking, quota, descriptor, 1)
            cost += review(table, len(table.rules) + quota)
    return cost


@leaf
def change_cell(table: Candidate, row: int, descriptor: int) -> int:
    """Give a row a descriptor, and log it. Returns the change in the weighted shortfall."""
    at = table.sizes[LOGGED]
    table.log[at, 0], table.log[at, 1] = row, table.cells[row, table.column_of[descriptor]]
    table.sizes[LOGGED] += 1
    return _put(table, row, descriptor)


@leaf
def undo(table: Candidate, kept: int) -> None:
    """Take back all but the first `kept` logged changes."""
    for at in range(table.sizes[LOGGED] - 1, kept - 1, -1):
        _put(table, as_int(table.log[at, 0]), as_int(table.log[at, 1]))
    table.sizes[LOGGED] = kept
