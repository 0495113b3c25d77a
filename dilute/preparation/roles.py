"""Each raw column's role: left out, binned, pooled, passed through or kept."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from dilute.errors import InputError, named
from dilute.options.preparing import EVERY_COLUMN, TableOptions
from dilute.preparation.binning import Amounts
from dilute.preparation.bins import Bins
from dilute.preparation.choices import Choice
from dilute.preparation.identifiers import RARE, SMALL_TABLE, holds_codes, why_identifying
from dilute.preparation.profile import Profile
from dilute.preparation.recoding import OTHER, conform, count_people, count_values
from dilute.tables.cells import BLANK
from mining.compiled import Ints
from mining.table import Column

_TINY_TABLE = 20  # rows; up to here nothing is pooled, as little would be left
_LEAST_PEOPLE = 3  # what only one or two have is theirs alone
_MOST_BINS = 5
_MOST_DECISION_BINS = 3  # with more, few conditions predict any one of them


@dataclass(frozen=True, eq=False)
class Role:
    """What became of one raw column. `column` is None if it was left out. Private."""

    name: str
    column: Column | None
    detail: str = ""
    bins: Bins | None = None
    pooled: bool = False
    constant: bool = False

    def __repr__(self) -> str:
        return f"<Role of {self.name!r}: {self.kind}>"

    @property
    def varies(self) -> bool:
        return self.column is not None and not self.constant

    @property
    def kind(self) -> str:
        if self.column is None:
            return "left out"
        if self.constant:
            return "passed through"
        return "binned" if self.bins else "pooled" if self.pooled else "kept"


@dataclass(frozen=True)
class Policy:
    """The settings that hold for every column."""

    as_is: bool
    min_count: int
    bins: int

    @classmethod
    def of(cls, rows: int, options: TableOptions, people: int) -> Policy:
        is_large = rows > SMALL_TABLE and people > _TINY_TABLE
        usual = RARE if is_large else _LEAST_PEOPLE if rows > _TINY_TABLE else 1
        min_count = options.min_count or usual
        bins = dict(options.bins).get(EVERY_COLUMN, min(max(round(rows ** (1 / 3)), 2), _MOST_BINS))
        return cls(options.as_is, min_count, bins)

    def applies(self, choice: Choice) -> bool:
        """Is this column binned and pooled at all?"""
        return not choice.verbatim and (not self.as_is or choice.wants_bins or choice.category)


def assign_role(profile: Profile, choice: Choice, policy: Policy, is_decision: bool) -> Role:
    column = profile.column
    if choice.drop:
        return Role(column.name, None, "as asked")
    if not policy.applies(choice):
        return Role(column.name, column)
    if not choice.wants_release and (reason := why_identifying(profile)):
        return Role(column.name, None, reason)
    if is_decision:
        policy = replace(policy, bins=min(policy.bins, _MOST_DECISION_BINS))
    role = _released(profile, _choose_bins(profile, choice, policy), policy.min_count)
    assert role.column is not None
    domain = role.column.domain
    if (role.pooled or role.bins) and len(domain) <= 2 and not choice.wants_release:
        # Beside `no`, everyone knows what `(other)` is, and beside a blank, `(a number)`.
        others = count_people(role.column, profile.people)[-1 if role.pooled else 0]
        if others < min(_LEAST_PEOPLE, policy.min_count):
            return Role(column.name, None, "only one or two people differ from the rest")
    if len(domain) > 1:
        return role
    detail = "constant" if len(profile.filled) <= 1 else "constant once rare values are merged"
    return replace(role, constant=True, detail=detail)


def _choose_bins(profile: Profile, choice: Choice, policy: Policy) -> Bins | None:
    name, measure = profile.column.name, profile.measure
    amounts = Amounts.of(profile, measure, policy.min_count) if measure else None
    if amounts is None or not len(amounts.values):
        if choice.wants_bins or choice.notation:
            raise InputError(
                f"{name!r} holds neither numbers nor dates, so it cannot be binned; "
                f"check {named('bins')}, {named('edges')} and {named('notation')}"
            )
        return None
    if choice.edges is not None:
        return amounts.in_given_bins(choice.edges)
    if choice.bins is not None:
        return amounts.in_round_bins(choice.bins, policy.min_count)
    if choice.category or choice.hierarchy or holds_codes(profile) or _is_mostly_text(amounts):
        return None
    if amounts.are_many:
        return amounts.in_round_bins(policy.bins, policy.min_count)
    if amounts.counts.min() < policy.min_count or amounts.has_variants:
        return amounts.with_rare_joined(policy.min_count)
    return None


def _is_mostly_text(amounts: Amounts) -> bool:
    """A stray number among words is just another value."""
    words = int(np.isnan(amounts.measure.values[amounts.profile.filled]).sum())
    return words > len(amounts.values)


def _released(profile: Profile, bins: Bins | None, min_count: int) -> Role:
    """The column in its bins, with the other values kept if they are common and else pooled."""
    column, counts = profile.column, profile.counts
    rows = counts if profile.people is None else count_values(column)
    loose = np.flatnonzero(rows)
    binned = None
    if bins and profile.measure:
        binned = bins.assign(profile.measure.values)
        loose = loose[binned[loose] < 0]
    kept = [
        column.domain[index]
        for index in _in_numeric_order(profile, loose)
        if _may_be_named(column.domain[index], int(counts[index]), min_count, bins)
    ]
    pooled = len(loose) - len(kept)
    if not (pooled or bins or column.known.all()):
        kept += [v for v, count in zip(column.domain, rows, strict=True) if not count]
    domain = dict.fromkeys([*(bins.labels if bins else ()), *kept, *[OTHER] * bool(pooled)])
    released = conform(column, tuple(domain), binned, pooled=bool(pooled))
    return Role(column.name, released, _describe(profile, bins, pooled), bins, bool(pooled))


def _may_be_named(value: str, count: int, min_count: int, bins: Bins | None) -> bool:
    # Among bins, a one-off such as "about 47" is someone's number, however small the table.
    is_stray = bins is not None and count == 1 and re.search(r"\d", value)
    return value == BLANK or (count >= min_count and not is_stray)


def _in_numeric_order(profile: Profile, indices: Ints) -> Ints:
    if profile.measure is None:
        return indices
    return indices[np.argsort(profile.measure.values[indices], kind="stable")]


def _describe(profile: Profile, bins: Bins | None, pooled: int) -> str:
    parts = []
    if bins:
        parts.append(", ".join(bins.labels))
        notation = bins.notation
        if bins.codes:
            parts.append(f"{', '.join(map(str, notation.write(bins.codes)))} kept apart as a code")
        if profile.measure and profile.measure.has_rival:
            parts.append(f"read as {notation.name} (see {named('notation')})")
        if profile.measure and profile.measure.has_short_years:
            parts.append(f"two-digit years end in {notation.last_year} (see {named('last_year')})")
    if pooled:
        parts.append(f"{pooled:,} rare value{'s' * (pooled > 1)} as {OTHER}")
    return "; ".join(parts)
