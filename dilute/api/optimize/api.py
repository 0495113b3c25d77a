"""`dilute.optimize`."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from dilute.api.optimize.brief import brief_of
from dilute.api.optimize.least_budget import least_budget
from dilute.api.optimize.requirements import unmet_requirements
from dilute.api.optimize.result import Result
from dilute.api.optimize.shortfall import refusal
from dilute.api.optimize.supervision import REPORT_SHARE, Supervision
from dilute.api.optimize.widening import Widening
from dilute.audits.glance import glance
from dilute.engine.clock import Clock
from dilute.engine.progress import Progress
from dilute.engine.warm import WarmStart
from dilute.errors import DiluteError
from dilute.options.keywords import OptimizeKeywords
from dilute.options.optimize import OptimizeOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.advice import check_thresholds
from dilute.preparation.limits import refusing_too_many
from dilute.preparation.prepared import Prepared, load
from dilute.releases.checking import check_release
from dilute.releases.manifest import Manifest
from dilute.releases.saving import check_release_target, save_release
from dilute.tables.reading import Source
from dilute.tables.writing import check_target, write_atomically
from mining.rules import Rules, describe
from mining.table import Table

_NEAR_RULES = 10


@with_keywords(OptimizeOptions)
def optimize(source: Source, **options: Unpack[OptimizeKeywords]) -> Result:
    """Hide as much of a table as its rules allow, and check the release.

    `source` is a DataFrame, or the path of a table or a model file. The options are those of
    `dilute optimize`, with underscores. Files are written only if `out` or `report` is given.
    Ctrl-C ends the search early and returns the best release so far.
    """
    return optimize_with(source, options, Supervision())


def optimize_with(source: Source, given: Mapping[str, Any], supervision: Supervision) -> Result:
    table, options = OptimizeOptions.load(source, given)
    _check_targets(options, inputs=[table, source, *(path for _, path in options.hierarchy)])
    with supervision.stopwatch.excusing_compilation():
        prepared = load(table, options)
    with supervision.stopping_on_interrupt():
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
    search_rng, audit_rng = np.random.default_rng(seed).spawn(2)
    with supervision.stopwatch.excusing_compilation(), refusing_too_many():
        brief, thresholds = brief_of(prepared, options), options.thresholds()
        check_thresholds(prepared, options)
        order = search_rng.permutation(len(prepared.table)) if warm is None else warm.order
        widening = Widening.of(prepared, thresholds, brief, order)
        progress = _search(widening, options, warm, search_rng, supervision)
        if supervision.stop.is_set() and not progress.best.hidden_cells:
            raise KeyboardInterrupt  # the "release" would be the table itself
        if progress.best.shortfall:
            raise refusal(progress, interrupted=supervision.stop.is_set())
        if options.out and not (progress.best.objective or progress.optimal):
            raise DiluteError("nothing was hidden in time, so nothing was written; raise the limit")
        problem, widened = progress.problem, widening.table(progress.best.release)
        supervision.watcher("checking the release", progress.best.hidden_cells, progress.bound)
        near_rules = describe(problem.original, progress.pool.dearest()[:_NEAR_RULES], thresholds)
        figures = glance(prepared.table, widened, prepared.decision, audit_rng)
        options = replace(options, budget=problem.budget)
        page = _report(prepared, widened, options, near_rules, audit_rng) if options.report else b""
        published = check_release(
            prepared,
            widened,
            Manifest.of(prepared, thresholds, problem.budget),
            keep_order=options.keep_order,
            faults=lambda table: unmet_requirements(prepared, table, thresholds, brief),
        )
    if options.out:
        report = (options.report, page) if options.report else None
        save_release(published, options.out, force=options.force, report=report)
    elif options.report:
        write_atomically(options.report, page, private=True)
    return Result(
        cells=sum(int(column.known.sum()) for column in prepared.table.columns),
        hidden_cells=progress.best.hidden_cells,
        rules=len(problem.rules),
        unexpected_rules=len(published.verdict.unexpected),
        budget=problem.budget,
        objective=_whole_if_it_is(progress.best.objective),
        bound=_whole_if_it_is(progress.bound),
        status="optimal" if progress.optimal and progress.least_budget else "feasible",
        seconds=supervision.stopwatch(),
        interrupted=supervision.stop.is_set(),
        seed=seed,
        phases=progress.phases,
        glance=figures,
        near_rules=near_rules,
        prepared=prepared,
        widened=widened,
        published=published,
        out=options.out,
        warm_start=widening.warm_start(progress),
    )


def _check_targets(options: OptimizeOptions, inputs: list[Source]) -> None:
    if options.out:
        check_release_target(options.out, inputs, options.force, options.report)
    elif options.report:
        check_target(options.report, inputs=inputs, force=options.force)


def _search(
    widening: Widening,
    options: OptimizeOptions,
    warm: WarmStart | None,
    rng: np.random.Generator,
    supervision: Supervision,
) -> Progress:
    widening.load_code()
    clock = supervision.search_clock(options, widening.prepared.table)
    if options.budget != "min" or not widening.problem.quotas.any_needs:
        return widening.search(clock, rng, warm, supervision.watcher)

    def attempt(budget: int, part: Clock, earlier: Progress | None) -> Progress:
        start = widening.warm_start(earlier) if earlier else warm
        return widening.with_budget(budget).search(part, rng, start, supervision.watcher)

    return least_budget(attempt, clock)


def _report(
    prepared: Prepared,
    widened: Table,
    options: OptimizeOptions,
    near_rules: Rules,
    rng: np.random.Generator,
) -> bytes:
    from dilute.audits.findings import examine  # slow to import
    from dilute.reports.page import render_report

    seconds = None if options.work_limit else REPORT_SHARE * (options.time_limit or 30)
    promise = options.thresholds(), int(options.budget)
    audit = examine(prepared, widened, *promise, pairing_known=True, rng=rng, seconds=seconds)
    return render_report(audit, near_rules).encode()


def _whole_if_it_is(score: float) -> float:
    return int(score) if float(score).is_integer() else score
