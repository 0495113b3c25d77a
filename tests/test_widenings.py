"""The counting oracle against the definitions themselves, so that other tests may rest on it."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

from tests import oracles, widenings


def enumerated_rules(case, rows, quantifier=any):
    limits = case.support, case.accuracy, case.min_z, case.max_length
    return oracles.rules(rows, *limits, quantifier)


@pytest.mark.parametrize("min_z", [None, Fraction("0.5"), Fraction(1)])
@pytest.mark.parametrize("seed", range(12))
def test_counting_finds_the_rules_of_the_derived_tables(seed, min_z):
    case = replace(widenings.random_case(seed, rows=6, sizes=(2, 2, 2), wide=0.3), min_z=min_z)
    assert case.rules() == enumerated_rules(case, case.rows)
    assert case.rules(certain=True) == enumerated_rules(case, case.rows, all)


@pytest.mark.parametrize("seed", range(4))
def test_dropping_releases_early_loses_no_valid_one(seed):
    case = widenings.random_case(seed, sizes=(2, 2, 2), wide=0.3, most=64, max_length=None)
    true, valid = enumerated_rules(case, case.rows), Counter()
    choices = (product(*map(widenings.supersets, row, case.domains)) for row in case.rows)
    for rows in product(*choices):
        if true <= (found := enumerated_rules(case, rows)):
            valid[widenings.sizes_of(rows).sum(), len(found - true)] += 1
    for budget in 0, 1, 3:
        listed = widenings.releases(case, budget)
        counted = Counter(zip(listed.sizes.sum(axis=(1, 2)), listed.unexpected, strict=True))
        assert counted == {key: times for key, times in valid.items() if key[1] <= budget}
