"""Posing the grouping oracle's cases to the solver, and holding its releases against them."""

from fractions import Fraction

import numpy as np

from dilute.clock import Clock, Until
from dilute.problem import constraints
from dilute.solver.solve import solve
from tests import grouping
from tests.optimizing import problem_of


def groups_of(case, ask):
    quasi, sensitive = (tuple(case.names[c] for c in each) for each in (ask.quasi, ask.sensitive))
    people = None if ask.people is None else np.array(ask.people)
    return constraints.Groups(quasi, ask.k, sensitive, ask.diversity, people)


def pose(case, ask, objective="least"):
    names = case.names
    asked = [
        *(constraints.KeepColumn(names[c]) for c in ask.keep),
        *[constraints.KeepCertain()] * ask.keep_certain,
        constraints.MinSetSize(ask.min_set),
        *(constraints.Ranges(names[c], size) for c, size in ask.ordered.items()),
        *(constraints.Hierarchy(names[c], nodes) for c, nodes in ask.hierarchies.items()),
        *(constraints.HideColumn(names[c], Fraction(share)) for c, share in ask.hide.items()),
        *[constraints.HideInRows(ask.min_per_row)] * bool(ask.min_per_row),
        groups_of(case, ask),
    ]
    weights = {names[column]: weight for column, weight in ask.weights.items()}
    return problem_of(case, objective, asked, ask.budget, weights)


def solved(case, ask, objective="least", work=10.0, seed=0, until=Until.END, params=None):
    clock = Clock.work(work)
    clock.until = until
    return solve(pose(case, ask, objective), clock, seed, params)


def rows_of(release):
    def cell(row, place):
        span, domain = release.span(place), release.columns[place].domain
        words = release.sup[span, row // 64].tolist()
        return frozenset(v for v, word in zip(domain, words, strict=True) if word >> row % 64 & 1)

    places = range(len(release.columns))
    return tuple(tuple(cell(row, place) for place in places) for row in range(release.rows))


def assert_sound(case, ask, result):
    """The release has the groups, the shapes, the rules and the hidden cells. Return its rows."""
    assert not result.best.shortfall
    rows = rows_of(result.best.release)
    for before, after in zip(case.rows, rows, strict=True):
        assert all(grouping.allows(case, ask, c, cell, after[c]) for c, cell in enumerate(before))
    assert grouping.has_groups(case, ask, rows)
    assert grouping.keeps_rules(case, ask, rows)
    assert grouping.hides_enough(case, ask, grouping.hidden(case, rows))
    assert result.best.objective <= result.bound + 1e-6
    return rows
