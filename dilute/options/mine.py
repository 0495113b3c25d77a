"""The options of `mine`: which rules to list, and what to say about each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dilute.errors import InputError, named
from dilute.options import values
from dilute.options.definition import choice, flag, option
from dilute.options.preparing import TableOptions
from dilute.options.thresholds import ThresholdOptions

if TYPE_CHECKING:
    from mining.thresholds import Thresholds

Missing = Literal["unknown", "value"]

_INTERVAL_LENGTH = 2  # as in the paper; each further condition multiplies the search


def _table(value: Any) -> Any:
    """A DataFrame, known without importing pandas, or a path."""
    return value if hasattr(value, "columns") else values.path(value)


@dataclass(frozen=True, kw_only=True)
class MineOptions(ThresholdOptions, TableOptions):
    coverage: Fraction = option(
        Fraction(0), values.share, "Least share of rows that match a rule's condition.", "SHARE"
    )
    certain: bool = flag("List the rules that pass in every derived table, not just in some.")
    then: str | None = option(None, values.text, "List the rules for this decision only.", "VALUE")
    all: bool = flag("List the rules that are not minimal too.")
    digest: bool = flag(
        "List the most valid of each set of comparable rules. Needs no support or accuracy."
    )
    top: int | None = option(
        None, values.whole(1), "List the first K of the digest; with --all, of all rules.", "K"
    )
    intervals: bool = flag(
        f"Mine intervals on numeric and ordered columns, {_INTERVAL_LENGTH} conditions by default."
    )
    max_ends: int | None = option(
        None, values.whole(2), "Most places in a column where an interval may end.", "N"
    )
    missing: Missing = choice(
        "unknown", Missing, "Whether ? may be any value, or is a value of its own."
    )
    test: Any = option(None, _table, "Score the rules on these held-out rows too.", "FILE")
    rows: bool = flag("List each rule's supporting rows, counting from 1.")
    out: Path | None = option(None, values.path, "Write the rules there as CSV.", "FILE.csv")
    force: bool = flag("Replace an existing file.")

    def __post_init__(self) -> None:
        if self.all and self.digest:
            raise InputError(
                f"{named('all')} keeps the comparable rules that {named('digest')} drops; "
                "give only one"
            )
        if self.all and self.intervals:
            raise InputError(
                f"{named('all')} would list nearly every interval; use {named('top')} in its place"
            )
        if self.max_ends and not self.intervals:
            raise InputError(
                f"{named('max_ends')} limits interval rules; add {named('intervals', True)}"
            )

    @property
    def by_validity(self) -> bool:
        """Does z alone choose the rules, so that no threshold is needed?"""
        return self.digest or self.top is not None

    def thresholds_over(self, stated: Thresholds | None, *, certain: bool) -> Thresholds:
        """The thresholds that were given. The mode, or else a release, supplies the others.

        No rule is certain for want of thresholds, or one sure hit would be enough.
        """
        unstated: dict[str, Any] = {}
        if self.by_validity and not certain:
            unstated |= {"support": Fraction(0), "accuracy": Fraction(0), "min_z": None}
        if self.intervals:
            unstated["max_length"] = _INTERVAL_LENGTH
        base = self if stated is None else self.overruling(stated)
        filled = replace(base, **{k: v for k, v in unstated.items() if k not in self.given})
        return replace(filled.thresholds(), coverage=self.coverage)
