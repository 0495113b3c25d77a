"""Pairing released rows one to one with original rows that they contain."""

import numpy as np

from dilute.releases.matching import match
from dilute.releases.rows import contained, row_bits, sorted_rows
from dilute.releases.trie import NO_ROW, build_trie
from mining.compiled import Bits, Floats, Ints
from mining.table import Column, Table

_SHUFFLE_ROUNDS, _SHUFFLED_ROWS = 20, 3_000_000  # fewer rounds on long tables


def pair_rows(
    original: Table, release: Table, rng: np.random.Generator | None = None
) -> Ints | None:
    """The original row of each released row, or None if they do not pair off.

    The tables have the same columns and domains. Rows that pair off as they stand are left so.
    Otherwise there are usually many pairings, and `rng` draws one of them.
    """
    if len(original) != len(release):
        return None
    partners = pair_most(original, release, rng)
    return None if (partners == NO_ROW).any() else partners


def pair_most(original: Table, release: Table, rng: np.random.Generator | None = None) -> Ints:
    """Like `pair_rows`, with NO_ROW for as few released rows as possible."""
    inner, outer = row_bits(original), row_bits(release)
    if len(inner) == len(outer) and contained(inner, outer).all():
        return np.arange(len(outer))
    keys = _keys(original, release)
    order = sorted_rows(keys)
    narrowest_first = np.argsort(_log_shares(original, release), kind="stable")
    found = match(build_trie([key[order] for key in keys], inner[order]), outer[narrowest_first])
    partners = np.empty(len(outer), np.int64)
    partners[narrowest_first] = np.where(found == NO_ROW, NO_ROW, order[found])
    if rng is not None and len(inner) == len(outer) and (found != NO_ROW).all():
        return _shuffle(partners, keys, inner, outer, rng)
    return partners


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
