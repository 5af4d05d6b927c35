"""Enumeration by multisets against brute force over ordered samples, and against closed forms."""

import math

import numpy as np
import pytest
from enumerated import exact_cells
from htl_stability import Population
from numpy.testing import assert_allclose, assert_array_equal
from refits import ordered_samples

X = np.array([[0.9, 0.1], [-0.3, 0.8], [0.25, 0.0], [0.0, -1.0]])
Y, SOURCE = np.array([1.5, -0.4, 2.0, 0.3]), np.array([0.2, 0.5, 0.1, 0.3])
WEIGHTS = np.array([0.43, 0.29, 0.21, 0.07])
LAMBDAS, CLIPS = np.array([0.004, 0.3, 20]), np.array([0, 0.35, 1.9, np.inf])


@pytest.mark.parametrize(("size", "m"), [(4, 2), (4, 4), (3, 5), (2, 6), (1, 3)])
def test_means_and_quantiles_equal_brute_force(size, m):
    x, y, source, weights = X[:size], Y[:size], SOURCE[:size], WEIGHTS[:size] / WEIGHTS[:size].sum()
    cells = exact_cells(Population(x, y, source, 7 * weights), m, LAMBDAS, CLIPS, 0.1)
    assert (cells["replicates"] == math.comb(m + size - 1, m)).all()
    for lam in LAMBDAS:
        here = cells["lambda"] == lam
        assert_array_equal(cells["clip"][here], CLIPS)
        probabilities, found = ordered_samples(x, y - source, weights, m, lam, CLIPS)
        for name, values in found.items():
            assert_allclose(cells[name][here], probabilities @ values, 1e-10, 1e-14, err_msg=name)
            assert not cells[f"{name}_se"].any()
        sizes = {
            "loo_gap": np.sqrt(found["moment"]),
            "defect_size": np.abs(found["defect"]),
            "defect_spread": np.abs(found["defect"] - probabilities @ found["defect"]),
        }
        for name, values in sizes.items():
            quantile = cells[name][here]
            assert (probabilities @ (values > quantile + 1e-10) <= 0.1).all()
            assert (probabilities @ (values > quantile - 1e-10) > 0.1).all()


@pytest.mark.parametrize("m", [2, 30, 20_000])
def test_with_nothing_to_learn_the_moment_is_the_variance_of_a_mean(m):
    """x = 0, and r = A with probability p: V = A²R′(1 − p)/m."""
    population = Population([0, 0], [0, 3], weights=[0.9, 0.1])
    cells = exact_cells(population, m, np.array([0.1]), np.array([np.inf]))
    assert_allclose(cells["moment"], 9 * 0.9 * 0.9 / m, 1e-9)
    assert cells["gamma"] == 0


def test_the_expected_loo_risk_is_the_risk_with_one_point_fewer_and_the_same_ridge():
    population = Population(X, Y, SOURCE, WEIGHTS)
    larger, smaller = (exact_cells(population, m, LAMBDAS / m, CLIPS) for m in (12, 11))
    assert_allclose(larger["loo_risk"], smaller["risk"], 1e-11)
