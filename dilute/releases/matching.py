"""A largest one-to-one matching of outer rows with inner rows that they contain.

In each phase every unmatched outer row grows a tree of alternating paths, until it reaches a free
inner row. The trees take turns, one row at a time, so that none swallows the graph. That graph can
have billions of edges, so it is never built: a trie hands out each inner row once a phase.
"""

from typing import NamedTuple

import numpy as np

from dilute.releases.trie import NO_ROW, Trie, take_row
from mining.compiled import Bits, Codes, leaf


class _Search(NamedTuple):
    outer_of: Codes  # by inner row: its partner
    free: Codes  # inner rows without a partner, as `take_row` keeps them
    unseen: Codes  # those in no tree
    inner_of: Codes  # by outer row, like the rest: its partner
    root: Codes
    parent: Codes
    free_node: Codes  # where its search for a free row goes on
    unseen_node: Codes
    queue: Codes  # a ring


def match(trie: Trie, outer: Bits) -> Codes:
    """Each outer row's inner row, or NO_ROW. Putting the narrowest first is much faster."""
    inner_rows = int(trie.end[0])
    everyone = np.arange(inner_rows + 1, dtype=np.int32)
    search = _Search(
        np.full(inner_rows, NO_ROW, np.int32),
        everyone.copy(),
        everyone.copy(),
        np.full(len(outer), NO_ROW, np.int32),
        *np.zeros((5, len(outer)), np.int32),
    )
    while len(roots := np.flatnonzero(search.inner_of == NO_ROW)):
        search.unseen[:] = everyone
        search.queue[: len(roots)] = search.root[roots] = roots
        search.parent[roots], search.unseen_node[roots] = NO_ROW, 0
        if _grow_trees(trie, outer, search, len(roots)) == 0:
            break
    return search.inner_of


@leaf
def _grow_trees(trie: Trie, outer: Bits, search: _Search, roots: int) -> int:
    """One phase, from the rows in the queue. Returns how many of them found a partner."""
    queue, head, tail, gained = search.queue, 0, roots, 0
    while head < tail:
        row = queue[head % len(queue)]
        head += 1
        if search.inner_of[search.root[row]] != NO_ROW:
            continue
        inner, node = take_row(trie, search.free, outer[row], search.free_node[row])
        search.free_node[row] = node
        if inner != NO_ROW:
            _augment(search, row, inner)
            gained += 1
            continue
        inner, node = take_row(trie, search.unseen, outer[row], search.unseen_node[row])
        search.unseen_node[row] = node
        if inner != NO_ROW:
            child = search.outer_of[inner]
            search.root[child], search.parent[child] = search.root[row], row
            search.unseen_node[child] = 0
            queue[tail % len(queue)], queue[(tail + 1) % len(queue)] = child, row
            tail += 2
    return gained


@leaf
def _augment(search: _Search, row: int, inner: int) -> None:
    """Give `row` a free partner, and pass each former partner up towards the root."""
    while row != NO_ROW:
        search.outer_of[inner] = row
        search.unseen[inner] = max(search.unseen[inner], inner + 1)  # its new partner is in a tree
        search.inner_of[row], inner = inner, search.inner_of[row]
        row = search.parent[row]
