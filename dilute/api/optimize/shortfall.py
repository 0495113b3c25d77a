"""Saying why requirements were not met."""

from __future__ import annotations

from dilute.errors import RequirementError, named
from dilute.problem.problem import Problem
from dilute.solver.solve import SolveResult
from mining.rules import count_conditions, describe

_NAMED_RULES = 3


def lacking_decoys(problem: Problem) -> int:
    """How many needed cells no release can make count, whatever its rules."""
    if not problem.quotas.any_needs:
        return 0
    return problem.quotas.shortfall(problem.unsettled(problem.widest))


def every_implication(problem: Problem) -> int:
    """A budget that no release can exceed."""
    *conditions, decisions = (len(column.domain) for column in problem.original.columns)
    return decisions * count_conditions(conditions, problem.thresholds.max_length)


def refusal(solved: SolveResult, *, interrupted: bool) -> RequirementError:
    problem, lacking = solved.problem, lacking_decoys(solved.problem)
    proved = solved.impossible or lacking > 0
    verdict = "are proved impossible" if proved else "were not reached in time"
    reached = "; ".join(unmet.explanation for unmet in problem.unmet(solved.best.release))
    parts = [f"the requirements {verdict}, so nothing was written", f"Reached: {reached}"]
    if lacking:
        parts.append(
            f"At least {lacking:,} of the cells needed have no allowed decoy, or are settled by a "
            "cell that has none"
        )
    if len(costliest := solved.near_rules[:_NAMED_RULES]):
        rules = describe(problem.original, costliest, problem.thresholds)
        parts.append("Near-rules in the way: " + "; ".join(map(str, rules)))
    advice = ["Ask for less"]
    if not proved:
        advice.append("let the search finish" if interrupted else f"raise {named('time_limit')}")
    if not lacking and problem.budget < every_implication(problem):
        advice.append(f"allow more unexpected rules with {named('budget')}")
    parts.append(", or ".join(advice))
    return RequirementError(". ".join(parts), proved)
