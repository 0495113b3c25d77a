import random
from fractions import Fraction

import pytest

from experiments.paper_optimum import optimum
from experiments.paper_procedures import as_published, by_reduction, repaired
from mining.thresholds import Thresholds
from tests import oracles
from tests.bridge import to_rows, to_table

TABLE_1 = [
    tuple(map(frozenset, row))
    for row in ("3111", "2111", "1112", "3121", "3111", "2222", "1212", "2222")
]
ANY_SUPPORT = Thresholds(Fraction("0.1"), Fraction(1))


def hidden(release):
    return sum(column.wide.sum() for column in release.columns)


def test_reducing_row_3_causes_an_unexpected_rule():
    # The paper names B=1 & C=1 => D=1, but even B=1 => D=1 becomes possible.
    release = by_reduction(to_table(TABLE_1), ANY_SUPPORT, spared=[0, 1, 3, 4, 5, 6, 7])
    unexpected = oracles.rules(to_rows(release), 0, 1) - oracles.rules(TABLE_1, 0, 1)
    assert unexpected == {(frozenset({(1, "1")}), "1")}


def test_the_optima_of_table_1():
    table = to_table(TABLE_1)
    assert [hidden(optimum(table, ANY_SUPPORT, fact_6=flag)) for flag in (False, True)] == [13, 16]


@pytest.mark.parametrize("support", [Fraction(0), Fraction(1, 3)])
def test_only_the_repaired_procedure_always_keeps_the_rules(support):
    broken = 0
    for seed in range(12):
        rows = oracles.random_rows(random.Random(seed), 5, [2, 2, 2])
        table, thresholds = to_table(rows), Thresholds(support, Fraction(1))
        rules = oracles.rules(rows, support, 1)
        assert oracles.rules(to_rows(repaired(table, thresholds)), support, 1) == rules
        broken += oracles.rules(to_rows(as_published(table, thresholds)), support, 1) != rules
    assert broken
