import pytest

from dilute.studies.frontier import find_knee
from tests.studying import made_up_study

BUDGETS = [0, 1, 2, 5, 10, 20]


@pytest.mark.parametrize(
    ("scores", "knee"),
    [
        ([100, 110, 120, 150, 152, 153], 3),
        ([100, 150, 150, 150, 150, 150], 1),
        ([100, 101, 102, 105, 110, 120], None),  # straight
        ([100, 100, 100, 101, 105, 150], None),  # ever steeper
        ([1000, 1001, 1001, 1001, 1001, 1001], None),  # flat but for noise
        ([0] * 6, None),
    ],
)
def test_the_knee_is_where_the_gain_levels_off(scores, knee):
    assert find_knee(BUDGETS, scores) == knee


def test_seeds_are_averaged_and_failures_left_out():
    study = made_up_study([90, 140, "lost", 110, 160, 160], budget="0,1,9", seed="1,2")
    (curve,) = study.curves
    assert [step.score for step in curve.steps] == [100, 150, 160]
    assert curve.verdict == (
        "The knee is at budget 1. "
        "Compared with budget 0, the score is +50.0% there and +60.0% at budget 9."
    )


def test_other_thresholds_and_objectives_get_their_own_curves():
    study = made_up_study(range(8), budget="0,1", support="0.1,0.2", objective="cells,bits")
    assert [(c.objective, c.label, [s.score for s in c.steps]) for c in study.curves] == [
        ("cells", "support 0.1", [0, 1]),
        ("cells", "support 0.2", [2, 3]),
        ("bits", "support 0.1", [4, 5]),
        ("bits", "support 0.2", [6, 7]),
    ]
