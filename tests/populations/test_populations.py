"""`Population`, the synthetic families, the bundled tasks and standard scaling."""

import numpy as np
import pandas as pd
import pytest
from htl_stability import Population
from htl_stability.data import bundled
from htl_stability.data.sources import source_predictions
from htl_stability.errors import InputError
from htl_stability.populations.scaling import standard_scaling
from htl_stability.populations.synthetic.linear import Linear
from htl_stability.populations.synthetic.rare_errors import RareErrors
from htl_stability.populations.synthetic.rare_leverage import RareLeverage
from htl_stability.populations.synthetic.sphere import Sphere
from numpy.testing import assert_allclose, assert_array_equal
from refits import table
from sklearn.datasets import load_diabetes, load_digits


def population_of(data):
    return Population(data.x, data.y, data.source, data.weights)


def test_source_risk_and_residual_bound_are_taken_over_the_support():
    population = Population([0.1, 0.2, 7.0], [3, -1, 100], [1, 2, 0], weights=[3, 1, 0])
    assert len(population) == 2
    assert (population.source_risk, population.residual_bound) == (0.75 * 4 + 0.25 * 9, 3)


def test_a_population_takes_pandas_objects_and_keeps_its_own_copy():
    x, y, source = table(6, 2)
    population = Population(pd.DataFrame(x), pd.Series(y), source)
    expected = np.mean((y - source) ** 2), source.copy()
    source[:] = 0
    assert population.source_risk == pytest.approx(expected[0])
    assert_array_equal(population.source, expected[1])


def test_a_row_outside_the_ball_by_rounding_is_pulled_onto_it():
    assert_array_equal(Population([1 + 9e-10, 0.3], [1, 2]).x[:, 0], [1, 0.3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [[0, 0], [0.8, 0.7]]}, "row 1 of x has norm 1.06"),
        ({"weights": [1, -1]}, "weights must be at least 0"),
        ({"weights": [0, 0]}, "not all 0"),
        ({"weights": [1]}, "weights must have one value for each"),
        ({"y": [1, np.nan]}, "y has a missing"),
    ],
)
def test_a_bad_population_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Population(**{"x": np.eye(2), "y": [1, 2]} | change)


def test_the_linear_family_has_the_stated_signal_noise_source_error_and_spectrum():
    shape = {"points": 20_000, "dimension": 4, "spectrum": 2, "seed": 0}
    clean = Linear(**shape, noise=0, source_error=0).build()
    noisy = Linear(**shape, noise=0.3, source_error=0.5).build()
    assert population_of(clean).source_risk == 0
    assert np.mean(clean.y**2) == pytest.approx(1)
    assert np.linalg.lstsq(clean.x, clean.y)[1] < 1e-18
    assert np.mean((noisy.source - clean.y) ** 2) == pytest.approx(0.25)
    assert np.std(noisy.y - clean.y) == pytest.approx(0.3, rel=0.02)
    assert_allclose(clean.x.var(axis=0) / clean.x[:, 0].var(), [1, 1 / 4, 1 / 9, 1 / 16], 0.06)
    assert np.linalg.norm(clean.x, axis=1).max() == pytest.approx(1)


def test_the_sphere_and_rare_errors_have_unit_points_and_nothing_to_learn():
    shape = {"directions": 9, "dimension": 5, "seed": 0}
    rare = RareErrors(**shape, probability=0.02).build()
    for data, risk in ((Sphere(**shape).build(), 1), (rare, 0.02)):
        p = population_of(data)
        assert (p.source_risk, p.residual_bound) == pytest.approx((risk, 1))
        assert_allclose(np.linalg.norm(p.x, axis=1), 1)
        assert_allclose((p.weights * p.residuals) @ p.x, 0, atol=1e-15)


def test_rare_leverage_is_tied_to_lambda():
    p = population_of(RareLeverage(lam=0.04).build())
    assert_allclose([p.x[:, 0], p.weights, p.residuals], [[0.2, 1], [0.99, 0.01], [1, 1]])


