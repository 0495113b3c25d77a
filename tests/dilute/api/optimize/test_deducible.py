"""No default release has a deducible cell, by enumerating its witnesses."""

from fractions import Fraction
from random import Random

import pandas as pd
import pytest

import dilute
from tests.witnessing import Case, released_rows

SUPPORT, ACCURACY = Fraction(1, 4), Fraction(3, 4)
GROUPS = {"quasi": ["a"], "min_group": 2, "sensitive": ["b"], "min_diversity": 2}

# The options of each kind of release, and what they let a reader assume.
KINDS = {
    "plain": ({}, {}),
    "unknown": ({}, {}),
    "z": ({"min_z": 1}, {"min_z": 1}),
    "budget": ({"budget": 1}, {"budget": 1}),
    "ranges": ({"ordered": {"b": list("pqr")}}, {}),
    "pooling": ({"as_is": False, "min_count": 2}, {}),
    "groups": (GROUPS, {"quasi": (0,), "sensitive": (1,), "diversity": 2}),
}


def random_table(random, kind):
    columns = {
        "a": "xxxxyyyy",
        "b": "pppqqqrs" if kind == "pooling" else "pppqqqrr",
        "d": "nnnnnyyy",
    }
    table = pd.DataFrame({name: random.sample(cells, 8) for name, cells in columns.items()})
    if kind == "unknown":
        table.iloc[0, random.randrange(3)] = "?"
    return table


def released(table, kind, objective):
    options, promises = KINDS[kind]
    thresholds = {"support": float(SUPPORT), "accuracy": float(ACCURACY), "as_is": True}
    result = dilute.optimize(
        table, decision="d", objective=objective, work_limit=0.02, seed=0, **thresholds | options
    )
    case = Case(released_rows(result.release), SUPPORT, ACCURACY, **promises)
    if kind == "pooling":
        values = ((c, value) for c, domain in enumerate(case.domains()) for value in domain)
        case.least = {(c, value): 2 for c, value in values if value != "(other)"}
    return result, case


@pytest.mark.parametrize("kind", KINDS)
def test_no_default_release_has_a_deducible_cell(kind):
    random, hidden = Random(0), 0
    for _ in range(4):
        result, case = released(random_table(random, kind), kind, "uncertainty")
        assert not case.deducible()
        hidden += result.hidden_cells
    assert hidden


def test_other_objectives_count_their_deducible_cells():
    random = Random(0)
    runs = [released(random_table(random, "plain"), "plain", "cells") for _ in range(4)]
    counted = [result.deducible_cells for result, _ in runs]
    assert counted == [len(case.deducible()) for _, case in runs]
    assert any(counted)
