"""Leave-two-out, V̂, picking λ and the kernel, against explicit refits."""

import pickle
import tracemalloc

import numpy as np
import pytest
from htl_stability import fit
from htl_stability.errors import InputError
from htl_stability.learning import intervals
from htl_stability.learning.leave_out import ResidualMaker
from htl_stability.learning.solvers import Linear
from numpy.testing import assert_allclose
from pair_refits import AWKWARD, awkward, moment, nested, pair_losses, pair_residuals
from refits import precise_ridge, table
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics.pairwise import rbf_kernel

GRID = [1e-4, 0.003, 0.03, 0.3, 5]


def assert_equals_precise_refits(x, y, alpha):
    expected = pair_residuals(x, y, alpha, precise_ridge)
    found = Linear(x, np.array([alpha])).maker.two_out(y, 0, np.arange(len(x)))
    assert_allclose(found, expected, rtol=1e-7, atol=1e-8)
    assert_allclose(fit(x, y, lam=alpha / len(x)).moment_bound, moment(expected**2), 1e-7)


@pytest.mark.parametrize("alpha", [1e-5, 0.03])
@pytest.mark.parametrize("kind", AWKWARD)
def test_residuals_and_the_bound_equal_refits_for_any_data(kind, alpha):
    x, y = awkward(kind)
    assert_equals_precise_refits(x[:9], y[:9], alpha)


@pytest.mark.parametrize("distance", [0, 1e-9, 1e-5])
@pytest.mark.parametrize("alpha", [1e-7, 1e-10])
def test_nearly_equal_rows_stay_accurate_at_a_tiny_ridge(distance, alpha):
    x, y, _ = table(5, 9)
    x[1] = x[0] + distance
    expected = pair_residuals(x, y, alpha, precise_ridge)
    found = Linear(x, np.array([alpha])).maker.two_out(y, 0, np.arange(5))
    assert_allclose(found[[0, 1], [1, 0]], expected[[0, 1], [1, 0]], 1e-9)
    # At the other rows, moving x by one rounding error moves the true residuals by 1e-16/α.
    assert_allclose(fit(x, y, lam=alpha / 5).moment_bound, moment(expected**2), 1e-15 / alpha)


@pytest.mark.parametrize("alpha", [1e-11, 1e-20])
def test_lone_points_of_a_tall_sample_stay_accurate_at_a_tiny_ridge(alpha):
    x, y, _ = table(8, 4)
    x[1:, 2] = x[:-1, 3] = 0
    assert_equals_precise_refits(x, y, alpha)


def test_an_infinite_eigenvalue_is_a_free_intercept_even_at_an_infinite_ridge():
    x, y, _ = table(9, 3)
    vectors, singular, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    vectors, spectrum = np.column_stack([vectors, np.full(9, 1 / 3)]), [*singular**2, np.inf]
    maker = ResidualMaker(vectors, np.array(spectrum), np.array([0.2, np.inf]))
    rest = np.delete(np.arange(9), [2, 5])
    expected = Ridge(0.2).fit(x[rest], y[rest]).predict(x[[5]])[0], y[rest].mean()
    found = [y[5] - maker.two_out(y, ridge, np.array([2]))[0, 5] for ridge in range(2)]
    assert_allclose(found, expected, 1e-10)


@pytest.mark.parametrize("clip", [0, 0.3, np.inf])
@pytest.mark.parametrize("shape", [(2, 1), (14, 6), (10, 10), (8, 20)])
def test_a_grid_picks_by_leave_one_out_and_nests_its_interval(shape, clip):
    x, y, source = table(*shape)
    refitted = [pair_losses(x, y - source, len(x) * lam, clip) for lam in GRID]
    risks = np.array([pairs.diagonal().mean() for pairs in refitted])
    best = np.flatnonzero(risks <= risks.min() * (1 + 1e-9))[-1]
    model = fit(x, y, source, lam=GRID[::-1], clip=clip)
    assert model.lam == GRID[best]
    assert model.loo_curve == pytest.approx(dict(zip(GRID, risks, strict=True)), rel=1e-9)
    assert_allclose([model.loo_risk, model.moment_bound], [risks[best], moment(refitted[best])])
    alone = fit(x, y, source, lam=model.lam, clip=clip)
    assert_allclose(model.coef, alone.coef, 1e-9)
    assert_allclose(model.loo_predictions, alone.loo_predictions, 1e-9)
    assert alone.nested_risk == alone.loo_risk

    losses, bound = nested(refitted)
    assert_allclose(model.nested_risk, losses.mean(), 1e-9)
    expected = intervals.risk_interval(
        losses.mean(), bound, intervals.degrees_of_freedom(losses), 0.9
    )
    assert_allclose(model.risk_interval(0.9), expected, 1e-7)


