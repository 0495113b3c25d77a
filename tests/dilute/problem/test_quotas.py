"""Which hidden cells count: not one that a plain cell of its row settles."""

import random
from fractions import Fraction

import pytest

from dilute.clock import Clock
from dilute.problem.constraints import HideColumn, KeepColumn
from dilute.solver.solve import solve
from tests.optimizing import problem_of, release_of, rows_of
from tests.widenings import Case, planted_case


@pytest.fixture(scope="module")
def case():
    """c5 is a label of c3, but that its value 2 covers both 1 and 2 there."""
    rng, rows = random.Random(0), planted_case(0, 300, (2, 3, 4, 3, 3, 3), wide=0).rows
    labels = (frozenset("0" if row[3] == {"0"} else rng.choice("12")) for row in rows)
    table = tuple((*row[:-1], label, row[-1]) for row, label in zip(rows, labels, strict=True))
    return Case(table, Fraction("0.04"), Fraction("0.85"), 2)


def truly_hidden(rows):
    return sum(len(row[3]) > 1 and row[5] != {"0"} for row in rows)


def test_a_cell_counts_only_where_its_label_is_hidden_or_says_little(case):
    problem, rng = problem_of(case, constraints=[HideColumn("c3", Fraction(1))]), random.Random(0)
    rows = [
        tuple(
            frozenset("012") if c in (3, 5) and rng.random() < 0.5 else cell
            for c, cell in enumerate(row)
        )
        for row in case.rows
    ]
    unsettled = problem.unsettled(release_of(problem, case, rows))[:, 3]
    assert unsettled.tolist() == [len(row[3]) > 1 and row[5] != {"0"} for row in rows]


def test_the_search_hides_the_label_too(case):
    problem = problem_of(case, "least", [HideColumn("c3", Fraction("0.55"))])
    best = solve(problem, Clock.work(0.3), 0).best
    assert not best.shortfall
    assert truly_hidden(rows_of(best.release)) >= 165


def test_a_kept_label_makes_the_share_unreachable(case):
    constraints = [KeepColumn("c5"), HideColumn("c3", Fraction("0.55"))]
    best = solve(problem_of(case, constraints=constraints), Clock.work(0.3), 0).best
    assert best.shortfall == 165 - truly_hidden(rows_of(best.release)) > 0
