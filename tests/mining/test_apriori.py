import math
import random
from fractions import Fraction

import pytest

from mining.apriori import minimal_rules
from mining.blocks import Blocks
from mining.thresholds import Thresholds
from tests import oracles
from tests.bridge import to_implications, to_table


@pytest.mark.parametrize("seed", range(30))
def test_minimal_rules_agree_with_enumeration(seed):
    rng = random.Random(seed)
    sizes = [rng.randint(1, 3) for _ in range(rng.randint(2, 5))]
    rows = oracles.random_rows(rng, rng.randint(2, 8), sizes, wide=0.2)
    while math.prod(len(cell) for row in rows for cell in row) > 100:
        rows.pop()
    limits = (
        Fraction(rng.choice(["0", "0.2", "0.3"])),
        Fraction(rng.choice(["0", "0.6", "0.6666666666666667", "0.85", "1"])),
        rng.choice([None, None, Fraction("0.5"), Fraction(1)]),
        rng.choice([None, 1, 2, 3]),
    )
    blocks = Blocks.of(to_table(rows), "d")
    for certain, quantifier in ((False, any), (True, all)):
        found = minimal_rules(blocks, Thresholds(*limits), certain=certain)
        assert to_implications(blocks, found) == oracles.rules(rows, *limits, quantifier)
