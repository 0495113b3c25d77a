"""What a raw column looks like: its heading's words, its counts, and its values as amounts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dilute.preparation.bins import DATE_NOTATIONS, parse_values
from dilute.preparation.numbers import units
from dilute.preparation.recoding import count_values
from dilute.tables.cells import BLANK
from mining.compiled import Floats, Ints
from mining.table import Column

FEW = 12  # up to this many values are a scale or a list of categories

_SAMPLE = 500
_LEAST_PARSED = 0.8
_MOST_WORDS_AMONG_NUMBERS = 6  # such as NA, none and refused


@dataclass(frozen=True, eq=False)
class Measure:
    """A column's values as numbers or days, NaN where a value is neither."""

    notation: str
    values: Floats
    rival: str | None  # another notation that fits as well, and gives other values

    @property
    def is_date(self) -> bool:
        return self.notation in DATE_NOTATIONS


@dataclass(frozen=True, eq=False)
class Profile:
    """A raw column under inspection. `notation` is the user's, if any."""

    column: Column
    notation: str | None = None

    @cached_property
    def words(self) -> list[str]:
        """The heading's words: `customerID_2` has `customer` and `id`."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", self.column.name)
        return re.findall(r"[^\W\d_]+", spaced.replace("#", " number ").lower())

    @cached_property
    def counts(self) -> Ints:
        return count_values(self.column)

    @cached_property
    def filled(self) -> Ints:
        """The values that some row has, but for the blank."""
        used = np.flatnonzero(self.counts)
        domain = self.column.domain
        return np.asarray(used[used != domain.index(BLANK)] if BLANK in domain else used)

    @cached_property
    def sample(self) -> list[str]:
        """Some hundreds of the filled values, evenly spread."""
        stride = len(self.filled) // _SAMPLE + 1
        return [self.column.domain[index] for index in self.filled[::stride]]

    def share_matching(self, pattern: str) -> float:
        """The share of values that are wholly of this shape."""
        matches = sum(bool(re.fullmatch(pattern, text[:300])) for text in self.sample)
        return matches / max(len(self.sample), 1)

    @cached_property
    def measure(self) -> Measure | None:
        """The values as amounts, if all but a few are numbers, or dates."""
        texts = [text for text in self.sample if re.search(r"\d", text)]
        words = len(self.sample) - len(texts)
        if not self.notation and words > max(_MOST_WORDS_AMONG_NUMBERS, len(texts) / 4):
            return None
        for pair in [(self.notation,)] if self.notation else _likely_notations(texts):
            if max(_parsed_share(texts, n) for n in pair) >= _LEAST_PARSED or self.notation:
                return self._best_measure(pair, texts)
        return None

    def _best_measure(self, notations: tuple[str, ...], texts: list[str]) -> Measure | None:
        """Read by the notation that fits the most values, the first on a tie."""
        readings = {n: parse_values(self.column.domain, n) for n in notations}
        misfits = {n: int(np.isnan(values).sum()) for n, values in readings.items()}
        best = min(notations, key=misfits.__getitem__)
        is_number = not self.notation and best not in DATE_NOTATIONS
        if is_number and len(units(texts, decimal_comma=best == "decimal-comma")) > 1:
            return None
        rivals = [
            n
            for n in notations
            if misfits[n] == misfits[best] and not np.array_equal(readings[n], readings[best], True)
        ]
        return Measure(best, readings[best], rivals[0] if rivals else None)


def _likely_notations(texts: list[str]) -> list[tuple[str, ...]]:
    """Groups of rival notations, in the order to try them."""
    if not texts:
        return []
    has_comma = any("," in text or text.count(".") > 1 for text in texts)
    numbers = ("decimal-point", "decimal-comma") if has_comma else ("decimal-point",)
    has_slash = any("/" in text for text in texts)
    dates = DATE_NOTATIONS[::-1] if has_slash else DATE_NOTATIONS
    # Dates come first, since 19840131 would pass for a number.
    could_be_dates = sum(len(text) > 5 for text in texts) >= _LEAST_PARSED * len(texts)
    return [dates, numbers] if could_be_dates else [numbers]


def _parsed_share(texts: list[str], notation: str) -> float:
    return float(np.isfinite(parse_values(texts, notation)).sum()) / max(len(texts), 1)
