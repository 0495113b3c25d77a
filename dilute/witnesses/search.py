"""The search for a witness: mend a broken promise, and weigh it more each time that fails."""

import numpy as np
from numpy.random import Generator

from dilute.witnesses.candidate import (
    BROKEN,
    LOGGED,
    ROW,
    SHORTFALL,
    Candidate,
    as_int,
    change_cell,
    has_row,
    make_candidate,
    review,
    undo,
)
from dilute.witnesses.promises import Conditions
from mining.blocks import NONE
from mining.compiled import Bits, Codes, Ints, inline, leaf, lowest_bit, popcount
from mining.counts import HITS
from mining.table import UNKNOWN

LEAST_SCAN = 16  # words of 64 rows
FIRST_PATIENCE = 1_000  # moves without progress before the weights start afresh
PATIENCE_PER_ROW = 20  # it takes a long table more moves to leave a dead end

# The rows that a move can be made in.
_NEW_HIT, _MISS, _ELSEWHERE, _NEW_VALUE = range(4)
_ALL = ~np.uint64(0)


def even_draw(conditions: Conditions, rng: Generator) -> Candidate:
    """The derived table with one member of each cell, drawn evenly and independently."""
    release = conditions.release
    cells = np.empty((release.rows, len(release.columns)), np.int32)
    _draw_cells(conditions.members, release.starts, rng, cells)
    return make_candidate(conditions, cells)


def mend_with_restarts(table: Candidate, patience: int, rng: Generator) -> bool:
    """Like `mend`, but it forgets the weights when it stalls.

    Two promises that undo each other's moves gain weight in step, until no move can lower the cost.
    """
    least, idle = table.sizes[SHORTFALL], 0
    while table.sizes[BROKEN] and idle < patience + PATIENCE_PER_ROW * len(table.cells):
        moves = FIRST_PATIENCE + idle // 20
        table.weights[:] = 1
        mend(table, moves, False, rng)
        idle = 0 if table.sizes[SHORTFALL] < least else idle + moves
        least = min(least, table.sizes[SHORTFALL])
    return not table.sizes[BROKEN]


@leaf
def _draw_cells(members: Bits, starts: Ints, rng: Generator, cells: Codes) -> None:
    for row in range(len(cells)):
        for column in range(cells.shape[1]):
            first, end = starts[column], starts[column + 1]
            cells[row, column] = draw_member(members, first, end, row, as_int(NONE), rng)


@inline
def _below(rng: Generator, end: int) -> int:
    return int(rng.random() * end)


@leaf
def draw_member(members: Bits, first: int, end: int, row: int, but: int, rng: Generator) -> int:
    """A random member of a cell other than `but`, or UNKNOWN if there is none."""
    size = 0
    for descriptor in range(first, end):
        size += has_row(members[descriptor], row) & (descriptor != but)
    skipped = _below(rng, size) if size > 1 else 0
    for descriptor in range(first, end):
        skipped -= has_row(members[descriptor], row) & (descriptor != but)
        if skipped < 0:
            return descriptor
    return UNKNOWN


@leaf
def leave_value(table: Candidate, row: int, descriptor: int, rng: Generator) -> int:
    """Change a cell to another of its members, if it has one. Returns the change in cost."""
    column = table.column_of[descriptor]
    first, end = table.starts[column], table.starts[column + 1]
    other = draw_member(table.members, first, end, row, descriptor, rng)
    return 0 if other == UNKNOWN else change_cell(table, row, other)


@inline
def _movable(table: Candidate, move: int, promise: int, descriptor: int, word: int) -> np.uint64:
    """Of 64 rows, those where a move helps. But for a new hit, it is made on `descriptor`."""
    if move == _NEW_VALUE:
        return table.members[descriptor, word] & ~table.chosen[descriptor, word]  # type: ignore[no-any-return]
    rule, can_hit, hit, matched = table.rules[promise], _ALL, _ALL, _ALL
    for position in range(len(rule)):
        if rule[position] != NONE:
            chosen = table.chosen[rule[position], word]
            unknown = table.unknown[table.column_of[rule[position]], word]
            can_hit &= table.members[rule[position], word] | unknown
            hit &= chosen | unknown
            matched &= chosen if position else _ALL
    if move == _NEW_HIT:
        return can_hit & ~hit
    wide = table.wide[table.column_of[descriptor], word]
    if move == _ELSEWHERE:
        return table.chosen[descriptor, word] & ~hit & wide  # type: ignore[no-any-return]
    return matched & ~hit & wide & table.members[descriptor, word]  # type: ignore[no-any-return]


