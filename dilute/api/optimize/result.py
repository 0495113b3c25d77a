"""What `optimize` returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pandas import DataFrame

from dilute.api.optimize.warm_start import WarmStart
from dilute.audits.quick import QuickFigures
from dilute.preparation.prepared import Prepared
from dilute.releases.checking import CheckedRelease
from dilute.solver.state import Phase
from mining.rules import Rules
from mining.table import Table


@dataclass(frozen=True, eq=False)
class Result:
    """A checked release and its figures. Only `release` and the manifest may be published.

    `bound` is an upper bound on `objective`, and `status` is "optimal" only if they are proved to
    meet. `widened` is the release with its rows in the original's order.
    """

    cells: int
    hidden_cells: int
    rules: int
    unexpected_rules: int
    budget: int
    objective: float
    bound: float
    status: str
    seconds: float
    interrupted: bool
    seed: int = field(repr=False)
    phases: tuple[Phase, ...] = field(repr=False)
    glance: QuickFigures = field(repr=False)
    near_rules: Rules = field(repr=False)
    prepared: Prepared = field(repr=False)
    widened: Table = field(repr=False)
    published: CheckedRelease = field(repr=False)
    out: Path | None
    warm_start: WarmStart = field(repr=False)

    @cached_property
    def release(self) -> DataFrame:
        """The release, with its cells written as in the file."""
        return self.published.to_frame()

    def to_json(self) -> dict[str, Any]:
        figures = "cells hidden_cells rules unexpected_rules budget objective bound status"
        return {
            **{name: getattr(self, name) for name in figures.split()},
            **self.glance.to_json(),
            "unexpected": [rule.to_json() for rule in self.published.verdict.unexpected],
            "phases": [asdict(phase) for phase in self.phases],
            "preparation": list(self.prepared.steps),
            "seconds": self.seconds,
            "interrupted": self.interrupted,
            "seed": self.seed,
            "out": str(self.out) if self.out else None,
        }
