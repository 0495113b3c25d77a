"""What `optimize` returns."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from pandas import DataFrame

from dilute.api.optimize.summary import findings
from dilute.api.optimize.warm_start import WarmStart
from dilute.audits.crowds import GroupFigures
from dilute.audits.quick import QuickFigures
from dilute.options.keywords import AuditKeywords
from dilute.options.optimize import OptimizeOptions
from dilute.options.values import FilePath
from dilute.preparation.prepared import Prepared
from dilute.releases.checking import CheckedRelease
from dilute.releases.saving import check_release_target, save_release
from dilute.reports.record import Requirement
from dilute.solver.state import Phase
from dilute.tables.reading import Source
from dilute.tables.writing import check_target, write_atomically
from mining.rules import Rules
from mining.table import Table

if TYPE_CHECKING:
    from dilute.audits.results import Audit

_FIGURES = (
    "cells hidden_cells deducible_cells rules unexpected_rules budget objective bound "
    "bound_is_trivial status stopped interrupted seconds seed"
)


@dataclass(eq=False, repr=False, kw_only=True)
class Result:
    """A checked release and its figures. Only `release`, or the saved files, may be published.

    `cells` counts the known cells, `rules` the original's rules, and `unexpected_rules` those that
    the release adds. `deducible_cells` includes any that could not be shown not to be. `groups` has
    the `smallest` group and each sensitive column's `least_diversity`.

    `objective` is the release's score. No valid release beats `bound`, and `bound_is_trivial` says
    that it ignores the rules. `stopped` says why the search ended: "optimal", "converged", "limit"
    or "interrupted". `phases` has what each part of the solver gained.

    `glance` is a quick audit, whose `guess_rate`, `disclosure`, `decision_hidden_share`,
    `bare_columns` and `rows_with_nothing_hidden` stand at the top level of `to_json()`. `widened`
    is the release with its rows in the original's order.
    """

    cells: int
    hidden_cells: int
    deducible_cells: int
    rules: int
    unexpected_rules: int
    budget: int
    objective: float
    bound: float
    bound_is_trivial: bool
    stopped: str
    groups: GroupFigures | None
    requirements: tuple[Requirement, ...]
    glance: QuickFigures
    phases: tuple[Phase, ...]
    near_rules: Rules
    seed: int
    options: OptimizeOptions
    prepared: Prepared
    widened: Table
    published: CheckedRelease
    warm_start: WarmStart
    seconds: float = 0.0
    inputs: tuple[Source, ...] = ()
    out: Path | None = None  # where the release was last saved

    @property
    def status(self) -> str:
        """Either "optimal", if that is proved, or "feasible"."""
        return "optimal" if self.stopped == "optimal" else "feasible"

    @property
    def interrupted(self) -> bool:
        return self.stopped == "interrupted"

    @cached_property
    def release(self) -> DataFrame:
        """The release, with its cells written as in the file."""
        return self.published.to_frame()

    def save(
        self, out: FilePath, *, report: FilePath | None = None, force: bool = False
    ) -> tuple[Path, ...]:
        """Write the release, the files that go beside it and any private `report`: all or none."""
        out, report = Path(out), None if report is None else Path(report)
        check_targets(out, report, self.inputs, force)
        page = (report, self.report_page(out, self.audit_within(None))) if report else None
        return self.write(out, page, force)

    def audit(self, **options: Unpack[AuditKeywords]) -> Audit:
        """Measure what people risk and what analysts keep, with the options of `dilute.audit`."""
        from dilute.api.audit import audit

        return audit(self, **options)

    def audit_within(
        self, seconds: float | None, clock: Callable[[], float] | None = None
    ) -> Audit:
        """The audit for a report: of the true pairing, and repeated by the run's seed."""
        from dilute.audits.examining import examine  # most runs need no report

        return examine(
            self.prepared,
            self.widened,
            self.published.manifest,
            pairing_known=True,
            rng=np.random.default_rng(self.seed),
            keeps_order=self.published.keeps_order,
            verdict=self.published.verdict,
            sensitive=list(self.glance.disclosure),
            seconds=seconds,
            clock=None if seconds is None else clock,
        )

    def report_page(self, out: Path | None, audit: Audit) -> bytes:
        """The private report on this release as saved at `out`."""
        from dilute.reports.page import render_report

        return render_report(
            audit,
            inputs=self.inputs,
            files=self.published.public_files(out.name if out else "release.csv"),
            requirements=self.requirements,
            near_rules=self.near_rules,
        ).encode()

    def write(
        self, out: Path | None, report: tuple[Path, bytes] | None, force: bool
    ) -> tuple[Path, ...]:
        """The last step of `save`, for targets that have been checked."""
        if out is None:
            if report:
                write_atomically(*report, private=True)
            return report[:1] if report else ()
        paths = save_release(self.published, out, force=force, report=report)
        self.out = out
        return paths

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _FIGURES.split()},
            **self.glance.to_json(),
            "groups": self.groups and asdict(self.groups),
            "unexpected": [rule.to_json() for rule in self.published.verdict.unexpected],
            "phases": [asdict(phase) for phase in self.phases],
            "preparation": list(self.prepared.steps),
            "out": str(self.out) if self.out else None,
        }

    def __repr__(self) -> str:
        return (
            f"<Result: {self.hidden_cells:,} of {self.cells:,} cells hidden, {self.rules:,} rules "
            f"kept, {self.unexpected_rules:,} unexpected, {self.status}>"
        )

    def _repr_html_(self) -> str:
        """For a notebook, which may be shared: no row, and not which rules are unexpected."""
        items = "".join(f"<li>{html.escape(sentence)}</li>" for sentence in findings(self))
        return f"<ul class='tex2jax_ignore'>{items}</ul>"


def check_targets(
    out: Path | None, report: Path | None, inputs: Sequence[Source], force: bool
) -> None:
    if out:
        check_release_target(out, inputs, force, report)
    elif report:
        check_target(report, inputs=inputs, force=force)