@pytest.fixture
def fitted_on(monkeypatch):
    """What the source model is given: its training rows and targets, and the rows to predict."""
    seen = []

    def record(model, x, y, new):
        seen.extend([x, y, new])
        return np.zeros(len(new))

    monkeypatch.setattr(bundled, "source_predictions", record)
    return seen


def share_a_row(first, second):
    return bool(set(map(tuple, first)) & set(map(tuple, second)))


@pytest.mark.parametrize(("sex", "sizes"), [(1, (235, 207)), (2, (207, 235))])
def test_the_diabetes_source_sees_one_sex_and_the_target_is_the_other(fitted_on, sex, sizes):
    data = bundled.diabetes(source_sex=sex, model="ridge")
    x, y = load_diabetes(return_X_y=True, scaled=False)
    source_x, source_y, target_x = fitted_on
    assert (len(source_x), len(target_x)) == sizes
    assert not share_a_row(source_x, target_x)
    assert_array_equal(source_y, y[x[:, 1] == sex])
    assert_array_equal(data.y, y[x[:, 1] != sex])
    assert_allclose(data.x, standard_scaling(x[x[:, 1] != sex]), atol=1e-14)


def test_the_digits_source_sees_one_pair_and_the_target_is_another(fitted_on):
    data = bundled.digits(source_digits=[2, 7], target_digits=[6, 4], model="svr")
    images, labels = load_digits(return_X_y=True)
    source_x, source_y, target_x = fitted_on
    assert not share_a_row(source_x, target_x)
    for x, y, pair in ((source_x, source_y, (2, 7)), (target_x, data.y, (6, 4))):
        assert_array_equal(x[y == 1], images[labels == pair[0]])
        assert_array_equal(x[y == -1], images[labels == pair[1]])


@pytest.mark.parametrize("model", ["ridge", "svr", "tree", "boosting"])
def test_a_source_learns_and_its_prediction_ignores_the_other_target_rows(model):
    x, y, _ = table(300, 2)
    x, y = 50 * x + 7, 1000 * y + 5000
    among = source_predictions(model, x[:200], y[:200], x[200:])
    assert_allclose(source_predictions(model, x[:200], y[:200], x[200:201]), among[:1], 1e-12)
    assert np.mean((among - y[200:]) ** 2) < np.var(y[200:]) / 2


def test_standard_scaling_follows_its_definition():
    x = np.random.default_rng(0).standard_t(3, (200, 4)) * [1e-6, 1, 1e6, 0] + [0, 5, 1e9, 0.1]
    frame = pd.DataFrame(x[:, :3])
    z = ((frame - frame.mean()) / frame.std(ddof=0)).to_numpy(copy=True)
    q = np.quantile(np.linalg.norm(z, axis=1), 0.95)
    outside = np.linalg.norm(z, axis=1) > q
    z[outside] *= q / np.linalg.norm(z[outside], axis=1, keepdims=True)
    assert outside.sum() == 10
    assert_allclose(standard_scaling(x), np.c_[z, np.ones(200)] / np.sqrt(q**2 + 1), atol=1e-11)


def test_scaled_features_can_remove_a_constant_error_of_the_source():
    rng = np.random.default_rng(0)
    x, residuals = standard_scaling(rng.normal(size=(400, 3))), rng.normal(35, 0.2, 400)
    assert np.linalg.lstsq(x, residuals)[1] / 400 == pytest.approx(0.04, rel=0.2)


def test_a_column_that_is_constant_but_for_rounding_is_dropped_and_an_offset_one_is_not():
    x = np.random.default_rng(0).integers(1, 100, (200, 1)).astype(float)
    rate = x * 1.19 / x - 1
    assert np.ptp(rate) > 0
    assert_allclose(standard_scaling(np.c_[rate, x + 1e14]), standard_scaling(x), atol=1e-14)


def test_constant_features_scale_to_the_intercept_alone():
    assert_array_equal(standard_scaling(np.full((5, 2), 0.1)), np.ones((5, 1)))
