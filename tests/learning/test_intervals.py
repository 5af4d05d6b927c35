"""V̂ with weights, the degrees of freedom and both intervals, against formulas and coverage."""

import numpy as np
import pytest
from htl_stability import fit
from htl_stability.learning import intervals
from htl_stability.learning.leave_out import chosen
from numpy.testing import assert_allclose, assert_array_equal
from pair_refits import moment, pair_losses
from refits import table
from scipy import stats


def test_the_largest_of_tied_lambdas_wins():
    assert_array_equal(
        chosen(np.array([[1, 1 + 1e-12, 2], [1, 1 + 1e-6, 2], [0, 0, 0]])), [1, 0, 2]
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_the_bound_follows_its_formula_and_blocks_of_rows_average_to_it(weighted):
    pairs = pair_losses(*table(6, 3)[:2], 0.1)
    own, weights = pairs.diagonal(), np.arange(1.0, 7) if weighted else None
    expected = moment(pairs)
    if weighted:
        shares, apart = weights / weights.sum(), 1 - np.eye(6)
        others = np.average(pairs, axis=1, weights=apart * weights)
        expected = shares**2 @ ((own - others) ** 2 + ((pairs - own) ** 2).sum(axis=0))
    assert_allclose(intervals.moment_bound(own, pairs, weights=weights), expected, 1e-12)
    blocks = np.arange(6).reshape(3, 2)
    parts = [intervals.moment_bound(own, pairs[rows], rows, weights) for rows in blocks]
    assert_allclose(np.mean(parts), expected, 1e-12)


def test_few_large_losses_or_few_heavy_units_leave_few_degrees_of_freedom():
    freedom, losses = intervals.degrees_of_freedom, np.random.default_rng(0).chisquare(1, 50)
    assert_allclose(freedom(losses), 100 / (stats.kurtosis(losses, fisher=False) - 1))
    assert_allclose(freedom(1e-150 * losses), freedom(losses))
    assert freedom(np.ones(50)) == freedom(np.arange(50) % 2) == pytest.approx(49)
    assert freedom(losses, np.where(np.arange(50) < 3, 1, 1e-9)) == pytest.approx(2)
    copies = np.arange(50) % 3
    assert_allclose(freedom(losses, copies=copies), freedom(losses.repeat(copies)))


def test_the_intervals_are_students_on_their_scales_but_do_not_soar():
    half = stats.t.ppf(0.95, 7) * 0.1
    assert_allclose(intervals.difference_interval(-2.0, 0.01, 7, 0.9), [-2 - half, -2 + half])
    assert_allclose(intervals.risk_interval(2.0, 0.01, 7, 0.9), 2 * np.exp([-half / 2, half / 2]))
    assert_allclose(intervals.risk_interval(1.0, 1e6, 1, 0.95), [0, 1 + 1000 * np.sqrt(39)])


@pytest.mark.parametrize("lam", [0.05, np.geomspace(0.01, 10, 4)])
def test_the_interval_covers_the_true_risk_of_a_gaussian_model(lam):
    """With x ~ N(0, I) and unit noise, the risk of w is 1 + ‖w − w*‖²."""
    rng, truth, covered = np.random.default_rng(0), np.full(5, 0.3), []
    for _ in range(600):
        x = rng.standard_normal((40, 5))
        model = fit(x, x @ truth + rng.standard_normal(40), lam=lam)
        low, high = model.risk_interval(0.9)
        covered.append(low <= 1 + np.sum((model.coef - truth) ** 2) <= high)
    assert abs(np.mean(covered) - 0.9) < 4 * np.sqrt(0.9 * 0.1 / 600)
