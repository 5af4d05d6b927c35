"""λ chosen by leave-one-out, against refits and scikit-learn's ridge with a free intercept."""

import numpy as np
import pytest
from htl_stability import Population
from htl_stability.engine.samples import Drawn
from htl_stability.engine.selection import METHODS, Selection
from htl_stability.engine.simulation import observed
from numpy.testing import assert_allclose, assert_array_equal
from refits import ridge, spelled_out, table
from sklearn.linear_model import Ridge

LAMBDAS, CLIP = np.array([0.002, 0.03, 0.5]), 0.6
INFINITY = len(LAMBDAS)


def selected(population, m, replicates, lambdas=LAMBDAS):
    sampler = Drawn(population, m, 0)
    record = observed(sampler, lambdas, [Selection(population, CLIP, np.inf)], range(replicates))
    return record, [spelled_out(sampler(n, n + 1))[0] for n in range(replicates)]


def predictions(population, method, rows, alpha):
    """Over the whole population, for the model trained on these rows."""
    x, y, source = population.x, population.y, population.source
    if method == "target":
        if alpha == np.inf:
            return np.full(len(y), y[rows].mean())
        return Ridge(alpha).fit(x[rows], y[rows]).predict(x)
    if alpha == np.inf:
        return source
    clip = CLIP if method == "htl" else np.inf
    return source + np.clip(x @ ridge(x[rows], (y - source)[rows], alpha), -clip, clip)


@pytest.mark.parametrize("labels", [False, True])
@pytest.mark.parametrize(
    ("rows", "features", "m"), [(25, 3, 11), (25, 12, 7), (6, 2, 13), (4, 6, 9)]
)
def test_every_field_equals_refits(rows, features, m, labels):
    x, y, source = table(rows, features)
    y, source = (np.sign(y - np.median(y)), source) if labels else (y + 40, source + 40)
    y[y == 0] = 1
    population = Population(x, y, source, np.arange(rows) + 5.0)
    weights, alphas = population.weights, [*(m * LAMBDAS), np.inf]
    record, samples = selected(population, m, 3)
    assert ("htl_error" in record) == labels

    for n, sample in enumerate(samples):
        rest = np.setdiff1d(np.arange(rows), sample)

        def outside(fitted, rest=rest):
            return (
                np.average((fitted - y)[rest] ** 2, weights=weights[rest]) if len(rest) else np.nan
            )

        assert_allclose(record["source_outside"][n], outside(source), 1e-9)
        for method in METHODS:
            left_out = [
                [predictions(population, method, np.delete(sample, i), a)[row] for a in alphas]
                for i, row in enumerate(sample)
            ]
            loo = np.mean((left_out - y[sample, None]) ** 2, axis=0)
            choice = np.flatnonzero(loo <= loo.min() * (1 + 1e-9))[-1]
            fitted = predictions(population, method, sample, alphas[choice])
            expected = {
                "choice": choice,
                "loo": loo[choice],
                "risk": weights @ (fitted - y) ** 2,
                "outside": outside(fitted),
            }
            if labels:
                expected["error"] = weights @ (fitted * y < 0)
            for name, value in expected.items():
                assert_allclose(record[f"{method}_{name}"][n], value, 1e-8, 1e-14, err_msg=name)


def test_with_useless_features_every_lambda_ties_and_infinity_wins():
    _, y, source = table(20, 2)
    population = Population(np.zeros((20, 2)), y, source)
    record, samples = selected(population, 8, 50)
    for method in METHODS:
        assert_array_equal(record[f"{method}_choice"], INFINITY)
    assert_allclose(record["htl_risk"], population.source_risk)
    assert_allclose(record["target_risk"], [np.mean((y - y[s].mean()) ** 2) for s in samples])


def test_a_perfect_source_is_kept_as_it_is():
    x, y, _ = table(20, 3)
    record, _ = selected(Population(x, y, y), 8, 20)
    assert_array_equal(record["htl_choice"], INFINITY)
    assert not record["htl_risk"].any()


@pytest.mark.parametrize("features", [1, 5])
def test_with_two_points_the_baseline_ties_at_every_lambda(features):
    """Each point is predicted by the other's target, also when a row is drawn twice."""
    population = Population(*table(6, features))
    record, samples = selected(population, 2, 200, np.logspace(-5, 1, 7))
    assert_array_equal(record["target_choice"], 7)
    assert_allclose(record["target_loo"], np.diff(population.y[samples])[:, 0] ** 2, 1e-9, 1e-20)


@pytest.mark.parametrize("m", [3, 5, 6, 7])
@pytest.mark.parametrize("positives", [21, 23, 26, 28])
def test_a_sample_of_one_class_ties_at_a_loo_risk_of_zero(positives, m):
    x, _, _ = table(30, 3)
    y = np.where(np.arange(30) < positives, 1.0, -1.0)
    record, samples = selected(Population(x, y), m, 400)
    pure = np.ptp(y[samples], axis=1) == 0
    assert pure.any()
    assert_array_equal(record["target_choice"][pure], INFINITY)


@pytest.mark.parametrize("positives", range(1, 11))
def test_a_prediction_of_zero_is_half_an_error_whatever_the_rounding(positives):
    y = np.where(np.arange(11) < positives, 1.0, -1.0)
    record, samples = selected(Population(np.zeros(11), y), 6, 400)
    vote = np.sign(y[samples].sum(axis=1))
    assert (vote == 0).any()
    assert_allclose(record["target_error"], (1 - vote * y.mean()) / 2)
    assert_allclose(record["htl_error"], 0.5)


def test_the_baseline_ignores_an_offset_in_the_targets():
    x, y, _ = table(30, 3)
    y = np.round(y * 1024) / 1024
    near, far = (selected(Population(x, y + offset), 10, 50)[0] for offset in (0, 1e9))
    for name in ("choice", "loo", "risk", "outside"):
        assert_allclose(far[f"target_{name}"], near[f"target_{name}"], 1e-9)
