"""What a trial does to the cut pool's cuts, and what the penalties charge for that.

A *match* is a bit set over the cuts, twice: first those for which a row is a hit, then those for
which it is a miss. A row's match is the intersection of its cells' matches.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.bits import ALL, ONE, bit, fill, narrow
from dilute.solver.cut_pool import CutPool
from dilute.solver.groups.labels import Labelling, width
from dilute.solver.groups.trial import MOST_GROUPS
from dilute.solver.linearisation import OVER_LINE, OVER_SUPPORT, PER_DECIDED, PER_HIT, PER_MISS
from dilute.solver.local_search.penalties import Penalties, penalty_rise
from mining.blocks import pack
from mining.compiled import Bits, Codes, Ints, Reals, inline, lowest_bit

_CACHED_WORDS = 4_000_000


class Matches(NamedTuple):
    """A row's match is that of its label and that of its other cells, which grouping leaves be."""

    penalties: Penalties
    single: Bits  # [descriptor]: the match of a cell that holds only it
    sup: Bits  # the original's
    other_spans: Ints  # [column that is no quasi-identifier]: its first descriptor, and its end
    decision: int  # its place in a label if it has one and a z-test is on, or -1
    before: Bits  # [slot of a trial]: the match of the old label
    after: Bits
    cached: Bits  # [row modulo their number]: the match of the other cells
    cached_row: Codes
    cell: Bits  # room for one match
    changed: Bits  # the cuts that `changes` has something for
    changes: Reals  # [cut]: to OVER_SUPPORT and OVER_LINE

    @classmethod
    def of(cls, penalties: Penalties, pool: CutPool) -> Matches:
        original, grouped = pool.problem.original, pool.problem.formulation.grouped
        single = _single_matches(pool)
        words = single.shape[1]
        cached = min(original.rows, _CACHED_WORDS // words + 1)
        spans = np.column_stack([original.starts[:-1], original.starts[1:]])
        return cls(
            penalties,
            single,
            original.sup,
            spans[~grouped],
            int(grouped.sum()) - 1 if penalties.z_tested and grouped[-1] else -1,
            np.empty((MOST_GROUPS, words), np.uint64),
            np.empty((MOST_GROUPS, words), np.uint64),
            np.empty((cached, words), np.uint64),
            np.full(cached, -1, np.int32),
            np.empty(words, np.uint64),
            np.zeros(words // 2, np.uint64),
            np.zeros((len(penalties.lines), 2), np.float32),
        )


def _single_matches(pool: CutPool) -> Bits:
    blocks, implications = pool.problem.original, pool.implications
    bits = max(-(-len(implications) // 64), 1) * 64
    uses = np.zeros((len(blocks.sup) + 1, bits), np.bool_)  # the spare row takes the padding
    uses[implications.T, np.arange(len(implications))] = True
    used = pack(uses[:-1])
    in_column = blocks.by_column(used)[blocks.column_of]
    hit = used | ~in_column
    miss, decisions = hit.copy(), blocks.span(len(blocks.columns) - 1)
    decided = used[decisions] ^ pack(np.arange(bits) >= len(pool.watched))
    hit[decisions], miss[decisions] = decided & in_column[-1], ~decided & in_column[-1]
    return np.hstack([hit, miss])


@inline
def match_label(matches: Matches, labelling: Labelling, label: Bits, out: Bits) -> None:
    fill(out)
    for column in range(len(labelling.sizes)):
        _clear_cell(matches.cell)
        for word in range(labelling.first_word[column], labelling.first_word[column + 1]):
            rest = label[word]
            while rest:
                _add_to_cell(matches, labelling.first_descriptor[word] + lowest_bit(rest))
                rest &= rest - ONE
        narrow(out, matches.cell)


@inline
def _match_others(matches: Matches, row: int) -> int:
    """Where in `cached` the match of the row's other cells now stands."""
    place = row % len(matches.cached)
    out = matches.cached[place]
    if matches.cached_row[place] != row:
        matches.cached_row[place] = row
        fill(out)
        for column in range(len(matches.other_spans)):
            _clear_cell(matches.cell)
            for descriptor in range(matches.other_spans[column, 0], matches.other_spans[column, 1]):
                if bit(matches.sup[descriptor, row >> 6], row):
                    _add_to_cell(matches, descriptor)
            narrow(out, matches.cell)
    return place


@inline
def _clear_cell(cell: Bits) -> None:
    half = len(cell) // 2
    for word in range(half):
        cell[word], cell[half + word] = 0, ALL


@inline
def _add_to_cell(matches: Matches, descriptor: int) -> None:
    cell, single = matches.cell, matches.single[descriptor]
    half = len(cell) // 2
    for word in range(half):
        cell[word] |= single[word]
    narrow(cell[half:], single[half:])


@inline
def tally(matches: Matches, row: int, before: Bits, after: Bits) -> int:
    """Note that a row's label changes from one match to another. Return the steps taken."""
    others, lines = matches.cached[_match_others(matches, row)], matches.penalties.lines
    half = steps = len(before) // 2
    for word in range(half):
        hits = (before[word] ^ after[word]) & others[word]
        misses = (before[half + word] ^ after[half + word]) & others[half + word]
        matches.changed[word] |= hits | misses
        while hits:
            position = lowest_bit(hits)
            cut, sign = word * 64 + position, np.float32(2 * bit(after[word], position) - 1)
            matches.changes[cut, OVER_SUPPORT] += sign
            matches.changes[cut, OVER_LINE] += sign * lines[cut, PER_HIT]
            hits, steps = hits & (hits - ONE), steps + 2
        while misses:
            position = lowest_bit(misses)
            cut = word * 64 + position
            sign = np.float32(2 * bit(after[half + word], position) - 1)
            matches.changes[cut, OVER_LINE] -= sign * lines[cut, PER_MISS]
            misses, steps = misses & (misses - ONE), steps + 2
    return steps


@inline
def tally_decision(
    matches: Matches, labelling: Labelling, row: int, before: Bits, after: Bits, match: Bits
) -> int:
    """Note that a row gains or loses a sure decision, which lowers z where the row is no hit."""
    column = matches.decision
    sign = int(width(labelling, after, column) == 1) - int(width(labelling, before, column) == 1)
    if not sign:
        return 0
    label = after if sign > 0 else before
    first = labelling.first_word[column]
    while not label[first]:
        first += 1
    single = matches.single[labelling.first_descriptor[first] + lowest_bit(label[first])]
    others, lines = matches.cached[_match_others(matches, row)], matches.penalties.lines
    for word in range(len(match) // 2):
        rest = single[word] & ~(match[word] & others[word])
        while rest:
            cut = word * 64 + lowest_bit(rest)
            if cut < len(lines):
                matches.changed[word] |= rest & ~(rest - ONE)
                matches.changes[cut, OVER_LINE] -= sign * lines[cut, PER_DECIDED]
            rest &= rest - ONE
    return len(lines)


@inline
def added_penalty(matches: Matches) -> float:
    lines, changes, total = matches.penalties.lines, matches.changes, 0.0
    for word in range(len(matches.changed)):
        rest = matches.changed[word]
        while rest:
            cut = word * 64 + lowest_bit(rest)
            support, line = lines[cut, OVER_SUPPORT], lines[cut, OVER_LINE]
            after = min(support + changes[cut, OVER_SUPPORT], line + changes[cut, OVER_LINE])
            total += float(penalty_rise(matches.penalties, cut, min(support, line), after))
            rest &= rest - ONE
    return total


@inline
def finish_changes(matches: Matches, commit: bool) -> None:
    for word in range(len(matches.changed)):
        while matches.changed[word]:
            cut = word * 64 + lowest_bit(matches.changed[word])
            for way in (OVER_SUPPORT, OVER_LINE):
                if commit:
                    matches.penalties.lines[cut, way] += matches.changes[cut, way]
                matches.changes[cut, way] = 0
            matches.changed[word] &= matches.changed[word] - ONE
