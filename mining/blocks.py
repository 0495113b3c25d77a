"""A table as bit sets: for each descriptor, the rows that surely match it and those that may."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mining.compiled import Bits, Codes, Flags, Ints, leaf
from mining.table import Column, Table

NONE = -1  # pads an implication that is shorter than its array is wide


@dataclass(frozen=True, eq=False, repr=False)
class Blocks:
    """The `inf` and `sup` blocks of every descriptor, 64 rows to a word.

    Descriptors are numbered column by column, and the decision is the last column. An
    *implication* is a row of such numbers: its decision, then its condition in rising order,
    then `NONE` as padding.
    """

    columns: tuple[Column, ...]
    inf: Bits
    sup: Bits

    @classmethod
    def of(cls, table: Table, decision: str) -> Blocks:
        columns = (*(c for c in table.columns if c.name != decision), table[decision])
        shape = (sum(len(column.domain) for column in columns), -(-len(table) // 64))
        blocks = cls(columns, np.zeros(shape, np.uint64), np.zeros(shape, np.uint64))
        for index, column in enumerate(columns):
            span = blocks.span(index)
            _fill(np.array(column.codes), np.array(column.sets), blocks.inf[span], blocks.sup[span])
        return blocks

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    @cached_property
    def starts(self) -> Ints:
        """Each column's first descriptor, and then the number of descriptors."""
        return np.cumsum([0, *(len(column.domain) for column in self.columns)], dtype=np.int64)

    @cached_property
    def column_of(self) -> Ints:
        """Each descriptor's column."""
        return np.repeat(np.arange(len(self.columns), dtype=np.int64), np.diff(self.starts))

    def is_ordinary(self) -> bool:
        """Is every cell a single value?"""
        return np.array_equal(self.inf, self.sup)

    def span(self, column: int) -> slice:
        """A column's descriptors."""
        return slice(int(self.starts[column]), int(self.starts[column + 1]))

    def by_column(self, bits: Bits) -> Bits:
        """For each column, the union of its descriptors' bit sets."""
        return np.bitwise_or.reduceat(bits, self.starts[:-1], axis=0)

    def descriptor(self, number: int) -> tuple[str, str]:
        """The column name and value that a number stands for."""
        index = self.column_of[number]
        column = self.columns[index]
        return column.name, column.domain[number - self.starts[index]]


def unpack(bits: Bits, count: int) -> Flags:
    """The first `count` bits of each bit set, as flags."""
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=count, bitorder="little").view(np.bool_)


def pack(flags: Flags) -> Bits:
    """Flags as bit sets, along the last axis."""
    count = flags.shape[-1]
    octets = np.zeros((*flags.shape[:-1], -(-count // 64) * 8), np.uint8)
    octets[..., : -(-count // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return octets.view(np.uint64)


@leaf
def _fill(codes: Codes, sets: Flags, inf: Bits, sup: Bits) -> None:
    size = len(inf)
    for row in range(len(codes)):
        word, bit = row >> 6, np.uint64(1) << np.uint64(row & 63)
        code = 0 if size == 1 else codes[row]  # with one value, even `?` is sure
        if 0 <= code < size:
            inf[code, word] |= bit
            sup[code, word] |= bit
        else:
            for value in range(size):
                if code < 0 or sets[code - size, value]:
                    sup[value, word] |= bit
