"""The measured V̂, coverage and widths, against `fit` on every sample and against enumeration."""

import itertools

import numpy as np
import pytest
from htl_stability import Population, fit
from htl_stability.engine import empirical
from htl_stability.engine.coverage import Intervals
from htl_stability.estimates.coverage import NAMES, drawn_columns, exact_columns
from htl_stability.populations.synthetic.heavy_tails import HeavyTails
from htl_stability.populations.synthetic.linear import Linear
from htl_stability.populations.synthetic.rare_errors import RareErrors
from numpy.testing import assert_allclose, assert_array_equal
from refits import table
from scipy import stats

LAMBDAS, CLIPS = np.array([0.01, 0.3]), np.array([0.5, np.inf])


def scored(population, rows, lam, clip):
    """V̂, and whether our interval and Wald's cover, each with its width over the risk."""
    x, y, source = population.x, population.y, population.source
    model = fit(x[rows], y[rows], source[rows], lam=lam, clip=clip)
    risk = population.weights @ (model.predict(x, source) - y) ** 2
    half = stats.norm.ppf(0.9) * stats.sem((model.loo_predictions - y[rows]) ** 2)
    found = [model.moment_bound]
    for low, high in (model.risk_interval(0.8), model.loo_risk + np.array([-half, half])):
        found += [low <= risk <= high, (high - low) / risk]
    return found


def test_exact_columns_are_the_means_of_what_fit_gives():
    population, m = Population(*table(3, 2), weights=[5, 3, 2]), 4
    expected = np.zeros((len(NAMES), 2, 2))
    for rows in map(list, itertools.product(range(3), repeat=m)):
        for (a, lam), (c, clip) in itertools.product(enumerate(LAMBDAS), enumerate(CLIPS)):
            fixed, picked = (scored(population, rows, each, clip) for each in (lam, LAMBDAS))
            expected[:, a, c] += population.weights[rows].prod() * np.array(fixed + picked[1:])
    found = exact_columns(Intervals(population, CLIPS, 0.8), m, LAMBDAS)
    for name, values in zip(NAMES, expected, strict=True):
        assert_allclose(found[name], values, 1e-8, err_msg=name)
        assert not found[f"{name}_se"].any()
    assert (found["moment_averaged"] < found["moment_empirical"]).all()


@pytest.mark.parametrize(("m", "every_row"), [(5, 256), (12, 256), (12, 0)])
def test_drawn_columns_agree_with_exact_ones_within_their_errors(m, every_row, monkeypatch):
    intervals = Intervals(Population(*table(4, 2), weights=[50, 30, 19, 1]), CLIPS, 0.9)
    exact = exact_columns(intervals, m, LAMBDAS)
    monkeypatch.setattr(empirical, "EVERY_ROW", every_row)
    drawn = drawn_columns(intervals, m, LAMBDAS, 0, [2000])
    for name in NAMES if every_row else NAMES[:1]:
        assert (np.abs(drawn[name] - exact[name]) < 4 * drawn[f"{name}_se"]).all(), name
        assert (drawn[f"{name}_se"] < 0.2 * drawn[name]).all(), name
    assert np.isnan(drawn["moment_averaged"]).all()


def test_errors_too_rare_to_be_drawn_still_count_and_are_never_covered():
    """Nearly every sample sees no error, so V̂ averages p/m and the interval is (0, 0)."""
    population = Population(*RareErrors(probability=1e-7).build())
    found = drawn_columns(Intervals(population, CLIPS[1:], 0.95), 200, LAMBDAS[1:], 0, [160])
    assert found["moment_empirical"] == pytest.approx(1e-7 / 200, rel=0.3)
    assert found["coverage"] < 0.001


def test_replicates_are_added_only_while_the_mean_of_the_bound_needs_them():
    def replicates(kind):
        intervals = Intervals(Population(*kind.build()), CLIPS[1:], 0.95)
        return drawn_columns(intervals, 30, LAMBDAS[1:], 0, [160, 384])["coverage_replicates"]

    assert (replicates(Linear(source_error=0)), replicates(HeavyTails())) == (320, 768)


def test_a_perfect_source_is_always_covered_by_an_empty_interval():
    x, y, _ = table(30, 2)
    found = drawn_columns(Intervals(Population(x, y, y), CLIPS, 0.95), 5, LAMBDAS, 0, [160, 384])
    assert_allclose(found["coverage"], 1)
    assert not found["width"].any() and not found["moment_empirical"].any()
    assert found["coverage_replicates"] == 320


def test_heavy_tails_is_linear_with_lognormal_noise():
    heavy, clean = HeavyTails(noise=2, tail=1.5).build(), Linear(noise=0).build()
    assert_array_equal(heavy.x, clean.x)
    assert_array_equal(heavy.source, clean.source)
    noise = heavy.y - clean.y
    assert np.mean(noise**2) == pytest.approx(4)
    assert np.log(np.abs(noise)).std() == pytest.approx(1.5, rel=0.1)
