"""Whether a column of numbers or dates is binned, and how."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dilute.errors import InputError, named
from dilute.preparation.bins import Bins, Notation
from dilute.preparation.edges import SHORT_PERIOD, date_grid, number_grid, round_edges
from dilute.preparation.labels import date_labels, joined_labels, number_labels, spell
from dilute.preparation.missing import real_range, round_bound
from dilute.preparation.profile import FEW, Profile, Quantities
from dilute.preparation.recoding import count_people, recode
from mining.compiled import Floats, Ints

_YEARS = {"year", "yr", "date"}
_COMMON_CODE_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Amounts:
    """A column's distinct numbers or dates, rising, and how many people have each."""

    profile: Profile
    measure: Quantities
    values: Floats
    counts: Ints
    outline: Bins  # the notation and the codes, with no edges yet
    distinct: int  # with the codes

    @classmethod
    def of(cls, profile: Profile, measure: Quantities, min_count: int) -> Amounts:
        used = np.isfinite(measure.values) & (profile.counts > 0)
        places = np.full(len(used), -1)
        values, places[used] = np.unique(measure.values[used], return_inverse=True)
        counts = _count(profile, places, len(values))
        common = max(min_count, 2, _COMMON_CODE_SHARE * counts.sum())
        start, stop = real_range(values, counts, common, measure.is_date)
        is_code = np.ones(len(values), np.bool_)
        is_code[start:stop] = False
        rare = is_code & (counts < max(min_count, 2))
        low = round_bound(values[start], values[start - 1]) if rare[:start].any() else None
        high = round_bound(values[stop - 1], values[stop]) if rare[stop:].any() else None
        codes = tuple(values[is_code & ~rare].tolist())
        outline = Bins(measure.notation, (), ("",), codes, (low, high))
        return cls(profile, measure, values[~is_code], counts[~is_code], outline, len(values))

    @property
    def whole(self) -> bool:
        return bool((self.values % 1 == 0).all())

    @property
    def are_many(self) -> bool:
        """Too many to list: more than a scale has or, in a small table, nearly one to a person."""
        is_scale = self.whole and bool((np.abs(self.values) <= FEW).all())
        is_personal = len(self.values) > self.counts.sum() / 2 and not is_scale
        return len(self.values) > FEW or is_personal or self._may_be_birth_dates

    @property
    def _may_be_birth_dates(self) -> bool:
        """Exact days, far apart, are somebody's own however often they repeat."""
        if not self.measure.is_date:
            return False
        days = self.values.astype(np.int64).astype("datetime64[D]")
        are_exact = (days != days.astype("datetime64[M]")).any()
        return self.profile.is_of_birth or bool(are_exact and np.ptp(self.values) > SHORT_PERIOD)

    @property
    def has_variants(self) -> bool:
        """Is one amount written in several ways, such as 1 and 1.0, or a day with its times?"""
        return bool(np.isfinite(self.measure.values[self.profile.filled]).sum() > self.distinct)

    def in_round_bins(self, bins: int, least: int) -> Bins:
        if len(self.values) < 2:
            return self._with_edges([])
        is_date, least = self.measure.is_date, max(least, 2)
        grid = date_grid(self.values) if is_date else number_grid(self.values, bins)
        edges = round_edges(self.values, self.counts, bins, least, grid)
        # One person's many amounts can fill a bin.
        while edges and (people := self._people_in(self._with_edges(edges))).min() < least:
            del edges[max(int(people.argmin()) - 1, 0)]
        return self._with_edges(edges) if edges else self._around_commonest(least)

    def in_given_bins(self, written: Sequence[str]) -> Bins:
        notation = self.measure.notation if self.measure.is_date else Notation("decimal-point")
        if self.measure.is_date:
            written = [f"{text}-01" if re.fullmatch(r"\d{4}", text) else text for text in written]
        edges = notation.parse(written)
        if not (len(edges) and np.isfinite(edges).all() and (np.diff(edges) > 0).all()):
            example = "1980,2000-07-01" if self.measure.is_date else "18,40,65"
            name = self.profile.column.name
            raise InputError(
                f"{named('edges')} of {name!r} must be a rising list, such as {example}"
            )
        return self._with_edges(edges.tolist())

    def with_rare_joined(self, min_count: int) -> Bins:
        """A bin for each common value. A rare one joins the bin below it, or else the first."""
        common = self.values[self.counts >= min_count]
        if len(common) < min(2, len(self.values)):
            return self.in_round_bins(2, min_count)
        sizes = np.bincount(np.searchsorted(common[1:], self.values, side="right"))
        is_date = self.measure.is_date
        heads = [str(np.datetime64(int(v), "D")) if is_date else spell(v) for v in common]
        labels = joined_labels(heads, (sizes > 1).tolist(), is_date)
        return replace(self.outline, edges=tuple(common[1:].tolist()), labels=labels)

    def _around_commonest(self, least: int) -> Bins:
        """Where nearly everyone has one number, such as 0: that against the rest."""
        at = int(self.counts.argmax())
        value, following = float(self.values[at]), self.values[at + 1 :]
        if self.measure.is_date or self.counts[at] < least:
            return self._with_edges([])
        gap = float(following[0]) - value if len(following) else 1
        after = value + min(1.0, 10.0 ** math.floor(math.log10(gap)))
        text = spell(value)
        choices = (
            ((value, after), (f"under {text}", text, f"over {text}")),
            ((after,), (f"{text} or less" if at else text, f"over {text}")),
            ((value,), (f"under {text}", f"{text} or more" if len(following) else text)),
        )
        for edges, labels in choices if after > value else ():
            bins = replace(self.outline, edges=edges, labels=labels)
            if self._people_in(bins).min() >= least:
                return bins
        return self._with_edges([])

    def _people_in(self, bins: Bins) -> Ints:
        return _count(self.profile, bins.assign(self.measure.values), len(bins.labels))

    def _with_edges(self, edges: list[float]) -> Bins:
        if self.measure.is_date:
            labels = date_labels(edges)
        else:
            is_time = self.profile.is_of_birth or bool(_YEARS.intersection(self.profile.words))
            years = is_time and min(edges, default=0) > 1000
            labels = number_labels(edges, whole=self.whole, years=years)
        return replace(self.outline, edges=tuple(edges), labels=labels)


def _count(profile: Profile, places: Ints, size: int) -> Ints:
    """How many people are in each place, given the place of each of the column's values, or -1."""
    if profile.people is None:
        return np.bincount(places + 1, profile.counts, size + 1)[1:].astype(np.int64)
    return count_people(recode(profile.column, [""] * size, places), profile.people)
