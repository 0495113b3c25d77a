"""The options of `optimize`: what to maximise, what must hold, and where the release goes."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from dilute.errors import InputError, named
from dilute.options import values
from dilute.options.definition import Options, choice, flag, option
from dilute.options.preparing import TableOptions
from dilute.options.thresholds import ThresholdOptions

Objective = Literal["uncertainty", "cells", "bits", "least"]


def _weight(value: Any) -> float:
    weight = float(values.number(value))
    if weight and not 0.001 <= weight <= 1000:
        raise ValueError(f"must be 0, or from 0.001 to 1000, not {value}")
    return weight


def _people(items: Iterable[Any]) -> tuple[tuple[str, str], ...]:
    pairs = []
    for item in items:
        name, *chosen = item.split("=", 1) if isinstance(item, str) else item
        if len(chosen) != 1:
            raise ValueError(f"takes COLUMN=VALUE, not {item!r}")
        listed = chosen[0] if isinstance(chosen[0], list | tuple | set) else chosen
        pairs += [(values.text(name), values.text(value)) for value in listed]
    return tuple(pairs)


@dataclass(frozen=True, kw_only=True)
class GroupOptions(Options):
    quasi: tuple[str, ...] = option(
        (),
        values.texts,
        "A column that a reader may know about a person. People are put in groups alike in these.",
        "COL",
        many=True,
    )
    min_group: int = option(5, values.whole(1), "Least people in a group: k-anonymity.", "K")
    sensitive: tuple[str, ...] = option(
        (), values.texts, "Hide this column first (not under least).", "COL", many=True
    )
    min_diversity: int = option(
        1,
        values.whole(1),
        "Least distinct true values of each sensitive column in a group: l-diversity.",
        "L",
    )


@dataclass(frozen=True, kw_only=True)
class RequirementOptions(GroupOptions):
    hide: tuple[tuple[str, Fraction], ...] = option(
        (),
        values.by_column(values.share, Fraction(1)),
        "Hide this column in every row, or in that share of rows.",
        "COL[=SHARE]",
        many=True,
    )
    hide_rows: tuple[tuple[str, str], ...] = option(
        (),
        _people,
        "Hide every cell of the rows with this value. The column need not be released.",
        "COL=VALUE",
        many=True,
        accepts="ByColumn[Many[str | int]]",
    )
    keep: tuple[str, ...] = option((), values.texts, "Never widen this column.", "COL", many=True)
    weight: tuple[tuple[str, float], ...] = option(
        (), values.by_column(_weight), "Count this column's cells W times.", "COL=W", many=True
    )
    min_set: int = option(2, values.whole(2), "Least members in a hidden cell.", "K")
    min_per_row: int = option(0, values.whole(0), "Least hidden cells in each row.", "K")
    keep_certain: bool = flag("Every rule that was certain stays certain.")

    def check_groups(self) -> None:
        """Refuse a wish for protection that would otherwise protect nobody."""
        if not self.quasi and ("min_group" in self.given or self.min_diversity > 1):
            wish = named("min_diversity" if self.min_diversity > 1 else "min_group")
            raise InputError(f"{wish} is about groups; name their columns with {named('quasi')}")
        if self.min_diversity > 1 and not self.sensitive:
            raise InputError(f"{named('min_diversity')} needs a {named('sensitive')} column")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(RequirementOptions, ThresholdOptions, TableOptions):
    objective: Objective = choice(
        "uncertainty",
        Objective,
        "Hide what is hard to guess, the most cells, the most bits, or the least that is required.",
    )
    budget: int | Literal["min"] = option(
        0,
        values.whole_or("min", 0),
        "Most unexpected rules allowed; min finds the fewest that meet the requirements.",
        "K|min",
    )
    publish_counts: bool = flag(
        "Add noisy two-way counts to the manifest. They make samples realistic, and reveal more."
    )
    time_limit: float | None = option(
        None,
        values.positive,
        "Time for the whole run. By default, until more would gain little: 10 minutes at most.",
        "SECONDS",
    )
    work_limit: float | None = option(
        None,
        values.positive,
        "Stop after this much work instead (about a second each), so a seed repeats a run.",
        "UNITS",
    )
    seed: int | None = option(
        None, values.seed, "Seed of the search; keep it secret. Fresh by default.", "N"
    )


@dataclass(frozen=True, kw_only=True)
class OptimizeOptions(SearchOptions):
    out: Path | None = option(
        None, values.path, "Where to write the release; its manifest goes beside it.", "FILE.csv"
    )
    report: Path | None = option(
        None, values.path, "Also write a private report to sign off.", "FILE.html"
    )
    keep_order: bool = flag("Keep the original row order, which can give values away.")
    force: bool = flag("Replace an existing release.")
