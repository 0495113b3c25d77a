import random
from itertools import combinations

import numpy as np
import pytest

from dilute.problem import implications
from mining.blocks import NONE

pytestmark = pytest.mark.parametrize("seed", range(8))


def drawn(rng, longest):
    """Up to 20 implications, as tuples of a decision and a rising condition."""
    conditions = (rng.sample(range(5), rng.randint(1, longest)) for _ in range(rng.randint(0, 20)))
    return in_order((rng.choice([5, 6]), *sorted(condition)) for condition in conditions)


def in_order(listed):
    return sorted(set(listed), key=lambda implication: (len(implication), implication))


def padded(listed):
    width = max(map(len, listed), default=2)
    rows = [[*each, *[NONE] * (width - len(each))] for each in listed]
    return np.array(rows, np.int32).reshape(-1, width)


def unpadded(codes):
    return [tuple(number for number in row if number != NONE) for row in codes.tolist()]


def two_lists(seed):
    rng = random.Random(seed)
    return drawn(rng, rng.randint(1, 4)), drawn(rng, rng.randint(1, 4))


def test_ordered_merges_arrays_of_any_width(seed):
    first, second = two_lists(seed)
    merged = implications.ordered(padded(first[::-1]), padded(second), implications.none())
    assert unpadded(merged) == in_order(first + second)


def test_locate(seed):
    wanted, among = two_lists(seed)
    expected = [among.index(each) if each in among else -1 for each in wanted]
    assert implications.locate(padded(wanted), padded(among)).tolist() == expected


def test_generalisations(seed):
    specific, _ = two_lists(seed)
    expected = in_order(
        (decision, *part)
        for decision, *condition in specific
        for length in range(1, len(condition))
        for part in combinations(condition, length)
    )
    assert unpadded(implications.generalisations(padded(specific))) == expected


def test_generalises(seed):
    general, specific = two_lists(seed)
    expected = [[set(first) <= set(second) for second in specific] for first in general]
    assert implications.generalises(padded(general), padded(specific)).tolist() == expected
