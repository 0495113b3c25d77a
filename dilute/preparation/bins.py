"""Notations and bins of numbers or dates, as the public recipe describes them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilute.options.preparing import NOTATIONS
from dilute.preparation.dates import LANGUAGES, USUAL_LAST_YEAR, parse_dates
from dilute.preparation.numbers import parse_numbers
from mining.compiled import Floats, Ints

DATE_NOTATIONS = ("day-first", "month-first")


@dataclass(frozen=True)
class Notation:
    """How a column writes its amounts.

    Manifests of format 1 state only the name, so what the defaults read must never change.
    """

    name: str
    language: str | None = None  # of the months, unless they are plain English
    last_year: int = USUAL_LAST_YEAR  # that two digits can stand for

    def __post_init__(self) -> None:
        if self.name not in NOTATIONS or self.language not in (None, *LANGUAGES):
            raise ValueError("bins need a known notation and language")

    @property
    def is_date(self) -> bool:
        return self.name in DATE_NOTATIONS

    def parse(self, texts: Sequence[str]) -> Floats:
        """Each text as a number, or as a date in days since 1970. NaN where it is neither."""
        if self.is_date:
            return parse_dates(texts, self.name == "day-first", self.language, self.last_year)
        return parse_numbers(texts, decimal_comma=self.name == "decimal-comma")

    def write(self, amounts: Sequence[float]) -> list[str] | list[float]:
        """Amounts as JSON and the option `edges` take them."""
        if self.is_date:
            return [str(np.datetime64(int(amount), "D")) for amount in amounts]
        return [int(amount) if amount.is_integer() else amount for amount in amounts]

    def read(self, written: Sequence[str | float]) -> tuple[float, ...]:
        """The inverse of `write`."""
        amounts = np.array(written, "datetime64[D]" if self.is_date else np.float64)
        return tuple(amounts.astype(np.float64).tolist())


@dataclass(frozen=True)
class Bins:
    """Each edge starts a bin, and the outer bins are open.

    `codes` stand for no amount, such as 999 for "never", and join no bin. A code that is too rare
    to name lies at or beyond one of the round `bounds` instead.
    """

    notation: Notation
    edges: tuple[float, ...]
    labels: tuple[str, ...]
    codes: tuple[float, ...] = ()
    bounds: tuple[float | None, float | None] = (None, None)

    def __post_init__(self) -> None:
        if len(self.labels) != len(self.edges) + 1 or not all(np.diff(self.edges) > 0):
            raise ValueError("bins need rising edges, and one more label than edges")

    def without_codes(self, values: Floats) -> Floats:
        """The values, with NaN for those that join no bin."""
        low, high = np.array(self.bounds, np.float64)  # None is NaN, which bounds nothing
        is_code = np.isin(values, self.codes) | (values <= low) | (values >= high)
        return np.where(is_code, np.nan, values)

    def assign(self, values: Floats) -> Ints:
        """Each value's bin, or -1."""
        outside = np.isnan(self.without_codes(values))
        return np.where(outside, -1, np.searchsorted(self.edges, values, side="right"))

    def to_json(self) -> dict[str, Any]:
        """What has its default is left out, as in format 1."""
        notation = self.notation
        stored: dict[str, Any] = {
            "notation": notation.name,
            "edges": notation.write(self.edges),
            "labels": list(self.labels),
            "codes": notation.write(self.codes) if notation.is_date else list(self.codes),
        }
        if notation != Notation(notation.name):
            stored |= {"language": notation.language, "last_year": notation.last_year}
        if self.bounds != (None, None):
            stored["bounds"] = list(self.bounds)
        return stored

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Bins:
        last_year = int(stored.get("last_year", USUAL_LAST_YEAR))
        notation = Notation(stored["notation"], stored.get("language"), last_year)
        low, high = (b if b is None else float(b) for b in stored.get("bounds", (None, None)))
        edges, codes = notation.read(stored["edges"]), notation.read(stored["codes"])
        return cls(notation, edges, tuple(map(str, stored["labels"])), codes, (low, high))
