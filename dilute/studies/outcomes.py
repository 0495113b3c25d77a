"""What comes of one point."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from dilute.studies.plan import Point

RELEASE = "release.csv"
REPORT = "report.html"
WARM_START = "warm-start.bin"


@dataclass(frozen=True)
class Figures:
    """The columns of results.csv that describe a release."""

    cells: int
    hidden_cells: int
    rules: int
    unexpected_rules: int
    objective_value: float  # `objective` is the option, which may be swept
    bound: float
    status: str
    guess_rate: float | None
    seconds: float


@dataclass(frozen=True)
class Solved:
    """What a worker sends back. It may not share a disk with the study, so files go by content."""

    figures: Figures
    seed: int
    files: dict[str, bytes]


@dataclass(frozen=True)
class Finished:
    """A point whose files are in `folder`. `digest` covers them."""

    point: Point
    figures: Figures
    folder: Path
    digest: str
    resumed: bool = False


@dataclass(frozen=True)
class Failed:
    point: Point
    error: str
    bad_input: bool = False


Outcome = Finished | Failed
