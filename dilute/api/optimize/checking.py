"""From the solver's release to a result: checked on its own bytes, and measured."""

from collections.abc import Iterator

import numpy as np

from dilute.api.optimize.building import shuffled, unshuffled
from dilute.api.optimize.result import Result
from dilute.api.optimize.search import Search
from dilute.api.optimize.warm_start import WarmStart
from dilute.audits.crowds import GroupFigures
from dilute.audits.quick import quick_figures
from dilute.audits.wording import percent
from dilute.problem.constraints import HideColumn, HideFirst, Ranges
from dilute.problem.problem import Problem
from dilute.releases.checking import check_release
from dilute.releases.manifest import Manifest
from dilute.reports.record import Requirement
from dilute.solver.solve import SolveResult
from mining.blocks import Blocks
from mining.rules import describe

_NEAR_RULES = 10
_HOLDS = "holds in the written file"


def check(
    search: Search, solved: SolveResult, ending: str, seed: int, rng: np.random.Generator
) -> Result:
    prepared, options, order = search.prepared, search.options, search.order
    problem, best = solved.problem, solved.best
    widened = unshuffled(prepared, best.release, order)
    manifest = Manifest.of(prepared, problem.thresholds, problem.budget, problem.manifest_entries())
    published = check_release(
        prepared,
        widened,
        manifest,
        keep_order=options.keep_order,
        publish_counts=options.publish_counts,
        faults=lambda table: problem.faults(shuffled(prepared, table, order)),
    )
    sensitive = [prepared.released_name(name, "sensitive") for name in options.sensitive]
    groups = None
    if stated := manifest.groups:
        people = np.arange(len(widened)) if prepared.people is None else prepared.people
        secrets = prepared.table.select(stated.sensitive)
        groups = GroupFigures.of(widened.select(stated.quasi), secrets, people)
    return Result(
        cells=sum(int(column.known.sum()) for column in prepared.table.columns),
        hidden_cells=best.hidden_cells,
        deducible_cells=int(problem.undenied(best.release).sum()),
        rules=len(problem.rules),
        unexpected_rules=len(published.verdict.unexpected),
        budget=problem.budget,
        objective=_whole_if_it_is(problem.objective.sign * best.objective),
        bound=_whole_if_it_is(problem.objective.sign * solved.bound),
        bound_is_trivial=solved.bound_is_trivial,
        stopped=ending,
        groups=groups,
        requirements=tuple(_requirements(problem, best.release)),
        glance=quick_figures(prepared.table, widened, prepared.decision, sensitive, rng),
        phases=solved.phases,
        near_rules=describe(problem.original, solved.near_rules[:_NEAR_RULES], problem.thresholds),
        seed=seed,
        options=options,
        prepared=prepared,
        widened=widened,
        published=published,
        warm_start=WarmStart(order, best.release.sup),
    )


def _requirements(problem: Problem, release: Blocks) -> Iterator[Requirement]:
    """Those that the manifest does not state. The check has passed, so each is met."""
    ranged = []
    for constraint in problem.constraints:
        if isinstance(constraint, Ranges):  # every binned column has one, unasked
            ranged.append(constraint.column)
        if isinstance(constraint, Ranges) or constraint.manifest_entry():
            continue
        outcome = _HOLDS
        if isinstance(constraint, HideColumn | HideFirst):
            place = problem.formulation.place(constraint.column)
            cells = int(problem.original.columns[place].single.sum())
            hidden = int(problem.counted(release)[:, place].sum())
            outcome = f"{percent(hidden / max(cells, 1))} is hidden and cannot be worked out"
        asked = str(constraint)
        yield Requirement(asked[0].upper() + asked[1:], outcome, True)
    if ranged:
        yield Requirement(f"Only ranges in {', '.join(ranged)}", _HOLDS, True)


def _whole_if_it_is(score: float) -> float:
    return int(score) if float(score).is_integer() else score
