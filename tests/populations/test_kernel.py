"""A population with a kernel gives what kernel ridge regression gives."""

import numpy as np
import pytest
from htl_stability import Population, fit, limits, simulate
from htl_stability.config.model import Config
from htl_stability.data.load import load_population
from htl_stability.engine.samples import Drawn
from htl_stability.errors import InputError
from htl_stability.plan.study import plan_study
from htl_stability.populations.kernel import with_rbf
from numpy.testing import assert_allclose
from pydantic import ValidationError
from refits import spelled_out, table
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel


@pytest.mark.parametrize("features", [1, 6])
@pytest.mark.parametrize("bandwidth", [None, 0.05, 30])
def test_the_features_have_the_kernel_s_inner_products(features, bandwidth):
    x, y, source = table(80, features)
    x[1::4] = x[::4]
    found, used = with_rbf(Population(x, y, source), bandwidth)
    assert_allclose(found.x @ found.x.T, rbf_kernel(x, gamma=0.5 / used**2), atol=1e-12)
    assert found.x.shape[1] < 80 and found.uniform
    assert used == pytest.approx(bandwidth or fit(x, y, source, lam=1, kernel="rbf").bandwidth)


@pytest.mark.parametrize("lam", [1e-5, 0.1])
def test_a_simulation_equals_kernel_ridge_regression(lam):
    x, y, source = table(40, 3)
    weights, r, m = np.arange(40.0) + 1, y - source, 9
    population, bandwidth = with_rbf(Population(x, y, source, weights))
    trials = simulate(population, m=m, lambdas=[lam], replicates=1)
    rows, _ = spelled_out(Drawn(population, m, 0)(0, 1))

    def losses(rows):
        model = KernelRidge(alpha=m * lam, kernel="rbf", gamma=0.5 / bandwidth**2)
        return (model.fit(x[rows], r[rows]).predict(x) - r) ** 2

    loo = np.mean([losses(np.delete(rows, i))[row] for i, row in enumerate(rows)])
    expected = np.average(losses(rows), weights=weights), loo
    assert_allclose([trials.risk.item(), trials.loo_risk.item()], expected, 1e-8)


def config(**population):
    return Config.model_validate({"experiments": {"a": {"population": population}}})


def test_the_config_s_key_reaches_the_population():
    kind = config(kind="linear", points=30, kernel="RBF", bandwidth=0.3).experiments["a"].population
    population, data = load_population(kind.module, kind.variants([1])[0].options)
    assert population.x.shape == (30, 30) and "bandwidth 0.3" in data.description
    with pytest.raises(ValidationError, match="no bandwidth"):
        config(kind="linear", bandwidth=0.3)


def test_too_many_points_are_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"experiments\.a\.population.*at most 5,000"):
        plan_study(config(kind="sphere", directions=2501, dimension=2, kernel="rbf"), conda=False)
    many = np.zeros(limits.KERNEL_POINTS + 1)
    with pytest.raises(InputError, match="at most 5,000"):
        with_rbf(Population(many, many))
