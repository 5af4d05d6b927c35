"""Means, errors and quantiles against NumPy, SciPy and their definitions."""

import numpy as np
import pytest
from htl_stability.estimates.means import derived, mean_and_se, upper_quantiles
from numpy.testing import assert_array_equal
from scipy import stats


def test_the_moment_is_the_squared_loo_error_and_the_defect_is_risk_less_training_risk():
    record = derived(
        {"risk": np.array(5.0), "loo_risk": np.array(8.0), "train_risk": np.array(1.0)}
    )
    assert (record["moment"], record["defect"]) == (9, 4)


def test_a_mean_has_a_standard_error_unless_it_is_exact():
    values = np.array([1.0, 3.0])
    assert mean_and_se(values, None) == pytest.approx((2, 1))
    assert mean_and_se(values, np.array([0.25, 0.75])) == (2.5, 0)


def test_an_exact_quantile_is_the_least_value_exceeded_with_probability_at_most_delta():
    values, probabilities = np.array([2.0, 4.0, 1.0, 3.0]), np.array([0.3, 0.1, 0.4, 0.2])
    found = upper_quantiles(values, [0.05, 0.1, 0.29, 0.3, 0.6, 0.99], probabilities)
    for suffix in ("", "_low", "_high", "_floor"):
        assert_array_equal(found[suffix], [4, 3, 3, 2, 1, 1])


def test_a_sampled_quantile_is_the_order_statistic_of_the_same_definition():
    values = np.random.default_rng(0).permutation(1000) + 1.0
    assert_array_equal(upper_quantiles(values, [0.0005, 0.05, 0.5], None)[""], [1000, 950, 500])


@pytest.mark.parametrize("count", [100, 1000, 100_000])
@pytest.mark.parametrize("delta", [0.01, 0.05, 0.3])
def test_the_interval_and_the_floor_have_their_stated_levels(count, delta):
    """The value of rank k from the top exceeds the true quantile if more than k values do."""
    found = upper_quantiles(-np.arange(count, dtype=float), [delta], None)
    low, high, floor = (-found[suffix][0] for suffix in ("_low", "_high", "_floor"))
    above = stats.binom(count, delta)
    assert above.sf(floor) <= 1e-12
    assert above.sf(low) + (0 if np.isnan(high) else above.cdf(high)) <= 0.05


def test_too_few_replicates_leave_the_interval_and_the_floor_empty():
    found = upper_quantiles(np.arange(10.0), [0.01], None)
    assert found[""] == 9
    assert np.isnan([found["_high"], found["_floor"], found["_se"]]).all()
