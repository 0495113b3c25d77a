import math
import pickle
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import norm

from mining.apriori import all_rules, minimal_rules
from mining.blocks import NONE, Blocks
from mining.rules import describe
from mining.table import Table
from mining.thresholds import Thresholds
from tests import enumeration, oracles
from tests.bridge import to_table

ANYTHING = Thresholds(Fraction(0), Fraction(0))


def find_rules(table, decision, thresholds, *, certain=False):
    blocks = Blocks.of(table, decision)
    return describe(blocks, minimal_rules(blocks, thresholds, certain=certain), thresholds).ranked()


def test_the_example_of_the_dilution_papers_second_section():
    either = {"young", "senior"}
    table = Table.of(
        {"age": [either, either, "senior"], "salary": ["high", {"low", "normal"}, "high"]}
    )
    rules = {str(rule): rule for rule in find_rules(table, "salary", ANYTHING)}
    assert rules["age=senior => high"].support == (1 / 3, 2 / 3)
    assert rules["age=senior => high"].accuracy == (1 / 2, 1)


def describe_everything(case):
    """Every implication, even those that no row can match."""
    blocks = Blocks.of(to_table(case.rows), "d")
    number = {blocks.descriptor(n): n for n in range(len(blocks.sup))}
    wanted = list(enumeration.implications(case))
    codes = np.full((len(wanted), len(blocks.columns)), NONE, np.int32)
    for row, (condition, decision) in zip(codes, wanted, strict=True):
        descriptors = sorted(number[f"c{column}", min(values)] for column, values in condition)
        row[: len(condition) + 1] = [number["d", decision], *descriptors]
    return zip(wanted, describe(blocks, codes, Thresholds(*case.limits)), strict=True)


def extremes(values):
    values = list(values) or [0]
    return pytest.approx((min(values), max(values)), abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_figures_agree_with_enumeration(seed):
    case = enumeration.random_case(seed)
    n = len(case.rows)
    everything = list(describe_everything(case))
    for implication, rule in everything:
        tallies = enumeration.tallies(case.rows, implication)
        squares = [enumeration.signed_z_squared(n, *tally) for tally in tallies]
        assert rule.z == extremes(math.copysign(math.sqrt(abs(s)), s) for s in squares)
        assert rule.hits == extremes(h for h, _, _ in tallies)
        assert rule.misses == extremes(m for _, m, _ in tallies)
        assert rule.support == extremes(h / n for h, _, _ in tallies)
        assert rule.coverage == extremes((h + m) / n for h, m, _ in tallies)
        assert rule.accuracy == extremes(h / (h + m) for h, m, _ in tallies if h + m)
        assert rule.lift == extremes(h / (h + m) * n / d for h, m, d in tallies if h + m and d)
        assert rule.certain == all(enumeration.verdicts(case, implication))
        corrected = [min(p * len(everything), 1) for p in rule.p_value]
        assert rule.corrected_p_value == extremes(corrected)


@pytest.mark.parametrize("seed", range(30))
def test_p_values_agree_with_enumeration_even_where_z_changes_sign(seed):
    rng = random.Random(seed)
    rows = tuple(oracles.random_rows(rng, rng.randint(3, 13), [2, 2], rng.choice([0.15, 0.3, 0.5])))
    case = replace(enumeration.random_case(0), rows=rows, ordered=(0,), max_length=1)
    for implication, rule in describe_everything(case):
        tallies = enumeration.tallies(rows, implication)
        squares = [abs(float(enumeration.signed_z_squared(len(rows), *t))) for t in tallies]
        assert rule.p_value == extremes(2 * norm.sf(np.sqrt(squares)))


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("certain", [False, True])
def test_all_thresholds_are_met_in_one_derived_table(seed, certain):
    case = enumeration.random_case(seed)
    table, thresholds = to_table(case.rows), Thresholds(*case.limits)
    blocks, passing = Blocks.of(table, "d"), enumeration.passing(case, certain)
    found = describe(blocks, all_rules(blocks, thresholds, certain=certain), thresholds)
    assert {enumeration.as_implication(case, rule) for rule in found} == set(passing)
    minimal = find_rules(table, "d", thresholds, certain=certain)
    assert {enumeration.as_implication(case, r) for r in minimal} == enumeration.most_general(
        passing
    )
    assert [rule.z[0] for rule in minimal] == sorted((rule.z[0] for rule in minimal), reverse=True)


def test_coverage_and_accuracy_cannot_be_met_in_different_tables():
    # x => yes is always right if the second row is y, and covers both rows if it is x.
    table = Table.of({"a": ["x", {"x", "y"}], "d": ["yes", "no"]})
    for accuracy, coverage, expected in [(1, 0, True), (0, 1, True), (1, 1, False)]:
        thresholds = Thresholds(Fraction(0), Fraction(accuracy), coverage=Fraction(coverage))
        assert ("a=x => yes" in map(str, find_rules(table, "d", thresholds))) == expected


def test_domains_of_more_than_64_values():
    values = [f"{index:03}" for index in range(200)]
    table = Table.of({"a": [*values, {"007", "199"}], "d": [*values, {"007", "150"}]})
    rules = find_rules(table, "d", Thresholds(Fraction(0), Fraction(1)))
    assert {str(rule) for rule in rules} == {f"a={value} => {value}" for value in values}
    certain = find_rules(table, "d", Thresholds(Fraction(0), Fraction(1)), certain=True)
    assert {rule.decision for rule in certain} == set(values) - {"007", "199"}


def test_any_length_finds_the_rules_of_parity():
    rows = np.arange(2**7)[:, None] >> np.arange(7) & 1
    cells = {f"c{i}": list(map(str, column)) for i, column in enumerate(rows.T)}
    table = Table.of(cells | {"d": list(map(str, rows.sum(axis=1) % 2))})
    assert not find_rules(table, "d", Thresholds(Fraction(0), Fraction(1), max_length=6))
    rules = find_rules(table, "d", Thresholds(Fraction(0), Fraction(1), max_length=None))
    assert [len(rule.condition) for rule in rules] == [7] * 2**7


def test_rules_behave_as_a_sequence():
    rules = find_rules(Table.of({"a": list("xxyz"), "d": list("1122")}), "d", ANYTHING)
    assert [str(rule) for rule in rules] == ["a=x => 1", "a=y => 2", "a=z => 2"]
    assert list(rules[1:]) == [rules[1], rules[-1]]
    assert len(set(rules) | set(pickle.loads(pickle.dumps(rules)))) == 3
    assert rules.to_frame()["hits_max"].tolist() == [2, 1, 1]
    assert list(rules[:0].to_frame()) == list(rules.to_frame())
