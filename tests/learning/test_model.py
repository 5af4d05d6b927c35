"""`fit` against scikit-learn and against refits at 70 digits."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from htl_stability import fit
from htl_stability.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from pair_refits import AWKWARD, awkward
from refits import loo_predictions, precise_ridge, ridge, table
from sklearn.linear_model import Ridge, RidgeCV


@pytest.mark.parametrize("shape", [(40, 6), (12, 12), (9, 30)])
@pytest.mark.parametrize("lam", [1e-3, 0.07, 3.0])
def test_coefficients_and_loo_predictions_equal_scikit_learns(shape, lam):
    x, y, source = table(*shape)
    model, alpha = fit(x, y, source, lam=lam), len(x) * lam
    theirs = RidgeCV(
        [alpha], fit_intercept=False, store_cv_results=True, scoring="neg_mean_squared_error"
    ).fit(x, y - source)
    assert_allclose(model.loo_predictions, theirs.cv_results_[:, 0] + source, atol=1e-11, rtol=0)
    assert_allclose(model.coef, Ridge(alpha, fit_intercept=False).fit(x, y - source).coef_, 1e-9)


@pytest.mark.parametrize("alpha", [1e-5, 0.03, 1e6])
@pytest.mark.parametrize("kind", AWKWARD)
def test_loo_predictions_equal_refits_for_any_data(kind, alpha):
    x, y = awkward(kind)
    model = fit(x, y, lam=alpha / len(x))
    assert_allclose(model.loo_predictions, loo_predictions(x, y, alpha), atol=1e-8, rtol=1e-10)
    assert_allclose(model.coef, precise_ridge(x, y, alpha).astype(float), atol=1e-8, rtol=1e-10)


@pytest.mark.parametrize("shape", [(2, 2), (8, 8), (10, 30)])
@pytest.mark.parametrize("alpha", [1e-8, 1e-11])
def test_independent_rows_stay_accurate_at_a_tiny_ridge(shape, alpha):
    x, y, _ = table(*shape)
    found = fit(x, y, lam=alpha / len(x)).loo_predictions
    assert_allclose(found, loo_predictions(x, y, alpha), atol=1e-8, rtol=0)


@pytest.mark.parametrize("alpha", [1e-11, 1e-20])
def test_a_lone_point_of_a_tall_sample_stays_accurate_at_a_tiny_ridge(alpha):
    x, y = awkward("lone points")
    found = fit(x, y, lam=alpha / len(x)).loo_predictions
    assert_allclose(found, loo_predictions(x, y, alpha), atol=1e-8, rtol=0)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    arrays(float, st.tuples(st.integers(2, 7), st.integers(2, 7)), elements=st.floats(-1, 1)),
    st.floats(-5, 3),
)
def test_loo_predictions_equal_refits_on_generated_data(values, exponent):
    x, y, alpha = values[:, 1:], values[:, 0], 10.0**exponent
    found = fit(x, y, lam=alpha / len(x)).loo_predictions
    assert_allclose(found, loo_predictions(x, y, alpha), atol=1e-8, rtol=0)


def test_leaving_out_keeps_the_ridge():
    """α = 2·0.25, so the other point alone gives w = x·r/(x² + 0.5)."""
    model = fit([1.0, 0.5], [3.0, 6.0], lam=0.25)
    assert_allclose(model.loo_predictions, [1 * 3 / 0.75, 0.5 * 3 / 1.5])


@pytest.mark.parametrize("clip", [0, 0.4])
def test_only_the_learned_part_is_clipped_and_only_after_leaving_out(clip):
    x, y, source = table(15, 4)
    y, source = y + 10, source + 10
    model, free = fit(x, y, source, lam=0.01, clip=clip), loo_predictions(x, y - source, 0.15)
    assert 0 < (np.abs(free) > 0.4).sum() < 15
    assert_allclose(model.loo_predictions, np.clip(free, -clip, clip) + source, 1e-12)
    new, _, offset = table(9, 4, seed=1)
    expected = np.clip(new @ ridge(x, y - source, 0.15), -clip, clip) + offset
    assert_allclose(model.predict(new, offset), expected, 1e-10)


def test_pandas_input_gives_the_same_bits_as_arrays():
    x, y, source = table(10, 3)
    frame = pd.DataFrame(x, columns=list("abc"), index=range(20, 10, -1))
    series = pd.Series(y, frame.index), pd.Series(source, frame.index, dtype="Float64")
    ours, plain = fit(frame, *series, lam=0.1), fit(x, y, source, lam=0.1)
    assert_array_equal(ours.loo_predictions, plain.loo_predictions)
    assert_array_equal(ours.predict(frame, series[1]), plain.predict(x, source))
    with pytest.raises(InputError, match="has the columns"):
        ours.predict(frame[["b", "a", "c"]], source)
    with pytest.raises(InputError, match="different indexes"):
        fit(frame, series[0].sort_index(), lam=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [[1, 0], [0, np.nan]]}, "x has a missing or infinite value at position 1, 1"),
        ({"y": [np.inf, 0]}, "y has a missing or infinite value at position 0"),
        ({"y": pd.Series([1, None], dtype="Float64")}, "y (has a missing|must hold real)"),
        ({"y": ["a", "b"]}, "y must hold real numbers"),
        ({"y": [1j, 0]}, "y must hold real numbers"),
        ({"x": [[1, 0], [0]]}, "x must hold real numbers"),
        ({"x": np.zeros((2, 0))}, "x must have shape"),
        ({"source": [1, 2, 3]}, "source must have one value for each of the 2 rows"),
        ({"lam": 0}, "lam must be above 0"),
        ({"lam": np.inf}, "lam has a missing or infinite"),
        ({"lam": [[0.1, 1]]}, "lam must be a flat list"),
        ({"lam": []}, "lam must be a flat list"),
        ({"lam": [1, 0]}, "lam must be above 0"),
        ({"clip": [1, 2]}, "clip must be a single number"),
        ({"kernel": "poly"}, "kernel must be .linear. or .rbf."),
        ({"kernel": "rbf", "lam": [1e-13, 1]}, "lost in rounding"),
        ({"bandwidth": 1}, "linear kernel has no bandwidth"),
        ({"kernel": "rbf", "bandwidth": 0}, "bandwidth must be above 0"),
        ({"x": np.ones(5001), "y": np.ones(5001), "kernel": "rbf"}, "at most 5,000 rows"),
        ({"clip": -1}, "clip must be at least 0"),
        ({"clip": np.nan}, "clip has a missing"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=message):
        fit(**{"x": np.eye(2), "y": [1, 2], "lam": 0.1} | change)


def test_prediction_needs_the_source_and_the_features_it_was_fitted_with():
    model = fit(np.eye(2), [1, 2], [1, 1], lam=0.1)
    with pytest.raises(InputError, match="fitted with a source"):
        model.predict(np.eye(2))
    with pytest.raises(InputError, match="x has 3 features, but the model has 2"):
        model.predict(np.eye(3), np.zeros(3))


def test_fit_and_its_interval_load_no_heavy_package():
    program = """
import sys
from htl_stability import fit
fit([1, 0.5, 0], [1, 2, 0], lam=[0.1, 1], kernel="rbf").risk_interval()
print(sorted({"numba", "sklearn", "pandas", "numpy"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("['numpy']", "")


def test_the_library_loads_neither_snakemake_nor_matplotlib():
    program = """
import sys
from htl_stability import Population
from htl_stability import bounds
from htl_stability import fit
from htl_stability import simulate
from htl_stability.theory.setting import Setting
fit([1, 0.5], [1, 2], lam=0.1).predict([0.2])
simulate(Population([1, 0.5], [1, 2]), m=3, lambdas=[0.1], replicates=2, threads=2)
bounds.moment_sharp(Setting(m=3, lam=0.1, source_risk=1, residual_bound=2))
print(sorted({"snakemake", "matplotlib", "numpy"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("['numpy']", "")
