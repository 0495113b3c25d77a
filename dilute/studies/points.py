"""What comes of one point."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from dilute.studies.plan import Point

RELEASE = "release.csv"
REPORT = "report.html"
WARM_START = "warm-start.bin"


@dataclass(frozen=True)
class Measurements:
    """The columns of results.csv that describe a release. None is what the audit did not measure.

    `guess_margin` is half the width of the guess rate's 95% interval. `looked_up` is the share of
    people whose value a reader can look up, in the sensitive column where that is highest.
    """

    cells: int
    hidden_cells: int
    rules: int
    unexpected_rules: int
    objective_value: float  # `objective` is the option, which may be swept
    bound: float
    status: str
    guess_rate: float | None
    seconds: float
    guess_margin: float | None = None
    mean_risk: float | None = None
    looked_up: float | None = None
    crosstab_error: float | None = None
    auc: float | None = None
    original_auc: float | None = None

    @property
    def missed_cells(self) -> int | None:
        """About how many hidden cells the audit's best reader gets wrong."""
        if self.guess_rate is None:
            return None if self.hidden_cells else 0
        return round(self.hidden_cells * (1 - self.guess_rate))

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"missed_cells": self.missed_cells}


@dataclass(frozen=True, repr=False)
class Solved:
    """What a worker sends back. It may not share a disk with the study, so files go by content."""

    figures: Measurements
    seed: int
    files: dict[str, bytes]
    versions: dict[str, str]


@dataclass(frozen=True)
class Finished:
    """A point whose files are in `folder`. `digest` covers them, and `versions` made them."""

    point: Point
    figures: Measurements
    folder: Path
    digest: str = field(repr=False)
    versions: dict[str, str] = field(repr=False)
    resumed: bool = False


@dataclass(frozen=True)
class Failed:
    point: Point
    error: str
    bad_input: bool = False


PointResult = Finished | Failed