def test_the_nested_risk_equals_scikit_learns_and_exceeds_the_flattered_one():
    x, _, _ = table(20, 12)
    y = x[:, 0] + 0.2 * np.random.default_rng(1).standard_normal(20)
    lambdas = np.geomspace(1e-4, 1, 12)
    inner = RidgeCV(20 * lambdas, fit_intercept=False)
    errors = [
        inner.fit(np.delete(x, i, 0), np.delete(y, i)).predict(x[[i]])[0] - y[i] for i in range(20)
    ]
    model = fit(x, y, lam=lambdas)
    assert_allclose(model.nested_risk, np.mean(np.square(errors)), 1e-9)
    assert model.nested_risk > 1.01 * model.loo_risk


@pytest.mark.parametrize("lam", [0.02, GRID])
@pytest.mark.parametrize("bandwidth", [None, 0.3])
def test_a_kernel_equals_kernel_ridge_and_refits_in_its_feature_space(lam, bandwidth):
    x, y, source = table(11, 2)
    model = fit(x, y, source, lam=lam, clip=0.5, kernel="rbf", bandwidth=bandwidth)
    gamma = 0.5 / (bandwidth**2 if bandwidth else x.var(axis=0).sum())
    theirs = KernelRidge(11 * model.lam, kernel="rbf", gamma=gamma).fit(x, y - source)
    new, _, offset = table(300, 2, seed=1)
    assert_allclose(model.predict(new, offset), theirs.predict(new).clip(-0.5, 0.5) + offset, 1e-8)
    features = np.linalg.cholesky(rbf_kernel(x, gamma=gamma))
    pairs = pair_losses(features, y - source, 11 * model.lam, 0.5)
    assert_allclose([model.loo_risk, model.moment_bound], [pairs.diagonal().mean(), moment(pairs)])


def test_a_subset_of_removed_rows_is_unbiased(monkeypatch):
    """Averaged over subsets that cover the rows, the estimates are the exact values."""
    x, y, source = table(12, 7)
    exact, parts = fit(x, y, source, lam=GRID, clip=0.5), []
    expected = exact.moment_bound, exact.nested_risk
    for subset in np.arange(12).reshape(4, 3):
        monkeypatch.setattr("htl_stability.learning.nested.rows_to_remove", lambda _, s=subset: s)
        model = fit(x, y, source, lam=GRID, clip=0.5)
        parts.append((model.moment_bound, model.nested_risk))
    assert np.ptp(parts, axis=0).all()
    assert_allclose(np.mean(parts, axis=0), expected, 1e-10)


def test_a_large_sample_takes_linear_memory_and_stays_close_to_the_exact_bound(monkeypatch):
    x, y, source = table(4000, 5)
    tracemalloc.start()
    estimated = fit(x, y, source, lam=0.01).moment_bound
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.05 * 8 * 4000**2
    monkeypatch.setattr(intervals, "ALL_ROWS", 4000)
    exact = fit(x, y, source, lam=0.01).moment_bound
    assert 0 < abs(estimated / exact - 1) < 0.01


def test_a_model_keeps_its_own_data_and_survives_pickling():
    x, y, source = table(10, 3)
    expected = fit(x, y, source, lam=GRID).risk_interval()
    model = fit(x, y, source, lam=GRID)
    x[:], y[:], source[:] = 0, 0, 0
    assert pickle.loads(pickle.dumps(model)).risk_interval() == expected


def test_a_perfect_source_has_no_risk():
    x, y, _ = table(10, 3)
    model = fit(x, y, y, lam=GRID)
    assert (model.lam, model.moment_bound, model.risk_interval()) == (GRID[-1], 0, (0, 0))


@pytest.mark.parametrize("level", [0, 1, 95, [0.9, 0.95], "high"])
def test_a_level_outside_0_to_1_is_refused(level):
    with pytest.raises(InputError, match="level must"):
        fit([1, 2], [1, 3], lam=1).risk_interval(level)


def test_one_row_has_a_leave_one_out_risk_but_no_bound():
    model = fit([[1, 2]], [3], lam=1)
    assert model.loo_risk == pytest.approx(9)
    with pytest.raises(InputError, match="has only one"):
        model.risk_interval()
