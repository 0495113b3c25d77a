"""Saying why requirements were not met."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dilute.engine.menus import UNCERTAINTY
from dilute.engine.problem import Problem
from dilute.engine.progress import Progress
from dilute.errors import RequirementError
from mining.compiled import Flags
from mining.rules import count_conditions, describe

_NAMED_RULES = 3


def lacks_decoys(problem: Problem) -> bool:
    """Do the menus alone rule the requirements out?"""
    return problem.quotas.shortfall(problem.hideable) > 0


def every_implication(problem: Problem) -> int:
    """A budget that no release can exceed."""
    *conditions, decisions = (len(column.domain) for column in problem.original.columns)
    return decisions * count_conditions(conditions, problem.thresholds.max_length)


def refusal(progress: Progress, *, interrupted: bool) -> RequirementError:
    problem = progress.problem
    lacking = problem.quotas.shortfall(problem.hideable)
    proved = progress.impossible or lacking > 0
    verdict = "are proved impossible" if proved else "were not reached in time"
    reached = "; ".join(_unmet(problem, problem.hidden(progress.best.release)))
    parts = [f"the requirements {verdict}, so nothing was written", f"Reached: {reached}"]
    if lacking:
        deniable = problem.menus.objective == UNCERTAINTY
        kind = "deniable decoy (--objective cells allows any)" if deniable else "decoy"
        parts.append(f"At least {lacking:,} of the cells needed have no allowed {kind}")
    dearest = progress.pool.dearest()[:_NAMED_RULES]
    if len(dearest):
        rules = describe(problem.original, dearest, problem.thresholds)
        parts.append("Near-rules in the way: " + "; ".join(map(str, rules)))
    advice = ["Ask for less"]
    if not proved:
        advice.append("let the search finish" if interrupted else "raise --time-limit")
    if not lacking and problem.budget < every_implication(problem):
        advice.append("allow more unexpected rules with --budget")
    parts.append(", or ".join(advice))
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
