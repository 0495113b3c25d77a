"""The terms in which constraints speak to the local search and to CP-SAT, which read the same."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dilute.problem import implications
from dilute.witnesses import Promises
from mining.blocks import Blocks
from mining.compiled import Codes, Flags, Ints

Shape = tuple[int, ...]  # indexes into a column's domain


@dataclass(eq=False)
class Formulation:
    """Each constraint tightens this in turn. Columns go by their place in `original`."""

    original: Blocks
    promises: Promises  # what the public files will tell a reader
    row_need: Ints  # cells that must count as hidden; see `Quotas`
    column_need: Ints
    hidden_first: Flags  # [column]
    kept: Flags  # [column]: never widened
    grouped: Flags  # [column]: widened only by the floor
    min_set: int = 2
    ordered: dict[int, int] = field(default_factory=dict)  # how many leading values are in order
    hierarchies: dict[int, list[Shape]] = field(default_factory=dict)
    certain: Codes = field(default_factory=implications.none)  # rules that must stay certain
    forbids_deducible: bool = False

    @classmethod
    def unconstrained(cls, original: Blocks, promises: Promises) -> Formulation:
        rows, columns = original.rows, len(original.columns)
        needs = np.zeros(rows, np.int64), np.zeros(columns, np.int64)
        return cls(original, promises, *needs, *np.zeros((3, columns), np.bool_))

    def place(self, name: str) -> int:
        return [column.name for column in self.original.columns].index(name)
