"""A study's results, as a table and as JSON."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from dilute.options.study import StudyOptions
from dilute.studies import wording
from dilute.studies.folder import PAGE, PRIVATE
from dilute.studies.frontier import Curve, curves
from dilute.studies.points import RELEASE, Failed, Finished, Measurements, PointResult


@dataclass(frozen=True, eq=False)
class Study:
    """The outcome of each point, and the private folder that holds their releases."""

    folder: Path
    options: StudyOptions
    outcomes: tuple[PointResult, ...]

    def __repr__(self) -> str:
        return f"<Study in {self.folder}: {len(self.finished)} finished, {len(self.failed)} failed>"

    @property
    def finished(self) -> list[Finished]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, Finished)]

    @property
    def failed(self) -> list[Failed]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, Failed)]

    @property
    def curves(self) -> list[Curve]:
        return curves(self.finished, self.options)

    @property
    def knees(self) -> list[Finished]:
        """The points at the knee of each curve that has one."""
        return [run for curve in self.curves if curve.knee for run in curve.knee.runs]

    @property
    def cautions(self) -> list[str]:
        return list(wording.cautions(self.finished, self.options.publish_counts))

    @property
    def page(self) -> Path:
        return self.folder / PAGE

    def to_frame(self) -> pd.DataFrame:
        """One row a point, as in results.csv. What was not measured is empty.

        After a column for each swept option come:

        cells, hidden_cells: the known cells, and how many are hidden.
        rules, unexpected_rules: the original's rules, and those that the release adds.
        objective_value, bound: the score, and one that no valid release beats.
        status: "optimal", "feasible" or "failed".
        guess_rate, guess_margin, missed_cells: the best reader's share right, its 95% margin, and
            its misses.
        mean_risk, looked_up: with `quasi`, the risk of re-identification, and the share of people
            whose sensitive value can be looked up.
        crosstab_error, auc, original_auc: what analysts keep.
        seconds, version: the time taken, and dilute's version.
        release, error: where the release is, or why there is none.
        """
        rows = self._rows()
        return pd.DataFrame({name: _column([row[name] for row in rows]) for name in rows[0]})

    def to_json(self) -> dict[str, Any]:
        return {
            "folder": str(self.folder),
            "private": PRIVATE,
            "cautions": self.cautions,
            "swept": list(self.options.sweep),
            "points": self._rows(),
            "knees": [run.point.settings for run in self.knees],
            "resumed": sum(run.resumed for run in self.finished),
            "failed": len(self.failed),
        }

    def _rows(self) -> list[dict[str, Any]]:
        measured = (field.name for field in fields(Measurements))
        blank = dict.fromkeys([*measured, "missed_cells", "version", "release", "error"])
        return [o.point.settings | blank | self._cells(o) for o in self.outcomes]

    def _cells(self, outcome: PointResult) -> dict[str, Any]:
        if isinstance(outcome, Failed):
            return {"status": "failed", "error": outcome.error}
        release = (outcome.folder / RELEASE).relative_to(self.folder)
        made = {"version": outcome.versions["dilute"], "release": release.as_posix()}
        return outcome.figures.to_json() | made


def _column(values: list[Any]) -> pd.Series[Any]:
    """Counts stay whole numbers, though a failed point leaves a gap among them."""
    gappy = {type(value) for value in values} == {int, type(None)}
    return pd.Series(values, dtype="Int64" if gappy else None)
