"""Saying why requirements were not met."""

from collections.abc import Sequence

from dilute.api.optimize.search import lacking_decoys
from dilute.errors import RequirementError, Shortfall, WayOut
from dilute.solver.solve import SolveResult
from mining.rules import describe

_NAMED_RULES = 3


def refusal(
    solved: SolveResult, ending: str, ways_out: Sequence[WayOut] | None
) -> RequirementError:
    """`ending` is as in `Result.stopped`. `ways_out` is None if none was sought."""
    problem = solved.problem
    unmet = list(problem.unmet(solved.best.release))
    verdict = {
        "converged": "were not reached, and the search had stopped gaining",
        "limit": "were not reached in time",
        "interrupted": "were not reached before the search was stopped",
    }.get(ending)
    parts = [
        f"the requirements {'are proved impossible' if solved.impossible else verdict}, "
        "so nothing was written",
        "Reached: " + "; ".join(each.explanation for each in unmet),
    ]
    if lacking := lacking_decoys(problem):
        parts.append(
            f"At least {lacking:,} of the cells needed have no allowed decoy, or are settled by a "
            "cell that has none"
        )
    elif len(costliest := solved.near_rules[:_NAMED_RULES]):
        rules = describe(problem.original, costliest, problem.thresholds)
        parts.append("Near-rules in the way: " + "; ".join(map(str, rules)))
    if ending == "limit" and not solved.impossible:
        parts.append("A longer search may get further")
    if not ways_out and ending != "interrupted":
        parts.append(
            "Ask for less" if ways_out is None else "No way out was found, so ask for less"
        )
    shortfalls = [Shortfall(str(each.constraint), each.reached, each.needed) for each in unmet]
    return RequirementError(". ".join(parts) + ".", solved.impossible, shortfalls, ways_out or ())
