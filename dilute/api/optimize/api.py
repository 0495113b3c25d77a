"""`dilute.optimize`: solve, check, audit and write."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from dilute.api.optimize.checking import check
from dilute.api.optimize.refusal import refusal
from dilute.api.optimize.result import Result, check_targets
from dilute.api.optimize.search import Search
from dilute.api.optimize.supervision import StoppedError, Supervision
from dilute.api.optimize.warm_start import WarmStart
from dilute.api.optimize.ways_out import find_ways_out
from dilute.clock import Clock, Until
from dilute.errors import DiluteError, RequirementError, WayOut, named
from dilute.options.keywords import OptimizeKeywords
from dilute.options.optimize import OptimizeOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.limits import refusing_too_many
from dilute.preparation.prepared import Prepared, load
from dilute.solver.solve import SolveResult
from dilute.solver.state import OnProgress
from dilute.tables.reading import Source

# A refusal must have tried its advice within the time limit, so a request has to be met this soon.
_MEET_BY = 0.7
_WAYS_OUT_SECONDS = 30  # at most, unless the request's own search took longer


@with_keywords(OptimizeOptions)
def optimize(
    source: Source,
    *,
    on_progress: OnProgress | None = None,
    stop: threading.Event | None = None,
    **options: Unpack[OptimizeKeywords],
) -> Result:
    """Hide as much of a table as its rules allow, and check the release.

    `source` is a DataFrame, or the path of a table or a model file. Files are written only if `out`
    or `report` is given. `on_progress` is called with a `Progress`, from another thread. Setting
    `stop`, or Ctrl-C, ends the search early and returns the best release so far. If a requirement
    is not met, `RequirementError` has the counts reached and `keywords` that do succeed.

    >>> result = dilute.optimize("models/paper.toml", seed=0, work_limit=20)
    >>> result.hidden_cells, result.status
    (13, 'optimal')
    >>> [path.name for path in result.save("release.csv")]
    ['release.csv', 'release.manifest.json', 'release.readme.html']
    """
    return optimize_with(source, options, Supervision(on_progress, stop or threading.Event()))


def optimize_with(source: Source, given: Mapping[str, Any], supervision: Supervision) -> Result:
    table, options = OptimizeOptions.load(source, given)
    sources = (source, table, *(path for _, path in options.hierarchy))
    inputs = tuple(Path(s).absolute() if isinstance(s, str | os.PathLike) else s for s in sources)
    check_targets(options.out, options.report, inputs, options.force)

    def work() -> tuple[Result, bytes]:
        supervision.report("reading the table")
        result = run(load(table, options), options, supervision=supervision, table=table)
        result.inputs = inputs
        if not options.report:
            return result, b""
        supervision.report("auditing the release")
        audit = result.audit_within(supervision.audit_seconds(options), supervision.stopwatch)
        return result, result.report_page(options.out, audit)

    try:
        result, page = supervision.watch(work)
    except RequirementError as error:
        if error.ways_out:
            asked = {name: value for name, value in given.items() if value is not None}
            error.keywords = asked | error.ways_out[0].changes
        raise
    result.write(options.out, (options.report, page) if options.report else None, options.force)
    result.seconds = supervision.stopwatch()
    return result


def run(
    prepared: Prepared,
    options: OptimizeOptions,
    *,
    warm: WarmStart | None = None,
    supervision: Supervision | None = None,
    table: Source | None = None,
) -> Result:
    """Solve and check, from the `warm` release if there is one. No file is written.

    Given the `table` that was prepared, a refusal comes with ways out.
    """
    supervision = supervision or Supervision()
    seed = secrets.randbits(63) if options.seed is None else options.seed
    search_rng, audit_rng = np.random.default_rng(seed).spawn(2)
    with supervision.stopwatch.excusing_compilation(), refusing_too_many():
        supervision.report("mining the rules")
        order = search_rng.permutation(len(prepared.table)) if warm is None else warm.order
        search = Search.of(prepared, options, order, search_rng, warm, supervision.on_progress)
        clock = supervision.start_search(options, search.problem)
        if table is not None and search.can_fail:
            solved, ways_out = _solve_or_find_ways_out(search, table, clock, supervision)
        else:
            solved, ways_out = search.best_release(clock), None
        ending = _ending(solved, clock)
        if ending == "interrupted" and not (solved.best.hidden_cells or ways_out):
            raise StoppedError  # the "release" would be the table itself
        if solved.best.shortfall:
            raise refusal(solved, ending, ways_out)
        if options.out and ending == "limit" and not solved.best.objective:
            limit = named("work_limit" if options.work_limit else "time_limit")
            raise DiluteError(f"nothing was hidden in time, so nothing was written; raise {limit}")
        supervision.report("checking the release")
        result = check(search, solved, ending, seed, audit_rng)
    result.seconds = supervision.stopwatch()
    return result


def _solve_or_find_ways_out(
    search: Search, table: Source, clock: Clock, supervision: Supervision
) -> tuple[SolveResult, tuple[WayOut, ...]]:
    first = search.first_release(clock.part(_MEET_BY), persist=clock.until is Until.END)
    if first.best.shortfall:
        supervision.report("the requirements were not met, so trying ways out")
        most = max(_WAYS_OUT_SECONDS, clock.now - clock.start)
        first, ways_out = find_ways_out(search, first, table, clock.part(1, most))
        if first.best.shortfall:
            return first, ways_out
    return search.best_release(clock, first), ()


def _ending(solved: SolveResult, clock: Clock) -> str:
    if solved.optimal:
        return "optimal"
    if clock.stopped:
        return "interrupted"
    had_time_left = clock.until is Until.CONVERGED or clock.progress < 0.9
    return "converged" if solved.converged and had_time_left else "limit"
