"""A reader who knows the quasi-identifiers, against comparing every pair of rows."""

from collections import Counter
from random import Random
from statistics import mean

import numpy as np
import pytest

from dilute.audits.crowds import measure_identification
from dilute.audits.timing import Allowance
from mining.blocks import Blocks
from tests import oracles
from tests.audited import hiding_of_rows, widen_at_random

ROWS, QUASI = 70, 3  # more rows than one word of bits


@pytest.mark.parametrize("people", [list(range(ROWS)), [row * 7 % 31 for row in range(ROWS)]])
@pytest.mark.parametrize("seed", range(4))
def test_risks_and_groups_before_and_after(seed, people):
    random = Random(seed)
    rows = oracles.random_rows(random, ROWS, (4, 3, 3, 2, 2), wide=0.03)
    released = widen_at_random(random, rows, 0.2)
    hiding = hiding_of_rows(rows, released)
    blocks = [Blocks.of(table, "d") for table in (hiding.original, hiding.widened)]
    columns, rng = (["c0", "c1", "c2"], ["d", "c3", "c0"]), np.random.default_rng(0)
    found = measure_identification(*blocks, np.array(people), *columns, rng, Allowance(1))

    def least_by_person(sets_of_rows):
        sizes = [len({people[other] for other in others}) for others in sets_of_rows]
        return [
            min(s for s, p in zip(sizes, people, strict=True) if p == one) for one in set(people)
        ]

    for risk, table in (found.before, rows), (found.after, released):
        fitting = [
            [r for r in range(ROWS) if all(table[r][c] >= row[c] for c in range(QUASI))]
            for row in rows
        ]
        crowds = least_by_person(fitting)
        groups = least_by_person(
            [r for r in range(ROWS) if table[r][:QUASI] == row[:QUASI]] for row in table
        )
        assert (risk.smallest_group, risk.highest_risk) == (min(groups), 1 / min(crowds))
        assert risk.people_by_group_size["2 to 4"] == sum(2 <= size <= 4 for size in groups)
        assert risk.people_in_crowds_under_5 == sum(size < 5 for size in crowds)
        assert risk.mean_risk == pytest.approx(mean(1 / size for size in crowds))
        assert list(risk.looked_up) == ["d", "c3"]
        for name, c in ("d", 4), ("c3", 3):
            shown = [
                r for r in range(ROWS) if len(set().union(*(table[o][c] for o in fitting[r]))) == 1
            ]
            column = risk.looked_up[name]
            assert (column.rows - 1).tolist() == shown != []
            assert column.people == len({people[r] for r in shown})
            assert column.by_value == Counter(
                v for v, _ in {(min(rows[r][c]), people[r]) for r in shown}
            )
