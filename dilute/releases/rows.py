"""Whole rows as bit sets and as sort keys."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mining.blocks import pack
from mining.compiled import Bits, Flags, Ints
from mining.table import Column, Table


def row_bits(table: Table) -> Bits:
    """Each row with a bit for every member of every cell, so that containment is a subset test.

    Unknown has a bit of its own: it must stay unknown, and nothing else may become so.
    """
    total = sum(len(column.domain) + 1 for column in table.columns)
    words, start = np.zeros((-(-total // 64), len(table)), np.uint64), 0
    for column in table.columns:
        first_word, shift = divmod(start, 64)
        by_code = pack(np.pad(_members_or_unknown(column), ((0, 0), (shift, 0))))
        for word, bits in enumerate(by_code.T, first_word):
            words[word] |= bits[column.codes]
        start += len(column.domain) + 1
    return np.ascontiguousarray(words.T)


def contained(inner: Bits, outer: Bits) -> Flags:
    """Row by row, does `outer` contain `inner`?"""
    return np.asarray(~(inner & ~outer).any(axis=1))


def sorted_rows(keys: Iterable[Ints]) -> Ints:
    """The order of rows by several keys from 0 up, the first deciding first. Ties keep theirs."""
    words: list[Ints] = []
    room = 0
    for key in keys:
        # Packing keys into words makes a wide table need only a sort or two.
        width = int(key.max()).bit_length()
        if not words or width > room:
            words.append(np.zeros(len(key), np.int64))
            room = 63
        words[-1] <<= width
        words[-1] |= key
        room -= width
    return np.lexsort(words[::-1])


def number_groups(table: Table) -> Ints:
    """A number from 0 for each row, which it shares with the rows that are identical to it."""
    words = pd.DataFrame(row_bits(table))
    return np.asarray(words.groupby(list(words), sort=False).ngroup(), np.int64)


def _members_or_unknown(column: Column) -> Flags:
    members = np.pad(column.members_by_code(), ((0, 0), (0, 1)))
    members[-1] = np.arange(members.shape[1]) == len(column.domain)
    return members
