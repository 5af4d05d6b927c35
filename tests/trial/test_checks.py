"""False statements are refuted, and true ones are refuted neither by chance nor by rounding."""

import numpy as np
import pytest
from htl_stability import Population, bounds
from htl_stability.theory.setting import Setting
from htl_stability.trial.checks import mean_comparison, steady_rise
from htl_stability.trial.claims import CLAIMS
from htl_stability.trial.exact import exact_cells
from htl_stability.trial.paths import attained_beta, path_cells
from numpy.testing import assert_allclose
from refits import losses, ridge, table
from scipy import stats

FALSE_ON_A_SAMPLE = {"claimed.pointwise", "erratum.lemma2_strict"}


def chance_of_refuting(p, count, bound, level):
    """Exactly, for E X ≤ bound where X is 1 with probability p and otherwise 0."""
    hits = np.arange(count + 1)
    mean, limit = hits / count, np.full(count + 1, bound)
    se = np.sqrt(mean * (1 - mean) / (count - 1))
    refuted = mean_comparison(mean, se, limit, count, hits < 0, limit).beyond(level)
    return stats.binom(count, p).pmf(hits) @ refuted


@pytest.mark.parametrize("level", [0.05, 1e-6])
@pytest.mark.parametrize("count", [2, 3, 30, 5000])
def test_a_true_tight_bound_is_refuted_no_more_often_than_the_level(count, level):
    for p in (1e-5, 1e-3, 0.05, 0.5, 0.9, 0.999):
        assert chance_of_refuting(p, count, p, level) <= level


@pytest.mark.parametrize(
    ("p", "bound", "count"), [(0.5, 0.25, 500), (0.5, 0.45, 20_000), (0.02, 0.01, 20_000)]
)
def test_a_false_bound_is_refuted(p, bound, count):
    assert chance_of_refuting(p, count, bound, 1e-6) > 0.99


def test_an_exact_mean_refutes_as_soon_as_it_passes_rounding():
    measured, bound = np.array([1 + 1e-12, 1 + 1e-6, 0, 1e-30, 5]), np.array([1, 1, 0, 0, np.nan])
    found = mean_comparison(measured, 0 * measured, bound, 3, measured >= 0, bound)
    assert found.beyond(1e-6).tolist() == [False, True, False, True, False]
    assert_allclose(found.ratio, [1, 1 + 1e-6, 0, np.inf, np.nan])


def refuted_by(population, m, lambdas):
    clips = np.append(population.residual_bound * np.array([0, 1e-9, 0.5, 1, 3]), np.inf)
    cells = exact_cells(population, m, lambdas, clips, 0.05)
    cells |= {"delta": np.array(0.05), "kept": cells["replicates"]}
    assert np.isfinite(cells["moment"]).all()
    s = Setting.of(cells)
    return {
        claim.id
        for claim in CLAIMS
        for check in claim.checks + claim.tails
        if check(cells, s).beyond(0.01).any()
    }


def test_exactly_the_two_false_inequalities_fail_on_an_ordinary_population():
    assert refuted_by(Population(*table(7, 2)), 3, np.logspace(-2, 1, 13)) == FALSE_ON_A_SAMPLE


EXTREMES = {
    "one point": ([1.0], [1.0]),
    "opposite labels": ([1.0, 1.0], [1.0, -1.0]),
    "opposite labels, just outside the ball": ([1 + 9e-10, 1 + 9e-10], [1.0, -1.0]),
    "no features": ([0.0, 0.0], [0.0, 1.0]),
    "perfect source": ([1.0, 0.5], [0.0, 0.0]),
    "lone points": ([[1, 0], [0, 1], [0.6, 0.8], [0, 0]], [1, -1, 1, 0.3]),
    "wide with a repeat": ([[0.6, 0, 0.8], [0.6, 0, 0.8], [0, 0.8, 0.6]], [1, -1, 0.5]),
    "noiseless": ([[0.3, 0.1], [0.2, -0.7], [0.5, 0.5]], [0.4, -0.5, 1.0]),
    "equal losses": ([0.3, -0.7, 1.0], [1.0, 1.0, -1.0]),
}


