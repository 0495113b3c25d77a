from collections import Counter
from itertools import permutations
from random import Random

import numpy as np

from dilute.releases import diversity
from dilute.releases.diversity import Demand, find_short_group
from dilute.releases.pairing import RowPairs
from mining.table import Column, Table


def pairs_of(allowed):
    """Released row r contains exactly the original rows `allowed[r]`."""
    domain = [str(row) for row in range(len(allowed))]
    original = Column.of("row", domain, domain)
    release = Column.of("row", [set(map(str, rows)) for rows in allowed], domain)
    return RowPairs(Table((original,)), Table((release,)))


def short_groups(partners, groups, demands):
    return {
        (group, index)
        for group in set(groups)
        for index, (labels, least) in enumerate(demands)
        if len({labels[p] for p, g in zip(partners, groups, strict=True) if g == group} - {-1})
        < least
    }


def test_the_search_agrees_with_trying_every_pairing(monkeypatch):
    monkeypatch.setattr(diversity, "_LEAST_WORK", 2000)
    endings = Counter()
    for seed in range(250):
        random, rows = Random(seed), range(6)
        allowed = [{row, *random.sample(rows, random.randint(0, 3))} for row in rows]
        groups = random.choice([[0, 0, 1, 1, 2, 2], [0, 1, 0, 1, 0, 1]])
        demands = [
            Demand(np.array(random.choices([-1, 0, 1, 2], [1, 8, 6, 2], k=6)), 2)
            for _ in range(random.randint(1, 2))
        ]
        pairings = [p for p in permutations(rows) if all(p[row] in allowed[row] for row in rows)]
        shortages = [short_groups(pairing, groups, demands) for pairing in pairings]
        partners = np.arange(6)
        short = find_short_group(pairs_of(allowed), partners, np.array(groups), demands)
        assert tuple(partners) in pairings
        assert (
            (short is None) == (not all(shortages)) == (not short_groups(partners, groups, demands))
        )
        if short and short.proved:
            assert all((groups[short.row], short.demand) in shortage for shortage in shortages)
        endings[short.proved if short else "mended" if shortages[0] else "met"] += 1
    assert min(endings[ending] for ending in (True, False, "mended", "met")) >= 10


def test_a_shortage_is_passed_along_a_chain_to_the_group_that_has_a_row_to_spare():
    # Group g is rows 3g to 3g + 2. Its first row can swap with the second row of the group before.
    count = 30
    allowed = [{row} for row in range(3 * count)]
    for first in range(3, 3 * count, 3):
        allowed[first] = allowed[first - 2] = {first, first - 2}
    labels = np.array([0, 0, 0] + [1, 0, 0] * (count - 2) + [1, 1, 0])
    groups, partners = np.arange(3 * count) // 3, np.arange(3 * count)
    assert find_short_group(pairs_of(allowed), partners, groups, [Demand(labels, 2)]) is None
    assert (labels[partners].reshape(count, 3).sum(axis=1) == 1).all()
