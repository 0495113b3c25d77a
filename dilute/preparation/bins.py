"""Bins of numbers or dates, as the public recipe describes them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilute.options.preparing import NOTATIONS
from mining.compiled import Floats, Ints

DATE_NOTATIONS = ("day-first", "month-first")


def parse_values(texts: Sequence[str], notation: str) -> Floats:
    """Each text as a number, or as a date in days since 1970. NaN where it is neither."""
    if notation in DATE_NOTATIONS:
        from dilute.preparation.dates import parse_dates

        return parse_dates(texts, day_first=notation == "day-first")
    from dilute.preparation.numbers import parse_numbers

    return parse_numbers(texts, decimal_comma=notation == "decimal-comma")


@dataclass(frozen=True)
class Bins:
    """Each edge starts a bin, and the outer bins are open.

    `codes` are numbers that stand for no amount, such as 999 for "never". They join no bin.
    """

    notation: str
    edges: tuple[float, ...]
    labels: tuple[str, ...]
    codes: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.notation not in NOTATIONS or len(self.labels) != len(self.edges) + 1:
            raise ValueError("bins need a known notation, and one more label than edges")
        if not all(np.diff(self.edges) > 0):
            raise ValueError("the edges of bins must rise")

    def assign(self, values: Floats) -> Ints:
        """Each value's bin, or -1."""
        outside = np.isnan(values) | np.isin(values, self.codes)
        return np.where(outside, -1, np.searchsorted(self.edges, values, side="right"))

    def written_edges(self) -> list[str] | list[float]:
        """The edges as `--edges` takes them."""
        if self.notation in DATE_NOTATIONS:
            return [str(np.datetime64(int(edge), "D")) for edge in self.edges]
        return [int(edge) if edge.is_integer() else edge for edge in self.edges]

    def to_json(self) -> dict[str, Any]:
        return {
            "notation": self.notation,
            "edges": self.written_edges(),
            "labels": list(self.labels),
            "codes": list(self.codes),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Bins:
        is_date = stored["notation"] in DATE_NOTATIONS
        edges = np.array(stored["edges"], "datetime64[D]" if is_date else np.float64)
        return cls(
            stored["notation"],
            tuple(edges.astype(np.float64).tolist()),
            tuple(map(str, stored["labels"])),
            tuple(map(float, stored["codes"])),
        )