@leaf
def _find_row(table: Candidate, move: int, promise: int, descriptor: int, rng: Generator) -> int:
    """A random row where a move helps, or NONE if none is found."""
    first, last, quota = 0, len(table.cells) - 1, promise - len(table.rules)
    if quota >= 0:
        first, last = table.quotas.first[quota], table.quotas.end[quota] - 1
    words = (last >> 6) - (first >> 6) + 1
    word = (first >> 6) + _below(rng, words)
    # A promise that is many rows short has many rows to be mended in, or none by this move.
    for _ in range(min(words, LEAST_SCAN + words * ROW // table.shortfalls[promise])):
        rows = _movable(table, move, promise, descriptor, word)
        if word == first >> 6:
            rows &= _ALL << np.uint64(first & 63)
        if word == last >> 6:
            rows &= _ALL >> np.uint64(63 - (last & 63))
        if rows:
            for _ in range(_below(rng, popcount(rows))):
                rows &= rows - np.uint64(1)
            return word * 64 + lowest_bit(rows)
        word = first >> 6 if word == last >> 6 else word + 1
    return NONE


@leaf
def _move_for_rule(table: Candidate, promise: int, rng: Generator) -> int:
    rule, cutoffs = table.rules[promise], table.cutoffs
    descriptor = as_int(rule[0])
    if table.counts[promise, HITS] - table.margins[promise] < cutoffs.least_hits:
        move = as_int(_NEW_HIT)
    else:
        move = _below(rng, 3 if cutoffs.z_top else 2)
    if move == _MISS:
        descriptor = as_int(NONE)
        while descriptor == NONE:
            descriptor = as_int(rule[_below(rng, len(rule))])
    row = _find_row(table, move, promise, descriptor, rng)
    if row == NONE:
        return 0
    if move == _MISS and descriptor == rule[0]:
        return change_cell(table, row, descriptor)
    if move != _NEW_HIT:
        return leave_value(table, row, descriptor, rng)
    cost = 0
    for wanted in rule:
        cell = UNKNOWN if wanted == NONE else table.cells[row, table.column_of[wanted]]
        if cell != UNKNOWN and cell != wanted:
            cost += change_cell(table, row, as_int(wanted))
    return cost


@leaf
def _move_for_quota(table: Candidate, promise: int, rng: Generator) -> int:
    quotas, quota = table.quotas, promise - len(table.rules)
    first = table.starts[quotas.column[quota]]
    size = table.starts[quotas.column[quota] + 1] - first
    start = _below(rng, size)
    for step in range(size):
        descriptor = first + (start + step) % size
        at = quotas.offset[quota] + descriptor
        if table.tallies[at] < quotas.caps[at]:
            row = _find_row(table, as_int(_NEW_VALUE), promise, descriptor, rng)
            if row != NONE:
                return change_cell(table, row, descriptor)
    return 0


@leaf
def _exchange_waiver(table: Candidate, slot: int, rule: int) -> int:
    """Spend a part of the budget on another rule. Returns the change in cost."""
    former = table.waivers[slot]
    table.waivers[slot], table.waived[former], table.waived[rule] = rule, False, True
    return review(table, former) + review(table, rule)


@leaf
def _moves_waiver(table: Candidate, rule: int, rng: Generator) -> bool:
    """Waive this rule in place of a random other one, if that lowers the cost."""
    slot = _below(rng, len(table.waivers))
    former = table.waivers[slot]
    if _exchange_waiver(table, slot, rule) < 0:
        return True
    _exchange_waiver(table, slot, former)
    return False


@leaf
def waive_broken_rules(table: Candidate) -> None:
    """Move the budget from rules that pass to rules that do not."""
    for slot in range(len(table.waivers)):
        former = table.waivers[slot]
        if table.sizes[BROKEN] and table.broken[0] < len(table.rules):
            _exchange_waiver(table, slot, table.broken[0])
            if table.shortfalls[former]:
                _exchange_waiver(table, slot, former)


@leaf
def mend(table: Candidate, patience: int, undoable: bool, rng: Generator) -> bool:
    """Change cells until no promise is broken, or `patience` moves bring that no nearer.

    With `undoable` the changes stay in the log, and the search also ends when that is full.
    """
    least, idle = table.sizes[SHORTFALL], 0
    while table.sizes[BROKEN] and idle < patience:
        logged = table.sizes[LOGGED]
        if logged + table.rules.shape[1] > len(table.log):
            break
        promise = table.broken[_below(rng, table.sizes[BROKEN])]
        if promise >= len(table.rules):
            cost = _move_for_quota(table, promise, rng)
        elif len(table.waivers) and _moves_waiver(table, promise, rng):
            cost = -1
        else:
            cost = _move_for_rule(table, promise, rng)
        if cost > 0:
            undo(table, logged)
        if cost >= 0:
            table.weights[promise] += 1
        if not undoable:
            table.sizes[LOGGED] = 0
        idle = 0 if table.sizes[SHORTFALL] < least else idle + 1
        least = min(least, table.sizes[SHORTFALL])
    return bool(table.sizes[BROKEN] == 0)
