"""Making any release valid at once, by taking decoys back. Narrowing breaks no other cut."""

from __future__ import annotations

import numpy as np

from dilute.problem.problem import Problem
from dilute.solver.bits import ALL, ONE
from dilute.solver.cut_pool import CutPool
from dilute.solver.linearisation import NEVER, OVER_LINE, OVER_SUPPORT, PER_HIT, PER_MISS
from mining.blocks import NONE, Blocks, pack
from mining.compiled import Bits, Codes, Floats, Ints, entry, inline, lowest_bit, popcount

_ROUNDS = 16  # one for each length of rule, and more where cuts are only tangents


def repair(pool: CutPool, release: Blocks) -> Blocks:
    """A valid narrowing of `release`, no narrower than the floor."""
    problem, floor = pool.problem, pool.problem.floor
    release = problem.widened(release.sup.copy())
    for _ in range(_ROUNDS):
        pool = pool.refreshed(release, 0)
        broken = np.flatnonzero(pool.excess > 0)
        if not len(broken):
            if (working := pool.working_waivers(release)) is None:
                return release
            pool = pool.waiving(working)
            continue
        _narrow(
            (floor.inf, floor.sup, release.inf, release.sup),
            (floor.starts, floor.column_of),
            pool.implications[broken],
            int(np.searchsorted(broken, len(pool.watched))),
            pool.lines[broken],
            np.empty((2, floor.sup.shape[1]), np.uint64),
        )
    return _restore_rows(problem, release)


def _restore_rows(problem: Problem, release: Blocks) -> Blocks:
    """The last resort, which cannot fail: put back more and more of the leading rows."""
    rows, restored = problem.floor.rows, 0
    while restored < rows and not problem.accepts(release):
        restored = max(2 * restored, 1 + rows // 200)
        widened = release.sup & pack(np.arange(rows) >= restored)
        release = problem.widened(problem.floor.sup | widened)
    return release


Tables = tuple[Bits, Bits, Bits, Bits]  # the floor's inf and sup, then the release's
Layout = tuple[Ints, Ints]  # `starts` and `column_of`


@entry
def _narrow(
    tables: Tables, layout: Layout, cuts: Codes, first_certain: int, lines: Floats, rows: Bits
) -> None:
    for i in range(len(cuts)):  # measure each line from the floor, where nothing is to undo
        hits, misses = _find_changes(tables, cuts[i], i >= first_certain, rows)
        lines[i, OVER_SUPPORT] -= hits
        lines[i, OVER_LINE] -= hits * lines[i, PER_HIT] + misses * lines[i, PER_MISS]
    for i in range(len(cuts)):
        hits, misses = _find_changes(tables, cuts[i], i >= first_certain, rows)
        per_hit, per_miss = lines[i, PER_HIT], lines[i, PER_MISS]
        over_support = lines[i, OVER_SUPPORT] + hits
        over_line = lines[i, OVER_LINE] + hits * per_hit + misses * per_miss
        if min(over_support, over_line) <= 0:
            continue
        support_is_nearer = over_support * max(per_hit, per_miss / 2) < over_line
        if over_support < NEVER / 2 and (support_is_nearer or lines[i, OVER_LINE] > 0):
            over_line, per_hit, per_miss = over_support, 1.0, 0.0
        for turn in range(2):
            undoes_hits = (turn == 0) == (per_hit > per_miss / 2)  # a miss takes about two cells
            step = per_hit if undoes_hits else per_miss
            for word in range(rows.shape[1] if step > 0 else 0):
                rest = rows[0 if undoes_hits else 1, word]
                while rest and over_line > 0:
                    row_bit = ONE << np.uint64(lowest_bit(rest))
                    rest ^= row_bit
                    _undo(tables, layout, cuts[i], word, row_bit, undoes_hits)
                    over_line -= step


@inline
def _find_changes(tables: Tables, cut: Codes, opposite: bool, rows: Bits) -> tuple[int, int]:
    """Fill `rows` with the hits that widening has added, and the misses that it has lost."""
    old_inf, old_sup, inf, sup = tables
    hits = misses = 0
    for word in range(rows.shape[1]):
        old_may = old_must = may = must = ALL
        for descriptor in cut[1:]:
            if descriptor != NONE:
                old_may, may = old_may & old_sup[descriptor, word], may & sup[descriptor, word]
                old_must, must = old_must & old_inf[descriptor, word], must & inf[descriptor, word]
        old_decided = ~old_inf[cut[0], word] if opposite else old_sup[cut[0], word]
        decided = ~inf[cut[0], word] if opposite else sup[cut[0], word]
        rows[0, word] = may & decided & ~(old_may & old_decided)
        rows[1, word] = old_must & ~old_decided & ~(must & ~decided)
        hits, misses = hits + popcount(rows[0, word]), misses + popcount(rows[1, word])
    return hits, misses


@inline
def _undo(
    tables: Tables, layout: Layout, cut: Codes, word: int, row_bit: np.uint64, hit: bool
) -> None:
    """Restore one cell that makes the row a hit, or all that keep it from being a miss."""
    (old_inf, old_sup, inf, sup), (starts, column_of) = tables, layout
    for position in range(len(cut) - 1, -1, -1):
        descriptor = cut[position]
        if descriptor == NONE:
            continue
        gained = sup[descriptor, word] & ~old_sup[descriptor, word]
        lost = old_inf[descriptor, word] & ~inf[descriptor, word]
        if not row_bit & (gained | lost if position == 0 else gained if hit else lost):
            continue
        column = column_of[descriptor]
        for value in range(starts[column], starts[column + 1]):
            inf[value, word] |= old_inf[value, word] & row_bit
            sup[value, word] &= old_sup[value, word] | ~row_bit
        if hit:
            return
