"""`dilute.optimize`."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from dilute.api.optimize.building import build_problem, shuffled, unshuffled
from dilute.api.optimize.least_budget import least_budget
from dilute.api.optimize.result import Result
from dilute.api.optimize.shortfall import lacking_decoys, refusal
from dilute.api.optimize.supervision import REPORT_SHARE, Supervision
from dilute.api.optimize.warm_start import WarmStart
from dilute.audits.quick import quick_figures
from dilute.clock import Clock
from dilute.errors import DiluteError
from dilute.options.keywords import OptimizeKeywords
from dilute.options.optimize import OptimizeOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.advice import check_thresholds
from dilute.preparation.limits import refusing_too_many
from dilute.preparation.prepared import Prepared, load
from dilute.problem.problem import Problem
from dilute.releases.checking import CheckedRelease, check_release
from dilute.releases.manifest import Manifest
from dilute.releases.saving import check_release_target, save_release
from dilute.solver.solve import SolveResult, load_kernels, solve
from dilute.solver.state import Progress
from dilute.tables.reading import Source
from dilute.tables.writing import check_target, write_atomically
from mining.rules import Rules, describe
from mining.table import Table

_NEAR_RULES = 10
_HOPELESS_SECONDS = 3  # enough to say how far an impossible requirement gets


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
    """Optimise a prepared table. With `warm`, start from that release."""
    supervision = supervision or Supervision()
    seed = secrets.randbits(63) if options.seed is None else options.seed
    search_rng, audit_rng = np.random.default_rng(seed).spawn(2)
    with supervision.stopwatch.excusing_compilation(), refusing_too_many():
        order = search_rng.permutation(len(prepared.table)) if warm is None else warm.order
        problem, thresholds = build_problem(prepared, options, order), options.thresholds()
        check_thresholds(prepared, options)
        solved = _search(problem, options, warm, search_rng, supervision)
        if supervision.stop.is_set() and not solved.best.hidden_cells:
            raise KeyboardInterrupt  # the "release" would be the table itself
        if solved.best.shortfall:
            raise refusal(solved, interrupted=supervision.stop.is_set())
        if options.out and not (solved.best.objective or solved.optimal):
            raise DiluteError("nothing was hidden in time, so nothing was written; raise the limit")
        problem, widened = solved.problem, unshuffled(prepared, solved.best.release, order)
        if supervision.on_progress:
            supervision.on_progress(Progress("checking the release", solved.best.hidden_cells))
        near_rules = describe(problem.original, solved.near_rules[:_NEAR_RULES], thresholds)
        figures = quick_figures(prepared.table, widened, prepared.decision, (), audit_rng)
        options = replace(options, budget=problem.budget)
        published = check_release(
            prepared,
            widened,
            Manifest.of(prepared, thresholds, problem.budget, problem.manifest_entries()),
            keep_order=options.keep_order,
            faults=lambda table: problem.faults(shuffled(prepared, table, order)),
        )
        page = b""
        if options.report:
            page = _report(prepared, widened, published, options, near_rules, audit_rng)
    if options.out:
        report = (options.report, page) if options.report else None
        save_release(published, options.out, force=options.force, report=report)
    elif options.report:
        write_atomically(options.report, page, private=True)
    return Result(
        cells=sum(int(column.known.sum()) for column in prepared.table.columns),
        hidden_cells=solved.best.hidden_cells,
        rules=len(problem.rules),
        unexpected_rules=len(published.verdict.unexpected),
        budget=problem.budget,
        objective=_whole_if_it_is(problem.objective.sign * solved.best.objective),
        bound=_whole_if_it_is(problem.objective.sign * solved.bound),
        status="optimal" if solved.optimal else "feasible",
        seconds=supervision.stopwatch(),
        interrupted=supervision.stop.is_set(),
        seed=seed,
        phases=solved.phases,
        glance=figures,
        near_rules=near_rules,
        prepared=prepared,
        widened=widened,
        published=published,
        out=options.out,
        warm_start=WarmStart(order, solved.best.release.sup),
    )


def _check_targets(options: OptimizeOptions, inputs: list[Source]) -> None:
    if options.out:
        check_release_target(options.out, inputs, options.force, options.report)
    elif options.report:
        check_target(options.report, inputs=inputs, force=options.force)


def _search(
    problem: Problem,
    options: OptimizeOptions,
    warm: WarmStart | None,
    rng: np.random.Generator,
    supervision: Supervision,
) -> SolveResult:
    load_kernels(problem)
    clock = supervision.search_clock(options, problem.sets.true_value.size)
    if lacking_decoys(problem):
        clock = clock.part(1, _HOPELESS_SECONDS)

    def attempt(budget: int, part: Clock, earlier: SolveResult | None) -> SolveResult:
        posed = problem if budget == problem.budget else problem.with_budget(budget)
        start = earlier.best.release if earlier else warm.release(posed) if warm else None
        return solve(posed, part, rng, on_progress=supervision.on_progress, start=start)

    if options.budget == "min" and problem.constraints:
        return least_budget(attempt, clock)
    return attempt(problem.budget, clock, None)


def _report(
    prepared: Prepared,
    widened: Table,
    published: CheckedRelease,
    options: OptimizeOptions,
    near_rules: Rules,
    rng: np.random.Generator,
) -> bytes:
    from dilute.audits.examining import examine
    from dilute.reports.page import render_report

    seconds = None if options.work_limit else REPORT_SHARE * (options.time_limit or 30)
    audit = examine(
        prepared,
        widened,
        published.manifest,
        pairing_known=True,
        rng=rng,
        verdict=published.verdict,
        seconds=seconds,
    )
    files = published.public_files(options.out.name if options.out else "release.csv")
    return render_report(audit, files=files, near_rules=near_rules).encode()


def _whole_if_it_is(score: float) -> float:
    return int(score) if float(score).is_integer() else score