@pytest.mark.parametrize("scale", [1e-9, 0.3, 1e9])
@pytest.mark.parametrize("name", EXTREMES)
def test_rounding_refutes_no_true_claim(name, scale):
    x, y = EXTREMES[name]
    for m, skew in ((2, 1.0), (5, 0.6), (3, 1e-3)):
        population = Population(x, scale * np.array(y), weights=skew ** np.arange(len(y)))
        for least in (1e-14, 1e-6):
            lambdas = least * 10.0 ** np.arange(0, 38, 0.5)
            assert refuted_by(population, m, lambdas) <= FALSE_ON_A_SAMPLE


def test_rounding_refutes_no_true_claim_at_a_large_m():
    population = Population([1.0, 0.5], [0.1, -1.0], weights=[0.7, 0.3])
    assert refuted_by(population, 20_000, np.array([1e-14, 1, 1e10, 1e20])) <= FALSE_ON_A_SAMPLE


def test_the_allowance_for_rounding_does_not_hide_a_real_excess():
    cells = exact_cells(Population(*table(3, 2)), 4, np.array([1e3]), np.array([np.inf]))
    s = Setting.of(cells)
    excess = 1.001 * bounds.defect_change(s), 1.001 * bounds.beta(s)
    cells |= {"swap_defect": excess[0], "swap_loss": excess[1], "defect": excess[1]}
    refuted = {c.id for c in CLAIMS for check in c.checks if check(cells, s).beyond(0.01).any()}
    expected = {"lecture.theorem7", "lecture.property8", "lecture.theorem10", "sharp.beta"}
    assert refuted - FALSE_ON_A_SAMPLE == expected


@pytest.mark.parametrize(
    ("ratios", "rise"),
    [
        ([1, 3, 9, 27], 27),
        ([1, 30, 20, 900], 1),
        ([1, 20, 30, 31], 1),
        ([1, 100], 1),
        ([0, 1, 100], 1),
        ([1, np.nan, 100], 1),
    ],
)
def test_a_rise_counts_only_if_it_neither_falls_nor_levels_off(ratios, rise):
    assert steady_rise(np.array(ratios, dtype=float)) == rise


@pytest.fixture(scope="module")
def cells():
    return path_cells()


def steepest(cells, quantity, rate):
    ratios = cells[quantity] / rate(Setting.of(cells))
    along = [ratios[(cells["path"] == path) & ~np.isnan(ratios)] for path in set(cells["path"])]
    assert max(map(len, along)) >= 5
    return max(map(steady_rise, along))


def test_the_paths_refute_theorem_1_at_large_lambda_and_no_other_order(cells):
    refuted = {c.id for c in CLAIMS for o in c.orders if steepest(cells, o.quantity, o.rate) >= 10}
    assert refuted == {"erratum.theorem1_large_lambda"}


@pytest.mark.parametrize(
    "rate",
    [
        lambda s: s.source_risk / (s.m**2 * s.lam**3),
        lambda s: s.source_risk**2 / (s.m * s.lam**3),
        lambda s: s.source_risk / s.m,
    ],
    ids=["in m", "in the source risk", "in lambda"],
)
def test_the_paths_refute_a_rate_that_is_too_good(cells, rate):
    assert steepest(cells, "moment", lambda s: np.where(s.usual_range, rate(s), np.nan)) >= 10


def test_the_attained_beta_equals_a_refit():
    m, lam, half = 400, 0.05, np.sqrt(0.5)
    x, r = np.array([[np.sqrt(lam), 0], [-half, half], [-half, -half], [0, 1]]), np.ones(4)
    change = []
    for last in (1, 2):
        rows = [0] * (m - 1) + [last]
        loss = losses(x, r, ridge(x[rows], r[rows], m * lam), 1)
        change.append([loss[3], loss.mean() - loss[rows].mean()])
    found = attained_beta(m, lam)
    expected = np.abs(np.subtract(*change))
    assert_allclose([found["swap_loss"][0], found["swap_defect"][0]], expected, 1e-9)


def test_the_lever_attains_a_quarter_of_the_bound_on_beta_and_its_exponent():
    found = [attained_beta(10**10, lam) for lam in (1e-5, 1e-4)]
    for cell in found:
        assert_allclose(cell["swap_loss"] / bounds.beta(Setting.of(cell)), 0.25, 0.02)
    assert_allclose(np.log10(found[1]["swap_loss"] / found[0]["swap_loss"]), -1.5, atol=0.02)
