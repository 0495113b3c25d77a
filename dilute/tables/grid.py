"""Cells as they stand in a file, before anything is known about headers or values."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilute.tables.cells import trim
from dilute.tables.limits import check_shape

Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Texts:
    """A column of trimmed texts: row i holds `distinct[codes[i]]`. Every text is in some row."""

    distinct: list[str]
    codes: Indices

    @classmethod
    def of(cls, texts: Iterable[str], codes: Indices) -> Texts:
        trimmed = [trim(text) for text in texts]
        if len(set(trimmed)) == len(trimmed):
            return cls(trimmed, codes)
        position = {text: index for index, text in enumerate(dict.fromkeys(trimmed))}
        return cls(list(position), np.array([position[text] for text in trimmed], np.int32)[codes])

    @classmethod
    def among(cls, texts: list[str], codes: Indices) -> Texts:
        """From texts of which the column may use only some."""
        used = cls(texts, codes).take(slice(None))
        return cls.of(used.distinct, used.codes)

    def __getitem__(self, row: int) -> str:
        return self.distinct[int(self.codes[row])]

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.distinct))

    def filled(self) -> NDArray[np.bool_]:
        """Which rows are not blank."""
        blank = self.distinct.index("") if "" in self.distinct else -1
        return np.asarray(self.codes != blank)

    def take(self, rows: Indices | slice) -> Texts:
        codes = self.codes[rows]
        used = np.zeros(len(self.distinct), np.bool_)
        used[codes] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return Texts(list(compress(self.distinct, used.tolist())), renumbered[codes])


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows padded to one width. `widths` has their own, and `lines` where each starts."""

    label: str
    columns: list[Texts]
    lines: Indices
    widths: Indices
    unit: str = "line"

    @classmethod
    def of(cls, label: str, rows: Iterable[tuple[int, Sequence[str]]], unit: str = "line") -> Grid:
        """From numbered rows of any widths."""
        position: dict[str, int] = defaultdict(count().__next__, {})
        blank = position[""]
        cells, lines, widths, widest = array("i"), array("i"), array("i"), 0
        for line, row in rows:
            if len(row) > widest or len(lines) % 4096 == 0:
                widest = max(widest, len(row))
                check_shape(label, len(lines), widest)
            cells.extend(map(position.__getitem__, row))
            lines.append(line)
            widths.append(len(row))
        padded = np.full((len(lines), widest), blank, np.int32)
        padded[np.arange(widest) < np.array(widths)[:, None]] = cells
        texts = list(position)
        columns = [Texts.among(texts, codes) for codes in padded.T]
        return cls(label, columns, np.array(lines), np.array(widths), unit)

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns]

    def filled_cells(self) -> Indices:
        """How many cells of each row are not blank."""
        filled = np.zeros(len(self), np.int32)
        for column in self.columns:
            filled += column.filled()
        return filled

    def place(self, index: int) -> str:
        """Where a row stands, in words."""
        return f"{self.unit} {self.lines[index]} of {self.label}"

    def take(self, rows: Indices | slice) -> Grid:
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows], widths=self.widths[rows])


@dataclass(frozen=True, eq=False)
class TextTable:
    """Named columns of texts, and what was done to find them."""

    columns: dict[str, Texts]
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # the headings of columns that were not read
    sheet_position: int | None = None  # of a sheet that the user chose, counting from 1
    lines: Indices | None = None  # where each row stands in a grid
    hidden: dict[str, Texts] = field(default_factory=dict)  # a sheet's hidden columns
