"""Changes to a request that cannot be met, each of which is tried before it is advised.

Each kind of change is a function that proposes the next step from the last failure, or None. A
change is advised once it is met by searches shorter than the one that the user's run will get:
three in a row, or one for a budget.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from typing import Any

from dilute.api.optimize.search import Search, budget_may_help
from dilute.audits.wording import counted
from dilute.clock import Clock
from dilute.errors import InputError, WayOut
from dilute.options.optimize import OptimizeOptions
from dilute.options.preparing import EVERY_COLUMN, TableOptions
from dilute.preparation.limits import refusing_too_many
from dilute.preparation.prepared import load
from dilute.problem.constraints import HideColumn, HideInRows, Unmet
from dilute.solver.solve import SolveResult
from dilute.tables.reading import Source, find_column

_TRIAL_SHARE, _BUDGET_TRIAL_SHARE = 0.25, 0.6  # of the time left; `min` runs several searches
_BUDGET_TRIAL_AFTER, _LAST_TRIAL_BY = 0.7, 0.98  # of the time for ways out
_SUCCESSES = 3  # in a row, each from other random numbers
_REACH_AGAIN = 0.9  # of a share that was reached, so that a run with another seed reaches it too
_LEAST_PART = 0.6  # of a share, to ask next: a search that is cut short may be far from its reach


@dataclass(frozen=True)
class _Step:
    """Keywords to change, and what that gives up, by subject."""

    changes: dict[str, Any]
    losses: dict[str, str]

    def __add__(self, later: _Step) -> _Step:
        return _Step(self.changes | later.changes, self.losses | later.losses)


@dataclass(frozen=True)
class _Failure:
    search: Search
    solved: SolveResult

    @property
    def options(self) -> OptimizeOptions:
        return self.search.options

    @cached_property
    def unmet(self) -> list[Unmet]:
        return list(self.solved.problem.unmet(self.solved.best.release))

    @property
    def lacks_groups(self) -> bool:
        quotas = HideColumn | HideInRows
        return any(not isinstance(unmet.constraint, quotas) for unmet in self.unmet)

    @property
    def obstacle(self) -> tuple[bool, bool]:
        """Is it the groups or the hiding that fails, and are the rules what stands in the way?"""
        return self.lacks_groups, budget_may_help(self.solved.problem)

    def column(self, wanted: str) -> str:
        return self.search.prepared.released_name(wanted, "quasi")

    def quasi_by_detail(self) -> list[str]:
        """The quasi-identifiers that could go or be coarsened, with the most values first."""
        prepared = self.search.prepared
        names = dict.fromkeys(map(self.column, self.options.quasi))
        needed = {prepared.decision, *map(self.column, self.options.sensitive)}
        free = [name for name in names if name not in needed and name in prepared.raw.names]
        return sorted(free, key=lambda name: -len(prepared.table[name].domain))

    def without(self, option: str, column: str) -> list[Any]:
        """The items of an option that may be repeated, less those about this column."""

        def is_about(item: Any) -> bool:
            wanted = item[0] if isinstance(item, tuple) else item
            names = self.search.prepared.raw.names
            try:
                return wanted != EVERY_COLUMN and find_column(names, wanted, option) == column
            except InputError:
                return False

        return [item for item in getattr(self.options, option) if not is_about(item)]


def find_ways_out(
    search: Search, solved: SolveResult, table: Source, clock: Clock
) -> tuple[SolveResult, tuple[WayOut, ...]]:
    """At most one of each kind, the mildest first. The kinds take turns, a step at a time.

    If a trial happens to meet the request itself, its result is returned in place of `solved`.
    """
    kinds = (_coarsen, _loosen, _ask_for_less, _allow_rules, _leave_out)
    waiting = deque((kind, _Step({}, {}), _Failure(search, solved)) for kind in kinds)
    found: dict[Callable[[_Failure], _Step | None], WayOut] = {}
    while waiting and clock.progress < _LAST_TRIAL_BY:
        # A budget is slow to try, so it waits while other kinds have yet to find a way out.
        if not found and waiting[0][0] is _allow_rules and clock.progress < _BUDGET_TRIAL_AFTER:
            waiting = deque(sorted(waiting, key=lambda turn: turn[0] is _allow_rules))
        kind, so_far, before = waiting.popleft()
        if kind in found or (step := kind(before)) is None:
            continue
        step = so_far + step
        try:
            tried, outcome = _try(search, step.changes, table, clock)
        except InputError:  # such as a table that has no rules without the column
            continue
        if outcome.best.shortfall:
            after = _Failure(tried, outcome)
            # With one obstacle gone, any kind of step may clear the next.
            next_kinds = [kind] if after.obstacle == before.obstacle else kinds
            waiting.extend((each, step, after) for each in next_kinds)
            continue
        if step.changes.keys() == {"budget"} and outcome.problem.budget <= search.problem.budget:
            return replace(outcome, optimal=False), ()
        found[kind] = _way_out(step, outcome)
    return solved, tuple(found[kind] for kind in kinds if kind in found)


def _way_out(step: _Step, outcome: SolveResult) -> WayOut:
    losses = dict(step.losses)
    if "budget" in losses:
        added = max(len(outcome.problem.unexpected(outcome.best.release)), 1)
        losses["budget"] += f": a short search needed room for {counted(added, 'unexpected rule')}"
    return WayOut(step.changes, "; ".join(losses.values()))


def _try(
    search: Search, changes: Mapping[str, Any], table: Source, clock: Clock
) -> tuple[Search, SolveResult]:
    parsed = OptimizeOptions.parse(changes)
    options = replace(search.options, **{name: getattr(parsed, name) for name in changes})
    is_prepared_alike = changes.keys().isdisjoint(TableOptions.definitions())
    share = _BUDGET_TRIAL_SHARE if options.budget == "min" else _TRIAL_SHARE
    with refusing_too_many():
        prepared = search.prepared if is_prepared_alike else load(table, options)
        tried = Search.of(prepared, options, search.order, search.rng)
        # `min` adapts to its luck. Any other success could be one that the user will not repeat.
        for _ in range(1 if options.budget == "min" else _SUCCESSES):
            outcome = tried.first_release(clock.part(share))
            if outcome.best.shortfall:
                break
    return tried, outcome


def _coarsen(failure: _Failure) -> _Step | None:
    """Halve the bins of the quasi-identifier that has most."""
    bins = failure.search.prepared.recipe.bins
    sizes = {name: len(bins[name].labels) for name in failure.quasi_by_detail() if name in bins}
    if not failure.lacks_groups or max(sizes.values(), default=0) <= 2:
        return None
    name = max(sizes, key=sizes.__getitem__)
    fewer = (sizes[name] + 1) // 2
    changes = {"bins": [*failure.without("bins", name), (name, fewer)]}
    changes |= _removing(failure, name, "edges", "hierarchy")
    return _Step(changes, {name: f"detail in {name!r}, whose rules are then about {fewer} bins"})


def _loosen(failure: _Failure) -> _Step | None:
    """Drop one of the requirements that forbid sets, and so make the others harder."""
    options = failure.options
    quasi = set(map(failure.column, options.quasi)) if failure.lacks_groups else set()
    for name in map(failure.column, options.keep):
        if name in quasi or (options.min_per_row and not failure.lacks_groups):
            return _Step(_removing(failure, name, "keep"), {name: f"{name!r} as it is"})
    if options.min_set > 2:
        return _Step({"min_set": 2}, {"min_set": "large sets: a hidden cell may have 2 members"})
    if options.keep_certain:
        return _Step({"keep_certain": False}, {"certain": "that certain rules stay certain"})
    return None


def _ask_for_less(failure: _Failure) -> _Step | None:
    """Lower whatever was missed. Groups come first, since no other cell is widened without them."""
    options = failure.options
    if not failure.lacks_groups:
        return _lower_quotas(failure)
    if options.min_diversity > 1:
        least = (options.min_diversity + 1) // 2
        loss = f"a group may have only {counted(least, 'sensitive value')}"
        return _Step({"min_diversity": least}, {"min_diversity": f"diversity: {loss}"})
    if options.quasi and options.min_group > 2:
        least = max((min(options.min_group, len(failure.search.order)) + 1) // 2, 2)
        loss = f"anonymity: a group may have only {least} people"
        return _Step({"min_group": least}, {"min_group": loss})
    return None


def _lower_quotas(failure: _Failure) -> _Step | None:
    options, step = failure.options, _Step({}, {})
    shares = {failure.column(name): float(share) for name, share in options.hide}
    for unmet in failure.unmet:
        match unmet.constraint:
            case HideColumn(column=name, share=asked):
                part = unmet.reached / unmet.needed
                if part and not failure.solved.impossible:
                    part = max(part, _LEAST_PART)
                within_reach = _REACH_AGAIN * part * float(asked)
                rounded = Context(prec=2, rounding=ROUND_FLOOR).create_decimal(within_reach)
                shares[name] = float(rounded)
                part_hidden = f"only {100 * shares[name]:.3g}%" if shares[name] else "none"
                loss = f"hiding: {part_hidden} of {name!r} need be hidden"
                step += _Step({"hide": shares}, {name: loss})
            case HideInRows(rows=None, least=asked):
                least = 2 * asked // 3
                loss = f"hiding: a row may have only {counted(least, 'hidden cell')}"
                step += _Step({"min_per_row": least}, {"min_per_row": loss})
            case HideInRows():
                step += _Step({"hide_rows": []}, {"rows": "hiding the chosen rows in full"})
    return step if step.changes else None


def _leave_out(failure: _Failure) -> _Step | None:
    """Publish one quasi-identifier less. Left in the release, it would single people out."""
    options, names = failure.options, failure.quasi_by_detail()
    if not (failure.lacks_groups and names and len(set(map(failure.column, options.quasi))) > 1):
        return None
    # Unknown cells cannot be widened, so they split groups however few values there are.
    table, problem = failure.search.prepared.table, failure.solved.problem
    gappy = [name for name in names if not table[name].known.all()]
    name = (gappy if gappy and not budget_may_help(problem) else names)[0]
    repeated = (option for option, each in options.definitions().items() if each.many)
    changes = _removing(failure, name, *(set(repeated) - {"unknown", "hide_rows"}))
    changes["drop"] = [*options.drop, name]
    return _Step(changes, {name: f"the column {name!r} and its rules"})


def _allow_rules(failure: _Failure) -> _Step | None:
    if failure.options.budget == "min" or not budget_may_help(failure.solved.problem):
        return None
    return _Step({"budget": "min"}, {"budget": "exact rules"})


def _removing(failure: _Failure, column: str, *options: str) -> dict[str, Any]:
    """The changes that take a column out of these options."""
    left = {option: failure.without(option, column) for option in sorted(options)}
    return {o: items for o, items in left.items() if len(items) < len(getattr(failure.options, o))}
