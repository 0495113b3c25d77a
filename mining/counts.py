"""Best-case and worst-case counts of implications."""

import numpy as np

from mining.blocks import NONE, Blocks
from mining.compiled import Bits, Codes, Ints, kernel, leaf, popcount

# The columns of an array of counts. At best a hit needs `sup` and a miss `inf`. In the worst case
# they change places, so kernels take them as `for_hits` and `for_misses`.
HITS = 0  # sup C and sup d
MISSES = 1  # inf C, not sup d
ELSEWHERE = 2  # inf d, not sup C
FREE = 3  # unsure in both C and d


def count(
    blocks: Blocks, implications: Codes, *, worst: bool = False, z: bool = True, least_hits: int = 0
) -> Ints:
    """One row of counts for each implication, fastest when they are sorted.

    Without `z`, the two counts that only the z-test needs stay 0. So do all but the hits of an
    implication with fewer than `least_hits`.
    """
    for_hits, for_misses = (blocks.inf, blocks.sup) if worst else (blocks.sup, blocks.inf)
    return _count(for_hits, for_misses, np.ascontiguousarray(implications, np.int32), z, least_hits)


def count_matches(blocks: Blocks, implications: Codes, *, worst: bool = False) -> Ints:
    """How many rows may match each condition or, in the worst case, surely do."""
    for_hits = blocks.inf if worst else blocks.sup
    counts = _count(for_hits, for_hits, np.ascontiguousarray(implications, np.int32), False, 0)
    return counts[:, HITS] + counts[:, MISSES]


def count_rows(bits: Bits) -> Ints:
    """The size of each bit set."""
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.int64))


@leaf
def _common(first: Bits, second: Bits) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total


@leaf
def _intersect(bits: Bits, condition: Codes, start: Bits, negate: bool, rows: Bits) -> None:
    """Fill `rows` with those in `start`, or those not in it, that match the condition."""
    flip = ~np.uint64(0) if negate else np.uint64(0)
    if len(condition) == 0:
        for word in range(len(rows)):
            rows[word] = start[word] ^ flip
        return
    # One pass does for the usual prefix, which has one or two descriptors.
    first, last = bits[condition[0]], bits[condition[-1]]
    for word in range(len(rows)):
        rows[word] = (start[word] ^ flip) & first[word] & last[word]
    for position in range(1, len(condition) - 1):
        middle = bits[condition[position]]
        for word in range(len(rows)):
            rows[word] &= middle[word]


@leaf
def _match_prefix(for_hits: Bits, for_misses: Bits, prefix: Codes, z: bool, rows: Bits) -> None:
    """Fill `rows` with the hits, the misses and, for `z`, the rows that match for each."""
    decided, condition, nobody = for_hits[prefix[0]], prefix[1:], rows[4]
    for case in range(4 if z else 2):
        bits, start = for_misses if case % 2 else for_hits, decided if case < 2 else nobody
        _intersect(bits, condition, start, case > 0, rows[case])


@leaf
def _count_for_z(
    for_hits: Bits, for_misses: Bits, decision: int, last: int, rows: Bits, out: Ints
) -> None:
    elsewhere = free = 0
    for word in range(rows.shape[1]):
        hit_matches, miss_matches = (
            rows[2, word] & for_hits[last, word],
            rows[3, word] & for_misses[last, word],
        )
        elsewhere += popcount(for_misses[decision, word] & ~hit_matches)
        free += popcount(
            (hit_matches ^ miss_matches) & (for_hits[decision, word] ^ for_misses[decision, word])
        )
    out[ELSEWHERE], out[FREE] = elsewhere, free


@leaf
def _count_into(
    for_hits: Bits,
    for_misses: Bits,
    implications: Codes,
    z: bool,
    least_hits: int,
    rows: Bits,
    counts: Ints,
) -> None:
    previous_length = 0
    for i in range(len(implications)):
        length = implications.shape[1] - 1
        while implications[i, length] == NONE:
            length -= 1
        same_prefix = length == previous_length
        for position in range(length if same_prefix else 0):
            same_prefix &= implications[i, position] == implications[i - 1, position]
        if not same_prefix:
            _match_prefix(for_hits, for_misses, implications[i, :length], z, rows)
        previous_length, last = length, implications[i, length]
        counts[i, HITS] = _common(rows[0], for_hits[last])
        if counts[i, HITS] >= least_hits:
            counts[i, MISSES] = _common(rows[1], for_misses[last])
            if z:
                _count_for_z(for_hits, for_misses, implications[i, 0], last, rows, counts[i])


@kernel
def _count(for_hits: Bits, for_misses: Bits, implications: Codes, z: bool, least_hits: int) -> Ints:
    counts = np.zeros((len(implications), 4), np.int64)
    rows = np.zeros((5, for_hits.shape[1]), np.uint64)
    _count_into(for_hits, for_misses, implications, z, least_hits, rows, counts)
    return counts
