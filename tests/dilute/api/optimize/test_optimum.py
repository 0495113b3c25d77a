"""On tiny tables the optimum and the bound are those that enumeration finds."""

from fractions import Fraction

import pytest

from tests import widenings
from tests.optimizing import assert_agrees, assert_sound, optimize
from tests.widenings import Wishes, random_case

OBJECTIVES = pytest.mark.parametrize("objective", ["cells", "bits"])


@OBJECTIVES
@pytest.mark.parametrize("seed", range(16))
def test_the_optimum_is_reached_and_proved(seed, objective):
    assert_agrees(random_case(seed), Wishes(objective))


def test_an_existing_set_grows_for_bits_but_is_not_a_hidden_cell():
    # c0=0 => d=0 and c0=1 => d=0 are rules already, so the first cell can take the value 1.
    cells = [("02", "0"), ("1", "0"), ("0", "1"), ("1", "1"), ("2", "1")]
    case = widenings.Case(
        tuple(tuple(map(frozenset, row)) for row in cells), Fraction(0), Fraction("0.5")
    )
    result = optimize(case, Wishes("bits"))
    assert result.hidden_cells == 9
    assert result.widened["c0"].sizes().tolist() == [3] * 5


@OBJECTIVES
@pytest.mark.parametrize("seed", range(100, 108))
def test_under_a_z_test(seed, objective):
    alone = {"support": Fraction(0), "accuracy": Fraction(0)} if seed % 3 == 0 else {}
    case = random_case(seed, min_z=Fraction(("0.5", "1", "1.3")[seed % 3]), **alone)
    assert_agrees(case, Wishes(objective))


def test_the_decision_is_widened_under_a_z_test():
    cases = [random_case(seed, wide=0, min_z=Fraction(1)) for seed in range(4)]
    assert sum(assert_agrees(case, Wishes(keep=tuple(case.names[:-1]))) for case in cases) > 0


@pytest.mark.parametrize("seed", range(200, 212))
def test_a_search_cut_short_keeps_a_true_bound(seed):
    min_z = Fraction(1) if seed % 3 == 0 else None
    case, wishes = random_case(seed, min_z=min_z), Wishes(("cells", "bits")[seed % 2])
    best = widenings.optimum(case, wishes)
    for work_limit in 0.001, 0.02:
        result = optimize(case, wishes, work_limit=work_limit)
        assert_sound(case, wishes, result)
        assert result.objective - 1e-6 <= best <= result.bound + 1e-6
