"""Whether a column of numbers or dates is binned, and how."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dilute.errors import InputError
from dilute.preparation.bins import Bins, parse_values
from dilute.preparation.edges import date_grid, number_grid, round_edges
from dilute.preparation.labels import date_labels, joined_labels, number_labels, spell
from dilute.preparation.profile import FEW, Measure, Profile
from mining.compiled import Floats, Ints

_BIRTH = {"birth", "birthday", "birthdate", "born", "dob", "dateofbirth"}
_YEARS = {"year", "yr", "date", *_BIRTH}
_SENTINEL = r"-?9{2,}[78]?|-[1-9]|-?8{3,}|-?7{3,}"
_LEAST_SENTINEL_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Amounts:
    """A column's distinct numbers or dates, rising, and how many rows have each."""

    profile: Profile
    measure: Measure
    values: Floats
    counts: Ints
    codes: tuple[float, ...]

    @classmethod
    def of(cls, profile: Profile, measure: Measure, min_count: int) -> Amounts:
        used = np.isfinite(measure.values) & (profile.counts > 0)
        values, index = np.unique(measure.values[used], return_inverse=True)
        counts = np.bincount(index, profile.counts[used]).astype(np.int64)
        least = max(min_count, 2, _LEAST_SENTINEL_SHARE * counts.sum())
        common = set(values[counts >= least].tolist())
        codes = () if measure.is_date else tuple(v for v in _sentinels(values) if v in common)
        real = ~np.isin(values, codes)
        return cls(profile, measure, values[real], counts[real], codes)

    @property
    def whole(self) -> bool:
        return bool((self.values % 1 == 0).all())

    @property
    def are_many(self) -> bool:
        """Too many to list: more than a scale has or, in a small table, nearly one to a row."""
        is_scale = self.whole and bool((np.abs(self.values) <= FEW).all())
        is_personal = len(self.values) > self.counts.sum() / 2 and not is_scale
        is_birth = self.measure.is_date and bool(_BIRTH.intersection(self.profile.words))
        return len(self.values) > FEW or is_personal or is_birth

    @property
    def has_variants(self) -> bool:
        """Is one amount written in several ways, such as 1 and 1.0, or a day with its times?"""
        written = np.isfinite(self.measure.values[self.profile.filled]).sum()
        return bool(written > len(self.values) + len(self.codes))

    def in_round_bins(self, bins: int, least: int) -> Bins:
        if len(self.values) < 2:
            return self._with_edges([])
        is_date = self.measure.is_date
        grid = date_grid(self.values) if is_date else number_grid(self.values, bins)
        return self._with_edges(round_edges(self.values, self.counts, bins, max(least, 2), grid))

    def in_given_bins(self, written: Sequence[str]) -> Bins:
        notation = self.measure.notation if self.measure.is_date else "decimal-point"
        if self.measure.is_date:
            written = [f"{text}-01" if re.fullmatch(r"\d{4}", text) else text for text in written]
        edges = parse_values(written, notation)
        if not (len(edges) and np.isfinite(edges).all() and (np.diff(edges) > 0).all()):
            example = "1980,2000-07-01" if self.measure.is_date else "18,40,65"
            name = self.profile.column.name
            raise InputError(f"--edges of {name!r} must be a rising list, such as {example}")
        return self._with_edges(edges.tolist())

    def with_rare_joined(self, min_count: int) -> Bins:
        """A bin for each common value. A rare one joins the bin below it, or else the first."""
        common = self.values[self.counts >= min_count]
        if not len(common):
            return self.in_round_bins(2, min_count)
        sizes = np.bincount(np.searchsorted(common[1:], self.values, side="right"))
        is_date = self.measure.is_date
        heads = [str(np.datetime64(int(v), "D")) if is_date else spell(v) for v in common]
        labels = joined_labels(heads, (sizes > 1).tolist(), is_date)
        return Bins(self.measure.notation, tuple(common[1:].tolist()), labels, self.codes)

    def _with_edges(self, edges: list[float]) -> Bins:
        if self.measure.is_date:
            labels = date_labels(edges)
        else:
            years = bool(_YEARS.intersection(self.profile.words)) and min(edges, default=0) > 1000
            labels = number_labels(edges, whole=self.whole, years=years)
        return Bins(self.measure.notation, tuple(edges), labels, self.codes)


def _sentinels(values: Floats) -> list[float]:
    """Outermost values such as 999 or -1, set so far from the rest that they must be codes."""

    def is_code(value: float) -> bool:
        return bool(re.fullmatch(_SENTINEL, spell(value)))

    low, high = 0, len(values)
    while low < high and values[low] < 0 and is_code(values[low]):
        low += 1
    while low < high and is_code(values[high - 1]):
        high -= 1
    if high - low < 2:
        return []
    least, greatest = values[low], values[high - 1]
    span = greatest - least
    # Negative numbers that run on to -1 are a scale, not codes.
    is_run = low > 1 and values[low - 1] == -1 and least == 0 and high - low <= FEW
    below = [v for v in values[:low] if (least >= 0 and not is_run) or least - v > span]
    above = [v for v in values[high:] if v - greatest > span]
    return [float(v) for v in (*below, *above)]
