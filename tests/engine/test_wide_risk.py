"""Clipped risks of very wide samples, which come from the population's Gram matrix."""

import numpy as np
import pytest
from htl_stability import Population
from htl_stability.engine.fits import Fits
from htl_stability.engine.samples import Drawn
from htl_stability.engine.simulation import Stability, observed
from numpy.testing import assert_allclose, assert_array_equal

LAMBDAS, CLIPS = np.geomspace(1e-6, 1, 7), np.array([0, 0.4, 1, 30, np.inf])


@pytest.fixture(scope="module")
def population():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((700, 130)) / np.arange(1, 131)
    x /= np.linalg.norm(x, axis=1).max()
    return Population(x, rng.choice([-1.0, 1.0], 700), weights=rng.random(700))


def risks(population, m, replicates, clips=CLIPS):
    observers = [Stability(population, clips)]
    return observed(Drawn(population, m, 0), LAMBDAS, observers, replicates)["risk"]


@pytest.mark.parametrize("m", [2, 6, 13])
def test_they_equal_sums_over_the_points(population, m):
    fits = Fits(population, Drawn(population, m, 0)(0, 40), m, LAMBDAS)
    predictions = (fits.coef @ population.x.T)[:, :, None]
    cut = (np.abs(predictions).max(axis=-1) > CLIPS).mean(axis=(0, 1))
    assert fits.duals() is not None and 0.1 < cut[2] < 0.9
    errors = np.clip(predictions, -CLIPS[:, None], CLIPS[:, None]) - population.residuals
    assert_allclose(risks(population, m, range(40)), errors**2 @ population.weights, 1e-9)


def test_they_depend_on_neither_the_range_of_replicates_nor_the_other_clips(population):
    whole = risks(population, 13, range(300))
    assert_array_equal(risks(population, 13, range(100, 141)), whole[100:141])
    assert_array_equal(risks(population, 13, range(300), CLIPS[2:3]), whole[..., 2:3])


def test_the_rough_reach_is_never_below_the_true_one(population):
    coef = (
        np.random.default_rng(1).standard_normal((500, 1, 130))
        * np.logspace(-60, 60, 500)[:, None, None]
    )
    reach, true = population.risk.reach(coef, 0, rough=True), np.abs(coef @ population.x.T).max(-1)
    assert (true <= reach).all() and (reach <= 1.01 * true).all()
