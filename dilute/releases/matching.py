"""A largest one-to-one matching of outer rows with inner rows that they contain.

This is Pothen and Fan's algorithm: depth-first searches for augmenting paths, which share their
marks within a phase and look ahead for a free row at each step. The graph can have billions of
edges, so it is never built; a trie hands out each inner row at most once a phase.
"""

from typing import NamedTuple

import numpy as np

from dilute.releases.trie import NO_ROW, Trie, take_row
from mining.compiled import Bits, Codes, leaf


class _Search(NamedTuple):
    inner_of: Codes  # by outer row
    outer_of: Codes  # by inner row
    free: Codes  # inner rows without a partner, as `take_row` keeps them
    unseen: Codes  # those that this phase has not visited
    free_node: Codes  # by outer row: where its looking ahead goes on
    path: Codes  # by depth: the outer row
    path_node: Codes  # by depth: where its search goes on


def match(trie: Trie, outer: Bits) -> Codes:
    """Each outer row's inner row, or NO_ROW. Putting the narrowest first is much faster."""
    inner_rows = int(trie.end[0])
    everyone = np.arange(inner_rows + 1, dtype=np.int32)
    inner_of = np.full(len(outer), NO_ROW, np.int32)
    outer_of = np.full(inner_rows, NO_ROW, np.int32)
    search = _Search(
        inner_of, outer_of, everyone.copy(), everyone.copy(), *np.zeros((3, len(outer)), np.int32)
    )
    gained = True
    search.unseen[:] = inner_rows  # so the first phase only looks ahead, which is greedy
    _run_phase(trie, outer, search)
    while gained and (inner_of == NO_ROW).any():
        search.unseen[:] = everyone
        gained = _run_phase(trie, outer, search) > 0
    return inner_of


@leaf
def _run_phase(trie: Trie, outer: Bits, search: _Search) -> int:
    gained = 0
    for root in range(len(outer)):
        if search.inner_of[root] == NO_ROW:
            gained += _augment(trie, outer, search, root)
    return gained


@leaf
def _augment(trie: Trie, outer: Bits, search: _Search, root: int) -> bool:
    path, path_node, depth = search.path, search.path_node, 0
    path[0], path_node[0] = root, 0
    while depth >= 0:
        row = path[depth]
        inner, search.free_node[row] = take_row(
            trie, search.free, outer[row], search.free_node[row]
        )
        if inner != NO_ROW:
            for step in range(depth, -1, -1):
                search.outer_of[inner] = path[step]
                search.inner_of[path[step]], inner = inner, search.inner_of[path[step]]
            return True
        inner, path_node[depth] = take_row(trie, search.unseen, outer[row], path_node[depth])
        if inner == NO_ROW:
            depth -= 1
        else:
            depth += 1
            path[depth], path_node[depth] = search.outer_of[inner], 0
    return False
