"""Tiny tables, against enumeration of all partitions and all labels."""

from dataclasses import replace
from fractions import Fraction

import pytest

from tests import grouping
from tests.grouping import Ask, fewest_bits, tiny_case
from tests.solving_groups import assert_sound, solved

# With the other columns kept, the enumeration covers every release that there is.
BOTH = Ask((0, 1), keep=(2, 3))
ASKS = {
    "plain": BOTH,
    "three": replace(BOTH, k=3),
    "diverse": replace(BOTH, sensitive=(3,), diversity=2),
    "people": replace(BOTH, people=(0, 0, 1, 2, 3, 3)),
    "weights": replace(BOTH, weights={0: 3}),
    "kept": replace(BOTH, keep=(1, 2, 3)),
    "min set": Ask((0,), keep=(1, 2, 3), min_set=3),
    "ranges": replace(BOTH, ordered={0: 2}),
    "hierarchy": replace(BOTH, hierarchies={0: (frozenset("02"),)}),
    "certain": replace(BOTH, keep_certain=True),
    "decision": Ask((1, 3), keep=(0, 2)),
}

# Tables with a release that hides something, and one without. Most random ones have neither.
SEEDS = {"three": (9, 0), "diverse": (2, 4), "kept": (9, 0), "min set": (2, 1), "decision": (2, 0)}


def assert_agrees(case, ask):
    best, result = fewest_bits(case, ask, deniable=True), solved(case, ask)
    if best is None:
        assert result.best.shortfall
        assert result.impossible
    else:
        rows = assert_sound(case, ask, result)
        assert not grouping.deducible(case, ask, rows) & grouping.hidden(case, rows)
        assert grouping.bits(case, ask, rows) == pytest.approx(best)
        assert (-result.best.objective, result.optimal) == (pytest.approx(best), True)
    return best


@pytest.mark.parametrize("name", ASKS)
def test_the_fewest_bits_are_found_and_proved(name):
    found = [assert_agrees(tiny_case(seed), ASKS[name]) for seed in SEEDS.get(name, (2, 5))]
    assert any(found)
    assert None in found


def test_a_budget_allows_groups_that_are_impossible_without():
    assert assert_agrees(tiny_case(4), replace(BOTH, budget=2))


def test_with_a_z_test():
    assert assert_agrees(tiny_case(3, min_z=Fraction(1)), BOTH)


def test_with_sets_and_unknown_cells():
    found = [assert_agrees(tiny_case(seed, wide=True), BOTH) for seed in (0, 2, 9)]
    assert any(found)
    assert None in found
