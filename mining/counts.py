"""Best-case and worst-case counts of implications."""

import numpy as np

from mining.blocks import NONE, Blocks
from mining.compiled import Bits, Codes, Ints, kernel, leaf, popcount

# The columns of an array of counts. In the worst case, `inf` and `sup` change places.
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
    kind, harsh = (blocks.inf, blocks.sup) if worst else (blocks.sup, blocks.inf)
    return _count(kind, harsh, np.ascontiguousarray(implications, np.int32), z, least_hits)


def count_matches(blocks: Blocks, implications: Codes, *, worst: bool = False) -> Ints:
    """How many rows may match each condition or, in the worst case, surely do."""
    kind = blocks.inf if worst else blocks.sup
    counts = _count(kind, kind, np.ascontiguousarray(implications, np.int32), False, 0)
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
def _match_prefix(kind: Bits, harsh: Bits, prefix: Codes, z: bool, rows: Bits) -> None:
    """Fill `rows` with the hits, the misses and, for `z`, the kind and harsh matches."""
    decided, condition, nobody = kind[prefix[0]], prefix[1:], rows[4]
    for case in range(4 if z else 2):
        bits, start = harsh if case % 2 else kind, decided if case < 2 else nobody
        _intersect(bits, condition, start, case > 0, rows[case])


@leaf
def _count_for_z(kind: Bits, harsh: Bits, decision: int, last: int, rows: Bits, out: Ints) -> None:
    elsewhere = free = 0
    for word in range(rows.shape[1]):
        kindly, harshly = rows[2, word] & kind[last, word], rows[3, word] & harsh[last, word]
        elsewhere += popcount(harsh[decision, word] & ~kindly)
        free += popcount((kindly ^ harshly) & (kind[decision, word] ^ harsh[decision, word]))
    out[ELSEWHERE], out[FREE] = elsewhere, free


@leaf
def _count_into(
    kind: Bits, harsh: Bits, implications: Codes, z: bool, least_hits: int, rows: Bits, counts: Ints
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
            _match_prefix(kind, harsh, implications[i, :length], z, rows)
        previous_length, last = length, implications[i, length]
        counts[i, HITS] = _common(rows[0], kind[last])
        if counts[i, HITS] >= least_hits:
            counts[i, MISSES] = _common(rows[1], harsh[last])
            if z:
                _count_for_z(kind, harsh, implications[i, 0], last, rows, counts[i])


@kernel
def _count(kind: Bits, harsh: Bits, implications: Codes, z: bool, least_hits: int) -> Ints:
    counts = np.zeros((len(implications), 4), np.int64)
    rows = np.zeros((5, kind.shape[1]), np.uint64)
    _count_into(kind, harsh, implications, z, least_hits, rows, counts)
    return counts
