"""Saying why requirements were not met."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dilute.engine.menus import UNCERTAINTY
from dilute.engine.problem import Problem
from dilute.engine.progress import Progress
from dilute.errors import RequirementError
from mining.compiled import Flags
from mining.rules import describe

_NAMED_RULES = 3


def lacks_decoys(problem: Problem) -> bool:
    """Do the menus alone rule the requirements out?"""
    return problem.quotas.shortfall(problem.hideable) > 0


def refusal(progress: Progress) -> RequirementError:
    problem = progress.problem
    proved = progress.impossible or lacks_decoys(problem)
    verdict = "are proved impossible" if proved else "were not reached in time"
    reached = "; ".join(_unmet(problem, problem.hidden(progress.best.release)))
    parts = [f"the requirements {verdict}, so nothing was written", f"Reached: {reached}"]
    if lacks_decoys(problem):
        deniable = problem.menus.objective == UNCERTAINTY
        kind = "deniable decoy (--objective cells allows any)" if deniable else "decoy"
        lacking = problem.quotas.shortfall(problem.hideable)
        parts.append(f"At least {lacking:,} of the cells needed have no allowed {kind}")
    dearest = progress.pool.dearest()[:_NAMED_RULES]
    if len(dearest):
        rules = describe(problem.original, dearest, problem.thresholds)
        parts.append("Near-rules in the way: " + "; ".join(map(str, rules)))
    more_time = "" if proved else "raise --time-limit, "
    parts.append(f"Ask for less, {more_time}or allow unexpected rules with --budget")
    return RequirementError(". ".join(parts), proved)


def _unmet(problem: Problem, hidden: Flags) -> Iterator[str]:
    quotas = problem.quotas
    for column, has, needs in zip(
        problem.original.columns, hidden.sum(axis=0), quotas.column_need, strict=True
    ):
        if has < needs:
            yield f"{has:,} of the {needs:,} cells to hide in {column.name!r}"
    if short := np.count_nonzero(hidden.sum(axis=1) < quotas.row_need):
        bound = np.count_nonzero(quotas.row_need)
        yield f"enough hidden in {bound - short:,} of {bound:,} rows"
