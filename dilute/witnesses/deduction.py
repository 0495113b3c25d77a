"""Which cells of a release can be deduced from the public files.

Assumptions
    The reader has the release and its manifest, knows this program, and knows nothing else about
    the original than `Promises` says. A *witness* is a derived table, with unknown cells left
    unknown, that keeps all of those promises. A cell is *deducible* if all witnesses agree on it.

Promise
    A set cell that `deduce` does not flag as `undenied` is not deducible. One that it flags as
    `proved` is. The answer depends on the public files alone, and not on the order of the rows.

Argument
    A cell is denied only when two tables that differ on it have each been counted, in integers,
    to keep every promise; CP-SAT's tables are counted again too. Exchanging two identical rows of
    the release turns a witness into a witness, so such rows share their answers. The search reads
    the rows in an order that their content decides, from a fixed seed, and stops after a count
    of steps and not of seconds. So a reader can run it too, and learns nothing about a hidden
    value from the fact that the release passed (simulatable auditing: Kenthapadi, Mishra and
    Nissim, 2005). A test that looked at the original would tell the reader that the truth is
    among the tables that pass it.

Limits
    Not deducible does not mean hard to guess: one witness in a million may deny a cell. Nor does
    it keep a reader from ruling out some members of a set, or some pairs of values. Noisy counts
    rule nothing out, but they help to guess. If the original had sets, its rules may pass in
    different derived tables and in none together; where no witness is found, the promises that
    the search ends without keeping are then left out.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dilute.witnesses.candidate import (
    BROKEN,
    LOGGED,
    Candidate,
    as_int,
    change_cell,
    flip_row,
    has_row,
    review_all,
    rule_shortfall,
    undo,
)
from dilute.witnesses.exact import WitnessModel, find_witness, solve_for_witness
from dilute.witnesses.narrowing import narrow
from dilute.witnesses.promises import Conditions, Promises
from dilute.witnesses.search import even_draw, leave_value, mend, waive_broken_rules
from mining.blocks import NONE, Blocks, unpack
from mining.compiled import Codes, Flags, Ints, leaf
from mining.counts import ELSEWHERE, FREE, HITS, MISSES, count
from mining.thresholds import judge

# Each is a number of moves that may pass without progress.
PATIENCE_FOR_MARGINS = 2_000  # margins only save time, so they get little
PATIENCE_FOR_CELL = (30, 300, 3_000)  # a round each: easy cells first, as they deny others too
FAILED_MOVES_PER_ROUND = 300_000  # about 0.2 s


@dataclass(frozen=True, eq=False, repr=False)
class Deductions:
    """Flags by row and column, with the decision last.

    `undenied` are the set cells on which no two witnesses were found to differ, and `proved`
    those of them that are proved to be deducible.
    """

    undenied: Flags
    proved: Flags


class _Denials(NamedTuple):
    """What has been seen of the cells, by kind of row and column."""

    kind: Ints  # of each row
    first_rows: Ints  # of each kind
    seen: Codes  # the value in one witness
    is_open: Flags  # no witness has yet had another


def deduce(release: Blocks, promises: Promises) -> Deductions:
    """Find the cells that a reader may be able to deduce. Reads no more than the public bits."""
    if release.is_ordinary():
        return Deductions(*np.zeros((2, release.rows, len(release.columns)), np.bool_))
    given = Conditions.of(release, promises)
    rng = np.random.Generator(np.random.PCG64(0))
    conditions = narrow(given) or given
    table = _roomy_witness(conditions, rng)
    is_relaxed = promises.had_sets and bool(table.sizes[BROKEN])
    if is_relaxed:
        conditions, table = given, _keep_what_can_be_kept(given, rng)
    first_rows = np.flatnonzero(np.diff(given.kind, prepend=-1))
    is_set, is_open = (
        np.ascontiguousarray(unpack(c.wide, release.rows)[:, first_rows].T)
        for c in (given, conditions)
    )
    proved = is_set & ~is_open
    if not table.sizes[BROKEN]:
        denials = _Denials(given.kind, first_rows, table.cells[first_rows], is_open)
        _deny_by_search(table, denials, rng)
        if is_open.any() and not is_relaxed and _deny_exactly(conditions, table, denials, rng):
            proved |= is_open
    return Deductions(*(given.in_release_order(f[given.kind]) for f in (proved | is_open, proved)))


def _roomy_witness(conditions: Conditions, rng: Generator) -> Candidate:
    """A witness whose rules have a row to spare if they can, so that its cells are free to vary."""
    table, best = even_draw(conditions, rng), count(conditions.widest, conditions.rules)
    best[:, HITS] -= 2
    best[:, MISSES] += 2
    table.margins[:] = judge(table.cutoffs, best, False)
    review_all(table)
    mend(table, PATIENCE_FOR_MARGINS, False, rng)
    table.margins[:] = 0
    review_all(table)
    return find_witness(conditions, table, rng)


def _keep_what_can_be_kept(conditions: Conditions, rng: Generator) -> Candidate:
    table = even_draw(conditions, rng)
    mend(table, PATIENCE_FOR_MARGINS, False, rng)
    table.waived[table.broken[: table.sizes[BROKEN]]] = True
    review_all(table)
    return table


def _deny_by_search(table: Candidate, denials: _Denials, rng: Generator) -> None:
    _deny_by_one_change(table, _free_descriptors(table), denials)
    for patience in PATIENCE_FOR_CELL:
        table.weights[:] = 1
        tried = np.argwhere(denials.is_open)
        _deny_by_mending(table, tried[np.argsort(rng.random(len(tried)))], patience, denials, rng)


def _deny_exactly(
    conditions: Conditions, table: Candidate, denials: _Denials, rng: Generator
) -> bool:
    """Ask CP-SAT for witnesses that change an open cell. True if it proves that none is left."""
    model = WitnessModel.if_small(conditions)
    while model and denials.is_open.any():
        kinds, columns = np.nonzero(denials.is_open)
        model.require_a_change(denials.first_rows[kinds], denials.seen[kinds, columns])
        table = solve_for_witness(model, conditions, table, rng)
        if table.sizes[BROKEN]:
            return False
        _deny_by_one_change(table, _free_descriptors(table), denials)
        if denials.is_open[kinds, columns].all():
            return model.is_infeasible
    return False


def _free_descriptors(table: Candidate) -> Flags:
    """The descriptors that any one row can gain or lose without breaking a promise."""
    descriptors = len(table.members)
    is_free = table.tallies[:descriptors] > table.quotas.caps[:descriptors]
    is_free &= table.quotas.diverse[table.column_of] == NONE
    _flag_tight_rules(table, is_free)
    return is_free


@leaf
def _flag_tight_rules(table: Candidate, is_free: Flags) -> None:
    # One cell moves each count by at most 1. Without a z-test, only one such move can be worst.
    for rule in range(len(table.rules)):
        counts, shortfall = table.counts[rule], 0
        for move in range(0 if table.waived[rule] else 81 if table.cutoffs.z_top else 1):
            shortfall += rule_shortfall(
                table.cutoffs,
                counts[HITS] - 1 + move % 3,
                counts[MISSES] + 1 - move // 3 % 3,
                max(counts[ELSEWHERE] - 1 + move // 9 % 3, 0),
                max(counts[FREE] - 1 + move // 27, 0),
            )
        for descriptor in table.rules[rule]:
            if shortfall and descriptor != NONE:
                is_free[descriptor] = False


@leaf
def _deny_by_one_change(table: Candidate, is_free: Flags, denials: _Denials) -> None:
    kind, is_open = denials.kind, denials.is_open
    for row in range(len(kind)):
        for column in range(is_open.shape[1]):
            if not is_open[kind[row], column]:
                continue
            cell = table.cells[row, column]
            varies = cell != denials.seen[kind[row], column]
            for other in range(table.starts[column], table.starts[column + 1]):
                if varies or other == cell or not has_row(table.members[other], row):
                    continue
                varies = is_free[cell] and is_free[other]
                if not varies:
                    change_cell(table, row, other)
                    varies = table.sizes[BROKEN] == 0
                    undo(table, as_int(0))
            is_open[kind[row], column] = not varies


@leaf
def _deny_by_mending(
    table: Candidate, tried: Ints, patience: int, denials: _Denials, rng: Generator
) -> None:
    """Forbid each cell its value in turn, and look for a witness all the same."""
    kind, is_open, failures = denials.kind, denials.is_open, 0
    for at in range(len(tried)):
        row, column = denials.first_rows[tried[at, 0]], tried[at, 1]
        if not is_open[kind[row], column]:
            continue
        cell = as_int(table.cells[row, column])
        flip_row(table.members[cell], row)
        leave_value(table, row, cell, rng)
        is_witness = mend(table, patience, True, rng)
        flip_row(table.members[cell], row)
        if is_witness:
            for entry in range(table.sizes[LOGGED]):
                row, column = table.log[entry, 0], table.column_of[table.log[entry, 1]]
                if table.cells[row, column] != denials.seen[kind[row], column]:
                    is_open[kind[row], column] = False
            table.sizes[LOGGED] = 0
            continue
        undo(table, as_int(0))
        waive_broken_rules(table)
        for promise in range(len(table.rules) + is_open.shape[1]):
            table.weights[promise] = 1
        failures += 1
        if failures * patience > FAILED_MOVES_PER_ROUND:
            return
