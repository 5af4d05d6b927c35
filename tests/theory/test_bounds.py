"""The bounds and rates against the formulas of docs/theory.md, written out again for scalars."""

import itertools
from math import inf, log, nan, sqrt

import numpy as np
import pandas as pd
import pytest
from htl_stability import bounds
from htl_stability.errors import InputError
from htl_stability.theory import rates
from htl_stability.theory.setting import Setting
from numpy.testing import assert_allclose

GRID = pd.DataFrame(
    [
        (m, lam, clip * a, share * a**2, a)
        for m, lam, clip, share, a in itertools.product(
            [2, 37, 10**6],
            [1e-7, 3e-3, 0.07, 0.6, 13, 1e5],
            [0, 0.3, 1, 2.5, inf],
            [0, 0.013, 1],
            [1e-9, 1.7, 1e9],
        )
    ],
    columns=["m", "lambda", "clip", "source_risk", "residual_bound"],
)
DELTA = 0.03


def written_out(m, lam, c, risk, a):
    alpha = m * lam
    kappa, t = 1 + 1 / alpha, min(risk / lam, c**2)
    wide, strong = (1 if c >= a else nan), (1 if lam >= 1 / m else nan)
    m_bar, big = (min(a / sqrt(lam), c) + a) ** 2, (min(a / (2 * sqrt(lam)), c) + a) ** 2
    s, l_bar = sqrt(2 * risk * (1 + 1 / lam)) / alpha, 2 * kappa**2 * (t + risk)
    claimed = strong * 4 / alpha * (2 + 1 / alpha) * (t + risk)
    corrected = min(s**2, 4 * c**2) + 2 * min(s, 2 * c) * sqrt(2 * t + 2 * risk)
    loss, rho = kappa**2 * risk, min((1 + 2 / alpha) ** 2 / alpha, 4 * m / alpha**2)
    q = loss * rho / (4 * m)
    beta = min(big, 4 * sqrt(big) * a * (1 + 1 / (2 * sqrt(lam))) / alpha)
    eta = (m * beta + big / 2) * sqrt(2 * log(2 / DELTA) / m)
    return {
        "erratum_loss": m_bar,
        "erratum_loo_risk": l_bar,
        "erratum_shift": s**2,
        "gamma_claimed": claimed,
        "gamma_corrected": corrected,
        "moment_claimed": wide * (m_bar * l_bar / m + 3 * m_bar * claimed),
        "moment_corrected": wide * (m_bar * l_bar / m + 3 * m_bar * corrected),
        "largest_loss": big,
        "sharp_loo_risk": wide * loss,
        "sharp_shift": q,
        "gamma_sharp": wide * (q + 2 * sqrt(q * loss)),
        "moment_sharp": wide * big * loss / m * (sqrt(1 + rho) + sqrt(rho)) ** 2,
        "beta": beta,
        "defect_change": 2 * beta + big / m,
        "eta": eta,
        "lecture_radius": beta + eta,
    }


EXPECTED = pd.DataFrame([written_out(*row) for row in GRID.itertuples(index=False)])


@pytest.mark.parametrize("name", EXPECTED)
def test_each_bound_equals_its_formula_and_is_nan_where_its_conditions_fail(name):
    extra = [DELTA] if name in ("eta", "lecture_radius") else []
    assert_allclose(getattr(bounds, name)(Setting.of(GRID), *extra), EXPECTED[name], 1e-12)


def test_the_table_of_bounds_names_each_function_rightly():
    for name, bound in bounds.BOUNDS.items():
        assert_allclose(bound(Setting.of(GRID)), EXPECTED[name], 1e-12)


def test_each_rate_equals_its_formula():
    m, lam, c, risk, a = 50, 0.1, 2.0, 0.3, 1.5
    t, plain = 3.0, risk * a**2 / (m * lam**3)
    root = sqrt(risk * t + risk**2) / (m * lam**1.5)
    s = Setting(m=m, lam=lam, clip=[c, inf], source_risk=risk, residual_bound=a)
    for rate, expected in [
        (rates.RATES["gamma_claimed"], (t + risk) / (m * lam)),
        (rates.RATES["gamma_corrected"], root),
        (rates.RATES["gamma_sharp"], risk / (m * sqrt(lam))),
        (rates.RATES["moment_claimed"], [c**2 * (t + risk) / (m * lam), plain]),
        (rates.RATES["moment_corrected"], [c**2 * root, plain]),
        (rates.RATES["moment_sharp"], [c**2 * risk / m, a**2 * risk / (m * lam)]),
        (rates.no_transfer, [1 / (m * lam**1.5), 1 / (m * lam**3)]),
        (rates.related, [sqrt(risk**2 + risk) / (m * lam**1.5), nan]),
        (rates.open_problem, [risk / (m * lam), nan]),
    ]:
        assert_allclose(rate(s), expected, 1e-12)


def test_rates_are_given_only_for_lambda_from_1_over_m_to_1():
    s = Setting(m=50, lam=[0.019, 0.02, 1, 1.1], clip=1, source_risk=0.5, residual_bound=1)
    for rate in rates.RATES.values():
        assert np.isnan(rate(s)).tolist() == [True, False, False, True]
    assert np.isnan(rates.theorem1_as_printed(s)).tolist() == [True, False, False, False]


def test_conditions_are_judged_to_within_rounding():
    s = Setting(m=49, lam=1 / 49, clip=[0.3, 0.299999], source_risk=0.01, residual_bound=0.1 + 0.2)
    assert s.clip[0] < s.residual_bound[0] and s.ridge[0] < 1
    for bound in (bounds.moment_claimed, bounds.moment_corrected, bounds.moment_sharp):
        assert np.isnan(bound(s)).tolist() == [False, True]


def test_the_sharpened_bounds_are_within_a_constant_of_their_rates():
    """For 1/m ≤ λ ≤ 1: L ≤ 4R′, ρ ≤ 9/α ≤ 9, and M ≤ 4C² or 9A²/(4λ)."""
    s = Setting.of(GRID[GRID.source_risk > 0])
    assert np.nanmax(bounds.gamma_sharp(s) / rates.gamma_sharp(s)) <= 9 + 12
    assert np.nanmax(bounds.moment_sharp(s) / rates.moment_sharp(s)) <= 16 * (sqrt(10) + 3) ** 2


def test_chebyshevs_radius_is_the_root_of_the_moment_over_delta():
    assert bounds.chebyshev_radius(0.36, 0.04) == pytest.approx(3)
    for delta in (0, 1):
        with pytest.raises(InputError, match="delta must be"):
            bounds.chebyshev_radius(1, delta)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"m": 1}, "whole number of at least 2"),
        ({"m": 2.5}, "whole number of at least 2"),
        ({"lam": 0}, "lam must be above 0"),
        ({"clip": -1}, "clip must be at least 0"),
        ({"source_risk": 1.01}, "cannot exceed"),
        ({"m": [2, 3], "lam": [1, 2, 3]}, "do not broadcast"),
    ],
)
def test_an_impossible_setting_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Setting(**{"m": 5, "lam": 1, "source_risk": 1, "residual_bound": 1} | change)
