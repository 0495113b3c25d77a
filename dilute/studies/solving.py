"""The work of one point, as done by a worker: search, verify, audit."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

import numpy as np

from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import Prepared
from dilute.studies.outcomes import RELEASE, REPORT, WARM_START, Figures, Solved

AUDIT_SHARE = 0.15  # of a point's time


@dataclass(frozen=True, eq=False)
class Job:
    prepared: Prepared
    options: OptimizeOptions
    warm_start: bytes | None

    def __call__(self) -> Solved:
        # Only workers need these, and they take seconds to import.
        from dilute.api.optimize.api import run
        from dilute.api.optimize.warm_start import WarmStart
        from dilute.audits.examining import examine
        from dilute.reports.page import render_report

        started, options = time.monotonic(), self.options
        result = run(
            self.prepared,
            replace(options, time_limit=(1 - AUDIT_SHARE) * (options.time_limit or 0)),
            warm=WarmStart.from_bytes(self.warm_start) if self.warm_start else None,
        )
        manifest = result.published.manifest
        audit = examine(
            self.prepared,
            result.widened,
            manifest,
            pairing_known=True,
            rng=np.random.default_rng(result.seed),
            seconds=AUDIT_SHARE * (options.work_limit or (options.time_limit or 0)),
        )
        files = {
            **result.published.public_files(RELEASE),
            REPORT: render_report(audit, near_rules=result.near_rules).encode(),
            WARM_START: result.warm_start.to_bytes(),
        }
        figures = Figures(
            cells=result.cells,
            hidden_cells=result.hidden_cells,
            rules=result.rules,
            unexpected_rules=result.unexpected_rules,
            objective_value=result.objective,
            bound=result.bound,
            status=result.status,
            guess_rate=audit.guess_rate and round(audit.guess_rate, 4),
            seconds=round(time.monotonic() - started, 2),
        )
        return Solved(figures, result.seed, files)
