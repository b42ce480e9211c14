import pytest
from scipy import stats

from lingodroids.host.estimates import mean_of, share_interval


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (38, 50), (16, 31), (50, 50)])
def test_a_share_has_wilsons_interval(hits, trials):
    expected = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    assert share_interval(hits, trials) == pytest.approx(tuple(expected), abs=1e-12)


def test_a_mean_has_students_interval_within_its_bounds():
    values = [0.9, 1.0, 0.96]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_of(values).interval == pytest.approx((low, high))
    assert mean_of(values, (0, 1)).interval == pytest.approx((low, 1))


def test_too_few_values_give_no_interval():
    assert (mean_of([]), share_interval(0, 0)) == (None, None)
    assert (mean_of([3]).interval, mean_of([3]).deviation) == (None, None)
