"""Which columns can hold intervals, and the places where those may end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dilute.api.mine.subject import Subject
from dilute.options.mine import MineOptions
from dilute.preparation.bins import Bins, Notation
from dilute.preparation.choices import Choice, gather_choices
from dilute.preparation.identifiers import holds_codes
from dilute.preparation.profile import Profile
from dilute.preparation.recoding import count_values, recode
from mining.compiled import Floats
from mining.rule import Interval
from mining.table import Column


@dataclass(frozen=True)
class NumberScale:
    """Numbers or dates. `bins` know the codes that stand for no amount, such as 999."""

    notation: Notation
    bins: Bins | None = None

    def locate(self, values: Sequence[str]) -> Floats:
        amounts = self.notation.parse(values)
        return self.bins.without_codes(amounts) if self.bins else amounts


@dataclass(frozen=True)
class Ranks:
    """Labels in a stated order."""

    order: tuple[str, ...]

    def locate(self, values: Sequence[str]) -> Floats:
        rank = {value: index for index, value in enumerate(self.order)}
        return np.array([rank.get(value, np.nan) for value in values], np.float64)


# A scale gives each value its place on a line, or NaN if it is outside the order.
Scale = NumberScale | Ranks


def find_scales(subject: Subject, options: MineOptions) -> dict[str, Scale]:
    """The scale of each numeric or ordered column other than the decision."""
    choices = gather_choices(subject.names_read, options)
    scales = {
        column.name: _find_scale(column, subject, choices[column.name])
        for column in subject.table.columns
        if column.name != subject.decision
    }
    return {name: scale for name, scale in scales.items() if scale is not None}


def line_up(column: Column, scale: Scale, most_ends: int) -> tuple[Column, int]:
    """The column with its ordered values first, and how many those are.

    Past `most_ends`, neighbours are joined into intervals of about equally many rows.
    """
    places = scale.locate(column.domain)
    inside, outside = np.flatnonzero(~np.isnan(places)), np.flatnonzero(np.isnan(places))
    _, spelling, rank = np.unique(places[inside], return_index=True, return_inverse=True)
    firsts = np.arange(len(spelling))
    if len(firsts) > most_ends:
        rows = np.bincount(rank, count_values(column)[inside])
        firsts = np.unique((rows.cumsum() - rows) * most_ends // rows.sum(), return_index=True)[1]
    lasts = np.append(firsts, len(spelling))[1:] - 1
    labels = [
        Interval.between(column.domain[low], column.domain[high])
        for low, high in zip(inside[spelling[firsts]], inside[spelling[lasts]], strict=True)
    ]
    targets = np.empty(len(places), np.int64)
    targets[inside] = np.searchsorted(lasts, rank)
    targets[outside] = len(labels) + np.arange(len(outside))
    return recode(column, [*labels, *(column.domain[i] for i in outside)], targets), len(labels)


def _find_scale(column: Column, subject: Subject, choice: Choice) -> Scale | None:
    recipe = subject.recipe
    if column.name in subject.unbinned:
        bins = recipe.bins[column.name]
        return NumberScale(bins.notation, bins)
    if column.name in recipe.ranked:
        return Ranks(column.domain[: recipe.ranked[column.name]])
    profile = Profile(column, choice.notation)
    if choice.category or choice.hierarchy or not profile.measure or holds_codes(profile):
        return None
    has_middle = np.isfinite(profile.measure.values).sum() > 2
    return NumberScale(profile.measure.notation) if has_middle else None
