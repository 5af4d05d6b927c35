import numpy as np
import pandas as pd
import pytest
from htl_stability.estimates.propagation import ratio, share_errors
from htl_stability.estimates.tightness import at_best_lambda, over_moment


@pytest.mark.parametrize("correlation", [-1, 0, 1])
def test_a_ratio_s_error_holds_whatever_the_correlation(correlation):
    first, second = np.random.default_rng(0).normal(size=(2, 100_000))
    second = correlation * first + np.sqrt(1 - correlation**2) * second
    spread = ((6 + 0.03 * first) / (2 + 0.02 * second)).std()
    value, error = ratio(6, 0.03, 2, 0.02)
    assert value == 3
    assert spread <= 1.01 * error
    assert (spread == pytest.approx(error, rel=0.01)) == (correlation == -1)


def test_a_share_s_error_is_its_spread():
    shares = np.random.default_rng(0).binomial(200, 0.1, 20_000) / 200
    assert share_errors(np.array([0.1]), 200, False) == pytest.approx(shares.std(), rel=0.02)
    assert share_errors(np.array([0.1]), 200, True) == 0


def test_tightness_is_taken_where_the_risk_is_lowest_at_the_first_clip():
    cells = pd.DataFrame(
        {
            "m": [5, 5, 5, 9, 9],
            "clip_rule": ["auto", "none", "auto", "auto", "auto"],
            "risk": [3, 1, 2, 1, 2],
            "moment": [1, 1, 4, 0, 1],
        }
    ).assign(setting="", moment_se=0, moment_sharp=8)
    best = at_best_lambda(cells)
    assert list(best.index) == [2, 3]
    np.testing.assert_array_equal(over_moment(best, ["sharp"])["sharp"], [2, np.nan])
