"""The six axioms of the validity paper, on every small table where lift is above 1."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import pytest

from mining.validity import z_score


@dataclass(frozen=True)
class Situation:
    rows: int
    decided: int
    matched: int
    hits: int

    @property
    def z(self):
        return z_score(self.rows, self.hits, self.matched - self.hits, self.decided)

    @property
    def accuracy(self):
        return Fraction(self.hits, self.matched)

    @property
    def coverage(self):
        return Fraction(self.matched, self.rows)

    @property
    def prior(self):
        return Fraction(self.decided, self.rows)

    @property
    def lift(self):
        return self.accuracy / self.prior


SITUATIONS = [
    Situation(rows, decided, hits + misses, hits)
    for rows in range(2, 21)
    for decided in range(1, rows + 1)
    for hits in range(1, decided + 1)
    for misses in range(rows - decided + 1)
]


def test_z_is_zero_at_a_lift_of_one():
    assert {s.z for s in SITUATIONS if s.lift == 1} == {0}


@pytest.mark.parametrize(
    ("varied", "fixed", "direction"),
    [
        ("accuracy", ("rows", "prior", "coverage"), 1),
        ("coverage", ("rows", "prior", "accuracy"), 1),
        ("coverage", ("rows", "prior", "hits"), -1),
        ("rows", ("accuracy", "coverage", "prior"), 1),
        ("lift", ("accuracy", "coverage", "rows"), 1),
    ],
    ids=["axiom 2", "axiom 3", "axiom 4", "axiom 5", "axiom 6"],
)
def test_z_moves_as_the_axiom_says(varied, fixed, direction):
    groups = defaultdict(list)
    for situation in (s for s in SITUATIONS if s.lift > 1):
        key = tuple(getattr(situation, name) for name in fixed)
        groups[key].append((getattr(situation, varied), situation.z))
    changes = [b[1] - a[1] for group in groups.values() for a, b in pairwise(sorted(group))]
    assert len(changes) > 100
    assert all(change * direction > 0 for change in changes)


def test_z_of_a_published_subgroup():
    # 71 of 110 matches are among the 300 bad risks of German Credit's 1,000 rows.
    assert z_score(1000, 71, 39, 300) == pytest.approx(7.9063786, abs=1e-7)


def test_z_does_not_overflow_on_long_tables():
    assert z_score(10**8, 5 * 10**7, 0, 5 * 10**7) == pytest.approx((5 * 10**7) ** 0.5)
