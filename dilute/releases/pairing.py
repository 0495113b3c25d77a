"""Pairing released rows one to one with original rows that they contain."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from dilute.releases.matching import match
from dilute.releases.rows import contained, row_bits, sorted_rows
from dilute.releases.trie import NO_ROW, RowIndex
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
        widths = _log_shares(self.original, self.release)
        # Rows of about the same width go in the trie's order, which the processor's cache likes.
        bands = (widths - widths.min()).astype(np.int64)
        narrowest_first = sorted_rows([bands, *_codes(self.release, self._columns)])
        found = match(self._originals.trie, outer[narrowest_first])
        partners = np.empty(len(outer), np.int64)
        partners[narrowest_first] = np.where(found == NO_ROW, NO_ROW, self._originals.order[found])
        if rng is not None and len(inner) == len(outer) and (found != NO_ROW).all():
            return _shuffle(partners, self._keys, inner, outer, rng)
        return partners

    def within(self, row: int) -> Iterator[Ints]:
        """The original rows that a released row contains, in runs of identical ones."""
        return self._originals.runs_within(self.outer[row])

    def around(self, original_row: int) -> Iterator[Ints]:
        """The released rows that contain an original row, in runs of identical ones."""
        return self._complements.runs_within(~self.inner[original_row])

    @cached_property
    def _originals(self) -> RowIndex:
        return RowIndex.of(self._keys, self.inner)

    @cached_property
    def _complements(self) -> RowIndex:
        """One set contains another when its complement lies within the other's."""
        return RowIndex.of(_codes(self.release, self._columns), ~self.outer)

    @cached_property
    def _keys(self) -> list[Ints]:
        return _codes(self.original, self._columns)

    @cached_property
    def _columns(self) -> list[str]:
        """First those that rule out the most rows for the fewest branches of a search."""

        def cost(name: str) -> float:
            released = self.release[name]
            branching = np.log(np.where(released.known, released.sizes(), 1)).mean()
            pruning = -np.log(_shares(self.original[name], released)).mean()
            return float(branching / pruning) if pruning > 0 else np.inf

        return sorted(self.original.names, key=cost)


def _codes(table: Table, names: list[str]) -> list[Ints]:
    """Columns as sort keys."""
    return [table[name].codes.astype(np.int64) + 1 for name in names]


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
