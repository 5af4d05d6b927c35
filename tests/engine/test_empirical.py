"""The engine's V̂ and V̄ against explicit refits."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from enumerated import Empirical
from htl_stability import Population
from htl_stability.engine import empirical
from htl_stability.engine.fits import Fits
from htl_stability.engine.samples import Drawn, Enumerated
from htl_stability.engine.simulation import observed
from numpy.testing import assert_allclose
from pair_refits import moment, nested, pair_losses
from refits import losses, precise_ridge, ridge, spelled_out, table

LAMBDAS, CLIPS = np.array([0.003, 0.05, 2]), np.array([0.4, np.inf])


@pytest.mark.parametrize(("size", "features", "m"), [(30, 3, 12), (9, 20, 8), (4, 6, 9), (5, 2, 2)])
def test_drawn_samples_equal_refits_before_and_after_picking(size, features, m):
    population = Population(*table(size, features))
    samples = Drawn(population, m, 0)(0, 1)
    found = empirical.left_out(Fits(population, samples, m, LAMBDAS), CLIPS)
    rows, _ = spelled_out(samples)
    x, r = population.x[rows], population.residuals[rows]
    for column, clip in enumerate(CLIPS):
        refitted = [pair_losses(x, r, m * lam, clip) for lam in LAMBDAS]
        assert_allclose(found.moments[0, column], [moment(pairs) for pairs in refitted], 1e-9)
        own, bound = nested(refitted)
        assert_allclose(np.array(found.picked())[:2, 0, column], [own.mean(), bound], 1e-9)


@pytest.mark.parametrize("lam", [2e-6, 1e-9])
def test_repeated_rows_of_a_wide_sample_stay_accurate_at_a_tiny_ridge(lam):
    population = Population(*table(6, 12))
    rows = [0, 3, 1, 0, 2, 3]
    samples = replace(Drawn(population, 6, 0)(0, 1), rows=np.array([rows]))
    found = empirical.left_out(Fits(population, samples, 6, np.array([lam])), CLIPS[1:])
    pairs = pair_losses(
        population.x[rows], population.residuals[rows], 6 * lam, solve=precise_ridge
    )
    assert_allclose(found.moments.item(), moment(pairs), 1e-7)


def test_enumerated_means_equal_those_over_all_ordered_samples():
    x, r, _ = table(3, 2)
    weights, m = np.array([0.6, 0.3, 0.1]), 4
    sampler = Enumerated(Population(x, r, weights=weights), m)
    observers = Empirical(CLIPS), empirical.Averaged(CLIPS)
    record = observed(sampler, LAMBDAS, observers, range(len(sampler.probabilities)))
    expected = np.zeros((2, len(LAMBDAS), len(CLIPS)))
    for rows in map(list, itertools.product(range(3), repeat=m)):
        for (a, alpha), (c, clip) in itertools.product(enumerate(m * LAMBDAS), enumerate(CLIPS)):
            pairs = pair_losses(x[rows], r[rows], alpha, clip)
            rests = (np.delete(rows, i) for i in range(m))
            risks = [weights @ losses(x, r, ridge(x[s], r[s], alpha), clip) for s in rests]
            gap = np.mean(risks) - pairs.diagonal().mean()
            expected[:, a, c] += weights[rows].prod() * np.array([moment(pairs), gap**2])
    for name, means in zip(["moment_empirical", "moment_averaged"], expected, strict=True):
        assert_allclose(np.tensordot(sampler.probabilities, record[name], 1), means, 1e-11)


@pytest.mark.parametrize("size", [400, 20])
def test_removing_only_some_points_is_unbiased(size, monkeypatch):
    """With 20 rows the samples are held as counts."""
    population, m = Population(*table(size, 15)), 40
    fits = Fits(population, Drawn(population, m, 0)(0, 2000), m, LAMBDAS[:1])
    whole = empirical.left_out(fits, CLIPS[1:]).moments.ravel()
    monkeypatch.setattr(empirical, "EVERY_ROW", 0)
    ratios = empirical.left_out(fits, CLIPS[1:]).moments.ravel() / whole
    assert abs(ratios.mean() - 1) < 4 * ratios.std() / np.sqrt(len(ratios)) < 0.06
