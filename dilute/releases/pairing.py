"""Pairing released rows one to one with original rows that they contain."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from dilute.releases.matching import match
from dilute.releases.rows import contained, row_bits, sorted_rows
from dilute.releases.trie import NO_ROW, Trie, build_trie, next_leaf
from mining.compiled import Bits, Floats, Ints
from mining.table import Column, Table

_SHUFFLE_ROUNDS, _SHUFFLED_ROWS = 20, 3_000_000  # fewer rounds on long tables


class RowPairs:
    """Which original rows each released row contains. The tables have the same domains."""

    def __init__(self, original: Table, release: Table) -> None:
        self.original, self.release = original, release
        self.inner, self.outer = row_bits(original), row_bits(release)

    def pair_most(self, rng: np.random.Generator | None = None) -> Ints:
        """The original row of each released row, with NO_ROW for as few as possible.

        Rows that pair off as they stand are left so. Otherwise there are usually many pairings,
        and `rng` draws one of them.
        """
        inner, outer = self.inner, self.outer
        if len(inner) == len(outer) and contained(inner, outer).all():
            return np.arange(len(outer))
        narrowest_first = np.argsort(_log_shares(self.original, self.release), kind="stable")
        found = match(self.trie, outer[narrowest_first])
        partners = np.empty(len(outer), np.int64)
        partners[narrowest_first] = np.where(found == NO_ROW, NO_ROW, self.order[found])
        if rng is not None and len(inner) == len(outer) and (found != NO_ROW).all():
            return _shuffle(partners, self.keys, inner, outer, rng)
        return partners

    def within(self, row: int) -> Iterator[Ints]:
        """The original rows that a released row contains, in runs of identical ones."""
        trie, node = self.trie, -1
        while (node := next_leaf(trie, self.outer[row], node + 1)) < len(trie.skip):
            yield self.order[trie.start[node] : trie.end[node]]

    @cached_property
    def keys(self) -> list[Ints]:
        return _keys(self.original, self.release)

    @cached_property
    def order(self) -> Ints:
        """The original row at each place in the trie."""
        return sorted_rows(self.keys)

    @cached_property
    def trie(self) -> Trie:
        return build_trie([key[self.order] for key in self.keys], self.inner[self.order])


def pair_rows(
    original: Table, release: Table, rng: np.random.Generator | None = None
) -> Ints | None:
    """The original row of each released row, or None if they do not pair off."""
    if len(original) != len(release):
        return None
    partners = RowPairs(original, release).pair_most(rng)
    return None if (partners == NO_ROW).any() else partners


def _keys(original: Table, release: Table) -> list[Ints]:
    """The original's columns as sort keys. Those that rule out the most rows come first."""
    by_share = sorted(original.columns, key=lambda c: _shares(c, release[c.name]).mean())
    return [column.codes.astype(np.int64) + 1 for column in by_share]


def _log_shares(original: Table, release: Table) -> Floats:
    """For each released row, about what share of original rows it contains, as a logarithm."""
    total = np.zeros(len(release))
    for column in original.columns:
        total += np.log(_shares(column, release[column.name]))
    return total


def _shares(original: Column, released: Column) -> Floats:
    """For each released cell, about what share of the original's cells it contains."""
    counts = np.bincount(original.codes[original.single], minlength=len(original.domain))
    by_code = np.concatenate([counts, released.sets @ counts, [(~original.known).sum()]])
    return np.asarray((by_code + 1) / len(original))[released.codes]


def _shuffle(
    partners: Ints, keys: list[Ints], inner: Bits, outer: Bits, rng: np.random.Generator
) -> Ints:
    """Swap partners between similar rows, to wear off the matching's taste for low values."""
    owners = np.argsort(partners)
    for _ in range(int(np.clip(_SHUFFLED_ROWS // len(partners), 3, _SHUFFLE_ROUNDS))):
        order = sorted_rows(keys[k] for k in rng.permutation(len(keys)))
        for distance in (1, 2, 4, 8, 16, 64, 256):
            turned = np.roll(order, rng.integers(len(order)))
            usable = len(turned) - len(turned) % (2 * distance)
            first, second = (
                turned[:usable].reshape(-1, 2, distance).transpose(1, 0, 2).reshape(2, -1)
            )
            swap = contained(inner[first], outer[owners[second]])
            swap &= contained(inner[second], outer[owners[first]]) & (rng.random(len(first)) < 0.8)
            first, second = first[swap], second[swap]
            owners[first], owners[second] = owners[second], owners[first]
    return np.argsort(owners)
