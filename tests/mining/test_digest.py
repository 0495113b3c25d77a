import networkx as nx
import pytest

from mining.blocks import Blocks
from mining.digest import digest, most_valid
from mining.rules import describe
from mining.thresholds import Thresholds
from tests import enumeration
from tests.bridge import to_table


def run(search, case, *arguments, **options):
    blocks, thresholds = Blocks.of(to_table(case.rows), "d"), Thresholds(*case.limits)
    rules = describe(blocks, search(blocks, thresholds, *arguments, **options), thresholds)
    return [enumeration.as_implication(case, rule) for rule in rules]


def validities(case, implications):
    return [enumeration.validity(case, implication) for implication in implications]


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("certain", [False, True])
def test_digest_and_top_agree_with_exhaustive_search(seed, certain):
    case = enumeration.random_case(seed)
    passing = enumeration.passing(case, certain)
    expected, found = enumeration.digest(case, passing), run(digest, case, certain=certain)
    assert set(found) == set(expected)
    assert validities(case, found) == validities(case, expected)
    for top in (1, 2, 5, 20):
        assert run(digest, case, top, certain=certain) == found[:top]
        best = run(most_valid, case, top, certain=certain)
        assert set(best) <= set(passing)
        assert validities(case, best) == sorted(validities(case, passing), reverse=True)[:top]


@pytest.mark.parametrize("seed", range(10))
def test_digest_is_a_minimal_set_with_a_preferable_rule_for_every_other(seed):
    case = enumeration.random_case(seed)
    passing, kept = enumeration.passing(case, False), set(run(digest, case))
    preferable = nx.DiGraph()
    preferable.add_nodes_from(passing)
    for general in passing:
        for special in passing:
            if general != special and enumeration.generalises(general, special):
                wins = enumeration.validity(case, general) >= enumeration.validity(case, special)
                preferable.add_edge(*((general, special) if wins else (special, general)))
    assert nx.is_dominating_set(preferable, kept)
    assert not any(nx.is_dominating_set(preferable, kept - {rule}) for rule in kept)


@pytest.mark.parametrize("seed", range(5))
def test_one_decision_has_its_share_of_the_digest(seed):
    case = enumeration.random_case(seed)
    then = min(case.rows[0][-1])
    assert run(digest, case, then=then) == [i for i in run(digest, case) if i[1] == then]
