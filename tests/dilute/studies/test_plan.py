import pytest

from dilute.errors import InputError
from dilute.options.study import StudyOptions
from dilute.studies.plan import plan


def neighbours(**lists):
    return {str(p): p.neighbour and str(p.neighbour) for p in plan(StudyOptions.parse(lists).sweep)}


def test_budgets_rise_along_chains_that_share_one_root():
    assert neighbours(budget="5,0", accuracy="0.9,0.8") == {
        "budget 0, accuracy 0.8": None,
        "budget 5, accuracy 0.8": "budget 0, accuracy 0.8",
        "budget 0, accuracy 0.9": "budget 0, accuracy 0.8",
        "budget 5, accuracy 0.9": "budget 0, accuracy 0.9",
    }


def test_seeds_and_objectives_never_borrow_from_one_another():
    assert list(neighbours(seed="1,2", objective="cells,bits").values()) == [None] * 4


def test_other_groups_start_afresh():
    lists = {"min_group": "5,2", "min_diversity": "1,2", "quasi": "a", "sensitive": "b"}
    assert list(neighbours(**lists).values()) == [None] * 4


def test_long_rules_come_first():
    assert list(neighbours(max_length="1,all,2")) == [f"max-length {n}" for n in ("all", 2, 1)]


def test_too_many_points_are_refused():
    with pytest.raises(InputError, match="1,000,000 points"):
        neighbours(budget=range(1000), seed=range(1000))
