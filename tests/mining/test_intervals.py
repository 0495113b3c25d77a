from fractions import Fraction

import pytest

from mining.intervals import miner
from mining.intervals.miner import IntervalMiner, TooManyIntervalsError
from mining.table import Table
from mining.thresholds import Thresholds
from tests import enumeration
from tests.bridge import to_table


def miner_for(case, certain):
    ordered = {f"c{column}": ranked for column, ranked in enumerate(case.ordered)}
    return IntervalMiner(to_table(case.rows), "d", ordered, Thresholds(*case.limits), certain)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("certain", [False, True])
def test_most_general_rules_agree_with_exhaustive_search(seed, certain):
    case = enumeration.random_case(seed, intervals=True)
    rules = miner_for(case, certain).most_general()
    found = [enumeration.as_implication(case, rule) for rule in rules]
    assert len(found) == len(set(found))
    assert set(found) == enumeration.most_general(enumeration.passing(case, certain))
    assert rules.tested == len(list(enumeration.implications(case)))
    for rule, implication in zip(rules, found, strict=True):
        hits, misses, _ = zip(*enumeration.tallies(case.rows, implication), strict=True)
        assert (rule.hits, rule.misses) == ((min(hits), max(hits)), (min(misses), max(misses)))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("certain", [False, True])
def test_digest_agrees_with_exhaustive_search(seed, certain):
    case = enumeration.random_case(seed, intervals=True)
    expected = enumeration.digest(case, enumeration.passing(case, certain))
    for top in (3, len(expected) + 1):
        found = [enumeration.as_implication(case, r) for r in miner_for(case, certain).digest(top)]
        assert set(found) <= set(expected)
        assert [enumeration.validity(case, i) for i in found] == [
            enumeration.validity(case, i) for i in expected[:top]
        ]


def band_miner():
    table = Table.of({"x": list("12345"), "d": ["no", "yes", "yes", "no", "no"]})
    return IntervalMiner(table, "d", {"x": 5}, Thresholds(Fraction(0), Fraction(1)))


def test_an_end_that_leaves_nothing_out_is_open():
    written = [str(rule) for rule in band_miner().most_general()]
    assert written == ["2 <= x <= 3 => yes", "x >= 4 => no", "x <= 1 => no"]


def test_a_search_that_is_cut_short_gives_no_rules(monkeypatch):
    monkeypatch.setattr(miner, "MAX_STEPS", 101)
    with pytest.raises(TooManyIntervalsError):
        band_miner().most_general()
