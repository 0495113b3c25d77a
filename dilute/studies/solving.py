"""The work of one point, as done by a worker: search, verify, audit."""

from __future__ import annotations

import platform
import sys
import time
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import dilute
from dilute.api.compilation import on_first_compilation
from dilute.errors import names_flags, naming_flags
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import Prepared
from dilute.studies.points import RELEASE, REPORT, WARM_START, Measurements, Solved

if TYPE_CHECKING:
    from dilute.audits.results import Audit

AUDIT_SHARE = 0.25  # of a point's time: the knee and the plots rest on what the audit measures
_LIBRARIES = ("numba", "numpy", "ortools")  # those that decide which release a seed gives


@dataclass(frozen=True, eq=False, repr=False)
class Job:
    prepared: Prepared
    options: OptimizeOptions
    warm_start: bytes | None
    on_command_line: bool = field(default_factory=names_flags)

    def __call__(self) -> Solved:
        with naming_flags(self.on_command_line), on_first_compilation(self._announce_compilation):
            return self._solve()

    def _announce_compilation(self) -> None:
        if self.on_command_line:  # whose own listener cannot hear another process
            print("Compiling, once only. This takes a minute or two.", file=sys.stderr)

    def _solve(self) -> Solved:
        # Only workers need these, and they take seconds to import.
        from dilute.api.optimize.api import run
        from dilute.api.optimize.warm_start import WarmStart

        started, options = time.monotonic(), self.options
        result = run(
            self.prepared,
            replace(options, time_limit=(1 - AUDIT_SHARE) * (options.time_limit or 0) or None),
            warm=WarmStart.from_bytes(self.warm_start) if self.warm_start else None,
        )
        limit = options.work_limit or options.time_limit
        audit = result.audit_within(limit and AUDIT_SHARE * limit)
        public = result.published.public_files(RELEASE)
        report = result.report_page(Path(RELEASE), audit)
        files = public | {REPORT: report, WARM_START: result.warm_start.to_bytes()}
        figures = Measurements(
            cells=result.cells,
            hidden_cells=result.hidden_cells,
            rules=result.rules,
            unexpected_rules=result.unexpected_rules,
            objective_value=result.objective,
            bound=result.bound,
            status=result.status,
            seconds=round(time.monotonic() - started, 2),
            **{name: x if x is None else round(x, 5) for name, x in _audited(audit).items()},
        )
        return Solved(figures, result.seed, files, versions())


def versions() -> dict[str, str]:
    """Of this process, which on a cluster need not be the study's."""
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"dilute": dilute.__version__, "python": platform.python_version(), **libraries}


def _audited(audit: Audit) -> dict[str, float | None]:
    best, people = audit.guesses and audit.guesses.best, audit.identification
    figures = {
        "guess_rate": audit.guess_rate,
        "guess_margin": (best.high - best.low) / 2 if best else None,
        "crosstab_error": audit.utility.crosstab_error,
        "auc": audit.utility.auc,
        "original_auc": audit.utility.original_auc,
    }
    if people:
        groups, looked_up = audit.manifest.groups, people.after.looked_up
        sensitive = groups.sensitive if groups and groups.sensitive else looked_up
        most = max((looked_up[name].people for name in sensitive if name in looked_up), default=0)
        figures |= {"mean_risk": people.after.mean_risk, "looked_up": most / people.people_tried}
    return figures
