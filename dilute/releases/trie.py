"""An index that finds the rows which a row of sets contains, without listing every pair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dilute.releases.rows import sorted_rows
from mining.compiled import Bits, Codes, Ints, inline, leaf

NO_ROW = -1


class Trie(NamedTuple):
    """Runs of sorted rows that agree in their first columns, parents before their children.

    A node covers the rows from `start` up to `end`, which all have the bits of `common`. `skip` is
    the node after its descendants. The rows of a leaf are identical.
    """

    start: Codes
    end: Codes
    skip: Codes
    common: Bits


class RowIndex(NamedTuple):
    """A trie, and the row at each of its places."""

    trie: Trie
    order: Ints

    @classmethod
    def of(cls, keys: Sequence[Ints], bits: Bits) -> RowIndex:
        """Rows that agree in all `keys` must have the same bits."""
        order = sorted_rows(keys)
        return cls(_build_trie([key[order] for key in keys], bits[order]), order)

    def runs_within(self, outer: Bits) -> Iterator[Ints]:
        """The rows that have no bit outside `outer`, in runs of identical ones."""
        trie, node = self.trie, -1
        while (node := _next_leaf(trie.skip, trie.common, outer, node + 1)) < len(trie.skip):
            yield self.order[trie.start[node] : trie.end[node]]


def _build_trie(keys: Sequence[Ints], bits: Bits) -> Trie:
    """The trie of rows that are sorted by `keys`."""
    rows = len(bits)
    begins = np.zeros(rows, np.bool_)
    begins[0] = True
    spans, commons = [np.array([rows])], [np.bitwise_and.reduce(bits, keepdims=True)]
    for key in keys:
        earlier = np.append(begins, True)
        begins[1:] |= key[1:] != key[:-1]
        start = np.flatnonzero(begins)
        end = np.append(start[1:], rows)
        new = ~(earlier[start] & earlier[end])  # an only child would repeat its parent
        spans.append(start[new] * (rows + 1) + end[new])
        commons.append(np.bitwise_and.reduceat(bits, start)[new])
    start, end = np.divmod(np.concatenate(spans), rows + 1)
    order = np.argsort(start, kind="stable")
    links = np.array(
        [start[order], end[order], np.searchsorted(start[order], end[order])], np.int32
    )
    return Trie(links[0], links[1], links[2], np.concatenate(commons)[order])


@leaf
def take_row(trie: Trie, left: Codes, outer: Bits, node: int) -> tuple[int, int]:
    """Remove from `left` the next row within `outer`: that row or NO_ROW, and where to go on.

    `left` is a union-find whose roots are the rows not yet taken, and one past the last.
    """
    while node < len(trie.skip):
        if _is_outside(trie.common, node, outer):
            node = trie.skip[node]
            continue
        row = trie.start[node]
        while left[row] != row:
            left[row] = left[left[row]]
            row = left[row]
        if row >= trie.end[node]:
            node = trie.skip[node]
        elif trie.skip[node] > node + 1:
            node += 1
        else:
            left[row] = row + 1
            return row, node
    return NO_ROW, node


@leaf
def _next_leaf(skip: Codes, common: Bits, outer: Bits, node: int) -> int:
    """The first leaf from `node` on whose rows are within `outer`, or else the number of nodes."""
    while node < len(skip):
        if _is_outside(common, node, outer):
            node = skip[node]
        elif skip[node] > node + 1:
            node += 1
        else:
            break
    return node


@inline
def _is_outside(common: Bits, node: int, outer: Bits) -> bool:
    outside = np.uint64(0)
    for word in range(len(outer)):
        outside |= common[node, word] & ~outer[word]
    return bool(outside)
