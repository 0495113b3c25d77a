"""Tables whose cells are sets of values."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -1

# A value, a set of values, or None for a cell that is unknown.
Cell = str | Collection[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """One column, with each distinct cell stored once.

    A row's code is `UNKNOWN`, an index into `domain`, or `len(domain)` plus an index into `sets`.
    Each row of `sets` flags two or more values of the domain.
    """

    name: str
    domain: tuple[str, ...]
    codes: NDArray[np.int32]
    sets: NDArray[np.bool_]

    @classmethod
    def plain(cls, name: str, domain: Sequence[str], codes: NDArray[np.integer]) -> Column:
        """A column without sets."""
        no_sets = np.zeros((0, len(domain)), np.bool_)
        return cls(name, tuple(domain), codes.astype(np.int32, copy=False), no_sets)

    @classmethod
    def of(cls, name: str, cells: Iterable[Cell], domain: Sequence[str] | None = None) -> Column:
        """A column of the given cells. By default its domain is their values, sorted."""
        sets = [frozenset([cell] if isinstance(cell, str) else cell or ()) for cell in cells]
        values = tuple(sorted(frozenset[str]().union(*sets)) if domain is None else domain)
        position = {value: index for index, value in enumerate(values)}
        wide = list(dict.fromkeys(cell for cell in sets if len(cell) > 1))
        code = {cell: len(values) + index for index, cell in enumerate(wide)}
        code[frozenset()] = UNKNOWN
        flags = np.zeros((len(wide), len(values)), np.bool_)
        for index, cell in enumerate(wide):
            flags[index, [position[value] for value in cell]] = True
        codes = [position[min(cell)] if len(cell) == 1 else code[cell] for cell in sets]
        return cls(name, values, np.array(codes, np.int32), flags)

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"Column({self.name!r}, {len(self):,} rows)"  # its cells may be private

    @property
    def known(self) -> NDArray[np.bool_]:
        """Which rows are not `?`."""
        return self.codes >= 0

    @property
    def wide(self) -> NDArray[np.bool_]:
        """Which rows hold a set. Unknown cells do not."""
        return self.codes >= len(self.domain)

    @property
    def single(self) -> NDArray[np.bool_]:
        """Which rows hold one value, so that their code is its index."""
        return self.known & ~self.wide

    def members_by_code(self) -> NDArray[np.bool_]:
        """The members of each code, as flags. The last row serves `UNKNOWN`."""
        size = len(self.domain)
        return np.vstack([np.eye(size, dtype=np.bool_), self.sets, np.ones((1, size), np.bool_)])

    def sizes(self) -> NDArray[np.int64]:
        """How many members each row's cell has."""
        size = len(self.domain)
        by_code = np.concatenate([np.ones(size, np.int64), self.sets.sum(axis=1), [size]])
        return np.asarray(by_code[self.codes])

    def cell(self, code: int) -> tuple[str, ...] | None:
        """The values that a code stands for, in the domain's order, or None if unknown."""
        if code == UNKNOWN:
            return None
        if code < len(self.domain):
            return (self.domain[code],)
        return tuple(self.domain[i] for i in np.flatnonzero(self.sets[code - len(self.domain)]))

    def take(self, rows: NDArray[np.integer]) -> Column:
        """The given rows, with the same domain."""
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Columns of equal length."""

    columns: tuple[Column, ...]

    @classmethod
    def of(cls, cells: dict[str, Sequence[Cell]]) -> Table:
        """A table of the given cells, by column name."""
        return cls(tuple(Column.of(name, column) for name, column in cells.items()))

    def __len__(self) -> int:
        return len(self.columns[0])

    def __repr__(self) -> str:
        return f"Table({len(self):,} rows, {len(self.columns):,} columns)"

    def __getitem__(self, name: str) -> Column:
        return {column.name: column for column in self.columns}[name]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def select(self, names: Iterable[str]) -> Table:
        """The named columns, in the given order."""
        return Table(tuple(self[name] for name in names))

    def take(self, rows: NDArray[np.integer]) -> Table:
        """The given rows, with the same domains."""
        return Table(tuple(column.take(rows) for column in self.columns))

    def replacing(self, columns: Iterable[Column]) -> Table:
        """This table with the given columns in place of their namesakes."""
        new = {column.name: column for column in columns}
        return Table(tuple(new.get(column.name, column) for column in self.columns))
