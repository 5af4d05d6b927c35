"""False statements are refuted, and true ones are refuted neither by chance nor by rounding."""

import numpy as np
import pytest
from enumerated import exact_cells
from htl_stability import Population, bounds
from htl_stability.theory.setting import Setting
from htl_stability.trial.betting import STAKES, lower_limit
from htl_stability.trial.checks import on_average
from htl_stability.trial.claims import CLAIMS
from htl_stability.trial.paths import attained_beta
from numpy.testing import assert_allclose
from refits import losses, ridge, table
from scipy import stats

FALSE_ON_A_SAMPLE = {"claimed.pointwise", "erratum.lemma2_strict"}


def chance_of_refuting(p, count, bound, level):
    """Exactly, for E X ≤ bound where X is 1 with probability p and otherwise 0."""
    hits = np.arange(count + 1)
    mean = hits / count
    se = np.sqrt(mean * (1 - mean) / (count - 1))
    refuted = lower_limit(mean, se, count, level) > bound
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


@pytest.mark.parametrize("count", [2, 5, 64])
def test_the_limit_holds_on_values_that_are_neither_0_nor_1(count):
    rng = np.random.default_rng(0)
    for draws, truth in (
        (rng.exponential(size=(4000, count)), 1),
        (rng.lognormal(0, 2, (4000, count)), np.exp(2)),
        (rng.uniform(0.99, 1.01, (4000, count)), 1),
    ):
        limit = lower_limit(draws.mean(axis=1), stats.sem(draws, axis=1), count, 0.05)
        assert np.mean(limit > truth) <= 0.05


def test_the_limit_is_never_above_that_of_a_bet_on_the_values_themselves():
    values = np.random.default_rng(1).gamma(0.3, size=(50, 400))
    limit = lower_limit(values.mean(axis=1), stats.sem(values, axis=1), 400, 1e-3)
    wealth = np.log1p(STAKES[:, None, None] * (values / limit[:, None] - 1)).sum(axis=2)
    assert (wealth.max(axis=0) >= np.log(len(STAKES) / 1e-3)).all()


def test_a_single_rare_event_refutes_a_bound_far_below_it():
    count = 10**8
    assert lower_limit(np.array([1 / count]), np.array([1 / count]), count, 1e-6) > 1e-17


def test_an_exact_mean_refutes_as_soon_as_it_passes_rounding():
    measured, bound = np.array([1 + 1e-12, 1 + 1e-6, 0, 1e-30, 5]), np.array([1, 1, 0, 0, np.nan])
    cells = {"gamma": measured, "gamma_se": 0 * measured, "replicates": 3, "exact": measured >= 0}
    s = Setting(m=[2] * 5, lam=1, source_risk=1, residual_bound=1)
    found = on_average("gamma", lambda _: bound)(cells, s)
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
    cells |= {"swap_defect": excess[0], "swap_loss": excess[1], "defect_plain": excess[1]}
    refuted = {c.id for c in CLAIMS for check in c.checks if check(cells, s).beyond(0.01).any()}
    expected = {"lecture.theorem7", "lecture.property8", "lecture.theorem10", "sharp.beta"}
    assert refuted - FALSE_ON_A_SAMPLE == expected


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
