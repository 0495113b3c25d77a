import numpy as np
import pytest
from scipy.stats import binomtest

from dilute.audits.rates import Credits, pooled_rate
from dilute.audits.wording import percent


def scores(right, total, copies=1):
    credit = (np.arange(total) < right).astype(float)
    return Credits(
        np.repeat(credit, copies), np.arange(total).repeat(copies), np.arange(total * copies)
    )


@pytest.mark.parametrize(("right", "total"), [(0, 5), (1, 1), (3, 8), (70, 100), (400, 400)])
@pytest.mark.parametrize("copies", [1, 12])
def test_the_interval_is_wilsons_however_often_rows_repeat(right, total, copies):
    rate = pooled_rate([scores(right, total, copies)], [1])
    expected = binomtest(right, total).proportion_ci(method="wilson")
    assert (rate.value, rate.low, rate.high) == pytest.approx((right / total, *expected), abs=1e-6)
    assert rate.reliable == (total > 30)


def test_columns_weigh_by_their_cells_not_their_samples():
    assert pooled_rate([scores(10, 10), scores(0, 90)], [300, 100]).value == pytest.approx(0.75)


def test_percentages_do_not_round_to_none_or_all():
    shares = (None, 0, 0.004, 0.5, 0.996, 1)
    assert [percent(share) for share in shares] == ["-", "0%", "<1%", "50%", ">99%", "100%"]
