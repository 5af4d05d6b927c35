"""The refits of the search and the paths agree with the engine, which they share no code with."""

import numpy as np
import pytest
from enumerated import exact_cells
from htl_stability import Population
from htl_stability.trial import paths
from htl_stability.trial.expectations import refitted_cells
from htl_stability.trial.multisets import Multisets
from htl_stability.trial.refits import Cases
from numpy.testing import assert_allclose

LAMBDAS, CLIPS = np.array([1e-3, 0.2, 700]), np.array([0.3, 1, np.inf])


@pytest.mark.parametrize(("m", "points"), [(2, 2), (2, 5), (3, 3), (7, 4)])
def test_every_column_of_a_batch_equals_the_engine_s(m, points):
    rng, count = np.random.default_rng(m), 4
    x = rng.uniform(-0.7, 0.7, (2, points, count))
    x[1, :, 0] = x[0, :, 0]  # on a line
    x[:, 0, 1] = 0
    r, weights = rng.uniform(-1, 1, (points, count)), rng.dirichlet(np.ones(points), count).T
    tiled = (v.repeat(len(LAMBDAS), axis=-1) for v in (x, r, weights))
    lam = np.tile(LAMBDAS, count)
    cases = Cases(*tiled, lam, np.outer(CLIPS, np.ones(len(lam))))
    found = refitted_cells(cases, Multisets.every(m, points))
    for n in range(count):
        population = Population(x[..., n].T, r[:, n], weights=weights[:, n])
        expected = exact_cells(population, m, LAMBDAS, CLIPS)
        for name in (name for name in found if not name.endswith("_se")):
            values = found[name].reshape(len(CLIPS), count, -1)[:, n].T.ravel()
            assert_allclose(values, expected[name], 1e-8, 1e-15, err_msg=name)


@pytest.mark.parametrize("chance", [0.5, 1e-4])
def test_leaving_out_the_unlikely_samples_changes_nothing(chance):
    pair, m = paths.Pair([1.0, 0.02], [0.25, -1.0], chance), 3000
    assert len(Multisets.likely(m, chance)) < m / 3
    population = Population(pair.x, pair.residuals, weights=[chance, 1 - chance])
    expected = exact_cells(population, m, np.array([4e-4]), np.array([1, np.inf]), paths.DELTA)
    for name, values in paths.pair_cells(pair, m, [4e-4]).items():
        assert_allclose(values, expected[name], 1e-8, err_msg=name)
