"""What a conjecture can know of a population."""

import numpy as np
import pandas as pd
import pytest
from htl_stability import Population
from htl_stability.estimates.cells import cell_keys, flattened
from htl_stability.populations.summary import Summary
from htl_stability.theory.setting import POPULATION, Setting
from numpy.testing import assert_allclose
from refits import table


@pytest.mark.parametrize("shape", [(30, 4), (4, 9)])
def test_a_setting_has_the_population_s_spectrum_and_fourth_moment(shape):
    (x, y, source), (points, d) = table(*shape), shape
    weights, lambdas = np.linspace(1, 3, points) / (2 * points), np.array([1e-3, 0.3])
    summary = Summary.of(Population(x, y, source, weights))
    s = Setting.of(flattened(cell_keys(summary, 5, lambdas, np.ones(1))))
    second = x.T * weights @ x
    traces = [np.trace(second @ np.linalg.inv(second + lam * np.eye(d))) for lam in lambdas]
    assert_allclose(s.effective_dimension, traces, 1e-10)
    assert_allclose(s.largest_eigenvalue, np.linalg.norm(second, 2))
    assert_allclose(s.smallest_eigenvalue, np.linalg.norm(second, -2) * (points > d))
    assert_allclose(s.fourth_moment, weights @ (y - source) ** 4)
    assert (s.dimension == d).all()


def test_a_dependent_feature_gives_an_eigenvalue_of_exactly_0():
    x, y, _ = table(20, 2)
    assert Summary.of(Population(np.c_[x, x @ [0.3, 0.1]] / 2, y)).spectrum[0] == 0


def test_five_numbers_still_make_a_setting():
    five = {"m": [9], "lambda": [0.1], "clip": [1], "source_risk": [0.5], "residual_bound": [1]}
    frame = pd.DataFrame(five)
    for rows in (five, frame, frame.iloc[0], frame.to_records()):
        s = Setting.of(rows)
        assert s.ridge == pytest.approx(0.9)
        assert all(np.isnan(getattr(s, name)) for name in POPULATION)
