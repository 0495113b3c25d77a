"""Tables too large for the whole-table solver, checked by counting their rules afresh."""

from fractions import Fraction

import pandas as pd
import pytest

import dilute
from tests import oracles, widenings
from tests.optimizing import assert_sound, optimize
from tests.widenings import ACCURACIES, Wishes, planted_case

WORK = 0.3
OBJECTIVES = "cells", "bits", "uncertainty"
WISHES = {
    "plain": {},
    "budget": {"budget": 3},
    "hide": {"hide": (("c3", 0.5), ("d", 0.05)), "keep": ("c1",), "weight": (("c2", 4),)},
    "min_set": {"min_set": 3},
    "rows": {"min_per_row": 1},
    "keep_certain": {"keep_certain": True},
    "everything": {"budget": 2, "keep_certain": True, "hide": (("c3", 0.3),), "min_set": 3},
}


def assert_hides(case, wishes, **options):
    result = optimize(case, wishes, work_limit=WORK, **options)
    assert_sound(case, wishes, result)
    assert result.hidden_cells > result.cells / 20
    return result


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(("seed", "kind"), list(zip([0, 1, 2, 3, 2, 5, 6], WISHES, strict=True)))
def test_each_objective_with_each_requirement(seed, kind, objective):
    case = planted_case(seed, accuracy=Fraction(ACCURACIES[seed % len(ACCURACIES)]))
    assert_hides(case, Wishes(objective, **WISHES[kind]))


@pytest.mark.parametrize(
    ("objective", "kind"), list(zip(OBJECTIVES, ["budget", "keep_certain", "plain"], strict=True))
)
@pytest.mark.parametrize("others", [{}, {"support": Fraction(0), "accuracy": Fraction(0)}])
def test_under_a_z_test(objective, kind, others):
    case = planted_case(10, min_z=Fraction(3), **others)
    assert_hides(case, Wishes(objective, **WISHES[kind]))


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_noisy_table_at_accuracy_1(objective):
    assert_hides(planted_case(3, accuracy=Fraction(1)), Wishes(objective))


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_ranges_and_groups(objective, tmp_path):
    (path := tmp_path / "groups.csv").write_text("0;even;*\n1;odd;*\n2;even;*\n")
    case = planted_case(11)
    shapes = ("c2", widenings.ranges("0123")), ("c3", [frozenset("02"), frozenset("012")])
    assert_hides(case, Wishes(objective, shapes=shapes), ordered=["c2"], hierarchy={"c3": path})


@pytest.mark.parametrize("max_length", [1, 4, None])
def test_rules_of_any_length(max_length):
    assert_hides(planted_case(12, 120, (2, 3, 2, 2, 2, 2), max_length=max_length), Wishes())


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_domain_of_over_64_values(objective):
    case = planted_case(13, 300, (2, 2, 80, 2), wide=0, max_length=2)
    assert len(case.domains[2]) > 64
    assert_hides(case, Wishes(objective, hide=(("c2", 0.5),)))


@pytest.mark.filterwarnings("ignore:The release has no counts")
def test_any_sample_of_a_keep_certain_release_has_exactly_the_true_rules(tmp_path):
    case, out = planted_case(14, wide=0), tmp_path / "release.csv"
    assert_hides(case, Wishes(keep_certain=True), out=out)
    for seed in range(3):
        dilute.sample(out, out=(drawn := tmp_path / f"sample{seed}.csv"), seed=seed)
        values = pd.read_csv(drawn, dtype=str)[case.names].to_numpy()
        rows = [tuple(frozenset([value]) for value in row) for row in values]
        assert oracles.rules(rows, case.support, case.accuracy, None, 3) == case.rules()
