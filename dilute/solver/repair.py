"""Making any release valid at once, by taking decoys back. Narrowing breaks no other cut."""

from __future__ import annotations

from itertools import count

import numpy as np

from dilute.solver.bits import ALL, ONE
from dilute.solver.cut_pool import CutPool
from dilute.solver.linearisation import (
    NEVER,
    OVER_LINE,
    OVER_SUPPORT,
    PER_DECIDED,
    PER_HIT,
    PER_MISS,
)
from mining.blocks import NONE, Blocks
from mining.compiled import Bits, Codes, Floats, Ints, entry, inline, lowest_bit, popcount

# What widening did to an implication, by row. Their steps follow one another in a cut's line.
_ADDED_HITS, _LOST_MISSES, _UNDECIDED = range(3)
_CELLS_TO_UNDO = (1.0, 2.0, 1.0)  # about; a miss needs all its cells shown
_EXACT_ROUNDS = 6  # one for each length of rule, and some for cuts that are only tangents

Tables = tuple[Bits, Bits, Bits, Bits]  # the floor's inf and sup, then the release's
Layout = tuple[Ints, Ints]  # `starts` and `column_of`


def repair(pool: CutPool, release: Blocks) -> Blocks:
    """A valid narrowing of `release`, no narrower than the floor."""
    problem, floor = pool.problem, pool.problem.floor
    release = problem.widened(release.sup.copy())
    for round_ in count():
        pool = pool.refreshed(release, 0)
        broken = np.flatnonzero(pool.excess > 0)
        if not len(broken):
            if (working := pool.working_waivers(release)) is None:
                return release
            pool = pool.waiving(working)
            continue
        # Later rounds undo ever more than seems needed, until a cut has the floor's own counts.
        spare, lines = (2 ** max(round_ - _EXACT_ROUNDS, 0) - 1) / 8, pool.lines[broken]
        if spare > 4 * floor.rows:
            break  # the floor itself needs a waiver that was withdrawn
        lines[:, :PER_HIT] += spare
        _narrow(
            (floor.inf, floor.sup, release.inf, release.sup),
            (floor.starts, floor.column_of),
            pool.implications[broken],
            int(np.searchsorted(broken, len(pool.watched))),
            lines,
            np.empty((3, floor.sup.shape[1]), np.uint64),
        )
    return floor


@entry
def _narrow(
    tables: Tables, layout: Layout, cuts: Codes, first_certain: int, lines: Floats, rows: Bits
) -> None:
    for i in range(len(cuts)):  # measure each line from the floor, where nothing is to undo
        hits, rise = _find_changes(tables, cuts[i], i >= first_certain, lines[i], rows)
        lines[i, OVER_SUPPORT] -= hits
        lines[i, OVER_LINE] -= rise
    for i in range(len(cuts)):
        line = lines[i]
        hits, rise = _find_changes(tables, cuts[i], i >= first_certain, line, rows)
        over_support, over = line[OVER_SUPPORT] + hits, line[OVER_LINE] + rise
        if min(over_support, over) <= 0:
            continue
        support_is_nearer = over_support * max(line[PER_HIT], line[PER_MISS] / 2) < over
        if over_support < NEVER / 2 and (support_is_nearer or line[OVER_LINE] > 0):
            over, line[PER_HIT], line[PER_MISS], line[PER_DECIDED] = over_support, 1.0, 0.0, 0.0
        for _ in range(len(rows)):
            change = _best_to_undo(line)
            step, line[PER_HIT + change] = line[PER_HIT + change], 0.0
            for word in range(rows.shape[1] if step > 0 else 0):
                rest = rows[change, word]
                while rest and over > 0:
                    row_bit = ONE << np.uint64(lowest_bit(rest))
                    rest ^= row_bit
                    _undo(tables, layout, cuts[i], word, row_bit, change)
                    over -= step


@inline
def _best_to_undo(line: Floats) -> int:
    best = 0
    for change in range(1, len(_CELLS_TO_UNDO)):
        gain = line[PER_HIT + change] / _CELLS_TO_UNDO[change]
        if gain > line[PER_HIT + best] / _CELLS_TO_UNDO[best]:
            best = change
    return best


@inline
def _find_changes(
    tables: Tables, cut: Codes, opposite: bool, line: Floats, rows: Bits
) -> tuple[int, float]:
    """Fill `rows` with each change. Return the hits added, and how far the line has risen."""
    old_inf, old_sup, inf, sup = tables
    hits = misses = undecided = 0
    for word in range(rows.shape[1]):
        old_may = old_must = may = must = ALL
        for descriptor in cut[1:]:
            if descriptor != NONE:
                old_may, may = old_may & old_sup[descriptor, word], may & sup[descriptor, word]
                old_must, must = old_must & old_inf[descriptor, word], must & inf[descriptor, word]
        old_decided = ~old_inf[cut[0], word] if opposite else old_sup[cut[0], word]
        decided = ~inf[cut[0], word] if opposite else sup[cut[0], word]
        rows[_ADDED_HITS, word] = may & decided & ~(old_may & old_decided)
        rows[_LOST_MISSES, word] = old_must & ~old_decided & ~(must & ~decided)
        # Under a z-test, a row that is no longer sure of the decision makes it seem rarer.
        was_sure = ~old_sup[cut[0], word] if opposite else old_inf[cut[0], word]
        rows[_UNDECIDED, word] = was_sure & ~may & (sup[cut[0], word] & ~inf[cut[0], word])
        if line[PER_DECIDED] > 0:
            # So does an undecided row that no longer surely matches. It is undone like a miss.
            rows[_LOST_MISSES, word] |= old_must & ~must & sup[cut[0], word] & ~inf[cut[0], word]
        hits += popcount(rows[_ADDED_HITS, word])
        misses += popcount(rows[_LOST_MISSES, word])
        undecided += popcount(rows[_UNDECIDED, word])
    return hits, hits * line[PER_HIT] + misses * line[PER_MISS] + undecided * line[PER_DECIDED]


@inline
def _undo(
    tables: Tables, layout: Layout, cut: Codes, word: int, row_bit: np.uint64, change: int
) -> None:
    """Restore one cell that makes the row a hit, all that keep it from missing, or its decision."""
    (old_inf, old_sup, inf, sup), (starts, column_of) = tables, layout
    for position in range(0 if change == _UNDECIDED else len(cut) - 1, -1, -1):
        descriptor = cut[position]
        if descriptor == NONE:
            continue
        gained = sup[descriptor, word] & ~old_sup[descriptor, word]
        lost = old_inf[descriptor, word] & ~inf[descriptor, word]
        at_fault = gained if change == _ADDED_HITS else lost
        if not row_bit & (gained | lost if position == 0 else at_fault):
            continue
        column = column_of[descriptor]
        for value in range(starts[column], starts[column + 1]):
            inf[value, word] |= old_inf[value, word] & row_bit
            sup[value, word] &= old_sup[value, word] | ~row_bit
        if change == _ADDED_HITS:
            return
