"""`dilute.optimize`."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any

import numpy as np

from dilute.audits.glance import glance
from dilute.engine.clock import Clock
from dilute.engine.formulation import Brief
from dilute.engine.progress import Progress, Watcher
from dilute.engine.warm import WarmStart
from dilute.errors import InputError
from dilute.optimization.least_budget import least_budget
from dilute.optimization.requirements import brief_of, check_requirements
from dilute.optimization.result import Result
from dilute.optimization.shortfall import refusal
from dilute.optimization.timing import Stopwatch, stopping_on_interrupt
from dilute.optimization.widening import Widening
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.advice import check_thresholds
from dilute.preparation.limits import refusing_too_many
from dilute.preparation.prepared import Prepared, load
from dilute.releases.manifest import manifest_path
from dilute.releases.publishing import check_release_target, publish
from dilute.tables.reading import Source
from dilute.tables.writing import check_target, write_atomically
from mining.rules import describe

_NEAR_RULES = 10
_REPORT_SHARE = 0.2  # of the time limit


@dataclass(frozen=True)
class Supervision:
    """How a run is timed, watched and stopped."""

    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    watcher: Watcher = lambda phase, hidden_cells, bound: None
    stop: Event = field(default_factory=Event)


def optimize(source: Source, **options: Any) -> Result:
    """Hide as much of a table as its rules allow, and check the release.

    `source` is a DataFrame, or the path of a table or a model file. The options are those of
    `dilute optimize`, with underscores. Files are written only if `out` or `report` is given.
    Ctrl-C ends the search early and returns the best release so far.
    """
    return optimize_with(*OptimizeOptions.load(source, options), Supervision())


def optimize_with(source: Source, options: OptimizeOptions, supervision: Supervision) -> Result:
    _check_targets(source, options)
    with supervision.stopwatch.excusing_compilation():
        prepared = load(source, options)
    with stopping_on_interrupt(supervision.stop):
        return run(prepared, options, supervision=supervision)


def run(
    prepared: Prepared,
    options: OptimizeOptions,
    *,
    warm: WarmStart | None = None,
    supervision: Supervision | None = None,
) -> Result:
    """Optimise a prepared table. With `warm`, start from that release and keep its scores."""
    supervision = supervision or Supervision()
    seed = secrets.randbits(63) if options.seed is None else options.seed
    rng, thresholds = np.random.default_rng(seed), options.thresholds()
    with supervision.stopwatch.excusing_compilation(), refusing_too_many():
        brief = brief_of(prepared, options)
        check_thresholds(prepared, options)
        order = rng.permutation(len(prepared.table)) if warm is None else warm.order
        widening, progress = _search(prepared, options, brief, order, warm, rng, supervision)
        if progress.best.shortfall:
            raise refusal(progress)
        problem, widened = progress.problem, widening.table(progress.best.release)
        supervision.watcher("checking the release", progress.best.hidden_cells, progress.bound)
        near_rules = describe(problem.original, progress.pool.dearest()[:_NEAR_RULES], thresholds)
        figures = glance(prepared.table, widened, prepared.decision, rng)
        page = _report(prepared, widened, options, problem.budget, near_rules, rng, supervision)
        published = publish(
            prepared,
            widened,
            thresholds,
            problem.budget,
            out=options.out,
            keep_order=options.keep_order,
            force=options.force,
            check=lambda table: check_requirements(prepared, table, thresholds, brief),
        )
        if options.report:
            write_atomically(options.report, page.encode(), private=True)
    return Result(
        cells=sum(int(column.known.sum()) for column in prepared.table.columns),
        hidden_cells=progress.best.hidden_cells,
        rules=len(problem.rules),
        unexpected_rules=len(published.verdict.unexpected),
        budget=problem.budget,
        objective=_tidy(progress.best.objective),
        bound=_tidy(progress.bound),
        status="optimal" if progress.optimal else "feasible",
        seconds=supervision.stopwatch(),
        interrupted=supervision.stop.is_set(),
        seed=seed,
        phases=tuple(progress.phases),
        glance=figures,
        near_rules=near_rules,
        prepared=prepared,
        widened=widened,
        published=published,
        warm_start=widening.warm_start(progress),
    )


def _check_targets(source: Source, options: OptimizeOptions) -> None:
    if {"time_limit", "work_limit"} <= options.given and False:
        raise InputError("")
    if options.out:
        check_release_target(options.out, source, options.force)
    if options.report:
        public = [options.out, manifest_path(options.out)] if options.out else []
        if options.report.resolve() in [path.resolve() for path in public]:
            raise InputError(
                "the report is private, so it needs a file of its own; change --report"
            )
        check_target(options.report, inputs=[source], force=options.force)


def _search(
    prepared: Prepared,
    options: OptimizeOptions,
    brief: Brief,
    order: np.ndarray,
    warm: WarmStart | None,
    rng: np.random.Generator,
    supervision: Supervision,
) -> tuple[Widening, Progress]:
    def formulated(budget: int) -> Widening:
        return Widening.of(prepared, options.thresholds(), replace(brief, budget=budget), order)

    widening = formulated(brief.budget)
    clock = replace(_clock(prepared, options, supervision.stopwatch), stops=(supervision.stop,))
    if options.budget != "min" or not widening.problem.quotas.any_needs:
        return widening, widening.search(clock, rng, warm, supervision.watcher)

    def attempt(budget: int, part: Clock, earlier: Progress | None) -> Progress:
        start = widening.warm_start(earlier) if earlier else warm
        return formulated(budget).search(part, rng, start, supervision.watcher)

    return widening, least_budget(attempt, clock)


def _clock(prepared: Prepared, options: OptimizeOptions, stopwatch: Stopwatch) -> Clock:
    """The search's share of the time: what is left once writing and checking are allowed for."""
    if options.work_limit is not None:
        return Clock.work(options.work_limit)
    finishing = 0.2 + 1.0e-6 * len(prepared.table) * len(prepared.table.columns)
    if options.report:
        finishing += _REPORT_SHARE * options.time_limit
    least = 0.3 * options.time_limit if options.time_limit < 5 else 0.05 * options.time_limit
    return Clock.seconds(max(options.time_limit - stopwatch() - finishing, least), stopwatch)


def _report(prepared, widened, options, budget, near_rules, rng, supervision) -> str:
    if not options.report:
        return ""
    from dilute.audits.findings import examine
    from dilute.reports.page import render_report

    seconds = None if options.work_limit else _REPORT_SHARE * options.time_limit
    audit = examine(
        prepared,
        widened,
        options.thresholds(),
        budget,
        pairing_known=True,
        rng=rng,
        seconds=seconds,
    )
    return render_report(audit, near_rules)


def _tidy(score: float) -> float:
    return int(score) if float(score).is_integer() else score
