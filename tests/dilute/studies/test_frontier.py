from dataclasses import replace

import pytest

from dilute.studies.measures import MISSED
from tests.studying import figures, made_up_study

BUDGETS = [0, 1, 2, 5, 10, 20]


@pytest.mark.parametrize(
    ("missed", "knee"),
    [
        ([100, 110, 120, 150, 152, 153], 3),
        ([100, 150, 150, 150, 150, 150], 1),
        ([100, 101, 102, 105, 110, 120], None),  # straight
        ([100, 100, 100, 101, 105, 150], None),  # ever steeper
        ([400, 401, 401, 401, 401, 401], None),  # flat but for noise
        ([100, 99, 98, 97, 96, 50], None),  # bent, but protection only falls
        ([100, 150, 149, 148, 147, 50], 1),
        ([0] * 6, None),
    ],
)
def test_the_knee_is_where_the_gain_levels_off(missed, knee):
    knees = [run.point.settings for run in made_up_study(missed, budget=BUDGETS).knees]
    assert knees == ([] if knee is None else [{"budget": BUDGETS[knee]}])


def test_a_higher_score_or_a_gain_within_the_audit_s_error_makes_no_knee():
    scored = [replace(figures(100), objective_value=score) for score in (100, 150, 151)]
    assert not made_up_study(scored, budget="0,1,9").knees
    for margin, has_knee in ((0.01, True), (0.05, False)):
        measured = [figures(missed, guess_margin=margin) for missed in (100, 120, 121)]
        (curve,) = made_up_study(measured, budget="0,1,9").curves
        assert (curve.knee is not None) == has_knee != ("measurably" in curve.verdict)


def test_groups_are_judged_by_what_they_protect():
    risks = [figures(100, mean_risk=risk) for risk in (0.3, 0.1, 0.08)]
    assert made_up_study(risks, min_group="2,5,20", quasi="a").curves[0].verdict == (
        "The knee is at min-group 5. Mean risk of re-identification: "
        "30.00% at min-group 2, 10.00% at min-group 5, 8.00% at min-group 20."
    )


def test_seeds_are_averaged_and_failures_left_out():
    study = made_up_study([90, 140, "lost", 110, 160, 160], budget="0,1,9", seed="1,2")
    (curve,) = study.curves
    assert curve.means(MISSED) == {0: 100, 1: 150, 9: 160}
    assert curve.verdict == (
        "The knee is at budget 1. "
        "Cells that a reader gets wrong: 100 at budget 0, 150 at budget 1, 160 at budget 9."
    )


def test_other_thresholds_and_objectives_get_their_own_curves():
    study = made_up_study(range(8), budget="0,1", support="0.1,0.2", objective="cells,bits")
    assert [(c.label, list(c.means(MISSED).values())) for c in study.curves] == [
        ("support 0.1, objective cells", [0, 1]),
        ("support 0.2, objective cells", [2, 3]),
        ("support 0.1, objective bits", [4, 5]),
        ("support 0.2, objective bits", [6, 7]),
    ]
