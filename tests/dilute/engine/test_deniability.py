from fractions import Fraction

import numpy as np
import pytest

from dilute.engine.deniability import deniable_decoys
from mining.blocks import unpack
from tests import widenings
from tests.optimizing import problem_of


def found_in(case):
    problem = problem_of(case)
    blocks = problem.original
    decoys = unpack(deniable_decoys(blocks, problem.thresholds), blocks.rows)
    return {
        (row, blocks.column_of[number], blocks.descriptor(number)[1])
        for number, row in np.argwhere(decoys)
    }


@pytest.mark.parametrize("min_z", [None, Fraction(1)])
@pytest.mark.parametrize("seed", range(24))
def test_deniable_decoys_are_those_that_survive_a_swap(seed, min_z):
    case = widenings.random_case(seed, rows=5 + seed // 2, most=2**99, min_z=min_z)
    assert found_in(case) == widenings.deniable(case)


def test_rows_past_the_first_word():
    case = widenings.planted_case(0, 70, (2, 3, 3, 2), wide=0.1)
    assert found_in(case) == widenings.deniable(case)
