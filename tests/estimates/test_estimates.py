"""Means, errors, the jackknife and quantiles against NumPy, SciPy and their definitions."""

import numpy as np
import pytest
from htl_stability.estimates.means import (
    GROUPS,
    MEASURED,
    Running,
    derived,
    mean_and_se,
    upper_quantiles,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats


def accumulated(pieces, offset=0.0):
    rng = np.random.default_rng(0)
    record = {name: offset + rng.exponential(size=(sum(pieces), 3, 2)) for name in MEASURED}
    running = Running()
    for stop, size in zip(np.cumsum(pieces), pieces, strict=True):
        running.add({name: values[stop - size : stop] for name, values in record.items()})
    return record, running


PIECES = [[2], [37], [GROUPS], [GROUPS, 1], [2 * GROUPS, GROUPS, 3 * GROUPS, 21]]


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("pieces", PIECES)
def test_running_means_and_errors_equal_those_of_the_whole(pieces, offset):
    record, running = accumulated(pieces, offset)
    summary = running.summary()
    for name, values in record.items():
        assert_allclose(summary[name], values.mean(axis=0), 1e-13)
        assert_allclose(summary[f"{name}_se"], stats.sem(values), 1e-7 if offset else 1e-12)


@pytest.mark.parametrize("pieces", PIECES)
def test_the_jackknife_leaves_out_each_group_in_turn(pieces):
    record, running = accumulated(pieces)
    group = np.arange(sum(pieces)) % GROUPS
    expected = [record["gamma"][group != g].mean(axis=0) for g in np.unique(group)]
    assert_allclose(running.jackknife("gamma"), np.stack(expected, axis=-1), 1e-12)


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
