"""Lists of rules, kept as arrays until someone looks at one."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from mining.blocks import NONE, Blocks, unpack
from mining.compiled import Bits, Codes, Flags, Floats, Ints
from mining.figures import Figures
from mining.rule import FIGURES, Estimate, Rule, write_condition
from mining.thresholds import Thresholds

if TYPE_CHECKING:
    import pandas as pd

CONFIRMING_Z = 1.959964  # a two-sided p-value of 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Sequence[Rule]):
    """A sequence of rules. `tested` is how many implications they were chosen from.

    `held_out` holds the same rules scored on other rows, and `notes` says how the table was read.
    `estimates` has the fields of an `Estimate` for each rule, or NaN.
    """

    blocks: Blocks
    implications: Codes
    thresholds: Thresholds
    figures: Figures
    tested: int
    lists_rows: bool = False
    held_out: Rules | None = None
    notes: tuple[str, ...] = ()
    estimates: Floats | None = None

    def __len__(self) -> int:
        return len(self.implications)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Rule | Self:
        if isinstance(index, slice):
            return self.take(index)
        condition, decision = self._words(self.implications[index])
        fields: dict[str, Any] = {k: tuple(v[index].tolist()) for k, v in self._ranges.items()}
        if self.lists_rows:
            fields["rows"] = self._supporters(self.blocks.sup, index)
            fields["sure_rows"] = self._supporters(self.blocks.inf, index)
        if self.held_out is not None:
            fields |= {"held_out": self.held_out[index], "confirmed": bool(self.confirmed[index])}
        if self.estimates is not None and not np.isnan(self.estimates[index, 0]):
            fields["estimate"] = Estimate(*self.estimates[index].tolist())
        return Rule(condition, decision, bool(self.figures.certain[index]), **fields)

    def __repr__(self) -> str:
        shown = [*map(str, self[:10]), *["..."] * (len(self) > 10)]
        return "\n  ".join([f"Rules ({len(self):,})", *shown])

    def take(self, chosen: Ints | slice) -> Self:
        """The chosen rules, in the given order."""
        return replace(
            self,
            implications=self.implications[chosen],
            figures=self.figures.take(chosen),
            held_out=None if self.held_out is None else self.held_out.take(chosen),
            estimates=None if self.estimates is None else self.estimates[chosen],
        )

    def ranked(self) -> Self:
        """The most valid first, by least z. Ties keep their order."""
        return self.take(np.argsort(-self.figures.z[:, 0], kind="stable"))

    @cached_property
    def confirmed(self) -> Flags:
        """Which rules surely reach the z threshold, or else p = 0.05, on the held-out rows."""
        if self.held_out is None:
            raise ValueError("these rules were not scored on held-out rows")
        return self.held_out.figures.z[:, 0] >= float(self.thresholds.min_z or CONFIRMING_Z)

    def to_json(self) -> dict[str, Any]:
        return {
            "decision": self.blocks.columns[-1].name,
            "rows": self.blocks.rows,
            "tested": self.tested,
            "notes": list(self.notes),
            "rules": [rule.to_json() for rule in self],
        }

    def to_frame(self) -> pd.DataFrame:
        """One row per rule, with a `_min` and a `_max` column for each figure."""
        import pandas as pd

        words = [self._words(implication) for implication in self.implications]
        columns: dict[str, Any] = {
            "if": [write_condition(condition) for condition, _ in words],
            "then": [decision for _, decision in words],
        }
        if self.estimates is not None:
            names = (f"estimated_{name}" for name in Estimate._fields)
            columns |= dict(zip(names, self.estimates.T, strict=True))
        columns |= self._figure_columns("")
        if self.held_out is not None:
            columns |= self.held_out._figure_columns("test_") | {"confirmed": self.confirmed}
        if self.lists_rows:
            for name, bits in (("rows", self.blocks.sup), ("sure_rows", self.blocks.inf)):
                columns[name] = [self._supporters(bits, index) for index in range(len(self))]
        return pd.DataFrame(columns)

    def _figure_columns(self, prefix: str) -> dict[str, Any]:
        return {f"{prefix}certain": self.figures.certain} | {
            f"{prefix}{name}_{end}": values
            for name, ranges in self._ranges.items()
            for end, values in zip(("min", "max"), ranges.T, strict=True)
        }

    @cached_property
    def _ranges(self) -> dict[str, Floats]:
        *measured, corrected = FIGURES
        bonferroni = self.figures.p_value * float(min(self.tested, sys.float_info.max))
        ranges = {name: getattr(self.figures, name) for name in measured}
        return ranges | {corrected: bonferroni.clip(max=1)}

    @cached_property
    def _descriptors(self) -> list[tuple[str, str]]:
        return [(column.name, value) for column in self.blocks.columns for value in column.domain]

    def _words(self, implication: Codes) -> tuple[dict[str, str], str]:
        decision, *condition = (self._descriptors[n] for n in implication.tolist() if n != NONE)
        return dict(condition), decision[1]

    def _supporters(self, bits: Bits, index: int) -> tuple[int, ...]:
        implication = self.implications[index]
        hits = np.bitwise_and.reduce(bits[implication[implication != NONE]])
        return tuple((np.flatnonzero(unpack(hits, self.blocks.rows)) + 1).tolist())


def describe(blocks: Blocks, implications: Codes, thresholds: Thresholds) -> Rules:
    """The given implications with their figures, in the given order."""
    figures = Figures.of(blocks, implications, thresholds.cutoffs(blocks.rows))
    *conditions, decisions = (len(column.domain) for column in blocks.columns)
    tested = decisions * count_conditions(conditions, thresholds.max_length)
    return Rules(blocks, implications, thresholds, figures, tested)


def count_conditions(descriptors: Iterable[int], max_length: int | None) -> int:
    """How many conditions there are on columns with the given numbers of descriptors."""
    by_length = [1]
    for size in descriptors:
        by_length = [a + size * b for a, b in zip([*by_length, 0], [0, *by_length], strict=True)]
        by_length = by_length[: max_length and max_length + 1]
    return sum(by_length[1:])
