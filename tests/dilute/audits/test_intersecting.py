from random import Random

import pytest

from dilute.audits.intersecting import hidden_in_all, intersect
from tests import oracles
from tests.audited import hiding_of, hiding_of_rows, widen_at_random
from tests.bridge import to_rows


@pytest.mark.parametrize("seed", range(10))
def test_cells_become_the_intersection_of_their_sets(seed):
    random = Random(seed)
    rows = oracles.random_rows(random, 30, (4, 3, 2), wide=0.1)
    releases = [widen_at_random(random, widen_at_random(random, rows, 0.8), 0.8) for _ in range(3)]
    first, *others = (hiding_of_rows(rows, released) for released in releases)
    assert to_rows(intersect(first, others)) == [
        tuple(a & b & c for a, b, c in zip(*versions, strict=True))
        for versions in zip(*releases, strict=True)
    ]


def test_other_bins_narrow_a_cell_and_a_missing_column_does_not():
    ages = ["teen", "adult", "old", None]
    first = hiding_of(
        {"age": ages, "pet": list("abab")},
        {"age": [set(ages[:3])] * 3 + [None], "pet": [set("ab")] * 4},
    )
    second = hiding_of({"age": ["young", "young", "retired", None]}, {})
    left = intersect(first, [second])
    cells = [left["age"].cell(code) for code in left["age"].codes]
    assert cells == [("adult", "teen"), ("adult", "teen"), ("old",), None]
    assert left["pet"].wide.all()
    assert hidden_in_all(first, [second]).sum(axis=1).tolist() == [0, 4]
