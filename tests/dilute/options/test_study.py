from fractions import Fraction

import pytest

from dilute.errors import InputError
from dilute.options.study import StudyOptions


@pytest.mark.parametrize("budgets", ["0, 2,5,2", [0, 2, 5], (0, "2", 5)])
def test_lists_come_as_text_or_as_sequences(budgets):
    assert StudyOptions.parse({"budget": budgets}).sweep == {"budget": (0, 2, 5)}


def test_without_a_list_the_budget_is_swept():
    options = StudyOptions.parse({"accuracy": "90%"})
    assert options.sweep == {"budget": (0, 1, 2, 5, 10, 20)}
    assert (options.accuracy, options.time_limit) == (Fraction(9, 10), 8)


def test_a_point_has_its_own_values_and_the_shared_ones():
    options = StudyOptions.parse({"support": "0.1,0.2", "budget": 3, "keep": "age", "out": "x"})
    assert list(options.sweep) == ["support"]
    point = options.at({"support": Fraction(1, 5)})
    assert (point.support, point.budget, point.keep, point.out) == (
        Fraction(1, 5),
        3,
        ("age",),
        None,
    )
    assert point.given == {"support", "budget", "keep"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"budget": "0,,2"}, "budget must be 'min' or a whole number"),
        ({"budget": "0,min"}, "give it alone"),
        ({"support": "0.1,5"}, "write 0.05 or 5%"),
        ({"objective": ["cells", "cell"]}, "objective must be one of"),
        ({"seed": []}, "seed needs at least one value"),
    ],
)
def test_each_listed_value_is_checked(given, message):
    with pytest.raises(InputError, match=message):
        StudyOptions.parse(given)


def test_a_model_file_may_hold_lists(tmp_path):
    model = tmp_path / "model.toml"
    model.write_text('table = "t.csv"\nmax_length = [1, "all"]\nseed = [1, 2]\n')
    _, options = StudyOptions.load(model, {"seed": "7,8"})
    assert options.sweep == {"max_length": (1, "all"), "seed": (7, 8)}


def test_a_model_file_cannot_send_the_table_elsewhere(tmp_path):
    model = tmp_path / "model.toml"
    model.write_text('table = "t.csv"\nscheduler = "anywhere"\n')
    with pytest.raises(InputError, match="give scheduler yourself"):
        StudyOptions.load(model, {})
