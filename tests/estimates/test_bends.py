import numpy as np
import pytest
from htl_stability.estimates.bends import bend

X = np.geomspace(1e-4, 1, 9)


def test_a_power_law_is_straight_in_any_order():
    x = np.random.default_rng(0).permutation(X)
    assert bend(x, 3 * x**-1.5) == (pytest.approx(-1.5), pytest.approx(-1.5), False)


def test_a_curve_that_levels_off_bends():
    low, high, bends = bend(X, 1 / (X + 0.01))
    assert bends
    assert (low, high) == pytest.approx((-1, 0), abs=0.02)


def test_noise_alone_is_seldom_taken_for_a_bend():
    curves = np.exp(np.random.default_rng(1).normal(0, 0.2, (200, len(X)))) / X
    assert np.mean([bend(X, y).bends for y in curves]) > 0.9
    assert np.mean([bend(X, y, 0.2 * y).bends for y in curves]) < 0.05


def test_zeros_have_no_slope():
    assert np.isnan(bend([1, 2], [0, 1]).local_low)
