"""Rates that are too good are refuted along some path, and true ones along none."""

import numpy as np
import pytest
from htl_stability import bounds
from htl_stability.theory.rates import RATES
from htl_stability.trial.checks import MEANS, Order
from htl_stability.trial.claims import CLAIMS
from htl_stability.trial.orders import TENFOLD, lasting_rise, walks
from htl_stability.trial.paths import path_cells, tame_cells
from htl_stability.trial.sphere import sphere_cells
from htl_stability.trial.sweeps import sweep_cells

EXACT, TAME = path_cells(), tame_cells()
PROVED = [
    *(Order(name.split("_")[0], rate) for name, rate in RATES.items()),
    *(Order(name.split("_")[0], f) for name, f in bounds.BOUNDS.items() if name in RATES),
    Order("shift", bounds.sharp_shift),
    Order("loo_risk", bounds.sharp_loo_risk),
]


def refuting(quantity, rate, cells=EXACT):
    order = Order(quantity, lambda s: np.where(s.usual_range, rate(s), np.nan))
    return {walk.path for walk in walks(order, cells, TAME) if walk.rise >= TENFOLD}


@pytest.mark.parametrize(
    ("ratios", "rise"),
    [
        ([1, 3, 9, 27], 27),
        ([1, 30, 20, 900], 900),
        ([1, 3, 900, 27], 27),
        ([1e6, 1, 10, 100], 100),
        ([1, 20, 30, 31], 1),
        ([1, 10, 100, 1000, 2], 1),
        ([1, 1, 1, 100], 1),
        ([1, 1, 1, 0.001, 1], 1),
        ([1, 100], 1),
        ([0, 1, 100], 1),
    ],
)
def test_a_rise_may_be_unsteady_but_must_last(ratios, rise):
    assert lasting_rise(np.array(ratios, dtype=float)) == pytest.approx(rise)


def test_a_rate_that_falls_faster_never_rises_less_and_a_constant_changes_nothing():
    rng, risen = np.random.default_rng(0), 0
    for _ in range(2000):
        steps = rng.integers(3, 11)
        ratios = np.exp(rng.normal(0.4, 1, steps).cumsum())
        faster = np.exp((rng.exponential(2, steps) * (rng.random(steps) < 0.3)).cumsum())
        rise = lasting_rise(ratios)
        assert lasting_rise(ratios * faster) >= rise * (1 - 1e-12)
        assert lasting_rise(ratios * 1e-7) == pytest.approx(rise)
        risen += rise >= TENFOLD
    assert 300 < risen < 1700


def test_the_paths_refute_theorem_1_at_large_lambda_and_no_other_claim():
    found = {c.id for c in CLAIMS for o in c.orders for w in walks(o, EXACT, TAME) if w.rise >= 10}
    assert found == {"erratum.theorem1_large_lambda"}


@pytest.mark.parametrize("constant", [1e-9, 1, 1e9])
def test_no_proved_bound_or_rate_is_refuted_as_a_rate_whatever_its_constant(constant):
    for order in PROVED:
        scaled = Order(order.quantity, lambda s, order=order: constant * order.rate(s))
        assert max(walk.rise for walk in walks(scaled, EXACT, TAME)) < TENFOLD


TOO_GOOD = {
    "in m": lambda s: s.source_risk / (s.m**2 * s.lam**3),
    "in the source risk": lambda s: s.source_risk**2 / (s.m * s.lam**3),
    "in lambda": lambda s: s.source_risk / s.m,
}
SMALLER = {
    "as it is": lambda s, f: f,
    "a thousandth": lambda s, f: f / 1000,
    "underflowing": lambda s, f: f * np.exp(-s.m),
    "zero": lambda s, f: 0 * f,
    "negative": lambda s, f: -f,
    "wobbling": lambda s, f: f * (1.1 + np.sin(s.m + 1 / s.lam + 1 / s.source_risk)) / 2.1,
    "alternating": lambda s, f: f * np.where(np.round(np.log2(s.m) / 2) % 2, 1, 1e-3),
    "with a dip": lambda s, f: f * np.where(s.m == 4**8, 1e-9, 1),
    "with a step": lambda s, f: f * np.where(s.m > 10, 1e-9, 1),
    "capped": lambda s, f: np.minimum(f, 1e-3),
}


@pytest.mark.parametrize("smaller", SMALLER)
@pytest.mark.parametrize("rate", TOO_GOOD)
def test_a_rate_that_is_too_good_is_refuted_and_so_are_smaller_ones(rate, smaller):
    assert refuting("moment", lambda s: SMALLER[smaller](s, TOO_GOOD[rate](s)))


@pytest.mark.slow
def test_the_sphere_refutes_a_rate_without_lambda_and_no_true_one():
    cells = sphere_cells()
    assert not refuting("gamma", lambda s: s.source_risk / s.m)
    assert len(refuting("gamma", lambda s: s.source_risk / s.m, cells)) == 4
    assert refuting("gamma", lambda s: s.source_risk / ((s.m + 1) * np.log(s.m)), cells)
    assert not refuting("gamma", lambda s: s.source_risk / np.sqrt(s.m), cells)
    assert not refuting("gamma", lambda s: np.sqrt(s.effective_dimension) / s.m, cells)
    assert all(walk.rise < TENFOLD for order in PROVED for walk in walks(order, cells, TAME))


def sweep(gamma, *, se=0.001, replicates=1000, scale=1.0, clip=1.0, setting=None):
    """Four cells along m, or along a population's option. `gamma` is in units of R′/m."""
    one = np.ones(4)
    m = 100 * one if setting else 10.0 ** np.arange(1, 5)
    cells = {"m": m, "lambda": 0.1 * one, "clip": clip * scale * one, "exact": one < 0}
    cells |= {"source_risk": scale**2 * one, "residual_bound": scale * one}
    cells |= {"replicates": replicates * one, "clip_rule": np.full(4, "auto")}
    for name in MEANS:
        cells[name] = np.array(gamma) / m * scale ** (4 if name == "moment" else 2)
        cells[f"{name}_se"] = se * cells[name]
    return sweep_cells("mine", cells | {"setting": np.array(setting or [""] * 4)}, 1e-6)


def without_lambda(cells, quantity="gamma"):
    return refuting(quantity, lambda s: s.source_risk / s.m, cells)


def test_a_sweep_refutes_a_rate():
    name = "mine: m from 10 to 10000 at λ = 0.1, clip = auto"
    assert without_lambda(sweep([1, 3, 9, 27])) == {name}
    options = [f"noise={value}" for value in (4, 30, 0.1, 1)]
    name = "mine: noise from 30 to 0.1 at m = 100.0, λ = 0.1, clip = auto"
    assert without_lambda(sweep([3, 1, 27, 9], setting=options)) == {name}


def test_a_sweep_refutes_no_rate_by_chance_by_a_transient_or_by_a_hidden_constant():
    assert not without_lambda(sweep([1, 3, 9, 27], se=0.5))
    assert not without_lambda(sweep([1, 3, 9, 27], replicates=3))
    assert not without_lambda(sweep([0.001, 0.01, 0.1, 1]))
    assert not without_lambda(sweep([0.001, 0.01, 0.1, 1], scale=1000), "moment")
    assert not without_lambda(sweep([1, 3, 9, 27], clip=100))
    assert not without_lambda(sweep([100, 110, 120, 130]))
